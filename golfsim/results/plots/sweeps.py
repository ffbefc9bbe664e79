"""The plot of a sweep: the win rate or mean score against one parameter, or a heat map of two."""

from collections.abc import Iterable, Sequence
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator

from golfsim.common import style
from golfsim.common.errors import InputError, unknown_name
from golfsim.common.numbers import brief_text, rough_text
from golfsim.common.statistics.intervals import Estimate
from golfsim.common.text import listed, split_list
from golfsim.game.rules import Draws, Rules
from golfsim.game.scoring import WIN, Objective, as_objective
from golfsim.results.analysis.catalog import Games, Names, the_one
from golfsim.results.analysis.results import Results, ResultsOrFolders, as_results
from golfsim.results.analysis.summary import amount_text
from golfsim.results.naming import Sweep, sweeps_in
from golfsim.results.plots.series import game_label, shade, shade_look

Means = dict[str, Estimate]  # By member, from the worst to the best.

_MOST_MARKED = 30  # More points than this get a band, and no markers.
_MOST_LINES = 8
_MOST_TICKS = 12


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
    deals = style.deals_label(map(results.deals, series))
    facts = (
        f"{name}, {game_label(series[0])}{variant.rules} rules, draw {variant.draw}, {deals} each"
    )
    style.finish(ax, title, "; ".join(filter(None, [facts, style.plain(sweep.fixed()), remark])))
    if len(axes) == 2:
        ax.grid(False)
    return ax


def swept(results: Results, player: Names, rules: Rules, draw: Draws) -> Results:
    """The members of sweeps that have played. A name without parameters means its whole sweep."""
    results = results.select(rules=rules, draw=draw)
    whole = {stem: list(each.members) for each in sweeps_in(results.series) for stem in each.stems}
    given: Any = [player] if isinstance(player, str) or not isinstance(player, Iterable) else player
    names = [
        each for name in given if name for each in whole.get(getattr(name, "name", name), [name])
    ]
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
    [name], lines = axes, dict[str, dict[Any, Estimate]]()
    rest, values = [each for each in sweep.varying if each != name], _values(sweep, means, name)
    apart = len({sweep.settings(player, rest) for player in means}) <= _MOST_LINES
    label_of = partial(sweep.settings, names=rest if apart else [])
    for player in means:
        label = label_of(player)
        lines.setdefault(label, {})[sweep.members[player][name]] = means[player]
    numeric = all(isinstance(each, Real) and not isinstance(each, bool) for each in values)
    entries = []
    in_order = sorted(means, key=lambda player: [sweep.members[player][each] for each in rest])
    for index, label in enumerate(dict.fromkeys(map(label_of, in_order))):
        points = lines[label]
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
    bar = ax.figure.colorbar(
        image, ax=ax, label=by.label, format=style.PERCENT if by.is_chance else None
    )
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
