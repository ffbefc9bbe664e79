"""A game at a real table, entered as it goes: the cards in sight, each move, and each new card."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import TypeAlias

from golfsim.common.errors import InputError, quoted
from golfsim.game.cards import SPELLING_HELP, UNKNOWN, Card, split_words
from golfsim.game.games import Game
from golfsim.game.position import Position
from golfsim.game.rules import Variant

Event: TypeAlias = int | str
"""A move; the card that is asked for, or `GONE`; or the size of the stock, as "stock 9"."""

GONE = "."
_STOCK = re.compile(r"stock (\d{1,3})")


def blank_board(game: Game) -> Position:
    return Position.from_deal([Card(UNKNOWN)] * len(game.pack), game)


def asked_for(position: Position) -> tuple[int, int] | None:
    """The place and level of the first card that is in sight and has no name yet."""
    for place, column in enumerate(position.columns):
        for level in range(position.face_down(place), len(column)):
            if column[level].rank == UNKNOWN:
                return place, level
    if not position.waits:
        return None
    place = len(position.columns) + (position.foundation.rank != UNKNOWN)
    return place, len(position.pile(place)) - 1


def typed_events(text: str) -> list[Event]:
    """
    >>> typed_events("k 10h . 5")
    ['K', 'TH', '.', '5']
    """
    words = split_words(text)
    for word in (word for word in words if not (word.card or word.is_gap) or word.is_back):
        raise InputError(f"{quoted(word.text)} is not a card. {SPELLING_HELP}")
    return [str(word.card or GONE) for word in words]


@lru_cache(maxsize=2**12)
def after_event(position: Position, event: Event, variant: Variant) -> Position:
    blank = asked_for(position)
    if isinstance(event, int):
        if blank:
            raise InputError("First say which card is marked with a question mark.")
        return position.after(event, variant)
    if size := _STOCK.fullmatch(event):
        return replace(position, stock=(Card(UNKNOWN),) * int(size[1]))
    if blank is None:
        raise InputError("Every card in sight has its name. Now make the move that you made.")
    place, level = blank
    if event == GONE:
        return _without(position, place, level)
    (card,) = (word.card for word in split_words(event) if word.card)
    if card.suit and (*position.cards, *position.discards).count(card) >= position.game.decks:
        raise InputError(f"{card} has been entered already. Check the card, or undo.")
    if place >= len(position.columns):
        return position.turned(card)
    columns = list(position.columns)
    columns[place] = (*columns[place][:level], card, *columns[place][level + 1 :])
    return replace(position, columns=tuple(columns))


def _without(position: Position, place: int, level: int) -> Position:
    """A card has gone, and so have all that lay on it."""
    if place >= len(position.columns) or position.game.pairs or position.discards:
        raise InputError("That card cannot have gone. Say which it is.")
    beneath = position.game.layout.beneath
    columns = (
        column[:level] if at == place else () if place in beneath[at] else column
        for at, column in enumerate(position.columns)
    )
    return replace(position, columns=tuple(columns))
