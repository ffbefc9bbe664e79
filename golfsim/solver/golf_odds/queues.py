"""Where the value of a play waits. It is read just once, a column's stride after it is found."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.jit import inlined, kernel
from golfsim.compiler.vector import aligned_zeros
from golfsim.solver.golf_odds.pruning import Marks
from golfsim.solver.golf_odds.states import CHUNK, COLUMNS, PACK_HANDS, Hands, Rows
from golfsim.solver.golf_odds.strands import Strands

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
