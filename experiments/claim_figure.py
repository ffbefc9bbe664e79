"""The lead figure: the claim, the player who fits it, and how far good play lies above it."""

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from golfsim import Results
from golfsim.common import style
from golfsim.game.rules import END_RULES
from golfsim.results.plots.series import RULE_WORDS
from golfsim.studies.claims.stated import claimed_bands

SIMPLE = "tallest"
PLAYERS = {
    "random": ("any play", "o", "#999999"),
    SIMPLE: ("a simple player: the tallest column", "o", "#D55E00"),
    "expert": ("good play: golfsim's expert", "s", "#0072B2"),
    "fair-optimum": ("the best possible, stock hidden", "^", style.INK),
    "winnable": ("perfect play, seeing the stock", "*", "#999999"),
}


def draw(results: Results) -> Figure:
    whole, bands = style.new_figure(7.6, 6.6), claimed_bands()
    ax = whole.subplots()
    for x, rules in enumerate(END_RULES):
        low, high = (100 * each for each in bands[rules])
        ax.bar(x, high - low, 0.86, low, color=style.CLAIMED, zorder=1)
        for player, (_, marker, colour) in PLAYERS.items():
            rate = 100 * results.win_rate(player, rules, "any").value
            ax.plot(x - 0.14, rate, marker, color=colour, markersize=8, zorder=3)
            fits = player == SIMPLE and low <= rate <= high
            label = f"{rate:.2g}%: fits" if fits else f"{rate:.2g}%"
            weight = "bold" if fits else "normal"
            ax.text(x - 0.06, rate, label, va="center", size=9.5, color=style.INK, weight=weight)
    ax.set(yscale="log", ylim=(0.05, 125), xlim=(-0.5, 3.5), ylabel="Games won (log scale)")
    ax.set_yticks([0.1, 1, 3, 10, 20, 100], ["0.1%", "1%", "3%", "10%", "20%", "100%"])
    ax.set_xticks(range(4), [f"{name}\n{RULE_WORDS[name]}" for name in END_RULES])
    ax.minorticks_off()
    style.finish(ax, "", "").grid(False)
    marks = [Line2D([], [], ls="", marker=m, color=c, label=x) for x, m, c in PLAYERS.values()]
    claim = Patch(color=style.CLAIMED, label="the claim: 3%, and 15 to 20% with wrap")
    ax.legend(handles=[*marks[::-1], claim], loc="lower right", frameon=False, fontsize=9.5)
    title = "The claim fits a simple player, if a Queen may go on a King. Good play wins far more."
    deals = (results.deals(results.find(p, rules, "any")) for p in PLAYERS for rules in END_RULES)
    facts = (
        f"Golf, draw any; {style.deals_label(deals)} a point; 95% intervals are within the marks"
    )
    return style.headed(whole, title, facts)
