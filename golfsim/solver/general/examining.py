"""Which plays a group of nodes should try, and when. docs/solver.md proves the prunings.

Each node has a lane of a vector, or a bit of a word. `examine`, at the end, lists the steps.
Indexes are unsigned where that spares numba's test for negative ones.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.bits import as_mask, count_bits, members
from golfsim.compiler.jit import inlined
from golfsim.compiler.vector import TABLE_SIZE, convert, load, lookup, mask_bits, select, splat
from golfsim.game.cards import ACE
from golfsim.solver.general.nodes import ALL_RANKS, MOST_CARDS, ROWS, Nodes, SolverRules
from golfsim.solver.matching import (
    GROUP,
    Matching,
    get,
    laps_for,
    mark_scarce,
    put,
    unmatched,
    vectors,
)

_TIMES = 7 * TABLE_SIZE  # More than any stock has.


class Scratch(NamedTuple):
    """Tables for the deal in hand, and notes on the group in hand."""

    ranks: NDArray[np.int64]  # Of each card.
    next_fit: NDArray[np.uint8]  # By rank, then time: the time of the next draw that it plays on.
    in_stock: NDArray[np.uint8]  # By rank, then time: its cards in the usable stock.
    held: NDArray[np.int64]  # For each card, the nodes that have it.
    shown: NDArray[np.int64]  # For each rank, the nodes where it is exposed.
    trying: NDArray[np.int64]  # For each rank, the nodes that try it, as far as a step has got.
    playable: NDArray[np.uint8]  # For each rank, a vector: when it can be played.


def new_bench() -> Scratch:
    ranks, held = np.zeros((2, MOST_CARDS), np.int64)
    next_fit, in_stock = np.zeros((2, ALL_RANKS * _TIMES), np.uint8)
    shown, trying = np.zeros((2, ALL_RANKS), np.int64)
    return Scratch(ranks, next_fit, in_stock, held, shown, trying, vectors(ALL_RANKS))


@inlined
def set_up(bench: Scratch, puzzle: SolverRules, deal: NDArray[np.int8], latest: int) -> None:
    """Take a deal in hand, to be played no later than the time `latest`."""
    cards = len(puzzle.depths)
    for card in range(cards):
        bench.ranks[card] = deal[card]
    for rank in range(ALL_RANKS):
        fit = count = 0
        for time in range(1, len(deal) - cards + 1):
            bench.next_fit[rank * _TIMES + time], bench.in_stock[rank * _TIMES + time] = fit, count
            if time >= latest:
                top = deal[len(deal) - time]
                fit = time if puzzle.accepts[top] >> rank & 1 else fit
                count += top == rank


@inlined
def _at_times(tables: NDArray[np.uint8], rank: int, times: Any, opening: int) -> Any:
    """Each lane's entry in a rank's table by time."""
    found = splat(np.uint8(0), GROUP)
    for first in range(0, opening + 1, TABLE_SIZE):
        page = load(tables, rank * _TIMES + first, TABLE_SIZE)
        found = select(times >= first, lookup(page, times & TABLE_SIZE - 1), found)
    return found


@inlined
def _count_cards(bench: Scratch, matching: Matching, puzzle: SolverRules, sets: Any) -> None:
    """Note which cards each node has, and how many of each rank."""
    for rank in range(ALL_RANKS):
        put(matching.demand, rank, splat(np.uint8(0), GROUP))
    cards = len(puzzle.depths)
    for first in range(0, cards, 8):
        byte, bit = convert(sets >> first, np.uint8), splat(np.uint8(1), GROUP)
        for card in range(np.uint64(first), np.uint64(min(first + 8, cards))):
            has, rank = byte & bit != 0, bench.ranks[card]
            bench.held[card], bit = mask_bits(has), bit + bit
            others = get(matching.demand, rank)
            put(matching.demand, rank, select(has, others + 1, others))


@inlined
def _find_exposed(
    bench: Scratch, puzzle: SolverRules, free: NDArray[np.int64], base: np.uint64
) -> None:
    """For each card, from `base` on in `free`: the nodes that have it, and nothing on it."""
    for card in range(np.uint64(len(puzzle.depths))):
        free[base + card] = bench.held[card]
    for pair in range(np.uint64(len(puzzle.covers))):
        upper, lower = np.uint64(puzzle.covers[pair, 0]), np.uint64(puzzle.covers[pair, 1])
        free[base + lower] &= ~bench.held[upper]


@inlined
def _drop_twins(
    bench: Scratch, puzzle: SolverRules, free: NDArray[np.int64], base: np.uint64
) -> None:
    """Note the ranks shown, and drop each card that covers nothing and has a twin as good."""
    cards, shown, trying = np.uint64(len(puzzle.depths)), bench.shown, bench.trying
    for rank in range(ALL_RANKS):
        shown[rank] = 0
    for card in range(cards):
        shown[np.uint64(bench.ranks[card])] |= free[base + card] * (puzzle.depths[card] > 0)
    for rank in range(ALL_RANKS):  # Where plays are forced, to uncover a card may be worse.
        trying[rank] = 0 if puzzle.must_play else shown[rank]
    for card in range(cards):
        if puzzle.depths[card] == 0:
            twins, exposed = np.uint64(bench.ranks[card]), free[base + card]
            free[base + card] = exposed & ~trying[twins]
            trying[twins] |= exposed
            shown[twins] |= exposed


@inlined
def _earliest_on_top(times: NDArray[np.uint8], row: int, ranks: int) -> Any:
    """When each node first has one of a set of ranks on its foundation."""
    earliest = splat(np.uint8(0), GROUP)
    for rank in members(ranks):
        earliest = max(earliest, get(times, row + rank))
    return earliest


@inlined
def _find_shortfall(
    bench: Scratch, matching: Matching, puzzle: SolverRules, earliest: Any, opening: int
) -> tuple[Any, Any]:
    """Each node's unmatched cards, and its wild ones. This marks the scarce ranks too."""
    for rank in range(ACE, ALL_RANKS):
        in_stock = _at_times(bench.in_stock, rank, earliest, opening)
        put(matching.supply, rank, get(matching.demand, rank) + in_stock)
    wild, laps = splat(np.uint8(0), GROUP), laps_for(puzzle.accepts)
    for rank in members(puzzle.wild):
        wild += get(matching.supply, rank)
    short = unmatched(matching, matching.supply, laps)
    mark_scarce(matching, laps)
    return short, wild


@inlined
def _find_times(
    bench: Scratch,
    matching: Matching,
    puzzle: SolverRules,
    times: NDArray[np.uint8],
    row: int,
    opening: int,
    strokes: int,
) -> Any:
    """Turn the times at which ranks are on top, from a `row` on, into the times to play them.

    Only plays that might leave at most `strokes` are kept. Returns each node's shortfall.
    """
    earliest = _earliest_on_top(times, row, (1 << ALL_RANKS) - 1)
    short, wild = _find_shortfall(bench, matching, puzzle, earliest, opening)
    allowed, soonest = wild + strokes, splat(np.uint8(0), GROUP)
    for rank in range(ACE, ALL_RANKS):
        at_once = _earliest_on_top(times, row, puzzle.takers[rank])
        by_drawing = _at_times(bench.next_fit, rank, earliest, opening)
        is_shown = as_mask(bench.shown[rank])
        at_once, by_drawing = select(is_shown, at_once, 0), select(is_shown, by_drawing, 0)
        if puzzle.must_play:  # Even a hopeless play forbids any later one.
            soonest = max(soonest, max(at_once, by_drawing))
        time = max(at_once, select(short <= allowed, by_drawing, 0))
        has_hope = short <= allowed + min(get(matching.scarce, rank), 1)
        put(bench.playable, rank, select(has_hope, time, 0))
    for rank in range(ACE, ALL_RANKS):
        time = get(bench.playable, rank)
        put(times, row + rank, select(time >= soonest, time, 0))
    return max(short, wild) - wild


@inlined
def _keep_playable(
    bench: Scratch, puzzle: SolverRules, nodes: Nodes, base: np.uint64, row: int
) -> int:
    """Keep only the free cards that have a time to be played, and count them."""
    for rank in range(ALL_RANKS):
        bench.trying[rank] = mask_bits(get(nodes.times, row + rank) != 0)
    plays = 0
    for card in range(np.uint64(len(puzzle.depths))):
        nodes.free[base + card] &= bench.trying[np.uint64(bench.ranks[card])]
        plays += count_bits(nodes.free[base + card])
    return plays


@inlined
def examine(
    bench: Scratch,
    matching: Matching,
    puzzle: SolverRules,
    nodes: Nodes,
    layer: int,
    group: int,
    opening: int,
    strokes: int,
) -> tuple[int, Any]:
    """Fill in `nodes.free` and `nodes.times` for one group of the layer that starts at `layer`.

    Returns how many plays might leave at most `strokes`, and each node's shortfall.
    """
    base, row = np.uint64(group * MOST_CARDS), (layer + group) * ROWS
    _count_cards(bench, matching, puzzle, get(nodes.sets, layer + group))
    _find_exposed(bench, puzzle, nodes.free, base)
    _drop_twins(bench, puzzle, nodes.free, base)
    short = _find_times(bench, matching, puzzle, nodes.times, row, opening, strokes)
    return _keep_playable(bench, puzzle, nodes, base, row), short
