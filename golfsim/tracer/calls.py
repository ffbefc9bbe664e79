"""Calls of what is not walked step by step: operators, built-ins, methods and libraries."""

import operator
from collections.abc import Callable, Iterator
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

from golfsim.tracer.containers import Entry, Items, entries_of, is_traced, look_up, plain
from golfsim.tracer.functions import FUNCTIONS
from golfsim.tracer.guards import EVERY_LANE, guard
from golfsim.tracer.nodes import Node, NotVectorisable

_READERS = {"copy", "count", "dict", "get", "index", "items", "keys", "tuple", "values", "zip"}
_BY_IDENTITY: tuple[Any, ...] = (None, object.__hash__)  # What can change has no hash of its own.
_MAKE_LISTS = (list, sorted, operator.add, operator.mul)


class Raises(Exception):
    """Python raises here, in any lane that comes this way."""


def is_listed(function: Any) -> bool:
    return isinstance(function, BuiltinFunctionType | type) and function in FUNCTIONS


def call_whole(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    """The result of a call in the lanes of the present guard."""
    owner, name = getattr(function, "__self__", None), getattr(function, "__name__", "")
    values = [Items(entries_of(each)) if isinstance(each, Iterator) else each for each in arguments]
    everything = (owner, *values, *keywords.values())
    if isinstance(owner, Items):
        return function(*values, **keywords)
    if type(owner) is dict and name == "get" and is_traced(values[0]):
        return look_up(owner, values[0], values[1] if len(values) > 1 else None)
    needs_lanes = function in (map, next, set) or "key" in keywords or is_traced(everything)
    if is_listed(function) and needs_lanes:
        result = FUNCTIONS[function](*values, **keywords)
    else:
        if not (is_listed(function) or name in _READERS):
            _refuse_changes(everything)
        try:
            result = function(*map(plain, values), **keywords)
        except (ArithmeticError, LookupError, ValueError) as error:
            if is_traced(everything) or isinstance(function, FunctionType | MethodType):
                raise
            raise Raises from error
    is_slice = function is operator.getitem and isinstance(values[1], slice)
    is_new = type(result) is list and (function in _MAKE_LISTS or is_slice)
    return Items(map(Entry, result)) if is_new else result


def _refuse_changes(values: tuple[Any, ...]) -> None:
    """Unknown code would change a copy of a traced list, and anything else in every lane."""
    for value in values:
        is_fixed = value is None or isinstance(value, Node | type | ModuleType | FunctionType)
        is_mutable = not is_fixed and type(value).__hash__ in _BY_IDENTITY
        if isinstance(value, Items) or (is_mutable and guard.get() != EVERY_LANE):
            raise NotVectorisable("it does more with a list, or an object, than lanes can")
