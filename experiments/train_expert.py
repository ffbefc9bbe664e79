"""Rebuild the weights of `expert` and `master` by self-play. Every run gives the same weights.

    python experiments/train_expert.py [--scale 0.01] [--out FILE]

`docs/expert.md` describes the method. If the weights change, so must both players' versions.
"""

import argparse
import math
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from optimisers import Muon, SharedAdam
from self_play import DICE, learn_from

from golfsim.deals.decks import Deck
from golfsim.game.cards import RANKS
from golfsim.game.rules import Variant
from golfsim.kernels.vector import aligned_zeros
from golfsim.players.built_in.learned.tables import tables_with
from golfsim.players.built_in.learned.weights import (
    CHANNELS,
    FEATURE_ONE,
    KINDS,
    REACH,
    SHAPES,
    SPAN,
    WEIGHT_ONE,
    WEIGHTS_FILE,
    Weights,
    laid_out,
    save_weights,
    wraps,
)

TRAINING_SEED = 7_000_000_007
"""The seed of the deals that are trained on. Measure the players on any other."""

BATCH = 128
WARM_UP = 50
LESSONS = (  # A variant, the one whose weights it starts from, its games and its peak step size.
    (Variant("wrap"), None, 3_200_000, 1.6e-3),
    (Variant("strict"), Variant("wrap"), 4_500_000, 1.6e-3),
    (Variant("no-wrap"), Variant("strict"), 350_000, 1e-3),
    (Variant("dead-ends"), Variant("strict"), 250_000, 1e-3),
    (Variant("wrap", "stuck"), Variant("wrap"), 150_000, 1e-3),
    (Variant("strict", "stuck"), Variant("strict"), 150_000, 1e-3),
    (Variant("no-wrap", "stuck"), Variant("no-wrap"), 150_000, 1e-3),
    (Variant("dead-ends", "stuck"), Variant("dead-ends"), 150_000, 1e-3),
)

_FEATURE_LIMIT = np.iinfo(np.int8).max / FEATURE_ONE


def first_weights() -> Weights:
    generator = np.random.default_rng(TRAINING_SEED)

    def noise(field: int, size: float) -> NDArray[np.float32]:
        return ((2 * generator.random(SHAPES[field]) - 1) * size).astype(np.float32)

    heads = np.broadcast_to(noise(4, 0.2)[0], SHAPES[4]).copy()
    return Weights(noise(0, 0.1), 1 + noise(1, 0), noise(2, 0.2), noise(3, 0), heads)


def quantised(weights: Weights) -> Weights:
    def rounded(array: NDArray[np.float32], one: int, dtype: Any) -> NDArray[Any]:
        limit = np.iinfo(dtype).max
        return np.rint(array * one).clip(-limit, limit).astype(dtype)

    dense = (rounded(array, WEIGHT_ONE, np.int16) for array in weights[1:])
    return Weights(rounded(weights.features, FEATURE_ONE, np.int8), *dense)


def folded(gradient: Weights, variant: Variant) -> Weights:
    """In the optimisers' shapes. A weight that stands at two distances gets both gradients."""
    by_distance = gradient.features.reshape(KINDS, SPAN, CHANNELS)
    if wraps(variant):
        by_distance[:, RANKS : RANKS + REACH] += by_distance[:, :REACH]
        by_distance[:, REACH : 2 * REACH] += by_distance[:, -REACH:]
    features = by_distance[:, REACH:-REACH].reshape(-1, CHANNELS)
    return gradient._replace(features=features, hidden=gradient.hidden.reshape(CHANNELS, -1).T)


def train(start: Weights, variant: Variant, first_deal: int, games: int, peak: float) -> Weights:
    """Improve weights by self-play. The games use them rounded, just as the players will."""
    weights = Weights(*(array.copy() for array in start))
    optimisers = (
        Muon(weights.features.reshape(-1, CHANNELS), pace=1),
        SharedAdam(weights.gates),
        Muon(weights.hidden.T, pace=0.7),
        SharedAdam(weights.biases),
        SharedAdam(weights.heads),
    )
    tables = tables_with(quantised(weights), variant)
    gradient = Weights(*(aligned_zeros(array.size, np.float32) for array in tables.weights))
    deck, batches = Deck(seed=TRAINING_SEED), math.ceil(games / BATCH)
    generator, wins = np.random.default_rng([TRAINING_SEED, first_deal]), []
    for batch in range(batches):
        block = deck.block(first_deal + batch * BATCH, BATCH)
        tables = tables._replace(weights=laid_out(quantised(weights), variant))
        wins.append(learn_from(tables, block.ranks, generator.random((BATCH, DICE)), gradient))
        step = peak * min((batch + 1) / WARM_UP, 1 - batch / batches)
        for optimiser, slopes in zip(optimisers, folded(gradient, variant), strict=True):
            optimiser.descend(slopes, step)
        weights.features.clip(-_FEATURE_LIMIT, _FEATURE_LIMIT, out=weights.features)
        for array in gradient:
            array.fill(0)
        if len(wins) * 10 >= batches or batch + 1 == batches:
            rate = np.mean(wins) / BATCH
            print(f"{variant}: {(batch + 1) * BATCH:,} games, {rate:.1%} won", file=sys.stderr)
            wins.clear()
    return weights


def train_all(scale: float = 1) -> dict[Variant, Weights]:
    """Take the lessons in turn, each on deals of its own."""
    trained: dict[Variant, Weights] = {}
    for number, (variant, parent, games, peak) in enumerate(LESSONS):
        start = trained[parent] if parent else first_weights()
        trained[variant] = train(start, variant, 1 + number * 10**9, round(games * scale), peak)
    return {variant: quantised(weights) for variant, weights in trained.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--scale", type=float, default=1, help="a multiple of the usual games")
    parser.add_argument("--out", type=Path, help="the file to write (default: the package's own)")
    arguments = parser.parse_args()
    if not 0 < arguments.scale <= 1000:
        parser.error("--scale is a number above 0 and at most 1000")
    if arguments.scale != 1 and not arguments.out:
        parser.error("with --scale, name a file with --out, so that the shipped weights are kept")
    out = arguments.out or WEIGHTS_FILE
    if out.is_dir() or not out.parent.is_dir():
        parser.error(f"--out names a file in a folder that exists, not {out}")
    save_weights(out, train_all(arguments.scale))


if __name__ == "__main__":
    main()
