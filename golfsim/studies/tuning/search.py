"""The search: CMA-ES (Hansen and Ostermeier, 2001), each generation on deals of its own."""

import math
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from golfsim.studies.tuning.space import Space, Values

FIRST_DEAL = 10**15
"""Where the search's deals start: far past those that confirm it, and those of any likely run."""

_GENERATIONS = 60
_FEWEST_DEALS = 100  # For a candidate. A small budget has fewer generations instead.
_NEAR_WIN = 0.5
_AVERAGED_SHARE = 0.2


class Generation(NamedTuple):
    """Some candidates, and the games of each at every number of strokes."""

    candidates: list[Values]
    counts: list[list[int]]


Measure = Callable[[int, Sequence[Values], range], Generation]
"""Plays a generation, given its number, candidates and deals."""


class Search:
    """It resumes by being told again of the generations that were played."""

    def __init__(self, space: Space, objective: str, budget: int, seed: int) -> None:
        from cmaes import CMA

        self.space, self._objective = space, objective
        # Twice the usual number of candidates, because their scores are noisy.
        size = 2 * (4 + math.floor(3 * math.log(len(space.axes))))
        bounds = np.array([axis.bounds for axis in space.axes])
        self._optimiser = CMA(
            np.zeros(len(bounds)), 1.0, bounds, seed=seed % 2**32, population_size=size
        )
        self.schedule = _schedule(budget // size)
        self.games = [size * (deals.stop - FIRST_DEAL) for deals in self.schedule]
        self.generations: list[Generation] = []
        self.centres = [np.zeros(len(bounds))]

    def advance(self, measure: Measure) -> None:
        number, optimiser = len(self.generations), self._optimiser
        points = [optimiser.ask() for _ in range(optimiser.population_size)]
        candidates = [*map(self.space.values, points)]
        generation = measure(number, candidates, self.schedule[number])
        if (
            generation.candidates != candidates
        ):  # It was begun on a processor that rounds otherwise.
            points = [*map(self.space.point, generation.candidates)]
        costs = np.array(generation.counts) @ self._costs(number, len(generation.counts[0]))
        optimiser.tell(list(zip(points, costs.tolist(), strict=True)))
        self.centres.append(optimiser.mean.copy())
        self.generations.append(generation)

    def best(self) -> Values:
        """The centre of the last few generations. The best candidate seen is mostly lucky."""
        last = math.ceil(_AVERAGED_SHARE * len(self.centres))
        return self.space.values(np.mean(self.centres[-last:], axis=0))

    def _costs(self, number: int, outcomes: int) -> list[float]:
        """What each number of strokes costs. Where wins are rare, near wins show the way at
        first; by halfway they only break ties.
        """
        if self._objective == "strokes":
            return list(range(outcomes))
        near = max(_NEAR_WIN * (1 - 2 * number / len(self.schedule)), 1e-4)
        return [1e-9 * strokes - near**strokes for strokes in range(outcomes)]


def _schedule(deals: int) -> list[range]:
    """The deals of each generation. They grow, as the differences to be told shrink."""
    count = min(max(deals // _FEWEST_DEALS, 2), _GENERATIONS)
    shares = list(accumulate(np.linspace(1, 4, count).tolist(), initial=0.0))
    edges = [FIRST_DEAL + round(deals * share / shares[-1]) for share in shares]
    return [range(*ends) for ends in pairwise(edges)]
