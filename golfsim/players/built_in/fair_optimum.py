"""The best possible fair player. In bulk it gives each deal's exact odds, with their controls."""

import hashlib
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.common.errors import InputError
from golfsim.common.machine import usable_cores
from golfsim.common.threads import check_interrupt
from golfsim.game.deals.block import Block, Wins
from golfsim.game.deals.decks import MAX_SEED, Deck
from golfsim.game.position import Position
from golfsim.game.rules import Variant
from golfsim.game.scoring import WIN, Kind, Objective, as_objective
from golfsim.players.built_in.expert import expert
from golfsim.players.built_in.perfect import perfect, winnable
from golfsim.players.player import Engine, Player
from golfsim.players.plugins.function import format_parameters
from golfsim.solver.golf_odds.payoffs import golf_values, serves
from golfsim.solver.memory import memory_limit

EXPERT_GAMES, PERFECT_GAMES = 2048, 1024
"""How many games each control plays for each of its two columns."""

_FIRST_ORDER = 10**6  # Stock orders come from shuffles far past those that give the other deals.
_POSITIONS_A_SOLVE = 400
_TIE = 1e-4  # Strokes. Values are rounded well below this, in ways that depend on where they start.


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


class Strokes(NamedTuple):
    """The same for strokes, and then how the deal went with its own order of stock."""

    expected_strokes: NDArray[np.float64]
    expert_strokes_same_layout: NDArray[np.float64]
    expert_strokes_other_deals: NDArray[np.float64]
    perfect_strokes_same_layout: NDArray[np.float64]
    perfect_strokes_other_deals: NDArray[np.float64]
    strokes: NDArray[np.int8]
    stock_left: NDArray[np.int8]


class Choice(NamedTuple):
    move: int
    value: float


Choices = dict[Position, Choice]


class FairOptimum(Player):
    """Never sees the stock order, and has the greatest chance of winning that this allows.

    With `objective=strokes`, it leaves the fewest cards that can be expected.
    """

    speed = 0.5
    objective, kind, _suffix = WIN, Kind.ODDS, ""  # Those of one that release 2 pickled.

    def __init__(self, objective: Objective = WIN) -> None:
        self.objective = objective
        self.kind = Kind.ODDS if objective is WIN else Kind.PLAYED_ODDS
        self._suffix = "" if objective is WIN else format_parameters(self.parameters)

    @property
    def name(self) -> str:
        return f"fair-optimum{self._suffix}"

    @property
    def identity(self) -> str:
        # Results for wins name `perfect`, which wins the same deals as `winnable`.
        return f"fair-optimum@1/{expert.identity}/{perfect.identity}{self._suffix}"

    @property
    def parameters(self) -> dict[str, str]:
        return {"objective": self.objective.name}

    def _with(self, parameters: dict[str, Any]) -> "FairOptimum":
        return FairOptimum(as_objective(parameters["objective"]))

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
        seer, table = (perfect, Strokes) if self.kind.has_scores else (winnable, Chances)
        controls = [(expert.engine(variant), EXPERT_GAMES), (seer.engine(variant), PERFECT_GAMES)]

        def row(block: Block, index: int) -> list[Any]:
            means = [
                self._mean(engine, deals)
                for engine, games in controls
                for deals in control_deals(block, index, games)
            ]
            # One worker each, since the experiment's threads already fill the cores.
            start = block.position(index)
            known = self._solve(start, variant, workers=1)
            if not self.kind.has_scores:
                return [known[start].value, *means]
            end = self._play_out(start, variant, known, workers=1)[1]
            return [known[start].value, *means, *map(np.int8, end.outcome)]

        def play(block: Block) -> Any:
            rows = [row(block, index) for index in range(block.count)]
            return table(*map(np.array, zip(*rows, strict=True)))

        return Engine(play, "exact")

    def moves(self, position: Position, variant: Variant, key: int = 0) -> list[int]:
        self.check(variant)
        return self._play_out(position, variant, {}, usable_cores())[0]

    def _play_out(
        self, position: Position, variant: Variant, known: Choices, workers: int
    ) -> tuple[list[int], Position]:
        """The rest of a game, and its end. It solves again wherever `known` runs out."""
        moves = []
        while legal := position.legal_moves(variant):
            if legal[1:] and position not in known:
                known = self._solve(position, variant, workers)
            moves.append(known[position].move if legal[1:] else legal[0])
            position = position.after(moves[-1], variant)
        return moves, position

    def _solve(self, start: Position, variant: Variant, workers: int) -> Choices:
        """The first of the best moves here, and for strokes in the positions soon to come."""
        check_interrupt()
        asked, tie = (_ahead(start, variant), _TIE) if self.kind.has_scores else ([start], 0)
        found = golf_values(asked, variant, self.objective, lambda _: None, memory_limit(), workers)
        choices = {}
        for position, values in zip(asked, found, strict=True):
            best = max(values.values(), key=lambda value: self.objective.sign * value)
            move = next(move for move, value in values.items() if abs(value - best) <= tie)
            choices[position] = Choice(move, best)
        return choices

    def _mean(self, engine: Engine, deals: Block) -> float:
        check_interrupt()
        played = engine.play(deals)
        values = played.won if isinstance(played, Wins) else self.objective.value(played.strokes)
        return float(np.mean(values))


def _ahead(start: Position, variant: Variant) -> list[Position]:
    """A position, and the nearest that follow from it and offer a choice. One solve serves all.

    The order of the stock says which are worth asking about, and has no part in the answers.
    """
    waiting, met = [start], {start}
    for position in waiting:
        if len(met) < _POSITIONS_A_SOLVE:
            later = (position.after(move, variant) for move in position.legal_moves(variant))
            waiting += (new := [each for each in later if each not in met])
            met.update(new)
    return [start, *(each for each in waiting[1:] if each.legal_moves(variant)[1:])]


def control_deals(block: Block, index: int, count: int) -> tuple[Block, Block]:
    """Reshuffled stocks of one deal, and as many other deals, from a stream of its own."""
    layout, stock = np.split(block.ranks[index], [-block.game.stock])
    origin = f"control {block.seed} {block.number(index)} ".encode() + layout.tobytes()
    deck = Deck(seed=int.from_bytes(hashlib.sha256(origin).digest()) & MAX_SEED)
    orders = deck.rows(_FIRST_ORDER, count)[:, : len(stock)].argsort(axis=1)
    reshuffled = np.hstack([np.tile(layout, (count, 1)), np.sort(stock)[orders]])
    return Block.from_ranks(reshuffled, deck.seed), deck.block(1, count)


fair_optimum = FairOptimum()
