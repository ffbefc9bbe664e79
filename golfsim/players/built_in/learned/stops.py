"""The run search: every layout at which a run from the foundation can stop, and its worth."""

from golfsim.game.rules import COLUMNS, DRAW
from golfsim.kernels.jit import inlined, kernel
from golfsim.players.built_in.learned.network import (
    STROKE_COST,
    advance_sums,
    entry,
    final_value,
    forecast,
    rank_counts,
    start_sums,
    total,
)
from golfsim.players.built_in.learned.tables import HEIGHTS, Tables

_HEIGHT_BITS = 4 * COLUMNS
_HEIGHTS, _COUNTS, _TAKEN, _UNTRIED = range(4)
_STOPPED = 1  # In `seen`, beside the bits of the ranks.


@inlined
def stop_heights(stop: int) -> int:
    return stop & (1 << _HEIGHT_BITS) - 1


@inlined
def first_move(stop: int) -> int:
    """The move that starts the run to a stop: `DRAW` if the run has no plays."""
    return (stop >> _HEIGHT_BITS) + DRAW


@inlined
def playable(tables: Tables, heights: int, foundation: int) -> int:
    """A bit for each column that can be played."""
    fitting = (1 << entry(tables.up, foundation) | 1 << entry(tables.down, foundation)) & ~1
    columns = 0
    for column in range(COLUMNS):
        exposed = entry(tables.columns[column], entry(heights, column))
        columns |= (fitting >> exposed & 1) << column
    return columns


@inlined
def _lowest(columns: int) -> tuple[int, int]:
    """The leftmost of a set of columns, and its place value in a layout's number."""
    column, stride = 0, 1
    while not columns >> column & 1:
        column, stride = column + 1, stride * HEIGHTS
    return column, stride


@kernel
def find_stops(
    tables: Tables, heights: int, foundation: int, unseen: int, start: int, estimate: bool
) -> int:
    """List the stops in `tables.stops` from `start`, depth first from the left; return the end.

    A stop that ends the game gets its exact value. The others get the network's, if `estimate`.
    """
    path, seen = tables.path, tables.seen
    estimate = estimate and unseen != 0
    may_decline = unseen != 0 and not tables.must_play
    counts = rank_counts(tables.columns, heights) if estimate else 0
    if estimate:
        start_sums(tables, heights, counts, unseen)
    search = (seen[0] >> 16) + 1 << 16
    seen[0] = search
    end, plays, taken, move = start, 0, 0, DRAW
    while True:
        untried = playable(tables, heights, foundation)
        if (may_decline or not untried) and not seen[taken] & _STOPPED:
            seen[taken] |= _STOPPED
            tables.stops[end] = heights | move - DRAW << _HEIGHT_BITS
            if estimate and heights:
                chance, strokes = forecast(tables, plays, counts, unseen)
                tables.values[end] = chance - STROKE_COST * max(strokes, 0.0)
            else:
                tables.values[end] = final_value(total(heights))
            end += 1
        path[plays, _HEIGHTS], path[plays, _COUNTS] = heights, counts
        path[plays, _TAKEN], path[plays, _UNTRIED] = taken, untried

        while True:  # Find a play that leads somewhere new, backing up as far as need be.
            while not path[plays, _UNTRIED]:
                if not plays:
                    return end
                plays -= 1
            column, stride = _lowest(path[plays, _UNTRIED])
            path[plays, _UNTRIED] ^= 1 << column
            heights, taken = path[plays, _HEIGHTS], path[plays, _TAKEN] + stride
            foundation = entry(tables.columns[column], entry(heights, column))
            marks = max(seen[taken], search)
            if not marks >> foundation & 1:
                seen[taken] = marks | 1 << foundation
                break

        if estimate:
            counts = path[plays, _COUNTS]
            advance_sums(tables, plays, column, entry(heights, column), counts, unseen)
            counts -= 1 << 4 * foundation
        move = move if plays else column
        heights, plays = heights - (1 << 4 * column), plays + 1


@inlined
def best_stop(tables: Tables, start: int, end: int) -> int:
    """The index of the stop that is worth most. Ties go to the lowest packed heights."""
    best, stops, values = start, tables.stops, tables.values
    for index in range(start + 1, end):
        lower = stop_heights(stops[index]) < stop_heights(stops[best])
        if values[index] > values[best] or (values[index] == values[best] and lower):
            best = index
    return best
