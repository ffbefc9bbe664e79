"""Perfect scores of many deals of Golf's shape, without their lines. docs/solver.md has proofs.

A sweep has a layer for each number of cards left. A node is a combination of column heights that
play can reach, and nodes are examined a group at a time, one to a vector lane. Its key has two
bytes, each three heights in base 6; the seventh follows from the cards left. So heights 5 5 5 2 0 1
have the key 38 << 8 | 215, and a play from the second column subtracts 6.

For each node and column, a time says when that column was played. 0 is "never", and otherwise:

    draw any     only the earliest matters: the stock left plus one     after 3 draws, 14
    draw stuck   each matters: bit d says "with d cards drawn"          after 0 or 3, 0b1001

Under `any`, narrow sweeps find a good score, and then a full one beats it or proves it best.
"""

from dataclasses import replace
from operator import or_
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.common.threads import check_interrupt
from golfsim.compiler.bits import can_compress, count_bits, members, store_chosen
from golfsim.compiler.jit import inlined, kernel
from golfsim.compiler.numba_internals import trailing_zeros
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
from golfsim.game.cards import ACE, KING, RANKS
from golfsim.game.deals.block import Deals
from golfsim.game.games import Game
from golfsim.game.layout import Layout
from golfsim.game.rules import Variant, neighbour
from golfsim.solver.matching import (
    GROUP,
    Matching,
    get,
    mark_scarce,
    neighbours,
    new_matching,
    put,
    unmatched,
    vectors,
    wild_ranks,
)

COLUMNS, COLUMN_HEIGHT, STOCK_SIZE = 7, 5, 16
COLUMN_CARDS = COLUMNS * COLUMN_HEIGHT
_HEIGHTS = COLUMN_HEIGHT + 1
_WIDEST_LAYER = int((np.polynomial.Polynomial([1] * _HEIGHTS) ** COLUMNS).coef.max())
_ROW = (_WIDEST_LAYER // GROUP + 2) * GROUP
"""The room for a layer: the distance between two columns' entries for a node."""

_STRIDES = np.array([1, 6, 36, 1 << 8, 6 << 8, 36 << 8, 0], np.uint64)
_KEYS = COLUMN_HEIGHT * int(_STRIDES.sum()) + 1
_ABSENT = 0xFFFF  # Beyond any index in a layer.

_DEALS_A_CALL = 256

Scores = NDArray[np.int64]


def serves(variant: Variant) -> bool:
    """Golf's columns and stock, face up or down, where a card goes only on its neighbours."""
    game = variant.game
    layout = replace(Layout.columns(COLUMNS, COLUMN_HEIGHT), face_down=game.layout.face_down)
    shaped = Game(game.name, layout, STOCK_SIZE, game.decks, foundation=game.foundation)
    return game == shaped and not wild_ranks(variant.accepts)


def golf_scores(deals: Deals, variant: Variant, wins_only: bool = False) -> Scores:
    """Each row of ranks' best traditional score; with `wins_only`, 1 for a loss, else less."""
    layers, scores = _new_layers(variant), np.empty(len(deals), np.int64)
    matching, widths = new_matching(layers.accepts), np.array(_best_widths(variant, wins_only))
    for first in range(0, len(deals), _DEALS_A_CALL):
        check_interrupt()
        some = slice(first, first + _DEALS_A_CALL)
        if variant.must_play:
            _sweep_stuck(layers, matching, deals[some], wins_only, scores[some])
        else:
            _sweep_any(layers, matching, deals[some], wins_only, scores[some], widths)
    return scores


def _best_widths(variant: Variant, wins_only: bool) -> tuple[int, ...]:
    """Those of the narrow sweeps. They change only the time taken."""
    if not wins_only:
        return (176,)
    # A second try for a win pays only under `wrap`, where nearly every deal has one.
    return (40, 320) if variant.accepts[KING] >> ACE & 1 else (80,)


# The layers, which both draw rules share.


class Layers(NamedTuple):
    """A sweep's memory. Between sweeps nothing has arrived, and every node is absent."""

    accepts: NDArray[np.int64]  # As in `Variant`.
    exposed: NDArray[np.uint8]  # For each column, a table: its exposed rank, by height.
    in_stock: NDArray[np.uint8]  # For each rank, a table: its usable cards, by the cards drawn.
    next_fit: NDArray[np.uint8]  # The same, of the time of the next usable card that it plays on.
    fits: NDArray[np.int64]  # For each rank, the set of those cards.
    under: NDArray[np.int64]  # For each rank, the two that it plays on, or 0.
    keys: NDArray[np.uint16]  # A row for this layer's nodes, and one for the next's.
    nodes: NDArray[np.uint16]  # By key, a node's index in the next layer.
    arrivals: NDArray[Any]  # A row for each column: when playing it led to each node.
    plays: NDArray[Any]  # A row for each column: when it can be played from each node.
    beam_scores: NDArray[np.int16]  # Of each of those.
    listed_keys: NDArray[np.uint16]  # Where one column's plays lead,
    listed_times: NDArray[Any]  # and when.
    # The rest describe the current group, with a vector for each column or rank.
    heights: NDArray[np.uint8]
    shown: NDArray[np.uint8]  # The exposed rank; and next, the same unless it is the last card.
    on_top: NDArray[Any]  # When each rank is on the foundation, without a further draw.
    playable: NDArray[Any]  # When each rank could be played.


def _new_layers(variant: Variant) -> Layers:
    under, time_type = [0, 0], np.uint32 if variant.must_play else np.uint8
    for rank in range(1, RANKS + 1):
        beside = neighbour(rank, -1), neighbour(rank, 1)
        under += [top if variant.fits(rank, top) else 0 for top in beside]
    return Layers(
        np.array(variant.accepts, np.int64),
        np.zeros(COLUMNS * TABLE_SIZE, np.uint8),
        np.zeros((RANKS + 1) * TABLE_SIZE, np.uint8),
        np.zeros((RANKS + 1) * TABLE_SIZE, np.uint8),
        np.zeros(RANKS + 1, np.int64),
        np.array(under, np.int64),
        vectors(2 * _ROW // GROUP, np.uint16),
        np.full(_KEYS, _ABSENT, np.uint16),
        vectors(COLUMNS * _ROW // GROUP, time_type),
        vectors(COLUMNS * _ROW // GROUP, time_type),
        vectors(COLUMNS * _ROW // GROUP, np.int16),
        vectors(_ROW // GROUP, np.uint16),
        vectors(_ROW // GROUP, time_type),
        vectors(COLUMNS),
        vectors(2 * COLUMNS),
        vectors(RANKS + 1, time_type),
        vectors(RANKS + 1, time_type),
    )


@inlined
def _begin(layers: Layers, deal: Deals, opening_time: int, usable: int) -> None:
    """Make the first layer, the opening position alone. Only `usable` cards may be drawn."""
    for rank in range(1, RANKS + 1):
        count = time = fitting = 0
        for drawn in range(STOCK_SIZE - 1, -1, -1):
            top, at = deal[COLUMN_CARDS + 1 + drawn], rank * TABLE_SIZE + drawn
            fits = layers.accepts[top] >> rank & (drawn < usable)
            layers.in_stock[at] = count = count + ((top == rank) & (drawn < usable))
            layers.next_fit[at] = time = STOCK_SIZE - drawn if fits else time
            fitting |= fits << drawn + 1
        layers.fits[rank] = fitting
    for card in range(COLUMN_CARDS):
        layers.exposed[card // COLUMN_HEIGHT * TABLE_SIZE + card % COLUMN_HEIGHT + 1] = deal[card]
    layers.keys[COLUMN_CARDS % 2 * _ROW] = _KEYS - 1
    layers.on_top[deal[COLUMN_CARDS] * GROUP] = opening_time


@inlined
def _rank_at(layers: Layers, column: int, height: int) -> int:
    """The rank that is exposed when a column has `height` cards."""
    return layers.exposed[column * TABLE_SIZE + height] + 0


@inlined
def _open_group(layers: Layers, left: int, first: int, merge: Any) -> None:
    """Work out `heights`, `shown` and `on_top` for a group of nodes. `merge` combines two times."""
    keys, last = load(layers.keys, left % 2 * _ROW + first, GROUP), splat(np.uint8(left), GROUP)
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
        times = load(layers.arrivals, column * _ROW + first, GROUP)
        store(layers.arrivals, column * _ROW + first, times & 0)
        for height in range(COLUMN_HEIGHT):
            rank, when = _rank_at(layers, column, height + 1), select(heights == height, times, 0)
            put(layers.on_top, rank, merge(get(layers.on_top, rank), when))


@inlined
def _find_shortfall(layers: Layers, matching: Matching, drawn: Any) -> Any:
    """The matching bound of the current group after some draws. It marks the scarce ranks too."""
    for rank in range(1, RANKS + 1):
        put(matching.demand, rank, splat(np.uint8(0), GROUP))
    for column in range(COLUMNS):
        heights = get(layers.heights, column)
        for height in range(1, _HEIGHTS):
            rank = _rank_at(layers, column, height)
            cards = get(matching.demand, rank)
            put(matching.demand, rank, select(heights >= height, cards + 1, cards))
    for rank in range(1, RANKS + 1):
        in_stock = lookup(load(layers.in_stock, rank * TABLE_SIZE, TABLE_SIZE), drawn)
        put(matching.supply, rank, get(matching.demand, rank) + in_stock)
    short = unmatched(matching, matching.supply, 1)
    mark_scarce(matching, 1)
    return short


@inlined
def _without_drawing(layers: Layers, rank: int, merge: Any) -> Any:
    """When a rank could be played on the card that was played last."""
    below, above = layers.under[2 * rank], layers.under[2 * rank + 1]
    return merge(get(layers.on_top, below), get(layers.on_top, above))


@inlined
def _close_group(layers: Layers, first: int, must_play: bool) -> None:
    """Turn `playable` into the group's `plays`."""
    never = get(layers.on_top, 0)
    for column in range(COLUMNS):
        heights = get(layers.heights, column)
        last_is_needed = (heights == 1) & ~_has_duplicate(layers, column, must_play)
        times = select(last_is_needed, get(layers.playable, _rank_at(layers, column, 1)), never)
        for height in range(2, _HEIGHTS):
            playable = get(layers.playable, _rank_at(layers, column, height))
            times = select(heights == height, playable, times)
        store(layers.plays, column * _ROW + first, times)
    for rank in range(1, RANKS + 1):
        put(layers.on_top, rank, never)


@inlined
def _has_duplicate(layers: Layers, column: int, must_play: bool) -> Any:
    """Where another column shows the rank of this one's last card, and is as good a play."""
    last = splat(np.uint8(_rank_at(layers, column, 1)), GROUP)
    nearest = last
    for other in range(0 if must_play else COLUMNS):
        if other != column:
            nearest = min(nearest, get(layers.shown, 2 * other + (other > column)) ^ last)
    return nearest == 0


@inlined
def _advance(layers: Layers, left: int, count: int) -> int:
    """Make every play of a layer of `count` nodes, and return the size of the next layer."""
    here, there, found = left % 2 * _ROW, np.uint64((left + 1) % 2 * _ROW), np.uint64(0)
    for column in range(COLUMNS):
        row, stride, listed = column * _ROW, _STRIDES[column], 0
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
def _winning_time(layers: Layers, merge: Any) -> int:
    """When the last layer's one node, with every column empty, is reached."""
    time = 0
    for column in range(COLUMNS):
        time = merge(time, layers.arrivals[column * _ROW])
        layers.arrivals[column * _ROW] = 0
    return time


# Drawing at will.


_OPENING, _EMPTY = STOCK_SIZE + 1, 1

# The weights of a beam score, fitted to make a narrow sweep end near the best score. They cannot
# change an answer, only the time that it takes.
_BY_HEIGHT = np.pad(np.array([12, 6, 4, 6, 11, 20], np.uint8), (0, TABLE_SIZE - 6))
_PER_STOCK_CARD, _PER_NEIGHBOUR, _PER_UNMATCHED, _PER_RUN_NEEDED = 11, 4, 10, 5
_BASE, _BEAM_SCORE_BITS = 700, 10  # It is positive, and fits in these bits.


@kernel
def _sweep_any(
    layers: Layers, matching: Matching, deals: Deals, wins_only: bool, scores: Scores, widths: Any
) -> None:
    """Write the best traditional score of each row of ranks; with `wins_only`, 1 or any win's."""
    for index in range(len(deals)):
        deal, best = deals[index], 1 if wins_only else COLUMN_CARDS
        for turn in range(len(widths) + 1):
            width = widths[turn] if turn < len(widths) else 2 * _ROW
            strokes, usable = max(best - 1, 0), max(STOCK_SIZE + min(best - 1, 0), 0)
            _begin(layers, deal, _OPENING, usable)
            count, narrowed = 1, False
            for left in range(COLUMN_CARDS, 0, -1):
                crowded = 2 * count > width
                for first in range(0, count, GROUP):
                    _open_group(layers, left, first, max)
                    short = _find_playable(layers, matching, strokes)
                    _close_group(layers, first, False)
                    if crowded:
                        _score_plays(layers, matching, first, short)
                if crowded:
                    _narrow(layers, count, width)
                    narrowed = True
                count = _advance(layers, left, count)
                if not count:
                    best = min(best, left)
                    break
            else:
                best = min(best, _EMPTY - _winning_time(layers, max))
            if not narrowed or (wins_only and best <= 0):
                break
        scores[index] = best


@inlined
def _find_playable(layers: Layers, matching: Matching, strokes: int) -> Any:
    """Find the plays that might lead to at most `strokes`.

    Returns each node's shortfall after the fewest draws that reach it.
    """
    earliest = splat(np.uint8(0), GROUP)
    for rank in range(1, RANKS + 1):
        earliest = max(earliest, get(layers.on_top, rank))
    drawn = min(_OPENING - earliest, TABLE_SIZE - 1)
    short = _find_shortfall(layers, matching, drawn)
    next_draw = select(short <= strokes, max(earliest, _EMPTY) - _EMPTY, 0)  # Its time, if any.
    for rank in range(1, RANKS + 1):
        time = lookup(load(layers.next_fit, rank * TABLE_SIZE, TABLE_SIZE), drawn)
        time = max(min(time, next_draw), _without_drawing(layers, rank, max))
        relief = min(get(matching.scarce, rank), 1)
        put(layers.playable, rank, select(short <= relief + strokes, time, 0))
    return short


@inlined
def _score_plays(layers: Layers, matching: Matching, first: int, short: Any) -> None:
    """Score the plays of the current group, whose nodes each have a shortfall of `short`."""
    by_heights = splat(np.uint8(0), GROUP)
    for column in range(COLUMNS):
        by_heights += lookup(load(_BY_HEIGHT, 0, TABLE_SIZE), get(layers.heights, column))
    node = _BASE + convert(neighbours(matching), np.int16) * _PER_NEIGHBOUR
    node -= convert(by_heights, np.int16) + convert(short, np.int16) * _PER_UNMATCHED
    node -= convert(unmatched(matching, matching.demand, 1), np.int16) * _PER_RUN_NEEDED
    for column in range(COLUMNS):
        times = convert(load(layers.plays, column * _ROW + first, GROUP), np.int16)
        scores = select(times != 0, node + times * _PER_STOCK_CARD, 0)
        store(layers.beam_scores, column * _ROW + first, scores)


@inlined
def _narrow(layers: Layers, count: int, width: int) -> None:
    """Keep only the plays with the highest beam scores: `width` of them, or a few more."""
    cutoff = 0
    for bit in range(_BEAM_SCORE_BITS - 1, -1, -1):
        higher, passing = cutoff | 1 << bit, 0
        for first in range(0, count, GROUP):
            for column in range(COLUMNS):
                scores = load(layers.beam_scores, column * _ROW + first, GROUP)
                passing += count_bits(mask_bits(scores >= higher))
        cutoff = higher if passing >= width else cutoff
        if width <= passing < width + width // 4:
            break
    for first in range(0, count, GROUP):
        for column in range(COLUMNS):
            at = column * _ROW + first
            kept = load(layers.beam_scores, at, GROUP) >= cutoff
            store(layers.plays, at, select(kept, load(layers.plays, at, GROUP), 0))


# Drawing only when stuck.


# For each binary digit, the numbers of draws that have it. Sixteen draws count as fifteen.
_TIMES_WITH_DIGIT = (0x1AAAA, 0x1CCCC, 0x1F0F0, 0x1FF00)


@kernel
def _sweep_stuck(
    layers: Layers, matching: Matching, deals: Deals, wins_only: bool, scores: Scores
) -> None:
    """Write the best traditional score of each row of ranks; with `wins_only`, 1 for any loss."""
    for index in range(len(deals)):
        _begin(layers, deals[index], 1, STOCK_SIZE)
        count = 1
        for left in range(COLUMN_CARDS, 0, -1):
            for first in range(0, count, GROUP):
                _open_group(layers, left, first, or_)
                _find_stuck_playable(layers)
                if wins_only:
                    _drop_losses(layers, matching)
                _close_group(layers, first, True)
            count = _advance(layers, left, count)
            if not count:
                scores[index] = 1 if wins_only else left
                break
        else:
            scores[index] = trailing_zeros(_winning_time(layers, or_)) - STOCK_SIZE


@inlined
def _find_stuck_playable(layers: Layers) -> None:
    accepts, fits, exposed = layers.accepts, layers.fits, splat(np.uint16(0), GROUP)
    openings = stuck = splat(np.uint32(0), GROUP)
    for column in range(COLUMNS):
        exposed |= 1 << convert(get(layers.shown, 2 * column), np.uint16)
    for rank in range(1, RANKS + 1):
        openings = select(exposed & 1 << rank != 0, openings | fits[rank], openings)
        stuck |= select(exposed & accepts[rank] == 0, get(layers.on_top, rank), 0)

    # The carry of this sum runs from each draw to the first stock card that opens a play.
    draws = stuck << 1
    stops = ((draws & ~openings) + ~openings | draws) & openings
    for rank in range(1, RANKS + 1):
        times = _without_drawing(layers, rank, or_) | stops & fits[rank]
        put(layers.playable, rank, times)


@inlined
def _drop_losses(layers: Layers, matching: Matching) -> None:
    """Take back every play from which the matching bound allows no win."""
    times = splat(np.uint32(0), GROUP)
    for rank in range(1, RANKS + 1):
        times |= get(layers.on_top, rank)
    earliest, drawn = times & ~times + 1, splat(np.uint8(0), GROUP)
    for digit, having in enumerate(_TIMES_WITH_DIGIT):
        drawn = select(earliest & having != 0, drawn | 1 << digit, drawn)
    short = _find_shortfall(layers, matching, drawn)
    for rank in range(1, RANKS + 1):
        is_open = short <= min(get(matching.scarce, rank), 1)
        put(layers.playable, rank, select(is_open, get(layers.playable, rank), 0))
