"""Whether a deal can be won at all, as a player."""

import math

from golfsim.deals.block import Wins
from golfsim.game.rules import Variant
from golfsim.game.scoring import Kind
from golfsim.players.built_in.perfect import Perfect, hardness
from golfsim.players.player import Engine
from golfsim.solver.solve import perfect_scores


class Winnable(Perfect):
    """Sees every card, and says only whether the deal can be won. It has no score."""

    name = "winnable"
    identity = "winnable@1"
    kind = Kind.WINS
    speed = 16000.0

    def speed_in(self, variant: Variant) -> float:
        if not variant.game.stock:  # Then every win has the same score, and `perfect` is as fast.
            return super().speed_in(variant)
        return max(self.speed / math.sqrt(hardness(variant.game)), 0.1)

    def engine(self, variant: Variant) -> Engine:
        return Engine(
            lambda block: Wins(perfect_scores(block, variant, wins_only=True) <= 0), "exact"
        )


winnable = Winnable()
