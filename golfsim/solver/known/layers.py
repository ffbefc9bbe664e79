"""A sweep through the column heights of one deal, one layer for each number of cards left.

A node is a combination of heights that play can reach. Nodes are examined a group at a time, one
to a vector lane. For each node and column, a "time" says how much of the stock had been drawn
when that column was played; each draw rule has its own code for times, and in both 0 is "never".
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from golfsim.game.cards import RANKS
from golfsim.game.rules import COLUMN_CARDS, COLUMN_HEIGHT, COLUMNS
from golfsim.kernels.jit import inlined
from golfsim.kernels.lookup import TABLE_SIZE, lookup
from golfsim.kernels.vector import convert, load, mask_bits, select, splat, store
from golfsim.solver.known.matching import GROUP, Matching, get, put

_SCAN = 2 * GROUP
_HEIGHTS = COLUMN_HEIGHT + 1
_WIDEST_LAYER = int((np.polynomial.Polynomial([1] * _HEIGHTS) ** COLUMNS).coef.max())
ROW = (_WIDEST_LAYER // _SCAN + 2) * _SCAN
"""The room for a layer: the distance between two columns' entries for a node."""

# A key is six heights in base 6. The seventh follows from the number of cards left.
_KEYS = _HEIGHTS ** (COLUMNS - 1)
_STRIDES = np.array([_HEIGHTS**column % _KEYS for column in range(COLUMNS)], np.uint64)
_ABSENT = 0xFFFF  # Beyond any place in a layer.


class Layers(NamedTuple):
    """A sweep's memory. Between sweeps every time in it is 0 and every node is absent."""

    columns: NDArray[np.int64]  # The deal's column ranks, in deal order.
    exposed: NDArray[np.uint8]  # For each column, a table: its exposed rank, by height.
    under: NDArray[np.int64]  # For each rank, the two that it plays on, or 0.
    keys: NDArray[np.uint16]  # A row for this layer's nodes, and one for the next's.
    nodes: NDArray[np.uint16]  # By key, a node's place in the next layer.
    arrivals: NDArray[Any]  # A row for each column: when playing it led to each node.
    plays: NDArray[Any]  # A row for each column: when it can be played from each node.
    # The rest describe the group in hand, with a vector for each column or rank.
    heights: NDArray[np.uint8]
    on_top: NDArray[Any]  # When each rank is on the foundation, without a further draw.
    playable: NDArray[Any]  # When each rank could be played.


@inlined
def new_layers(accepts: NDArray[np.int64], time_type: Any) -> Layers:
    under = np.zeros(2 * (RANKS + 1), np.int64)
    for rank in range(1, RANKS + 1):
        for top in range(1, RANKS + 1):
            if accepts[top] >> rank & 1:
                under[2 * rank], under[2 * rank + 1] = top, under[2 * rank]
    nodes = np.zeros(_KEYS, np.uint16)
    nodes.fill(_ABSENT)
    return Layers(
        np.zeros(COLUMN_CARDS, np.int64),
        np.zeros(COLUMNS * TABLE_SIZE, np.uint8),
        under,
        np.zeros(2 * ROW, np.uint16),
        nodes,
        np.zeros(COLUMNS * ROW, time_type),
        np.zeros(COLUMNS * ROW, time_type),
        np.zeros(COLUMNS * GROUP, np.uint8),
        np.zeros((RANKS + 1) * GROUP, time_type),
        np.zeros((RANKS + 1) * GROUP, time_type),
    )


@inlined
def begin(layers: Layers, deal: NDArray[np.int8], opening_time: int) -> None:
    """Make the first layer: the opening position alone."""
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
    """Work out `heights` and `on_top` for a group of nodes. `merge` combines two times."""
    keys, last = load(layers.keys, left % 2 * ROW + first, GROUP), splat(np.uint8(left), GROUP)
    for column in range(COLUMNS - 1):
        sixth = convert(convert(keys, np.uint32) * 0xAAAB >> 16, np.uint16) >> 2  # keys // 6
        heights = convert(keys - sixth * _HEIGHTS, np.uint8)
        store(layers.heights, column * GROUP, heights)
        keys, last = sixth, last - heights
    # Lanes past the layer's end hold stale keys, and their heights must stay in range.
    store(layers.heights, (COLUMNS - 1) * GROUP, min(last, COLUMN_HEIGHT))

    for column in range(COLUMNS):
        heights = load(layers.heights, column * GROUP, GROUP)
        times = load(layers.arrivals, column * ROW + first, GROUP)
        store(layers.arrivals, column * ROW + first, times & 0)
        for height in range(COLUMN_HEIGHT):
            place = rank_at(layers, column, height + 1) * GROUP
            known = load(layers.on_top, place, GROUP)
            store(layers.on_top, place, merge(known, select(heights == height, times, 0)))


@inlined
def count_columns(layers: Layers, matching: Matching) -> None:
    """Count the ranks in the columns of the group in hand."""
    for rank in range(1, RANKS + 1):
        put(matching.demand, rank, splat(np.uint8(0), GROUP))
    for column in range(COLUMNS):
        heights = convert(get(layers.heights, column), np.int8)
        for height in range(1, _HEIGHTS):
            rank, held = rank_at(layers, column, height), convert(heights >= height, np.uint8)
            put(matching.demand, rank, get(matching.demand, rank) + held)


@inlined
def exposed_ranks(layers: Layers, column: int) -> Any:
    table = load(layers.exposed, column * TABLE_SIZE, TABLE_SIZE)
    return lookup(table, get(layers.heights, column))


@inlined
def drop_twins(layers: Layers, first: int) -> None:
    """Take back the play of a column's last card, where another column shows the same rank."""
    for column in range(COLUMNS):
        last = splat(np.uint8(rank_at(layers, column, 1)), GROUP)
        has_twin = last == 0
        for other in range(COLUMNS):
            if other != column:
                is_better = get(layers.heights, other) > (other > column)
                has_twin |= is_better & (exposed_ranks(layers, other) == last)
        place = column * ROW + first
        has_twin &= get(layers.heights, column) == 1
        store(layers.plays, place, select(has_twin, 0, load(layers.plays, place, GROUP)))


@inlined
def without_drawing(layers: Layers, rank: int, merge: Any) -> Any:
    """When a rank could be played on the card that was played last."""
    below, above = layers.under[2 * rank] * GROUP, layers.under[2 * rank + 1] * GROUP
    return merge(load(layers.on_top, below, GROUP), load(layers.on_top, above, GROUP))


@inlined
def close_group(layers: Layers, first: int) -> None:
    """Turn `playable` into the group's `plays`."""
    never = load(layers.on_top, 0, GROUP)
    for column in range(COLUMNS):
        heights, times = load(layers.heights, column * GROUP, GROUP), never
        for height in range(1, _HEIGHTS):
            playable = load(layers.playable, rank_at(layers, column, height) * GROUP, GROUP)
            times = select(heights == height, playable, times)
        store(layers.plays, column * ROW + first, times)
    for rank in range(1, RANKS + 1):
        store(layers.on_top, rank * GROUP, never)


@inlined
def advance(layers: Layers, left: int, count: int) -> int:
    """Make every play of a layer of `count` nodes, and return the size of the next layer.

    This is the hottest loop. Its indexes are unsigned, which spares the test for negative ones.
    """
    keys, nodes, arrivals, plays = layers.keys, layers.nodes, layers.arrivals, layers.plays
    here, there = np.uint64(left % 2 * ROW), np.uint64((left + 1) % 2 * ROW)
    found = np.uint64(0)
    for column in range(COLUMNS):
        row, stride = np.uint64(column * ROW), _STRIDES[column]
        for first in range(0, count, _SCAN):
            times = load(plays, column * ROW + first, _SCAN)
            waiting = mask_bits(times != 0)
            while waiting:
                parent = np.uint64(first + trailing_zeros(waiting))
                waiting &= waiting - 1
                key = keys[here + parent] - stride
                known = np.uint64(nodes[key])
                child = min(known, found)  # A branch here could not be predicted.
                found += np.uint64(known > found)
                nodes[key], keys[there + child] = child, key
                arrivals[row + child] = plays[row + parent]
            store(plays, column * ROW + first, times & 0)
    for node in range(found):
        nodes[keys[there + node]] = _ABSENT
    return np.int64(found).item()


@inlined
def winning_time(layers: Layers, merge: Any) -> int:
    """When the last layer's one node, with every column empty, is reached."""
    time = 0
    for column in range(COLUMNS):
        time = merge(time, layers.arrivals[column * ROW])
        layers.arrivals[column * ROW] = 0
    return time
