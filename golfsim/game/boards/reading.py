"""Choosing a board's reader, and finding the game that a board of the wrong shape would fit."""

import re
from collections.abc import Iterator
from contextlib import suppress

from golfsim.common.errors import InputError
from golfsim.game.boards.lines import sort_lines
from golfsim.game.boards.passes import in_its_pass, without_pass_line
from golfsim.game.boards.plain import read_board_text
from golfsim.game.boards.solvitaire import read_board_json
from golfsim.game.boards.written import WrittenBoard, WrongShape
from golfsim.game.definitions import load_game
from golfsim.game.games import GAMES, GOLF, Game
from golfsim.game.position import Position

_WORTH_TRYING = 5000  # Characters: more than the largest board has.
_COMMENT_OR_FENCE = re.compile(r"^[ \t]*(?://|#|```).*", re.MULTILINE)
_OTHER_PROGRAMS = {
    r"<kpat-game\b|<!DOCTYPE kpat>": (
        "This is a KPat save file, which golfsim does not read. Type the cards as `golfsim deal 1` "
        "shows them."
    ),
    r"(?m)^--- (?:Tableau Piles|Hole Card|Stock \| Waste) -{3}": (
        "This is a board as Solvitaire prints it, which golfsim does not read. Give the deal's "
        "JSON file, or type the cards as `golfsim deal 1` shows them."
    ),
}


def read_position(text: str, game: Game, first_line: int = 1) -> tuple[Position, list[str]]:
    """The position in some text, and notices of what was assumed."""
    if not text.strip():
        raise InputError("The board is empty. Run `golfsim deal 1` to see what one looks like.")
    refuse_other_programs(text)
    try:
        position, notices = _written(text, game, first_line).position()
    except InputError as error:
        fits = dict(_games_that_fit(text, game)) if len(text) <= _WORTH_TRYING else {}
        names = [name for name, is_whole in fits.items() if is_whole]
        # Many games fit a board with cards missing, so that shows little unless the shape is wrong.
        if not names and isinstance(error, WrongShape) and game == GOLF:
            names = list(fits)
        if names:
            games = " or ".join(f"--game {name}" for name in names[:3])
            raise InputError(f"{error} As it is, the board would fit {games}.") from None
        raise
    if not game.pairs:
        return position, notices
    position, more = in_its_pass(position, text)
    return position, notices + more


def refuse_other_programs(text: str) -> None:
    for pattern, message in _OTHER_PROGRAMS.items():
        if re.search(pattern, text):
            raise InputError(message)


def _written(text: str, game: Game, first_line: int = 1) -> WrittenBoard:
    bare = _COMMENT_OR_FENCE.sub("", text)
    if bare.lstrip().startswith("{"):
        return read_board_json(bare, game, first_line)
    return read_board_text(without_pass_line(text) if game.pairs else text, game, first_line)


def _games_that_fit(text: str, game: Game) -> Iterator[tuple[str, bool]]:
    """Each other game that reads the board, and whether the board then has its whole pack."""
    for name in [*GAMES, *_sizes(text, game)]:
        with suppress(InputError):
            if (other := load_game(name)) != game and bool(other.pairs) <= bool(game.pairs):
                board = _written(text, other)
                position, _ = board.position()
                if not board.notices:  # Or else its columns were taken for rows.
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
