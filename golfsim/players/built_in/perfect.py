"""The clairvoyant optimum, as two players: one for the best score, and one for win or loss."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.common.text import listed
from golfsim.game.deals.block import Block, Outcomes, Wins
from golfsim.game.games import GOLF, Game
from golfsim.game.position import Position
from golfsim.game.rules import Variant
from golfsim.game.scoring import Kind
from golfsim.players.player import Engine, Player
from golfsim.solver.golf_sweeps import serves
from golfsim.solver.memory import SETTING, TooHard, memory_limit
from golfsim.solver.solve import is_winnable, perfect_scores, solve


class Perfect(Player):
    """Sees every card, and takes the fewest strokes, then keeps the most stock."""

    clairvoyant = True
    name = "perfect"
    identity = "perfect@1"
    speed = 4000.0

    def speed_in(self, variant: Variant) -> float:
        return max(Perfect.speed / _hardness(variant), 0.1)

    def memory_in(self, variant: Variant) -> int:
        return memory_limit() if _hardness(variant) > 100 else 0

    def engine(self, variant: Variant) -> Engine:
        def play(block: Block) -> Outcomes:
            scores = perfect_scores(block, variant).astype(np.int8)
            return Outcomes(np.maximum(scores, 0), np.maximum(-scores, 0))

        return Engine(play, "exact")

    def moves(self, position: Position, variant: Variant, key: int = 0) -> list[int]:
        return list(solve(position, variant.rules, variant.draw).moves)


class Winnable(Perfect):
    """Sees every card, and says only whether the deal can be won. It has no score."""

    name = "winnable"
    identity = "winnable@1"
    kind = Kind.WINS
    speed = 16000.0

    def speed_in(self, variant: Variant) -> float:
        if not variant.game.stock:  # Then every win has the same score, and `perfect` is as fast.
            return super().speed_in(variant)
        return max(self.speed / math.sqrt(_hardness(variant)), 0.1)

    def engine(self, variant: Variant) -> Engine:
        return Engine(
            lambda block: Wins(perfect_scores(block, variant, wins_only=True) <= 0), "exact"
        )


def _hardness(variant: Variant) -> float:
    """Roughly how many times as long a deal takes as one of standard Golf, and at least 1."""
    if variant.game.pairs:
        return 10
    return 1 if serves(variant) else max(2 * _size(variant.game) / _size(GOLF), 1)


def _size(game: Game) -> float:
    """Roughly how many sets of cards play can leave. With little stock, few are in reach."""
    layout = game.layout
    if layout.overlaps:
        sets = 2.0 ** max(layout.cards * 0.6, layout.covered_by.count(()))
    else:
        sets = math.prod(size + 1.0 for size in layout.sizes)
    return float(sets ** min(0.55 + game.stock / layout.cards, 1))


perfect, winnable = Perfect(), Winnable()


class Verdicts(NamedTuple):
    won: NDArray[np.bool_]
    unknown: NDArray[np.bool_]


def verdicts_of(variant: Variant, block: Block) -> Verdicts:
    found = Verdicts(*np.zeros((2, block.count), np.bool_))
    try:
        found.won[:] = winnable.engine(variant).play(block).won
    except TooHard:
        for index in range(block.count):
            try:
                found.won[index] = is_winnable(block.position(index), variant)
            except TooHard:
                found.unknown[index] = True
    return found


def unsolved_notice(deals: list[int], of_what: str) -> str:
    noun = "deals" if len(deals) > 1 else "deal"
    return (
        f"The solver ran out of memory on {noun} {listed(map(str, deals))}, "
        f"which {of_what} out. Set the environment variable {SETTING} to more gigabytes."
    )
