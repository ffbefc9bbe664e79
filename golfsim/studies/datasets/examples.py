"""The positions that a player chooses between, with how each game ended: data for a model."""

from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from golfsim.common.errors import InputError
from golfsim.common.files import PathName, save, user_path
from golfsim.compiler.jit import kernel
from golfsim.engines.batch_engine import Positions, Table, column_names, write_position
from golfsim.engines.python_engine import Moves
from golfsim.engines.run_search import end_of, search_runs
from golfsim.engines.view import View, dealt_world
from golfsim.engines.viewing import opening_view
from golfsim.game.rules import DRAW
from golfsim.players.built_in.expert import expert
from golfsim.players.learned.player import Learned
from golfsim.players.learned.search import value_of
from golfsim.players.loading import ready_player
from golfsim.players.player import Player
from golfsim.runner.request import Asked, Deals, Request, takes_request

DEFAULT_DEALS = 1000
_DEALS_AT_ONCE = 256
_ROWS_A_MOVE = 10  # A generous guess, to refuse what could not fit.


@dataclass(frozen=True, eq=False, repr=False)
class Examples(Positions):
    """`Positions` at which a player could have stopped a run, with an entry of these for each."""

    deal: NDArray[np.int64]
    number: NDArray[np.int64]
    """That of the move, from 1, at which the player had the choice."""
    chosen: NDArray[np.bool_]
    """Whether it played this run. Only then does the game's result follow from the position."""
    strokes: NDArray[np.int64]
    expert_value: NDArray[np.float64]
    """As `golfsim.expert_value` gives it, or NaN in a game that `expert` has not learned."""

    @property
    def won(self) -> NDArray[np.bool_]:
        return self.strokes == 0

    def to_frame(self) -> pd.DataFrame:
        names = ("deal", "number", "chosen", "won", "strokes", "expert_value")
        facts = pd.DataFrame({name: getattr(self, name) for name in names})
        return facts.join(pd.DataFrame(self.table.astype(np.int16), columns=self.columns))

    def to_parquet(self, path: PathName) -> None:
        save(user_path(path), self.to_frame().to_parquet(index=False, compression="zstd"))


@takes_request
def positions(
    player: str | Player,
    deals: Deals = None,
    *,
    out: PathName | None = None,
    **asked: Unpack[Asked],
) -> Examples:
    """The end of every run open to a player, each time that it had a choice to make.

    These are what a `@batch_evaluator` is given to score. `deals` is a count (1,000 by default) or
    a list of deal numbers. `out` names a Parquet file to write them to as well.

    >>> found = positions("expert", 10, rules="wrap")
    >>> found.heights.shape == (len(found), 7), bool(found.chosen.any())
    (True, True)
    """
    request = Request.of(deals, default=DEFAULT_DEALS, **asked)
    variant, game = request.variant, request.variant.game
    if not game.stock:
        raise InputError(f"{game} has no stock, so there is no choice of where to stop a run.")
    loaded, width = ready_player(player, variant), len(column_names(game))
    request.deals.check_memory(game.most_moves * _ROWS_A_MOVE * (width + 40), "Ask for fewer.")
    judge = loaded if isinstance(loaded, Learned) else expert
    network, parts = judge.network(variant) if judge.plays(variant) else None, []
    for _, batch in request.deals.batches(_DEALS_AT_ONCE):
        block = batch.block()
        recorded = loaded.recorded_moves(variant, block)
        table, facts, values = _listed(opening_view(variant), block.ranks, recorded, network, width)
        deal, number, chosen, strokes = facts
        parts.append((table, batch.numbers()[deal], number, chosen > 0, strokes, values))
    found = Examples(game, *map(np.concatenate, zip(*parts, strict=True)))
    if out is not None:
        found.to_parquet(out)
    return found


@kernel
def _listed(
    start: View, deals: NDArray[np.int8], recorded: Moves, network: Any, width: int
) -> tuple[Table, NDArray[np.int64], NDArray[np.float64]]:
    """A choice comes with each new card, and is made when the next is seen."""
    ends, strokes = [(start, 0, 0) for _ in range(0)], np.empty(len(deals), np.int64)
    chosen = [0][:0]
    for game in range(len(deals)):
        world, first, is_new = dealt_world(start, deals[game], 0), len(ends), True
        for number, move in enumerate(recorded[game]):
            view = world.fair_view
            if move < DRAW:
                break
            if is_new:
                first = len(ends)
                runs, count = search_runs(view)
                for row in range(count if view.has_play() else 0):
                    if end_of(view, runs, row).can_draw():
                        ends.append((end_of(view, runs, row), game, number + 1))
            world = world.step(move + 0)
            is_new = move == DRAW or world.fair_view.packed_unseen != view.packed_unseen
            stop = view if move == DRAW else world.fair_view
            for index in range(first, len(ends) if is_new or stop.is_over() else 0):
                end = ends[index][0]
                if end.packed_left == stop.packed_left and end.foundation == stop.foundation:
                    chosen.append(index)
        strokes[game] = world.fair_view.cards_left
    table, facts = np.empty((len(ends), width), np.int8), np.zeros((4, len(ends)), np.int64)
    values = np.empty(len(ends))
    for index, (end, game, number) in enumerate(ends):
        write_position(end, table[index])
        facts[0, index], facts[1, index], facts[3, index] = game, number, strokes[game]
        values[index] = np.nan if network is None else value_of(network, end)
    for index in chosen:
        facts[2, index] = 1
    return table, facts, values
