"""The planner: a plug-in that sees the whole position and names its move."""

from collections.abc import Callable
from typing import Any, overload

from golfsim.players.fair import FairPlayer
from golfsim.players.plugins.function import Limits


class Planner(FairPlayer):
    """A player made by `@planner`."""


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
    make = Planner.maker(limits)
    return make if function is None else make(function)
