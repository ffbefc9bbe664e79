"""A walk through everything of the user's that a function can reach, and what it finds.

That includes chance and clocks, even in a branch that few games take.
"""

import copyreg
import datetime
import hashlib
import os
import random
import secrets
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields, is_dataclass
from importlib import import_module
from itertools import pairwise
from types import FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

from golfsim.common.errors import PlayerError
from golfsim.compiler import source
from golfsim.compiler.source import CachedFunction, instructions, is_library, package_of

_ATOMS = (type(None), bool, int, float, complex, str, bytes, range, type(...))
_PLAIN = (int, float, str, np.number, np.bool_, np.ufunc)
_STEADY_PACKAGES = {"builtins", "math", "operator", "_operator", "numpy", "golfsim"}
_LARGEST_ARRAY = 10**6  # In bytes. numba refers to a larger one by its address.
_MOST_VISITS = 2000  # Stored identities depend on it.
_GENERATED = {
    f"__{name}__"
    for name in ("repr", "setattr", "delattr", "getstate", "setstate", "annotate", "annotate_func")
}


class Dependencies:
    """The user's `functions` and `modules` that a function reaches, and a `fingerprint` of it all.

    The fingerprint is the same in every process of one version of Python, which a pickle is not.
    """

    def __init__(self, function: Any) -> None:
        self.functions: list[Any] = []
        self.modules: set[ModuleType] = set()
        self.values: list[Any] = []  # All but plain numbers, text, lists, tuples and dictionaries.
        self.own_objects: list[Any] = []  # Those not inside a library's object, nor definitions.
        self.cached: list[Any] = []  # The user's functions that remember their answers.
        self.dtypes: set[str] = set()  # Of its arrays and floats.
        self.uses_numpy = False
        self._home = package_of(function)
        self.attributes: set[str] = set()  # The names of all that the functions read.
        self._open: dict[int, bool] = {}  # What is being read, and whether it is a library's.
        # A module may be handed to a function that the walk meets later, and be read there.
        known = None
        while known != self.attributes:
            known = set(self.attributes)
            self._met: dict[int, int] = {}  # The user's definitions, each with its number.
            self._visits = 0
            self.fingerprint = self._describe(function)

    def _describe(self, value: Any) -> str:
        if isinstance(value, float):
            self.dtypes.add("float64")
        if type(value) in _ATOMS:
            return repr(value)
        if id(value) in self._open:
            return f"cycle {list(self._open).index(id(value))}"
        self._open[id(value)] = False
        if type(value) not in (list, tuple, dict):
            self.values.append(value)
        text = " ".join([type(value).__name__, *map(self._describe, self._contents(value))])
        self._open.popitem()
        return hashlib.sha256(text.encode()).hexdigest()

    def _contents(self, value: Any) -> list[Any]:
        if type(value) in (list, tuple):
            return list(value)
        if type(value) in (set, frozenset):
            return sorted(map(self._describe, value))
        if type(value) in (dict, MappingProxyType):
            return list(value.items())
        if isinstance(value, np.ndarray | np.generic):
            self.uses_numpy = True
            self.dtypes.add(value.dtype.name)
            data = value.tolist() if value.dtype.hasobject else value.tobytes()
            return [str(value.dtype), value.shape, data]
        if isinstance(plain := source.unwrapped(value), FunctionType | type | ModuleType):
            return self._definition(value, plain)
        return self._instance(value)

    def _definition(self, value: Any, plain: Any) -> list[Any]:
        if is_library(plain, self._home):
            self.uses_numpy |= package_of(plain) == "numpy"
            return [package_of(plain), plain.__name__]
        if isinstance(value, CachedFunction) and isinstance(plain, FunctionType):
            self.cached.append(value)
        # The paths through a large package are countless, so past a point each part is read once.
        self._visits += 1
        if id(plain) in self._met and self._visits > _MOST_VISITS:
            return [self._met[id(plain)]]
        self._met.setdefault(id(plain), len(self._met))
        if isinstance(plain, ModuleType):
            self.modules.add(plain)
            names = sorted(self.attributes & vars(plain).keys())
            return [(name, vars(plain)[name]) for name in names]
        if plain.__module__ in sys.modules and plain.__module__ != "__main__":
            self.modules.add(sys.modules[plain.__module__])
        if isinstance(plain, type):
            members = [each for each in sorted(vars(plain).items()) if _is_written(*each)]
            return [plain.__name__, plain.__bases__, members]
        return self._function(plain)

    def _function(self, function: Any) -> list[Any]:
        code, inner_imports = function.__code__, []
        if function not in self.functions:
            self.functions.append(function)
        self.attributes |= source.attribute_names(code)
        for name in sorted(source.arguments_of(code, "IMPORT_NAME") - {""}):
            with suppress(ImportError):
                inner_imports.append(import_module(name))
        defaults = function.__defaults__, function.__kwdefaults__
        attributes = {name: each for name, each in vars(function).items() if name[0] != "_"}
        return [
            _spelt_out(code),
            defaults,
            attributes,
            source.outer_values(function),
            inner_imports,
        ]

    def _instance(self, value: Any) -> list[Any]:
        if type(value).__module__.startswith("golfsim.compiler.tracer."):
            return []  # A symbol, kept by a function that has state. It has countless paths.
        if isinstance(value, property):
            return [value.fget]
        if isinstance(value, staticmethod | classmethod):
            return [value.__func__]
        if package_of(type(value)) == "golfsim" and hasattr(value, "makeup"):
            return value.makeup()  # A player.
        if is_dataclass(value) and package_of(type(value)) == "golfsim":
            # Such as a `Game`. What it has worked out and kept is no part of the user's code.
            return [type(value), *(getattr(value, each.name) for each in fields(value))]
        if not any(self._open.values()):
            self.own_objects.append(value)
        self._open[id(value)] = _is_model(value)
        self.uses_numpy |= package_of(type(value)) in ("numpy", "pandas")
        try:
            reducer = copyreg.dispatch_table.get(type(value))
            recipe = reducer(value) if reducer else value.__reduce_ex__(4)
        except Exception:  # Such as an open file, or a cached property.
            return [getattr(value, "func", None)]
        if isinstance(recipe, str):
            return [recipe]
        return [type(value), *recipe[1:3], *(list(items or ()) for items in recipe[3:5])]


def _is_model(value: Any) -> bool:
    """Whether an object is of an installed package's class, and not a container of Python's."""
    return is_library(type(value)) and package_of(type(value)) not in sys.stdlib_module_names


def _spelt_out(code: Any) -> str:
    steps = instructions(code)
    return repr([(a, sorted(map(repr, b)) if type(b) is frozenset else b) for a, b in steps])


def _is_written(name: str, member: Any) -> bool:
    """Whether a class's member is of the user's writing, and not Python's own bookkeeping."""
    if name.startswith("_") and name.endswith("_"):
        return isinstance(member, FunctionType) and name not in _GENERATED
    return not name.startswith("_abc_")


def is_self_contained(dependencies: Dependencies) -> bool:
    """Whether a function's identity covers all that numba would freeze into its machine code.

    It would miss another library's constants, and what a function that the user jitted has frozen.
    """
    return all(_is_identified(value, dependencies) for value in dependencies.values)


def _is_identified(value: Any, dependencies: Dependencies) -> bool:
    if isinstance(value, np.ndarray):
        return value.nbytes <= _LARGEST_ARRAY
    if isinstance(value, ModuleType):
        return value in dependencies.modules or package_of(value) in _STEADY_PACKAGES
    plain = value.__wrapped__ if isinstance(value, CachedFunction) else value
    is_own = isinstance(plain, FunctionType) and plain in dependencies.functions
    is_named = callable(value) and hasattr(value, "__module__")
    is_steady = is_named and package_of(value) in _STEADY_PACKAGES
    return is_own or is_steady or isinstance(plain, _PLAIN)


_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState, np.random.BitGenerator)
_UNSEEDED = (random, np.random, secrets, random.SystemRandom, os.urandom, uuid.uuid1, uuid.uuid4)
_CLOCKS = ("time", "time_ns", "monotonic", "monotonic_ns", "perf_counter", "perf_counter_ns")


def refuse_chance(dependencies: Dependencies) -> None:
    """Raise if a function draws on a generator other than one that it seeds for itself."""
    # A library's object, such as a fitted model, may hold a generator that it never draws on.
    held = ((type(each).__name__, each, False) for each in dependencies.own_objects)
    for name, value, has_no_arguments in (*references(dependencies), *held):
        is_maker = value is np.random.default_rng or (
            isinstance(value, type) and issubclass(value, _GENERATORS)
        )
        if (
            isinstance(getattr(value, "__self__", value), _GENERATORS)
            or any(value is each for each in _UNSEEDED)
            or getattr(value, "__module__", None) == "secrets"
            or (is_maker and has_no_arguments)
        ):
            raise PlayerError(
                f"The player {dependencies.functions[0].__name__!r} uses {name}, so it may play "
                "the same deal differently each time, and its results could not be reproduced. "
                "Take chance from play.random() or view.random(), which give 0 to 32,767."
            )


def reads_clock(dependencies: Dependencies) -> bool:
    """Whether a function asks the time, which a trace would freeze."""
    clocks = [time, *(getattr(time, name) for name in _CLOCKS)]
    return any(
        any(value is each for each in clocks)
        or getattr(value, "__self__", None) in (datetime.datetime, datetime.date)
        for _, value, _ in references(dependencies)
        if callable(value) or value is time
    )


def references(dependencies: Dependencies) -> Iterator[tuple[str, Any, bool]]:
    """Each outer name with its attributes, its value, and whether it is called with nothing."""
    for function in dependencies.functions:
        names, steps = source.outer_values(function), instructions(function.__code__)
        text, value, module = "", None, None
        for (_, earlier), (operation, argument) in pairwise(steps):
            if text and operation == "LOAD_ATTR" and isinstance(value, type | ModuleType):
                text, value = f"{text}.{argument}", getattr(value, argument, None)
                continue
            if text:
                yield text, value, operation in ("PRECALL", "CALL") and argument == 0
            text = ""
            if operation == "IMPORT_NAME":
                with suppress(ImportError, ValueError):
                    module = value = import_module(argument)
                    value = module if earlier else import_module(argument.partition(".")[0])
            elif operation == "IMPORT_FROM":
                value = getattr(module, argument, None)
            elif operation.startswith("STORE_") and module and isinstance(argument, str):
                names[argument], value = value, None
            elif operation.startswith(("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_FAST")):
                name = argument[-1] if isinstance(argument, tuple) else argument
                text, value = (name, names[name]) if name in names else ("", None)
