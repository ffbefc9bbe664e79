"""Choosing the fastest engine for a player that is a function of a fair view.

A kernel is trusted with a user's function only after it has played the same games as plain
Python does on some sample deals. That is done once for the code, not for each of its values.
"""

from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numba import typeof
from numpy.typing import NDArray

from golfsim.compiler.cache import code_digest, short_digest
from golfsim.compiler.dependencies import Dependencies, frozen_key
from golfsim.compiler.exact.checked import Inexact, check_numba
from golfsim.compiler.exact.unsupported import why_not_compiled
from golfsim.compiler.jit import compiled_once
from golfsim.compiler.source import numba_line
from golfsim.engines.lane_view import longest_stock
from golfsim.engines.python_engine import Moves, PythonEngine
from golfsim.engines.run_search import search_runs
from golfsim.engines.scalar_engine import ScalarEngine
from golfsim.engines.view import View
from golfsim.engines.viewing import opening_view
from golfsim.game.deals.block import Block, Outcomes
from golfsim.game.games import Game
from golfsim.game.position import Position
from golfsim.game.rule_tables import is_large
from golfsim.game.rules import Variant
from golfsim.game.scoring import Outcome
from golfsim.players.built_in.perfect import perfect
from golfsim.players.decorated import DecoratedPlayer
from golfsim.players.player import Engine, Path
from golfsim.players.sampling import SampleFails, plays_as_python

LARGE_SEARCH_SPEED = 1e3


class Compiled(NamedTuple):
    """A way to play blocks with a player's values. `key` names its kernel, whatever the values."""

    key: str
    play: Callable[[Block], Outcomes]


Way = Callable[[Any, Variant], Compiled | str]
"""Gives a player's `Compiled` for one path, or the reason that it cannot take that path."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FairPlayer(DecoratedPlayer):
    """A player made of functions that see only a `View`."""

    _compiled_path: ClassVar[Path] = "scalar"

    @abstractmethod
    def chooser(self, variant: Variant) -> Callable[[View], int]:
        """The player as a plain Python function from a view to a move."""

    @abstractmethod
    def _compiled(self, variant: Variant, cache_key: str | None) -> ScalarEngine:
        """The same, compiled to take `_arguments`. It raises whatever numba does."""

    @abstractmethod
    def _arguments(self, variant: Variant) -> tuple[Any, ...]: ...

    def _in_lanes(self, variant: Variant) -> Compiled | str:
        return ""

    def moves(self, position: Position, variant: Variant, key: int = 0) -> list[int]:
        variant = variant.in_game(position.game)
        self.check(variant)
        position.require_known("A player's whole game")
        return self._python(variant).game(position, key, "this board")[0]

    def weigh(self, position: Position, variant: Variant) -> tuple[int, dict[int, Any]]:
        """The move that it would make, and any scores that it gives the legal ones."""
        return self._python(variant).move(position, 0, "this board"), {}

    def engine_from(self, start: View) -> Callable[[NDArray[np.int8], Moves], Outcomes]:
        """For a built-in player: finishes games from a view, as `ScalarEngine.finish` does."""
        variant = start.packed_tables.variant
        scalar = self._scalar(variant)
        return lambda deals, record: scalar.finish(start, deals, self._arguments(variant), record)

    def play_in_python(self, variant: Variant, block: Block) -> Outcomes:
        """Play a block with nothing compiled: slow, and the standard that engines are held to."""
        return self._python(variant).play(block)

    @property
    def uses_luck(self) -> bool:
        return bool(self._names() & {"random", "sample"})

    def speed_in(self, variant: Variant) -> float:
        return LARGE_SEARCH_SPEED if self._searches_many_runs(variant) else self.speed

    def memory_in(self, variant: Variant) -> int:
        solves = self._searches_many_runs(variant) or self._plays_perfectly(variant.game)
        return perfect.memory_in(variant) if solves else 0

    def identity_in(self, game: Game) -> str:
        """Marked where a fault was mended, so that games stored before do not pool with these."""
        is_mended = (
            (len(game.pack) > game.dealt and "random" in self._names())
            or (game.jokers and "caddie" in [p.bare_name for p in self.parts if p.version])
            or (is_large(game) and self._searches_runs() and not self._plays_perfectly(game))
        )
        return f"mended-{self.identity}" if is_mended else self.identity

    def engine(self, variant: Variant) -> Engine:
        self.check(variant)
        if self._plays_perfectly(variant.game):
            return perfect.engine(variant)
        check_numba()
        player = self.as_it_is()
        try:
            lanes = player._if_sound(type(self)._in_lanes, variant, "in lanes")
            if isinstance(lanes, Compiled):
                return Engine(lanes.play, "vector")
            scalar = player._if_sound(type(self)._one_by_one, variant, "compiled,")
            if isinstance(scalar, Compiled):
                return Engine(scalar.play, self._compiled_path, lanes)
            if isinstance(player._if_sound(type(self)._plainly, variant, ""), str):
                raise self._irreproducible("plays")
        except SampleFails:  # The run itself will meet the fault, on one of its own deals.
            scalar = "it fails on a sample deal"
        return Engine(partial(self.play_in_python, variant), "python", scalar)

    def _record(self, variant: Variant, block: Block, record: Moves) -> None:
        player, scalar = self.as_it_is(), None
        with suppress(SampleFails):
            scalar = player._if_sound(type(self)._one_by_one, variant, "")
        if isinstance(scalar, Compiled):
            player._play_compiled(player._scalar(variant), variant, block, record)
        else:
            for index in range(block.count):
                self._python(variant).outcome(block, index, record)

    def _if_sound(self, way: Way, variant: Variant, how: str) -> Compiled | str:
        found = way(self, variant)
        if isinstance(found, str) or self.built_in:
            return found

        def same_kernel(player: Self) -> Callable[[Block], Outcomes] | None:
            other = way(player, variant)
            return other.play if isinstance(other, Compiled) and other.key == found.key else None

        trial = partial(plays_as_python, self, lambda each: each._python(variant), same_kernel)
        any_stock = variant.in_game(longest_stock(variant.game))
        is_sound = self._remembered(("trial", found.key, any_stock), trial)
        return found if is_sound else f"{how} it plays differently"

    def _plainly(self, variant: Variant) -> Compiled:
        return Compiled("python", partial(self.play_in_python, variant))

    def _one_by_one(self, variant: Variant) -> Compiled | str:
        scalar = self._scalar(variant)
        if isinstance(scalar, str):
            return scalar
        key = f"scalar {_types(self._values)}"
        return Compiled(key, partial(self._play_compiled, scalar, variant))

    def _scalar(self, variant: Variant) -> Any:
        name = ("scalar", self._signature(variant))
        return self._remembered(name, partial(self._compile_scalar, variant))

    def _compile_scalar(self, variant: Variant) -> ScalarEngine | str:
        """The engine, or the reason that there is none."""
        if obstacle := self._obstacle(why_not_compiled):
            return obstacle

        def compile_with(cache_key: str | None) -> ScalarEngine | str:
            try:
                return self._compiled(variant, cache_key)
            except Exception as error:  # numba fails on foreign code with many kinds of error.
                if self.built_in:
                    raise
                if isinstance(error, Inexact):
                    return str(error)
                return f"numba cannot compile it{numba_line(error)}"

        key = self._cache_key(variant)
        return compiled_once(key, partial(compile_with, key)) if key else compile_with(None)

    def _cache_key(self, variant: Variant) -> str | None:
        """A name for all that goes into the scalar kernel, if all of it can be named."""
        parts = [
            code_digest(part.function) if part.version else frozen_key(Dependencies(part.function))
            for part in self.parts
        ]
        whole = code_digest(type(self), search_runs), parts, self._signature(variant)
        return short_digest(*whole) if all(parts) else None

    def _signature(self, variant: Variant) -> str:
        """Games and values with one signature share a scalar kernel."""
        return f"{typeof(opening_view(variant))} {_types(self._values)}"

    @property
    def _values(self) -> tuple[tuple[Any, ...], ...]:
        return tuple(part.arguments for part in self.parts)

    def _searches_many_runs(self, variant: Variant) -> bool:
        return is_large(variant.game) and self._searches_runs()

    def _searches_runs(self) -> bool:
        return bool(self._names() & {"longest_run", "run_ends"})

    def _wants_longest_run(self) -> bool:
        return self.parts[0].version is not None and self.parts[0].bare_name == "longest-run"

    def _plays_perfectly(self, game: Game) -> bool:
        """With no stock and nothing hidden, every longest run leaves as few cards as can be."""
        return game.hides_nothing and is_large(game) and self._wants_longest_run()

    def _play_compiled(
        self, scalar: ScalarEngine, variant: Variant, block: Block, record: Moves | None = None
    ) -> Outcomes:
        def in_python(index: int) -> Outcome:
            return self._python(variant).outcome(block, index, record)

        return scalar.play(variant, block, self._arguments(variant), in_python, record)

    def _python(self, variant: Variant) -> PythonEngine:
        return PythonEngine(self.name, self.chooser(variant), variant)


def _types(value: Any) -> Any:
    return tuple(map(_types, value)) if isinstance(value, tuple) else type(value)
