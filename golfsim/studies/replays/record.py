"""The record of a replayed game, as data, text and HTML."""

from dataclasses import dataclass
from typing import Any

from golfsim.common.shown import Shown
from golfsim.game.boards.solvitaire import board_json
from golfsim.game.deals.decks import Deck
from golfsim.game.position import Position, move_name
from golfsim.game.rules import Variant
from golfsim.game.scoring import Outcome
from golfsim.studies.replays.steps import SkillAndLuck, Step, skill_and_luck

YOU = "you"
"""The player of moves that were typed in."""


@dataclass(frozen=True, repr=False)
class Replay(Shown, by="studies.replays.words:replay_display"):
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
        return skill_and_luck(self.steps, float(self.outcome.won) if self.finished else None)

    def to_dict(self) -> dict[str, Any]:
        """The game as JSON has it, with places numbered from 1."""
        return {
            "deck": self.deck and self.deck.identity,
            "seed": self.deck and self.deck.seed,
            "deal": self.deal,
            "game": self.variant.game.name,
            "rules": self.variant.rules,
            "draw": self.variant.draw,
            "player": self.player,
            "clairvoyant": self.clairvoyant,
            "finished": self.finished,
            **self.outcome._asdict(),
            "perfect": self.perfect and self.perfect._asdict(),
            "losing_step": self.losing_step and self.losing_step.number,
            **({"fair": self.fair._asdict()} if self.fair else {}),
            "moves": [move_name(step.move, step.position) for step in self.steps],
            "steps": [_step_dict(step) for step in self.steps],
            "board": board_json(self.position),
        }

    def to_text(self, boards: bool = False) -> str:
        """The verdict, the board and the moves; with `boards`, the position before each move."""
        return str(self.display(boards))


def _step_dict(step: Step) -> dict[str, Any]:
    found = {
        "number": step.number,
        "move": move_name(step.move, step.position),
        "card": str(step.card),
        "best": step.best,
        "cost": step.cost,
        "better": None if step.better is None else move_name(step.better, step.position),
    }
    if step.win_probability is None:
        return found
    return found | {
        "win_probability": step.win_probability,
        "exact": step.exact,
        "regret": step.regret,
        "luck": step.luck,
        "best_bet": None if step.best_bet is None else move_name(step.best_bet, step.position),
    }
