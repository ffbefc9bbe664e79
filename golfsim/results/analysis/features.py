"""What can be counted in a deal before a card is played, and the win rate by such a feature."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from golfsim.common.errors import InputError, standard_name
from golfsim.common.statistics.intervals import rate_interval
from golfsim.game.cards import ACE, JOKER, KING, NO_CARD, QUEEN
from golfsim.game.deals.block import Block
from golfsim.game.games import Game
from golfsim.game.layout import tableau_of
from golfsim.game.rules import Draws, Rules, Variant
from golfsim.players.built_in.basic import longest_run
from golfsim.results.analysis.catalog import Games, Names
from golfsim.results.analysis.results import ResultsOrFolders, as_results
from golfsim.results.store.reloading import stored_deck
from golfsim.results.store.series import LABELS, Series
from golfsim.results.store.store import Store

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
    while freed < (freed := int(np.count_nonzero(free))):
        for card in np.argsort(cards.depths):
            free[card] = wanted >> ranks[card] & 1
            for above in cards.tableau.covers[card]:
                free[card] &= free[above]
            wanted |= opens[card] * free[card]
    return len(free) - free.sum(0)


def _exposed_pairs(cards: DealtCards) -> Numbers:
    one, other = (cards.exposed[each] for each in np.triu_indices(len(cards.exposed), 1))
    return (cards.fits(one, on=other) | cards.fits(other, on=one)).sum(0)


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
    "no_entry": (
        "Cards that fit neither the foundation nor any stock card",
        lambda cards: (1 - (cards.entries() >> cards.laid_out & 1)).sum(0),
    ),
    "stock_repeats": (
        "Stock cards of the same rank as the one before",
        lambda cards: (cards.stock[1:] == cards.stock[:-1]).sum(0),
    ),
}
"""Each feature's name, its meaning in words, and how to count it."""


def features_of(game: Game) -> list[str]:
    """The features that mean something in a game. With no stock, a run is the whole game."""
    needs = dict.fromkeys(("longest_opening_run", "no_entry", "stock_repeats"), game.stock)
    needs["jokers"] = game.jokers
    if game.pairs:  # These are about a foundation.
        needs.update(opening_plays=0, longest_opening_run=0, unplayable=0, no_entry=0)
    return [name for name in MEASURES if needs.get(name, True)]


def measured(cards: DealtCards, feature: str) -> Numbers:
    return MEASURES[feature][1](cards)


Feature: TypeAlias = str | pd.Series
MAX_VALUES = 500
_OWN_FORM = 'a pandas Series indexed by deal number, like table.set_index("deal")["mine"]'


def win_rate_by(
    results: ResultsOrFolders,
    feature: Feature,
    player: Names = None,
    rules: Rules = None,
    draw: Draws = None,
    *,
    game: Games = None,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """A row for each player, rule and value of a feature: deals, wins, win rate and interval.

    `feature` names a column of `deal_features`, which is counted on the run's own deals under
    each rule. Or it is your own: a Series indexed by deal number. Deals that it lacks are left out.

    >>> import golfsim
    >>> results = golfsim.run(deals=1000, rules="wrap", players="tallest")
    >>> win_rate_by(results, "kings")["kings"].tolist()
    [0, 1, 2, 3, 4]
    """
    found = as_results(results).select(player, rules, draw, game)
    if not isinstance(feature, str):
        feature = _checked_own(feature)
    rows = []
    for series in found.ordered():
        stored = found.source_of_games(series)
        if not stored.with_games(series):
            if series.kind.is_played:
                raise InputError(
                    f"The run kept no row for each game of {series}. Run it again without "
                    "--no-rows, or choose another player."
                )
            continue
        counts = pd.concat(_counts(stored, series, feature)).groupby(level=0, observed=True).sum()
        rows += [
            {name: getattr(series, name) for name in LABELS}
            | {counts.index.name: value, "deals": deals, "wins": wins}
            | rate_interval(wins, deals, confidence).columns("win_rate")
            | {"game": series.game.name}
            for value, deals, wins in counts.itertuples()
        ]
    if not rows:
        raise InputError("No game that was won or lost has that feature. Check the deal numbers.")
    return pd.DataFrame(rows)


def _checked_own(feature: object) -> pd.Series:
    if not isinstance(feature, pd.Series) or feature.index.name != "deal":
        # A Series with the default index, from 0, would be matched to the wrong deals.
        raise InputError(f"A feature is a name, or {_OWN_FORM}. Its index must be named 'deal'.")
    if not feature.index.is_unique:
        raise InputError("The feature has a deal twice. Give one value for each deal.")
    if (values := feature.nunique()) > MAX_VALUES:
        raise InputError(
            f"The feature has {values:,} values, and the limit is {MAX_VALUES}. "
            "Group them first, as with pandas.qcut(feature, 10)."
        )
    taken = (None, "game", "rules", "draw", "player", "deals", "wins", "win_rate")
    return feature.rename("feature") if feature.name in taken else feature


def _counts(stored: Store, series: Series, feature: Feature) -> Iterator[pd.DataFrame]:
    """The deals and wins at each value, for a part of the series at a time."""
    deck = stored_deck(stored)
    if isinstance(feature, str):
        feature = standard_name("feature", feature, features_of(series.game))
    for ordinals, won in stored.wins(series):
        if isinstance(feature, str):
            parts = (ordinals[at : at + DEALS_AT_ONCE] for at in range(0, len(won), DEALS_AT_ONCE))
            dealt = (DealtCards(deck.block(each[0], len(each)), series.variant) for each in parts)
            values = pd.Series(np.concatenate([measured(each, feature) for each in dealt]))
            values.name = feature
        else:
            numbers = pd.Index(deck.numbers(ordinals.start, len(ordinals)))
            rows = feature.index.get_indexer(numbers)
            values, won = feature.iloc[rows[rows >= 0]].reset_index(drop=True), won[rows >= 0]
        yield pd.Series(won).groupby(values, observed=True).agg(["size", "sum"])
