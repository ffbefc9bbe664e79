"""A candidate play, as a heuristic sees it."""

from typing import NamedTuple

from golfsim.compiler.records import compiled_methods, jitable
from golfsim.engines.view import View


@compiled_methods
class Play(NamedTuple):
    """One legal play and all that a person can see. Ranks are 1 to 13, with 0 for no card."""

    rank: int  # Of the card that would be played.
    column: int  # Its place, from 0, the leftmost.
    height: int  # This card and all that lie beneath it.
    foundation: int
    cards_left: int  # In all the columns, counting this card.
    stock_left: int
    can_draw: bool  # Whether declining every play would draw a card.
    fair_view: View  # The whole position.

    @property
    def places(self) -> int:
        """How many columns or slots the game has."""
        return self.fair_view.places

    def beneath(self, depth: int = 1) -> int:
        """The rank `depth` cards beneath this one in its column, or 0 if none can be seen."""
        return self.fair_view.card(self.column, depth)

    def exposed(self, column: int) -> int:
        """The exposed rank of any column, or 0 if it is empty or covered."""
        return self.fair_view.exposed(column)

    def goes_with(self) -> list[int]:
        """In a game of pairs, the places that this card would go with. A King needs none."""
        return self.fair_view.partners(self.column)

    def in_columns(self, rank: int) -> int:
        """How many cards of a rank lie face up in the columns, counting this card."""
        return self.fair_view.in_columns(rank)

    def unseen(self, rank: int) -> int:
        """How many cards of a rank are in the stock, face down or set aside."""
        return self.fair_view.unseen(rank)

    def fits(self, rank: int, on: int) -> bool:
        """Whether `rank` may be played on the rank `on`. False if either is no card."""
        return self.fair_view.fits(rank, on)

    def random(self, stream: int = 0) -> int:
        """A number from 0 to 32,767, fixed by the game, move number, column and `stream` alone."""
        return self.fair_view.random(stream * self.places + self.column)


@jitable
def play_of(view: View, column: int) -> Play:
    """The play of a column that can be played."""
    can_draw = view.has_draw & (view.must_play == 0)
    rank, height = view.exposed(column), view.height(column)
    return Play(
        rank, column, height, view.foundation, view.cards_left, view.stock_left, can_draw, view
    )
