"""The batch evaluator: a plug-in that scores many positions in one call, as a model does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from golfsim.engines.batch_engine import BatchEngine
from golfsim.engines.positions import Positions
from golfsim.engines.view import View
from golfsim.game.rules import Variant
from golfsim.players.evaluator import Evaluate, Evaluator
from golfsim.players.plugins.function import Limits, PlayerFunction


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BatchEvaluator(Evaluator):
    """A player made by `@batch_evaluator`."""

    decorator = "batch_evaluator"
    speed = 5e3
    _compiled_path = "batch"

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

    def _in_lanes(self, variant: Variant) -> str:
        return ""

    def _compile_scalar(self, variant: Variant) -> Any:
        return BatchEngine()

    def _arguments(self, variant: Variant) -> tuple[Any, ...]:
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
