"""What `explain` found: its tables, and the ways to show them."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from golfsim.common.shown import Pictured
from golfsim.common.statistics.intervals import Estimate, rate_interval
from golfsim.game.deals.decks import Deck
from golfsim.game.rules import Variant


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(
    Pictured,
    by="studies.explaining.words:explanation_display",
    drawn_by="studies.explaining.plot:draw_explanation",
):
    """How a player wins and loses. Print it, `plot` it, or read its tables.

    Every estimate has a 95% interval, in `_low` and `_high` columns, and its sample in `deals`.
    Without a baseline, `gap` is None and the three tables that follow it are empty.
    """

    variant: Variant
    deck: Deck
    summary: pd.DataFrame  # The win rate and mean strokes of the player, then of the baseline.
    habits: pd.DataFrame  # Means over won and lost games: runs, cards left, cards stranded.
    thrown_away: pd.DataFrame  # Each winnable deal followed, and its fatal move if it has one.
    gap: Estimate | None  # The baseline's win rate less the player's.
    choices: pd.DataFrame  # Each kind of difference: how common it is, and what it is worth.
    first_differences: pd.DataFrame  # The deals on which they first differ at each move.
    examples: pd.DataFrame  # Deals where the first difference alone turns the game.

    @cached_property
    def still_winnable(self) -> pd.DataFrame:
        """The share of the winnable deals followed that can still be won after each run.

        `at` counts the draws made before that run; or in a game with no stock, the moves made.
        """
        game, rows = self.variant.game, []
        for player, games in self.thrown_away.groupby("player", sort=False):
            lost_at = games["draws" if game.most_draws else "number"]
            for at in range((game.most_draws or game.most_moves) + 1):
                share = rate_interval(len(games) - int((lost_at <= at).sum()), len(games))
                rows.append(
                    {"player": player, "at": at, "deals": len(games)} | share.columns("share")
                )
        return pd.DataFrame(rows)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, by its name here and in the command's JSON."""
        names = (
            "summary", "choices", "first_differences", "examples",
            "habits", "still_winnable", "thrown_away",
        )  # fmt: skip
        return {name: getattr(self, name) for name in names}
