"""How tables and plots name some series: by what tells them apart."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from golfsim.common.text import SCREEN_WIDTH, listed
from golfsim.game.rules import END_RULES, PAIRS
from golfsim.game.scoring import Kind
from golfsim.results.store.series import Series, names_games
from golfsim.results.store.sweeps import beside, stem, sweeps_in

Row = Mapping[str, Any]
Cells = dict[str, str]

RULES_BY_FAME = list(dict.fromkeys(["strict", "wrap", "no-wrap", *END_RULES, PAIRS]))
_LEAST_NAME = 8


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

    def table(self, rows: Sequence[Row], cells: Callable[[Row], Cells]) -> list[Cells]:
        """Each row's names and `cells`. Parameters that vary get columns, if there is room."""
        figures = [cells(row) for row in rows]
        values = [self._values(row["player"]) for row in rows]
        if _width(figures) + _width(values) + _LEAST_NAME > SCREEN_WIDTH:
            values = [{} for _ in rows]
        return [
            names | beside(own, {*names, *rest, "game"}) | rest
            for row, own, rest in zip(rows, values, figures, strict=True)
            for names in [self._names(row, has_columns=bool(own))]
        ]

    def notes(self) -> list[str]:
        """What the names leave unsaid."""
        kinds = {each.player: each.kind for each in self.series}
        seers = dict.fromkeys(each.player for each in self.series if each.clairvoyant)
        return [
            *self.sweep_notes(),
            *(
                f"{name} is the ceiling for fair players: the best chance with the stock hidden."
                for name, kind in kinds.items()
                if kind is Kind.ODDS
            ),
            *(
                [f"Clairvoyant play ({listed(seers)}) sees every card from the start."]
                if seers
                else []
            ),
        ]

    def sweep_notes(self) -> list[str]:
        """The parameters that labels leave out, being alike all through a sweep."""
        return [f"Every {each.name} has {each.fixed()}." for each in self._sweeps if each.fixed()]

    def _values(self, player: str) -> Cells:
        own = self._sweep_of[player].members[player] if player in self._sweep_of else {}
        return {name: str(own.get(name, "")) for each in self._sweeps for name in each.varying}

    def _names(self, row: Row, has_columns: bool) -> Cells:
        player = row["player"]
        return {
            **({"game": row["game"]} if self._names_games else {}),
            "rules": row["rules"],
            "draw": row["draw"],
            "sight": "clairvoyant" if row["clairvoyant"] else "fair",
            "player": stem(player)
            if has_columns and player in self._sweep_of
            else self.label(player),
        }


def _width(rows: Sequence[Cells]) -> int:
    names = rows[0] if rows else ()
    return sum(2 + max(len(name), *(len(row[name]) for row in rows)) for name in names)


def sighted(name: str, is_clairvoyant: bool) -> str:
    return f"{name} (clairvoyant)" if is_clairvoyant else name
