import importlib
import sys
from pathlib import Path

import numpy as np
import pytest

from golfsim.deals.decks import Deck
from golfsim.game.rules import DRAW, VARIANTS, Variant
from golfsim.players.built_in.expert import expert
from golfsim.players.built_in.learned.tables import tables_for
from golfsim.players.built_in.learned.weights import SHAPES, Weights, load_weights
from tests.players import slow_planners as slow
from tests.players.test_expert import passes_bound


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "experiments")
    return importlib.import_module("train_expert")


def run(script, monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["train_expert.py", *map(str, arguments)])
    script.main()


def test_a_tiny_run_gives_the_same_weights_every_time(script, monkeypatch, tmp_path):
    for name in ("first", "second"):
        run(script, monkeypatch, "--scale", 1e-4, "--out", tmp_path / name)
    untrained = script.quantised(script.first_weights())
    for variant in VARIANTS:
        first, second = (load_weights(variant, tmp_path / name) for name in ("first", "second"))
        assert tuple(array.shape for array in first) == SHAPES
        assert all(map(np.array_equal, first, second))
        assert not any(map(np.array_equal, first, untrained))


@pytest.mark.parametrize(
    "arguments", [("--scale", 0), ("--scale", "nan"), ("--scale", 0.1), ("--out", "no/such/file")]
)
def test_bad_options_are_refused_before_training(script, monkeypatch, arguments):
    with pytest.raises(SystemExit, match="2"):
        run(script, monkeypatch, *arguments)


def test_orthogonalising_evens_out_the_singular_values(script):
    matrix = np.random.default_rng(0).normal(size=(200, 64)) * np.geomspace(1, 20, 64)
    result = importlib.import_module("optimisers").orthogonalised(matrix.astype(np.float32))
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    middle = left.T @ result @ right.T
    assert np.allclose(middle, np.diag(middle.diagonal()), atol=1e-2)
    assert 0.6 < middle.diagonal().min() < middle.diagonal().max() < 1.3


def drawing_positions(position, variant):
    """The positions from which `expert` draws, and the last of its game."""
    before_draws = []
    for move in expert.moves(position, variant):
        before_draws += [position] * (move == DRAW)
        position = position.after(move, variant)
    return before_draws, position


@pytest.mark.parametrize("variant", [Variant("strict"), Variant("wrap")], ids=str)
def test_the_gradient_is_that_of_the_td_errors(script, variant):
    self_play, deck = importlib.import_module("self_play"), Deck(seed=3)
    tables, weights = tables_for(variant), slow.unpacked(load_weights(variant))
    gradient = Weights(*(np.zeros(array.size, np.float32) for array in tables.weights))
    dice = np.array([[1.0] * (self_play.DICE - 1) + [0.0]])  # No experiments, and no giving up.
    self_play.learn_from(tables, deck.block(1, 1).ranks, dice, gradient)
    gradient = script.folded(gradient, variant)
    gradient = gradient._replace(hidden=gradient.hidden.T)

    visited, last = drawing_positions(deck.position(1), variant)
    target, errors = np.array([last.cards_left == 0, last.cards_left], float), []
    for position in reversed(visited):
        logit, strokes = slow.outputs(position, variant, weights)
        can_win = passes_bound(position, variant)
        forecast = np.array([slow.logistic(logit) * can_win, strokes])
        errors.insert(0, (forecast - target) * [can_win, self_play.STROKES_WEIGHT / 4])
        target = (forecast + self_play.TRACE * (target - forecast)) * [can_win, 1]

    def weighted_outputs(field, change):
        moved = [*weights[:field], weights[field] + change, *weights[field + 1 :]]
        outputs = [slow.outputs(position, variant, moved, rounded=False) for position in visited]
        return np.sum(np.array(outputs) * errors)

    for field, slopes in enumerate(gradient):
        direction = slopes.reshape(SHAPES[field]).astype(float)
        rise = weighted_outputs(field, 1e-7 * direction) - weighted_outputs(
            field, -1e-7 * direction
        )
        assert rise / 2e-7 == pytest.approx(np.sum(direction**2), rel=0.05)
