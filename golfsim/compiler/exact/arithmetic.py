"""Operators and functions for compiled code that give Python's answer, or raise.

numba's integers wrap at 64 bits, its booleans are not quite integers, its floats go quietly to NaN
or infinity, its lists have no bounds, and a variable that was never assigned reads as zero.
"""

import math
import operator
import sys
from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import overload

from golfsim.compiler.jit import inlined
from golfsim.compiler.pipeline import HELPER
from golfsim.compiler.primitives import Code, Integer, call_named, primitive

_WHOLE_FLOATS = 2.0**53
_COMPENSATED_SUM = sys.version_info >= (3, 12)
_INTS_ADD_PLAINLY = sys.version_info < (3, 14)


def _by_type(choose: Callable[..., Any]) -> Any:
    """A function for compiled code, whose body `choose` picks from the types of its arguments."""
    overload(choose, jit_options=HELPER, strict=False)(choose)
    return choose


def _are(kinds: tuple[Any, ...], *operands: Any) -> bool:
    return all(types.unliteral(getattr(each, "type", each)) in kinds for each in operands)


_INTEGER = (types.int64, types.boolean)
_NUMBER = (*_INTEGER, types.float64)


def _overflow_checked(instruction: str) -> Any:
    @primitive(types.int64)
    def apply(code: Code, left: Integer, right: Integer) -> Any:
        pair = getattr(code.builder, f"{instruction}_with_overflow")(left, right)
        with code.builder.if_then(code.builder.extract_value(pair, 1), likely=False):
            code.context.call_conv.return_user_exc(code.builder, OverflowError)
        return code.builder.extract_value(pair, 0)

    return apply


_add, _subtract, _multiply = map(_overflow_checked, ("sadd", "ssub", "smul"))


@primitive(types.float64)
def _float_power(code: Code, base: Any, exponent: Any) -> Any:
    """The C library's, as in Python. numba takes short cuts that round differently."""
    pairs = zip((base, exponent), code.kinds, strict=True)
    floats = (code.context.cast(code.builder, *pair, types.float64) for pair in pairs)
    return call_named(code.builder, "pow", *floats)


@inlined
def _power(base: int, exponent: int) -> int:
    if not 0 <= exponent < 64:
        raise OverflowError
    result = 1
    for _ in range(exponent):
        result = _multiply(result, base)
    return result


@inlined
def _shift_left(value: int, count: int) -> int:
    if not 0 <= count < 63:
        raise OverflowError
    return _multiply(value, 1 << count)


@inlined
def _shift_right(value: int, count: int) -> int:
    if count < 0:
        raise OverflowError
    return value >> min(count, 63)


@inlined
def _modest(value: Any) -> Any:
    if not -_WHOLE_FLOATS < value < _WHOLE_FLOATS:
        raise OverflowError
    return value


@_by_type
def exact(value: Any) -> Any:
    """A number, unless it is NaN, or a float so large that in Python it may be a finer integer."""
    if _are((types.float64,), value):
        return lambda value: value if math.isinf(value) else _modest(value)
    return lambda value: value


def _binary(original: Any, on_integers: Any, on_floats: Any = None) -> Any:
    def choose(left: Any, right: Any) -> Any:
        if _are(_INTEGER, left, right):
            return lambda left, right: on_integers(left + 0, right + 0)
        if on_floats and _are(_NUMBER, left, right):
            return lambda left, right: _modest(on_floats(left + 0.0, right + 0.0))
        return lambda left, right: exact(original(left, right))

    return _by_type(choose)


def _unary(original: Any, subtracted_from: int) -> Any:
    def choose(value: Any) -> Any:
        if _are(_INTEGER, value):
            return lambda value: _subtract(subtracted_from, value + 0)
        return lambda value: original(value)

    return _by_type(choose)


_BINARY = {
    "add": (_add,),
    "sub": (_subtract,),
    "mul": (_multiply,),
    "pow": (_power, _float_power),
    "lshift": (_shift_left,),
    "rshift": (_shift_right,),
}
OPERATORS: dict[Any, Any] = {
    operator.neg: _unary(operator.neg, 0),
    operator.invert: _unary(operator.invert, -1),
} | {
    original: _binary(original, *checked)
    for name, checked in _BINARY.items()
    for original in (getattr(operator, name), getattr(operator, f"i{name}"))
}
_plus = OPERATORS[operator.add]


@inlined
def _plain_sum(items: Any, start: Any = 0) -> Any:
    total = start
    for item in items:
        total = _plus(total, item)
    return total


@inlined
def _compensated_sum(items: Any, start: Any = 0) -> Any:
    """Neumaier's, which Python has used since 3.12. It raises where types would decide the result.

    Python keeps nothing of what is lost on the first step from an `int` to a `float`, nor, before
    3.14, on adding an `int`. Compiled, a whole `float` may have been either.
    """
    total, lost, in_doubt, may_be_int = start, 0, 0, start % 1 == 0
    for item in items:
        new = _plus(total, item)
        error = (total - new) + item if abs(total) >= abs(item) else (item - new) + total
        is_whole = item % 1 == 0
        in_doubt += abs(error) * (may_be_int or (is_whole and _INTS_ADD_PLAINLY))
        total, lost, may_be_int = new, lost + error, may_be_int and is_whole
    if total + (lost - in_doubt) != total + (lost + in_doubt):
        raise OverflowError
    return exact(total + lost)


@_by_type
def _sum(items: Any, start: Any = 0) -> Any:
    if _COMPENSATED_SUM and not isinstance(start, types.Boolean):  # A truth takes no short cut.
        return lambda items, start=0: _compensated_sum(items, start)
    return lambda items, start=0: _plain_sum(items, start)


@_by_type
def _round(value: Any, digits: Any = None) -> Any:
    if digits is None or isinstance(digits, types.Omitted | types.NoneType):
        return lambda value, digits=None: round(_modest(value + 0.0))

    def to_digits(value: Any, digits: Any = None) -> Any:
        scale = _power(10, digits)
        scaled = value * float(scale)
        if not abs(scaled) < 1e9 or abs(scaled % 1 - 0.5) < 1e-6:  # Too close to call.
            raise OverflowError
        return round(scaled) / scale

    return to_digits


def _within_range(function: Any) -> Any:
    """A function of one number, which raises where Python's might."""
    return inlined(lambda value: _modest(function(_modest(value))))


_MATH = "sqrt exp expm1 log log2 log10 log1p sin cos tan asin acos atanh floor ceil trunc"
FUNCTIONS: dict[Any, Any] = {
    sum: _sum,
    round: _round,
    pow: OPERATORS[operator.pow],
    math.pow: inlined(lambda base, exponent: _modest(_float_power(base + 0.0, exponent + 0.0))),
} | {each: _within_range(each) for each in (int, *(getattr(math, n) for n in _MATH.split()))}


@inlined
def check_assigned(is_assigned: bool) -> None:
    if not is_assigned:
        raise UnboundLocalError


@_by_type
def check_index(items: Any, index: Any) -> Any:
    """Raise `IndexError` if `items` is a list that has no such entry."""

    def check(items: Any, index: Any) -> None:
        if not -len(items) <= index < len(items):
            raise IndexError

    is_entry = isinstance(items, types.List) and _are(_INTEGER, index)
    return check if is_entry else lambda items, index: None
