"""No card and no player's key depends on how many deals lie side by side."""

import numpy as np
import pytest

from golfsim.game.deals.block import Block
from golfsim.game.deals.shuffle import shuffled_lanes
from golfsim.game.games import GAMES
from tests.helpers import WIDTHS


def shuffled(seed, first, count, game, width):
    lanes = shuffled_lanes(seed, first, -(-count // width), True, game, width)
    return Block(seed, first, count, lanes, game)


@pytest.mark.slow
@pytest.mark.parametrize(
    "game",
    [
        "golf",
        pytest.param("black-hole", marks=pytest.mark.slow),
        pytest.param("thieves", marks=pytest.mark.slow),
    ],
)
def test_every_width_deals_the_same(game):
    # So many deals that some are drawn again, which takes a second turn of every lane.
    narrow, wide = (shuffled(3, 10**17, 50_001, GAMES[game], width) for width in WIDTHS)
    assert (narrow.width, wide.width) == WIDTHS
    assert np.array_equal(narrow.ranks, wide.ranks)
    assert np.array_equal(narrow.keys[: narrow.count], wide.keys[: wide.count])
    assert np.array_equal(Block.from_ranks(wide.ranks, game=wide.game, width=32).ranks, wide.ranks)
