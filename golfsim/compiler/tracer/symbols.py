"""Symbolic integers that behave as Python's do, and know the range of their values.

Arithmetic on a `Symbol` records an expression. The ranges later pick, for each operation, the
narrowest SIMD lanes in which it cannot overflow. As in Python, a comparison gives 0 or 1.
"""

import math
import operator
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import lru_cache
from itertools import accumulate
from typing import Any, Self

import numpy as np

from golfsim.compiler.tracer.nodes import Node, NotVectorisable, variable_name
from golfsim.compiler.vector import TABLE_SIZE

MODULAR = ("add", "sub", "mul", "and_", "or_", "xor")
"""The low bits of these results depend only on the low bits of the operands."""

EXACT = ("eq", "lt", "max", "lshift", "rshift", "floordiv")
"""These need their operands whole."""

decide: ContextVar[Callable[["Symbol"], bool]] = ContextVar("decide")
"""Who answers when an `if` asks a symbol for its truth. See `tracing`."""

fail_if: ContextVar[Callable[["Symbol"], None]] = ContextVar("fail_if")
"""Who is told of the lanes in which Python would raise, or might compute something else."""

met_numpy: ContextVar[bool] = ContextVar("met_numpy", default=False)
"""Whether a truth may now be numpy's, which adds as `or` and inverts as `not`."""


def _bits_for(low: int, high: int) -> int:
    """The narrowest lane that holds a range: signed if `low` is negative, else unsigned."""
    needed = high.bit_length() if low >= 0 else max(~low, high).bit_length() + 1
    for bits in (1, 8, 16, 32, 64):
        if needed <= bits and (bits > 1 or low >= 0):
            return bits
    raise NotVectorisable("its numbers may need more than 64 bits")


def _method(operation: Callable[["Symbol", "Symbol"], "Symbol"]) -> Any:
    return lambda self, other: operation(self, symbol(other))


def _both_ways(operation: Callable[["Symbol", "Symbol"], "Symbol"]) -> tuple[Any, Any]:
    return _method(operation), _method(lambda self, other: operation(other, self))


def _needs_floats(*_: object) -> Any:
    raise NotVectorisable("it hands a float to code that cannot be traced")


class Symbol(Node):
    """An integer expression whose value lies from `low` to `high`."""

    def __init__(self, operation: str, operands: Sequence[Node], low: int, high: int) -> None:
        if low == high:
            operation, operands = "constant", ()
        super().__init__(operation, operands, (low, high))
        self.low, self.high, self.bits = low, high, _bits_for(low, high)
        if operation in EXACT:
            self.operand_lanes = self._lanes_for_whole_operands(self, *operands)

    def with_operands(self, operands: Sequence[Node]) -> Self:
        return type(self)(self.operation, operands, self.low, self.high)

    def _lanes_for_whole_operands(self, *parts: Any) -> tuple[int, bool]:
        """A width that holds the operands and the result, and whether they fit it as signed."""
        low, high = min(each.low for each in parts), max(each.high for each in parts)
        if self.operation in ("lshift", "rshift"):  # A count must be below the width.
            high = max(high, 1 << parts[-1].high)
        width = max(8, _bits_for(low, high))
        return width, high < 1 << (width - 1)

    @property
    def constant(self) -> int | None:
        return self.low if self.low == self.high else None

    def __bool__(self) -> bool:
        condition = self != 0
        return decide.get()(condition) if condition.constant is None else bool(condition.constant)

    def __index__(self) -> int:
        # Each value becomes a branch, which is how table look-ups and loops get traced.
        return next((value for value in range(self.low, self.high) if self == value), self.high)

    def __hash__(self) -> int:
        return hash(self.__index__())

    def __lt__(self, other: Any) -> "Symbol":
        return _less(self, symbol(math.ceil(other) if isinstance(other, float) else other))

    def __gt__(self, other: Any) -> "Symbol":
        return _less(symbol(math.floor(other) if isinstance(other, float) else other), self)

    def __le__(self, other: Any) -> "Symbol":
        return (self > other) ^ 1

    def __ge__(self, other: Any) -> "Symbol":
        return (self < other) ^ 1

    def __eq__(self, other: Any) -> "Symbol":  # type: ignore[override]
        other = symbol(other)
        may_meet = self.low <= other.high and other.low <= self.high
        return Symbol("eq", (self, other), int(self.digest == other.digest), int(may_meet))

    def __ne__(self, other: Any) -> "Symbol":  # type: ignore[override]
        return self if self.bits == 1 and symbol(other).constant == 0 else (self == other) ^ 1

    def __neg__(self) -> "Symbol":
        return _subtract(symbol(0), self)

    def __pos__(self) -> "Symbol":
        return self

    def __invert__(self) -> "Symbol":
        _refuse_numpy_truths(self)
        return _subtract(symbol(-1), self)

    def __abs__(self) -> "Symbol":
        return maximum(maximum(self, -self), 0)

    __add__ = __radd__ = _method(lambda left, right: _add(left, right))
    __sub__, __rsub__ = _both_ways(lambda left, right: _subtract(left, right))
    __mul__ = __rmul__ = _method(lambda left, right: _multiply(left, right))
    __floordiv__, __rfloordiv__ = _both_ways(lambda left, right: _divide(left, right))
    __mod__, __rmod__ = _both_ways(lambda left, right: _remainder(left, right))
    __pow__, __rpow__ = _both_ways(lambda left, right: _power(left, right))
    __and__ = __rand__ = _method(lambda left, right: _bitwise("and_", left, right))
    __or__ = __ror__ = _method(lambda left, right: _bitwise("or_", left, right))
    __xor__ = __rxor__ = _method(lambda left, right: _bitwise("xor", left, right))
    __lshift__, __rlshift__ = _both_ways(lambda left, right: _shift("lshift", left, right))
    __rshift__, __rrshift__ = _both_ways(lambda left, right: _shift("rshift", left, right))
    __truediv__ = __rtruediv__ = __float__ = _needs_floats


def symbol(value: Any) -> Symbol:
    """A symbol for a symbol, an integer or a boolean."""
    if isinstance(value, Symbol):
        return value
    if isinstance(value, np.int64 | np.bool_):
        met_numpy.set(True)
    if isinstance(value, int | np.int64 | np.bool_):
        return _constant(int(value))
    if isinstance(value, float):
        _needs_floats()
    raise NotVectorisable(f"it computes with a value of type {type(value).__name__}")


@lru_cache(1024)
def _constant(value: int) -> Symbol:
    return Symbol("constant", (), value, value)


ALWAYS, NEVER = symbol(1), symbol(0)


def variable(name: str, low: int, high: int, uniform: bool = False) -> Symbol:
    """An input. Its values must truly stay in the range given, in every lane."""
    return Symbol(variable_name(name, uniform), (), low, high)


def select(condition: Any, chosen: Any, otherwise: Any) -> Symbol:
    """`chosen if condition else otherwise`, without a branch."""
    condition, chosen, otherwise = symbol(condition) != 0, symbol(chosen), symbol(otherwise)
    if condition.constant is not None or chosen.digest == otherwise.digest:
        return chosen if condition.constant else otherwise
    low, high = min(chosen.low, otherwise.low), max(chosen.high, otherwise.high)
    return Symbol("select", (condition, chosen, otherwise), low, high)


def within(number: Symbol, low: int, high: int) -> Symbol:
    """A number that is known to lie in a narrower range than its operations show."""
    return Symbol("add", (number, symbol(0)), low, high)


def maximum(first: Any, second: Any) -> Symbol:
    """The larger of two, without a branch."""
    lower, upper = sorted((symbol(first), symbol(second)), key=lambda each: each.low)
    if lower.high <= upper.low:
        return upper
    return Symbol("max", (lower, upper), upper.low, max(lower.high, upper.high))


def pick(index: Symbol, values: Sequence[Any], choose: Callable[..., Any] = select) -> Any:
    """`values[index]`, without a branch. An index out of range gives one of the values."""
    if index.constant is not None:
        values = [values[index.constant % len(values)]]
    elif 4 < len(values) <= TABLE_SIZE and (entry := _from_table(index, values)) is not None:
        return entry
    bit = 1
    while len(values) > 1:
        pairs = [values[start : start + 2] for start in range(0, len(values), 2)]
        values = [choose((index & bit) != 0, pair[-1], pair[0]) for pair in pairs]
        bit *= 2
    return choose(symbol(1), values[0], values[0])


def _from_table(index: Symbol, values: Sequence[Any]) -> Symbol | None:
    """`pick` in one instruction, if the values are bytes that are the same in every lane."""
    if index.is_uniform or not all(isinstance(each, int | Symbol) for each in values):
        return None
    entries = [symbol(each) for each in (*values, *[values[0]] * (TABLE_SIZE - len(values)))]
    low, high = min(each.low for each in entries), max(each.high for each in entries)
    if not all(each.is_uniform for each in entries) or _bits_for(low, high) > 8:
        return None
    place = index if 0 <= index.low <= index.high < TABLE_SIZE else index & TABLE_SIZE - 1
    return Symbol("lookup", (place, *entries), low, high)


def _by_corners(name: str, left: Symbol, right: Symbol) -> Symbol:
    """An operation that is monotonic in each operand, so that its extremes are at the corners."""
    apply = getattr(operator, name)
    corners = [apply(a, b) for a in (left.low, left.high) for b in (right.low, right.high)]
    return Symbol(name, (left, right), min(corners), max(corners))


def _refuse_numpy_truths(*operands: Symbol) -> None:
    if met_numpy.get() and all(each.bits == 1 for each in operands):
        raise NotVectorisable("it uses numpy and adds up truths")


def plus(left: Symbol, right: Symbol) -> Symbol:
    """The sum of two numbers that are known not both to be numpy's truths."""
    if 0 in (left.constant, right.constant):
        return right if left.constant == 0 else left
    return _by_corners("add", left, right)


def _add(left: Symbol, right: Symbol) -> Symbol:
    _refuse_numpy_truths(left, right)
    return plus(left, right)


def _subtract(left: Symbol, right: Symbol) -> Symbol:
    _refuse_numpy_truths(left, right)
    return _by_corners("sub", left, right)


def _multiply(left: Symbol, right: Symbol) -> Symbol:
    for flag, value in ((left, right), (right, left)):
        if flag.bits == 1:
            return select(flag, value, 0)
    return _by_corners("mul", left, right)


def _divide(left: Symbol, right: Symbol) -> Symbol:
    if not right.low <= 0 <= right.high:
        return _by_corners("floordiv", left, right)
    fail_if.get()(right == 0)
    most = max(-left.low, left.high)
    low = 0 if min(left.low, right.low) >= 0 else -most
    return Symbol("floordiv", (left, select(right, right, 1)), low, most)


def _remainder(left: Symbol, right: Symbol) -> Symbol:
    quotient = _divide(left, right)
    product = _multiply(quotient, select(right, right, 1))
    if left.constant is not None and right.constant is not None:
        return _subtract(left, product)
    return Symbol("sub", (left, product), min(0, right.low + 1), max(0, right.high - 1))


def _power(base: Symbol, count: Symbol) -> Symbol:
    if count.low < 0 or count.high > 64:
        raise NotVectorisable("it takes a negative or very high power")
    powers = list(accumulate([base] * count.high, _multiply, initial=symbol(1)))
    return pick(count, powers) if count.constant is None else powers[-1]


def _shift(name: str, left: Symbol, count: Symbol) -> Symbol:
    if count.low < 0 or count.high > 62:
        raise NotVectorisable("it shifts by a count that may be negative or over 62")
    return _by_corners(name, left, count)


def _bitwise(name: str, left: Symbol, right: Symbol) -> Symbol:
    if left.constant is not None and right.constant is not None:
        return symbol(getattr(operator, name)(left.constant, right.constant))
    for fixed, other in ((left, right), (right, left)):
        if fixed.constant == 0 and name != "and_":
            return other
        if fixed.constant == 1 and other.bits == 1 and name != "xor":
            return other if name == "and_" else fixed
    span = 1 << max(~left.low, left.high, ~right.low, right.high).bit_length()
    masks = [each.high for each in (left, right) if each.low >= 0]
    if name == "and_" and masks:
        return Symbol(name, (left, right), 0, min(masks))
    return Symbol(name, (left, right), 0 if len(masks) == 2 else -span, span - 1)


def _less(left: Symbol, right: Symbol) -> Symbol:
    return Symbol("lt", (left, right), int(left.high < right.low), int(left.low < right.high))
