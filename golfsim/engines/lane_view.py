"""The fair view of many games at once, one to a SIMD lane, as symbols."""

from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any

from golfsim.engines.view import random_number
from golfsim.game.cards import ACE, KING, NO_CARD
from golfsim.game.rules import COLUMN_HEIGHT, COLUMNS
from golfsim.tracer.symbols import NotVectorisable, Symbol, pick, select, symbol

NOTHING_FITS = -1


def _look_up(values: list[Any], index: Any) -> Symbol:
    """`values[index]`, or 0 where the index is out of range."""
    index = symbol(index)
    return select((index >= 0) & (index < len(values)), pick(index, values), 0)


@dataclass(frozen=True)
class LaneView:
    """Stands in for a `View` while a heuristic is traced."""

    foundation: Symbol
    cards_left: Symbol
    stock_left: Symbol
    must_play: Symbol
    cards: list[list[Symbol]]  # By column, then by depth beneath the exposed card.
    heights: list[Symbol]
    unseen_counts: list[Symbol]  # By rank, from the Ace.
    ends: dict[tuple[int, int], Symbol]  # By end rank and step, the rank that fits on it.
    key: Symbol

    places = COLUMNS

    def exposed(self, column: Any) -> Symbol:
        return self.card(column)

    def height(self, column: Any) -> Symbol:
        return _look_up(self.heights, column)

    def card(self, column: Any, depth: Any = 0) -> Symbol:
        by_depth = [
            _look_up([cards[each] for cards in self.cards], column) for each in range(COLUMN_HEIGHT)
        ]
        return _look_up(by_depth, depth)

    def unseen(self, rank: Any) -> Symbol:
        return _look_up([NO_CARD, *self.unseen_counts], rank)

    def next_rank(self, on: Symbol, step: int) -> Symbol:
        """The rank one up or down that fits on a rank, or `NOTHING_FITS`."""
        rank = select(on == ACE, self.ends[ACE, step], on + step)
        rank = select(on == KING, self.ends[KING, step], rank)
        return select((on >= ACE) & (on <= KING), rank, NOTHING_FITS)

    def fits(self, rank: Any, on: Any) -> Symbol:
        rank, on = symbol(rank), symbol(on)
        return ((rank == self.next_rank(on, 1)) | (rank == self.next_rank(on, -1))) & (rank >= 0)

    def can_play(self, column: Any) -> Symbol:
        return self.fits(self.card(column), self.foundation)

    def has_play(self) -> Symbol:
        return reduce(or_, map(self.can_play, range(COLUMNS)))

    def can_draw(self) -> Symbol:
        return (self.stock_left > 0) & (self.must_play & self.has_play() == 0)

    def random(self, stream: Any = 0) -> Any:
        return random_number(self.key, self.cards_left + self.stock_left, stream)  # type: ignore[arg-type]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # Tools such as `inspect` and numba probe for these.
            raise AttributeError(name)
        raise NotVectorisable("it looks ahead through fair_view")
