import numpy as np
import pytest

from golfsim import Variant, heuristic
from golfsim.game.deals.decks import Deck
from golfsim.players.back_ends import LANES
from tests.compiler.tracer.spellings import SPELLINGS

BLOCK = Deck(seed=2).block(1, 30)


@pytest.mark.slow
@pytest.mark.parametrize(
    "function",
    SPELLINGS,
)
def test_everyday_python_runs_in_lanes_and_plays_the_same_games(function):
    player, variant = heuristic(function), Variant("wrap")
    lanes = LANES.prepare(player, variant)
    assert not isinstance(lanes, str), lanes
    lanes.play.__self__.in_python = None  # Games left to Python would hide a fault.
    assert np.array_equal(lanes.play(BLOCK), player.play_in_python(variant, BLOCK))
