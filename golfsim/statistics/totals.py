"""A measured score summed over several holes, and the sampling error of what follows from it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import log, sqrt
from numbers import Integral

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from golfsim.errors import InputError
from golfsim.statistics.intervals import Estimate, critical_value, missed_share

MAX_HOLES = 1000
NEGLIGIBLE = 1e-150  # Smaller chances count as 0, which keeps their products out of denormals.

Chances = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Hole:
    """The measured chance of each of some consecutive `scores` on one hole.

    `error` gives the standard error of the mean of any function of the score, from its values.
    """

    scores: NDArray[np.int64]
    chances: Chances
    deals: int
    error: Callable[[Chances], float]

    @classmethod
    def from_counts(cls, scores: NDArray[np.int64], counts: NDArray[np.int64]) -> "Hole":
        deals = int(counts.sum())
        chances = counts / deals

        def error(values: Chances) -> float:
            return sqrt(chances @ (values - chances @ values) ** 2 / deals)

        return cls(scores, chances, deals, error)

    def minus(self, other: "Hole") -> "Hole":
        """This score minus another's on a separate deal."""
        scores = np.arange(self.scores[0] - other.scores[-1], self.scores[-1] - other.scores[0] + 1)

        def error(values: Chances) -> float:
            own = np.correlate(values, other.chances[::-1], "valid")
            others = np.correlate(values, self.chances, "valid")[::-1]
            # The two may have been measured on the same deals; the sum holds for any correlation.
            return self.error(own) + other.error(others)

        chances = np.convolve(self.chances, other.chances[::-1])
        return Hole(scores, chances, min(self.deals, other.deals), error)

    def signs(self) -> "Hole":
        """Only whether the score is below, at or above 0."""
        places = np.sign(self.scores) + 1
        chances = np.bincount(places, self.chances).astype(float)
        return Hole(np.arange(-1, 2), chances, self.deals, lambda v: self.error(v[places]))


class Totals:
    """The distribution of a hole's score summed over `holes` independent deals."""

    def __init__(self, hole: Hole, holes: int) -> None:
        self.hole, self.holes = hole, checked_holes(holes)
        self.values = np.arange(holes * hole.scores[0], holes * hole.scores[-1] + 1)
        self._all_but_one = _power(hole.chances, holes - 1)
        self._shifted: dict[float, list[Chances]] = {}

    @cached_property
    def chances(self) -> Chances:
        return np.convolve(self._all_but_one, self.hole.chances)

    def chance(self, weights: NDArray[np.generic], confidence: float) -> Estimate:
        """The chance of an event that each total belongs to with a weight from 0 to 1."""
        z, inside = critical_value(confidence), weights.astype(float)
        yes, no = float(self.chances @ inside), float(self.chances @ (1 - inside))
        ends = [float(chances @ inside) for chances in self._alternatives(confidence)]
        if yes and no:
            # The smaller tail is the one that floating point holds well.
            reach = z * self._error(inside if yes < no else 1 - inside) / (yes * no)
            ends += [float(expit(log(yes) - log(no) + sign * reach)) for sign in (-1, 1)]
        value = yes / (yes + no)
        return Estimate(value, min(value, *ends), min(max(value, *ends), 1.0))

    def expected_least(self, rounds: int, confidence: float) -> Estimate:
        """The mean of the lowest total among some independent rounds."""

        def least(chances: Chances) -> float:
            return float(self.values[0] + _all_above(chances, rounds).sum())

        slope = -rounds * np.cumsum(_all_above(self.chances, rounds - 1)[::-1])[::-1]
        value, reach = least(self.chances), critical_value(confidence) * self._error(slope)
        ends = [value - reach, value + reach, *map(least, self._alternatives(confidence))]
        low, high = np.clip([min(ends), max(ends)], self.values[0], self.values[-1]).tolist()
        return Estimate(value, low, high)

    def _error(self, slope: Chances) -> float:
        """The delta method, for a figure with this slope in the chance of each total."""
        return self.holes * self.hole.error(np.correlate(slope, self._all_but_one, "valid"))

    def _alternatives(self, confidence: float) -> list[Chances]:
        """The totals if the lowest score, 0 or the highest had a share that the sample missed."""
        if confidence not in self._shifted:
            scores, share = self.hole.scores, missed_share(self.hole.deals, confidence)
            self._shifted[confidence] = [
                _power((1 - share) * self.hole.chances + share * (scores == score), self.holes)
                for score in {scores[0], 0, scores[-1]}
            ]
        return self._shifted[confidence]


def checked_holes(holes: int) -> int:
    if not isinstance(holes, Integral) or not 1 <= holes <= MAX_HOLES:
        raise InputError(
            f"A round has a whole number of holes from 1 to {MAX_HOLES:,}, not {holes!r}. "
            "Try 9 or 18."
        )
    return int(holes)


def _all_above(chances: Chances, rounds: int) -> Chances:
    """For each total, the chance that all of some rounds are above it."""
    at_most = np.cumsum(chances)
    possible = at_most < at_most[-1]
    return np.exp(rounds * np.log1p(-np.where(possible, at_most / at_most[-1], 0))) * possible


def _power(chances: Chances, count: int) -> Chances:
    """Direct convolution by squaring. A Fourier transform would drown the tails in rounding."""
    if count == 0:
        return np.ones(1)
    half = _power(chances, count // 2)
    whole = np.convolve(half, half)
    if count % 2:
        whole = np.convolve(whole, chances)
    return np.where(whole < NEGLIGIBLE, 0, whole)
