"""`master`: `expert`'s evaluation under an expectimax search, and exact endgames."""

from golfsim.engines.view import View
from golfsim.game.rules import DRAW, Variant
from golfsim.kernels.jit import inlined, kernel
from golfsim.players.built_in.learned.expectimax import Search, search_for, shortlist, value_ahead
from golfsim.players.built_in.learned.network import set_columns
from golfsim.players.built_in.learned.stops import (
    best_stop,
    find_stops,
    first_move,
    playable,
    stop_heights,
)
from golfsim.players.built_in.learned.tables import Tables
from golfsim.players.planner import built_in_planner

ENDGAME = 2
"""Play is exact once the stock has at most this many cards more than the effort."""

DEEPENING = ((8, 1.0), (4, 0.4), (3, 0.15), (2, 0.1), (2, 0.08))
"""How many stops, within what margin of the best, are searched one draw deep, then two, and on."""


def _search(variant: Variant, effort: int) -> Search:
    return search_for(variant, depth=effort + ENDGAME, slots=2 ** min(14 + 2 * effort, 22))


def _speed(effort: int) -> float:
    return 6e3 / 7**effort


@built_in_planner(
    version=1, speed=_speed, equipment=_search, limits={"effort": (1, len(DEEPENING))}
)
def master(view: View, search: Search, effort: int = 2) -> int:
    """Weigh `expert`'s best few runs over every way that the next `effort` draws could fall.

    It plays exactly once the stock is down to `effort` + 2 cards. Each step of effort takes
    several times as long.
    """
    return _best_move(view, search, effort)


@inlined
def _start_alike(tables: Tables, end: int) -> bool:
    """Whether the runs to all these stops start with one move, so that no search is needed."""
    alike = True
    for index in range(1, end):
        alike &= first_move(tables.stops[index]) == first_move(tables.stops[0])
    return alike


@kernel
def _best_move(view: View, search: Search, effort: int) -> int:
    tables, unseen = search.tables, view.packed_unseen
    search.deal[0] += set_columns(tables, view.packed_columns)
    if not playable(tables, view.packed_heights, view.foundation):
        return DRAW
    exact = view.stock_left <= effort + ENDGAME
    end = find_stops(tables, view.packed_heights, view.foundation, unseen, 0, not exact)
    depths = range(view.stock_left, view.stock_left + 1) if exact else range(1, effort + 1)
    for depth in depths:
        if not exact:
            width, margin = DEEPENING[depth - 1]
            end = shortlist(tables, 0, end, width, margin)
        if _start_alike(tables, end):
            break
        for index in range(end):
            heights = stop_heights(tables.stops[index])
            tables.values[index] = value_ahead(search, heights, unseen, depth, end)
    return first_move(tables.stops[best_stop(tables, 0, end)])
