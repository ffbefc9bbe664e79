"""Perfect scores of many deals of standard Golf, without their lines."""

import numpy as np
from numpy.typing import NDArray

from golfsim.game.rules import Variant
from golfsim.kernels.interrupt import check_interrupt
from golfsim.solver.known.sweep_any import sweep_any
from golfsim.solver.known.sweep_stuck import sweep_stuck

_DEALS_A_CALL = 256


def golf_scores(
    deals: NDArray[np.int8], variant: Variant, wins_only: bool = False
) -> NDArray[np.int64]:
    accepts, scores = np.array(variant.accepts, np.int64), np.empty(len(deals), np.int64)
    for first in range(0, len(deals), _DEALS_A_CALL):
        check_interrupt()
        some = slice(first, first + _DEALS_A_CALL)
        if variant.must_play:
            scores[some] = sweep_stuck(deals[some], accepts)
        else:
            scores[some] = sweep_any(
                deals[some], accepts, np.array([32] * wins_only + [256, 10**6]), wins_only
            )
    return scores
