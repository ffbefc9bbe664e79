"""The learned evaluation of a position in which the player is about to draw.

The foundation is about to be covered, so a position is the columns' `heights` and the `unseen`
ranks, both packed four bits to an entry; `counts` are the ranks in the columns, packed alike.
The first layer is in whole numbers, so it can be updated play by play with no drift. The rest is
plain floating point in a fixed order, which every CPU rounds alike.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from golfsim.game.cards import ACE, KING, RANKS
from golfsim.game.rules import COLUMNS
from golfsim.kernels.jit import inlined, kernel
from golfsim.kernels.vector import convert, lane, load, splat, store
from golfsim.players.built_in.learned.tables import HEIGHTS, UNITS, Tables
from golfsim.players.built_in.learned.weights import (
    CARD_KINDS,
    CHANNELS,
    COUNT_KINDS,
    HIDDEN,
    PAIR_KINDS,
    PAIR_REACH,
    REACH,
    SPAN,
    STOCK_KINDS,
    SUM_ONE,
    WEIGHT_ONE,
)

STROKE_COST = 1 / 256
"""A position is worth its chance of a win, less this much for each stroke expected."""

POOL_SCALE = 1 / 4
LEAK = 1 / 8
STROKES_SCALE = 4.0
_POOL_STEP = POOL_SCALE * 2**16 / (SUM_ONE * WEIGHT_ONE)


@inlined
def entry(packed: int, index: int) -> int:
    return packed >> 4 * index & 15


@inlined
def total(packed: int) -> int:
    """The sum of the entries."""
    in_bytes = (packed & 0x0F0F0F0F0F0F0F) + (packed >> 4 & 0x0F0F0F0F0F0F0F)
    return in_bytes % 255


@inlined
def feature(kind: int, rank: int) -> int:
    """Where a feature's weights start, for the units of the Ace and then of each rank above."""
    return (kind * SPAN + KING - rank) * CHANNELS


@inlined
def count_feature(rank: int, counts: int, unseen: int) -> int:
    in_stock = entry(unseen, rank)
    in_play = entry(counts, rank) + in_stock
    return feature(COUNT_KINDS + (in_play * (in_play + 1) >> 1) + in_stock, rank)


@inlined
def stock_feature(stock: int) -> int:
    return feature(STOCK_KINDS + stock - 1, ACE + REACH)  # From the middle, it reaches every rank.


@inlined
def column_features(cards: int, height: int, wraps: bool) -> Iterator[int]:
    """The features of a packed column at a height: each card, and each pair of close rank."""
    for place in range(1, height + 1):
        rank = entry(cards, place)
        yield feature(CARD_KINDS + height * (height - 1) // 2 + place - 1, rank)
        for lower in range(1, place):
            step = entry(cards, lower) - rank
            if wraps:
                step = (step + REACH) % RANKS - REACH
            if abs(step) <= PAIR_REACH:
                kind = 4 * (step + PAIR_REACH) + 2 * (lower == place - 1) + (place == height)
                yield feature(PAIR_KINDS + kind, rank)


@inlined
def _add(target: Any, at: int, source: Any, start: int) -> None:
    for unit in range(0, UNITS, CHANNELS):
        more = load(source, start + unit, CHANNELS)
        store(target, at + unit, load(target, at + unit, CHANNELS) + more)


@kernel
def set_columns(tables: Tables, packed_columns: Any) -> bool:
    """Make the tables ready for a deal. Returns whether it differs from the last."""
    changed = False
    sums, features = tables.column_sums, tables.weights.features
    for column in range(COLUMNS):
        cards = packed_columns[column]
        if cards == tables.columns[column]:
            continue
        tables.columns[column], changed = cards, True
        for height in range(1, HEIGHTS):
            if entry(cards, height):
                at = (column * HEIGHTS + height) * UNITS
                for unit in range(0, UNITS, CHANNELS):
                    store(sums, at + unit, splat(np.int16(0), CHANNELS))
                for start in column_features(cards, height, tables.wraps):
                    _add(sums, at, features, start)
    return changed


@inlined
def rank_counts(columns: Any, heights: int) -> int:
    counts = 0
    for column in range(COLUMNS):
        cards = columns[column] & (16 << 4 * entry(heights, column)) - 1
        for place in range(1, HEIGHTS):
            counts += 1 << 4 * entry(cards, place) & ~15
    return counts


@inlined
def start_sums(tables: Tables, heights: int, counts: int, unseen: int) -> None:
    """Work out the first layer's input afresh, as that of a run with no plays yet."""
    features, stock_start = tables.weights.features, stock_feature(total(unseen))
    for unit in range(0, UNITS, CHANNELS):
        sums = load(features, stock_start + unit, CHANNELS)
        for column in range(COLUMNS):
            start = (column * HEIGHTS + entry(heights, column)) * UNITS
            sums += load(tables.column_sums, start + unit, CHANNELS)
        for rank in range(ACE, KING + 1):
            sums += load(features, count_feature(rank, counts, unseen) + unit, CHANNELS)
        store(tables.sums, unit, sums)


@inlined
def advance_sums(
    tables: Tables, plays: int, column: int, height: int, counts: int, unseen: int
) -> None:
    """From the input after `plays` plays, that after one more from a column of this height."""
    features, rank = tables.weights.features, entry(tables.columns[column], height)
    old_column = (column * HEIGHTS + height) * UNITS
    old_count = count_feature(rank, counts, unseen)
    new_count = count_feature(rank, counts - (1 << 4 * rank), unseen)
    for unit in range(0, UNITS, CHANNELS):
        sums = load(tables.sums, plays * UNITS + unit, CHANNELS)
        sums -= load(tables.column_sums, old_column + unit, CHANNELS)
        sums += load(tables.column_sums, old_column - UNITS + unit, CHANNELS)
        sums -= load(features, old_count + unit, CHANNELS)
        sums += load(features, new_count + unit, CHANNELS)
        store(tables.sums, (plays + 1) * UNITS + unit, sums)


@inlined
def can_be_matched(tables: Tables, counts: int, unseen: int) -> bool:
    """False if there is no win, because the column cards cannot each have a card to go on.

    Ranks two apart compete for the rank between them, so go round the ranks in steps of two,
    spending the rank below first. Going on past the start sees most shortages that straddle it.
    """
    for_above, for_below = counts + unseen & tables.takes_up, counts + unseen & tables.takes_down
    spare, short = entry(for_above, KING), False
    for step in range(RANKS + REACH):
        rank = 2 * step % RANKS + ACE
        above = rank % RANKS + ACE
        needed = max(entry(counts, rank) - spare, 0)
        short |= needed > entry(for_below, above)
        spare = max(entry(for_above, above) - needed, 0)
    return not short


@inlined
def _logistic(logit: float) -> float:
    """With (1 + x/64)^64 for e^x, since libraries differ in the last bit of `exp`."""
    power = 1.0 + abs(logit) / 64
    for _ in range(6):
        power *= power
    return np.divide(1.0 if logit < 0 else power, 1.0 + power)


@inlined
def _head(layers: Any, heads: Any, start: int) -> float:
    """The dot product of the hidden layer and one output's weights."""
    parts = splat(np.float32(0), 4)
    for index in range(0, HIDDEN, 4):
        parts += load(layers, CHANNELS + index, 4) * load(heads, start + index, 4)
    return np.float64((lane(parts, 0) + lane(parts, 1)) + (lane(parts, 2) + lane(parts, 3)))


@inlined
def forecast(tables: Tables, plays: int, counts: int, unseen: int) -> tuple[float, float]:
    """The chance of a win and the strokes expected, from the input after `plays` plays."""
    weights, layers, stage = tables.weights, tables.layers, total(unseen) - 1
    pooled = splat(np.int16(0), CHANNELS)
    for unit in range(0, UNITS, CHANNELS):
        active = convert(max(load(tables.sums, plays * UNITS + unit, CHANNELS), 0), np.int32)
        gates = convert(load(weights.gates, unit, CHANNELS), np.int32)
        pooled += convert(active * gates >> 16, np.int16)
    store(layers, 0, convert(pooled, np.float32) * _POOL_STEP)

    even, odd = load(weights.biases, stage * HIDDEN, HIDDEN), splat(np.float32(0), HIDDEN)
    for channel in range(0, CHANNELS, 2):  # Two sums, so that neither waits for the other.
        even += load(weights.hidden, channel * HIDDEN, HIDDEN) * layers[channel]
        odd += load(weights.hidden, (channel + 1) * HIDDEN, HIDDEN) * layers[channel + 1]
    store(layers, CHANNELS, max(even + odd, (even + odd) * LEAK))

    chance = _logistic(_head(layers, weights.heads, 2 * stage * HIDDEN))
    strokes = _head(layers, weights.heads, (2 * stage + 1) * HIDDEN) * STROKES_SCALE
    return chance * can_be_matched(tables, counts, unseen), strokes


@inlined
def final_value(cards_left: int) -> float:
    """What a finished game is worth."""
    return (cards_left == 0) - STROKE_COST * cards_left
