"""The plot of the win rate against a feature of the deal."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from golfsim.common import style
from golfsim.common.errors import InputError
from golfsim.common.numbers import estimate_in, rough_text
from golfsim.game.rules import Draws, Rules
from golfsim.results.analysis.catalog import Games, Names
from golfsim.results.analysis.features import MEASURES, Feature, win_rate_by
from golfsim.results.analysis.results import ResultsOrFolders, as_results
from golfsim.results.plots.series import series_look, split_labels

FEWEST_DEALS = 30  # A rarer value's interval would fill the plot.
MAX_LINES = 12


def plot_win_rate_by(
    results: ResultsOrFolders,
    feature: Feature,
    player: Names = None,
    rules: Rules = None,
    draw: Draws = None,
    *,
    game: Games = None,
    ax: Axes | None = None,
) -> Axes:
    """`win_rate_by` as a line for each player and rule, with 95% intervals.

    >>> import golfsim
    >>> ax = plot_win_rate_by(golfsim.run(deals=1000, rules="wrap", players="tallest"), "kings")
    """
    found = as_results(results).select(player, rules, draw, game)
    series = [each for each in found.ordered() if each.kind.is_played] or found.series
    if len(series) > MAX_LINES:
        raise InputError(
            f"That plot has {len(series)} lines, and the limit is {MAX_LINES}. "
            "Choose fewer with `player`, `rules` or `draw`."
        )
    tables = [win_rate_by(found.only([each]), feature) for each in series]
    name = tables[0].columns[tables[0].columns.get_loc("deals") - 1]
    facts, labels = split_labels(series, [int(table["deals"].sum()) for table in tables])
    whole = pd.concat(tables)
    fewest = FEWEST_DEALS if whole["deals"].max() >= 10 * FEWEST_DEALS else 0
    is_number = whole[name].dtype.kind in "iuf"

    ax, entries = style.axes_or_new(ax), []
    for each, table, label in zip(series, tables, labels, strict=True):
        shown = table[table["deals"] >= fewest]
        rate = shown["win_rate"]
        line = ax.errorbar(
            shown[name] if is_number else [style.plain(str(value)) for value in shown[name]],
            rate,
            [rate - shown["win_rate_low"], shown["win_rate_high"] - rate],
            markersize=4.5,
            linewidth=1.3,
            **series_look(each, series),
        )
        entries.append((line.lines[0], label))
    is_built_in = isinstance(feature, str)
    ax.set(xlabel=MEASURES[name][0] if is_built_in else style.plain(name), ylabel="Win rate")
    ax.set_ylim(bottom=0)
    if whole[name].dtype.kind in "iu":
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    style.percent_axis(ax)
    if len(entries) > 1:
        style.legend_below(ax, entries)
    remarks = [", ".join(facts), "95% intervals"]
    if (whole["deals"] < fewest).any():
        remarks.append(f"values with under {fewest} deals are left out")
    title = f"Win rate by {style.plain(name).replace('_', ' ')}"
    if len(tables) == 1:
        ends = (row for _, row in shown.iloc[[0, -1]].iterrows())
        title += ": from " + " to ".join(
            f"{rough_text(estimate_in(row, 'win_rate'))} at {style.plain(str(row[name]))}"
            for row in ends
        )
    return style.finish(ax, title, "; ".join(filter(None, remarks)))
