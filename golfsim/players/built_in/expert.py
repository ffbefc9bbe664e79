"""`expert`: search every run, and stop where the learned evaluation likes the position best."""

from golfsim.engines.view import View
from golfsim.game.rules import DRAW
from golfsim.kernels.jit import kernel
from golfsim.players.built_in.learned.network import entry, set_columns
from golfsim.players.built_in.learned.stops import (
    best_stop,
    find_stops,
    first_move,
    playable,
    stop_heights,
)
from golfsim.players.built_in.learned.tables import Tables, tables_for
from golfsim.players.planner import built_in_planner


@built_in_planner(version=1, speed=1e4, equipment=tables_for)
def expert(view: View, tables: Tables) -> int:
    """Try every run from the foundation, and play the one whose end a learned evaluation prefers.

    It plays to win, and for few strokes once a win is out of reach. Under `--draw any` it may
    stop a run early, or never start it.
    """
    return _best_move(view, tables)


@kernel
def _best_move(view: View, tables: Tables) -> int:
    heights, foundation, unseen = view.packed_heights, view.foundation, view.packed_unseen
    plan = tables.plan
    if set_columns(tables, view.packed_columns):
        plan[:] = 0
    if not playable(tables, heights, foundation):
        return DRAW
    # The best stop of a run is still the best partway along it, so it need not be judged again.
    on_plan = (plan[0], plan[1], plan[2]) == (heights, foundation, unseen)
    end = find_stops(tables, heights, foundation, unseen, 0, not on_plan)
    index = 0 if on_plan else best_stop(tables, 0, end)
    while on_plan and stop_heights(tables.stops[index]) != plan[3]:
        index += 1
    move = first_move(tables.stops[index])
    if move != DRAW:
        plan[0] = heights - (1 << 4 * move)
        plan[1] = entry(tables.columns[move], entry(heights, move))
        plan[2], plan[3] = unseen, stop_heights(tables.stops[index])
    return move
