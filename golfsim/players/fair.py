"""What heuristics and planners share: each is a function of a fair view, run as fast as it can be.

An engine is trusted with a user's function only after it has played the same games as plain
Python does on some sample deals.
"""

import inspect
import re
import threading
import time
import traceback
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from golfsim.deals.block import Block, Outcomes
from golfsim.deals.decks import Deck
from golfsim.engines.python_engine import BadMove, play_game
from golfsim.engines.scalar_engine import ScalarEngine
from golfsim.engines.view import View
from golfsim.errors import InputError, PlayerError
from golfsim.game.position import Position
from golfsim.game.rules import Variant
from golfsim.game.scoring import Outcome
from golfsim.kernels.cache import code_digest
from golfsim.kernels.interrupt import check_interrupt
from golfsim.players.player import Engine, Player
from golfsim.plugins.exact.checked import Inexact
from golfsim.plugins.exact.obstacles import obstacle_to_numba
from golfsim.plugins.function import PlayerFunction, format_parameters
from golfsim.plugins.shipping import reduce_player, standalone_recipe
from golfsim.plugins.source import is_installed_file, is_library_file
from golfsim.plugins.survey import Survey

_LEAST_SAMPLE_GAMES, _SAMPLE_GAMES = 2, 32
_SAMPLE_SECONDS = 0.3
_compile_lock = threading.RLock()
_compiled: dict[str, Any] = {}


def compiled_once(key: str, build: Callable[[], Any]) -> Any:
    """What `build` made the first time that this process asked for `key`."""
    with _compile_lock:
        if key not in _compiled:
            _compiled[key] = build()
        return _compiled[key]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FairPlayer(Player):
    """A player made of functions that see only a `View`."""

    decorator: ClassVar[str]  # The name of what makes this kind of player.
    parts: tuple[PlayerFunction, ...]
    label: str | None = None
    origin: tuple[str, dict[str, str]] | None = None  # The recipe, for a player from a file.
    pinned: tuple[str, ...] = ()  # Each part's code identity, on a worker that has no source.

    @abstractmethod
    def chooser(self, variant: Variant) -> Callable[[View], int]:
        """The player as a plain Python function from a view to a move."""

    @abstractmethod
    def _compiled_chooser(self) -> Any:
        """The same, jitted, taking `_arguments` after the view."""

    @abstractmethod
    def _arguments(self, variant: Variant) -> tuple[Any, ...]: ...

    @property
    def built_in(self) -> bool:
        return all(part.version is not None for part in self.parts)

    @property
    def name(self) -> str:
        return self.label or "+".join(part.name for part in self.parts)

    @property
    def code_identities(self) -> tuple[str, ...]:
        return self.pinned or tuple(part.code_identity for part in self.parts)

    @property
    def identity(self) -> str:
        pairs = zip(self.code_identities, self.parts, strict=True)
        return "+".join(code + format_parameters(part.parameters) for code, part in pairs)

    @property
    def description(self) -> str:
        return "\n\nTies: ".join(inspect.getdoc(part.function) or part.name for part in self.parts)

    @property
    def parameters(self) -> dict[str, Any]:
        return {name: value for part in self.parts for name, value in part.parameters.items()}

    def named(self, name: str) -> Self:
        """The same player under another name in results."""
        if not name.strip() or not name.isprintable() or len(name) > 200:
            raise InputError(f"A player's name is 1 to 200 printable characters, not {name!r}.")
        return replace(self, label=name.strip())

    def __call__(self, **parameters: Any) -> Self:
        if not parameters:
            return self
        for name in parameters.keys() - self.parameters.keys():
            max(self.parts, key=lambda part: len(part.defaults)).with_parameters({name: None})
        parts = tuple(
            part.with_parameters(
                {name: parameters[name] for name in parameters if name in part.defaults}
            )
            for part in self.parts
        )
        label = self.label and self.label + format_parameters(parameters)
        origin = self.origin and (self.origin[0] + format_parameters(parameters), self.origin[1])
        return replace(self, parts=parts, label=label, origin=origin)

    def recipe(self) -> tuple[str, dict[str, str]]:
        text, files = self.origin or standalone_recipe(self.parts, self.decorator)
        return (text if text == self.name else f"{self.name} = {text}"), files

    def __reduce__(self) -> tuple[Any, ...]:
        return reduce_player(type(self), vars(self) | {"pinned": self.code_identities}, self.parts)

    def moves(self, position: Position, variant: Variant, key: int = 0) -> list[int]:
        self.check(variant)
        return self._play(self.chooser(variant), position, variant, key, "this board")[0]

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
            return f"numba cannot compile it{_complaint(error)}"

    def _obstacle(self, find: Callable[[Survey], str | None]) -> str | None:
        own = (part.survey() for part in self.parts if part.version is None)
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
        deck, choose = Deck(), self.chooser(variant)
        sample, deadline = deck.block(1, _SAMPLE_GAMES), time.thread_time() + _SAMPLE_SECONDS
        expected: list[Outcome] = []
        with self._keeping_no_state():
            try:
                for index in range(sample.count):
                    expected.append(self._outcome(choose, variant, sample, index))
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
        choose = self.chooser(variant)
        games = [self._outcome(choose, variant, block, index) for index in range(block.count)]
        return Outcomes(*np.array(games, np.int8).T.copy())

    def _play_compiled(self, scalar: ScalarEngine, variant: Variant, block: Block) -> Outcomes:
        def in_python(index: int) -> Outcome:
            return self._outcome(self.chooser(variant), variant, block, index)

        return scalar.play(variant, block, self._arguments(variant), in_python)

    def _outcome(self, choose: Any, variant: Variant, block: Block, index: int) -> Outcome:
        check_interrupt()
        key, where = int(block.keys[index]), f"deal {block.first + index} (seed {block.seed})"
        return self._play(choose, block.position(index), variant, key, where)[1].outcome

    def _play(
        self, choose: Any, position: Position, variant: Variant, key: int, where: str
    ) -> tuple[list[int], Position]:
        try:
            return play_game(choose, position, variant, key)
        except BadMove as fault:
            raise PlayerError(
                f"The player {self.name!r} {fault}{users_line(fault.__cause__)}.\n"
                f"That was in {where} under {variant}, at this position:\n\n{fault.position}\n\n"
                "Mend the player and run again."
            ) from fault.__cause__


def users_line(error: BaseException | None) -> str:
    """` (mine.py, line 3)` for the last line of the user's own code in a traceback."""
    frames = traceback.extract_tb(error.__traceback__ if error else None)
    own = [frame for frame in frames if not is_library_file(frame.filename)]
    # A plug-in may be installed, like a library.
    own = own or [frame for frame in frames if is_installed_file(frame.filename)][:1]
    return f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""


def _complaint(error: Exception) -> str:
    """The place in the user's code that a long numba error points to."""
    places = re.findall(r'File "([^"]+)", line (\d+)', str(error))
    own = [(file, line) for file, line in places if not is_library_file(file)]
    return " ({}, line {})".format(*own[0]) if own else ""
