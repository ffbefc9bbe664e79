"""Pictures of a position, for terminals and notebooks."""

from collections.abc import Iterable
from html import escape
from itertools import zip_longest
from typing import Protocol

from golfsim.game.cards import RANK_LETTERS, SUITS, Card
from golfsim.game.rules import COLUMNS

SUIT_SYMBOLS = dict(zip(SUITS, "♣♦♥♠", strict=True))

# Some notebook viewers drop style sheets, so every style is inline.
_CARD = (
    "display:inline-block;box-sizing:border-box;width:2.7em;margin:1px;padding:0.15em 0;"
    "border:1px solid #888;border-radius:4px;text-align:center;"
)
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


def spell(cards: Iterable[Card]) -> str:
    return " ".join(map(str, cards))


def stock_line(position: Piles, label: str = "Stock") -> str:
    """The stock in draw order, or labelled as unseen if its order is not known."""
    return f"{label if position.stock_order_known else 'Unseen'}: {spell(position.stock)}"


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
    rows = [range(1, COLUMNS + 1), *zip_longest(*position.columns, fillvalue=".")]
    lines = ["  ".join(str(place).rjust(2) for place in row) for row in rows]
    return "\n".join([*lines, f"Foundation: {position.foundation}", stock_line(position).strip()])


def card_html(card: Card, faded: bool = False) -> str:
    """One card. It is white under any theme, so that the suits keep their colours."""
    face = RANK_LETTERS[card.rank].replace("T", "10") + SUIT_SYMBOLS.get(card.suit, card.suit)
    colour = "#c00" if card.suit in _RED_SUITS else "#111"
    look = f"color:{colour};background:{'#e4e4e4' if faded else '#fff'}"
    return f'<span style="{_CARD}{look}">{escape(face)}</span>'


def draw_html(position: Piles) -> str:
    """A position for a notebook. Covered cards are grey."""
    columns = "".join(
        f'<div style="display:flex;flex-direction:column;min-width:3em;align-items:center">{number}'
        + "".join(card_html(card, faded=n < len(column)) for n, card in enumerate(column, start=1))
        + "</div>"
        for number, column in enumerate(position.columns, start=1)
    )
    label = "Stock, next card first" if position.stock_order_known else "Unseen, in no order"
    stock = "".join(card_html(card, faded=True) for card in position.stock) or "empty"
    return (
        f'<div style="font-family:sans-serif"><div style="display:flex">{columns}</div>'
        f'<div style="margin-top:0.5em">Foundation: {card_html(position.foundation)}</div>'
        f"<div>{label}: {stock}</div></div>"
    )
