"""The plot of a win rate as deals are added."""

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullFormatter

from golfsim.common.numbers import estimate_in, estimate_text, rough_text
from golfsim.common.text import count_text
from golfsim.game.variants import Draws, Rules
from golfsim.results.analysis.catalog import Games, Selector
from golfsim.results.analysis.convergence import running_win_rate
from golfsim.results.analysis.results import ResultsOrFolders, as_results
from golfsim.results.naming import Naming
from golfsim.results.plots import style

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

    ax, colour = style.axes_or_new(ax), style.rule_look(series.rules)["color"]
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
    [name, *facts], _ = style.split_labels([series], [deals], Naming(results.series))
    return style.finish(
        ax, f"The win rate of {name} settles near {rough_text(final)}", ", ".join(facts)
    )
