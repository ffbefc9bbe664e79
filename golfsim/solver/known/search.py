"""Depth-first search of one position with the stock known. docs/solver.md proves its prunings.

A step is "draw some cards, then play a column", and a score is the traditional one, which puts
fewer strokes first and then more stock left.
"""

import numpy as np
from numpy.typing import NDArray

from golfsim.game.cards import ACE, KING, RANKS
from golfsim.game.rules import COLUMN_CARDS, COLUMN_HEIGHT, COLUMNS
from golfsim.kernels.jit import inlined, kernel
from golfsim.solver.known.matching import laps_for

_HEIGHTS = COLUMN_HEIGHT + 1
_STRIDES = _HEIGHTS ** np.arange(COLUMNS)
_NEVER = 31  # More cards than any stock has.


@inlined
def shortfall(
    wanted: NDArray[np.int64], talon_cards: NDArray[np.int64], accepts: NDArray[np.int64]
) -> int:
    """A lower bound on strokes: the column cards that can have no card of their own to go on.

    `wanted` counts the column cards of each rank. Ranks are served in the order A 3 ... K 2 ... Q.
    """
    below = KING
    spare, short = wanted[below] + talon_cards[below], 0
    for turn in range(RANKS * laps_for(accepts)):
        short *= turn != RANKS  # Only the last lap counts.
        rank = below + 1 if below < KING else ACE
        above = rank + 1 if rank < KING else ACE
        need = max(wanted[rank] - spare * (accepts[below] >> rank & 1), 0)
        spare = wanted[above] + talon_cards[above]
        taken = min(need, spare) * (accepts[above] >> rank & 1)
        spare, short, below = spare - taken, short + need - taken, above
    return short


@inlined
def _draws_for_plays(
    draws: NDArray[np.int64],
    exposed: NDArray[np.int64],
    fitting: int,
    drawn: int,
    next_fit: NDArray[np.int64],
    must_play: bool,
) -> None:
    """For each column, the cards drawn by the time that it is played next."""
    soonest = _NEVER
    for column in range(COLUMNS):
        rank = exposed[column]
        draws[column] = drawn if fitting >> rank & 1 else next_fit[drawn, rank]
        soonest = min(soonest, draws[column])
    if must_play:
        for column in range(COLUMNS):
            if draws[column] > soonest:
                draws[column] = _NEVER


@kernel
def best_steps(
    columns: NDArray[np.int64],
    talon: NDArray[np.int64],
    accepts: NDArray[np.int64],
    must_play: bool,
) -> NDArray[np.int64]:
    """A best line, as rows of (cards drawn so far, column played).

    `columns[c, h]` is the rank exposed when column c has h cards, and 0 where there is none.
    `talon` is the foundation's rank, then the stock's in draw order.
    """
    stock = len(talon) - 1
    next_fit = np.zeros((stock + 1, RANKS + 1), np.int64)
    next_fit.fill(_NEVER)
    for drawn in range(stock - 1, -1, -1):
        for rank in range(RANKS + 1):
            fits = accepts[talon[drawn + 1]] >> rank & 1
            next_fit[drawn, rank] = drawn + 1 if fits else next_fit[drawn + 1, rank]

    heights, exposed = np.zeros(COLUMNS, np.int64), np.zeros(COLUMNS, np.int64)
    wanted, talon_cards = np.zeros(RANKS + 1, np.int64), np.zeros(RANKS + 1, np.int64)
    left = index = 0
    for column in range(COLUMNS):
        for height in range(1, _HEIGHTS):
            if columns[column, height]:
                heights[column], exposed[column] = height, columns[column, height]
                wanted[exposed[column]] += 1
                left, index = left + 1, index + _STRIDES[column]

    # Bit d of seen[heights, column last played]: that position was searched with d cards drawn.
    seen = np.zeros((index + 1, COLUMNS), np.int32)
    # untried[depth, column]: the cards drawn by that step, until it has been tried.
    untried = np.zeros((COLUMN_CARDS + 1, COLUMNS), np.int64)
    line, best_line = np.zeros((COLUMN_CARDS, 2), np.int64), np.zeros((COLUMN_CARDS, 2), np.int64)
    best, depth, best_depth = left if left else -stock, 0, 0
    _draws_for_plays(untried[0], exposed, accepts[talon[0]], 0, next_fit, must_play)
    while True:
        column = 0  # The step that draws least comes first.
        for other in range(1, COLUMNS):
            if untried[depth, other] < untried[depth, column]:
                column = other
        drawn, untried[depth, column] = untried[depth, column], _NEVER
        last_draw = stock if best > 0 else stock + best - 1  # To beat a win, draw less.
        if drawn > last_draw:
            if depth == 0:
                return best_line[:best_depth]
            depth -= 1
            column = line[depth, 1]
            heights[column] += 1
            exposed[column] = columns[column, heights[column]]
            wanted[exposed[column]] += 1
            index += _STRIDES[column]
            continue

        child, rank = index - _STRIDES[column], exposed[column]
        if seen[child, column] >> drawn & 1:
            continue
        seen[child, column] |= (1 if must_play else -1) << drawn
        line[depth, 0], line[depth, 1] = drawn, column
        depth, index = depth + 1, child
        heights[column] -= 1
        exposed[column] = columns[column, heights[column]]
        wanted[rank] -= 1

        score = left - depth if depth < left else drawn - stock
        if score < best:
            best, best_depth = score, depth
            for step in range(depth):
                best_line[step, 0], best_line[step, 1] = line[step, 0], line[step, 1]
        talon_cards.fill(0)
        talon_cards[rank] = 1
        for card in range(drawn + 1, last_draw + 1):
            talon_cards[talon[card]] += 1
        if shortfall(wanted, talon_cards, accepts) < max(best, 1):
            _draws_for_plays(untried[depth], exposed, accepts[rank], drawn, next_fit, must_play)
        else:
            untried[depth].fill(_NEVER)
