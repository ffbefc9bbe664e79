"""The odds of a position under the best fair play: exact where affordable, and else bounded."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

from golfsim.common.display import Display, Picture, Shown
from golfsim.common.errors import InputError
from golfsim.common.statistics.intervals import Estimate
from golfsim.common.text import Count, parse_count
from golfsim.common.threads import Pool
from golfsim.engines.view import View
from golfsim.engines.viewing import legal_moves, view_of
from golfsim.game.boards.formats import board_json
from golfsim.game.deals.decks import Deck
from golfsim.game.position import Position, move_name
from golfsim.game.rules import Draws, Rules, Variant, variant_of
from golfsim.game.scoring import STROKES, WIN, Objective, as_objective
from golfsim.players.built_in.expert import expert
from golfsim.players.fair import FairPlayer
from golfsim.players.learned.player import how_to_train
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
from golfsim.players.player import Player
from golfsim.solver.golf_odds.payoffs import Progress, golf_values, serves
from golfsim.solver.memory import memory_limit
from golfsim.solver.narration import describe_action, describe_move

SAMPLES, MOST_SAMPLES = 2_500, 10_000_000
_ROUNDING = 5e-6  # Two exact values that differ by less than this share of them may be equal.


class Choice(NamedTuple):
    """What a player would do, and any scores that it gives the moves, on a scale of its own."""

    player: str
    move: int
    scores: dict[int, Any]


@dataclass(frozen=True)
class Odds(Shown):
    """The value of a position, and of making each legal move first.

    A value is a chance of winning or a mean of strokes, as `objective` says. `moves` runs from
    best to worst; its keys are places from 0, or `DRAW`. In a game of pairs, a card's value is
    that of pairing it with the best of its partners, which `partners` names.

    A value that is not `exact` is a floor: the mean of `samples` games that one of the `finishers`
    played out, with a 95% interval. The best fair play gets from `at_least` to `at_most`.
    """

    value: float
    moves: dict[int, float]
    objective: str
    rules: str
    draw: str
    position: Position = field(repr=False, compare=False)  # Without what is hidden.
    worse: frozenset[int] = frozenset()  # The moves that are surely worse than the best.
    intervals: dict[int, Estimate] = field(default_factory=dict)
    finishers: dict[int, str] = field(default_factory=dict)  # Who did best after each move.
    samples: int = 0
    choice: Choice | None = None
    partners: dict[int, int] = field(default_factory=dict)
    perfect: Estimate | None = None  # Perfect play's mean, on the first `solved` samples.
    solved: int = 0
    is_weak: bool = False  # Neither exact nor a learned player's, so it may be far from the truth.

    @property
    def variant(self) -> Variant:
        return Variant(self.rules, self.draw, self.position.game)

    @property
    def aim(self) -> Objective:
        return as_objective(self.objective)

    @property
    def exact(self) -> bool:
        return not self.samples

    @property
    def best_move(self) -> int | None:
        """Of equals, the leftmost play. None if the game is over."""
        return next(iter(self.moves), None)

    @property
    def played_by(self) -> str | None:
        """Whose play `value` is, unless it is exact."""
        return next((self.finishers[move] for move in self.moves if self.finishers), None)

    @property
    def at_least(self) -> float | None:
        """The lower bound on the best fair play's value. None if it needed a skipped ceiling."""
        return self._bounds()[0]

    @property
    def at_most(self) -> float | None:
        """The upper bound: for a chance to win, the upper end of what perfect play gets."""
        return self._bounds()[1]

    def _bounds(self) -> tuple[float | None, float | None]:
        if self.exact:
            return self.value, self.value
        _, low, high = self.intervals[next(iter(self.moves))]
        if self.aim.is_chance:
            return low, self.perfect and max(self.perfect.high, self.value)
        return self.perfect and min(self.perfect.low, self.value), high

    @property
    def caveat(self) -> str:
        """What must be said with figures that are only a weak player's. Otherwise empty."""
        return weak_caveat(self.variant, self.aim) if self.is_weak else ""

    @property
    def win_probability(self) -> float:
        return self._value_for(WIN)

    @property
    def expected_strokes(self) -> float:
        return self._value_for(STROKES)

    def _value_for(self, aim: Objective) -> float:
        if aim is not self.aim:
            raise AttributeError(f"For {aim.expected_column}, pass objective={aim.name!r}.")
        return self.value

    def to_dict(self) -> dict[str, Any]:
        """As JSON has it, with places numbered from 1."""
        best = self.best_move
        found = {
            "game": self.position.game.name,
            "rules": self.rules,
            "draw": self.draw,
            "objective": self.objective,
            "exact": self.exact,
            **self._figures(best, self.value),
            "at_least": self.at_least,
            "at_most": self.at_most,
            "best_move": None if best is None else self._name(best),
            "moves": [
                {"move": self._name(m), **self._figures(m, x)} for m, x in self.moves.items()
            ],
            "board": board_json(self.position),
        }
        if not self.exact:
            found |= {"samples": self.samples, "solved": self.solved, "confidence": 0.95}
            found |= {"caveat": self.caveat or None}
        if choice := self.choice:
            scores = [{"move": self._name(move), "score": x} for move, x in choice.scores.items()]
            move = self._name(choice.move)
            found["player"] = {"name": choice.player, "move": move, "scores": scores}
        return found

    def _name(self, move: int) -> int | str:
        if move in self.partners:
            return describe_action(self.position, move, self.partners[move]).partition(" ")[2]
        return move_name(move, self.position)

    def _figures(self, move: int | None, value: float) -> dict[str, Any]:
        found = {self.aim.expected_column: value}
        if move not in self.intervals:
            return found
        _, low, high = self.intervals[move]
        return found | {"low": low, "high": high, "played_by": self.finishers[move]}

    def display(self) -> Picture:
        answer, board, moves = headline(self), self.position, advice(self)
        text = f"{answer}\n\n{board}\n\n{moves}"
        return Picture(text, answer.html() + board._repr_html_() + moves.html())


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
    found, is_learned = floors(played_out(view, players, deals, pool, progress), scale)
    whole, blank = _by_first_play(blank, view, {m: x.estimate.value for m, x in found.items()})
    by_move = {move: found[whole[move]] for move in whole}
    if ceiling:
        perfect, solved = perfect_play(blank.position, blank.variant, deals, scale, pool)
        blank = replace(blank, perfect=perfect, solved=solved)
    return replace(
        _ranked(blank, {move: floor.estimate.value for move, floor in by_move.items()}),
        intervals={move: floor.estimate for move, floor in by_move.items()},
        finishers={move: floor.player for move, floor in by_move.items()},
        worse=frozenset(move for move, floor in by_move.items() if floor.is_worse),
        samples=count,
        is_weak=not (is_learned or expert(objective=blank.aim).plays(blank.variant)),
    )


def weak_caveat(variant: Variant, objective: Objective = WIN) -> str:
    """For figures that are neither exact nor learned. It ends in a command."""
    return (
        "These are a weak player's figures, as no player here has learned this game well. The "
        f"best play may do far better, and by other moves. {how_to_train(variant, objective)}"
    )


def caveat_lines(caveat: str, flag: str) -> list[str]:
    """A caveat, if there is one, with its command on a line of its own, to be copied."""
    words, _, command = caveat.partition(" with: ")
    return [f"{words} and name its weights with {flag}:", command] if caveat else []


def label_of(objective: Objective) -> str:
    """For its value in a position: "Chance to win", or "Expected strokes"."""
    return f"{'Chance to' if objective.is_chance else 'Expected'} {objective}"


def headline(odds: Odds) -> Picture:
    label = label_of(odds.aim)
    answer = f"{label}: {_figure(odds, odds.value)}"
    basis = [f"The best fair play under {odds.variant}; exact, not sampled."]
    if not odds.exact:
        own = f"{_figure(odds, odds.value)} ({_range(odds, next(iter(odds.moves)))})"
        answer, basis = f"{label}, as {odds.played_by} plays: {own}", _basis(odds)
    both = Display(answer, [], basis)
    return Picture(str(both).replace("\n\n", "\n"), both.html())


def _basis(odds: Odds) -> list[str]:
    """What an estimate shows of the best fair play, and how it was made."""
    players = " or ".join(dict.fromkeys(odds.finishers[move] for move in odds.moves))
    bound = "The best fair play does at least as well."
    method = (
        f"An estimate under {odds.variant}: after each move, {players} finished the game on the "
        f"same {odds.samples:,} deals of the unseen cards."
    )
    if odds.at_least is not None and odds.at_most is not None:
        least, most = _figure(odds, odds.at_least), _figure(odds, odds.at_most)
        bound = f"The best fair play gets at least {least}, and at most {most}."
        method += (
            f" The {'ceiling' if odds.aim.is_chance else 'lower bound'} is from perfect play, "
            f"which sees every card, on {odds.solved:,} of them."
        )
    notes = [bound, f"{method} Ranges are 95% intervals."]
    return notes + caveat_lines(odds.caveat, "--player")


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
        row["chance" if odds.aim.is_chance else "strokes"] = _figure(odds, value)
        if not odds.exact:
            row["range"] = _range(odds, move)
        if len(set(odds.finishers.values())) > 1:
            row["played by"] = odds.finishers[move]
        if choice and choice.scores:
            row["its score"] = _score(choice.scores[move]) if move in choice.scores else ""
        rows.append(row | {"": "" if notes else _mark(odds, move)})
    if choice:
        notes.append(f"{choice.player} would {_action(odds, choice.move)}.")
    return Display("", rows, notes)


def _action(odds: Odds, move: int) -> str:
    """A player's move. It names no card that a draw turns up, nor a partner not yet chosen."""
    return (describe_move if move in odds.partners else describe_action)(odds.position, move)


def by_deal(answers: Sequence[tuple[int, Odds]], deck: Deck) -> Display:
    """A line for each numbered deal's odds."""
    rows, (_, first) = [], answers[0]
    variants = list(dict.fromkeys(each.variant for _, each in answers))
    is_exact = all(each.exact for _, each in answers)
    for number, each in answers:
        row, best = {"deal": str(number)}, each.best_move
        if len(variants) > 1:
            row |= {"rules": each.rules, "draw": each.draw}
        row["chance" if each.aim.is_chance else "strokes"] = _figure(each, each.value)
        if not is_exact:
            row["range"] = "exact" if best is None or each.exact else _range(each, best)
            row["played by"] = each.played_by or ""
        row["best move"] = ""
        if best is not None and not _note(each):
            row["best move"] = describe_action(each.position, best, each.partners.get(best))
        if each.choice:
            row[f"{each.choice.player}'s"] = _action(each, each.choice.move)
        rows.append(row)
    basis = "The best fair play; exact, not sampled."
    if not is_exact:
        basis = (
            f"A range is a 95% interval, from {max(each.samples for _, each in answers):,} games "
            "that the player finished after each move. The best fair play does at least as well."
        )
    under = variants[0] if len(variants) == 1 else first.position.game
    title = f"{label_of(first.aim)} in each deal ({deck.name} deck, seed {deck.seed}), {under}"
    caveats = dict.fromkeys(each.caveat for _, each in answers)
    lines = (line for each in caveats for line in caveat_lines(each, "--player"))
    return Display(title, rows, [basis, *lines])


def _mark(odds: Odds, move: int) -> str:
    if odds.exact:
        return "best" if _figure(odds, odds.moves[move]) == _figure(odds, odds.value) else ""
    if move == odds.best_move:
        return "its best" if odds.is_weak else "best"
    return "" if move in odds.worse else "too close to tell"


def _note(odds: Odds) -> str:
    if not odds.moves:
        return "The game is over."
    if odds.aim is WIN and not odds.value:
        hidden = "the stock" if odds.position.is_known else "the unseen cards"
        cause = f"No order of {hidden} wins." if odds.exact else "No sampled game was won."
        return f"{cause} For the best move, add --objective strokes."
    return ""


def _figure(odds: Odds, value: float) -> str:
    if not odds.exact:
        return f"{value:.1%}" if odds.aim.is_chance else f"{value:.2f}"
    if not odds.aim.is_chance:
        return f"{value:.3f}"
    return "<0.001%" if 0 < value < 1e-5 else f"{value:.3%}"  # A small chance is not none.


def _range(odds: Odds, move: int) -> str:
    _, low, high = odds.intervals[move]
    return f"{_figure(odds, low).removesuffix('%')} to {_figure(odds, high)}"


def _score(score: Any) -> str:
    if isinstance(score, tuple):
        return ", ".join(map(_score, score))
    return f"{float(score):.4g}" if isinstance(score, Real) else "declined"
