"""Evaluators: plug-ins that score the position at the end of a run, or many in one call."""

from collections.abc import Callable, Sequence
from functools import reduce
from numbers import Real
from typing import Any, ClassVar, overload

import numpy as np
from numpy.typing import NDArray

from golfsim.engines.batch_engine import Positions
from golfsim.engines.python_engine import Choose
from golfsim.engines.run_choice import Scoring, best_run, run_engine, scalar_scorer
from golfsim.engines.scalar_engine import ScalarEngine
from golfsim.engines.view import View
from golfsim.game.rules import DRAW, Variant
from golfsim.players.back_ends import BATCH, LANES, SCALAR, BackEnd
from golfsim.players.fair import FairPlayer
from golfsim.players.plugins.function import Limits

Evaluate = Callable[..., Any]


class Evaluator(FairPlayer):
    """A player made by `@evaluator`."""

    decorator = "evaluator"
    back_ends: ClassVar[tuple[BackEnd, ...]] = (LANES, SCALAR)
    scores_runs = True
    speed = 5e4

    @property
    def identity(self) -> str:
        # One function may serve as a heuristic too, and then plays other games.
        return super().identity if self.built_in else f"evaluator-{super().identity}"

    def chooser(self, variant: Variant) -> Choose:
        plan, unseen = list[int](), 0

        def choose(view: View) -> int:
            nonlocal plan, unseen
            if not plan or view.packed_unseen != unseen:  # It is good until a card is turned up.
                plan, unseen = list(best_run(view, self._scores)), view.packed_unseen
            return plan.pop(0)

        return choose

    def scores(self, view: View) -> dict[int, Any]:
        """A move's score is that of the end of the best run that starts with it."""
        ends = {DRAW: view} if view.can_draw() else {}
        for first in view.plays() if view.has_draw else []:
            start = view.after(first)
            run = best_run(start, self._scores) if start.cards_left else ()
            ends[first] = reduce(View.after, [each for each in run if each != DRAW], start)
        return dict(zip(ends, self._scores(list(ends.values())) if ends else [], strict=True))

    def _scores(self, ends: list[View]) -> Sequence[Any]:
        function, arguments = self.parts[0].function, self.parts[0].arguments
        return [_checked(function(end, *arguments)) for end in ends]

    def compile(self, variant: Variant, cache_key: str | None) -> ScalarEngine:
        scorer = scalar_scorer(self.parts[0].function, self.values[0], variant, cache_key)
        return run_engine(scorer, variant)

    def arguments(self, variant: Variant) -> tuple[Any, ...]:
        return (Scoring.of(variant, self.values[0]),)


def _checked(score: Any) -> Any:
    if not isinstance(score, Real | np.bool_) or score != score:
        raise ValueError(f"an evaluator must return a number, not {score!r}")
    return score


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
    make = Evaluator.maker(limits)
    return make if function is None else make(function)


class BatchEvaluator(Evaluator):
    """A player made by `@batch_evaluator`."""

    decorator = "batch_evaluator"
    speed = 5e3
    back_ends = (BATCH,)

    def _scores(self, ends: list[View]) -> Sequence[Any]:
        return self.batch_scores(Positions.of(ends)).tolist()

    def batch_scores(self, positions: Positions) -> NDArray[np.float64]:
        found = self.parts[0].function(positions, *self.parts[0].arguments)
        scores = np.asarray(found, np.float64)
        if scores.shape not in ((len(positions),), (len(positions), 1)) or np.isnan(scores).any():
            raise ValueError(
                f"a batch evaluator must return a number for each of its {len(positions)} "
                f"positions, and no NaN, not an array of shape {scores.shape}"
            )
        return scores.ravel()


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
    make = BatchEvaluator.maker(limits)
    return make if function is None else make(function)
