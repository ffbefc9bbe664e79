"""Symbolic floats that round as Python's do, one operation at a time.

Infinities and NaN flow through sums and products as they do in Python. Where Python would raise,
the lane is marked as failed. Nothing here can tell 0.0 from -0.0.
"""

import math
import operator
import sys
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from golfsim.compiler.tracer.nodes import (
    Node,
    NotVectorisable,
    in_order,
    substituted,
    variable_name,
)
from golfsim.compiler.tracer.symbols import (
    ALWAYS,
    NEVER,
    Symbol,
    fail_if,
    met_numpy,
    pick,
    plus,
    select,
    symbol,
)

LIBRARY = ("exp", "expm1", "log", "log2", "log10", "log1p", "sin", "cos", "tan", "atan", "tanh")
"""Functions that Python leaves to the C library, and so do lanes."""

_WHOLE_FLOATS = 2**53
_LARGEST_ROUNDED = 2**40  # It leaves room for more arithmetic in 64 bits.
_LONGEST_TABLE = 64
_ORDERINGS = (operator.lt, operator.le, operator.gt, operator.ge)


class Real(Node):
    """A float expression. In the lanes where it `is_int`, Python has an integer, up to `size`.

    That comes of `score = 0`, with a float added in one branch only.
    """

    bits = 64

    def __init__(
        self,
        operation: str,
        operands: Sequence[Node] = (),
        is_int: Symbol = NEVER,
        size: int = 0,
        value: float | None = None,
    ) -> None:
        super().__init__(operation, operands, value)
        self.is_int, self.size, self.value = is_int, size * (is_int.constant != 0), value

    def with_operands(self, operands: Sequence[Node]) -> Self:
        return type(self)(self.operation, operands, self.is_int, self.size)


def real_variable(name: str, uniform: bool = False) -> Real:
    return Real(variable_name(name, uniform))


def real(value: Any) -> Real:
    """Any number as a `Real`, rounded as Python rounds an integer that meets a float."""
    if isinstance(value, Real):
        return value
    if isinstance(value, float):
        if isinstance(value, np.float64):
            met_numpy.set(True)
        return Real("constant", value=float(value))
    whole = symbol(value)
    size = max(-whole.low, whole.high)
    if whole.constant is None:
        return Real("float", (whole,), ALWAYS, size)
    return Real("constant", (), ALWAYS, size, float(whole.constant))


def _exact(value: Any) -> Real:
    number = real(value)
    if number.size > _WHOLE_FLOATS:
        raise NotVectorisable("it mixes floats with whole numbers that may pass 2**53")
    return number


def select_real(condition: Symbol, chosen: Any, otherwise: Any) -> Real:
    """`chosen if condition else otherwise`, without a branch."""
    yes, no = _exact(chosen), _exact(otherwise)
    if condition.constant is not None:
        return yes if condition.constant else no
    is_int, size = select(condition, yes.is_int, no.is_int), max(yes.size, no.size)
    return Real("select", (condition, yes, no), is_int, size)


def compare(name: str, left: Any, right: Any) -> Symbol:
    """`name` is "==", "<" or "<=". Each is false of NaN."""
    return Symbol(name, (_exact(left), _exact(right)), 0, 1)


def _operation(name: str, left: Real, right: Real, size: int) -> Real:
    return _exact(Real(name, (left, right), left.is_int & right.is_int, size))


def add(left: Real, right: Real) -> Real:
    return _operation("fadd", left, right, left.size + right.size)


def subtract(left: Real, right: Real) -> Real:
    return _operation("fsub", left, right, left.size + right.size)


def multiply(left: Real, right: Real) -> Real:
    for flag, other in ((left, right), (right, left)):
        # A parameter is finite, so this needs no product in the lanes.
        if flag.operation == "float" and flag.operands[0].bits == 1 and other.operation[:2] == "$$":
            return select_real(symbol(flag.operands[0]), other, 0.0)
    return _operation("fmul", left, right, left.size * right.size)


def divide(left: Real, right: Real) -> Real:
    whole = right.operands[0] if right.operation == "float" else None
    fail_if.get()(compare("==", right, 0) if whole is None else symbol(whole) == 0)
    return Real("fdiv", (_exact(left), _exact(right)))


def divide_with_remainder(left: Real, right: Real) -> tuple[Real, Real]:
    """`divmod`, by the steps that Python takes, since each of them rounds."""
    rest = call("fmod", _exact(left), _exact(right))
    quotient = Real("fdiv", (subtract(left, rest), right))
    is_over = (compare("==", rest, 0) ^ 1) & (compare("<", rest, 0) ^ compare("<", right, 0))
    quotient = select_real(is_over, subtract(quotient, real(1)), quotient)
    floor = Real("floor", (quotient,))
    is_short = compare("<", 0.5, subtract(quotient, floor))
    is_int = left.is_int & right.is_int
    return (
        Real("select", (is_short, add(floor, real(1)), floor), is_int, left.size),
        Real("select", (is_over, add(rest, right), rest), is_int, right.size),
    )


def power(base: Real, exponent: Real) -> Real:
    if met_numpy.get():
        raise NotVectorisable("it uses numpy and a power, which numpy may round differently")
    is_int = base.is_int & exponent.is_int & compare("<=", 0, exponent)
    result = call("pow", base, exponent)
    size = max(base.size, 1) ** min(exponent.size, 64)
    return _exact(Real(result.operation, result.operands, is_int, size))


def unary(name: str, number: Real) -> Real:
    """`name` is "fneg" or "fabs"."""
    return Real(name, (number,), number.is_int, number.size)


def square_root(number: Real) -> Real:
    fail_if.get()(compare("<", number, 0))
    return Real("sqrt", (number,))


def _is_finite(number: Real) -> Symbol:
    return compare("<", unary("fabs", number), math.inf)


def call(name: str, *operands: Real) -> Real:
    """A function of the C library. Python raises for most results that are not finite."""
    result = _tabulated(Real(f"call {name}", operands))
    fail_if.get()(_is_finite(result) ^ 1)
    return result


def _tabulated(number: Real) -> Real:
    """What varies only with one small integer, as a table, which saves a call in every lane."""
    parts = in_order([number], lambda node: node.operands if isinstance(node, Real) else ())
    varying = [each for each in parts if isinstance(each, Symbol) and not each.is_uniform]
    if len(varying) != 1 or (index := varying[0]).high - index.low >= _LONGEST_TABLE:
        return number
    values = range(index.low, index.high + 1)
    table = [substituted([number], index, symbol(value))[number.digest] for value in values]
    return real(
        pick(Symbol("sub", (index, symbol(index.low)), 0, len(values) - 1), table, select_real)
    )


def rounded(name: str, number: Real) -> Symbol:
    """`name` is "floor", "ceil", "trunc" or "rint", which takes halves to the even number."""
    fits = compare("<=", unary("fabs", number), _LARGEST_ROUNDED)
    fail_if.get()(fits ^ 1)
    whole = select_real(fits, Real(name, (number,)), 0.0)
    return Symbol("int", (whole,), -_LARGEST_ROUNDED, _LARGEST_ROUNDED)


def total(start: Real, terms: Sequence[Real]) -> Real:
    """`sum`. From Python 3.12 it keeps what each addition to a float loses (Neumaier's method)."""
    lost, is_compensated = real(0.0), sys.version_info >= (3, 12)
    if is_compensated and met_numpy.get():
        raise NotVectorisable("it uses numpy and sum(), which rounds numpy's floats differently")
    for term in terms:
        new = add(start, term)
        is_plain = start.is_int if sys.version_info >= (3, 14) else start.is_int | term.is_int
        is_lesser = compare("<=", unary("fabs", term), unary("fabs", start))
        larger, lesser = select_real(is_lesser, start, term), select_real(is_lesser, term, start)
        error = Real("fadd", (Real("fsub", (larger, new)), lesser))
        start, lost = new, select_real(is_plain, lost, add(lost, error))
    if not is_compensated:
        return start
    return Real("fadd", (start, select_real(_is_finite(lost), lost, 0.0)), start.is_int, start.size)


_ARITHMETIC = {
    operator.add: add,
    operator.sub: subtract,
    operator.mul: multiply,
    operator.truediv: divide,
    operator.floordiv: lambda left, right: divide_with_remainder(left, right)[0],
    operator.mod: lambda left, right: divide_with_remainder(left, right)[1],
    operator.pow: power,
    operator.lt: lambda left, right: compare("<", left, right),
    operator.le: lambda left, right: compare("<=", left, right),
    operator.gt: lambda left, right: compare("<", right, left),
    operator.ge: lambda left, right: compare("<=", right, left),
    operator.eq: lambda left, right: compare("==", left, right),
    operator.ne: lambda left, right: compare("==", left, right) ^ 1,
}


def is_number(value: Any) -> bool:
    return isinstance(value, Node | np.int64 | np.float64 | np.bool_) or type(value) in (
        bool,
        int,
        float,
    )


def is_float(value: Any) -> bool:
    return isinstance(value, Real | float)


def number_truth(value: Any) -> Symbol:
    return compare("==", value, 0) ^ 1 if is_float(value) else symbol(value) != 0


def binary(operation: Callable[..., Any], left: Any, right: Any) -> Any:
    """An operator on two numbers."""
    if not isinstance(left, Node) and not isinstance(right, Node):
        return operation(left, right)
    floats = [each for each in (left, right) if is_float(each)]
    if operation in _ORDERINGS and all(type(x) is float and math.isfinite(x) for x in floats):
        return operation(left, right)  # A symbol does this in narrow lanes.
    if floats or operation is operator.truediv or _may_be_fraction(operation, right):
        if operation not in _ARITHMETIC:
            raise NotVectorisable("it takes the bits of a number that may be a float")
        return _ARITHMETIC[operation](real(left), real(right))
    if operation is operator.add and int in (type(left), type(right)):
        return plus(symbol(left), symbol(right))
    return operation(symbol(left), symbol(right))


def _may_be_fraction(operation: Callable[..., Any], exponent: Any) -> bool:
    return operation is operator.pow and symbol(exponent).low < 0
