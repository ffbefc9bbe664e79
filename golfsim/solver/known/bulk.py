"""Perfect results of many deals, without their lines."""

import numpy as np
from numpy.typing import NDArray

from golfsim.deals.block import Outcomes
from golfsim.game.rules import Variant
from golfsim.kernels.interrupt import check_interrupt
from golfsim.solver.known.sweep_any import sweep_any
from golfsim.solver.known.sweep_stuck import sweep_stuck

_DEALS_A_CALL = 256
_BEAM_WIDTH = 256


def perfect_outcomes(deals: NDArray[np.int8], variant: Variant) -> Outcomes:
    """The fewest strokes, and on a win the most stock left, for each row of 52 ranks.

    >>> from golfsim.deals.decks import Deck
    >>> perfect_outcomes(Deck("pysol").block(1, 4).ranks, Variant("dead-ends")).strokes.tolist()
    [6, 0, 2, 2]
    """
    accepts, scores = np.array(variant.accepts, np.int64), np.empty(len(deals), np.int8)
    for first in range(0, len(deals), _DEALS_A_CALL):
        check_interrupt()
        some = slice(first, first + _DEALS_A_CALL)
        if variant.must_play:
            scores[some] = sweep_stuck(deals[some], accepts)
        else:
            scores[some] = sweep_any(deals[some], accepts, _BEAM_WIDTH)
    return Outcomes(np.maximum(scores, 0), np.maximum(-scores, 0))
