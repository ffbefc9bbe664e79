"""The planner: a plug-in that sees the whole position and names its move."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, overload

from golfsim.compiler.exact.checked import compile_checked
from golfsim.engines.scalar_engine import ScalarEngine
from golfsim.engines.view import View
from golfsim.game.rules import Variant
from golfsim.players.fair import FairPlayer
from golfsim.players.plugins.function import Limits, PlayerFunction

USERS_PLANNER_SPEED = 1e4


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Planner(FairPlayer):
    """A player made by `@planner`."""

    decorator = "planner"

    @property
    def speed(self) -> float:
        return USERS_PLANNER_SPEED

    def chooser(self, variant: Variant) -> Callable[[View], int]:
        function, arguments = self.parts[0].function, self.parts[0].arguments
        equipment = self._equipment(variant)
        return lambda view: function(view, *equipment, *arguments)

    def compile(self, variant: Variant, cache_key: str | None) -> ScalarEngine:
        choose = compile_checked(self.parts[0].function)
        return ScalarEngine(choose, self.arguments(variant), variant, cache_key)

    def arguments(self, variant: Variant) -> tuple[Any, ...]:
        return (*self._equipment(variant), *self.values[0])

    def _equipment(self, variant: Variant) -> tuple[Any, ...]:
        """What the function takes between the view and its parameters, made for each block."""
        return ()


@overload
def planner(function: Callable[..., int], /) -> Planner: ...
@overload
def planner(*, limits: Limits | None = None) -> Callable[[Callable[..., int]], Planner]: ...
def planner(function: Any = None, /, *, limits: Limits | None = None) -> Any:
    """Make a player of a function from a `View` to a column (from 0) or `DRAW`.

    It is called for every move, and only when a legal move exists. Further arguments with
    defaults are the player's parameters, and `limits` gives the range of any of them.

    >>> import golfsim
    >>> @planner
    ... def rightmost(view):
    ...     plays = view.plays()
    ...     return plays[-1] if plays else golfsim.DRAW
    >>> rightmost.moves(golfsim.deal(10, deck="pysol"), golfsim.Variant())[:2]
    [3, -1]
    """

    def decorate(function: Callable[..., int]) -> Planner:
        return Planner(parts=(PlayerFunction.of(function, 1, limits, version=None),))

    return decorate if function is None else decorate(function)
