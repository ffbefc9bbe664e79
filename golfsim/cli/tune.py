"""`golfsim tune`."""

import json
from typing import Any

import click

from golfsim.cli.main import INTERRUPTED
from golfsim.cli.options import (
    format_option,
    list_option,
    objective_option,
    request_options,
    scoring_option,
    workers_option,
)
from golfsim.cli.tables import FORMATS, print_display, print_frame
from golfsim.common.text import shell_words


@click.command("tune", short_help="Find a player's best parameters.")
@click.argument("player")
@request_options("game", "rules", "draw", "seed")
@objective_option
@scoring_option
@list_option("--only", metavar="NAMES", help="Tune just these parameters, with commas or repeats.")
@click.option(
    "--budget", metavar="GAMES", help="Games to search with.  [default: a minute's worth]"
)
@workers_option
@click.option("--out", metavar="DIR", help="Keep the search here, to resume it, with its picture.")
@click.option("--plot", metavar="FILE", help="Draw the search.  [default: DIR/search.png]")
@format_option(*FORMATS)
def command(plot: str | None, output_format: str, **asked: Any) -> None:
    """Find the values of PLAYER's numeric parameters with which it plays best.

    The tuned and the starting player then play deals that the search never saw, and only those
    are reported. Ctrl-C gives the best so far.

    \b
    Examples:
      golfsim tune mine.py:dig --rules wrap
      golfsim tune mine.py:dig --rules strict --only bonus --out results/dig
    """
    from golfsim.common.files import save, user_path
    from golfsim.studies.tuning.tune import tune

    out = asked["out"] and user_path(asked["out"])
    picture = user_path(plot) if plot else out and out / "search.png"
    if picture:
        from golfsim.common.style import picture_format

        picture_format(picture)
    tuning = tune(**asked, progress=True)
    answer = json.dumps(tuning.to_dict(), indent=2)
    if output_format == "json":
        click.echo(answer)
    else:
        if output_format == "csv":
            print_frame(tuning.worth, output_format)
        else:
            print_display(tuning.table(), output_format)
        click.echo(f"\nTo play it: --player {shell_words(tuning.spec)}", err=output_format == "csv")
    if out:
        save(out / "result.json", f"{answer}\n".encode())
    if picture:
        click.echo(f"The search is drawn in {tuning.save_plot(picture)}", err=True)
    if not tuning.finished:
        click.echo(f"Stopped early.{' The same command resumes it.' if out else ''}", err=True)
        raise click.exceptions.Exit(INTERRUPTED)
