"""The plot of a search for a player's best parameters."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from golfsim.plots import style
from golfsim.reports.wording import brief_text
from golfsim.statistics.intervals import Estimate
from golfsim.text import short_count

_MOST_NAMED = 16


def search_figure(
    history: pd.DataFrame, is_win: bool, start: Estimate, tuned: Estimate, basis: str
) -> Figure:
    """The candidates' results above, and the parameters below, against the games played."""
    figure = Figure((8, 7.5), layout="constrained")
    above, below = figure.subplots(2, sharex=True)
    results = history["win_rate" if is_win else "mean_strokes"]
    above.plot(history["games"], results, ".", color=style.MUTED, label="a generation's average")
    above.legend(frameon=False, fontsize=9, loc="center right")
    texts = [brief_text(each, percent=is_win) for each in (start, tuned)]
    above.axhline(start.value, color=style.INK, linewidth=1, linestyle="--")
    above.axhline(tuned.value, color=style.INK, linewidth=1)
    _name_lines(above, {f"start: {texts[0]}": start.value, f"tuned: {texts[1]}": tuned.value})
    above.set_ylabel("Deals won" if is_win else "Cards left a game")
    if is_win:
        style.percent_axis(above)
    before, after = (text.partition(" ")[0] for text in texts)
    title = f"Tuning took the {'win rate' if is_win else 'cards left'} from {before} to {after}"
    style.finish(above, title, basis)

    paths = _paths(history["parameters"])
    named = sorted(paths, key=lambda name: -abs(paths[name][-1]))[:_MOST_NAMED]
    for name, path in paths.items():
        below.plot(
            history["games"], path, color=style.INK if name in named else style.FAINT, lw=0.9
        )
    _name_lines(below, {style.plain(name): paths[name][-1] for name in named})
    below.set(xlabel="Games played by the search", ylabel="Value", xlim=(0, history["games"].max()))
    below.xaxis.set_major_formatter(FuncFormatter(lambda games, _: short_count(games)))
    style.finish(below, "Where each parameter went", "the centre of each generation")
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


def _name_lines(ax: Axes, ends: dict[str, float]) -> None:
    """Name lines in the right margin, spread out so that no two names overlap."""
    low, high = ax.get_ylim()
    names = sorted(ends, key=ends.__getitem__)
    gaps = 0.055 * np.arange(len(names))
    wanted = np.array([(ends[name] - low) / (high - low) for name in names]) - gaps
    upwards, downwards = np.maximum.accumulate(wanted), np.minimum.accumulate(wanted[::-1])[::-1]
    heights = ((upwards + downwards) / 2).clip(0, 1 - gaps[-1]) + gaps
    for name, height in zip(names, heights, strict=True):
        ax.annotate(
            name,
            (1, ends[name]),
            (1.04, height),
            xycoords=("axes fraction", "data"),
            textcoords="axes fraction",
            va="center",
            fontsize=9,
            arrowprops={"arrowstyle": "-", "color": style.MUTED, "lw": 0.5, "relpos": (0, 0.5)},
        )
