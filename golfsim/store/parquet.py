"""Writing games as Parquet, several times faster than a general writer can.

Arrow hashes and packs each value, which takes longer than playing its game. Here a label or a
range of deals is encoded without visiting its rows, and scores go straight to the compressor.
Only the encodings that Arrow would choose are used, so that every reader takes them. The numbered
fields are those of parquet.thrift, at https://github.com/apache/parquet-format.
"""

import base64
import struct
import zlib
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Column: TypeAlias = str | range | NDArray[Any]
"""One label for every row, consecutive numbers, or an array."""

_MAGIC = b"PAR1"
_BOOLEAN, _INT32, _INT64, _DOUBLE, _BYTE_ARRAY = 0, 1, 2, 5, 6
_PLAIN, _RLE, _DELTAS, _DICTIONARY = 0, 3, 5, 8
_DATA_PAGE, _DICTIONARY_PAGE = 0, 2
_REQUIRED, _ZSTD = 0, 6
_MEANINGS = {_BYTE_ARRAY: 0, _INT32: 16}  # UTF8 and INT_16.
_ARROW_TYPES = {
    _BOOLEAN: pa.bool_(),
    _INT32: pa.int16(),  # A user who squares 8-bit strokes would get wrong numbers and no warning.
    _INT64: pa.int64(),
    _DOUBLE: pa.float64(),
    _BYTE_ARRAY: pa.dictionary(pa.int32(), pa.string()),
}


class _Encoded(NamedTuple):
    type: int
    encoding: int
    data: bytes
    dictionary: tuple[int, bytes] | None = None  # How many values, and their bytes.
    bounds: tuple[int, int] | None = None


def _encoded(column: Column, count: int) -> _Encoded:
    if isinstance(column, str):  # A single run of the only value.
        text = column.encode()
        dictionary = (1, struct.pack("<i", len(text)) + text)
        return _Encoded(_BYTE_ARRAY, _DICTIONARY, b"\1" + _varint(2 * count) + b"\0", dictionary)
    if isinstance(column, range):  # Blocks of 128 steps in 4 parts, each step 1 plus no bits.
        head = _varint(128) + _varint(4) + _varint(count) + _signed(column.start)
        steps = (_signed(1) + bytes(4)) * -(-(count - 1) // 128)
        return _Encoded(_INT64, _DELTAS, head + steps, bounds=(column[0], column[-1]))
    if column.dtype in (np.int8, np.int16):  # Each score is its own 8-bit index in a dictionary.
        size, octets = int(column.max()) + 1, -(-count // 8)
        scores = np.ascontiguousarray(column, np.int8).data
        packed = b"".join([b"\10", _varint(2 * octets + 1), scores, bytes(-count % 8)])
        dictionary = (size, np.arange(size, dtype="<i4").tobytes())
        return _Encoded(_INT32, _DICTIONARY, packed, dictionary)
    if column.dtype == np.bool_:
        return _Encoded(_BOOLEAN, _PLAIN, np.packbits(column, bitorder="little").tobytes())
    kind, spelling = (_DOUBLE, "<f8") if column.dtype.kind == "f" else (_INT64, "<i8")
    return _Encoded(kind, _PLAIN, column.astype(spelling).tobytes())


class ParquetWriter:
    """A file in memory. No value is null, and 8-bit and 16-bit ones are from 0 to 127."""

    def __init__(self, metadata: Mapping[bytes, bytes]) -> None:
        self._metadata, self._data = dict(metadata), bytearray(_MAGIC)
        self._types: dict[str, int] = {}
        self._groups: list[dict[int, Any]] = []
        self._codec = pa.Codec("zstd")

    def add_row_group(self, columns: Mapping[str, Column], count: int) -> None:
        parts = [self._column(name, _encoded(each, count), count) for name, each in columns.items()]
        size = sum(part[3][6] for part in parts)
        self._groups.append({1: parts, 2: _Long(size), 3: _Long(count)})

    def finish(self) -> bytes:
        fields = [pa.field(name, _ARROW_TYPES[kind], False) for name, kind in self._types.items()]
        for_arrow = base64.b64encode(pa.schema(fields, self._metadata).serialize())
        metadata = self._metadata | {b"ARROW:schema": for_arrow}
        schema = [{4: b"schema", 5: len(fields)}] + [
            {1: kind, 3: _REQUIRED, 4: name.encode(), 6: _MEANINGS.get(kind)}
            for name, kind in self._types.items()
        ]
        footer = {
            1: 2,  # The version.
            2: schema,
            3: _Long(sum(group[3] for group in self._groups)),
            4: self._groups,
            5: [{1: key, 2: value} for key, value in metadata.items()],
            6: b"golfsim",
            7: [{1: {}}] * len(fields),  # Each column sorts in the usual order of its type.
        }
        ending = _thrift(footer)[1]
        return b"".join([self._data, ending, struct.pack("<i", len(ending)), _MAGIC])

    def _column(self, name: str, column: _Encoded, count: int) -> dict[int, Any]:
        """Write a column's pages, and give what the footer says of them."""
        self._types[name], start, size = column.type, len(self._data), 0
        if column.dictionary:
            values, data = column.dictionary
            size += self._page(_DICTIONARY_PAGE, {7: {1: values, 2: _PLAIN}}, data)
        data_start = len(self._data)
        layout = {1: count, 2: column.encoding, 3: _RLE, 4: _RLE}
        size += self._page(_DATA_PAGE, {5: layout}, column.data)
        about = {
            1: column.type,
            2: sorted({_PLAIN, _RLE, column.encoding}),
            3: [name.encode()],
            4: _ZSTD,
            5: _Long(count),
            6: _Long(size),
            7: _Long(len(self._data) - start),
            9: _Long(data_start),
            11: _Long(start) if column.dictionary else None,
        }
        if column.bounds:
            least, most = (struct.pack("<q", each) for each in column.bounds)
            about[12] = {3: _Long(0), 5: most, 6: least}
        return {2: _Long(0), 3: about}

    def _page(self, kind: int, layout: dict[int, Any], data: bytes) -> int:
        """Write a page, and give its size before compression."""
        packed = self._codec.compress(data)
        [checksum] = struct.unpack("i", struct.pack("I", zlib.crc32(packed)))
        header = _thrift({1: kind, 2: len(data), 3: len(packed), 4: checksum} | layout)[1]
        self._data += header
        self._data += packed
        return len(header) + len(data)


class _Long(int):
    """A field of 64 bits."""


def _thrift(value: Any) -> tuple[int, bytes]:
    """A value's type and bytes in Thrift's compact protocol. A dict is a struct, in field order."""
    if isinstance(value, int):
        return 6 if isinstance(value, _Long) else 5, _signed(value)
    if isinstance(value, bytes):
        return 8, _varint(len(value)) + value
    if isinstance(value, list):
        kinds, items = zip(*map(_thrift, value), strict=True)
        long_count = _varint(len(items)) if len(items) >= 15 else b""
        return 9, bytes([min(len(items), 15) << 4 | kinds[0]]) + long_count + b"".join(items)
    fields, last = bytearray(), 0
    for number, field in value.items():
        if field is not None:
            kind, data = _thrift(field)
            fields += bytes([number - last << 4 | kind]) + data
            last = number
    return 12, bytes(fields) + b"\0"


@lru_cache(maxsize=256)
def _signed(number: int) -> bytes:
    return _varint(2 * number if number >= 0 else -2 * number - 1)


def _varint(number: int) -> bytes:
    data = bytearray()
    while number > 127:
        data.append(number & 127 | 128)
        number >>= 7
    return bytes([*data, number])
