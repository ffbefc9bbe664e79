"""Perfect scores in bulk under `stuck`, where so few nodes are reached that none is pruned.

A time is a set: bit d says "with d cards drawn".
"""

from operator import or_

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from golfsim.game.cards import RANKS
from golfsim.game.rules import COLUMN_CARDS, COLUMN_HEIGHT, COLUMNS, STOCK_SIZE
from golfsim.kernels.jit import inlined, kernel
from golfsim.kernels.vector import load, select, splat, store
from golfsim.solver.known.layers import (
    Layers,
    advance,
    begin,
    close_group,
    new_layers,
    open_group,
    rank_at,
    winning_time,
    without_drawing,
)
from golfsim.solver.known.matching import GROUP


@inlined
def _find_playable(layers: Layers, accepts: NDArray[np.int64], fits: NDArray[np.int64]) -> None:
    """`fits[rank]` is the set of stock cards on which a rank plays."""
    exposed = openings = stuck = splat(np.uint32(0), GROUP)
    for column in range(COLUMNS):
        heights = load(layers.heights, column * GROUP, GROUP)
        rank_bit = exposed & 0
        for height in range(1, COLUMN_HEIGHT + 1):
            rank_bit = select(heights == height, 1 << rank_at(layers, column, height), rank_bit)
        exposed |= rank_bit
    for rank in range(1, RANKS + 1):
        openings |= select(exposed & 1 << rank != 0, exposed & 0 | fits[rank], 0)
        stuck |= select(exposed & accepts[rank] == 0, load(layers.on_top, rank * GROUP, GROUP), 0)

    # The carry of this sum runs from each draw to the first stock card that opens a play.
    draws = stuck << 1
    stops = ((draws & ~openings) + ~openings | draws) & openings
    for rank in range(1, RANKS + 1):
        times = without_drawing(layers, rank, or_) | stops & fits[rank]
        store(layers.playable, rank * GROUP, times)


@kernel
def sweep_stuck(deals: NDArray[np.int8], accepts: NDArray[np.int64]) -> NDArray[np.int64]:
    """The best traditional score of each row of 52 ranks."""
    layers = new_layers(accepts, np.uint32)
    scores, fits = np.zeros(len(deals), np.int64), np.zeros(RANKS + 1, np.int64)
    for index in range(len(deals)):
        deal = deals[index]
        for rank in range(1, RANKS + 1):
            fits[rank] = 0
            for card in range(1, STOCK_SIZE + 1):
                fits[rank] |= (accepts[deal[COLUMN_CARDS + card]] >> rank & 1) << card
        begin(layers, deal, 1)
        count = 1
        for left in range(COLUMN_CARDS, 0, -1):
            for first in range(0, count, GROUP):
                open_group(layers, left, first, or_)
                _find_playable(layers, accepts, fits)
                close_group(layers, first)
            count = advance(layers, left, count)
            if not count:
                scores[index] = left
                break
        else:
            scores[index] = trailing_zeros(winning_time(layers, or_)) - STOCK_SIZE
    return scores
