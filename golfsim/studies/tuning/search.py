"""The search: CMA-ES (Hansen and Ostermeier, 2001), each generation on deals of its own."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.common.errors import InputError
from golfsim.common.files import save
from golfsim.game.scoring import Objective
from golfsim.studies.tuning.space import Space, Values

FIRST_DEAL = 10**15
"""Where the search's deals start: far past those that confirm it, and those of any likely run."""

_GENERATIONS = 60
_FEWEST_DEALS = 100  # For a candidate. A small budget has fewer generations instead.
_NEAR_WIN = 0.5
_AVERAGED_SHARE = 0.2


class Generation(NamedTuple):
    """Some candidates, and the games of each at every possible score."""

    candidates: list[Values]
    counts: list[list[int]]


Measure = Callable[[int, Sequence[Values], range], Generation]
"""Plays a generation, given its number, candidates and deals."""


class Search:
    """It resumes by being told again of the generations that were played."""

    def __init__(
        self, space: Space, objective: Objective, scores: NDArray[np.int64], budget: int, seed: int
    ) -> None:
        from cmaes import CMA

        self.space, self._objective, self._scores = space, objective, scores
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
        costs = np.array(generation.counts) @ self._costs(number)
        optimiser.tell(list(zip(points, costs.tolist(), strict=True)))
        self.centres.append(optimiser.mean.copy())
        self.generations.append(generation)

    def best(self) -> Values:
        """The centre of the last few generations. The best candidate seen is mostly lucky."""
        last = math.ceil(_AVERAGED_SHARE * len(self.centres))
        return self.space.values(np.mean(self.centres[-last:], axis=0))

    def _costs(self, number: int) -> list[float]:
        """What each score costs. Where wins are rare, near wins show the way at first; by
        halfway they only break ties.
        """
        if not self._objective.is_chance:
            return list(-self._objective.worth(self._scores))
        near = max(_NEAR_WIN * (1 - 2 * number / len(self.schedule)), 1e-4)
        misses = np.cumsum(1 - self._objective.value(self._scores)).tolist()
        return [1e-9 * miss - near**miss for miss in misses]


def _schedule(deals: int) -> list[range]:
    """The deals of each generation. They grow, as the differences to be told shrink."""
    count = min(max(deals // _FEWEST_DEALS, 2), _GENERATIONS)
    shares = list(accumulate(np.linspace(1, 4, count).tolist(), initial=0.0))
    edges = [FIRST_DEAL + round(deals * share / shares[-1]) for share in shares]
    return [range(*ends) for ends in pairwise(edges)]


JOURNAL = "search.json"
FORMAT = 1
_NEW_FOLDER = "Give --out a new folder."


class Journal:
    """Answers a search from the generations on record, and records those that must be played."""

    def __init__(self, folder: Path, asked: Mapping[str, Any], play: Measure) -> None:
        self._path, self._asked, self._play = folder / JOURNAL, _as_stored(asked), play
        self._generations = self._read() if self._path.exists() else []
        if not self._path.exists() and (folder.is_file() or any(folder.glob("[!.]*"))):
            raise InputError(f"{folder} holds something other than a search. {_NEW_FOLDER}")

    def measure(self, number: int, candidates: Sequence[Values], deals: range) -> Generation:
        if number >= len(self._generations):
            self._generations.append(self._play(number, candidates, deals))
            record = {"format": FORMAT, "asked": self._asked, "generations": self._generations}
            save(self._path, json.dumps(record).encode())
            return self._generations[number]
        stored = self._generations[number]
        stored = stored._replace(candidates=list(map(_with_tuples, stored.candidates)))
        shapes = [{name: np.shape(value) for name, value in x.items()} for x in stored.candidates]
        if shapes != [{name: np.shape(x[name]) for name in x} for x in candidates] or any(
            sum(counts) != len(deals) for counts in stored.counts
        ):
            raise self._damaged()
        # An edit can escape a player's identity, so its first games are played again.
        if number == 0 and self._play(number, stored.candidates, deals).counts != stored.counts:
            raise InputError(
                f"The player no longer plays the games in {self._path.parent}. {_NEW_FOLDER}"
            )
        return stored

    def _read(self) -> list[Generation]:
        try:
            record = json.loads(self._path.read_bytes())
            is_newer, asked = record["format"] > FORMAT, dict(record["asked"])
            generations = [] if is_newer else [Generation(*each) for each in record["generations"]]
            for candidates, counts in generations:
                np.array(counts, np.uint64).reshape(len(candidates), len(generations[0].counts[0]))
                numbers = [np.ravel(each) for values in candidates for each in values.values()]
                if not np.isfinite(np.concatenate(numbers)).all():
                    raise ValueError
        except (
            OSError,
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            ArithmeticError,
            RecursionError,
        ):
            raise self._damaged() from None
        if is_newer:
            raise InputError(f"{self._path} is from a newer golfsim. Upgrade to resume it.")
        if changed := [key for key, value in self._asked.items() if asked.get(key) != value]:
            raise InputError(
                f"{self._path.parent} holds a search with a different {' and '.join(changed)}. "
                f"Resume it with the command that began it. For another search: {_NEW_FOLDER}"
            )
        return generations

    def _damaged(self) -> InputError:
        return InputError(f"{self._path} is damaged. Restore it. {_NEW_FOLDER}")


def _with_tuples(values: Values) -> Values:
    return {name: tuple(each) if isinstance(each, list) else each for name, each in values.items()}


def _as_stored(value: object) -> Any:
    return json.loads(json.dumps(value))
