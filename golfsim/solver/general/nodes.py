"""A deal as the general solver holds it: the rules as tables, and the nodes of two layers.

A deal is a row of ranks: the tableau, with 0 for a card that has gone, then the foundation, with 0
for none, then the stock. A time is the stock left plus one, so that greater is earlier and 0 is
"never". A node is a set of cards left, with a bit for each in deal order, and the earliest time at
which each rank lies on the foundation there. Where a play is forced, each rank and time is a node.

    deal   4 5 7 6 | 9 | 4 2      The first node is 0b1111, with a 9 on top at time 3.
                                  To draw the 4 and play the 5 gives 0b1101, with a 5 at time 2.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.jit import inlined
from golfsim.compiler.numba_internals import trailing_zeros
from golfsim.compiler.vector import prefetch, splat
from golfsim.game.cards import JOKER, NO_CARD
from golfsim.game.games import Game
from golfsim.game.layout import tableau_of
from golfsim.game.position import Position
from golfsim.game.rules import Variant
from golfsim.solver.matching import GROUP, put, vectors, wild_ranks

ALL_RANKS = JOKER + 1
"""The length of a table by rank, from "no card" to the joker."""
SPREAD = np.uint64(0x9E3779B97F4A7C15)
"""Multiplying by this mixes a key's bits into the highest ones (Fibonacci hashing)."""


class SolverRules(NamedTuple):
    """What all the deals of a variant share."""

    covers: NDArray[np.int64]  # A row for each card that lies on another: the upper, the lower.
    depths: NDArray[np.int64]  # For each card, how many lie beneath it, directly or not.
    accepts: NDArray[np.int64]  # As in `Variant`.
    takers: NDArray[np.int64]  # The same turned round: bit f of `takers[r]` says that f takes r.
    wild: int  # Its `wild_ranks`.
    must_play: bool


@cache
def solver_rules(variant: Variant) -> SolverRules:
    accepts = np.pad(variant.accepts, (0, ALL_RANKS - len(variant.accepts))).astype(np.int64)
    must_play = variant.must_play and variant.game.stock > 0
    return _rules_from(variant.game.layout.cards, _covers(variant.game), accepts, must_play)


@cache
def backwards(variant: Variant) -> SolverRules:
    """A game with no stock, played from its last card to its first. The same deals can be won.

    The foundation's card joins the tableau, beneath all the others, and any card may start.
    """
    forwards, cards = solver_rules(variant), variant.game.layout.cards
    covers = [(lower, upper) for upper, lower in _covers(variant.game)]
    accepts = forwards.takers & ~(1 << NO_CARD)
    accepts[NO_CARD] = (1 << ALL_RANKS) - 2
    rules = _rules_from(cards + 1, covers, accepts, must_play=False)
    # It is last in any case, so it does not count as beneath a card.
    return rules._replace(covers=np.array(covers + [(card, cards) for card in range(cards)]))


def _covers(game: Game) -> list[tuple[int, int]]:
    by_card = enumerate(tableau_of(game.layout).covers)
    return [(upper, lower) for lower, above in by_card for upper in above]


def _rules_from(
    cards: int, covers: list[tuple[int, int]], accepts: NDArray[np.int64], must_play: bool
) -> SolverRules:
    pairs = np.array(sorted(covers), np.int64).reshape(-1, 2)
    beneath = np.zeros((cards, cards), np.bool_)
    beneath[pairs[:, 0], pairs[:, 1]] = True
    for card in range(cards):
        beneath |= np.outer(beneath[:, card], beneath[card])
    depths, ranks = beneath.sum(axis=1, dtype=np.int64), np.arange(ALL_RANKS)
    takers = (accepts >> ranks[:, None] & 1) @ (1 << ranks)
    return SolverRules(pairs, depths, accepts, takers, wild_ranks(accepts.tolist()), must_play)


def opening_deals(ranks: NDArray[np.int8], game: Game) -> NDArray[np.int8]:
    """The deals of rows of the whole pack."""
    deals = ranks[:, : game.dealt]
    if game.foundation == "none":
        deals = np.insert(deals, game.layout.cards, NO_CARD, axis=1)
    return np.ascontiguousarray(deals)


def deal_of(position: Position) -> NDArray[np.int8]:
    """In a game of pairs, the whole waste stands where the foundation would."""
    ranks = []
    for column, size in zip(position.columns, position.game.layout.sizes, strict=True):
        ranks += [card.rank for card in column] + [NO_CARD] * (size - len(column))
    faced = position.pile(len(position.columns)) if position.game.pairs else (position.foundation,)
    return np.array(ranks + [card.rank for card in faced + position.stock], np.int8)


MOST_CARDS = 64
ROWS = ALL_RANKS + 1  # Of a group's times. A power of two is quicker to multiply by.
NODE_BYTES = 2 * (8 + ROWS) + MOST_CARDS // 8 + 2 * 2 + 4 * 4
_ONE, _BYTE, _LOW_BYTE = np.uint64(1), np.uint64(8), np.uint64(255)
_CACHED_BITS = 15  # A table no larger stays in the processor's cache, with its nodes.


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
        vectors(2 * groups * ROWS),
        np.zeros(groups * MOST_CARDS, np.int64),
        vectors(groups, np.int16),
        vectors(groups, np.int16),
        vectors(1 << (2 * groups - 1).bit_length(), np.uint32),
        np.zeros(3 * (MOST_CARDS + 1), np.uint64),
        np.zeros((GROUP * MOST_CARDS, 2), np.uint64),
    )


@inlined
def first_group(nodes: Nodes, left: int) -> int:
    """Where the layer with so many cards left starts."""
    return left % 2 * (len(nodes.beam_score) // GROUP)


@inlined
def clear_group(nodes: Nodes, group: int) -> None:
    for rank in range(ROWS):
        put(nodes.times, group * ROWS + rank, splat(np.uint8(0), GROUP))


@inlined
def clear_slots(nodes: Nodes, plays: int) -> int:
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
def make_plays(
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
    return (node - lane) * np.uint64(ROWS) + rank * np.uint64(GROUP) + lane


@inlined
def _node_at(slots: NDArray[np.uint32], address: np.uint64, if_empty: np.uint64) -> np.uint64:
    return min(np.uint64(slots[address]) - _ONE, if_empty)
