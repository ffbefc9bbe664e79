"""A series: the unit in which results are kept, and how its playouts are counted.

The traditional score tells every outcome from every other, so tables are indexed by it.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from golfsim.common.errors import standard_name
from golfsim.game.games import GOLF, Game
from golfsim.game.rules import Variant
from golfsim.game.scoring import SCORINGS, WIN, Kind, Objective, has_tiers

Histogram = tuple[NDArray[np.int64], NDArray[np.int64]]  # Values, and how often each was seen.


@dataclass(frozen=True)
class Series:
    """One player under one end rule and draw rule."""

    variant: Variant
    player: str
    identity: str
    clairvoyant: bool = False
    kind: Kind = Kind.GAMES

    @property
    def rules(self) -> str:
        return self.variant.rules

    @property
    def draw(self) -> str:
        return self.variant.draw

    @property
    def game(self) -> Game:
        return self.variant.game

    @property
    def table(self) -> str:
        return self.kind.value

    @property
    def has_tiers(self) -> bool:
        return self.kind.has_scores and has_tiers(self.game)

    def __str__(self) -> str:
        return f"{self.player!r} ({self.variant})"

    def record(self) -> dict[str, Any]:
        """As files store it. Default folders are named from this, so it may never gain a field."""
        names = ("rules", "draw", "player", "identity", "clairvoyant", "table")
        return {name: getattr(self, name) for name in names}

    @classmethod
    def from_record(cls, record: Mapping[str, Any], game: Game = GOLF) -> Self:
        variant, kind = Variant(record["rules"], record["draw"], game), Kind(record["table"])
        return cls(variant, record["player"], record["identity"], record["clairvoyant"], kind)


def outcomes_of(game: Game) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The strokes and the stock left at each traditional score, lowest first."""
    scores = np.arange(-game.stock, game.most_strokes + 1)
    return np.maximum(scores, 0), np.maximum(-scores, 0)


def summed(series: Series, counts: Iterable[Iterable[int]]) -> NDArray[np.int64]:
    size = 2 if series.kind is Kind.WINS else len(outcomes_of(series.game)[0])
    return np.array(list(counts), np.int64).reshape(-1, size).sum(axis=0)


def count_rows(series: Series, parts: Iterable[Mapping[str, NDArray[Any]]]) -> tuple[int, ...]:
    """The counts of the chunk that has these rows."""
    if not series.kind.is_played:
        return ()
    counts = summed(series, [])
    for columns in parts:
        if series.kind is Kind.WINS:
            cells = ~columns["won"]
        else:
            cells = columns["strokes"].astype(np.int64) - columns["stock_left"] + series.game.stock
        counts += np.bincount(cells, minlength=len(counts))
    return tuple(counts.tolist())


def count_grid(game: Game, counts: NDArray[np.int64]) -> NDArray[np.int64]:
    grid = np.zeros((game.most_strokes + 1, game.stock + 1), np.int64)
    grid[outcomes_of(game)] = counts
    return grid


def names_games(series: Iterable[Series]) -> bool:
    """Whether a table or a plot says what the game is: standard Golf goes without saying."""
    return any(each.game != GOLF for each in series)


def scoring_name(name: str) -> str:
    return standard_name("scoring", name, SCORINGS)


def possible_scores(scoring: str, game: Game) -> NDArray[np.int64]:
    """Every score of one game, in ascending order."""
    lowest = 0 if scoring_name(scoring) == "strokes" else -game.stock
    return np.arange(lowest, game.most_strokes + 1)


def rescored(counts: NDArray[np.int64], scoring: str, game: Game) -> NDArray[np.int64]:
    """Counts indexed by traditional score on every axis, as counts of `possible_scores`."""
    if scoring_name(scoring) == "strokes":
        losses = range(game.stock + 1, len(counts))
        for axis in range(counts.ndim):
            counts = np.add.reduceat(counts, [0, *losses], axis=axis)
    return counts


def is_measured(series: Series, objective: Objective) -> bool:
    """Whether the results of a series say how well it meets an objective."""
    return series.kind.has_scores or objective is WIN


def values_of(series: Series, objective: Objective) -> NDArray[np.int64]:
    """An objective's value for each of the counts of a series, which `is_measured`."""
    if not series.kind.has_scores:
        return np.array([1, 0])
    strokes, stock_left = outcomes_of(series.game)
    return np.asarray(objective.value(strokes - stock_left * (objective.scoring != "strokes")))


def by_value(values: NDArray[np.int64], counts: NDArray[np.int64]) -> Histogram:
    """Each whole number from the least of some values to the greatest, and its total count."""
    totals = np.zeros(np.ptp(values) + 1, np.int64)
    np.add.at(totals, values - values.min(), counts)
    return np.arange(values.min(), values.max() + 1), totals


def is_ceiling(series: Series) -> bool:
    """Whether a series shows the best that can be done, rather than how someone might play."""
    return series.clairvoyant or series.kind.has_odds
