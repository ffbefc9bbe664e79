"""What a walk does in a single step: operators, and calls of built-ins, methods and libraries."""

import math
import operator
import sys
from collections.abc import Callable, Iterator
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

from golfsim.compiler.tracer.branches import EVERY_LANE, guard
from golfsim.compiler.tracer.containers import (
    Entry,
    Items,
    distinct,
    entries_of,
    is_traced,
    look_up,
    plain,
)
from golfsim.compiler.tracer.functions import FUNCTIONS, unpacked
from golfsim.compiler.tracer.nodes import Node, NotVectorisable, run_whole, spend

_READERS = {"copy", "count", "dict", "get", "index", "items", "keys", "tuple", "values", "zip"}
_BY_IDENTITY: tuple[Any, ...] = (None, object.__hash__)  # What can change has no hash of its own.
_MAKE_LISTS = (list, sorted, operator.add, operator.mul)
_LARGEST_RESULT = 100_000  # In bytes. A loop that is run too often may keep doubling something.


class Raises(Exception):
    """Python raises here, in any lane that comes this way."""


def evaluate(expression: Any, read: Callable[[Any], Any]) -> Any:
    """The value of one of numba's expressions. `read` gives that of a variable."""
    match expression.op:
        case "binop" if expression.fn in (operator.is_, operator.is_not):
            return expression.fn(read(expression.lhs), read(expression.rhs))
        case "binop":
            return _operate(expression.fn, read(expression.lhs), read(expression.rhs))
        case "inplace_binop":
            return _in_place(expression, read(expression.lhs), read(expression.rhs))
        case "unary":
            return call_whole(expression.fn, read(expression.value))
        case "getitem":
            return call_whole(operator.getitem, read(expression.value), read(expression.index))
        case "static_getitem":
            return call_whole(operator.getitem, read(expression.value), expression.index)
        case "getattr":
            return run_whole(getattr, read(expression.value), expression.attr)
        case "cast":
            return read(expression.value)
        case "build_list":
            return Items(Entry(read(each)) for each in expression.items)
        case "build_set":
            return distinct(list(map(read, expression.items)))
        case "build_map":
            return {read(key): read(each) for key, each in expression.items}
        case "exhaust_iter":
            return unpacked(read(expression.value), expression.count)
        case "pair_first" | "pair_second":
            return read(expression.value)[expression.op == "pair_second"]
    raise NotVectorisable("it uses Python that cannot be traced")


def _operate(operation: Callable[..., Any], left: Any, right: Any) -> Any:
    result = call_whole(operation, left, right)
    if sys.getsizeof(result) > _LARGEST_RESULT:
        spend.get()(math.inf)
    return result


def _in_place(step: Any, left: Any, right: Any) -> Any:
    if type(left) is Items and step.fn is operator.iadd:
        left.extend(right)
        return left
    is_mutable = isinstance(left, Items) or hasattr(left, f"__{step.fn.__name__}__")
    return _operate(step.fn if is_mutable else step.immutable_fn, left, right)


def _is_listed(function: Any) -> bool:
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
    if _is_listed(function) and needs_lanes:
        result = FUNCTIONS[function](*values, **keywords)
    else:
        if not (_is_listed(function) or name in _READERS):
            _refuse_changes(everything)
        try:
            result = run_whole(function, *map(plain, values), **keywords)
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
