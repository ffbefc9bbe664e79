"""Narrowing a sweep to its most promising nodes, to find a good score cheaply.

Nothing here can change an answer, only the time that it takes. The weights were fitted, across
the built-in games, to make a narrow sweep end near the best score.
"""

from typing import Any

import numpy as np

from golfsim.compiler.bits import count_bits
from golfsim.compiler.jit import inlined
from golfsim.compiler.masks import as_mask
from golfsim.compiler.vector import convert, mask_bits, select, splat
from golfsim.game.cards import ACE, KING
from golfsim.solver.general.examining import Bench
from golfsim.solver.general.nodes import Nodes
from golfsim.solver.general.rules import ALL_RANKS, Puzzle
from golfsim.solver.matching import GROUP, Matching, get, put, unmatched

_PER_STOCK_CARD, _PER_NEIGHBOUR, _PER_RANK_SHOWN = 29, 16, 5
_PER_UNMATCHED, _PER_RUN_NEEDED, _PER_CARD_BENEATH, _PER_COVERING_CARD = 26, 10, 5, 8
_BASE, _PROMISE_BITS = 2**14, 15  # A promise is positive, and fits in these bits.


@inlined
def rate(
    bench: Bench, matching: Matching, puzzle: Puzzle, nodes: Nodes, group: int, row: int, short: Any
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
