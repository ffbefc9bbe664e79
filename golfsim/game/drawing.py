"""Pictures of a position, for terminals and notebooks."""

import textwrap
from collections.abc import Iterable
from typing import Protocol

from golfsim.game.cards import RANK_LETTERS, SUITS, Card
from golfsim.game.games import Game
from golfsim.game.layout_drawing import SCREEN_WIDTH, draw_places, face_html, places_html

SUIT_SYMBOLS = dict(zip(SUITS, "♣♦♥♠", strict=True))
ONE_CARD = "(one card)"
"""After a stock of one card with no suit, this tells it from a count."""

_RED_SUITS = ("D", "H")


class Piles(Protocol):
    """What a picture needs of a `Position`, which draws itself with this module."""

    @property
    def columns(self) -> tuple[tuple[Card, ...], ...]: ...
    @property
    def foundation(self) -> Card: ...
    @property
    def stock(self) -> tuple[Card, ...]: ...
    @property
    def stock_order_known(self) -> bool: ...
    @property
    def game(self) -> Game: ...
    @property
    def set_aside(self) -> tuple[Card, ...]: ...
    def face_down(self, place: int) -> int: ...
    def is_covered(self, place: int) -> bool: ...


def spell(cards: Iterable[Card]) -> str:
    return " ".join(map(str, cards))


def faces(position: Piles) -> list[list[str]]:
    """The cards of each place. One that lies face down is written <5S>, as PySolFC does."""
    return [
        [f"<{card}>" if n < position.face_down(place) else str(card) for n, card in enumerate(pile)]
        for place, pile in enumerate(position.columns)
    ]


def other_piles(position: Piles, stock_label: str = "Stock") -> dict[str, tuple[Card, ...]]:
    """The stock and the cards set aside, by their labels, if the game has them."""
    game, piles = position.game, {}
    if game.stock or position.stock:
        piles[stock_label if position.stock_order_known else "Unseen"] = position.stock
    if game.dealt < len(game.pack):
        piles["Set aside"] = position.set_aside
    return piles


def draw_text(position: Piles) -> str:
    """A position as on screen, with the exposed cards lowest. It reads back as a board.

    >>> from golfsim import Position
    >>> print(draw_text(Position.from_ranks([[9, 5], [], [1], [], [], [], []], 13, [10, 4])))
     1   2   3   4   5   6   7
     9   .   A   .   .   .   .
     5   .   .   .   .   .   .
    Foundation: K
    Stock: T 4
    """
    lines = [draw_places(position.game.layout, faces(position))]
    lines.append(f"Foundation: {position.foundation}")
    for label, cards in other_piles(position).items():
        text = spell(cards) + f" {ONE_CARD}" * (label == "Stock" and spell(cards).isdigit())
        indent = " " * len(f"{label}: ")
        lines.append(textwrap.fill(f"{label}: {text}", SCREEN_WIDTH, subsequent_indent=indent))
    return "\n".join(lines)


def card_html(card: Card, faded: bool = False, face_down: bool = False) -> str:
    """One card. It has its own background under any theme, so that the suits keep their colours."""
    face = RANK_LETTERS[card.rank].replace("T", "10") + SUIT_SYMBOLS.get(card.suit, card.suit)
    return face_html(face, faded, face_down, is_red=card.suit in _RED_SUITS)


def draw_html(position: Piles) -> str:
    """A position for a notebook. Covered cards are grey, and face-down ones blue."""
    places = [
        [
            card_html(card, n < len(pile) or position.is_covered(at), n <= position.face_down(at))
            for n, card in enumerate(pile, start=1)
        ]
        for at, pile in enumerate(position.columns)
    ]
    piles = {"Foundation": card_html(position.foundation)}
    for label, cards in other_piles(position, "Stock, next card first").items():
        label = label.replace("Unseen", "Unseen, in no order")
        piles[label] = "".join(card_html(card, faded=True) for card in cards) or "empty"
    key = "<div><small>Blue cards lie face down.</small></div>" * position.game.layout.face_down
    return (
        f'<div style="font-family:sans-serif">{places_html(position.game.layout, places)}{key}'
        + "".join(f"<div>{label}: {cards}</div>" for label, cards in piles.items())
        + "</div>"
    )
