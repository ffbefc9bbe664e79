"""The sweep that gives each marked state its value, from the empty row up.

A value is the payoff of best play summed over the orders of the hand, so that a draw is a plain
sum. A row is done a chunk of slots at a time, which the nearest cache can hold. The order of the
additions decides the last bits of every answer, so it must never change.
"""

from typing import Any

import numpy as np

from golfsim.compiler.bits import count_bits, from_lane_without, members
from golfsim.compiler.jit import inlined, kernel
from golfsim.compiler.memory import prefetch
from golfsim.compiler.vector import lane, load, mask_bits, splat, store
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
from golfsim.solver.golf_odds.workspace import (
    FIRST_SLOT,
    PAIR,
    Choices,
    Workspace,
    assign_options,
    assign_slots,
    first_bits,
)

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
