"""Boards in Solvitaire's JSON, whose last stock card is drawn first."""

import json
import re
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from golfsim.common.errors import InputError, quoted
from golfsim.game.boards.lines import CardLine, read_stock
from golfsim.game.boards.notes import Note, read_notes
from golfsim.game.boards.written import PILE_BY_NAME, WrittenBoard
from golfsim.game.cards import Card, WrittenCard, backs_as_cards, card_or_gap, clean, split_words
from golfsim.game.drawing import NOTHING_TAKEN, ONE_CARD, other_piles, waste_lines
from golfsim.game.games import Game
from golfsim.game.position import Position

_COLUMN_KEYS = ("tableau piles", "tableau", "columns")
_STRING_OR_NUMBER = re.compile(r'"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*')


def board_json(position: Position) -> dict[str, Any]:
    """A position as Solvitaire reads it. A stock of unknown order goes under "unseen"."""
    board: dict[str, Any] = {"tableau piles": list(map(_spelt, position.columns))}
    waste, number = _spelt(position.pile(len(position.columns))), position.pass_number
    if position.game.pairs:
        is_idle = NOTHING_TAKEN in waste_lines(position)[-1]
        board |= {"waste": waste, "pass": f"{number} {NOTHING_TAKEN}" if is_idle else number}
    else:
        board["hole"] = waste[-1] if waste else None
    for label, cards in other_piles(position).items():
        board[label.lower()] = _spelt(cards[::-1] if label == "Stock" else cards)
    return board


def read_json_board(text: str, game: Game, first_line: int = 1) -> WrittenBoard:
    board, stock, notes, pairs = WrittenBoard(game), None, [], _parse(text, first_line)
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
            board.columns = [_pile(column, line, game.layout.face_down) for column in value]
        elif pile == "stock" and value is not None:
            stock = stock or _items(value, line)
        elif pile and not is_known and (value is not None or pile == "foundation"):
            board.piles[pile] = _pile(value or [], line)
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


def _parse(text: str, first_line: int) -> tuple[tuple[str, Any], ...]:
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


def _items(value: Any, key_line: int) -> list[CardLine]:
    """Each item of a list is a card. A number that stands alone may be a count."""
    is_list, items = isinstance(value, list), []
    for item in value if is_list else [value]:
        if not isinstance(item, str):
            raise InputError(f'Line {key_line}: a pile is a list of cards, like ["5S", "10H"].')
        line, text = _untag(item)
        words = split_words(text if text.startswith("#") else clean(text))
        items.append(CardLine(line, text, words, ONE_CARD if is_list else ""))
    return items


def _pile(value: Any, key_line: int, is_face_down: bool = False) -> list[WrittenCard]:
    items = _items(value, key_line)
    if is_face_down:
        items = [replace(item, words=backs_as_cards(item.words)) for item in items]
    for item, above in zip_longest(items, items[1:]):
        for word in item.words:
            if word.is_gap and (word.is_back or (above and above.cards)):
                raise card_or_gap(word, item.number)
    return [card for item in items for card in item.cards]
