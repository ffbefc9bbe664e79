"""What tuning found, as data and in words."""

from dataclasses import dataclass
from html import escape
from math import isnan
from typing import TYPE_CHECKING, Any

import pandas as pd

from golfsim.common.display import Display, Picture, Pictured
from golfsim.common.numbers import brief_text, estimate_in
from golfsim.common.statistics.intervals import Estimate
from golfsim.common.text import counted
from golfsim.game.rules import Variant
from golfsim.game.scoring import Objective, as_objective
from golfsim.players.player import Player

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Tuning(Pictured):
    """A tuned player. Every rate here is from `deals` that the search never saw, with a 95%
    interval; differences are tuned minus starting, on the same deals.
    """

    player: Player
    spec: str
    """The tuned player for `--player`, if it was given as text; otherwise just its name."""
    parameters: dict[str, Any]
    starting_player: Player
    variant: Variant
    objective: str
    scoring: str
    seed: int
    budget: int
    finished: bool
    deals: int
    win_rate: Estimate
    starting_win_rate: Estimate
    win_difference: Estimate
    mean_strokes: Estimate
    starting_mean_strokes: Estimate
    strokes_difference: Estimate
    aimed: tuple[Estimate, Estimate, Estimate]
    """By the `measure` that was tuned: the tuned mean, the starting one, and their difference."""
    worth: pd.DataFrame
    """For each parameter, how much worse the objective is with it put back, or set to 0."""
    history: pd.DataFrame
    """For each generation: the games so far, its candidates' mean results, and its centre."""

    @property
    def measure(self) -> Objective:
        return as_objective(self.objective).scored(self.scoring)

    def to_dict(self) -> dict[str, Any]:
        """As JSON has it."""
        estimates = {name: each for name, each in vars(self).items() if isinstance(each, Estimate)}
        mean = self.measure.mean_column
        names = (mean, f"starting_{mean}", f"{self.measure}_difference")
        estimates |= zip(names, self.aimed, strict=True)
        return {
            "player": self.spec,
            "parameters": self.parameters,
            **{k: v for name, each in estimates.items() for k, v in each.columns(name).items()},
            "deals": self.deals,
            "confidence": 0.95,
            "starting_player": self.starting_player.name,
            "game": self.variant.game.name,
            "rules": self.variant.rules,
            "draw": self.variant.draw,
            **{name: getattr(self, name) for name in ("objective", "seed", "budget", "finished")},
            "scoring": self.scoring,
            "worth": [
                {key: None if isinstance(v, float) and isnan(v) else v for key, v in row.items()}
                for row in self.worth.to_dict("records")
            ],
        }

    def table(self) -> Display:
        return Display(_headline(self), _rows(self), _notes(self))

    def display(self) -> Picture:
        markup = f"{self.table().html()}<p><code>{escape(self.spec)}</code></p>"
        return Picture(f"{self.table()}\n\n{self.spec}", markup)

    def _draw(self, figure: "Figure") -> "Figure":
        from golfsim.studies.tuning.plot import draw_search

        return draw_search(figure, self)


_LOSSES = {"loss_if_put_back": "loss if put back", "loss_at_zero": "loss if 0"}


def _headline(tuning: Tuning) -> str:
    measure, change = tuning.measure, tuning.aimed[2]
    tuned, start = (brief_text(each, percent=measure.is_chance) for each in tuning.aimed[:2])
    said = f"{measure.verb} {measure.amount.format(tuned)}{' of deals' * measure.is_chance}"
    amount = f"{_gap_text(tuning, change, signed=True)} {measure.unit}"
    verdict = measure.verdicts[change.value * measure.sign < 0]
    verdict = "no sure change" if change.covers(0) else verdict
    which = "tuned player" if tuning.finished else "best player so far"
    return f"The {which} {said}, against {start} at the start: {verdict} ({amount})."


def _rows(tuning: Tuning) -> list[dict[str, str]]:
    """The parameters and their worth, as people read them."""
    rows = tuning.worth.to_dict("records")
    losses = {key: name for key, name in _LOSSES.items() if tuning.worth[key].notna().any()}
    return [
        {"parameter": row["parameter"]}
        | {name: _short(row[name]) for name in ("start", "tuned")}
        | {name: _gap_text(tuning, estimate_in(row, key)) for key, name in losses.items()}
        for row in rows
    ]


def _notes(tuning: Tuning) -> list[str]:
    notes = [
        f"Played under {tuning.variant} on {counted(tuning.deals, 'deal')} of seed {tuning.seed} "
        "that the search never saw. ± marks a 95% interval."
    ]
    if tuning.worth[list(_LOSSES)].notna().any(axis=None):
        notes.append(
            f"A loss is what it costs, in {tuning.measure.unit}, to change that parameter alone; "
            f"each is from {counted(int(tuning.worth['deals'].max()), 'deal')}."
        )
    return notes


def _gap_text(tuning: Tuning, gap: Estimate, signed: bool = False) -> str:
    return brief_text(gap, percent=tuning.measure.is_chance, signed=signed).replace("%", "")


def _short(value: object) -> str:
    text = f"{value:.6g}" if isinstance(value, float) else str(value)
    return text if len(text) <= 16 else f"{text.count(',') + 1} numbers"
