"""The odds of a position and of its moves, as a record, as JSON and in words."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, NamedTuple

from golfsim.common.display import Display, Picture, Shown
from golfsim.common.statistics.intervals import Estimate
from golfsim.common.text import counted
from golfsim.game.boards.formats import board_json
from golfsim.game.deals.decks import Deck
from golfsim.game.position import Position, move_name
from golfsim.game.rules import Variant
from golfsim.game.scoring import STROKES, WIN, Objective, as_objective
from golfsim.players.learned.player import how_to_train
from golfsim.solver.narration import describe_action, describe_move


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
        f"same {counted(odds.samples, 'deal')} of the unseen cards."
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
