"""A game at a real table, entered as it goes: the cards in sight, each move, and each new card."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TypeAlias

from golfsim.common.errors import InputError
from golfsim.game.cards import UNKNOWN, Card, named_card, not_a_card, split_words
from golfsim.game.games import Game
from golfsim.game.position import Position
from golfsim.game.rules import Variant

Event: TypeAlias = int | str
"""A move, or something entered: "AS at 19" names a card, and ". at 19" says that it has gone.

With no place, it is the first that has a blank. "stock 9" is the size of the stock, and
"played AS" a card that had gone before the game was joined.
"""

Slot: TypeAlias = tuple[int, int]
"""A place, and a level in it from the buried card up."""

GONE = "."
_EVENT = re.compile(r"(?:(stock|played) )?(\S+)(?: at (\d+))?")


def blank_board(game: Game) -> Position:
    return Position.from_deal([Card(UNKNOWN)] * len(game.pack), game)


def blanks(position: Position) -> list[Slot]:
    """The cards in sight that have no name yet, in the order that they are asked for.

    Those that were dealt face up come first, so that a gap in a row does not interrupt the row.
    """
    layout, places = position.game.layout, len(position.columns)
    found = [
        (place, level)
        for place, column in enumerate(position.columns)
        for level in range(position.face_down(place), len(column))
        if column[level].rank == UNKNOWN
    ]
    if found or not position.waits:
        return sorted(found, key=lambda x: layout.hides(x[0]) and bool(layout.covered_by[x[0]]))
    place = places + (position.foundation.rank != UNKNOWN)
    return [(place, len(position.pile(place)) - 1)]


def typed_cards(text: str) -> list[str]:
    """
    >>> typed_cards("k 10h . 5")
    ['K', 'TH', '.', '5']
    """
    words = split_words(text)
    wrong = [word.text for word in words if word.is_unknown or word.is_back]
    if wrong := wrong + re.findall(r"(?<!\w)-\d+", text):
        raise not_a_card(wrong[0])
    return [str(word.card or GONE) for word in words]


def naming_events(cards: Sequence[str], position: Position, variant: Variant) -> list[Event]:
    """Each card fills the next blank. A gap may take others with it: their own gaps are passed."""
    events: list[Event] = []
    queue: list[Slot] = []
    for card in cards:
        left = blanks(position)
        if not left:
            raise InputError(f"No card in sight is left for {card}. Check the line.")
        while queue and queue[0] not in left and card != GONE:
            del queue[0]
        queue = queue or list(left)
        if (slot := queue.pop(0)) in left:
            events.append(f"{card} at {slot[0]}")
            position = after_event(position, events[-1], variant)
    return events


def corrected(events: Sequence[Event], variant: Variant, slot: Slot, card: str) -> list[Event]:
    """The events, with another name for the card that now lies in a slot."""
    position = blank_board(variant.game)
    for index, event in enumerate(events):  # Each card carries its event's index, as its suit.
        position = after_event(position, event, variant, suit=str(index))
    origin = "".join(each.suit for each in position.pile(slot[0])[slot[1] :][:1])
    if not origin or card == GONE:
        raise InputError("Only a card that has a name can be given another.")
    changed = list(events)
    changed[int(origin)] = re.sub(r"^\S+", card, str(events[int(origin)]))
    return changed


def card_named_by(event: str) -> Card:
    return named_card(event.split()[0])


@lru_cache(maxsize=2**12)
def after_event(position: Position, event: Event, variant: Variant, suit: str = "") -> Position:
    if isinstance(event, int):
        if blanks(position):
            raise InputError("First say which card is marked with a question mark.")
        if event not in position.legal_moves(variant):
            raise InputError("That move cannot be made here.")
        return position.after_legal(event)
    if not (parts := _EVENT.fullmatch(event)):
        raise not_a_card(event)
    what, name, where = parts.groups()
    if what == "stock":
        return _within_the_pack(replace(position, stock=(Card(UNKNOWN),) * min(int(name), 999)))
    if what == "played":
        discards = (*position.discards, _new_card(position, name))
        return _within_the_pack(replace(position, discards=discards))
    slots = [slot for slot in blanks(position) if where in (None, str(slot[0]))]
    if not slots:
        raise InputError("Every card in sight has its name. Now make the move that you made.")
    place, level = min(slots)
    if name == GONE:
        return _without(position, place, level)
    card = _new_card(position, name)
    card = card._replace(suit=suit or card.suit)
    if place >= len(position.columns):
        return position.turned(card)
    columns = list(position.columns)
    columns[place] = (*columns[place][:level], card, *columns[place][level + 1 :])
    return replace(position, columns=tuple(columns))


def _new_card(position: Position, name: str) -> Card:
    card = named_card(name)
    if card.suit and (*position.cards, *position.discards).count(card) >= position.game.decks:
        raise InputError(
            f"{card} has been entered already. Check it, or click that one to mend it."
        )
    return card


def _within_the_pack(position: Position) -> Position:
    if len(position.discards) > (gone := position.game.dealt - len(position.cards)):
        raise InputError(
            f"By the layout and the stock, the cards played number {gone}. Before naming more, "
            "mark those that have gone, and set the size of the stock."
        )
    return position


def _without(position: Position, place: int, level: int) -> Position:
    """A card has gone, and so have all that lay on it."""
    if place >= len(position.columns) or position.game.pairs:
        raise InputError("That card cannot have gone. Say which it is.")
    beneath = position.game.layout.beneath
    columns = (
        column[:level] if at == place else () if place in beneath[at] else column
        for at, column in enumerate(position.columns)
    )
    return replace(position, columns=tuple(columns))
