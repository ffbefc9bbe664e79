"""A measured score summed over several holes, and the sampling error of what follows from it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import comb, expm1, log
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from golfsim.common.errors import InputError
from golfsim.common.statistics.intervals import Estimate, critical_value, highest_chances

MAX_HOLES = 1000
NEGLIGIBLE = 1e-150  # Smaller chances count as 0, which keeps their products out of denormals.

Chances = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Hole:
    """The measured chance of each of some consecutive `scores` on one hole.

    `leaning(values, z)` gives the chances at which the mean of any function of the score, given
    by its values, is at its upper confidence limit.
    """

    scores: NDArray[np.int64]
    chances: Chances
    deals: int
    leaning: Callable[[Chances, float], Chances]

    @classmethod
    def from_counts(cls, scores: NDArray[np.int64], counts: NDArray[np.int64]) -> "Hole":
        deals, seen = int(counts.sum()), counts.astype(float)
        return cls(scores, seen / deals, deals, lambda values, z: highest_chances(values, seen, z))

    def minus(self, other: "Hole") -> "Hole":
        """This score minus another's on a separate deal."""
        scores = np.arange(self.scores[0] - other.scores[-1], self.scores[-1] - other.scores[0] + 1)

        def leaning(values: Chances, z: float) -> Chances:
            own = np.correlate(values, other.chances[::-1], "valid")
            others = np.correlate(values, self.chances, "valid")[::-1]
            # The two may have been measured on the same deals, so both go to their limits.
            return np.convolve(self.leaning(own, z), other.leaning(others, z)[::-1])

        chances = np.convolve(self.chances, other.chances[::-1])
        return Hole(scores, chances, min(self.deals, other.deals), leaning)

    def signs(self) -> "Hole":
        """Only whether the score is below, at or above 0."""
        places = np.sign(self.scores) + 1

        def by_sign(chances: Chances) -> Chances:
            return np.bincount(places, chances).astype(float)

        def leaning(values: Chances, z: float) -> Chances:
            return by_sign(self.leaning(values[places], z))

        return Hole(np.arange(-1, 2), by_sign(self.chances), self.deals, leaning)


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
        inside = weights.astype(float)
        yes, no = float(self.chances @ inside), float(self.chances @ (1 - inside))
        # The smaller tail is the one that floating point holds well.
        limits = self._limits(inside if yes < no else 1 - inside, confidence)
        ends = [float(chances @ inside) for chances in limits]
        value = yes / (yes + no)
        return Estimate(value, min(value, *ends), min(max(value, *ends), 1.0))

    def expected_least(self, rounds: int, confidence: float) -> Estimate:
        """The mean of the lowest total among some independent rounds."""

        def least(chances: Chances) -> float:
            return float(self.values[0] + _all_above(chances, rounds).sum())

        slope = -rounds * np.cumsum(_all_above(self.chances, rounds - 1)[::-1])[::-1]
        value = least(self.chances)
        ends = [value, *map(least, self._limits(slope, confidence))]
        low, high = np.clip([min(ends), max(ends)], self.values[0], self.values[-1]).tolist()
        return Estimate(value, low, high)

    def _limits(self, slope: Chances, confidence: float) -> list[Chances]:
        """The totals that bound a figure which has this slope in the chance of each total."""
        z, worth = critical_value(confidence), np.correlate(slope, self._all_but_one, "valid")
        leanings = (self.hole.leaning(sign * worth, z) for sign in (-1, 1))
        return [*(_power(each, self.holes) for each in leanings), *self._alternatives(confidence)]

    def _alternatives(self, confidence: float) -> list[Chances]:
        """The totals if the sample missed a share at either end, at 0, or that evens a match."""
        if confidence not in self._shifted:
            scores, chances = self.hole.scores, self.hole.chances
            # The greatest share that an outcome can plausibly have if a sample never showed it.
            most = -expm1(log((1 - confidence) / 2) / self.hole.deals)
            mean = float(chances @ scores)
            evening = np.clip(-(1 - most) * mean / most, scores[0], scores[-1])
            missed = [(most, score) for score in {scores[0], 0, evening, scores[-1]}]
            self._shifted[confidence] = [  # A fraction is shared between the scores beside it.
                _power((1 - share) * chances + share * (1 - abs(scores - at)).clip(0), self.holes)
                for share, at in [*missed, *self._tying(most, mean)]
            ]
        return self._shifted[confidence]

    def _tying(self, most: float, mean: float) -> list[tuple[float, float]]:
        """The missed share and score, if any, that most often cancel the other holes exactly.

        A match that is even on average may never be tied: nine holes of 10 or -10 cannot make 0.
        """
        ways = []
        for count in range(1, self.holes):
            share, owed = min(most, count / self.holes), -round((self.holes - count) * mean)
            if self.hole.scores[0] <= owed / count <= self.hole.scores[-1]:
                exact = _binomial(count, owed % count, owed % count / count)
                ways.append((_binomial(self.holes, count, share) * exact, share, owed / count))
        return [max(ways)[1:]] if ways else []


def _binomial(tries: int, hits: int, chance: float) -> float:
    return comb(tries, hits) * chance**hits * (1 - chance) ** (tries - hits)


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
