"""The joint table of two series' outcomes on the same deals: all that a paired analysis needs.

A `Pairing` counts it from per-game rows, or finds it in a folder's `pairs.parquet`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from itertools import chain, product, repeat
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from golfsim.common.errors import InputError
from golfsim.common.files import save
from golfsim.common.statistics.intervals import Estimate, mean_interval, paired_ratio
from golfsim.game.deals.numbers import difference, intersection, total
from golfsim.game.scoring import STROKES, WIN, Kind, Objective
from golfsim.results.analysis.catalog import Holders
from golfsim.results.store.migrations import current_pair
from golfsim.results.store.series import Histogram, Series, by_value
from golfsim.results.store.store import Store, same_cards
from golfsim.version import __version__

_STRIDE = 1 << 16  # Games counted at once: few enough to stay in the processor's cache.
_THREADS = 2
_RIVALS_AT_ONCE = 8  # Each keeps a compressed chunk of rows in memory.
PAIRS_FILE, PAIRS_FORMAT = "pairs.parquet", 2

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

    @classmethod
    def empty(cls, a: Series, b: Series, ranges: list[range]) -> Self:
        return cls(a, b, ranges, np.zeros((a.cell_count, b.cell_count), np.int64))

    def add(self, a: Cells, b: Cells) -> None:
        """Count the games of both sides on some of the deals."""
        table = self.table
        for start in range(0, len(a), _STRIDE):
            part = slice(start, start + _STRIDE)
            cells = a[part] * table.shape[1] + b[part]  # Two decks give 109 × 109 at most.
            table += np.bincount(cells, minlength=table.size).reshape(table.shape)

    @property
    def deals(self) -> int:
        return total(self.ranges)

    @property
    def both(self) -> int:
        """The deals that both won."""
        return int(self.a.values_of(WIN) @ self.table @ self.b.values_of(WIN))

    @property
    def only_a(self) -> int:
        """The deals that a won and b lost."""
        return int(self.a.values_of(WIN) @ self.table.sum(axis=1)) - self.both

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
        return self.a.histogram(STROKES.scored(scoring), self.table.sum(axis=1))[1]

    def mean(self, objective: Objective, confidence: float = 0.95) -> Estimate:
        """A's win rate or mean score on these deals."""
        return mean_interval(*self.a.histogram(objective, self.table.sum(axis=1)), confidence)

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
        own, other = (each.values_of(objective) for each in (self.a, self.b))
        return by_value(np.subtract.outer(own, other), self.table)


def paired_with_one(
    rivals: Sequence[Source], baseline: Source, deals: list[range]
) -> list[PairedCounts]:
    """Several series against one, whose rows are read only once. All must have these deals."""

    def cells(stored: Store, series: Series) -> Iterator[Cells]:
        return (series.cells_of(games) for _, games in stored.rows(series, deals))

    streams = [cells(*source) for source in (*rivals, baseline)]
    pairs = [PairedCounts.empty(series, baseline[1], deals) for _, series in rivals]
    unread: dict[int, Cells] = {}
    left = total(deals)
    with ThreadPoolExecutor(_THREADS) as pool:
        while left:
            # Chunks need not line up, so each turn goes only as far as the first of them to end.
            spent = [index for index in range(len(streams)) if index not in unread]
            unread.update(zip(spent, pool.map(lambda i: next(streams[i]), spent), strict=True))
            count = min(map(len, unread.values()))
            *own, base = (unread[index][:count] for index in range(len(streams)))
            list(pool.map(PairedCounts.add, pairs, own, repeat(base)))
            unread = {index: each[count:] for index, each in unread.items() if len(each) > count}
            left -= count
    return pairs


def shared_games(first: Store, a: Series, second: Store, b: Series) -> list[range]:
    """The deals for which both series have per-game rows."""
    if not same_cards(first, second):
        return []
    return intersection(first.with_games(a), second.with_games(b))


def _why_unpaired(first: Store, a: Series, second: Store, b: Series) -> str:
    if Kind.ODDS in (a.kind, b.kind):
        return (
            f"{a} and {b} cannot be paired: the fair optimum has a probability for each deal, not "
            "a game. Choose another player; reports and comparisons show it as a ceiling."
        )
    if a.game != b.game:
        return (
            f"{a} and {b} cannot be paired: they are different games, and share no deals. "
            "`golfsim report` sets them side by side."
        )
    if not same_cards(first, second):
        return (
            f"{a} and {b} share no deals: one has {first.cards} and the other {second.cards}. "
            "Run both with the same --deck and --seed."
        )
    if intersection(first.completed(a), second.completed(b)):
        return (
            f"Pairing {a} and {b} needs the per-game rows of their shared deals, and these results "
            "kept no games for them. Run them again without --no-rows."
        )
    why = ": they played different deal numbers. Run both with the same --start and --deals."
    if intersection(first.entries[a].requested, second.entries[b].requested):
        why = " yet, because the run is unfinished. Run the same command again to finish it."
    return f"{a} and {b} share no deals{why}"


def read_pairs(store: Store) -> list[PairedCounts]:
    """The tables saved in a store's folder, if any."""
    if store.folder is None or not (path := store.folder / PAIRS_FILE).exists():
        return []
    try:
        with path.open("rb") as file:
            table = pq.ParquetFile(file, page_checksum_verification=True).read(use_threads=False)
        version = int((table.schema.metadata or {})[b"golfsim.pairs_format"])
        if version <= PAIRS_FORMAT:
            return [_pair(current_pair(row), store) for row in table.to_pylist()]
    except (OSError, KeyError, TypeError, ValueError, pa.ArrowException) as error:
        raise InputError(
            f"Cannot use the saved pairs in {path}: {error}. Restore the file, or delete it and "
            "make it again with `golfsim compare --save`."
        ) from None
    raise InputError(f"{path} is in a newer format ({version}). Upgrade golfsim to read it.")


def write_pairs(store: Store, pairs: Iterable[PairedCounts]) -> Path:
    """Add tables to a store's folder. A pair that is there already keeps its widest table."""
    assert store.folder is not None
    widest_last = sorted([*pairs, *read_pairs(store)], key=lambda pair: pair.deals)
    kept = {frozenset((pair.a, pair.b)): pair for pair in widest_last}
    ordered = sorted(kept.values(), key=lambda pair: (repr(pair.a), repr(pair.b)))
    metadata = {"golfsim.pairs_format": str(PAIRS_FORMAT), "golfsim.version": __version__}
    table = pa.Table.from_pylist([_row(pair, store) for pair in ordered], metadata=metadata)
    data = BytesIO()
    pq.write_table(table, data, compression="zstd", write_page_checksum=True)
    save(store.folder / PAIRS_FILE, data.getvalue())
    return store.folder / PAIRS_FILE


def _row(pair: PairedCounts, store: Store) -> dict[str, Any]:
    sides = {"a": pair.a.record(), "b": pair.b.record()}
    return {
        "deck": store.deck,
        "seed": store.seed,
        **{f"{name}_{s}": value for s in sides for name, value in sides[s].items()},
        "first_deals": [deals[0] for deals in pair.ranges],
        "last_deals": [deals[-1] for deals in pair.ranges],
        "counts": pair.table.ravel().tolist(),
    }


def _pair(row: dict[str, Any], store: Store) -> PairedCounts:
    sides = ({name.removesuffix(side): row[name] for name in row} for side in ("_a", "_b"))
    a, b = (Series.from_record(side, store.game) for side in sides)
    ends = zip(row["first_deals"], row["last_deals"], strict=True)
    table = np.array(row["counts"], np.int64).reshape(a.cell_count, b.cell_count)
    pair = PairedCounts(a, b, [range(first, last + 1) for first, last in ends], table)
    if (row["deck"], row["seed"]) != (store.deck, store.seed):
        raise ValueError("they are of another deck or seed")
    if table.min() < 0 or table.sum() != pair.deals:
        raise ValueError("their counts do not add up to their deals")
    return pair


class Pairing:
    """The paired counts of some stores' series. Each is worked out once, and can be saved."""

    def __init__(self, holders: Holders) -> None:
        self._holders = holders
        self._used: dict[frozenset[Series], tuple[PairedCounts, Store]] = {}

    def counts(self, a: Series, b: Series) -> PairedCounts:
        self.prepare([(a, b)])
        if not (found := self._used.get(frozenset((a, b)))):
            raise UnpairedError(_why_unpaired(self._holders[a][0], a, self._holders[b][0], b))
        return found[0] if found[0].a == a else found[0].swapped()

    def prepare(self, wanted: Iterable[tuple[Series, Series]]) -> None:
        """Find the widest table for each rival and baseline, sharing passes over a baseline."""
        to_read: dict[tuple[Source, tuple[range, ...]], list[Source]] = defaultdict(list)
        for a, b in (each for each in wanted if frozenset(each) not in self._used):
            stores = product(self._holders[a], self._holders[b])
            options = ((own, other, shared_games(own, a, other, b)) for own, other in stores)
            own, other, shared = max(options, key=lambda each: (total(each[2]), each[0] is each[1]))
            saved = self._saved.get(frozenset((a, b)))
            if saved and saved[0].deals >= total(shared):
                self._used[frozenset((a, b))] = saved
            elif shared:
                to_read[(other, b), tuple(shared)].append((own, a))
        for (baseline, deals), rivals in to_read.items():
            for start in range(0, len(rivals), _RIVALS_AT_ONCE):
                batch = rivals[start : start + _RIVALS_AT_ONCE]
                pairs = paired_with_one(batch, baseline, list(deals))
                for (own, _), pair in zip(batch, pairs, strict=True):
                    self._used[frozenset((pair.a, pair.b))] = pair, own

    def save(self) -> list[Path]:
        homes: dict[Store, list[PairedCounts]] = defaultdict(list)
        for pair, store in self._used.values():
            if store.folder is None:
                raise InputError("These results are in memory. Run with `out=` to save pairs.")
            homes[store].append(pair)
        return [write_pairs(store, pairs) for store, pairs in homes.items()]

    @cached_property
    def _saved(self) -> dict[frozenset[Series], tuple[PairedCounts, Store]]:
        """The widest saved tables whose series, as loaded, both played all of their deals."""

        def has_played(series: Series, deals: list[range], home: Store) -> bool:
            stores = (each for each in self._holders.get(series, []) if same_cards(each, home))
            return not difference(deals, chain(*(each.completed(series) for each in stores)))

        current = [
            (pair, store)
            for store in dict.fromkeys(chain(*self._holders.values()))
            for pair in read_pairs(store)
            if all(has_played(each, pair.ranges, store) for each in (pair.a, pair.b))
        ]
        current.sort(key=lambda each: each[0].deals)
        return {frozenset((pair.a, pair.b)): (pair, store) for pair, store in current}
