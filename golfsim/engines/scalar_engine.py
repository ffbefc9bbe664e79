"""Play one game at a time with a compiled choice function.

A game's row of moves is both read and written. From the row 2, DRAW, NO_MOVE, ..., it plays column
2 and draws, and then asks the player, whose moves fill the rest.
"""

import time
from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np
from numba import typeof, types
from numpy.typing import NDArray

from golfsim.common.threads import check_interrupt
from golfsim.compiler.jit import specialised
from golfsim.compiler.numba_internals import unrolling_loops
from golfsim.compiler.records import borrowed
from golfsim.engines.python_engine import NO_MOVE, Moves
from golfsim.engines.view import View, dealt_world
from golfsim.engines.viewing import opening_view
from golfsim.game.deals.block import Block, Outcomes
from golfsim.game.rules import Variant
from golfsim.game.scoring import Outcome

_CALL_SECONDS = 0.05
_UNRECORDED = np.empty((0, 0), np.int8)

_choose: Any = None  # `specialised` makes this the player's function.


def _play_games(
    start: View,
    deals: NDArray[np.int8],
    keys: NDArray[np.uint32],
    arguments: Any,
    todo: NDArray[np.int64],
    out: NDArray[np.int8],
    record: Moves,
) -> None:
    """Play games `todo[0]` to `todo[1]`, counting up `todo[0]`, so a failed game can be found."""
    deals, arguments = borrowed((deals, arguments))
    is_recorded = len(record) > 0
    while todo[0] < todo[1]:
        game, number = todo[0], 0
        world = dealt_world(start, deals[game], keys[game] + 0)
        while not world.fair_view.is_over():
            is_given = is_recorded and record[game, number] != NO_MOVE
            move = record[game, number] + 0 if is_given else _choose(world.fair_view, *arguments)
            world = world.step(move)
            if is_recorded:
                record[game, number] = move
                number += 1
        out[0, game], out[1, game] = world.outcome()
        todo[0] += 1


class ScalarEngine:
    """`choose(view, *arguments)`, compiled into a loop over deals of games of one shape."""

    _callee: Any = None
    _last: tuple[int, ...] = ()

    def __init__(
        self, choose: Any, arguments: tuple[Any, ...], variant: Variant, cache_key: str | None
    ) -> None:
        """Compile for arguments of these types, or raise whatever numba does.

        `cache_key` must identify the code of `choose`.
        """
        self._kernel = specialised(_play_games, cache_key, _choose=choose)
        table, keys, todo = types.int8[:, ::1], types.uint32[::1], types.int64[::1]
        start = typeof(opening_view(variant))
        with unrolling_loops():
            self._kernel.compile((start, table, keys, typeof(arguments), todo, table, table))
        self._kernel.disable_compile()

    def calling(self, callee: Any, address: int) -> "ScalarEngine":
        """The engine whose last argument is the address of another kernel, which it keeps alive."""
        engine = copy(self)
        engine._callee, engine._last = callee, (address,)
        return engine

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
        if block.game != variant.game:  # The kernel would read past the end of each deal.
            raise ValueError(f"an engine for {variant.game} was given deals of {block.game}")
        start, arguments = opening_view(variant), arguments + self._last
        record = _UNRECORDED if record is None else record
        out = np.empty((2, block.count), np.int8)
        todo, batch = np.zeros(2, np.int64), 1
        while todo[0] < block.count:
            check_interrupt()
            todo[1], started = min(todo[0] + batch, block.count), time.thread_time()
            try:
                self._kernel(start, block.ranks, block.keys, arguments, todo, out, record)
            except Exception:
                out[:, todo[0]] = in_python(int(todo[0]))
                todo[0] += 1
            if (seconds := time.thread_time() - started) < _CALL_SECONDS:
                # Each call costs half a millisecond, so quick games go many more at once.
                batch = min(batch * (32 if seconds < _CALL_SECONDS / 32 else 4), block.count)
        return Outcomes(*out)

    def finish(
        self, start: View, deals: NDArray[np.int8], arguments: tuple[Any, ...], record: Moves
    ) -> Outcomes:
        """Play a few games from a view, in rows of `dealt_world`, after the moves of `record`."""
        check_interrupt()
        keys, out = np.arange(len(deals), dtype=np.uint32), np.empty((2, len(deals)), np.int8)
        todo = np.array([0, len(deals)])
        self._kernel(start, deals, keys, arguments + self._last, todo, out, record)
        return Outcomes(*out)
