"""A series, the unit in which results are kept, and how its games are counted.

The traditional score tells every outcome from every other, so counts are indexed by it.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from golfsim.common.errors import InputError, standard_name
from golfsim.game.definitions import playing_keys
from golfsim.game.games import GOLF, Game
from golfsim.game.rules import Variant
from golfsim.game.scoring import SCORINGS, WIN, Kind, Objective, has_tiers

LABELS = ("rules", "draw", "player")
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
    def has_tiers(self) -> bool:
        return self.kind.has_scores and has_tiers(self.game)

    @property
    def is_ceiling(self) -> bool:
        """Whether it shows the best that can be done, rather than how someone might play."""
        return self.clairvoyant or self.kind.has_odds

    def __str__(self) -> str:
        return f"{self.player!r} ({self.variant})"

    def record(self) -> dict[str, Any]:
        """As files store it. Default folders are named from this, so it may never gain a field."""
        names = (*LABELS, "identity", "clairvoyant")
        return {name: getattr(self, name) for name in names} | {"table": self.kind.value}

    def columns(self) -> dict[str, Any]:
        """Those that name it in most tables."""
        return {name: getattr(self, name) for name in (*LABELS, "clairvoyant")}

    @classmethod
    def from_record(cls, record: Mapping[str, Any], game: Game = GOLF) -> Self:
        variant, kind = Variant(record["rules"], record["draw"], game), Kind(record["table"])
        return cls(variant, record["player"], record["identity"], record["clairvoyant"], kind)

    def is_measured(self, objective: Objective) -> bool:
        """Whether its results say how well it meets an objective."""
        return self.kind.has_scores or objective is WIN

    def why_unscored(self) -> InputError:
        """The error for a series that has no scores to give."""
        if self.kind is Kind.ODDS:
            return InputError(
                f"{self} has a chance of winning for each deal, but no scores. For those, run "
                "`fair-optimum(objective=strokes)`, or choose another player."
            )
        if self.kind is Kind.WINS:
            return InputError(
                f"{self} says only whether each deal can be won, and has no scores. "
                "For those, run `perfect`, or choose another player."
            )
        return InputError(
            f"The run is unfinished, and {self} has no games yet. "
            "Run the same command again to finish it."
        )

    def values_of(self, objective: Objective) -> NDArray[np.int64]:
        """An objective's value for each of its counts."""
        if not self.is_measured(objective):
            raise self.why_unscored()
        if not self.kind.has_scores:
            return np.array([1, 0])
        scores = possible_scores("traditional", self.game)
        return objective.value(np.maximum(scores, 0) if objective.scoring == "strokes" else scores)

    def histogram(self, objective: Objective, counts: NDArray[np.int64]) -> Histogram:
        """Its counts, by an objective's values."""
        return by_value(self.values_of(objective), counts)

    @property
    def cell_count(self) -> int:
        return len(self.values_of(WIN))

    def cells_of(self, columns: Mapping[str, NDArray[Any]]) -> NDArray[np.int16]:
        """For each of some games, the index of its count."""
        if not self.kind.has_scores:
            return (~columns["won"]).astype(np.int16)
        scores = np.subtract(columns["strokes"], columns["stock_left"], dtype=np.int16)
        return scores + self.game.stock

    def count_rows(self, parts: Iterable[Mapping[str, NDArray[Any]]]) -> tuple[int, ...]:
        """The counts of the chunk that has these rows."""
        if not self.kind.is_played:
            return ()
        counts = (np.bincount(self.cells_of(part), minlength=self.cell_count) for part in parts)
        return tuple(self.summed(counts).tolist())

    def summed(self, counts: Iterable[Iterable[int]]) -> NDArray[np.int64]:
        return np.array(list(counts), np.int64).reshape(-1, self.cell_count).sum(axis=0)


def names_games(series: Iterable[Series]) -> bool:
    """Whether a table or a plot says what the game is: standard Golf goes without saying."""
    return any(each.game != GOLF for each in series)


def scoring_name(name: str) -> str:
    return standard_name("scoring", name, SCORINGS)


def possible_scores(scoring: str, game: Game) -> NDArray[np.int64]:
    """Every score of one game, in ascending order."""
    lowest = 0 if scoring_name(scoring) == "strokes" else -game.stock
    return np.arange(lowest, game.most_strokes + 1)


def by_value(values: NDArray[np.int64], counts: NDArray[np.int64]) -> Histogram:
    """Each whole number from the least of some values to the greatest, and its total count."""
    totals = np.zeros(np.ptp(values) + 1, np.int64)
    np.add.at(totals, values - values.min(), counts)
    return np.arange(values.min(), values.max() + 1), totals


def short_hash(*parts: object) -> str:
    """A name for some JSON values that is safe in a path."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def game_mark(game: Game) -> list[object]:
    """What a game adds to a hash: its shape but not its name, and nothing for standard Golf."""
    return [] if game == GOLF else [playing_keys(game)]


def power_of_two(limit: float) -> int:
    """The largest power of two within a limit, or 1."""
    return 1 << max(int(limit), 1).bit_length() - 1


def ends(deals: range) -> list[int]:
    """A range as files store it: its first and last deal."""
    return [deals.start, deals.stop - 1]
