"""The figure of an explanation: a panel for each of its tables."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter

from golfsim.common import style
from golfsim.common.text import counted
from golfsim.game.cards import RANK_LETTERS
from golfsim.game.rules import Variant
from golfsim.results.plots.series import player_look, rule_look
from golfsim.studies.explaining.explanation import Explanation, headline, setting, short_name

Looks = Mapping[str, dict[str, Any]]
_PANEL = (5.4, 3.7)


def draw_explanation(figure: Figure, found: Explanation) -> Figure:
    variant, players, habits = found.variant, found.summary["player"], found.habits
    looks = {name: player_look(variant.rules, n, len(players)) for n, name in enumerate(players)}
    panels: list[Callable[[Axes], None]] = [partial(_worths, found)] if len(found.choices) else []
    if len(found.still_winnable):
        panels.append(partial(_still_winnable, found.still_winnable, looks, variant))
    for measure, panel in _HABITS.items():
        if len(rows := habits[(habits["measure"] == measure) & (habits["deals"] > 0)]):
            panels.append(partial(panel, rows, looks))
    lines = max(-(-len(panels) // 2), 1)
    figure.set_size_inches(2 * _PANEL[0], lines * _PANEL[1] + 0.8)
    for number, draw in enumerate(panels, start=1):
        draw(figure.add_subplot(lines, 2, number))
    titles = headline(found), setting(found)
    return style.headed(figure, *(text.replace("$", r"\$") for text in titles))


def _name(player: str) -> str:
    return style.plain(short_name(player))


def _lines(ax: Axes, table: pd.DataFrame, value: str, looks: Looks) -> None:
    """A line and its band for each player; dashed for won games, where they are told apart."""
    entries = []
    groups = ["player", "games"] if "games" in table else ["player"]
    for (player, *games), rows in table.groupby(groups, sort=False):
        look = looks[player]
        dashes = "--" if games == ["won"] else "-"
        [line] = ax.plot(rows["at"], rows[value], dashes, markersize=3.5, linewidth=1.3, **look)
        band = (rows[f"{value}_low"], rows[f"{value}_high"])
        ax.fill_between(rows["at"], *band, color=look["color"], alpha=0.15, linewidth=0)
        count = int(rows["deals"].iloc[0])
        sample = f"{count:,} {games[0]}" if games else counted(count, "deal")
        entries.append((line, f"{_name(player)}, {sample}"))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set_ylim(bottom=0)
    style.legend_below(ax, entries, columns=1 + (sum(map(len, looks)) < 26))


def _worths(found: Explanation, ax: Axes) -> None:
    choices, aim, (player, baseline) = found.choices, found.objective, found.summary["player"]
    scale, unit = (100, f"Points of {aim.noun}") if aim.is_chance else (1, aim.unit.capitalize())
    worth, low, high = (scale * choices[f"worth{end}"] for end in ("", "_low", "_high"))
    colour = rule_look(found.variant.rules)["color"]
    ax.barh(choices["kind"], worth, 0.65, xerr=[worth - low, high - worth], color=colour)
    ax.axvline(0, color=style.MUTED, linewidth=0.8)
    ax.invert_yaxis()
    ax.set_xlabel(f"{unit} that {_name(player)} loses")
    style.finish(ax, "What each choice is worth", f"Where {_name(baseline)} differs, it…", grid="x")


def _still_winnable(table: pd.DataFrame, looks: Looks, variant: Variant, ax: Axes) -> None:
    _lines(ax, table, "share", looks)
    steps = "Draws" if variant.game.stock else "Moves"
    ax.set(xlabel=f"{steps} made", ylabel="Can still be won", ylim=(0, 1.02))
    style.percent_axis(ax)
    style.finish(ax, "When winnable deals are thrown away", "By hindsight, with every card known")


def _runs(table: pd.DataFrame, looks: Looks, ax: Axes) -> None:
    _lines(ax, table, "mean", looks)
    lengths = sorted(set(table["at"]))
    ax.set_xticks(lengths, [*map(str, lengths[:-1]), f"{lengths[-1]}+"])
    ax.set(xlabel="Cards in the run", ylabel="Runs in a game (log scale)")
    if len(seen := table["mean"][table["mean"] > 0]):
        ax.set(ylim=(seen.min() / 2, seen.max() * 2), yscale="log")
        ax.yaxis.set_major_formatter("{x:g}")
        ax.yaxis.set_minor_formatter(NullFormatter())
    style.finish(ax, "Run lengths", "A run is the plays between two draws")


def _progress(table: pd.DataFrame, looks: Looks, ax: Axes) -> None:
    _lines(ax, table, "mean", looks)
    ax.set(xlabel="Draws made", ylabel="Cards left")
    style.finish(ax, "Cards left against draws made", "After the run that follows each draw")


def _ranks(table: pd.DataFrame, looks: Looks, ax: Axes) -> None:
    _lines(ax, table, "mean", looks)
    ranks = sorted(set(table["at"]))
    ax.set_xticks(ranks, [RANK_LETTERS[rank] for rank in ranks])
    ax.set(xlabel="Rank", ylabel="Cards left in a lost game")
    style.finish(ax, "Which ranks are stranded", "")


def _depths(table: pd.DataFrame, looks: Looks, ax: Axes) -> None:
    shares = {name: table[name] / table["most"] for name in ("mean", "mean_low", "mean_high")}
    _lines(ax, table.assign(**shares), "mean", looks)
    ax.set(xlabel="Layers of cards on top, as dealt", ylabel="Share left in a lost game")
    style.percent_axis(ax)
    style.finish(ax, "Which depths are stranded", "")


_HABITS: dict[str, Callable[[pd.DataFrame, Looks, Axes], None]] = {
    "runs_of_length": _runs,
    "cards_left_after_draws": _progress,
    "stranded_of_rank": _ranks,
    "stranded_at_depth": _depths,
}
