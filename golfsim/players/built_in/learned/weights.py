"""The shape of the learned evaluation, and the file that holds its weights.

The first layer has `CHANNELS` units for each rank. A feature is a kind of fact about a rank, and
its weights depend only on how far each unit's rank is from that one, so what is learned about
Sevens holds for Eights. `docs/expert.md` has the whole picture.
"""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.game.cards import ACE, KING, RANKS
from golfsim.game.rules import STOCK_SIZE, Variant
from golfsim.kernels.vector import aligned_zeros

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")

CHANNELS = 64
HIDDEN = 32
REACH = RANKS // 2
"""How many ranks either way a unit sees."""
SPAN = 2 * RANKS - 1
"""The distances from one rank to another, -12 to 12."""
PAIR_REACH = 3
"""Two cards of a column make a feature if their ranks are at most this far apart."""

# Where each group of kinds starts.
CARD_KINDS = 0  # A column's height, and a card's place in it.
PAIR_KINDS = CARD_KINDS + 15  # The step in rank; whether they touch; whether the upper is exposed.
COUNT_KINDS = PAIR_KINDS + 4 * (2 * PAIR_REACH + 1)  # A rank's cards in the columns and stock.
STOCK_KINDS = COUNT_KINDS + 15  # The size of the stock.
KINDS = STOCK_KINDS + STOCK_SIZE

# The whole numbers that stand for 1.
FEATURE_ONE = 2**6
SUM_ONE = 2**10
WEIGHT_ONE = 2**13


class Weights(NamedTuple):
    """One variant's weights. In the file, `features` are 8-bit integers and the rest 16-bit."""

    features: NDArray[Any]
    gates: NDArray[Any]
    hidden: NDArray[Any]
    biases: NDArray[Any]
    heads: NDArray[Any]


SHAPES = (
    (KINDS, RANKS, CHANNELS),
    (RANKS, CHANNELS),
    (CHANNELS, HIDDEN),
    (STOCK_SIZE, HIDDEN),
    (STOCK_SIZE, 2, HIDDEN),
)


def wraps(variant: Variant) -> bool:
    """Whether the ranks make a ring."""
    return variant.fits(ACE, on=KING)


def laid_out(weights: Weights, variant: Variant) -> Weights:
    """Weights as the kernels read them: flat, with the features for every distance of `SPAN`."""
    features = aligned_zeros(KINDS * SPAN * CHANNELS, np.int16)
    by_distance = features.reshape(KINDS, SPAN, CHANNELS)
    by_distance[:, REACH:-REACH] = weights.features * np.int16(SUM_ONE // FEATURE_ONE)
    if wraps(variant):
        by_distance[:, :REACH] = by_distance[:, RANKS : RANKS + REACH]
        by_distance[:, -REACH:] = by_distance[:, REACH : 2 * REACH]
    dense = (array.ravel() / np.float32(WEIGHT_ONE) for array in weights[2:])
    return Weights(features, weights.gates.ravel(), *dense)


def save_weights(path: Path, trained: dict[Variant, Weights]) -> None:
    arrays: dict[str, Any] = {
        _entry(variant, field): array
        for variant, weights in trained.items()
        for field, array in weights._asdict().items()
    }
    with path.open("wb") as file:
        np.savez_compressed(file, **arrays)


@cache
def load_weights(variant: Variant, path: Path = WEIGHTS_FILE) -> Weights:
    with np.load(path) as arrays:
        return Weights(*(arrays[_entry(variant, field)] for field in Weights._fields))


def _entry(variant: Variant, field: str) -> str:
    return f"{variant.rules}.{variant.draw}.{field}"
