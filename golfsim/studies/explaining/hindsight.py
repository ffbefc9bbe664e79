"""The move at which a player throws a winnable deal away, as judged with every card known."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from golfsim.engines.python_engine import NO_MOVE
from golfsim.game.position import Position, line_of
from golfsim.game.rules import DRAW, Variant
from golfsim.players.player import Player
from golfsim.players.winnability import verdicts_of
from golfsim.runner.request import Selection
from golfsim.solver.memory import TooHard
from golfsim.solver.solve import is_winnable

Rows: TypeAlias = list[dict[str, Any]]


def fatal_move(position: Position, moves: list[int], variant: Variant) -> int | None:
    """The number, from 1, of the move after which a winnable position no longer is."""
    if _after(position, moves, variant).cards_left == 0:
        return None

    def is_lost_after(count: int) -> bool:
        return not is_winnable(_after(position, moves[:count], variant), variant)

    # No move makes a lost position winnable, so a few calls of the solver find the place.
    return bisect_left(range(len(moves)), True, lo=1, key=is_lost_after)


def _after(position: Position, moves: list[int], variant: Variant) -> Position:
    """Where legal moves lead. `Position.after` for each would take longer than the solver does."""
    if position.game.pairs or not moves:
        return line_of(position, moves, variant)[-1]
    columns, stock = [list(column) for column in position.columns], list(position.stock)
    taken = [stock.pop(0) if move == DRAW else columns[move].pop() for move in moves]
    left = tuple(map(tuple, columns))
    return replace(position, columns=left, foundation=taken[-1], stock=tuple(stock))


def fatal_moves(
    players: Sequence[Player], variant: Variant, batch: Selection
) -> tuple[list[Rows], list[int]]:
    """The rows of each winnable deal, one for each player; and the deals too hard to solve."""
    verdicts, numbers = verdicts_of(variant, batch.block()), batch.numbers()
    found, unsolved = [], numbers[verdicts.unknown].tolist()
    if deals := numbers[verdicts.won].tolist():
        block = batch.deck.only(deals).block(1, len(deals))
        games = {player.name: player.recorded_moves(variant, block) for player in players}
        for index, deal in enumerate(deals):
            lines = {
                name: rows[index][rows[index] != NO_MOVE].tolist() for name, rows in games.items()
            }
            try:
                found.append(_rows(deal, block.position(index), lines, variant))
            except TooHard:
                unsolved.append(deal)
    return found, unsolved


def _rows(deal: int, position: Position, lines: dict[str, list[int]], variant: Variant) -> Rows:
    rows = []
    for player, moves in lines.items():
        number = fatal_move(position, moves, variant)
        draws = None if number is None else moves[: number - 1].count(DRAW)
        rows.append({"player": player, "deal": deal, "number": number, "draws": draws})
    return rows
