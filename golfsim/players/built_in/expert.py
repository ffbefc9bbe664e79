"""`expert` stops each run where a learned evaluation likes it best, and `master` looks further.

With a 5 and a 6 free and a 4 on the foundation, `expert` values three stops: draw now, after the 5,
or after both. It keeps the run to the best as a plan, and follows that until a new card is seen.

Say that it values them at 0.50, 0.48 and 0.10. `master` drops the last, and values the others again
one card ahead, then two, until those that are still close all start with one move.
"""

import threading

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.calls import in_python
from golfsim.compiler.jit import inlined, subroutine
from golfsim.compiler.records import jitable
from golfsim.engines.python_engine import NO_MOVE
from golfsim.engines.run_search import (
    Runs,
    end_of,
    fewest_strokes,
    first_move,
    new_plan,
    next_planned,
    solved_plan,
    start_plan,
)
from golfsim.engines.view import View
from golfsim.game.rules import DRAW, Variant
from golfsim.game.scoring import WIN
from golfsim.players.learned.network import Network, payoff_of, set_deal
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
    value_of,
    valued_stops,
)


@jitable
def _stops(view: View, network: Network, plan: NDArray[np.int64]) -> tuple[Runs, Values]:
    set_deal(network, view)
    return valued_stops(network, view)


@learned_planner(
    version=1, speed=lambda: 1e4, room=lambda variant: new_plan(variant.game), stops=_stops
)
def expert(view: View, network: Network, plan: NDArray[np.int64]) -> int:
    """Try every run from the foundation, and play the one whose end a learned evaluation prefers.

    It plays to win, and for few strokes once a win is out of reach; or with `objective=strokes`,
    for few strokes alone. Under `--draw any` it may stop a run early, or never start it. It thinks
    again whenever a card is turned up. In a game of pairs, it uses the solver once it has seen
    every card.
    """
    move = next_planned(plan, view)
    if move != NO_MOVE:
        return move
    if view._is_open():
        return solved_plan(plan, view, network.payoff.ranks_losses)
    return _think(view, network, plan) if view.has_play() else DRAW


@inlined
def _think(view: View, network: Network, plan: NDArray[np.int64]) -> int:
    runs, values = _stops(view, network, plan)
    return start_plan(plan, view, runs, best_stop(view, runs, values))


_networks = threading.local()


@in_python
def expert_value(view: View) -> float:
    """What `expert` makes of stopping here: its chance of a win, less a little for each stroke.

    Where the player may not draw, it is the worth of playing on.

    >>> import golfsim
    >>> view = golfsim.view_of(golfsim.deal(1), golfsim.Variant("wrap"))
    >>> 0 < expert_value(view) <= max(map(expert_value, golfsim.run_ends(view))) < 1
    True
    """
    tables = view.packed_tables
    if tables.variant.game.hides_nothing:
        return float(payoff_of(WIN, tables.variant.game).endings[fewest_strokes(view)])
    if getattr(_networks, "shape", None) is not tables:
        _networks.network, _networks.shape = expert.network(tables.variant), tables
    return value_of(_networks.network, view)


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
