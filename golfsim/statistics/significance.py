"""Tests of a paired difference, their correction for many players, and the deals they need."""

from collections.abc import Sequence
from math import ceil, floor, log10, sqrt
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, stdtr

from golfsim.statistics.intervals import critical_value

POWER = 0.8
FEWEST_NEEDED = 100  # Below this, intervals are wider than the variance alone would make them.


def mcnemar(only_a: int, only_b: int) -> float:
    """The exact two-sided p-value that two players win equally often.

    >>> mcnemar(5, 0)
    0.0625
    """
    fewer, more = sorted((only_a, only_b))
    return 1.0 if more - fewer <= 1 else min(1.0, 2 * float(betainc(more, fewer + 1, 0.5)))


def paired_t_test(differences: ArrayLike, counts: ArrayLike) -> float:
    """The two-sided p-value that differences, each seen `counts` times, have mean 0."""
    size, mean, variance = _moments(differences, counts)
    if size < 2 or not mean:
        return 1.0
    if not variance:  # Every deal went the same way, so count signs instead.
        return mcnemar(size, 0)
    return 2 * float(stdtr(size - 1, -abs(mean) * sqrt((size - 1) / variance)))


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
    size, mean, variance = _moments(differences, counts)
    if not mean:
        return None
    reach = critical_value(confidence) + NormalDist().inv_cdf(POWER)
    needed = max(reach**2 * variance / mean**2, 2 * size, FEWEST_NEEDED)
    unit = 10 ** max(floor(log10(needed)) - 1, 0)
    return ceil(needed / unit) * unit


def _moments(values: ArrayLike, counts: ArrayLike) -> tuple[int, float, float]:
    points, weights = np.asarray(values), np.asarray(counts)
    size = int(weights.sum())
    mean = int((points * weights).sum()) / size
    return size, mean, float(((points - mean) ** 2 * weights).sum() / size)
