"""A user's function, with everything of the user's that it reads, written out as one module.

The text serves twice: its hash identifies the function's behaviour, and it lets a function from
a notebook cell be run again later. Comments and layout are not part of it. What cannot be written
as plain source, such as a lambda or a class, is pickled, and identified by its bytecode.
"""

import ast
import copy
import functools
import hashlib
import io
import pickle
import sys
import threading
from collections.abc import Iterable
from pkgutil import resolve_name
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from golfsim.common.errors import PlayerError
from golfsim.compiler.dependencies import Dependencies, refuse_chance
from golfsim.compiler.source import (
    CachedFunction,
    arguments_of,
    definition_of,
    is_library,
    outer_values,
    package_of,
    unwrapped,
)
from golfsim.players.player import Player

PYTHON = "{}.{}".format(*sys.version_info)
_OTHER_PYTHON = (
    "This player was stored as the bytecode of Python {}, which no other Python can run. Use that "
    "one, or run the player's own source into a new folder. Its results can still be read"
)
_registry_lock = threading.RLock()


class _NotPlain(Exception):
    """Source text would not do the function justice."""


def code_hash(function: Any, name: str) -> str:
    """Equal for two functions only if they behave alike."""
    dependencies = Dependencies(function)
    refuse_chance(dependencies)
    try:
        text = _Writer(function, name, dependencies).text
    except _NotPlain:
        text = dependencies.fingerprint
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def standalone_text(function: Any, name: str) -> str:
    """A module that defines a function as `name`, with the same `code_hash`."""
    try:
        return _Writer(function, name, Dependencies(function)).text
    except _NotPlain:
        # It uses only what is public, so that it runs wherever a later release keeps this file.
        return (
            "import pickle, sys, golfsim\n"
            f"if '%d.%d' % sys.version_info[:2] != {PYTHON!r}:\n"
            f"    raise golfsim.PlayerError({_OTHER_PYTHON.format(PYTHON)!r})\n"
            f"{name} = pickle.loads({pickled(function, [function])!r})\n"
        )


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CachedFunction) and not is_library(value):
            return functools.cache, (value.__wrapped__,)
        if _is_public(value):  # Or else a kernel would take its code, and soon be out of date.
            return resolve_name, (f"golfsim:{value.__name__}",)
        if isinstance(value, Player) and getattr(value, "built_in", False) and not value.spec()[1]:
            return resolve_name("golfsim:load_player"), value.spec()[:1]
        return super().reducer_override(value)


def _is_public(value: Any) -> bool:
    name, package = getattr(value, "__name__", ""), sys.modules["golfsim"]
    is_ours = callable(value) and str(getattr(value, "__module__", "")).startswith("golfsim.")
    return is_ours and name in package.__all__ and getattr(package, name) is value


def pickled(value: Any, functions: Iterable[Any]) -> bytes:
    """A pickle that holds the code of the user's modules that some functions draw on."""
    own = set().union(*(Dependencies(function).modules for function in functions))
    with _registry_lock:
        registered = cloudpickle.list_registry_pickle_by_value()
        # A module that was loaded for one plug-in file is not importable, and goes by value anyway.
        importable = [each for each in own if sys.modules.get(each.__name__) is each]
        modules = [each for each in importable if each.__name__ not in registered]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            _Pickler(file := io.BytesIO()).dump(value)
        except (TypeError, pickle.PicklingError) as error:
            raise PlayerError(
                f"A player uses something that cannot be saved with it: {error}. "
                "Let it read only functions and constants."
            ) from error
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)
    return file.getvalue()


class _Writer:
    def __init__(self, function: Any, name: str, dependencies: Dependencies) -> None:
        self._home = package_of(function)
        self._attributes = dependencies.attributes
        self._statements: list[str] = []
        self._values = {name: function}
        self._define_function(name, function)
        self.text = "\n\n".join(self._statements) + "\n"

    def _define(self, name: str, value: Any) -> None:
        if name in self._values:
            if self._values[name] is not value:  # Two modules or closures use one name.
                raise _NotPlain
            return
        self._values[name] = value
        plain = unwrapped(value)
        if isinstance(value, ModuleType):
            self._define_module(name, value)
        elif self._is_importable(value):
            module = "golfsim" if _is_public(value) else value.__module__
            self._statements.append(f"from {module} import {value.__name__} as {name}")
        elif isinstance(plain, FunctionType) and not is_library(plain, self._home):
            self._define_function(name, plain)
        else:
            self._statements.append(f"{name} = {_literal(value)}")

    def _is_importable(self, value: Any) -> bool:
        module = sys.modules.get(getattr(value, "__module__", None) or "")
        exported = module and getattr(module, getattr(value, "__name__", ""), None) is value
        return bool(exported) and is_library(value, self._home)

    def _define_module(self, name: str, module: ModuleType) -> None:
        if is_library(module, self._home):
            self._statements.append(f"import {module.__name__} as {name}")
            return
        if sum(each is module for each in self._values.values()) > 1:
            raise _NotPlain
        self._statements.append(f"{name} = __import__('types').ModuleType('own_{name}')")
        for attribute in sorted(self._attributes & vars(module).keys()):
            self._define(f"{name}_{attribute}", vars(module)[attribute])
            self._statements.append(f"{name}.{attribute} = {name}_{attribute}")

    def _define_function(self, name: str, function: Any) -> None:
        code = function.__code__
        definition = copy.deepcopy(definition_of(code))
        if definition is None or vars(function) or arguments_of(code, "IMPORT_NAME"):
            raise _NotPlain
        for each, value in outer_values(function).items():
            self._define(each, value)
        # The defaults are spelt out, and there are no decorators or annotations to import.
        definition.name, definition.decorator_list, definition.returns = name, [], None
        arguments, keywords = definition.args, function.__kwdefaults__ or {}
        for argument in ast.walk(arguments):
            if isinstance(argument, ast.arg):
                argument.annotation = None
        arguments.defaults = [ast.Name(_literal(value)) for value in function.__defaults__ or ()]
        arguments.kw_defaults = [
            ast.Name(_literal(keywords[each.arg])) if each.arg in keywords else None
            for each in arguments.kwonlyargs
        ]
        self._statements.append(ast.unparse(definition))


def _literal(value: Any) -> str:
    """An expression for a value, the same in every process."""
    if value is None or type(value) in (bool, int, str, bytes, range):
        return repr(value)
    if type(value) is float:
        return repr(value) if np.isfinite(value) else f"float('{value}')"
    if type(value) in (list, tuple, set, frozenset):
        items = [_literal(item) for item in value]
        ordered = sorted(items) if isinstance(value, set | frozenset) else items
        return f"{type(value).__name__}([{', '.join(ordered)}])"
    if type(value) is dict:
        return f"dict({_literal(list(value.items()))})"
    if type(value) is np.ndarray and value.dtype.kind in "biuf":
        return f"__import__('numpy').array({_literal(value.tolist())}, {value.dtype.name!r})"
    if isinstance(value, np.generic) and value.dtype.kind in "biuf":
        return f"{_literal(np.array(value))}[()]"
    raise _NotPlain


def check_python(python: str) -> None:
    """Raise unless a pickle is this Python's, since another's bytecode would crash it."""
    if python != PYTHON:
        raise PlayerError(_OTHER_PYTHON.format(python))


def restored(kind: type, fields: bytes, python: str) -> Any:
    """A player from its `pickled` fields."""
    check_python(python)
    return kind(**pickle.loads(fields))
