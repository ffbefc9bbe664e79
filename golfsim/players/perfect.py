"""The clairvoyant optimum, as a player."""

import numpy as np

from golfsim.game.block import Block, Outcomes
from golfsim.game.position import Position
from golfsim.game.rules import Variant
from golfsim.players.player import Engine, Player
from golfsim.solver.solve import solve


class Perfect(Player):
    """Sees the stock order, and takes the fewest strokes, then keeps the most stock."""

    clairvoyant = True
    name = "perfect"
    identity = "perfect@1"
    speed = 5000.0

    def engine(self, variant: Variant) -> Engine:
        def play(block: Block) -> Outcomes:
            rows = [
                solve(block.position(i), variant.rules, variant.draw)[:2]
                for i in range(block.count)
            ]
            return Outcomes(*np.array(rows, np.int8).T.copy())

        return Engine(play, "exact")

    def moves(self, position: Position, variant: Variant, key: int = 0) -> list[int]:
        return list(solve(position, variant.rules, variant.draw).moves)


perfect = Perfect()
