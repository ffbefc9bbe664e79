"""Perfect scores in bulk under `stuck`, where so few nodes are reached that one sweep does.

A time is a set: bit d says "with d cards drawn".
"""

from operator import or_

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from golfsim.compiler.jit import inlined, kernel
from golfsim.compiler.vector import convert, select, splat
from golfsim.game.cards import RANKS
from golfsim.solver.golf_sweeps.layers import (
    COLUMN_CARDS,
    COLUMNS,
    STOCK_SIZE,
    Layers,
    advance,
    begin,
    close_group,
    find_shortfall,
    open_group,
    winning_time,
    without_drawing,
)
from golfsim.solver.matching import GROUP, Matching, get, put

# For each binary digit, the numbers of draws that have it. Sixteen draws count as fifteen.
_TIMES_WITH_DIGIT = (0x1AAAA, 0x1CCCC, 0x1F0F0, 0x1FF00)


@inlined
def _find_playable(layers: Layers, accepts: NDArray[np.int64], fits: NDArray[np.int64]) -> None:
    """`fits[rank]` is the set of stock cards on which a rank plays."""
    exposed = splat(np.uint16(0), GROUP)
    openings = stuck = splat(np.uint32(0), GROUP)
    for column in range(COLUMNS):
        exposed |= 1 << convert(get(layers.shown, 2 * column), np.uint16)
    for rank in range(1, RANKS + 1):
        openings = select(exposed & 1 << rank != 0, openings | fits[rank], openings)
        stuck |= select(exposed & accepts[rank] == 0, get(layers.on_top, rank), 0)

    # The carry of this sum runs from each draw to the first stock card that opens a play.
    draws = stuck << 1
    stops = ((draws & ~openings) + ~openings | draws) & openings
    for rank in range(1, RANKS + 1):
        times = without_drawing(layers, rank, or_) | stops & fits[rank]
        put(layers.playable, rank, times)


@inlined
def _drop_losses(layers: Layers, matching: Matching) -> None:
    """Take back every play from which the matching bound allows no win."""
    times = splat(np.uint32(0), GROUP)
    for rank in range(1, RANKS + 1):
        times |= get(layers.on_top, rank)
    earliest, drawn = times & ~times + 1, splat(np.uint8(0), GROUP)
    for digit, having in enumerate(_TIMES_WITH_DIGIT):
        drawn = select(earliest & having != 0, drawn | 1 << digit, drawn)
    short = find_shortfall(layers, matching, drawn)
    for rank in range(1, RANKS + 1):
        is_open = short <= min(get(matching.scarce, rank), 1)
        put(layers.playable, rank, select(is_open, get(layers.playable, rank), 0))


@kernel
def sweep_stuck(
    layers: Layers,
    matching: Matching,
    deals: NDArray[np.int8],
    accepts: NDArray[np.int64],
    wins_only: bool,
    scores: NDArray[np.int64],
    fits: NDArray[np.int64],
) -> None:
    """Write the best traditional score of each row of ranks; with `wins_only`, 1 for any loss."""
    for index in range(len(deals)):
        deal = deals[index]
        for rank in range(1, RANKS + 1):
            fits[rank] = 0
            for card in range(1, STOCK_SIZE + 1):
                fits[rank] |= (accepts[deal[COLUMN_CARDS + card]] >> rank & 1) << card
        begin(layers, deal, 1, STOCK_SIZE)
        count = 1
        for left in range(COLUMN_CARDS, 0, -1):
            for first in range(0, count, GROUP):
                open_group(layers, left, first, or_)
                _find_playable(layers, accepts, fits)
                if wins_only:
                    _drop_losses(layers, matching)
                close_group(layers, first, True)
            count = advance(layers, left, count)
            if not count:
                scores[index] = 1 if wins_only else left
                break
        else:
            scores[index] = trailing_zeros(winning_time(layers, or_)) - STOCK_SIZE
