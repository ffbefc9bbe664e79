"""The plot of a win rate as deals are added."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullFormatter

from golfsim.common import style
from golfsim.common.errors import InputError
from golfsim.common.numbers import estimate_in, estimate_text, rough_text
from golfsim.common.statistics.intervals import rate_interval
from golfsim.common.text import count_text
from golfsim.game.deals.numbers import total
from golfsim.game.rules import Draws, Rules
from golfsim.results.analysis.catalog import Games, Selector
from golfsim.results.analysis.results import Results, ResultsOrFolders, as_results
from golfsim.results.naming import Naming
from golfsim.results.plots.series import rule_look, split_labels
from golfsim.results.store.series import Series

POINTS = 200


def running_win_rate(results: Results, series: Series) -> pd.DataFrame:
    """The win rate and its 95% interval after numbers of deals that grow by a constant factor."""
    stored = results.source_of_games(series)
    kept = stored.with_games(series)
    if not kept:
        raise InputError(
            f"Convergence needs per-game rows, and these results have none for {series}. "
            "Run that player again without --no-rows."
        )
    sizes = np.unique(np.rint(np.geomspace(1, total(kept), POINTS)).astype(np.int64))
    wins, seen = np.zeros_like(sizes), 0
    for deals, won in stored.wins(series):
        wins += np.searchsorted(np.flatnonzero(won), sizes - seen)
        seen += len(deals)
    return pd.DataFrame(
        {"deals": size, "wins": won, **rate_interval(won, size).columns("win_rate")}
        for size, won in zip(sizes.tolist(), wins.tolist(), strict=True)
    )


_SETTLED = 10  # The plot starts once this many wins and losses are to be expected.


def plot_convergence(
    results: ResultsOrFolders,
    player: Selector = None,
    rules: Rules = None,
    draw: Draws = None,
    *,
    game: Games = None,
    ax: Axes | None = None,
) -> Axes:
    """One series' running win rate and its 95% interval. This needs per-game rows.

    >>> import golfsim
    >>> ax = plot_convergence(golfsim.run(deals=1000, rules="wrap", players="tallest"))
    """
    results = as_results(results)
    series = results.find(player, rules, draw, game)
    running = running_win_rate(results, series)
    final, deals = estimate_in(running.iloc[-1], "win_rate"), int(running["deals"].iloc[-1])
    rarer = max(min(final.value, 1 - final.value), 1 / deals)
    shown = running[running["deals"] >= min(_SETTLED / rarer, deals / 100)]

    ax, colour = style.axes_or_new(ax), rule_look(series.rules)["color"]
    x = shown["deals"]
    band = ax.fill_between(
        x, shown["win_rate_low"], shown["win_rate_high"], color=colour, alpha=0.2, linewidth=0
    )
    [line] = ax.plot(x, shown["win_rate"], color=colour, linewidth=1.3)
    last = ax.axhline(final.value, color=style.INK, linewidth=0.8, linestyle="--")
    ax.set(xscale="log", xlabel="Deals played", ylabel="Win rate so far")
    ax.margins(x=0)
    ax.xaxis.set_major_formatter(FuncFormatter(lambda count, _: count_text(round(count))))
    ax.xaxis.set_minor_formatter(NullFormatter())
    style.percent_axis(ax)
    entries = [
        (line, "running win rate"),
        (band, "95% interval at each point"),
        (last, f"final: {estimate_text(final, percent=True)}"),
    ]
    style.legend_below(ax, entries, columns=len(entries))
    facts, _ = split_labels([series], [deals], Naming(results.series))
    return style.finish(
        ax, f"The win rate of {facts[0]} settles near {rough_text(final)}", ", ".join(facts)
    )
