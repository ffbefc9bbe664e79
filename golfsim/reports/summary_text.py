"""The summary in words, and the cells that other tables share with it."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from golfsim.game.scoring import TIER_COLUMNS, TIERS, Kind
from golfsim.reports.wording import (
    confidence_text,
    estimate_in,
    interval_text,
    plus_minus_text,
    value_text,
)
from golfsim.text import count_text


def ceiling_notes(players: Iterable[str], kinds: Mapping[str, Kind]) -> list[str]:
    return [
        f"{name} is the ceiling for fair players: the best chance with the stock hidden."
        for name in sorted(set(players))
        if kinds.get(name) is Kind.ODDS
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
