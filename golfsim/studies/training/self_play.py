"""Play games by the network, and add up the gradient of their errors, by TD(lambda).

A game is played, and its stops are then revisited from last to first. Each forecast is pulled
towards a target, which starts as the result and takes in a share of each forecast that it passes.
At a tenth, if a won game's stops were given 0.5 and then 0.8, their targets are 0.98 and 1.

A term of the first layer lasts for many stops, so its gradient is not added at each. `by_sums`
keeps a running total, and a term is credited with what that gained between its coming and going.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.jit import inlined, kernel, subroutine
from golfsim.compiler.pipeline import Constant
from golfsim.compiler.vector import convert, load, select, splat, store
from golfsim.engines.run_search import end_of
from golfsim.engines.view import RANDOM_RANGE, View, World, dealt_world
from golfsim.game.games import Game
from golfsim.game.scoring import Objective
from golfsim.players.learned.features import CHANNELS, UNITS, column_parts, column_row, stage_of
from golfsim.players.learned.network import (
    ADDED,
    HIDDEN,
    LEAK,
    POOL_SCALE,
    REMOVED,
    SUM_ONE,
    TERMS,
    WEIGHT_ONE,
    Network,
    Weights,
    forecast,
    outputs_for,
    set_deal,
)
from golfsim.players.learned.search import NO_STOP, best_stop, final_strokes, valued_stops

EXPLORE = 1 / 100
"""How often a run stops at the second-best place, so that near misses are learned too."""
FINISH = 1 / 4
"""How often a game is played on once the chance that it is played for is below `HOPELESS`."""
HOPELESS = 0.002

_LEARNING_WORK = 4  # Learning from a position takes as long as valuing about this many.
_SOLVING_WORK = 200  # The same for solving a game of pairs.


class Lesson(NamedTuple):
    """What is to be learned, and how."""

    outputs: NDArray[np.float64]  # By the cards left at the end, the right chance and cost.
    cost_weight: float  # How much an error of 1 in the cost counts, beside one in the chance.
    trace: float  # The lambda of TD(lambda).


def lesson_for(objective: Objective, game: Game) -> Lesson:
    left = np.arange(game.most_strokes + 1.0)
    outputs = np.column_stack([each.value(left) for each in outputs_for(objective)]).astype(float)
    return Lesson(outputs, *((0.02, 0.9) if objective.is_chance else (1.0, 0.6)))


@inlined
def _add(array: Any, index: int, more: Any, lanes: Constant) -> None:
    store(array, index, load(array, index, lanes) + more)


@subroutine
def _forecast(network: Network, lesson: Lesson, stop: View) -> tuple[float, float, int]:
    ending = final_strokes(stop)
    if ending >= 0:
        return lesson.outputs[ending, 0], lesson.outputs[ending, 1], -1
    return forecast(network, stop, stop.packed_unseen)


@subroutine
def _play(network: Network, lesson: Lesson, world: World) -> tuple[list[tuple[View, View]], int]:
    """Each stop that was made in a game, beside the best one, and how many were weighed."""
    view, payoff = world.fair_view, network.payoff
    may_give_up = payoff.chance > 0 and view.random(1) >= FINISH * RANDOM_RANGE
    stops, weighed = [(view, view) for _ in range(0)], 0
    while not view._is_open():
        runs, values = valued_stops(network, view)
        row = best_stop(view, runs, values)
        value, best = values[row], end_of(view, runs, row)
        values[row], chosen, weighed = NO_STOP, best, weighed + len(values)
        if view.random(0) < EXPLORE * RANDOM_RANGE:
            row = best_stop(view, runs, values)
            chosen = best if values[row] == NO_STOP else end_of(view, runs, row)
        is_doubtful = may_give_up and len(stops) > 0 and value < HOPELESS - payoff.cost
        is_hopeless = is_doubtful and _forecast(network, lesson, best)[0] < HOPELESS
        stops.append((chosen, best))
        if is_hopeless or best.is_over() or chosen.is_over():
            return stops, weighed
        view = world.seen_after(chosen)
    stops.append((view, view))
    return stops, weighed + _SOLVING_WORK


@subroutine
def backpropagate(
    network: Network, stage: int, errors: tuple[float, float], gradient: Weights, by_sums: Any
) -> None:
    """Add the gradient of the latest forecast, given the errors of its two outputs.

    That for the first layer's input is added to `by_sums`, after which it holds the hidden layer's
    weights, transposed.
    """
    weights, layers = network.weights, network.layers
    hidden, by_hidden = load(layers, CHANNELS, HIDDEN), splat(np.float32(0), HIDDEN)
    for head in range(2):
        start = (2 * stage + head) * HIDDEN
        _add(gradient.heads, start, hidden * errors[head], HIDDEN)
        by_hidden += load(weights.heads, start, HIDDEN) * errors[head]
    by_hidden = select(hidden > 0, by_hidden, by_hidden * LEAK)
    _add(gradient.biases, stage * HIDDEN, by_hidden, HIDDEN)
    for channel in range(CHANNELS):
        _add(gradient.hidden, channel * HIDDEN, by_hidden * layers[channel], HIDDEN)

    store(layers, CHANNELS, by_hidden * POOL_SCALE)
    by_pooled = splat(np.float32(0), CHANNELS)
    for index in range(HIDDEN):
        by_pooled += load(by_sums, UNITS + index * CHANNELS, CHANNELS) * layers[CHANNELS + index]
    for unit in range(0, UNITS, CHANNELS):
        sums = convert(load(network.sums, unit, CHANNELS), np.float32) * (1 / SUM_ONE)
        gates = convert(load(weights.gates, unit, CHANNELS), np.float32) * (1 / WEIGHT_ONE)
        by_active = select(sums > 0, by_pooled, 0)
        _add(gradient.gates, unit, by_active * sums, CHANNELS)
        _add(by_sums, unit, by_active * gates, CHANNELS)


@inlined
def _credit(features: Any, row: int, source: Any, start: int, sign: float) -> None:
    for unit in range(0, UNITS, CHANNELS):
        _add(features, row + unit, load(source, start + unit, CHANNELS) * sign, CHANNELS)


@subroutine
def _revisit(
    network: Network, lesson: Lesson, stop: View, features: Any, by_sums: Any
) -> tuple[float, float]:
    """A forecast. A term is credited once, with what `by_sums` gained while it lasted."""
    chance, strokes, changes = _forecast(network, lesson, stop)
    for change in range(changes):
        _credit(features, network.rows[REMOVED, change], by_sums, 0, 1.0)
        _credit(features, network.rows[ADDED, change], by_sums, 0, -1.0)
    return chance, strokes


@subroutine
def _settle(network: Network, view: View, features: Any, by_sums: Any) -> None:
    """Credit the terms that remain, and hand each column's credit to its features."""
    for term in range(network.features.terms):
        _credit(features, network.rows[TERMS, term], by_sums, 0, 1.0)
    count = column_parts(network.features, view, network.parts)
    for index in range(count):
        _credit(features, network.parts[index, 1], features, network.parts[index, 0], 1.0)
    for index in range(count):
        _clear(features, network.parts[index, 0])
    _clear(features, column_row(network.features, 0, 0))
    _clear(by_sums, 0)


@inlined
def _clear(array: Any, row: int) -> None:
    for unit in range(0, UNITS, CHANNELS):
        store(array, row + unit, splat(np.float32(0), CHANNELS))


@kernel
def learn_from(
    network: Network,
    lesson: Lesson,
    start: View,
    deals: NDArray[np.int8],
    keys: NDArray[np.uint32],
    gradient: Weights,
    by_sums: NDArray[np.float32],
) -> int:
    """Play deals and add their gradient, laid out as the network's weights are. Gives the work."""
    work = 0
    for game in range(len(deals)):
        world = dealt_world(start, deals[game], keys[game] + 0)
        set_deal(network, world.fair_view)
        stops, weighed = _play(network, lesson, world)
        work += weighed + _LEARNING_WORK * len(stops)
        won, strokes, _ = _forecast(network, lesson, stops[-1][1])
        for turn in range(len(stops) - 2, -1, -1):
            chosen, best = stops[turn]
            chance, expected = _revisit(network, lesson, chosen, gradient.features, by_sums)
            errors = (chance - won if chance else 0.0, (expected - strokes) * lesson.cost_weight)
            backpropagate(network, stage_of(network.features, chosen), errors, gradient, by_sums)
            if chosen.packed_left == best.packed_left:
                won = chance + lesson.trace * (won - chance) if chance else 0.0
                strokes = expected + lesson.trace * (strokes - expected)
            else:  # What followed an experiment says nothing about best play.
                won, strokes = _revisit(network, lesson, best, gradient.features, by_sums)
        _settle(network, world.fair_view, gradient.features, by_sums)
    return work
