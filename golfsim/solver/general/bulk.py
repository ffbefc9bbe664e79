"""Perfect scores of many deals of any game, without their lines.

Most deals are easy, in one way or another. So each round tries a narrow sweep, which may find a
score that cannot be beaten, and a full one, which gives up if a layer grows too wide. Deals that
are still open go on to a round with more room.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from golfsim.common.threads import check_interrupt
from golfsim.game.rules import Variant
from golfsim.solver.general.examining import new_bench
from golfsim.solver.general.nodes import (
    MOST_CARDS,
    NODE_BYTES,
    SolverRules,
    backwards,
    new_nodes,
    puzzle_of,
)
from golfsim.solver.general.search import best_line
from golfsim.solver.general.sweep import sweep
from golfsim.solver.matching import new_matching
from golfsim.solver.memory import TooHard, affordable

_FIRST_WIDTH, _GROWTH = 22, 4
_ROOM_A_WIDTH = 32  # A full sweep that gives up here costs about as much as the narrow one.
_WIDTH_A_BATCH = 2**16  # Hard deals go on a few at a time, so that one too hard is met soon.


def best_scores(
    deals: NDArray[np.int8], variant: Variant, name: Callable[[int], str], wins_only: bool = False
) -> NDArray[np.int64]:
    """The best traditional score of each deal; with `wins_only`, 1 for a loss and less for a win.

    `name` words a deal's index, for the error if it passes the memory limit.
    """
    cards = variant.game.layout.cards
    stock = deals.shape[1] - cards - 1
    ways = [(puzzle_of(variant), deals)]
    work = _Work(np.full(len(deals), 1 if wins_only else cards + 1), name)
    if cards > MOST_CARDS:
        work.search(*ways[0], enough=0 if wins_only else -stock)
    elif stock:
        work.settle(ways, np.arange(len(deals)), enough=0 if wins_only else -stock)
    else:
        # A deal that is hard to finish is soon seen to be so from its end.
        back = [(backwards(variant), np.pad(deals, ((0, 0), (0, 1))))] if cards < MOST_CARDS else []
        work.best[:] = 1
        work.settle(ways + back, np.arange(len(deals)), enough=0)
        if not wins_only:
            work.best[lost := np.flatnonzero(work.best)] = cards + 1
            work.settle(ways, lost, enough=1)
    return work.best


@dataclass(frozen=True)
class _Work:
    """Lowers each deal's `best` score until no line beats it, or it is at most `enough`."""

    best: NDArray[np.int64]
    name: Callable[[int], str]

    def search(self, puzzle: SolverRules, deals: NDArray[np.int8], enough: int) -> None:
        for index, deal in enumerate(deals):
            try:
                self.best[index], _ = best_line(puzzle, deal, int(self.best[index]), enough)
            except TooHard as error:
                raise TooHard(error.args[0], self.name(index)) from None

    def settle(
        self,
        ways: list[tuple[SolverRules, NDArray[np.int8]]],
        indexes: NDArray[np.intp],
        enough: int,
        width: int = _FIRST_WIDTH,
    ) -> None:
        wanted = width * _ROOM_A_WIDTH * NODE_BYTES
        room = (allowed := affordable(wanted)) // NODE_BYTES
        for kept in (width, room):
            for puzzle, deals in ways:
                if not len(indexes):
                    return
                best = self.best[indexes]
                is_exact = _sweep(puzzle, deals[indexes], best, kept, room)
                self.best[indexes] = best
                indexes = indexes[~is_exact & (best > enough)]
        if len(indexes) and allowed < wanted:
            raise TooHard(allowed, self.name(indexes[0]))
        batch = max(_WIDTH_A_BATCH // width, 1)
        for first in range(0, len(indexes), batch):
            self.settle(ways, indexes[first : first + batch], enough, width * _GROWTH)


def _sweep(
    puzzle: SolverRules, deals: NDArray[np.int8], best: NDArray[np.int64], width: int, room: int
) -> NDArray[np.bool_]:
    """Lower `best` by one sweep of each deal, and say which sweeps dropped nothing."""
    memory = new_nodes(room), new_bench(), new_matching(puzzle.accepts)
    is_exact, progress = np.ones(len(deals), np.bool_), (0, 0, 0)
    while progress[0] < len(deals):
        check_interrupt()
        progress = sweep(puzzle, *memory, deals, best, is_exact, width, progress)
    return is_exact
