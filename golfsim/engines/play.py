"""A candidate play, as a heuristic sees it."""

from typing import NamedTuple

from golfsim.engines.view import View
from golfsim.game.rules import COLUMNS
from golfsim.kernels.records import compiled_methods, portable


@compiled_methods
class Play(NamedTuple):
    """One legal play and all that a person can see. Ranks are 1 to 13, with 0 for no card."""

    rank: int  # Of the card that would be played.
    column: int  # From 0, the leftmost, to 6.
    height: int  # Of that column, counting this card.
    foundation: int
    cards_left: int  # In all the columns, counting this card.
    stock_left: int
    can_draw: bool  # Whether declining every play would draw a card.
    fair_view: View  # The whole position.

    def beneath(self, depth: int = 1) -> int:
        """The rank `depth` cards beneath this one, or 0 if the column is not so deep."""
        return self.fair_view.card(self.column, depth)

    def exposed(self, column: int) -> int:
        """The exposed rank of any column, or 0 if it is empty."""
        return self.fair_view.card(column, 0)

    def unseen(self, rank: int) -> int:
        """How many cards of a rank are in the stock."""
        return self.fair_view.unseen(rank)

    def fits(self, rank: int, on: int) -> bool:
        """Whether `rank` may be played on the rank `on`. False if either is no card."""
        return self.fair_view.fits(rank, on)

    def random(self, stream: int = 0) -> int:
        """A number from 0 to 32,767, fixed by the game, move number, column and `stream` alone."""
        return self.fair_view.random(stream * COLUMNS + self.column)


@portable
def play_of(view: View, column: int) -> Play:
    """The play of a column that can be played."""
    can_draw = (view.stock_left > 0) & (view.must_play == 0)
    rank, height = view.card(column, 0), view.height(column)
    return Play(
        rank, column, height, view.foundation, view.cards_left, view.stock_left, can_draw, view
    )
