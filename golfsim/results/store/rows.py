"""A chunk's rows, one for each deal, as the bytes of a Parquet file."""

import io
import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from golfsim.game.definitions import definition_of
from golfsim.game.games import GOLF, Game
from golfsim.results.store.migrations import stored_game
from golfsim.results.store.series import LABELS, Series
from golfsim.version import __version__

FORMAT = 2
"""The latest version of the stored format. Every later release must open it."""

METADATA_KEY = b"golfsim"
ROW_GROUP = 2**17

Columns = dict[str, NDArray[Any]]


def provenance(deck: str, seed: int, game: Game) -> dict[str, Any]:
    """What every stored file says about itself."""
    about = {"format": FORMAT, "golfsim": __version__, "deck": deck, "seed": seed}
    return about | {"game": definition_of(GOLF if game == GOLF else game)}


def is_listed(deck: str) -> bool:
    """Whether a deck is a list, whose deals are counted by ordinal and may have other numbers."""
    return ":" in deck


class RowsWriter:
    """Takes the columns of consecutive deals, and holds them only compressed.

    They include `deal` if the deck is a list. Otherwise deals are numbered from `first`.
    """

    def __init__(self, deck: str, seed: int, series: Series, first: int) -> None:
        about = provenance(deck, seed, series.game) | series.record()
        self._metadata = {METADATA_KEY: json.dumps(about)}
        self._labels = {name: _one_text(getattr(series, name)) for name in LABELS}
        self._sink = io.BytesIO()
        self._writer: Any = None
        self._next_deal = first
        self._waiting: list[Mapping[str, NDArray[Any]]] = []
        self._waiting_rows = 0

    def add(self, columns: Mapping[str, NDArray[Any]]) -> None:
        self._waiting.append(columns)
        self._waiting_rows += row_count(columns)
        if self._waiting_rows >= ROW_GROUP:
            self._flush()

    def finish(self) -> bytes:
        self._flush()
        self._writer.close()
        return self._sink.getvalue()

    def _flush(self) -> None:
        parts, count = self._waiting, self._waiting_rows
        if not count:
            return
        self._waiting, self._waiting_rows = [], 0
        first, self._next_deal = self._next_deal, self._next_deal + count
        arrays = {"deal": _as_arrow(np.arange(first, self._next_deal, dtype=np.int64))}
        zeros = _as_arrow(np.zeros(count, np.int32))
        for name, label in self._labels.items():
            arrays[name] = pa.DictionaryArray.from_arrays(zeros, label, safe=False)
        for name, values in parts[0].items():
            # A user who squares 8-bit strokes would get wrong numbers and no warning.
            kind = np.int16 if values.dtype == np.int8 else None
            arrays[name] = _as_arrow(np.concatenate([part[name] for part in parts], dtype=kind))
        fields = [pa.field(name, array.type, nullable=False) for name, array in arrays.items()]
        schema = pa.schema(fields, self._metadata)
        # Differences take a third of the time of a dictionary, and compress no further.
        # BYTE_STREAM_SPLIT would be quicker yet, but DuckDB 1.4 cannot read integers written so.
        self._writer = self._writer or pq.ParquetWriter(
            self._sink,
            schema,
            compression={name: "none" if name == "strokes" else "zstd" for name in arrays},
            use_dictionary=list(LABELS),
            column_encoding=dict.fromkeys(("deal", "strokes"), "DELTA_BINARY_PACKED"),
            write_statistics=["deal"],
            write_page_checksum=True,
            write_batch_size=ROW_GROUP,
        )
        self._writer.write_batch(pa.record_batch(list(arrays.values()), schema=schema), ROW_GROUP)


def _as_arrow(values: NDArray[Any]) -> pa.Array:
    """`pa.array` would import pandas, which takes longer than most commands."""
    if values.dtype == np.bool_:
        return _as_arrow(values.view(np.int8)).cast(pa.bool_())
    data = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, data])


def _one_text(text: str) -> pa.Array:
    data = text.encode()
    ends = np.array([0, len(data)], np.int32)
    return pa.StringArray.from_buffers(1, pa.py_buffer(ends), pa.py_buffer(data))


def decode_rows(data: bytes, with_deals: bool = False) -> Iterator[Columns]:
    """The columns of a chunk, but for its labels, a row group at a time."""
    file = pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True)
    left_out = LABELS if with_deals else ("deal", *LABELS)
    names = [name for name in file.schema_arrow.names if name not in left_out]
    for group in range(file.num_row_groups):
        table = file.read_row_group(group, names, use_threads=False)
        yield {name: _as_numpy(table[name]) for name in names}


def _as_numpy(column: pa.ChunkedArray) -> NDArray[Any]:
    """`to_numpy` would import pandas too."""
    if column.type == pa.bool_():
        return _as_numpy(column.cast(pa.int8())).view(np.bool_)
    return np.from_dlpack(column.chunk(0) if column.num_chunks == 1 else column.combine_chunks())


def row_count(columns: Mapping[str, NDArray[Any]]) -> int:
    return len(next(iter(columns.values())))


def holds(data: bytes, deck: str, seed: int, series: Series, deals: range) -> bool:
    """Whether some bytes are a whole file of rows for just these deals of this series."""
    expected, first = {"deck": deck, "seed": seed} | series.record(), deals.start
    try:
        file = pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True)
        about = json.loads(file.schema_arrow.metadata[METADATA_KEY])
        if stored_game(about) != series.game:
            return False
        for group in range(file.num_row_groups):
            numbers = _as_numpy(file.read_row_group(group, use_threads=False)["deal"])
            consecutive = np.arange(first, first + len(numbers))
            if not is_listed(deck) and not np.array_equal(numbers, consecutive):
                return False
            first += len(numbers)
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError):
        return False
    return expected.items() <= about.items() and first == deals.stop
