"""The plot of a training: the win rate against the games learned from."""

from matplotlib.figure import Figure

from golfsim.common import style
from golfsim.common.numbers import brief_text
from golfsim.results.plots.series import rule_look
from golfsim.studies.training.result import Training


def draw_learning(figure: Figure, training: Training) -> Figure:
    history, variant, deals = training.history, training.variant, training.deals
    figure.set_size_inches(8, 4.5)
    ax, colour = figure.subplots(), rule_look(variant.rules)["color"]
    (curve,) = ax.plot(history["games"], history["win_rate"], ".-", color=colour)
    lines = [(curve, f"as it learned, on {history['deals'].max():,} deals")]
    for (name, (rate, _)), dashes in zip(training.rivals.items(), (":", "--"), strict=False):
        line = ax.axhline(rate.value, color=style.INK, linewidth=1, linestyle=dashes)
        lines.append((line, f"{name}: {brief_text(rate, percent=True)}"))
    style.legend_below(ax, lines, columns=3)
    ax.set(xlabel="Games learned from", ylabel="Deals won")
    style.games_axis(ax)
    style.percent_axis(ax)
    basis = f"{variant}; that figure and the level lines are from {deals:,} fresh deals"
    style.finish(
        ax, f"The trained player wins {brief_text(training.win_rate, percent=True)}", basis
    )
    return figure
