"""The plot of a search for parameters."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from golfsim.common import style
from golfsim.common.numbers import brief_text
from golfsim.common.text import counted
from golfsim.results.plots.series import rule_look
from golfsim.studies.tuning.result import Tuning

_MOST_PANELS, _ACROSS = 24, 4


def draw_search(figure: Figure, tuning: Tuning) -> Figure:
    """The candidates' results above, and each parameter below, against the games played."""
    history, rules, measure = tuning.history, tuning.variant.rules, tuning.measure
    tuned, start, _ = tuning.aimed
    basis = (
        f"{style.plain(tuning.starting_player.name)}, {tuning.variant}; the two lines are from "
        f"{counted(tuning.deals, 'fresh deal')}, with 95% intervals"
    )
    paths = dict(list(_paths(history["parameters"]).items())[:_MOST_PANELS])
    rows, colour = -(-len(paths) // _ACROSS), rule_look(rules)["color"]
    figure.set_size_inches(8, 4.2 + 1.3 * rows)
    grid = figure.add_gridspec(2, height_ratios=[3.7, 0.5 + 1.3 * rows])
    upper, lower = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])

    ax = upper.subplots()
    ax.plot(history["games"], history[measure.mean_column], ".", color=colour)
    texts = [brief_text(each, percent=measure.is_chance) for each in (start, tuned)]
    lines = [
        (ax.axhline(each.value, color=style.INK, linewidth=1, linestyle=dashes), f"{name}: {text}")
        for each, dashes, name, text in zip(
            (start, tuned), ("--", "-"), ("start", "tuned"), texts, strict=True
        )
    ]
    style.legend_below(ax, [(ax.lines[0], "a generation's average"), *lines], columns=3)
    ax.set(xlabel="Games played by the search", ylabel=measure.label)
    style.games_axis(ax)
    if measure.is_chance:
        style.percent_axis(ax)
    before, after = (text.partition(" ")[0] for text in texts)
    style.finish(ax, f"Tuning took the {measure.noun} from {before} to {after}", basis)

    heading = "Each parameter as the search went on, on a scale of its own"
    lower.suptitle(heading, x=0.02, ha="left", fontsize=10, color=style.INK)
    for number, (name, path) in enumerate(paths.items(), start=1):
        ax = lower.add_subplot(rows, min(len(paths), _ACROSS), number)
        ax.plot(history["games"], path, color=colour, linewidth=1.2)
        ax.set_title(style.plain(name), fontsize=9)
        ax.spines[["top", "right"]].set_visible(False)
        ax.tick_params(colors=style.MUTED, labelsize=8)
        ax.locator_params(nbins=3)
        style.games_axis(ax)
    return figure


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
