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
from golfsim.compiler.jit import inlined
from golfsim.compiler.records import jitable
from golfsim.engines.python_engine import NO_MOVE
from golfsim.engines.run_search import (
    Runs,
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
from golfsim.players.learned.player import Learned
from golfsim.players.learned.search import (
    DEEPENING,
    Memo,
    Values,
    best_stop,
    new_memo,
    searched_stops,
    value_of,
    valued_stops,
)


@jitable
def _stops(view: View, network: Network, plan: NDArray[np.int64]) -> tuple[Runs, Values]:
    set_deal(network, view)
    return valued_stops(network, view)


@Learned.maker(
    version=1, games_a_second=lambda: 1e4, room=lambda variant: new_plan(variant.game), stops=_stops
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


def _memo(variant: Variant, effort: int) -> Memo:
    return new_memo(variant, slots=2 ** min(14 + 2 * effort, 22))


@Learned.maker(
    version=1,
    games_a_second=lambda effort: 6e3 / 7**effort,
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
