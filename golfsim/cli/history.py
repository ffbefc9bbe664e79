"""`golfsim history`: your own win rate and handicap, and your games."""

import click

from golfsim.cli.options import format_option
from golfsim.cli.tables import DATA_FORMATS, FORMATS, print_display, print_frame, print_note
from golfsim.common.text import shell_words

_LATEST = 20


@click.command("history", short_help="Show your win rate, handicap and games at the table.")
@click.option("--out", metavar="DIR", help="The folder of your games.  [default: your data folder]")
@click.option("--list", "is_list", is_flag=True, help="List the games instead.")
@format_option(*FORMATS)
def command(out: str | None, is_list: bool, output_format: str) -> None:
    """Show your win rate, mean strokes and handicap in `golfsim play`.

    Every random deal counts, as far as you got in it without help. Beside your figures are
    the built-in players' on the very same deals. To go through a game that has ended, give its file
    to `golfsim replay`.

    \b
    Examples:
      golfsim history
      golfsim history --list --format csv > games.csv
    """
    from golfsim.table.standing import history, history_display, standing

    if is_list:
        table = history(out, progress=True, notify=print_note)
        display = history_display(table.tail(_LATEST), len(table))
    else:
        found = standing(out, progress=True, notify=print_note)
        table, display = found.table, found.display()
    if output_format in DATA_FORMATS:
        print_frame(table, output_format)
    else:
        print_display(display, output_format)
    if is_list and output_format == "table" and len(table):
        ended = table[(table["finished"] | table["abandoned"]) & (table["moves"] != "")]
        for file in ended["file"].tail(1):  # On one line, to be copied.
            command = shell_words("golfsim", "replay", file, "--fair")
            click.echo(f"\nTo go through the last that ended: {command}")
