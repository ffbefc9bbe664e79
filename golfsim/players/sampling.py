"""The trial that an engine must pass: some games, played by plain Python, at a few values."""

import math
import random
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from golfsim.common.errors import InputError, PlayerError
from golfsim.compiler.tracer.tracing import UNLIMITED
from golfsim.engines.python_engine import PythonEngine
from golfsim.game.deals.block import Block, Outcomes
from golfsim.game.deals.decks import Deck
from golfsim.game.scoring import Outcome
from golfsim.players.decorated import DecoratedPlayer
from golfsim.players.plugins.function import PlayerFunction

_GAMES, _SECONDS = 32, 0.3
_NEARBY_SAMPLES = 2  # Each is a quarter of that size.

Tried = TypeVar("Tried", bound=DecoratedPlayer)


class SampleFails(Exception):
    """Plain Python cannot play the sample, so there is nothing to hold an engine to."""


def plays_as_python(
    player: Tried,
    python: Callable[[Tried], PythonEngine],
    kernel: Callable[[Tried], Callable[[Block], Outcomes] | None],
) -> bool:
    """With the player's values and some others. `kernel` gives `None` for any it does not serve."""
    with player._keeping_no_state():
        try:
            games = _sample_games(python(player), 1, _GAMES, _SECONDS)
        except PlayerError:
            raise SampleFails from None
    samples, chance = [(player, games)], random.Random(0)
    has_time = games[0].count > 1
    for index in range(1, 1 + _NEARBY_SAMPLES) if player.parameters and has_time else ():
        size = (1 + index * _GAMES, _GAMES // 4, _SECONDS / 4)
        with suppress(InputError):  # Nobody asked for these values, so they may fail.
            parts = [each.with_parameters(_nearby_values(each, chance)) for each in player.parts]
            other = replace(player, parts=tuple(parts))
            samples.append((other, _sample_games(python(other), *size)))
    return all(
        np.array_equal(np.transpose(play(block)), outcomes)
        for each, (block, outcomes) in samples
        if (play := kernel(each))
    )


def _sample_games(
    python: PythonEngine, first: int, most: int, seconds: float
) -> tuple[Block, list[Outcome]]:
    """Up to `most` deals and their outcomes: as many as are started within the time."""
    deck, deadline = Deck(game=python.variant.game), time.thread_time() + seconds
    block, outcomes = deck.block(first, most), list[Outcome]()
    while len(outcomes) < most and (not outcomes or time.thread_time() < deadline):
        outcomes.append(python.outcome(block, len(outcomes)))
    return deck.block(first, len(outcomes)), outcomes


def _nearby_values(part: PlayerFunction, chance: random.Random) -> dict[str, Any]:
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
