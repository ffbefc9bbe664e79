"""An answer laid out for people: in a terminal, as Markdown or LaTeX, or in a notebook."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from html import escape
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from rich.cells import cell_len

from golfsim.common.files import PathName
from golfsim.common.text import SCREEN_WIDTH, TIE, paragraph, printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_HEADINGS = {"game": "{}", "rules": "{} rules", "draw": "draw {}", "sight": "{} play"}
_GAP, _INDENT = 2, 2
_PAGE_WIDTH, _PAGE_ROWS = 80, 40  # What LaTeX's article class has room for, in small type.
_LATEX = str.maketrans(
    {each: "\\" + each for each in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "±": r"$\pm$", "[": "{[}", "*": "{*}", "`": ""}
)

Line = tuple[str, str]  # Its text and its style.
Rows = Sequence[dict[str, str]]


@dataclass(frozen=True)
class Picture:
    text: str
    markup: str

    def __str__(self) -> str:
        return self.text

    def html(self) -> str:
        """For a notebook, which is told to look for no mathematics in it."""
        return f'<div class="tex2jax_ignore mathjax_ignore">{self.markup}</div>'


@dataclass(frozen=True)
class Display:
    """A title, rows of text, and notes.

    In a terminal, `rules`, `draw` and `sight` become headings, and with them `game`. A player's
    name that would not fit has a line to itself. A table that is still too wide continues below,
    at the columns in `breaks` if any, so that no number is ever cut.
    """

    title: str
    rows: Sequence[Mapping[str, str]]
    notes: Sequence[str] = ()
    breaks: Sequence[str] = ()

    def noting(self, more: Iterable[str]) -> Self:
        return replace(self, notes=[*self.notes, *more])

    def __str__(self) -> str:
        return "\n".join(text for text, _ in self.lines(SCREEN_WIDTH))

    def lines(self, room: int) -> list[Line]:
        """The lines for a terminal of some width."""
        rows = self._safe_rows()
        tables = [list(_table(rows, widths, room)) for widths in _pages(rows, room, self.breaks)]
        parts = [
            [(line, "bold") for line in wrapped(self.title, room)],
            *(table for at, table in enumerate(tables) if not at or table[1:]),  # No bare header.
            [(line, "") for note in self.notes for line in wrapped(note, room)],
        ]
        return [line for part in parts if part for line in [("", ""), *part]][1:]

    def markdown(self) -> str:
        def escaped(text: str) -> str:
            return re.sub(r"([\\`*_\[\]<>|$~&])", r"\\\1", printable(text))

        def line(cells: Iterable[str]) -> str:
            return f"| {' | '.join(map(escaped, cells))} |"

        rows = self._safe_rows()
        columns = list(rows[0]) if rows else []
        rule = ["---:" if _is_numeric(rows, column) else "---" for column in columns]
        table = "\n".join(map(line, [columns, rule, *(row.values() for row in rows)]))
        parts = [escaped(self.title), table if rows else "", *map(escaped, self.notes)]
        return "\n\n".join(filter(None, parts))

    def latex(self) -> str:
        """Tables for the booktabs package, cut to fit a page as a terminal's are to its width."""
        rows, caption = self._safe_rows(), _escaped(" ".join([self.title, *self.notes]).strip())
        most = max(_PAGE_ROWS - len(caption) // 55, 4)  # The caption is in larger type.
        bodies = [
            _tabular(rows[at : at + most], widths)
            for widths in _pages(rows, _PAGE_WIDTH, self.breaks)
            for at in range(0, len(rows), most)
        ]
        top = [r"\begin{table}", r"\centering\footnotesize\setlength{\tabcolsep}{4pt}"]
        lines = []
        for body in bodies or [""]:
            lines += [*top, rf"\caption{{{caption}}}\smallskip", rf"{body}\end{{table}}"]
            caption = "Continued."
        return "\n".join(lines)

    def html(self) -> str:
        """For a notebook, in which no name is taken for markup or mathematics."""

        def line(tag: str, cells: Iterable[object]) -> str:
            return f"<tr>{''.join(f'<{tag}>{escape(str(cell))}</{tag}>' for cell in cells)}</tr>"

        body = "".join(line("td", row.values()) for row in self.rows)
        table = body and (
            f"<table><thead>{line('th', self.rows[0])}</thead><tbody>{body}</tbody></table>"
        )
        above = f"<p><b>{escape(self.title)}</b></p>" if self.title else ""
        below = "".join(f"<p><small>{escape(note)}</small></p>" for note in self.notes)
        return Picture("", above + table + below).html()

    def _safe_rows(self) -> list[dict[str, str]]:
        return [{printable(name): printable(row[name]) for name in row} for row in self.rows]


def wrapped(text: str, room: int, indent: str = "") -> list[str]:
    """Lines that fit, broken at spaces but never between a number and its margin."""
    joined = printable(text).replace(" ±", f"{TIE}±")
    room -= max(min(cell_len(text) - len(text), room // 2), 0)  # Some characters take two columns.
    return paragraph(joined, max(room, len(indent) + 1), indent, cuts=True).splitlines()


def filled(text: str) -> str:
    return "\n".join(wrapped(text, SCREEN_WIDTH))


def _is_numeric(rows: Rows, column: str) -> bool:
    return column not in ("player", "level", "tableau", "covered by") and any(
        re.match(r"[-+<>]?(\d|inf\b)", row[column]) for row in rows
    )


def _headings(row: Mapping[str, str]) -> list[str]:
    return [name for name in _HEADINGS if name in row and (name != "game" or "sight" in row)]


def _pages(rows: Rows, room: int, breaks: Sequence[str]) -> list[dict[str, int]]:
    """The columns' widths, split into tables that fit. Each starts with the first column."""

    def fits(names: Iterable[str]) -> bool:
        return _INDENT + sum(widths[name] + _GAP for name in names) - _GAP <= room

    names = [name for row in rows[:1] for name in row if name not in _headings(row)]
    widths = {name: max(map(cell_len, [name, *(row[name] for row in rows)])) for name in names}
    if names[:1] == ["player"]:
        spare = room - _INDENT - sum(widths[name] + _GAP for name in names[1:])
        most = spare if spare >= len("player") else room // 3
        sizes = (cell_len(row["player"]) for row in rows)
        widths["player"] = max([len("player"), *(size for size in sizes if size <= most)])
    pages = [names[:2]] if names else []
    for name in names[2:]:
        if fits(names) or (name not in breaks and fits([*pages[-1], name])):
            pages[-1].append(name)
        elif name.endswith(("interval", "verdict")) and len(pages[-1]) > 2:
            pages.append([names[0], pages[-1].pop(), name])  # It stays beside its value.
        else:
            pages.append([names[0], name])
    return [{name: widths[name] for name in page} for page in pages]


def _body(rows: Rows, widths: dict[str, int], room: int) -> Iterator[Line | dict[str, str]]:
    """The rows, among the lines that run across all columns: headings, and long names."""

    def heading(row: dict[str, str]) -> str:
        return ", ".join(_HEADINGS[name].format(row[name]) for name in _headings(row) if row[name])

    filled = [row for row in rows if len(widths) == 1 or any(row[n] for n in list(widths)[1:])]
    for text, section in groupby(filled, key=heading):
        yield from ((each, "cyan") for each in wrapped(text, room))
        for row in section:
            if "player" in widths and cell_len(row["player"]) > widths["player"]:
                yield from ((each, "") for each in wrapped(row["player"], room, " " * _INDENT))
                row = row | {"player": ""}
            yield row


def _table(rows: Rows, widths: dict[str, int], room: int) -> Iterator[Line]:
    numeric = {name for name in widths if _is_numeric(rows, name)}

    def line(row: dict[str, str]) -> str:
        pads = {name: " " * (width - cell_len(row[name])) for name, width in widths.items()}
        cells = (pads[n] + row[n] if n in numeric else row[n] + pads[n] for n in widths)
        return (" " * _INDENT + (" " * _GAP).join(cells)).rstrip()

    yield line({name: name for name in widths}), "bold"
    for each in _body(rows, widths, room):
        yield (line(each), "") if isinstance(each, dict) else each


def _tabular(rows: Rows, widths: dict[str, int]) -> str:
    def line(each: Line | dict[str, str]) -> str:
        if isinstance(each, dict):
            return " & ".join(_escaped(each[name]) for name in widths) + r" \\"
        text = rf"\itshape {_escaped(each[0])}" if each[1] else _escaped(each[0].strip())
        return rf"\multicolumn{{{len(widths)}}}{{l}}{{{text}}} \\"

    sides = "".join("r" if _is_numeric(rows, name) else "l" for name in widths)
    top = [rf"\begin{{tabular}}{{{sides}}}", r"\toprule", line({name: name for name in widths})]
    body = map(line, _body(rows, widths, _PAGE_WIDTH))
    return "\n".join([*top, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""])


def _escaped(text: str) -> str:
    return re.sub(r"(?<![\w-])-(?=\d)", "$-$", printable(text).translate(_LATEX))


class Shown(ABC):
    """A result that people can read, in `print`, a notebook or a terminal."""

    def __init_subclass__(cls) -> None:
        # IPython prefers a dataclass's own `__repr__` to a method that it only inherits.
        cls._repr_pretty_ = Shown._repr_pretty_  # type: ignore[method-assign]

    @abstractmethod
    def display(self) -> Display | Picture:
        """This result as people read it."""

    def __str__(self) -> str:
        return str(self.display())

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return self.display().html()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self.display()))


class Pictured(Shown):
    """One that has a figure too. matplotlib is slow to import, so that waits until one is drawn."""

    @abstractmethod
    def _draw(self, figure: "Figure") -> "Figure":
        """Fill a blank figure."""

    def plot(self) -> "Figure":
        """The figure, which a notebook or `matplotlib.pyplot.show` displays."""
        from golfsim.common.style import new_figure

        return self._draw(new_figure(is_shown=True))

    def save_plot(self, path: PathName, headline: bool = True) -> Path:
        """Write the figure as PNG, SVG or PDF."""
        from golfsim.common.style import new_figure, save_figure

        return save_figure(lambda: self._draw(new_figure()), path, headline)
