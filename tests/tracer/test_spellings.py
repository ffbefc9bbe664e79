import numpy as np
import pytest

from golfsim import Variant, heuristic
from golfsim.deals.decks import Deck
from tests.tracer.spellings import SPELLINGS

BLOCK = Deck(seed=2).block(1, 30)


@pytest.mark.parametrize("function", SPELLINGS)
def test_everyday_python_runs_in_lanes_and_plays_the_same_games(function):
    player, variant = heuristic(function), Variant("wrap")
    lanes = player._in_lanes(variant)
    assert not isinstance(lanes, str), lanes
    loop, values, *_ = lanes.play.args
    # No game may be handed back to Python, which would hide both a fault and a loss of speed.
    outcomes = lanes.play.func(loop, values, variant, None, BLOCK)
    assert np.array_equal(outcomes, player.play_in_python(variant, BLOCK))
