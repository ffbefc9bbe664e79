"""A game as the general solver sees it: cards, and which lies on which.

Cards are numbered in deal order. A deal is a row of ranks: the tableau, with 0 for a card that has
gone, then the foundation, with 0 for none, then the stock. A time is the stock left plus one, so
that greater is earlier and 0 is "never".
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.game.cards import JOKER, NO_CARD
from golfsim.game.games import Game
from golfsim.game.layout import tableau_of
from golfsim.game.position import Position
from golfsim.game.rules import Variant
from golfsim.solver.matching import wild_ranks

ALL_RANKS = JOKER + 1
"""The length of a table by rank, from "no card" to the joker."""
SPREAD = np.uint64(0x9E3779B97F4A7C15)
"""Multiplying by this mixes a key's bits into the highest ones (Fibonacci hashing)."""


class Puzzle(NamedTuple):
    """What all the deals of a variant share."""

    covers: NDArray[np.int64]  # A row for each card that lies on another: the upper, the lower.
    depths: NDArray[np.int64]  # For each card, how many lie beneath it, directly or not.
    accepts: NDArray[np.int64]  # As in `Variant`.
    takers: NDArray[np.int64]  # The same turned round: bit f of `takers[r]` says that f takes r.
    wild: int  # Its `wild_ranks`.
    must_play: bool


@cache
def puzzle_of(variant: Variant) -> Puzzle:
    accepts = np.pad(variant.accepts, (0, ALL_RANKS - len(variant.accepts))).astype(np.int64)
    must_play = variant.must_play and variant.game.stock > 0
    return _puzzle(variant.game.layout.cards, _covers(variant.game), accepts, must_play)


@cache
def backwards(variant: Variant) -> Puzzle:
    """A game with no stock, played from its last card to its first. The same deals can be won.

    The foundation's card joins the tableau, beneath all the others, and any card may start.
    """
    forwards, cards = puzzle_of(variant), variant.game.layout.cards
    covers = [(lower, upper) for upper, lower in _covers(variant.game)]
    accepts = forwards.takers & ~(1 << NO_CARD)
    accepts[NO_CARD] = (1 << ALL_RANKS) - 2
    puzzle = _puzzle(cards + 1, covers, accepts, must_play=False)
    # It is last in any case, so it does not count as beneath a card.
    return puzzle._replace(covers=np.array(covers + [(card, cards) for card in range(cards)]))


def _covers(game: Game) -> list[tuple[int, int]]:
    by_card = enumerate(tableau_of(game.layout).covers)
    return [(upper, lower) for lower, above in by_card for upper in above]


def _puzzle(
    cards: int, covers: list[tuple[int, int]], accepts: NDArray[np.int64], must_play: bool
) -> Puzzle:
    pairs = np.array(sorted(covers), np.int64).reshape(-1, 2)
    beneath = np.zeros((cards, cards), np.bool_)
    beneath[pairs[:, 0], pairs[:, 1]] = True
    for card in range(cards):
        beneath |= np.outer(beneath[:, card], beneath[card])
    depths, ranks = beneath.sum(axis=1, dtype=np.int64), np.arange(ALL_RANKS)
    takers = (accepts >> ranks[:, None] & 1) @ (1 << ranks)
    return Puzzle(pairs, depths, accepts, takers, wild_ranks(accepts.tolist()), must_play)


def opening_deals(ranks: NDArray[np.int8], game: Game) -> NDArray[np.int8]:
    """The deals of rows of the whole pack."""
    deals = ranks[:, : game.dealt]
    if game.foundation == "none":
        deals = np.insert(deals, game.layout.cards, NO_CARD, axis=1)
    return np.ascontiguousarray(deals)


def deal_of(position: Position) -> NDArray[np.int8]:
    ranks = []
    for column, size in zip(position.columns, position.game.layout.sizes, strict=True):
        ranks += [card.rank for card in column] + [NO_CARD] * (size - len(column))
    return np.array(ranks + [card.rank for card in (position.foundation, *position.stock)], np.int8)
