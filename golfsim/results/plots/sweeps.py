"""The plot of a sweep: the win rate against one parameter, or a heat map of two."""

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
from golfsim.results.analysis.catalog import Games, Names, the_one
from golfsim.results.analysis.results import Results, ResultsOrFolders, as_results
from golfsim.results.naming import Sweep, sweeps_in
from golfsim.results.plots.series import game_label, shade, shade_look

Rates = dict[str, Estimate]  # By member.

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
    ax: Axes | None = None,
) -> Axes:
    """The win rate against one `parameter`, with 95% intervals, or a heat map for two.

    By default those are the parameters that vary. Of a third, the best value is shown. It draws
    one `player`, named without parameters, under one end rule and draw rule.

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
    rates = {each.player: results.win_rate(each) for each in series}
    axes = _parameters(sweep, parameter)
    ax = style.axes_or_new(ax)
    remark = (_curves if len(axes) == 1 else _heat_map)(ax, sweep, rates, axes, variant.rules)
    best = max(rates, key=lambda name: rates[name].value)
    settings = style.plain(sweep.settings(best, sweep.varying))
    title = f"{style.plain(sweep.name)} won most often with {settings}: {rough_text(rates[best])}"
    deals = style.deals_label(map(results.deals, series))
    facts = f"{game_label(series[0])}{variant.rules} rules, draw {variant.draw}, {deals} each"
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


def _values(sweep: Sweep, rates: Rates, name: str) -> list[Any]:
    return sorted({sweep.members[player][name] for player in rates})


def _curves(ax: Axes, sweep: Sweep, rates: Rates, axes: Sequence[str], rules: str) -> str:
    """A line for each setting of the other parameters, or if they are many, of their best."""
    [name], lines = axes, dict[str, dict[Any, Estimate]]()
    rest, values = [each for each in sweep.varying if each != name], _values(sweep, rates, name)
    apart = len({sweep.settings(player, rest) for player in rates}) <= _MOST_LINES
    label_of = partial(sweep.settings, names=rest if apart else [])
    for player in sorted(rates, key=lambda each: rates[each].value):
        label = label_of(player)
        lines.setdefault(label, {})[sweep.members[player][name]] = rates[player]
    numeric = all(isinstance(each, Real) and not isinstance(each, bool) for each in values)
    entries = []
    in_order = sorted(rates, key=lambda player: [sweep.members[player][each] for each in rest])
    for index, label in enumerate(dict.fromkeys(map(label_of, in_order))):
        points = lines[label]
        look, own = shade_look(rules, index, len(lines)), sorted(points)
        x = own if numeric else [values.index(each) for each in own]
        rate, low, high = np.transpose([points[each] for each in own])
        if len(own) > _MOST_MARKED:
            ax.fill_between(x, low, high, color=look["color"], alpha=0.2, linewidth=0)
            look["markevery"] = [int(rate.argmax())]
        else:
            ax.vlines(x, low, high, color=look["color"], linewidth=1.2)
        [line] = ax.plot(x, rate, markersize=5, linewidth=1.2 * numeric, **look)
        entries.append((line, style.plain(label)))
    if not numeric:
        _name_ticks(ax.xaxis, values)
    elif all(isinstance(each, int) for each in values):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    if len(entries) > 1:
        style.legend_below(ax, entries, columns=4 if len(rest) == 1 else 0)
    style.percent_axis(ax)
    ax.set(xlabel=style.plain(name), ylabel="Games won")
    return "95% intervals" + ("" if apart else f"; each point has the best {listed(rest)}")


def _heat_map(ax: Axes, sweep: Sweep, rates: Rates, axes: Sequence[str], rules: str) -> str:
    across, up = (_values(sweep, rates, name) for name in axes)
    cells = {
        (up.index(own[axes[1]]), across.index(own[axes[0]])): rates[player]
        for player in sorted(rates, key=lambda each: rates[each].value)
        for own in [sweep.members[player]]
    }
    grid = np.full((len(up), len(across)), np.nan)
    for cell, rate in cells.items():
        grid[cell] = rate.value
    shades = [shade(rules, depth) for depth in (-0.9, 0, 0.5)]
    colours = LinearSegmentedColormap.from_list("", shades)
    image = ax.imshow(grid, origin="lower", aspect="auto", cmap=colours, interpolation="nearest")
    bar = ax.figure.colorbar(image, ax=ax, label="Games won", format=style.PERCENT)
    bar.outline.set_visible(False)  # type: ignore[operator]
    if max(grid.shape) <= _MOST_TICKS:
        middle = (np.nanmin(grid) + np.nanmax(grid)) / 2
        for (row, column), rate in cells.items():
            ink = "white" if rate.value > middle else style.INK
            ax.text(column, row, rough_text(rate), ha="center", va="center", color=ink, size=7.5)
    _name_ticks(ax.xaxis, across)
    _name_ticks(ax.yaxis, up)
    ax.set(xlabel=style.plain(axes[0]), ylabel=style.plain(axes[1]))
    widest = max(cells.values(), key=lambda rate: rate.half_width)
    rest = [each for each in sweep.varying if each not in axes]
    margin = (
        f"95% intervals reach ±{brief_text(widest, percent=True).partition('±')[2] or 0.001} points"
    )
    return margin + (f"; each cell has the best {listed(rest)}" if rest else "")


def _name_ticks(axis: Any, values: Sequence[Any]) -> None:
    places = range(0, len(values), -(-len(values) // _MOST_TICKS))
    labels = [style.plain(str(values[place])) for place in places]
    slanted = axis.axis_name == "x" and sum(map(len, labels)) > 60
    axis.set_ticks(places, labels, **({"rotation": 30, "ha": "right"} if slanted else {}))
