"""Turn a function with branches into one branch-free expression.

Its own code is walked, which joins the branches. Where a symbol reaches code that is not walked
and is asked for its truth, the whole function is run again for each answer.
"""

from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from typing import Any, NamedTuple

from golfsim.tracer.containers import any_of
from golfsim.tracer.guards import EVERY_LANE, guard
from golfsim.tracer.nodes import NotVectorisable
from golfsim.tracer.reals import Real, compare, real
from golfsim.tracer.symbols import Symbol, decide, fail_if, select, symbol
from golfsim.tracer.values import either, is_float
from golfsim.tracer.walking import Result, Walker

MAX_PATHS = 64
"""Every lane pays for every path, so beyond this many a scalar loop is the better choice."""


class Traced(NamedTuple):
    """What a function returns: `value`, which means nothing where `is_none`.

    Neither means anything where it `fails`: where Python might raise, or the value is NaN.
    """

    value: Symbol | Real
    is_none: Symbol
    fails: Symbol


class _Fork(BaseException):
    """The function asked a question that this path has not yet answered."""


def trace(function: Callable[..., Any], *arguments: Any) -> Traced:
    """The result of a pure function of symbols, which returns a number or None."""
    walker = Walker()
    try:
        return _explore(partial(walker.walk, function, *arguments))
    except NotVectorisable:
        # Code that cannot be walked can still be run, if it has few paths and no floats.
        with suppress(NotVectorisable):
            return _explore(lambda: [Result(EVERY_LANE, function(*arguments))])
        raise


def _explore(function: Callable[[], list[Result]]) -> Traced:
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
    others = (asked == other for other in range(asked.low, asked.high))
    return value.constant == asked.high and all(
        answers.get(other.digest) is False for other in others
    )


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
