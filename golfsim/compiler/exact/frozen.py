"""What numba would freeze into the machine code of a user's function."""

import hashlib
import sys
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from golfsim.compiler.dependencies import Survey
from golfsim.compiler.source import CachedFunction, attribute_names, outer_values, package_of

_PLAIN = (type(None), bool, int, float, str, range, np.number, np.bool_, np.ufunc)
_STEADY_PACKAGES = {"builtins", "math", "operator", "_operator", "numpy", "golfsim"}
_LARGEST_ARRAY = 10**6  # In bytes. numba refers to a larger one by its address.


def frozen_key(survey: Survey) -> str | None:
    """A hash of a function and all that it reads, or None if the hash might miss something.

    It would miss another library's constants, and what a function that the user jitted has frozen.
    """
    if not all(_is_identified(value, survey) for value in _reached(survey)):
        return None
    text = f"{survey.fingerprint} {sys.version} {np.__version__}"
    return hashlib.sha256(text.encode()).hexdigest()


def empty_caches(survey: Survey) -> None:
    """Make the user's cached helpers read their files and globals again."""
    for value in _reached(survey):
        if isinstance(value, CachedFunction) and value.__wrapped__ in survey.functions:
            value.cache_clear()


def _reached(survey: Survey) -> Iterator[Any]:
    """The values that the user's functions name, with lists, tuples and dictionaries opened."""
    attributes = set().union(*(attribute_names(each.__code__) for each in survey.functions))
    waiting: list[Any] = [(outer_values(each), each.__defaults__) for each in survey.functions]
    waiting += [vars(each)[name] for each in survey.modules for name in attributes & {*vars(each)}]
    opened = {}
    while waiting:
        value = waiting.pop()
        if type(value) not in (list, tuple, dict):
            yield value
        elif id(value) not in opened:
            opened[id(value)] = value
            waiting += value.items() if type(value) is dict else value


def _is_identified(value: Any, survey: Survey) -> bool:
    if isinstance(value, np.ndarray):
        return value.nbytes <= _LARGEST_ARRAY
    if isinstance(value, ModuleType):
        return value in survey.modules or package_of(value) in _STEADY_PACKAGES
    plain = value.__wrapped__ if isinstance(value, CachedFunction) else value
    if isinstance(plain, _PLAIN) or (isinstance(plain, FunctionType) and plain in survey.functions):
        return True
    return (
        callable(value) and hasattr(value, "__module__") and package_of(value) in _STEADY_PACKAGES
    )
