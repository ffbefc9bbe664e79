"""A player made of decorated functions: its name and parameters, and what is known of its code."""

import inspect
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from golfsim.common.errors import InputError, PlayerError
from golfsim.compiler.dependencies import Dependencies, empty_caches
from golfsim.compiler.jit import compile_notice
from golfsim.compiler.source import attribute_names, global_names
from golfsim.game.games import Game
from golfsim.game.rules import Variant
from golfsim.players.player import Player
from golfsim.players.plugins.function import PlayerFunction, format_parameters
from golfsim.players.plugins.shipping import reduce_player, standalone_recipe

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
class DecoratedPlayer(Player):
    decorator: ClassVar[str]  # The name of what makes this kind of player.
    parts: tuple[PlayerFunction, ...]
    label: str | None = None
    origin: tuple[str, dict[str, str]] | None = None  # The recipe, for a player from a file.
    pinned: tuple[str, ...] = ()  # Each part's code identity, if it is not to be hashed again.
    needs: tuple[str, ...] = ()  # Of `NEEDS`.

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

    def check(self, variant: Variant) -> None:
        for need in (need for need in self.needs if not NEEDS[need](variant.game)):
            raise InputError(
                f"The player {self.name!r} has no meaning in {variant.game}, since it needs "
                f"{need}. Try tallest or person, which play every game."
            )

    def as_it_is(self) -> Self:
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

    def recipe(self) -> tuple[str, dict[str, str]]:
        text, files = self.origin or standalone_recipe(self.parts, self.decorator)
        return (text if text == self.name else f"{self.name} = {text}"), files

    def __reduce__(self) -> tuple[Any, ...]:
        return reduce_player(type(self), vars(self) | {"pinned": self.code_identities}, self.parts)

    def refresh(self) -> None:
        compile_notice.start_again()
        if not self.built_in:
            with _memory_lock:
                _memory.pop((type(self), self.code_identities), None)
            for dependencies in self._surveys():
                empty_caches(dependencies)

    def _remembered(self, name: Hashable, build: Callable[[], Any]) -> Any:
        """What `build` made for this code, with any values, since the last `refresh`."""
        with _memory_lock:
            known = _memory.setdefault((type(self), self.code_identities), {})
            if name not in known:
                known[name] = build()
            return known[name]

    def _surveys(self) -> list[Dependencies]:
        return [Dependencies(part.function) for part in self.parts if part.version is None]

    def _obstacle(self, find: Callable[[Dependencies], str | None]) -> str | None:
        return next(filter(None, map(find, self._surveys())), None)

    def _names(self) -> set[str]:
        """The globals and attributes that the player's code mentions."""
        functions = [part.function for part in self.parts]
        functions += [each for dependencies in self._surveys() for each in dependencies.functions]
        codes = [each.__code__ for each in functions]
        return {name for code in codes for name in global_names(code) | attribute_names(code)}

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
