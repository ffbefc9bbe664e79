"""What `balance` found."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from golfsim.common.errors import unknown_name
from golfsim.common.shown import Pictured, plotted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LITTLE_SKILL = 0.05
"""Skill hardly matters where the players' win rates are all within this of each other."""


@dataclass(frozen=True, eq=False, repr=False)
class Balance(
    Pictured,
    by="studies.balancing.words:balance_display",
    drawn_by="studies.balancing.plot:draw_curve",
):
    """Levels, played with many stocks. Each figure has a 95% interval, in `_low` and `_high`."""

    table: pd.DataFrame
    """A row for each level, player and stock."""
    problems: dict[str, str]
    """The levels that were left out, and why."""

    @property
    def aimed_at(self) -> str:
        """The player whose win rate the targets are for: the middle one."""
        players = self.table["player"].unique()
        return str(players[(len(players) - 1) // 2])

    @cached_property
    def nearest(self) -> pd.DataFrame:
        """The rows of the stock that comes nearest each target, with any `flag` of the level."""
        chosen = []
        for _, rows in self.table.groupby("level", sort=False):
            aimed, target = rows[rows["player"] == self.aimed_at], rows["target"].iloc[0]
            stock = aimed["stock"][(aimed["win_rate"] - target).abs().idxmin()]
            there = rows[rows["stock"] == stock]
            spread = there["win_rate"].max() - there["win_rate"].min()
            flags = {
                "too hard": aimed["win_rate_high"].max() < target,
                "too easy": aimed["win_rate_low"].min() > target,
                "all luck": len(there) > 1 and spread < LITTLE_SKILL,
            }
            chosen.append(there.assign(flag=", ".join(flag for flag in flags if flags[flag])))
        return pd.concat(chosen, ignore_index=True)

    def plot_stocks(self, level: str | None = None) -> "Figure":
        """The win rates against the stock, of one level or of each."""
        if level is not None and level not in (names := list(self.table["level"].unique())):
            raise unknown_name("level", level, names)
        rows = self.table if level is None else self.table[self.table["level"] == level]
        figure: Figure = plotted(
            "studies.balancing.plot:draw_stocks",
            plotted("results.plots.style:new_figure", is_shown=True),
            rows,
        )
        return figure
