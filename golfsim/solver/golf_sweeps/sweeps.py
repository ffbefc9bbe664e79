"""Perfect scores of many deals of Golf's shape, without their lines.

Narrow sweeps find a good score, then a full one beats it or proves it best. Only the earliest
time matters. It is coded as the stock left plus one, so that greater is better.

A time is a set: bit d says "with d cards drawn".
"""

from dataclasses import replace
from operator import or_
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.common.threads import check_interrupt
from golfsim.compiler.bits import count_bits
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
from golfsim.game.games import Game
from golfsim.game.layout import Layout
from golfsim.game.rules import Variant
from golfsim.solver.golf_sweeps.layers import (
    COLUMN_CARDS,
    COLUMN_HEIGHT,
    COLUMNS,
    ROW,
    STOCK_SIZE,
    Layers,
    advance,
    begin,
    close_group,
    find_shortfall,
    new_layers,
    open_group,
    winning_time,
    without_drawing,
)
from golfsim.solver.matching import GROUP, Matching, get, new_matching, put, unmatched, wild_ranks

_OPENING, _EMPTY = STOCK_SIZE + 1, 1

# These rate plays, and were fitted to make a narrow sweep end near the best score. They cannot
# change an answer, only the time that it takes.
_BY_HEIGHT = np.pad(np.array([12, 6, 4, 6, 11, 20], np.uint8), (0, TABLE_SIZE - 6))
_PER_STOCK_CARD, _PER_NEIGHBOUR, _PER_UNMATCHED, _PER_RUN_NEEDED = 11, 4, 10, 5
_BASE, _PROMISE_BITS = 700, 10  # A play's promise is positive, and fits in these bits.


@inlined
def _tabulate_draws(
    next_fit: NDArray[np.uint8], deal: NDArray[np.int8], accepts: NDArray[np.int64], usable: int
) -> None:
    """For each rank, a table: after d draws, the time of the next usable card that it plays on."""
    for rank in range(1, RANKS + 1):
        time = 0
        for drawn in range(STOCK_SIZE - 1, -1, -1):
            fits = accepts[deal[COLUMN_CARDS + 1 + drawn]] >> rank & (drawn < usable)
            next_fit[rank * TABLE_SIZE + drawn] = time = STOCK_SIZE - drawn if fits else time


@inlined
def _find_playable(
    layers: Layers, matching: Matching, next_fit: NDArray[np.uint8], strokes: int
) -> Any:
    """Find the plays that might lead to at most `strokes`.

    Returns each node's shortfall after the fewest draws that reach it.
    """
    earliest = splat(np.uint8(0), GROUP)
    for rank in range(1, RANKS + 1):
        earliest = max(earliest, get(layers.on_top, rank))
    drawn = min(_OPENING - earliest, TABLE_SIZE - 1)
    short = find_shortfall(layers, matching, drawn)
    next_draw = select(short <= strokes, max(earliest, _EMPTY) - _EMPTY, 0)  # Its time, if any.
    for rank in range(1, RANKS + 1):
        time = lookup(load(next_fit, rank * TABLE_SIZE, TABLE_SIZE), drawn)
        time = max(min(time, next_draw), without_drawing(layers, rank, max))
        relief = min(get(matching.scarce, rank), 1)
        put(layers.playable, rank, select(short <= relief + strokes, time, 0))
    return short


@inlined
def _rate_plays(
    promise: NDArray[np.int16], layers: Layers, matching: Matching, first: int, short: Any
) -> None:
    """Rate the plays of the group in hand, whose nodes each have a shortfall of `short`."""
    shape = neighbours = splat(np.uint8(0), GROUP)
    for column in range(COLUMNS):
        shape += lookup(load(_BY_HEIGHT, 0, TABLE_SIZE), get(layers.heights, column))
    for rank in range(ACE, KING):
        neighbours += min(get(matching.demand, rank), get(matching.demand, rank + 1))
    round_the_corner = min(get(matching.demand, KING), get(matching.demand, ACE))
    neighbours += round_the_corner & get(matching.allowed, 0)
    node = _BASE + convert(neighbours, np.int16) * _PER_NEIGHBOUR - convert(shape, np.int16)
    node -= convert(short, np.int16) * _PER_UNMATCHED
    node -= convert(unmatched(matching, matching.demand, 1), np.int16) * _PER_RUN_NEEDED
    for column in range(COLUMNS):
        times = convert(load(layers.plays, column * ROW + first, GROUP), np.int16)
        store(promise, column * ROW + first, select(times != 0, node + times * _PER_STOCK_CARD, 0))


@inlined
def _narrow(layers: Layers, promise: NDArray[np.int16], count: int, width: int) -> None:
    """Keep only the most promising plays of a layer: `width` of them, or a few more."""
    bar = 0
    for bit in range(_PROMISE_BITS - 1, -1, -1):
        higher, passing = bar | 1 << bit, 0
        for first in range(0, count, GROUP):
            for column in range(COLUMNS):
                rated = load(promise, column * ROW + first, GROUP)
                passing += count_bits(mask_bits(rated >= higher))
        bar = higher if passing >= width else bar
        if width <= passing < width + width // 4:
            break
    for first in range(0, count, GROUP):
        for column in range(COLUMNS):
            at = column * ROW + first
            kept = load(promise, at, GROUP) >= bar
            store(layers.plays, at, select(kept, load(layers.plays, at, GROUP), 0))


def room_for(widths: tuple[int, ...]) -> tuple[NDArray[Any], ...]:
    """Sweeps of these `widths` come before the full one. They change only the time taken."""
    next_fit = np.zeros((RANKS + 1) * TABLE_SIZE, np.uint8)
    return np.array(widths, np.int64), next_fit, np.empty(COLUMNS * ROW, np.int16)


@kernel
def sweep_any(
    layers: Layers,
    matching: Matching,
    deals: NDArray[np.int8],
    accepts: NDArray[np.int64],
    wins_only: bool,
    scores: NDArray[np.int64],
    room: tuple[NDArray[np.int64], NDArray[np.uint8], NDArray[np.int16]],
) -> None:
    """Write the best traditional score of each row of ranks; with `wins_only`, 1 or any win's."""
    widths, next_fit, promise = room
    for index in range(len(deals)):
        deal, best = deals[index], 1 if wins_only else COLUMN_CARDS
        for turn in range(len(widths) + 1):
            width = widths[turn] if turn < len(widths) else 2 * ROW
            strokes, usable = max(best - 1, 0), max(STOCK_SIZE + min(best - 1, 0), 0)
            _tabulate_draws(next_fit, deal, accepts, usable)
            begin(layers, deal, _OPENING, usable)
            count, narrowed = 1, False
            for left in range(COLUMN_CARDS, 0, -1):
                crowded = 2 * count > width
                for first in range(0, count, GROUP):
                    open_group(layers, left, first, max)
                    short = _find_playable(layers, matching, next_fit, strokes)
                    close_group(layers, first, False)
                    if crowded:
                        _rate_plays(promise, layers, matching, first, short)
                if crowded:
                    _narrow(layers, promise, count, width)
                    narrowed = True
                count = advance(layers, left, count)
                if not count:
                    best = min(best, left)
                    break
            else:
                best = min(best, _EMPTY - winning_time(layers, max))
            if not narrowed or (wins_only and best <= 0):
                break
        scores[index] = best


# For each binary digit, the numbers of draws that have it. Sixteen draws count as fifteen.
_TIMES_WITH_DIGIT = (0x1AAAA, 0x1CCCC, 0x1F0F0, 0x1FF00)


@inlined
def _find_stuck_playable(
    layers: Layers, accepts: NDArray[np.int64], fits: NDArray[np.int64]
) -> None:
    """`fits[rank]` is the set of stock cards on which a rank plays."""
    exposed = splat(np.uint16(0), GROUP)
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
        times = without_drawing(layers, rank, or_) | stops & fits[rank]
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
    short = find_shortfall(layers, matching, drawn)
    for rank in range(1, RANKS + 1):
        is_open = short <= min(get(matching.scarce, rank), 1)
        put(layers.playable, rank, select(is_open, get(layers.playable, rank), 0))


@kernel
def sweep_stuck(
    layers: Layers,
    matching: Matching,
    deals: NDArray[np.int8],
    accepts: NDArray[np.int64],
    wins_only: bool,
    scores: NDArray[np.int64],
    fits: NDArray[np.int64],
) -> None:
    """Write the best traditional score of each row of ranks; with `wins_only`, 1 for any loss."""
    for index in range(len(deals)):
        deal = deals[index]
        for rank in range(1, RANKS + 1):
            fits[rank] = 0
            for card in range(1, STOCK_SIZE + 1):
                fits[rank] |= (accepts[deal[COLUMN_CARDS + card]] >> rank & 1) << card
        begin(layers, deal, 1, STOCK_SIZE)
        count = 1
        for left in range(COLUMN_CARDS, 0, -1):
            for first in range(0, count, GROUP):
                open_group(layers, left, first, or_)
                _find_stuck_playable(layers, accepts, fits)
                if wins_only:
                    _drop_losses(layers, matching)
                close_group(layers, first, True)
            count = advance(layers, left, count)
            if not count:
                scores[index] = 1 if wins_only else left
                break
        else:
            scores[index] = trailing_zeros(winning_time(layers, or_)) - STOCK_SIZE


_DEALS_A_CALL = 256


def serves(variant: Variant) -> bool:
    """Golf's columns and stock, face up or down, where a card goes only on its neighbours."""
    game = variant.game
    layout = replace(Layout.columns(COLUMNS, COLUMN_HEIGHT), face_down=game.layout.face_down)
    shaped = Game(game.name, layout, STOCK_SIZE, game.decks, foundation=game.foundation)
    return game == shaped and not wild_ranks(variant.accepts)


def golf_scores(
    deals: NDArray[np.int8],
    variant: Variant,
    wins_only: bool = False,
    widths: tuple[int, ...] | None = None,
) -> NDArray[np.int64]:
    """Each row of ranks' best traditional score; with `wins_only`, 1 for a loss, else less.

    `widths` are those of the narrow sweeps. They change only the time taken.
    """
    if widths is None:
        widths = _best_widths(variant, wins_only)
    accepts, scores = np.array(variant.accepts, np.int64), np.empty(len(deals), np.int64)
    layers = new_layers(accepts, np.uint32 if variant.must_play else np.uint8)
    matching = new_matching(accepts)
    sweep: Any = sweep_stuck if variant.must_play else sweep_any
    room = np.zeros(RANKS + 1, np.int64) if variant.must_play else room_for(widths)
    for first in range(0, len(deals), _DEALS_A_CALL):
        check_interrupt()
        some = slice(first, first + _DEALS_A_CALL)
        sweep(layers, matching, deals[some], accepts, wins_only, scores[some], room)
    return scores


def _best_widths(variant: Variant, wins_only: bool) -> tuple[int, ...]:
    """A second try for a win pays only under `wrap`, where nearly every deal has one."""
    if not wins_only:
        return (176,)
    return (40, 320) if variant.accepts[KING] >> ACE & 1 else (80,)
