"""Boards in Solvitaire's JSON, whose last stock card is drawn first."""

import json
import re
from typing import Any

from golfsim.boards.spelling import clean, quoted, split_words
from golfsim.boards.written import PILE_BY_NAME, WrittenBoard, WrittenCard, written_cards
from golfsim.errors import InputError
from golfsim.game.cards import Card
from golfsim.game.position import Position

_COLUMN_KEYS = ("tableau piles", "tableau", "columns")
_STRING_OR_NUMBER = re.compile(r'"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*')


def board_json(position: Position) -> dict[str, Any]:
    """A position as Solvitaire reads it. A stock of unknown order goes under "unseen"."""
    stock = [_spelling(card) for card in position.stock]
    return {
        "tableau piles": [[_spelling(card) for card in column] for column in position.columns],
        "hole": _spelling(position.foundation),
        **({"stock": stock[::-1]} if position.stock_order_known else {"unseen": stock}),
    }


def read_board_json(text: str) -> WrittenBoard:
    board = WrittenBoard()
    for key, value in _parse(text):
        line, name = _untag(key)
        name = re.sub(r"[\s_-]+", " ", name.strip().lower())
        pile = PILE_BY_NAME.get(name)
        if (name in _COLUMN_KEYS and board.columns) or (pile in board.piles and value):
            raise InputError(f"Line {line}: the key {quoted(name)} repeats a pile. Keep one.")
        if name in _COLUMN_KEYS and isinstance(value, list):
            board.columns = [_pile(column, line) for column in value]
        elif pile and value is not None and (value or pile != "foundation"):
            board.piles.setdefault(pile, _pile(value, line)[:: -1 if pile == "stock" else 1])
        elif value and isinstance(value, list):
            raise InputError(
                f"Line {line}: the key {quoted(name)} is not a pile of Golf. "
                'Use "tableau piles", "hole" and "stock".'
            )
    if not board.columns:
        raise InputError('The board has no columns. List all seven under "tableau piles".')
    return board


def _spelling(card: Card) -> str:
    return str(card).replace("T", "10")


def _parse(text: str) -> tuple[tuple[str, Any], ...]:
    """The pairs of a JSON object, with each string and number made a string "LINE:TEXT"."""

    def tag(match: re.Match[str]) -> str:
        line = text.count("\n", 0, match.start()) + 1
        return json.dumps(f"{line}:{json.loads(match[0])}")

    try:
        json.loads(text)
        return json.loads(_STRING_OR_NUMBER.sub(tag, text), object_pairs_hook=tuple)
    except json.JSONDecodeError as error:
        where = f"Line {error.lineno}, character {error.colno}"
        raise InputError(f"{where}: this is not valid JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise InputError("This JSON is not a board: it holds more than lists of cards.") from None


def _untag(tagged: str) -> tuple[int, str]:
    line, text = tagged.split(":", 1)
    return int(line), text


def _pile(value: Any, key_line: int) -> list[WrittenCard]:
    cards = []
    for item in value if isinstance(value, list) else [value]:
        if not isinstance(item, str):
            raise InputError(f'Line {key_line}: a pile is a list of cards, like ["5S", "10H"].')
        line, text = _untag(item)
        cards += written_cards(split_words(clean(text)), line)
    return cards
