"""Look ahead through chance: average over the unseen ranks, and take the best stop after each.

A search as deep as the hidden cards is exact: it tries every stop and never asks the network. A
shallower one follows only the stops that the network ranks near the best.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.calls import recurse
from golfsim.compiler.jit import inlined, subroutine
from golfsim.compiler.nibbles import entry, total
from golfsim.engines.run_search import MOST_LISTED, end_of, new_plan, search_runs
from golfsim.engines.view import View
from golfsim.engines.viewing import opening_view
from golfsim.game.cards import ACE, JOKER
from golfsim.game.rules import Variant
from golfsim.players.learned.network import Network
from golfsim.players.learned.stops import (
    NO_STOP,
    STROKE_COST,
    is_stop,
    keep_best,
    valued_stops,
    worth,
)

WIDTH = 2
MARGIN = 0.15
"""After a card is seen, at most `WIDTH` stops are followed, each within this margin of the best."""

_STEPS_A_STATE = 3  # Of the solver of pairs.
_PRIME = 1_000_000_007


class Payoff(NamedTuple):
    """What an ending is worth."""

    win: float = 1.0
    stroke: float = -STROKE_COST


class Memo(NamedTuple):
    """For one thread and one payoff. It holds only what a search would find again."""

    keys: NDArray[np.int64]
    values: NDArray[np.float64]
    steps_left: NDArray[np.int64]  # Once these run out, an exact search gives NaN.
    plan: NDArray[np.int64]  # For the solver's line.


def new_memo(variant: Variant, slots: int) -> Memo:
    """`slots` is a power of two."""
    view = opening_view(variant)
    keys = np.zeros((slots, 2 + len(view.packed_left) + len(view.packed_exposed)), np.int64)
    return Memo(keys, np.zeros(slots), np.array([2**62]), new_plan(variant.game))


@inlined
def _key_word(stop: View, tag: int, index: int) -> int:
    if index < 2:
        on = stop.foundation if stop.packed_waiting else 0
        return stop.packed_unseen if index else (tag << 7 | stop.stock_left) << 4 | on
    return entry(stop.packed_left + stop.packed_exposed, index - 2)


@inlined
def _look_up(memo: Memo, stop: View, tag: int) -> tuple[int, bool]:
    """A stop's slot, and whether its value is there. The `tag` tells deals and depths apart."""
    words, slot, is_there = 2 + len(stop.packed_left) + len(stop.packed_exposed), 0, True
    for index in range(words):
        slot = (slot * 48271 + _key_word(stop, tag, index)) % _PRIME
    slot = slot * 48271 >> 8 & len(memo.values) - 1
    for index in range(words):
        is_there &= memo.keys[slot, index] == _key_word(stop, tag, index)
    return slot, is_there


@inlined
def _remember(memo: Memo, slot: int, stop: View, tag: int, value: float) -> float:
    for index in range(2 + len(stop.packed_left) + len(stop.packed_exposed)):
        memo.keys[slot, index] = _key_word(stop, tag, index)
    memo.values[slot] = value
    return value


@inlined
def seen(stop: View, rank: int) -> View:
    """The view once the next hidden card is of `rank`: one that waits, or else a draw."""
    return stop._turned(rank) if stop.packed_waiting else stop._drawn(rank)


@subroutine
def exact_value(memo: Memo, payoff: Payoff, deal: int, view: View, stops: bool) -> float:
    """What a view is worth under the best fair play, or what it is worth to stop there.

    `deal` is a number from 1 that stands for its cards in the memo.
    """
    if view.cards_left == 0:
        return payoff.win
    if not stops and view.has_play() and not view.packed_waiting and not view._is_open():
        runs, count = search_runs(view, True, MOST_LISTED)
        memo.steps_left[0] -= count
        best = NO_STOP if count else np.nan
        for row in range(count - 1, -1, -1):  # The longest first, to find a sure win soon.
            end = end_of(view, runs, row)
            if best < payoff.win and is_stop(view, runs, row, end):
                found = recurse((memo, payoff, deal, end, True))
                best = best if found <= best else found
        return best
    if not (view.has_draw or view.packed_waiting or view._is_open()):
        return payoff.stroke * view.cards_left
    slot, is_there = _look_up(memo, view, deal << 3)
    if is_there:
        return memo.values[slot]
    if view._is_open():
        strokes, work = view._solved(payoff.win == 0, np.empty(0, np.int8))
        memo.steps_left[0] -= _STEPS_A_STATE * (work + 20)
        ending = payoff.stroke * strokes if strokes else payoff.win
        return _remember(memo, slot, view, deal << 3, ending)
    memo.steps_left[0] -= 1
    value = 0.0 if memo.steps_left[0] > 0 else np.nan
    for rank in range(ACE, JOKER + 1):
        if view.unseen(rank) and not np.isnan(value):
            value += view.unseen(rank) * recurse((memo, payoff, deal, seen(view, rank), False))
    value /= total(view.packed_unseen)
    return value if np.isnan(value) else _remember(memo, slot, view, deal << 3, value)


@subroutine
def value_ahead(network: Network, memo: Memo, stop: View, depth: int) -> float:
    """The worth of a stop, as the network has it once `depth` more cards are seen: at most 7."""
    if stop.is_over():
        return (stop.cards_left == 0) - STROKE_COST * stop.cards_left
    tag = network.deal[0] << 3 | depth
    slot, is_there = _look_up(memo, stop, tag)
    if is_there:
        return memo.values[slot]
    if stop._is_open():
        return _remember(memo, slot, stop, tag, worth(network, stop))
    value = 0.0
    for rank in range(ACE, JOKER + 1):
        if stop.unseen(rank):
            view, best = seen(stop, rank), NO_STOP
            runs, values = valued_stops(network, view)
            if depth > 1:
                keep_best(view, runs, values, WIDTH, MARGIN)
            for row in range(len(values)):
                if depth > 1 and values[row] != NO_STOP and best < 1:
                    best = max(best, recurse((network, memo, end_of(view, runs, row), depth - 1)))
                elif depth == 1:
                    best = max(best, values[row])
            value += stop.unseen(rank) * best
    return _remember(memo, slot, stop, tag, value / total(stop.packed_unseen))
