"""Counting results as they are played. `store.tally.count_rows` is the slow twin."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.game.scoring import Kind
from golfsim.kernels.jit import kernel
from golfsim.store.series import Series
from golfsim.store.tally import summed

_WAYS = 4  # Games in a row often end alike, and would wait on each other for one counter.


@kernel
def _count(
    strokes: NDArray[np.int8], stock_left: NDArray[np.int8], stock: int, counts: NDArray[np.int64]
) -> bool:
    """Add each game to the count of its traditional score, unless any game is impossible."""
    cards, is_wrong = len(counts) - 1 - stock, False
    for game in range(len(strokes)):
        left, undrawn = np.uint8(strokes[game]), np.uint8(stock_left[game])
        is_wrong |= bool((left > np.uint8(cards)) | (undrawn > np.uint8(stock)))
        is_wrong |= bool((left != 0) & (undrawn != 0))
    if is_wrong:
        return False
    for game in range(len(strokes)):
        counts[np.uint8(strokes[game] - stock_left[game] + stock), game & (_WAYS - 1)] += 1
    return True


class Tally:
    """A running count of the results of a series."""

    def __init__(self, series: Series) -> None:
        self._series = series
        self._counts = np.zeros((len(summed(series, [])), _WAYS), np.int64)

    def add(self, results: Any) -> None:
        """Count `Outcomes` or `Wins`, whose columns are of one length."""
        if self._series.kind is Kind.WINS:
            won = np.count_nonzero(results.won)
            self._counts[:, 0] += won, len(results.won) - won
        elif not _count(results.strokes, results.stock_left, self._series.game.stock, self._counts):
            raise ValueError("a game ended as no game can")

    def counts(self) -> tuple[int, ...]:
        return tuple(self._counts.sum(axis=1).tolist())
