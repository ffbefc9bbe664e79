"""Which lanes have come a certain way through a function's branches."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import count
from operator import or_

from golfsim.tracer.symbols import Symbol, symbol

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
        ways = [
            fork.before.holds & (fork.condition ^ (not side)) for fork, side in sorted(self.sides)
        ]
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
