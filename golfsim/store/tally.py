"""Counting outcomes. The traditional score names an outcome, so a chunk stores 52 counts."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from golfsim.deals.block import Outcomes
from golfsim.game.rules import COLUMN_CARDS, STOCK_SIZE
from golfsim.kernels.jit import kernel

_SCORES = np.arange(-STOCK_SIZE, COLUMN_CARDS + 1)
_STROKES, _STOCK_LEFT = np.maximum(_SCORES, 0), np.maximum(-_SCORES, 0)
_CELLS = 64


@kernel
def _count(
    strokes: NDArray[np.int8], stock_left: NDArray[np.int8], cells: NDArray[np.int64]
) -> None:
    for game in range(len(strokes)):
        row, column = np.uint8(strokes[game]), np.uint8(stock_left[game])
        cells[min(row, np.uint8(_CELLS - 1)), min(column, np.uint8(_CELLS - 1))] += 1


class Tally:
    """A running count of outcomes."""

    def __init__(self) -> None:
        self._cells = np.zeros((_CELLS, _CELLS), np.int64)

    def add(self, outcomes: Outcomes) -> None:
        if len(outcomes.strokes) != len(outcomes.stock_left):
            raise ValueError("strokes and stock left differ in length")
        _count(outcomes.strokes, outcomes.stock_left, self._cells)

    def counts(self) -> tuple[int, ...]:
        """The games at each traditional score, lowest first."""
        counts = self._cells[_STROKES, _STOCK_LEFT]
        if counts.sum() != self._cells.sum():
            raise ValueError("a game ended as no game of Golf can")
        return tuple(counts.tolist())


def count_outcomes(parts: Iterable[Outcomes]) -> tuple[int, ...]:
    tally = Tally()
    for outcomes in parts:
        tally.add(outcomes)
    return tally.counts()


def summed(counts: Iterable[tuple[int, ...]]) -> NDArray[np.int64]:
    return np.array(list(counts), np.int64).reshape(-1, len(_SCORES)).sum(axis=0)


def count_grid(counts: NDArray[np.int64]) -> NDArray[np.int64]:
    grid = np.zeros((COLUMN_CARDS + 1, STOCK_SIZE + 1), np.int64)
    grid[_STROKES, _STOCK_LEFT] = counts
    return grid
