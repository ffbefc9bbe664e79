"""Play one game at a time with any choice function, in plain Python: the twin of every engine."""

from collections.abc import Callable
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from golfsim.deals.block import Block, Outcomes
from golfsim.engines.view import View, view_of
from golfsim.errors import PlayerError
from golfsim.game.position import Position
from golfsim.game.rules import DRAW, Variant
from golfsim.game.scoring import Outcome
from golfsim.kernels.interrupt import check_interrupt
from golfsim.plugins.tracebacks import users_line


class PythonEngine(NamedTuple):
    name: str  # The player's, for messages.
    choose: Callable[[View], Any]
    variant: Variant

    def play(self, block: Block) -> Outcomes:
        games = [self.outcome(block, index) for index in range(block.count)]
        return Outcomes(*np.array(games, np.int8).T.copy())

    def outcome(self, block: Block, index: int) -> Outcome:
        check_interrupt()
        key, where = int(block.keys[index]), f"deal {block.first + index} (seed {block.seed})"
        return self.game(block.position(index), key, where)[1].outcome

    def game(self, position: Position, key: int, where: str) -> tuple[list[int], Position]:
        """The moves of a game, and the position in which it ends. `where` names it in errors."""
        moves = []
        while legal := position.legal_moves(self.variant):
            try:
                move = self.choose(view_of(position, self.variant, key))
            except Exception as error:
                fault = f"raised {type(error).__name__}: {error}{users_line(error)}"
                raise self._failure(fault, position, where) from error
            if not isinstance(move, Integral) or int(move) not in legal:
                allowed = ", ".join("DRAW" if each == DRAW else str(each) for each in legal)
                hint = f"columns are 0 to 6; legal here: {allowed}"
                raise self._failure(f"made the illegal move {move!r} ({hint})", position, where)
            moves.append(int(move))
            position = position.after(int(move), self.variant)
        return moves, position

    def _failure(self, fault: str, position: Position, where: str) -> PlayerError:
        return PlayerError(
            f"The player {self.name!r} {fault}.\n"
            f"That was in {where} under {self.variant}, at this position:\n\n{position}\n\n"
            "Mend the player and run again."
        )
