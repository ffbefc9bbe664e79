"""Ordinary Python that is hard to trace or to compile exactly."""

import gc
import textwrap
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

import golfsim
from golfsim.compiler.tracer import tracing
from golfsim.compiler.tracer.nodes import NotVectorisable
from golfsim.game.deals.decks import Deck

WRAP = golfsim.Variant("wrap")


@golfsim.heuristic
def chain(play):
    depth = 1
    while play.fits(play.beneath(depth), on=play.beneath(depth - 1)):
        depth += 1
    return depth


@golfsim.heuristic
def roll(play):
    view, length = play.fair_view.after(play.column), 0
    while view.has_play():
        view, length = view.after(view.plays()[0]), length + 1
    return length


@golfsim.evaluator
def mixed_sum(view):
    return -sum(view.height(c) if view.height(c) > 3 else 0.9 * view.height(c) for c in range(7))


@golfsim.heuristic
def truth_start(play):
    return sum([0.1 * play.rank, 0.2 * play.height, 0.3 * play.column], play.rank > 6)


@golfsim.heuristic
def numpy_terms(play):
    return sum([np.float64(0.1) * play.rank, 0.2 * play.height, 0.3 * play.column])


@pytest.mark.slow
@pytest.mark.parametrize("player", [chain, roll, mixed_sum, truth_start, numpy_terms], ids=repr)
def test_it_plays_as_python_does(player):
    block = Deck().block(1, 400)
    assert np.array_equal(player.engine(WRAP).play(block), player.play_in_python(WRAP, block))


def test_the_tracing_budget_never_stops_a_library_halfway(monkeypatch):
    monkeypatch.setattr(tracing, "MAX_SECONDS", -1)
    assert tracing.Budget().attempt(partial(textwrap.fill, "a b", 1)) == "a\nb"
    with pytest.raises(NotVectorisable):
        tracing.Budget().attempt(lambda: 1)


def test_the_tracing_budget_is_not_charged_for_collecting_garbage(monkeypatch):
    pauses = []
    clock = SimpleNamespace(thread_time=lambda: 10.0 * len(pauses))  # Each takes ten seconds.
    monkeypatch.setattr(tracing, "time", clock)
    gc.callbacks.append(lambda phase, info: pauses.append(phase))
    try:
        budget = tracing.Budget()
        gc.collect()
        assert len(budget.attempt(lambda: [[] for _ in range(20_000)])) == 20_000
    finally:
        gc.callbacks.pop()
    assert gc.isenabled()
