"""Play one game at a time with any choice function, in plain Python: the twin of every engine."""

from collections.abc import Callable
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


def play_on(
    position: Position, variant: Variant, row: Moves, rest: Callable[[Position], list[int]]
) -> Outcome:
    """Make the moves that a row already holds, and write after them the `rest` from there."""
    given = row[row != NO_MOVE].tolist()
    position = line_of(position, given, variant)[-1]
    moves = rest(position)
    row[len(given) : len(given) + len(moves)] = moves
    return line_of(position, moves, variant)[-1].outcome


class PythonEngine(NamedTuple):
    name: str  # The player's, for messages.
    choose: Callable[[View], Any]
    variant: Variant

    def play(self, block: Block) -> Outcomes:
        games = [self.outcome(block, index) for index in range(block.count)]
        return Outcomes(*np.array(games, np.int8).T.copy())

    def outcome(self, block: Block, index: int, record: Moves | None = None) -> Outcome:
        """Play one deal of a block, from and into its row of any `record`."""
        check_interrupt()
        key, where = int(block.keys[index]), f"deal {block.number(index)} (seed {block.seed})"
        start = block.position(index)
        if record is None:
            return self.game(start, key, where)[1].outcome
        return play_on(start, self.variant, record[index], lambda at: self.game(at, key, where)[0])

    def game(self, position: Position, key: int, where: str) -> tuple[list[int], Position]:
        """The moves of a game, and the position in which it ends. `where` names it in errors."""
        moves = []
        while position.legal_moves(self.variant):
            moves.append(self.move(position, key, where))
            position = position.after(moves[-1], self.variant)
        return moves, position

    def move(self, position: Position, key: int, where: str) -> int:
        try:
            move = self.choose(view_of(position, self.variant, key))
        except Exception as error:
            fault = f"raised {type(error).__name__}: {error}{users_line(error)}"
            raise self._failure(fault, position, where) from error
        legal = position.legal_moves(self.variant)
        if not isinstance(move, Integral) or int(move) not in legal:
            allowed = ", ".join("DRAW" if each == DRAW else str(each) for each in legal)
            hint = f"columns are 0 to {len(position.columns) - 1}; legal here: {allowed}"
            raise self._failure(f"made the illegal move {move!r} ({hint})", position, where)
        return int(move)

    def _failure(self, fault: str, position: Position, where: str) -> PlayerError:
        return PlayerError(
            f"The player {self.name!r} {fault}.\n"
            f"That was in {where} under {self.variant}, at this position:\n\n{position}\n\n"
            "Mend the player and run again."
        )
