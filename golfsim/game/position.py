"""A position and its moves: the slow, obvious game that tests hold every kernel to."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from golfsim.errors import InputError
from golfsim.game.cards import RANK_LETTERS, SUITS, Card
from golfsim.game.drawing import draw_html, draw_text
from golfsim.game.rules import (
    ACE,
    COLUMN_CARDS,
    COLUMN_HEIGHT,
    COLUMNS,
    DRAW,
    KING,
    STOCK_SIZE,
    Variant,
)
from golfsim.game.scoring import Outcome


@dataclass(frozen=True)
class Position:
    """The cards at one moment of a game.

    Each column runs from its buried card to its exposed one, and the stock is in draw order.
    If `stock_order_known` is false, `stock` says only which cards are unseen.
    """

    columns: tuple[tuple[Card, ...], ...]
    foundation: Card
    stock: tuple[Card, ...]
    stock_order_known: bool = True

    def __post_init__(self) -> None:
        # Kernels size their tables by these limits, so no position may exist outside them.
        if len(self.columns) != COLUMNS or max(map(len, self.columns)) > COLUMN_HEIGHT:
            raise InputError(f"A position has {COLUMNS} columns of at most {COLUMN_HEIGHT} cards.")
        if len(self.stock) > STOCK_SIZE:
            raise InputError(f"The stock has at most {STOCK_SIZE} cards, not {len(self.stock)}.")
        for rank, count in Counter(card.rank for card in self.cards).items():
            if not ACE <= rank <= KING:
                raise InputError(f"Ranks run from {ACE} (Ace) to {KING} (King); found {rank}.")
            if count > len(SUITS):
                raise InputError(f"A deck has four cards of rank {RANK_LETTERS[rank]}, not more.")

    def __str__(self) -> str:
        return draw_text(self)

    def _repr_html_(self) -> str:
        return draw_html(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    @classmethod
    def from_deal(cls, cards: Sequence[Card]) -> Self:
        """Lay out 52 cards given in deal order: each column, the foundation, then the stock."""
        starts = range(0, COLUMN_CARDS, COLUMN_HEIGHT)
        columns = tuple(tuple(cards[start : start + COLUMN_HEIGHT]) for start in starts)
        return cls(columns, cards[COLUMN_CARDS], tuple(cards[COLUMN_CARDS + 1 :]))

    @classmethod
    def from_ranks(
        cls, columns: Iterable[Iterable[int]], foundation: int, stock: Iterable[int]
    ) -> Self:
        """A position without suits."""
        piles = tuple(tuple(Card(int(rank)) for rank in column) for column in columns)
        return cls(piles, Card(int(foundation)), tuple(Card(int(rank)) for rank in stock))

    @property
    def cards(self) -> tuple[Card, ...]:
        """Every card still in view or in the stock, in deal order."""
        return (*(card for column in self.columns for card in column), self.foundation, *self.stock)

    @property
    def cards_left(self) -> int:
        return sum(map(len, self.columns))

    @property
    def outcome(self) -> Outcome:
        """The score of a game that ended here."""
        return Outcome(self.cards_left, len(self.stock))

    def plays(self, variant: Variant) -> list[int]:
        """The columns whose exposed card fits the foundation."""
        return [
            index
            for index, column in enumerate(self.columns)
            if column and variant.fits(column[-1].rank, on=self.foundation.rank)
        ]

    def legal_moves(self, variant: Variant) -> list[int]:
        """The plays, then `DRAW` if it is allowed. Empty when the game is over."""
        plays = self.plays(variant)
        can_draw = self.stock and self.cards_left and not (plays and variant.must_play)
        return [*plays, DRAW] if can_draw else plays

    def after(self, move: int, variant: Variant) -> Self:
        """The position that a legal move leads to."""
        if move not in self.legal_moves(variant):
            raise InputError(f"The move '{move_name(move)}' is not legal here under {variant}.")
        if move == DRAW:
            return replace(self, foundation=self.stock[0], stock=self.stock[1:])
        columns = list(self.columns)
        columns[move] = self.columns[move][:-1]
        return replace(self, columns=tuple(columns), foundation=self.columns[move][-1])


def move_name(move: int) -> int | str:
    """A move as commands and files write it: 1 to 7, or "draw"."""
    return "draw" if move == DRAW else move + 1
