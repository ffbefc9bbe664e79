"""The space of a player's numeric parameters, the search of it, and the journal that resumes it.

The search is CMA-ES (Hansen and Ostermeier, 2001). Each generation plays deals of its own.
"""

import json
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from golfsim.common.errors import InputError, unknown_name
from golfsim.common.files import NEW_PLACE, check_same, resuming, save
from golfsim.compiler.source import instructions
from golfsim.game.scoring import STROKES, WIN, Objective
from golfsim.players.fair import FairPlayer
from golfsim.players.player import Player

MAX_NUMBERS = 200

Values = dict[str, Any]


class Axis(NamedTuple):
    """One number to tune. The optimiser sees it as 0 at `start`, and as 1 a `step` above."""

    name: str
    start: float
    step: float
    low: float
    high: float
    is_whole: bool

    def value(self, coordinate: float) -> float:
        """Rounded far below the step, so that a tuned player's name is short."""
        number = self.start + self.step * float(coordinate)
        rounded = round(number, 2 - math.floor(math.log10(self.step))) + 0.0
        inside = min(max(round(number) if self.is_whole else rounded, self.low), self.high)
        return int(inside) if self.is_whole else float(inside)

    @property
    def bounds(self) -> tuple[float, float]:
        """A little past the limits, so that the limits themselves get tried."""
        ends = np.clip([self.low - self.start, self.high - self.start], -1e30, 1e30) / self.step
        return ends[0] - 0.5, ends[1] + 0.5


class Space:
    """The numbers of a player that may change: all, or `only` some parameters'."""

    def __init__(self, player: Player, only: Collection[str] = ()) -> None:
        numeric = {
            name: value
            for name, value in player.parameters.items()
            if not isinstance(value, bool | str) and (name in only or not _is_luck(player, name))
        }
        if not numeric or not isinstance(player, FairPlayer):
            raise InputError(
                f"The player {player.name!r} has nothing to tune. Give its function a parameter "
                "with a number as its default, like `def mine(play, weight=1.0)`."
            )
        for name in set(only) - numeric.keys():
            raise unknown_name("parameter to tune", name, numeric)
        limits = {name: _limits(player, name) for name in numeric if not only or name in only}
        self.start = {name: numeric[name] for name, (low, high) in limits.items() if low < high}
        if not self.start:
            raise InputError(f"The limits leave {', '.join(limits)} just one value. Widen them.")
        numbers = [(name, each) for name in self.start for each in _numbers(self.start[name])]
        for name, number in numbers:
            if not math.isfinite(number):
                raise InputError(
                    f"{name} is {number}, which no search can start from. Give it a finite "
                    "value, or leave it alone with --only."
                )
        if len(numbers) > MAX_NUMBERS:
            raise InputError(f"At most {MAX_NUMBERS} numbers can be tuned. Pick some with --only.")
        # A weight that starts at 0 says nothing of its size, so it borrows that of the others.
        sizes = (abs(each) for value in numeric.values() for each in _numbers(value))
        typical = median([size for size in sizes if 0 < size < math.inf] or [1])
        self.axes = [_axis(name, each, typical, *limits[name]) for name, each in numbers]

    def point(self, values: Values) -> NDArray[np.float64]:
        numbers = (each for name in self.start for each in np.ravel(values[name]))
        pairs = zip(self.axes, numbers, strict=True)
        return np.array([(number - axis.start) / axis.step for axis, number in pairs])

    def values(self, point: NDArray[np.float64]) -> Values:
        found: dict[str, list[float]] = {name: [] for name in self.start}
        for axis, coordinate in zip(self.axes, point, strict=True):
            found[axis.name].append(axis.value(coordinate))
        return {
            name: tuple(numbers) if isinstance(self.start[name], tuple) else numbers[0]
            for name, numbers in found.items()
        }


def _is_luck(player: Player, name: str) -> bool:
    """Whether a parameter only picks a random stream."""
    functions = [part.function for part in getattr(player, "parts", ()) if name in part.parameters]
    steps = [step for each in functions for step in instructions(each.__code__)]
    before = [last for (_, last), (op, read) in pairwise(steps) if "FAST" in op and read == name]
    return set(before) == {"random"}


def _numbers(value: Any) -> tuple[float, ...]:
    return value if isinstance(value, tuple) else (value,)


def _limits(player: FairPlayer, name: str) -> tuple[float, float]:
    if len({part.parameters[name] for part in player.parts if name in part.parameters}) > 1:
        raise InputError(
            f"The terms of {player.name!r} have different values of {name}, and a search would "
            "give them one. Rename it in one of them, or leave it alone with --only."
        )
    stated = [part.limits[name] for part in player.parts if name in part.limits]
    low = max([-math.inf, *(ends[0] for ends in stated)])
    high = min([math.inf, *(ends[1] for ends in stated)])
    is_whole = isinstance(_numbers(player.parameters[name])[0], int)
    ends = (float(np.ceil(low)), float(np.floor(high))) if is_whole else (low, high)
    if ends[0] > ends[1]:
        kind = "whole number" if is_whole else "number"
        raise InputError(
            f"The range of {name} is empty: no {kind} is from {low} to {high}. "
            "Write its limits as (lowest, highest)."
        )
    return ends


def _axis(name: str, start: float, typical: float, low: float, high: float) -> Axis:
    size, is_whole = abs(start) or typical, isinstance(start, int)
    step = min((high - low) / 5, 10 * size) if math.isfinite(high - low) else size
    return Axis(name, min(max(start, low), high), max(step, is_whole), low, high, is_whole)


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
        if generation.candidates != candidates:  # Another processor began it, and rounds otherwise.
            points = [*map(self.space.point, generation.candidates)]
        costs = np.array(generation.counts) @ self._costs(number)
        optimiser.tell(list(zip(points, costs.tolist(), strict=True)))
        self.centres.append(optimiser.mean.copy())
        self.generations.append(generation)

    def best(self) -> Values:
        """The centre of the last few generations. The best candidate seen is mostly lucky."""
        last = math.ceil(_AVERAGED_SHARE * len(self.centres))
        return self.space.values(np.mean(self.centres[-last:], axis=0))

    def history(self) -> pd.DataFrame:
        values = {each.mean_column: each.value(self._scores.clip(min=0)) for each in (WIN, STROKES)}
        values[self._objective.mean_column] = self._objective.value(self._scores)
        counts = np.array([each.counts for each in self.generations]).sum(axis=1)
        means = {name: counts @ each / counts.sum(axis=1) for name, each in values.items()}
        centres = [*map(self.space.values, self.centres[1 : 1 + len(counts)])]
        return pd.DataFrame({"games": self.games[: len(counts)], **means, "parameters": centres})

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


def journaled(folder: Path, asked: Mapping[str, Any], play: Measure) -> Measure:
    """Answers a search from the generations on record, and records those that must be played."""
    path, kept = folder / JOURNAL, list[Generation]()
    if path.exists():
        with resuming(path):
            record = json.loads(path.read_bytes())
            if record["format"] > FORMAT:
                raise InputError(f"{path} is from a newer golfsim. Upgrade to resume it.")
            check_same(path, "search", asked, record["asked"])
            kept = [Generation(*each) for each in record["generations"]]
    elif folder.is_file() or any(folder.glob("[!.]*")):
        raise InputError(f"{folder} holds something other than a search: {NEW_PLACE}.")

    def measure(number: int, candidates: Sequence[Values], deals: range) -> Generation:
        if number >= len(kept):
            kept.append(play(number, candidates, deals))
            save(path, json.dumps({"format": FORMAT, "asked": asked, "generations": kept}).encode())
            return kept[number]
        with resuming(path):
            stored, counts = kept[number]
            stored = [_like(*pair) for pair in zip(stored, candidates, strict=True)]
            shape = len(stored), len(kept[0].counts[0])
            if any(np.array(counts, np.uint64).reshape(shape).sum(axis=1) != len(deals)):
                raise ValueError("the counts do not add up to the deals")
        # An edit can escape a player's identity, so its first games are played again.
        if number == 0 and play(number, stored, deals).counts != counts:
            raise InputError(f"The player no longer plays the games in {folder}: {NEW_PLACE}.")
        return Generation(stored, counts)

    return measure


def _like(stored: Values, model: Values) -> Values:
    """A candidate from JSON, which must have the numbers that another has."""
    shapes = [{name: np.shape(each[name]) for name in each} for each in (stored, model)]
    if shapes[0] != shapes[1] or not np.isfinite(np.hstack([*stored.values()])).all():
        raise ValueError("a candidate has other numbers")
    return {name: tuple(each) if isinstance(each, list) else each for name, each in stored.items()}
