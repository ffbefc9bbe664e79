"""`golfsim replay`: one game, move by move, against perfect play."""

import json
from pathlib import Path
from typing import Any

import click

from golfsim.cli.board_options import board_options, board_or_number, print_notice
from golfsim.cli.options import draw_option, format_option, list_option, rules_option
from golfsim.errors import InputError


@click.command(short_help="Step through a player's game, marking the costly moves.")
@board_options
@click.option("--run", metavar="DIR", help="Take the deck, seed, players and rules from results.")
@list_option(
    "--player",
    "players",
    metavar="PLAYER",
    help="Who plays, with commas or repeats.  [default: tallest, or the run's]",
)
@rules_option("strict, or the run's")
@draw_option("any, or the run's")
@click.option("--boards", is_flag=True, help="Draw the position before every move.")
@format_option("text", "json")
def command(
    board: str | None,
    deal: str | None,
    players: list[str],
    boards: bool,
    output_format: str,
    **choices: Any,
) -> None:
    """Step through a player's game, marking each move that cost strokes against perfect play.

    BOARD is a deal's number, a file, or - for standard input. A number gives the very game that
    a run plays with the same deck and seed. JSON is one object, or a list for several games.

    \b
    Examples:
      golfsim replay --deck pysol --deal 10 --player tallest --rules wrap
      golfsim replay --run results/mine --deal 4711 --player random
    """
    if board and not board.isdecimal() and Path(board).is_dir():
        raise InputError(f"{board} is a folder. To replay a run's game: --run {board} --deal N.")
    chosen = board_or_number(board, deal, *map(choices.get, ("deck", "deals_file", "run")))

    from golfsim.deals.choice import parse_deal
    from golfsim.research.replays.replay import replay_each

    if choices.pop("game"):
        raise InputError("`replay` plays standard Golf. Leave out --game.")
    if isinstance(chosen, str):
        choices["deck"], chosen = parse_deal(chosen, choices["deck"], bool(choices["deals_file"]))

    games = replay_each(chosen, players, **choices, notify=print_notice)
    if output_format == "json":
        answers = [game.to_dict() for game in games]
        click.echo(json.dumps(answers if len(answers) > 1 else answers[0]))
    else:
        click.echo("\n\n".join(game.to_text(boards) for game in games))
