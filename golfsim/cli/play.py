"""`golfsim play`: the table, in a browser."""

from typing import Any

import click

from golfsim.cli.board_options import board_or_number
from golfsim.cli.options import request_options


@click.command("play", short_help="Play in your browser, with a coach.")
@click.argument("board", required=False, metavar="[DEAL or BOARD]")
@click.option("--deal", hidden=True)
@request_options("game", "rules", "draw", "deck")
@click.option(
    "--objective", metavar="GOAL", help="Coach for: win or strokes.  [default: your last, or win]"
)
@click.option("--out", metavar="DIR", help="Keep your games here.  [default: your data folder]")
@click.option("--weights", metavar="FILE", help="From `golfsim train`, for the coach to use.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="[default: any]"
)
@click.option("--no-browser", is_flag=True, help="Print the address, and do not open it.")
def command(
    board: str | None,
    deal: str | None,
    objective: str | None,
    out: str | None,
    weights: str | None,
    port: int,
    no_browser: bool,
    **asked: Any,
) -> None:
    """Play at a table in your browser, with hints, a review of each game, and your own record.

    It takes up the game that you last played, or deals a new one. Every move is saved as it is
    made, and only this machine can reach the table. Ctrl-C closes it.

    \b
    Examples:
      golfsim play
      golfsim play --game tripeaks --objective strokes
      golfsim play 18 --deck pysol --rules wrap
    """
    import threading
    import webbrowser

    from golfsim.table.server import listening, serve
    from golfsim.table.table import open_table

    def announce(address: str) -> None:
        click.echo(address)
        click.echo("Your table is at that address. Ctrl-C closes it.", err=True)
        if not no_browser:  # One that runs in the terminal would keep the server from starting.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    chosen = None
    if board is not None or deal is not None:
        chosen = board_or_number(board, deal, asked["deck"], game=asked["game"])
    with listening(port) as listener:
        serve(open_table(chosen, out, weights, objective, **asked), listener, announce)
