"""Reading and writing boards, as text or as JSON. docs/boards.md describes the formats."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from os import PathLike
from pathlib import Path
from typing import Any

from golfsim.common.errors import InputError, located, quoted, unknown_name
from golfsim.common.files import read_text, user_path
from golfsim.common.notices import Notify, warn
from golfsim.game.boards.lines import CardLine, read_stock, sort_lines
from golfsim.game.boards.notes import Note, read_notes
from golfsim.game.boards.tableau import read_text_board
from golfsim.game.boards.written import PILE_BY_NAME, WrittenBoard, WrongShape
from golfsim.game.cards import Card, WrittenCard, backs_as_cards, card_or_gap, clean, split_words
from golfsim.game.definitions import GameSpec, load_game
from golfsim.game.drawing import ONE_CARD, draw_text, other_piles, pass_of, solver_text
from golfsim.game.games import GAMES, GOLF, Game
from golfsim.game.position import Position

MAX_BOARD_BYTES = 65_536
BOARD_FORMATS = ("text", "json", "screen")

_WORTH_TRYING = 5000  # Characters: more than the largest board has.
_COMMENT_OR_FENCE = re.compile(r"^[ \t]*(?://|#|```).*", re.MULTILINE)
_COLUMN_KEYS = ("tableau piles", "tableau", "columns")
_STRING_OR_NUMBER = re.compile(r'"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*')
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
    return (json.dumps(board_json(position)) if format == "json" else solver_text(position)) + "\n"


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
        raise InputError(f"{error}{_games_that_fit(text, game, error)}") from None
    return position, notices + board.check_it_can_arise(position)


def refuse_other_programs(text: str) -> None:
    for name, pattern in _OTHER_PROGRAMS.items():
        if re.search(pattern, text):
            raise InputError(f"This is {name}. Type its cards as `golfsim deal 1` shows them.")


def _written(text: str, game: Game, first_line: int = 1) -> WrittenBoard:
    if (bare := _COMMENT_OR_FENCE.sub("", text)).lstrip().startswith("{"):
        return _read_json(bare, game, first_line)
    return read_text_board(text, game, first_line)


def _games_that_fit(text: str, game: Game, error: InputError) -> str:
    """A sentence that names other games which read the board, if there are any."""
    is_whole = {}  # For each, whether the board then has its whole pack.
    for name in [*GAMES, *_sizes(text, game)] if len(text) <= _WORTH_TRYING else ():
        with suppress(InputError):
            board = _written(text, other := load_game(name))
            if other != game and board.read_as != "rows":
                is_whole[other.name] = len(board.position()[0].cards) == other.dealt
    names = [name for name in is_whole if is_whole[name]]
    # Many games fit a board with cards missing, so that shows little unless the shape is wrong.
    if not names and isinstance(error, WrongShape) and game == GOLF:
        names = list(is_whole)
    games = " or ".join(f"--game {name}" for name in names[:4])
    return f" As it is, the board would fit {games}." if names else ""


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


def _with_suits(position: Position) -> Position:
    if not position.is_known:  # A suit given here might be that of a card that is hidden.
        return position
    free = Counter(position.game.pack) - Counter((*position.cards, *position.set_aside))

    def suited(card: Card) -> Card:
        if not card.suit:
            card = next((other for other in +free if other.rank == card.rank), card)
            free[card] -= 1
        return card

    return replace(
        position,
        columns=tuple(tuple(map(suited, column)) for column in position.columns),
        waste=tuple(map(suited, position.waste)),
        foundation=suited(position.foundation),
        stock=tuple(map(suited, position.stock)),
        set_aside=tuple(map(suited, position.set_aside)),
    )


def board_json(position: Position) -> dict[str, Any]:
    """A position as Solvitaire reads it: the last card of the stock is drawn first."""
    board: dict[str, Any] = {"tableau piles": list(map(_spelt, position.columns))}
    waste = _spelt(position.pile(len(position.columns)))
    if position.game.pairs:
        board |= {"waste": waste, "pass": pass_of(position)}
    else:
        board["hole"] = waste[-1] if waste else None
    for label, cards in other_piles(position).items():
        board[label.lower()] = _spelt(cards[::-1] if label == "Stock" else cards)
    return board


def _read_json(text: str, game: Game, first_line: int = 1) -> WrittenBoard:
    board, stock, notes, pairs = WrittenBoard(game), None, [], _json_pairs(text, first_line)
    has_waste = game.pairs and any(key.lower().endswith(":waste") for key, _ in pairs)
    for key, value in pairs:
        line, name = _untag(key)
        name = re.sub(r"[\s_-]+", " ", name.strip().lower())
        is_taken = has_waste and name.startswith(("foundation", "discard"))
        pile = "played" if is_taken else PILE_BY_NAME.get(name)
        is_known = board.piles.get(pile or "") or (pile == "stock" and stock is not None)
        if (name in _COLUMN_KEYS and board.columns) or (is_known and value):
            raise InputError(f"Line {line}: the key {quoted(name)} repeats a pile. Keep one.")
        if name in _COLUMN_KEYS and isinstance(value, list):
            board.columns = [_json_pile(column, line, game.layout.face_down) for column in value]
        elif pile == "stock" and value is not None:
            stock = stock or _json_items(value, line)
        elif pile and not is_known and (value is not None or pile == "foundation"):
            board.piles[pile] = _json_pile(value or [], line)
        elif not pile and value and isinstance(value, list):
            raise InputError(
                f"Line {line}: the key {quoted(name)} is not a pile of {game}. "
                'Use "tableau piles", "hole" and "stock".'
            )
        elif not pile and isinstance(value, str):
            notes.append(Note(line, f"{name}: {_untag(value)[1]}", is_title=True))
    if not board.columns:
        raise InputError('The board has no columns. List them all under "tableau piles".')
    if stock is not None:
        read_stock(board, stock or [CardLine(first_line, "", [])])
        board.piles.get("stock", []).reverse()
    read_notes(board, notes)
    return board


def _spelt(cards: tuple[Card, ...]) -> list[str]:
    return [str(card).replace("T", "10") for card in cards]


def _json_pairs(text: str, first_line: int) -> tuple[tuple[str, Any], ...]:
    """The pairs of a JSON object, with each string and number made a string "LINE:TEXT"."""

    def tag(match: re.Match[str]) -> str:
        line = text.count("\n", 0, match.start()) + first_line
        return json.dumps(f"{line}:{json.loads(match[0])}")

    try:
        json.loads(text)
        return json.loads(_STRING_OR_NUMBER.sub(tag, text), object_pairs_hook=tuple)
    except json.JSONDecodeError as error:
        where = f"Line {error.lineno + first_line - 1}, character {error.colno}"
        raise InputError(f"{where}: this is not valid JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise InputError("This JSON is not a board: it holds more than lists of cards.") from None


def _untag(tagged: str) -> tuple[int, str]:
    line, text = tagged.split(":", 1)
    return int(line), text


def _json_items(value: Any, key_line: int) -> list[CardLine]:
    """Each item of a list is a card. A number that stands alone may be a count."""
    is_list, items = isinstance(value, list), []
    for item in value if is_list else [value]:
        if not isinstance(item, str):
            raise InputError(f'Line {key_line}: a pile is a list of cards, like ["5S", "10H"].')
        line, text = _untag(item)
        words = split_words(text if text.startswith("#") else clean(text))
        items.append(CardLine(line, text, words, ONE_CARD if is_list else ""))
    return items


def _json_pile(value: Any, key_line: int, is_face_down: bool = False) -> list[WrittenCard]:
    items = _json_items(value, key_line)
    if is_face_down:
        items = [replace(item, words=backs_as_cards(item.words)) for item in items]
    for item, above in zip_longest(items, items[1:]):
        for word in item.words:
            if word.is_gap and (word.is_back or (above and above.cards)):
                raise card_or_gap(word, item.number)
    return [card for item in items for card in item.cards]
