"""Confidence intervals from counts. docs/statistics.md gives the methods and their limits."""

from collections.abc import Callable
from math import expm1, floor, inf, log, nan, sqrt
from numbers import Real
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from golfsim.errors import InputError

# With fewer observations than this away from the commonest value, the sample variance misleads.
FEW_OBSERVATIONS = 20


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


UNKNOWN = Estimate(nan, nan, nan)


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


def wilson(wins: int, games: int, confidence: float = 0.95) -> Estimate:
    """A win rate with its Wilson score interval.

    >>> [round(end, 4) for end in wilson(0, 100)]
    [0.0, 0.0, 0.037]
    """
    if not 0 <= wins <= games:
        raise InputError(f"There cannot be {wins} wins in {games} games. Give the wins first.")
    return _wilson(int(wins), int(games), critical_value(confidence))


def mean_interval(
    values: ArrayLike,
    counts: ArrayLike,
    confidence: float = 0.95,
    bounds: tuple[float, float] | None = None,
) -> Estimate:
    """The mean of a sample in which each value was seen `counts` times, with Student's interval.

    `bounds` are the least and greatest possible values; by default, those of `values`. A sample
    that hardly varies gets room for outcomes that it could have missed.

    >>> [round(end, 2) for end in mean_interval([0, 1, 2], [100, 200, 100])]
    [1.0, 0.93, 1.07]
    """
    points, weights = np.asarray(values, float), np.asarray(counts, float)
    z, size = critical_value(confidence), float(weights.sum())
    if not size:
        return UNKNOWN
    least, greatest = bounds or (float(points.min()), float(points.max()))
    mean, reach = float((points * weights).sum() / size), inf
    if size > 1:
        variance = float(((points - mean) ** 2 * weights).sum() / (size - 1))
        reach = _student(z, size - 1, confidence) * sqrt(variance / size)
    low, high = mean - reach, mean + reach
    if size - weights.max() < FEW_OBSERVATIONS:
        missed = missed_share(size, confidence)
        low = min(low, mean - missed * (mean - least))
        high = max(high, mean + missed * (greatest - mean))
    return Estimate(mean, max(low, least), min(high, greatest))


def median_interval(values: ArrayLike, counts: ArrayLike, confidence: float = 0.95) -> Estimate:
    """The median of ascending `values` seen `counts` times, between two order statistics.

    >>> median_interval([0, 1, 2, 3], [10, 35, 35, 20])
    Estimate(value=2.0, low=1.0, high=2.0)
    """
    points, running = np.asarray(values, float), np.cumsum(counts)
    z, size = critical_value(confidence), int(running[-1])
    if not size:
        return UNKNOWN

    def ranked(rank: int) -> float:
        if not 1 <= rank <= size:
            return float(points[0 if rank < 1 else -1])
        return float(points[np.searchsorted(running, rank)])

    outer = floor((size + 1 - z * sqrt(size)) / 2)
    median = (ranked((size + 1) // 2) + ranked(size // 2 + 1)) / 2
    return Estimate(median, ranked(outer), ranked(size + 1 - outer))


def paired_difference(only_a: int, only_b: int, deals: int, confidence: float = 0.95) -> Estimate:
    """A's win rate minus B's on the same deals, with Tango's score interval.

    `only_a` counts the deals that A won and B lost.

    >>> [round(end, 4) for end in paired_difference(30, 10, 1000)]
    [0.02, 0.008, 0.0336]
    """
    z, only_a, only_b, deals = critical_value(confidence), int(only_a), int(only_b), int(deals)
    if not deals:
        return Estimate(nan, -1.0, 1.0)
    if only_b > only_a:  # The quadratic below loses digits as the difference nears -1.
        value, low, high = paired_difference(only_b, only_a, deals, confidence)
        return Estimate(-value, -high, -low)

    def plausible(difference: float) -> bool:
        # The likeliest chance of a deal that only B wins, given the difference, solves a quadratic.
        linear = (2 * deals - only_a + only_b) * difference - only_a - only_b
        spread = difference * (1 - difference)
        chance = (sqrt(max(linear**2 + 8 * deals * only_b * spread, 0)) - linear) / (4 * deals)
        return (only_a - only_b - deals * difference) ** 2 <= z * z * deals * (2 * chance + spread)

    value = (only_a - only_b) / deals
    return Estimate(value, _edge(plausible, value, -1.0), _edge(plausible, value, 1.0))


def paired_ratio(both: int, only_a: int, only_b: int, confidence: float = 0.95) -> Estimate:
    """A's win rate over B's on the same deals, with Bonett and Price's hybrid score interval.

    If B never won, the ratio and its upper end are infinite, but the lower end still informs.

    >>> [round(end, 2) for end in paired_ratio(both=50, only_a=150, only_b=50)]
    [2.0, 1.64, 2.43]
    """
    z, both, only_a, only_b = critical_value(confidence), int(both), int(only_a), int(only_b)
    wins_a, wins_b, either = both + only_a, both + only_b, both + only_a + only_b
    if not either:
        return Estimate(nan, 0.0, inf)
    joint_error = sqrt((only_a + only_b + 2) / ((wins_a + 1) * (wins_b + 1)))
    own_errors = sum(sqrt(1 / (wins + 1) - 1 / (either + 2)) for wins in (wins_a, wins_b))
    a, b = (_wilson(wins, either, z * joint_error / own_errors) for wins in (wins_a, wins_b))
    if not wins_b:
        return Estimate(inf, a.low / b.high, inf)
    return Estimate(wins_a / wins_b, a.low / b.high, a.high / b.low)


def _wilson(wins: int, games: int, z: float) -> Estimate:
    if not games:
        return Estimate(nan, 0.0, 1.0)
    centre = (wins + z * z / 2) / (games + z * z)
    reach = z * sqrt(wins * (games - wins) / games + z * z / 4) / (games + z * z)
    low = centre - reach if wins else 0.0
    return Estimate(wins / games, low, centre + reach if wins < games else 1.0)


def _student(z: float, freedom: float, confidence: float) -> float:
    if freedom > 100_000:  # Right to nine places, and spares a large run the import of SciPy.
        return z + (z**3 + z) / (4 * freedom)
    from scipy.special import stdtrit

    return -float(stdtrit(freedom, (1 - confidence) / 2))


def _edge(plausible: Callable[[float], bool], inside: float, outside: float) -> float:
    """The last plausible value on the way from `inside` to `outside`."""
    for _ in range(64):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if plausible(middle) else (inside, middle)
    return inside
