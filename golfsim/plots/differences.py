"""The plot of a comparison: paired differences from the baseline."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from golfsim.analysis.comparison import Comparison, compare
from golfsim.analysis.results import Results
from golfsim.errors import InputError, unknown_name
from golfsim.game.rules import Variant, draw_rule_name, end_rule_name
from golfsim.game.scoring import Kind
from golfsim.plots import style
from golfsim.reports.comparison_text import comparison_title
from golfsim.reports.wording import confidence_text, estimate_in, estimate_text
from golfsim.text import counted

MEASURES = {
    "wins": ("win", "Difference in win rate (percentage points; right is better)"),
    "strokes": ("strokes", "Difference in mean strokes (left is better)"),
}


def plot_differences(
    comparison: Comparison | Results,
    rules: str | None = None,
    draw: str | None = None,
    *,
    measure: str = "wins",
    ax: Axes | None = None,
) -> Axes:
    """Each paired difference in `wins` or `strokes`, with its interval.

    Between players, the ceilings are stated rather than drawn, since they would dwarf the rest.
    Results are first compared with their default baseline.

    >>> import golfsim
    >>> results = golfsim.run(deals=1000, rules="wrap", players=["first", "tallest"])
    >>> ax = plot_differences(golfsim.compare(results, "first"), measure="strokes")
    """
    if measure not in MEASURES:
        raise unknown_name("measure", measure, MEASURES)
    if isinstance(comparison, Results):
        comparison = compare(comparison)
    (column, axis_label), scale = MEASURES[measure], 100 if measure == "wins" else 1
    every = [
        row
        for row in comparison.table.to_dict("records")
        if (rules is None or row["rules"] == end_rule_name(rules))
        and (draw is None or row["draw"] == draw_rule_name(draw))
    ]
    rows = [row for row in every if row["role"] == "paired"]
    if comparison.across == "player":
        rows = [row for row in rows if not row["clairvoyant"]] or rows
    if not rows:
        raise InputError("The comparison has no differences under those rules. Choose others.")
    variants = dict.fromkeys(Variant(row["rules"], row["draw"]) for row in rows)
    one_variant = len(variants) == 1 and comparison.across == "player"
    sizes = {row["deals"] for row in rows}

    ax = style.axes_or_new(ax, differences_size(len(rows)))
    for place, row in enumerate(rows):
        difference, look = estimate_in(row, f"{column}_difference"), style.rule_look(row["rules"])
        value, low, high = (scale * number for number in difference)
        face = "white" if row[f"{column}_verdict"] == "not resolved" else look["color"]
        ax.plot([low, high], [place] * 2, color=look["color"], linewidth=2, solid_capstyle="butt")
        ax.plot(value, place, markersize=6, markerfacecolor=face, **look)
        text = estimate_text(difference, percent=scale > 1, signed=True)
        size = f", {counted(row['deals'], 'deal')}" if len(sizes) > 1 else ""
        style.label_right(ax, text.replace("%", "").replace("-", "−") + size, place)
    ax.axvline(0, color=style.INK, linewidth=0.9)
    ax.set_yticks(range(len(rows)), [_label(row, not one_variant) for row in rows])
    ax.set(ylim=(len(rows) - 0.4, -0.6), xlabel=axis_label)
    ax.tick_params(axis="y", length=0)
    ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(FuncFormatter(_signed))
    if any(row[f"{column}_verdict"] == "not resolved" for row in rows):
        hollow = Line2D([], [], marker="o", color=style.MUTED, markerfacecolor="white")
        style.legend_below(ax, [(hollow, "hollow: not resolved, after Holm's correction")])

    title = comparison_title(comparison.across, style.plain(comparison.baseline))
    deals = style.deals_label(sizes)
    subtitle = f"paired on {deals}; {confidence_text(rows[0]['confidence'])} intervals"
    if one_variant:
        title += f": {next(iter(variants))}"
        stated = [row for row in every if all(row is not drawn for drawn in rows)]
        subtitle += "".join(f"\n{_rate(row, comparison)}" for row in stated)
    return style.finish(ax, title, subtitle, grid="x")


def differences_size(rows: int) -> tuple[float, float]:
    return 9.0, 2.3 + 0.28 * rows


def _label(row: dict[str, Any], with_variant: bool) -> str:
    variant = f": {row['rules']}, draw {row['draw']}" * with_variant
    return style.player_label(row["player"], row["clairvoyant"]) + variant


def _rate(row: dict[str, Any], comparison: Comparison) -> str:
    rate = estimate_text(estimate_in(row, "win_rate"), percent=True)
    name = style.player_label(row["player"], row["clairvoyant"])
    name += " (fair ceiling)" * (comparison.kinds.get(row["player"]) is Kind.ODDS)
    return f"{name} wins {rate} of {counted(row['deals'], 'deal')}"


def _signed(value: float, position: object) -> str:
    return f"{value:+g}".replace("-", "−") if round(value, 12) else "0"
