"""Two sweeps that mark the states whose value matters, with a bit for each multiset of each row.

The first marks what can be reached. The second keeps what is also hopeful: it can lead to a payoff.
Both are quick if the player may always draw: every part of a reachable multiset is then reachable,
and every multiset that holds a hopeful one is hopeful, so no run of draws need be followed.

Multiset m is bit m % 8 of byte m // 8, so a draw is a shift by its kind's stride, and a mask. With
stride 2, the set {2, 3, 5} shifts to {0, 1, 3}. The mask drops 3, since 5 had no such card to draw.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.bits import count_bits, members
from golfsim.compiler.jit import inlined, kernel
from golfsim.compiler.vector import aligned_array, load, mask_bits, prefetch, select, store
from golfsim.solver.golf_odds.states import (
    CHUNK,
    COLUMNS,
    OCTET,
    START,
    Rows,
    StockMultisets,
    Threads,
    exposed_ranks,
    fits,
    may_draw,
)

LIVE = 1 << COLUMNS
_AFTER_A_DRAW, _IN_A_RUN = 1, 2
_ALL = 255
_FAR_COLUMNS = 3  # From this column on, a play waits so long that it leaves the nearer caches.
Bytes = NDArray[np.uint8]


class Marks(NamedTuple):
    """What the sweeps find. A play is filed under its column and the row that it leads to."""

    # A byte for each octet of each row reached. After the first sweep, the multisets that can be
    # reached. After the second, `LIVE` if the octet's values matter, with a column's flag if they
    # matter to the play from it.
    octets: Bytes
    starts: NDArray[np.int64]  # [row]: where its octets start.
    reached: Bytes  # [column, row]: how the play can be made, if at all.
    live: NDArray[np.int16]  # [row]: how many octets matter. If none, its octets hold rubbish.
    sizes: NDArray[np.uint16]  # [column, row]: how many octets matter to the play.
    flags: Bytes  # [column]: its bit in `octets`.


class Sets(NamedTuple):
    """Working sets of multisets, end to end: two for each thread, then a ring for each column."""

    bits: Bytes
    rings: NDArray[np.int64]  # [column]: the number of its first set.
    free: NDArray[np.int64]  # [thread]: the end of its unused part of `Marks.octets`.
    row_sets: NDArray[np.int64]  # [thread, column]: where the row being swept has its set.


def new_marks(rows: Rows, stocks: StockMultisets) -> Marks:
    count = len(rows.payoff)
    reached = np.zeros((COLUMNS + 1, count), np.uint8)
    reached[START, -1] = _IN_A_RUN
    # Here and in `Sets`, the last set is a margin for shifted reads.
    octets = aligned_array((count + 1) * stocks.width, np.uint8)
    starts, live = np.zeros(count, np.int64), np.zeros(count, np.int16)
    sizes = np.zeros((COLUMNS, count), np.uint16)
    flags = np.array([1 << column for column in range(COLUMNS)], np.uint8)
    return Marks(octets, starts, reached, live, sizes, flags)


def _rings(rows: Rows, threads: Threads) -> NDArray[np.int64]:
    return np.cumsum([1 + 2 * threads.number, *(threads.waits(rows) + threads.number), 1])


def new_sets(rows: Rows, stocks: StockMultisets, threads: Threads) -> Sets:
    rings = _rings(rows, threads)
    bits = aligned_array((rings[-1] + 1) * stocks.width, np.uint8)
    start = bits[rings[START] * stocks.width :][: stocks.octets]
    if rows.must_play:
        start[-1] = 1 << OCTET - 1
    else:
        start[:] = _ALL
    share = len(rows.payoff) // threads.number * stocks.width
    row_sets = aligned_array(threads.number * (COLUMNS + 1), np.int64).reshape(threads.number, -1)
    return Sets(bits, rings, np.arange(1, threads.number + 1) * share, row_sets)


def marks_memory(rows: Rows, stocks: StockMultisets, threads: Threads) -> int:
    """The bytes that the two sweeps need."""
    return (len(rows.payoff) + int(_rings(rows, threads)[-1])) * stocks.width


@inlined
def _play_set(stocks: StockMultisets, sets: Sets, column: int, row: int) -> int:
    slots = np.uint32(sets.rings[column + 1] - sets.rings[column])
    slot = np.uint32(row) % max(slots, np.uint32(1))  # Seen to be nonzero.
    return (sets.rings[column] + np.int64(slot)) * stocks.width


@inlined
def _arrivals(marks: Marks, row: int) -> int:
    """Bit c says that a play from column c can lead to the row."""
    columns = 0
    for column in range(COLUMNS + 1):
        columns |= (marks.reached[column, np.uint64(row)] != 0) << column
    return columns


@inlined
def _fill(bits: Bytes, target: int, byte: int, stocks: StockMultisets) -> None:
    # Made from the first set, which is empty, or this would become a slower call of memset.
    chunk = load(bits, 0, CHUNK) | byte
    for at in range(0, stocks.width, CHUNK):
        store(bits, target + at, chunk)


@inlined
def _fetch(bits: Bytes, source: int, stocks: StockMultisets) -> None:
    for at in range(0, stocks.width, CHUNK):
        prefetch(bits, source + at)


@inlined
def _unite(
    targets: Bytes, target: int, sources: Bytes, source: int, stocks: StockMultisets, kept: int
) -> None:
    """`kept` is `_ALL`, or 0 to drop what the target held, which saves a pass to clear it."""
    for at in range(0, stocks.width, CHUNK):
        chunk = load(targets, target + at, CHUNK) & kept | load(sources, source + at, CHUNK)
        store(targets, target + at, chunk)


@inlined
def _unite_after_draw(
    targets: Bytes,
    target: int,
    sources: Bytes,
    source: int,
    stocks: StockMultisets,
    kind: int,
    kept: int,
) -> None:
    """Add to `target` what drawing a card of the kind leaves of each multiset of `source`."""
    octets, lanes = stocks.strides[kind] // OCTET, stocks.strides[kind] % OCTET
    for at in range(0, stocks.width, CHUNK):
        moved = load(sources, source + at + octets, CHUNK) >> lanes
        moved &= load(stocks.lacks, kind * stocks.width + at, CHUNK)
        store(targets, target + at, load(targets, target + at, CHUNK) & kept | moved)


@inlined
def _unite_before_draw(
    bits: Bytes, target: int, source: int, stocks: StockMultisets, kind: int
) -> None:
    """Add to `target` each multiset of `source` with a card of the kind put back."""
    octets, lanes = stocks.strides[kind] // OCTET, stocks.strides[kind] % OCTET
    for at in range(stocks.width - CHUNK, -1, -CHUNK):
        moved = load(bits, source + at - octets, CHUNK) << lanes
        moved &= load(stocks.holds, kind * stocks.width + at, CHUNK)
        store(bits, target + at, load(bits, target + at, CHUNK) | moved)


@inlined
def _is_empty(bits: Bytes, source: int, stocks: StockMultisets) -> bool:
    for at in range(0, stocks.width, CHUNK):
        if mask_bits(load(bits, source + at, CHUNK) != 0):
            return False
    return True


@inlined
def _flag(flags: Bytes, place: int, chunk: Any, flag: int) -> int:
    """Set a flag on each octet that has a multiset in the chunk, and count them."""
    before = load(flags, place, CHUNK)
    store(flags, place, select(chunk != 0, before | flag, before))
    return count_bits(mask_bits(chunk != 0))


@kernel
def mark_reachable(
    rows: Rows, stocks: StockMultisets, sets: Sets, marks: Marks, first: int, stop: int, step: int
) -> None:
    """Sweep a range of one thread's rows, counting them from the last."""
    bits, octets, thread = sets.bits, marks.octets, first % step
    arrivals, draws = sets.row_sets[thread], sets.free[thread]
    for back in range(first, stop, step):
        row = len(rows.payoff) - 1 - back
        arrived = _arrivals(marks, row)
        if not arrived:
            continue
        exposed = exposed_ranks(rows, row)

        # The multisets with which the player may draw.
        draws = marks.starts[row] = draws - stocks.width
        for last in members(arrived):
            arrivals[last] = _play_set(stocks, sets, last, row)
            if may_draw(rows, exposed, rows.played[last, row]):
                _unite(octets, draws, bits, arrivals[last], stocks, _ALL)
            if last >= _FAR_COLUMNS:
                _fetch(bits, arrivals[last] - step * stocks.width, stocks)
        _fetch(octets, draws - stocks.width, stocks)
        for kind in range(len(stocks.ranks) if rows.must_play else 0):
            if may_draw(rows, exposed, stocks.ranks[kind]):
                for _ in range(stocks.counts[kind]):
                    _unite_after_draw(octets, draws, octets, draws, stocks, kind, _ALL)

        # The multisets with which each exposed card may be played.
        playable = 0
        for column in range(COLUMNS):
            rank, next_row = rows.exposed[column, row], row - rows.strides[column]
            if not rank:
                continue
            plays, runs, kept = _play_set(stocks, sets, column, next_row), 0, 0
            for last in range(COLUMNS + 1):
                runs |= fits(rows, rank, rows.played[last, np.uint64(row)]) << last
            for last in members(runs & arrived):
                _unite(bits, plays, bits, arrivals[last], stocks, kept)
                kept = _ALL
            for kind in members(stocks.accepting[rank]):
                _unite_after_draw(bits, plays, octets, draws, stocks, kind, kept)
                kept = _ALL
            if kept and not _is_empty(bits, plays, stocks):
                marks.reached[column, next_row] = _IN_A_RUN if runs & arrived else _AFTER_A_DRAW
                playable |= rows.must_play << column
        for column in members(playable):
            plays = _play_set(stocks, sets, column, row - rows.strides[column])
            _unite(octets, draws, bits, plays, stocks, _ALL)
    sets.free[thread] = draws


@kernel
def mark_hopeful(
    rows: Rows, stocks: StockMultisets, sets: Sets, marks: Marks, first: int, stop: int, step: int
) -> None:
    """Sweep a range of one thread's rows."""
    bits, octets, width = sets.bits, marks.octets, stocks.width
    draws = (1 + 2 * (first % step)) * width
    flags, plays = draws + width, sets.row_sets[first % step]
    for row in range(first, stop, step):
        hopeful = 0
        for column in range(COLUMNS):
            if rows.exposed[column, row]:
                hopeful |= (marks.sizes[column, row - rows.strides[column]] > 0) << column
        arrived = _arrivals(marks, row) if hopeful or rows.payoff[row] else 0
        if not arrived:
            continue
        exposed, here = exposed_ranks(rows, row), marks.starts[row]

        # The multisets with which drawing, or stopping for want of cards, may pay.
        _fill(bits, draws, _ALL if rows.payoff[row] and not rows.must_play else 0, stocks)
        if rows.payoff[row]:
            bits[draws] |= 1
        for column in members(hopeful):
            plays[column] = _play_set(stocks, sets, column, row - rows.strides[column])
            if column >= _FAR_COLUMNS:
                _fetch(bits, plays[column] + step * width, stocks)
            for kind in members(stocks.accepting[rows.exposed[column, row]]):
                _unite_before_draw(bits, draws, plays[column], stocks, kind)
        for kind in range(len(stocks.ranks) if rows.must_play else 0):
            if may_draw(rows, exposed, stocks.ranks[kind]):
                for _ in range(stocks.counts[kind]):
                    _unite_before_draw(bits, draws, draws, stocks, kind)
        _fill(bits, flags, 0, stocks)
        size = 0
        for at in range(0, width, CHUNK):
            chunk = load(bits, draws + at, CHUNK)
            for column in members(hopeful):
                chunk |= load(bits, plays[column] + at, CHUNK)
            size += _flag(bits, flags + at, chunk & load(octets, here + at, CHUNK), LIVE)
            prefetch(octets, here + at + 2 * width)
        marks.live[row] = size

        # The multisets with which each play that leads here may be made, and may pay.
        for last in members(arrived & ~(1 << START)):
            top, arrival = rows.played[last, row], _play_set(stocks, sets, last, row)
            before, runs = marks.starts[row + rows.strides[last]], 0
            # In the middle of a run, any multiset may make it. Otherwise it needs a draw that fits.
            any_multiset, kept = _ALL * (marks.reached[last, row] == _IN_A_RUN), 0
            for kind in members(0 if any_multiset else stocks.accepting[top]):
                _unite_after_draw(bits, arrival, octets, before, stocks, kind, kept)
                kept = _ALL
            for column in range(COLUMNS):
                runs |= fits(rows, rows.exposed[column, np.uint64(row)], top) << column
            size, drawing = 0, _ALL * may_draw(rows, exposed, top)
            for at in range(0, width, CHUNK):
                chunk = load(bits, draws + at, CHUNK) & drawing
                for column in members(runs & hopeful):
                    chunk |= load(bits, plays[column] + at, CHUNK)
                chunk &= load(octets, here + at, CHUNK) & load(octets, before + at, CHUNK)
                chunk &= load(bits, arrival + at, CHUNK) | any_multiset
                store(bits, arrival + at, chunk)
                size += _flag(bits, flags + at, chunk, marks.flags[last])
                prefetch(octets, before + at + 2 * width)
            marks.sizes[last, row] = size
        for at in range(0, width, CHUNK):
            store(octets, here + at, load(bits, flags + at, CHUNK))
