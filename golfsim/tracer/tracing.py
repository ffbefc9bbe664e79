"""Turn a function with branches into one branch-free expression, by running every path."""

from collections.abc import Callable
from contextvars import copy_context
from typing import Any, NamedTuple

from golfsim.tracer.symbols import NotVectorisable, Symbol, decide, select, symbol

MAX_PATHS = 64
"""Every lane pays for every path, so beyond this many a scalar loop is the better choice."""


class Traced(NamedTuple):
    """What a function returns: `value`, which means nothing where `is_none`."""

    value: Symbol
    is_none: Symbol


class _Fork(BaseException):
    """The function asked a question that this path has not yet answered."""


def trace(function: Callable[[], Any]) -> Traced:
    """The result of a pure function of symbols, which returns an integer or None."""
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
        is_none = select(condition, yes.is_none, no.is_none)
        if yes.is_none.constant or no.is_none.constant:
            return Traced(no.value if yes.is_none.constant else yes.value, is_none)
        return Traced(select(condition, yes.value, no.value), is_none)

    return explore({})


def _is_last_value(condition: Symbol, answers: dict[str, bool]) -> bool:
    """Whether this asks if a symbol has the only value left to it, as a dictionary does."""
    if condition.operation != "eq":
        return False
    asked, value = condition.operands
    others = (asked == other for other in range(asked.low, asked.high))
    return value.constant == asked.high and all(
        answers.get(other.digest) is False for other in others
    )


def _run(function: Callable[[], Any], answers: dict[str, bool]) -> Traced | Symbol:
    """The function's result on one path, or else the first question that is still open."""
    unanswered = []  # Kept apart from the exception, which numpy swallows when it takes an index.

    def answer(condition: Symbol) -> bool:
        if _is_last_value(condition, answers):
            return True
        if condition.digest not in answers:
            unanswered.append(condition)
            raise _Fork
        return answers[condition.digest]

    decide.set(answer)
    try:
        result = function()
    except (Exception, _Fork) as error:
        if not unanswered:
            # The path may be one that no game takes; a slower engine finds out.
            raise NotVectorisable(f"tracing it raised {type(error).__name__}") from error
    if unanswered:
        return unanswered[0]
    return Traced(symbol(0 if result is None else result), symbol(result is None))
