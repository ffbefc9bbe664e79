"""How a command is given a position: a board file, standard input or a numbered deal."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from golfsim.errors import InputError
from golfsim.text import decode, parse_count

if TYPE_CHECKING:
    from golfsim.game.position import Position

Command = Callable[..., Any]


def print_notice(notice: str) -> None:
    click.echo(f"Note: {notice}", err=True)


def deck_options(command: Command) -> Command:
    """`--deck` and `--seed`, each None if not given."""
    deck = "Whose numbered deals: golfsim or pysol.  [default: golfsim]"
    seed = "The seed of the golfsim deck, and of players' random choices.  [default: 0]"
    command = click.option("--seed", type=int, metavar="N", help=seed)(command)
    return click.option("--deck", metavar="DECK", help=deck)(command)


def board_options(command: Command) -> Command:
    """BOARD, `--deck`, `--seed` and `--deal`, to be passed on to `chosen_position`."""
    deal = click.option("--deal", metavar="N", help="A numbered deal, in place of BOARD.")
    return click.argument("board", required=False)(deal(deck_options(command)))


def chosen_position(
    board: str | None, deck: str | None, seed: int | None, deal: str | None
) -> "Position":
    """The position that `board_options` name. Notices go to standard error."""
    from golfsim.game.decks import Deck

    if board is None and deal is None:
        raise InputError("Give a board file, - for standard input, or a number with --deal N.")
    if board is None:
        return Deck(deck or "golfsim", seed or 0).position(parse_count(deal, "deal number"))
    if (deck, seed, deal) != (None, None, None):
        raise InputError("Give a board file or a numbered deal (--deal, --deck, --seed), not both.")
    return board_position(board)


def board_position(board: str) -> "Position":
    """The position in a file, or on standard input if `board` is "-"."""
    from pathlib import Path

    from golfsim.game.boards import MAX_BOARD_BYTES, parse_board, read_board

    if board.isdigit() and not Path(board).exists():
        raise InputError(f"There is no board file {board}. For that deal, write --deal {board}.")
    if board != "-":
        return read_board(board, notify=print_notice)
    data = click.get_binary_stream("stdin").read(MAX_BOARD_BYTES + 1)
    if len(data) > MAX_BOARD_BYTES:
        raise InputError(
            f"Standard input is too large: the limit for a board is {MAX_BOARD_BYTES:,} bytes."
        )
    return parse_board(decode(data, "Standard input"), notify=print_notice)
