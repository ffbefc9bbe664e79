"""The worth of each move, by playing it out many times on the same sampled cards."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from golfsim.common.threads import Pool
from golfsim.engines.python_engine import NO_MOVE
from golfsim.engines.view import View
from golfsim.engines.viewing import whole_moves
from golfsim.game.cards import ACE, JOKER
from golfsim.game.rules import Variant
from golfsim.players.built_in.basic import tallest
from golfsim.players.built_in.caddie import caddie
from golfsim.players.built_in.expert import expert
from golfsim.players.fair import FairPlayer
from golfsim.players.learned.player import Learned
from golfsim.players.player import Player

_SHARE = 125  # Games for a thread at a time.


def strongest(variant: Variant, named: Player | None) -> FairPlayer:
    """Of those quick enough to play thousands of games while someone waits."""
    if isinstance(named, Learned) and named.trained:
        return expert.using(named.trained)
    return next(each for each in (expert, caddie, tallest) if each.plays(variant))


def sampled_deals(view: View, count: int) -> NDArray[np.int8]:
    """Rows for `dealt_world`, with the unseen cards shuffled into the hidden places and the rest.

    The same view always gives the same rows.
    """
    game = view.packed_tables.variant.game
    row, hidden = np.zeros(game.stock_start, np.int8), []
    for place, start in enumerate(game.layout.starts):
        for depth in range(size := view.size(place)):
            row[start + size - 1 - depth] = view.card(place, depth)
            hidden += [] if view.card(place, depth) else [start + size - 1 - depth]
    unseen = [rank for rank in range(ACE, JOKER + 1) for _ in range(view.unseen(rank))]
    chance = np.random.default_rng([view.packed_unseen, view.foundation, *view.packed_sizes])
    shuffled = chance.permuted(np.tile(np.array(unseen, np.int8), (count, 1)), axis=1)
    deals = np.hstack([np.tile(row, (count, 1)), shuffled[:, len(hidden) :]])
    deals[:, hidden] = shuffled[:, : len(hidden)]
    return deals


def played_out(
    view: View, player: FairPlayer, count: int, pool: Pool, progress: Callable[[float], object]
) -> dict[tuple[int, ...], NDArray[np.int8]]:
    """For each whole move, the strokes of the games that start with it."""
    game, deals = view.packed_tables.variant.game, sampled_deals(view, count)
    play = player.engine_from(view)

    def share(move: tuple[int, ...], first: int) -> NDArray[np.int8]:
        ranks = deals[first : first + _SHARE]
        record = np.full((len(ranks), game.most_moves + 1), NO_MOVE, np.int8)
        record[:, : len(move)] = move
        return play(ranks, record).strokes

    firsts, moves = range(0, count, _SHARE), whole_moves(view)
    work = [pool.submit(share, move, first) for move in moves for first in firsts]
    for done, each in enumerate(work, start=1):
        each.result()
        progress(done / len(work))
    strokes = np.concatenate([each.result() for each in work]).reshape(len(moves), count)
    return dict(zip(moves, strokes, strict=True))
