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

from golfsim.game.cards import NO_CARD, RANKS
from golfsim.game.position import Position
from golfsim.game.rules import COLUMNS, Variant
from golfsim.kernels.jit import inlined

PACK_CARDS = 3
PACK_HANDS = 2**PACK_CARDS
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
    after_draw: NDArray[np.uint16]  # [pack, later kind]: the pack that is left, or `packs`.
    packs: int
    width: int  # The bytes in a set of hands.
    orders: int  # Of the last hand.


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
    padding = -packs % CHUNK
    held = np.arange(packs * PACK_HANDS) // strides[:, None] % (counts[:, None] + 1)
    holds, lacks = (
        np.pad(np.packbits(hands, axis=1, bitorder="little"), ((0, 0), (0, padding)))
        for hands in (held > 0, held < counts[:, None])
    )
    left = np.arange(packs) - strides[PACK_CARDS:, None] // PACK_HANDS
    fitting = np.array(variant.accepts)[ranks] >> np.arange(RANKS + 1)[:, None] & 1
    return Hands(
        ranks=ranks.astype(np.uint8),
        counts=counts,
        strides=strides,
        accepting=fitting @ (1 << np.arange(len(ranks))),
        holds=holds,
        lacks=lacks,
        after_draw=np.where(holds[PACK_CARDS:, :packs], left, packs).T.astype(np.uint16, order="C"),
        packs=packs,
        width=packs + padding,
        orders=factorial(counts.sum()) // prod(map(factorial, counts)),
    )


@inlined
def exposed_ranks(rows: Rows, row: int) -> int:
    """Bit r is set if a column shows rank r."""
    ranks = 0
    for column in range(COLUMNS):
        ranks |= 1 << rows.exposed[column, row]
    return ranks


@inlined
def fits(rows: Rows, rank: int, top: int) -> bool:
    return rows.accepts[top] >> rank & 1 == 1


@inlined
def may_draw(rows: Rows, exposed: int, top: int) -> bool:
    return not (rows.must_play & (rows.accepts[top] & exposed != 0))
