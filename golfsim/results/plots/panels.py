"""Whole figures, with a panel for each player or rule, and their files."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import ceil, sqrt
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from golfsim.common import style
from golfsim.common.errors import unknown_name
from golfsim.common.files import PathName
from golfsim.common.notices import log_warning
from golfsim.common.style import save_figure
from golfsim.common.text import listed
from golfsim.game.rules import Draws, Rules
from golfsim.game.scoring import STROKES, WIN
from golfsim.results.analysis.catalog import Games, Names
from golfsim.results.analysis.comparison import compare
from golfsim.results.analysis.results import Results, ResultsOrFolders, as_results
from golfsim.results.naming import sweeps_in
from golfsim.results.plots import scores
from golfsim.results.plots.bars import differences_size, means_figure, plot_differences
from golfsim.results.plots.curves import plot_convergence, plot_sweep, swept

_MOST_TOGETHER = 5

Panel = Callable[..., Axes]


def save_plot(
    results: ResultsOrFolders,
    path: PathName,
    kind: str = "distribution",
    *,
    player: Names = None,
    rules: Rules = None,
    draw: Draws = None,
    game: Games = None,
    headline: bool = True,
    **options: Any,
) -> Path:
    """Draw every series, or those chosen, in as many panels as it takes, as PNG, SVG or PDF.

    `kind` is distribution, cumulative, win-rates, mean-scores, differences, convergence, rounds or
    sweep. `options` go to its plot function; differences also takes the `baseline`, `objective` and
    `scoring` of `compare`. For a paper, leave out the `headline`.

    >>> import golfsim
    >>> save_plot(golfsim.run(deals=1000, players="tallest"), "rates.svg", "win-rates").name
    'rates.svg'
    """
    results = as_results(results).select(game=game)
    if kind in ("differences", "sweep"):  # These draw more than the players that are named.
        options |= {"player": player, "rules": rules, "draw": draw}
    else:
        results = results.select(player, rules, draw)
    return save_figure(partial(figure, results, kind, **options), path, headline)


def figure(results: Results, kind: str, **options: Any) -> Figure:
    if kind not in _KINDS:
        raise unknown_name("plot", kind, _KINDS)
    return _KINDS[kind](results, **options)


def _laid_out(
    panels: Sequence[Panel], size: tuple[float, float], shared: str, columns: int = 0
) -> Figure:
    """A grid of panels. Each axis in `shared` has one scale in all of them."""
    panels = style.first_panels(panels)
    columns = columns or ceil(sqrt(len(panels) / 1.5))
    rows = ceil(len(panels) / columns)
    whole = style.new_figure(size[0] * columns, size[1] * rows)
    axes = [draw(ax=whole.add_subplot(rows, columns, n + 1)) for n, draw in enumerate(panels)]
    for name in shared:
        ends = [end for ax in axes for end in getattr(ax, f"get_{name}lim")()]
        for ax in axes:
            ax.set(**{f"{name}lim": (min(ends), max(ends))})
    if len(axes) > 1 and not shared:
        whole.supxlabel("Each panel has its own scale.", size=9, color=style.MUTED)
    return whole


def _scores(plot: Panel, results: Results, **options: Any) -> Figure:
    """For each game, one panel for a few players under one variant; otherwise one for each."""
    scored, panels, lines = results.scored(), [], 1
    for game in dict.fromkeys(each.game for each in scored):
        own = results.only(each for each in scored if each.game == game)
        variants = {each.variant for each in own.series}
        together = len(variants) == 1 and len(own.players) <= _MOST_TOGETHER
        players = dict.fromkeys(s.player for s in sorted(own.series, key=lambda s: s.is_ceiling))
        for group in [own.players] if together else [[name] for name in players]:
            panels.append(partial(plot, own, group, **options))
            lines = max(lines, len(own.select(group).series))
    whole = _laid_out(panels, scores.scores_size(lines), shared="xy")
    if any(ax.get_yscale() == "function" for ax in whole.axes):
        for ax in whole.axes:
            scores.root_scale(ax, ax.get_ylim()[1])
    if unscored := [name for name in results.players if all(s.player != name for s in scored)]:
        log_warning(f"Not drawn, having no scores: {listed(unscored)}.")
    return whole


def _differences(results: Results, measure: str | None = None, **options: Any) -> Figure:
    comparison = compare(results, **{name: each for name, each in options.items() if each})
    chosen = results.select(options.get("player")).players  # A comparison adds the ceilings.
    table = comparison.table
    table = table[table["player"].isin(chosen) | (table["role"] == "baseline")]
    by_variant = comparison.across == "player"
    groups = table.groupby(["game", "rules", "draw"] if by_variant else ["game"], sort=False)
    parts = [part for _, part in groups if (part["role"] == "paired").any()] or [comparison.table]
    rows = max((part["role"] == "paired").sum() for part in parts)
    style.check_rows(rows)
    panels = [
        partial(plot_differences, replace(comparison, table=part), measure=measure)
        for part in parts
    ]
    return _laid_out(panels, differences_size(rows), shared="x", columns=1 + (len(parts) > 3))


def _convergence(results: Results) -> Figure:
    played = [each for each in results.ordered() if each.kind.is_played and results.deals(each)]
    panels = [partial(plot_convergence, results, each) for each in played or results.scored()]
    return _laid_out(panels, style.PANEL, shared="")


def _sweeps(
    results: Results, player: Names = None, rules: Rules = None, draw: Draws = None, **options: Any
) -> Figure:
    results = swept(results, player, rules, draw)
    panels = [
        partial(plot_sweep, own.select(list(sweep.members)), **options)
        for variant in dict.fromkeys(each.variant for each in results.ordered())
        for own in [results.only(each for each in results.series if each.variant == variant)]
        for sweep in sweeps_in(own.series)
    ]
    return _laid_out(panels or [partial(plot_sweep, results, **options)], style.PANEL, shared="")


_KINDS: dict[str, Callable[..., Figure]] = {
    "distribution": partial(_scores, scores.plot_distribution),
    "cumulative": partial(_scores, scores.plot_cumulative),
    "win-rates": partial(means_figure, WIN),
    "mean-scores": partial(means_figure, STROKES),
    "differences": _differences,
    "convergence": _convergence,
    "rounds": partial(_scores, scores.plot_round_totals),
    "sweep": _sweeps,
}
