"""Reading and writing boards. docs/boards.md describes the formats."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import starmap
from os import PathLike
from pathlib import Path

from golfsim.common.errors import InputError, located, quoted, unknown_name
from golfsim.common.files import read_text, user_path
from golfsim.common.notices import Notify, warn
from golfsim.game.boards.lines import sort_lines
from golfsim.game.boards.solvitaire import board_json, read_json_board
from golfsim.game.boards.tableau import read_text_board
from golfsim.game.boards.written import WrittenBoard, WrongShape
from golfsim.game.cards import Card
from golfsim.game.definitions import GameSpec, load_game
from golfsim.game.drawing import draw_text, faces, other_piles, slot_rows, spell_pile, waste_lines
from golfsim.game.games import GAMES, GOLF, Game
from golfsim.game.position import Position

MAX_BOARD_BYTES = 65_536
BOARD_FORMATS = ("text", "json", "screen")

_WORTH_TRYING = 5000  # Characters: more than the largest board has.
_COMMENT_OR_FENCE = re.compile(r"^[ \t]*(?://|#|```).*", re.MULTILINE)
_OTHER_PROGRAMS = {
    "a KPat save file": r"<kpat-game\b|<!DOCTYPE kpat>",
    "a board as Solvitaire prints it": r"(?m)^--- (?:Tableau Piles|Hole Card|Stock \| Waste) -{3}",
}


def read_board(
    path: str | PathLike[str], *, game: GameSpec = None, notify: Notify = warn
) -> Position:
    """The position in a board file: text as people and other solvers write it, or JSON.

    Whatever had to be assumed, such as which cards are already played, becomes a warning.

    >>> from golfsim.game.deals.decks import deal
    >>> _ = Path("board.txt").write_text(format_board(deal(7, game="tripeaks")))
    >>> read_board("board.txt", game="tripeaks") == deal(7, game="tripeaks")
    True
    """
    chosen, text = load_game(game), read_text(user_path(path), "board file", MAX_BOARD_BYTES)
    with located(Path(path)):
        return parse_board(text, game=chosen, notify=notify)


def parse_board(text: str, *, game: GameSpec = None, notify: Notify = warn) -> Position:
    """The position in some text, written as in a board file.

    >>> board = "Stock: 10 4 \\n Foundation: K \\n 9 5 \\n Empty columns: 2 3 4 5 6 7"
    >>> parse_board(board, notify=len).cards_left
    2
    """
    if not isinstance(text, str):
        raise InputError(f"Give a board's text, not {quoted(text)}. For a file, use `read_board`.")
    if len(text) > MAX_BOARD_BYTES:
        raise InputError(f"The text is too large: the limit for a board is {MAX_BOARD_BYTES:,}.")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    position, notices = read_position(text, load_game(game))
    for notice in notices:
        notify(notice)
    return position


def format_board(position: Position, format: str = "text") -> str:
    """A position as the text of a board file.

    black-hole-solver reads the format `text`, and Solvitaire `json`. Both need suits, so a card
    without one is given a suit that is free. `screen` is rows, as a person sees them.

    >>> from golfsim.game.deals.decks import deal
    >>> format_board(deal(10, deck="pysol")).splitlines()[1:3]
    ['Foundations: QS', '5S JH 3S QH KC']
    """
    if not isinstance(position, Position):
        kind = type(position).__name__
        raise InputError(f"Give one position, from `deal` or `read_board`, not a {kind}.")
    if format not in BOARD_FORMATS:
        raise unknown_name("board format", format, BOARD_FORMATS)
    if format == "screen":
        return draw_text(position) + "\n"
    position = _with_suits(position)
    if format == "json":
        return json.dumps(board_json(position)) + "\n"
    piles = list(starmap(spell_pile, other_piles(position, "Talon").items()))
    return "\n".join([*piles, *waste_lines(position, "Foundations"), *_tableau(position)]) + "\n"


def stored_board(text: str, game: Game) -> Position:
    """The position that `format_board` wrote, even if no play leads to it."""
    return _written(text, game).position()[0]


def read_position(text: str, game: Game, first_line: int = 1) -> tuple[Position, list[str]]:
    """The position in some text, and notices of what was assumed."""
    refuse_other_programs(text)
    try:
        board = _written(text, game, first_line)
        position, notices = board.position()
    except InputError as error:
        fits = dict(_games_that_fit(text, game)) if len(text) <= _WORTH_TRYING else {}
        names = [name for name, is_whole in fits.items() if is_whole]
        # Many games fit a board with cards missing, so that shows little unless the shape is wrong.
        if not names and isinstance(error, WrongShape) and game == GOLF:
            names = list(fits)
        games = " or ".join(f"--game {name}" for name in names[:4])
        hint = f" As it is, the board would fit {games}." if names else ""
        raise InputError(f"{error}{hint}") from None
    return position, notices + board.check_it_can_arise(position)


def refuse_other_programs(text: str) -> None:
    for name, pattern in _OTHER_PROGRAMS.items():
        if re.search(pattern, text):
            raise InputError(f"This is {name}. Type its cards as `golfsim deal 1` shows them.")


def _written(text: str, game: Game, first_line: int = 1) -> WrittenBoard:
    if (bare := _COMMENT_OR_FENCE.sub("", text)).lstrip().startswith("{"):
        return read_json_board(bare, game, first_line)
    return read_text_board(text, game, first_line)


def _games_that_fit(text: str, game: Game) -> Iterator[tuple[str, bool]]:
    """Each other game that reads the board, and whether the board then has its whole pack."""
    for name in [*GAMES, *_sizes(text, game)]:
        with suppress(InputError):
            if (other := load_game(name)) != game:
                position, _ = (board := _written(text, other)).position()
                if not board.is_turned:
                    yield other.name, len(position.cards) == other.dealt


def _sizes(text: str, game: Game) -> Iterator[str]:
    """The sizes that a board's lines suggest: as columns, or as rows under a heading."""
    with suppress(InputError):
        if _COMMENT_OR_FENCE.sub("", text).lstrip().startswith("{"):
            lengths, empty = list(map(len, _written(text, game).columns)), 0
        else:
            sheet = sort_lines(text, game)
            lines = [sheet.heading, *sheet.tableau] if sheet.heading else sheet.tableau
            lengths, empty = [len(line.words) for line in lines], len(sheet.empty)
        if lengths:
            yield f"{len(lengths) + empty}x{max(lengths)}"
            yield f"{lengths[0]}x{len(lengths) - 1}"


def _tableau(position: Position) -> list[str]:
    layout, places = position.game.layout, [" ".join(cards) for cards in faces(position)]
    if layout.overlaps:
        return [" ".join(places[slot] or "." for slot in row) for row in slot_rows(layout)]
    # black-hole-solver needs a blank line for an empty column, and reads no further than the
    # last. Editors drop blank lines, so they are listed too.
    empty = [str(number) for number, cards in enumerate(places, start=1) if not cards]
    return [*places, f"Empty columns: {' '.join(empty)}"] if empty else places


def _with_suits(position: Position) -> Position:
    if not position.is_known:  # A suit given here might be that of a card that is hidden.
        return position
    taken = Counter((*position.cards, *position.set_aside))
    free = list((Counter(position.game.pack) - taken).elements())

    def suited(card: Card) -> Card:
        if not card.suit and (same := [other for other in free if other.rank == card.rank]):
            card = same[0]
            free.remove(card)
        return card

    return replace(
        position,
        columns=tuple(tuple(map(suited, column)) for column in position.columns),
        waste=tuple(map(suited, position.waste)),
        foundation=suited(position.foundation),
        stock=tuple(map(suited, position.stock)),
        set_aside=tuple(map(suited, position.set_aside)),
    )
