"""Symbolic integers that behave as Python's do, and know the range of their values.

Arithmetic on a `Symbol` records an expression. The ranges later pick, for each operation, the
narrowest SIMD lanes in which it cannot overflow. As in Python, a comparison gives 0 or 1.
"""

import hashlib
import math
import operator
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import reduce
from typing import Any

import numpy as np

MODULAR = ("add", "sub", "mul", "and_", "or_", "xor")
"""The low bits of these results depend only on the low bits of the operands."""

decide: ContextVar[Callable[["Symbol"], bool]] = ContextVar("decide")
"""Who answers when an `if` asks a symbol for its truth. See `tracing`."""

met_numpy: ContextVar[bool] = ContextVar("met_numpy", default=False)
"""Whether a truth may now be numpy's, which adds as `or` and inverts as `not`."""


class NotVectorisable(BaseException):
    """The code cannot run in lanes. It passes any `except Exception` in the code being traced."""


def _bits_for(low: int, high: int) -> int:
    """The narrowest lane that holds a range: signed if `low` is negative, else unsigned."""
    needed = high.bit_length() if low >= 0 else max(~low, high).bit_length() + 1
    for bits in (1, 8, 16, 32, 64):
        if needed <= bits and (bits > 1 or low >= 0):
            return bits
    raise NotVectorisable("its numbers may need more than 64 bits")


def _forward(operation: Callable[..., "Symbol"]) -> Callable[..., Any]:
    return lambda self, other: operation(self, symbol(other))


def _reflected(operation: Callable[..., "Symbol"]) -> Callable[..., Any]:
    return lambda self, other: operation(symbol(other), self)


def _needs_floats(*_: object) -> Any:
    raise NotVectorisable("it uses floating point")


class Symbol:
    """An integer expression whose value lies from `low` to `high`."""

    __array_ufunc__ = None
    digest: str  # Equal for two symbols only if they are the same expression.

    def __init__(self, operation: str, operands: Sequence["Symbol"], low: int, high: int) -> None:
        self.operation, self.operands = ("constant", ()) if low == high else (operation, operands)
        self.low, self.high = low, high
        self.bits = _bits_for(low, high)
        own = [operation] if self.operation.startswith("$") else []
        self.variables: frozenset[str] = frozenset(own).union(*(o.variables for o in self.operands))
        if self.operands and self.operation not in (*MODULAR, "select"):
            self.operand_lanes = self._lanes_for_whole_operands()
        text = f"{self.operation} {low} {high} {[operand.digest for operand in self.operands]}"
        self.digest = hashlib.blake2b(text.encode(), digest_size=12).hexdigest()

    def _lanes_for_whole_operands(self) -> tuple[int, bool]:
        """A width that holds the operands and the result, and whether they fit it as signed."""
        low = min(each.low for each in (self, *self.operands))
        high = max(each.high for each in (self, *self.operands))
        if self.operation in ("lshift", "rshift"):  # A count must be below the width.
            high = max(high, 1 << self.operands[1].high)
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

    def __int__(self) -> int:
        return self.__index__()

    def __str__(self) -> str:
        raise NotVectorisable("it turns a number into text")

    __repr__ = __str__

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

    def __pow__(self, exponent: Any) -> "Symbol":
        count = operator.index(symbol(exponent))
        if not 0 <= count <= 64:
            raise NotVectorisable("it takes a negative or very high power")
        return reduce(_multiply, [self] * count, symbol(1))

    def __rpow__(self, base: Any) -> "Symbol":
        return symbol(base) ** self

    __add__ = __radd__ = _forward(lambda left, right: _add(left, right))
    __mul__ = __rmul__ = _forward(lambda left, right: _multiply(left, right))
    __and__ = __rand__ = _forward(lambda left, right: _bitwise("and_", left, right))
    __or__ = __ror__ = _forward(lambda left, right: _bitwise("or_", left, right))
    __xor__ = __rxor__ = _forward(lambda left, right: _bitwise("xor", left, right))
    __sub__ = _forward(lambda left, right: _subtract(left, right))
    __rsub__ = _reflected(lambda left, right: _subtract(left, right))
    __floordiv__ = _forward(lambda left, right: _divide(left, right))
    __rfloordiv__ = _reflected(lambda left, right: _divide(left, right))
    __mod__ = _forward(lambda left, right: _remainder(left, right))
    __rmod__ = _reflected(lambda left, right: _remainder(left, right))
    __lshift__ = _forward(lambda left, right: _shift("lshift", left, right))
    __rlshift__ = _reflected(lambda left, right: _shift("lshift", left, right))
    __rshift__ = _forward(lambda left, right: _shift("rshift", left, right))
    __rrshift__ = _reflected(lambda left, right: _shift("rshift", left, right))
    __truediv__ = __rtruediv__ = __float__ = _needs_floats


def symbol(value: Any) -> Symbol:
    """A symbol for a symbol, an integer or a boolean."""
    if isinstance(value, Symbol):
        return value
    if isinstance(value, np.int64 | np.bool_):
        met_numpy.set(True)
    if isinstance(value, int | np.int64 | np.bool_):
        return Symbol("constant", (), int(value), int(value))
    if isinstance(value, float):
        _needs_floats()
    raise NotVectorisable(f"it computes with a value of type {type(value).__name__}")


def variable(name: str, low: int, high: int) -> Symbol:
    """An input. Its values must truly stay in the range given, in every lane."""
    return Symbol(f"${name}", (), low, high)


def select(condition: Any, chosen: Any, otherwise: Any) -> Symbol:
    """`chosen if condition else otherwise`, without a branch."""
    condition, chosen, otherwise = symbol(condition) != 0, symbol(chosen), symbol(otherwise)
    if condition.constant is not None or chosen.digest == otherwise.digest:
        return chosen if condition.constant else otherwise
    low, high = min(chosen.low, otherwise.low), max(chosen.high, otherwise.high)
    return Symbol("select", (condition, chosen, otherwise), low, high)


def maximum(first: Any, second: Any) -> Symbol:
    """The larger of two, without a branch."""
    lower, upper = sorted((symbol(first), symbol(second)), key=lambda each: each.low)
    if lower.high <= upper.low:
        return upper
    return Symbol("max", (lower, upper), upper.low, max(lower.high, upper.high))


def pick(index: Symbol, values: Sequence[Any]) -> Symbol:
    """`values[index]`, without a branch. An index out of range gives one of the values."""
    bit = 1
    while len(values) > 1:
        pairs = [values[start : start + 2] for start in range(0, len(values), 2)]
        values = [select(index & bit, pair[-1], pair[0]) for pair in pairs]
        bit *= 2
    return symbol(values[0])


def rewrite(root: Symbol, replacement: Callable[[Symbol], Symbol | None]) -> Symbol:
    """An expression with its outermost replaceable parts replaced, each by one in its range."""
    done: dict[str, Symbol] = {}

    def visit(part: Symbol) -> Symbol:
        if part.digest not in done:
            new = replacement(part)
            if new is None:
                new = Symbol(part.operation, list(map(visit, part.operands)), part.low, part.high)
            done[part.digest] = new
        return done[part.digest]

    return visit(root)


def _by_corners(name: str, left: Symbol, right: Symbol) -> Symbol:
    """An operation that is monotonic in each operand, so that its extremes are at the corners."""
    apply = getattr(operator, name)
    corners = [apply(a, b) for a in (left.low, left.high) for b in (right.low, right.high)]
    return Symbol(name, (left, right), min(corners), max(corners))


def _refuse_numpy_truths(*operands: Symbol) -> None:
    if met_numpy.get() and all(each.bits == 1 for each in operands):
        raise NotVectorisable("it uses numpy and adds up truths")


def _add(left: Symbol, right: Symbol) -> Symbol:
    _refuse_numpy_truths(left, right)
    return _by_corners("add", left, right)


def _subtract(left: Symbol, right: Symbol) -> Symbol:
    _refuse_numpy_truths(left, right)
    return _by_corners("sub", left, right)


def _multiply(left: Symbol, right: Symbol) -> Symbol:
    for flag, value in ((left, right), (right, left)):
        if flag.bits == 1:
            return select(flag, value, 0)
    return _by_corners("mul", left, right)


def _divide(left: Symbol, right: Symbol) -> Symbol:
    if right.low <= 0 <= right.high:
        raise NotVectorisable("it divides by a number that may be zero")
    return _by_corners("floordiv", left, right)


def _remainder(left: Symbol, right: Symbol) -> Symbol:
    product = _multiply(_divide(left, right), right)
    if left.constant is not None and right.constant is not None:
        return _subtract(left, product)
    return Symbol("sub", (left, product), min(0, right.low + 1), max(0, right.high - 1))


def _shift(name: str, left: Symbol, count: Symbol) -> Symbol:
    if count.low < 0 or count.high > 62:
        raise NotVectorisable("it shifts by a count that may be negative or over 62")
    return _by_corners(name, left, count)


def _bitwise(name: str, left: Symbol, right: Symbol) -> Symbol:
    if left.constant is not None and right.constant is not None:
        return symbol(getattr(operator, name)(left.constant, right.constant))
    span = 1 << max(~left.low, left.high, ~right.low, right.high).bit_length()
    masks = [each.high for each in (left, right) if each.low >= 0]
    if name == "and_" and masks:
        return Symbol(name, (left, right), 0, min(masks))
    return Symbol(name, (left, right), 0 if len(masks) == 2 else -span, span - 1)


def _less(left: Symbol, right: Symbol) -> Symbol:
    return Symbol("lt", (left, right), int(left.high < right.low), int(left.low < right.high))
