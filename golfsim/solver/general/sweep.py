"""The faster path for up to 64 cards: a layer of nodes for each number of cards left.

A narrow sweep follows only each layer's most promising nodes. The score that it finds belongs to
a real line, and is the best of all if nothing was dropped.

Nothing here can change an answer, only the time that it takes. The weights were fitted, across
the built-in games, to make a narrow sweep end near the best score.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.bits import as_mask, count_bits
from golfsim.compiler.jit import inlined, kernel
from golfsim.compiler.vector import convert, mask_bits, select, splat
from golfsim.game.cards import ACE, KING
from golfsim.solver.general.examining import Scratch, examine, set_up
from golfsim.solver.general.nodes import (
    ALL_RANKS,
    MOST_CARDS,
    ROWS,
    Nodes,
    SolverRules,
    clear_group,
    clear_slots,
    first_group,
    make_plays,
)
from golfsim.solver.matching import GROUP, Matching, get, put, unmatched

_PER_STOCK_CARD, _PER_NEIGHBOUR, _PER_RANK_SHOWN = 29, 16, 5
_PER_UNMATCHED, _PER_RUN_NEEDED, _PER_CARD_BENEATH, _PER_COVERING_CARD = 26, 10, 5, 8
_BASE, _PROMISE_BITS = 2**14, 15  # A promise is positive, and fits in these bits.


@inlined
def rate(
    bench: Scratch,
    matching: Matching,
    puzzle: SolverRules,
    nodes: Nodes,
    group: int,
    row: int,
    short: Any,
) -> None:
    """Rate the group in hand, whose nodes each have a shortfall of `short`."""
    promise = _BASE - convert(short, np.int16) * _PER_UNMATCHED
    promise -= convert(unmatched(matching, matching.demand, 1), np.int16) * _PER_RUN_NEEDED
    for card in range(np.uint64(len(puzzle.depths))):
        burden = puzzle.depths[card] * _PER_CARD_BENEATH + _PER_COVERING_CARD
        promise = select(
            as_mask(bench.held[card] * (puzzle.depths[card] > 0)), promise - burden, promise
        )
    round_the_corner = min(get(matching.demand, KING), get(matching.demand, ACE))
    neighbours = round_the_corner & get(matching.allowed, 0)
    for rank in range(ACE, KING):
        neighbours += min(get(matching.demand, rank), get(matching.demand, rank + 1))
    shown = earliest = splat(np.uint8(0), GROUP)
    for rank in range(ACE, ALL_RANKS):
        shown += convert(as_mask(bench.shown[rank]), np.uint8)
        earliest = max(earliest, get(nodes.times, row + rank))
    promise += convert(neighbours, np.int16) * _PER_NEIGHBOUR
    put(nodes.promise, group, promise + convert(shown, np.int16) * _PER_RANK_SHOWN)
    put(nodes.best_promise, group, select(earliest != 0, promise_at(nodes, group, earliest), 0))


@inlined
def promise_at(nodes: Nodes, group: int, times: Any) -> Any:
    """The promise of a play from each node of a group, at its own time."""
    return get(nodes.promise, group) + convert(times, np.int16) * _PER_STOCK_CARD


@inlined
def bar_for(nodes: Nodes, groups: int, width: int) -> int:
    """The highest promise that `width` nodes of a layer reach, or 0 if fewer have any play."""
    bar = 0
    for bit in range(_PROMISE_BITS - 1, -1, -1):
        higher, passing = bar | 1 << bit, 0
        for group in range(groups):
            passing += count_bits(mask_bits(get(nodes.best_promise, group) >= higher))
        bar = higher if passing >= width else bar
    return bar


_NODES_A_CALL = 2**21
_NO_ROOM = -1


@inlined
def _begin(nodes: Nodes, deal: NDArray[np.int8], cards: int) -> int:
    """Make the first layer, and return how many cards it has left."""
    held = np.int64(0)
    for card in range(cards):
        held |= np.int64(deal[card] != 0) << card
    left = count_bits(held)
    group = first_group(nodes, left)
    clear_group(nodes, group)
    nodes.sets[group * GROUP] = held
    nodes.times[(group * ROWS + deal[cards]) * GROUP] = len(deal) - cards
    return left


@inlined
def _advance(
    nodes: Nodes,
    bench: Scratch,
    puzzle: SolverRules,
    left: int,
    groups: int,
    bar: int,
    bits: int,
) -> tuple[int, bool]:
    """Make a layer's plays that reach a bar. Returns the next's size, and if any was dropped."""
    here, there = first_group(nodes, left), first_group(nodes, left - 1)
    plays = nodes.plays
    found = cleared = dropped = 0
    for group in range(groups):
        for rank in range(ACE, ALL_RANKS):
            times = get(nodes.times, (here + group) * ROWS + rank)
            kept = legal = mask_bits(times != 0)
            if bar:
                kept &= mask_bits(promise_at(nodes, group, times) >= bar)
            bench.trying[rank], dropped = kept, dropped | legal ^ kept
        listed, most = 0, found
        for card in range(np.uint64(len(puzzle.depths))):
            rank, free = bench.ranks[card], nodes.free[np.uint64(group * MOST_CARDS) + card]
            lanes = free & bench.trying[np.uint64(rank)]
            plays[listed], plays[listed + 1], plays[listed + 2] = lanes, card, rank
            listed, most = listed + 3 * (lanes != 0), most + count_bits(lanes)
        plays[listed] = 0
        if most >= len(nodes.promise):
            return _NO_ROOM, True
        while cleared * GROUP < most:
            clear_group(nodes, there + cleared)
            cleared += 1
        found = make_plays(nodes, here + group, there, found, bits, puzzle.must_play)
    return found, dropped != 0


@inlined
def _earliest_win(nodes: Nodes, count: int) -> int:
    """The greatest time among the nodes with no card left, which start the first half."""
    earliest = 0
    for at in range(-(-count // GROUP) * ROWS * GROUP):
        earliest = max(earliest, nodes.times[at])
    return earliest


@kernel
def sweep(
    puzzle: SolverRules,
    nodes: Nodes,
    bench: Scratch,
    matching: Matching,
    deals: NDArray[np.int8],
    best: NDArray[np.int64],
    is_exact: NDArray[np.bool_],
    width: int,
    progress: tuple[int, int, int],
) -> tuple[int, int, int]:
    """Try to lower each deal's `best` score, and clear `is_exact` if a line is not followed.

    It returns after a moment's work, with the `progress` to go on from: the deal in hand, the
    cards left, and the nodes in that layer. Start with zeros.
    """
    index, left, count = progress
    cards, work = len(puzzle.depths), 0
    opening = deals.shape[1] - cards
    while index < len(deals) and work < _NODES_A_CALL:
        deal, strokes = deals[index], max(best[index] - 1, 0)
        latest = max(2 - best[index], 1)  # To beat a win, keep more stock.
        set_up(bench, puzzle, deal, latest)
        if not count:
            left, count = _begin(nodes, deal, cards), 1
        while left and count > 0 and work < _NODES_A_CALL:
            groups, here, total = -(-count // GROUP), first_group(nodes, left), 0
            for group in range(groups):
                kept, short = examine(bench, matching, puzzle, nodes, here, group, opening, strokes)
                total += kept
                if count > width:
                    rate(bench, matching, puzzle, nodes, group, (here + group) * ROWS, short)
            bar = bar_for(nodes, groups, width) if count > width else 0
            bits = clear_slots(nodes, total)
            count, dropped = _advance(nodes, bench, puzzle, left, groups, bar, bits)
            is_exact[index] &= not dropped
            left, work = left - (count > 0), work + groups * GROUP
        if left and count > 0:
            break
        best[index] = min(best[index], left if left else 1 - _earliest_win(nodes, count))
        index, count = index + 1, 0
    return index, left, count
