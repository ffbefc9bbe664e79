"""`golfsim replay`: one game, move by move, in hindsight or by its odds."""

import os
from typing import Any

import click

from golfsim.cli.board_options import board_options, board_or_number
from golfsim.cli.options import (
    format_option,
    list_option,
    objective_option,
    request_options,
    run_plugins_option,
)
from golfsim.cli.tables import print_answers, print_note
from golfsim.common.errors import InputError


@click.command(short_help="Step through a game, a player's or your own, and weigh each move.")
@board_options
@list_option(
    "--player",
    "players",
    metavar="PLAYER",
    help="Who plays, with commas or repeats.  [default: tallest, or the run's]",
)
@click.option(
    "--moves",
    metavar="MOVES",
    help='Your game, or its file: columns or slots, cards, and d to draw, like "3 5 d 7H".',
)
@click.option(
    "--fair",
    is_flag=True,
    help="Weigh each move by its odds, from what could be seen.",
)
@objective_option
@click.option(
    "--weights",
    metavar="FILE",
    help="With --fair, judge by these, from `train`, in a game that expert has not learned.",
)
@request_options("rules", "draw", rules="the game's own, or the run's", draw="any, or the run's")
@click.option(
    "--run", metavar="DIR", help="Take the game, deck, seed, players and rules from results."
)
@run_plugins_option
@click.option("--boards", is_flag=True, help="Draw the position before every move.")
@format_option("text", "json")
def command(
    board: str | None,
    deal: str | None,
    players: list[str] | None,
    boards: bool,
    output_format: str,
    **choices: Any,
) -> None:
    """Step through a game. See where it parted from perfect play, which sees every card; or, with
    --fair, which moves were poor bets, and how much of the result was luck.

    BOARD is a deal's number, a board's file or one from `golfsim history`, or - for standard
    input. A number gives the very game that a run plays with the same deck and seed. JSON is one
    object, or a list for several games.

    \b
    Examples:
      golfsim replay --deck pysol --deal 18 --player tallest --fair
      golfsim replay board.txt --moves "3 5 d d 1" --fair --objective strokes
      golfsim replay --run results/mine --deal 4711 --player random
    """
    if board and not board.isdecimal() and os.path.isdir(board):  # noqa: PTH112  Never raises.
        raise InputError(f"{board} is a folder. To replay a run's game: --run {board} --deal N.")
    numbered = map(choices.get, ("deck", "deals_file", "run"))

    from golfsim.results.played import is_played_file

    is_played = board and is_played_file(board)
    chosen = (
        str(board) if is_played else board_or_number(board, deal, *numbered, game=choices["game"])
    )

    from golfsim.studies.replays.replay import replay_each

    replays = replay_each(chosen, players or (), **choices, notify=print_note, show_progress=True)
    if output_format == "json":
        print_answers([each.to_dict() for each in replays])
    else:
        click.echo("\n\n".join(each.to_text(boards) for each in replays))
