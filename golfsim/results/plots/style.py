"""The look that the plots share.

A hue always means one end rule; players under a rule are its lighter and darker shades. Colour is
never the only cue: markers or labels differ too.
"""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeVar

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import ScaledTranslation

from golfsim.common.errors import InputError
from golfsim.common.fonts import choose_fonts, drawable
from golfsim.common.notices import log_warning
from golfsim.common.numbers import printable, shortened
from golfsim.common.text import count_text, counted, paragraph, short_count
from golfsim.game.rules import PAIRS
from golfsim.results.naming import RULES_BY_FAME, Naming, sighted
from golfsim.results.store.series import Series, names_games

# From Okabe and Ito's colour-blind safe palette.
RULE_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7")
MARKERS = "osD^vPX<>*hp"
INK, MUTED, FAINT, SHADE, CLAIMED = "#222222", "#666666", "#DDDDDD", "#F3F3F3", "#F7E98E"
SMALL = 8.5
PANEL = (7.0, 4.2)
PERCENT = FuncFormatter(lambda share, _: f"{round(100 * share, 9):g}%")
RULE_WORDS = {
    "dead-ends": "nothing plays on K or A",
    "strict": "nothing plays on a King",
    "no-wrap": "a Queen plays on a King",
    "wrap": "K and A are neighbours",
    PAIRS: "two cards sum to 13",
}
MAX_PANELS = 24
MAX_ROWS = 100
CHOOSE = "Choose fewer with --player, --rules or --draw."

_LONGEST_NAME = 44
_TITLE, _SUBTITLE = 11.5, 9
_HEADLINE = "headline"

T = TypeVar("T")


def new_figure(width: float = 1, height: float = 1, *, is_shown: bool = False) -> Figure:
    """Only a figure that pyplot knows of is shown, and pyplot keeps it until it is closed."""
    if is_shown:
        import matplotlib.pyplot as plt

        whole = plt.figure(figsize=(width, height), layout="constrained")
    else:
        whole = Figure((width, height), layout="constrained")
    whole.get_layout_engine().set(w_pad=0.12, h_pad=0.1)  # type: ignore[union-attr, call-arg]
    return whole


def first_panels(panels: Sequence[T]) -> list[T]:
    if len(panels) > MAX_PANELS:
        log_warning(f"Drawing the first {MAX_PANELS} of {len(panels)} panels. {CHOOSE}")
    return list(panels[:MAX_PANELS])


def check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"That plot has {count:,} rows; the limit is {MAX_ROWS}. {CHOOSE}")


def axes_or_new(ax: Axes | None, size: tuple[float, float] = PANEL) -> Axes:
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=size, layout="constrained")[1]


def rule_look(rules: str) -> dict[str, Any]:
    """Each end rule looks the same in every plot."""
    index = RULES_BY_FAME.index(rules)
    return {"color": RULE_COLOURS[index % len(RULE_COLOURS)], "marker": MARKERS[index]}


def shade(rules: str, depth: float) -> str:
    """An end rule's colour, from white at a depth of -1 to black at 1."""
    own = np.array(to_rgb(rule_look(rules)["color"]))
    return to_hex(tuple(own + abs(depth) * ((depth < 0) - own)))


def shade_look(rules: str, index: int, count: int) -> dict[str, Any]:
    """The colour and marker of one of several lines under an end rule."""
    if count == 1:
        return rule_look(rules)
    depth = -0.5 + 1.1 * index / (count - 1)
    return {"color": shade(rules, depth), "marker": MARKERS[index % len(MARKERS)]}


def plain(name: str) -> str:
    """A user's text, shortened in the middle if long, and never read as mathematics."""
    return shortened(drawable(printable(name)), _LONGEST_NAME).replace("$", r"\$")


def game_label(series: Series) -> str:
    """The start of a list of facts, unless the game is standard Golf."""
    return f"{plain(series.game.name)}, " if names_games([series]) else ""


def player_label(player: str, clairvoyant: bool) -> str:
    return sighted(plain(player), clairvoyant)


def deals_label(counts: Iterable[int]) -> str:
    """The sample size of some series, or the span of their sizes."""
    sizes = sorted(set(counts))
    if len(sizes) == 1:
        return counted(sizes[0], "deal")
    return f"{count_text(sizes[0])} to {counted(sizes[-1], 'deal')}"


def split_labels(
    series: Sequence[Series], deals: Sequence[int], naming: Naming | None = None
) -> tuple[list[str], list[str]]:
    """The facts that some series share, for the titles, and what tells each apart, for a legend."""
    naming = naming or Naming(series)
    facts = [
        (
            player_label(naming.label(each.player), each.clairvoyant),
            f"{game_label(each)}{each.rules} rules",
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


def percent_axis(ax: Axes) -> None:
    ax.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(PERCENT)


def games_axis(ax: Axes) -> None:
    ax.set_xlim(left=0)
    ax.xaxis.set_major_formatter(FuncFormatter(lambda games, _: short_count(games)))


def label_bar(ax: Axes, text: str, x: float, y: float) -> None:
    """A bar's figure, just beyond its end."""
    ax.annotate(
        text,
        (x, y),
        (4, 0),
        textcoords="offset points",
        va="center",
        fontsize=9,
        color=INK,
        path_effects=[withStroke(linewidth=2.5, foreground="white")],
    )


def interval_line(ax: Axes, low: float, high: float, y: float, span: float) -> None:
    """A bar's interval, unless on an axis of this span it would be a speck like a minus sign."""
    if high - low > span / 40:
        ax.plot([low, high], [y, y], color=INK, linewidth=1, marker="|", markersize=4)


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
    inches = 0.96 * ax.figure.bbox.width / ax.figure.dpi / _columns(ax)
    inches = max(inches - max(map(len, _row_labels(ax)), default=0) / 14, 2.2)
    lines = _wrapped(subtitle, inches, _SUBTITLE)
    ax.annotate(
        "\n".join(lines),
        (0, 1),
        (0, 5 + headroom),
        xycoords="axes fraction",
        textcoords="offset points",
        va="bottom",
        fontsize=_SUBTITLE,
        color=MUTED,
    )
    title = "\n".join(_wrapped(title, inches, _TITLE * 1.12))
    pad = 9 + headroom + 11 * len(lines)
    ax.set_title(title, loc="left", y=1, pad=pad, fontsize=_TITLE, fontweight="bold", color=INK)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(MUTED)
    ax.tick_params(colors=MUTED, labelcolor=INK, labelsize=9)
    ax.grid(axis=grid, color=FAINT, linewidth=0.6)
    ax.set_axisbelow(True)
    choose_fonts(ax)
    return ax


def headed(whole: Figure, title: str, subtitle: str) -> Figure:
    """A title for all of a figure's panels."""
    width, height = whole.get_size_inches()
    top = _wrapped(title, width - 0.3, 16.5)
    below = _wrapped(subtitle, width - 0.3, 10)
    depth = 0.15 + 0.27 * len(top)
    bold: dict[str, Any] = {"size": 15, "weight": "bold", "color": INK, "gid": _HEADLINE}
    whole.text(0.12 / width, 1 - 0.12 / height, "\n".join(top), va="top", **bold)
    whole.text(0.12 / width, 1 - depth / height, "\n".join(below), size=10, va="top", color=MUTED)
    room = 1 - (depth + 0.2 * len(below)) / height
    whole.get_layout_engine().set(rect=(0, 0, 1, room))  # type: ignore[union-attr, call-arg]
    choose_fonts(whole)
    return whole


def drop_headline(whole: Figure) -> None:
    """For a paper, whose caption states the finding. The rules and sample sizes stay."""
    headlines = [text for text in whole.texts if text.get_gid() == _HEADLINE]
    for text in headlines:
        text.remove()
    for ax in [] if headlines else whole.axes:
        ax.set_title("", loc="left")


def _columns(ax: Axes) -> float:
    place = ax.get_subplotspec()
    return place.get_topmost_subplotspec().get_gridspec().ncols / len(place.colspan) if place else 1


def _row_labels(ax: Axes) -> list[str]:
    return [line for label in ax.get_yticklabels() for line in label.get_text().split("\n")]


def _wrapped(text: str, inches: float, size: float) -> list[str]:
    room = round(inches * 72 / (0.53 * size))  # A letter is about half as wide as it is tall.
    return [line for part in text.split("\n") for line in paragraph(part, room).splitlines()]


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
    choose_fonts(legend)
