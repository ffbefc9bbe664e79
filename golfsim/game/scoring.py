"""How a finished game is scored, and what it is worth to someone with an objective."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple

from golfsim.common.errors import InputError, standard_name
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

    The defaults are those of `WIN`.

    >>> [WIN.value(left) for left in (0, 3)], [STROKES.worth(left) for left in (0, 3)]
    ([1, 0], [0, -3])
    """

    name: str = "win"
    value: Callable[[Any], Any] = field(default=lambda left: (left == 0) * 1, repr=False)
    """From the cards left, or an array of them, the whole number whose mean is reported."""
    is_chance: bool = True  # A value is then 1 or 0, and more is better. Otherwise fewer is.
    mean_column: str = "win_rate"
    expected_column: str = "win_probability"  # For its exact mean in one position.
    aim: str = "the most wins"
    noun: str = "win rate"  # For its mean over many games.
    label: str = "Games won"  # The same, on the axis of a plot.
    verb: str = "wins"  # With the next, what a player does: "averages", "4.6 strokes".
    amount: str = "{}"
    unit: str = "points"  # Of a difference in it.
    gap: str = "win gain"  # The heading over such differences.
    best: str = "won most often"  # What the best of several did.
    verdicts: tuple[str, str] = ("more wins", "fewer wins")  # For doing better, and worse.
    changes: tuple[str, str] = ("wins {} points more often", "wins {} points less often")
    scoring: str = "strokes"  # Which of `SCORINGS` gives `value` its argument.

    @property
    def sign(self) -> int:
        return 1 if self.is_chance else -1

    @property
    def scale(self) -> int:
        """How many of its `unit` make 1."""
        return 100 if self.is_chance else 1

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


WIN = Objective()
STROKES = Objective(
    name="strokes",
    value=lambda left: left,
    is_chance=False,
    mean_column="mean_strokes",
    expected_column="expected_strokes",
    aim="the fewest cards left",
    noun="mean strokes",
    label="Mean strokes",
    verb="averages",
    amount="{} strokes",
    unit="strokes",
    gap="extra strokes",
    best="scored lowest",
    verdicts=("lower score", "higher score"),
    changes=("leaves {} fewer cards", "leaves {} more cards"),
)
TRADITIONAL = replace(
    STROKES,
    name="traditional",
    mean_column="mean_traditional",
    expected_column="expected_traditional",
    aim="the lowest traditional score",
    noun="mean score",
    label="Mean traditional score",
    amount="{} traditional strokes",
    gap="extra score",
    changes=("scores {} lower", "scores {} higher"),
    scoring="traditional",
)
"""It depends on the stock as well, so it ranks and tunes, but nothing solves or learns for it."""

OBJECTIVES = {each.name: each for each in (WIN, STROKES)}

TIE_BREAK = 1 / 256
"""What a stroke costs a player whose objective is a chance, so that it tries in a lost game too."""


def as_objective(given: "str | Objective") -> Objective:
    if isinstance(given, Objective):
        return given
    return OBJECTIVES[standard_name("objective", given, OBJECTIVES)]


def measures(objective: "str | Objective", scoring: str) -> tuple[Objective, Objective]:
    """What players are ranked by, and what is shown beside that.

    >>> [each.name for each in measures("win", "traditional")]
    ['win', 'traditional']
    """
    first = as_objective(objective).scored(scoring)
    return first, STROKES.scored(scoring) if first.is_chance else WIN


def sole_measure(objective: "str | Objective", scoring: str) -> Objective:
    """For a study that shows nothing beside its objective, where a scoring might be ignored."""
    first, beside = measures(objective, scoring)
    if beside is TRADITIONAL:
        raise InputError("--scoring goes with --objective strokes. Add that.")
    return first


def has_tiers(game: Game) -> bool:
    """Birdie, par and the usual targets are named for the 35 cards of standard Golf alone."""
    return game == GOLF


class Kind(StrEnum):
    """What a player's result on a deal is."""

    GAMES = "games"  # An `Outcome`.
    WINS = "wins"  # Win or loss alone.
    ODDS = "odds"  # The exact chance of a win.
    PLAYED_ODDS = "odds+games"  # The exact strokes expected, and the `Outcome` of playing so.

    def __init__(self, value: str) -> None:
        self.folder = value.partition("+")[0]  # Where its rows are stored.
        self.has_scores, self.has_odds = "games" in value, "odds" in value
        self.is_played = value != "odds"  # Whether each deal is won or lost.
        self.is_counted = not self.has_odds  # Whether a few counts can stand in for the rows.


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
