"""Rounds, matches and scorecards in words."""

from collections.abc import Sequence

from golfsim.common.display import Display
from golfsim.common.numbers import (
    brief_text,
    confidence_text,
    estimate_in,
    rough_text,
)
from golfsim.common.text import count_text, counted
from golfsim.results.analysis.results import Results
from golfsim.results.analysis.summary_words import provenance
from golfsim.results.naming import Cells, Naming, Row, sighted

_LEAST_SHOWN = 0.000005


def _round_headline(rows: Sequence[Row], naming: Naming) -> str:
    """How the fair player with the lowest mean total does."""
    row = min(rows, key=lambda row: (row["clairvoyant"], row["mean_total"]))
    is_one_game = len({each["game"] for each in rows}) == 1
    who = _who(row, naming) + (", the best here," if len(rows) > 1 and is_one_game else "")
    if "total" in row:
        share = rough_text(estimate_in(row, "percentile"))
        return f"A total of {row['total']} beats {who} in {share} of rounds."
    return (
        f"{who} typically totals {row['median_total']}, and gets under {row['target']} in "
        f"{rough_text(estimate_in(row, 'chance_under_target'))} of rounds."
    )


def round_summary_display(rows: Sequence[Row], results: Results, details: bool) -> Display:
    """The `details` are the spread of totals, and the best of some rounds beside a `total`."""
    naming = Naming(results.series)

    def cells(row: Row) -> Cells:
        def chance(name: str) -> str:
            return brief_text(estimate_in(row, name), percent=True)

        text = {
            "mean total": brief_text(estimate_in(row, "mean_total")),
            f"under {row['target']}": chance("chance_under_target"),
        }
        if "total" in row:
            text[f"{row['total']} beats"] = chance("percentile")
        if details or "total" not in row:
            text[f"best of {row['best_of']:,}"] = brief_text(estimate_in(row, "personal_best"))
        if details:
            text["median"] = str(row["median_total"])
            text["middle 90%"] = f"{row['total_5_percent']} to {row['total_95_percent']}"
        return text | {"deals": count_text(row["deals"])}

    return Display(_round_headline(rows, naming), naming.table(rows, cells), [_margins(rows)])


def round_distribution_display(rows: Sequence[Row], results: Results) -> Display:
    """A distribution of totals, without the tails that would print as 0."""
    naming = Naming(results.series)

    def cells(row: Row) -> Cells:
        return {
            "deals": count_text(row["deals"]),
            "total": str(row["total"]),
            "chance": f"{100 * row['probability']:#.2g}%",
            "this or better": f"{100 * row['cumulative']:#.{2 + (row['cumulative'] > 0.0995)}g}%",
        }

    shown = [row for row in rows if row["probability"] >= _LEAST_SHOWN]
    return Display("The chance of each total over a round", naming.table(shown, cells))


def _match_headline(rows: Sequence[Row], naming: Naming) -> str:
    """How the fair player with the best chance does in stroke play."""
    by_strokes = [row for row in rows if row["play"] == "stroke"]
    row = max(by_strokes, key=lambda row: (not row["clairvoyant"], row["win"]))
    against = sighted(naming.label(row["against"]), row["against_clairvoyant"])
    share = rough_text(estimate_in(row, "win"))
    return f"{_who(row, naming)} has a lower total than {against} in {share} of rounds."


def match_display(rows: Sequence[Row], results: Results) -> Display:
    naming = Naming(results.series)

    def cells(row: Row) -> Cells:
        ends = ("win", "halve", "lose")
        chances = {end: brief_text(estimate_in(row, end), percent=True) for end in ends}
        return {"play": row["play"], **chances, "deals": count_text(row["deals"])}

    how = (
        f"Both play {'the same' if rows[0]['same_deals'] else 'separate'} deals. Stroke play goes "
        f"to the lower total, and match play to whoever takes more holes. {_margins(rows)}"
    )
    return Display(_match_headline(rows, naming), naming.table(rows, cells), [how])


def scorecard_display(rows: Sequence[Row], results: Results) -> Display:
    naming = Naming(results.series)
    last = [row for row in rows if row["hole"] == rows[-1]["hole"]]
    best = min(last, key=lambda row: row["total"])
    is_contest = len(last) > 1 and len({row["game"] for row in last}) == 1
    title = (
        f"{_who(best, naming)} totals {best['total']}{', the lowest here' if is_contest else ''}."
    )
    tiered = any(isinstance(row["tier"], str) for row in rows)

    def cells(row: Row) -> Cells:
        text = {name: str(row[name]) for name in ("hole", "deal", "score", "total")}
        tier = row["tier"] if isinstance(row["tier"], str) else ""
        return text | ({"tier": tier} if tiered else {})

    return Display(title, naming.table(rows, cells))


def round_notes(results: Results, holes: int, scoring: str) -> list[str]:
    """What goes under any table of rounds."""
    return [
        *(f"{name} has no scores." for name, kind in results.kinds.items() if not kind.has_scores),
        *Naming(results.series).sweep_notes(),
        f"{counted(holes, 'hole')} a round, {scoring} scoring; lower is better.",
        provenance(results),
    ]


def _margins(rows: Sequence[Row]) -> str:
    return f"± is a {confidence_text(rows[0]['confidence'])} interval."


def _who(row: Row, naming: Naming) -> str:
    return f"{naming.label(row['player'])} {naming.setting(row)}"
