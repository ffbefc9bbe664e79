"""Finding chance and clocks in a user's code, even in a branch that few games take."""

import datetime
import os
import random
import secrets
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from itertools import pairwise
from typing import Any

import numpy as np

from golfsim.common.errors import PlayerError
from golfsim.compiler.dependencies import Dependencies
from golfsim.compiler.source import instructions, outer_values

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
        names, steps = outer_values(function), instructions(function.__code__)
        text, value, module = "", None, None
        for (_, earlier), (operation, argument) in pairwise(steps):
            if text and operation == "LOAD_ATTR" and _is_namespace(value):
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


def _is_namespace(value: Any) -> bool:
    return isinstance(value, type | type(os))
