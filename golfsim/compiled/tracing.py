"""Turn a function with branches into one branch-free expression, by running every path."""

from collections.abc import Callable
from typing import Any, NamedTuple

from golfsim.compiled.symbols import NotVectorisable, Symbol, decide, select, symbol

MAX_PATHS = 64
"""Every lane pays for every path, so beyond this many a scalar loop is the better choice."""


class Traced(NamedTuple):
    """What a function returns: `value`, which means nothing where `is_none`."""

    value: Symbol
    is_none: Symbol


class _Fork(BaseException):
    """The function asked a question that this path has not yet answered."""

    def __init__(self, condition: Symbol) -> None:
        self.condition = condition


def trace(function: Callable[[], Any]) -> Traced:
    """The result of a pure function of symbols, which returns an integer or None."""
    paths = 1

    def explore(answers: dict[str, bool]) -> Traced:
        nonlocal paths
        try:
            result = _run(function, answers)
        except _Fork as fork:
            condition = fork.condition
        else:
            return Traced(symbol(0 if result is None else result), symbol(result is None))
        paths += 1
        if paths > MAX_PATHS:
            raise NotVectorisable(f"it has more than {MAX_PATHS} paths through its branches")
        yes, no = (explore(answers | {condition.digest: answer}) for answer in (True, False))
        is_none = select(condition, yes.is_none, no.is_none)
        if yes.is_none.constant or no.is_none.constant:
            return Traced(no.value if yes.is_none.constant else yes.value, is_none)
        return Traced(select(condition, yes.value, no.value), is_none)

    return explore({})


def _run(function: Callable[[], Any], answers: dict[str, bool]) -> Any:
    def answer(condition: Symbol) -> bool:
        if condition.digest not in answers:
            raise _Fork(condition)
        return answers[condition.digest]

    token = decide.set(answer)
    try:
        return function()
    except Exception as error:
        # The path may be one that no game takes; a slower engine finds out.
        raise NotVectorisable(f"tracing it raised {type(error).__name__}") from error
    finally:
        decide.reset(token)
