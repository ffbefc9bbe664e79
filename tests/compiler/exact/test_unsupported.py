"""Library functions that numba computes in its own way keep a player off the scalar path."""

import math
import time

import numpy as np
import pytest
from numpy import argsort as order

from golfsim import Variant, heuristic
from golfsim.compiler.dependencies import Dependencies
from golfsim.compiler.exact.unsupported import why_not_compiled, why_not_in_lanes
from golfsim.game.deals.decks import Deck

WHOLE, TENTHS = np.arange(20) % 3, np.arange(20) / 10


@pytest.mark.parametrize(
    ("function", "name"),
    [
        (lambda n: np.argsort(WHOLE)[n], "argsort"),
        (lambda n: WHOLE.argsort()[n], "argsort"),
        (lambda n: order(WHOLE)[n], "argsort"),
        (lambda n: np.argpartition(WHOLE, 3)[n], "argpartition"),
        (lambda n: TENTHS[:n].sum(), "sum"),
        (lambda n: np.sum(WHOLE / n), "sum"),
        (lambda n, weight=0.1: np.mean(WHOLE * weight), "mean"),
        (lambda n: TENTHS @ TENTHS, "dot"),
        (lambda n: WHOLE.std(), "std"),
        (lambda n: np.exp(n), "exp"),
        (lambda n: np.linspace(0, 1, n)[1], "linspace"),
        (lambda n: math.hypot(n, 3), "hypot"),
        (lambda n: math.lgamma(n), "lgamma"),
        (lambda n: hash((n, 1)), "hash"),
    ],
)
def test_what_numba_computes_differently_is_named(function, name):
    assert name in why_not_compiled(Dependencies(function))


@pytest.mark.parametrize(
    "function",
    [
        lambda n: WHOLE[:n].sum() + np.sort(WHOLE)[n] + np.argmax(WHOLE),
        lambda n: math.exp(n) * math.pi + np.zeros(3, np.int64)[0] + np.abs(TENTHS).max(),
    ],
)
def test_what_it_computes_alike_is_compiled(function):
    assert why_not_compiled(Dependencies(function)) is None


def test_a_clock_is_never_frozen():
    assert "clock" in why_not_in_lanes(Dependencies(lambda play: time.time() > 0))


def test_argsort_breaks_ties_as_numpy_does():
    @heuristic
    def by_order(play):
        heights = np.array([play.fair_view.height(column) for column in range(7)])
        return np.argsort(heights)[play.column]

    engine, block = by_order.engine(Variant()), Deck().block(1, 20)
    assert (engine.path, "argsort" in engine.reason) == ("python", True)
    assert np.array_equal(engine.play(block), by_order.play_in_python(Variant(), block))
