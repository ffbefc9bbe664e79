"""Finding the paired counts of two series: in a folder's `pairs.parquet`, or from per-game rows."""

from collections.abc import Iterable
from functools import cached_property
from io import BytesIO
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from golfsim.common.errors import InputError
from golfsim.common.files import save
from golfsim.game.deals.numbers import difference, total
from golfsim.results.analysis.catalog import Catalog
from golfsim.results.analysis.paired import (
    PairedCounts,
    Source,
    paired_with_one,
    shared_games,
    table_shape,
    why_unpaired,
)
from golfsim.results.store.migrations import current_pair
from golfsim.results.store.series import Series
from golfsim.results.store.store import Store, same_cards
from golfsim.version import __version__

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
    table = np.array(row["counts"], np.int64).reshape(table_shape(a, b))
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
