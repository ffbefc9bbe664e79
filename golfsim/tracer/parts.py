"""The parts into which a walk through a function splits, and how they are joined again."""

import math
from dataclasses import dataclass
from typing import Any

from golfsim.tracer.calls import Raises
from golfsim.tracer.containers import Items
from golfsim.tracer.guards import Guard
from golfsim.tracer.nodes import NotVectorisable
from golfsim.tracer.symbols import Symbol
from golfsim.tracer.values import Unlike, either

MAX_APART = 32
UNBOUND = object()


@dataclass(frozen=True, eq=False)
class Loop:
    """An iterator that parts of the walk can share, since it is replaced and never changed."""

    source: Items
    taken: int = 0


@dataclass(eq=False)
class Part:
    """Some lanes, the step that they have reached, and the values of their variables."""

    guard: Guard
    names: dict[str, Any]
    label: int
    step: int = 0
    waits_for: int | None = None  # The end of its loop, when it has jumped back.

    @property
    def turn(self) -> tuple[float, ...]:
        if self.waits_for is None:
            return self.label, self.step
        return self.waits_for, math.inf, -self.label

    def read(self, variable: Any) -> Any:
        value = self.names.get(variable.name, UNBOUND)
        if value is UNBOUND:
            raise Raises
        return value


def join(parts: list[Part], new: Part) -> None:
    """Add a part to a list, as one with any that is at the same step and has values like it."""
    beside = [each for each in parts if each.turn == new.turn]
    for old in beside:
        try:
            old.names = _joined(new.guard.holds, new.names, old.names)
        except Unlike:
            continue
        old.guard |= new.guard
        return
    if len(beside) >= MAX_APART:
        raise NotVectorisable(f"it has more than {MAX_APART} paths that cannot be joined")
    parts.append(new)


def _joined(condition: Symbol, new: dict[str, Any], old: dict[str, Any]) -> dict[str, Any]:
    names = {}
    for name in new.keys() | old.keys():
        pair = first, second = new.get(name, UNBOUND), old.get(name, UNBOUND)
        are_loops = isinstance(first, Loop) and isinstance(second, Loop)
        is_same = are_loops and first.source is second.source and first.taken == second.taken
        names[name] = first if is_same else either(condition, *pair)
    return names
