"""Python's operators on traced numbers, and the joining of values where two branches meet."""

import math
import operator
from collections.abc import Callable
from types import MethodType
from typing import Any

import numpy as np

from golfsim.tracer.nodes import Node, NotVectorisable
from golfsim.tracer.reals import ARITHMETIC, Real, compare, real, select_real
from golfsim.tracer.symbols import Symbol, plus, select, symbol

_ORDERINGS = (operator.lt, operator.le, operator.gt, operator.ge)


class Unlike(NotVectorisable):
    """No one value can stand for both of two, such as a number and None."""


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
        if operation not in ARITHMETIC:
            raise NotVectorisable("it takes the bits of a number that may be a float")
        return ARITHMETIC[operation](real(left), real(right))
    if operation is operator.add and int in (type(left), type(right)):
        return plus(symbol(left), symbol(right))
    return operation(symbol(left), symbol(right))


def _may_be_fraction(operation: Callable[..., Any], exponent: Any) -> bool:
    return operation is operator.pow and symbol(exponent).low < 0


def either(condition: Symbol, chosen: Any, otherwise: Any) -> Any:
    """`chosen if condition else otherwise`, without a branch. Raises `Unlike` if it cannot."""
    if condition.constant is not None or chosen is otherwise:
        return chosen if condition.constant else otherwise
    kind = type(chosen)
    if kind is type(otherwise) and kind in (int, float, str, MethodType) and chosen == otherwise:
        return chosen
    if is_number(chosen) and is_number(otherwise):
        has_float = is_float(chosen) or is_float(otherwise)
        return (select_real if has_float else select)(condition, chosen, otherwise)
    if kind is type(otherwise) is tuple and len(chosen) == len(otherwise):
        return tuple(either(condition, *pair) for pair in zip(chosen, otherwise, strict=True))
    raise Unlike("it chooses between values of different kinds")
