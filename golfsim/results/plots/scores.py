"""Plots of scores: of one game, and of a round."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from golfsim.common import style
from golfsim.common.notices import log_warning
from golfsim.common.numbers import brief_text, median_text, rough_text, share_text
from golfsim.common.statistics.intervals import Estimate
from golfsim.common.text import counted, listed
from golfsim.game.games import Game
from golfsim.game.rules import Draws, Rules
from golfsim.game.scoring import STROKES, TIERS, WIN, has_tiers
from golfsim.results.analysis.catalog import Games, Names, only_game
from golfsim.results.analysis.results import Results, ResultsOrFolders, as_results
from golfsim.results.analysis.rounds import RoundTotals, Target, target_of
from golfsim.results.naming import Naming, amount_text
from golfsim.results.plots.series import series_look, split_labels
from golfsim.results.store.series import Series, possible_scores, scoring_name

_SCORE_LABELS = {
    "strokes": "Strokes (cards left; 0 is a win)",
    "traditional": "Traditional score (cards left; on a win, minus the stock left)",
}
MOST_LINES = 8
_FAR_LEFT = -(10**6)  # Off the axis, even one that is shared with other panels.
_SHOWN_TAIL = 0.0005
_HEADROOM = 13  # For the names of the tiers.


class _Lines:
    """A panel with a line for each chosen series. Its `facts` are what they share."""

    def __init__(
        self, results: Results, player: Names, rules: Rules, draw: Draws, ax: Axes | None
    ) -> None:
        self.results, self.naming = results, Naming(results.series)
        selection = results.select(player, rules, draw)
        series, self.game = selection.scored(), only_game(selection.series)
        if not player and len(series) > MOST_LINES and len(selection.players) > 1:
            best = _best_fair_player(results, series)
            series = [each for each in series if each.player == best]
            log_warning(
                f"Drawing only {best}, the best fair player. Name others with `player`, or use "
                "`save_plot` for a panel each."
            )
        facts, labels = split_labels(series, [*map(results.deals, series)], self.naming)
        self.facts = "; ".join(filter(None, [", ".join(facts), "95% intervals"]))
        unseen = (name for name in selection.players if all(s.player != name for s in series))
        if left_out := [style.plain(self.naming.label(name)) for name in unseen]:
            self.facts += f"; not drawn: {listed(left_out)}"
        self.series, self._labels = series, dict(zip(series, labels, strict=True))
        self.ax = style.axes_or_new(ax, scores_size(len(series)))
        self._legend: list[tuple[Artist, str]] = []

    def draw(self, series: Series, x: Any, y: Any, figure: str = "", **look: Any) -> None:
        """A line, or part of one. If it comes with a `figure`, that goes in the legend."""
        look = {"ms": 3.5, "lw": 1.4, **look, **series_look(series, self.series)}
        [line] = self.ax.plot(x, y, **look)
        if figure:
            self._legend.append((line, ": ".join(filter(None, [self._labels[series], figure]))))

    def finish(self, title: str) -> Axes:
        style.legend_below(self.ax, self._legend)
        return style.finish(self.ax, title, self.facts, headroom=_HEADROOM)

    def extremes(self, figures: dict[Series, Estimate], text: Callable[[Estimate], str]) -> str:
        """The lowest and highest of some figures, each with what tells its line from the other."""
        low, high = (pick(figures, key=figures.__getitem__) for pick in (min, max))
        least, most = text(figures[low]), text(figures[high])
        if least == most:
            return least
        _, labels = split_labels([low, high], [0, 0], self.naming)
        return f"{least} with {labels[0]}, and {most} with {labels[1]}"

    def averages(self, scoring: str) -> str:
        """Not the medians, which can be a whole stroke apart where the players hardly are."""
        by, players = STROKES.scored(scoring), [each.player for each in self.series]
        who = style.plain(self.naming.label(players[0])) if len(set(players)) == 1 else "A game"
        means = {each: self.results.mean(each, by) for each in self.series}
        return f"{who} averages {self.extremes(means, lambda mean: amount_text(mean, by))}"


def plot_distribution(
    results: ResultsOrFolders,
    player: Names = None,
    rules: Rules = None,
    draw: Draws = None,
    *,
    game: Games = None,
    scoring: str = "strokes",
    ax: Axes | None = None,
) -> Axes:
    """The share of games with each score, with the tiers marked.

    There is a line for each series chosen. If they are more than eight and no player is named,
    it shows the best fair player alone, and says so.

    >>> import golfsim
    >>> results = golfsim.run(deals=1000, rules=["strict", "wrap"], players="tallest")
    >>> plot_distribution(results).figure.savefig("scores.png")
    """
    results, peaks = as_results(results).select(game=game), []
    lines = _Lines(results, player, rules, draw, ax)
    for series in lines.series:
        scores, counts = results.histogram(series, STROKES.scored(scoring))
        shares, won = counts / counts.sum(), scores <= 0
        rate = brief_text(results.mean(series, WIN), percent=True)
        lines.draw(series, scores[~won], shares[~won], f"wins {rate}")
        lines.draw(series, scores[won], shares[won], ms=7 if won.sum() == 1 else 3.5, clip_on=False)
        peaks.append((shares[won].max(), shares[~won].max()))
    highest_win, highest_loss = np.max(peaks, axis=0)
    if highest_win < 3 * highest_loss:
        style.percent_axis(lines.ax)
        lines.ax.set(ylim=(0, None), ylabel="Share of games")
    else:  # The wins would press the other scores flat.
        root_scale(lines.ax, 1.1 * highest_win)
    _score_axis(lines.ax, scoring, lines.game)
    return lines.finish(lines.averages(scoring))


def plot_cumulative(
    results: ResultsOrFolders,
    player: Names = None,
    rules: Rules = None,
    draw: Draws = None,
    *,
    game: Games = None,
    scoring: str = "strokes",
    ax: Axes | None = None,
) -> Axes:
    """The share of games with each score or better; otherwise as `plot_distribution`.

    >>> import golfsim
    >>> ax = plot_cumulative(golfsim.run(deals=1000, rules="wrap", players="tallest"))
    """
    results = as_results(results).select(game=game)
    lines = _Lines(results, player, rules, draw, ax)
    for series in lines.series:
        scores, counts = results.histogram(series, STROKES.scored(scoring))
        median = median_text(results.median(series, scoring=scoring))
        shares = np.cumsum(counts) / counts.sum()
        lines.draw(series, scores, shares, f"median {median}", clip_on=False)
    style.percent_axis(lines.ax)
    lines.ax.axhline(0.5, color=style.MUTED, linewidth=0.7, linestyle=":")
    lines.ax.set(ylim=(0, 1.03), ylabel="Share with this score or better")
    _score_axis(lines.ax, scoring, lines.game)
    return lines.finish(lines.averages(scoring))


def plot_round_totals(
    results: ResultsOrFolders,
    player: Names = None,
    rules: Rules = None,
    draw: Draws = None,
    *,
    game: Games = None,
    holes: int = 9,
    scoring: str = "strokes",
    target: Target = None,
    ax: Axes | None = None,
) -> Axes:
    """The chance of each total over a round, and of beating a target.

    >>> import golfsim
    >>> ax = plot_round_totals(golfsim.run(deals=1000, players="tallest"), holes=18)
    """
    results = as_results(results).select(game=game)
    target = target_of(target, holes, scoring)
    lines = _Lines(results, player, rules, draw, ax)
    ax, rounds = lines.ax, [RoundTotals(results, each, holes, scoring) for each in lines.series]
    least = min(target, *(each.quantile(_SHOWN_TAIL) for each in rounds))
    greatest = max(target, *(each.quantile(1 - _SHOWN_TAIL) for each in rounds))
    chances = {each.series: each.chance_under(target) for each in rounds}
    for totals in rounds:
        shown = totals.distribution[totals.distribution["total"].between(least, greatest)]
        x, y = shown["total"].to_numpy(), shown["probability"].to_numpy()
        figure = f"{share_text(chances[totals.series])} under {target}"
        lines.draw(totals.series, x, y, figure, markevery=[int(y.argmax())], ms=6, lw=1.5)
    ax.axvline(target, color=style.INK, linewidth=0.9, linestyle="--")
    style.label_above(ax, f"target {target}", target)
    ax.set_xlim(ax.get_xlim())
    ax.axvspan(_FAR_LEFT, target, color=style.SHADE, linewidth=0, zorder=0)
    ax.set(ylim=(0, None), ylabel="Share of rounds")
    ax.set_xlabel(f"Total over {counted(holes, 'hole')} ({scoring_name(scoring)} scoring)")
    style.percent_axis(ax)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    span = lines.extremes(chances, rough_text)
    return lines.finish(f"The chance of under {target} in {counted(holes, 'hole')} is {span}")


def scores_size(lines: int) -> tuple[float, float]:
    return 7.5, 4.2 + 0.16 * lines


def _best_fair_player(results: Results, series: Sequence[Series]) -> str:
    def merit(player: str) -> tuple[bool, int, float]:
        own, by = [each for each in series if each.player == player], results.measures[0]
        worth = sum(by.sign * results.mean(each, by).value for each in own)
        return not own[0].clairvoyant, len(own), worth

    return max(dict.fromkeys(each.player for each in series), key=merit)


def root_scale(ax: Axes, top: float) -> None:
    ax.set_yscale("function", functions=(lambda share: np.sqrt(np.maximum(share, 0)), np.square))
    ax.set_yticks([0, 0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1])
    ax.yaxis.set_major_formatter(style.PERCENT)
    ax.set(ylim=(0, top), ylabel="Share of games (square-root scale)")


def _score_axis(ax: Axes, scoring: str, game: Game) -> None:
    scores = possible_scores(scoring, game)
    for index, (tier, strokes) in enumerate(TIERS.items() if has_tiers(game) else ()):
        left = strokes.start - 0.5 if strokes.start else scores[0] - 1
        right = min(strokes.stop, scores[-1] + 1) - 0.5
        if index % 2 == 0:
            ax.axvspan(left, right, color=style.SHADE, linewidth=0, zorder=0)
        # The name of a narrow tier leans out over the margin.
        x, side = (right, "right") if right - left < 3 else ((left + right) / 2, "center")
        style.label_above(ax, tier, x, side)
    ax.set(xlim=(scores[0] - 1, scores[-1] + 0.5), xlabel=_SCORE_LABELS[scoring_name(scoring)])
    ax.xaxis.set_major_locator(MaxNLocator(11, integer=True, steps=[1, 2, 5, 10]))
