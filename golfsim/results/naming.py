"""How tables and plots name some series, by what tells them apart, and word their means."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from golfsim.common.errors import InputError
from golfsim.common.numbers import confidence_text, estimate_in, estimate_parts, rough_text
from golfsim.common.statistics.intervals import Estimate
from golfsim.common.text import SCREEN_WIDTH, listed
from golfsim.game.rules import END_RULES, PAIRS
from golfsim.game.scoring import WIN, Kind, Objective
from golfsim.players.spec import PlayerSpec
from golfsim.results.store.series import Series, names_games

if TYPE_CHECKING:
    import pandas as pd

_PARAMETERS = re.compile(r"\(\w+=(?:[^()]|\([^()]*\))*\)")


@dataclass(frozen=True)
class Sweep:
    """Each member's name in results, and the value that it gives to every parameter."""

    members: dict[str, dict[str, Any]]

    @cached_property
    def varying(self) -> list[str]:
        first, *others = self.members.values()
        return [name for name in first if any(each.get(name) != first[name] for each in others)]

    @cached_property
    def stems(self) -> list[str]:
        return [stem(player) for player in self.members]

    @property
    def name(self) -> str:
        return ", ".join(dict.fromkeys(self.stems))

    def label(self, player: str) -> str:
        """A member's name with just the parameters that vary, unless its own label is enough."""
        # After a combination, they would seem to be those of its last term.
        if self.stems.count(stem(player)) == 1 or "+" in stem(player):
            return player
        return f"{stem(player)}({self.settings(player, self.varying)})"

    def settings(self, player: str, names: Iterable[str]) -> str:
        return ", ".join(f"{name}={self.members[player].get(name)}" for name in names)

    def fixed(self) -> str:
        """The parameters that were set away from their defaults, and alike for every member."""
        player, values = next(iter(self.members.items()))
        named = (name for name in values if re.search(rf"\b{name}=", player))
        return self.settings(player, (name for name in named if name not in self.varying))


def stem(player: str) -> str:
    """A player's name without its parameters."""
    return _PARAMETERS.sub("", player)


def sweeps_in(series: Iterable[Series]) -> list[Sweep]:
    """The sweeps among some series. Identities hold every parameter, so no code is run."""
    by_code: dict[str, dict[str, dict[str, Any]]] = {}
    for player, identity in dict.fromkeys((each.player, each.identity) for each in series):
        by_code.setdefault(stem(identity), {}).setdefault(player, _parameters(identity))
    for members in by_code.values():
        if any("objective" in values for values in members.values()):
            for values in members.values():
                values.setdefault("objective", WIN.name)
    # One player for each objective is no sweep.
    return [sweep for sweep in map(Sweep, by_code.values()) if {*sweep.varying} - {"objective"}]


def with_parameters(table: "pd.DataFrame", series: Sequence[Series]) -> "pd.DataFrame":
    """A table with a row for each series, and at its end a column for each varying parameter."""
    import pandas as pd

    names = dict.fromkeys(name for sweep in sweeps_in(series) for name in sweep.varying)
    given = [_parameters(each.identity) for each in series] if names else []
    for heading, name in beside({name: name for name in names}, table.columns).items():
        column = pd.Series(values := [each.get(name) for each in given], dtype=object)
        # With a gap, a plain column would turn whole numbers into floats.
        table[heading] = column.convert_dtypes() if None in values else column.infer_objects()
    return table


def beside(parameters: Mapping[str, Any], taken: Collection[str]) -> dict[str, Any]:
    """The same, but a name that a table already uses, such as `draw`, becomes `param_draw`."""
    renamed = {}
    for name, value in parameters.items():
        column = name
        while column in taken or (column != name and column in parameters):
            column = f"param_{column}"
        renamed[column] = value
    return renamed


def _parameters(identity: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    identity = re.sub(r"\binf(?=[,)])", "1e999", identity)  # A default may be infinite.
    with suppress(InputError):  # A user's own class of player may have any identity.
        for number, term in enumerate(PlayerSpec.parse(identity).terms, start=1):
            found |= {
                f"{name}_{number}" if name in found else name: value
                for name, value in term.parameters.items()
            }
    return found


Row = Mapping[str, Any]
Cells = dict[str, str]

RULES_BY_FAME = list(dict.fromkeys(["strict", "wrap", "no-wrap", *END_RULES, PAIRS]))
UNITS = {
    "strokes": "Strokes are the cards left.",
    "traditional": "Scores are traditional: the cards left, or on a win minus the stock left.",
}
_LEAST_NAME = 8
_OPTIMA = {
    Kind.ODDS: "is the ceiling for fair players: the best chance with the stock hidden.",
    Kind.PLAYED_ODDS: "leaves the fewest cards that anyone can expect to with the stock hidden.",
}


class Naming:
    """Words for the rows of a table, each of which has its `game`, `rules`, `draw` and `player`."""

    def __init__(self, series: Iterable[Series] = ()) -> None:
        self.series = list(series)
        self._sweeps = sweeps_in(self.series)
        self._sweep_of = {player: sweep for sweep in self._sweeps for player in sweep.members}
        self._names_games = names_games(self.series)
        self._names_draws = any(each.variant.must_play for each in self.series)

    def label(self, player: str) -> str:
        sweep = self._sweep_of.get(player)
        return sweep.label(player) if sweep else player

    def setting(self, row: Row) -> str:
        """Where a figure was measured, to follow it in a sentence: "under wrap"."""
        parts = {
            f"in {row['game']}": self._names_games,
            f"under {row['rules']}": row["rules"] != PAIRS,
            f"(draw {row['draw']})": self._names_draws,
        }
        return " ".join(part for part, is_needed in parts.items() if is_needed)

    def who(self, row: Row) -> str:
        return f"{self.label(row['player'])} {self.setting(row)}"

    def table(self, rows: Sequence[Row], cells: Callable[[Row], Cells]) -> list[Cells]:
        """Each row's names and `cells`. Parameters that vary get columns, if there is room."""
        figures = [cells(row) for row in rows]
        values = [self._values(row["player"]) for row in rows]
        if _width(figures) + _width(values) + _LEAST_NAME > SCREEN_WIDTH:
            values = [{} for _ in rows]
        table = []
        for row, own, rest in zip(rows, values, figures, strict=True):
            names = {"game": row["game"]} if self._names_games else {}
            names |= {"rules": row["rules"], "draw": row["draw"]}
            names["sight"] = "clairvoyant" if row["clairvoyant"] else "fair"
            name_of = stem if own and row["player"] in self._sweep_of else self.label
            names["player"] = name_of(row["player"])
            table.append(names | beside(own, {*names, *rest, "game"}) | rest)
        return table

    def notes(self, scoring: str) -> list[str]:
        """What the names leave unsaid."""
        kinds = {each.player: each.kind for each in self.series}
        seers = dict.fromkeys(each.player for each in self.series if each.clairvoyant)
        return [
            *self.sweep_notes(),
            *(f"{name} {_OPTIMA[kind]}" for name, kind in kinds.items() if kind.has_odds),
            *["The optimum's score is of games as played. A player that saves stock may beat it."]
            * (scoring == "traditional" and Kind.PLAYED_ODDS in kinds.values()),
            *[f"Clairvoyant play ({listed(seers)}) sees every card from the start."] * bool(seers),
        ]

    def sweep_notes(self) -> list[str]:
        """The parameters that labels leave out, being alike all through a sweep."""
        return [f"Every {each.name} has {each.fixed()}." for each in self._sweeps if each.fixed()]

    def _values(self, player: str) -> Cells:
        own = self._sweep_of[player].members[player] if player in self._sweep_of else {}
        return {name: str(own.get(name, "")) for each in self._sweeps for name in each.varying}


def _width(rows: Sequence[Cells]) -> int:
    names = rows[0] if rows else ()
    return sum(2 + max(len(name), *(len(row[name]) for row in rows)) for name in names)


def sighted(name: str, is_clairvoyant: bool) -> str:
    return f"{name} (clairvoyant)" if is_clairvoyant else name


def amount_text(mean: Estimate, objective: Objective) -> str:
    """For a sentence or a title: "18.0%", or "6.41 strokes"."""
    return objective.amount.format(rough_text(mean, percent=objective.is_chance))


def mean_cells(row: Row, objective: Objective) -> Cells:
    mean = estimate_in(row, objective.mean_column)
    value, interval = estimate_parts(mean, percent=objective.is_chance)
    return {objective.noun: value, f"{confidence_text(row['confidence'])} interval": interval}
