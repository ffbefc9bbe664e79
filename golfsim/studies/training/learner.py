"""Weights that improve a batch of games at a time. The same seed gives the same, on any machine.

The weights are kept as floats. For each batch they are rounded as a player's are, 128 games are
played by them (see `self_play`), and each layer takes one step against the summed gradient.

Matrix products are done here and not by BLAS, whose rounding differs from CPU to CPU.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.jit import kernel
from golfsim.compiler.vector import aligned_array, load, splat, store
from golfsim.engines.viewing import opening_view
from golfsim.game.cards import RANKS
from golfsim.game.deals.decks import Deck
from golfsim.game.rules import Variant
from golfsim.game.scoring import WIN, Objective
from golfsim.players.learned.features import CHANNELS, REACH, SPAN, UNITS
from golfsim.players.learned.network import (
    FEATURE_ONE,
    HIDDEN,
    WEIGHT_ONE,
    Trained,
    Weights,
    network_of,
    shapes_of,
)
from golfsim.studies.training.self_play import learn_from, lesson_for

Matrix = NDArray[np.float32]

MOMENTUM = 0.9
DECAY = 0.2
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)  # Keller Jordan's coefficients for Muon.
_TINY = 1e-12  # Keeps the averages of unused weights out of the subnormals, which are slow.


@kernel
def product(left: Matrix, right: Matrix) -> Matrix:
    """`left @ right`, where `right` is contiguous and has `CHANNELS` columns."""
    result = np.empty((len(left), CHANNELS), np.float32)
    for row in range(len(left)):
        sums = splat(np.float32(0), CHANNELS)
        for inner in range(len(right)):
            sums += load(right, inner * CHANNELS, CHANNELS) * left[row, inner]
        store(result, row * CHANNELS, sums)
    return result


def orthogonalised(matrix: Matrix) -> Matrix:
    """A matrix with the same singular vectors, and singular values near 1 unless they were tiny."""
    identity = np.eye(CHANNELS, dtype=np.float32)
    gram = product(matrix.T, matrix)
    size = math.fsum(gram.diagonal()) + _TINY
    gram, factor = gram / size + 1e-6 * identity, identity / math.sqrt(size)
    constant, linear, square = _NEWTON_SCHULZ
    for _ in range(5):
        step = constant * identity + linear * gram + square * product(gram, gram)
        gram, factor = product(step, product(gram, step)), product(factor, step)
    return product(matrix, factor)


class Muon:
    """Momentum, orthogonalised so that every channel keeps learning, with weight decay."""

    def __init__(self, weights: Matrix, pace: float) -> None:
        self.weights, self.pace = weights, pace
        self.momentum = np.zeros(weights.shape, np.float32)
        self.state = [self.momentum]

    def descend(self, gradient: Matrix, step: float) -> None:
        self.momentum *= MOMENTUM
        self.momentum += gradient + _TINY
        direction = orthogonalised(np.ascontiguousarray(gradient + MOMENTUM * self.momentum))
        self.weights *= 1 - DECAY * step * self.pace
        self.weights -= direction * (step * self.pace * math.sqrt(max(direction.shape)))


class Adam:
    """Kingma and Ba's optimiser. The caller's warm-up stands in for its bias correction."""

    def __init__(self, weights: Matrix, shape: tuple[int, ...], pace: float) -> None:
        self.weights, self.pace = weights, pace
        self.mean, self.square = np.zeros((2, *shape), np.float32)
        self.state = [self.mean, self.square]

    def descend(self, gradient: Matrix, step: float) -> None:
        gradient = gradient + _TINY
        self.mean += (1 - MOMENTUM) * (gradient - self.mean)
        self.square += 0.005 * (gradient * gradient - self.square)
        self.weights -= step * self.pace * self.mean / (np.sqrt(self.square) + 1e-4)


class SharedAdam:
    """For rows that are mostly alike: a long step that they all share, and a short one each."""

    def __init__(self, weights: Matrix) -> None:
        self.shared = Adam(weights, weights.shape[1:], pace=1.5)
        self.own = Adam(weights, weights.shape, pace=0.5)
        self.state = self.shared.state + self.own.state

    def descend(self, gradient: Matrix, step: float) -> None:
        rows = gradient.reshape(self.own.weights.shape)
        self.shared.descend(sum(rows[1:], rows[0]), step)
        self.own.descend(rows, step)


FIRST_DEAL = 10**12
"""Training deals are numbered from here, far past any that a run would play."""

SHARES, SHARE = 2, 64
"""A batch is played in this many shares of this many games, whatever the number of workers."""
PEAK_STEP = 4e-3
_WARM_UP = 50
_STEP_WORK = 3_000  # A step takes as long as valuing about this many positions.
_ONES = (FEATURE_ONE, *[WEIGHT_ONE] * 4)
_LIMITS = (np.iinfo(np.int8).max, *[np.iinfo(np.int16).max] * 4)


class Learner:
    def __init__(
        self, variant: Variant, seed: int, objective: Objective = WIN, start: Trained | None = None
    ) -> None:
        self.objective, self.lesson = objective, lesson_for(objective, variant.game)
        self.variant, self._deck = variant, Deck(seed=seed, game=variant.game)
        self.weights = _unrounded(start) if start else _first_weights(variant, seed)
        self.batches = self.work = 0
        self._optimisers: tuple[Muon | SharedAdam, ...] = (
            Muon(self.weights.features.reshape(-1, CHANNELS), pace=1),
            SharedAdam(self.weights.gates),
            Muon(self.weights.hidden.T, pace=0.7),
            SharedAdam(self.weights.biases),
            SharedAdam(self.weights.heads),
        )

    @property
    def games(self) -> int:
        return self.batches * SHARES * SHARE

    @property
    def state(self) -> list[NDArray[np.float32]]:
        """All the arrays that learning changes."""
        return [*self.weights, *(array for each in self._optimisers for array in each.state)]

    def trained(self) -> Trained:
        return Trained.of(self.variant, self._rounded(), self.objective)

    def learn(self, step: float, each: Callable[..., Iterator[Any]] = map) -> None:
        """Play a batch, through `each`, with weights rounded as a player's are, and take a step."""
        firsts = [FIRST_DEAL + self.games + share * SHARE for share in range(SHARES)]
        works, gradients = zip(*each(partial(self._share, self._rounded()), firsts), strict=True)
        self.batches, self.work = self.batches + 1, self.work + sum(works) + _STEP_WORK
        for optimiser, slopes in zip(self._optimisers, zip(*gradients, strict=True), strict=True):
            optimiser.descend(sum(slopes[1:], slopes[0]), step * min(self.batches / _WARM_UP, 1))
        most = _LIMITS[0] / FEATURE_ONE
        self.weights.features.clip(-most, most, out=self.weights.features)

    def _rounded(self) -> Weights:
        arrays = zip(self.weights, _ONES, _LIMITS, strict=True)
        return Weights(
            *(np.rint(x * one).clip(-most, most).astype("i2") for x, one, most in arrays)
        )

    def _share(self, weights: Weights, first: int) -> tuple[int, Weights]:
        """The work and the gradient of some games, in the optimisers' shapes."""
        network = network_of(weights, self.variant, self.objective)
        block = self._deck.block(first, SHARE)
        gradient = Weights(*(aligned_array(array.size, np.float32) for array in network.weights))
        by_sums = aligned_array(UNITS + HIDDEN * CHANNELS, np.float32)
        by_sums[UNITS:] = network.weights.hidden.reshape(CHANNELS, HIDDEN).T.ravel()
        start = opening_view(self.variant)
        work = learn_from(network, self.lesson, start, block.ranks, block.keys, gradient, by_sums)
        table = gradient.features[: network.features.kinds * SPAN * CHANNELS]
        by_distance = table.reshape(-1, SPAN, CHANNELS)
        if network.features.wraps:  # A weight that stands at two distances gets both gradients.
            by_distance[:, RANKS : RANKS + REACH] += by_distance[:, :REACH]
            by_distance[:, REACH : 2 * REACH] += by_distance[:, -REACH:]
        features = by_distance[:, REACH:-REACH].reshape(-1, CHANNELS)
        hidden = gradient.hidden.reshape(CHANNELS, -1).T
        return work, gradient._replace(features=features, hidden=hidden)


def _first_weights(variant: Variant, seed: int) -> Weights:
    generator, shapes = np.random.default_rng(seed), shapes_of(variant)

    def noise(field: int, size: float) -> NDArray[np.float32]:
        return ((2 * generator.random(shapes[field]) - 1) * size).astype(np.float32)

    heads = np.broadcast_to(noise(4, 0.2)[0], shapes[4]).copy()
    return Weights(noise(0, 0.1), 1 + noise(1, 0), noise(2, 0.2), noise(3, 0), heads)


def _unrounded(trained: Trained) -> Weights:
    return Weights(*(x / np.float32(one) for x, one in zip(trained.weights, _ONES, strict=True)))
