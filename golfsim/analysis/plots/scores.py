"""Plots of scores: of one game, and of a round."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, MultipleLocator

from golfsim.analysis.catalog import Names
from golfsim.analysis.plots import style
from golfsim.analysis.results import Results
from golfsim.analysis.rounds import RoundTotals, usual_target
from golfsim.analysis.scores import possible_scores, scoring_name
from golfsim.analysis.wording import chance_text, counted, estimate_text
from golfsim.game.scoring import TIERS
from golfsim.runs.stored import Series

_SCORE_LABELS = {
    "strokes": "Strokes (cards left in the columns; 0 is a win)",
    "traditional": "Traditional score (cards left; on a win, minus the stock left)",
}
_TIER_HEADROOM = 13
_SHOWN_TAIL = 0.0005


class _Line(NamedTuple):
    series: Series
    label: str
    look: dict[str, Any]

    def labelled(self, figure: str) -> str:
        return f"{self.label}: {figure}" if self.label else figure


def plot_distribution(
    results: Results,
    player: Names = None,
    rules: Names = None,
    draw: Names = None,
    *,
    scoring: str = "strokes",
    ax: Axes | None = None,
) -> Axes:
    """The share of games with each score, with the tiers marked.

    There is a line for each series chosen. If no player is named and there are several rules,
    it shows the best fair player under each.

    >>> import golfsim
    >>> results = golfsim.run(deals=1000, rules=["strict", "wrap"], players="tallest")
    >>> plot_distribution(results).figure.savefig("scores.png")
    """
    subtitle, lines = _lines(results, player, rules, draw)
    ax, scores, entries = style.axes_or_new(ax), possible_scores(scoring), []
    for line in lines:
        counts = results.score_counts(line.series, scoring)
        shares, won = counts / counts.sum(), scores <= 0
        [handle] = ax.plot(scores[~won], shares[~won], markersize=3.5, linewidth=1.4, **line.look)
        size = 7 if won.sum() == 1 else 3.5
        ax.plot(
            scores[won], shares[won], markersize=size, linewidth=1.4, clip_on=False, **line.look
        )
        rate = estimate_text(results.win_rate(line.series), percent=True)
        entries.append((handle, line.labelled(f"wins {rate}")))
    ax.set_ylim(bottom=0)
    ax.set_ylabel("Share of games")
    _score_axis(ax, scoring)
    style.legend_below(ax, entries)
    subtitle = _joined(subtitle, "95% intervals in brackets")
    return style.finish(ax, "Scores of single games", subtitle, headroom=_TIER_HEADROOM)


def plot_cumulative(
    results: Results,
    player: Names = None,
    rules: Names = None,
    draw: Names = None,
    *,
    scoring: str = "strokes",
    ax: Axes | None = None,
) -> Axes:
    """The share of games with each score or better; otherwise as `plot_distribution`.

    >>> import golfsim
    >>> ax = plot_cumulative(golfsim.run(deals=1000, rules="wrap", players="tallest"))
    """
    subtitle, lines = _lines(results, player, rules, draw)
    ax, scores, entries = style.axes_or_new(ax), possible_scores(scoring), []
    for line in lines:
        counts = results.score_counts(line.series, scoring)
        shares = np.cumsum(counts) / counts.sum()
        [handle] = ax.plot(
            scores, shares, markersize=3.5, linewidth=1.4, clip_on=False, **line.look
        )
        median = results.median(line.series, scoring=scoring)
        figure = f"median {median.value:g} ({median.low:g} to {median.high:g})"
        entries.append((handle, line.labelled(figure)))
    ax.axhline(0.5, color=style.MUTED, linewidth=0.7, linestyle=":")
    ax.set(ylim=(0, 1), yticks=[0, 0.25, 0.5, 0.75, 1], ylabel="Share with this score or better")
    _score_axis(ax, scoring)
    style.legend_below(ax, entries)
    subtitle = _joined(subtitle, "95% intervals in brackets")
    return style.finish(ax, "Cumulative scores", subtitle, headroom=_TIER_HEADROOM)


def plot_round_totals(
    results: Results,
    player: Names = None,
    rules: Names = None,
    draw: Names = None,
    *,
    holes: int = 9,
    scoring: str = "strokes",
    target: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The chance of each total over a round, and of beating a target.

    >>> import golfsim
    >>> ax = plot_round_totals(golfsim.run(deals=1000, players="tallest"), holes=18)
    """
    subtitle, lines = _lines(results, player, rules, draw)
    target = usual_target(holes, scoring) if target is None else target
    rounds = [RoundTotals(results, line.series, holes, scoring) for line in lines]
    least = min(target, *(each.quantile(_SHOWN_TAIL) for each in rounds))
    greatest = max(target, *(each.quantile(1 - _SHOWN_TAIL) for each in rounds))
    ax, entries = style.axes_or_new(ax), []
    for line, totals in zip(lines, rounds, strict=True):
        shown = totals.distribution[totals.distribution["total"].between(least, greatest)]
        x, y = shown["total"].to_numpy(), shown["probability"].to_numpy()
        [handle] = ax.plot(x, y, markevery=[int(y.argmax())], linewidth=1.5, **line.look)
        ax.fill_between(x, y, where=x < target, color=line.look["color"], alpha=0.1, linewidth=0)
        chance = chance_text(totals.chance_under(target))
        entries.append((handle, line.labelled(f"{chance} under {target}")))
    ax.axvline(target, color=style.INK, linewidth=0.9, linestyle="--")
    _label_above(ax, f"target {target}", target)
    ax.set_ylim(bottom=0)
    ax.set(xlabel=f"Total ({scoring_name(scoring)} scoring)", ylabel="Share of rounds")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(style.PERCENT)
    style.legend_below(ax, entries)
    subtitle = _joined(subtitle, "95% intervals in brackets")
    title = f"Totals over {counted(holes, 'hole')}"
    return style.finish(ax, title, subtitle, headroom=_TIER_HEADROOM)


def _lines(results: Results, player: Names, rules: Names, draw: Names) -> tuple[str, list[_Line]]:
    series = results.select(player, rules, draw).scored()
    if not player and len({(each.rules, each.draw) for each in series}) > 1:
        best = _best_fair_player(results, series)
        series = [each for each in series if each.player == best]
    subtitle, labels = style.split_labels(series, [results.deals(each) for each in series])
    players = list(dict.fromkeys(each.player for each in series))
    lines = []
    for index, (each, label) in enumerate(zip(series, labels, strict=True)):
        look = style.rule_look(each.rules) if len(players) == 1 else style.look(index)
        if len(players) == 1 and each.draw != series[0].draw:
            look |= {"linestyle": ":", "markerfacecolor": "white"}
        elif each.clairvoyant:
            look |= {"linestyle": "--"}
        lines.append(_Line(each, label, look))
    return subtitle, lines


def _best_fair_player(results: Results, series: Sequence[Series]) -> str:
    def merit(player: str) -> tuple[bool, int, float]:
        own = [each for each in series if each.player == player]
        return not own[0].clairvoyant, len(own), sum(results.win_rate(s).value for s in own)

    return max(dict.fromkeys(each.player for each in series), key=merit)


def _score_axis(ax: Axes, scoring: str) -> None:
    scores = possible_scores(scoring)
    for index, (tier, strokes) in enumerate(TIERS.items()):
        left, right = strokes.start - 0.5 if strokes.start else scores[0] - 1, strokes.stop - 0.5
        if index % 2 == 0:
            ax.axvspan(left, right, color=style.SHADE, linewidth=0, zorder=0)
        narrow = right - left < 3  # Its name leans out over the margin.
        _label_above(ax, tier, right if narrow else (left + right) / 2, narrow)
    ax.set(xlim=(scores[0] - 1, scores[-1] + 0.5), xlabel=_SCORE_LABELS[scoring_name(scoring)])
    ax.xaxis.set_major_locator(MultipleLocator(5))
    ax.yaxis.set_major_formatter(style.PERCENT)


def _label_above(ax: Axes, text: str, x: float, leftwards: bool = False) -> None:
    ax.annotate(
        text,
        (x, 1),
        (0, 4),
        xycoords=ax.get_xaxis_transform(),
        textcoords="offset points",
        ha="right" if leftwards else "center",
        fontsize=style.SMALL,
        color=style.MUTED,
        fontstyle="italic",
    )


def _joined(*parts: str) -> str:
    return "; ".join(filter(None, parts))
