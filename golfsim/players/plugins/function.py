"""The function behind a decorated player: its parameters, identity and source."""

import inspect
import sys
from collections.abc import Iterable, Mapping, Set, Sized
from dataclasses import dataclass, field, replace
from importlib import import_module
from numbers import Integral, Real
from types import FunctionType
from typing import Any, Self

from golfsim.common.errors import InputError, PlayerError, unknown_name
from golfsim.common.text import counted
from golfsim.players.plugins.standalone import code_hash, standalone_text

Limits = Mapping[str, tuple[float, float]]
"""The lowest and highest value of some parameters. For a tuple, of each of its numbers."""
MAX_TUPLE = 64
_KINDS: dict[type, tuple[Any, str]] = {
    bool: (bool, "True or False"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
}


@dataclass(frozen=True, eq=False)
class PlayerFunction:
    """A function and the values of its parameters. Only built-ins have a `version`."""

    function: Any
    defaults: dict[str, Any]
    limits: Limits
    version: int | None
    changed: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, function: Any, given: int, limits: Limits | None, version: int | None) -> Self:
        """Wrap a function whose first `given` arguments come from the engine."""
        if not isinstance(function, FunctionType):
            raise PlayerError(f"A player is made from a plain Python function, not {function!r}.")
        arguments = list(inspect.signature(function).parameters.values())
        defaults = {each.name: _uniform(each.default) for each in arguments[given:]}
        plain = all(each.kind is each.POSITIONAL_OR_KEYWORD for each in arguments)
        if len(arguments) < given or not plain or not all(map(_is_parameter, defaults.values())):
            raise PlayerError(
                f"{function.__name__}() must take what it sees first, then only parameters with a "
                f"number, a tuple of up to {MAX_TUPLE} numbers, True or False as their default, "
                "like `def mine(play, weight=2)`."
            )
        for name in (limits or {}).keys() - defaults.keys():
            raise unknown_name("parameter in limits", name, defaults)
        for name, ends in (limits or {}).items():
            is_pair = isinstance(ends, Sized) and len(ends) == 2
            if not is_pair or not all(isinstance(end, Real) for end in ends):
                raise PlayerError(f"The limits of {name} are a pair like (0, 9), not {ends!r}.")
        if version is None:
            code_hash(function, "")  # Reads the source now, before the file can be edited.
        return cls(function, defaults, limits or {}, version)

    @property
    def bare_name(self) -> str:
        name = self.function.__name__
        return name if self.version is None else name.replace("_", "-")

    @property
    def source_name(self) -> str:
        """What the function is called when it is written out on its own."""
        return self.function.__name__.replace("<lambda>", "anonymous")

    @property
    def name(self) -> str:
        return self.bare_name + format_parameters(self.changed)

    @property
    def parameters(self) -> dict[str, Any]:
        return self.defaults | self.changed

    @property
    def arguments(self) -> tuple[Any, ...]:
        return tuple(self.parameters.values())

    @property
    def code_identity(self) -> str:
        if self.version is not None:
            return f"{self.bare_name}@{self.version}"
        # Not cached: a notebook may have changed a global that the function reads.
        return code_hash(self.function, self.source_name)

    def written_into(self, files: dict[str, str], decorator: str) -> str:
        """The text that loads it. A user's function needs a file, which is added to `files`."""
        if self.version:
            return self.name
        file, name = f"player_{self.code_identity[:12]}.py", self.source_name
        definition = f"_player = __import__('golfsim').{decorator}({name})"
        files[file] = f"{standalone_text(self.function, name)}\n\n{definition}\n"
        return f"{file}:_player{format_parameters(self.changed)}"

    def __reduce__(self) -> tuple[Any, ...]:
        if self.version is None:
            return type(self), tuple(vars(self).values())
        return _built_in, (self.function.__module__, self.function.__name__, self.changed)

    def with_parameters(self, values: Mapping[str, Any]) -> Self:
        """With any of the values that are its own."""
        own = (name for name in values if name in self.defaults)
        merged = self.parameters | {name: self._checked(name, values[name]) for name in own}
        changed = {name: value for name, value in merged.items() if value != self.defaults[name]}
        return replace(self, changed=changed)

    def _checked(self, name: str, value: Any) -> Any:
        default = self.defaults[name]
        if type(default) is not tuple:
            return self._checked_number(name, value, type(default))
        is_many = isinstance(value, Iterable) and not isinstance(value, str | Mapping | Set)
        if not is_many or len(numbers := tuple(value)) != len(default):
            raise InputError(
                f"{self.bare_name}'s {name} must be {counted(len(default), 'number')}, like "
                f"{default}, not {value!r}."
            )
        return tuple(self._checked_number(name, each, type(default[0])) for each in numbers)

    def _checked_number(self, name: str, value: Any, kind: type) -> Any:
        accepted, description = _KINDS[kind]
        if not isinstance(value, accepted) or isinstance(value, bool) != (kind is bool):
            message = f"{self.bare_name}'s {name} must be {description}, not {value!r}."
            if kind is int and self.version is None:
                message += " (Make its default a float to allow fractions.)"
            raise InputError(message)
        widest = (-(2**63), 2**63 - 1) if kind is int else (-sys.float_info.max, sys.float_info.max)
        low, high = self.limits.get(name, widest)
        if not low <= value <= high or not abs(value) <= sys.float_info.max:
            raise InputError(
                f"{self.bare_name}'s {name} must be from {low} to {high}, not {value}."
            )
        return kind(value)


def _uniform(default: Any) -> Any:
    """A tuple that has any float is all floats, so that it can be indexed when compiled."""
    is_mixed = type(default) is tuple and set(map(type, default)) == {int, float}
    return tuple(map(float, default)) if is_mixed else default


def _is_parameter(default: Any) -> bool:
    if type(default) is tuple:
        return len(default) <= MAX_TUPLE and set(map(type, default)) in ({int}, {float})
    return type(default) in _KINDS


def _built_in(module: str, name: str, changed: dict[str, Any]) -> PlayerFunction:
    return replace(getattr(import_module(module), name).parts[0], changed=changed)


def format_parameters(parameters: Mapping[str, Any]) -> str:
    """`(miss=0.05, objective=strokes)`, or nothing if there are none."""
    listed = ", ".join(f"{name}={value}" for name, value in parameters.items())
    return f"({listed})" if listed else ""
