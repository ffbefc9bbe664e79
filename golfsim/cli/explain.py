"""`golfsim explain`."""

import json
from typing import Any

import click

from golfsim.cli.options import format_option, objective_option, request_options, workers_option
from golfsim.cli.tables import PAGE_FORMATS, print_display, print_note


@click.command("explain", short_help="Show how a player wins and loses.")
@click.argument("player")
@click.option("--baseline", metavar="PLAYER", help="Price each kind of choice where this differs.")
@objective_option
@request_options(deals="100k, or fewer for a slow player")
@click.option(
    "--hindsight",
    metavar="COUNT",
    help="Winnable deals for the solver to follow; 0 for none.  [default: 400, or fewer]",
)
@click.option("--out", "--plot", metavar="FILE", help="Write the figure: .png, .svg or .pdf.")
@workers_option
@format_option("table", "json", *PAGE_FORMATS)
def command(out: str | None, output_format: str, **flags: Any) -> None:
    """Show how PLAYER wins and loses: its runs, what it strands, and when it throws deals away.

    With a --baseline, it sorts the choices on which the two differ into kinds, and measures what
    PLAYER would gain by each.

    \b
    Examples:
      golfsim explain tallest --baseline expert --rules wrap
      golfsim explain mine.py:name --baseline expert --objective strokes --out mine.png
    """
    from golfsim.studies.explaining.explain import explain

    if out is not None:
        from golfsim.common.files import user_path
        from golfsim.common.style import picture_format

        picture_format(user_path(out))
    found = explain(**flags, progress=True, notify=print_note)
    if output_format == "json":
        click.echo(json.dumps(found.to_dict(), indent=2, allow_nan=False))
    else:
        from golfsim.studies.explaining.explanation import explanation_parts

        for index, display in enumerate(explanation_parts(found)):
            if index:
                click.echo()
            print_display(display, output_format)
    if out is not None:
        click.echo(f"The figure is in {found.save_plot(out)}", err=True)
