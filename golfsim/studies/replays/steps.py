"""Each move of a game, weighed in hindsight and by the odds that the player faced."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import fsum
from typing import NamedTuple

from golfsim.common.errors import located
from golfsim.game.cards import Card
from golfsim.game.position import Position
from golfsim.game.rules import Variant
from golfsim.game.scoring import STROKES, WIN, Objective
from golfsim.players.odds.result import Odds
from golfsim.solver.solve import Solution, solve


@dataclass(frozen=True)
class Step:
    """A move, the position that it was made in, and its price.

    The first three figures need every card to be known, and the rest a fair replay.
    """

    number: int
    position: Position
    move: int
    card: Card
    best: int | None = None
    """The fewest strokes still within reach after the move."""
    cost: int | None = None
    """How many more that is than before it."""
    better: int | None = None
    """A move that would have cost nothing, if this one did."""
    objective: Objective = WIN
    value: float | None = None
    """The chance of a win or the strokes expected after the move, before any card turns up: the
    best fair play's, or those of the player who estimated it."""
    regret: float | None = None
    """How much worse that is than the best move's, or 0 if within the error of an estimate."""
    luck: float | None = None
    """How far the cards that turned up moved the value."""
    best_bet: int | None = None
    """The move with the best value, if this one fell short of it."""
    exact: bool = True
    """False if the values are estimates."""
    played_by: str | None = None
    """Whose play the value is, if it is an estimate."""
    is_weak: bool = False
    """Whether the figures are neither exact nor a learned player's."""

    @property
    def win_probability(self) -> float | None:
        return self.value if self.objective is WIN else None

    @property
    def expected_strokes(self) -> float | None:
        return self.value if self.objective is STROKES else None


class SkillAndLuck(NamedTuple):
    """How the opening value became the result: `start + skill + luck == result`, to rounding."""

    start: float
    skill: float
    """The regrets, taken from a chance or added to strokes: 0 for the best fair play."""
    luck: float
    """What the cards that turned up added. It averages 0 for any fair player."""
    result: float
    """1 for a win and 0 for a loss, or the strokes. If unfinished, the value where it stops."""

    def rounded(self, places: int) -> "SkillAndLuck":
        """Figures that still add up once they are printed to so many places."""
        start, skill, _, result = (round(each, places) for each in self)
        return SkillAndLuck(start, skill, result - start - skill, result)


def steps_of(line: Sequence[Position], moves: Sequence[int]) -> tuple[Step, ...]:
    pairs = enumerate(zip(line, moves, strict=False), start=1)
    return tuple(Step(number, at, move, at.card_of(move)) for number, (at, move) in pairs)


def in_hindsight(steps: Sequence[Step], variant: Variant, best: Solution) -> Iterator[Step]:
    """`best` solves the first position. It serves for as long as the moves follow it."""
    for step in steps:
        rest = best._replace(moves=best.moves[1:])
        if step.move != best.moves[0]:
            with located(f"Move {step.number} cannot be weighed"):
                rest = solve(step.position.after(step.move, variant), variant)
        cost = rest.strokes - best.strokes
        yield replace(step, best=rest.strokes, cost=cost, better=best.moves[0] if cost else None)
        best = rest


def with_odds(steps: Sequence[Step], odds: Sequence[Odds]) -> Iterator[Step]:
    """`odds` are those before each step, and after the last."""
    # Of estimates that cannot be told apart, the highest is only the luckiest.
    values = [
        each.value if each.exact or step.move in each.worse else each.moves[step.move]
        for step, each in zip(steps, odds, strict=False)
    ] + [odds[-1].value]
    for step, before, (value, later) in zip(steps, odds, pairwise(values), strict=False):
        made = before.moves[step.move]
        yield replace(
            step,
            objective=before.aim,
            value=made,
            regret=before.aim.sign * (value - made) + 0,
            luck=later - made,
            best_bet=before.best_move if step.move in before.worse else None,
            exact=before.exact,
            played_by=before.finishers.get(step.move),
            is_weak=before.is_weak,
        )


def skill_and_luck(steps: Sequence[Step], result: float | None) -> SkillAndLuck | None:
    """None unless the steps have their odds. `result` is None if the game is unfinished."""
    if not steps or steps[0].value is None:
        return None
    values, regrets, lucks = zip(*((x.value, x.regret, x.luck) for x in steps), strict=True)
    end, sign = values[-1] + lucks[-1] if result is None else result, steps[0].objective.sign
    return SkillAndLuck(values[0] + sign * regrets[0], 0.0 - sign * fsum(regrets), fsum(lucks), end)
