"""A player's numeric parameters, as the point that an optimiser moves."""

import math
from collections.abc import Collection
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.common.errors import InputError, unknown_name
from golfsim.compiler.source import instructions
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
        given = player.parameters
        numeric = {
            name: value for name, value in given.items() if not isinstance(value, bool | str)
        }
        numeric = {
            name: each
            for name, each in numeric.items()
            if name in only or not _is_luck(player, name)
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


def zero_like(value: Any) -> Any:
    return tuple(map(zero_like, value)) if isinstance(value, tuple) else type(value)(0)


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
