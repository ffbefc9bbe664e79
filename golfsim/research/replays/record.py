"""The record of a replayed game, as data, text and HTML."""

import textwrap
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

from golfsim.boards.narration import describe_move, describe_outcome, moved_card
from golfsim.boards.solvitaire import board_json
from golfsim.deals.decks import Deck
from golfsim.game.cards import Card
from golfsim.game.drawing import card_html, draw_html
from golfsim.game.position import Position, move_name
from golfsim.game.rules import DRAW, Variant
from golfsim.game.scoring import Outcome
from golfsim.text import counted

_KEY = (
    "Columns are in brackets. Best is the fewest strokes still possible. Costs are hindsight: "
    "perfect play sees the stock, so a costly move may have been the best bet."
)
_CELL = '<td style="text-align:left;vertical-align:top">{}</td>'


class Step(NamedTuple):
    """A move, the position that it was made in, and its price."""

    number: int
    position: Position
    move: int
    best: int
    """The fewest strokes still within reach after the move."""
    cost: int
    """How many more that is than before it."""
    better: int | None
    """A move that would have cost nothing, if this one did."""

    @property
    def card(self) -> Card:
        return moved_card(self.position, self.move)


@dataclass(frozen=True, repr=False)
class Replay:
    """A finished game. The costs of its steps add up to its strokes less those of `perfect`."""

    player: str
    clairvoyant: bool
    variant: Variant
    position: Position
    steps: tuple[Step, ...]
    outcome: Outcome
    perfect: Outcome
    deck: Deck | None = None
    deal: int | None = None

    @property
    def moves(self) -> list[int]:
        return [step.move for step in self.steps]

    @property
    def costly_steps(self) -> list[Step]:
        return [step for step in self.steps if step.cost]

    @property
    def losing_step(self) -> Step | None:
        """The move after which a winnable game could no longer be won, if there was one."""
        return next(iter(self.costly_steps), None) if self.perfect.won else None

    def to_dict(self) -> dict[str, Any]:
        """The game as JSON has it, with columns numbered from 1."""
        return {
            "deck": self.deck and self.deck.identity,
            "seed": self.deck and self.deck.seed,
            "deal": self.deal,
            "rules": self.variant.rules,
            "draw": self.variant.draw,
            "player": self.player,
            "clairvoyant": self.clairvoyant,
            **self.outcome._asdict(),
            "perfect": self.perfect._asdict(),
            "losing_step": self.losing_step and self.losing_step.number,
            "moves": [move_name(move) for move in self.moves],
            "steps": [
                {
                    "number": step.number,
                    "move": move_name(step.move),
                    "card": str(step.card),
                    "best": step.best,
                    "cost": step.cost,
                    "better": None if step.better is None else move_name(step.better),
                }
                for step in self.steps
            ],
            "board": board_json(self.position),
        }

    def to_text(self, boards: bool = False) -> str:
        """The board, the moves and a verdict; with `boards`, the position before each move."""
        lines = [self._title(), "", str(self.position), "", "Move  On  Made         Best"]
        for step in self.steps:
            if boards and step.number > 1:
                lines += ["", textwrap.indent(str(step.position), " " * 10), ""]
            on, made = str(step.position.foundation), describe_move(step.position, step.move)
            lines.append(
                f"{step.number:4}  {on:2}  {made:12} {step.best:4}  {_mark(step)}".rstrip()
            )
        closing = [textwrap.fill(line, 79) for line in (_KEY, "", *self._verdict())]
        return "\n".join([*lines, "", *closing])

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        verdict = " ".join(map(escape, self._verdict()))
        heading = "".join(map(_CELL.format, ["Move", "On", "Made", "Best", ""]))
        return (
            f"<div><p><b>{escape(self._title())}</b></p>{draw_html(self.position)}<p>{verdict}</p>"
            f'<table><tr style="font-weight:bold">{heading}</tr>'
            f"{''.join(map(_row_html, self.steps))}</table><p><small>{_KEY}</small></p></div>"
        )

    def _title(self) -> str:
        where = "Board"
        if self.deck:
            where = f"Deal {self.deal} ({self.deck.name} deck, seed {self.deck.seed})"
        return f"{where}, {self.variant}"

    def _verdict(self) -> list[str]:
        sight = "clairvoyant" if self.clairvoyant else "fair"
        if self.losing_step:
            cause = f"Move {self.losing_step.number} lost the game."
        elif self.costly_steps:
            extra = counted(self.outcome.strokes - self.perfect.strokes, "stroke")
            cause = f"It could not be won; {counted(len(self.costly_steps), 'move')} cost {extra}."
        else:
            cause = "No move cost a stroke."
        return [
            f"{self.player} ({sight}) {describe_outcome(self.outcome)}.",
            f"Perfect play (clairvoyant) {describe_outcome(self.perfect)}.",
            cause,
        ]


def _mark(step: Step) -> str:
    if step.better is None:
        return ""
    return (
        f"cost {counted(step.cost, 'stroke')}; better: {describe_move(step.position, step.better)}"
    )


def _row_html(step: Step) -> str:
    """The row of a costly move opens to show the position that it was made in."""
    card = card_html(step.card)
    made = f"draw {card}" if step.move == DRAW else f"play {card} ({step.move + 1})"
    mark = _mark(step)
    if mark:
        mark = f"<details><summary><b>{mark}</b></summary>{draw_html(step.position)}</details>"
    cells = [step.number, card_html(step.position.foundation), made, step.best, mark]
    shade = ' style="background:rgba(220,60,60,0.15)"' if mark else ""
    return f"<tr{shade}>{''.join(map(_CELL.format, cells))}</tr>"
