"""Where the value of a play waits. It is read just once, a column's stride after it is found.

The queue is first in, first out. So the sweep goes a span of rows at a time, and what one span adds
is a parcel that a single later span reads. Only those two parcels need be in memory.
"""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.common.errors import InputError
from golfsim.compiler.jit import inlined, kernel
from golfsim.compiler.vector import aligned_zeros
from golfsim.solver.golf_odds.pruning import Marks
from golfsim.solver.golf_odds.states import CHUNK, COLUMNS, PACK_HANDS, Hands, Rows
from golfsim.solver.golf_odds.threads import Strands

QUEUE_ENTRY_BYTES = 4 * PACK_HANDS + 2
_START, _STOP, NEXT = range(3)


class Queues(NamedTuple):
    """One strand's ends of the rings, of which there is one for each strand and column.

    An entry is a pack's turn and its values. The entries for one row are in order, and unsplit.
    """

    values: NDArray[np.float32]  # [entry, hand]
    turns: NDArray[np.uint16]  # [entry]
    heads: NDArray[np.int64]  # [column]: the start, stop and next entry of the ring it reads.
    tails: NDArray[np.int64]  # [column]: the same, of the ring it writes.


def queue_lengths(rows: Rows, hands: Hands, marks: Marks, strands: Strands) -> NDArray[np.int64]:
    """[strand, column]: the most entries that each ring holds, with room never to split a row."""
    sizes = marks.sizes.reshape(COLUMNS, -1, strands.number)
    return _most_waiting(sizes, strands.waits(rows) // strands.number) + 2 * hands.packs


@kernel
def _most_waiting(sizes: NDArray[np.uint16], waits: NDArray[np.int64]) -> NDArray[np.int64]:
    most = np.empty((sizes.shape[2], COLUMNS), np.int64)
    for strand in range(len(most)):
        for column in range(COLUMNS):
            waiting = peak = 0
            for row in range(sizes.shape[1]):
                waiting += sizes[column, row, strand]
                if row >= waits[column]:
                    waiting -= sizes[column, row - waits[column], strand]
                peak = max(peak, waiting)
            most[strand, column] = peak
    return most


def new_queues(rows: Rows, lengths: NDArray[np.int64]) -> list[Queues]:
    """Those of each strand."""
    stops = lengths.cumsum().reshape(lengths.shape)
    rings = np.stack([stops - lengths, stops, stops - lengths], axis=-1)
    values = aligned_zeros(lengths.sum() * PACK_HANDS, np.float32)
    turns = np.zeros(lengths.sum() + CHUNK, np.uint16)
    feeders = (np.arange(len(rings))[:, None] - rows.strides[:COLUMNS]) % len(rings)
    return [
        Queues(values, turns, rings[fed_by, range(COLUMNS)], own.copy())
        for own, fed_by in zip(rings, feeders, strict=True)
    ]


def restart(queues: Queues, column: int, waiting: int) -> int:
    """Put a ring's head at its start, which is returned, with some entries to be read there."""
    start = queues.heads[column, _START]
    queues.heads[column, NEXT], queues.tails[column, NEXT] = start, start + waiting
    return int(start)


@inlined
def wrap_round(ends: NDArray[np.int64], hands: Hands, column: int) -> None:
    """Move a head or tail to the start of its ring, if the next row might not fit where it is."""
    if ends[column, NEXT] + hands.packs > ends[column, _STOP]:
        ends[column, NEXT] = ends[column, _START]


_LEAST_PARCELS = 30


class Overflow(NamedTuple):
    """How one column's queue is cut into parcels. The file has a slot for each that waits."""

    column: int
    span: int  # In rows. It divides the column's stride.
    slots: int
    sizes: NDArray[np.int64]  # [span]: the entries that it adds.
    length: int  # The entries that the queue still needs in memory.

    @property
    def slot_bytes(self) -> int:
        return int(self.sizes.max()) * QUEUE_ENTRY_BYTES

    @property
    def file_bytes(self) -> int:
        return self.slots * self.slot_bytes


def plan_overflow(rows: Rows, hands: Hands, marks: Marks, column: int) -> Overflow:
    stride = int(rows.strides[column])
    span = max(int(each) for each in rows.strides if each <= max(stride // _LEAST_PARCELS, 1))
    sizes = marks.sizes[column].reshape(-1, span).sum(axis=1, dtype=np.int64)
    return Overflow(column, span, stride // span, sizes, 2 * (int(sizes.max()) + hands.packs))


@contextmanager
def temporary_file(size: int) -> Iterator[BufferedIOBase]:
    """A file with room for `size` bytes, which the system deletes even after a kill."""

    def refusal(cause: str) -> InputError:
        return InputError(
            f"These odds need a temporary file of {size / 1e9:.3g} GB, and {cause}. Free some "
            "disk, set TMPDIR to a folder with room, or allow that much more memory."
        )

    try:
        folder = tempfile.gettempdir()
        if (free := shutil.disk_usage(folder).free) < size:
            raise refusal(f"{folder} has {free / 1e9:.3g} GB free")
        with tempfile.TemporaryFile(prefix="golfsim-") as file:
            yield file
    except OSError as error:
        raise refusal(f"it could not be written: {error.strerror or error}") from None


def exchange_parcels(overflow: Overflow, file: BufferedIOBase, queues: Queues, first: int) -> None:
    """Before the span from row `first`: file the last span's parcel, and fetch this one's."""
    column, index = overflow.column, first // overflow.span
    if index:
        tail = queues.tails[column, NEXT]
        file.seek((index - 1) % overflow.slots * overflow.slot_bytes)
        file.writelines(_entries(queues, tail - overflow.sizes[index - 1], tail))
    size = overflow.sizes[index - overflow.slots] if index >= overflow.slots else 0
    head = restart(queues, column, size)
    file.seek(index % overflow.slots * overflow.slot_bytes)
    for part in _entries(queues, head, head + size):
        file.readinto(part)


def _entries(queues: Queues, first: int, stop: int) -> list[memoryview]:
    return [
        queues.values[first * PACK_HANDS : stop * PACK_HANDS].data,
        queues.turns[first:stop].data,
    ]
