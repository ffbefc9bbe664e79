"""The plot of a comparison: paired differences from the baseline."""

from math import isfinite
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from golfsim.common import style
from golfsim.common.errors import InputError, unknown_name
from golfsim.common.numbers import confidence_text, estimate_in, rough_text, value_text
from golfsim.common.statistics.intervals import Estimate
from golfsim.common.statistics.significance import UNRESOLVED
from golfsim.common.text import listed
from golfsim.game.games import GOLF
from golfsim.game.rules import Draws, Rules
from golfsim.results.analysis.catalog import Games, chosen
from golfsim.results.analysis.comparison import Comparison, baseline_text, compare
from golfsim.results.analysis.results import ResultsOrFolders, as_results
from golfsim.results.naming import Naming, Row
from golfsim.results.plots.series import player_label, rule_look


class Measure(NamedTuple):
    verdict: str  # The column that judges it.
    axis: str
    unit: str


MEASURES = {
    "wins": Measure("win_verdict", "Gain in win rate (percentage points)", ""),
    "relative": Measure("win_verdict", "More wins, or fewer", "%"),
    "strokes": Measure("strokes_verdict", "Difference in mean strokes (left is better)", ""),
}
_ROOM_FOR_LABELS = 0.2


def plot_differences(
    comparison: "Comparison | ResultsOrFolders",
    rules: Rules = None,
    draw: Draws = None,
    *,
    game: Games = None,
    measure: str = "wins",
    ax: Axes | None = None,
) -> Axes:
    """Each paired difference, with its interval: in `wins`, `relative` wins or `strokes`.

    Between players, the ceilings are named rather than drawn, since they would dwarf the rest.
    Results are first compared with their default baseline.

    >>> import golfsim
    >>> results = golfsim.run(deals=1000, rules="wrap", players=["first", "tallest"])
    >>> ax = plot_differences(golfsim.compare(results, "first"), measure="strokes")
    """
    if measure not in MEASURES:
        raise unknown_name("measure", measure, MEASURES)
    if not isinstance(comparison, Comparison):
        results = as_results(comparison).select(game=game)
        has_rivals = len(results.players) > 1  # Or else it is compared with its other rules.
        comparison = compare(results.select(None, rules, draw) if has_rivals else results)
    wanted = {
        (each.game.name, each.rules, each.draw)
        for each in chosen(comparison.series, None, rules, draw, game)
    }
    records = comparison.table.to_dict("records")
    every = [row for row in records if (row["game"], row["rules"], row["draw"]) in wanted]
    rows = [row for row in every if row["role"] == "paired"]
    if comparison.across == "player":
        rows = [row for row in rows if not row["clairvoyant"]] or rows
    if not rows:
        raise InputError("The comparison has no differences under those rules. Choose others.")
    rows = [row for row in rows if all(map(isfinite, _difference(row, measure)))]
    if not rows:
        lack = "a side with no scores" if measure == "strokes" else "a baseline that never won"
        raise InputError(f"That measure cannot compare {lack}. Use --measure wins.")

    ax, (verdict, axis_label, unit) = (
        style.axes_or_new(ax, differences_size(len(rows))),
        MEASURES[measure],
    )
    ends = [0, *(end for row in rows for end in _difference(row, measure))]
    span = max(ends) - min(ends)
    for y, row in enumerate(rows):
        found, colour = _difference(row, measure), rule_look(row["rules"])["color"]
        unresolved = row[verdict] == UNRESOLVED
        ax.barh(y, found.value, 0.65, color="white" if unresolved else colour, ec=colour)
        style.interval_line(ax, found.low, found.high, y, span)
        text = "no clear change" if unresolved else "+−"[found.value < 0] + _size(found) + unit
        style.label_bar(ax, text, max(found.high, 0), y)
    ax.axvline(0, color=style.INK, linewidth=0.9)
    settings = list(dict.fromkeys(_setting(row) for row in rows))
    one_setting = len(settings) == 1 and comparison.across == "player"
    naming = Naming(comparison.series)
    names = [player_label(naming.label(r["player"]), r["clairvoyant"]) for r in rows]
    labels = [
        name + ("" if one_setting else f": {_setting(row)}")
        for name, row in zip(names, rows, strict=True)
    ]
    ax.set_yticks(range(len(rows)), labels)
    ax.set_xlim(min(ends) - span / 20, max(ends) + _ROOM_FOR_LABELS * span)
    ax.set(ylim=(len(rows) - 0.4, -0.6), xlabel=axis_label)
    ax.tick_params(axis="y", length=0)
    ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: _signed(value, unit)))
    title = (f"{settings[0]}: " if one_setting else "") + _finding(
        comparison, rows, labels, measure
    )
    return style.finish(ax, title, _facts(comparison, every, rows, one_setting), grid="x")


def differences_size(rows: int) -> tuple[float, float]:
    return 8.0, 1.8 + 0.28 * rows


def _difference(row: Row, measure: str) -> Estimate:
    if measure == "strokes":
        return estimate_in(row, "strokes_difference")
    name, none = ("win_ratio", 1) if measure == "relative" else ("win_difference", 0)
    return Estimate(*(100 * (each - none) for each in estimate_in(row, name)))


def _size(found: Estimate) -> str:
    """Without its sign, and to two figures at most."""
    margin = max(found.half_width, abs(found.value) / 5)
    return value_text(Estimate(abs(found.value), -margin, margin))


def _setting(row: Row) -> str:
    game = f"{style.plain(row['game'])}, " if row["game"] != GOLF.name else ""
    return f"{game}{row['rules']} rules" + (", draw stuck" if row["draw"] == "stuck" else "")


def _finding(comparison: Comparison, rows: list[Row], labels: list[str], measure: str) -> str:
    verdict, against = MEASURES[measure].verdict, style.plain(baseline_text(comparison))
    better, worse = ([r for r in rows if r[verdict] == each] for each in ("better", "worse"))
    if not better + worse:
        return f"No clear difference from {against}"
    row = max(better or worse, key=lambda row: abs(_difference(row, measure).value))
    size, more = _size(_difference(row, measure)), "more" if better else "less"
    change = {
        "wins": f"wins {size} points {more} often",
        "relative": f"wins {size}% {more} often",
        "strokes": f"leaves {size} {'fewer' if better else 'more'} cards",
    }[measure]
    return f"{labels[rows.index(row)]} {change} than {against}"


def _facts(comparison: Comparison, every: list[Row], rows: list[Row], one_setting: bool) -> str:
    deals, level = style.deals_label(row["deals"] for row in rows), rows[0]["confidence"]
    facts = [f"paired on {deals}; {confidence_text(level)} intervals, where wide enough to see"]
    unseen = [row for row in every if all(row is not drawn for drawn in rows)]
    if one_setting:
        base = next(row for row in unseen if row["role"] == "baseline")
        rate = rough_text(estimate_in(base, "win_rate"))
        facts.insert(0, f"{style.plain(baseline_text(comparison))} wins {rate}")
    if left_out := dict.fromkeys(row["player"] for row in unseen if row["role"] != "baseline"):
        facts.append(f"not drawn: {listed(map(style.plain, left_out))}")
    return "; ".join(facts)


def _signed(value: float, unit: str) -> str:
    return f"{value:+g}{unit}".replace("-", "−") if round(value, 12) else "0"
