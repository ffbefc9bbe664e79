"""What tuning found, as data, in words and as a plot."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from html import escape
from math import ceil
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from golfsim.common.display import Display, Picture, Pictured
from golfsim.common.numbers import brief_text, estimate_in, gap_text
from golfsim.common.statistics.intervals import Estimate
from golfsim.common.tables import json_records
from golfsim.common.text import counted
from golfsim.game.rules import Variant
from golfsim.game.scoring import Objective
from golfsim.players.player import Player
from golfsim.results.analysis.paired import PairedCounts

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LOSSES = {"loss_if_put_back": "loss if put back", "loss_at_zero": "loss if 0"}
_ACROSS = 4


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
    measure: Objective
    """The objective under the scoring asked for."""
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
    aimed: dict[str, Estimate]
    """By the `measure` that was tuned: the tuned mean, the starting one, and their difference."""
    worth: pd.DataFrame
    """For each parameter, how much worse the objective is with it put back, or set to 0."""
    history: pd.DataFrame
    """For each generation: the games so far, its candidates' mean results, and its centre."""

    def to_dict(self) -> dict[str, Any]:
        """As JSON has it."""
        found = {name: x for name, x in vars(self).items() if isinstance(x, Estimate)} | self.aimed
        return {
            "player": self.spec,
            "parameters": self.parameters,
            **{k: v for name, each in found.items() for k, v in each.columns(name).items()},
            "deals": self.deals,
            "confidence": 0.95,
            "starting_player": self.starting_player.name,
            "game": self.variant.game.name,
            "rules": self.variant.rules,
            "draw": self.variant.draw,
            **{name: getattr(self, name) for name in ("objective", "seed", "budget", "finished")},
            "scoring": self.measure.scoring,
            "worth": json_records(self.worth),
        }

    def table(self) -> Display:
        """The parameters and their worth, as people read them."""
        worth, measure = self.worth, self.measure
        losses = {key: name for key, name in _LOSSES.items() if worth[key].notna().any()}
        loss_text = partial(gap_text, percent=measure.is_chance, signed=False)
        rows = [
            {"parameter": row["parameter"]}
            | {name: _short(row[name]) for name in ("start", "tuned")}
            | {name: loss_text(estimate_in(row, key)) for key, name in losses.items()}
            for row in worth.to_dict("records")
        ]
        notes = [
            f"Played under {self.variant} on {counted(self.deals, 'deal')} of seed {self.seed} "
            "that the search never saw. ± marks a 95% interval.",
            f"A loss is what it costs, in {measure.unit}, to change that parameter alone; "
            f"each is from {counted(int(worth['deals'].max()), 'deal')}.",
        ]
        return Display(self._headline(), rows, notes if losses else notes[:1])

    def display(self) -> Picture:
        markup = f"{self.table().html()}<p><code>{escape(self.spec)}</code></p>"
        return Picture(f"{self.table()}\n\n{self.spec}", markup)

    def _headline(self) -> str:
        measure, (*means, change) = self.measure, self.aimed.values()
        tuned, start = (brief_text(each, percent=measure.is_chance) for each in means)
        said = f"{measure.verb} {measure.amount.format(tuned)}{' of deals' * measure.is_chance}"
        amount = f"{gap_text(change, percent=measure.is_chance)} {measure.unit}"
        verdict = measure.verdicts[change.value * measure.sign < 0]
        verdict = "no sure change" if change.covers(0) else verdict
        which = "tuned player" if self.finished else "best player so far"
        return f"The {which} {said}, against {start} at the start: {verdict} ({amount})."

    def _draw(self, figure: "Figure") -> "Figure":
        """The candidates' results above, and each parameter below, against the games played."""
        from golfsim.common import style
        from golfsim.results.plots.series import rule_look

        games, measure, (tuned, start, _) = self.history["games"], self.measure, self.aimed.values()
        paths = list(_paths(self.history["parameters"]))[: style.MAX_PANELS]
        rows, colour = ceil(len(paths) / _ACROSS), rule_look(self.variant.rules)["color"]
        figure.set_size_inches(8, 4.2 + 1.3 * rows)
        grid = figure.add_gridspec(2, height_ratios=[3.7, 0.5 + 1.3 * rows])
        upper, lower = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])

        ax, levels = upper.subplots(), {"start": start, "tuned": tuned}
        (dots,) = ax.plot(games, self.history[measure.mean_column], ".", color=colour)
        style.learning_curve(ax, (dots, "a generation's average"), levels, measure.is_chance)
        ax.set(xlabel="Games played by the search", ylabel=measure.label)
        was, now = (brief_text(x, percent=measure.is_chance).split()[0] for x in (start, tuned))
        basis = (
            f"{style.plain(self.starting_player.name)}, {self.variant}; the two lines are from "
            f"{counted(self.deals, 'fresh deal')}, with 95% intervals"
        )
        style.finish(ax, f"Tuning took the {measure.noun} from {was} to {now}", basis)

        heading = "Each parameter as the search went on, on a scale of its own"
        lower.suptitle(heading, x=0.02, ha="left", fontsize=10, color=style.INK)
        for number, (name, path) in enumerate(paths, start=1):
            ax = lower.add_subplot(rows, min(len(paths), _ACROSS), number)
            ax.plot(games, path, color=colour, linewidth=1.2)
            ax.set_title(style.plain(name), fontsize=9)
            ax.spines[["top", "right"]].set_visible(False)
            ax.tick_params(colors=style.MUTED, labelsize=8)
            ax.locator_params(nbins=3)
            style.games_axis(ax)
        return figure


def estimates(pair: PairedCounts, aim: Objective) -> dict[str, Any]:
    """The tuned mean, the starting one and their difference, by their names in a `Tuning`."""
    names = aim.mean_column, f"starting_{aim.mean_column}", f"{aim}_difference"
    found = pair.mean(aim), pair.swapped().mean(aim), pair.difference(aim)
    return dict(zip(names, found, strict=True))


def _paths(centres: pd.Series) -> Iterator[tuple[str, Any]]:
    """Each number's values, with those of a tuple apart."""
    for name, first in centres.iloc[0].items():
        for at, path in enumerate(np.vstack([centre[name] for centre in centres]).T):
            yield f"{name}[{at}]" if isinstance(first, tuple) else name, path


def _short(value: object) -> str:
    text = f"{value:.6g}" if isinstance(value, float) else str(value)
    return text if len(text) <= 16 else f"{text.count(',') + 1} numbers"
