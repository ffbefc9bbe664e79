import operator

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golfsim.compiler.exact.checked import compile_checked


def doubled(value):
    value *= 2
    return value


def calculate(which, a, b):
    if which == 0:
        return a + b
    if which == 1:
        return a - b
    if which == 2:
        return a * b
    if which == 3:
        return a << b
    if which == 4:
        return a >> b
    if which == 5:
        return a**b
    if which == 6:
        return -a
    if which == 7:
        return doubled(a)
    if which == 8:
        return sum([a * a for _ in range(1)])
    return -(a < b) + ((a > b) + (a > 0)) * 2


compiled = compile_checked(calculate)
integers = st.integers(-(2**63), 2**63 - 1) | st.integers(-70, 70)


@pytest.mark.parametrize("which", range(10))
@given(integers, integers)
def test_compiled_arithmetic_gives_pythons_answer_or_raises(which, a, b):
    b = b % 80 - 5 if which in (3, 4, 5) else b
    try:
        result = compiled(which, a, b)
    except OverflowError:
        assert (which in (3, 4, 5) and not 0 <= b < 63) or abs(calculate(which, a, b)) >= 2**63
    else:
        assert result == calculate(which, a, b)


def test_an_index_out_of_range_raises():
    table = [10, 20, 30]
    look_up = compile_checked(lambda index: operator.getitem(table, index))
    assert look_up(2) == 30
    with pytest.raises(IndexError):
        look_up(3)


def with_walruses(count):
    total = 0
    for number in range(count):
        if distance := abs(number - 2):
            total += distance
        elif not (odd := abs(number % 2)):
            total += 100 + odd
        if (half := abs(number // 2)) > 1:
            total += half
    return total


def test_a_test_may_assign():
    assert compile_checked(with_walruses)(6) == with_walruses(6) == 113
