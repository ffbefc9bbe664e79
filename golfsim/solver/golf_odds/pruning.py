"""Two sweeps over sets of hands, a bit each, that find the states whose value matters.

The first marks what can be reached. The second keeps what can also lead to a payoff. Both are
quick if the player may always draw: every part of a reachable hand is then reachable, and every
hand that holds a hopeful one is hopeful, so no run of draws need be followed.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.bits import count_bits, members
from golfsim.compiler.jit import inlined, kernel
from golfsim.compiler.memory import prefetch
from golfsim.compiler.vector import aligned_zeros, load, mask_bits, select, store
from golfsim.solver.golf_odds.states import (
    CHUNK,
    COLUMNS,
    PACK_HANDS,
    START,
    Hands,
    Rows,
    exposed_ranks,
    fits,
    may_draw,
)
from golfsim.solver.golf_odds.threads import Strands

LIVE = 1 << COLUMNS
_AFTER_A_DRAW, _IN_A_RUN = 1, 2
_ALL = 255
_FAR_COLUMNS = 3  # From this column on, a play waits so long that it leaves the nearer caches.
Bytes = NDArray[np.uint8]


class Marks(NamedTuple):
    """What the sweeps find. A play is filed under its column and the row that it leads to."""

    # A byte for each pack of each row reached. After the first sweep, the hands that can be
    # reached. After the second, `LIVE` if the pack's values matter, with a column's flag if they
    # matter to the play from it.
    packs: Bytes
    starts: NDArray[np.int64]  # [row]: where its packs start.
    reached: Bytes  # [column, row]: how the play can be made, if at all.
    live: NDArray[np.int16]  # [row]: how many packs matter. If none, its packs hold rubbish.
    sizes: NDArray[np.uint16]  # [column, row]: how many packs matter to the play.
    flags: Bytes  # [column]: its bit in `packs`.


class Sets(NamedTuple):
    """Working sets of hands, end to end: two for each strand, then a ring for each column."""

    bits: Bytes
    rings: NDArray[np.int64]  # [column]: the number of its first set.
    free: NDArray[np.int64]  # [strand]: the end of its unused part of `Marks.packs`.
    at_hand: NDArray[np.int64]  # [strand, column]: where the row being swept has its set.


def new_marks(rows: Rows, hands: Hands) -> Marks:
    count = len(rows.payoff)
    reached = np.zeros((COLUMNS + 1, count), np.uint8)
    reached[START, -1] = _IN_A_RUN
    # Here and in `Sets`, the last set is a margin for shifted reads.
    packs = aligned_zeros((count + 1) * hands.width, np.uint8)
    starts, live = np.zeros(count, np.int64), np.zeros(count, np.int16)
    sizes = np.zeros((COLUMNS, count), np.uint16)
    flags = np.array([1 << column for column in range(COLUMNS)], np.uint8)
    return Marks(packs, starts, reached, live, sizes, flags)


def _rings(rows: Rows, strands: Strands) -> NDArray[np.int64]:
    return np.cumsum([1 + 2 * strands.number, *(strands.waits(rows) + strands.number), 1])


def new_sets(rows: Rows, hands: Hands, strands: Strands) -> Sets:
    rings = _rings(rows, strands)
    bits = aligned_zeros((rings[-1] + 1) * hands.width, np.uint8)
    start = bits[rings[START] * hands.width :][: hands.packs]
    if rows.must_play:
        start[-1] = 1 << PACK_HANDS - 1
    else:
        start[:] = _ALL
    share = len(rows.payoff) // strands.number * hands.width
    at_hand = aligned_zeros(strands.number * (COLUMNS + 1), np.int64).reshape(strands.number, -1)
    return Sets(bits, rings, np.arange(1, strands.number + 1) * share, at_hand)


def marks_memory(rows: Rows, hands: Hands, strands: Strands) -> int:
    """The bytes that the two sweeps need."""
    return (len(rows.payoff) + int(_rings(rows, strands)[-1])) * hands.width


@inlined
def _play_set(hands: Hands, sets: Sets, column: int, row: int) -> int:
    slots = np.uint32(sets.rings[column + 1] - sets.rings[column])
    slot = np.uint32(row) % max(slots, np.uint32(1))  # Seen to be nonzero.
    return (sets.rings[column] + np.int64(slot)) * hands.width


@inlined
def _arrivals(marks: Marks, row: int) -> int:
    """Bit c says that a play from column c can lead to the row."""
    columns = 0
    for column in range(COLUMNS + 1):
        columns |= (marks.reached[column, np.uint64(row)] != 0) << column
    return columns


@inlined
def _fill(bits: Bytes, target: int, byte: int, hands: Hands) -> None:
    # Made from the first set, which is empty, or this would become a slower call of memset.
    chunk = load(bits, 0, CHUNK) | byte
    for at in range(0, hands.width, CHUNK):
        store(bits, target + at, chunk)


@inlined
def _fetch(bits: Bytes, source: int, hands: Hands) -> None:
    for at in range(0, hands.width, CHUNK):
        prefetch(bits, source + at)


@inlined
def _unite(
    targets: Bytes, target: int, sources: Bytes, source: int, hands: Hands, kept: int
) -> None:
    """`kept` is `_ALL`, or 0 to drop what the target held, which saves a pass to clear it."""
    for at in range(0, hands.width, CHUNK):
        chunk = load(targets, target + at, CHUNK) & kept | load(sources, source + at, CHUNK)
        store(targets, target + at, chunk)


@inlined
def _unite_after_draw(
    targets: Bytes, target: int, sources: Bytes, source: int, hands: Hands, kind: int, kept: int
) -> None:
    """Add to `target` what drawing a card of the kind leaves of each hand of `source`."""
    packs, lanes = hands.strides[kind] // PACK_HANDS, hands.strides[kind] % PACK_HANDS
    for at in range(0, hands.width, CHUNK):
        moved = load(sources, source + at + packs, CHUNK) >> lanes
        moved &= load(hands.lacks, kind * hands.width + at, CHUNK)
        store(targets, target + at, load(targets, target + at, CHUNK) & kept | moved)


@inlined
def _unite_before_draw(bits: Bytes, target: int, source: int, hands: Hands, kind: int) -> None:
    """Add to `target` each hand of `source` with a card of the kind put back."""
    packs, lanes = hands.strides[kind] // PACK_HANDS, hands.strides[kind] % PACK_HANDS
    for at in range(hands.width - CHUNK, -1, -CHUNK):
        moved = load(bits, source + at - packs, CHUNK) << lanes
        moved &= load(hands.holds, kind * hands.width + at, CHUNK)
        store(bits, target + at, load(bits, target + at, CHUNK) | moved)


@inlined
def _is_empty(bits: Bytes, source: int, hands: Hands) -> bool:
    for at in range(0, hands.width, CHUNK):
        if mask_bits(load(bits, source + at, CHUNK) != 0):
            return False
    return True


@inlined
def _flag(flags: Bytes, place: int, chunk: Any, flag: int) -> int:
    """Set a flag on each pack that has a hand in the chunk, and count them."""
    before = load(flags, place, CHUNK)
    store(flags, place, select(chunk != 0, before | flag, before))
    return count_bits(mask_bits(chunk != 0))


@kernel
def mark_reachable(
    rows: Rows, hands: Hands, sets: Sets, marks: Marks, first: int, stop: int, step: int
) -> None:
    """Sweep a range of one strand's rows, counting them from the last."""
    bits, packs, strand = sets.bits, marks.packs, first % step
    arrivals, draws = sets.at_hand[strand], sets.free[strand]
    for back in range(first, stop, step):
        row = len(rows.payoff) - 1 - back
        arrived = _arrivals(marks, row)
        if not arrived:
            continue
        exposed = exposed_ranks(rows, row)

        # The hands with which the player may draw.
        draws = marks.starts[row] = draws - hands.width
        for last in members(arrived):
            arrivals[last] = _play_set(hands, sets, last, row)
            if may_draw(rows, exposed, rows.played[last, row]):
                _unite(packs, draws, bits, arrivals[last], hands, _ALL)
            if last >= _FAR_COLUMNS:
                _fetch(bits, arrivals[last] - step * hands.width, hands)
        _fetch(packs, draws - hands.width, hands)
        for kind in range(len(hands.ranks) if rows.must_play else 0):
            if may_draw(rows, exposed, hands.ranks[kind]):
                for _ in range(hands.counts[kind]):
                    _unite_after_draw(packs, draws, packs, draws, hands, kind, _ALL)

        # The hands with which each exposed card may be played.
        playable = 0
        for column in range(COLUMNS):
            rank, next_row = rows.exposed[column, row], row - rows.strides[column]
            if not rank:
                continue
            plays, runs, kept = _play_set(hands, sets, column, next_row), 0, 0
            for last in range(COLUMNS + 1):
                runs |= fits(rows, rank, rows.played[last, np.uint64(row)]) << last
            for last in members(runs & arrived):
                _unite(bits, plays, bits, arrivals[last], hands, kept)
                kept = _ALL
            for kind in members(hands.accepting[rank]):
                _unite_after_draw(bits, plays, packs, draws, hands, kind, kept)
                kept = _ALL
            if kept and not _is_empty(bits, plays, hands):
                marks.reached[column, next_row] = _IN_A_RUN if runs & arrived else _AFTER_A_DRAW
                playable |= rows.must_play << column
        for column in members(playable):
            plays = _play_set(hands, sets, column, row - rows.strides[column])
            _unite(packs, draws, bits, plays, hands, _ALL)
    sets.free[strand] = draws


@kernel
def mark_hopeful(
    rows: Rows, hands: Hands, sets: Sets, marks: Marks, first: int, stop: int, step: int
) -> None:
    """Sweep a range of one strand's rows."""
    bits, packs, width = sets.bits, marks.packs, hands.width
    draws = (1 + 2 * (first % step)) * width
    flags, plays = draws + width, sets.at_hand[first % step]
    for row in range(first, stop, step):
        hopeful = 0
        for column in range(COLUMNS):
            if rows.exposed[column, row]:
                hopeful |= (marks.sizes[column, row - rows.strides[column]] > 0) << column
        arrived = _arrivals(marks, row) if hopeful or rows.payoff[row] else 0
        if not arrived:
            continue
        exposed, here = exposed_ranks(rows, row), marks.starts[row]

        # The hands with which drawing, or stopping for want of cards, may pay.
        _fill(bits, draws, _ALL if rows.payoff[row] and not rows.must_play else 0, hands)
        if rows.payoff[row]:
            bits[draws] |= 1
        for column in members(hopeful):
            plays[column] = _play_set(hands, sets, column, row - rows.strides[column])
            if column >= _FAR_COLUMNS:
                _fetch(bits, plays[column] + step * width, hands)
            for kind in members(hands.accepting[rows.exposed[column, row]]):
                _unite_before_draw(bits, draws, plays[column], hands, kind)
        for kind in range(len(hands.ranks) if rows.must_play else 0):
            if may_draw(rows, exposed, hands.ranks[kind]):
                for _ in range(hands.counts[kind]):
                    _unite_before_draw(bits, draws, draws, hands, kind)
        _fill(bits, flags, 0, hands)
        size = 0
        for at in range(0, width, CHUNK):
            chunk = load(bits, draws + at, CHUNK)
            for column in members(hopeful):
                chunk |= load(bits, plays[column] + at, CHUNK)
            size += _flag(bits, flags + at, chunk & load(packs, here + at, CHUNK), LIVE)
            prefetch(packs, here + at + 2 * width)
        marks.live[row] = size

        # The hands with which each play that leads here may be made, and may pay.
        for last in members(arrived & ~(1 << START)):
            top, arrival = rows.played[last, row], _play_set(hands, sets, last, row)
            before, runs = marks.starts[row + rows.strides[last]], 0
            # In the middle of a run, any hand may make it. Otherwise it needs a draw that fits.
            any_hand, kept = _ALL * (marks.reached[last, row] == _IN_A_RUN), 0
            for kind in members(0 if any_hand else hands.accepting[top]):
                _unite_after_draw(bits, arrival, packs, before, hands, kind, kept)
                kept = _ALL
            for column in range(COLUMNS):
                runs |= fits(rows, rows.exposed[column, np.uint64(row)], top) << column
            size, drawing = 0, _ALL * may_draw(rows, exposed, top)
            for at in range(0, width, CHUNK):
                chunk = load(bits, draws + at, CHUNK) & drawing
                for column in members(runs & hopeful):
                    chunk |= load(bits, plays[column] + at, CHUNK)
                chunk &= load(packs, here + at, CHUNK) & load(packs, before + at, CHUNK)
                chunk &= load(bits, arrival + at, CHUNK) | any_hand
                store(bits, arrival + at, chunk)
                size += _flag(bits, flags + at, chunk, marks.flags[last])
                prefetch(packs, before + at + 2 * width)
            marks.sizes[last, row] = size
        for at in range(0, width, CHUNK):
            store(packs, here + at, load(bits, flags + at, CHUNK))
