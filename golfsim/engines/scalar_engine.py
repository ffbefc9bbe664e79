"""Play one game at a time with a compiled choice function."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import typeof, types
from numpy.typing import NDArray

from golfsim.deals.block import Block, Outcomes
from golfsim.engines.view import View, pack_rules
from golfsim.game.rules import (
    COLUMN_CARDS,
    COLUMN_HEIGHT,
    COLUMNS,
    DECK_SIZE,
    DRAW,
    STOCK_SIZE,
    Variant,
)
from golfsim.game.scoring import Outcome
from golfsim.kernels.interrupt import check_interrupt
from golfsim.kernels.jit import inlined, specialised

_CALL_SECONDS = 0.05
_FULL_HEIGHTS = sum(COLUMN_HEIGHT << 4 * column for column in range(COLUMNS))
_choose: Any = None  # Bound to each player's function by `specialised`.


@inlined
def _packed(cards: NDArray[np.int8], column: int) -> int:
    packed = 0
    for height in range(1, COLUMN_HEIGHT + 1):
        packed |= cards[column * COLUMN_HEIGHT + height - 1] << 4 * height
    return packed


@inlined
def _opening_view(cards: NDArray[np.int8], rules: tuple[bool, int, int], key: int) -> View:
    columns = (
        _packed(cards, 0), _packed(cards, 1), _packed(cards, 2), _packed(cards, 3),
        _packed(cards, 4), _packed(cards, 5), _packed(cards, 6),
    )  # fmt: skip
    unseen = 0
    for index in range(COLUMN_CARDS + 1, DECK_SIZE):
        unseen += 1 << 4 * cards[index]
    foundation, (must_play, up, down) = cards[COLUMN_CARDS] + 0, rules
    return View(
        foundation, COLUMN_CARDS + 0, STOCK_SIZE + 0, must_play,
        columns, _FULL_HEIGHTS + 0, unseen, up, down, key,
    )  # fmt: skip


def _play_games(
    deals: NDArray[np.int8],
    keys: NDArray[np.uint32],
    rules: tuple[bool, int, int],
    arguments: Any,
    todo: NDArray[np.int64],
    out: NDArray[np.int8],
) -> None:
    """Play games `todo[0]` to `todo[1]`, counting up `todo[0]`, so a failed game can be found."""
    while todo[0] < todo[1]:
        game = todo[0]
        cards = deals[game]
        view = _opening_view(cards, rules, keys[game] + 0)
        while view.cards_left and (view.stock_left or view.has_play()):
            move = _choose(view, *arguments)
            if move == DRAW and view.can_draw():
                view = view.after_draw(cards[DECK_SIZE - view.stock_left] + 0)
            else:
                view = view.after(move)
        out[0, game], out[1, game] = view.cards_left, view.stock_left
        todo[0] += 1


class ScalarEngine:
    """`choose(view, *arguments)`, compiled into a loop over games."""

    def __init__(self, choose: Any, arguments: tuple[Any, ...], cache_key: str | None) -> None:
        """Compile for arguments of these types, or raise whatever numba does."""
        self._kernel = specialised(_play_games, cache_key, _choose=choose)
        bytes_2d, rules = types.int8[:, ::1], typeof((False, 0, 0))
        self._kernel.compile(
            (bytes_2d, types.uint32[::1], rules, typeof(arguments), types.int64[::1], bytes_2d)
        )

    def play(
        self,
        variant: Variant,
        block: Block,
        arguments: tuple[Any, ...],
        in_python: Callable[[int], Outcome],
    ) -> Outcomes:
        """Play a block. A game in which the compiled code raises is left to `in_python`.

        That gives the true result after an overflow, and a full account of any real fault.
        """
        rules = (variant.must_play, *pack_rules(variant))
        out = np.empty((2, block.count), np.int8)
        todo, batch = np.zeros(2, np.int64), 1
        while todo[0] < block.count:
            check_interrupt()
            todo[1], started = min(todo[0] + batch, block.count), time.thread_time()
            try:
                self._kernel(block.ranks, block.keys, rules, arguments, todo, out)
            except Exception:
                out[:, todo[0]] = in_python(int(todo[0]))
                todo[0] += 1
            if time.thread_time() - started < _CALL_SECONDS:
                batch = min(4 * batch, block.count)
        return Outcomes(*out)
