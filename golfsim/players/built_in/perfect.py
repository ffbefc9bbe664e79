"""The clairvoyant optimum, as a player."""

from golfsim.game.position import Position
from golfsim.game.rules import Variant
from golfsim.players.player import Engine, Player
from golfsim.solver.known.bulk import perfect_outcomes
from golfsim.solver.solve import solve


class Perfect(Player):
    """Sees the stock order, and takes the fewest strokes, then keeps the most stock."""

    clairvoyant = True
    name = "perfect"
    identity = "perfect@1"
    speed = 4000.0

    def engine(self, variant: Variant) -> Engine:
        return Engine(lambda block: perfect_outcomes(block.ranks, variant), "exact")

    def moves(self, position: Position, variant: Variant, key: int = 0) -> list[int]:
        return list(solve(position, variant.rules, variant.draw).moves)


perfect = Perfect()
