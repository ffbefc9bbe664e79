"""The summary table: one row for each series."""

from math import nan
from typing import Any

from golfsim.common.statistics.intervals import (
    NO_ESTIMATE,
    Estimate,
    mean_interval,
    median_interval,
    rate_interval,
)
from golfsim.game.deals.numbers import difference, total
from golfsim.game.scoring import TIER_COLUMNS, TIERS, Kind
from golfsim.results.store.rows import is_listed
from golfsim.results.store.series import Series, possible_scores, rescored
from golfsim.results.store.store import Store


def series_columns(series: Series) -> dict[str, Any]:
    """The columns that name a series in every table."""
    return {"rules": series.rules, "draw": series.draw, "player": series.player}


def winning_cells(series: Series) -> int:
    """How many of a series' counts, from the first, are of wins."""
    return series.game.stock + 1 if series.kind.has_scores else 1


def wins_of(stored: Store, series: Series) -> int:
    return int(stored.tally(series)[: winning_cells(series)].sum())


def win_rate(stored: Store, series: Series, confidence: float) -> Estimate:
    """The share of deals won; for the fair optimum, the mean chance of winning."""
    if not stored.completed(series):
        return NO_ESTIMATE
    if series.kind is Kind.ODDS:
        from golfsim.common.statistics.optimum import optimum_rate

        return optimum_rate(
            stored.odds(series), confidence, random_deals=not is_listed(stored.deck)
        )
    return rate_interval(wins_of(stored, series), total(stored.completed(series)), confidence)


def missing_deals(stored: Store, series: Series) -> int:
    """How many of the deals asked for have no result yet."""
    return total(difference(stored.requested(series), stored.completed(series)))


def summary_row(stored: Store, series: Series, confidence: float) -> dict[str, Any]:
    deals = total(stored.completed(series))
    played = deals > 0 and series.kind.has_scores
    scores = possible_scores("strokes", series.game)
    counts = rescored(stored.tally(series), "strokes", series.game) if played else 0 * scores
    return {
        **series_columns(series),
        "clairvoyant": series.clairvoyant,
        "deals": deals,
        "wins": wins_of(stored, series) if series.kind.is_counted else None,
        **win_rate(stored, series, confidence).columns("win_rate"),
        **mean_interval(scores, counts, confidence).columns("mean_strokes"),
        **median_interval(scores, counts, confidence).columns("median_strokes"),
        **{
            TIER_COLUMNS[tier]: counts[strokes.start : strokes.stop].sum() / deals
            if played and series.has_tiers
            else nan
            for tier, strokes in TIERS.items()
        },
        "confidence": confidence,
        "missing_deals": missing_deals(stored, series),
        "deck": stored.deck,
        "seed": stored.seed,
        "game": series.game.name,
    }
