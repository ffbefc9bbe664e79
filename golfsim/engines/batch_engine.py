"""Play many games in step, so that a function can score all their choices in one call.

Each game goes on until it has runs to choose from. If one game has three runs and the next has two,
their ends are five rows of `Positions`. The scores 1 4 2 | 7 3 then choose the second run and the
first. Only moves are kept between calls, so each call plays its games again from the deal.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from golfsim.common.threads import check_interrupt
from golfsim.compiler.jit import kernel
from golfsim.compiler.records import jitable
from golfsim.engines.python_engine import NO_MOVE, Moves, PythonEngine
from golfsim.engines.run_search import (
    CARDS_LEFT,
    Plan,
    end_of,
    longest_row,
    new_plan,
    next_planned,
    search_runs,
    start_plan,
)
from golfsim.engines.view import View, dealt_world
from golfsim.engines.viewing import opening_view
from golfsim.game.cards import ACE, JOKER
from golfsim.game.deals.block import Block, Deals, Outcomes
from golfsim.game.games import Game
from golfsim.game.rules import DRAW

Table = NDArray[np.int8]
_TALON_DEPTHS = 4  # In a game of pairs, the cards shown of the waste and of the stock.


def column_names(game: Game) -> list[str]:
    places, ranks = range(1, game.places + 1), range(ACE, JOKER + 1)
    depths = range(max(*game.layout.sizes, _TALON_DEPTHS if game.pairs else 1))
    return [
        *("foundation", "cards_left", "stock_left"),
        *(f"{name}_{rank}" for name in ("in_columns", "unseen") for rank in ranks),
        *(f"{name}_{place}" for name in ("height", "exposed") for place in places),
        *(f"card_{place}_{depth}" for place in places for depth in depths),
    ]


@cache
def _span(game: Game, prefix: str) -> slice:
    found = [index for index, name in enumerate(column_names(game)) if name.startswith(prefix)]
    return slice(found[0], found[-1] + 1)


@jitable
def write_position(view: View, row: Table) -> None:
    """Fill a row in the order of `column_names`."""
    row[0], row[1], row[2] = view.foundation, view.cards_left, view.stock_left
    for rank in range(ACE, JOKER + 1):
        row[2 + rank], row[2 + JOKER + rank] = view.in_columns(rank), view.unseen(rank)
    first, places = 3 + 2 * JOKER, view.places
    depths = (len(row) - first) // places - 2
    for place in range(places):
        row[first + place], row[first + places + place] = view.height(place), view.exposed(place)
        for depth in range(depths):
            row[first + 2 * places + place * depths + depth] = view.card(place, depth)


@dataclass(frozen=True, eq=False)
class Positions:
    """Positions as a person sees them, a row each. Every name means what it does in a `View`.

    `numpy.asarray(positions)` is all of it as one matrix of floats, with the `columns`.
    """

    game: Game
    table: Table

    @classmethod
    def of(cls, views: Sequence[View]) -> Self:
        game = views[0].packed_tables.variant.game
        table = np.empty((len(views), _span(game, "").stop), np.int8)
        for view, row in zip(views, table, strict=True):
            write_position(view, row)
        return cls(game, table)

    def __len__(self) -> int:
        return len(self.table)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return self.table.astype(dtype or np.float32)

    def __repr__(self) -> str:
        return f"<{len(self):,} positions of {self.game}>"

    @property
    def columns(self) -> list[str]:
        return column_names(self.game)

    @property
    def foundation(self) -> NDArray[np.int32]:
        return self._part("foundation")[:, 0]

    @property
    def cards_left(self) -> NDArray[np.int32]:
        return self._part("cards_left")[:, 0]

    @property
    def stock_left(self) -> NDArray[np.int32]:
        return self._part("stock_left")[:, 0]

    @property
    def in_columns(self) -> NDArray[np.int32]:
        """By position and rank, from 0, which is no card, to the joker."""
        return np.pad(self._part("in_columns_"), ((0, 0), (1, 0)))

    @property
    def unseen(self) -> NDArray[np.int32]:
        """The same."""
        return np.pad(self._part("unseen_"), ((0, 0), (1, 0)))

    @property
    def heights(self) -> NDArray[np.int32]:
        """By position and place."""
        return self._part("height_")

    @property
    def exposed(self) -> NDArray[np.int32]:
        """The same."""
        return self._part("exposed_")

    @property
    def cards(self) -> NDArray[np.int32]:
        """By position, place and depth."""
        return self._part("card_").reshape(len(self), self.game.places, -1)

    def _part(self, prefix: str) -> NDArray[np.int32]:
        """Wide enough that a player's arithmetic does not overflow."""
        return self.table[:, _span(self.game, prefix)].astype(np.int32)


BATCH = 2**13
"""About how many positions are scored at a time."""

States = NDArray[np.int64]
_ASKING, _OVER, _IN_PYTHON = -1, -2, -3  # A game's state, unless it is the row of its chosen run.


@kernel
def _advance(
    start: View, deals: Deals, record: Moves, states: States, plan: Plan, out: Table, width: int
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
                row = longest_row(runs, count) if states[game] == _ASKING else states[game]
                if states[game] == _ASKING and runs[row, CARDS_LEFT]:
                    asked = len(ends)
                    for each in range(count):
                        if end_of(view, runs, each).can_draw():
                            ends.append((end_of(view, runs, each), game, each))
                    if len(ends) > asked:
                        break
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


def play_in_step(
    python: PythonEngine, score: Callable[..., Any], block: Block, record: Moves | None = None
) -> Outcomes:
    """A game with too many runs to list, or one that `score` fails on, is left to `python`."""
    game, start = python.variant.game, opening_view(python.variant)
    moves = np.full((block.count, game.most_moves), NO_MOVE, np.int8) if record is None else record
    out, states = np.empty((2, block.count), np.int8), np.full(block.count, _ASKING)
    plan, width = new_plan(game), len(column_names(game))
    while (states >= _ASKING).any():
        check_interrupt()
        table, (games, rows) = _advance(start, block.ranks, moves, states, plan, out, width)
        if len(table):
            positions = Positions(game, table)
            try:
                scores = score(positions)
            except Exception:
                states[games] = _IN_PYTHON
                continue
            # The last of each game is its best: then the longest, then the leftmost.
            order = np.lexsort((-rows, -positions.cards_left, scores, games))
            best = order[np.flatnonzero(np.diff(games, append=-1))]
            states[games[best]] = rows[best]
    for index in np.flatnonzero(states == _IN_PYTHON).tolist():
        out[:, index] = python.outcome(block, index, record)
    return Outcomes(*out)
