"""A sweep through the column heights of one deal, one layer for each number of cards left.

A node is a combination of heights that play can reach. Nodes are examined a group at a time, one
to a vector lane. For each node and column, a "time" says how much of the stock had been drawn
when that column was played; each draw rule has its own code for times, and in both 0 is "never".
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.bits import can_compress, count_bits, members, store_chosen
from golfsim.compiler.jit import inlined
from golfsim.compiler.vector import (
    TABLE_SIZE,
    convert,
    load,
    lookup,
    mask_bits,
    select,
    splat,
    store,
)
from golfsim.game.cards import RANKS
from golfsim.solver.matching import (
    GROUP,
    Matching,
    get,
    mark_scarce,
    neighbours,
    put,
    unmatched,
    vectors,
)

COLUMNS, COLUMN_HEIGHT, STOCK_SIZE = 7, 5, 16
COLUMN_CARDS = COLUMNS * COLUMN_HEIGHT
_HEIGHTS = COLUMN_HEIGHT + 1
_WIDEST_LAYER = int((np.polynomial.Polynomial([1] * _HEIGHTS) ** COLUMNS).coef.max())
ROW = (_WIDEST_LAYER // GROUP + 2) * GROUP
"""The room for a layer: the distance between two columns' entries for a node."""

# A key has two bytes, each three heights in base 6. The seventh follows from the cards left.
_STRIDES = np.array([1, 6, 36, 1 << 8, 6 << 8, 36 << 8, 0], np.uint64)
_KEYS = COLUMN_HEIGHT * int(_STRIDES.sum()) + 1
_ABSENT = 0xFFFF  # Beyond any index in a layer.


class Layers(NamedTuple):
    """A sweep's memory. Between sweeps nothing has arrived, and every node is absent."""

    columns: NDArray[np.int64]  # The deal's column ranks, in deal order.
    exposed: NDArray[np.uint8]  # For each column, a table: its exposed rank, by height.
    in_stock: NDArray[np.uint8]  # For each rank, a table: its usable cards, by the cards drawn.
    under: NDArray[np.int64]  # For each rank, the two that it plays on, or 0.
    keys: NDArray[np.uint16]  # A row for this layer's nodes, and one for the next's.
    nodes: NDArray[np.uint16]  # By key, a node's index in the next layer.
    arrivals: NDArray[Any]  # A row for each column: when playing it led to each node.
    plays: NDArray[Any]  # A row for each column: when it can be played from each node.
    listed_keys: NDArray[np.uint16]  # Where one column's plays lead,
    listed_times: NDArray[Any]  # and when.
    # The rest describe the group in hand, with a vector for each column or rank.
    heights: NDArray[np.uint8]
    shown: NDArray[np.uint8]  # The exposed rank; and next, the same unless it is the last card.
    on_top: NDArray[Any]  # When each rank is on the foundation, without a further draw.
    playable: NDArray[Any]  # When each rank could be played.


def new_layers(accepts: NDArray[np.int64], time_type: Any) -> Layers:
    under = [0, 0]
    for rank in range(1, RANKS + 1):
        under += [top if accepts[top] >> rank & 1 else 0 for top in neighbours(rank)]
    return Layers(
        np.zeros(COLUMN_CARDS, np.int64),
        np.zeros(COLUMNS * TABLE_SIZE, np.uint8),
        np.zeros((RANKS + 1) * TABLE_SIZE, np.uint8),
        np.array(under, np.int64),
        vectors(2 * ROW // GROUP, np.uint16),
        np.full(_KEYS, _ABSENT, np.uint16),
        vectors(COLUMNS * ROW // GROUP, time_type),
        vectors(COLUMNS * ROW // GROUP, time_type),
        vectors(ROW // GROUP, np.uint16),
        vectors(ROW // GROUP, time_type),
        vectors(COLUMNS),
        vectors(2 * COLUMNS),
        vectors(RANKS + 1, time_type),
        vectors(RANKS + 1, time_type),
    )


@inlined
def begin(layers: Layers, deal: NDArray[np.int8], opening_time: int, usable: int) -> None:
    """Make the first layer, the opening position alone. Only `usable` cards may be drawn."""
    for rank in range(1, RANKS + 1):
        count = 0
        for drawn in range(STOCK_SIZE - 1, -1, -1):
            count += (deal[COLUMN_CARDS + 1 + drawn] == rank) & (drawn < usable)
            layers.in_stock[rank * TABLE_SIZE + drawn] = count
    for card in range(COLUMN_CARDS):
        layers.columns[card] = deal[card]
        layers.exposed[card // COLUMN_HEIGHT * TABLE_SIZE + card % COLUMN_HEIGHT + 1] = deal[card]
    layers.keys[COLUMN_CARDS % 2 * ROW] = _KEYS - 1
    layers.on_top[deal[COLUMN_CARDS] * GROUP] = opening_time


@inlined
def rank_at(layers: Layers, column: int, height: int) -> int:
    """The rank that is exposed when a column has `height` cards."""
    return layers.columns[column * COLUMN_HEIGHT + height - 1]


@inlined
def open_group(layers: Layers, left: int, first: int, merge: Any) -> None:
    """Work out `heights`, `shown` and `on_top` for a group of nodes. `merge` combines two times."""
    keys, last = load(layers.keys, left % 2 * ROW + first, GROUP), splat(np.uint8(left), GROUP)
    for column, three in ((0, keys & 255), (3, keys >> 8)):
        third = three * 57 >> 11  # For numbers so small, these divide by 36 and by 6.
        second = (three - third * 36) * 43 >> 8
        highs, middles = convert(third, np.uint8), convert(second, np.uint8)
        lows = convert(three - third * 36 - second * 6, np.uint8)
        put(layers.heights, column, lows)
        put(layers.heights, column + 1, middles)
        put(layers.heights, column + 2, highs)
        last -= lows + middles + highs
    # Lanes past the layer's end hold stale keys, and their heights must stay in range.
    put(layers.heights, COLUMNS - 1, min(last, COLUMN_HEIGHT))

    for column in range(COLUMNS):
        heights = get(layers.heights, column)
        shown = lookup(load(layers.exposed, column * TABLE_SIZE, TABLE_SIZE), heights)
        put(layers.shown, 2 * column, shown)
        put(layers.shown, 2 * column + 1, select(heights > 1, shown, 0))
        times = load(layers.arrivals, column * ROW + first, GROUP)
        store(layers.arrivals, column * ROW + first, times & 0)
        for height in range(COLUMN_HEIGHT):
            rank, when = rank_at(layers, column, height + 1), select(heights == height, times, 0)
            put(layers.on_top, rank, merge(get(layers.on_top, rank), when))


@inlined
def find_shortfall(layers: Layers, matching: Matching, drawn: Any) -> Any:
    """The matching bound of the group in hand after some draws. It marks the scarce ranks too."""
    for rank in range(1, RANKS + 1):
        put(matching.demand, rank, splat(np.uint8(0), GROUP))
    for column in range(COLUMNS):
        heights = get(layers.heights, column)
        for height in range(1, _HEIGHTS):
            rank = rank_at(layers, column, height)
            cards = get(matching.demand, rank)
            put(matching.demand, rank, select(heights >= height, cards + 1, cards))
    for rank in range(1, RANKS + 1):
        in_stock = lookup(load(layers.in_stock, rank * TABLE_SIZE, TABLE_SIZE), drawn)
        put(matching.supply, rank, get(matching.demand, rank) + in_stock)
    short = unmatched(matching, matching.supply, 1)
    mark_scarce(matching, 1)
    return short


@inlined
def without_drawing(layers: Layers, rank: int, merge: Any) -> Any:
    """When a rank could be played on the card that was played last."""
    below, above = layers.under[2 * rank], layers.under[2 * rank + 1]
    return merge(get(layers.on_top, below), get(layers.on_top, above))


@inlined
def close_group(layers: Layers, first: int, must_play: bool) -> None:
    """Turn `playable` into the group's `plays`."""
    never = get(layers.on_top, 0)
    for column in range(COLUMNS):
        heights = get(layers.heights, column)
        last_is_needed = (heights == 1) & ~_has_twin(layers, column, must_play)
        times = select(last_is_needed, get(layers.playable, rank_at(layers, column, 1)), never)
        for height in range(2, _HEIGHTS):
            playable = get(layers.playable, rank_at(layers, column, height))
            times = select(heights == height, playable, times)
        store(layers.plays, column * ROW + first, times)
    for rank in range(1, RANKS + 1):
        put(layers.on_top, rank, never)


@inlined
def _has_twin(layers: Layers, column: int, must_play: bool) -> Any:
    """Where another column shows the rank of this one's last card, and is as good a play."""
    last = splat(np.uint8(rank_at(layers, column, 1)), GROUP)
    nearest = last
    for other in range(0 if must_play else COLUMNS):
        if other != column:
            nearest = min(nearest, get(layers.shown, 2 * other + (other > column)) ^ last)
    return nearest == 0


@inlined
def advance(layers: Layers, left: int, count: int) -> int:
    """Make every play of a layer of `count` nodes, and return the size of the next layer."""
    here, there, found = left % 2 * ROW, np.uint64((left + 1) % 2 * ROW), np.uint64(0)
    for column in range(COLUMNS):
        row, stride, listed = column * ROW, _STRIDES[column], 0
        for first in range(0, count, GROUP):
            times = load(layers.plays, row + first, GROUP)
            playing = mask_bits(times != 0)
            if can_compress():  # One long loop is predicted better than a short one a group.
                keys = load(layers.keys, here + first, GROUP) - stride
                store_chosen(layers.listed_keys, listed, keys, playing)
                store_chosen(layers.listed_times, listed, times, playing)
                listed += count_bits(playing)
            else:
                for lane in members(playing):
                    key = layers.keys[np.uint64(here + first + lane)] - stride
                    time = layers.plays[np.uint64(row + first + lane)]
                    found = _arrive(layers, key, time, np.uint64(row), there, found)
        for play in range(np.uint64(listed)):
            key, time = np.uint64(layers.listed_keys[play]), layers.listed_times[play]
            found = _arrive(layers, key, time, np.uint64(row), there, found)
    for node in range(found):
        layers.nodes[layers.keys[there + node]] = _ABSENT
    return np.int64(found).item()


@inlined
def _arrive(
    layers: Layers, key: np.uint64, time: int, row: np.uint64, there: np.uint64, found: np.uint64
) -> np.uint64:
    """The hottest step. Its indexes are unsigned, which spares the test for negative ones."""
    known = np.uint64(layers.nodes[key])
    child = min(known, found)  # A branch here could not be predicted.
    layers.nodes[key], layers.keys[there + child] = child, key
    layers.arrivals[row + child] = time
    return found + np.uint64(known > found)


@inlined
def winning_time(layers: Layers, merge: Any) -> int:
    """When the last layer's one node, with every column empty, is reached."""
    time = 0
    for column in range(COLUMNS):
        time = merge(time, layers.arrivals[column * ROW])
        layers.arrivals[column * ROW] = 0
    return time
