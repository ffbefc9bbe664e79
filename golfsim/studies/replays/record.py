"""The record of a replayed game, as data, text and HTML."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from golfsim.common.display import Picture, Shown, filled
from golfsim.common.text import counted
from golfsim.game.boards.formats import board_json
from golfsim.game.deals.decks import Deck
from golfsim.game.description import card_html, draw_html
from golfsim.game.position import Position, move_name
from golfsim.game.rules import DRAW, Variant
from golfsim.game.scoring import WIN, Objective, Outcome
from golfsim.players.odds.odds import SAMPLES, caveat_lines, label_of, weak_caveat
from golfsim.solver.narration import describe_move, describe_outcome
from golfsim.studies.replays.steps import SkillAndLuck, Step, skill_and_luck

YOU = "you"
"""The player of moves that were typed in."""

_CELL = '<td style="text-align:left;vertical-align:top">{}</td>'
_FIGURE = '<td style="text-align:right;vertical-align:top">{}</td>'
_KEYS = {  # For a chance, or not: what a value, an estimate of it and a regret are.
    True: (
        "Chance is that of a win",
        "a floor: the share of {games} that {who} won from there. The best play may win more",
        "the best bet's chance less this one",
    ),
    False: (
        "Strokes is the score to expect",
        "the mean of {games} that {who} finished from there. The best play may score lower",
        "this score less the best bet's",
    ),
}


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

    @property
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
            "moves": [move_name(step.move, step.position) for step in self.steps],
            "steps": [_step_dict(step) for step in self.steps],
            "board": board_json(self.position),
        }

    def to_text(self, boards: bool = False) -> str:
        """The verdict, the board and the moves; with `boards`, the position before each move."""
        return str(self.display(boards))

    def display(self, boards: bool = False) -> Picture:
        return Picture(_text(self, boards), _html(self))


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


def _text(replay: Replay, boards: bool) -> str:
    lines = [filled(line) for line in _verdict(replay)]
    if replay.fair:
        width = max(len(label) for label, _ in _account(replay)) + 2
        lines += ["", *(f"  {label:{width}}{figure:>8}" for label, figure in _account(replay))]
    lines += ["", filled(_title(replay)), "", str(replay.position), ""]
    lines.append(_row_text("Move", "On", "Made", _headings(replay)))
    for step in replay.steps:
        if boards and step.number > 1:
            lines += ["", str(step.position), ""]
        on, made = str(step.position.foundation), describe_move(step.position, step.move)
        lines.append(_row_text(str(step.number), on, made, _cells(step)))
    if not replay.finished:
        lines += ["", str(replay.last_position)]
    return "\n".join([*lines, "", filled(_key(replay))])


def _html(replay: Replay) -> str:
    answer, *rest = map(escape, _verdict(replay))
    split = "".join(
        f"<tr>{_CELL.format(escape(label))}{_FIGURE.format(figure)}</tr>"
        for label, figure in _account(replay)
    )
    heading = _cells_html("Move", "On", "Made", *_headings(replay))
    return (
        f"<div><p><b>{answer}</b> {' '.join(rest)}</p>{split and f'<table>{split}</table>'}"
        f"<p>{escape(_title(replay))}</p>{draw_html(replay.position)}"
        f'<table><tr style="font-weight:bold">{heading}</tr>'
        f"{''.join(map(_row_html, replay.steps))}</table>"
        f"{'' if replay.finished else draw_html(replay.last_position)}"
        f"<p><small>{escape(_key(replay))}</small></p></div>"
    )


def _title(replay: Replay) -> str:
    where = "Board"
    if replay.deck:
        where = f"Deal {replay.deal} ({replay.deck.name} deck, seed {replay.deck.seed})"
    return f"{where}, {replay.variant}"


def _verdict(replay: Replay) -> list[str]:
    """The answer, a sentence or two to a line."""
    sight = "clairvoyant" if replay.clairvoyant else "fair"
    who = "Your game" if replay.player == YOU else f"{replay.player} ({sight})"
    ending = describe_outcome(replay.outcome, replay.variant.game)
    if not replay.finished:
        moves, cards = counted(len(replay.steps), "move"), counted(replay.outcome.strokes, "card")
        ending = f"is not finished: after {moves}, it has {cards} to clear"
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
            return f"{found}, {'which was not' if _is_marked(step) else was} the best bet."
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
    short = [step for step in replay.steps if _is_marked(step)]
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


def _account(replay: Replay) -> list[tuple[str, str]]:
    """Lines that add up as they are printed. Any play above a floor's counts with the luck."""
    if not (split := replay.fair):
        return []
    label, is_chance = label_of(replay.objective), replay.objective.is_chance
    form, places, verb = (".2%", 4, "given up") if is_chance else (".2f", 2, "added")
    start, skill, result = (round(x, places) for x in (split.start, split.skill, split.result))
    opening, luck = f"{label} at the start", "Luck: brought by the cards"
    if first := replay.steps[0].played_by:
        opening, luck = f"{opening}, for {first}", f"Luck, and any play better than {first}'s"
    return [
        (opening, f"{start:{form}}"),
        (f"Skill: {verb} by the moves", f"{skill:+z{form}}"),
        (luck, f"{result - start - skill:+z{form}}"),
        ("Result" if replay.finished else f"{label} from here", f"{result:{form}}"),
    ]


def _is_marked(step: Step) -> bool:
    """Whether the table points to another move."""
    return (step.better if step.regret is None else step.best_bet) is not None


def _headings(replay: Replay) -> list[str]:
    """Those of `cells`."""
    value = "Chance" if replay.objective.is_chance else "Strokes"
    return [value, "Regret", "Luck", "Best bet"] if replay.fair else ["Best", "In hindsight"]


def _cells(step: Step) -> list[str]:
    """A step's figures, and then its note."""
    if step.value is None:
        if step.better is None:
            return [str(step.best), ""]
        better = describe_move(step.position, step.better)
        return [str(step.best), f"{better} would have saved {counted(step.cost or 0, 'stroke')}"]
    forms = (".2%", ".0%") if step.objective.is_chance else (".2f", ".1f")
    form, luck = forms[not step.exact], ""
    value = _figure(step.value, form) if step.exact else f"~{step.value:{form}}"
    if step.luck and step.position.turns_up(step.move):
        luck = f"{step.luck:+z{form}}"
    if step.best_bet is None:
        return [value, "", luck, ""]
    bet = "draw" if step.best_bet == DRAW else describe_move(step.position, step.best_bet)
    regret = _figure(step.regret or 0, form) if step.exact else f"{step.regret:{form}}"
    return [value, regret, luck, bet]


def _key(replay: Replay) -> str:
    places = f"{replay.variant.game.layout.noun.title()}s are in brackets."
    if replay.variant.game.pairs:
        places = "A pair is two moves: one lifts a card, and the next takes both. On is the waste."
    if not replay.fair:
        return f"{places} Best is the fewest strokes still possible, with every card seen."
    value, estimate, regret = _KEYS[replay.objective.is_chance]
    basis = "under the best play from what could be seen; it is exact"
    if not all(step.exact for step in replay.steps):
        estimate = estimate.format(games=f"{SAMPLES:,} sampled games", who=_finishers(replay))
        basis = (
            f"from what could be seen. ~ marks {estimate}. A move is marked only if it did surely "
            "worse"
        )
    return (
        f"{places} {value} after the move, {basis}. Regret is {regret}. Luck is how far the cards "
        "that turned up then moved it."
    )


def _figure(value: float, form: str) -> str:
    """To two places, of a percentage or not. What is small does not print as nothing."""
    least = 1e-4 if form.endswith("%") else 0.01
    return f"<{least:{form}}" if 0 < value < least else f"{value:{form}}"


def _row_text(number: str, on: str, made: str, cells: Sequence[str]) -> str:
    figures = "".join(f"{figure:>9}" for figure in cells[:-1])
    return f"{number:>4}  {on:2}  {made:11}{figures}  {cells[-1]}".rstrip()


def _cells_html(number: str, on: str, made: str, *cells: str) -> str:
    figures = "".join(_FIGURE.format(escape(figure)) for figure in cells[:-1])
    words = _CELL.format(on) + _CELL.format(made)
    return _FIGURE.format(number) + words + figures + _CELL.format(cells[-1])


def _row_html(step: Step) -> str:
    """The row of a marked move opens to show the position that it was made in."""
    card, (*figures, note) = card_html(step.card), _cells(step)
    made = describe_move(step.position, step.move).replace(str(step.card), f"{card} ", 1)
    if note:
        note = f"<details><summary><b>{note}</b></summary>{draw_html(step.position)}</details>"
    row = _cells_html(str(step.number), card_html(step.position.foundation), made, *figures, note)
    # Red is for a real mistake, and hindsight has only grey.
    colour = "128,128,128" if step.regret is None else "220,60,60"
    shade = f' style="background:rgba({colour},0.15)"' if note else ""
    return f"<tr{shade}>{row}</tr>"
