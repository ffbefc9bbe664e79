"""Tests of a paired difference, their correction for many players, and the deals they need."""

from collections.abc import Sequence
from math import ceil, erfc, floor, log, log10, sqrt
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from golfsim.common.statistics.intervals import critical_value, shortfall

UNRESOLVED = "not resolved"
POWER = 0.8
FEWEST_NEEDED = 100  # Below this, intervals are wider than the variance alone would make them.


def mcnemar(only_a: int, only_b: int) -> float:
    """The exact two-sided p-value that two players win equally often.

    >>> mcnemar(5, 0)
    0.0625
    """
    from scipy.special import betainc

    fewer, more = sorted((only_a, only_b))
    return 1.0 if more - fewer <= 1 else min(1.0, 2 * float(betainc(more, fewer + 1, 0.5)))


def mean_test(differences: ArrayLike, counts: ArrayLike) -> float:
    """Gaffke's two-sided p-value that the mean is 0, given the count of every possible difference.

    >>> round(mean_test([-35, 0, 1], [0, 970, 30]), 2)  # One unseen -35 would undo the lead.
    0.86
    """
    values, weights = np.asarray(differences, float), np.asarray(counts, float)
    deviate = max(shortfall(sign * values, weights) for sign in (-1, 1))
    return min(1.0, erfc(deviate / sqrt(2)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values, in the order given.

    >>> holm([0.04, 0.01, 0.03])
    [0.06, 0.03, 0.06]
    """
    adjusted, floor_so_far = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(np.argsort(p_values).tolist()):
        floor_so_far = max(floor_so_far, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(1.0, floor_so_far)
    return adjusted


def deals_to_resolve(differences: ArrayLike, counts: ArrayLike, confidence: float) -> int | None:
    """About how many deals would detect the mean difference seen, four times in five.

    It is None if no difference was seen, and never less than twice the deals played, or 100.
    """
    values, weights = np.asarray(differences, float), np.asarray(counts, float)
    size = float(weights.sum())
    mean = float(values @ weights) / size
    if not mean:
        return None
    z = critical_value(confidence)
    error = (z + NormalDist().inv_cdf(POWER)) * sqrt((values - mean) ** 2 @ weights / size)
    # The test allows for a deal that went as far as it could the other way.
    room = -float(np.min(np.sign(mean) * values, initial=0))
    root = (error + sqrt(error**2 - 4 * abs(mean) * room * log((1 - confidence) / 2))) / 2
    needed = max((root / mean) ** 2, 2 * size, FEWEST_NEEDED)
    unit = 10 ** max(floor(log10(needed)) - 1, 0)
    return ceil(needed / unit) * unit
