"""What tuning found, as data."""

from dataclasses import dataclass
from math import isnan
from typing import Any

import pandas as pd

from golfsim.common.shown import Pictured
from golfsim.common.statistics.intervals import Estimate
from golfsim.game.rules import Variant
from golfsim.players.player import Player


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Tuning(
    Pictured, by="studies.tuning.words:tuning_display", drawn_by="studies.tuning.plot:draw_search"
):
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
    worth: pd.DataFrame
    """For each parameter, how much worse the objective is with it put back, or set to 0."""
    history: pd.DataFrame
    """For each generation: the games so far, its candidates' mean results, and its centre."""

    def to_dict(self) -> dict[str, Any]:
        """As JSON has it."""
        estimates = {name: each for name, each in vars(self).items() if isinstance(each, Estimate)}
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
            "worth": [
                {key: None if isinstance(v, float) and isnan(v) else v for key, v in row.items()}
                for row in self.worth.to_dict("records")
            ],
        }
