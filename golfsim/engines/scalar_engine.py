"""Play one game at a time with a compiled choice function.

A game's row of moves is both read and written. From the row 2, DRAW, NO_MOVE, ..., it plays column
2 and draws, and then asks the player, whose moves fill the rest.
"""

import time
from typing import Any, NamedTuple, Self

import numpy as np
from numba import typeof, types
from numpy.typing import NDArray

from golfsim.common.threads import check_interrupt
from golfsim.compiler.jit import specialised
from golfsim.compiler.numba_internals import unrolling_loops
from golfsim.compiler.records import borrowed
from golfsim.engines.python_engine import NO_MOVE, Moves, PythonEngine
from golfsim.engines.view import View, dealt_world
from golfsim.engines.viewing import opening_view
from golfsim.game.deals.block import Block, Deals, Outcomes
from golfsim.game.rules import Variant

Arguments = tuple[Any, ...]
_CALL_SECONDS = 0.05
_UNRECORDED = np.empty((0, 0), np.int8)

_choose: Any = None  # `specialised` makes this the player's function.


def _play_games(
    start: View,
    deals: Deals,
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


class ScalarEngine(NamedTuple):
    """`choose(view, *arguments)`, compiled into a loop over deals of games of one shape."""

    kernel: Any
    scorer: Any = None  # A kernel that this one calls, and so must keep alive,
    address: tuple[int, ...] = ()  # and where it is, as a last argument.

    @classmethod
    def of(cls, choose: Any, arguments: Arguments, variant: Variant, key: str | None) -> Self:
        """Compile for arguments of these types, or raise whatever numba does.

        It is cached under any `key`, which must identify the code of `choose`.
        """
        kernel = specialised(_play_games, key, _choose=choose)
        table, keys, todo = types.int8[:, ::1], types.uint32[::1], types.int64[::1]
        start = typeof(opening_view(variant))
        with unrolling_loops():
            kernel.compile((start, table, keys, typeof(arguments), todo, table, table))
        kernel.disable_compile()
        return cls(kernel)

    def play(
        self, python: PythonEngine, arguments: Arguments, block: Block, record: Moves | None
    ) -> Outcomes:
        """Play a block. A game in which the compiled code raises is left to `python`.

        That gives the true result after an overflow, and a full account of any real fault.
        """
        if block.game != python.variant.game:  # The kernel would read past the end of each deal.
            raise ValueError(f"an engine for {python.variant.game} was given deals of {block.game}")
        start, arguments = opening_view(python.variant), arguments + self.address
        moves = _UNRECORDED if record is None else record
        out = np.empty((2, block.count), np.int8)
        todo, batch = np.zeros(2, np.int64), 1
        while todo[0] < block.count:
            check_interrupt()
            todo[1], started = min(todo[0] + batch, block.count), time.thread_time()
            try:
                self.kernel(start, block.ranks, block.keys, arguments, todo, out, moves)
            except Exception:
                out[:, todo[0]] = python.outcome(block, int(todo[0]), record)
                todo[0] += 1
            if (seconds := time.thread_time() - started) < _CALL_SECONDS:
                # Each call costs half a millisecond, so quick games go many more at once.
                batch = min(batch * (32 if seconds < _CALL_SECONDS / 32 else 4), block.count)
        return Outcomes(*out)

    def finish(self, start: View, deals: Deals, arguments: Arguments, record: Moves) -> Outcomes:
        """Play a few games from a view, in rows of `dealt_world`, after the moves of `record`."""
        check_interrupt()
        keys, out = np.arange(len(deals), dtype=np.uint32), np.empty((2, len(deals)), np.int8)
        todo = np.array([0, len(deals)])
        self.kernel(start, deals, keys, arguments + self.address, todo, out, record)
        return Outcomes(*out)
