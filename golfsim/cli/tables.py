"""Printing tables: laid out for a terminal, or as CSV, JSON, Markdown or LaTeX.

`table` and the `PAGE_FORMATS` are for people, and show text. `csv` and `json` hold every digit.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from shutil import get_terminal_size
from typing import TYPE_CHECKING, Any

import click

from golfsim.common.tables import csv_text, json_records
from golfsim.common.text import paragraph

if TYPE_CHECKING:
    import pandas as pd

    from golfsim.common.display import Display, Line
    from golfsim.results.analysis.results import Results

DATA_FORMATS, PAGE_FORMATS = ("csv", "json"), ("markdown", "latex")
FORMATS = ("table", *DATA_FORMATS, *PAGE_FORMATS)
_STYLES: dict[str, dict[str, Any]] = {"bold": {"bold": True}, "cyan": {"fg": "cyan"}}


def print_result(
    table: "pd.DataFrame", display: Callable[[], "Display"], output_format: str
) -> None:
    """Print a result's table as data, or else its display, which is made only if it is wanted."""
    if output_format in DATA_FORMATS:
        print_frame(table, output_format)
    else:
        print_display(display(), output_format)


def print_summary(
    results: "Results",
    output_format: str = "table",
    confidence: float = 0.95,
    details: bool = False,
) -> None:
    """Print the summary that ends a run, and on standard error whether it is unfinished."""
    from golfsim.results.analysis.summary import summary_display

    if output_format in DATA_FORMATS:
        print_frame(results.summary(confidence), output_format)
    else:
        scored = any(each.kind.has_scores for each in results.series)
        tiers = " and score tiers" if any(each.has_tiers for each in results.series) else ""
        has_more = scored and not details and output_format == "table"
        # A folder does not remember how it was shown.
        asked = f" --objective {results.objective}" * (results.objective != "win")
        asked += f" --scoring {results.scoring}" * (results.scoring != "strokes")
        more = [f"`golfsim report{asked} --details` adds medians{tiers}."] if has_more else []
        print_display(summary_display(results, confidence, details).noting(more), output_format)
    print_notices(results.notices())


def print_note(notice: str) -> None:
    """What a command took for granted, where Python would give a warning."""
    print_notices([f"Note: {notice}"])


def print_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        click.echo(paragraph(notice, get_terminal_size().columns), err=True)


def print_frame(frame: "pd.DataFrame", output_format: str) -> None:
    """Print a table in one of the `DATA_FORMATS`."""
    if output_format == "csv":
        click.echo(csv_text(frame), nl=False)
    else:
        click.echo(json.dumps(json_records(frame), indent=2, allow_nan=False))


def print_answers(answers: Sequence[object]) -> None:
    """JSON on one line: the answer itself if there is only one, or else a list."""
    click.echo(json.dumps(answers if len(answers) > 1 else answers[0], default=float))


def print_display(display: "Display", output_format: str) -> None:
    if output_format in PAGE_FORMATS:
        click.echo(display.latex() if output_format == "latex" else display.markdown())
    else:
        print_lines(display.lines(get_terminal_size().columns))


def print_lines(lines: Iterable["Line"]) -> None:
    for text, style in lines:
        click.echo(click.style(text, **_STYLES[style]) if style else text)
