"""The summary table: one row for each series, as numbers and as text."""

from collections.abc import Mapping
from math import nan
from typing import Any

import pandas as pd

from golfsim.deals.decks import DECKS
from golfsim.deals.ranges import difference, total
from golfsim.game.scoring import TIERS
from golfsim.reports.wording import (
    confidence_text,
    estimate_in,
    interval_text,
    plus_minus_text,
    value_text,
)
from golfsim.statistics.intervals import UNKNOWN, Estimate, mean_interval, median_interval, wilson
from golfsim.statistics.scores import STROKES
from golfsim.store.series import Series, StoredRun
from golfsim.text import count_text

TIER_COLUMNS = {tier: tier.replace("-", "_").replace(" ", "_") for tier in TIERS}


def series_columns(series: Series) -> dict[str, Any]:
    """The columns that name a series in every table."""
    return {"rules": series.rules, "draw": series.draw, "player": series.player}


def win_rate(stored: StoredRun, series: Series, confidence: float) -> Estimate:
    """The share of deals won; for the fair optimum, the mean chance of winning."""
    if not stored.completed(series):
        return UNKNOWN
    if series.table == "odds":
        from golfsim.statistics.optimum import optimum_rate

        return optimum_rate(stored.odds(series), confidence, random_deals=stored.deck in DECKS)
    counts = stored.counts(series)
    return wilson(int(counts[0].sum()), int(counts.sum()), confidence)


def missing_deals(stored: StoredRun, series: Series) -> int:
    """How many of the deals asked for have no result yet."""
    return total(difference(stored.requested(series), stored.completed(series)))


def summary_row(stored: StoredRun, series: Series, confidence: float) -> dict[str, Any]:
    deals = total(stored.completed(series))
    played = deals > 0 and series.table == "games"
    counts = stored.counts(series).sum(axis=1) if played else 0 * STROKES
    return {
        **series_columns(series),
        "clairvoyant": series.clairvoyant,
        "deals": deals,
        "wins": int(counts[0]) if series.table == "games" else None,
        **win_rate(stored, series, confidence).columns("win_rate"),
        **mean_interval(STROKES, counts, confidence).columns("mean_strokes"),
        **median_interval(STROKES, counts, confidence).columns("median_strokes"),
        **{
            TIER_COLUMNS[tier]: counts[strokes].sum() / deals if played else nan
            for tier, strokes in TIERS.items()
        },
        "confidence": confidence,
        "missing_deals": missing_deals(stored, series),
        "deck": stored.deck,
        "seed": stored.seed,
    }


def is_fair_optimum(row: Mapping[str, Any]) -> bool:
    """Whether a table's row holds exact odds: it has deals, but no strokes."""
    return bool(row["deals"] and pd.isna(row["mean_strokes"]))


def ceiling_notes(table: pd.DataFrame) -> list[str]:
    names = {row["player"] for row in table.to_dict("records") if is_fair_optimum(row)}
    return [
        f"{name} is the ceiling for fair players: the best chance with the stock hidden."
        for name in sorted(names)
    ]


def series_text(row: Mapping[str, Any]) -> dict[str, str]:
    """The cells that name a series in a table for people."""
    sight = "clairvoyant" if row["clairvoyant"] else "fair"
    return {"rules": row["rules"], "draw": row["draw"], "sight": sight, "player": row["player"]}


def win_rate_text(row: Mapping[str, Any]) -> dict[str, str]:
    rate = estimate_in(row, "win_rate")
    return {
        "win rate": value_text(rate, percent=True),
        f"{confidence_text(row['confidence'])} interval": interval_text(rate, percent=True),
    }


def summary_text(summary: pd.DataFrame) -> pd.DataFrame:
    """A summary as people read it. The hole-in-one tier is left out: it is the win rate."""
    return pd.DataFrame([_text_row(row) for row in summary.to_dict("records")])


def _text_row(row: Mapping[str, Any]) -> dict[str, str]:
    deals, played = count_text(row["deals"]), pd.notna(row["median_strokes"])
    if row["missing_deals"]:
        deals += f" of {count_text(row['deals'] + row['missing_deals'])}"
    return {
        **series_text(row),
        "deals": deals,
        **win_rate_text(row),
        "mean strokes": plus_minus_text(estimate_in(row, "mean_strokes")),
        "median": f"{row['median_strokes']:g}" if played else "",
        **{tier: f"{row[TIER_COLUMNS[tier]]:.1%}" if played else "" for tier in list(TIERS)[1:]},
    }
