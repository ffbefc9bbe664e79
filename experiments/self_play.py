"""Self-play for `train_expert.py`: play games, and add up the gradient of their TD errors."""

from typing import Any

import numpy as np

from golfsim.game.cards import ACE, KING
from golfsim.game.rules import COLUMN_CARDS, COLUMN_HEIGHT, COLUMNS, STOCK_SIZE
from golfsim.kernels.jit import inlined, kernel
from golfsim.kernels.vector import convert, load, select, splat, store
from golfsim.players.built_in.learned.network import (
    LEAK,
    POOL_SCALE,
    STROKE_COST,
    column_features,
    count_feature,
    entry,
    forecast,
    rank_counts,
    set_columns,
    start_sums,
    stock_feature,
    total,
)
from golfsim.players.built_in.learned.stops import best_stop, find_stops, stop_heights
from golfsim.players.built_in.learned.tables import UNITS, Tables
from golfsim.players.built_in.learned.weights import CHANNELS, HIDDEN, SUM_ONE, WEIGHT_ONE, Weights

TRACE = 0.4
"""The lambda of TD(lambda)."""
STROKES_WEIGHT = 0.02
"""How much an error of one stroke counts, beside an error of 1 in the chance of a win."""
EXPLORE = 1 / 8
"""How often a run stops at the second-best place, so that near misses are learned too."""
FINISH = 1 / 4
"""How often a game is played on once its chance of a win is below `HOPELESS`."""
HOPELESS = 0.002
DICE = STOCK_SIZE + 2
"""The random numbers that a game needs: one for each run, and one more."""

_CHOSEN, _BEST, _UNSEEN, _COUNTS = range(4)
_FULL = sum(COLUMN_HEIGHT << 4 * column for column in range(COLUMNS))


@kernel
def evaluate(tables: Tables, heights: int, unseen: int) -> tuple[float, float]:
    """The chance of a win and the strokes expected. Leaves the network's layers in `tables`."""
    if not heights or not unseen:
        return 0.0 if heights else 1.0, float(total(heights))
    counts = rank_counts(tables.columns, heights)
    start_sums(tables, heights, counts, unseen)
    return forecast(tables, 0, counts, unseen)


@kernel
def _play(tables: Tables, ranks: Any, dice: Any, history: Any) -> int:
    """Play a game, with a row of `history` for each run. Returns the number of the last row."""
    heights, unseen = _FULL, 0
    for index in range(COLUMN_CARDS + 1, len(ranks)):
        unseen += 1 << 4 * ranks[index]
    may_give_up = dice[-1] >= FINISH
    for turn in range(STOCK_SIZE + 1):
        end = find_stops(tables, heights, np.int64(ranks[COLUMN_CARDS + turn]), unseen, 0, True)
        chosen = best = best_stop(tables, 0, end)
        value = tables.values[best]
        if dice[turn] < EXPLORE:
            tables.values[best] = -np.inf
            chosen = best_stop(tables, 0, end)
        heights, best_heights = stop_heights(tables.stops[chosen]), stop_heights(tables.stops[best])
        history[turn, _CHOSEN], history[turn, _BEST] = heights, best_heights
        history[turn, _UNSEEN] = unseen
        history[turn, _COUNTS] = rank_counts(tables.columns, heights)
        if not best_heights or not unseen:
            break
        doubtful = may_give_up and turn > 0 and value < HOPELESS - STROKE_COST
        if doubtful and evaluate(tables, best_heights, unseen)[0] < HOPELESS:
            break
        unseen -= 1 << 4 * ranks[COLUMN_CARDS + turn + 1]
    return turn


@inlined
def _add_hidden(array: Any, index: int, more: Any) -> None:
    store(array, index, load(array, index, HIDDEN) + more)


@inlined
def _add_channels(array: Any, index: int, more: Any) -> None:
    store(array, index, load(array, index, CHANNELS) + more)


@kernel
def backpropagate(
    tables: Tables,
    transposed: Any,
    turn: int,
    errors: tuple[float, float],
    gradient: Weights,
    running: Any,
) -> None:
    """Add the gradient of the latest evaluation, given the errors of its two outputs.

    That for the first layer's input goes to `running`, whose row t sums it from turn t onwards.
    """
    weights, layers, stage = tables.weights, tables.layers, STOCK_SIZE - 1 - turn
    hidden, by_hidden = load(layers, CHANNELS, HIDDEN), splat(np.float32(0), HIDDEN)
    for head in range(2):
        start = (2 * stage + head) * HIDDEN
        _add_hidden(gradient.heads, start, hidden * errors[head])
        by_hidden += load(weights.heads, start, HIDDEN) * errors[head]
    by_hidden = select(hidden > 0, by_hidden, by_hidden * LEAK)
    _add_hidden(gradient.biases, stage * HIDDEN, by_hidden)
    for channel in range(CHANNELS):
        _add_hidden(gradient.hidden, channel * HIDDEN, by_hidden * layers[channel])

    store(layers, CHANNELS, by_hidden * POOL_SCALE)
    by_pooled = splat(np.float32(0), CHANNELS)
    for index in range(HIDDEN):
        by_pooled += load(transposed, index * CHANNELS, CHANNELS) * layers[CHANNELS + index]
    for unit in range(0, UNITS, CHANNELS):
        sums = convert(load(tables.sums, unit, CHANNELS), np.float32) * (1 / SUM_ONE)
        gates = convert(load(weights.gates, unit, CHANNELS), np.float32) * (1 / WEIGHT_ONE)
        by_active = select(sums > 0, by_pooled, 0)
        _add_channels(gradient.gates, unit, by_active * sums)
        later = load(running, (turn + 1) * UNITS + unit, CHANNELS)
        store(running, turn * UNITS + unit, later + by_active * gates)


@inlined
def _credit(features: Any, start: int, running: Any, since: int, until: int) -> None:
    for unit in range(0, UNITS, CHANNELS):
        share = load(running, since * UNITS + unit, CHANNELS)
        share -= load(running, until * UNITS + unit, CHANNELS)
        _add_channels(features, start + unit, share)


@kernel
def _credit_features(tables: Tables, history: Any, turns: int, running: Any, features: Any) -> None:
    """Give each feature the gradient of all the turns that it lasted, in one step."""
    for turn in range(turns):
        _credit(features, stock_feature(STOCK_SIZE - turn), running, turn, turn + 1)
    for column in range(COLUMNS):
        since = 0
        for until in range(1, turns + 1):
            height = entry(history[since, _CHOSEN], column)
            if until == turns or height != entry(history[until, _CHOSEN], column):
                for start in column_features(tables.columns[column], height, tables.wraps):
                    _credit(features, start, running, since, until)
                since = until
    for rank in range(ACE, KING + 1):
        since = 0
        for until in range(1, turns + 1):
            start = count_feature(rank, history[since, _COUNTS], history[since, _UNSEEN])
            following = count_feature(rank, history[until, _COUNTS], history[until, _UNSEEN])
            if until == turns or start != following:
                _credit(features, start, running, since, until)
                since = until


@kernel
def learn_from(tables: Tables, deals: Any, dice: Any, gradient: Weights) -> int:
    """Play deals and add their gradient, laid out as `tables.weights` is. Returns the wins."""
    history = np.zeros((STOCK_SIZE + 1, 4), np.int64)
    running = np.zeros((STOCK_SIZE + 1) * UNITS, np.float32)
    transposed = np.zeros(HIDDEN * CHANNELS, np.float32)
    for index in range(len(transposed)):
        transposed[index] = tables.weights.hidden[index % CHANNELS * HIDDEN + index // CHANNELS]
    columns, wins = np.zeros(COLUMNS, np.int64), 0
    for game in range(len(deals)):
        ranks = deals[game]
        columns[:] = 0
        for index in range(COLUMN_CARDS):
            columns[index // COLUMN_HEIGHT] |= ranks[index] << 4 * (index % COLUMN_HEIGHT + 1)
        set_columns(tables, columns)
        turns = _play(tables, ranks, dice[game], history)
        wins += history[turns, _BEST] == 0

        running[turns * UNITS : (turns + 1) * UNITS] = 0
        won, strokes = evaluate(tables, history[turns, _BEST], history[turns, _UNSEEN])
        for turn in range(turns - 1, -1, -1):
            chosen, best = history[turn, _CHOSEN], history[turn, _BEST]
            chance, expected = evaluate(tables, chosen, history[turn, _UNSEEN])
            errors = (chance - won if chance else 0.0, (expected - strokes) * STROKES_WEIGHT)
            backpropagate(tables, transposed, turn, errors, gradient, running)
            if chosen == best:
                won = chance + TRACE * (won - chance) if chance else 0.0
                strokes = expected + TRACE * (strokes - expected)
            else:  # What followed an experiment says nothing about best play.
                won, strokes = evaluate(tables, best, history[turn, _UNSEEN])
        _credit_features(tables, history, turns, running, gradient.features)
    return wins
