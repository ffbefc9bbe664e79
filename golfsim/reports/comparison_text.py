"""A comparison in words."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from golfsim.game.rules import Variant
from golfsim.game.scoring import Kind
from golfsim.reports.summary_text import ceiling_notes, series_text, win_rate_text
from golfsim.reports.wording import confidence_text, estimate_in, estimate_text, plus_minus_text
from golfsim.statistics.significance import POWER
from golfsim.text import count_text, counted


def comparison_title(across: str, baseline: str) -> str:
    return {
        "player": f"Each player minus {baseline}",
        "rules": f"Each player minus itself under {baseline} rules",
        "draw": f"Each player minus itself under draw {baseline}",
    }[across]


def comparison_text(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame([_text_row(row) for row in table.to_dict("records")]).fillna("")


def comparison_notes(table: pd.DataFrame, kinds: Mapping[str, Kind]) -> list[str]:
    paired = table[table["role"] == "paired"].to_dict("records")
    unresolved = [note for row in paired for note in _unresolved(row)]
    method = (
        f"Intervals are {confidence_text(paired[0]['confidence'])}, each on its own. "
        "Holm p is the exact McNemar test of the deals that only one side won; it and the "
        f"verdicts allow for {counted(len(paired), 'comparison')}."
    )
    if unresolved:
        method += (
            f" Deals needed are a rough guide: they find the difference seen {POWER:.0%} of the "
            "time if it is real, and it may be nothing."
        )
    sources = dict.fromkeys(f"deck {row['deck']}, seed {row['seed']}" for row in paired)
    return [
        *unresolved,
        *ceiling_notes(table["player"], kinds),
        method,
        f"Deals from {'; '.join(sources)}.",
    ]


def _text_row(row: Mapping[str, Any]) -> dict[str, str]:
    paired = row["role"] == "paired"
    difference = estimate_in(row, "win_difference")
    return {
        **series_text(row),
        "deals": count_text(row["deals"]),
        **win_rate_text(row),
        "win ratio": estimate_text(estimate_in(row, "win_ratio")) if paired else row["role"],
        "win difference": estimate_text(difference, percent=True, signed=True).replace("%", " pp"),
        "Holm p": _p_text(row["win_p_holm"]) if paired else "",
        "win verdict": row["win_verdict"] if paired else "",
        "only it won": f"{row['only_player']:,}" if paired else "",
        "only baseline": f"{row['only_baseline']:,}" if paired else "",
        "strokes difference": plus_minus_text(estimate_in(row, "strokes_difference"), signed=True),
        "strokes verdict": row["strokes_verdict"] if paired else "",
    }


def _p_text(p_value: float) -> str:
    return "<0.0001" if p_value < 0.0001 else f"{p_value:.2g}"


def _unresolved(row: Mapping[str, Any]) -> list[str]:
    parts = []
    for measure, noun in (("win", "win rate"), ("strokes", "strokes")):
        if row[f"{measure}_verdict"] == "not resolved":
            needed = row[f"{measure}_deals_needed"]
            remedy = (
                "no difference seen"
                if pd.isna(needed)
                else f"about {counted(needed, 'deal')} would resolve it"
            )
            parts.append(f"{noun} ({remedy})")
    who = f"{row['player']} ({Variant(row['rules'], row['draw'])})"
    return [f"Not resolved for {who}: {' and '.join(parts)}."] if parts else []
