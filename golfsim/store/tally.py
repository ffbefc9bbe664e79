"""Counts of results. A traditional score names an outcome, so a chunk has a count for each."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.game.games import Game
from golfsim.game.scoring import Kind
from golfsim.store.series import Series


def outcomes_of(game: Game) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The strokes and the stock left at each traditional score, lowest first."""
    scores = np.arange(-game.stock, game.layout.cards + 1)
    return np.maximum(scores, 0), np.maximum(-scores, 0)


def summed(series: Series, counts: Iterable[Iterable[int]]) -> NDArray[np.int64]:
    size = 2 if series.kind is Kind.WINS else len(outcomes_of(series.game)[0])
    return np.array(list(counts), np.int64).reshape(-1, size).sum(axis=0)


def count_rows(series: Series, parts: Iterable[Mapping[str, NDArray[Any]]]) -> tuple[int, ...]:
    """The counts of the chunk that has these rows."""
    if not series.kind.is_counted:
        return ()
    counts = summed(series, [])
    for columns in parts:
        if series.kind is Kind.WINS:
            cells = ~columns["won"]
        else:
            cells = columns["strokes"].astype(np.int64) - columns["stock_left"] + series.game.stock
        counts += np.bincount(cells, minlength=len(counts))
    return tuple(counts.tolist())


def count_grid(game: Game, counts: NDArray[np.int64]) -> NDArray[np.int64]:
    grid = np.zeros((game.layout.cards + 1, game.stock + 1), np.int64)
    grid[outcomes_of(game)] = counts
    return grid
