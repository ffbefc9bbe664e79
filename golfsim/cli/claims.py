"""`golfsim claims`: test what is said about Golf."""

from pathlib import Path

import click

from golfsim.cli.options import format_option, list_option
from golfsim.cli.result_options import confidence_option
from golfsim.cli.tables import FORMATS, print_frame, print_notices


@click.command("claims")
@click.argument("folders", nargs=-1, type=click.Path(path_type=Path), metavar="[DIR]...")
@list_option(
    "--only",
    metavar="CLAIM",
    help="Only these, with commas or repeats: win-rates, wrapping, nine-holes, eighteen-holes, "
    "par, typical-game, tips-in-wins, tips-in-strokes, king-ace, tall-column, perfect-play.",
)
@click.option("--deals", metavar="N", help="With no DIR, the deals to play now.  [default: 2M]")
@click.option("--brief", is_flag=True, help="Print each conclusion without its table.")
@confidence_option
@format_option(*FORMATS)
def command(
    folders: tuple[Path, ...],
    only: list[str],
    deals: str | None,
    brief: bool,
    confidence: float,
    output_format: str,
) -> None:
    """Test the claims made about Golf, such as "3% against 15 to 20%".

    Each comes with estimates, intervals, sample sizes and a verdict by a stated rule. With no DIR
    it plays the fast players now, in about a minute, and takes the costly figures from summaries
    shipped with golfsim, which it marks.

    \b
    golfsim claims --only win-rates
    golfsim claims results/heuristics results/skill results/fair-optimum
    """
    import pandas as pd

    from golfsim.analysis.results import load
    from golfsim.research.claims.judging import claims

    results = load(*folders) if folders else None
    findings = claims(results, only=only, deals=deals, confidence=confidence, progress=True)
    if output_format in ("csv", "json"):
        tables = [each.table for each in findings.values()]
        print_frame(pd.concat([each for each in tables if len(each)] or tables), output_format)
    else:
        for finding in findings.values():
            table = pd.DataFrame() if brief else finding.text
            notes = [finding.conclusion] if brief else finding.notes
            print_frame(table, output_format, title=finding.statement, notes=notes)
            click.echo()
    print_notices(results.notices() if results else [])
