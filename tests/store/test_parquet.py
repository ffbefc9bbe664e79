"""Our writer's twin is Arrow's: three readers must get the same table from both."""

import io
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from golfsim.store.parquet import ParquetWriter

METADATA = {b"golfsim": "{é}".encode()}


def both_files(counts, first, label, most):
    chance, ours, groups = np.random.default_rng(first), ParquetWriter(METADATA), []
    for count in counts:
        arrays = {
            "strokes": chance.integers(0, most + 1, count).astype(np.int8),
            "won": chance.random(count) < 0.3,
            "chance": chance.random(count),
            "number": chance.integers(1, 2**63, count),
        }
        ours.add_row_group({"deal": range(first, first + count), "label": label, **arrays}, count)
        named = {"deal": np.arange(first, first + count)}
        named["label"] = pa.array([label] * count).dictionary_encode()
        groups.append(pa.table(named | arrays | {"strokes": arrays["strokes"].astype(np.int16)}))
        first += count
    table = pa.concat_tables(groups)
    schema = pa.schema([field.with_nullable(False) for field in table.schema], METADATA)
    pq.write_table(table.cast(schema), theirs := io.BytesIO())
    return ours.finish(), theirs.getvalue()


def read(data):
    return pq.read_table(pa.BufferReader(data), page_checksum_verification=True)


@settings(max_examples=25)
@given(
    st.lists(st.integers(1, 300), min_size=1, max_size=3),
    st.integers(1, 10**18),
    st.text(min_size=1, max_size=200),
    st.integers(0, 127),
)
@example([1, 2, 7, 8, 9, 127, 128, 129, 130, 257, 1, 1, 1, 1, 1], 1, "a", 35)
@example([2**17], 10**18, "tallest", 0)
def test_readers_get_what_arrow_would_have_written(counts, first, label, most):
    ours, theirs = both_files(counts, first, label, most)
    assert read(ours).schema.equals(read(theirs).schema, check_metadata=True)
    assert read(ours).combine_chunks().equals(read(theirs).combine_chunks())
    assert pl.read_parquet(ours).equals(pl.read_parquet(theirs))
    Path("ours.parquet").write_bytes(ours), Path("theirs.parquet").write_bytes(theirs)
    for query in ("FROM '{}.parquet'", f"FROM '{{}}.parquet' WHERE deal = {first + counts[0] - 1}"):
        found, wanted = (duckdb.sql(query.format(name)) for name in ("ours", "theirs"))
        assert (found.types, found.fetchall()) == (wanted.types, wanted.fetchall())


def test_pages_carry_checksums_and_deals_their_bounds():
    data = bytearray(both_files([1000], 5, "a", 35)[0])
    group = pq.read_metadata(pa.BufferReader(data)).row_group(0)
    assert (group.column(0).statistics.min, group.column(0).statistics.max) == (5, 1004)
    data[group.column(4).data_page_offset + 2000] ^= 1
    with pytest.raises(OSError, match="CRC"):
        read(data)
