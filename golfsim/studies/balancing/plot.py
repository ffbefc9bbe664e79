"""How hard a designer's levels are: across the levels, and against the stock."""

from math import ceil

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from golfsim.common import style
from golfsim.common.text import counted, shortened
from golfsim.results.plots.series import player_look
from golfsim.studies.balancing.counting import ROUGH_DEALS
from golfsim.studies.balancing.result import Balance, basis, skill_label

_MOST_NAMED, _MOST_NUMBERED, _ACROSS = 30, 100, 4
_TARGET, _BAR = style.RULE_COLOURS[1], "#BBBBBB"


def _lines(
    ax: Axes, rows: pd.DataFrame, x: str, is_joined: bool = True
) -> list[tuple[Artist, str]]:
    """Each player's win rate, with its interval."""
    players, entries = rows.groupby("player", sort=False), list[tuple[Artist, str]]()
    for index, (name, own) in enumerate(players):
        look = player_look("strict", index, len(players))
        (line,) = ax.plot(
            own[x], own["win_rate"], ms=3.5, lw=1.3 * is_joined, clip_on=False, **look
        )
        ax.vlines(own[x], own["win_rate_low"], own["win_rate_high"], color=look["color"], lw=1)
        entries.append((line, style.plain(skill_label(name))))
    ax.set_ylim(0, 1.02)
    ax.xaxis.set_major_locator(
        MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
    )
    style.percent_axis(ax)
    return entries


def draw_curve(figure: Figure, found: Balance) -> Figure:
    nearest, levels = found.nearest, found.verdicts
    numbers = range(1, len(levels) + 1)
    figure.set_size_inches(min(max(9, len(levels) / 5), 20), 6.5)
    above, below = figure.subplots(2, sharex=True, height_ratios=[5, 2])
    entries = _lines(above, nearest.assign(number=nearest["level"].factorize()[0] + 1), "number")
    targets, edges = [x.aimed["target"] for x in levels], [n + 0.5 for n in range(len(levels) + 1)]
    steps = above.stairs(targets, edges, baseline=None, color=_TARGET, ls="--", lw=1.2, zorder=3)
    entries.append((steps, "target"))
    above.set_ylabel("Deals won")
    style.finish(above, "Each level's win rates, with the stock nearest its target", basis(nearest))

    colours = [_BAR if each.is_near else _TARGET for each in levels]
    bars = below.bar(numbers, [each.aimed["stock"] for each in levels], color=colours)
    if len(levels) <= _MOST_NUMBERED:
        below.bar_label(bars, fontsize=style.SMALL, padding=2)
    below.margins(x=0.01, y=0.2)
    above.margins(x=0.01)
    missed = " (orange is not near its target)" if _TARGET in colours else ""
    below.set(ylabel="Chosen stock", xlabel=f"Level{missed}")
    if len(levels) <= _MOST_NAMED:
        names = [style.plain(shortened(name, 24)) for name in found.games]
        below.set_xticks(numbers, names, rotation=30, ha="right", rotation_mode="anchor")
    style.finish(below, "", "")
    return _with_legend(figure, entries)


def draw_stocks(figure: Figure, found: Balance, level: str | None = None) -> Figure:
    levels = [each for each in found.verdicts if level in (None, each.game.name)]
    some = f" These are the first {style.MAX_PANELS} levels." * (len(levels) > style.MAX_PANELS)
    levels, entries = levels[: style.MAX_PANELS], dict[str, Artist]()
    across = min(len(levels), _ACROSS)
    down = ceil(len(levels) / across)
    figure.set_size_inches(max(2.7 * across, 7), max(2.3 * down, 3.4) + 1.4)
    for number, each in enumerate(levels, start=1):
        ax, name = figure.add_subplot(down, across, number), each.game.name
        rows, chosen = found.table[found.table["level"] == name], each.aimed["stock"]
        lines = _lines(ax, rows, "stock", is_joined=not found.search[name])
        lines.append((ax.axhline(each.aimed["target"], color=_TARGET, ls="--", lw=1.2), "target"))
        lines.append((ax.axvline(chosen, color=style.INK, lw=0.8, zorder=1), "chosen stock"))
        if search := found.search[name]:
            exact = rows[rows["player"] == found.aimed_at].set_index("stock")["win_rate"]
            path = sorted((search | exact.to_dict()).items())
            (rough,) = ax.plot(*zip(*path, strict=True), ".:", color=style.MUTED, lw=1, zorder=1)
            deals = counted(min(ROUGH_DEALS, each.aimed["deals"]), "deal")
            lines.append((rough, f"the search ({skill_label(found.aimed_at)}, {deals})"))
        entries |= {label: line for line, label in lines}
        ax.set(xlabel="Cards in the stock" if number > len(levels) - across else "")
        title = style.plain(shortened(name, 20 if across > 1 else 60))
        style.finish(ax, title, f"chosen {chosen}, was {each.game.stock}")
    _with_legend(figure, [(line, label) for label, line in entries.items()])
    return style.headed(figure, "Deals won with each size of stock", basis(found.table) + some)


def _with_legend(figure: Figure, entries: list[tuple[Artist, str]]) -> Figure:
    handles, labels = zip(*entries, strict=True)
    columns = min(len(entries), int(figure.get_figwidth() / 1.75))
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False)
    return figure
