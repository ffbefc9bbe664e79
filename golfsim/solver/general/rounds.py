"""Perfect scores and lines in any game, by rounds of sweeps with more and more room.

Most deals are easy, in one way or another. So each round tries a narrow sweep, and then a full one,
which gives up if a layer grows too wide. Deals that are still open go on to the next round.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.common.threads import check_interrupt
from golfsim.game.deals.block import Deals
from golfsim.game.rules import Variant
from golfsim.solver.general.search import best_line
from golfsim.solver.general.sweep import (
    MOST_CARDS,
    NODE_BYTES,
    Nodes,
    new_nodes,
    new_scratch,
    sweep,
)
from golfsim.solver.general.tables import SolverRules, backwards, solver_rules
from golfsim.solver.memory import TooHard, affordable

_FIRST_WIDTH, _GROWTH = 22, 4
_ROOM_A_WIDTH = 32  # A full sweep that gives up here costs about as much as the narrow one.
_WIDTH_A_BATCH = 2**16  # Hard deals go on a few at a time, so that one too hard is met soon.
_LONGEST_TRAIL = 2**17

Direction = tuple[SolverRules, Deals]
"""The deals as they are played: forwards, or from the last card."""
Indexes = NDArray[np.intp]


class Trail(NamedTuple):
    """The sets of cards that a sweep went through, or none if there were too many."""

    rules: SolverRules
    deal: Deals
    sets: NDArray[np.int64]


def solved_line(deal: Deals, variant: Variant) -> list[list[int]]:
    """The card and time of each play of a best line.

    A search is far shorter if it knows the score to reach, and keeps to the sweep that reached it.
    """
    cards, forwards, trails = variant.game.layout.cards, solver_rules(variant), list[Trail]()
    if cards > MOST_CARDS:
        return best_line(forwards, deal, cards + 1, enough=cards + 1 - len(deal))[1]
    score = int(best_scores(deal[None], variant, trails=trails)[0])
    rules, swept, sets = trails[-1]
    found, line = best_line(rules, swept, score + 1, score, sets)
    assert found == score, "the search missed the sweep's line"
    return line if rules is forwards else [play for play in line[::-1] if play[0] < cards]


def best_scores(
    deals: Deals,
    variant: Variant,
    name: Callable[[int], str] = lambda _: "This position",
    wins_only: bool = False,
    trails: list[Trail] | None = None,
) -> NDArray[np.int64]:
    """The best traditional score of each deal; with `wins_only`, 1 for a loss and less for a win.

    `name` words a deal's index, for the error if it passes the memory limit. For a single deal,
    `trails` is given that of each sweep which improves its score.
    """
    cards = variant.game.layout.cards
    stock = deals.shape[1] - cards - 1
    directions = [(solver_rules(variant), deals)]
    scores = _BestScores(np.full(len(deals), 1 if wins_only else cards + 1), name, trails)
    if cards > MOST_CARDS:
        scores.search(*directions[0], enough=0 if wins_only else -stock)
    elif stock:
        scores.settle(directions, np.arange(len(deals)), enough=0 if wins_only else -stock)
    else:
        # A deal that is hard to finish is soon seen to be so from its end.
        back = [(backwards(variant), np.pad(deals, ((0, 0), (0, 1))))] if cards < MOST_CARDS else []
        scores.best[:] = 1
        scores.settle(directions + back, np.arange(len(deals)), enough=0)
        if not wins_only:
            scores.best[lost := np.flatnonzero(scores.best)] = cards + 1
            scores.settle(directions, lost, enough=1)
    return scores.best


@dataclass(frozen=True)
class _BestScores:
    """Lowers each deal's `best` score until no line beats it, or it is at most `enough`."""

    best: NDArray[np.int64]
    name: Callable[[int], str]
    trails: list[Trail] | None

    def search(self, rules: SolverRules, deals: Deals, enough: int) -> None:
        for index, deal in enumerate(deals):
            try:
                self.best[index], _ = best_line(rules, deal, int(self.best[index]), enough)
            except TooHard as error:
                raise TooHard(error.args[0], self.name(index)) from None

    def settle(
        self, directions: list[Direction], indexes: Indexes, enough: int, width: int = _FIRST_WIDTH
    ) -> None:
        if not len(indexes):
            return
        wanted = width * _ROOM_A_WIDTH * NODE_BYTES
        room = (allowed := affordable(wanted)) // NODE_BYTES
        nodes = new_nodes(room)
        for kept, direction in product((width, room), directions):
            if len(indexes):
                is_exact = self._sweep_each(direction, nodes, indexes, kept)
                indexes = indexes[~is_exact & (self.best[indexes] > enough)]
        del nodes  # The next round needs its own.
        if len(indexes) and allowed < wanted:
            raise TooHard(allowed, self.name(indexes[0]))
        batch = max(_WIDTH_A_BATCH // width, 1)
        for first in range(0, len(indexes), batch):
            self.settle(directions, indexes[first : first + batch], enough, width * _GROWTH)

    def _sweep_each(
        self, direction: Direction, nodes: Nodes, indexes: Indexes, width: int
    ) -> NDArray[np.bool_]:
        """Lower some deals' scores by one sweep each, and say which sweeps dropped nothing."""
        rules, deals = direction
        deals, best, is_exact = deals[indexes], self.best[indexes], np.ones(len(indexes), np.bool_)
        trail = np.empty(1 if self.trails is None else _LONGEST_TRAIL, np.int64)
        trail[0], scratch, progress = 1, new_scratch(rules), (0, 0, 0)
        while progress[0] < len(deals):
            check_interrupt()
            progress = sweep(nodes, scratch, deals, best, is_exact, trail, width, progress)
        if self.trails is not None and best[0] < self.best[0]:
            sets = trail[1 : trail[0] if trail[0] <= len(trail) else 1]
            self.trails.append(Trail(rules, deals[0], sets.copy()))
        self.best[indexes] = best
        return is_exact
