"""What happened at each move of many recorded games, of any game of the family."""

import numpy as np
from numpy.typing import NDArray

from golfsim.deals.block import Block
from golfsim.game.rules import DRAW, Variant
from golfsim.kernels.jit import kernel

FACTS = ("number", "move", "rank", "height", "choices", "cards_left", "stock_left")
"""The rows that `write_facts` fills. A draw has the rank of the card turned, and height 0."""


def write_facts(
    variant: Variant, block: Block, recorded: NDArray[np.int8], out: NDArray[np.int16], at: int
) -> NDArray[np.int64]:
    """Fill a column of `out` for each move, from column `at`. Returns each game's length."""
    if out.shape[1] - at < recorded.size:
        raise ValueError("`out` needs room for every game to be as long as it could be")
    game, layout = variant.game, variant.game.layout
    places = [
        (start, size, len(below), sum(1 << place for place in above))
        for start, size, below, above in zip(
            layout.starts, layout.sizes, layout.beneath, layout.covered_by, strict=True
        )
    ]
    shape = (layout.cards, game.stock_start, game.dealt, layout.overlaps)
    accepts = np.array(variant.accepts, np.int64)
    return _write(
        block.ranks, recorded, np.array(places, np.int64).T.copy(), shape, accepts, out, at
    )


@kernel
def _write(
    deals: NDArray[np.int8],
    recorded: NDArray[np.int8],
    places: NDArray[np.int64],
    shape: tuple[int, int, int, bool],
    accepts: NDArray[np.int64],
    out: NDArray[np.int16],
    at: int,
) -> NDArray[np.int64]:
    starts, sizes, beneath, covers = places[0], places[1], places[2], places[3]
    laid_out, stock_start, dealt, overlaps = shape
    lengths = np.zeros(len(deals), np.int64)
    held, exposed = np.empty_like(sizes), np.empty_like(sizes)  # A bit for the rank, if it is free.
    for game in range(len(deals)):
        cards, filled = deals[game], (1 << len(sizes)) - 1
        for place in range(len(sizes)):
            held[place] = sizes[place]
            exposed[place] = (covers[place] == 0) << cards[starts[place] + sizes[place] - 1]
        top = cards[laid_out] if stock_start > laid_out else 0
        left, next_draw, number = laid_out, stock_start, 0
        while number < recorded.shape[1] and recorded[game, number] >= DRAW:
            move, choices, height = recorded[game, number], 0, 0
            for place in range(len(sizes)):
                choices += (accepts[top] & exposed[place]) != 0
            if move == DRAW:
                top, next_draw = cards[next_draw], next_draw + 1
            else:
                height, held[move], left = held[move] + beneath[move], held[move] - 1, left - 1
                index = starts[move] + held[move]
                top, exposed[move] = cards[index], (held[move] > 0) << cards[index - 1]
                if overlaps:
                    filled ^= 1 << move
                    for place in range(len(sizes)):
                        is_free = held[place] > 0 and not covers[place] & filled
                        exposed[place] = is_free << cards[place]
            number += 1
            out[0, at], out[1, at], out[2, at], out[3, at] = number, move, top, height
            out[4, at], out[5, at], out[6, at] = choices, left, dealt - next_draw
            at += 1
        lengths[game] = number
    return lengths
