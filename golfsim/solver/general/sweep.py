"""One sweep of each of many deals of any game, for its score. docs/solver.md has the proofs.

A sweep has a layer of nodes for each number of cards left, and examines them 64 at a time: each has
a lane of a vector, or a bit of a word. With columns 4 5 and 7 6 on a foundation of 6, and no stock:

    4 left   {4 5 7 6}
    3 left   {4 7 6}              after the 5
    2 left   {7 6}   {4 7}        after the 4, or the 6
    1 left           {4}          after the 7. The last layer reached gives the strokes.

A narrow sweep follows only the plays with the highest beam scores. One that drops nothing is exact.
Indexes are unsigned where that spares numba's test for negative ones.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.bits import as_mask, count_bits, members
from golfsim.compiler.jit import inlined, kernel
from golfsim.compiler.vector import TABLE_SIZE, convert, load, lookup, mask_bits, select, splat
from golfsim.game.cards import ACE, KING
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

# The weights of a beam score, fitted across the built-in games. They change only the time taken.
_PER_STOCK_CARD, _PER_NEIGHBOUR, _PER_RANK_SHOWN = 29, 16, 5
_PER_UNMATCHED, _PER_RUN_NEEDED, _PER_CARD_BENEATH, _PER_COVERING_CARD = 26, 10, 5, 8
_BASE, _BEAM_SCORE_BITS = 2**14, 15  # It is positive, and fits in these bits.

_NODES_A_CALL = 2**21
_NO_ROOM = -1


class Scratch(NamedTuple):
    """Tables for the current deal, and notes on the current group."""

    ranks: NDArray[np.int64]  # Of each card.
    next_fit: NDArray[np.uint8]  # By rank, then time: the time of the next draw that it plays on.
    in_stock: NDArray[np.uint8]  # By rank, then time: its cards in the usable stock.
    held: NDArray[np.int64]  # For each card, the nodes that have it.
    shown: NDArray[np.int64]  # For each rank, the nodes where it is exposed.
    trying: NDArray[np.int64]  # For each rank, the nodes that try it, as far as a step has got.
    playable: NDArray[np.uint8]  # For each rank, a vector: when it can be played.


def new_scratch() -> Scratch:
    ranks, held = np.zeros((2, MOST_CARDS), np.int64)
    next_fit, in_stock = np.zeros((2, ALL_RANKS * _TIMES), np.uint8)
    shown, trying = np.zeros((2, ALL_RANKS), np.int64)
    return Scratch(ranks, next_fit, in_stock, held, shown, trying, vectors(ALL_RANKS))


@kernel
def sweep(
    rules: SolverRules,
    nodes: Nodes,
    scratch: Scratch,
    matching: Matching,
    deals: NDArray[np.int8],
    best: NDArray[np.int64],
    is_exact: NDArray[np.bool_],
    trail: NDArray[np.int64],
    width: int,
    progress: tuple[int, int, int],
) -> tuple[int, int, int]:
    """Try to lower each deal's `best` score, and clear `is_exact` if a line is not followed.

    It returns after a moment's work, with the `progress` to go on from: the current deal, the
    cards left, and the nodes in that layer. Start with zeros. Each layer's sets are added to the
    `trail` if they fit; its first entry says where they would end.
    """
    index, left, count = progress
    cards, work = len(rules.depths), 0
    opening = deals.shape[1] - cards
    while index < len(deals) and work < _NODES_A_CALL:
        deal, strokes = deals[index], max(best[index] - 1, 0)
        latest = max(2 - best[index], 1)  # To beat a win, keep more stock.
        _set_up(scratch, rules, deal, latest)
        if not count:
            left, count = _begin(nodes, deal, cards), 1
        while left and count > 0 and work < _NODES_A_CALL:
            groups, here, total = -(-count // GROUP), first_group(nodes, left), 0
            for node in range(count if trail[0] + count <= len(trail) else 0):
                trail[trail[0] + node] = nodes.sets[here * GROUP + node]
            trail[0] += count
            for group in range(groups):
                kept, short = _examine(
                    scratch, matching, rules, nodes, here, group, opening, strokes
                )
                total += kept
                if count > width:
                    _score_nodes(
                        scratch, matching, rules, nodes, group, (here + group) * ROWS, short
                    )
            cutoff = _find_cutoff(nodes, groups, width) if count > width else 0
            bits = clear_slots(nodes, total)
            count, dropped = _advance(nodes, scratch, rules, left, groups, cutoff, bits)
            is_exact[index] &= not dropped
            left, work = left - (count > 0), work + groups * GROUP
        if left and count > 0:
            break
        best[index] = min(best[index], left if left else 1 - _earliest_win(nodes, count))
        index, count = index + 1, 0
    return index, left, count


@inlined
def _set_up(scratch: Scratch, rules: SolverRules, deal: NDArray[np.int8], latest: int) -> None:
    """Make the tables of a deal, to be played no later than the time `latest`."""
    cards = len(rules.depths)
    for card in range(cards):
        scratch.ranks[card] = deal[card]
    for rank in range(ALL_RANKS):
        fit = count = 0
        for time in range(1, len(deal) - cards + 1):
            scratch.next_fit[rank * _TIMES + time] = fit
            scratch.in_stock[rank * _TIMES + time] = count
            if time >= latest:
                top = deal[len(deal) - time]
                fit = time if rules.accepts[top] >> rank & 1 else fit
                count += top == rank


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
    scratch: Scratch,
    rules: SolverRules,
    left: int,
    groups: int,
    cutoff: int,
    bits: int,
) -> tuple[int, bool]:
    """Make a layer's plays that reach a cutoff. Returns the next's size, and if any was dropped."""
    here, there = first_group(nodes, left), first_group(nodes, left - 1)
    plays = nodes.plays
    found = cleared = dropped = 0
    for group in range(groups):
        for rank in range(ACE, ALL_RANKS):
            times = get(nodes.times, (here + group) * ROWS + rank)
            kept = legal = mask_bits(times != 0)
            if cutoff:
                kept &= mask_bits(_beam_score_at(nodes, group, times) >= cutoff)
            scratch.trying[rank], dropped = kept, dropped | legal ^ kept
        listed, most = 0, found
        for card in range(np.uint64(len(rules.depths))):
            rank, free = scratch.ranks[card], nodes.free[np.uint64(group * MOST_CARDS) + card]
            lanes = free & scratch.trying[np.uint64(rank)]
            plays[listed], plays[listed + 1], plays[listed + 2] = lanes, card, rank
            listed, most = listed + 3 * (lanes != 0), most + count_bits(lanes)
        plays[listed] = 0
        if most >= len(nodes.beam_score):
            return _NO_ROOM, True
        while cleared * GROUP < most:
            clear_group(nodes, there + cleared)
            cleared += 1
        found = make_plays(nodes, here + group, there, found, bits, rules.must_play)
    return found, dropped != 0


@inlined
def _earliest_win(nodes: Nodes, count: int) -> int:
    """The greatest time among the nodes with no card left, which start the first half."""
    earliest = 0
    for at in range(-(-count // GROUP) * ROWS * GROUP):
        earliest = max(earliest, nodes.times[at])
    return earliest


# Which plays a group of nodes should try, and when.


@inlined
def _examine(
    scratch: Scratch,
    matching: Matching,
    rules: SolverRules,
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
    _count_cards(scratch, matching, rules, get(nodes.sets, layer + group))
    _find_exposed(scratch, rules, nodes.free, base)
    _drop_duplicates(scratch, rules, nodes.free, base)
    short = _find_times(scratch, matching, rules, nodes.times, row, opening, strokes)
    return _keep_playable(scratch, rules, nodes, base, row), short


@inlined
def _at_times(tables: NDArray[np.uint8], rank: int, times: Any, opening: int) -> Any:
    """Each lane's entry in a rank's table by time."""
    found = splat(np.uint8(0), GROUP)
    for first in range(0, opening + 1, TABLE_SIZE):
        page = load(tables, rank * _TIMES + first, TABLE_SIZE)
        found = select(times >= first, lookup(page, times & TABLE_SIZE - 1), found)
    return found


@inlined
def _count_cards(scratch: Scratch, matching: Matching, rules: SolverRules, sets: Any) -> None:
    """Note which cards each node has, and how many of each rank."""
    for rank in range(ALL_RANKS):
        put(matching.demand, rank, splat(np.uint8(0), GROUP))
    cards = len(rules.depths)
    for first in range(0, cards, 8):
        byte, bit = convert(sets >> first, np.uint8), splat(np.uint8(1), GROUP)
        for card in range(np.uint64(first), np.uint64(min(first + 8, cards))):
            has, rank = byte & bit != 0, scratch.ranks[card]
            scratch.held[card], bit = mask_bits(has), bit + bit
            others = get(matching.demand, rank)
            put(matching.demand, rank, select(has, others + 1, others))


@inlined
def _find_exposed(
    scratch: Scratch, rules: SolverRules, free: NDArray[np.int64], base: np.uint64
) -> None:
    """For each card, from `base` on in `free`: the nodes that have it, and nothing on it."""
    for card in range(np.uint64(len(rules.depths))):
        free[base + card] = scratch.held[card]
    for pair in range(np.uint64(len(rules.covers))):
        upper, lower = np.uint64(rules.covers[pair, 0]), np.uint64(rules.covers[pair, 1])
        free[base + lower] &= ~scratch.held[upper]


@inlined
def _drop_duplicates(
    scratch: Scratch, rules: SolverRules, free: NDArray[np.int64], base: np.uint64
) -> None:
    """Note the ranks shown, and drop each card that covers nothing and has a duplicate as good."""
    cards, shown, trying = np.uint64(len(rules.depths)), scratch.shown, scratch.trying
    for rank in range(ALL_RANKS):
        shown[rank] = 0
    for card in range(cards):
        shown[np.uint64(scratch.ranks[card])] |= free[base + card] * (rules.depths[card] > 0)
    for rank in range(ALL_RANKS):  # Where plays are forced, to uncover a card may be worse.
        trying[rank] = 0 if rules.must_play else shown[rank]
    for card in range(cards):
        if rules.depths[card] == 0:
            its_rank, exposed = np.uint64(scratch.ranks[card]), free[base + card]
            free[base + card] = exposed & ~trying[its_rank]
            trying[its_rank] |= exposed
            shown[its_rank] |= exposed


@inlined
def _earliest_on_top(times: NDArray[np.uint8], row: int, ranks: int) -> Any:
    """When each node first has one of a set of ranks on its foundation."""
    earliest = splat(np.uint8(0), GROUP)
    for rank in members(ranks):
        earliest = max(earliest, get(times, row + rank))
    return earliest


@inlined
def _find_shortfall(
    scratch: Scratch, matching: Matching, rules: SolverRules, earliest: Any, opening: int
) -> tuple[Any, Any]:
    """Each node's unmatched cards, and its wild ones. This marks the scarce ranks too."""
    for rank in range(ACE, ALL_RANKS):
        in_stock = _at_times(scratch.in_stock, rank, earliest, opening)
        put(matching.supply, rank, get(matching.demand, rank) + in_stock)
    wild, laps = splat(np.uint8(0), GROUP), laps_for(rules.accepts)
    for rank in members(rules.wild):
        wild += get(matching.supply, rank)
    short = unmatched(matching, matching.supply, laps)
    mark_scarce(matching, laps)
    return short, wild


@inlined
def _find_times(
    scratch: Scratch,
    matching: Matching,
    rules: SolverRules,
    times: NDArray[np.uint8],
    row: int,
    opening: int,
    strokes: int,
) -> Any:
    """Turn the times at which ranks are on top, from a `row` on, into the times to play them.

    Only plays that might leave at most `strokes` are kept. Returns each node's shortfall.
    """
    earliest = _earliest_on_top(times, row, (1 << ALL_RANKS) - 1)
    short, wild = _find_shortfall(scratch, matching, rules, earliest, opening)
    allowed, soonest = wild + strokes, splat(np.uint8(0), GROUP)
    for rank in range(ACE, ALL_RANKS):
        at_once = _earliest_on_top(times, row, rules.takers[rank])
        by_drawing = _at_times(scratch.next_fit, rank, earliest, opening)
        is_shown = as_mask(scratch.shown[rank])
        at_once, by_drawing = select(is_shown, at_once, 0), select(is_shown, by_drawing, 0)
        if rules.must_play:  # Even a hopeless play forbids any later one.
            soonest = max(soonest, max(at_once, by_drawing))
        time = max(at_once, select(short <= allowed, by_drawing, 0))
        has_hope = short <= allowed + min(get(matching.scarce, rank), 1)
        put(scratch.playable, rank, select(has_hope, time, 0))
    for rank in range(ACE, ALL_RANKS):
        time = get(scratch.playable, rank)
        put(times, row + rank, select(time >= soonest, time, 0))
    return max(short, wild) - wild


@inlined
def _keep_playable(
    scratch: Scratch, rules: SolverRules, nodes: Nodes, base: np.uint64, row: int
) -> int:
    """Keep only the free cards that have a time to be played, and count them."""
    for rank in range(ALL_RANKS):
        scratch.trying[rank] = mask_bits(get(nodes.times, row + rank) != 0)
    plays = 0
    for card in range(np.uint64(len(rules.depths))):
        nodes.free[base + card] &= scratch.trying[np.uint64(scratch.ranks[card])]
        plays += count_bits(nodes.free[base + card])
    return plays


# The beam.


@inlined
def _score_nodes(
    scratch: Scratch,
    matching: Matching,
    rules: SolverRules,
    nodes: Nodes,
    group: int,
    row: int,
    short: Any,
) -> None:
    """Give beam scores to the current group, whose nodes each have a shortfall of `short`."""
    beam_score = _BASE - convert(short, np.int16) * _PER_UNMATCHED
    beam_score -= convert(unmatched(matching, matching.demand, 1), np.int16) * _PER_RUN_NEEDED
    for card in range(np.uint64(len(rules.depths))):
        burden = rules.depths[card] * _PER_CARD_BENEATH + _PER_COVERING_CARD
        is_covering = as_mask(scratch.held[card] * (rules.depths[card] > 0))
        beam_score = select(is_covering, beam_score - burden, beam_score)
    round_the_corner = min(get(matching.demand, KING), get(matching.demand, ACE))
    neighbours = round_the_corner & get(matching.allowed, 0)
    for rank in range(ACE, KING):
        neighbours += min(get(matching.demand, rank), get(matching.demand, rank + 1))
    shown = earliest = splat(np.uint8(0), GROUP)
    for rank in range(ACE, ALL_RANKS):
        shown += convert(as_mask(scratch.shown[rank]), np.uint8)
        earliest = max(earliest, get(nodes.times, row + rank))
    beam_score += convert(neighbours, np.int16) * _PER_NEIGHBOUR
    put(nodes.beam_score, group, beam_score + convert(shown, np.int16) * _PER_RANK_SHOWN)
    best = select(earliest != 0, _beam_score_at(nodes, group, earliest), 0)
    put(nodes.best_beam_score, group, best)


@inlined
def _beam_score_at(nodes: Nodes, group: int, times: Any) -> Any:
    """The beam score of a play from each node of a group, at its own time."""
    return get(nodes.beam_score, group) + convert(times, np.int16) * _PER_STOCK_CARD


@inlined
def _find_cutoff(nodes: Nodes, groups: int, width: int) -> int:
    """The highest beam score that `width` nodes of a layer reach, or 0 if fewer have any play."""
    cutoff = 0
    for bit in range(_BEAM_SCORE_BITS - 1, -1, -1):
        higher, passing = cutoff | 1 << bit, 0
        for group in range(groups):
            passing += count_bits(mask_bits(get(nodes.best_beam_score, group) >= higher))
        cutoff = higher if passing >= width else cutoff
    return cutoff
