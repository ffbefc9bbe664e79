"""Everyday Python that numba, or a symbol, would get wrong on only a few inputs."""

import functools
import math

import numpy as np
import pytest

from golfsim.compiler.dependencies import Dependencies
from golfsim.compiler.exact.arithmetic import _compensated_sum
from golfsim.compiler.exact.checked import Inexact, compile_checked
from golfsim.compiler.exact.unsupported import why_not_compiled, why_not_in_lanes
from golfsim.compiler.tracer.nodes import NotVectorisable
from golfsim.compiler.tracer.symbols import variable
from golfsim.compiler.tracer.tracing import trace

MIXED, BY_RANK = [0, 1.5, 2, 3], {1: 2, 13: 0.5}
TABLE, BYTES = np.arange(14), np.arange(14, dtype=np.int8)


def powers(n):
    return 0.9**n + (n / 7) ** 3 + pow(1.1, n) + math.pow(10, n / 9)


def rounds(n):
    return round(n * 0.005 + 2.6, 2) + round(n / 2) + int(n / 3)


def leaves_the_domain(n):
    return max(0, math.log(n)) + (math.sqrt(30 - n) > 1)


def sums(n):
    return sum(2**62 * (n == 7) for _ in range(2)) + sum([n > 1, n > 2])


def indexes_a_list(n):
    items = [each for each in range(n % 5)]  # noqa: C416
    return items[0] + items[-2]


def forgets_a_case(n):
    if n != 9:
        bonus = n
    return bonus + 1


def mixed_tables(n):
    return MIXED[n % 4] + BY_RANK.get(n, 0.0)


def mixes_large_integers_with_floats(n):
    return ((0.5 if n % 2 else 3) * 10**17 + n) % 5


def closure_that_picks_by_key(step):
    def pick(n):
        best = max(range(n % 6), key=lambda each: each * step % 3, default=-1)
        return best + 10 * min((4, 2, n), key=lambda each: (each % 2, -each))

    return pick


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "least_compiled"),
    [
        (powers, 40),
        (rounds, 20),
        (leaves_the_domain, 30),
        (sums, 39),
        (indexes_a_list, 24),
        (forgets_a_case, 39),
        (mixed_tables, 40),
        (mixes_large_integers_with_floats, 0),
        (closure_that_picks_by_key(2), 40),
    ],
)
def test_compiled_code_gives_pythons_answer_or_raises(function, least_compiled):
    compiled, answered = compile_checked(function), 0
    for n in range(40):
        try:
            result = compiled(n)
        except (OverflowError, IndexError, UnboundLocalError):
            continue
        assert result == function(n)
        answered += 1
    assert answered >= least_compiled


def test_the_sum_for_newer_pythons_loses_nothing():
    assert _compensated_sum((0.1,) * 10) == 1.0
    assert _compensated_sum((True, False, True)) == 2
    assert _compensated_sum((2**60, 1)) == 2**60 + 1


def truncates_in_a_list(n):
    scores = [0] * 7
    scores[n] = n / 2
    return scores[n]


def adds_numpy_truths(n):
    return (TABLE[3] > n) + (TABLE[5] > n)


@pytest.mark.parametrize("function", [truncates_in_a_list, adds_numpy_truths])
def test_what_numba_would_change_is_refused(function):
    with pytest.raises(Inexact):
        compile_checked(function)(1)


@pytest.mark.parametrize("function", [adds_numpy_truths, lambda n: str(n) == "13"])
def test_what_a_symbol_would_change_is_refused(function):
    with pytest.raises(NotVectorisable):
        trace(lambda: function(variable("n", 1, 13)))


@pytest.mark.parametrize("table", [TABLE, {rank: rank for rank in range(1, 14)}])
def test_a_table_runs_in_lanes(table):
    n = variable("n", 1, 13)
    value = trace(lambda: table[n] * 2).value
    assert (value.low, value.high) == (2, 26)


def catches(n):
    try:
        return 1 // n
    except:  # noqa: E722
        return 0


cached = functools.cache(lambda n: n)


@pytest.mark.parametrize(
    ("function", "in_lanes", "in_numba"),
    [
        (lambda n: n is None or n is not None, True, True),
        (lambda n: (n > 12) is True, False, False),
        (lambda n: catches(n), False, False),
        (lambda n: BYTES[n] * 20, False, False),
        (lambda n: cached(n), False, True),
        (lambda n: sorted([n, 2], key=abs)[0], True, False),
    ],
)
def test_obstacles(function, in_lanes, in_numba):
    survey = Dependencies(function)
    assert (not why_not_in_lanes(survey), not why_not_compiled(survey)) == (in_lanes, in_numba)
