"""Play one game at a time with any choice function, in plain Python: the twin of every engine."""

from collections.abc import Callable, Iterator
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.common.errors import PlayerError
from golfsim.common.threads import check_interrupt
from golfsim.compiler.source import users_line
from golfsim.engines.view import View
from golfsim.engines.viewing import view_of
from golfsim.game.deals.block import Block, Outcomes
from golfsim.game.position import Position, line_of
from golfsim.game.rules import DRAW, Variant
from golfsim.game.scoring import Outcome

NO_MOVE = -2
Moves = NDArray[np.int8]
"""A row for each deal: its moves, each a place or `DRAW`, and then `NO_MOVE`."""
Choose = Callable[[View], Any]
Steps = Iterator[tuple[int, Position]]
"""Each move of a game, as it is made, and the position after it."""


class PythonEngine(NamedTuple):
    steps: Callable[[Position, Variant, int, str], Steps]  # As a player's.
    variant: Variant

    def play(self, block: Block, record: Moves | None = None) -> Outcomes:
        games = [self.outcome(block, index, record) for index in range(block.count)]
        return Outcomes(*np.array(games, np.int8).T.copy())

    def outcome(self, block: Block, index: int, record: Moves | None = None) -> Outcome:
        """Play one deal of a block: after the moves in its row of any `record`, and into it."""
        check_interrupt()
        key, where = int(block.keys[index]), f"deal {block.number(index)} (seed {block.seed})"
        given = [] if record is None else record[index, record[index] != NO_MOVE].tolist()
        start = line_of(block.position(index), given, self.variant)[-1]
        steps = list(self.steps(start, self.variant, key, where))
        if record is not None:
            record[index, len(given) : len(given) + len(steps)] = [move for move, _ in steps]
        return (steps[-1][1] if steps else start).outcome


def chosen_steps(
    name: str, choose: Choose, position: Position, variant: Variant, key: int, where: str
) -> Steps:
    """The game that a choice function plays. Errors name the player, and say `where`."""

    def failure(fault: str) -> PlayerError:
        return PlayerError(
            f"The player {name!r} {fault}.\n"
            f"That was in {where} under {variant}, at this position:\n\n{position}\n\n"
            "Mend the player and run again."
        )

    while legal := position.legal_moves(variant):
        try:
            move = choose(view_of(position, variant, key))
        except Exception as error:
            raise failure(f"raised {type(error).__name__}: {error}{users_line(error)}") from error
        if not isinstance(move, Integral) or int(move) not in legal:
            allowed = ", ".join("DRAW" if each == DRAW else str(each) for each in legal)
            hint = f"columns are 0 to {len(position.columns) - 1}; legal here: {allowed}"
            raise failure(f"made the illegal move {move!r} ({hint})")
        position = position.after_legal(int(move))
        yield int(move), position
