"""Symbolic arithmetic, compiled to lanes, is held to Python's own."""

import math
import operator

import numba
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from golfsim.compiler.tracer.lanes import LaneLoop
from golfsim.compiler.tracer.nodes import NotVectorisable
from golfsim.compiler.tracer.reals import compare, real_variable
from golfsim.compiler.tracer.symbols import symbol, variable
from golfsim.compiler.tracer.tracing import trace
from golfsim.compiler.vector import mask_bits, store

RANGES = [(0, 1), (0, 13), (-128, 127), (1, 255), (-7, -1), (-40_000, 70_000)]
BINARY = [
    *(getattr(operator, name) for name in "add sub mul floordiv mod and_ or_ xor".split()),  # noqa: SIM905
    *(getattr(operator, name) for name in "lt le gt ge eq ne".split()),  # noqa: SIM905
    lambda a, b: a << (b & 7),
    lambda a, b: a >> (b & 15),
    lambda a, b: max(a, b) - min(a, -b),
    lambda a, b: abs(a) + ~(b + 0),
    lambda a, b: a**2 if b else (a and 3),
    lambda a, b: (a < 2.5) + (b >= -0.5),
]
leaves = st.integers(0, len(RANGES) - 1) | st.tuples(
    st.sampled_from([-300, -1, 0, 1, 2, 5, 127, 128, 2**31])
)
trees = st.recursive(
    leaves, lambda part: st.tuples(st.sampled_from(BINARY), part, part), max_leaves=7
)


def evaluate(tree, inputs):
    if isinstance(tree, int):
        return inputs[tree]
    return (
        tree[0] if len(tree) == 1 else tree[0](evaluate(tree[1], inputs), evaluate(tree[2], inputs))
    )


def run_in_lanes(pieces, variables, values):
    """The low byte of each expression, in 32 lanes."""
    step = LaneLoop([variables], [], symbol(0), pieces).function(32)

    @numba.njit
    def run(values, out):
        for index, piece in enumerate(step(((values,),))):
            store(out, index * 32, piece)

    out = np.empty((len(pieces), 32), np.int8)
    run(values, out)
    return out.view(np.uint8).astype(object)


def in_python(tree, inputs):
    try:
        return evaluate(tree, inputs)
    except (ArithmeticError, ValueError):
        return None


@pytest.mark.slow
@settings(max_examples=10)
@given(st.lists(trees, min_size=12, max_size=12))
def test_any_arithmetic_gives_pythons_answer_and_stays_in_its_range(forest):
    variables = [variable(str(index), *limits) for index, limits in enumerate(RANGES)]
    random = np.random.default_rng(0)
    values = np.array(
        [
            random.permutation([*ends * 6, *random.integers(*ends, 20, endpoint=True)])
            for ends in RANGES
        ]
    )
    traced, pieces = [], []
    for tree in forest:
        try:
            value, _, fails = trace(lambda tree=tree: evaluate(tree, variables))
            pieces += [fails, *(value >> shift & 255 for shift in range(0, 56, 8))]
            traced.append((tree, value))
        except NotVectorisable:
            pass
    assume(traced)
    computed = run_in_lanes(pieces, variables, values).reshape(-1, 8, 32)
    for (tree, expression), (fails, *parts) in zip(traced, computed, strict=True):
        lanes = sum(part << 8 * index for index, part in enumerate(parts))
        for lane, column in enumerate(values.T.tolist()):
            expected = in_python(tree, column)
            assert fails[lane] == (expected is None)
            if expected is not None:
                assert lanes[lane] == expected % 2**56
                assert expression.low <= expected <= expression.high


FLOAT_FUNCTIONS = [
    lambda a, b, c: a * b + c,
    lambda a, b, c: a / b - c,
    lambda a, b, c: a // b,
    lambda a, b, c: a % b,
    lambda a, b, c: a**b,
    lambda a, b, c: a**2 + c**-1,
    lambda a, b, c: math.sqrt(a) + math.log(b) * math.exp(c),
    lambda a, b, c: max(a, b, c) - min([a, b], default=1),
    lambda a, b, c: sum([a, b, c, -a]),
    lambda a, b, c: sum(x for x in (3, a, 7, b, 0.1, c, 1 if a > b else 0.3) if x < 1e16),
    lambda a, b, c: round(a) + int(b) + math.ceil(c) + 0.5,
    lambda a, b, c: (a < 3) + 2 * (b >= c) + 4 * (a != c) + (8 if b else 0.5),
]
ORDINARY = [0.1, 0.7, -0.3, 1.0, 2.0, 2.5, -1.5, 3.0, 1 / 3, 7e-9, 123456.789, -9e15, 1e16]
AWKWARD = [0.0, -0.0, 1e308, -1e308, 5e-324, math.inf, -math.inf, math.nan]


@pytest.mark.parametrize("function", FLOAT_FUNCTIONS)
def test_floats_give_pythons_answer_to_the_bit_or_fail(function):
    *variables, answer = map(real_variable, "abcz")
    value, _, fails = trace(function, *variables)
    step = LaneLoop([[*variables, answer]], [], symbol(0), [fails, compare("==", value, answer)])
    run, random, trusted = step.function(32), np.random.default_rng(1), 0
    kernel = numba.njit(lambda values: [mask_bits(each != 0) for each in run(((values,),))])
    for turn in range(60):
        inputs = random.choice(ORDINARY + AWKWARD * (turn % 2), (32, 3)).tolist()
        answers = [in_python((lambda *_, x=x: function(*x), 0, 0), [0]) for x in inputs]
        answers = [each if isinstance(each, int | float) else math.nan for each in answers]
        failed, equal = kernel(np.column_stack([inputs, answers]).T.copy())
        assert failed | equal == 2**32 - 1
        trusted += 32 - failed.bit_count()
    assert trusted > 500


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda x: x**30, "64 bits"),
        (lambda x: x * 2**58 < x / 2, "2..53"),
        (lambda x: [1, 2][x / 2], "cannot be traced|TypeError"),
        (lambda x: math.gamma(x + 0.5), "cannot be traced|TypeError"),
        (lambda x: np.array([x > 1, x > 2]).sum(), "cannot be traced|more with a list"),
        (lambda x: sum(once := (x * n for n in (1, 2.5))) + sum(once), "iterator"),
        (lambda x: next(iter({x, x * 0.5})), "more with a list"),
    ],
)
def test_what_lanes_cannot_do_exactly_is_declined(function, reason):
    with pytest.raises(NotVectorisable, match=reason):
        trace(function, variable("x", 0, 13))
