"""The look that all figures share, and their files."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any, Literal, TypeVar
from weakref import WeakSet

from matplotlib import font_manager, rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patheffects import withStroke
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import ScaledTranslation

from golfsim.common.errors import InputError
from golfsim.common.files import PathName, picture_format, save, user_path
from golfsim.common.notices import log_warning
from golfsim.common.numbers import brief_text
from golfsim.common.statistics.intervals import Estimate
from golfsim.common.text import count_text, counted, paragraph, printable, short_count, shortened

# From Okabe and Ito's colour-blind safe palette.
RULE_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7")
MARKERS = "osD^vPX<>*hp"
INK, MUTED, FAINT, SHADE, CLAIMED = "#222222", "#666666", "#DDDDDD", "#F3F3F3", "#F7E98E"
SMALL = 8.5
PANEL = (7.0, 4.2)
PERCENT = FuncFormatter(lambda share, _: f"{round(100 * share, 9):g}%")
MAX_PANELS = 24
MAX_ROWS = 100
CHOOSE = "Choose fewer with --player, --rules or --draw."

_LONGEST_NAME = 44
_TITLE, _SUBTITLE = 11.5, 9
_HEADLINE = "headline"
_SPELT_OUT = re.compile(r"\[U\+[0-9A-F]{4,6}\]")
_told: WeakSet[Artist] = WeakSet()
_DOTS_PER_INCH = 150
# Without dates, the same results give the same bytes.
_METADATA: dict[str, Any] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}

T = TypeVar("T")
Point = tuple[float, float]


def new_figure(width: float = 1, height: float = 1, *, is_shown: bool = False) -> Figure:
    """Only a figure that pyplot knows of is shown, and pyplot keeps it until it is closed."""
    layout = ConstrainedLayoutEngine(w_pad=0.12, h_pad=0.1)
    if not is_shown:
        return Figure((width, height), layout=layout)
    import matplotlib.pyplot as plt

    return plt.figure(figsize=(width, height), layout=layout)


def first_panels(panels: Sequence[T]) -> list[T]:
    if len(panels) > MAX_PANELS:
        log_warning(f"Drawing the first {MAX_PANELS} of {len(panels)} panels. {CHOOSE}")
    return list(panels[:MAX_PANELS])


def check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"That plot has {count:,} rows; the limit is {MAX_ROWS}. {CHOOSE}")


def axes_or_new(ax: Axes | None, size: tuple[float, float] = PANEL) -> Axes:
    return new_figure(*size, is_shown=True).add_subplot() if ax is None else ax


def plain(name: str) -> str:
    """A user's text: short, never read as mathematics, and with a number for what no font has."""
    drawable = (each if _font_with(each) else f"[U+{ord(each):04X}]" for each in printable(name))
    return shortened("".join(drawable), _LONGEST_NAME).replace("$", r"\$")


def choose_fonts(part: Artist) -> None:
    """Give each text the fonts that it needs, and say once for a figure if there are none."""
    for text in part.findobj(Text):
        if needed := {_font_with(each) for each in text.get_text()} - {_font_with("a"), ""}:
            text.set_fontfamily([*text.get_fontfamily(), *sorted(needed)])
            text.set_fontweight("normal")  # Many such fonts have no bold.
        if _SPELT_OUT.search(text.get_text()) and part.figure not in _told:
            _told.add(part.figure)
            log_warning(
                "No installed font has every character of these names, so some are shown by "
                "number, like [U+9AD8]. Install a font that has them: for Chinese or Japanese, "
                "Noto Sans CJK."
            )


@cache
def _font_with(character: str) -> str:
    """The name of a font that has a character, or nothing."""
    usual = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    if character.isascii() or usual.get_char_index(ord(character)):
        return usual.family_name
    for path in _installed():
        with suppress(OSError, RuntimeError):  # Unreadable, or only pictures of fixed sizes.
            font = font_manager.get_font(path)
            # The Last Resort fonts have a box for every character.
            if font.get_char_index(ord(character)) and "resort" not in font.family_name.lower():
                font_manager.fontManager.addfont(path)
                return font.family_name
    return ""


@cache
def _installed() -> list[str]:
    """Found afresh: matplotlib's own list lacks any font installed since it was first used."""
    return sorted(font_manager.findSystemFonts(), key=lambda path: ("Regular" not in path, path))


def deals_label(counts: Iterable[int]) -> str:
    """The sample size of some series, or the span of their sizes."""
    sizes = sorted(set(counts))
    if len(sizes) == 1:
        return counted(sizes[0], "deal")
    return f"{count_text(sizes[0])} to {counted(sizes[-1], 'deal')}"


def percent_axis(ax: Axes) -> None:
    ax.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(PERCENT)


def games_axis(ax: Axes) -> None:
    ax.set_xlim(left=0)
    ax.xaxis.set_major_formatter(FuncFormatter(lambda games, _: short_count(games)))


def learning_curve(
    ax: Axes, curve: tuple[Artist, str], levels: Mapping[str, Estimate], percent: bool
) -> None:
    """Finish a plot of a mean against games, with a level line for each mean to compare it with."""
    entries = [curve]
    for (name, mean), dashes in zip(levels.items(), ("--", ":"), strict=False):
        line = ax.axhline(mean.value, color=INK, linewidth=1, linestyle=dashes)
        entries.append((line, f"{name}: {brief_text(mean, percent=percent)}"))
    legend_below(ax, entries, columns=3)
    games_axis(ax)
    if percent:
        percent_axis(ax)


def _label(ax: Axes, text: str, at: Point, offset: Point, **look: Any) -> None:
    """Text that is some points away from a place."""
    ax.annotate(text, at, offset, textcoords="offset points", **look)


def label_bar(ax: Axes, text: str, x: float, y: float, is_left: bool = False) -> None:
    """A bar's figure, just beyond its end."""
    side, gap = ("right", -4) if is_left else ("left", 4)
    halo = [withStroke(linewidth=2.5, foreground="white")]
    _label(ax, text, (x, y), (gap, 0), ha=side, va="center", size=9, color=INK, path_effects=halo)


def label_above(ax: Axes, text: str, x: float, side: str = "center") -> None:
    """A note on a place along the x axis, just above the plot."""
    look = {"ha": side, "va": "bottom", "size": SMALL, "color": MUTED, "style": "italic"}
    _label(ax, text, (x, 1), (0, 2), xycoords=ax.get_xaxis_transform(), **look)


def finish(
    ax: Axes,
    title: str,
    subtitle: str,
    *,
    grid: Literal["x", "y"] = "y",
    headroom: float = 0,
) -> Axes:
    """Title and tidy the axes. `headroom` is the points that labels above them take."""
    inches = _room_for_title(ax)
    lines = _wrapped(subtitle, inches, _SUBTITLE)
    look = {"xycoords": "axes fraction", "va": "bottom", "size": _SUBTITLE, "color": MUTED}
    _label(ax, "\n".join(lines), (0, 1), (0, 5 + headroom), **look)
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


def _room_for_title(ax: Axes) -> float:
    """Roughly the inches across a plot: its share of the figure, less the labels of its rows."""
    inches = 0.96 * ax.figure.bbox.width / ax.figure.dpi
    if place := ax.get_subplotspec():
        inches /= place.get_topmost_subplotspec().get_gridspec().ncols / len(place.colspan)
    labels = (line for label in ax.get_yticklabels() for line in label.get_text().split("\n"))
    return max(inches - max(map(len, labels), default=0) / 14, 2.2)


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


def picture(whole: Figure, kind: str = "png", crop: str | None = None) -> bytes:
    data = BytesIO()
    with rc_context({"svg.hashsalt": "golfsim", "pdf.fonttype": 42}):
        whole.savefig(
            data, format=kind, dpi=_DOTS_PER_INCH, metadata=_METADATA[kind], bbox_inches=crop
        )
    return data.getvalue()


def save_figure(draw: Callable[[], Figure], path: PathName, headline: bool = True) -> Path:
    """Write what `draw` returns, as the kind of picture that the file is named for."""
    file = user_path(path)
    kind, whole = picture_format(file), draw()
    if not headline:
        drop_headline(whole)
    save(file, picture(whole, kind, crop=None if headline else "tight"))
    return file
