"""What `balance` found."""

import re
from dataclasses import dataclass
from functools import cached_property
from math import ceil, isnan
from typing import TYPE_CHECKING

import pandas as pd

from golfsim.common.display import Display, Pictured
from golfsim.common.errors import unknown_name
from golfsim.common.numbers import estimate_in
from golfsim.common.statistics.intervals import Estimate
from golfsim.common.text import counted, listed, shortened

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LITTLE_SKILL = 0.05
"""Skill hardly matters where the players' win rates are all within this of each other."""


@dataclass(frozen=True, eq=False, repr=False)
class Balance(Pictured):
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
        from golfsim.common.style import new_figure
        from golfsim.studies.balancing.plot import draw_stocks

        return draw_stocks(new_figure(is_shown=True), rows)

    def display(self) -> Display:
        return balance_display(self)

    def _draw(self, figure: "Figure") -> "Figure":
        from golfsim.studies.balancing.plot import draw_curve

        return draw_curve(figure, self)


_LONGEST_NAME = 24
_SHARES = {"close": "close_wins", "near": "near_misses", "rescued": "rescued"}
_FLAGS = {
    "too hard": "Too hard: no stock that was tried reaches the target. --stock tries others.",
    "too easy": "Too easy: even the shortest stock passes the target.",
    "all luck": "All luck: skill hardly matters, as the win rates are within 5 points.",
}


def balance_display(found: Balance) -> Display:
    nearest, players = found.nearest, list(found.table["player"].unique())
    skills = [_skill(name) for name in players]
    heads = skills if all(skills) else [shortened(name, _LONGEST_NAME) for name in players]
    has_targets, rows = nearest["target"].nunique() > 1, []
    for level, there in nearest.groupby("level", sort=False):
        records = there.to_dict("records")
        aimed = records[players.index(found.aimed_at)]
        rows.append(
            {"level": shortened(level, _LONGEST_NAME)}
            | ({"aim": f"{100 * aimed['target']:.0f}"} if has_targets else {})
            | {"stock": str(aimed["stock"])}
            | {
                head: _percent(estimate_in(row, "win_rate"))
                for head, row in zip(heads, records, strict=True)
            }
            | {head: _percent(estimate_in(aimed, name)) for head, name in _SHARES.items()}
            | {"": aimed["flag"].partition(",")[0]}
        )
    reached = sum(not row[""].startswith("too") for row in rows)
    goal = "their targets" if has_targets else f"a win rate of {100 * nearest['target'][0]:g}%"
    who = f"skill {heads[players.index(found.aimed_at)]}" if all(skills) else found.aimed_at
    title = f"{reached:,} of {counted(len(rows), 'level')} can come near {goal}, for {who}."
    rates = f"`person` at skills {listed(skills)}" if all(skills) else "each player"
    notes = [
        f"Figures are percent, at the stock nearest the target: the win rates of {rates}; then "
        f"for {who}, the wins that are close (2 stock cards left, or fewer), the losses that are "
        f"near (2 cards left, or fewer), and those rescued by {nearest['extra'][0]} more cards.",
        *(words for flag, words in _FLAGS.items() if any(row[""] == flag for row in rows)),
        f"{basis(nearest)} ± marks a 95% interval.",
    ]
    if nearest["rescued_low"].isna().any():
        notes.insert(1, "Rescues are blank where the pack has too few cards to add.")
    return Display(title, rows, notes)


def basis(rows: pd.DataFrame) -> str:
    first = rows.iloc[0]
    return (
        f"Each rate is from {counted(int(first['deals']), 'deal')} (deck {first['deck']}, seed "
        f"{first['seed']}), under {listed(rows['rules'].unique())} rules, draw {first['draw']}."
    )


def skill_label(name: str) -> str:
    return f"skill {_skill(name)}" if _skill(name) else name


def _skill(name: str) -> str:
    found = re.fullmatch(r"person(?:\(skill=(.*)\))?", name)
    return (found[1] or "0.5") if found else ""


def _percent(share: Estimate) -> str:
    if isnan(share.value):
        return ""
    reach = 100 * max(share.high - share.value, share.value - share.low)
    digits = int(reach < 0.5)
    return f"{100 * share.value:.{digits}f} ±{ceil(reach * 10**digits) / 10**digits:.{digits}f}"
