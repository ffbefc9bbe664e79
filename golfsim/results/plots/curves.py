"""Plots of a win rate or mean along an axis: a parameter, a feature of the deal, or the deals."""

from collections.abc import Iterable, Sequence
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from golfsim.common import style
from golfsim.common.errors import InputError, unknown_name
from golfsim.common.numbers import brief_text, estimate_in, estimate_text, rough_text
from golfsim.common.statistics.intervals import Estimate, rate_interval
from golfsim.common.text import count_text, listed, split_list
from golfsim.game.deals.numbers import total
from golfsim.game.rules import Draws, Rules
from golfsim.game.scoring import WIN, Objective, as_objective
from golfsim.results.analysis.catalog import Games, Names, Selector, each_of, the_one
from golfsim.results.analysis.features import MEASURES, Feature, win_rate_by
from golfsim.results.analysis.results import Results, ResultsOrFolders, as_results
from golfsim.results.naming import Naming, Sweep, amount_text, sweeps_in
from golfsim.results.plots.series import game_label, series_look, shade, shade_look, split_labels
from golfsim.results.store.series import Series

Means = dict[str, Estimate]  # By member, from the worst to the best.

_MOST_MARKED = 30  # More points than this get a band, and no markers.
_MOST_LINES = 8
_MOST_TICKS = 12
FEWEST_DEALS = 30  # A rarer value's interval would fill the plot.
MAX_LINES = 12
POINTS = 200  # On a plot of convergence.
_SETTLED = 10  # That plot starts once this many wins and losses are to be expected.


def plot_sweep(
    results: ResultsOrFolders,
    player: Names = None,
    rules: Rules = None,
    draw: Draws = None,
    *,
    game: Games = None,
    parameter: str | Iterable[str] | None = None,
    objective: str | None = None,
    scoring: str = "strokes",
    ax: Axes | None = None,
) -> Axes:
    """The win rate against one `parameter`, with 95% intervals, or a heat map for two.

    By default those are the parameters that vary. Of a third, the best value is shown. It draws
    one `player`, named without parameters, under one end rule and draw rule. With
    `objective="strokes"`, it draws the mean score.

    >>> import golfsim
    >>> players = [f"careless(miss={miss})" for miss in (0, 0.1, 0.2)]
    >>> plot_sweep(golfsim.run(deals=1000, rules="wrap", players=players)).get_xlabel()
    'miss'
    """
    results = swept(as_results(results).select(game=game), player, rules, draw)
    sweep, *others = sweeps_in(results.series)
    if others:
        names = ", ".join(each.name for each in (sweep, *others))
        raise InputError(f"Say which sweep you mean, with --player: {names}.")
    variant = the_one(results.series, results.players[0], None, None).variant
    series = [each for each in results.series if each.variant == variant]
    by = as_objective(objective or WIN).scored(scoring)
    found = ((each.player, results.mean(each, by)) for each in series)
    means = dict(sorted(found, key=lambda each: by.sign * each[1].value))
    axes = _parameters(sweep, parameter)
    ax = style.axes_or_new(ax)
    remark = (_curves if len(axes) == 1 else _heat_map)(ax, sweep, means, axes, variant.rules, by)
    best, name = [*means][-1], style.plain(sweep.name)
    settings = style.plain(sweep.settings(best, sweep.varying))
    title = f"{name} {by.best} with {settings}: {amount_text(means[best], by)}"
    title += " (no clear leader)" * (sum(map(means[best].overlaps, means.values())) > 1)
    deals = style.deals_label(map(results.deals, series))
    setting = f"{game_label(series[0])}{variant.rules} rules, draw {variant.draw}"
    facts = f"{name}, {setting}, {deals} each"
    style.finish(ax, title, "; ".join(filter(None, [facts, style.plain(sweep.fixed()), remark])))
    if len(axes) == 2:
        ax.grid(False)
    return ax


def swept(results: Results, player: Names, rules: Rules, draw: Draws) -> Results:
    """The members of sweeps that have played. A name without parameters means its whole sweep."""
    results = results.select(rules=rules, draw=draw)
    whole = {stem: list(each.members) for each in sweeps_in(results.series) for stem in each.stems}
    named = [getattr(each, "name", each) for each in each_of(player) if each]
    names = [member for name in named for member in whole.get(name, [name])]
    results = results.select(names)
    played = [each for each in results.series if results.deals(each)]
    members = {name for sweep in sweeps_in(played) for name in sweep.members}
    if not members:
        raise InputError(
            "These results hold no sweep. Run one player with several values of a parameter, "
            'as in --player "careless(miss=0.1),careless(miss=0.2)".'
        )
    return results.only(each for each in played if each.player in members)


def _parameters(sweep: Sweep, given: str | Iterable[str] | None) -> list[str]:
    names = list(dict.fromkeys(split_list(given) if isinstance(given, str) else given or ()))
    for name in names:
        if name not in sweep.varying:
            raise unknown_name("varying parameter", name, sweep.varying)
    if len(names := names or sweep.varying) > 2:
        raise InputError(f"Choose one or two of {listed(names, 20)} to draw, with --parameter.")
    return names


def _values(sweep: Sweep, means: Means, name: str) -> list[Any]:
    return sorted({sweep.members[player][name] for player in means})


def _curves(
    ax: Axes, sweep: Sweep, means: Means, axes: Sequence[str], rules: str, by: Objective
) -> str:
    """A line for each setting of the other parameters, or if they are many, of their best."""
    [name] = axes
    rest, values = [each for each in sweep.varying if each != name], _values(sweep, means, name)
    apart = len({sweep.settings(player, rest) for player in means}) <= _MOST_LINES
    label_of = partial(sweep.settings, names=rest if apart else [])
    in_order = sorted(means, key=lambda player: [sweep.members[player][each] for each in rest])
    lines: dict[str, dict[Any, Estimate]] = {label_of(player): {} for player in in_order}
    for player in means:
        lines[label_of(player)][sweep.members[player][name]] = means[player]
    numeric = all(isinstance(each, Real) and not isinstance(each, bool) for each in values)
    entries = []
    for index, (label, points) in enumerate(lines.items()):
        look, own = shade_look(rules, index, len(lines)), sorted(points)
        x = own if numeric else [values.index(each) for each in own]
        mean, low, high = np.transpose([points[each] for each in own])
        if len(own) > _MOST_MARKED:
            ax.fill_between(x, low, high, color=look["color"], alpha=0.2, linewidth=0)
            look["markevery"] = [int((by.sign * mean).argmax())]
        else:
            ax.vlines(x, low, high, color=look["color"], linewidth=1.2)
        [line] = ax.plot(x, mean, markersize=5, linewidth=1.2 * numeric, **look)
        entries.append((line, style.plain(label)))
    if not numeric:
        _name_ticks(ax.xaxis, values)
    elif all(isinstance(each, int) for each in values):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    if len(entries) > 1:
        style.legend_below(ax, entries, columns=4 if len(rest) == 1 else 0)
    if by.is_chance:
        style.percent_axis(ax)
    ax.set(xlabel=style.plain(name), ylabel=by.label)
    return "95% intervals" + ("" if apart else f"; each point has the best {listed(rest)}")


def _heat_map(
    ax: Axes, sweep: Sweep, means: Means, axes: Sequence[str], rules: str, by: Objective
) -> str:
    across, up = (_values(sweep, means, name) for name in axes)
    cells = {
        (up.index(own[axes[1]]), across.index(own[axes[0]])): means[player]
        for player in means
        for own in [sweep.members[player]]
    }
    grid = np.full((len(up), len(across)), np.nan)
    for cell, mean in cells.items():
        grid[cell] = mean.value
    shades = [shade(rules, depth) for depth in (-0.9, 0, 0.5)]
    colours = LinearSegmentedColormap.from_list("", shades[:: by.sign])  # The best is darkest.
    image = ax.imshow(grid, origin="lower", aspect="auto", cmap=colours, interpolation="nearest")
    numbers = style.PERCENT if by.is_chance else None
    bar = ax.figure.colorbar(image, ax=ax, label=by.label, format=numbers)
    bar.outline.set_visible(False)  # type: ignore[operator]
    if max(grid.shape) <= _MOST_TICKS:
        middle = (np.nanmin(grid) + np.nanmax(grid)) / 2
        for (row, column), mean in cells.items():
            ink = "white" if by.sign * (mean.value - middle) > 0 else style.INK
            text = rough_text(mean, percent=by.is_chance)
            ax.text(column, row, text, ha="center", va="center", color=ink, size=7.5)
    _name_ticks(ax.xaxis, across)
    _name_ticks(ax.yaxis, up)
    ax.set(xlabel=style.plain(axes[0]), ylabel=style.plain(axes[1]))
    widest = max(cells.values(), key=lambda mean: mean.half_width)
    rest = [each for each in sweep.varying if each not in axes]
    reach = brief_text(widest, percent=by.is_chance).partition("±")[2] or 0.001
    margin = f"95% intervals reach ±{reach} {by.unit}"
    return margin + (f"; each cell has the best {listed(rest)}" if rest else "")


def _name_ticks(axis: Any, values: Sequence[Any]) -> None:
    places = range(0, len(values), -(-len(values) // _MOST_TICKS))
    labels = [style.plain(str(values[place])) for place in places]
    slanted = axis.axis_name == "x" and sum(map(len, labels)) > 60
    axis.set_ticks(places, labels, **({"rotation": 30, "ha": "right"} if slanted else {}))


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
        rate, low, high = estimate_in(shown, "win_rate")
        x = shown[name] if is_number else [style.plain(str(value)) for value in shown[name]]
        look = series_look(each, series)
        bars = ax.errorbar(x, rate, [rate - low, high - rate], ms=4.5, linewidth=1.3, **look)
        entries.append((bars.lines[0], label))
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


def running_win_rate(results: Results, series: Series) -> pd.DataFrame:
    """The win rate and its 95% interval after numbers of deals that grow by a constant factor."""
    stored = results.source_of_games(series)
    kept = stored.with_games(series)
    if not kept:
        raise InputError(
            f"Convergence needs per-game rows, and these results have none for {series}. "
            "Run that player again without --no-rows."
        )
    sizes = np.unique(np.rint(np.geomspace(1, total(kept), POINTS)).astype(np.int64))
    wins, seen = np.zeros_like(sizes), 0
    for deals, won in stored.wins(series):
        wins += np.searchsorted(np.flatnonzero(won), sizes - seen)
        seen += len(deals)
    return pd.DataFrame(
        {"deals": size, "wins": won, **rate_interval(won, size).columns("win_rate")}
        for size, won in zip(sizes.tolist(), wins.tolist(), strict=True)
    )


def plot_convergence(
    results: ResultsOrFolders,
    player: Selector = None,
    rules: Rules = None,
    draw: Draws = None,
    *,
    game: Games = None,
    ax: Axes | None = None,
) -> Axes:
    """One series' running win rate and its 95% interval. This needs per-game rows.

    >>> import golfsim
    >>> ax = plot_convergence(golfsim.run(deals=1000, rules="wrap", players="tallest"))
    """
    results = as_results(results)
    series = results.find(player, rules, draw, game)
    running = running_win_rate(results, series)
    final, deals = estimate_in(running.iloc[-1], "win_rate"), int(running["deals"].iloc[-1])
    rarer = max(min(final.value, 1 - final.value), 1 / deals)
    shown = running[running["deals"] >= min(_SETTLED / rarer, deals / 100)]

    ax, colour = style.axes_or_new(ax), shade(series.rules, 0)
    x, (rate, low, high) = shown["deals"], estimate_in(shown, "win_rate")
    band = ax.fill_between(x, low, high, color=colour, alpha=0.2, linewidth=0)
    [line] = ax.plot(x, rate, color=colour, linewidth=1.3)
    last = ax.axhline(final.value, color=style.INK, linewidth=0.8, linestyle="--")
    ax.set(xscale="log", xlabel="Deals played", ylabel="Win rate so far")
    ax.margins(x=0)
    ax.xaxis.set_major_formatter(FuncFormatter(lambda count, _: count_text(round(count))))
    ax.xaxis.set_minor_formatter(NullFormatter())
    style.percent_axis(ax)
    entries = [
        (line, "running win rate"),
        (band, "95% interval at each point"),
        (last, f"final: {estimate_text(final, percent=True)}"),
    ]
    style.legend_below(ax, entries, columns=len(entries))
    facts, _ = split_labels([series], [deals], Naming(results.series))
    title = f"The win rate of {facts[0]} settles near {rough_text(final)}"
    return style.finish(ax, title, ", ".join(facts))
