"""Weights that improve a batch of games at a time. The same seed gives the same, on any machine."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.vector import aligned_zeros
from golfsim.engines.viewing import opening_view
from golfsim.game.cards import RANKS
from golfsim.game.deals.decks import Deck
from golfsim.game.rules import Variant
from golfsim.players.learned.features import CHANNELS, REACH, SPAN, UNITS
from golfsim.players.learned.network import network_of
from golfsim.players.learned.weights import (
    FEATURE_ONE,
    HIDDEN,
    WEIGHT_ONE,
    Trained,
    Weights,
    shapes_of,
)
from golfsim.studies.training.optimisers import Muon, SharedAdam
from golfsim.studies.training.self_play import learn_from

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
    def __init__(self, variant: Variant, seed: int, start: Trained | None = None) -> None:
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
        return Trained.of(self.variant, self._rounded())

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
        network, block = network_of(weights, self.variant), self._deck.block(first, SHARE)
        gradient = Weights(*(aligned_zeros(array.size, np.float32) for array in network.weights))
        by_sums = aligned_zeros(UNITS + HIDDEN * CHANNELS, np.float32)
        by_sums[UNITS:] = network.weights.hidden.reshape(CHANNELS, HIDDEN).T.ravel()
        start = opening_view(self.variant)
        work = learn_from(network, start, block.ranks, block.keys, gradient, by_sums)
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
