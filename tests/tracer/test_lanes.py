"""Symbolic arithmetic, compiled to lanes, is held to Python's own."""

import operator

import numba
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from golfsim.kernels.vector import store
from golfsim.tracer.lanes import LaneLoop
from golfsim.tracer.symbols import NotVectorisable, symbol, variable
from golfsim.tracer.tracing import trace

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


def run_in_lanes(expressions, variables, values):
    """Each expression's value in 32 lanes, fetched a byte at a time."""
    pieces = [each >> shift & 255 for each in expressions for shift in range(0, 56, 8)]
    step = LaneLoop([variables], [], symbol(0), pieces).function(32)

    @numba.njit
    def run(values, out):
        for index, piece in enumerate(step((values,))):
            store(out, index * 32, piece)

    out = np.empty((len(expressions), 7, 32), np.int8)
    run(values, out)
    return (out.view(np.uint8).astype(object) << np.arange(0, 56, 8)[:, None].astype(object)).sum(
        axis=1
    )


@settings(max_examples=25)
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
    traced = []
    for tree in forest:
        try:
            expression = trace(lambda tree=tree: evaluate(tree, variables)).value
            _ = expression >> 48
            traced.append((tree, expression))
        except NotVectorisable:
            pass
    assume(traced)
    computed = run_in_lanes([expression for _, expression in traced], variables, values)
    for (tree, expression), lanes in zip(traced, computed, strict=True):
        expected = [evaluate(tree, column) for column in values.T.tolist()]
        assert lanes.tolist() == [value % 2**56 for value in expected]
        assert expression.low <= min(expected) <= max(expected) <= expression.high


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda x: x / 2, "floating point"),
        (lambda x: x * 0.5, "floating point"),
        (lambda x: 5 // x, "may be zero"),
        (lambda x: x**30, "64 bits"),
        (lambda x: [1, 2][x], "IndexError"),
        (lambda x: sum(1 for bit in range(8) if (x * 23) >> bit & 1), "paths"),
    ],
)
def test_what_lanes_cannot_do_exactly_is_declined(function, reason):
    with pytest.raises(NotVectorisable, match=reason):
        trace(lambda: function(variable("x", 0, 13)))
