"""Confidence intervals from counts. docs/statistics.md gives the methods and their limits."""

from math import expm1, floor, inf, log, nan, sqrt
from numbers import Real
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from golfsim.common.errors import InputError
from golfsim.common.statistics.gaffke import crossing, highest_chances, shortfall


class Estimate(NamedTuple):
    """A measured value and the ends of its confidence interval."""

    value: float
    low: float
    high: float

    @property
    def half_width(self) -> float:
        return (self.high - self.low) / 2

    def covers(self, value: float) -> bool:
        return self.low <= value <= self.high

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


def missed_share(size: float, confidence: float) -> float:
    """The greatest share that an outcome can plausibly have if a sample never showed it."""
    return -expm1(log((1 - confidence) / 2) / size)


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


def paired_difference(only_a: int, only_b: int, deals: int, confidence: float = 0.95) -> Estimate:
    """A's win rate minus B's on the same deals: the mean of a difference that is -1, 0 or 1.

    `only_a` counts the deals that A won and B lost.

    >>> [round(end, 3) for end in paired_difference(30, 10, 1000)]
    [0.02, 0.007, 0.034]
    """
    found = mean_interval([-1, 0, 1], [only_b, deals - only_a - only_b, only_a], confidence)
    return found if deals else Estimate(nan, -1.0, 1.0)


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
