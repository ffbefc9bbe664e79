"""The trial that an engine must pass: some games, played by plain Python, at a few values."""

import math
import random
import time
from typing import Any

from golfsim.deals.block import Block
from golfsim.deals.decks import Deck
from golfsim.engines.python_engine import PythonEngine
from golfsim.game.scoring import Outcome
from golfsim.plugins.function import PlayerFunction
from golfsim.tracer.parameters import UNLIMITED


def sample_games(
    python: PythonEngine, first: int, most: int, seconds: float
) -> tuple[Block, list[Outcome]]:
    """Up to `most` deals and their outcomes: as many as are started within the time."""
    deck, deadline = Deck(game=python.variant.game), time.thread_time() + seconds
    block, outcomes = deck.block(first, most), list[Outcome]()
    while len(outcomes) < most and (not outcomes or time.thread_time() < deadline):
        outcomes.append(python.outcome(block, len(outcomes)))
    return deck.block(first, len(outcomes)), outcomes


def nearby_values(part: PlayerFunction, chance: random.Random) -> dict[str, Any]:
    """Other values of a function's parameters. Distant ones might take for ever, or never end."""

    def near(value: Any, low: float, high: float) -> Any:
        if isinstance(value, tuple):
            return tuple(near(each, low, high) for each in value)
        if isinstance(value, bool):
            return chance.random() < 0.5
        if isinstance(value, int):
            steps = (1,) if low == -math.inf else (-1, 1)
            return chance.choice([value + s for s in steps if low <= value + s <= high] or [value])
        moved = value * chance.uniform(0.5, 1.5) if value else chance.uniform(0, 1)
        return moved if low <= moved <= high else value

    return {
        name: near(value, *part.limits.get(name, UNLIMITED))
        for name, value in part.parameters.items()
    }
