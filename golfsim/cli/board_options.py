"""How a command is given a position: a board file, standard input or a numbered deal."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from golfsim.cli.options import Command, request_options
from golfsim.cli.tables import print_note
from golfsim.common.errors import InputError
from golfsim.common.files import decode

if TYPE_CHECKING:
    from golfsim.game.position import Position


_NUMBERS = re.compile(r"(?:#|#?ms)?\d(?:[\d\s,;_.–-]|[kmbl]\b|e\d)*", re.IGNORECASE)


def board_options(command: Command) -> Command:
    """BOARD, its game, and the options that name a numbered deal. Each is None if not given."""
    deal = "A numbered deal, in place of BOARD. PySolFC's '#123' and ms123 also work."
    command = request_options("game", "deck", "seed", "deals_file")(command)
    command = click.option("--deal", metavar="N", help=deal)(command)
    return click.argument("board", required=False)(command)


def board_or_number(
    board: str | None, deal: str | None, *deck_choices: object, game: str | None = None
) -> "Position | str":
    """The position in BOARD, or the deal's number as typed, which may stand in place of BOARD."""
    if board and deal is None and _NUMBERS.fullmatch(board) and not _is_file(board):
        board, deal = None, board
    if board is None:
        if deal is None:
            raise InputError("Give a board file, - for standard input, or a number with --deal N.")
        return deal
    if any(choice is not None for choice in (deal, *deck_choices)):
        raise InputError("Give a board file or a numbered deal (--deal, --deck...), not both.")
    return _read(board, game)


def chosen_position(
    board: str | None,
    deck: str | None,
    seed: str | None,
    deal: str | None,
    deals_file: str | None,
    game: str | None,
) -> "Position":
    """The position that `board_options` name. Notices go to standard error."""
    chosen = board_or_number(board, deal, deck, seed, deals_file, game=game)
    if not isinstance(chosen, str):
        return chosen
    from golfsim.runner.request import Request

    asked = {"game": game, "deck": deck, "seed": seed, "deals_file": deals_file}
    return Request.of_one(chosen, print_note, **asked).position


def _is_file(name: str) -> bool:
    # A long choice of deals is too long a name for the system to look up.
    return len(name) < 200 and Path(name).exists()


def _read(board: str, game: str | None) -> "Position":
    """The position in a file, or on standard input if `board` is "-"."""
    from golfsim.game.boards.formats import MAX_BOARD_BYTES, parse_board, read_board

    if board != "-":
        return read_board(board, game=game, notify=print_note)
    data = sys.stdin.buffer.read(MAX_BOARD_BYTES + 1)
    if len(data) > MAX_BOARD_BYTES:
        raise InputError(
            f"Standard input is too large: the limit for a board is {MAX_BOARD_BYTES:,} bytes."
        )
    return parse_board(decode(data, "Standard input"), game=game, notify=print_note)
