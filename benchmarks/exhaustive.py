"""The plain exhaustive search: the solver's baseline, and the unpruned twin in its tests."""

import numba
import numpy as np
from numpy.typing import NDArray

from golfsim.game.rules import COLUMN_CARDS, COLUMN_HEIGHT, COLUMNS, STOCK_SIZE, Variant

STRIDES = (COLUMN_HEIGHT + 1) ** np.arange(COLUMNS + 1)


def exhaustive_scores(deals: NDArray[np.int8], variant: Variant) -> list[int]:
    """The best traditional score of each row of 52 ranks."""
    seen = np.empty((STRIDES[-1], STOCK_SIZE + 1), np.uint16)
    return [_search(deal, np.array(variant.accepts), variant.must_play, seen) for deal in deals]


@numba.njit
def _search(deal, accepts, must_play, seen):
    """Visit each reachable (heights, cards drawn, top rank) once. `seen` has a bit for each."""
    seen.fill(0)
    stack = np.zeros(((COLUMNS + 1) * len(deal), 5), np.int64)
    full = 0
    for column in range(COLUMNS):
        full |= COLUMN_HEIGHT << 3 * column
    size = _push(stack, 0, seen, STRIDES[-1] - 1, full, COLUMN_CARDS, 0, deal[COLUMN_CARDS])
    best = COLUMN_CARDS
    while size:
        size -= 1
        index, heights, left = stack[size, 0], stack[size, 1], stack[size, 2]
        drawn, fitting, can_play = stack[size, 3], accepts[stack[size, 4]], False
        best = min(best, left if left else drawn - STOCK_SIZE)
        for column in range(COLUMNS):
            height = heights >> 3 * column & 7
            rank = deal[column * COLUMN_HEIGHT + height - 1]
            if height and fitting >> rank & 1:
                can_play = True
                child, lower = index - STRIDES[column], heights - (1 << 3 * column)
                size = _push(stack, size, seen, child, lower, left - 1, drawn, rank)
        if left and drawn < STOCK_SIZE and not (must_play and can_play):
            top = deal[COLUMN_CARDS + 1 + drawn]
            size = _push(stack, size, seen, index, heights, left, drawn + 1, top)
    return best


@numba.njit(forceinline=True)
def _push(stack, size, seen, index, heights, left, drawn, top):
    if seen[index, drawn] >> top & 1:
        return size
    seen[index, drawn] |= 1 << top
    stack[size, 0], stack[size, 1], stack[size, 2] = index, heights, left
    stack[size, 3], stack[size, 4] = drawn, top
    return size + 1
