"""`golfsim claims`: test what is said about Golf."""

from pathlib import Path
from shutil import get_terminal_size
from typing import Any

import click

from golfsim.cli.options import confidence_option, format_option, list_option, workers_option
from golfsim.cli.tables import (
    DATA_FORMATS,
    FORMATS,
    PAGE_FORMATS,
    print_display,
    print_frame,
    print_if_unfinished,
    print_lines,
)


@click.command("claims")
@click.argument("folders", nargs=-1, type=click.Path(path_type=Path), metavar="[DIR]...")
@list_option(
    "--only",
    metavar="CLAIM",
    help="Only these, with commas or repeats: win-rates, wrapping, nine-holes, eighteen-holes, "
    "par, typical-game, tips-in-wins, tips-in-strokes, king-ace, tall-column, perfect-play, "
    "one-in-fifty.",
)
@click.option("--deals", metavar="N", help="With no DIR, the deals to play now.  [default: 2M]")
@workers_option
@click.option("--brief", is_flag=True, help="Print just the verdicts, without the evidence.")
@confidence_option
@format_option(*FORMATS)
def command(folders: tuple[Path, ...], brief: bool, output_format: str, **asked: Any) -> None:
    """Test the claims made about Golf, such as "3% against 15 to 20%".

    First comes each claim, for whom it holds, and our figure; then the evidence. With no DIR
    it plays the fast players now, in about a minute, and takes the costly figures from summaries
    shipped with golfsim, which it marks.

    \b
    golfsim claims --only win-rates
    golfsim claims results/heuristics results/skill results/winnable
    """
    import pandas as pd

    from golfsim.results.analysis.results import load
    from golfsim.studies.claims.findings import evidence_display, overview, overview_table
    from golfsim.studies.claims.judging import claims

    results = load(*folders) if folders else None
    findings = claims(results, **asked, progress=True)
    if output_format in DATA_FORMATS:
        tables = [each.table for each in findings.values()]
        print_frame(pd.concat([each for each in tables if len(each)] or tables), output_format)
    else:
        every = findings.values()
        if output_format in PAGE_FORMATS:
            print_display(overview_table(every), output_format)
        else:
            print_lines(overview(every, get_terminal_size().columns))
        for finding in (each for each in every if each.measurements and not brief):
            click.echo("\n")
            print_display(evidence_display(finding), output_format)
    if results:
        print_if_unfinished(results)
