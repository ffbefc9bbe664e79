"""Series and their chunks: the units in which results are kept, and how games are counted.

A chunk is the results of one series on one range of deals, and its counts add up. The traditional
score tells every outcome from every other, so counts are indexed by it.
"""

import hashlib
import json
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from golfsim.common.errors import standard_name
from golfsim.game.deals.numbers import union
from golfsim.game.definitions import playing_keys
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
    return np.array(list(counts), np.int64).reshape(-1, cell_count(series)).sum(axis=0)


def cell_count(series: Series) -> int:
    return len(values_of(series, WIN))


def cells_of(series: Series, columns: Mapping[str, NDArray[Any]]) -> NDArray[np.int16]:
    """For each of some games, the index of its count."""
    if not series.kind.has_scores:
        return (~columns["won"]).astype(np.int16)
    return (
        np.subtract(columns["strokes"], columns["stock_left"], dtype=np.int16) + series.game.stock
    )


def count_rows(series: Series, parts: Iterable[Mapping[str, NDArray[Any]]]) -> tuple[int, ...]:
    """The counts of the chunk that has these rows."""
    if not series.kind.is_played:
        return ()
    counts = (np.bincount(cells_of(series, part), minlength=cell_count(series)) for part in parts)
    return tuple(summed(series, counts).tolist())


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


def histogram(series: Series, objective: Objective, counts: NDArray[np.int64]) -> Histogram:
    """The counts of a series, by an objective's values."""
    return by_value(values_of(series, objective), counts)


def is_ceiling(series: Series) -> bool:
    """Whether a series shows the best that can be done, rather than how someone might play."""
    return series.clairvoyant or series.kind.has_odds


def short_hash(*parts: object) -> str:
    """A name for some JSON values that is safe in a path."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def game_mark(game: Game) -> list[object]:
    """What a game adds to a hash: its shape but not its name, and nothing for standard Golf."""
    return [] if game == GOLF else [playing_keys(game)]


class Checksum(NamedTuple):
    """What a file of rows must match. While its time is the same, it need not be read."""

    size: int
    crc32: int
    modified_ns: int = 0

    @classmethod
    def of(cls, data: bytes) -> Self:
        return cls(len(data), zlib.crc32(data))

    def matches(self, data: bytes) -> bool:
        return (self.size, self.crc32) == (len(data), zlib.crc32(data))


@dataclass(frozen=True)
class Chunk:
    """`counts` is as `Store.tally` gives them, or empty for odds."""

    deals: range
    counts: tuple[int, ...]
    rows: Checksum | None = None


def covered(chunks: Iterable[Chunk]) -> list[range]:
    return union(chunk.deals for chunk in chunks)


def best_cover(chunks: Iterable[Chunk]) -> list[Chunk]:
    """The chunks, in deal order, that cover the most deals with no deal twice.

    Ties go to those with rows, then to the fewest. This is weighted interval scheduling.
    """
    ordered = sorted(chunks, key=lambda chunk: chunk.deals.stop)
    stops = [chunk.deals.stop for chunk in ordered]
    earlier = [bisect_right(stops, chunk.deals.start) for chunk in ordered]
    best = [(0, 0, 0)]  # For each prefix of `ordered`: deals, deals with rows, minus chunks.
    for chunk, before in zip(ordered, earlier, strict=True):
        deals, with_rows, fewness = best[before]
        size = len(chunk.deals)
        best.append(max(best[-1], (deals + size, with_rows + size * bool(chunk.rows), fewness - 1)))
    chosen, index = [], len(ordered)
    while index:
        if best[index] == best[index - 1]:
            index -= 1
        else:
            chosen.append(ordered[index - 1])
            index = earlier[index - 1]
    return chosen[::-1]


def joined(chunks: Iterable[Chunk]) -> list[Chunk]:
    """Disjoint chunks in deal order, with neighbours added together and rows left out."""
    spans: list[Chunk] = []
    for chunk in chunks:
        deals, counts = chunk.deals, chunk.counts
        if spans and spans[-1].deals.stop == deals.start:
            last = spans.pop()
            deals = range(last.deals.start, deals.stop)
            counts = tuple(a + b for a, b in zip(last.counts, counts, strict=True))
        spans.append(Chunk(deals, counts))
    return spans


def power_of_two(limit: float) -> int:
    """The largest power of two within a limit, or 1."""
    return 1 << max(int(limit), 1).bit_length() - 1


def ends(deals: range) -> list[int]:
    """A range as files store it: its first and last deal."""
    return [deals.start, deals.stop - 1]


def from_ends(pair: Iterable[int]) -> range:
    first, last = pair
    return range(first, last + 1)


def span_text(deals: range) -> str:
    return f"deals {deals.start:,} to {deals.stop - 1:,}"
