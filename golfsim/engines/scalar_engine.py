"""Play one game at a time with a compiled choice function."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import typeof, types
from numpy.typing import NDArray

from golfsim.deals.block import Block, Outcomes
from golfsim.engines.python_engine import NO_MOVE, Moves
from golfsim.engines.shape import pack_rules
from golfsim.engines.view import View, exposed_ranks, view_of
from golfsim.game.games import Game
from golfsim.game.position import Position
from golfsim.game.rules import DRAW, Variant
from golfsim.game.scoring import Outcome
from golfsim.kernels.interrupt import check_interrupt
from golfsim.kernels.jit import specialised
from golfsim.kernels.nibbles import entry, holding, nibble, with_entry
from golfsim.kernels.records import portable
from golfsim.kernels.support import unrolling_loops

_CALL_SECONDS = 0.05
_UNRECORDED = np.empty((0, 0), np.int8)

# `specialised` binds these to each player's function, and to constants of the game.
_choose: Any = None
_OPENING: Any = None  # The view of some deal. Only what all deals share is read.
_FOUNDATION: Any = None  # Indexes into a deal.
_STOCK_END: Any = None
_PACK_END: Any = None


@portable
def _looked_at(view: View, cards: NDArray[np.int8], next_draw: int, pack_end: int) -> View:
    """A view with what can be seen of a deal filled in, for its sizes and its stock."""
    shape, sizes, columns = view.packed_shape, view.packed_sizes, view.packed_columns
    start, in_columns, unseen, held = 0, 0, 0, ~holding(sizes, 0, 0)
    for place in range(len(columns)):
        size, column = nibble(sizes, place), 0
        is_free = len(shape.above) == 0 or entry(shape.above, place) & held == 0
        for index in range(size):
            rank = cards[start + index]
            if shape.face_down and not (is_free and index == size - 1):
                unseen += 1 << 4 * rank
            else:
                in_columns += 1 << 4 * rank
                column |= rank << 4 * index + 4
        columns = with_entry(columns, place, column)
        start += nibble(shape.dealt, place)
    for index in range(next_draw, pack_end):
        unseen += 1 << 4 * cards[index]
    return View(
        view.foundation, view.cards_left, view.stock_left, view.must_play,
        columns, sizes, exposed_ranks(columns, sizes, shape), in_columns, unseen,
        view.packed_up, view.packed_down, view.packed_key, shape,
    )  # fmt: skip


@portable
def _before_dealing(like: View, foundation: int, rules: tuple[bool, int, int], key: int) -> View:
    must_play, up, down = rules
    return View(
        foundation, like.cards_left, like.stock_left, must_play,
        like.packed_columns, like.packed_sizes, like.packed_exposed, like.packed_in_columns,
        like.packed_unseen, up, down, key, like.packed_shape,
    )  # fmt: skip


def _play_games(
    deals: NDArray[np.int8],
    keys: NDArray[np.uint32],
    rules: tuple[bool, int, int],
    arguments: Any,
    todo: NDArray[np.int64],
    out: NDArray[np.int8],
    record: Moves,
) -> None:
    """Play games `todo[0]` to `todo[1]`, counting up `todo[0]`, so a failed game can be found."""
    shape, is_recorded = _OPENING.packed_shape, len(record) > 0
    while todo[0] < todo[1]:
        game, number = todo[0], 0
        cards = deals[game]
        foundation = 0 if shape.starts_empty else cards[_FOUNDATION] + 0
        view = _before_dealing(_OPENING, foundation, rules, keys[game] + 0)
        view = _looked_at(view, cards, _STOCK_END - view.stock_left, _PACK_END)
        while view.cards_left and (view.stock_left or view.has_play()):
            is_given = is_recorded and record[game, number] != NO_MOVE
            move = record[game, number] + 0 if is_given else _choose(view, *arguments)
            if move == DRAW and view.can_draw():
                view = view.after_draw(cards[_STOCK_END - view.stock_left] + 0)
            else:
                view = view.after(move)
                if shape.face_down:
                    view = _looked_at(view, cards, _STOCK_END - view.stock_left, _PACK_END)
            if is_recorded:
                record[game, number] = move
                number += 1
        out[0, game], out[1, game] = view.cards_left, view.stock_left
        todo[0] += 1


class ScalarEngine:
    """`choose(view, *arguments)`, compiled into a loop over deals of one game."""

    def __init__(
        self, choose: Any, arguments: tuple[Any, ...], game: Game, cache_key: str | None
    ) -> None:
        """Compile for arguments of these types, or raise whatever numba does.

        `cache_key` must identify the code of `choose`, and the game.
        """
        self._game = game
        self._kernel = specialised(
            _play_games,
            cache_key,
            _choose=choose,
            _OPENING=view_of(Position.from_deal(game.pack, game), Variant(game=game)),
            _FOUNDATION=game.layout.cards,
            _STOCK_END=game.dealt,
            _PACK_END=len(game.pack),
        )
        table, keys, todo = types.int8[:, ::1], types.uint32[::1], types.int64[::1]
        rules = typeof((False, 0, 0))
        with unrolling_loops():
            self._kernel.compile((table, keys, rules, typeof(arguments), todo, table, table))

    def play(
        self,
        variant: Variant,
        block: Block,
        arguments: tuple[Any, ...],
        in_python: Callable[[int], Outcome],
        record: Moves | None = None,
    ) -> Outcomes:
        """Play a block. A game in which the compiled code raises is left to `in_python`.

        That gives the true result after an overflow, and a full account of any real fault.
        Each game starts with the moves in its row of `record`, and the rest are written there.
        """
        if block.game != self._game:  # The kernel would read past the end of each deal.
            raise ValueError(f"an engine for {self._game} was given deals of {block.game}")
        rules = (variant.must_play, *pack_rules(variant))
        record = _UNRECORDED if record is None else record
        out = np.empty((2, block.count), np.int8)
        todo, batch = np.zeros(2, np.int64), 1
        while todo[0] < block.count:
            check_interrupt()
            todo[1], started = min(todo[0] + batch, block.count), time.thread_time()
            try:
                self._kernel(block.ranks, block.keys, rules, arguments, todo, out, record)
            except Exception:
                out[:, todo[0]] = in_python(int(todo[0]))
                todo[0] += 1
            if time.thread_time() - started < _CALL_SECONDS:
                batch = min(4 * batch, block.count)
        return Outcomes(*out)
