"""All that the run search reads and writes: the rules, the weights and room to work in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.engines.shape import pack_rules
from golfsim.game.cards import RANKS
from golfsim.game.rules import COLUMN_CARDS, COLUMN_HEIGHT, COLUMNS, Variant
from golfsim.kernels.vector import aligned_zeros
from golfsim.players.built_in.learned.weights import (
    CHANNELS,
    HIDDEN,
    Weights,
    laid_out,
    load_weights,
    wraps,
)

UNITS = RANKS * CHANNELS
HEIGHTS = COLUMN_HEIGHT + 1
LAYOUTS = HEIGHTS**COLUMNS
"""The combinations of column heights. A run can stop at each only once."""


class Tables(NamedTuple):
    """For one thread. What is left in the working arrays never changes a result."""

    up: int  # As a view's `packed_up` and `packed_down`.
    down: int
    takes_up: int  # Entry f is 15 if the rank above f plays on it.
    takes_down: int
    wraps: bool
    must_play: bool
    weights: Weights
    columns: NDArray[np.int64]  # The packed columns that `column_sums` was made for.
    column_sums: NDArray[np.int16]  # The first layer's input from each column at each height.
    sums: NDArray[np.int16]  # Its whole input after each play of a run.
    layers: NDArray[np.float32]  # The pooled and hidden layers of the latest evaluation.
    path: NDArray[np.int64]  # The run in hand.
    seen: NDArray[np.int64]  # Which search last met a layout, and under which foundations.
    stops: NDArray[np.int32]  # Where runs can stop: packed heights, and the first move above them.
    values: NDArray[np.float64]  # What each stop is worth.
    plan: NDArray[np.int64]  # Where `expert` expects to be next, and the stop that it is bound for.


def tables_with(weights: Weights, variant: Variant, searches: int = 1) -> Tables:
    """Tables with room for the stops of several searches at once."""
    up, down = pack_rules(variant)
    return Tables(
        up,
        down,
        _filled(up),
        _filled(down),
        wraps(variant),
        variant.must_play,
        laid_out(weights, variant),
        columns=np.zeros(COLUMNS, np.int64),
        column_sums=aligned_zeros(COLUMNS * HEIGHTS * UNITS, np.int16),
        sums=aligned_zeros((COLUMN_CARDS + 1) * UNITS, np.int16),
        layers=aligned_zeros(CHANNELS + HIDDEN, np.float32),
        path=np.zeros((COLUMN_CARDS + 1, 4), np.int64),
        seen=np.zeros(LAYOUTS, np.int64),
        stops=np.empty(searches * LAYOUTS, np.int32),
        values=np.empty(searches * LAYOUTS, np.float64),
        plan=np.zeros(4, np.int64),
    )


def tables_for(variant: Variant) -> Tables:
    """Tables with the weights that ship in the package."""
    return tables_with(load_weights(variant), variant)


def _filled(packed: int) -> int:
    return sum(15 << 4 * entry for entry in range(RANKS + 1) if packed >> 4 * entry & 15)
