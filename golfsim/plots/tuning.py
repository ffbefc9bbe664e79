"""The plots of a player's getting better: by a search for its parameters, or by training."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from golfsim.plots import style
from golfsim.reports.numbers import brief_text
from golfsim.text import counted, short_count
from golfsim.training.result import Training
from golfsim.tuning.result import Tuning

_MOST_PANELS, _ACROSS = 24, 4


def draw_search(figure: Figure, tuning: Tuning) -> Figure:
    """The candidates' results above, and each parameter below, against the games played."""
    history, rules, is_win = tuning.history, tuning.variant.rules, tuning.objective == "win"
    start = tuning.starting_win_rate if is_win else tuning.starting_mean_strokes
    tuned = tuning.win_rate if is_win else tuning.mean_strokes
    basis = f"{tuning.variant}; the two lines are from {counted(tuning.deals, 'fresh deal')}"
    paths = dict(list(_paths(history["parameters"]).items())[:_MOST_PANELS])
    rows, colour = -(-len(paths) // _ACROSS), style.rule_look(rules)["color"]
    figure.set_size_inches(8, 4.2 + 1.3 * rows)
    grid = figure.add_gridspec(2, height_ratios=[3.7, 0.5 + 1.3 * rows])
    upper, lower = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])

    ax = upper.subplots()
    ax.plot(history["games"], history["win_rate" if is_win else "mean_strokes"], ".", color=colour)
    texts = [brief_text(each, percent=is_win) for each in (start, tuned)]
    lines = [
        (ax.axhline(each.value, color=style.INK, linewidth=1, linestyle=dashes), f"{name}: {text}")
        for each, dashes, name, text in zip(
            (start, tuned), ("--", "-"), ("start", "tuned"), texts, strict=True
        )
    ]
    style.legend_below(ax, [(ax.lines[0], "a generation's average"), *lines], columns=3)
    ax.set(
        xlabel="Games played by the search", ylabel="Deals won" if is_win else "Cards left a game"
    )
    _count_games(ax)
    if is_win:
        style.percent_axis(ax)
    before, after = (text.partition(" ")[0] for text in texts)
    measure = "win rate" if is_win else "cards left"
    style.finish(ax, f"Tuning took the {measure} from {before} to {after}", basis)

    heading = "Each parameter as the search went on, on a scale of its own"
    lower.suptitle(heading, x=0.02, ha="left", fontsize=10, color=style.INK)
    for number, (name, path) in enumerate(paths.items(), start=1):
        ax = lower.add_subplot(rows, min(len(paths), _ACROSS), number)
        ax.plot(history["games"], path, color=colour, linewidth=1.2)
        ax.set_title(style.plain(name), loc="left", fontsize=9)
        ax.spines[["top", "right"]].set_visible(False)
        ax.tick_params(colors=style.MUTED, labelsize=8)
        ax.locator_params(nbins=3)
        _count_games(ax)
    return figure


def draw_learning(figure: Figure, training: Training) -> Figure:
    history, variant, deals = training.history, training.variant, training.deals
    figure.set_size_inches(8, 4.5)
    ax, colour = figure.subplots(), style.rule_look(variant.rules)["color"]
    (curve,) = ax.plot(history["games"], history["win_rate"], ".-", color=colour)
    lines = [(curve, f"as it learned, on {history['deals'].max():,} deals")]
    for (name, (rate, _)), dashes in zip(training.rivals.items(), (":", "--"), strict=False):
        line = ax.axhline(rate.value, color=style.INK, linewidth=1, linestyle=dashes)
        lines.append((line, f"{name}: {brief_text(rate, percent=True)}"))
    style.legend_below(ax, lines, columns=3)
    ax.set(xlabel="Games learned from", ylabel="Deals won")
    _count_games(ax)
    style.percent_axis(ax)
    basis = f"{variant}; that figure and the level lines are from {deals:,} fresh deals"
    style.finish(
        ax, f"The trained player wins {brief_text(training.win_rate, percent=True)}", basis
    )
    return figure


def _count_games(ax: Axes) -> None:
    ax.set_xlim(left=0)
    ax.xaxis.set_major_formatter(FuncFormatter(lambda games, _: short_count(games)))


def _paths(centres: pd.Series) -> dict[str, list[float]]:
    """Each number's values, with those of a tuple apart."""
    paths = {}
    for name in centres.iloc[0]:
        values = np.array([centre[name] for centre in centres])
        if values.ndim == 1:
            paths[name] = values.tolist()
        else:
            paths |= {f"{name}[{index}]": path.tolist() for index, path in enumerate(values.T)}
    return paths
