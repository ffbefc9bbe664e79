"""The look that the plots share. Colour is never the only cue: markers differ too."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import Any, Literal

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import ScaledTranslation

from golfsim.game.rules import END_RULES
from golfsim.reports.wording import printable
from golfsim.store.series import Series
from golfsim.text import count_text, counted

# Okabe and Ito's colour-blind safe palette, without its pale yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "osD^vPX<>*hp"
INK, MUTED, FAINT, SHADE = "#222222", "#666666", "#DDDDDD", "#F3F3F3"
SMALL = 8.5
PANEL = (7.0, 4.2)
PERCENT = FuncFormatter(lambda share, _: f"{round(100 * share, 9):g}%")

_RULE_ORDER = list(dict.fromkeys(["strict", "wrap", "no-wrap", *END_RULES]))
_LONGEST_NAME = 44


def axes_or_new(ax: Axes | None, size: tuple[float, float] = PANEL) -> Axes:
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=size, layout="constrained")[1]


def look(index: int) -> dict[str, Any]:
    """The colour and marker of the line with this number."""
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def rule_look(rules: str) -> dict[str, Any]:
    """Each end rule looks the same in every plot."""
    return look(_RULE_ORDER.index(rules))


def plain(name: str) -> str:
    """A user's text, shortened in the middle if long, and never read as mathematics."""
    text, half = printable(name), _LONGEST_NAME // 2
    if len(text) > _LONGEST_NAME:
        text = f"{text[:half]}…{text[1 - half :]}"
    return text.replace("$", r"\$")


def player_label(player: str, clairvoyant: bool) -> str:
    return plain(player) + " (clairvoyant)" * clairvoyant


def deals_label(counts: Iterable[int]) -> str:
    """The sample size of some series, or the span of their sizes."""
    sizes = sorted(set(counts))
    if len(sizes) == 1:
        return counted(sizes[0], "deal")
    return f"{count_text(sizes[0])} to {counted(sizes[-1], 'deal')}"


def split_labels(series: Sequence[Series], deals: Sequence[int]) -> tuple[list[str], list[str]]:
    """The facts that some series share, for the titles, and what tells each apart, for a legend."""
    facts = [
        (
            player_label(each.player, each.clairvoyant),
            f"{each.rules} rules",
            f"draw {each.draw}",
            counted(count, "deal"),
        )
        for each, count in zip(series, deals, strict=True)
    ]
    shared = [len(set(column)) == 1 for column in zip(*facts, strict=True)]
    common = [fact for fact, same in zip(facts[0], shared, strict=True) if same]
    return common, [
        ", ".join(fact for fact, same in zip(row, shared, strict=True) if not same) for row in facts
    ]


def titles(title: str, facts: Sequence[str], remark: str = "") -> tuple[str, str]:
    """A title that ends with the first fact, which tells panels apart, and a subtitle."""
    subtitle = "; ".join(filter(None, [", ".join(facts[1:]), remark]))
    return ": ".join([title, *facts[:1]]), subtitle


def percent_axis(ax: Axes) -> None:
    ax.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(PERCENT)


def label_right(ax: Axes, text: str, y: float) -> None:
    """A note on a row, in the right margin."""
    ax.annotate(
        text,
        (1, y),
        (6, 0),
        xycoords=ax.get_yaxis_transform(),
        textcoords="offset points",
        va="center",
        fontsize=8,
        color=MUTED,
    )


def label_above(ax: Axes, text: str, x: float, **look: Any) -> None:
    """A note on a place along the x axis, just above the plot."""
    ax.annotate(
        text,
        (x, 1),
        (0, 2),
        xycoords=ax.get_xaxis_transform(),
        textcoords="offset points",
        ha="center",
        va="bottom",
        fontsize=SMALL,
        color=MUTED,
    ).set(**look)


def finish(
    ax: Axes,
    title: str,
    subtitle: str,
    *,
    grid: Literal["x", "y"] = "y",
    headroom: float = 0,
) -> Axes:
    """Title and tidy the axes. `headroom` is the points that labels above them take."""
    lines = [line for part in subtitle.split("\n") for line in textwrap.wrap(part, 95)]
    ax.annotate(
        "\n".join(lines),
        (0, 1),
        (0, 5 + headroom),
        xycoords="axes fraction",
        textcoords="offset points",
        va="bottom",
        fontsize=9,
        color=MUTED,
    )
    pad = 9 + headroom + 11 * len(lines)
    ax.set_title(title, loc="left", y=1, pad=pad, fontsize=11.5, fontweight="bold", color=INK)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(MUTED)
    ax.tick_params(colors=MUTED, labelcolor=INK, labelsize=9)
    ax.grid(axis=grid, color=FAINT, linewidth=0.6)
    ax.set_axisbelow(True)
    return ax


def legend_below(ax: Axes, entries: Sequence[tuple[Artist, str]], columns: int = 0) -> None:
    """A legend under the axis label, where it can hide no data."""
    labels = [label for _, label in entries]
    legend = ax.legend(
        [handle for handle, _ in entries],
        ["-"] * len(labels),
        loc="upper left",
        bbox_to_anchor=(0, 0),
        bbox_transform=ax.transAxes + ScaledTranslation(0, -0.5, ax.figure.dpi_scale_trans),
        borderaxespad=0,
        ncols=columns or (2 if max(map(len, labels)) < 48 else 1),
        frameon=False,
        fontsize=SMALL,
        columnspacing=1.2,
    )
    # Set afterwards, since matplotlib would hide a label that starts with an underscore.
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)
