"""The evaluator: a plug-in that scores the position at the end of a run."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from numbers import Real
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from golfsim.engines.run_search import (
    CARDS_LEFT,
    LAST_MOVE,
    PARENT,
    end_of,
    plain_runs,
    search_runs,
)
from golfsim.engines.view import View
from golfsim.game.rules import DRAW, Variant
from golfsim.kernels.jit import rebound
from golfsim.kernels.records import portable
from golfsim.players.fair import FairPlayer
from golfsim.players.one_run import fewest_left, is_one_run
from golfsim.plugins.exact.arithmetic import exact
from golfsim.plugins.exact.checked import compile_checked
from golfsim.plugins.function import Limits, PlayerFunction

Evaluate = Callable[..., Any]
EVALUATOR_SPEED = 5e4


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluator(FairPlayer):
    """A player made by `@evaluator`."""

    decorator = "evaluator"
    speed = EVALUATOR_SPEED

    @property
    def identity(self) -> str:
        # One function may serve as a heuristic too, and then plays other games.
        return super().identity if self.built_in else f"evaluator-{super().identity}"

    def chooser(self, variant: Variant) -> Callable[[View], int]:
        if is_one_run(variant.game):
            left = fewest_left(variant)
            return lambda view: next(p for p in view.plays() if left(view.after(p)) == left(view))
        function, arguments = self.parts[0].function, self.parts[0].arguments

        @lru_cache(maxsize=2**16)  # Each move of a run meets the same ends again.
        def score(end: View) -> Any:
            return _checked(function(end, *arguments))

        def choose(view: View) -> int:
            if not view.has_play():
                return DRAW
            runs = plain_runs(view)
            best = min(runs, key=lambda end: end.cards_left)
            if best.cards_left and view.stock_left:
                ends = (end for end in runs if end.can_draw())
                best = max(ends, key=lambda end: (score(end), len(runs[end])))
            return (*runs[best], DRAW)[0]

        return choose

    def _compiled_chooser(self) -> Any:
        return portable(rebound(_next_move, _evaluate=compile_checked(self.parts[0].function)))

    def _arguments(self, variant: Variant) -> tuple[Any, ...]:
        return np.zeros(variant.game.layout.cards + 2, np.int64), self._values[0]

    def _searches_runs(self) -> bool:
        return True

    def _wants_longest_run(self) -> list[bool]:
        return [True]  # With no stock, that is all that it wants.


def _checked(score: Any) -> Any:
    if not isinstance(score, Real | np.bool_) or score != score:
        raise ValueError(f"an evaluator must return a number, not {score!r}")
    return score


_evaluate: Any = None  # `rebound` makes this the player's function.


def _next_move(view: View, plan: NDArray[np.int64], arguments: Any) -> int:
    """The compiled twin of `Evaluator.chooser`. `plan` is a count, then a stack of moves to make.

    The rest of the best run is still the best partway along it, unless a card has been turned up
    or the search could now reach runs that it had left out.
    """
    if plan[0] == 0:
        if not view.has_play():
            return DRAW
        runs, count, is_all = search_runs(view)
        best = count - 1
        if runs[best, CARDS_LEFT] and view.stock_left:
            best, highest = -1, 0
            for row in range(count):
                end = end_of(view, runs, row)
                if end.can_draw():
                    value = exact(_evaluate(end, *arguments) + 0)
                    is_longer = end.cards_left < runs[best, CARDS_LEFT]
                    if (best < 0) | (value > highest) | ((value == highest) & is_longer):
                        best, highest = row, value
            plan[0], plan[1] = 1, DRAW
        else:
            while runs[best - 1, CARDS_LEFT] == runs[best, CARDS_LEFT]:
                best -= 1
        is_settled = (is_all and not view.packed_shape.face_down) or runs[best, CARDS_LEFT] == 0
        while best:
            plan[0] = plan[0] + 1 if is_settled else 1
            plan[plan[0]], best = runs[best, LAST_MOVE], runs[best, PARENT]
    plan[0] -= 1
    return plan[plan[0] + 1]


@overload
def evaluator(function: Evaluate, /) -> Evaluator: ...
@overload
def evaluator(*, limits: Limits | None = None) -> Callable[[Evaluate], Evaluator]: ...
def evaluator(function: Any = None, /, *, limits: Limits | None = None) -> Any:
    """Make a player of a function that scores the `View` at the end of a run.

    golfsim tries every run after which it may draw, the empty one too, plays the one that scores
    highest, and draws. Ties go to the longer run, then to the left. A run that wins is always best,
    and with the stock empty so is the one that leaves fewest cards. Further arguments with
    defaults are the player's parameters, and `limits` gives the range of any of them.

    >>> import golfsim
    >>> @evaluator
    ... def level(view, squares=0.1):
    ...     return -view.cards_left - squares * sum(view.height(c) ** 2 for c in range(view.places))
    >>> level.moves(golfsim.deal(10, deck="pysol"), golfsim.Variant("strict"))[:2]
    [0, -1]
    """

    def decorate(function: Evaluate) -> Evaluator:
        return Evaluator(parts=(PlayerFunction.of(function, 1, limits, version=None),))

    return decorate if function is None else decorate(function)


def built_in_evaluator(
    *, version: int, limits: Limits | None = None
) -> Callable[[Evaluate], Evaluator]:
    """`@evaluator` for golfsim's own. Raise `version` whenever the play changes."""
    return lambda function: Evaluator(parts=(PlayerFunction.of(function, 1, limits, version),))
