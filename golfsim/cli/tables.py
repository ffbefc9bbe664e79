"""Printing tables: laid out for a terminal, or as CSV, JSON or Markdown.

`table` and `markdown` are for people, and show text. `csv` and `json` hold every digit.
"""

import json
import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from math import isfinite
from textwrap import fill
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    import pandas as pd

    from golfsim.analysis.results import Results

FORMATS = ("table", "csv", "json", "markdown")
_HEADING_COLUMNS = ("rules", "draw", "sight")
_GAP, _INDENT = 2, 2


def print_summary(
    results: "Results", output_format: str = "table", confidence: float = 0.95
) -> None:
    """Print the summary that ends a run, and on standard error whether it is unfinished."""
    from golfsim.reports.summary_text import ceiling_notes, summary_text

    summary = results.summary(confidence)
    print_frame(
        summary,
        output_format,
        text=summary_text(summary),
        notes=[
            *ceiling_notes(results.players, results.kinds),
            f"Deals from {results.provenance()}.",
        ],
        breaks=["median"],
    )
    print_notices(results.notices())


def print_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        click.echo(notice, err=True)


def print_frame(
    frame: "pd.DataFrame",
    output_format: str,
    *,
    text: "pd.DataFrame | None" = None,
    title: str = "",
    notes: Sequence[str] = (),
    breaks: Sequence[str] = (),
) -> None:
    """Print `frame` as data, or for people as `text` (by default, itself) with title and notes.

    In a terminal, the columns `rules`, `draw` and `sight` become headings, and a table that is
    too wide continues below, at the columns in `breaks` if any, so that no number is ever cut.
    """
    if output_format == "csv":
        click.echo(frame.map(_csv_cell).to_csv(index=False, lineterminator="\n"), nl=False)
    elif output_format == "json":
        click.echo(json.dumps(json_records(frame), indent=2, allow_nan=False))
    else:
        shown = frame if text is None else text
        rows = [{_cell(key): _cell(row[key]) for key in row} for row in shown.to_dict("records")]
        title, notes = _cell(title), [_cell(note) for note in notes]
        if output_format == "markdown":
            _print_markdown(rows, title, notes)
        else:
            _print_terminal(rows, title, notes, breaks)


def json_records(frame: "pd.DataFrame") -> list[dict[str, Any]]:
    """The rows of a table, with null for what is missing or infinite."""
    return [
        {key: None if isinstance(v, float) and not isfinite(v) else v for key, v in row.items()}
        for row in frame.to_dict("records")
    ]


def _csv_cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    formula = isinstance(value, str) and re.match(r"\s*[=+\-@]|[\t\r]", value)
    return f"'{value}" if formula else value


def _cell(value: object) -> str:
    import pandas as pd

    from golfsim.reports.wording import printable

    if pd.isna(value):
        return ""
    return f"{value:.6g}" if isinstance(value, float) else printable(value)


def _is_numeric(rows: Sequence[dict[str, str]], column: str) -> bool:
    return column != "player" and any(re.match(r"[-+<>]?(\d|inf\b)", row[column]) for row in rows)


def _print_markdown(rows: Sequence[dict[str, str]], title: str, notes: Sequence[str]) -> None:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|$~&])", r"\\\1", text)

    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(map(escaped, cells))} |"

    columns = list(rows[0]) if rows else []
    rule = ["---:" if _is_numeric(rows, column) else "---" for column in columns]
    table = "\n".join(map(line, [columns, rule, *(row.values() for row in rows)]))
    parts = [escaped(title), table if rows else "", *map(escaped, notes)]
    click.echo("\n\n".join(filter(None, parts)))


def _print_terminal(
    rows: Sequence[dict[str, str]], title: str, notes: Sequence[str], breaks: Sequence[str]
) -> None:
    from rich.cells import cell_len
    from rich.console import Console

    console = Console(markup=False, emoji=False, highlight=False)
    lines: list[tuple[str, str]] = []
    columns = [name for name in (rows[0] if rows else ()) if name not in _HEADING_COLUMNS]
    widths = {name: max(map(cell_len, [name, *(row[name] for row in rows)])) for name in columns}
    for page in _pages(widths, console.width, breaks):
        table = _page_lines(rows, {name: widths[name] for name in page})
        if len(table) > 1 or not lines:  # Not a header with nothing beneath it.
            lines += [("", "")] * bool(lines) + table
    if title:
        console.print(title, end="\n\n", style="bold")
    for line, style in lines:
        console.print(line, style=style, soft_wrap=True)
    if notes:
        wrapped = (fill(note, console.width, break_on_hyphens=False) for note in notes)
        console.print("\n" * bool(lines) + "\n".join(wrapped), soft_wrap=True)


def _pages(widths: dict[str, int], room: int, breaks: Sequence[str]) -> list[list[str]]:
    """The columns, split into tables that fit. Each starts with the first column."""

    def fits(names: Iterable[str]) -> bool:
        return _INDENT + sum(widths[name] + _GAP for name in names) - _GAP <= room

    names = list(widths)
    pages = [names[:2]] if names else []
    for name in names[2:]:
        if fits(names) or (name not in breaks and fits([*pages[-1], name])):
            pages[-1].append(name)
        elif name.endswith(("interval", "verdict")) and len(pages[-1]) > 2:
            pages.append([names[0], pages[-1].pop(), name])  # It stays beside its value.
        else:
            pages.append([names[0], name])
    return pages


def _page_lines(rows: Sequence[dict[str, str]], widths: dict[str, int]) -> list[tuple[str, str]]:
    """The lines of one table, each with its style."""
    from rich.cells import cell_len

    numeric = {name for name in widths if _is_numeric(rows, name)}

    def line(row: dict[str, str]) -> str:
        pads = {name: " " * (width - cell_len(row[name])) for name, width in widths.items()}
        cells = (pads[n] + row[n] if n in numeric else row[n] + pads[n] for n in widths)
        return (" " * _INDENT + (" " * _GAP).join(cells)).rstrip()

    lines = [(line({name: name for name in widths}), "bold")]
    filled = [row for row in rows if len(widths) == 1 or any(row[n] for n in list(widths)[1:])]
    for heading, section in groupby(filled, key=_heading):
        lines += [(heading, "cyan")] * bool(heading) + [(line(row), "") for row in section]
    return lines


def _heading(row: dict[str, str]) -> str:
    forms = {"rules": "{} rules", "draw": "draw {}", "sight": "{} play"}
    return ", ".join(form.format(row[name]) for name, form in forms.items() if row.get(name))
