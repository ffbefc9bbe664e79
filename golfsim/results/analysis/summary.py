"""The summary of some results, with a row for each series: as a table, and in words."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from math import isnan, nan
from pathlib import Path
from typing import TYPE_CHECKING, Any

from golfsim.common.display import Display
from golfsim.common.numbers import (
    brief_text,
    confidence_text,
    estimate_in,
    interval_text,
    rough_text,
    value_text,
)
from golfsim.common.statistics.intervals import (
    NO_ESTIMATE,
    Estimate,
    mean_interval,
    median_interval,
    rate_interval,
)
from golfsim.common.text import count_text, counted, listed
from golfsim.game.deals.numbers import difference, total
from golfsim.game.scoring import STROKES, TIER_COLUMNS, TIERS, WIN, Objective
from golfsim.results.naming import Cells, Naming, Row
from golfsim.results.store.rows import is_listed
from golfsim.results.store.series import Series, histogram, is_ceiling, is_measured, values_of
from golfsim.results.store.store import Store

if TYPE_CHECKING:
    from golfsim.results.analysis.results import Results

_MOST_IN_A_SENTENCE = 4
UNITS = {
    "strokes": "Strokes are the cards left.",
    "traditional": "Scores are traditional: the cards left, or on a win minus the stock left.",
}


def series_columns(series: Series) -> dict[str, Any]:
    """The columns that name a series in every table."""
    return {"rules": series.rules, "draw": series.draw, "player": series.player}


def mean_value(stored: Store, series: Series, objective: Objective, confidence: float) -> Estimate:
    """The win rate or mean score: from exact odds where a series has them, or else its games."""
    if not stored.completed(series) or not is_measured(series, objective):
        return NO_ESTIMATE
    if series.kind.has_odds and objective.expected_column in (odds := stored.odds(series)):
        from golfsim.common.statistics.optimum import optimum_mean

        return optimum_mean(
            odds,
            confidence,
            name=objective.expected_column,
            most=int(values_of(series, objective).max()),
            played=None if objective.is_chance else objective.value(odds["strokes"]),
            random_deals=not is_listed(stored.deck),
        )
    return played_mean(stored, series, objective, confidence)


def played_mean(stored: Store, series: Series, objective: Objective, confidence: float) -> Estimate:
    return mean_interval(*histogram(series, objective, stored.tally(series)), confidence)


def missing_deals(stored: Store, series: Series) -> int:
    """How many of the deals asked for have no result yet."""
    return total(difference(stored.requested(series), stored.completed(series)))


def summary_row(
    stored: Store, series: Series, confidence: float, shown: Iterable[Objective] = ()
) -> dict[str, Any]:
    """Wins and strokes always have their columns. Any other measure that is `shown` comes last."""
    deals = total(stored.completed(series))
    tally = stored.tally(series) if series.kind.is_played else None
    scores = tally if deals and series.kind.has_scores else None

    def means(each: Objective) -> dict[str, float]:
        columns = mean_value(stored, series, each, confidence).columns(each.mean_column)
        if each.is_chance:
            return columns
        median = NO_ESTIMATE
        if scores is not None:
            median = median_interval(*histogram(series, each, scores), confidence)
        return columns | median.columns(f"median_{each}")

    tiers = dict.fromkeys(TIER_COLUMNS.values(), nan)
    if scores is not None and series.has_tiers:
        counts = histogram(series, STROKES, scores)[1]
        tiers = {
            TIER_COLUMNS[t]: counts[at.start : at.stop].sum() / deals for t, at in TIERS.items()
        }
    row = {
        **series_columns(series),
        "clairvoyant": series.clairvoyant,
        "deals": deals,
        "wins": None if tally is None else int(tally @ values_of(series, WIN)),
        **means(WIN),
        **means(STROKES),
        **tiers,
        "confidence": confidence,
        "missing_deals": missing_deals(stored, series),
        "deck": stored.deck,
        "seed": stored.seed,
        "game": series.game.name,
    }
    for each in shown:
        row |= {} if each.mean_column in row else means(each)
    return row


def summary_display(results: "Results", confidence: float, details: bool) -> Display:
    """Without the `notices`, which a command prints apart."""
    rows, naming = results.summary_rows(confidence), Naming(results.series)
    ceilings = {each.player for each in results.series if is_ceiling(each)}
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

    def worth(row: Row) -> float:
        return float(objective.sign * row[objective.mean_column])

    played = [row for row in rows if not isnan(worth(row))]
    fair = [row for row in played if row["player"] not in ceilings] or played
    settings: dict[str, list[Row]] = {}
    for row in fair:
        settings.setdefault(naming.setting(row), []).append(row)
    leaders = [max(rivals, key=worth) for rivals in settings.values()]
    if not leaders:
        return "No games have been played yet."
    means = [
        f"{amount_text(estimate_in(row, objective.mean_column), objective)} {naming.setting(row)}"
        for row in leaders
    ]
    level = [
        [worth(row) for row in rivals].count(worth(leader))
        for leader, rivals in zip(leaders, settings.values(), strict=True)
    ]
    names = [
        f"{count} players" if count > 1 else naming.label(row["player"])
        for row, count in zip(leaders, level, strict=True)
    ]
    above = {row["clairvoyant"] for row in played if row["player"] in ceilings}
    among = " of the fair players" if above == {True} else " apart from exact play"
    among *= len(fair) < len(played)
    most, nouns = "highest" if objective.sign > 0 else "lowest", objective.noun.rstrip("s") + "s"
    if len(leaders) > _MOST_IN_A_SENTENCE:
        ranked = sorted(range(len(leaders)), key=lambda at: leaders[at][objective.mean_column])
        low, high = (f"{means[at]} by {names[at]}" for at in (ranked[0], ranked[-1]))
        return f"The best {nouns}{among} run from {low} to {high}."
    if len(set(names)) > 1 or max(level) > 1:
        each = (f"{name} with {mean}" for name, mean in zip(names, means, strict=True))
        return f"The {most} {nouns if names[1:] else objective.noun}{among}: {listed(each)}."
    if len(fair) > len(leaders):
        return f"{names[0]} {objective.best}{among}: {listed(means)}."
    return f"{names[0]} {objective.verb} {listed(means)}."


def amount_text(mean: Estimate, objective: Objective) -> str:
    """For a sentence or a title: "18.0%", or "6.41 strokes"."""
    return objective.amount.format(rough_text(mean, percent=objective.is_chance))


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
            **({"median": f"{row[median]:g}".replace("nan", "")} if details and scored else {}),
            **(_tier_cells(row) if details and tiered else {}),
        }

    return naming.table(rows, cells)


def mean_cells(row: Row, objective: Objective) -> Cells:
    mean, percent = estimate_in(row, objective.mean_column), objective.is_chance
    return {
        objective.noun: value_text(mean, percent=percent),
        f"{confidence_text(row['confidence'])} interval": interval_text(mean, percent=percent),
    }


def _tier_cells(row: Row) -> Cells:
    if isnan(row["par"]):
        return dict.fromkeys(TIERS, "")
    deals = row["deals"]
    return {
        tier: rough_text(rate_interval(round(row[column] * deals), deals, row["confidence"]))
        for tier, column in TIER_COLUMNS.items()
    }


def notices(results: "Results") -> list[str]:
    """What a reader of some results must be told, such as that a run is unfinished."""
    missing = Counter[Path | None]()
    for series in results.series:
        stored = results.source(series)
        missing[stored.folder] += missing_deals(stored, series)
    return [
        f"The run{f' in {folder}' if folder else ''} is unfinished: it lacks "
        f"{counted(count, 'game')}. The figures cover the deals played so far. "
        "Run the same command again to finish it."
        for folder, count in missing.items()
        if count
    ]


def provenance(results: "Results") -> str:
    stores = map(results.source, results.series)
    sources = dict.fromkeys(f"deck {each.deck}, seed {each.seed}" for each in stores)
    return f"Deals from {'; '.join(sources)}."
