"""Reading and writing boards. docs/boards.md describes the formats."""

import json
import re
from dataclasses import replace
from os import PathLike
from pathlib import Path

from golfsim.boards.lines import read_board_text
from golfsim.boards.solvitaire import board_json, read_board_json
from golfsim.errors import InputError, Notify, unknown_name, warn
from golfsim.files import read_text
from golfsim.game.cards import PACK, Card
from golfsim.game.drawing import draw_text, spell, stock_line
from golfsim.game.position import Position

MAX_BOARD_BYTES = 65_536
BOARD_FORMATS = ("text", "json", "screen")

_COMMENT_OR_FENCE = re.compile(r"^[ \t]*(?://|#|```).*", re.MULTILINE)


def read_board(path: str | PathLike[str], *, notify: Notify = warn) -> Position:
    """The position in a board file: text as people and other solvers write it, or JSON.

    Whatever had to be assumed, such as which cards are already played, becomes a warning.

    >>> from golfsim.deals.decks import deal
    >>> _ = Path("board.txt").write_text(format_board(deal(7)))
    >>> read_board("board.txt") == deal(7)
    True
    """
    text = read_text(Path(path).expanduser(), "board file", MAX_BOARD_BYTES)
    try:
        position, notices = _read(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    for notice in notices:
        notify(notice)
    return position


def parse_board(text: str, *, notify: Notify = warn) -> Position:
    """The position in some text, written as in a board file.

    >>> board = "Stock: 10 4 \\n Foundation: K \\n 9 5 \\n Empty columns: 2 3 4 5 6 7"
    >>> parse_board(board, notify=len).cards_left
    2
    """
    if len(text) > MAX_BOARD_BYTES:
        raise InputError(f"The text is too large: the limit for a board is {MAX_BOARD_BYTES:,}.")
    position, notices = _read(text.replace("\r\n", "\n").replace("\r", "\n"))
    for notice in notices:
        notify(notice)
    return position


def _read(text: str) -> tuple[Position, list[str]]:
    text = text.removeprefix("\ufeff")
    if not text.strip():
        raise InputError("The board is empty. Run `golfsim deal 1` to see what one looks like.")
    bare = _COMMENT_OR_FENCE.sub("", text)
    board = read_board_json(bare) if bare.lstrip().startswith("{") else read_board_text(text)
    return board.position()


def format_board(position: Position, format: str = "text") -> str:
    """A position as the text of a board file.

    black-hole-solver reads the format `text`, and Solvitaire `json`. Both need suits, so a card
    without one is given a suit that is free. `screen` is rows, as a person sees them.

    >>> from golfsim.deals.decks import deal
    >>> format_board(deal(10, deck="pysol")).splitlines()[1:3]
    ['Foundations: QS', '5S JH 3S QH KC']
    """
    if format not in BOARD_FORMATS:
        raise unknown_name("board format", format, BOARD_FORMATS)
    if format == "screen":
        return draw_text(position) + "\n"
    position = _with_suits(position)
    if format == "json":
        return json.dumps(board_json(position)) + "\n"
    lines = [stock_line(position, "Talon"), f"Foundations: {position.foundation}"]
    lines += map(spell, position.columns)
    # black-hole-solver needs a blank line for an empty column, and reads no further than the
    # seventh. Editors drop blank lines, so they are listed too.
    if empty := [str(n) for n, column in enumerate(position.columns, start=1) if not column]:
        lines.append(f"Empty columns: {' '.join(empty)}")
    return "\n".join(lines) + "\n"


def _with_suits(position: Position) -> Position:
    free = [card for card in PACK if card not in position.cards]

    def suited(card: Card) -> Card:
        if not card.suit:
            card = next(other for other in free if other.rank == card.rank)
            free.remove(card)
        return card

    return replace(
        position,
        columns=tuple(tuple(map(suited, column)) for column in position.columns),
        foundation=suited(position.foundation),
        stock=tuple(map(suited, position.stock)),
    )
