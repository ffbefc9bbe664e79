"""Play many games in step, so that a function can score all their choices in one call."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.common.threads import check_interrupt
from golfsim.compiler.jit import kernel
from golfsim.engines.positions import Positions, Table, column_names, write_position
from golfsim.engines.python_engine import NO_MOVE, Moves
from golfsim.engines.run_search import (
    CARDS_LEFT,
    end_of,
    longest_row,
    new_plan,
    next_planned,
    search_runs,
    start_plan,
)
from golfsim.engines.view import View
from golfsim.engines.viewing import opening_view
from golfsim.engines.world import dealt_world
from golfsim.game.deals.block import Block, Outcomes
from golfsim.game.rules import DRAW, Variant
from golfsim.game.scoring import Outcome

BATCH = 2**13
"""About how many positions are scored at a time."""

_GAMES = 1024  # In step.
_ASKING, _OVER, _IN_PYTHON = -1, -2, -3  # A game's state, unless it is the row of its chosen run.


@kernel
def _advance(
    start: View,
    deals: NDArray[np.int8],
    record: Moves,
    states: NDArray[np.int64],
    plan: NDArray[np.int64],
    out: NDArray[np.int8],
    width: int,
) -> tuple[Table, NDArray[np.int64]]:
    """Play each game on to its next choice. Gives the ends of its runs, with their game and row."""
    ends = [(start, 0, 0) for _ in range(0)]
    for game in range(len(deals)):
        if states[game] < _ASKING or len(ends) >= BATCH:
            continue
        world, made = dealt_world(start, deals[game], 0), 0
        while not world.fair_view.is_over():
            view, move = world.fair_view, record[game, made] + 0
            if move == NO_MOVE:
                move = next_planned(plan, view)
            if move == NO_MOVE and not view.has_play():
                move = DRAW
            elif move == NO_MOVE:
                runs, count = search_runs(view)
                if not count:
                    states[game] = _IN_PYTHON
                    break
                is_settled, asked = True, len(ends)
                for row in range(count if runs[longest_row(runs, count), CARDS_LEFT] else 0):
                    if end_of(view, runs, row).can_draw():
                        is_settled = False
                        if states[game] == _ASKING:
                            ends.append((end_of(view, runs, row), game, row))
                if len(ends) > asked:
                    break
                row = longest_row(runs, count) if is_settled else states[game]
                move, states[game] = start_plan(plan, view, runs, row), _ASKING
            world, record[game, made], made = world.step(move), move, made + 1
        if world.fair_view.is_over():
            states[game] = _OVER
            out[0, game], out[1, game] = world.outcome()
    table, owners = np.empty((len(ends), width), np.int8), np.empty((2, len(ends)), np.int64)
    for index, (end, game, row) in enumerate(ends):
        write_position(end, table[index])
        owners[0, index], owners[1, index] = game, row
    return table, owners


class BatchEngine:
    """Plays as an evaluator does, with `score(positions)`. It is called as a `ScalarEngine` is."""

    def play(
        self,
        variant: Variant,
        block: Block,
        arguments: tuple[Callable[[Positions], NDArray[Any]]],
        in_python: Callable[[int], Outcome],
        record: Moves | None = None,
    ) -> Outcomes:
        """A game with too many runs to list, or one that `score` fails on, goes to `in_python`."""
        game, start, (score,) = variant.game, opening_view(variant), arguments
        out, states = np.empty((2, block.count), np.int8), np.full(block.count, _ASKING)
        plan, width = new_plan(game), len(column_names(game))
        for first in range(0, block.count, _GAMES):
            some = slice(first, first + _GAMES)
            deals, ended = block.ranks[some], np.empty((2, len(states[some])), np.int8)
            moves = np.full((len(deals), game.most_moves), NO_MOVE, np.int8)
            moves = moves if record is None else record[some]
            while (states[some] >= _ASKING).any():
                check_interrupt()
                table, (games, rows) = _advance(
                    start, deals, moves, states[some], plan, ended, width
                )
                if len(table):
                    positions = Positions(game, table)
                    try:
                        scores = score(positions)
                    except Exception:
                        states[first + games] = _IN_PYTHON
                        continue
                    # The last of each game is its best: then the longest, then the leftmost.
                    order = np.lexsort((-rows, -positions.cards_left, scores, games))
                    best = order[np.flatnonzero(np.diff(games, append=-1))]
                    states[first + games[best]] = rows[best]
            out[:, some] = ended
        for index in np.flatnonzero(states == _IN_PYTHON).tolist():
            out[:, index] = in_python(index)
        return Outcomes(*out)
