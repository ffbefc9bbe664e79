"""What can be counted in a deal before a card is played. Each measure takes a whole block."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from golfsim.game.cards import ACE, JOKER, KING, NO_CARD, QUEEN
from golfsim.game.deals.block import Block
from golfsim.game.games import Game
from golfsim.game.layout import tableau_of
from golfsim.game.rules import Variant
from golfsim.players.built_in.tips import longest_run

Numbers: TypeAlias = NDArray[Any]
DEALS_AT_ONCE = 8192


class DealtCards:
    """A block's cards, with a row for each card of the deal and a column for each deal."""

    def __init__(self, block: Block, variant: Variant) -> None:
        game = variant.game
        self.block, self.variant, self.tableau = block, variant, tableau_of(game.layout)
        ranks = block.lanes.transpose(1, 0, 2).reshape(len(game.pack), -1)[:, : block.count]
        self.laid_out, self.stock = ranks[: game.layout.cards], ranks[game.stock_start : game.dealt]
        is_empty = game.foundation == "none"
        self.foundation = np.full(block.count, NO_CARD) if is_empty else ranks[game.layout.cards]
        self.depths = np.array(self.tableau.depths)
        self.exposed = self.laid_out[self.depths == 0]
        self.accepts = np.array(variant.accepts, np.int16)

    def fits(self, ranks: Numbers, on: Numbers) -> Numbers:
        return self.accepts[on] >> ranks & 1

    def entries(self) -> Numbers:
        """A bit for each rank that can start a run."""
        return np.bitwise_or.reduce(self.accepts[np.vstack([self.foundation, self.stock])])

    def stacked(self) -> tuple[Numbers, Numbers]:
        """The lower and the upper card of every pair that touch."""
        covers = self.tableau.covers
        lower = [card for card, above in enumerate(covers) for _ in above]
        return self.laid_out[lower], self.laid_out[[card for above in covers for card in above]]

    @cached_property
    def counts(self) -> Numbers:
        """Row r counts the tableau's cards of rank r."""
        ranks = range(len(self.accepts))
        return np.array([(self.laid_out == rank).sum(0, np.int16) for rank in ranks])

    def depth_of(self, rank: int) -> Numbers:
        return ((self.laid_out == rank) * self.depths.astype(np.int16)[:, None]).sum(0)


def _exposed_ranks(cards: DealtCards) -> Numbers:
    return 1 + (np.diff(np.sort(cards.exposed, axis=0), axis=0) != 0).sum(0)


def _longest_opening_run(cards: DealtCards) -> Numbers:
    """What `longest-run` clears if the stock is taken away."""
    game = cards.variant.game.with_stock(0)
    engine = longest_run.engine(replace(cards.variant, game=game))
    return game.layout.cards - engine.play(replace(cards.block, game=game)).strokes


def _unplayable(cards: DealtCards) -> Numbers:
    """Free every card that is uncovered and fits a freed or stock card, until no more come free.

    That lets one card take any number of others, so no real game can play what is left.
    """
    wanted, opens, ranks = cards.entries(), cards.accepts[cards.laid_out], cards.laid_out
    free, freed = np.zeros(ranks.shape, np.int16), -1
    while freed < (freed := free.sum()):
        for card in np.argsort(cards.depths):
            free[card] = wanted >> ranks[card] & 1
            for above in cards.tableau.covers[card]:
                free[card] &= free[above]
            wanted |= opens[card] * free[card]
    return len(free) - free.sum(0)


def _exposed_pairs(cards: DealtCards) -> Numbers:
    one, other = (cards.exposed[each] for each in np.triu_indices(len(cards.exposed), 1))
    return (cards.fits(one, on=other) | cards.fits(other, on=one)).sum(0)


def _no_entry(cards: DealtCards) -> Numbers:
    return (1 - (cards.entries() >> cards.laid_out & 1)).sum(0)


def _stock_repeats(cards: DealtCards) -> Numbers:
    return (cards.stock[1:] == cards.stock[:-1]).sum(0)


MEASURES: dict[str, tuple[str, Callable[[DealtCards], Numbers]]] = {
    "kings": ("Kings in the tableau", lambda cards: cards.counts[KING]),
    "queens": ("Queens in the tableau", lambda cards: cards.counts[QUEEN]),
    "aces": ("Aces in the tableau", lambda cards: cards.counts[ACE]),
    "jokers": ("Jokers in the tableau", lambda cards: cards.counts[JOKER]),
    "king_depth": ("Layers of cards over the Kings, in all", lambda cards: cards.depth_of(KING)),
    "ace_depth": ("Layers of cards over the Aces, in all", lambda cards: cards.depth_of(ACE)),
    "fitting_pairs": (
        "Cards that fit the card lying on them",
        lambda cards: cards.fits(*cards.stacked()).sum(0),
    ),
    "exposed_ranks": ("Different ranks exposed at the start", _exposed_ranks),
    "exposed_pairs": ("Pairs of exposed cards that fit each other", _exposed_pairs),
    "opening_plays": (
        "Plays on offer at the start",
        lambda cards: cards.fits(cards.exposed, on=cards.foundation).sum(0),
    ),
    "longest_opening_run": ("Longest run before the first draw", _longest_opening_run),
    "unplayable": ("Cards that can never be played", _unplayable),
    "no_entry": ("Cards that fit neither the foundation nor any stock card", _no_entry),
    "stock_repeats": ("Stock cards of the same rank as the one before", _stock_repeats),
}
"""Each feature's name, its meaning in words, and how to count it."""


def features_of(game: Game) -> list[str]:
    """The features that mean something in a game. With no stock, a run is the whole game."""
    needs = dict.fromkeys(("longest_opening_run", "no_entry", "stock_repeats"), game.stock)
    needs["jokers"] = game.jokers
    if game.pairs:  # These are about a foundation.
        needs |= dict.fromkeys(
            ("opening_plays", "longest_opening_run", "unplayable", "no_entry"), 0
        )
    return [name for name in MEASURES if needs.get(name, True)]


def measured(cards: DealtCards, feature: str) -> Numbers:
    return MEASURES[feature][1](cards)
