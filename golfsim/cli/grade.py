"""`golfsim grade`."""

from typing import Any

import click

from golfsim.cli.options import format_option, list_option, request_options, workers_option
from golfsim.cli.tables import DATA_FORMATS, FORMATS, print_display, print_frame, print_note
from golfsim.common.errors import InputError
from golfsim.common.text import parse_count


@click.command("grade", short_help="Grade deals as easy, medium, hard or unwinnable.")
@click.argument("numbers", required=False)
@request_options(deals="20; with --count it is the most to search")
@click.option("--player", default="casual", show_default=True, help="Whose wins to grade by.")
@list_option("--want", metavar="GRADE", help="Keep only easy, medium, hard or unwinnable deals.")
@click.option("--count", metavar="N", help="Search until this many of them are found.")
@workers_option
@format_option(*FORMATS)
def command(numbers: str | None, output_format: str, **flags: Any) -> None:
    """Grade deals by how often a casual player wins each.

    NUMBERS chooses some deals, like 3,7,9 or 10-20. The CSV can be given to the --deals-file of
    run, replay and deal. A search that finds too few prints those that it found, and exits 2.

    \b
    Examples:
      golfsim grade 18 --deck pysol
      golfsim grade --rules wrap --want easy --count 365 --format csv > easy.csv
    """
    from golfsim.runner.request import picked
    from golfsim.studies.grading.grading import grade

    if numbers is not None:
        if flags["deals"] is not None:
            raise InputError("Give the deals' numbers or a count with --deals, not both.")
        flags["deals"] = picked(numbers)
    table = grade(**flags, progress=True, notify=print_note)
    if output_format in DATA_FORMATS:
        print_frame(table, output_format)
    else:
        from golfsim.studies.grading.grading import grades_display

        print_display(grades_display(table), output_format)
    if flags["count"] is not None and len(table) < parse_count(flags["count"]):
        raise click.exceptions.Exit(2)
