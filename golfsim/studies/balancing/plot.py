"""How hard a designer's levels are: across the levels, and against the stock."""

from math import ceil

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from golfsim.common import style
from golfsim.results.plots.series import shade_look
from golfsim.studies.balancing.result import Balance, basis, skill_label

_MOST_NAMED, _ACROSS = 30, 4


def _lines(ax: Axes, rows: pd.DataFrame, x: str) -> list[tuple[Artist, str]]:
    """Each player's win rate, with its interval as a band."""
    players, entries = rows.groupby("player", sort=False), list[tuple[Artist, str]]()
    for index, (name, own) in enumerate(players):
        look = shade_look("strict", index, len(players))
        (line,) = ax.plot(own[x], own["win_rate"], markersize=3.5, linewidth=1.3, **look)
        ax.fill_between(
            own[x], own["win_rate_low"], own["win_rate_high"], color=look["color"], alpha=0.2, lw=0
        )
        entries.append((line, style.plain(skill_label(name))))
    (aim,) = ax.plot(own[x], own["target"], "--", color=style.RULE_COLOURS[1], linewidth=1.2)
    ax.set_ylim(0, 1)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    style.percent_axis(ax)
    return [*entries, (aim, "target")]


def draw_curve(figure: Figure, found: Balance) -> Figure:
    nearest = found.nearest
    levels = nearest.drop_duplicates("level")
    numbers = range(1, len(levels) + 1)
    figure.set_size_inches(9, 6)
    above, below = figure.subplots(2, sharex=True, height_ratios=[3, 1])
    entries = _lines(above, nearest.assign(number=nearest["level"].factorize()[0] + 1), "number")
    above.legend(*zip(*entries, strict=True), ncols=4, frameon=False, fontsize=style.SMALL)
    above.set_ylabel("Deals won")
    style.finish(above, "Each level's win rates, with the stock nearest its target", basis(nearest))
    colours = [
        style.RULE_COLOURS[1] if flag.startswith("too") else "#AAAAAA" for flag in levels["flag"]
    ]
    below.bar(numbers, levels["stock"], color=colours)
    below.set(
        ylabel="Stock",
        xlabel="Level (orange cannot reach its target)"
        if style.RULE_COLOURS[1] in colours
        else "Level",
    )
    if len(levels) <= _MOST_NAMED:
        below.set_xticks(numbers, map(style.plain, levels["level"]), rotation=45, ha="right")
    style.finish(below, "", "")
    return figure


def draw_stocks(figure: Figure, table: pd.DataFrame) -> Figure:
    levels = style.first_panels(list(table.groupby("level", sort=False)))
    across = min(len(levels), _ACROSS)
    down = ceil(len(levels) / across)
    figure.set_size_inches(max(2.7 * across, 7), max(2.3 * down, 3.4) + 1.2)
    for number, (name, rows) in enumerate(levels, start=1):
        ax = figure.add_subplot(down, across, number)
        entries = _lines(ax, rows, "stock")
        ax.set(xlabel="Cards in the stock" if number > len(levels) - across else "")
        style.finish(ax, style.plain(name), "")
    figure.legend(*zip(*entries, strict=True), loc="outside lower center", ncols=4, frameon=False)
    return style.headed(figure, "Deals won with each size of stock", basis(table))
