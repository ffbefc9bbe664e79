"""The odds of a position under the best fair play: exact where affordable, and else estimated."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.common.display import Display, Picture, Shown
from golfsim.common.errors import InputError, standard_name
from golfsim.common.notices import showing_progress
from golfsim.common.statistics.intervals import Estimate, mean_interval
from golfsim.common.text import Count, parse_count
from golfsim.common.threads import Pool
from golfsim.engines.view import View
from golfsim.engines.viewing import legal_moves, view_of
from golfsim.game.position import Position
from golfsim.game.rules import Draws, Rules, Variant, variant_of
from golfsim.players.fair import FairPlayer
from golfsim.players.loading import ready_player
from golfsim.players.odds.estimates import played_out, strongest
from golfsim.players.odds.exact import Values, remembered_values, searched_values
from golfsim.players.player import Player
from golfsim.solver.golf_odds.payoffs import Progress, golf_values, serves
from golfsim.solver.memory import memory_limit
from golfsim.solver.narration import describe_action, describe_move

OBJECTIVES = {"win": "win_probability", "strokes": "expected_strokes"}
"""What to play for, and the name of the figure that results."""

SAMPLES, MOST_SAMPLES = 2_500, 10_000_000
_ROUNDING = 5e-6  # Two exact values that differ by less than this share of them may be equal.
_SURE = 0.999  # Of a move's being worse: a game has dozens of moves, and each has rivals.


class Choice(NamedTuple):
    """What a player would do, and any scores that it gives the moves, on a scale of its own."""

    player: str
    move: int
    scores: dict[int, Any]


@dataclass(frozen=True)
class Odds(Shown):
    """The value of a position, and of making each legal move first.

    A value is a chance of winning or a mean of strokes, as `objective` says. `moves` runs from
    best to worst; its keys are places from 0, or `DRAW`. If they are not `exact`, each is the mean
    of `samples` games that `played_by` finished, and has a 95% interval. In a game of pairs,
    a card's value is that of pairing it with the best of its partners, which `partners` names.
    """

    value: float
    moves: dict[int, float]
    objective: str
    rules: str
    draw: str
    position: Position = field(repr=False, compare=False)  # Without what is hidden.
    worse: frozenset[int] = frozenset()  # The moves that are surely worse than the best.
    intervals: dict[int, Estimate] = field(default_factory=dict)
    played_by: str | None = None
    samples: int = 0
    choice: Choice | None = None
    partners: dict[int, int] = field(default_factory=dict)

    @property
    def exact(self) -> bool:
        return not self.samples

    @property
    def best_move(self) -> int | None:
        """Of equals, the leftmost play. None if the game is over."""
        return next(iter(self.moves), None)

    @property
    def win_probability(self) -> float:
        return self._value_for("win")

    @property
    def expected_strokes(self) -> float:
        return self._value_for("strokes")

    def _value_for(self, objective: str) -> float:
        if objective != self.objective:
            raise AttributeError(f"For {OBJECTIVES[objective]}, pass objective={objective!r}.")
        return self.value

    def display(self) -> Picture:
        return odds_display(self)


def odds(
    position: Position,
    rules: Rules = None,
    draw: Draws = None,
    objective: str = "win",
    *,
    player: str | Player | None = None,
    samples: Count | None = None,
    progress: Progress | None = None,
    max_memory: float | None = None,
    workers: Count | None = None,
) -> Odds:
    """The chance of winning from only what a person sees, and that after each move.

    It is exact in standard Golf and in small positions of any game. Otherwise the strongest quick
    player finishes the game after each move, on the same 2,500 deals of the unseen cards. Giving
    `samples` asks for such an estimate in any case. `player` adds what that player would do here.

    With `objective="strokes"` it is the lowest expected strokes instead. `progress` is called now
    and then with the share done. Past `max_memory` gigabytes (GOLFSIM_SOLVER_GB, or else 3.5), or
    what is available, Golf's largest table goes to a temporary file; work that still needs more is
    refused. The answer is the same on any number of `workers`.

    >>> position = Position.from_ranks([[9, 5], [], [], [], [], [], []], 13, stock=[4, 8])
    >>> odds(position).win_probability, odds(position, objective="strokes").expected_strokes
    (0.5, 0.5)
    """
    return odds_along(
        [position], rules, draw, objective, player=player, samples=samples,
        progress=progress, max_memory=max_memory, workers=workers,
    )[0]  # fmt: skip


def odds_along(
    line: Sequence[Position],
    rules: Rules = None,
    draw: Draws = None,
    objective: str = "win",
    *,
    player: str | Player | None = None,
    samples: Count | None = None,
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
    objective = standard_name("objective", objective, OBJECTIVES)
    count = SAMPLES if samples is None else parse_count(samples, "number of samples")
    if count > MOST_SAMPLES:
        raise InputError(f"The limit on the samples is {MOST_SAMPLES:,}. Ask for fewer.")
    named = None if player is None else _fair_player(player, variant)
    seen, report = [each.as_seen() for each in line], progress or (lambda _: None)
    memory, finisher = memory_limit(max_memory), strongest(variant, named)
    with Pool(None if workers is None else parse_count(workers, "number of workers")) as pool:
        blanks = [_ended(position, variant, objective) for position in seen]
        if serves(variant) and seen[0].is_known and seen[0].legal_moves(variant) and not samples:
            solve = partial(golf_values, variant=variant, objective=objective, progress=report)
            solve = partial(solve, memory=memory, workers=pool.count)
            solved = remembered_values(seen, variant, (objective, memory), solve)
            answers = list(map(_ranked, blanks, solved))
        else:
            answers = _from_the_end(blanks, finisher, count, not samples, pool, report)
    return [
        replace(each, choice=Choice(named.name, *named.weigh(each.position, variant)))
        if named and each.moves
        else each
        for each in answers
    ]


def _from_the_end(
    blanks: list[Odds],
    player: FairPlayer,
    count: int,
    tries_exact: bool,
    pool: Pool,
    report: Progress,
) -> list[Odds]:
    """Each exact search helps the next; and once one is too long, all the rest are."""
    answers: list[Odds] = []
    for blank in reversed(blanks):
        view = view_of(blank.position, Variant(blank.rules, blank.draw, blank.position.game))
        if view.is_over():
            answers.append(blank)
        elif tries_exact and (values := searched_values(view, blank.objective)):
            whole, blank = _by_first_play(blank, view, values)
            answers.append(_ranked(blank, {move: values[whole[move]] for move in whole}))
        else:
            tries_exact = False
            strokes = played_out(
                view, player, count, pool, lambda s: report((len(answers) + s) / len(blanks))
            )
            results = {
                m: (x == 0 if blank.objective == "win" else x) + 0 for m, x in strokes.items()
            }
            whole, blank = _by_first_play(blank, view, {m: x.mean() for m, x in results.items()})
            found = _estimated(blank, {move: results[whole[move]] for move in whole})
            answers.append(replace(found, played_by=player.name, samples=count))
    return answers[::-1]


def _by_first_play(
    blank: Odds, view: View, values: dict[tuple[int, ...], float]
) -> tuple[dict[int, tuple[int, ...]], Odds]:
    """The best whole move that each legal one can start, and the odds with those partners."""
    best = max if blank.objective == "win" else min
    whole = {
        move: best((each for each in values if move in each), key=values.__getitem__)
        for move in legal_moves(view)
    }
    partners = {move: sum(pair) - move for move, pair in whole.items() if pair[1:]}
    return whole, replace(blank, partners=partners)


def _fair_player(spec: str | Player, variant: Variant) -> FairPlayer:
    player = ready_player(spec, variant)
    if not isinstance(player, FairPlayer):
        raise InputError(
            f"The player {player.name!r} does not weigh moves from what a person sees. Name a "
            "heuristic, an evaluator or a planner, such as tallest, caddie or expert."
        )
    return player


def _ended(position: Position, variant: Variant, objective: str) -> Odds:
    """The odds if there is no move."""
    value = position.cards_left == 0 if objective == "win" else position.cards_left
    return Odds(float(value), {}, objective, variant.rules, variant.draw, position)


def _ranked(blank: Odds, values: Values) -> Odds:
    if not values or not blank.position.cards_left:
        return blank
    moves = dict(sorted(values.items(), key=lambda x: -x[1] if blank.objective == "win" else x[1]))
    best = next(iter(moves.values()))
    worse = frozenset(move for move, value in moves.items() if abs(value - best) > _ROUNDING * best)
    return replace(blank, value=best, moves=moves, worse=worse)


def _estimated(blank: Odds, results: dict[int, NDArray[Any]]) -> Odds:
    most = 1 if blank.objective == "win" else blank.position.cards_left

    def mean(values: NDArray[Any], least: int, confidence: float) -> Estimate:
        counts = np.bincount(values.astype(int) - least, minlength=most - least + 1)
        return mean_interval(range(least, most + 1), counts, confidence)

    intervals = {move: mean(each, 0, 0.95) for move, each in results.items()}
    found = _ranked(blank, {move: each.value for move, each in intervals.items()})
    best = results[next(iter(found.moves))]
    worse = (move for move in found.worse if not mean(best - results[move], -most, _SURE).covers(0))
    return replace(found, intervals=intervals, worse=frozenset(worse))


@contextmanager
def showing_odds_progress(variant: Variant, is_shown: bool = True) -> Iterator[Progress]:
    with showing_progress(is_shown) as report:
        yield lambda share: report(share, f"Finding the odds under {variant}: {share:.0%}")


def odds_display(odds: Odds) -> Picture:
    answer, board, moves = headline(odds), odds.position, advice(odds)
    text = f"{answer}\n\n{board}\n\n{moves}"
    return Picture(text, answer.html() + board._repr_html_() + moves.html())


def headline(odds: Odds) -> Picture:
    label = "Chance to win" if odds.objective == "win" else "Expected strokes"
    variant = Variant(odds.rules, odds.draw, odds.position.game)
    answer = f"{label}: {_figure(odds, odds.value)}"
    basis = f"The best fair play under {variant}; exact, not sampled."
    if not odds.exact:
        answer = (
            f"{label}: about {_figure(odds, odds.value)} ({_range(odds, next(iter(odds.moves)))})"
        )
        basis = (
            f"An estimate under {variant}: after each move, {odds.played_by} finished the game on "
            f"the same {odds.samples:,} deals of the unseen cards. The best fair play would do a "
            "little better. Ranges are 95% intervals."
        )
    both = Display(answer, [], [basis])
    return Picture(str(both).replace("\n\n", "\n"), both.html())


def advice(odds: Odds) -> Display:
    """A line for each move, best first."""
    rows, notes, choice = [], [_note(odds)] if _note(odds) else [], odds.choice
    shown: set[int] = set()
    for move, value in odds.moves.items():
        partner = odds.partners.get(move)
        if partner in shown and odds.partners.get(partner) == move:
            continue
        shown.add(move)
        row = {"move": describe_action(odds.position, move, partner)}
        row["chance" if odds.objective == "win" else "strokes"] = _figure(odds, value)
        if not odds.exact:
            row["range"] = _range(odds, move)
        if choice and choice.scores:
            row["its score"] = _score(choice.scores[move]) if move in choice.scores else ""
        rows.append(row | {"": "" if notes else _mark(odds, move)})
    if choice:
        name = describe_move if choice.move in odds.partners else describe_action
        notes.append(f"{choice.player} would {name(odds.position, choice.move)}.")
    return Display("", rows, notes)


def _mark(odds: Odds, move: int) -> str:
    if odds.exact:
        return "best" if _figure(odds, odds.moves[move]) == _figure(odds, odds.value) else ""
    return "best" if move == odds.best_move else "" if move in odds.worse else "too close to tell"


def _note(odds: Odds) -> str:
    if not odds.moves:
        return "The game is over."
    if odds.objective == "win" and not odds.value:
        hidden = "the stock" if odds.position.is_known else "the unseen cards"
        cause = f"No order of {hidden} wins." if odds.exact else "No sampled game was won."
        return f"{cause} For the best move, add --objective strokes."
    return ""


def _figure(odds: Odds, value: float) -> str:
    if not odds.exact:
        return f"{value:.1%}" if odds.objective == "win" else f"{value:.2f}"
    if odds.objective != "win":
        return f"{value:.3f}"
    return "<0.001%" if 0 < value < 1e-5 else f"{value:.3%}"  # A small chance is not none.


def _range(odds: Odds, move: int) -> str:
    _, low, high = odds.intervals[move]
    return f"{_figure(odds, low).removesuffix('%')} to {_figure(odds, high)}"


def _score(score: Any) -> str:
    if isinstance(score, tuple):
        return ", ".join(map(_score, score))
    return f"{float(score):.4g}" if isinstance(score, Real) else "declined"
