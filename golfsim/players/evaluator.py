"""Evaluators: plug-ins that score the position at the end of a run, or many in one call."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import accumulate
from numbers import Real
from typing import Any, ClassVar, overload

import numpy as np
from numba import typeof
from numpy.typing import NDArray

from golfsim.compiler.calls import column_reader
from golfsim.compiler.exact.arithmetic import exact
from golfsim.compiler.exact.checked import compile_checked
from golfsim.compiler.jit import specialised
from golfsim.compiler.tracer.lanes import LaneLoop
from golfsim.compiler.tracer.nodes import Node
from golfsim.engines.batch_engine import Positions
from golfsim.engines.run_choice import (
    Scoring,
    best_run,
    ending,
    lane_scorer,
    run_engine,
    trace_scorer,
)
from golfsim.engines.scalar_engine import ScalarEngine
from golfsim.engines.view import View
from golfsim.engines.viewing import opening_view, view_of
from golfsim.game.position import Position
from golfsim.game.rules import DRAW, Variant
from golfsim.players.back_ends import BATCH, LANES, SCALAR, BackEnd, TracedScore, play_compiled
from golfsim.players.fair import FairPlayer
from golfsim.players.plugins.function import Limits, PlayerFunction

Evaluate = Callable[..., Any]
EVALUATOR_SPEED = 5e4


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluator(FairPlayer):
    """A player made by `@evaluator`."""

    decorator = "evaluator"
    back_ends: ClassVar[tuple[BackEnd, ...]] = (LANES, SCALAR)
    speed = EVALUATOR_SPEED

    @property
    def identity(self) -> str:
        # One function may serve as a heuristic too, and then plays other games.
        return super().identity if self.built_in else f"evaluator-{super().identity}"

    def chooser(self, variant: Variant) -> Callable[[View], int]:
        plan: dict[View, int] = {}

        def choose(view: View) -> int:
            nonlocal plan
            if view not in plan:
                moves = best_run(view, self._scores)
                views = accumulate(moves[:-1], type(view).after, initial=view)
                plan = dict(zip(views, moves, strict=True))
            return plan.pop(view)

        return choose

    def weigh(self, position: Position, variant: Variant) -> tuple[int, dict[int, Any]]:
        """A move's score is that of the end of the best run that starts with it."""
        view, move = view_of(position, variant), super().weigh(position, variant)[0]
        ends = {DRAW: view} if view.can_draw() else {}
        for first in view.plays() if view.has_draw else []:
            start = view.after(first)
            run = best_run(start, self._scores) if start.cards_left else ()
            ends[first] = reduce(View.after, [each for each in run if each != DRAW], start)
        return move, dict(zip(ends, self._scores(list(ends.values())) if ends else [], strict=True))

    def _scores(self, ends: list[View]) -> Sequence[Any]:
        function, arguments = self.parts[0].function, self.parts[0].arguments
        return [_checked(function(end, *arguments)) for end in ends]

    def trace(
        self, variant: Variant, scores: list[TracedScore], parameters: list[Node | int]
    ) -> LaneLoop:
        return trace_scorer(variant, scores[0], parameters)

    def play_in_lanes(self, loop: LaneLoop, variant: Variant, inputs: Sequence[Any]) -> Any:
        return partial(play_compiled, self, run_engine(lane_scorer(loop), variant), variant)

    def compile(self, variant: Variant, cache_key: str | None) -> ScalarEngine:
        start = opening_view(variant)
        scorer = specialised(
            _score_each,
            cache_key,
            _evaluate=compile_checked(self.parts[0].function),
            _read_ending=column_reader(typeof(ending(start))),
            _read_numbers=column_reader(typeof((start, 0, self.values[0]))),
        )
        return run_engine(scorer, variant)

    def arguments(self, variant: Variant) -> tuple[Any, ...]:
        return (Scoring.of(variant, self.values[0]),)

    def _searches_runs(self) -> bool:
        return True

    def _wants_longest_run(self) -> bool:
        return True  # With no stock, that is all that it wants.


def _checked(score: Any) -> Any:
    if not isinstance(score, Real | np.bool_) or score != score:
        raise ValueError(f"an evaluator must return a number, not {score!r}")
    return score


# `specialised` gives these names a meaning.
_evaluate: Any = None
_read_ending: Any = None
_read_numbers: Any = None


def _score_each(ends: Any, count: int, numbers: Any, scores: Any) -> None:
    """The scorer of an evaluator that cannot be traced."""
    start, _, values = _read_numbers(numbers, 0)
    for index in range(count):
        end = start._ending(*_read_ending(ends, index))
        scores[index] = exact(_evaluate(end, *values) + 0.0)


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
    return lambda function: Evaluator(
        parts=(PlayerFunction.of(function, 1, limits, version),), needs=("a foundation",)
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BatchEvaluator(Evaluator):
    """A player made by `@batch_evaluator`."""

    decorator = "batch_evaluator"
    speed = 5e3
    back_ends = (BATCH,)

    def _scores(self, ends: list[View]) -> Sequence[Any]:
        return self._batch_scores(Positions.of(ends)).tolist()

    def _batch_scores(self, positions: Positions) -> NDArray[np.float64]:
        found = self.parts[0].function(positions, *self.parts[0].arguments)
        scores = np.asarray(found, np.float64)
        if scores.shape not in ((len(positions),), (len(positions), 1)) or np.isnan(scores).any():
            raise ValueError(
                f"a batch evaluator must return a number for each of its {len(positions)} "
                f"positions, and no NaN, not an array of shape {scores.shape}"
            )
        return scores.ravel()

    def arguments(self, variant: Variant) -> tuple[Any, ...]:
        return (self._batch_scores,)


@overload
def batch_evaluator(function: Evaluate, /) -> BatchEvaluator: ...
@overload
def batch_evaluator(*, limits: Limits | None = None) -> Callable[[Evaluate], BatchEvaluator]: ...
def batch_evaluator(function: Any = None, /, *, limits: Limits | None = None) -> Any:
    """As `@evaluator`, for a function from `Positions` to an array with a score for each.

    It is never compiled, so it may use numpy, scikit-learn or PyTorch as they are. A batch mixes
    the positions of many games, and a row's score must depend on that row alone.

    >>> import golfsim
    >>> @batch_evaluator
    ... def level(positions, squares=0.1):
    ...     return -positions.cards_left - squares * (positions.heights**2).sum(axis=1)
    >>> level.moves(golfsim.deal(10, deck="pysol"), golfsim.Variant("strict"))[:2]
    [0, -1]
    """

    def decorate(function: Evaluate) -> BatchEvaluator:
        return BatchEvaluator(parts=(PlayerFunction.of(function, 1, limits, version=None),))

    return decorate if function is None else decorate(function)
