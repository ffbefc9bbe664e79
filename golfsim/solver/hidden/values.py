"""The sweep that gives each marked state its value, from the empty row up.

A value is the payoff of best play summed over the orders of the hand, so that a draw is a plain
sum. The value of a play is read once, a column's stride after it is found, so it waits in a queue.
Indexes are unsigned where that spares numba's test for negative ones.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.game.cards import RANKS
from golfsim.game.rules import COLUMNS, DRAW
from golfsim.kernels.jit import inlined, kernel
from golfsim.kernels.subsets import from_lane_without, members
from golfsim.kernels.vector import aligned_zeros, load, mask_bits, splat, store
from golfsim.solver.hidden.pruning import Marks
from golfsim.solver.hidden.states import (
    CHUNK,
    PACK_CARDS,
    PACK_HANDS,
    Hands,
    Rows,
    exposed_ranks,
    may_draw,
)

QUEUE_ENTRY_BYTES = 4 * PACK_HANDS + 2
_EMPTY_HAND = np.eye(1, PACK_HANDS, dtype=np.float32).ravel()


class Queues(NamedTuple):
    """A ring for each column, end to end. The entries for one row are never split."""

    values: NDArray[np.float32]  # [entry, hand]
    packs: NDArray[np.uint16]  # [entry]
    bounds: NDArray[np.int64]  # [column]: where its ring starts, and the one before ends.
    heads: NDArray[np.int64]  # [column]: the next entry to read.
    tails: NDArray[np.int64]  # [column]: the next entry to write.


class Workspace(NamedTuple):
    """The live packs of one row, in slots numbered from 1. Slot 0 is zeros, for all the others."""

    # [option, slot, hand]. Option 0 is to draw, and option r is the best play of a card of rank r.
    options: NDArray[np.float32]
    slots: NDArray[np.uint32]  # [pack]: the offset of its slot within an option.
    packs: NDArray[np.uint16]  # [slot]
    flags: NDArray[np.uint8]  # [slot]
    choices: NDArray[np.uint32]  # [kind, 3]: the offsets of the options once it is drawn.


@kernel
def queue_lengths(rows: Rows, hands: Hands, marks: Marks) -> NDArray[np.int64]:
    """The most entries that each column's queue holds, with room never to split a row."""
    lengths = np.zeros(COLUMNS, np.int64)
    for column in range(COLUMNS):
        sizes, stride, waiting, most = marks.sizes[column], rows.strides[column], 0, 0
        for row in range(len(sizes)):
            waiting += sizes[row]
            if row >= stride:
                waiting -= sizes[row - stride]
            most = max(most, waiting)
        lengths[column] = most + 2 * hands.packs
    return lengths


def new_queues(lengths: NDArray[np.int64]) -> Queues:
    bounds = np.cumsum([0, *lengths])
    values, packs = (
        aligned_zeros(bounds[-1] * PACK_HANDS, np.float32),
        np.zeros(bounds[-1], np.uint16),
    )
    return Queues(values, packs, bounds, bounds[:-1].copy(), bounds[:-1].copy())


def new_workspace(hands: Hands) -> Workspace:
    slots = hands.packs + 1
    return Workspace(
        options=aligned_zeros((RANKS + 1) * slots * PACK_HANDS, np.float32),
        slots=np.zeros(slots, np.uint32),
        packs=np.zeros(slots, np.uint16),
        flags=np.zeros(slots + CHUNK, np.uint8),
        choices=np.zeros((len(hands.ranks), 3), np.uint32),
    )


@inlined
def _option(hands: Hands, option: int) -> int:
    return option * (hands.packs + 1) * PACK_HANDS


@inlined
def _choices(rows: Rows, hands: Hands, exposed: int, top: int) -> tuple[int, int, int]:
    """The legal options on a top card, repeated to make three. At most two ranks fit a card."""
    low = high = 0
    for rank in members(rows.accepts[top] & exposed):
        high = _option(hands, rank)
        low = low or high
    return low, high, 0 if may_draw(rows, exposed, top) else low


@inlined
def _best(options: NDArray[np.float32], choices: tuple[int, int, int], slot: int) -> Any:
    low, high, draw = choices
    plays = max(load(options, low + slot, PACK_HANDS), load(options, high + slot, PACK_HANDS))
    return max(plays, load(options, draw + slot, PACK_HANDS))


@inlined
def _wrapped(queues: Queues, hands: Hands, column: int, entry: int) -> int:
    return entry if entry + hands.packs <= queues.bounds[column + 1] else queues.bounds[column]


@inlined
def _assign_slots(hands: Hands, marks: Marks, work: Workspace, row: int) -> int:
    work.slots[:] = 0
    count = 0
    for at in range(0, hands.width, CHUNK):
        for offset in members(mask_bits(load(marks.packs, row * hands.width + at, CHUNK) != 0)):
            pack = np.uint64(at + offset)
            count += 1
            work.slots[pack] = count * PACK_HANDS
            work.packs[np.uint64(count)] = pack
            work.flags[np.uint64(count)] = marks.packs[row, pack]
    store(work.flags, count + 1, splat(np.uint8(0), CHUNK))
    return count


@inlined
def _take_plays(
    rows: Rows, hands: Hands, marks: Marks, queues: Queues, work: Workspace, row: int, count: int
) -> None:
    """Fill in the option of playing each exposed rank."""
    seen = 0
    for column in range(COLUMNS):
        rank = rows.exposed[column, row]
        if not rank:
            continue
        option = _option(hands, rank)
        if not seen >> rank & 1:
            seen |= 1 << rank
            for slot in range(1, count + 1):
                store(work.options, option + slot * PACK_HANDS, splat(np.float32(0), PACK_HANDS))
        head = queues.heads[column]
        end = head + marks.sizes[column, row - rows.strides[column]]
        for entry in range(head, end):
            place = option + work.slots[queues.packs[np.uint64(entry)]]
            value = load(queues.values, entry * PACK_HANDS, PACK_HANDS)
            # Without the addition this becomes a masked store, which AMD processors do slowly.
            store(work.options, place, max(load(work.options, place, PACK_HANDS), value) + 0.0)
        queues.heads[column] = _wrapped(queues, hands, column, end)


@inlined
def _draw_ceiling(rows: Rows, exposed: int, top: int) -> Any:
    return splat(np.float32(np.inf if may_draw(rows, exposed, top) else 0), PACK_HANDS)


@inlined
def _draw_single(after_first: Any, after_second: Any, after_third: Any) -> Any:
    """The part of a pack's draw value that comes from drawing its three single cards."""
    pair = from_lane_without(after_first, 1) + from_lane_without(after_second, 2)
    return pair + from_lane_without(after_third, 4)


@inlined
def _sum_draws(rows: Rows, hands: Hands, work: Workspace, row: int, count: int) -> None:
    """Fill in the option of drawing: the sum, over the kinds, of the best option that follows."""
    options, choices, exposed = work.options, work.choices, exposed_ranks(rows, row)
    for kind in range(len(hands.ranks)):
        low, high, draw = _choices(rows, hands, exposed, hands.ranks[kind])
        choices[kind, 0], choices[kind, 1], choices[kind, 2] = low, high, draw
    first = _choices(rows, hands, exposed, hands.ranks[0])
    second = _choices(rows, hands, exposed, hands.ranks[1])
    third = _choices(rows, hands, exposed, hands.ranks[2])
    first_ceiling = _draw_ceiling(rows, exposed, hands.ranks[0])
    second_ceiling = _draw_ceiling(rows, exposed, hands.ranks[1])
    third_ceiling = _draw_ceiling(rows, exposed, hands.ranks[2])
    zero = splat(np.float32(0), PACK_HANDS)
    ending = load(_EMPTY_HAND, 0, PACK_HANDS) * rows.payoff[row]

    for index in range(1, count + 1):
        pack, slot = work.packs[np.uint64(index)], index * PACK_HANDS
        # Two running sums halve the rounding error. The latest pack to be found is added last.
        total, other = (zero if pack else ending), zero
        for kind in range(len(hands.ranks) - 1, PACK_CARDS - 1, -1):
            left = work.slots[hands.after_draw[pack, np.uint64(kind - PACK_CARDS)]]
            at = np.uint64(kind)
            after = _best(options, (choices[at, 0], choices[at, 1], choices[at, 2]), left)
            total, other = other, total + after
        total += other

        # The hands of a pack draw into each other. Each round settles those with one more single.
        store(options, slot, total)
        a = _best(options, first, slot)
        b = _best(options, second, slot)
        c = _best(options, third, slot)
        draw = total + _draw_single(a, b, c)
        for _ in range(PACK_CARDS - 1):
            draw = total + _draw_single(
                max(a, min(draw, first_ceiling)),
                max(b, min(draw, second_ceiling)),
                max(c, min(draw, third_ceiling)),
            )
        store(options, slot, draw)


@inlined
def _queue_plays(
    rows: Rows, hands: Hands, queues: Queues, work: Workspace, row: int, count: int
) -> None:
    """Queue the value of each play that leads to this row."""
    exposed = exposed_ranks(rows, row)
    for column in range(COLUMNS):
        choices = _choices(rows, hands, exposed, rows.played[column, row])
        tail = queues.tails[column]
        for at in range(1, count + 1, CHUNK):
            for offset in members(mask_bits(load(work.flags, at, CHUNK) & 1 << column != 0)):
                index = at + offset
                value = _best(work.options, choices, index * PACK_HANDS)
                store(queues.values, tail * PACK_HANDS, value)
                queues.packs[np.uint64(tail)] = work.packs[np.uint64(index)]
                tail += 1
        queues.tails[column] = _wrapped(queues, hands, column, tail)


@kernel
def find_values(
    rows: Rows, hands: Hands, marks: Marks, queues: Queues, work: Workspace, first: int, stop: int
) -> None:
    """Sweep from row `first` up to row `stop - 1`. All earlier rows must have been swept."""
    for row in range(first, stop):
        if marks.live[row]:
            count = _assign_slots(hands, marks, work, row)
            _take_plays(rows, hands, marks, queues, work, row, count)
            _sum_draws(rows, hands, work, row, count)
            _queue_plays(rows, hands, queues, work, row, count)


def last_row_values(
    rows: Rows, hands: Hands, marks: Marks, queues: Queues, work: Workspace
) -> dict[int, float]:
    """Sweep the last row, and give the value of each move that has any with the last hand."""
    row, pack = len(rows.payoff) - 1, hands.packs - 1
    values = {}
    for column in range(COLUMNS):
        if rows.exposed[column, row] and (size := marks.sizes[column, row - rows.strides[column]]):
            entry = queues.heads[column] + size - 1
            if queues.packs[entry] == pack:
                values[column] = float(queues.values[(entry + 1) * PACK_HANDS - 1])
    if marks.live[row]:
        find_values(rows, hands, marks, queues, work, row, row + 1)
        values[DRAW] = float(work.options[work.slots[pack] + PACK_HANDS - 1])
    return values
