"""Where a run can stop, and what each stop is worth.

A stop is a position at which chance moves next, with a draw or a card to turn up, or an ending.
"""

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.bits import members
from golfsim.compiler.jit import inlined, subroutine
from golfsim.compiler.memory import borrowed
from golfsim.compiler.nibbles import entry
from golfsim.compiler.records import portable
from golfsim.engines.run_search import TWIN, Runs, end_of, guided_runs, search_runs
from golfsim.engines.view import View
from golfsim.game.cards import KING
from golfsim.players.learned.network import Network, forecast, set_deal

STROKE_COST = 1 / 256
"""A position is worth its chance of a win, less this much for each stroke expected."""

Values = NDArray[np.float64]
"""For each row of some `Runs`, what it is worth to stop there, or `NO_STOP`."""
NO_STOP = -np.inf


@inlined
def is_stop(view: View, runs: Runs, row: int, end: View) -> bool:
    """Whether a run may stop here. Before a draw the foundation is no matter, so one twin does."""
    if end.packed_waiting:
        return True
    for place in members(end.packed_plays if view.packed_shape.pairs else 0):
        if end.exposed(place) == KING:  # It is never worse to take it.
            return False
    if end.has_draw and not view.must_play:
        return runs[row, TWIN] == 0
    twin = runs[row, TWIN]
    while twin and end_of(view, runs, twin).has_play():
        twin = runs[twin, TWIN]
    return twin == 0 and not end.has_play()


@inlined
def final_strokes(stop: View) -> int:
    """Those of a stop that ends the game, or leaves it to the solver. Otherwise -1."""
    if stop._is_open():
        return stop._solved(False, np.empty(0, np.int8))[0]
    goes_on = stop.cards_left > 0 and (stop.has_draw or stop.packed_waiting != 0)
    return -1 if goes_on else stop.cards_left


@inlined
def _worth(network: Network, stop: View) -> float:
    ending = final_strokes(stop)
    if ending >= 0:
        return (ending == 0) - STROKE_COST * ending
    chance, strokes, _ = forecast(network, stop)
    return chance - STROKE_COST * max(strokes, 0.0)


@subroutine
def worth(network: Network, stop: View) -> float:
    return _worth(network, stop)


@portable
def _guide(end: View, network: Network) -> float:
    return worth(network, end)


@subroutine
def valued_stops(network: Network, view: View) -> tuple[Runs, Values]:
    network = borrowed(network)
    runs, count = search_runs(view, True)
    if view._is_open():
        return runs, np.full(1, worth(network, view))
    if view.packed_shape.is_large and not count:
        runs, count = guided_runs(view, True, _guide, network)
    values = np.empty(count)
    for row in range(count):
        end = end_of(view, runs, row)
        values[row] = _worth(network, end) if is_stop(view, runs, row, end) else NO_STOP
    return runs, values


@inlined
def best_stop(view: View, runs: Runs, values: Values) -> int:
    """The row that is worth most. Ties go to the one that takes cards from furthest right."""
    best = 0
    for row in range(1, len(values)):
        is_better = values[row] > values[best]
        if values[row] == values[best] and values[row] != NO_STOP:
            new, old = end_of(view, runs, row).packed_sizes, end_of(view, runs, best).packed_sizes
            for word in range(len(new)):
                if entry(new, word) != entry(old, word):
                    is_better = entry(new, word) < entry(old, word)
        best = row if is_better else best
    return best


@subroutine
def value_of(network: Network, view: View) -> float:
    """What it is worth to stop here, or if that is not allowed, to play on."""
    set_deal(network, view)
    if view.can_draw() or view.packed_waiting or not view.has_play():
        return worth(network, view)
    runs, values = valued_stops(network, view)
    return values[best_stop(view, runs, values)]


@subroutine
def keep_best(view: View, runs: Runs, values: Values, width: int, margin: float) -> None:
    """Rule out all but the best few stops.

    The margin is roughly in log odds, as the network's errors are. The small constants allow
    for the strokes in a value, and leave some margin where a win is out of reach.
    """
    others, best = values.copy(), values[best_stop(view, runs, values)]
    chance = min(max(best + 0.02, 0.0), 1.0)
    for row in range(len(values)):
        values[row] = NO_STOP
    for _ in range(width):
        row = best_stop(view, runs, others)
        if others[row] < best - margin * (chance * (1 - chance) + 0.008):
            break
        values[row], others[row] = others[row], NO_STOP
