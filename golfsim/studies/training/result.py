"""What training made, and how well it plays."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from golfsim.common.display import Display, Pictured
from golfsim.common.files import PathName, save, user_path
from golfsim.common.numbers import brief_text, points_text
from golfsim.common.statistics.intervals import Estimate
from golfsim.common.text import counted, listed
from golfsim.game.rules import Variant
from golfsim.players.built_in.master import master
from golfsim.players.learned.player import Learned

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Training(Pictured):
    """`expert` with trained weights. Its rates are from `deals` that training never saw."""

    player: Learned
    path: Path | None
    """The weights' file, which `--player` accepts, if they were kept."""
    picture: Path | None = None
    """The learning curve's file, beside them."""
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

    def display(self) -> Display:
        which = "trained player" if self.finished else "best player so far"
        rate = brief_text(self.win_rate, percent=True)
        rows = [{"player": self.player.name, "win %": rate, "its lead": ""}] + [
            {
                "player": name,
                "win %": brief_text(theirs, percent=True),
                "its lead": points_text(lead),
            }
            for name, (theirs, lead) in self.rivals.items()
        ]
        curve = self.history.iloc[:: -max(len(self.history) // 5, 1)][::-1]
        steps = (f"{row.win_rate:.0%} at {row.games:,}" for row in curve.itertuples())
        notes = [
            f"Played under {self.variant} on {counted(self.deals, 'deal')} of seed "
            f"{self.seed} that training never saw. ± marks a 95% interval.",
            f"As it learned, on {counted(int(curve['deals'].max()), 'other deal')}, it won "
            f"{', '.join(steps)} games.",
        ]
        title = f"The {which} wins {rate} of deals."
        if stronger := [name for name, (_, lead) in self.rivals.items() if lead.high < 0]:
            title += f" It is still weaker than {listed(stronger)}: give it a larger --budget."
        return Display(title, rows, notes)

    def _draw(self, figure: "Figure") -> "Figure":
        from golfsim.studies.training.plot import draw_learning

        return draw_learning(figure, self)
