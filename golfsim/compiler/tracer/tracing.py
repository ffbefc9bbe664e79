"""Turn a function with branches into one branch-free expression.

Its own code is walked, which joins the branches. Where a symbol reaches code that is not walked
and is asked for its truth, the whole function is run again for each answer.

A parameter that is a whole number needs a range, from which the width of its lanes is worked out.
The narrower the range, the more code can be traced; the wider, the more values share a kernel.
"""

import gc
import math
import os
import sys
import sysconfig
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from types import FrameType
from typing import Any, NamedTuple

from golfsim.compiler.digest import PACKAGE
from golfsim.compiler.tracer.branches import EVERY_LANE, either, guard
from golfsim.compiler.tracer.containers import any_of
from golfsim.compiler.tracer.nodes import Node, NotVectorisable, keep_watch, run_whole, spend
from golfsim.compiler.tracer.reals import Real, compare, is_float, real, real_variable
from golfsim.compiler.tracer.symbols import Symbol, decide, fail_if, select, symbol, variable
from golfsim.compiler.tracer.walking import Result, walk

MAX_PATHS = 64
"""Every lane pays for every path, so beyond this many a scalar loop is the better choice."""

MAX_WORK = 60_000  # In nodes made. That takes a second or so.
MAX_SECONDS = 2.5  # Of this thread's own time. It is a backstop, as machines differ.
_LIBRARIES = tuple(map(sysconfig.get_path, ("stdlib", "platstdlib", "purelib", "platlib")))
_PACKAGE = f"{PACKAGE}{os.sep}"

UNLIMITED = (-math.inf, math.inf)
_NARROW = (0, 15)  # For the length of a loop, a shift or a power.
_WIDER = [(-most, most) for most in (10**3, 10**6, 10**12)]

Range = tuple[int, int] | None
"""That of a whole number, or None for a float."""


class Traced(NamedTuple):
    """What a function returns: `value`, which means nothing where `is_none`.

    Neither means anything where it `fails`: where Python might raise, or the value is NaN.
    """

    value: Symbol | Real
    is_none: Symbol
    fails: Symbol


class Budget:
    """What tracing one player may cost, since a `while` may never end for symbols.

    Each attempt has `MAX_WORK`, which runs out at the same point on every machine. They share
    `MAX_SECONDS`, which is for code that is run and not walked, and so makes no nodes.
    """

    def __init__(self) -> None:
        self.work, self._deadline, self._seconds_left = 0.0, 0.0, MAX_SECONDS
        self._users_frame: FrameType | None = None  # The outermost that is running.

    def attempt(self, tracing: Callable[[], Any]) -> Any:
        """Call a function, which is ended by `NotVectorisable` when the budget runs out."""
        self.work, self._users_frame, debugger = 0.0, None, sys.gettrace()
        tokens = spend.set(self._spend), keep_watch.set(partial(sys.settrace, self._watch))
        collects = gc.isenabled()
        gc.disable()  # In a long session, one collection could take all of the seconds.
        self._deadline = time.thread_time() + self._seconds_left
        try:
            return run_whole(tracing)
        finally:
            sys.settrace(debugger)
            self._seconds_left = self._deadline - time.thread_time()
            if collects:
                gc.enable()
            spend.reset(tokens[0])
            keep_watch.reset(tokens[1])

    def _spend(self, work: float) -> None:
        self.work += work
        if self.work > MAX_WORK or time.thread_time() > self._deadline:
            self.work = math.inf
            raise NotVectorisable("its loops are too long, or have no fixed limit")

    def _watch(self, frame: FrameType, event: str, argument: Any) -> Any:
        """Look at the clock on each line of the user's. To stop a library might break it."""
        file = frame.f_code.co_filename
        if file.startswith(_PACKAGE) and not self._users_frame:
            sys.settrace(None)  # Being watched would make the tracer three times as slow.
        if file.startswith((_PACKAGE, "<frozen", *_LIBRARIES)):
            return None
        self._spend(0)
        has_left = event == "return" and frame is self._users_frame
        self._users_frame = None if has_left else self._users_frame or frame
        return self._watch


class _Fork(BaseException):
    """The function asked a question that this path has not yet answered."""


def trace(function: Callable[..., Any], *arguments: Any) -> Traced:
    """The result of a pure function of symbols, which returns a number or None."""
    try:
        return _explore(partial(walk, function, *arguments))
    except NotVectorisable:
        # Code that cannot be walked can still be run, if it has few paths and no floats.
        with suppress(NotVectorisable):
            return _explore(lambda: [Result(EVERY_LANE, run_whole(function, *arguments))])
        raise


def _explore(function: Callable[[], list[Result]]) -> Traced:
    spend.get()(0)  # An earlier try may have left nothing.
    paths = 1

    def explore(answers: dict[str, bool]) -> Traced:
        nonlocal paths
        condition = copy_context().run(_run, function, answers)
        if isinstance(condition, Traced):
            return condition
        paths += 1
        if paths > MAX_PATHS:
            raise NotVectorisable(f"it has more than {MAX_PATHS} paths through its branches")
        yes, no = (explore(answers | {condition.digest: answer}) for answer in (True, False))
        return _either(condition, yes, no)

    return explore({})


def _either(condition: Symbol, yes: Traced, no: Traced) -> Traced:
    if yes.is_none.constant or no.is_none.constant:
        value = no.value if yes.is_none.constant else yes.value
    else:
        value = either(condition, yes.value, no.value)
    is_none = select(condition, yes.is_none, no.is_none)
    return Traced(value, is_none, select(condition, yes.fails, no.fails))


def _is_last_value(condition: Symbol, answers: dict[str, bool]) -> bool:
    """Whether this asks if a symbol has the only value left to it, as a dictionary does."""
    if condition.operation != "eq":
        return False
    asked, value = map(symbol, condition.operands)
    others = (answers.get((asked == other).digest) for other in range(asked.low, asked.high))
    return value.constant == asked.high and all(answer is False for answer in others)


def _run(function: Callable[[], list[Result]], answers: dict[str, bool]) -> Traced | Symbol:
    """The function's result on one path, or else the first question that is still open."""
    unanswered = []  # Kept apart from the exception, which numpy swallows when it takes an index.
    failures = []

    def answer(condition: Symbol) -> bool:
        if _is_last_value(condition, answers):
            return True
        if condition.digest not in answers:
            unanswered.append(condition)
            raise _Fork
        return answers[condition.digest]

    decide.set(answer)
    fail_if.set(lambda condition: failures.append(condition & guard.get().holds))
    try:
        results = function()
    except (Exception, NotVectorisable, _Fork) as error:
        if not unanswered and isinstance(error, NotVectorisable):
            raise
        if not unanswered:
            # The path may be one that no game takes; a slower engine finds out.
            raise NotVectorisable(f"tracing it raised {type(error).__name__}") from error
    if unanswered:
        return unanswered[0]
    traced = _traced(results[0].value)
    for lanes, value in results[1:]:
        traced = _either(lanes.holds, _traced(value), traced)
    return traced._replace(fails=traced.fails | any_of(failures))


def _traced(value: Any) -> Traced:
    if is_float(value):
        return Traced(real(value), symbol(0), compare("==", value, value) ^ 1)
    return Traced(symbol(0 if value is None else value), symbol(value is None), symbol(0))


# Stand-ins for parameters.


class Number(NamedTuple):
    """A parameter, or one entry of a tuple."""

    value: Any
    limits: tuple[float, float] = UNLIMITED

    @property
    def is_free(self) -> bool:
        return max(map(abs, self.limits)) > _WIDER[1][1]

    def range_within(self, low: int, high: int) -> Range:
        if isinstance(self.value, float):
            return None
        if isinstance(self.value, bool):
            return 0, 1
        return math.ceil(max(low, self.limits[0])), math.floor(min(high, self.limits[1]))


def ranges_to_try(numbers: Sequence[Number]) -> Iterator[tuple[Range, ...]]:
    """Ranges that hold some numbers: the most widely shared first, and last the values alone."""
    most = max((abs(x.value) for x in numbers if type(x.value) is int and x.is_free), default=0)
    for ends in [*[wide for wide in _WIDER if most <= wide[1]][:1], _NARROW]:
        limited = ends if ends == _NARROW else _WIDER[1]
        ranges = tuple(each.range_within(*(ends if each.is_free else limited)) for each in numbers)
        pairs = zip(numbers, ranges, strict=True)
        if all(own is None or own[0] <= each.value <= own[1] for each, own in pairs):
            yield ranges
    # A default may lie outside its limits.
    yield tuple(Number(each.value).range_within(each.value, each.value) for each in numbers)


def is_input(ends: Range) -> bool:
    return ends is None or ends[0] != ends[1]


def stand_in(index: int, ends: Range) -> Node | int:
    """What a trace is given for a number."""
    if ends is None:
        return real_variable(f"parameter {index}", uniform=True)
    return variable(f"parameter {index}", *ends, uniform=True) if is_input(ends) else ends[0]
