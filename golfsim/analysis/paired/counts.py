"""The joint table of two series' outcomes on the same deals: all that a paired analysis needs."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from golfsim.deals.block import Outcomes
from golfsim.deals.ranges import intersection, total
from golfsim.errors import InputError
from golfsim.game.rules import STOCK_SIZE
from golfsim.game.scoring import Kind
from golfsim.statistics.intervals import (
    Estimate,
    mean_interval,
    paired_difference,
    paired_ratio,
    rate_interval,
)
from golfsim.statistics.scores import TRADITIONAL, rescored
from golfsim.store.run import Run
from golfsim.store.series import Series

SIDE = len(TRADITIONAL)
TABLE_SHAPE = (SIDE, SIDE)
_WINS, _LOSSES = slice(STOCK_SIZE + 1), slice(STOCK_SIZE + 1, None)
_STRIDE = 1 << 16  # Games counted at once: few enough to stay in the processor's cache.
_THREADS = 2

Source = tuple[Run, Series]


class UnpairedError(InputError):
    """Two series have no games in common."""


@dataclass(frozen=True, eq=False)
class PairedCounts:
    """How series `a` and `b` did on the same deals. Differences are a minus b.

    `table[i, j]` counts the deals on which their traditional scores were i - 16 and j - 16.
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
        return int(self.table[_WINS, _WINS].sum())

    @property
    def only_a(self) -> int:
        """The deals that a won and b lost."""
        return int(self.table[_WINS, _LOSSES].sum())

    @property
    def only_b(self) -> int:
        """The deals that b won and a lost."""
        return int(self.table[_LOSSES, _WINS].sum())

    def swapped(self) -> "PairedCounts":
        return PairedCounts(self.b, self.a, self.ranges, self.table.T)

    def win_rate(self, confidence: float = 0.95) -> Estimate:
        """A's win rate on these deals."""
        return rate_interval(self.both + self.only_a, self.deals, confidence)

    def win_difference(self, confidence: float = 0.95) -> Estimate:
        """A's win rate minus b's."""
        return paired_difference(self.only_a, self.only_b, self.deals, confidence)

    def win_ratio(self, confidence: float = 0.95) -> Estimate:
        """A's win rate over b's."""
        return paired_ratio(self.both, self.only_a, self.only_b, confidence)

    def strokes_difference(self, confidence: float = 0.95) -> Estimate:
        """A's mean strokes minus b's: below 0 if a is the better."""
        return mean_interval(*self.differences("strokes"), confidence)

    def differences(self, scoring: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Each possible value of a's score minus b's, and the number of deals that had it."""
        table = rescored(self.table, scoring)
        values = np.arange(1 - len(table), len(table))
        return values, np.array([table.trace(offset=-value) for value in values.tolist()])


def paired_with_one(
    rivals: Sequence[Source], baseline: Source, deals: list[range]
) -> list[PairedCounts]:
    """Several series against one, whose rows are read only once. All must have these deals."""
    streams = [stored.games(series, deals) for stored, series in (*rivals, baseline)]
    unread: dict[int, Outcomes] = {}
    tables = np.zeros((len(rivals), *TABLE_SHAPE), np.int64)
    left = total(deals)
    with ThreadPoolExecutor(_THREADS) as pool:
        while left:
            # Chunks need not line up, so each turn goes only as far as the first of them to end.
            spent = [index for index in range(len(streams)) if index not in unread]
            unread.update(zip(spent, pool.map(lambda i: next(streams[i])[1], spent), strict=True))
            count = min(len(each.strokes) for each in unread.values())
            *own, base = (_part(unread[index], slice(count)) for index in range(len(streams)))
            tables += list(pool.map(joint_table, own, repeat(base)))
            unread = {
                index: _part(each, slice(count, None))
                for index, each in unread.items()
                if len(each.strokes) > count
            }
            left -= count
    return [
        PairedCounts(series, baseline[1], deals, table)
        for (_, series), table in zip(rivals, tables, strict=True)
    ]


def joint_table(a: Outcomes, b: Outcomes) -> NDArray[np.int64]:
    """The `table` of `PairedCounts` for two arrays of outcomes on the same deals."""
    table = np.zeros(SIDE * SIDE, np.int64)
    for start in range(0, len(a.strokes), _STRIDE):
        part = slice(start, start + _STRIDE)
        cells = (a.strokes[part] - a.stock_left[part]).astype(np.int16)
        cells *= SIDE
        cells += b.strokes[part] - b.stock_left[part]
        cells += STOCK_SIZE * (SIDE + 1)
        table += np.bincount(cells, minlength=len(table))
    return table.reshape(TABLE_SHAPE)


def same_cards(first: Run, second: Run) -> bool:
    """Whether a deal number means the same deal in two runs."""
    return (first.deck, first.seed) == (second.deck, second.seed)


def shared_games(stored_a: Run, series_a: Series, stored_b: Run, series_b: Series) -> list[range]:
    """The deals for which both series have per-game rows."""
    if not same_cards(stored_a, stored_b) or Kind.ODDS in (series_a.kind, series_b.kind):
        return []
    return intersection(stored_a.with_games(series_a), stored_b.with_games(series_b))


def why_unpaired(stored_a: Run, series_a: Series, stored_b: Run, series_b: Series) -> UnpairedError:
    """The error for two series that cannot be paired."""
    both = f"{series_a} and {series_b}"
    if Kind.ODDS in (series_a.kind, series_b.kind):
        return UnpairedError(
            f"{both} cannot be paired: the fair optimum has a probability for each deal, not a "
            "game. Choose another player; reports and comparisons show it as a ceiling."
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
        "no games for them. Run them again without --no-games."
    )


def _part(outcomes: Outcomes, part: slice) -> Outcomes:
    return Outcomes(outcomes.strokes[part], outcomes.stock_left[part])
