"""What training made, and how well it plays."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from golfsim.common.files import PathName, save, user_path
from golfsim.common.shown import Pictured
from golfsim.common.statistics.intervals import Estimate
from golfsim.game.rules import Variant
from golfsim.players.built_in.master import master
from golfsim.players.learned.player import Learned


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Training(
    Pictured,
    by="studies.training.words:training_display",
    drawn_by="studies.training.plot:draw_learning",
):
    """`expert` with trained weights. Its rates are from `deals` that training never saw."""

    player: Learned
    path: Path | None
    """The weights' file, which `--player` accepts, if they were kept."""
    variant: Variant
    seed: int
    games: int
    finished: bool
    deals: int
    win_rate: Estimate
    mean_strokes: Estimate
    rivals: dict[str, tuple[Estimate, Estimate]]
    """Other players' win rates on the same deals, and by how much this one's is higher."""
    history: pd.DataFrame
    """The learning curve: results on a few deals of its own, against the games played."""

    @property
    def master(self) -> Learned:
        """`master`, with the same weights."""
        assert self.player.trained
        return master.using(self.player.trained)

    def save(self, path: PathName) -> None:
        """Write the weights to a .json file, which then names the player."""
        assert self.player.trained
        save(user_path(path), self.player.trained.text.encode())

    def to_dict(self) -> dict[str, Any]:
        """As JSON has it."""
        return {
            "player": str(self.path or self.player.name),
            "name": self.player.name,
            **self.win_rate.columns("win_rate"),
            **self.mean_strokes.columns("mean_strokes"),
            "deals": self.deals,
            "confidence": 0.95,
            "game": self.variant.game.name,
            "rules": self.variant.rules,
            "draw": self.variant.draw,
            **{name: getattr(self, name) for name in ("seed", "games", "finished")},
            "rivals": [
                {"player": name, **rate.columns("win_rate"), **lead.columns("win_difference")}
                for name, (rate, lead) in self.rivals.items()
            ],
            "history": self.history.to_dict("records"),
        }
