"""What training made, how well it plays, and the plot of its learning."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from golfsim.common.display import Display, Pictured
from golfsim.common.files import PathName, save, user_path
from golfsim.common.numbers import brief_text, gap_text
from golfsim.common.statistics.intervals import Estimate
from golfsim.common.text import counted, listed
from golfsim.game.rules import Variant
from golfsim.game.scoring import WIN, Objective
from golfsim.players.built_in.expert import master
from golfsim.players.learned.player import Learned
from golfsim.results.analysis.paired import PairedCounts

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Training(Pictured):
    """`expert` with trained weights. Its figures are from `deals` that training never saw."""

    player: Learned
    path: Path | None
    """The weights' file, which `--player` accepts, if they were kept."""
    picture: Path | None = None
    """The learning curve's file, beside them."""
    variant: Variant
    seed: int
    games: int
    finished: bool
    relapsed: bool
    """Whether it ended worse than it began, so that the best weights on the way were kept."""
    objective: Objective
    measure: Objective
    """The objective under the scoring asked for. The learning curve keeps to the objective."""
    deals: int
    win_rate: Estimate
    mean_strokes: Estimate
    own: PairedCounts
    paired: dict[str, PairedCounts]
    """Other players' games on the same deals, each beside this one's."""
    history: pd.DataFrame
    """The learning curve: results on a few deals of its own, against the games played."""

    @property
    def rivals(self) -> dict[str, tuple[Estimate, Estimate]]:
        """By the objective: other players' means, and by how much this one's is higher."""
        aim, pairs = self.objective, self.paired.items()
        return {name: (each.mean(aim), each.swapped().difference(aim)) for name, each in pairs}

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
            **self.own.mean(self.measure).columns(self.measure.mean_column),
            "deals": self.deals,
            "confidence": 0.95,
            "game": self.variant.game.name,
            "rules": self.variant.rules,
            "draw": self.variant.draw,
            "objective": self.objective.name,
            **{name: getattr(self, name) for name in ("seed", "games", "finished")},
            "rivals": [
                {
                    "player": name,
                    **each.win_rate().columns("win_rate"),
                    **each.swapped().win_difference().columns("win_difference"),
                    **each.mean_strokes().columns("mean_strokes"),
                    **each.swapped().strokes_difference().columns("strokes_difference"),
                }
                for name, each in self.paired.items()
            ],
            "history": self.history.to_dict("records"),
        }

    def display(self) -> Display:
        aim, which = self.measure, "trained player" if self.finished else "best player so far"
        mean, lead = aim.noun, "its lead" if aim.is_chance else "it saves"
        rows = [{"player": self.player.name, mean: _mean_text(self.own, aim), lead: ""}]
        stronger: list[str] = []
        for name, theirs in self.paired.items():
            gain = (theirs.swapped() if aim.is_chance else theirs).difference(aim)
            text = gap_text(gain, percent=aim.is_chance) + " points" * aim.is_chance
            rows.append({"player": name, mean: _mean_text(theirs, aim), lead: text})
            stronger += [name] * (gain.high < 0)
        curve = self.history.iloc[:: -max(len(self.history) // 5, 1)][::-1]
        points = zip(curve[self.objective.mean_column], curve["games"], strict=True)
        steps = (f"{rough_amount(self.objective, value)} at {games:,}" for value, games in points)
        notes = [
            f"Played under {self.variant} on {counted(self.deals, 'deal')} of seed "
            f"{self.seed} that training never saw. ± marks a 95% interval.",
            f"As it learned, on {counted(int(curve['deals'].max()), 'other deal')}, it "
            f"{'won' if aim is WIN else 'averaged'} {', '.join(steps)} games.",
        ]
        if self.relapsed:
            notes.append("It ended worse than it began, so the best weights on the way were kept.")
        title = f"The {which} {self._answer(aim)}{' of deals' * aim.is_chance}."
        if stronger:
            remedy = "a larger --budget" + " and a new --out" * bool(self.path)
            title += f" It is still weaker than {listed(stronger)}: give it {remedy}."
        return Display(title, rows, notes)

    def _answer(self, aim: Objective) -> str:
        """What the player does: "wins 8.4% ±0.2", or "averages 5.79 ±0.03 strokes"."""
        return f"{aim.verb} {aim.amount.format(_mean_text(self.own, aim))}"

    def _draw(self, figure: "Figure") -> "Figure":
        """The win rate or mean score, against the games learned from."""
        from golfsim.common import style
        from golfsim.results.plots.series import rule_look

        history, variant, deals, aim = self.history, self.variant, self.deals, self.objective
        figure.set_size_inches(8, 4.5)
        ax, colour = figure.subplots(), rule_look(variant.rules)["color"]
        (curve,) = ax.plot(history["games"], history[aim.mean_column], ".-", color=colour)
        label = f"as it learned, on {history['deals'].max():,} deals"
        levels = {name: each.mean(aim) for name, each in self.paired.items()}
        style.learning_curve(ax, (curve, label), levels, aim.is_chance)
        ax.set(xlabel="Games learned from", ylabel=aim.label)
        basis = f"{variant}; that figure and the level lines are from {deals:,} fresh deals"
        style.finish(ax, f"The trained player {self._answer(aim)}", basis)
        return figure


def _mean_text(games: PairedCounts, aim: Objective) -> str:
    return brief_text(games.mean(aim), percent=aim.is_chance)


def rough_amount(objective: Objective, mean: float) -> str:
    """
    >>> rough_amount(WIN, 0.084)
    '8%'
    """
    return objective.amount.format(f"{mean:.0%}" if objective.is_chance else f"{mean:.1f}")
