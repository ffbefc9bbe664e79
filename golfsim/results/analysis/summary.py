"""The summary of some results, with a row for each series: as a table, and in words."""

from collections.abc import Collection, Sequence
from math import isnan, nan
from typing import TYPE_CHECKING, Any

from golfsim.common.display import Display
from golfsim.common.numbers import brief_text, estimate_in, median_text, rough_text
from golfsim.common.statistics.intervals import NO_ESTIMATE, median_interval, rate_interval
from golfsim.common.text import count_text, listed
from golfsim.game.scoring import STROKES, TIER_COLUMNS, TIERS, WIN, Objective
from golfsim.results.naming import UNITS, Cells, Naming, Row, amount_text, mean_cells
from golfsim.results.store.series import Series

if TYPE_CHECKING:
    from golfsim.results.analysis.results import Results

_MOST_IN_A_SENTENCE = 4


def summary_row(results: "Results", series: Series, confidence: float) -> dict[str, Any]:
    """Wins and strokes always have their columns. Any other measure that is shown comes last."""
    stored, deals = results.source(series), results.deals(series)
    has_scores = deals and series.kind.has_scores
    tally = stored.tally(series) if series.kind.is_played else None

    def means(each: Objective) -> dict[str, float]:
        columns = results.mean(series, each, confidence).columns(each.mean_column)
        if each.is_chance:
            return columns
        median = NO_ESTIMATE
        if has_scores:
            median = median_interval(*results.histogram(series, each), confidence)
        return columns | median.columns(f"median_{each}")

    tiers = dict.fromkeys(TIER_COLUMNS.values(), nan)
    if has_scores and series.has_tiers:
        counts = results.histogram(series, STROKES)[1]
        tiers = {TIER_COLUMNS[t]: counts[x.start : x.stop].sum() / deals for t, x in TIERS.items()}
    row = {
        **series.columns(),
        "deals": deals,
        "wins": None if tally is None else int(tally @ series.values_of(WIN)),
        **means(WIN),
        **means(STROKES),
        **tiers,
        "confidence": confidence,
        "missing_deals": results.missing_deals(series),
        "deck": stored.deck,
        "seed": stored.seed,
        "game": series.game.name,
    }
    for each in results.measures:
        row |= {} if each.mean_column in row else means(each)
    return row


def summary_display(results: "Results", confidence: float, details: bool) -> Display:
    """Without `Results.notices`, which a command prints apart."""
    rows = [summary_row(results, each, confidence) for each in results.ordered()]
    naming = Naming(results.series)
    ceilings = {each.player for each in results.series if each.is_ceiling}
    has_scores = any(each.kind.has_scores for each in results.series)
    units = f"{UNITS[results.scoring]} " * has_scores
    notes = [*naming.notes(results.scoring), units + provenance(results)]
    first, beside = results.measures if has_scores else (WIN, STROKES)
    title = _headline(rows, naming, ceilings, first)
    return Display(title, _table(rows, naming, details, first, beside), notes, ["median"])


def _headline(
    rows: Sequence[Row], naming: Naming, ceilings: Collection[str], objective: Objective
) -> str:
    """How the best player under each variant does; a ceiling only if it is alone."""
    column = objective.mean_column

    def worth(row: Row) -> float:
        return float(objective.sign * row[column])

    played = [row for row in rows if not isnan(worth(row))]
    fair = [row for row in played if row["player"] not in ceilings] or played
    settings: dict[str, list[Row]] = {}
    for row in fair:
        settings.setdefault(naming.setting(row), []).append(row)
    if not settings:
        return "No games have been played yet."
    leaders = [max(rivals, key=worth) for rivals in settings.values()]
    names, means, credited = [], [], []  # A name is empty if the lead may be luck.
    for best, (setting, rivals) in zip(leaders, settings.items(), strict=True):
        mean = estimate_in(best, column)
        is_clear = sum(mean.overlaps(estimate_in(row, column)) for row in rivals) == 1
        names.append(naming.label(best["player"]) if is_clear else "")
        means.append(f"{amount_text(mean, objective)} {setting}")
        credited.append(means[-1] + (f" by {names[-1]}" if is_clear else " (no clear leader)"))
    above = {row["clairvoyant"] for row in played if row["player"] in ceilings}
    among = " of the fair players" if above == {True} else " apart from exact play"
    among *= len(fair) < len(played)
    most, nouns = "highest" if objective.sign > 0 else "lowest", objective.noun.rstrip("s") + "s"
    if len(leaders) > _MOST_IN_A_SENTENCE:
        ranked = sorted(range(len(leaders)), key=lambda at: leaders[at][column])
        return f"The best {nouns}{among} run from {credited[ranked[0]]} to {credited[ranked[-1]]}."
    if len(set(names)) > 1 or not names[0]:
        return f"The {most} {nouns if names[1:] else objective.noun}{among}: {listed(credited)}."
    if len(fair) > len(leaders):
        return f"{names[0]} {objective.best}{among}: {listed(means)}."
    return f"{names[0]} {objective.verb} {listed(means)}."


def _table(
    rows: Sequence[Row], naming: Naming, details: bool, first: Objective, beside: Objective
) -> list[Cells]:
    """A summary as people read it. The `details` are the median and the share in each tier."""
    scored = any(not isnan(row["mean_strokes"]) for row in rows)
    tiered = any(not isnan(row["par"]) for row in rows)
    median = f"median_{beside if first.is_chance else first}"

    def cells(row: Row) -> Cells:
        deals = count_text(row["deals"])
        if row["missing_deals"]:
            deals += f" of {count_text(row['deals'] + row['missing_deals'])}"
        wins = "" if row["wins"] is None else f"{row['wins']:,}"
        other = brief_text(estimate_in(row, beside.mean_column), percent=beside.is_chance)
        return {
            **mean_cells(row, first),
            **({beside.noun: other} if scored else {}),
            **({"wins": wins} if details or not scored else {}),
            "deals": deals,
            **({"median": median_text(estimate_in(row, median))} if details and scored else {}),
            **(_tier_cells(row) if details and tiered else {}),
        }

    return naming.table(rows, cells)


def _tier_cells(row: Row) -> Cells:
    if isnan(row["par"]):
        return dict.fromkeys(TIERS, "")
    deals = row["deals"]
    return {
        tier: rough_text(rate_interval(round(row[column] * deals), deals, row["confidence"]))
        for tier, column in TIER_COLUMNS.items()
    }


def provenance(results: "Results") -> str:
    sources = dict.fromkeys(results.source(each).cards for each in results.series)
    return f"Deals from {'; '.join(sources)}."
