"""`master`: `expert`'s evaluation under an expectimax search, and exact endgames.

Say that `expert` values three stops at 0.50, 0.48 and 0.10. The last is dropped, and the others are
valued again one card ahead, then two, until those that are still close all start with one move.
"""

import numpy as np

from golfsim.compiler.jit import inlined, subroutine
from golfsim.engines.python_engine import NO_MOVE
from golfsim.engines.run_search import Runs, end_of, first_move, next_planned, solved_plan
from golfsim.engines.view import View
from golfsim.game.rules import DRAW, Variant
from golfsim.players.learned.network import Network, set_deal
from golfsim.players.learned.player import learned_planner
from golfsim.players.learned.search import (
    NO_STOP,
    Memo,
    Values,
    best_stop,
    exact_value,
    keep_best,
    new_memo,
    value_ahead,
    valued_stops,
)

ENDGAME = 2
"""Play is exact once the hidden cards are at most this many more than the effort."""

DEEPENING = ((8, 1.0), (4, 0.4), (3, 0.15), (2, 0.1), (2, 0.08))
"""How many stops, within what margin of the best, are searched one card deep, then two, and on."""


def _memo(variant: Variant, effort: int) -> Memo:
    return new_memo(variant, slots=2 ** min(14 + 2 * effort, 22))


@learned_planner(
    version=1,
    speed=lambda effort: 6e3 / 7**effort,
    room=_memo,
    stops=lambda view, network, memo, effort: searched_stops(view, network, memo, effort, False),
    limits={"effort": (1, len(DEEPENING))},
)
def master(view: View, network: Network, memo: Memo, effort: int = 2) -> int:
    """Weigh `expert`'s best few runs over every way that the next `effort` cards could fall.

    It plays exactly once at most `effort` + 2 cards are in the stock or face down. Each step of
    effort takes several times as long. It takes an `objective`, as `expert` does.
    """
    if view._is_open():
        move = next_planned(memo.plan, view)
        is_exact = network.payoff.ranks_losses
        return solved_plan(memo.plan, view, is_exact) if move == NO_MOVE else move
    if not view.has_play():
        return DRAW
    runs, values = searched_stops(view, network, memo, effort, True)
    return first_move(runs, best_stop(view, runs, values))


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
