"""Functions and named tuples that work alike in plain Python and inside kernels."""

import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar

from numba import types
from numba.extending import overload_attribute, overload_method, register_jitable

Record = TypeVar("Record", bound=type)
Function = TypeVar("Function", bound=Callable[..., Any])

_INLINE = {"forceinline": True}


def portable(function: Function) -> Function:
    """Leave a function as plain Python, but let kernels call it too."""
    return register_jitable(**_INLINE)(function)


def compiled_methods(record: Record) -> Record:
    """Make a named tuple's own methods and properties available inside kernels."""
    for name, member in vars(record).items():
        function = member.fget if isinstance(member, property) else member
        if isinstance(function, FunctionType) and function.__module__ == record.__module__:
            _expose(record, name, function, isinstance(member, property))
    return record


def _expose(record: type, name: str, function: Callable[..., Any], is_property: bool) -> None:
    @functools.wraps(function)
    def choose(instance: Any, *args: Any, **kwargs: Any) -> Callable[..., Any] | None:
        return function if instance.instance_class is record else None

    register = overload_attribute if is_property else overload_method
    register(types.BaseNamedTuple, name, jit_options=_INLINE)(choose)
