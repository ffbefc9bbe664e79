"""Perfect scores of many deals of Golf's shape, without their lines."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.common.threads import check_interrupt
from golfsim.game.cards import ACE, KING, RANKS
from golfsim.game.games import Game
from golfsim.game.layout import Layout
from golfsim.game.rules import Variant
from golfsim.solver.golf_sweeps.layers import COLUMN_HEIGHT, COLUMNS, STOCK_SIZE, new_layers
from golfsim.solver.golf_sweeps.sweep_any import room_for, sweep_any
from golfsim.solver.golf_sweeps.sweep_stuck import sweep_stuck
from golfsim.solver.matching import new_matching, wild_ranks

_DEALS_A_CALL = 256


def serves(variant: Variant) -> bool:
    """Golf's columns and stock, face up or down, where a card goes only on its neighbours."""
    game = variant.game
    layout = replace(Layout.columns(COLUMNS, COLUMN_HEIGHT), face_down=game.layout.face_down)
    shaped = Game(game.name, layout, STOCK_SIZE, game.decks, foundation=game.foundation)
    return game == shaped and not wild_ranks(variant.accepts)


def golf_scores(
    deals: NDArray[np.int8],
    variant: Variant,
    wins_only: bool = False,
    widths: tuple[int, ...] | None = None,
) -> NDArray[np.int64]:
    """Each row of ranks' best traditional score; with `wins_only`, 1 for a loss, else less.

    `widths` are those of the narrow sweeps. They change only the time taken.
    """
    if widths is None:
        widths = _best_widths(variant, wins_only)
    accepts, scores = np.array(variant.accepts, np.int64), np.empty(len(deals), np.int64)
    layers = new_layers(accepts, np.uint32 if variant.must_play else np.uint8)
    matching = new_matching(accepts)
    sweep: Any = sweep_stuck if variant.must_play else sweep_any
    room = np.zeros(RANKS + 1, np.int64) if variant.must_play else room_for(widths)
    for first in range(0, len(deals), _DEALS_A_CALL):
        check_interrupt()
        some = slice(first, first + _DEALS_A_CALL)
        sweep(layers, matching, deals[some], accepts, wins_only, scores[some], room)
    return scores


def _best_widths(variant: Variant, wins_only: bool) -> tuple[int, ...]:
    """A second try for a win pays only under `wrap`, where nearly every deal has one."""
    if not wins_only:
        return (176,)
    return (40, 320) if variant.accepts[KING] >> ACE & 1 else (80,)
