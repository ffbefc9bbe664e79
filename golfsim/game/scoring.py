"""How a finished game is scored, and what it is worth to someone with an objective."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from golfsim.common.errors import standard_name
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


@dataclass(frozen=True)
class Objective:
    """What a game is played for. Whatever plays, learns, solves or ranks is handed one.

    >>> [WIN.value(left) for left in (0, 3)], [STROKES.worth(left) for left in (0, 3)]
    ([1, 0], [0, -3])
    """

    name: str
    value: Callable[[Any], Any] = field(repr=False)
    """From the cards left, or an array of them, the whole number whose mean is reported."""
    is_chance: bool  # A value is then 1 or 0, and more is better. Otherwise fewer is.
    aim: str
    noun: str  # For its mean over many games.
    mean_column: str
    expected_column: str  # For its exact mean in one position.
    scoring: str = "strokes"  # Which of `SCORINGS` gives `value` its argument.

    @property
    def sign(self) -> int:
        return 1 if self.is_chance else -1

    def worth(self, left: Any) -> Any:
        """The value with its sign, so that more is always better."""
        return self.sign * self.value(left)

    def scored(self, scoring: str) -> "Objective":
        """For ranking games that were played: by the traditional score, if strokes count so."""
        is_traditional = standard_name("scoring", scoring, SCORINGS) == TRADITIONAL.scoring
        return TRADITIONAL if is_traditional and self is STROKES else self

    def __str__(self) -> str:
        return self.name

    def __reduce__(self) -> str:
        return self.name.upper()  # It pickles as the constant that it is.


WIN = Objective(
    name="win",
    value=lambda left: (left == 0) * 1,
    is_chance=True,
    aim="the most wins",
    noun="win rate",
    mean_column="win_rate",
    expected_column="win_probability",
)
STROKES = Objective(
    name="strokes",
    value=lambda left: left,
    is_chance=False,
    aim="the fewest cards left",
    noun="mean strokes",
    mean_column="mean_strokes",
    expected_column="expected_strokes",
)
TRADITIONAL = Objective(
    name="traditional",
    value=lambda score: score,
    is_chance=False,
    aim="the lowest traditional score",
    noun="mean score",
    mean_column="mean_traditional",
    expected_column="expected_traditional",
    scoring="traditional",
)
"""It depends on the stock as well, so it ranks and tunes, but nothing solves or learns for it."""

OBJECTIVES = {each.name: each for each in (WIN, STROKES)}


def as_objective(given: "str | Objective") -> Objective:
    if isinstance(given, Objective):
        return given
    return OBJECTIVES[standard_name("objective", given, OBJECTIVES)]


def has_tiers(game: Game) -> bool:
    """Birdie, par and the usual targets are named for the 35 cards of standard Golf alone."""
    return game == GOLF


class Kind(StrEnum):
    """What a player's result on a deal is."""

    GAMES = "games"  # An `Outcome`.
    WINS = "wins"  # Win or loss alone.
    ODDS = "odds"  # The exact chance of a win.
    PLAYED_ODDS = "odds+games"  # The exact strokes expected, and the `Outcome` of playing so.

    @property
    def folder(self) -> str:
        """Where its rows are stored."""
        return self.partition("+")[0]

    @property
    def has_scores(self) -> bool:
        return self in (Kind.GAMES, Kind.PLAYED_ODDS)

    @property
    def has_odds(self) -> bool:
        return self in (Kind.ODDS, Kind.PLAYED_ODDS)

    @property
    def is_played(self) -> bool:
        """Whether each deal is won or lost."""
        return self is not Kind.ODDS

    @property
    def is_counted(self) -> bool:
        """Whether results fall into a few counts, which can stand in for the rows."""
        return not self.has_odds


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
