"""Whether a deal can be won at all, as a player."""

from golfsim.deals.block import Wins
from golfsim.game.rules import Variant
from golfsim.game.scoring import Kind
from golfsim.players.built_in.perfect import Perfect
from golfsim.players.player import Engine
from golfsim.solver.known.bulk import perfect_outcomes


class Winnable(Perfect):
    """Sees every card, and says only whether the deal can be won. It has no score."""

    name = "winnable"
    identity = "winnable@1"
    kind = Kind.WINS

    def engine(self, variant: Variant) -> Engine:
        return Engine(
            lambda block: Wins(perfect_outcomes(block.ranks, variant).strokes == 0), "exact"
        )


winnable = Winnable()
