"""Numbers for the states of a game: a row for the columns' heights, a hand for the unseen cards.

Both are mixed-radix numbers, so a move subtracts a fixed stride, and the position being solved has
the last row and the last hand. Eight consecutive hands are a pack: they differ only in three
single cards, and are worked on together, as the bits of a byte or the lanes of a vector.
"""

from collections import Counter
from math import factorial, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.jit import inlined
from golfsim.compiler.vector import aligned_zeros
from golfsim.game.cards import NO_CARD, RANKS
from golfsim.game.position import Position
from golfsim.game.rules import Variant

COLUMNS, COLUMN_HEIGHT, STOCK_SIZE = 7, 5, 16
PACK_CARDS = 3
PACK_HANDS = 2**PACK_CARDS
MOST_LATER_KINDS = RANKS - PACK_CARDS
CHUNK = 64
"""Packs whose bytes are read at once. Sets of hands are padded to a multiple of it."""

START = COLUMNS
"""The foundation card counts as played from an extra column, just before the last row."""


class Rows(NamedTuple):
    """Every combination of the columns' heights. Row 0 has no cards."""

    strides: NDArray[np.int64]  # [column]
    exposed: NDArray[np.uint8]  # [column, row]: the rank on top, if any.
    played: NDArray[np.uint8]  # [column, row]: the rank that last left the column, if any.
    payoff: NDArray[np.uint8]  # [row]: the worth of ending the game there.
    accepts: NDArray[np.int64]
    must_play: bool


class Hands(NamedTuple):
    """Every part of the stock that may yet be unseen, as a count of each kind of card."""

    ranks: NDArray[np.uint8]  # [kind]. The first `PACK_CARDS` kinds are single cards.
    counts: NDArray[np.int64]  # [kind]
    strides: NDArray[np.int64]  # [kind]
    accepting: NDArray[np.int64]  # [rank]: bit k says that it plays on kind k.
    holds: NDArray[np.uint8]  # [kind, pack]: the hands that have one of the kind.
    lacks: NDArray[np.uint8]  # [kind, pack]: the hands from which one has been drawn.
    # A pack's level is how many cards of the later kinds it holds. Values are found by level.
    turns: NDArray[np.uint16]  # [pack]: its index in that order.
    level_bounds: NDArray[np.int64]  # [level]: its first turn, and the end of the level before.
    after_draw: NDArray[np.uint16]  # [turn, later kind]: the turn of what is left, or `packs`.
    all_ranks: int  # Bit r says that some kind has rank r.
    packs: int
    width: int  # The bytes in a set of hands.


class State(NamedTuple):
    """Where a position's values are found, and the orders of its hand that they are summed over."""

    row: int
    turn: int
    lane: int
    orders: int


def number_rows(position: Position, variant: Variant, payoffs: NDArray[np.uint8]) -> Rows:
    """`payoffs[n]` is the worth of ending with n cards in the columns."""
    sizes = [len(column) + 1 for column in position.columns]
    strides = [prod(sizes[:column]) for column in range(COLUMNS)]
    exposed, played = np.zeros((2, COLUMNS + 1, prod(sizes)), np.uint8)
    cards_left = np.zeros(prod(sizes), np.uint8)
    for column, cards in enumerate(position.columns):
        ranks = [NO_CARD, *(card.rank for card in cards), NO_CARD]
        for table, by_height in (
            (exposed[column], ranks[:-1]),
            (played[column], ranks[1:]),
            (cards_left, range(sizes[column])),
        ):
            period = np.array(by_height, np.uint8).repeat(strides[column])
            table += np.tile(period, len(table) // len(period))
    played[START, -1] = position.foundation.rank
    accepts = np.array(variant.accepts, np.int64)
    return Rows(
        np.array([*strides, 0]), exposed, played, payoffs[cards_left], accepts, variant.must_play
    )


def _kinds(position: Position, variant: Variant) -> list[tuple[int, int]]:
    """The rank and count of each kind. Cards on which nothing can ever play are left out."""
    in_columns = sum({1 << card.rank for column in position.columns for card in column})
    useful = Counter(c.rank for c in position.stock if variant.accepts[c.rank] & in_columns)
    singles = []
    for _ in range(PACK_CARDS):
        # Telling a card from others of its rank, or adding a useless one, changes no odds.
        rank = min(sorted(useful), key=useful.__getitem__, default=NO_CARD)
        useful -= Counter([rank])
        singles.append((rank, 1))
    return singles + sorted(useful.items(), key=lambda kind: kind[::-1])


def number_hands(position: Position, variant: Variant) -> Hands:
    ranks, counts = np.array(_kinds(position, variant)).T.copy()
    strides = np.cumprod([1, *(counts[:-1] + 1)])
    packs = int(np.prod(counts + 1)) // PACK_HANDS
    width = packs + -packs % CHUNK
    held = np.arange(packs * PACK_HANDS) // strides[:, None] % (counts[:, None] + 1)
    holds, lacks = aligned_zeros(2 * len(ranks) * width, np.uint8).reshape(2, -1, width)
    holds[:, :packs] = np.packbits(held > 0, axis=1, bitorder="little")
    lacks[:, :packs] = np.packbits(held < counts[:, None], axis=1, bitorder="little")
    levels = held[:, ::PACK_HANDS].sum(axis=0)
    turns = levels.argsort(kind="stable").argsort()
    left = turns[np.arange(packs) - strides[PACK_CARDS:, None] // PACK_HANDS]
    after_draw = np.full((packs, MOST_LATER_KINDS), packs, np.uint16)
    after_draw[turns, : len(left)] = np.where(holds[PACK_CARDS:, :packs], left, packs).T
    fitting = np.array(variant.accepts)[ranks] >> np.arange(RANKS + 1)[:, None] & 1
    return Hands(
        ranks=ranks.astype(np.uint8),
        counts=counts,
        strides=strides,
        accepting=fitting @ (1 << np.arange(len(ranks))),
        holds=holds,
        lacks=lacks,
        turns=turns.astype(np.uint16),
        level_bounds=np.cumsum([0, *np.bincount(levels)]),
        after_draw=after_draw.ravel(),
        all_ranks=sum({1 << rank for rank in ranks.tolist()}),
        packs=packs,
        width=width,
    )


def number_state(rows: Rows, hands: Hands, start: Position, position: Position) -> State:
    """The numbers of a position that play has led to from the one that is being solved."""
    drawn = Counter(c.rank for c in start.stock) - Counter(c.rank for c in position.stock)
    held = []
    for rank, count in zip(hands.ranks.tolist(), hands.counts.tolist(), strict=True):
        held.append(max(count - drawn[rank], 0))
        drawn[rank] -= count - held[-1]
    row = rows.strides[:COLUMNS] @ [len(column) for column in position.columns]
    orders = factorial(sum(held)) // prod(map(factorial, held))
    pack, lane = divmod(int(hands.strides @ held), PACK_HANDS)
    return State(int(row), int(hands.turns[pack]), lane, orders)


@inlined
def exposed_ranks(rows: Rows, row: int) -> int:
    """Bit r is set if a column shows rank r."""
    ranks = 0
    for column in range(COLUMNS):
        ranks |= 1 << rows.exposed[column, np.uint64(row)]
    return ranks


@inlined
def fits(rows: Rows, rank: int, top: int) -> bool:
    return rows.accepts[np.uint64(top)] >> rank & 1 == 1


@inlined
def may_draw(rows: Rows, exposed: int, top: int) -> bool:
    return not (rows.must_play & (rows.accepts[top] & exposed != 0))
