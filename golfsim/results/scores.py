"""Counts of outcomes, laid along one axis of scores.

The traditional score tells every outcome from every other, so tables are indexed by it.
"""

import numpy as np
from numpy.typing import NDArray

from golfsim.common.errors import standard_name
from golfsim.game.games import Game
from golfsim.game.scoring import SCORINGS


def scoring_name(name: str) -> str:
    return standard_name("scoring", name, SCORINGS)


def possible_scores(scoring: str, game: Game) -> NDArray[np.int64]:
    """Every score of one game, in ascending order."""
    lowest = 0 if scoring_name(scoring) == "strokes" else -game.stock
    return np.arange(lowest, game.most_strokes + 1)


def rescored(counts: NDArray[np.int64], scoring: str, game: Game) -> NDArray[np.int64]:
    """Counts indexed by traditional score on every axis, as counts of `possible_scores`."""
    if scoring_name(scoring) == "strokes":
        losses = range(game.stock + 1, len(counts))
        for axis in range(counts.ndim):
            counts = np.add.reduceat(counts, [0, *losses], axis=axis)
    return counts
