"""The layout of one row's values: a slot for each live pack, and an option for each choice.

Slots are in order of level. Packs of one level never draw into each other, so the processor can
overlap them. Indexes are unsigned where that spares numba's test for negative ones.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.bits import count_bits, members
from golfsim.compiler.jit import inlined
from golfsim.compiler.memory import prefetch
from golfsim.compiler.vector import aligned_zeros, load, mask_bits, splat, store
from golfsim.game.cards import RANKS
from golfsim.solver.golf_odds.pruning import Marks
from golfsim.solver.golf_odds.queues import NEXT, Queues
from golfsim.solver.golf_odds.states import CHUNK, COLUMNS, PACK_HANDS, Hands, Rows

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
