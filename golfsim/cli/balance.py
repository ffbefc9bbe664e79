"""`golfsim balance`."""

from typing import Any

import click

from golfsim.cli.options import format_option, list_option, request_options, workers_option
from golfsim.cli.tables import DATA_FORMATS, FORMATS, print_display, print_frame, print_note
from golfsim.common.files import save, user_path
from golfsim.common.tables import csv_text


@click.command("balance", short_help="Find the stock that gives each level its target win rate.")
@click.argument("levels", nargs=-1, required=True, metavar="LEVEL...")
@click.option("--stock", metavar="SIZES", help="The sizes to try.  [default: 8-24]")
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
    "--out",
    metavar="DIR",
    help="Keep the table and its figures here. Only what has changed is played again.",
)
@request_options("rules", "draw", "deck", "seed")
@workers_option
@format_option(*FORMATS)
def command(levels: tuple[str, ...], output_format: str, **asked: Any) -> None:
    """Play each level with each size of stock, and find the size nearest a target win rate.

    LEVEL is a game, a game file, or a folder of them. JSON and CSV have a row for each level,
    player and stock. If a level cannot be played, the others still are, and it exits 2.

    \b
    Examples:
      golfsim balance levels/ --target 40% --out results/levels
      golfsim balance tripeaks --stock 12-18 --player tallest --format csv
    """
    from golfsim.studies.balancing.balance import balance

    found = balance(levels, **asked, progress=True, notify=print_note)
    if output_format in DATA_FORMATS:
        print_frame(found.table, output_format)
    else:
        print_display(found.display(), output_format)
    if asked["out"]:
        from golfsim.common.style import new_figure, save_figure
        from golfsim.studies.balancing.plot import draw_stocks

        out = user_path(asked["out"])
        save(out / "balance.csv", csv_text(found.table).encode())
        found.save_plot(out / "difficulty.png")
        save_figure(lambda: draw_stocks(new_figure(), found.table), out / "stocks.png")
        click.echo(f"balance.csv, difficulty.png and stocks.png are in {out}", err=True)
    if found.problems:
        raise click.exceptions.Exit(2)
