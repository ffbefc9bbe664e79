"""The joint table of two series' outcomes on the same deals: all that a paired analysis needs."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.common.errors import InputError
from golfsim.common.statistics.intervals import (
    Estimate,
    mean_interval,
    paired_ratio,
)
from golfsim.game.deals.numbers import intersection, total
from golfsim.game.scoring import STROKES, WIN, Kind, Objective
from golfsim.results.analysis.summary import winning_cells
from golfsim.results.store.series import (
    Histogram,
    Series,
    by_value,
    is_measured,
    rescored,
    values_of,
)
from golfsim.results.store.store import Store, same_cards

_STRIDE = 1 << 16  # Games counted at once: few enough to stay in the processor's cache.
_THREADS = 2

Source = tuple[Store, Series]
Cells = NDArray[np.int16]  # For each game, the index of its count.


class UnpairedError(InputError):
    """Two series have no games in common."""


@dataclass(frozen=True, eq=False)
class PairedCounts:
    """How series `a` and `b` did on the same deals. Differences are a minus b.

    `table[i, j]` counts the deals on which their traditional scores were i and j less the game's
    stock, which in Golf is 16. A series with no scores has just two places: won and lost.
    """

    a: Series
    b: Series
    ranges: list[range]
    table: NDArray[np.int64] = field(repr=False)

    @property
    def deals(self) -> int:
        return total(self.ranges)

    @property
    def both(self) -> int:
        """The deals that both won."""
        return int(self.table[: winning_cells(self.a), : winning_cells(self.b)].sum())

    @property
    def only_a(self) -> int:
        """The deals that a won and b lost."""
        return int(self.table[: winning_cells(self.a), winning_cells(self.b) :].sum())

    @property
    def only_b(self) -> int:
        """The deals that b won and a lost."""
        return self.swapped().only_a

    def swapped(self) -> "PairedCounts":
        return PairedCounts(self.b, self.a, self.ranges, self.table.T)

    def win_rate(self, confidence: float = 0.95) -> Estimate:
        """A's win rate on these deals."""
        return self.mean(WIN, confidence)

    def score_counts(self, scoring: str = "strokes") -> NDArray[np.int64]:
        """How many of these deals a ended with each score, lowest first."""
        return rescored(self.table.sum(axis=1), scoring, self.a.game)

    def mean(self, objective: Objective, confidence: float = 0.95) -> Estimate:
        """A's win rate or mean score on these deals."""
        counts = by_value(_values(self.a, objective), self.table.sum(axis=1))
        return mean_interval(*counts, confidence)

    def mean_strokes(self, confidence: float = 0.95) -> Estimate:
        """A's mean strokes on these deals."""
        return self.mean(STROKES, confidence)

    def win_difference(self, confidence: float = 0.95) -> Estimate:
        """A's win rate minus b's."""
        return self.difference(WIN, confidence)

    def win_ratio(self, confidence: float = 0.95) -> Estimate:
        """A's win rate over b's."""
        return paired_ratio(self.both, self.only_a, self.only_b, confidence)

    def strokes_difference(self, confidence: float = 0.95) -> Estimate:
        """A's mean strokes minus b's: below 0 if a is the better."""
        return self.difference(STROKES, confidence)

    def difference(self, objective: Objective, confidence: float = 0.95) -> Estimate:
        """A's win rate or mean score, minus b's."""
        return mean_interval(*self.gaps(objective), confidence)

    def differences(self, scoring: str) -> Histogram:
        """Each possible value of a's score minus b's, and the number of deals that had it."""
        return self.gaps(STROKES.scored(scoring))

    def gaps(self, objective: Objective) -> Histogram:
        """The same for any objective."""
        own, other = (_values(each, objective) for each in (self.a, self.b))
        return by_value(np.subtract.outer(own, other), self.table)


def _values(series: Series, objective: Objective) -> NDArray[np.int64]:
    if not is_measured(series, objective):
        raise why_unscored(series)
    return values_of(series, objective)


def paired_with_one(
    rivals: Sequence[Source], baseline: Source, deals: list[range]
) -> list[PairedCounts]:
    """Several series against one, whose rows are read only once. All must have these deals."""
    streams = [_stored_cells(source, deals) for source in (*rivals, baseline)]
    shapes = [table_shape(series, baseline[1]) for _, series in rivals]
    tables = [np.zeros(shape, np.int64) for shape in shapes]
    unread: dict[int, Cells] = {}
    left = total(deals)
    with ThreadPoolExecutor(_THREADS) as pool:
        while left:
            # Chunks need not line up, so each turn goes only as far as the first of them to end.
            spent = [index for index in range(len(streams)) if index not in unread]
            unread.update(zip(spent, pool.map(lambda i: next(streams[i]), spent), strict=True))
            count = min(map(len, unread.values()))
            *own, base = (unread[index][:count] for index in range(len(streams)))
            list(pool.map(count_jointly, own, repeat(base), tables))
            unread = {index: each[count:] for index, each in unread.items() if len(each) > count}
            left -= count
    return [
        PairedCounts(series, baseline[1], deals, table)
        for (_, series), table in zip(rivals, tables, strict=True)
    ]


def table_shape(*pair: Series) -> tuple[int, ...]:
    return tuple(
        winning_cells(each) + (each.game.most_strokes if each.kind.has_scores else 1)
        for each in pair
    )


def count_jointly(a: Cells, b: Cells, table: NDArray[np.int64]) -> None:
    """Add the games of two series on the same deals to the `table` of `PairedCounts`."""
    for start in range(0, len(a), _STRIDE):
        part = slice(start, start + _STRIDE)
        cells = a[part] * table.shape[1] + b[part]  # Two decks give 109 × 109 at most.
        table += np.bincount(cells, minlength=table.size).reshape(table.shape)


def shared_games(
    stored_a: Store, series_a: Series, stored_b: Store, series_b: Series
) -> list[range]:
    """The deals for which both series have per-game rows."""
    if not same_cards(stored_a, stored_b) or Kind.ODDS in (series_a.kind, series_b.kind):
        return []
    return intersection(stored_a.with_games(series_a), stored_b.with_games(series_b))


def why_unpaired(
    stored_a: Store, series_a: Series, stored_b: Store, series_b: Series
) -> UnpairedError:
    """The error for two series that cannot be paired."""
    both = f"{series_a} and {series_b}"
    if Kind.ODDS in (series_a.kind, series_b.kind):
        return UnpairedError(
            f"{both} cannot be paired: the fair optimum has a probability for each deal, not a "
            "game. Choose another player; reports and comparisons show it as a ceiling."
        )
    if series_a.game != series_b.game:
        return UnpairedError(
            f"{both} cannot be paired: they are different games, and share no deals. "
            "`golfsim report` sets them side by side."
        )
    if not same_cards(stored_a, stored_b):
        return UnpairedError(
            f"{both} share no deals: one has deck {stored_a.deck}, seed {stored_a.seed} and the "
            f"other deck {stored_b.deck}, seed {stored_b.seed}. Run both with the same --deck "
            "and --seed."
        )
    if not intersection(stored_a.completed(series_a), stored_b.completed(series_b)):
        if intersection(stored_a.requested(series_a), stored_b.requested(series_b)):
            return UnpairedError(
                f"{both} share no deals yet, because the run is unfinished. "
                "Run the same command again to finish it."
            )
        return UnpairedError(
            f"{both} share no deals: they played different deal numbers. "
            "Run both with the same --start and --deals."
        )
    return UnpairedError(
        f"Pairing {both} needs the per-game rows of their shared deals, and these results kept "
        "no games for them. Run them again without --no-rows."
    )


def why_unscored(series: Series) -> InputError:
    """The error for a series that has no scores to give."""
    if series.kind is Kind.ODDS:
        return InputError(
            f"{series} has a chance of winning for each deal, but no scores. For those, run "
            "`fair-optimum(objective=strokes)`, or choose another player."
        )
    if series.kind is Kind.WINS:
        return InputError(
            f"{series} says only whether each deal can be won, and has no scores. "
            "For those, run `perfect`, or choose another player."
        )
    return InputError(
        f"The run is unfinished, and {series} has no games yet. "
        "Run the same command again to finish it."
    )


def cells_of(series: Series, games: Any) -> Cells:
    """Where each of some `Outcomes` or `Wins` is counted."""
    if not series.kind.has_scores:
        return (~games.won).astype(np.int16)
    return np.subtract(games.strokes, games.stock_left, dtype=np.int16) + series.game.stock


def _stored_cells(source: Source, deals: list[range]) -> Iterator[Cells]:
    stored, series = source
    return (cells_of(series, games) for _, games in stored.games(series, deals))
