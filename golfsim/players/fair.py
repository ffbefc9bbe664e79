"""Choosing the fastest engine for a player that is a function of a fair view.

An engine is trusted with a user's function only after it has played the same games as plain
Python does on some sample deals.
"""

import time
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from golfsim.deals.block import Block, Outcomes
from golfsim.deals.decks import Deck
from golfsim.engines.python_engine import PythonEngine
from golfsim.engines.scalar_engine import ScalarEngine
from golfsim.engines.view import View
from golfsim.errors import PlayerError
from golfsim.game.position import Position
from golfsim.game.rules import Variant
from golfsim.game.scoring import Outcome
from golfsim.kernels.cache import code_digest
from golfsim.kernels.jit import compiled_once
from golfsim.players.decorated import DecoratedPlayer
from golfsim.players.player import Engine
from golfsim.plugins.exact.checked import Inexact
from golfsim.plugins.exact.obstacles import obstacle_to_numba
from golfsim.plugins.survey import Survey
from golfsim.plugins.tracebacks import numba_line

_LEAST_SAMPLE_GAMES, _SAMPLE_GAMES = 2, 32
_SAMPLE_SECONDS = 0.3


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FairPlayer(DecoratedPlayer):
    """A player made of functions that see only a `View`."""

    @abstractmethod
    def chooser(self, variant: Variant) -> Callable[[View], int]:
        """The player as a plain Python function from a view to a move."""

    @abstractmethod
    def _compiled_chooser(self) -> Any:
        """The same, jitted, taking `_arguments` after the view."""

    @abstractmethod
    def _arguments(self, variant: Variant) -> tuple[Any, ...]: ...

    def moves(self, position: Position, variant: Variant, key: int = 0) -> list[int]:
        self.check(variant)
        return self._python(variant).game(position, key, "this board")[0]

    def engine(self, variant: Variant) -> Engine:
        self.check(variant)
        if self.built_in:
            return next(self._engines(variant))
        key = f"engine {self.identity} {variant}"
        found = compiled_once(key, partial(self._first_sound, variant))
        if found.path == "vector":
            return found
        # The others call on Python, and whoever found them has its own name and globals.
        if found.path == "python":
            return replace(found, play=partial(self.play_in_python, variant))
        return replace(found, play=partial(self._play_compiled, self._scalar(variant), variant))

    def _scalar(self, variant: Variant) -> Any:
        key = f"{type(self).__name__} {self.code_identities}"
        return compiled_once(key, partial(self._compile_scalar, variant))

    def _engines(self, variant: Variant, reason: str = "") -> Iterator[Engine]:
        """Each way to run this player, fastest first. `reason` says why none is faster."""
        scalar = self._scalar(variant)
        if isinstance(scalar, ScalarEngine):
            yield Engine(partial(self._play_compiled, scalar, variant), "scalar", reason)
            scalar = "compiled, it plays differently"
        yield Engine(partial(self.play_in_python, variant), "python", scalar)

    def _compile_scalar(self, variant: Variant) -> ScalarEngine | str:
        """The engine, or the reason that there is none."""
        if obstacle := self._obstacle(obstacle_to_numba):
            return obstacle
        # Only golfsim's own code goes in the disk cache, since only its imports can be followed.
        functions = [part.function for part in self.parts]
        cache_key = code_digest(type(self), *functions) if self.built_in else None
        try:
            return ScalarEngine(self._compiled_chooser(), self._arguments(variant), cache_key)
        except Exception as error:  # numba fails on foreign code with many kinds of error.
            if self.built_in:
                raise
            if isinstance(error, Inexact):
                return str(error)
            return f"numba cannot compile it{numba_line(error)}"

    def _obstacle(self, find: Callable[[Survey], str | None]) -> str | None:
        own = (Survey(part.function) for part in self.parts if part.version is None)
        return next(filter(None, map(find, own)), None)

    @contextmanager
    def _keeping_no_state(self) -> Iterator[None]:
        before = [part.code_identity for part in self.parts]
        yield
        if [part.code_identity for part in self.parts] != before:
            raise self._irreproducible("changes a variable outside itself, so it may play")

    def _irreproducible(self, plays: str) -> PlayerError:
        return PlayerError(
            f"The player {self.name!r} {plays} the same deal differently each time, and its "
            "results could not be reproduced. Keep no state (functools.cache is fine), and take "
            "chance from its random() method."
        )

    def _first_sound(self, variant: Variant) -> Engine:
        """The fastest engine that plays some sample deals as Python does."""
        deck, python = Deck(), self._python(variant)
        sample, deadline = deck.block(1, _SAMPLE_GAMES), time.thread_time() + _SAMPLE_SECONDS
        expected: list[Outcome] = []
        with self._keeping_no_state():
            try:
                for index in range(sample.count):
                    expected.append(python.outcome(sample, index))
                    if time.thread_time() > deadline and index >= _LEAST_SAMPLE_GAMES:
                        break
            except PlayerError:
                # The run itself will meet the fault, and report it on one of its own deals.
                play = partial(self.play_in_python, variant)
                return Engine(play, "python", "it fails on a sample deal")
        for engine in self._engines(variant):
            if np.array_equal(np.transpose(engine.play(deck.block(1, len(expected)))), expected):
                return engine
        raise self._irreproducible("plays")

    def play_in_python(self, variant: Variant, block: Block) -> Outcomes:
        """Play a block with nothing compiled: slow, and the standard that engines are held to."""
        return self._python(variant).play(block)

    def _play_compiled(self, scalar: ScalarEngine, variant: Variant, block: Block) -> Outcomes:
        def in_python(index: int) -> Outcome:
            return self._python(variant).outcome(block, index)

        return scalar.play(variant, block, self._arguments(variant), in_python)

    def _python(self, variant: Variant) -> PythonEngine:
        return PythonEngine(self.name, self.chooser(variant), variant)
