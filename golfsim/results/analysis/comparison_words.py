"""A comparison in words."""

from collections.abc import Sequence

import pandas as pd

from golfsim.common.display import Display
from golfsim.common.numbers import (
    brief_text,
    confidence_text,
    estimate_in,
    estimate_text,
    value_text,
)
from golfsim.common.statistics.significance import POWER, UNRESOLVED
from golfsim.common.text import count_text, counted, listed
from golfsim.game.rules import Variant
from golfsim.results.analysis.comparison import Comparison
from golfsim.results.analysis.summary_words import win_rate_text
from golfsim.results.naming import Cells, Naming, Row

_MOST_UNRESOLVED = 3


_AGAINST = {"player": "{}", "rules": "itself under {} rules", "draw": "itself under draw {}"}


def comparison_display(comparison: Comparison, details: bool = False) -> Display:
    """The difference in win rate; with `details`, its ratio, test and counts, and strokes too."""
    rows, naming = comparison.table.to_dict("records"), Naming(comparison.series)
    against = baseline_text(comparison)
    basis = f"Each player minus {against}, on the same deals."
    return Display(
        _headline(rows, naming, against),
        naming.table(rows, _detailed_cells if details else _cells),
        [*comparison.remarks, basis, *_notes(rows, naming, details)],
        breaks=["gain", "only it won"] if details else [],
    )


def baseline_text(comparison: Comparison) -> str:
    return _AGAINST[comparison.across].format(Naming(comparison.series).label(comparison.baseline))


def leader_text(leader: Row, rivals: int, variant: Variant) -> str:
    """How a player came to be confirmed."""
    lead = estimate_text(estimate_in(leader, "win_difference"), percent=True, signed=True)
    return (
        f"{leader['player']} was the best of {rivals} under {variant}. "
        f"On the {counted(leader['deals'], 'deal')} that chose it, its win difference "
        f"was {lead.replace('%', ' points')}."
    )


def _headline(rows: Sequence[Row], naming: Naming, against: str) -> str:
    """The largest difference that is resolved: a gain, if there is one. Fair players come first."""
    paired = [row for row in rows if row["role"] == "paired"]
    paired = [row for row in paired if not row["clairvoyant"]] or paired
    better, worse = (
        [row for row in paired if row["win_verdict"] == verdict] for verdict in ("better", "worse")
    )
    if not better + worse:
        return f"These deals show no clear difference in win rate from {against}."
    row = max(better or worse, key=lambda row: abs(row["win_difference"]))
    size = value_text(estimate_in(row, "win_difference"), percent=True).strip("-%")
    change = f"wins {size} points {'more' if better else 'less'} often"
    return f"{naming.label(row['player'])} {naming.setting(row)} {change} than {against}."


def _notes(rows: Sequence[Row], naming: Naming, details: bool) -> list[str]:
    paired = [row for row in rows if row["role"] == "paired"]
    unresolved = [note for row in paired for note in _unresolved(row, naming, details)]
    level = confidence_text(paired[0]["confidence"])
    method = f"Gains are in percentage points, with {level} intervals."
    if len(paired) > 1:
        method += f" Verdicts allow for {counted(len(paired), 'comparison')}."
    if details:
        method += " Holm p is the exact McNemar test of the deals that only one side won."
    if unresolved and details:
        method += (
            f" Deals needed are a rough guide: they find the difference seen {POWER:.0%} of the "
            "time if it is real, and it may be nothing."
        )
    if len(unresolved) > _MOST_UNRESOLVED and not details:
        unresolved = [f"{len(unresolved)} differences are not resolved: they may be luck."]
    sources = dict.fromkeys(f"deck {row['deck']}, seed {row['seed']}" for row in paired)
    return [*unresolved, *naming.notes(), method, f"Deals from {'; '.join(sources)}."]


def _cells(row: Row) -> Cells:
    gain = brief_text(estimate_in(row, "win_difference"), percent=True, signed=True)
    return {
        "win rate": brief_text(estimate_in(row, "win_rate"), percent=True),
        "gain": gain.replace("%", ""),
        "verdict": row["win_verdict"] if row["role"] == "paired" else row["role"],
        "deals": count_text(row["deals"]),
    }


def _detailed_cells(row: Row) -> Cells:
    paired, scored = row["role"] == "paired", pd.notna(row["strokes_difference"])
    gain = estimate_text(estimate_in(row, "win_difference"), percent=True, signed=True)
    return {
        "deals": count_text(row["deals"]),
        **win_rate_text(row),
        "win ratio": estimate_text(estimate_in(row, "win_ratio")) if paired else row["role"],
        "gain": gain.replace("%", ""),
        "Holm p": _p_text(row["win_p_holm"]) if paired else "",
        "win verdict": row["win_verdict"] if paired else "",
        "only it won": f"{row['only_player']:,}" if paired else "",
        "only baseline": f"{row['only_baseline']:,}" if paired else "",
        "strokes difference": brief_text(estimate_in(row, "strokes_difference"), signed=True),
        "strokes verdict": row["strokes_verdict"] if scored else "",
    }


def _p_text(p_value: float) -> str:
    return "<0.0001" if p_value < 0.0001 else f"{p_value:.2g}"


def _unresolved(row: Row, naming: Naming, details: bool) -> list[str]:
    parts = []
    nouns = {"win": "win rate", "strokes": "strokes"} if details else {"win": "win rate"}
    for measure, noun in nouns.items():
        if row[f"{measure}_verdict"] == UNRESOLVED:
            needed = row[f"{measure}_deals_needed"]
            remedy = (
                "no difference seen"
                if pd.isna(needed)
                else f"about {counted(needed, 'deal')} would resolve it"
            )
            parts.append(f"{noun} ({remedy})")
    who = f"{naming.label(row['player'])} {naming.setting(row)}"
    return [f"Not resolved for {who}: {listed(parts)}."] if parts else []
