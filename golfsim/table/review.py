"""What the coach says: of a position, of a move that is about to be made, and of a whole game."""

from collections.abc import Sequence
from typing import Any

from golfsim.players.odds.odds import Odds
from golfsim.results.played import Line
from golfsim.solver.narration import describe_action
from golfsim.studies.replays.steps import Step, skill_and_luck, steps_of, with_odds

WORST = 3


def percent(chance: float, is_exact: bool) -> str:
    if not is_exact:
        return f"~{chance:.0%}"
    return "<0.1%" if 0 < chance < 0.001 else f"{chance:.1%}".replace(".0%", "%")


def hint_of(odds: Odds) -> dict[str, Any]:
    basis = "These chances of a win are exact, for the best play from what you can see."
    if not odds.exact:
        margin = max(each.half_width for each in odds.intervals.values())
        basis = (
            f"~ marks an estimate, good to {100 * margin:.0f} points: {odds.played_by} finished "
            f"the game {odds.samples:,} times after each move."
        )
    chances = [
        {"move": move, "text": percent(chance, odds.exact), "best": move not in odds.worse}
        for move, chance in odds.moves.items()
    ]
    best = next(iter(odds.moves))
    advice = f"Best: {_action(odds, best)}, {percent(odds.value, odds.exact)}."
    if not odds.value:
        advice = "No move can win now." if odds.exact else "No move won any of the sampled games."
    return {"chances": chances, "exact": odds.exact, "text": f"{advice} {basis}"}


def _action(odds: Odds, move: int) -> str:
    return describe_action(odds.position, move, odds.partners.get(move))


def regret_of(odds: Odds, move: int) -> float:
    """The chance that a move gives up, or 0 if that is within the error of an estimate."""
    return odds.value - odds.moves[move] if move in odds.worse else 0.0


def points(chance: float, is_exact: bool) -> str:
    return f"{100 * chance:.1f} points" if is_exact else f"about {100 * chance:.0f} points"


def second_try(odds: Odds, made: int, tried: int) -> str:
    verdict = f"That gives up {points(regret_of(odds, tried), odds.exact)}."
    if tried not in odds.worse:
        verdict = "Yes, that is as good as any."
    return f"{verdict} In the game you chose to {_action(odds, made)}."


def review_of(line: Line, odds: Sequence[Odds], is_finished: bool) -> dict[str, Any]:
    """`odds` are those before each move, and after the last. It names no better move."""
    steps = list(with_odds(steps_of(line.before, line.moves), odds))
    split = skill_and_luck(steps, float(not line.now.cards_left) if is_finished else None)
    assert split
    is_exact = all(each.exact for each in odds)
    mistakes = sorted((x for x in steps if x.best_bet is not None), key=lambda x: -(x.regret or 0))
    start, skill, result = (
        round(100 * x, is_exact + 0) for x in (split.start, split.skill, split.result)
    )
    return {
        "exact": is_exact,
        "chances": [split.start, *((x.win_probability or 0) + (x.luck or 0) for x in steps)],
        "account": [
            ["Your chance at the start", percent(split.start, odds[0].exact)],
            ["Skill: what your moves gave up", f"{skill:+zg} points"],
            ["Luck: what the cards brought", f"{round(result - start - skill, 1):+zg} points"],
            ["Result" if is_finished else "Chance where you stopped", f"{result:g}%"],
        ],
        "worst": list(map(_mistake, mistakes[:WORST])),
    }


def _mistake(step: Step) -> dict[str, Any]:
    cost = points(step.regret or 0, step.exact)
    return {"step": step.number, "text": f"Move {step.number} gave up {cost}"}
