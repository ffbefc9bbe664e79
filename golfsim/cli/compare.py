"""`golfsim compare`."""

from pathlib import Path
from typing import Any

import click

from golfsim.cli.options import (
    baseline_option,
    confidence_option,
    count_option,
    details_option,
    folders_argument,
    format_option,
    objective_option,
    run_plugins_option,
    scoring_option,
    series_options,
    workers_option,
)
from golfsim.cli.tables import (
    DATA_FORMATS,
    FORMATS,
    print_display,
    print_frame,
    print_if_unfinished,
    print_notices,
)
from golfsim.common.errors import InputError


@click.command()
@folders_argument
@baseline_option
@click.option(
    "--across",
    type=click.Choice(["player", "rules", "draw"], case_sensitive=False),
    help="What differs from the baseline.  [default: whatever --baseline names]",
)
@series_options
@objective_option
@scoring_option
@confidence_option
@click.option("--save", is_flag=True, help="Keep the paired counts in DIR/pairs.parquet.")
@click.option(
    "--confirm",
    is_flag=True,
    help="Play the best player and the baseline again on fresh deals, and compare those.",
)
@count_option("--deals", "With --confirm: how many fresh deals.  [default: as many as before]")
@workers_option
@run_plugins_option
@details_option("ratios, p-values, counts and a verdict on the other measure")
@format_option(*FORMATS)
def command(
    folders: tuple[Path, ...],
    across: str | None,
    save: bool,
    confirm: bool,
    game: tuple[str, ...],
    details: bool,
    output_format: str,
    **choice: Any,
) -> None:
    """Rank players, or rules, against a baseline on the same deals.

    It needs per-game rows, or the paired counts that --save keeps.

    \b
    Examples:
      golfsim compare my-run --baseline tallest
      golfsim compare my-run --baseline tallest --objective strokes
      golfsim compare my-run --baseline strict --player tallest
      golfsim compare my-sweep --baseline tallest --confirm
    """
    playing = {name: choice.pop(name) for name in ("deals", "workers", "run_plugins")}
    if not confirm and any(playing.values()):
        raise InputError("--deals, --workers and --run-plugins go with --confirm. Add that.")
    if confirm and across not in (None, "player"):
        raise InputError("--confirm is for the best of several players. Leave out --across.")

    from golfsim.results.analysis.comparison import compare
    from golfsim.results.analysis.results import load

    results = load(*folders).select(game=game)
    print_if_unfinished(results)
    if confirm:
        from golfsim.runner.api import confirm as confirm_winner

        comparison = confirm_winner(results, **choice, **playing, progress=True)
    else:
        comparison = compare(results, across=across, **choice)
    if save:
        print_notices(f"Saved the paired counts in {path}." for path in results.save_pairs())
    if output_format in DATA_FORMATS:
        print_frame(comparison.table, output_format)
        print_notices(comparison.remarks)
    else:
        more = [] if details or output_format == "latex" else ["--details adds ratios and tests."]
        print_display(comparison.display(details).noting(more), output_format)
