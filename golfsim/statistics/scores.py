"""Counts of outcomes, laid along one axis of scores.

The traditional score tells every outcome from every other, so tables are indexed by it.
"""

import numpy as np
from numpy.typing import NDArray

from golfsim.errors import standard_name
from golfsim.game.rules import COLUMN_CARDS, STOCK_SIZE
from golfsim.game.scoring import SCORINGS

STROKES = np.arange(COLUMN_CARDS + 1)
TRADITIONAL = np.arange(-STOCK_SIZE, COLUMN_CARDS + 1)


def scoring_name(name: str) -> str:
    return standard_name("scoring", name, SCORINGS)


def possible_scores(scoring: str) -> NDArray[np.int64]:
    """Every score of one game, in ascending order."""
    return STROKES if scoring_name(scoring) == "strokes" else TRADITIONAL


def rescored(counts: NDArray[np.int64], scoring: str) -> NDArray[np.int64]:
    """Counts indexed by traditional score on every axis, as counts of `possible_scores`."""
    if scoring_name(scoring) == "strokes":
        for axis in range(counts.ndim):
            counts = np.add.reduceat(counts, [0, *(STROKES[1:] + STOCK_SIZE)], axis=axis)
    return counts
