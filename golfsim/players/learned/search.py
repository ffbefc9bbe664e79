"""Look ahead through chance: average over the unseen ranks, and take the best stop after each.

A stop is a position at which chance moves next, with a draw or a card to turn up, or an ending.
With a 5 and a 6 free and a 4 on the foundation, there are three: here, after the 5, and after both.
If the stock holds a 7 and two Kings, stopping after the 5 is worth 1/3 of the best stop on a 7 and
2/3 of the best on a King.

A search as deep as the hidden cards is exact: it tries every stop and never asks the network. A
shallower one follows only the stops that the network ranks near the best.

A key of the memo is a row of words. In the first, bits 0 to 3 hold the foundation if no draw is
about to cover it, 4 to 10 the size of the stock, 11 to 13 the depth (0 if exact), and the rest the
deal's number. Then come the view's `packed_unseen`, `packed_left` and `packed_exposed`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.bits import members
from golfsim.compiler.calls import recurse
from golfsim.compiler.jit import inlined, subroutine
from golfsim.compiler.nibbles import entry, total
from golfsim.compiler.records import borrowed, jitable
from golfsim.engines.run_search import (
    MOST_LISTED,
    SAME_CARDS,
    Runs,
    end_of,
    first_move,
    guided_runs,
    new_plan,
    search_runs,
)
from golfsim.engines.view import View, any_rank
from golfsim.engines.viewing import opening_view
from golfsim.game.cards import ACE, JOKER, KING
from golfsim.game.rules import DRAW, Variant
from golfsim.players.learned.network import Network, Payoff, forecast, set_deal

LAPS, MOST_GUESSES = 8, 64
"""The network has met only whole deals. Where more cards are unseen than those could hide, it is
asked about several guesses at which of them are still in play, and its answers are averaged."""

Values = NDArray[np.float64]
"""For each row of some `Runs`, what it is worth to stop there, or `NO_STOP`."""
NO_STOP = -np.inf


@inlined
def is_stop(view: View, runs: Runs, row: int, end: View) -> bool:
    """Whether a run may stop here. Before a draw the foundation is no matter, so one twin does."""
    if end.packed_waiting:
        return True
    for place in members(end.packed_plays if view.packed_tables.pairs else 0):
        if end.exposed(place) == KING:  # It is never worse to take it.
            return False
    if end.has_draw and not view.must_play:
        return runs[row, SAME_CARDS] == 0
    twin = runs[row, SAME_CARDS]
    while twin and end_of(view, runs, twin).has_play():
        twin = runs[twin, SAME_CARDS]
    return twin == 0 and not end.has_play()


@inlined
def final_strokes(stop: View) -> int:
    """Those of a stop that ends the game, or leaves it to the solver. Otherwise -1."""
    if stop._is_open():
        return stop._solved(False, np.empty(0, np.int8))[0]
    goes_on = stop.cards_left > 0 and (stop.has_draw or stop.packed_waiting != 0)
    return -1 if goes_on else stop.cards_left


@inlined
def cards_in_play(view: View) -> int:
    """How many cards are unseen at this point of a whole deal."""
    return view._hidden_cards() + view.packed_tables.set_aside


@inlined
def count_guesses(view: View) -> int:
    """1 unless more cards are unseen than that. Then, enough to take in each `LAPS` times."""
    unseen, kept = total(view.packed_unseen), cards_in_play(view)
    return min(LAPS * unseen // kept, MOST_GUESSES) if 0 < kept < unseen else 1


@subroutine
def guessed_unseen(unseen: int, kept: int, guess: int) -> int:
    """The `guess`th hand of `kept` cards, dealt round and round a shuffle of the `unseen` ones."""
    cards, hand = total(unseen), 0
    if not 0 < kept < cards:
        return unseen
    for index in range(cards):
        card = 1 << 4 * any_rank(unseen, guess * kept // cards)
        unseen -= card
        hand += card * ((index - guess * kept) % cards < kept)
    return hand


@inlined
def _worth(network: Network, stop: View, unseen: int) -> float:
    ending = final_strokes(stop)
    if ending >= 0:
        return network.payoff.endings[ending]
    chance, cost, _ = forecast(network, stop, unseen)
    return network.payoff.chance * chance - network.payoff.cost * max(cost, 0.0)


@subroutine
def worth(network: Network, stop: View) -> float:
    value, guesses = 0.0, count_guesses(stop)
    for guess in range(guesses):
        unseen = guessed_unseen(stop.packed_unseen, cards_in_play(stop), guess)
        value += _worth(network, stop, unseen) / guesses
    return value


@jitable
def _guide(end: View, network: Network) -> float:
    return worth(network, end)


@subroutine
def valued_stops(network: Network, view: View) -> tuple[Runs, Values]:
    network = borrowed(network)
    runs, count = search_runs(view, True)
    if view._is_open():
        return runs, np.full(1, worth(network, view))
    if view.packed_tables.is_large and not count:
        runs, count = guided_runs(view, True, _guide, network)
    values, guesses = np.empty(count), count_guesses(view)
    for guess in range(guesses):
        unseen = guessed_unseen(view.packed_unseen, cards_in_play(view), guess)
        for row in range(count):
            end = end_of(view, runs, row)
            value = _worth(network, end, unseen) if is_stop(view, runs, row, end) else NO_STOP
            if guesses > 1:  # Whole deals are spared the division.
                value = (values[row] if guess else 0.0) + value / guesses
            values[row] = value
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
def keep_best(
    payoff: Payoff, view: View, runs: Runs, values: Values, width: int, margin: float
) -> None:
    """Rule out all but the best few stops.

    For a chance, the margin is roughly in log odds, as the network's errors are. The small constant
    allows for the strokes in its value.
    """
    others, best = values.copy(), values[best_stop(view, runs, values)]
    chance = payoff.chance * min(max(best + 0.02, 0.0), 1.0)
    for row in range(len(values)):
        values[row] = NO_STOP
    for _ in range(width):
        row = best_stop(view, runs, others)
        if others[row] < best - margin * (chance * (1 - chance) + payoff.doubt):
            break
        values[row], others[row] = others[row], NO_STOP


WIDTH = 2
MARGIN = 0.15
"""After a card is seen, at most `WIDTH` stops are followed, each within this margin of the best."""

_STEPS_A_STATE = 3  # Of the solver of pairs.
_PRIME = 1_000_000_007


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
        return payoff.endings[0]
    if not stops and view.has_play() and not view.packed_waiting and not view._is_open():
        runs, count = search_runs(view, True, MOST_LISTED)
        memo.steps_left[0] -= count
        best = NO_STOP if count else np.nan
        for row in range(count - 1, -1, -1):  # The longest first, to find a sure win soon.
            end = end_of(view, runs, row)
            if best < payoff.endings[0] and is_stop(view, runs, row, end):
                found = recurse((memo, payoff, deal, end, True))
                best = best if found <= best else found
        return best
    if not (view.has_draw or view.packed_waiting or view._is_open()):
        return payoff.endings[view.cards_left]
    slot, is_there = _look_up(memo, view, deal << 3)
    if is_there:
        return memo.values[slot]
    if view._is_open():
        strokes, work = view._solved(payoff.ranks_losses, np.empty(0, np.int8))
        memo.steps_left[0] -= _STEPS_A_STATE * (work + 20)
        return _remember(memo, slot, view, deal << 3, payoff.endings[strokes])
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
        return network.payoff.endings[stop.cards_left]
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
                keep_best(network.payoff, view, runs, values, WIDTH, MARGIN)
            for row in range(len(values)):
                if depth > 1 and values[row] != NO_STOP and best < network.payoff.endings[0]:
                    best = max(best, recurse((network, memo, end_of(view, runs, row), depth - 1)))
                elif depth == 1:
                    best = max(best, values[row])
            value += stop.unseen(rank) * best
    return _remember(memo, slot, stop, tag, value / total(stop.packed_unseen))


ENDGAME = 2
"""Play is exact once the hidden cards are at most this many more than the effort."""

DEEPENING = ((8, 1.0), (4, 0.4), (3, 0.15), (2, 0.1), (2, 0.08))
"""How many stops, within what margin of the best, are searched one card deep, then two, and on."""


@inlined
def _start_alike(runs: Runs, values: Values) -> bool:
    """Whether the runs to all these stops start with one move."""
    moves = 0  # Bit 0 is for a draw, and bit p + 1 for place p.
    for row in range(len(values)):
        moves |= (values[row] != NO_STOP) << first_move(runs, row) - DRAW
    return moves & moves - 1 == 0


@subroutine
def searched_stops(
    view: View, network: Network, memo: Memo, effort: int, wants_only_a_move: bool
) -> tuple[Runs, Values]:
    set_deal(network, view)
    runs, values = valued_stops(network, view)
    is_exact = view._hidden_cards() <= effort + ENDGAME
    for depth in range(1, 2 if is_exact else effort + 1):
        if not is_exact:
            width, margin = DEEPENING[depth - 1]
            keep_best(network.payoff, view, runs, values, width, margin)
        if wants_only_a_move and _start_alike(runs, values):
            break
        for row in range(len(values)):
            if values[row] != NO_STOP:
                stop, value = end_of(view, runs, row), np.nan
                if is_exact:
                    value = exact_value(memo, network.payoff, network.deal[0], stop, is_exact)
                values[row] = value_ahead(network, memo, stop, depth) if np.isnan(value) else value
    return runs, values
