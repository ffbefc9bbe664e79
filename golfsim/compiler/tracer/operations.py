"""Python's operators, built-ins and `math`, as they act on traced values: with no branches."""

import math
import operator
import sys
from collections.abc import Callable, Iterator
from functools import partial, reduce
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

from golfsim.compiler.tracer.branches import EVERY_LANE, either, guard
from golfsim.compiler.tracer.containers import (
    Distinct,
    Entry,
    Generated,
    Items,
    any_of,
    contains,
    count,
    distinct,
    entries_of,
    first,
    is_traced,
    look_up,
    plain,
    positions,
    subscript,
    truth,
)
from golfsim.compiler.tracer.nodes import Node, NotVectorisable, run_whole, spend
from golfsim.compiler.tracer.reals import OF_NUMBERS, binary, is_float, is_number, real, total
from golfsim.compiler.tracer.symbols import NEVER, Symbol, fail_if, maximum, plus, symbol, within

_LONGEST_RANGE = 64
_OPERATORS = "add sub mul truediv floordiv mod pow lt le gt ge eq ne and_ or_ xor lshift rshift"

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


# Stand-ins for the functions that would branch.


def _operator(operation: Callable[..., Any], left: Any, right: Any) -> Any:
    if is_number(left) and is_number(right):
        return binary(operation, left, right)
    if operation is operator.add and type(left) is type(right) is Items:
        return Items(left.entries + right.entries)
    if operation is operator.or_ and type(left) is type(right) is Distinct:
        return distinct(Items(left.entries + right.entries))
    if operation is operator.sub and type(left) is type(right) is Distinct:
        kept = (Entry(each, there & (contains(right, each) ^ 1)) for each, there in left.entries)
        return Distinct(kept)
    return operation(plain(left), plain(right))


def _is_less(left: Any, right: Any) -> Symbol:
    if type(left) is type(right) is tuple and len(left) == len(right) > 0:
        is_tie = truth(_operator(operator.eq, left[0], right[0]))
        return symbol(either(is_tie, _is_less(left[1:], right[1:]), _is_less(left[0], right[0])))
    return truth(_operator(operator.lt, left, right))


def _sum(values: Any, start: Any = 0) -> Any:
    terms = [either(there, each, 0) for each, there in entries_of(values)]
    if any(map(is_float, (start, *terms))):
        if sys.version_info >= (3, 12) and type(start) is not int and not is_float(start):
            raise NotVectorisable("its sum() may start from a truth, and so round differently")
        return total(real(start), [real(each) for each in terms])
    return reduce(plus if type(start) is int else operator.add, map(symbol, terms), symbol(start))


def _extreme(is_max: bool, *values: Any, key: Any = None, **default: Any) -> Any:
    """As in Python, a later value replaces the best so far only if it is strictly better."""
    entries = entries_of(values[0] if len(values) == 1 else values)
    best, best_key, has_any = None, None, NEVER
    for value, is_there in entries:
        own = value if key is None else key(value, is_there)
        is_better = is_there
        if best_key is not None:
            beats = _is_less(best_key, own) if is_max else _is_less(own, best_key)
            is_better &= (has_any ^ 1) | beats
            value, own = either(is_better, value, best), either(is_better, own, best_key)
        best, best_key, has_any = value, own, has_any | is_there
    best = first([Entry(best, has_any)], *default.values())
    if key is None and isinstance(best, Symbol) and not Items(entries).has_gaps:
        # The same, but with the true range, by which max(x, 1) is known not to be 0.
        numbers = [symbol(each.value) for each in entries]
        ends = max if is_max else min
        low, high = ends(each.low for each in numbers), ends(each.high for each in numbers)
        return within(best, low, high)
    return best


def _sorted(values: Any, reverse: bool = False, key: Any = None) -> Items:
    if key is not None:
        raise NotVectorisable("it sorts by a key")
    numbers = [symbol(each) for each in plain(Items(entries_of(values)))]
    for end in range(1, len(numbers)):
        for place in reversed(range(end)):
            pair = numbers[place : place + 2]
            numbers[place : place + 2] = symbol(_extreme(False, pair)), maximum(*pair)
    return Items(map(Entry, numbers[:: -1 if reverse else 1]))


def _range(*arguments: Any) -> Items:
    start, stop, step = (0, *arguments, 1) if len(arguments) == 1 else (*arguments, 1)[:3]
    start, stop, step = symbol(start), symbol(stop), operator.index(step)
    most = range(start.low, stop.high, step) if step > 0 else range(start.high, stop.low, step)
    if len(most) > _LONGEST_RANGE:
        raise NotVectorisable(f"it has a loop that may run more than {_LONGEST_RANGE} times")
    values = [plus(start, symbol(step * index)) for index in range(len(most))]
    are_there = (each < stop if step > 0 else each > stop for each in values)
    return Items(map(Entry, (x if x.constant is None else x.constant for x in values), are_there))


def _enumerate(values: Any, start: Any = 0) -> Items:
    entries = entries_of(values)
    places = (plus(place, symbol(start)) for place in positions(entries))
    pairs = zip(places, entries, strict=True)
    return Generated(Entry((place, each), there) for place, (each, there) in pairs)


def _map(function: Any, *sources: Any) -> Items:
    if len(sources) == 1:
        return Generated(Entry(function(x, there), there) for x, there in entries_of(*sources))
    rows = zip(*map(plain, sources), strict=False)
    return Generated(Entry(function(*row, symbol(1))) for row in rows)


def _product(values: Any, start: Any = 1) -> Any:
    factors = (either(there, each, 1) for each, there in entries_of(values))
    return reduce(partial(binary, operator.mul), factors, start)


def _refuse_to_tell(*_: Any) -> Any:
    raise NotVectorisable("it asks what type a number has")


def unpacked(values: Any, length: int) -> tuple[Any, ...]:
    """The values of `a, b = values`."""
    entries = entries_of(values)
    fail_if.get()(count(each.is_there for each in entries) != length)
    return tuple(subscript(Items(entries), index) for index in range(length))


FUNCTIONS: dict[Any, Callable[..., Any]] = {
    **OF_NUMBERS,
    **{vars(operator)[x]: partial(_operator, vars(operator)[x]) for x in _OPERATORS.split()},
    **dict.fromkeys((isinstance, type, id, hasattr, callable), _refuse_to_tell),
    operator.contains: contains,
    operator.getitem: subscript,
    operator.not_: lambda value: truth(value) ^ 1,
    all: lambda values: any_of(there & (truth(x) ^ 1) for x, there in entries_of(values, True)) ^ 1,
    any: lambda values: any_of(there & truth(x) for x, there in entries_of(values, True)),
    bool: truth,
    enumerate: _enumerate,
    len: lambda values: count(each.is_there for each in entries_of(values, True)),
    list: lambda values: Items(entries_of(values)),
    map: _map,
    max: partial(_extreme, True),
    min: partial(_extreme, False),
    next: lambda values, *default: first(entries_of(values), *default),
    range: _range,
    reversed: lambda values: Generated(entries_of(values)[::-1]),
    set: distinct,
    sorted: _sorted,
    sum: _sum,
    math.prod: _product,
}
"""The function for `map`, and any `key`, is given last the lanes for which it is called."""
