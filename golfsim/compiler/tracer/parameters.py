"""Parameters as inputs of a trace, so that one kernel serves all their values.

A whole number needs a range, from which the width of its lanes is worked out. The narrower the
range, the more code can be traced; the wider, the more values share a kernel.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from golfsim.compiler.tracer.nodes import Node
from golfsim.compiler.tracer.reals import real_variable
from golfsim.compiler.tracer.symbols import variable

UNLIMITED = (-math.inf, math.inf)
_NARROW = (0, 15)  # For the length of a loop, a shift or a power.
_WIDER = [(-most, most) for most in (10**3, 10**6, 10**12)]

Range = tuple[int, int] | None
"""That of a whole number, or None for a float."""


class Number(NamedTuple):
    """A parameter, or one entry of a tuple."""

    value: Any
    limits: tuple[float, float] = UNLIMITED

    def range_within(self, low: int, high: int) -> Range:
        if isinstance(self.value, float):
            return None
        if isinstance(self.value, bool):
            return 0, 1
        return math.ceil(max(low, self.limits[0])), math.floor(min(high, self.limits[1]))


def ranges_to_try(numbers: Sequence[Number]) -> Iterator[tuple[Range, ...]]:
    """Ranges that hold some numbers: the most widely shared first, and last the values alone."""
    most = max(
        (abs(x.value) for x in numbers if type(x.value) is int and not _is_limited(x)), default=0
    )
    for ends in [*[wide for wide in _WIDER if most <= wide[1]][:1], _NARROW]:
        ranges = tuple(
            each.range_within(*(_WIDER[1] if ends != _NARROW and _is_limited(each) else ends))
            for each in numbers
        )
        pairs = zip(numbers, ranges, strict=True)
        if all(own is None or own[0] <= each.value <= own[1] for each, own in pairs):
            yield ranges
    # A default may lie outside its limits.
    yield tuple(Number(each.value).range_within(each.value, each.value) for each in numbers)


def _is_limited(number: Number) -> bool:
    return max(map(abs, number.limits)) <= _WIDER[1][1]


def is_input(ends: Range) -> bool:
    return ends is None or ends[0] != ends[1]


def stand_in(index: int, ends: Range) -> Node | int:
    """What a trace is given for a number."""
    if ends is None:
        return real_variable(f"parameter {index}", uniform=True)
    return variable(f"parameter {index}", *ends, uniform=True) if is_input(ends) else ends[0]
