"""The joint table of two series' outcomes on the same deals: all that a paired analysis needs.

A `Pairing` counts it from per-game rows, or finds it in a folder's `pairs.parquet`.
"""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from itertools import product, repeat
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
from golfsim.results.analysis.catalog import Catalog
from golfsim.results.store.migrations import current_pair
from golfsim.results.store.series import (
    Histogram,
    Series,
    by_value,
    cell_count,
    cells_of,
    histogram,
    is_measured,
    values_of,
)
from golfsim.results.store.store import Store, same_cards
from golfsim.version import __version__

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

    @classmethod
    def empty(cls, a: Series, b: Series, ranges: list[range]) -> Self:
        return cls(a, b, ranges, np.zeros((cell_count(a), cell_count(b)), np.int64))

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
        return int(values_of(self.a, WIN) @ self.table @ values_of(self.b, WIN))

    @property
    def only_a(self) -> int:
        """The deals that a won and b lost."""
        return int(values_of(self.a, WIN) @ self.table.sum(axis=1)) - self.both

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
        return histogram(self.a, STROKES.scored(scoring), self.table.sum(axis=1))[1]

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


def _stored_cells(source: Source, deals: list[range]) -> Iterator[Cells]:
    stored, series = source
    return (cells_of(series, games._asdict()) for _, games in stored.games(series, deals))


PAIRS_FILE = "pairs.parquet"
PAIRS_FORMAT = 2
_SERIES_FIELDS = ("rules", "draw", "player", "identity", "clairvoyant", "table")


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
    kept: dict[frozenset[Series], PairedCounts] = {}
    for pair in sorted([*pairs, *read_pairs(store)], key=lambda pair: pair.deals):
        kept[frozenset((pair.a, pair.b))] = pair
    ordered = sorted(kept.values(), key=lambda pair: (repr(pair.a), repr(pair.b)))
    metadata = {"golfsim.pairs_format": str(PAIRS_FORMAT), "golfsim.version": __version__}
    table = pa.Table.from_pylist([_row(pair, store) for pair in ordered], metadata=metadata)
    data = BytesIO()
    pq.write_table(table, data, compression="zstd", write_page_checksum=True)
    save(store.folder / PAIRS_FILE, data.getvalue())
    return store.folder / PAIRS_FILE


def _row(pair: PairedCounts, store: Store) -> dict[str, Any]:
    sides = {"a": pair.a, "b": pair.b}
    return {
        "deck": store.deck,
        "seed": store.seed,
        **{f"{name}_{s}": getattr(sides[s], name) for s in sides for name in _SERIES_FIELDS},
        "first_deals": [deals[0] for deals in pair.ranges],
        "last_deals": [deals[-1] for deals in pair.ranges],
        "counts": pair.table.ravel().tolist(),
    }


def _pair(row: dict[str, Any], store: Store) -> PairedCounts:
    a, b = (
        Series.from_record({name: row[f"{name}_{side}"] for name in _SERIES_FIELDS}, store.game)
        for side in "ab"
    )
    ends = zip(row["first_deals"], row["last_deals"], strict=True)
    table = np.array(row["counts"], np.int64).reshape(cell_count(a), cell_count(b))
    pair = PairedCounts(a, b, [range(first, last + 1) for first, last in ends], table)
    if (row["deck"], row["seed"]) != (store.deck, store.seed):
        raise ValueError("they are of another deck or seed")
    if table.min() < 0 or table.sum() != pair.deals:
        raise ValueError("their counts do not add up to their deals")
    return pair


_RIVALS_AT_ONCE = 8  # Each keeps a compressed chunk of rows in memory.


class Pairing:
    """The paired counts of a catalog's series. Each is worked out once, and can be saved."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._used: dict[tuple[Series, Series], tuple[PairedCounts, Store]] = {}

    def counts(self, a: Series, b: Series) -> PairedCounts:
        self.prepare([a], b)
        if (a, b) in self._used:
            return self._used[a, b][0]
        if (b, a) in self._used:
            return self._used[b, a][0].swapped()
        raise why_unpaired(self._catalog.holders[a][0], a, self._catalog.holders[b][0], b)

    def prepare(self, rivals: Iterable[Series], baseline: Series) -> None:
        """Find the widest table for each rival that has one, sharing passes over the baseline."""
        to_read: dict[tuple[Store, tuple[range, ...]], list[Source]] = {}
        for rival in rivals:
            if (rival, baseline) in self._used or (baseline, rival) in self._used:
                continue
            own_store, base_store, shared = self._most_rows(rival, baseline)
            saved = self._widest_saved(rival, baseline)
            if saved and saved[0].deals >= total(shared):
                self._used[rival, baseline] = saved
            elif shared:
                to_read.setdefault((base_store, tuple(shared)), []).append((own_store, rival))
        for (base_store, deals), sources in to_read.items():
            for start in range(0, len(sources), _RIVALS_AT_ONCE):
                batch = sources[start : start + _RIVALS_AT_ONCE]
                pairs = paired_with_one(batch, (base_store, baseline), list(deals))
                for (own_store, rival), pair in zip(batch, pairs, strict=True):
                    self._used[rival, baseline] = pair, own_store

    def save(self) -> list[Path]:
        homes: dict[Store, list[PairedCounts]] = {}
        for pair, store in self._used.values():
            if store.folder is None:
                raise InputError("These results are in memory. Run with `out=` to save pairs.")
            homes.setdefault(store, []).append(pair)
        return [write_pairs(store, pairs) for store, pairs in homes.items()]

    @cached_property
    def _saved(self) -> list[tuple[PairedCounts, Store]]:
        return [(pair, store) for store in self._catalog.stores for pair in read_pairs(store)]

    def _most_rows(self, a: Series, b: Series) -> tuple[Store, Store, list[range]]:
        stores = product(self._catalog.holders[a], self._catalog.holders[b])
        options = ((own, other, shared_games(own, a, other, b)) for own, other in stores)
        return max(options, key=lambda each: (total(each[2]), each[0] is each[1]))

    def _widest_saved(self, a: Series, b: Series) -> tuple[PairedCounts, Store] | None:
        saved = [
            (pair if pair.a == a else pair.swapped(), store)
            for pair, store in self._saved
            if (pair.a, pair.b) in ((a, b), (b, a)) and self._is_current(pair, store)
        ]
        return max(saved, key=lambda each: each[0].deals, default=None)

    def _is_current(self, pair: PairedCounts, home: Store) -> bool:
        """Whether both series, as loaded, played all of the deals of a saved table."""
        for series in (pair.a, pair.b):
            stores = [store for store in self._catalog.holders[series] if same_cards(store, home)]
            if difference(
                pair.ranges, (deals for store in stores for deals in store.completed(series))
            ):
                return False
        return True
