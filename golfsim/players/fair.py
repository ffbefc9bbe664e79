"""A player made of functions that see only a `View`: a heuristic, an evaluator or a planner.

It is a record of those functions and their values. A planner's function names its move, and the
other kinds say how their scores choose one. `back_ends.py` finds the fastest way to play that.
"""

import inspect
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from golfsim.common.errors import InputError
from golfsim.compiler.dependencies import Dependencies
from golfsim.compiler.exact.checked import compile_checked
from golfsim.compiler.jit import compile_notice
from golfsim.compiler.source import attribute_names, global_names
from golfsim.engines.python_engine import Choose, Moves, PythonEngine, Steps, chosen_steps
from golfsim.engines.scalar_engine import Arguments, ScalarEngine
from golfsim.engines.view import View
from golfsim.engines.viewing import view_of
from golfsim.game.deals.block import Block, Outcomes
from golfsim.game.games import Game
from golfsim.game.position import Position
from golfsim.game.rule_tables import is_large
from golfsim.game.rules import Variant
from golfsim.players.back_ends import SCALAR, BackEnd, fastest_engine, recorder, scalar_engine
from golfsim.players.built_in.perfect import perfect
from golfsim.players.player import Engine, Player
from golfsim.players.plugins.function import Limits, PlayerFunction, format_parameters
from golfsim.players.plugins.standalone import PYTHON, pickled, restored

LARGE_SEARCH_SPEED = 1e3
NEEDS: dict[str, Callable[[Game], bool]] = {
    "a foundation": lambda game: not game.pairs,
    "pairs": lambda game: bool(game.pairs),
    "a stock": lambda game: game.stock > 0,
    "face-up columns": lambda game: max(game.layout.sizes) > 1 and not game.layout.face_down,
    "columns of five": lambda game: max(game.layout.sizes) == 5,
}
"""What a built-in player may be about, and whether a game has it."""

_findings: dict[Hashable, dict[Hashable, Any]] = {}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FairPlayer(Player):
    decorator: ClassVar[str] = "planner"  # The name of what makes this kind of player.
    back_ends: ClassVar[tuple[BackEnd, ...]] = (SCALAR,)  # Fastest first.
    given: ClassVar[int] = 1  # How many arguments a function takes before its parameters.
    scores_runs: ClassVar[bool] = False

    parts: tuple[PlayerFunction, ...]  # Each breaks the ties of the one before.
    label: str | None = None
    origin: tuple[str, dict[str, str]] | None = None  # The `spec` of a player from a file.
    pinned: tuple[str, ...] = ()  # Each part's code identity, if it is not to be hashed again.
    needs: Sequence[str] = ()  # Of `NEEDS`, and perhaps "draw any".

    @classmethod
    def maker(
        cls, limits: Limits | None = None, version: int | None = None, **fields: Any
    ) -> Callable[[Callable[..., Any]], Self]:
        """A decorator. Only a built-in has a `version`, to be raised whenever its play changes."""
        return lambda function: cls(
            parts=(PlayerFunction.of(function, cls.given, limits, version),), **fields
        )

    # How it chooses. Heuristics and evaluators have their own of these.

    def chooser(self, variant: Variant) -> Choose:
        """The player as a plain Python function from a view to a move, for one game."""
        function, arguments = self.parts[0].function, self.arguments(variant)
        return lambda view: function(view, *arguments)

    def compile(self, variant: Variant, cache_key: str | None) -> ScalarEngine:
        """The same, compiled to take `arguments`. It raises whatever numba does."""
        choose = compile_checked(self.parts[0].function)
        return ScalarEngine.of(choose, self.arguments(variant), variant, cache_key)

    def arguments(self, variant: Variant) -> Arguments:
        """What its engine takes after the view, made for each block."""
        return self.values[0]

    def scores(self, view: View) -> dict[int, Any]:
        """Any scores that it gives the legal moves."""
        return {}

    # Its name, parameters and code.

    @property
    def built_in(self) -> bool:
        return all(part.version for part in self.parts)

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
    def values(self) -> tuple[Arguments, ...]:
        return tuple(part.arguments for part in self.parts)

    def pin(self) -> Self:
        return self if self.pinned else replace(self, pinned=self.code_identities)

    def named(self, name: str) -> Self:
        """The same player under another name in results."""
        if not name.strip() or not name.isprintable() or len(name) > 200:
            raise InputError(f"A player's name is 1 to 200 printable characters, not {name!r}.")
        return replace(self, label=name.strip())

    def _with(self, parameters: dict[str, Any]) -> Self:
        parts = tuple(part.with_parameters(parameters) for part in self.parts)
        label = self.label and self.label + format_parameters(parameters)
        origin = self.origin and (self.origin[0] + format_parameters(parameters), self.origin[1])
        return replace(self, parts=parts, label=label, origin=origin)

    def spec(self) -> tuple[str, dict[str, str]]:
        text, files = self._unlabelled_spec()
        return (text if text == self.name else f"{self.name} = {text}"), files

    def _unlabelled_spec(self) -> tuple[str, dict[str, str]]:
        if self.origin:
            return self.origin
        files: dict[str, str] = {}  # Each part gets its own, so that their names never mix.
        return "+".join(part.written_into(files, self.decorator) for part in self.parts), files

    def makeup(self) -> list[Any]:
        if self.built_in:
            return super().makeup()
        code = [part.code_identity if part.version else part.function for part in self.parts]
        return [self.name, code, self.values]

    def __reduce__(self) -> tuple[Any, ...]:
        own = [part.function for part in self.parts if not part.version]
        return restored, (type(self), pickled(vars(self.pin()), own), PYTHON)

    def refresh(self) -> None:
        compile_notice.start_again()
        for helper in (each for own in self.dependencies() for each in own.cached):
            helper.cache_clear()  # It then reads its files and globals again.
        if not self.built_in:
            _findings[type(self), self.code_identities] = {}

    @property
    def findings(self) -> dict[Hashable, Any]:
        """What back ends have made of this code, with any values, since the last `refresh`."""
        return _findings.setdefault((type(self), self.code_identities), {})

    def dependencies(self) -> list[Dependencies]:
        """Those of each part that is a user's."""
        return [Dependencies(part.function) for part in self.parts if not part.version]

    # Its play.

    def check(self, variant: Variant) -> None:
        for need in self.needs:
            if need in NEEDS and not NEEDS[need](variant.game):
                raise InputError(
                    f"The player {self.name!r} has no meaning in {variant.game}, since it needs "
                    f"{need}. Try tallest or person, which play every game."
                )
        if "draw any" in self.needs and variant.must_play:
            raise InputError(
                f"The player {self.name!r} draws when it could play, which `stuck` forbids. "
                "Run it with the draw rule `any` only."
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
        return [move for move, _ in self.steps(position, variant, key)]

    def steps(self, position: Position, variant: Variant, key: int = 0, where: str = "") -> Steps:
        choose = self.chooser(variant)
        return chosen_steps(self.name, choose, position, variant, key, where or "this board")

    def weigh(self, position: Position, variant: Variant) -> tuple[int, dict[int, Any]]:
        """The move that it would make in a game that is not over, and its `scores`."""
        return next(self.steps(position, variant))[0], self.scores(view_of(position, variant))

    def engine_from(self, start: View) -> Callable[[NDArray[np.int8], Moves], Outcomes]:
        """For a built-in player: finishes games from a view, as `ScalarEngine.finish` does."""
        variant = start.packed_tables.variant
        scalar = scalar_engine(self, variant)
        assert isinstance(scalar, ScalarEngine), scalar
        return lambda deals, record: scalar.finish(start, deals, self.arguments(variant), record)

    def play_in_python(self, variant: Variant, block: Block) -> Outcomes:
        """Play a block with nothing compiled: slow, and the standard that engines are held to."""
        return PythonEngine(self.steps, variant).play(block)

    def _recorder(self, variant: Variant) -> Callable[[Block, Moves], Any] | None:
        return recorder(self.pin(), variant)

    @property
    def uses_luck(self) -> bool:
        return self._mentions("random", "sample")

    def speed_in(self, variant: Variant) -> float:
        return LARGE_SEARCH_SPEED if self._searches_many_runs(variant.game) else self.speed

    def memory_in(self, variant: Variant) -> int:
        solves = self._searches_many_runs(variant.game) or self._plays_perfectly(variant.game)
        return perfect.memory_in(variant) if solves else 0

    def _mentions(self, *names: str) -> bool:
        """Whether the player's code has a global or an attribute of any of these names."""
        functions = [part.function for part in self.parts]
        functions += [each for own in self.dependencies() for each in own.functions]
        codes = (each.__code__ for each in functions)
        return any({*names} & (global_names(code) | attribute_names(code)) for code in codes)

    def _searches_many_runs(self, game: Game) -> bool:
        return is_large(game) and (self.scores_runs or self._mentions("longest_run", "run_ends"))

    def _plays_perfectly(self, game: Game) -> bool:
        """With no stock and nothing hidden, every longest run leaves as few cards as can be."""
        first = self.parts[0]
        wants_longest = self.scores_runs or (bool(first.version) and first.name == "longest-run")
        return game.hides_nothing and is_large(game) and wants_longest
