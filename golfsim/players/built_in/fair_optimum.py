"""The best possible fair player. In bulk it gives each deal's exact chance, not one game."""

import hashlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.common.errors import InputError
from golfsim.common.machine import usable_cores
from golfsim.common.threads import check_interrupt
from golfsim.game.deals.block import Block, Wins
from golfsim.game.deals.decks import MAX_SEED, Deck
from golfsim.game.position import Position
from golfsim.game.rules import Variant
from golfsim.game.scoring import Kind
from golfsim.players.built_in.expert import expert
from golfsim.players.built_in.perfect import perfect, winnable
from golfsim.players.player import Engine, Player
from golfsim.solver.golf_odds.payoffs import golf_values, serves
from golfsim.solver.memory import memory_limit

CONTROLS = ((expert, 2048), (winnable, 1024))
"""Fast players, and how many games each plays for each of its two columns."""

_FIRST_ORDER = 10**6  # Stock orders come from shuffles far past those that give the other deals.


class Chances(NamedTuple):
    """A row of the `odds` table for each deal.

    Each control has a win rate over reshuffled stocks of the deal and one over unrelated deals.
    Their difference follows `win_probability` closely and averages exactly zero.
    """

    win_probability: NDArray[np.float64]
    expert_same_layout: NDArray[np.float64]
    expert_other_deals: NDArray[np.float64]
    perfect_same_layout: NDArray[np.float64]
    perfect_other_deals: NDArray[np.float64]


class FairOptimum(Player):
    """Never sees the stock order, and has the greatest chance of winning that this allows."""

    name = "fair-optimum"
    kind = Kind.ODDS
    speed = 0.5

    @property
    def identity(self) -> str:
        # Stored results name `perfect`, which wins the same deals as `winnable`.
        return f"fair-optimum@1/{expert.identity}/{perfect.identity}"

    def check(self, variant: Variant) -> None:
        if not serves(variant):
            raise InputError(
                f"The best fair play is known for standard Golf only, not for {variant}. Try "
                "master, the strongest player that sees no hidden card."
            )

    def memory_in(self, variant: Variant) -> int:
        return memory_limit()

    def engine(self, variant: Variant) -> Engine:
        self.check(variant)
        controls = [(player.engine(variant), games) for player, games in CONTROLS]

        def row(block: Block, index: int) -> list[float]:
            # The experiment's threads already fill the cores.
            chance = max(_chances(block.position(index), variant, workers=1).values())
            rates = [
                _win_rate(engine, deals)
                for engine, games in controls
                for deals in control_deals(block, index, games)
            ]
            return [chance, *rates]

        def play(block: Block) -> Chances:
            return Chances(*np.array([row(block, index) for index in range(block.count)]).T.copy())

        return Engine(play, "exact")

    def moves(self, position: Position, variant: Variant, key: int = 0) -> list[int]:
        self.check(variant)
        moves = []
        while legal := position.legal_moves(variant):
            chances = _chances(position, variant, usable_cores()) if legal[1:] else {legal[0]: 0.0}
            moves.append(max(chances, key=chances.__getitem__))
            position = position.after(moves[-1], variant)
        return moves


def _chances(position: Position, variant: Variant, workers: int) -> dict[int, float]:
    return golf_values([position], variant, "win", lambda _: None, memory_limit(), workers)[0]


def control_deals(block: Block, index: int, count: int) -> tuple[Block, Block]:
    """Reshuffled stocks of one deal, and as many other deals, from a stream of its own."""
    layout, stock = np.split(block.ranks[index], [-block.game.stock])
    origin = f"control {block.seed} {block.number(index)} ".encode() + layout.tobytes()
    deck = Deck(seed=int.from_bytes(hashlib.sha256(origin).digest()) & MAX_SEED)
    orders = deck.rows(_FIRST_ORDER, count)[:, : len(stock)].argsort(axis=1)
    reshuffled = np.hstack([np.tile(layout, (count, 1)), np.sort(stock)[orders]])
    return Block.from_ranks(reshuffled, deck.seed), deck.block(1, count)


def _win_rate(engine: Engine, deals: Block) -> float:
    check_interrupt()
    played = engine.play(deals)
    return float(np.mean(played.won if isinstance(played, Wins) else played.strokes == 0))


fair_optimum = FairOptimum()
