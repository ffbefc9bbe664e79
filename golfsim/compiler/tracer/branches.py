"""Which lanes have come a certain way through some branches, and joining values where they meet."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import count
from operator import or_
from types import MethodType
from typing import Any

from golfsim.compiler.tracer.nodes import NotVectorisable
from golfsim.compiler.tracer.reals import is_float, is_number, select_real
from golfsim.compiler.tracer.symbols import Symbol, select, symbol

_numbers = count()


@dataclass(frozen=True, order=True)
class _Fork:
    before: "Guard" = field(compare=False)
    condition: Symbol = field(compare=False)
    number: int = field(default_factory=_numbers.__next__)


@dataclass(frozen=True)
class Guard:
    """The lanes that took any of some sides of forks; with no sides, every lane.

    Once both sides of a fork have met again, the guard is the one from before it.
    """

    sides: frozenset[tuple[_Fork, bool]] = frozenset()

    @cached_property
    def holds(self) -> Symbol:
        sides = sorted(self.sides)
        ways = [fork.before.holds & (fork.condition ^ (not side)) for fork, side in sides]
        return reduce(or_, ways) if ways else symbol(1)

    def split(self, condition: Symbol) -> tuple["Guard", "Guard"]:
        """The lanes in which a condition holds, and the rest."""
        _ = self.holds  # Now, so that a long line of forks needs no deep recursion later.
        fork = _Fork(self, condition)
        return Guard(frozenset([(fork, True)])), Guard(frozenset([(fork, False)]))

    def __or__(self, other: "Guard") -> "Guard":
        sides = self.sides | other.sides
        while whole := [fork for fork, side in sides if side and (fork, False) in sides]:
            sides = sides - {(whole[0], True), (whole[0], False)} | whole[0].before.sides
        return Guard(sides)


EVERY_LANE = Guard()
guard: ContextVar[Guard] = ContextVar("guard", default=EVERY_LANE)
"""The lanes for which code is now being traced."""


class Unlike(NotVectorisable):
    """No one value can stand for both of two, such as a number and None."""


def either(condition: Symbol, chosen: Any, otherwise: Any) -> Any:
    """`chosen if condition else otherwise`, without a branch. Raises `Unlike` if it cannot."""
    if condition.constant is not None or chosen is otherwise:
        return chosen if condition.constant else otherwise
    kind = type(chosen)
    if kind is type(otherwise) and kind in (int, float, str, MethodType) and chosen == otherwise:
        return chosen
    if is_number(chosen) and is_number(otherwise):
        has_float = is_float(chosen) or is_float(otherwise)
        return (select_real if has_float else select)(condition, chosen, otherwise)
    if kind is type(otherwise) is tuple and len(chosen) == len(otherwise):
        return tuple(either(condition, *pair) for pair in zip(chosen, otherwise, strict=True))
    raise Unlike("it chooses between values of different kinds")
