"""Perfect play from any position whose stock order is known."""

from typing import NamedTuple

import numpy as np

from golfsim.errors import InputError
from golfsim.game.position import Position
from golfsim.game.rules import COLUMN_HEIGHT, COLUMNS, DRAW, Variant
from golfsim.game.scoring import Outcome
from golfsim.solver.known.search import best_steps


class Solution(NamedTuple):
    """The best result of a position, and moves (columns 0 to 6, or `DRAW`) that end in it."""

    strokes: int
    stock_left: int
    moves: tuple[int, ...]
    rules: str
    draw: str

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.strokes, self.stock_left)


def solve(position: Position, rules: str | None = None, draw: str = "any") -> Solution:
    """The fewest strokes, on a win the most stock left, and a line that achieves them.

    This is clairvoyant play: it looks at the order of the stock.

    >>> from golfsim.deals.decks import deal
    >>> solve(deal(2, deck="pysol"), rules="dead-ends").outcome
    Outcome(strokes=0, stock_left=0)
    """
    if not isinstance(position, Position):
        raise InputError(f"Give a position, from `deal` or `read_board`, not {position!r}.")
    variant = Variant.of(position.game, rules, draw)
    if not position.stock_order_known:
        raise InputError(
            "Perfect play needs the order of the stock, and this board does not give it. "
            "List the stock in draw order, or use `odds` for the best play with the stock hidden."
        )
    columns = np.zeros((COLUMNS, COLUMN_HEIGHT + 1), np.int64)
    for ranks, column in zip(columns, position.columns, strict=True):
        ranks[1 : len(column) + 1] = [card.rank for card in column]
    talon = np.array([card.rank for card in (position.foundation, *position.stock)], np.int64)
    steps = best_steps(columns, talon, np.array(variant.accepts, np.int64), variant.must_play)

    moves: list[int] = []
    drawn = 0
    for drawn_by_then, played in steps.tolist():
        moves += [DRAW] * (drawn_by_then - drawn) + [played]
        drawn = drawn_by_then
    strokes, stock_left = position.cards_left - len(steps), len(position.stock) - drawn
    if strokes:  # A lost game goes on until the stock is empty.
        moves, stock_left = moves + [DRAW] * stock_left, 0
    return Solution(strokes, stock_left, tuple(moves), variant.rules, variant.draw)


def is_winnable(position: Position, variant: Variant) -> bool:
    """Whether any line wins, with every card known.

    >>> from golfsim.deals.decks import deal
    >>> is_winnable(deal(2, deck="pysol"), Variant("dead-ends"))
    True
    """
    return solve(position, variant.rules, variant.draw).outcome.won
