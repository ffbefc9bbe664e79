"""Chance from outside a player is refused, however rarely it is reached."""

from pathlib import Path

import pytest

from golfsim import PlayerError, load_player
from golfsim.compiler.dependencies import Dependencies, reads_clock

TEMPLATE = """\
import golfsim
{}

@golfsim.heuristic
def mine(play):
    if play.cards_left == 1 and play.stock_left == 16:
        {}
    return play.height + play.random() % 2

def later():
    import random
    return random.random()
"""


def loaded(top, rare):
    Path("mine.py").write_text(TEMPLATE.format(top, rare))
    player = load_player("mine.py:mine")
    assert player.identity
    return player


@pytest.mark.parametrize(
    ("top", "rare"),
    [
        ("import random", "return random.random()"),
        ("import random as r", "return r.choice([1, 2])"),
        ("from random import randint", "return randint(0, 9)"),
        ("import random", "chance = random; return chance.random()"),
        ("import random", "return random.Random().random()"),
        ("import random; DICE = [random.random]", "return DICE[0]()"),
        ("import numpy as np", "return np.random.rand()"),
        ("import numpy as np", "return np.random.default_rng().random()"),
        ("import numpy as np; RNG = np.random.default_rng(1)", "return RNG.random()"),
        ("import numpy as np", "return sum(np.random.randint(2) for _ in range(3))"),
        ("import os", "return os.urandom(1)[0]"),
        ("import secrets", "return secrets.randbelow(9)"),
        ("", "import random; return random.random()"),
        ("", "from random import random; return random()"),
        ("", "import numpy as np; return np.random.rand()"),
        ("", "import numpy.random; return numpy.random.rand()"),
        ("", "from numpy import random; return random.rand()"),
        ("", "return later()"),
    ],
)
def test_a_generator_that_the_player_does_not_seed_is_refused(top, rare):
    with pytest.raises(PlayerError, match=r"differently each time.*play\.random\(\)"):
        loaded(top, rare)


@pytest.mark.parametrize(
    ("top", "rare", "has_clock"),
    [
        ("import random", "return random.Random(play.random()).random()", False),
        ("import numpy as np", "return np.random.default_rng(3).random() + np.sqrt(2)", False),
        ("import numpy as np; W = np.random.default_rng(3).random(14)", "return W[1]", False),
        ("import time", "time.sleep(0)", False),
        ("import time", "return time.time() % 2", True),
        ("from datetime import datetime", "return datetime.now().second", True),
    ],
)
def test_seeded_chance_is_accepted_and_clocks_are_noticed(top, rare, has_clock):
    assert reads_clock(Dependencies(loaded(top, rare).parts[0].function)) == has_clock
