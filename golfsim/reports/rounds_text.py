"""Rounds, matches and scorecards in words."""

from typing import Any

import pandas as pd

from golfsim.reports.summary_text import series_text
from golfsim.reports.wording import chance_text, estimate_in, plus_minus_text
from golfsim.text import count_text


def round_summary_text(summary: pd.DataFrame) -> pd.DataFrame:
    """A round summary as people read it."""
    return pd.DataFrame([_text_row(row) for row in summary.to_dict("records")])


def round_distribution_text(distribution: pd.DataFrame) -> pd.DataFrame:
    """A distribution of totals as people read it, without the tails that would print as 0."""
    return pd.DataFrame(
        {
            **series_text(row),
            "deals": count_text(row["deals"]),
            "total": str(row["total"]),
            "chance": f"{row['probability']:.3%}",
            "this or better": f"{row['cumulative']:.3%}",
        }
        for row in distribution.query("probability >= 0.000005").to_dict("records")
    )


def match_summary_text(summary: pd.DataFrame) -> pd.DataFrame:
    """A match summary as people read it."""
    return pd.DataFrame(
        {
            **series_text(row),
            "player": f"{row['player']}, {row['play']} play",
            "deals": count_text(row["deals"]),
            **{end: chance_text(estimate_in(row, end)) for end in ("win", "halve", "lose")},
        }
        for row in summary.to_dict("records")
    )


def scorecard_text(card: pd.DataFrame) -> pd.DataFrame:
    """A scorecard as people read it."""
    shown = ("hole", "deal", "score", "total", "tier")
    return pd.DataFrame(
        series_text(row) | {name: str(row[name]) for name in shown}
        for row in card.to_dict("records")
    )


def _text_row(row: dict[str, Any]) -> dict[str, str]:
    text = {
        **series_text(row),
        "deals": count_text(row["deals"]),
        "mean total": plus_minus_text(estimate_in(row, "mean_total")),
        "median": str(row["median_total"]),
        "middle 90%": f"{row['total_5_percent']} to {row['total_95_percent']}",
        f"best of {row['best_of']:,}": plus_minus_text(estimate_in(row, "personal_best")),
        f"chance under {row['target']}": chance_text(estimate_in(row, "chance_under_target")),
    }
    if "total" in row:
        text[f"rounds that {row['total']} beats"] = chance_text(estimate_in(row, "percentile"))
    return text
