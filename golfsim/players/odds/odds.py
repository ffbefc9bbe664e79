"""The odds of a position under the best fair play: exact where affordable, and else bounded."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from golfsim.common.errors import InputError
from golfsim.common.text import Count, parse_count
from golfsim.common.threads import Pool
from golfsim.engines.view import View
from golfsim.engines.viewing import legal_moves, view_of
from golfsim.game.position import Position
from golfsim.game.rules import Draws, Rules, Variant, variant_of
from golfsim.game.scoring import Objective, as_objective
from golfsim.players.built_in.expert import expert
from golfsim.players.fair import FairPlayer
from golfsim.players.loading import ready_player
from golfsim.players.odds.methods import (
    Scale,
    Values,
    finishers,
    floors,
    perfect_play,
    played_out,
    remembered_values,
    sampled_deals,
    searched_values,
)
from golfsim.players.odds.result import Choice, Odds
from golfsim.players.player import Player
from golfsim.solver.golf_odds.payoffs import Progress, golf_values, serves
from golfsim.solver.memory import memory_limit

SAMPLES, MOST_SAMPLES = 2_500, 10_000_000
_ROUNDING = 5e-6  # Two exact values that differ by less than this share of them may be equal.


def odds(
    position: Position,
    rules: Rules = None,
    draw: Draws = None,
    objective: str | Objective = "win",
    *,
    player: str | Player | None = None,
    samples: Count | None = None,
    ceiling: bool = True,
    progress: Progress | None = None,
    max_memory: float | None = None,
    workers: Count | None = None,
) -> Odds:
    """The chance of winning from only what a person sees, and that after each move.

    It is exact in standard Golf if it is known which cards are left, and in small positions of any
    game. Otherwise it is a floor: quick players finish the game after each move, on the same 2,500
    deals of the unseen cards, and perfect play on some of those gives a ceiling, unless `ceiling`
    is false. Giving `samples` asks for such an estimate in any case. `player` adds what that player
    would do here; if it has trained weights, they finish the games.

    With `objective="strokes"` it is the lowest expected strokes instead. `progress` is called now
    and then with the share done. Past `max_memory` gigabytes (GOLFSIM_SOLVER_GB, or else 3.5), or
    what is available, Golf's largest table goes to a temporary file; work that still needs more is
    refused. The answer is the same on any number of `workers`.

    >>> position = Position.from_ranks([[9, 5], [], [], [], [], [], []], 13, stock=[4, 8])
    >>> odds(position).win_probability, odds(position, objective="strokes").expected_strokes
    (0.5, 0.5)
    """
    return odds_along(
        [position], rules, draw, objective, player=player, samples=samples, ceiling=ceiling,
        progress=progress, max_memory=max_memory, workers=workers,
    )[0]  # fmt: skip


def odds_along(
    line: Sequence[Position],
    rules: Rules = None,
    draw: Draws = None,
    objective: str | Objective = "win",
    *,
    player: str | Player | None = None,
    samples: Count | None = None,
    ceiling: bool = True,
    progress: Progress | None = None,
    max_memory: float | None = None,
    workers: Count | None = None,
) -> list[Odds]:
    """`odds` for the positions of one game, in order. Exact ones cost as much as the first.

    >>> first = Position.from_ranks([[9, 5], [], [], [], [], [], []], 13, stock=[4, 8])
    >>> [each.value for each in odds_along([first, first.after(-1, Variant())])]
    [0.5, 1.0]
    """
    if not line:
        return []
    for position in line:
        if not isinstance(position, Position):
            raise InputError(f"Give a position, from `deal` or `read_board`, not {position!r}.")
        if position.waits:
            raise InputError("An unknown card has just turned up. Name it: position.turned(card).")
    variant = variant_of(line[0].game, rules, draw)
    objective = as_objective(objective)
    count = SAMPLES if samples is None else parse_count(samples, "number of samples")
    if count > MOST_SAMPLES:
        raise InputError(f"The limit on the samples is {MOST_SAMPLES:,}. Ask for fewer.")
    named = None if player is None else _fair_player(player, variant, objective)
    seen, report = [each.as_seen() for each in line], progress or (lambda _: None)
    memory, players = memory_limit(max_memory), finishers(variant, named, objective)
    with Pool(None if workers is None else parse_count(workers, "number of workers")) as pool:
        blanks = [_ended(position, variant, objective) for position in seen]
        if serves(variant) and seen[0].is_known and seen[0].legal_moves(variant) and not samples:
            solve = partial(golf_values, variant=variant, objective=objective, progress=report)
            solve = partial(solve, memory=memory, workers=pool.count)
            solved = remembered_values(seen, variant, (objective, memory), solve)
            answers = list(map(_ranked, blanks, solved))
        else:
            estimate = partial(_estimated, players=players, count=count, ceiling=ceiling)
            tries_exact = not samples or variant.game.hides_nothing
            answers = _from_the_end(blanks, partial(estimate, pool=pool), tries_exact, report)
    return [
        replace(each, choice=Choice(named.name, *named.weigh(each.position, variant)))
        if named and each.moves
        else each
        for each in answers
    ]


def _from_the_end(
    blanks: list[Odds],
    estimate: Callable[[Odds, View, Progress], Odds],
    tries_exact: bool,
    report: Progress,
) -> list[Odds]:
    """Each exact search helps the next; and once one is too long, all the rest are."""
    answers: list[Odds] = []
    for blank in reversed(blanks):
        view = view_of(blank.position, blank.variant)
        if view.is_over():
            answers.append(blank)
        elif tries_exact and (values := searched_values(view, blank.aim)):
            whole, blank = _by_first_play(blank, view, values)
            answers.append(_ranked(blank, {move: values[whole[move]] for move in whole}))
        else:
            tries_exact = False
            answers.append(
                estimate(blank, view, lambda x: report((len(answers) + x) / len(blanks)))
            )
    return answers[::-1]


def _by_first_play(
    blank: Odds, view: View, values: dict[tuple[int, ...], float]
) -> tuple[dict[int, tuple[int, ...]], Odds]:
    """The best whole move that each legal one can start, and the odds with those partners."""
    best = max if blank.aim.is_chance else min
    whole = {
        move: best((each for each in values if move in each), key=values.__getitem__)
        for move in legal_moves(view)
    }
    partners = {move: sum(pair) - move for move, pair in whole.items() if pair[1:]}
    return whole, replace(blank, partners=partners)


def _fair_player(spec: str | Player, variant: Variant, objective: Objective) -> FairPlayer:
    player = ready_player(spec, variant, objective)
    if not isinstance(player, FairPlayer):
        raise InputError(
            f"The player {player.name!r} does not weigh moves from what a person sees. Name a "
            "heuristic, an evaluator or a planner, such as tallest, caddie or expert."
        )
    return player


def _ended(position: Position, variant: Variant, objective: Objective) -> Odds:
    """The odds if there is no move."""
    value = float(objective.value(position.cards_left))
    return Odds(value, {}, objective.name, variant.rules, variant.draw, position)


def _ranked(blank: Odds, values: Values) -> Odds:
    if not values or not blank.position.cards_left:
        return blank
    moves = dict(sorted(values.items(), key=lambda x: -blank.aim.sign * x[1]))
    best = next(iter(moves.values()))
    worse = frozenset(move for move, value in moves.items() if abs(value - best) > _ROUNDING * best)
    return replace(blank, value=best, moves=moves, worse=worse)


def _estimated(
    blank: Odds,
    view: View,
    progress: Progress,
    *,
    players: Sequence[FairPlayer],
    count: int,
    ceiling: bool,
    pool: Pool,
) -> Odds:
    deals, scale = sampled_deals(view, count), Scale(blank.aim, view.cards_left)
    strokes = played_out(view, players, deals, pool, progress)
    found, is_learned = floors(strokes, scale)
    whole, blank = _by_first_play(blank, view, {m: x.estimate.value for m, x in found.items()})
    by_move = {move: found[whole[move]] for move in whole}
    if ceiling:
        won = np.min([*strokes.values()], axis=0) == 0
        perfect, solved = perfect_play(blank.position, blank.variant, deals, won, scale, pool)
        blank = replace(blank, perfect=perfect, solved=solved)
    return replace(
        _ranked(blank, {move: floor.estimate.value for move, floor in by_move.items()}),
        intervals={move: floor.estimate for move, floor in by_move.items()},
        finishers={move: floor.player for move, floor in by_move.items()},
        worse=frozenset(move for move, floor in by_move.items() if floor.is_worse),
        samples=count,
        is_weak=not (is_learned or expert(objective=blank.aim).plays(blank.variant)),
    )
