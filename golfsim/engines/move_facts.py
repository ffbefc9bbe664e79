"""What happened at each move of many recorded games, of any game of the family.

If Golf's first move plays a 9 from column 2, one of two choices, the `FACTS` are 1 2 9 5 2 34 16.
"""

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.bits import count_bits
from golfsim.compiler.jit import kernel
from golfsim.engines.python_engine import Moves
from golfsim.engines.view import View, dealt_world
from golfsim.engines.viewing import opening_view
from golfsim.game.deals.block import Block, Deals
from golfsim.game.rules import DRAW, Variant

Facts = NDArray[np.int16]
FACTS = ("number", "move", "rank", "height", "choices", "cards_left", "stock_left")
"""The rows that `write_facts` fills. A draw has the rank of the card turned, and height 0."""


def write_facts(
    variant: Variant, block: Block, recorded: Moves, out: Facts, at: int
) -> NDArray[np.int64]:
    """Fill a column of `out` for each move, from column `at`. Returns each game's length."""
    if out.shape[1] - at < recorded.size:
        raise ValueError("`out` needs room for every game to be as long as it could be")
    return _write(opening_view(variant), block.ranks, recorded, out, at)


@kernel
def _write(start: View, deals: Deals, recorded: Moves, out: Facts, at: int) -> NDArray[np.int64]:
    lengths = np.zeros(len(deals), np.int64)
    for game in range(len(deals)):
        world, number = dealt_world(start, deals[game], 0), 0
        while number < recorded.shape[1] and recorded[game, number] >= DRAW:
            before, move = world.fair_view, recorded[game, number] + 0
            world, number = world.step(move), number + 1
            rank = world.fair_view.foundation if move == DRAW else before.exposed(move)
            out[0, at], out[1, at], out[2, at] = number, move, rank
            out[3, at], out[4, at] = before.height(move), count_bits(before.packed_plays)
            out[5, at], out[6, at] = world.fair_view.cards_left, world.fair_view.stock_left
            at += 1
        lengths[game] = number
    return lengths
