"""Symbolic floats that round as Python's do, one operation at a time.

Infinities and NaN flow through sums and products as they do in Python. Where Python would raise,
the lane is marked as failed. Nothing here can tell 0.0 from -0.0.
"""

import math
import operator
import sys
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, Self

import numpy as np

from golfsim.compiler.tracer import nodes, symbols
from golfsim.compiler.tracer.nodes import Node, NotVectorisable
from golfsim.compiler.tracer.symbols import ALWAYS, NEVER, Symbol, fail_if, met_numpy, symbol

_LIBRARY = ("exp", "expm1", "log2", "log10", "log1p", "sin", "cos", "tan", "atan", "tanh")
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
    return Real(nodes.variable_name(name, uniform))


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
    is_int, size = symbols.select(condition, yes.is_int, no.is_int), max(yes.size, no.size)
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


def square_root(number: Any) -> Real:
    fail_if.get()(compare("<", number, 0))
    return Real("sqrt", (real(number),))


def _is_finite(number: Real) -> Symbol:
    return compare("<", unary("fabs", number), math.inf)


def call(name: str, *operands: Any) -> Real:
    """A function of the C library, as in Python, which raises for most that are not finite."""
    result = _tabulated(Real(f"call {name}", [real(each) for each in operands]))
    fail_if.get()(_is_finite(result) ^ 1)
    return result


def _tabulated(number: Real) -> Real:
    """What varies only with one small integer, as a table, which saves a call in every lane."""
    parts = nodes.in_order([number], lambda node: node.operands if isinstance(node, Real) else ())
    varying = [each for each in parts if isinstance(each, Symbol) and not each.is_uniform]
    if len(varying) != 1 or (index := varying[0]).high - index.low >= _LONGEST_TABLE:
        return number
    values = range(index.low, index.high + 1)
    table = [nodes.substituted([number], index, symbol(value))[number.digest] for value in values]
    place = Symbol("sub", (index, symbol(index.low)), 0, len(values) - 1)
    return real(symbols.pick(place, table, select_real))


def rounded(name: str, number: Any) -> Symbol:
    """`name` is "floor", "ceil", "trunc" or "rint", which takes halves to the even number."""
    if not is_float(number):
        return symbol(number)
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
    is_plain = type(value) in (bool, int, float)
    return is_plain or isinstance(value, Node | np.int64 | np.float64 | np.bool_)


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
    is_power = operation is operator.pow
    if floats or operation is operator.truediv or (is_power and symbol(right).low < 0):
        if operation not in _ARITHMETIC:
            raise NotVectorisable("it takes the bits of a number that may be a float")
        return _ARITHMETIC[operation](real(left), real(right))
    if operation is operator.add and int in (type(left), type(right)):
        return symbols.plus(symbol(left), symbol(right))
    return operation(symbol(left), symbol(right))


def _float(value: Any) -> Real:
    number = real(value)
    return Real(number.operation, number.operands, value=number.value)


def _call_on_one(name: str, value: Any) -> Real:
    return call(name, value)


def _logarithm(value: Any, *base: Any) -> Any:
    return reduce(divide, (call("log", each) for each in (value, *base)))


OF_NUMBERS: dict[Any, Callable[..., Any]] = {
    **{getattr(math, name): partial(_call_on_one, name) for name in _LIBRARY},
    operator.neg: lambda value: unary("fneg", value) if is_float(value) else -value,
    operator.pos: lambda value: value if is_float(value) else +value,
    abs: lambda value: unary("fabs", value) if is_float(value) else abs(value),
    divmod: lambda *pair: (binary(operator.floordiv, *pair), binary(operator.mod, *pair)),
    float: _float,
    int: partial(rounded, "trunc"),
    pow: partial(binary, operator.pow),
    round: partial(rounded, "rint"),
    math.ceil: partial(rounded, "ceil"),
    math.fabs: lambda value: unary("fabs", _float(value)),
    math.floor: partial(rounded, "floor"),
    math.log: _logarithm,
    math.pow: lambda base, exponent: call("pow", base, exponent),
    math.sqrt: square_root,
    math.trunc: partial(rounded, "trunc"),
}
"""Stand-ins for Python's functions of numbers."""
