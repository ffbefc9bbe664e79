"""The rules and deals of any game, as the general solver holds them.

A deal is a row of ranks: the tableau, with 0 for a card that has gone, then the foundation, with 0
for none, then the stock. A time is the stock left plus one, so that greater is earlier and 0 is
"never". With two columns of two, the deal 4 5 7 6 | 9 | 4 2 opens with a 9 on top at time 3.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.game.cards import JOKER, NO_CARD
from golfsim.game.deals.block import Deals
from golfsim.game.games import Game
from golfsim.game.layout import tableau_of
from golfsim.game.position import Position
from golfsim.game.rules import Variant
from golfsim.solver.matching import wild_ranks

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
    tableau, ranks = tableau_of(variant.game.layout), np.arange(ALL_RANKS)
    covers = [(upper, lower) for lower, above in enumerate(tableau.covers) for upper in above]
    depths = [sum(card in each for each in tableau.over) for card in range(len(tableau.over))]
    accepts = np.pad(variant.accepts, (0, ALL_RANKS - len(variant.accepts)))
    takers = (accepts >> ranks[:, None] & 1) @ (1 << ranks)
    pairs, wild = np.array(sorted(covers), np.int64).reshape(-1, 2), wild_ranks(variant.accepts)
    must_play = variant.must_play and variant.game.stock > 0
    return SolverRules(pairs, np.array(depths), accepts, takers, wild, must_play)


@cache
def backwards(variant: Variant) -> SolverRules:
    """A game with no stock, played from its last card to its first. The same deals can be won.

    The foundation's card joins the tableau, beneath all the others, and any card may start.
    It is last in any case, so it does not count as beneath a card.
    """
    forwards, over = solver_rules(variant), tableau_of(variant.game.layout).over
    covers = np.vstack([forwards.covers[:, ::-1], [(card, len(over)) for card in range(len(over))]])
    depths = np.array([*map(len, over), 0])
    accepts, takers = forwards.takers & ~(1 << NO_CARD), forwards.accepts | 1 << NO_CARD
    accepts[NO_CARD], takers[NO_CARD] = (1 << ALL_RANKS) - 2, 0
    return SolverRules(covers, depths, accepts, takers, wild_ranks(accepts.tolist()), False)


def opening_deals(ranks: Deals, game: Game) -> Deals:
    """The deals of rows of the whole pack."""
    deals = ranks[:, : game.dealt]
    if game.foundation == "none":
        deals = np.insert(deals, game.layout.cards, NO_CARD, axis=1)
    return np.ascontiguousarray(deals)


def deal_of(position: Position) -> Deals:
    """In a game of pairs, the whole waste stands where the foundation would."""
    ranks = []
    for column, size in zip(position.columns, position.game.layout.sizes, strict=True):
        ranks += [card.rank for card in column] + [NO_CARD] * (size - len(column))
    faced = position.pile(len(position.columns)) if position.game.pairs else (position.foundation,)
    return np.array(ranks + [card.rank for card in faced + position.stock], np.int8)
