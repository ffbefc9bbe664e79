"""Gaffke's test of a mean, which needs no large sample and no symmetry: only a greatest value.

Add one observation at the greatest possible value, for what the sample may have missed, and give
all the observations random weights, uniform over the ways to share 1 among them. The p-value of a
true mean of m or more is the chance that their weighted mean reaches m. For wins and losses this
is Clopper and Pearson's test, and in a large sample it is Student's.

N. Gaffke, Mathematical Methods of Statistics 14 (2005); E. Learned-Miller and P. Thomas, "A new
confidence interval for the mean of a bounded random variable", arXiv 1905.06208.
"""

from collections.abc import Callable
from math import copysign, log, sqrt

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]

CERTAIN = 40.0  # Standard errors. Floating point holds no smaller tail.


def shortfall(values: Numbers, counts: Numbers) -> float:
    """How far a sample's mean is below 0, as the normal deviate of the one-sided p-value.

    Each of `values` is possible, and was seen `counts` times.
    """
    return _saddlepoint(values, _with_greatest(values, counts))[0]


def highest_chances(values: Numbers, counts: Numbers, z: float) -> Numbers:
    """The likeliest chance of each value, if their mean is at its upper confidence limit."""
    weights = _with_greatest(values, counts)
    least, greatest = values[weights > 0].min(), values.max()
    if least == greatest:
        return weights / weights.sum()
    scaled = np.where(weights > 0, values - least, 0) / (greatest - least)
    limit = crossing(lambda mean: _saddlepoint(scaled - mean, weights)[0] - z, 0, 1)
    tilt = _saddlepoint(scaled - limit, weights)[1]
    chances = weights / np.where(weights > 0, 1 - tilt * (scaled - limit), 1)
    return chances / chances.sum()


def crossing(rising: Callable[[float], float], low: float, high: float) -> float:
    """Where a function passes 0, by the Illinois method. SciPy's solvers are slow to import."""
    (a, at_a), (b, at_b) = (low, rising(low)), (high, rising(high))
    if at_a >= 0 or at_b <= 0:
        return low if at_a >= 0 else high
    while abs(at_b) > 1e-7 and abs(a - b) > 1e-15 * abs(b):
        between = (a * at_b - b * at_a) / (at_b - at_a)
        found = rising(between)
        a, at_a = (b, at_b) if found * at_b < 0 else (a, at_a / 2)
        b, at_b = between, found
    return b


def _with_greatest(values: Numbers, counts: Numbers) -> Numbers:
    weights = np.array(counts, float)
    weights[values.argmax()] += 1
    return weights


def _saddlepoint(values: Numbers, weights: Numbers) -> tuple[float, float]:
    """The normal deviate of the chance that the weighted mean reaches 0, and the tilt there.

    The weights are gamma variables over their sum, so that is the tail of a sum of gammas.
    Barndorff-Nielsen's r* gives it (Biometrika 73, 1986).
    """
    values, weights = values[weights > 0], weights[weights > 0]
    if values.min() >= 0 or values.max() <= 0:
        return -CERTAIN if values.min() >= 0 else CERTAIN, 0.0
    tilt, gap, climbed = 0.0, 1.0, 0.0
    while gap > 1e-8:
        tilted = values / (1 - tilt * values)
        slope, spread = float(weights @ tilted), sqrt(weights @ (tilted * tilted))
        gap = abs(slope) / spread
        tilt -= slope / spread**2 / (1 + gap)  # Newton's step, damped so that it cannot overshoot.
        climbed += gap - log(1 + gap)  # The least that the step adds to the log-likelihood ratio.
        if climbed > CERTAIN**2 / 2:
            return copysign(CERTAIN, -slope), tilt
    root = copysign(sqrt(max(2 * float(weights @ np.log1p(-tilt * values)), 0)), tilt)
    deviate = root + log(tilt * spread / root) / root if abs(root) > 1e-3 else root
    return max(-CERTAIN, min(deviate, CERTAIN)), tilt
