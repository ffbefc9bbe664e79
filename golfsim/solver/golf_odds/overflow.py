"""A temporary file for the longest queue of values, when memory will not hold it.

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
from golfsim.solver.golf_odds.pruning import Marks
from golfsim.solver.golf_odds.queues import NEXT, QUEUE_ENTRY_BYTES, Queues, restart
from golfsim.solver.golf_odds.states import PACK_HANDS, Hands, Rows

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
