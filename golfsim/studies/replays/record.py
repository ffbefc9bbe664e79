"""The record of a replayed game, as data, text and HTML."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

from golfsim.common.display import Display, Picture, Shown, filled
from golfsim.common.text import counted
from golfsim.game.boards.formats import board_json
from golfsim.game.deals.decks import Deck
from golfsim.game.description import draw_html
from golfsim.game.position import Position, move_name
from golfsim.game.rules import DRAW, Variant
from golfsim.game.scoring import WIN, Objective, Outcome
from golfsim.players.odds.odds import SAMPLES
from golfsim.players.odds.result import caveat_lines, label_of, weak_caveat
from golfsim.solver.narration import describe_move, describe_outcome
from golfsim.studies.replays.steps import SkillAndLuck, Step, skill_and_luck

YOU = "you"
"""The player of moves that were typed in."""


@dataclass(frozen=True, repr=False)
class Replay(Shown):
    """A game. If finished, the costs of its steps add up to its strokes less those of `perfect`.

    If not, `outcome` counts the cards that are left where it stops.
    """

    player: str
    clairvoyant: bool
    variant: Variant
    position: Position
    steps: tuple[Step, ...]
    outcome: Outcome
    perfect: Outcome | None  # None if some cards were never seen.
    deck: Deck | None = None
    deal: int | None = None
    objective: Objective = WIN  # What `fair` and the steps' values are about.

    @property
    def moves(self) -> list[int]:
        return [step.move for step in self.steps]

    @property
    def costly_steps(self) -> list[Step]:
        return [step for step in self.steps if step.cost]

    @property
    def losing_step(self) -> Step | None:
        """The move after which a winnable game could no longer be won, if there was one."""
        return next(iter(self.costly_steps), None) if self.perfect and self.perfect.won else None

    @property
    def last_position(self) -> Position:
        if not self.steps:
            return self.position
        return self.steps[-1].position.after(self.steps[-1].move, self.variant)

    @property
    def finished(self) -> bool:
        return not self.last_position.legal_moves(self.variant)

    @cached_property
    def fair(self) -> SkillAndLuck | None:
        """The result split into skill and luck, if the moves were weighed by their odds."""
        result = float(self.objective.value(self.outcome.strokes)) if self.finished else None
        return skill_and_luck(self.steps, result)

    @property
    def caveat(self) -> str:
        """What must be said with `fair`, if it rests on a weak player's figures. Else empty."""
        is_weak = any(step.is_weak for step in self.steps)
        return weak_caveat(self.variant, self.objective) if is_weak else ""

    def to_dict(self) -> dict[str, Any]:
        """The game as JSON has it, with places numbered from 1."""
        steps = list(map(_step_dict, self.steps))
        return {
            "deck": self.deck and self.deck.identity,
            "seed": self.deck and self.deck.seed,
            "deal": self.deal,
            "game": self.variant.game.name,
            "rules": self.variant.rules,
            "draw": self.variant.draw,
            "objective": self.objective.name,
            "player": self.player,
            "clairvoyant": self.clairvoyant,
            "finished": self.finished,
            **self.outcome._asdict(),
            "perfect": self.perfect and self.perfect._asdict(),
            "losing_step": self.losing_step and self.losing_step.number,
            **({"fair": self.fair._asdict(), "caveat": self.caveat or None} if self.fair else {}),
            "moves": [step["move"] for step in steps],
            "steps": steps,
            "board": board_json(self.position),
        }

    def to_text(self, boards: bool = False) -> str:
        """The verdict, the board and the moves; with `boards`, the position before each move."""

        def row(number: str, on: str, made: str, *cells: str) -> str:
            figures = "".join(f"{figure:>9}" for figure in cells[:-1])
            return f"{number:>4}  {on:2}  {made:11}{figures}  {cells[-1]}".rstrip()

        lines = [filled(line) for line in _verdict(self)]
        if account := _account(self):
            width = max(map(len, account)) + 2
            lines += ["", *(f"  {label:{width}}{figure:>8}" for label, figure in account.items())]
        lines += ["", filled(_title(self)), "", str(self.position), "", row(*_headings(self))]
        for step in self.steps:
            if boards and step.number > 1:
                lines += ["", str(step.position), ""]
            lines.append(row(*_cells(step)))
        if not self.finished:
            lines += ["", str(self.last_position)]
        return "\n".join([*lines, "", filled(_key(self))])

    def display(self, boards: bool = False) -> Picture:
        return Picture(self.to_text(boards), _html(self))


def _step_dict(step: Step) -> dict[str, Any]:
    found = {
        "number": step.number,
        "move": move_name(step.move, step.position),
        "card": str(step.card),
        "best": step.best,
        "cost": step.cost,
        "better": None if step.better is None else move_name(step.better, step.position),
    }
    if step.value is None:
        return found
    return found | {
        step.objective.expected_column: step.value,
        "exact": step.exact,
        "played_by": step.played_by,
        "regret": step.regret,
        "luck": step.luck,
        "best_bet": None if step.best_bet is None else move_name(step.best_bet, step.position),
    }


def _html(replay: Replay) -> str:
    """Each marked move opens, below the table, to show the position that it was made in."""
    account = [{"": label, "figure": figure} for label, figure in _account(replay).items()]
    rows = [dict(zip(_headings(replay), _cells(step), strict=True)) for step in replay.steps]
    marked = (
        f"<details><summary>Before move {step.number}</summary>{draw_html(step.position)}</details>"
        for step in replay.steps
        if (step.best_bet if replay.fair else step.better) is not None
    )
    verdict = Display(" ".join(_verdict(replay)), account).html()
    start = f"<p>{escape(_title(replay))}</p>{draw_html(replay.position)}"
    end = "" if replay.finished else draw_html(replay.last_position)
    return verdict + start + Display("", rows, [_key(replay)]).html() + "".join(marked) + end


def _title(replay: Replay) -> str:
    deck = replay.deck
    where = f"Deal {replay.deal} ({deck.name} deck, seed {deck.seed})" if deck else "Board"
    return f"{where}, {replay.variant}"


def _verdict(replay: Replay) -> list[str]:
    """The answer, a sentence or two to a line."""
    sight = "clairvoyant" if replay.clairvoyant else "fair"
    who = "Your game" if replay.player == YOU else f"{replay.player} ({sight})"
    ending = describe_outcome(replay.outcome, replay.variant.game)
    if not replay.finished:
        moves, cards = counted(len(replay.steps), "move"), counted(replay.outcome.strokes, "card")
        ending = f"stops early: after {moves}, it has {cards} to clear"
    lines = [f"{who} {ending}."]
    if replay.fair:
        lines += [_skill(replay), *caveat_lines(replay.caveat, "--weights")]
    if not replay.perfect:
        return [*lines, "Some cards were never seen, so there is no hindsight."]
    perfect = describe_outcome(replay.perfect, replay.variant.game)
    return [*lines, f"Perfect play, which sees every card, {perfect}.", _hindsight(replay)]


def _hindsight(replay: Replay) -> str:
    if not replay.costly_steps:
        return "Even in hindsight, no move cost a stroke."
    if step := replay.losing_step:
        found = f"In hindsight, the win slipped away at move {step.number}"
        if replay.fair and not step.is_weak:
            was = "though it was" if step.exact else "though it was as good as"
            return f"{found}, {was if step.best_bet is None else 'which was not'} the best bet."
    else:
        extra = counted(sum(step.cost or 0 for step in replay.steps), "stroke")
        moves = counted(len(replay.costly_steps), "move")
        found = f"It could not be won. In hindsight, {moves} cost {extra}"
    if replay.fair or replay.clairvoyant or not replay.costly_steps[0].position.unseen:
        return f"{found}."
    return (
        f"{found}. That need not be a mistake: the player could not see what was coming. To judge "
        "each move by its odds, add --fair."
    )


def _skill(replay: Replay) -> str:
    short = [step for step in replay.steps if step.best_bet is not None]
    judged = f"By {_finishers(replay)}'s play, " if replay.caveat else ""
    if not short:
        is_exact = all(step.exact for step in replay.steps)
        loss = "gave up any chance of a win" if replay.objective is WIN else "was a poor bet"
        fault = loss if is_exact else "was surely a poor bet"
        return f"{judged}{'no' if judged else 'No'} move {fault}."
    worst = max(short, key=lambda step: step.regret or 0)
    most = f"; move {worst.number} gave up the most" if short[1:] else f": move {worst.number}"
    return f"{judged}{counted(len(short), 'move')} fell short of the best bet{most}."


def _finishers(replay: Replay) -> str:
    """Those whose play the estimates are, the most frequent first."""
    names = Counter(step.played_by for step in replay.steps if step.played_by)
    return " or ".join(name for name, _ in names.most_common())


def _account(replay: Replay) -> dict[str, str]:
    """Any play above a floor's counts with the luck."""
    if not replay.fair:
        return {}
    label, is_chance = label_of(replay.objective), replay.objective.is_chance
    form, places, verb = (".2%", 4, "given up") if is_chance else (".2f", 2, "added")
    split = replay.fair.rounded(places)
    opening, luck = f"{label} at the start", "Luck: brought by the cards"
    if first := replay.steps[0].played_by:
        opening, luck = f"{opening}, for {first}", f"Luck, and any play better than {first}'s"
    return {
        opening: f"{split.start:{form}}",
        f"Skill: {verb} by the moves": f"{split.skill:+z{form}}",
        luck: f"{split.luck:+z{form}}",
        "Result" if replay.finished else f"{label} from here": f"{split.result:{form}}",
    }


def _headings(replay: Replay) -> list[str]:
    value = "Chance" if replay.objective.is_chance else "Strokes"
    own = [value, "Regret", "Luck", "Best bet"] if replay.fair else ["Best", "In hindsight"]
    return ["Move", "On", "Made", *own]


def _cells(step: Step) -> list[str]:
    """A step's move, its figures, and then its note."""
    at = step.position
    cells = [str(step.number), str(at.foundation), describe_move(at, step.move)]
    if step.value is None:
        saving = f"would have saved {counted(step.cost or 0, 'stroke')}"
        note = "" if step.better is None else f"{describe_move(at, step.better)} {saving}"
        return [*cells, str(step.best), note]
    forms = (".2%", ".0%") if step.objective.is_chance else (".2f", ".1f")
    form, least = forms[not step.exact], 1e-4 if step.objective.is_chance else 0.01

    def figure(value: float) -> str:
        """What is small does not print as nothing."""
        return f"<{least:{form}}" if step.exact and 0 < value < least else f"{value:{form}}"

    value = figure(step.value) if step.exact else f"~{figure(step.value)}"
    luck = f"{step.luck:+z{form}}" if step.luck and at.turns_up(step.move) else ""
    if step.best_bet is None:
        return [*cells, value, "", luck, ""]
    bet = "draw" if step.best_bet == DRAW else describe_move(at, step.best_bet)
    return [*cells, value, figure(step.regret or 0), luck, bet]


def _key(replay: Replay) -> str:
    places = f"{replay.variant.game.layout.noun.title()}s are in brackets."
    if replay.variant.game.pairs:
        places = "A pair is two moves: one lifts a card, and the next takes both. On is the waste."
    if not replay.fair:
        return f"{places} Best is the fewest strokes still possible, with every card seen."
    games = f"{SAMPLES:,} sampled games that {_finishers(replay)}"
    if replay.objective.is_chance:
        value, regret = "Chance is that of a win", "the best bet's chance less this one"
        estimate = f"a floor: the share of {games} won from there. The best play may win more"
    else:
        value, regret = "Strokes is the score to expect", "this score less the best bet's"
        estimate = f"the mean of {games} finished from there. The best play may score lower"
    basis = "under the best play from what could be seen; it is exact"
    if not all(step.exact for step in replay.steps):
        marked = "A move is marked only if it did surely worse"
        basis = f"from what could be seen. ~ marks {estimate}. {marked}"
    return (
        f"{places} {value} after the move, {basis}. Regret is {regret}. Luck is how far the cards "
        "that turned up then moved it."
    )
