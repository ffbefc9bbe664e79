"""Perfect play in any game, with every card known: of one position, or of a block of deals."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.common.errors import InputError
from golfsim.game.deals.block import Block, Deals
from golfsim.game.definitions import GameSpec, load_game
from golfsim.game.layout import tableau_of
from golfsim.game.position import Position
from golfsim.game.rules import DRAW, Draws, Rules, Variant, variant_of
from golfsim.game.scoring import Outcome
from golfsim.solver.general.rounds import best_scores, solved_line
from golfsim.solver.general.tables import deal_of, opening_deals
from golfsim.solver.golf_sweeps import golf_scores, serves
from golfsim.solver.pairs import pair_line, pair_scores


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
    position: Position, rules: Rules = None, draw: Draws = None, *, game: GameSpec = None
) -> Solution:
    """The fewest strokes, on a win the most stock left, and a line that achieves them.

    This is clairvoyant play: it looks at the order of the stock, and at face-down cards. The end
    rule is by default the game's own, or else strict. A position knows its game; `game` checks it.

    >>> from golfsim.game.deals.decks import deal
    >>> solve(deal(2, deck="pysol"), rules="dead-ends").outcome
    Outcome(strokes=0, stock_left=0)
    """
    _check(position)
    if game is not None and load_game(game) != position.game:
        raise InputError(
            f"This is a position of {position.game}. Give game= to `deal` or `read_board` too."
        )
    variant = variant_of(position.game, rules, draw)
    if position.game.pairs:
        strokes, line = pair_line(position, variant)
        return Solution(strokes, 0, tuple(line), variant.rules, variant.draw)
    moves, stock, plays = list[int](), len(position.stock), solved_line(deal_of(position), variant)
    places = tableau_of(position.game.layout).places
    for card, time in plays:  # A time is the stock left, plus one.
        moves += [DRAW] * (stock + 1 - time) + [places[card]]
        stock = time - 1
    if strokes := position.cards_left - len(plays):  # A lost game goes on until the stock is empty.
        moves, stock = moves + [DRAW] * stock, 0
    return Solution(strokes, stock, tuple(moves), variant.rules, variant.draw)


def is_winnable(position: Position, variant: Variant) -> bool:
    """Whether any line wins, with every card known.

    >>> from golfsim.game.deals.decks import deal
    >>> is_winnable(deal(2, deck="pysol"), Variant("dead-ends"))
    True
    """
    _check(position)
    return bool(scores_like(position, deal_of(position)[None], variant, wins_only=True)[0] <= 0)


def scores_like(
    position: Position, deals: Deals, variant: Variant, wins_only: bool = False
) -> NDArray[np.int64]:
    """As `perfect_scores`, for a position with other ranks in its row of `deal_of`."""
    variant = variant.in_game(position.game)
    if position.game.pairs:
        return pair_scores(position, deals, variant, wins_only=wins_only)
    return best_scores(deals, variant, wins_only=wins_only)


def perfect_scores(block: Block, variant: Variant, wins_only: bool = False) -> NDArray[np.int64]:
    """Each deal's best traditional score; with `wins_only`, 1 for a loss and less for a win.

    >>> from golfsim.game.deals.decks import Deck
    >>> perfect_scores(Deck("pysol").block(1, 4), Variant("dead-ends")).tolist()
    [6, 0, 2, 2]
    """
    if serves(variant):
        return golf_scores(block.ranks, variant, wins_only)
    game, name = variant.game, lambda at: f"Deal {block.number(at)}"
    if game.pairs:
        opening = Position.from_deal(game.pack, game)
        return pair_scores(opening, block.ranks[:, : game.dealt], variant, name, wins_only)
    return best_scores(opening_deals(block.ranks, game), variant, name, wins_only)


def _check(position: Position) -> None:
    if not isinstance(position, Position):
        raise InputError(f"Give a position, from `deal` or `read_board`, not {position!r}.")
    position.require_known("Perfect play")
    if not position.stock_order_known:
        raise InputError(
            "Perfect play needs the order of the stock, and this board does not give it. "
            "List the stock in draw order, or use `odds` for the best play with the stock hidden."
        )
