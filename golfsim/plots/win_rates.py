"""The plot of every player's win rate under each end rule, up to the two ceilings."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator, NullLocator
from scipy.special import expit, logit

from golfsim.analysis.catalog import Names
from golfsim.analysis.results import Results
from golfsim.errors import InputError
from golfsim.game.rules import END_RULES, Variant, end_rule_name
from golfsim.game.scoring import Kind
from golfsim.plots import style

Bands = Mapping[str, tuple[float, float]]
Row = Mapping[str, Any]

_TICKS = (1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.03, 0.1, 0.2, 0.5, 0.8, 0.95, 0.99, 0.999)
_FINE_TICKS = [step / 10**power for power in range(1, 9) for step in (1, 2, 5)]
_FINE_TICKS += [0.8, 0.9, 0.95, 0.98, 0.99]
_CEILING_GAP = 0.35
_LABEL_WIDTH = 0.058  # As a share of the axis.


def plot_win_rates(
    results: Results,
    player: Names = None,
    rules: Names = None,
    draw: str | None = None,
    *,
    claimed: Bands | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Win rates with 95% intervals: a row for each player, and a line for each end rule.

    The fair optimum and `perfect` stand apart as ceilings. `claimed` maps end rules to the band
    `(low, high)` that someone claims. It shows one draw rule: by default any.

    >>> import golfsim
    >>> results = golfsim.run(deals=1000, players=["first", "tallest"])
    >>> ax = plot_win_rates(results, claimed={"wrap": (0.15, 0.20)})
    """
    summary = results.select(player, rules, draw).summary().query("deals > 0")
    summary["kind"] = summary["player"].map(results.kinds)
    if summary.empty:
        raise InputError("The run is unfinished, and has no games yet. Run it again to finish it.")
    shown_draw = (
        Variant().draw if Variant().draw in set(summary["draw"]) else summary["draw"].iloc[0]
    )
    rows = summary[summary["draw"] == shown_draw].to_dict("records")
    heights = _heights(rows)
    ends = [name for name in END_RULES if any(row["rules"] == name for row in rows)]
    bands = {end_rule_name(name): tuple(band) for name, band in (claimed or {}).items()}
    bands = {name: band for name, band in bands.items() if name in ends}

    ax = style.axes_or_new(ax, win_rates_size(len(heights)))
    _rate_axis(ax, [*(end for row in rows for end in _ends(row)), *sum(bands.values(), ())])
    _draw_bands(ax, bands, ends)
    for name in ends:
        _draw_rule(ax, [row for row in rows if row["rules"] == name], heights)
    for name, height in heights.items():
        _label_row(ax, [row for row in rows if row["player"] == name], height)
    _player_axis(ax, rows, heights)
    entries = [(Line2D([], [], linewidth=0, **style.rule_look(name)), name) for name in ends]
    style.legend_below(ax, entries, columns=len(entries))
    subtitle = f"draw {shown_draw}; bars are 95% intervals, which a marker may hide"
    title = "Win rate by player and end rule"
    return style.finish(ax, title, subtitle, grid="x", headroom=34 if bands else 0)


def win_rates_size(players: int) -> tuple[float, float]:
    return 9.0, 2.5 + 0.42 * players


def _level(row: Row) -> int:
    """0 for a fair player, 1 for the fair optimum and 2 for a clairvoyant player."""
    return 2 if row["clairvoyant"] else int(row["kind"] == Kind.ODDS)


def _ends(row: Row) -> list[float]:
    """What a log-odds axis must show of a rate. An end next to 0 or 1 runs off the axis."""
    rate = row["win_rate"]
    points = (row["win_rate_low"], rate, row["win_rate_high"])
    ends = [each for each in points if rate / 100 < each < 1 - (1 - rate) / 100]
    return ends or [min(max(rate, 0.001), 0.999)]


def _position(row: Row) -> float:
    return row["win_rate"] if 0 < row["win_rate"] < 1 else _ends(row)[0]


def _heights(rows: Sequence[Row]) -> dict[str, float]:
    """Players from the weakest up, by their lead over the others under the same rules."""
    odds = {(row["player"], row["rules"]): logit(_position(row)) for row in rows}
    levels = {row["player"]: _level(row) for row in rows}

    def lead(player: str) -> float:
        own = {rules: value for (name, rules), value in odds.items() if name == player}
        return np.mean([own[rules] - value for (_, rules), value in odds.items() if rules in own])

    order = sorted(levels, key=lambda name: (levels[name], lead(name)))
    return {name: place + _CEILING_GAP * (levels[name] > 0) for place, name in enumerate(order)}


def _rate_axis(ax: Axes, rates: Sequence[float]) -> None:
    least, greatest = logit(min(rates)), logit(max(rates))
    margin = max(0.06 * (greatest - least), 0.2)
    low, high = expit([least - margin, greatest + margin])
    span = greatest - least
    ticks = (
        MaxNLocator(6).tick_values(low, high) if span < 2 else _FINE_TICKS if span < 6 else _TICKS
    )
    ax.set_xscale("logit")
    ax.set_xticks([tick for tick in ticks if low <= tick <= high])
    ax.set(xlim=(low, high), xlabel="Games won (log-odds scale)")
    ax.xaxis.set_major_formatter(style.PERCENT)
    ax.xaxis.set_minor_locator(NullLocator())


def _draw_bands(ax: Axes, bands: Mapping[str, tuple[float, ...]], ends: Sequence[str]) -> None:
    for low, high in dict.fromkeys(bands.values()):
        names = [name for name in ends if bands.get(name) == (low, high)]
        colour = style.rule_look(names[0])["color"] if len(names) == 1 else style.MUTED
        whose = "with wrap" if "wrap" in names else "without wrap"
        if names != [name for name in ends if (name == "wrap") == ("wrap" in names)]:
            whose = f"for {', '.join(names)}"
        ax.axvspan(low, high, color=colour, alpha=0.16, linewidth=0, zorder=0.5)
        text = f"claimed\n{whose}\n{100 * low:g}–{100 * high:g}%"
        style.label_above(ax, text, expit((logit(low) + logit(high)) / 2), color=colour)


def _draw_rule(ax: Axes, rows: Sequence[Row], heights: Mapping[str, float]) -> None:
    look, (left, right) = style.rule_look(rows[0]["rules"]), ax.get_xlim()
    fair = sorted((heights[row["player"]], _position(row)) for row in rows if not _level(row))
    ax.plot([x for _, x in fair], [y for y, _ in fair], color=look["color"], alpha=0.3, linewidth=1)
    for row in rows:
        height = heights[row["player"]]
        span = np.clip([row["win_rate_low"], row["win_rate_high"]], left, right)
        ax.plot(span, [height] * 2, color=look["color"], linewidth=2, solid_capstyle="butt")
        face = "white" if row["clairvoyant"] else look["color"]
        ax.plot(_position(row), height, markersize=6, markerfacecolor=face, zorder=3, **look)


def _label_row(ax: Axes, rows: Sequence[Row], height: float) -> None:
    """Each rate above its marker, or below where the one before would be in the way."""
    crowded, previous = _LABEL_WIDTH * np.ptp(logit(ax.get_xlim())), -np.inf
    for row in sorted(rows, key=_position):
        below = logit(_position(row)) - previous < crowded
        previous = previous if below else logit(_position(row))
        bound = {0: "<", 1: ">"}.get(row["win_rate"], "")
        percent = 100 * _position(row)
        ax.annotate(
            f"{bound}{percent:.1f}%" if percent >= 1 else f"{bound}{percent:#.2g}%",
            (_position(row), height),
            (0, -12 if below else 6),
            textcoords="offset points",
            ha="center",
            fontsize=7.5,
            color=style.INK,
            path_effects=[withStroke(linewidth=2, foreground="white", alpha=0.7)],
        )
    style.label_right(ax, style.deals_label(row["deals"] for row in rows), height)


def _player_axis(ax: Axes, rows: Sequence[Row], heights: Mapping[str, float]) -> None:
    levels = {row["player"]: _level(row) for row in rows}
    captions = ("", "\n(fair ceiling)", "\n(clairvoyant)")
    top = max(heights.values()) + 0.7
    ax.set_yticks([*heights.values()], [style.plain(n) + captions[levels[n]] for n in heights])
    ax.set_ylim(min(heights.values()) - 0.6, top)
    ax.tick_params(axis="y", length=0)
    for level, names in groupby(heights, key=levels.__getitem__):
        if level:
            bottom = heights[next(names)] - 0.42
            ax.axhspan(bottom, top, color="black", alpha=0.035, linewidth=0, zorder=0)
            ax.axhline(bottom, color=style.MUTED, linewidth=0.6, linestyle=":")
