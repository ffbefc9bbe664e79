"""`pairs.parquet`: paired counts kept in a folder, one row for each pair of series."""

from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from golfsim.common.errors import InputError
from golfsim.common.files import save
from golfsim.results.analysis.paired import PairedCounts, table_shape
from golfsim.results.store.migrations import current_pair
from golfsim.results.store.series import Series
from golfsim.results.store.store import Store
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
