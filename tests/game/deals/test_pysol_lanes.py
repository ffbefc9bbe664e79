"""The compiled PySolFC deals against their plain twin, which uses Python's own generator."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from golfsim.game.deals.plain_shuffles import pysol_deal
from golfsim.game.deals.shuffle import pysol_lanes
from golfsim.game.games import GAMES, Game
from golfsim.game.layout import Layout

ODD = Game("odd", Layout((5, 1, 3), ((), (), ())), stock=9, decks=2, jokers=4, foundation="ace")


@given(
    st.sampled_from([*GAMES.values(), ODD]),
    st.sampled_from([100, 32_000, 10**6, 2**32, 10**18]),
    st.integers(0, 99),
    st.sampled_from([(70, 1), (3, 32), (2, 64)]),
)
def test_the_kernel_deals_as_its_twin_does_across_each_change_of_generator(game, edge, back, shape):
    first, (groups, lanes) = edge - back, shape
    expected = np.array([pysol_deal(first + index, game) for index in range(groups * lanes)])
    ranks = np.array([card.rank for card in game.pack])[expected]
    for as_ranks, rows in ((False, expected), (True, ranks)):
        dealt = pysol_lanes(first, groups, lanes, game, as_ranks)
        assert np.array_equal(dealt.transpose(0, 2, 1).reshape(rows.shape), rows)
