"""A player made of functions that see only a `View`: a heuristic, an evaluator or a planner.

It is a record of those functions and their values. Each kind adds how they choose a move, and
`back_ends.py` finds the fastest way to play that.
"""

import inspect
import threading
from abc import abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from golfsim.common.errors import InputError
from golfsim.compiler.dependencies import Dependencies, empty_caches
from golfsim.compiler.jit import compile_notice
from golfsim.compiler.source import attribute_names, global_names
from golfsim.compiler.tracer.lanes import LaneLoop
from golfsim.compiler.tracer.nodes import Node
from golfsim.engines.lane_view import longest_stock
from golfsim.engines.python_engine import Moves, PythonEngine
from golfsim.engines.scalar_engine import ScalarEngine
from golfsim.engines.view import View
from golfsim.game.deals.block import Block, Outcomes
from golfsim.game.games import Game
from golfsim.game.position import Position
from golfsim.game.rule_tables import is_large
from golfsim.game.rules import Variant
from golfsim.players.back_ends import (
    SCALAR,
    BackEnd,
    TracedScore,
    fastest_engine,
    record_moves,
    scalar_engine,
)
from golfsim.players.built_in.perfect import perfect
from golfsim.players.player import Engine, Player
from golfsim.players.plugins.function import PlayerFunction, format_parameters
from golfsim.players.plugins.standalone import reduce_player, standalone_spec

LARGE_SEARCH_SPEED = 1e3
NEEDS: dict[str, Callable[[Game], bool]] = {
    "a foundation": lambda game: not game.pairs,
    "pairs": lambda game: bool(game.pairs),
    "a stock": lambda game: game.stock > 0,
    "face-up columns": lambda game: max(game.layout.sizes) > 1 and not game.layout.face_down,
    "columns of five": lambda game: max(game.layout.sizes) == 5,
}
"""What a built-in player may be about, and whether a game has it."""

_memory_lock = threading.RLock()
_memory: dict[Hashable, dict[Hashable, Any]] = {}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FairPlayer(Player):
    decorator: ClassVar[str]  # The name of what makes this kind of player.
    back_ends: ClassVar[tuple[BackEnd, ...]] = (SCALAR,)  # Fastest first.

    parts: tuple[PlayerFunction, ...]  # Each breaks the ties of the one before.
    label: str | None = None
    origin: tuple[str, dict[str, str]] | None = None  # The `spec` of a player from a file.
    pinned: tuple[str, ...] = ()  # Each part's code identity, if it is not to be hashed again.
    needs: tuple[str, ...] = ()  # Of `NEEDS`.

    # What each kind of player says for itself.

    @abstractmethod
    def chooser(self, variant: Variant) -> Callable[[View], int]:
        """The player as a plain Python function from a view to a move."""

    def compile(self, variant: Variant, cache_key: str | None) -> ScalarEngine:
        """For `SCALAR`: the same, compiled to take `arguments`. It raises whatever numba does."""
        raise NotImplementedError

    @abstractmethod
    def arguments(self, variant: Variant) -> tuple[Any, ...]:
        """What its engine takes after the view."""

    def trace(
        self, variant: Variant, scores: list[TracedScore], parameters: list[Node | int]
    ) -> LaneLoop:
        """For `LANES`: the loop that works out its scores. It may raise `NotVectorisable`."""
        raise NotImplementedError

    def traced_as(self, variant: Variant) -> Variant:
        """For `LANES`: the variant whose trace serves this one."""
        return variant.in_game(longest_stock(variant.game))

    def play_in_lanes(self, loop: LaneLoop, variant: Variant, inputs: Sequence[Any]) -> Any:
        """For `LANES`: a function from a block to its outcomes. The loop reads `inputs`."""
        raise NotImplementedError

    # Its name, parameters and code.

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

    @property
    def values(self) -> tuple[tuple[Any, ...], ...]:
        return tuple(part.arguments for part in self.parts)

    def pin(self) -> Self:
        return self if self.pinned else replace(self, pinned=self.code_identities)

    def named(self, name: str) -> Self:
        """The same player under another name in results."""
        if not name.strip() or not name.isprintable() or len(name) > 200:
            raise InputError(f"A player's name is 1 to 200 printable characters, not {name!r}.")
        return replace(self, label=name.strip())

    def __call__(self, *unnamed: Any, **parameters: Any) -> Self:
        self._refuse(unnamed)
        if not parameters:
            return self
        for name in parameters.keys() - self.parameters.keys():
            # This raises, and lists the names of the part that has most.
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

    def spec(self) -> tuple[str, dict[str, str]]:
        text, files = self.origin or standalone_spec(self.parts, self.decorator)
        return (text if text == self.name else f"{self.name} = {text}"), files

    def __reduce__(self) -> tuple[Any, ...]:
        return reduce_player(type(self), vars(self) | {"pinned": self.code_identities}, self.parts)

    def refresh(self) -> None:
        compile_notice.start_again()
        if not self.built_in:
            with _memory_lock:
                _memory.pop((type(self), self.code_identities), None)
            for each in self.dependencies():
                empty_caches(each)

    def remember(self, name: Hashable, build: Callable[[], Any]) -> Any:
        """What `build` made for this code, with any values, since the last `refresh`."""
        with _memory_lock:
            known = _memory.setdefault((type(self), self.code_identities), {})
            if name not in known:
                known[name] = build()
            return known[name]

    def dependencies(self) -> list[Dependencies]:
        """Those of each part that is a user's."""
        return [Dependencies(part.function) for part in self.parts if part.version is None]

    # Its play.

    def check(self, variant: Variant) -> None:
        for need in (need for need in self.needs if not NEEDS[need](variant.game)):
            raise InputError(
                f"The player {self.name!r} has no meaning in {variant.game}, since it needs "
                f"{need}. Try tallest or person, which play every game."
            )

    def engine(self, variant: Variant) -> Engine:
        self.check(variant)
        if self._plays_perfectly(variant.game):
            return perfect.engine(variant)
        return fastest_engine(self.pin(), variant)

    def moves(self, position: Position, variant: Variant, key: int = 0) -> list[int]:
        variant = variant.in_game(position.game)
        self.check(variant)
        position.require_known("A player's whole game")
        return self.python_engine(variant).game(position, key, "this board")[0]

    def weigh(self, position: Position, variant: Variant) -> tuple[int, dict[int, Any]]:
        """The move that it would make, and any scores that it gives the legal ones."""
        return self.python_engine(variant).move(position, 0, "this board"), {}

    def engine_from(self, start: View) -> Callable[[NDArray[np.int8], Moves], Outcomes]:
        """For a built-in player: finishes games from a view, as `ScalarEngine.finish` does."""
        variant = start.packed_tables.variant
        scalar = scalar_engine(self, variant)
        assert isinstance(scalar, ScalarEngine), scalar
        return lambda deals, record: scalar.finish(start, deals, self.arguments(variant), record)

    def play_in_python(self, variant: Variant, block: Block) -> Outcomes:
        """Play a block with nothing compiled: slow, and the standard that engines are held to."""
        return self.python_engine(variant).play(block)

    def python_engine(self, variant: Variant) -> PythonEngine:
        return PythonEngine(self.name, self.chooser(variant), variant)

    def _record(self, variant: Variant, block: Block, record: Moves) -> None:
        record_moves(self.pin(), variant, block, record)

    @property
    def uses_luck(self) -> bool:
        return bool(self._names() & {"random", "sample"})

    def speed_in(self, variant: Variant) -> float:
        return LARGE_SEARCH_SPEED if self._searches_many_runs(variant) else self.speed

    def memory_in(self, variant: Variant) -> int:
        solves = self._searches_many_runs(variant) or self._plays_perfectly(variant.game)
        return perfect.memory_in(variant) if solves else 0

    def _names(self) -> set[str]:
        """The globals and attributes that the player's code mentions."""
        functions = [part.function for part in self.parts]
        functions += [each for own in self.dependencies() for each in own.functions]
        codes = [each.__code__ for each in functions]
        return {name for code in codes for name in global_names(code) | attribute_names(code)}

    def _searches_many_runs(self, variant: Variant) -> bool:
        return is_large(variant.game) and self._searches_runs()

    def _searches_runs(self) -> bool:
        return bool(self._names() & {"longest_run", "run_ends"})

    def _wants_longest_run(self) -> bool:
        return self.parts[0].version is not None and self.parts[0].bare_name == "longest-run"

    def _plays_perfectly(self, game: Game) -> bool:
        """With no stock and nothing hidden, every longest run leaves as few cards as can be."""
        return game.hides_nothing and is_large(game) and self._wants_longest_run()
