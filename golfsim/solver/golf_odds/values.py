"""The sweep that gives each marked state its value, from the empty row up.

A value is the payoff of best play summed over the orders of the hand, so that a draw is a plain
sum. A row is done a chunk of slots at a time, which the nearest cache can hold. The order of the
additions decides the last bits of every answer, so it must never change.

Slots are in order of level. Packs of one level never draw into each other, so the processor can
overlap them. Indexes are unsigned where that spares numba's test for negative ones.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.bits import count_bits, from_lane_without, members
from golfsim.compiler.jit import inlined, kernel
from golfsim.compiler.memory import prefetch
from golfsim.compiler.vector import aligned_zeros, lane, load, mask_bits, splat, store
from golfsim.game.cards import RANKS
from golfsim.solver.golf_odds.pruning import Marks
from golfsim.solver.golf_odds.queues import NEXT, Queues, wrap_round
from golfsim.solver.golf_odds.states import (
    CHUNK,
    COLUMNS,
    MOST_LATER_KINDS,
    PACK_CARDS,
    PACK_HANDS,
    Hands,
    Rows,
)

FIRST_SLOT = 2
"""Slot 0 is zeros, and stands for every pack that is not live."""
PAIR = 2 * PACK_HANDS
"""The lanes of two slots, which fill a cache line. Each level has whole pairs."""


class Workspace(NamedTuple):
    """What one strand needs for a row. Slots and options go by their offsets in `options`."""

    # [option, slot, hand]. Option 0 is to draw. The others are the best move on a top card that
    # takes one exposed rank, or two.
    options: NDArray[np.float32]
    by_rank: NDArray[np.uint32]  # [rank]: the option on a top card that takes it alone.
    by_top: NDArray[np.uint32]  # [rank]: the option on it.
    by_kind: NDArray[np.uint32]  # [kind]: the option once it is drawn.
    parts: NDArray[np.uint32]  # [rank, 2]: the two options of which its own is the better.
    ends: NDArray[np.int64]  # [column]: where the row's entries end in its queue.
    slots: NDArray[np.uint16]  # [turn]
    turns: NDArray[np.uint16]  # [slot's number]
    flags: NDArray[np.uint8]  # [slot's number]
    flags_by_turn: NDArray[np.uint8]
    stops: NDArray[np.int64]  # [level]: the number of the first slot after it.


class Choices(NamedTuple):
    """The options of one row."""

    playing: int  # Bit c says that the column has plays that matter.
    sharing: int  # Bit c says that an earlier one of those shows the same rank.
    twofold: int  # Bit r says that a top card of rank r takes two ranks.
    size: int  # Of an option.
    single_end: int  # Of the options for one rank.
    end: int  # Of those for two, which follow.


def new_workspace(hands: Hands) -> Workspace:
    slots = FIRST_SLOT + hands.packs + len(hands.level_bounds) + 2 * CHUNK
    return Workspace(
        options=aligned_zeros((1 + COLUMNS + RANKS) * slots * PACK_HANDS, np.float32),
        by_rank=aligned_zeros(RANKS + 1, np.uint32),
        by_top=aligned_zeros(RANKS + 1, np.uint32),
        by_kind=aligned_zeros(RANKS, np.uint32),
        parts=aligned_zeros(2 * (RANKS + 1), np.uint32).reshape(-1, 2),
        ends=aligned_zeros(COLUMNS, np.int64),
        slots=aligned_zeros(hands.width + 1, np.uint16),
        turns=aligned_zeros(slots, np.uint16),
        flags=aligned_zeros(slots, np.uint8),
        flags_by_turn=aligned_zeros(hands.width + CHUNK, np.uint8),
        stops=aligned_zeros(len(hands.level_bounds) - 1, np.int64),
    )


@inlined
def assign_slots(hands: Hands, marks: Marks, work: Workspace, row: int, step: int) -> int:
    """Give each live pack a slot, and return how many there are."""
    start, following = marks.starts[row], marks.starts[min(row + step, len(marks.starts) - 1)]
    for at in range(0, hands.width, CHUNK):
        store(work.slots, at, splat(np.uint16(0), CHUNK))
        store(work.flags_by_turn, at, splat(np.uint8(0), CHUNK))
        prefetch(marks.packs, following + at)
    for at in range(0, hands.width, CHUNK):
        for offset in members(mask_bits(load(marks.packs, start + at, CHUNK) != 0)):
            turn = hands.turns[np.uint64(at + offset)]
            work.flags_by_turn[turn] = marks.packs[np.uint64(start + at + offset)]
    slot = FIRST_SLOT
    for level in range(len(work.stops)):
        stop = hands.level_bounds[level + 1]
        for at in range(hands.level_bounds[level], stop, CHUNK):
            live = mask_bits(load(work.flags_by_turn, at, CHUNK) != 0)
            for offset in members(first_bits(live, stop - at)):
                turn = np.uint64(at + offset)
                work.slots[turn] = slot * PACK_HANDS
                work.turns[np.uint64(slot)] = turn
                work.flags[np.uint64(slot)] = work.flags_by_turn[turn]
                slot += 1
        # The slot that makes up a pair repeats the turn before it, and is never read.
        work.turns[np.uint64(slot)], work.flags[np.uint64(slot)] = work.turns[slot - 1], 0
        slot = work.stops[level] = slot + slot % 2
    store(work.flags, slot, splat(np.uint8(0), CHUNK))
    return slot


@inlined
def first_bits(bits: int, count: int) -> int:
    return bits if count >= CHUNK else bits & (1 << count) - 1


@inlined
def assign_options(
    rows: Rows, hands: Hands, marks: Marks, queues: Queues, work: Workspace, row: int, slots: int
) -> Choices:
    """A play that is worth nothing needs no option, unless it forbids a draw."""
    size = (slots + -slots % CHUNK) * PACK_HANDS + PAIR
    playing = sharing = ranks = twofold = option = 0
    tops = hands.all_ranks
    for column in range(COLUMNS):
        rank = rows.exposed[column, np.uint64(row)]
        entries = marks.sizes[column, np.uint64(row - rows.strides[column])] if rank else 0
        work.ends[column] = queues.heads[column, NEXT] + entries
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
        twofold |= (higher > 0) << top
        option += (higher > 0) * size
        work.by_top[top] = option if higher else work.parts[top, 0]
    for kind in range(len(hands.ranks)):
        work.by_kind[kind] = work.by_top[hands.ranks[kind]]
    return Choices(playing, sharing, twofold, size, single_end, option + size)


@inlined
def _only_member(bits: int) -> np.uint64:
    """Or 0, if there is none."""
    return np.uint64(count_bits(max(bits - 1, 0)))


_CHUNK_LANES = CHUNK * PACK_HANDS
_AHEAD = 96  # The entries of a queue that are fetched before they are needed.


@inlined
def _keep_best(work: Workspace, place: int, value: Any, held: Any) -> None:
    # Without the addition this becomes a masked store, which AMD processors do slowly.
    store(work.options, place, max(held, value) + 0.0)


@inlined
def _queued_value(queues: Queues, entry: int) -> Any:
    prefetch(queues.values, (entry + _AHEAD) * PACK_HANDS)
    return load(queues.values, entry * PACK_HANDS, PACK_HANDS)


@inlined
def _fetch_turns(queues: Queues, entry: int) -> None:
    prefetch(queues.turns, entry + _AHEAD - CHUNK // 2)
    prefetch(queues.turns, entry + _AHEAD)


@inlined
def _take_plays(
    rows: Rows, queues: Queues, work: Workspace, choices: Choices, row: int, first: int, stop: int
) -> None:
    """Start a chunk's options with the best of their plays."""
    options, start, option = work.options, first * PACK_HANDS, choices.size
    zeros = load(options, 0, PAIR)  # A constant would make this a slower call of memset.
    while option < choices.single_end:
        for at in range(0, _CHUNK_LANES, PAIR):
            store(options, option + start + at, zeros)
        option += choices.size
    last_turn = work.turns[np.uint64(stop - 1)]
    for column in members(choices.playing):
        option = work.by_rank[rows.exposed[column, np.uint64(row)]]
        head = queues.heads[column, NEXT]
        are_due = mask_bits(load(queues.turns, head, CHUNK) <= last_turn)
        end = head + count_bits(first_bits(are_due, work.ends[column] - head))
        if choices.sharing >> column & 1:
            for entry in range(head, end):
                place = option + work.slots[queues.turns[np.uint64(entry)]]
                value = _queued_value(queues, entry)
                _keep_best(work, place, value, load(options, place, PACK_HANDS))
        else:
            for entry in range(head, end):
                place = option + work.slots[queues.turns[np.uint64(entry)]]
                store(options, place, _queued_value(queues, entry))
        queues.heads[column, NEXT] = end
        _fetch_turns(queues, end)
    for top in members(choices.twofold):
        low, high, option = work.parts[top, 0], work.parts[top, 1], work.by_top[top]
        for at in range(start, stop * PACK_HANDS, PAIR):
            best = max(load(options, low + at, PAIR), load(options, high + at, PAIR))
            store(options, option + at, best)


@inlined
def _draw_later_kinds(hands: Hands, work: Workspace, first: int, stop: int, kinds: int) -> None:
    """Start some slots' draw values: the sum, over the later kinds, of the best that follows."""
    by_kind = load(work.by_kind, PACK_CARDS, MOST_LATER_KINDS)
    for slot in range(first, stop):
        drawn = work.turns[np.uint64(slot)] * MOST_LATER_KINDS
        total = other = splat(np.float32(0), PACK_HANDS)  # Two sums halve the rounding error.
        for kind in range(kinds - 1, -1, -1):
            left = work.slots[hands.after_draw[np.uint64(drawn + kind)]]
            after = load(work.options, lane(by_kind, kind) + left, PACK_HANDS)
            total, other = other, after if kind >= kinds - 2 else total + after
        store(work.options, slot * PACK_HANDS, total + other)


@inlined
def _best_after(rows: Rows, work: Workspace, kind: int, plays: Any, draw: Any) -> Any:
    return plays if rows.must_play and work.by_kind[kind] else max(plays, draw)


@inlined
def _draw_singles(rows: Rows, work: Workspace, place: int) -> Any:
    """A pair's whole draw values. Each round settles the hands with one more single card."""
    first = load(work.options, work.by_kind[0] + place, PAIR)
    second = load(work.options, work.by_kind[1] + place, PAIR)
    third = load(work.options, work.by_kind[2] + place, PAIR)
    total = draw = load(work.options, place, PAIR)
    for _ in range(PACK_CARDS):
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
    for place in range(first * PACK_HANDS, stop * PACK_HANDS, PAIR):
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
        option = work.by_top[rows.played[column, np.uint64(row)]] + first * PACK_HANDS
        entry = queues.tails[column, NEXT]
        for offset in members(mask_bits(flags & marks.flags[column] != 0)):
            value = load(work.options, option + offset * PACK_HANDS, PACK_HANDS)
            store(queues.values, entry * PACK_HANDS, value)
            queues.turns[np.uint64(entry)] = work.turns[np.uint64(first + offset)]
            prefetch(queues.values, (entry + _AHEAD) * PACK_HANDS)
            entry += 1
        _fetch_turns(queues, entry)
        queues.tails[column, NEXT] = entry


@kernel
def find_values(
    rows: Rows,
    hands: Hands,
    marks: Marks,
    queues: Queues,
    work: Workspace,
    first_row: int,
    stop_row: int,
    step: int,
) -> None:
    """Sweep a range of one strand's rows."""
    kinds = len(hands.ranks) - PACK_CARDS
    for row in range(first_row, stop_row, step):
        if not marks.live[row]:
            continue
        slots = assign_slots(hands, marks, work, row, step)
        choices = assign_options(rows, hands, marks, queues, work, row, slots)
        first, level = FIRST_SLOT, 0
        for chunk in range(0, slots, CHUNK):
            end = min(chunk + CHUNK, slots)
            _take_plays(rows, queues, work, choices, row, chunk, end)
            while first < end:
                while work.stops[np.uint64(level)] == first:
                    level += 1
                stop = min(work.stops[np.uint64(level)], end)
                if kinds <= 6:  # A constant count is unrolled. The kinds too many add zeros.
                    _draw_later_kinds(hands, work, first, stop, 6)
                elif kinds <= 8:
                    _draw_later_kinds(hands, work, first, stop, 8)
                else:
                    _draw_later_kinds(hands, work, first, stop, MOST_LATER_KINDS)
                if level == 0:  # The empty hand ends the game.
                    work.options[FIRST_SLOT * PACK_HANDS] = rows.payoff[row]
                _add_draws(rows, work, choices, first, stop)
                first = stop
            _queue_plays(rows, marks, queues, work, row, chunk)
        for column in range(COLUMNS):
            wrap_round(queues.heads, hands, column)
            wrap_round(queues.tails, hands, column)
