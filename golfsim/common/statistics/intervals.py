"""Confidence intervals from counts. docs/statistics.md gives the methods and their limits.

All rest on Gaffke's test of a mean, which needs no large sample and no symmetry: only a greatest
value.

Add one observation at the greatest possible value, for what the sample may have missed, and give
all the observations random weights, uniform over the ways to share 1 among them. The p-value of a
true mean of m or more is the chance that their weighted mean reaches m. For wins and losses this
is Clopper and Pearson's test, and in a large sample it is Student's.

N. Gaffke, Mathematical Methods of Statistics 14 (2005); E. Learned-Miller and P. Thomas, "A new
confidence interval for the mean of a bounded random variable", arXiv 1905.06208.
"""

from collections.abc import Callable
from math import copysign, floor, inf, log, nan, sqrt
from numbers import Real
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from golfsim.common.errors import InputError


class Estimate(NamedTuple):
    """A measured value and the ends of its confidence interval."""

    value: float
    low: float
    high: float

    @property
    def half_width(self) -> float:
        return (self.high - self.low) / 2

    @property
    def reach(self) -> float:
        """The distance to the farther end."""
        return max(self.high - self.value, self.value - self.low)

    def covers(self, value: float) -> bool:
        return self.low <= value <= self.high

    def overlaps(self, other: "Estimate") -> bool:
        return self.low <= other.high and other.low <= self.high

    def columns(self, name: str) -> dict[str, float]:
        """The three numbers as tables name them: `name`, `name_low` and `name_high`."""
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


NO_ESTIMATE = Estimate(nan, nan, nan)


def critical_value(confidence: float) -> float:
    """How many standard errors a two-sided normal interval reaches.

    >>> round(critical_value(0.95), 2)
    1.96
    """
    if not isinstance(confidence, Real) or not 0 < confidence < 1:
        raise InputError(f"The confidence must be between 0 and 1, like 0.95, not {confidence!r}.")
    return -NormalDist().inv_cdf((1 - confidence) / 2)


def rate_interval(wins: int, games: int, confidence: float = 0.95) -> Estimate:
    """A win rate with Gaffke's interval, which here is Clopper and Pearson's.

    >>> [round(end, 3) for end in rate_interval(0, 100)]
    [0.0, 0.0, 0.036]
    """
    if not 0 <= wins <= games:
        raise InputError(f"There cannot be {wins} wins in {games} games. Give the wins first.")
    found = mean_interval([0, 1], [games - wins, wins], confidence)
    return found if games else Estimate(nan, 0.0, 1.0)


def mean_interval(
    values: ArrayLike,
    counts: ArrayLike,
    confidence: float = 0.95,
    bounds: tuple[float, float] | None = None,
) -> Estimate:
    """The mean of a sample in which each value was seen `counts` times, with Gaffke's interval.

    `bounds` are the least and greatest possible values; by default, those of `values`.

    >>> [round(end, 2) for end in mean_interval([0, 1, 2], [100, 200, 100])]
    [1.0, 0.93, 1.07]
    """
    points = np.append(np.asarray(values, float), bounds or ())
    weights = np.append(np.asarray(counts, float), (0, 0) if bounds else ())
    z, size = critical_value(confidence), float(weights.sum())
    if not size:
        return NO_ESTIMATE
    mean = float((points * weights).sum() / size)
    low, high = (float(points @ highest_chances(sign * points, weights, z)) for sign in (-1, 1))
    return Estimate(mean, min(low, mean), max(high, mean))


def median_interval(values: ArrayLike, counts: ArrayLike, confidence: float = 0.95) -> Estimate:
    """The median of ascending `values` seen `counts` times, between two order statistics.

    >>> median_interval([0, 1, 2, 3], [10, 35, 35, 20])
    Estimate(value=2.0, low=1.0, high=2.0)
    """
    points, running = np.asarray(values, float), np.cumsum(counts)
    z, size = critical_value(confidence), int(running[-1])
    if not size:
        return NO_ESTIMATE

    def ranked(rank: int) -> float:
        if not 1 <= rank <= size:
            return float(points[0 if rank < 1 else -1])
        return float(points[np.searchsorted(running, rank)])

    outer = floor((size + 1 - z * sqrt(size)) / 2)
    if outer > 0 and shortfall(np.array([-1, 1]), np.array([size - outer + 1, outer - 1])) < z:
        outer -= 1  # The normal curve fell short of the binomial.
    median = (ranked((size + 1) // 2) + ranked(size // 2 + 1)) / 2
    return Estimate(median, ranked(outer), ranked(size + 1 - outer))


def paired_ratio(both: int, only_a: int, only_b: int, confidence: float = 0.95) -> Estimate:
    """A's win rate over B's on the same deals, with every r for which A - rB may average 0.

    That is Fieller's argument, with Gaffke's test. If B never won, the ratio and its upper end
    are infinite, but the lower end still informs.

    >>> [round(end, 2) for end in paired_ratio(both=50, only_a=150, only_b=50)]
    [2.0, 1.64, 2.46]
    """
    z, wins_a, wins_b = critical_value(confidence), int(both + only_a), int(both + only_b)

    def highest(only_over: int, only_under: int) -> float:
        counts = np.array([both, only_over, only_under], float)

        def excess(share: float) -> float:  # The ratio is share / (1 - share).
            return shortfall(np.array([1 - 2 * share, 1 - share, -share]), counts) - z

        share = crossing(excess, 0, 1) if both + only_under else 1
        return share / (1 - share) if share < 1 else inf

    value = wins_a / wins_b if wins_b else inf if wins_a else nan
    return Estimate(value, 1 / highest(only_b, only_a), highest(only_a, only_b))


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
