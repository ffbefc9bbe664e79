"""Perfect play in any game, with every card known: of one position, or of a block of deals."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.deals.block import Block
from golfsim.errors import InputError
from golfsim.game.definitions import GameSpec, load_game
from golfsim.game.games import GOLF
from golfsim.game.position import Position
from golfsim.game.rules import COLUMN_HEIGHT, COLUMNS, DRAW, Variant
from golfsim.game.scoring import Outcome
from golfsim.game.tableau import tableau_of
from golfsim.solver.general.bulk import best_scores
from golfsim.solver.general.nodes import MOST_CARDS
from golfsim.solver.general.puzzle import deal_of, opening_deals, puzzle_of
from golfsim.solver.general.search import best_line
from golfsim.solver.known.bulk import golf_scores
from golfsim.solver.known.search import best_steps


class Solution(NamedTuple):
    """The best result of a position, and moves (places from 0, or `DRAW`) that end in it."""

    strokes: int
    stock_left: int
    moves: tuple[int, ...]
    rules: str
    draw: str

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.strokes, self.stock_left)


def solve(
    position: Position, rules: str | None = None, draw: str = "any", *, game: GameSpec = None
) -> Solution:
    """The fewest strokes, on a win the most stock left, and a line that achieves them.

    This is clairvoyant play: it looks at the order of the stock, and at face-down cards. The end
    rule is by default the game's own, or else strict. A position knows its game; `game` checks it.

    >>> from golfsim.deals.decks import deal
    >>> solve(deal(2, deck="pysol"), rules="dead-ends").outcome
    Outcome(strokes=0, stock_left=0)
    """
    _check(position)
    if game is not None and load_game(game) != position.game:
        raise InputError(
            f"This is a position of {position.game}. Give game= to `deal` or `read_board` too."
        )
    variant = Variant.of(position.game, rules, draw)
    steps = (_golf_steps if position.game == GOLF else _general_steps)(position, variant)
    moves: list[int] = []
    drawn = 0
    for drawn_by_then, played in steps:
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
    _check(position)
    variant = Variant(variant.rules, variant.draw, position.game)
    return _score(position, variant, wins_only=True) <= 0


def perfect_scores(block: Block, variant: Variant, wins_only: bool = False) -> NDArray[np.int64]:
    """Each deal's best traditional score; with `wins_only`, 1 for a loss and less for a win.

    >>> from golfsim.deals.decks import Deck
    >>> perfect_scores(Deck("pysol").block(1, 4), Variant("dead-ends")).tolist()
    [6, 0, 2, 2]
    """
    if variant.game == GOLF:
        return golf_scores(block.ranks, variant, wins_only)
    deals = opening_deals(block.ranks, variant.game)
    return best_scores(deals, variant, lambda at: f"Deal {block.number(at)}", wins_only)


def _check(position: Position) -> None:
    if not isinstance(position, Position):
        raise InputError(f"Give a position, from `deal` or `read_board`, not {position!r}.")
    if not position.stock_order_known:
        fair = ", or use `odds` for the best play with the stock hidden" * (position.game == GOLF)
        raise InputError(
            "Perfect play needs the order of the stock, and this board does not give it. "
            f"List the stock in draw order{fair}."
        )


def _score(position: Position, variant: Variant, wins_only: bool = False) -> int:
    return int(
        best_scores(deal_of(position)[None], variant, lambda _: "This position", wins_only)[0]
    )


def _golf_steps(position: Position, variant: Variant) -> list[list[int]]:
    """A best line: for each play, the cards drawn by then and its place."""
    columns = np.zeros((COLUMNS, COLUMN_HEIGHT + 1), np.int64)
    for ranks, column in zip(columns, position.columns, strict=True):
        ranks[1 : len(column) + 1] = [card.rank for card in column]
    talon = np.array([card.rank for card in (position.foundation, *position.stock)], np.int64)
    return best_steps(
        columns, talon, np.array(variant.accepts, np.int64), variant.must_play
    ).tolist()


def _general_steps(position: Position, variant: Variant) -> list[list[int]]:
    layout, stock = position.game.layout, len(position.stock)
    to_beat, enough = position.cards_left + 1, -stock
    if layout.cards <= MOST_CARDS:  # The search is far shorter when it knows the score to reach.
        enough = _score(position, variant)
        to_beat = enough + 1
    _, line = best_line(puzzle_of(variant), deal_of(position), to_beat, enough)
    places = tableau_of(layout).places
    return [[stock + 1 - time, places[card]] for card, time in line]
