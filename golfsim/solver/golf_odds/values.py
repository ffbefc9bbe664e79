"""The sweep that gives each marked state its value, from the empty row up.

A value is the payoff of best play summed over the orders of the multiset, so that a draw is a plain
sum. Say that one 5 is left, under a 9, with a 4 and a 10 in the stock. To draw the 10 first wins,
as the 9 plays and then the 5 plays on the 4, and to draw the 4 first loses: 1 + 0, of 2 orders.
The order of the additions decides the last bits of every answer, so it must never change.

Each live octet of a row has a slot, in order of level. Those of one level never draw into each
other, so the processor can overlap them, and a chunk of slots fits its nearest cache. The value
of a play is read just once, a column's stride after it is found, so it waits in a queue.
Indexes are unsigned where that spares numba's test for negative ones.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.bits import count_bits, from_lane_without, members
from golfsim.compiler.jit import inlined, kernel
from golfsim.compiler.vector import aligned_array, lane, load, mask_bits, prefetch, splat, store
from golfsim.game.cards import RANKS
from golfsim.solver.golf_odds.pruning import Marks
from golfsim.solver.golf_odds.states import (
    CHUNK,
    COLUMNS,
    MOST_LATER_KINDS,
    OCTET,
    SINGLES,
    Rows,
    StockMultisets,
    Threads,
)

FIRST_SLOT = 2
"""Slot 0 is zeros, and stands for every octet that is not live."""
PAIR = 2 * OCTET
"""The lanes of two slots, which fill a cache line. Each level has whole pairs."""

_CHUNK_LANES = CHUNK * OCTET
_AHEAD = 96  # The entries of a queue that are fetched before they are needed.

QUEUE_ENTRY_BYTES = 4 * OCTET + 2
FIRST, _STOP, NEXT = range(3)


class Queues(NamedTuple):
    """One thread's ends of the rings, of which there is one for each thread and column.

    An entry is an octet's ordinal and its values. Those for one row are in order, and unsplit.
    """

    values: NDArray[np.float32]  # [entry, multiset]
    ordinals: NDArray[np.uint16]  # [entry]
    heads: NDArray[np.int64]  # [column]: the start, stop and next entry of the ring it reads.
    tails: NDArray[np.int64]  # [column]: the same, of the ring it writes.


class Workspace(NamedTuple):
    """What one thread needs for a row. Slots and options go by their offsets in `options`."""

    # [option, slot, multiset]. Option 0 is to draw. The others are the best move on a top card that
    # takes one exposed rank, or two.
    options: NDArray[np.float32]
    by_rank: NDArray[np.uint32]  # [rank]: the option on a top card that takes it alone.
    by_top: NDArray[np.uint32]  # [rank]: the option on it.
    by_kind: NDArray[np.uint32]  # [kind]: the option once it is drawn.
    parts: NDArray[np.uint32]  # [rank, 2]: the two options of which its own is the better.
    waiting: NDArray[np.int64]  # [column]: the row's entries that are still in its queue.
    slots: NDArray[np.uint16]  # [ordinal]
    ordinals: NDArray[np.uint16]  # [slot's number]
    flags: NDArray[np.uint8]  # [slot's number]
    flags_by_ordinal: NDArray[np.uint8]
    stops: NDArray[np.int64]  # [level]: the number of the first slot after it.


class Choices(NamedTuple):
    """The options of one row."""

    playing: int  # Bit c says that the column has plays that matter.
    sharing: int  # Bit c says that an earlier one of those shows the same rank.
    takes_two: int  # Bit r says that a top card of rank r takes two ranks.
    size: int  # Of an option.
    single_end: int  # Of the options for one rank.
    end: int  # Of those for two, which follow.


def new_workspace(stocks: StockMultisets) -> Workspace:
    slots = FIRST_SLOT + stocks.octets + len(stocks.level_bounds) + 2 * CHUNK
    return Workspace(
        options=aligned_array((1 + COLUMNS + RANKS) * slots * OCTET, np.float32),
        by_rank=aligned_array(RANKS + 1, np.uint32),
        by_top=aligned_array(RANKS + 1, np.uint32),
        by_kind=aligned_array(RANKS, np.uint32),
        parts=aligned_array(2 * (RANKS + 1), np.uint32).reshape(-1, 2),
        waiting=aligned_array(COLUMNS, np.int64),
        slots=aligned_array(stocks.width + 1, np.uint16),
        ordinals=aligned_array(slots, np.uint16),
        flags=aligned_array(slots, np.uint8),
        flags_by_ordinal=aligned_array(stocks.width + CHUNK, np.uint8),
        stops=aligned_array(len(stocks.level_bounds) - 1, np.int64),
    )


@kernel
def find_values(
    rows: Rows, stocks: StockMultisets, marks: Marks, queues: Queues, work: Workspace, span: Any
) -> None:
    """Sweep some of one thread's rows. `span` is their start, stop and step."""
    (first_row, stop_row, step), kinds = span, len(stocks.ranks) - SINGLES
    for row in range(first_row, stop_row, step):
        if not marks.live[row]:
            continue
        slots = _assign_slots(stocks, marks, work, row, step)
        choices = _assign_options(rows, stocks, marks, work, row, slots)
        first, level = FIRST_SLOT, 0
        for chunk in range(0, slots, CHUNK):
            end = min(chunk + CHUNK, slots)
            _take_plays(rows, queues, work, choices, row, chunk, end)
            while first < end:
                while work.stops[np.uint64(level)] == first:
                    level += 1
                stop = min(work.stops[np.uint64(level)], end)
                if kinds <= 6:  # A constant count is unrolled. The kinds too many add zeros.
                    _draw_later_kinds(stocks, work, first, stop, 6)
                elif kinds <= 8:
                    _draw_later_kinds(stocks, work, first, stop, 8)
                else:
                    _draw_later_kinds(stocks, work, first, stop, MOST_LATER_KINDS)
                if level == 0:  # The empty multiset ends the game.
                    work.options[FIRST_SLOT * OCTET] = rows.payoff[row]
                _add_draws(rows, work, choices, first, stop)
                first = stop
            _queue_plays(rows, marks, queues, work, row, chunk)
        for column in range(COLUMNS):
            _wrap_round(queues.heads, stocks, column)
            _wrap_round(queues.tails, stocks, column)


@inlined
def _assign_slots(
    stocks: StockMultisets, marks: Marks, work: Workspace, row: int, step: int
) -> int:
    """Give each live octet a slot, and return how many there are."""
    start, following = marks.starts[row], marks.starts[min(row + step, len(marks.starts) - 1)]
    for at in range(0, stocks.width, CHUNK):
        store(work.slots, at, splat(np.uint16(0), CHUNK))
        store(work.flags_by_ordinal, at, splat(np.uint8(0), CHUNK))
        prefetch(marks.octets, following + at)
    for at in range(0, stocks.width, CHUNK):
        for offset in members(mask_bits(load(marks.octets, start + at, CHUNK) != 0)):
            ordinal = stocks.ordinals[np.uint64(at + offset)]
            work.flags_by_ordinal[ordinal] = marks.octets[np.uint64(start + at + offset)]
    slot = FIRST_SLOT
    for level in range(len(work.stops)):
        stop = stocks.level_bounds[level + 1]
        for at in range(stocks.level_bounds[level], stop, CHUNK):
            live = mask_bits(load(work.flags_by_ordinal, at, CHUNK) != 0)
            for offset in members(_first_bits(live, stop - at)):
                ordinal = np.uint64(at + offset)
                work.slots[ordinal] = slot * OCTET
                work.ordinals[np.uint64(slot)] = ordinal
                work.flags[np.uint64(slot)] = work.flags_by_ordinal[ordinal]
                slot += 1
        # The slot that makes up a pair repeats the ordinal before it, and is never read.
        work.ordinals[np.uint64(slot)], work.flags[np.uint64(slot)] = work.ordinals[slot - 1], 0
        slot = work.stops[level] = slot + slot % 2
    store(work.flags, slot, splat(np.uint8(0), CHUNK))
    return slot


@inlined
def _first_bits(bits: int, count: int) -> int:
    return bits if count >= CHUNK else bits & (1 << count) - 1


@inlined
def _assign_options(
    rows: Rows, stocks: StockMultisets, marks: Marks, work: Workspace, row: int, slots: int
) -> Choices:
    """A play that is worth nothing needs no option, unless it forbids a draw."""
    size = (slots + -slots % CHUNK) * OCTET + PAIR
    playing = sharing = ranks = takes_two = option = 0
    tops = stocks.all_ranks
    for column in range(COLUMNS):
        rank = rows.exposed[column, np.uint64(row)]
        entries = marks.sizes[column, np.uint64(row - rows.strides[column])] if rank else 0
        work.waiting[column] = entries
        playing |= (entries > 0) << column
        sharing |= (ranks >> rank & 1) << column
        ranks |= (entries > 0 or rows.must_play) << rank
        tops |= 1 << rows.played[column, np.uint64(row)]
    for rank in members(ranks & ~1):
        option = work.by_rank[rank] = option + size
    single_end = option + size
    for top in range(1, RANKS + 1):
        fitting = rows.accepts[top] & ranks * (tops >> top & 1)  # At most two.
        higher = fitting & fitting - 1
        work.parts[top, 0] = work.by_rank[_only_member(fitting ^ higher)]
        work.parts[top, 1] = work.by_rank[_only_member(higher)]
        takes_two |= (higher > 0) << top
        option += (higher > 0) * size
        work.by_top[top] = option if higher else work.parts[top, 0]
    for kind in range(len(stocks.ranks)):
        work.by_kind[kind] = work.by_top[stocks.ranks[kind]]
    return Choices(playing, sharing, takes_two, size, single_end, option + size)


@inlined
def _only_member(bits: int) -> np.uint64:
    """Or 0, if there is none."""
    return np.uint64(count_bits(max(bits - 1, 0)))


@inlined
def _keep_best(work: Workspace, place: int, value: Any, held: Any) -> None:
    # Without the addition this becomes a masked store, which AMD processors do slowly.
    store(work.options, place, max(held, value) + 0.0)


@inlined
def _queued_value(queues: Queues, entry: int) -> Any:
    prefetch(queues.values, (entry + _AHEAD) * OCTET)
    return load(queues.values, entry * OCTET, OCTET)


@inlined
def _fetch_ordinals(queues: Queues, entry: int) -> None:
    prefetch(queues.ordinals, entry + _AHEAD - CHUNK // 2)
    prefetch(queues.ordinals, entry + _AHEAD)


@inlined
def _take_plays(
    rows: Rows, queues: Queues, work: Workspace, choices: Choices, row: int, first: int, stop: int
) -> None:
    """Start a chunk's options with the best of their plays."""
    options, start, option = work.options, first * OCTET, choices.size
    zeros = load(options, 0, PAIR)  # A constant would make this a slower call of memset.
    while option < choices.single_end:
        for at in range(0, _CHUNK_LANES, PAIR):
            store(options, option + start + at, zeros)
        option += choices.size
    last_ordinal = work.ordinals[np.uint64(stop - 1)]
    for column in members(choices.playing):
        option = work.by_rank[rows.exposed[column, np.uint64(row)]]
        head = queues.heads[column, NEXT]
        are_due = mask_bits(load(queues.ordinals, head, CHUNK) <= last_ordinal)
        end = head + count_bits(_first_bits(are_due, work.waiting[column]))
        if choices.sharing >> column & 1:
            for entry in range(head, end):
                place = option + work.slots[queues.ordinals[np.uint64(entry)]]
                value = _queued_value(queues, entry)
                _keep_best(work, place, value, load(options, place, OCTET))
        else:
            for entry in range(head, end):
                place = option + work.slots[queues.ordinals[np.uint64(entry)]]
                store(options, place, _queued_value(queues, entry))
        queues.heads[column, NEXT], work.waiting[column] = end, work.waiting[column] - (end - head)
        _fetch_ordinals(queues, end)
    for top in members(choices.takes_two):
        low, high, option = work.parts[top, 0], work.parts[top, 1], work.by_top[top]
        for at in range(start, stop * OCTET, PAIR):
            best = max(load(options, low + at, PAIR), load(options, high + at, PAIR))
            store(options, option + at, best)


@inlined
def _draw_later_kinds(
    stocks: StockMultisets, work: Workspace, first: int, stop: int, kinds: int
) -> None:
    """Start some slots' draw values: the sum, over the later kinds, of the best that follows."""
    by_kind = load(work.by_kind, SINGLES, MOST_LATER_KINDS)
    for slot in range(first, stop):
        drawn = work.ordinals[np.uint64(slot)] * MOST_LATER_KINDS
        total = other = splat(np.float32(0), OCTET)  # Two sums halve the rounding error.
        for kind in range(kinds - 1, -1, -1):
            left = work.slots[stocks.after_draw[np.uint64(drawn + kind)]]
            after = load(work.options, lane(by_kind, kind) + left, OCTET)
            total, other = other, after if kind >= kinds - 2 else total + after
        store(work.options, slot * OCTET, total + other)


@inlined
def _best_after(rows: Rows, work: Workspace, kind: int, plays: Any, draw: Any) -> Any:
    return plays if rows.must_play and work.by_kind[kind] else max(plays, draw)


@inlined
def _draw_singles(rows: Rows, work: Workspace, place: int) -> Any:
    """A pair's whole draw values. Each round settles the multisets with one more single card."""
    first = load(work.options, work.by_kind[0] + place, PAIR)
    second = load(work.options, work.by_kind[1] + place, PAIR)
    third = load(work.options, work.by_kind[2] + place, PAIR)
    total = draw = load(work.options, place, PAIR)
    for _ in range(SINGLES):
        draw = total + (
            from_lane_without(_best_after(rows, work, 0, first, draw), 1)
            + from_lane_without(_best_after(rows, work, 1, second, draw), 2)
            + from_lane_without(_best_after(rows, work, 2, third, draw), 4)
        )
    return draw


@inlined
def _add_draws(rows: Rows, work: Workspace, choices: Choices, first: int, stop: int) -> None:
    """Finish some slots' option of drawing, and add it to the others where the rules allow."""
    end = 0 if rows.must_play else choices.end
    for place in range(first * OCTET, stop * OCTET, PAIR):
        draw, at = _draw_singles(rows, work, place), place + choices.size
        store(work.options, place, draw)
        while at < end:
            _keep_best(work, at, draw, load(work.options, at, PAIR))
            at += choices.size


@inlined
def _queue_plays(
    rows: Rows, marks: Marks, queues: Queues, work: Workspace, row: int, first: int
) -> None:
    """Queue a chunk's values of each play that leads to this row."""
    flags = load(work.flags, first, CHUNK)
    for column in range(COLUMNS):
        option = work.by_top[rows.played[column, np.uint64(row)]] + first * OCTET
        entry = queues.tails[column, NEXT]
        for offset in members(mask_bits(flags & marks.flags[column] != 0)):
            value = load(work.options, option + offset * OCTET, OCTET)
            store(queues.values, entry * OCTET, value)
            queues.ordinals[np.uint64(entry)] = work.ordinals[np.uint64(first + offset)]
            prefetch(queues.values, (entry + _AHEAD) * OCTET)
            entry += 1
        _fetch_ordinals(queues, entry)
        queues.tails[column, NEXT] = entry


# The queues.


def queue_lengths(
    rows: Rows, stocks: StockMultisets, marks: Marks, threads: Threads
) -> NDArray[np.int64]:
    """[thread, column]: the most entries that each ring holds, with room never to split a row."""
    sizes = marks.sizes.reshape(COLUMNS, -1, threads.number)
    return _most_waiting(sizes, threads.waits(rows) // threads.number) + 2 * stocks.octets


@kernel
def _most_waiting(sizes: NDArray[np.uint16], waits: NDArray[np.int64]) -> NDArray[np.int64]:
    most = np.empty((sizes.shape[2], COLUMNS), np.int64)
    for thread in range(len(most)):
        for column in range(COLUMNS):
            waiting = peak = 0
            for row in range(sizes.shape[1]):
                waiting += sizes[column, row, thread]
                if row >= waits[column]:
                    waiting -= sizes[column, row - waits[column], thread]
                peak = max(peak, waiting)
            most[thread, column] = peak
    return most


def new_queues(rows: Rows, lengths: NDArray[np.int64]) -> list[Queues]:
    """Those of each thread."""
    stops = lengths.cumsum().reshape(lengths.shape)
    rings = np.stack([stops - lengths, stops, stops - lengths], axis=-1)
    values = aligned_array(lengths.sum() * OCTET, np.float32)
    ordinals = np.zeros(lengths.sum() + CHUNK, np.uint16)
    feeders = (np.arange(len(rings))[:, None] - rows.strides[:COLUMNS]) % len(rings)
    return [
        Queues(values, ordinals, rings[fed_by, range(COLUMNS)], own.copy())
        for own, fed_by in zip(rings, feeders, strict=True)
    ]


@inlined
def _wrap_round(ends: NDArray[np.int64], stocks: StockMultisets, column: int) -> None:
    """Move a head or tail to the start of its ring, if the next row might not fit where it is."""
    if ends[column, NEXT] + stocks.octets > ends[column, _STOP]:
        ends[column, NEXT] = ends[column, FIRST]
