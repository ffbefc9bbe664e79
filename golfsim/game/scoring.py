"""How a finished game is scored."""

from enum import StrEnum
from typing import NamedTuple

from golfsim.game.games import GOLF, Game

TIERS = {
    "hole-in-one": range(1),
    "birdie": range(1, 6),
    "par": range(6, 11),
    "bogey": range(11, 21),
    "double bogey": range(21, 128),
}
"""The strokes in each tier. These are one guide's names; there is no standard."""

TIER_COLUMNS = {tier: tier.replace("-", "_").replace(" ", "_") for tier in TIERS}

SCORINGS = ("strokes", "traditional")


def has_tiers(game: Game) -> bool:
    """Birdie, par and the usual targets are named for the 35 cards of standard Golf alone."""
    return game == GOLF


class Kind(StrEnum):
    """What a player's result on a deal is. Each value names the table that stores that kind."""

    GAMES = "games"  # An `Outcome`.
    WINS = "wins"  # Win or loss alone.
    ODDS = "odds"  # The exact chance of a win.

    @property
    def has_scores(self) -> bool:
        return self is Kind.GAMES

    @property
    def is_counted(self) -> bool:
        """Whether results fall into a few counts, which can stand in for the rows."""
        return self is not Kind.ODDS


class Outcome(NamedTuple):
    """The cards left in the columns, and those left undrawn (none, on a loss)."""

    strokes: int
    stock_left: int

    @property
    def won(self) -> bool:
        return self.strokes == 0

    @property
    def traditional(self) -> int:
        """The strokes on a loss, and minus the stock left on a win. Lower is better."""
        return self.strokes - self.stock_left

    @property
    def tier(self) -> str:
        return next(name for name, strokes in TIERS.items() if self.strokes in strokes)
