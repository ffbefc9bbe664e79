"""The win rate among deals that share a feature, such as their number of buried Kings."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
import pandas as pd

from golfsim.common.errors import InputError, standard_name
from golfsim.common.statistics.intervals import rate_interval
from golfsim.game.variants import Draws, Rules
from golfsim.results.analysis.catalog import Games, Names
from golfsim.results.analysis.deal_measures import DEALS_AT_ONCE, DealtCards, features_of, measured
from golfsim.results.analysis.results import ResultsOrFolders, as_results
from golfsim.results.analysis.summary import series_columns
from golfsim.results.store.reloading import stored_deck
from golfsim.results.store.series import Series
from golfsim.results.store.store import Store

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
            if series.kind.is_counted:
                raise InputError(
                    f"The run kept no row for each game of {series}. Run it again without "
                    "--no-rows, or choose another player."
                )
            continue
        counts = pd.concat(_counts(stored, series, feature)).groupby(level=0, observed=True).sum()
        rows += [
            series_columns(series)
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
