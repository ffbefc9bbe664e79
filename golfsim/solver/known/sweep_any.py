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
from golfsim.kernels.vector import load, select, splat
from golfsim.solver.known.beam import narrow, rate_plays
from golfsim.solver.known.layers import (
    ROW,
    Layers,
    advance,
    begin,
    close_group,
    count_columns,
    drop_twins,
    new_layers,
    open_group,
    winning_time,
    without_drawing,
)
from golfsim.solver.known.matching import (
    GROUP,
    Matching,
    get,
    mark_scarce,
    new_matching,
    put,
    unmatched,
)

_OPENING, _EMPTY = STOCK_SIZE + 1, 1


@inlined
def _tabulate(
    next_fit: NDArray[np.uint8],
    in_stock: NDArray[np.uint8],
    stock: NDArray[np.int8],
    accepts: NDArray[np.int64],
    usable: int,
) -> None:
    """For each rank, two tables by the cards drawn, if only the first `usable` may be drawn.

    One has the time of the next stock card that the rank plays on, and one its count in the stock.
    """
    for rank in range(1, RANKS + 1):
        time = count = 0
        for drawn in range(STOCK_SIZE - 1, -1, -1):
            if drawn < usable:
                time = STOCK_SIZE - drawn if accepts[stock[drawn]] >> rank & 1 else time
                count += stock[drawn] == rank
            next_fit[rank * TABLE_SIZE + drawn], in_stock[rank * TABLE_SIZE + drawn] = time, count


@inlined
def _find_playable(
    layers: Layers,
    matching: Matching,
    next_fit: NDArray[np.uint8],
    in_stock: NDArray[np.uint8],
    strokes: int,
    laps: int,
) -> Any:
    """Find the plays that might lead to at most `strokes`.

    Returns each node's shortfall after the fewest draws that reach it.
    """
    earliest = splat(np.uint8(0), GROUP)
    for rank in range(1, RANKS + 1):
        earliest = max(earliest, get(layers.on_top, rank))
    drawn = min(_OPENING - earliest, TABLE_SIZE - 1)
    for rank in range(1, RANKS + 1):
        spare = lookup(load(in_stock, rank * TABLE_SIZE, TABLE_SIZE), drawn)
        put(matching.supply, rank, get(matching.demand, rank) + spare)
    short = unmatched(matching, matching.supply, laps)
    mark_scarce(matching, laps)

    can_draw = (short <= strokes) & (earliest > _EMPTY)
    for rank in range(1, RANKS + 1):
        time = lookup(load(next_fit, rank * TABLE_SIZE, TABLE_SIZE), drawn)
        time = max(select(can_draw, time, 0), without_drawing(layers, rank, max))
        relief = min(get(matching.scarce, rank), 1)
        put(layers.playable, rank, select(short <= relief + strokes, time, 0))
    return short


@kernel
def sweep_any(
    deals: NDArray[np.int8], accepts: NDArray[np.int64], widths: NDArray[np.int64], wins_only: bool
) -> NDArray[np.int64]:
    """The best traditional score of each row of 52 ranks."""
    layers, matching = new_layers(accepts, np.uint8), new_matching(accepts)
    next_fit = np.zeros((RANKS + 1) * TABLE_SIZE, np.uint8)
    in_stock = np.zeros((RANKS + 1) * TABLE_SIZE, np.uint8)
    promise, scores = np.zeros(COLUMNS * ROW, np.int16), np.zeros(len(deals), np.int64)
    for index in range(len(deals)):
        deal, best = deals[index], 1 if wins_only else COLUMN_CARDS
        for stage in range(len(widths)):
            width = widths[stage]
            strokes, usable = max(best - 1, 0), max(STOCK_SIZE + min(best - 1, 0), 0)
            _tabulate(next_fit, in_stock, deal[COLUMN_CARDS + 1 :], accepts, usable)
            begin(layers, deal, _OPENING)
            count, narrowed = 1, False
            for left in range(COLUMN_CARDS, 0, -1):
                crowded = 2 * count > width > 0
                for first in range(0, count, GROUP):
                    open_group(layers, left, first, max)
                    count_columns(layers, matching)
                    short = _find_playable(layers, matching, next_fit, in_stock, strokes, 1)
                    close_group(layers, first)
                    drop_twins(layers, first)
                    if crowded:
                        rate_plays(promise, layers, matching, first, short)
                if crowded:
                    narrow(layers, promise, count, width)
                    narrowed = True
                count = advance(layers, left, count)
                if count > -width > 0:
                    for column in range(COLUMNS):
                        layers.arrivals[column * ROW : column * ROW + count].fill(0)
                    count, narrowed = 0, True
                if not count:
                    best = min(best, left)
                    break
            else:
                best = min(best, _EMPTY - winning_time(layers, max))
            if not narrowed or (wins_only and best <= 0):
                break
        scores[index] = best
    return scores
