"""Perfect scores in bulk under `any`.

A narrow sweep finds a good score, then a full one beats it or proves it best. Only the earliest
time matters. It is coded as the stock left plus one, so that greater is better.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.game.cards import RANKS
from golfsim.game.rules import COLUMN_CARDS, COLUMNS, STOCK_SIZE
from golfsim.kernels.jit import inlined, kernel
from golfsim.kernels.lookup import TABLE_SIZE, lookup
from golfsim.kernels.vector import load, select, splat, store
from golfsim.solver.known.beam import narrow, rate_plays
from golfsim.solver.known.layers import (
    GROUP,
    ROW,
    Layers,
    advance,
    begin,
    close_group,
    new_layers,
    open_group,
    winning_time,
    without_drawing,
)
from golfsim.solver.known.matching import (
    MOST_DRAWS,
    Matching,
    count_columns,
    count_stock,
    mark_scarce,
    new_matching,
    unmatched,
)

_OPENING, _EMPTY = STOCK_SIZE + 1, 1


@inlined
def _tabulate_draws(
    next_fit: NDArray[np.uint8], stock: NDArray[np.int8], accepts: NDArray[np.int64]
) -> None:
    """For each rank, a table: after d draws, the time of the next stock card that it plays on."""
    for rank in range(1, RANKS + 1):
        time = 0
        for drawn in range(STOCK_SIZE - 1, -1, -1):
            time = STOCK_SIZE - drawn if accepts[stock[drawn]] >> rank & 1 else time
            next_fit[rank * TABLE_SIZE + drawn] = time


@inlined
def _find_playable(
    layers: Layers, matching: Matching, next_fit: NDArray[np.uint8], strokes: int, usable: int
) -> Any:
    """Find the plays that might lead to at most `strokes`, with at most `usable` cards drawn.

    Returns each node's shortfall after the fewest draws that reach it.
    """
    earliest = splat(np.uint8(0), GROUP)
    for rank in range(1, RANKS + 1):
        earliest = max(earliest, load(layers.on_top, rank * GROUP, GROUP))
    drawn = min(_OPENING - earliest, MOST_DRAWS)
    short = unmatched(matching, drawn, True)
    mark_scarce(matching)
    can_draw = (short <= strokes) & (earliest > _EMPTY)
    last_time = select(can_draw, splat(np.uint8(_OPENING - usable), GROUP), _OPENING)

    for rank in range(1, RANKS + 1):
        time = lookup(load(next_fit, rank * TABLE_SIZE, TABLE_SIZE), drawn)
        time = max(select(time >= last_time, time, 0), without_drawing(layers, rank, max))
        relief = min(load(matching.scarce, rank * GROUP, GROUP), 1)
        store(layers.playable, rank * GROUP, select(short <= relief + strokes, time, 0))
    return short


@kernel
def sweep_any(deals: NDArray[np.int8], accepts: NDArray[np.int64], width: int) -> NDArray[np.int64]:
    """The best traditional score of each row of 52 ranks.

    A sweep of this `width` comes before the full one. It changes only the time taken.
    """
    layers, matching = new_layers(accepts, np.uint8), new_matching(accepts)
    next_fit = np.zeros((RANKS + 1) * TABLE_SIZE, np.uint8)
    promise, scores = np.zeros(COLUMNS * ROW, np.int16), np.zeros(len(deals), np.int64)
    for index in range(len(deals)):
        deal, best = deals[index], COLUMN_CARDS
        stock = deal[COLUMN_CARDS + 1 :]
        _tabulate_draws(next_fit, stock, accepts)
        for is_full in (False, True):
            strokes, usable = max(best - 1, 0), max(STOCK_SIZE + min(best - 1, 0), 0)
            count_stock(matching, stock, usable)
            begin(layers, deal, _OPENING)
            count, narrowed = 1, False
            for left in range(COLUMN_CARDS, 0, -1):
                crowded = not is_full and 2 * count > width
                for first in range(0, count, GROUP):
                    open_group(layers, left, first, max)
                    count_columns(matching, layers)
                    short = _find_playable(layers, matching, next_fit, strokes, usable)
                    close_group(layers, first)
                    if crowded:
                        rate_plays(promise, layers, matching, first, short)
                if crowded:
                    narrow(layers, promise, count, width)
                    narrowed = True
                count = advance(layers, left, count)
                if not count:
                    best = min(best, left)
                    break
            else:
                best = min(best, _EMPTY - winning_time(layers, max))
            if not narrowed:
                break
        scores[index] = best
    return scores
