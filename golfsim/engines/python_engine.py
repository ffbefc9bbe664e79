"""Play one game at a time with any choice function, in plain Python: the twin of every engine."""

from collections.abc import Callable
from numbers import Integral
from typing import Any

from golfsim.engines.view import View, view_of
from golfsim.game.position import Position
from golfsim.game.rules import DRAW, Variant


class BadMove(Exception):
    """A choice function failed at `position`. If it raised, that is this error's `__cause__`."""

    def __init__(self, problem: str, position: Position) -> None:
        super().__init__(problem)
        self.position = position


def allowed_moves(position: Position, variant: Variant) -> str:
    names = ("DRAW" if move == DRAW else str(move) for move in position.legal_moves(variant))
    return ", ".join(names)


def play_game(
    choose: Callable[[View], Any], position: Position, variant: Variant, key: int = 0
) -> tuple[list[int], Position]:
    """The moves of a game, and the position in which it ends."""
    moves = []
    while legal := position.legal_moves(variant):
        try:
            move = choose(view_of(position, variant, key))
        except Exception as error:
            raise BadMove(f"raised {type(error).__name__}: {error}", position) from error
        if not isinstance(move, Integral) or int(move) not in legal:
            allowed = allowed_moves(position, variant)
            problem = f"made the illegal move {move!r} (columns are 0 to 6; legal here: {allowed})"
            raise BadMove(problem, position)
        moves.append(int(move))
        position = position.after(int(move), variant)
    return moves, position
