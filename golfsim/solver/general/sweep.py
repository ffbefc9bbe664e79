"""One sweep of each of many deals of any game, for its score. docs/solver.md has the proofs.

A node is a set of cards left, with a bit for each in deal order, and the earliest time at which
each rank lies on the foundation there. Where a play is forced, each rank and time is a node.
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
from golfsim.compiler.numba_internals import trailing_zeros
from golfsim.compiler.vector import (
    TABLE_SIZE,
    convert,
    load,
    lookup,
    mask_bits,
    prefetch,
    select,
    splat,
)
from golfsim.game.cards import ACE
from golfsim.game.deals.block import Deals
from golfsim.solver.general.tables import ALL_RANKS, SPREAD, SolverRules
from golfsim.solver.matching import (
    GROUP,
    Matching,
    get,
    laps_for,
    mark_scarce,
    neighbours,
    new_matching,
    put,
    unmatched,
    vectors,
)

MOST_CARDS = 64
_ROWS = ALL_RANKS + 1  # Of a group's times. A power of two is quicker to multiply by.
NODE_BYTES = 2 * (8 + _ROWS) + MOST_CARDS // 8 + 2 * 2 + 4 * 4
_ONE, _BYTE, _LOW_BYTE = np.uint64(1), np.uint64(8), np.uint64(255)
_CACHED_BITS = 15  # A table no larger stays in the processor's cache, with its nodes.
_TIMES = 7 * TABLE_SIZE  # More than any stock has.

# The weights of a beam score, fitted across the built-in games. They change only the time taken.
_PER_STOCK_CARD, _PER_NEIGHBOUR, _PER_RANK_SHOWN = 29, 16, 5
_PER_UNMATCHED, _PER_RUN_NEEDED, _PER_CARD_BENEATH, _PER_COVERING_CARD = 26, 10, 5, 8
_BASE, _BEAM_SCORE_BITS = 2**14, 15  # It is positive, and fits in these bits.

_NODES_A_CALL = 2**21
_NO_ROOM = -1


class Nodes(NamedTuple):
    """Room for two layers. An even number of cards left has the first half, an odd the second."""

    sets: NDArray[np.uint64]
    times: NDArray[np.uint8]  # By group, then rank. Once examined: when that rank can be played.
    # The rest serve one layer at a time.
    free: NDArray[np.int64]  # By group, then card: a bit for each node that may try the card.
    beam_score: NDArray[np.int16]  # Of each node, apart from the time.
    best_beam_score: NDArray[np.int16]  # Of its earliest play.
    slots: NDArray[np.uint32]  # The hash table: a node's number plus one, or 0.
    plays: NDArray[np.uint64]  # Of one group: a bit for each node, a card, its rank; and so on.
    steps: NDArray[np.uint64]  # One by one: the set left; address << 16 | rank << 8 | time.


def new_nodes(room: int) -> Nodes:
    """Memory for layers of up to `room` nodes. The system supplies only what is touched."""
    groups = max(room // GROUP, 1)
    return Nodes(
        vectors(2 * groups, np.uint64),
        vectors(2 * groups * _ROWS),
        np.zeros(groups * MOST_CARDS, np.int64),
        vectors(groups, np.int16),
        vectors(groups, np.int16),
        vectors(1 << (2 * groups - 1).bit_length(), np.uint32),
        np.zeros(3 * (MOST_CARDS + 1), np.uint64),
        np.zeros((GROUP * MOST_CARDS, 2), np.uint64),
    )


class Scratch(NamedTuple):
    """The rules, tables for the current deal, and notes on the current group."""

    rules: SolverRules
    matching: Matching
    ranks: NDArray[np.int64]  # Of each card.
    next_fit: NDArray[np.uint8]  # By rank, then time: the time of the next draw that it plays on.
    in_stock: NDArray[np.uint8]  # By rank, then time: its cards in the usable stock.
    held: NDArray[np.int64]  # For each card, the nodes that have it.
    shown: NDArray[np.int64]  # For each rank, the nodes where it is exposed.
    trying: NDArray[np.int64]  # For each rank, the nodes that try it, as far as a step has got.
    playable: NDArray[np.uint8]  # For each rank, a vector: when it can be played.


def new_scratch(rules: SolverRules) -> Scratch:
    ranks, held = np.zeros((2, len(rules.depths)), np.int64)
    next_fit, in_stock = np.zeros((2, ALL_RANKS * _TIMES), np.uint8)
    shown, trying = np.zeros((2, ALL_RANKS), np.int64)
    matching, playable = new_matching(rules.accepts), vectors(ALL_RANKS)
    return Scratch(rules, matching, ranks, next_fit, in_stock, held, shown, trying, playable)


@kernel
def sweep(
    nodes: Nodes,
    scratch: Scratch,
    deals: Deals,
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
    cards, work = len(scratch.ranks), 0
    opening = deals.shape[1] - cards
    while index < len(deals) and work < _NODES_A_CALL:
        deal, strokes = deals[index], max(best[index] - 1, 0)
        latest = max(2 - best[index], 1)  # To beat a win, keep more stock.
        _set_up(scratch, deal, latest)
        if not count:
            left, count = _begin(nodes, deal, cards), 1
        while left and count > 0 and work < _NODES_A_CALL:
            groups, here, total = -(-count // GROUP), _first_group(nodes, left), 0
            for node in range(count if trail[0] + count <= len(trail) else 0):
                trail[trail[0] + node] = nodes.sets[here * GROUP + node]
            trail[0] += count
            for group in range(groups):
                kept, short = _examine(scratch, nodes, here, group, opening, strokes)
                total += kept
                if count > width:
                    _score_nodes(scratch, nodes, group, (here + group) * _ROWS, short)
            cutoff = _find_cutoff(nodes, groups, width) if count > width else 0
            bits = _clear_slots(nodes, total)
            count, dropped = _advance(nodes, scratch, left, groups, cutoff, bits)
            is_exact[index] &= not dropped
            left, work = left - (count > 0), work + groups * GROUP
        if left and count > 0:
            break
        best[index] = min(best[index], left if left else 1 - _earliest_win(nodes, count))
        index, count = index + 1, 0
    return index, left, count


@inlined
def _set_up(scratch: Scratch, deal: Deals, latest: int) -> None:
    """Make the tables of a deal, to be played no later than the time `latest`."""
    cards = len(scratch.ranks)
    for card in range(cards):
        scratch.ranks[card] = deal[card]
    for rank in range(ALL_RANKS):
        fit = count = 0
        for time in range(1, len(deal) - cards + 1):
            scratch.next_fit[rank * _TIMES + time] = fit
            scratch.in_stock[rank * _TIMES + time] = count
            if time >= latest:
                top = deal[len(deal) - time]
                fit = time if scratch.rules.accepts[top] >> rank & 1 else fit
                count += top == rank


@inlined
def _begin(nodes: Nodes, deal: Deals, cards: int) -> int:
    """Make the first layer, and return how many cards it has left."""
    held = np.int64(0)
    for card in range(cards):
        held |= np.int64(deal[card] != 0) << card
    left = count_bits(held)
    group = _first_group(nodes, left)
    _clear_group(nodes, group)
    nodes.sets[group * GROUP] = held
    nodes.times[(group * _ROWS + deal[cards]) * GROUP] = len(deal) - cards
    return left


@inlined
def _advance(
    nodes: Nodes, scratch: Scratch, left: int, groups: int, cutoff: int, bits: int
) -> tuple[int, bool]:
    """Make a layer's plays that reach a cutoff. Returns the next's size, and if any was dropped."""
    here, there = _first_group(nodes, left), _first_group(nodes, left - 1)
    plays = nodes.plays
    found = cleared = dropped = 0
    for group in range(groups):
        for rank in range(ACE, ALL_RANKS):
            times = get(nodes.times, (here + group) * _ROWS + rank)
            kept = legal = mask_bits(times != 0)
            if cutoff:
                kept &= mask_bits(_beam_score_at(nodes, group, times) >= cutoff)
            scratch.trying[rank], dropped = kept, dropped | legal ^ kept
        listed, most = 0, found
        for card in range(np.uint64(len(scratch.ranks))):
            rank, free = scratch.ranks[card], nodes.free[np.uint64(group * MOST_CARDS) + card]
            lanes = free & scratch.trying[np.uint64(rank)]
            plays[listed], plays[listed + 1], plays[listed + 2] = lanes, card, rank
            listed, most = listed + 3 * (lanes != 0), most + count_bits(lanes)
        plays[listed] = 0
        if most >= len(nodes.beam_score):
            return _NO_ROOM, True
        while cleared * GROUP < most:
            _clear_group(nodes, there + cleared)
            cleared += 1
        found = _make_plays(nodes, here + group, there, found, bits, scratch.rules.must_play)
    return found, dropped != 0


@inlined
def _earliest_win(nodes: Nodes, count: int) -> int:
    """The greatest time among the nodes with no card left, which start the first half."""
    earliest = 0
    for at in range(-(-count // GROUP) * _ROWS * GROUP):
        earliest = max(earliest, nodes.times[at])
    return earliest


# The layers.


@inlined
def _first_group(nodes: Nodes, left: int) -> int:
    """Where the layer with so many cards left starts."""
    return left % 2 * (len(nodes.beam_score) // GROUP)


@inlined
def _clear_group(nodes: Nodes, group: int) -> None:
    for rank in range(_ROWS):
        put(nodes.times, group * _ROWS + rank, splat(np.uint8(0), GROUP))


@inlined
def _clear_slots(nodes: Nodes, plays: int) -> int:
    """Empty enough of the table for some plays, and return how many bits an address has."""
    bits = 6
    while 1 << bits < min(2 * plays, len(nodes.slots)):
        bits += 1
    for group in range((1 << bits) // GROUP):
        put(nodes.slots, group, splat(np.uint32(0), GROUP))
    return bits


@inlined
def _list_steps(nodes: Nodes, group: int, bits: int, must_play: bool) -> np.uint64:
    sets, times, plays, steps = nodes.sets, nodes.times, nodes.plays, nodes.steps
    here, index, listed = np.uint64(group * GROUP), np.uint64(0), np.uint64(0)
    while plays[index]:
        lanes, card, rank = plays[index], plays[index + _ONE], plays[index + _ONE + _ONE]
        index += np.uint64(3)
        while lanes:
            parent, lanes = here + trailing_zeros(lanes), lanes & lanes - _ONE
            key, time = np.uint64(sets[parent] ^ _ONE << card), times[_time_index(parent, rank)]
            note = rank << _BYTE | np.uint64(time)
            address = (key + note * SPREAD * np.uint64(must_play)) * SPREAD >> np.uint64(64 - bits)
            prefetch(nodes.slots, address)
            steps[listed, 0], steps[listed, 1] = key, address << _BYTE << _BYTE | note
            listed += _ONE
    return listed


@inlined
def _step(nodes: Nodes, index: int) -> tuple[np.uint64, np.uint64, np.uint64]:
    note = nodes.steps[index, 1]
    return note >> _BYTE >> _BYTE, note >> _BYTE & _LOW_BYTE, note & _LOW_BYTE


@inlined
def _make_plays(
    nodes: Nodes, group: int, next_group: int, found: int, bits: int, must_play: bool
) -> int:
    """Add a group's plays to the `found` nodes of the next layer, and return their new number.

    These are the hottest loops. Memory is asked for before it is needed, branches are avoided, and
    unsigned indexes spare numba's tests.
    """
    sets, times, slots = nodes.sets, nodes.times, nodes.slots
    there, count = np.uint64(next_group * GROUP), np.uint64(found)
    listed = _list_steps(nodes, group, bits, must_play)
    for index in range(listed if bits > _CACHED_BITS else np.uint64(0)):
        address, rank, _ = _step(nodes, index)
        node = there + _node_at(slots, address, count)
        prefetch(sets, node)
        prefetch(times, _time_index(node, rank))
    for index in range(listed):
        key, (address, rank, time) = nodes.steps[index, 0], _step(nodes, index)
        sets[there + count] = key  # So an empty slot leads to a match, with no branch.
        node = _node_at(slots, address, count)
        while sets[there + node] != key or (
            must_play and (times[_time_index(there + node, rank)] != time) & (node < count)
        ):
            address = address + _ONE & np.uint64((1 << bits) - 1)
            node = _node_at(slots, address, count)
        at = _time_index(there + node, rank)
        slots[address], times[at] = node + _ONE, max(times[at], time)
        count += np.uint64(node == count)
    return np.int64(count).item()


@inlined
def _time_index(node: np.uint64, rank: np.uint64) -> np.uint64:
    lane = node % np.uint64(GROUP)
    return (node - lane) * np.uint64(_ROWS) + rank * np.uint64(GROUP) + lane


@inlined
def _node_at(slots: NDArray[np.uint32], address: np.uint64, if_empty: np.uint64) -> np.uint64:
    return min(np.uint64(slots[address]) - _ONE, if_empty)


# Which plays a group of nodes should try, and when.


@inlined
def _examine(
    scratch: Scratch, nodes: Nodes, layer: int, group: int, opening: int, strokes: int
) -> tuple[int, Any]:
    """Fill in `nodes.free` and `nodes.times` for one group of the layer that starts at `layer`.

    Returns how many plays might leave at most `strokes`, and each node's shortfall.
    """
    base, row = np.uint64(group * MOST_CARDS), (layer + group) * _ROWS
    _count_cards(scratch, get(nodes.sets, layer + group))
    _find_exposed(scratch, nodes.free, base)
    _drop_duplicates(scratch, nodes.free, base)
    short = _find_times(scratch, nodes.times, row, opening, strokes)
    return _keep_playable(scratch, nodes, base, row), short


@inlined
def _at_times(tables: NDArray[np.uint8], rank: int, times: Any, opening: int) -> Any:
    """Each lane's entry in a rank's table by time."""
    found = splat(np.uint8(0), GROUP)
    for first in range(0, opening + 1, TABLE_SIZE):
        page = load(tables, rank * _TIMES + first, TABLE_SIZE)
        found = select(times >= first, lookup(page, times & TABLE_SIZE - 1), found)
    return found


@inlined
def _count_cards(scratch: Scratch, sets: Any) -> None:
    """Note which cards each node has, and how many of each rank."""
    cards, demand = len(scratch.ranks), scratch.matching.demand
    for rank in range(ALL_RANKS):
        put(demand, rank, splat(np.uint8(0), GROUP))
    for first in range(0, cards, 8):
        byte, bit = convert(sets >> first, np.uint8), splat(np.uint8(1), GROUP)
        for card in range(np.uint64(first), np.uint64(min(first + 8, cards))):
            has, rank = byte & bit != 0, scratch.ranks[card]
            scratch.held[card], bit = mask_bits(has), bit + bit
            others = get(demand, rank)
            put(demand, rank, select(has, others + 1, others))


@inlined
def _find_exposed(scratch: Scratch, free: NDArray[np.int64], base: np.uint64) -> None:
    """For each card, from `base` on in `free`: the nodes that have it, and nothing on it."""
    for card in range(np.uint64(len(scratch.ranks))):
        free[base + card] = scratch.held[card]
    covers = scratch.rules.covers
    for pair in range(np.uint64(len(covers))):
        upper, lower = np.uint64(covers[pair, 0]), np.uint64(covers[pair, 1])
        free[base + lower] &= ~scratch.held[upper]


@inlined
def _drop_duplicates(scratch: Scratch, free: NDArray[np.int64], base: np.uint64) -> None:
    """Note the ranks shown, and drop each card that covers nothing and has a duplicate as good."""
    depths, shown, trying = scratch.rules.depths, scratch.shown, scratch.trying
    for rank in range(ALL_RANKS):
        shown[rank] = 0
    for card in range(np.uint64(len(depths))):
        shown[np.uint64(scratch.ranks[card])] |= free[base + card] * (depths[card] > 0)
    for rank in range(ALL_RANKS):  # Where plays are forced, to uncover a card may be worse.
        trying[rank] = 0 if scratch.rules.must_play else shown[rank]
    for card in range(np.uint64(len(depths))):
        if depths[card] == 0:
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
def _find_shortfall(scratch: Scratch, earliest: Any, opening: int) -> tuple[Any, Any]:
    """Each node's unmatched cards, and its wild ones. This marks the scarce ranks too."""
    matching = scratch.matching
    for rank in range(ACE, ALL_RANKS):
        in_stock = _at_times(scratch.in_stock, rank, earliest, opening)
        put(matching.supply, rank, get(matching.demand, rank) + in_stock)
    wild, laps = splat(np.uint8(0), GROUP), laps_for(scratch.rules.accepts)
    for rank in members(scratch.rules.wild):
        wild += get(matching.supply, rank)
    short = unmatched(matching, matching.supply, laps)
    mark_scarce(matching, laps)
    return short, wild


@inlined
def _find_times(
    scratch: Scratch, times: NDArray[np.uint8], row: int, opening: int, strokes: int
) -> Any:
    """Turn the times at which ranks are on top, from a `row` on, into the times to play them.

    Only plays that might leave at most `strokes` are kept. Returns each node's shortfall.
    """
    earliest = _earliest_on_top(times, row, (1 << ALL_RANKS) - 1)
    short, wild = _find_shortfall(scratch, earliest, opening)
    allowed, soonest = wild + strokes, splat(np.uint8(0), GROUP)
    for rank in range(ACE, ALL_RANKS):
        at_once = _earliest_on_top(times, row, scratch.rules.takers[rank])
        by_drawing = _at_times(scratch.next_fit, rank, earliest, opening)
        is_shown = as_mask(scratch.shown[rank])
        at_once, by_drawing = select(is_shown, at_once, 0), select(is_shown, by_drawing, 0)
        if scratch.rules.must_play:  # Even a hopeless play forbids any later one.
            soonest = max(soonest, max(at_once, by_drawing))
        time = max(at_once, select(short <= allowed, by_drawing, 0))
        has_hope = short <= allowed + min(get(scratch.matching.scarce, rank), 1)
        put(scratch.playable, rank, select(has_hope, time, 0))
    for rank in range(ACE, ALL_RANKS):
        time = get(scratch.playable, rank)
        put(times, row + rank, select(time >= soonest, time, 0))
    return max(short, wild) - wild


@inlined
def _keep_playable(scratch: Scratch, nodes: Nodes, base: np.uint64, row: int) -> int:
    """Keep only the free cards that have a time to be played, and count them."""
    for rank in range(ALL_RANKS):
        scratch.trying[rank] = mask_bits(get(nodes.times, row + rank) != 0)
    plays = 0
    for card in range(np.uint64(len(scratch.ranks))):
        nodes.free[base + card] &= scratch.trying[np.uint64(scratch.ranks[card])]
        plays += count_bits(nodes.free[base + card])
    return plays


# The beam.


@inlined
def _score_nodes(scratch: Scratch, nodes: Nodes, group: int, row: int, short: Any) -> None:
    """Give beam scores to the current group, whose nodes each have a shortfall of `short`."""
    matching, depths = scratch.matching, scratch.rules.depths
    beam_score = _BASE - convert(short, np.int16) * _PER_UNMATCHED
    beam_score -= convert(unmatched(matching, matching.demand, 1), np.int16) * _PER_RUN_NEEDED
    for card in range(np.uint64(len(scratch.ranks))):
        burden = depths[card] * _PER_CARD_BENEATH + _PER_COVERING_CARD
        is_covering = as_mask(scratch.held[card] * (depths[card] > 0))
        beam_score = select(is_covering, beam_score - burden, beam_score)
    shown = earliest = splat(np.uint8(0), GROUP)
    for rank in range(ACE, ALL_RANKS):
        shown += convert(as_mask(scratch.shown[rank]), np.uint8)
        earliest = max(earliest, get(nodes.times, row + rank))
    beam_score += convert(neighbours(matching), np.int16) * _PER_NEIGHBOUR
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
