"""Two sweeps over sets of hands, a bit each, that find the states whose value matters.

The first marks what can be reached. The second keeps what can also lead to a payoff.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.game.rules import COLUMNS
from golfsim.kernels.jit import inlined, kernel
from golfsim.kernels.subsets import count_bits, members
from golfsim.kernels.vector import load, mask_bits, select, splat, store
from golfsim.solver.hidden.states import (
    CHUNK,
    PACK_HANDS,
    START,
    Hands,
    Rows,
    exposed_ranks,
    fits,
    may_draw,
)

LIVE = 1 << COLUMNS
Bytes = NDArray[np.uint8]


class Marks(NamedTuple):
    """What the sweeps find. A play is filed under its column and the row that it leads to."""

    # [row, pack]. After the first sweep, the hands that can be reached. After the second, `LIVE`
    # if the pack's values matter, with bit c if they matter to the play from column c.
    packs: Bytes
    reached: Bytes  # [row]: bit c says that the play from column c can be made.
    live: NDArray[np.bool_]  # [row]: whether it may pay. The packs of other rows hold rubbish.
    sizes: NDArray[np.uint16]  # [column, row]: how many packs matter to the play.


class Sets(NamedTuple):
    """Working sets of hands, end to end: a ring for each column's plays, and one for draws."""

    bits: Bytes
    rings: NDArray[np.int64]  # [column]: the number of its first set.


_DRAWS, _FIRST_RING = 1, 2  # The first set and the last are margins for shifted reads.


def new_marks(rows: Rows, hands: Hands) -> Marks:
    count = len(rows.payoff)
    reached = np.zeros(count, np.uint8)
    reached[-1] = 1 << START
    packs = np.empty((count, hands.width), np.uint8)
    return Marks(packs, reached, np.zeros(count, np.bool_), np.zeros((COLUMNS, count), np.uint16))


def new_sets(rows: Rows, hands: Hands) -> Sets:
    rings = np.cumsum([_FIRST_RING, *(rows.strides + 1)])
    bits = np.zeros((rings[-1] + 1, hands.width), np.uint8)
    bits[rings[START], hands.packs - 1] = 1 << PACK_HANDS - 1
    return Sets(bits.ravel(), rings)


def marks_memory(rows: Rows, hands: Hands) -> int:
    """The bytes that the two sweeps need."""
    return (len(rows.payoff) + int(rows.strides.sum())) * hands.width


@inlined
def _play_set(rows: Rows, hands: Hands, sets: Sets, column: int, row: int) -> int:
    slots = max(np.uint32(rows.strides[column] + 1), np.uint32(1))  # Seen to be nonzero.
    return (sets.rings[column] + np.int64(np.uint32(row) % slots)) * hands.width


@inlined
def _clear(bits: Bytes, target: int, width: int) -> None:
    for at in range(0, width, CHUNK):
        store(bits, target + at, load(bits, target + at, CHUNK) & 0)


@inlined
def _unite(bits: Bytes, target: int, source: int, width: int) -> None:
    for at in range(0, width, CHUNK):
        store(bits, target + at, load(bits, target + at, CHUNK) | load(bits, source + at, CHUNK))


@inlined
def _copy(targets: Bytes, target: int, sources: Bytes, source: int, width: int) -> None:
    for at in range(0, width, CHUNK):
        store(targets, target + at, load(sources, source + at, CHUNK))


@inlined
def _unite_after_draw(bits: Bytes, target: int, source: int, hands: Hands, kind: int) -> None:
    """Add to `target` what drawing a card of the kind leaves of each hand of `source`."""
    packs, lanes = hands.strides[kind] // PACK_HANDS, hands.strides[kind] % PACK_HANDS
    for at in range(0, hands.width, CHUNK):
        moved = load(bits, source + at + packs, CHUNK) >> lanes
        moved &= load(hands.lacks, kind * hands.width + at, CHUNK)
        store(bits, target + at, load(bits, target + at, CHUNK) | moved)


@inlined
def _unite_before_draw(bits: Bytes, target: int, source: int, hands: Hands, kind: int) -> None:
    """Add to `target` each hand of `source` with a card of the kind put back."""
    packs, lanes = hands.strides[kind] // PACK_HANDS, hands.strides[kind] % PACK_HANDS
    for at in range(hands.width - CHUNK, -1, -CHUNK):
        moved = load(bits, source + at - packs, CHUNK) << lanes
        moved &= load(hands.holds, kind * hands.width + at, CHUNK)
        store(bits, target + at, load(bits, target + at, CHUNK) | moved)


@kernel
def mark_reachable(
    rows: Rows, hands: Hands, sets: Sets, marks: Marks, first: int, stop: int
) -> None:
    """Sweep from row `stop - 1` down to row `first`. All later rows must have been swept."""
    bits, width, draws = sets.bits, hands.width, _DRAWS * hands.width
    arrivals = np.empty(COLUMNS + 1, np.int64)
    for row in range(stop - 1, first - 1, -1):
        arrived = marks.reached[row]
        if not arrived:
            continue
        exposed = exposed_ranks(rows, row)

        # The hands with which the player may draw.
        _clear(bits, draws, width)
        for last in members(arrived):
            arrivals[last] = _play_set(rows, hands, sets, last, row)
            if may_draw(rows, exposed, rows.played[last, row]):
                _unite(bits, draws, arrivals[last], width)
        for kind in range(len(hands.ranks)):
            if may_draw(rows, exposed, hands.ranks[kind]):
                for _ in range(hands.counts[kind]):
                    _unite_after_draw(bits, draws, draws, hands, kind)
        _copy(marks.packs, row * width, bits, draws, width)

        # The hands with which each exposed card may be played.
        for column in range(COLUMNS):
            rank, next_row = rows.exposed[column, row], row - rows.strides[column]
            if not rank:
                continue
            plays = _play_set(rows, hands, sets, column, next_row)
            _clear(bits, plays, width)
            for last in members(arrived):
                if fits(rows, rank, rows.played[last, row]):
                    _unite(bits, plays, arrivals[last], width)
            for kind in members(hands.accepting[rank]):
                _unite_after_draw(bits, plays, draws, hands, kind)
            found = splat(np.uint8(0), CHUNK)
            for at in range(0, width, CHUNK):
                chunk, place = load(bits, plays + at, CHUNK), row * width + at
                store(marks.packs, place, load(marks.packs, place, CHUNK) | chunk)
                found |= chunk
            marks.reached[next_row] |= (mask_bits(found != 0) != 0) << column


@kernel
def mark_hopeful(rows: Rows, hands: Hands, sets: Sets, marks: Marks, first: int, stop: int) -> None:
    """Sweep from row `first` up to row `stop - 1`. All earlier rows must have been swept."""
    bits, width, draws = sets.bits, hands.width, _DRAWS * hands.width
    plays, flags = np.empty(COLUMNS, np.int64), np.empty(width, np.uint8)
    for row in range(first, stop):
        if not marks.reached[row]:
            continue
        hopeful = 0
        for column in range(COLUMNS):
            if rows.exposed[column, row]:
                hopeful |= (marks.sizes[column, row - rows.strides[column]] > 0) << column
        if not hopeful and not rows.payoff[row]:
            continue
        marks.live[row], exposed = True, exposed_ranks(rows, row)

        # The hands with which drawing, or stopping for want of cards, may pay.
        _clear(bits, draws, width)
        bits[draws] = rows.payoff[row] > 0
        for column in members(hopeful):
            plays[column] = _play_set(rows, hands, sets, column, row - rows.strides[column])
            for kind in members(hands.accepting[rows.exposed[column, row]]):
                _unite_before_draw(bits, draws, plays[column], hands, kind)
        for kind in range(len(hands.ranks)):
            if may_draw(rows, exposed, hands.ranks[kind]):
                for _ in range(hands.counts[kind]):
                    _unite_before_draw(bits, draws, draws, hands, kind)
        for at in range(0, width, CHUNK):
            chunk = load(bits, draws + at, CHUNK)
            for column in members(hopeful):
                chunk |= load(bits, plays[column] + at, CHUNK)
            chunk &= load(marks.packs, row * width + at, CHUNK)
            store(flags, at, select(chunk != 0, splat(np.uint8(LIVE), CHUNK), 0))

        # The hands with which each play that leads here may be made, and may pay.
        for last in members(marks.reached[row] & ~(1 << START)):
            top, arrival = rows.played[last, row], _play_set(rows, hands, sets, last, row)
            _clear(bits, arrival, width)
            if may_draw(rows, exposed, top):
                _unite(bits, arrival, draws, width)
            for column in members(hopeful):
                if fits(rows, rows.exposed[column, row], top):
                    _unite(bits, arrival, plays[column], width)
            size = 0
            for at in range(0, width, CHUNK):
                chunk = load(bits, arrival + at, CHUNK) & load(marks.packs, row * width + at, CHUNK)
                chunk &= load(marks.packs, (row + rows.strides[last]) * width + at, CHUNK)
                store(bits, arrival + at, chunk)
                before = load(flags, at, CHUNK)
                store(flags, at, select(chunk != 0, before | 1 << last, before))
                size += count_bits(mask_bits(chunk != 0))
            marks.sizes[last, row] = size
        _copy(marks.packs, row * width, flags, 0, width)
