"""`golfsim balance`."""

from typing import Any

import click

from golfsim.cli.options import format_option, list_option, request_options, workers_option
from golfsim.cli.tables import (
    DATA_FORMATS,
    FORMATS,
    print_display,
    print_frame,
    print_note,
)
from golfsim.common.errors import InputError
from golfsim.common.text import listed, paragraph


@click.command("balance", short_help="Find the stock that gives each level its target win rate.")
@click.argument("levels", nargs=-1, required=True, metavar="LEVEL...")
@click.option(
    "--stock",
    metavar="SIZES",
    help="The sizes to try, like 8-24, or `own`.  [default: own, and a search of all]",
)
@list_option(
    "--player",
    metavar="PLAYER",
    help="Who plays. The target is for the middle one.  [default: person at three skills]",
)
@click.option(
    "--target",
    default="50%",
    show_default=True,
    metavar="RATE",
    help="A win rate, or a file with a line like `level-1, 40%` for each level.",
)
@click.option("--deals", default="10,000", show_default=True, metavar="N", help="For each rate.")
@click.option(
    "--extra",
    default="5",
    show_default=True,
    metavar="N",
    help="The cards that a lost game is offered, to rescue it.",
)
@click.option(
    "--points",
    metavar="FIRST,STEP,STOCK",
    help="Score streaks, and set stars. The nth card since a draw scores FIRST + (n - 1) x STEP, "
    "and on a win each stock card left scores STOCK.",
)
@click.option(
    "--seeds",
    metavar="N",
    help="With --out: list this many winnable deals of each level, with a chance of a win that is "
    "within 5 points of the target.",
)
@click.option(
    "--out",
    metavar="DIR",
    help="Write the table, figures, report.html and the balanced levels here. Only what has "
    "changed is played again.",
)
@request_options("rules", "draw", "deck", "seed")
@workers_option
@format_option(*FORMATS)
def command(levels: tuple[str, ...], output_format: str, **asked: Any) -> None:
    """Find the size of stock that brings each level nearest a target win rate.

    LEVEL is a game, a game file, or a folder of them. JSON and CSV have a row for each level,
    player and stock. If a level cannot be played, the others still are, and it exits 2.

    \b
    Examples:
      golfsim balance levels/ --target 40% --out results/levels
      golfsim balance levels/ --points 100,200,500 --seeds 50 --out ready
      golfsim balance tripeaks --stock 12-18 --player tallest --format csv
    """
    if asked["seeds"] is not None and not asked["out"]:
        raise InputError("Seeds are written to files. Add --out DIR.")
    from golfsim.studies.balancing.balance import balance

    found = balance(levels, **asked, progress=True, notify=print_note)
    if output_format in DATA_FORMATS:
        print_frame(found.table, output_format)
    else:
        print_display(found.display(), output_format)
    if asked["out"]:
        files = ["report.html", "balance.csv", "two figures", "levels/"]
        files += ["seeds/"] if found.seeds else []
        click.echo(paragraph(f"{listed(files)} are in {asked['out']}"), err=True)
    if found.problems:
        raise click.exceptions.Exit(2)
