"""`golfsim report`."""

from pathlib import Path
from typing import Any

import click

from golfsim.cli.options import (
    confidence_option,
    details_option,
    folders_argument,
    format_option,
    objective_option,
    scoring_option,
    series_options,
)
from golfsim.cli.tables import FORMATS, print_summary


@click.command()
@folders_argument
@series_options
@objective_option
@scoring_option
@confidence_option
@details_option("the wins, the median and, for Golf, the share of games in each score tier")
@format_option(*FORMATS)
def command(
    folders: tuple[Path, ...],
    objective: str,
    scoring: str,
    confidence: float,
    details: bool,
    output_format: str,
    **choice: Any,
) -> None:
    """Print the win rates and scores of stored results.

    Give several folders to see them in one table.

    \b
    Examples:
      golfsim report my-run
      golfsim report my-run --objective strokes
      golfsim report my-run --rules wrap --format csv
    """
    from golfsim.results.analysis.results import load

    results = load(*folders).select(**choice).judged(objective, scoring)
    print_summary(results, output_format, confidence, details)
