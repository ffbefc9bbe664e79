"""A leaderboard: every player against a baseline on the same deals, or one rule against another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from golfsim.analysis.catalog import Names
from golfsim.analysis.paired.counts import PairedCounts, UnpairedError
from golfsim.analysis.results import Results
from golfsim.analysis.summary import series_columns, summary_row
from golfsim.errors import InputError, unknown_name
from golfsim.game.rules import DRAW_RULES, END_RULE_ALIASES, END_RULES, Variant
from golfsim.game.scoring import Kind
from golfsim.players.player import Player
from golfsim.reports.comparison_text import comparison_notes, comparison_text, comparison_title
from golfsim.reports.wording import html_table
from golfsim.statistics.intervals import critical_value, mean_interval
from golfsim.statistics.scores import STROKES, rescored
from golfsim.statistics.significance import deals_to_resolve, holm, mcnemar, mean_test
from golfsim.store.series import Series

AXES = ("player", "rules", "draw")


def _with_interval(*names: str) -> list[str]:
    return [name + end for name in names for end in ("", "_low", "_high")]


_COLUMNS = [
    *("rules", "draw", "player", "clairvoyant", "role", "baseline", "deals"),
    *_with_interval("win_rate", "win_difference", "win_ratio"),
    *("both_won", "only_player", "only_baseline"),
    *("win_p", "win_p_holm", "win_verdict", "win_deals_needed"),
    *_with_interval("mean_strokes", "strokes_difference"),
    *("strokes_p", "strokes_p_holm", "strokes_verdict", "strokes_deals_needed"),
    *("confidence", "deck", "seed"),
]
_COUNTS = ("both_won", "only_player", "only_baseline", "win_deals_needed", "strokes_deals_needed")


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `compare` found. `table` has a row for each series, whose `role` is one of three.

    A `paired` row holds its difference from the baseline on the deals that they share. The
    `baseline`'s own row, and that of a `ceiling` which cannot be paired, cover all their deals.
    """

    table: pd.DataFrame
    across: str
    baseline: str
    remarks: tuple[str, ...] = ()
    kinds: Mapping[str, Kind] = field(default_factory=dict)  # By player.

    @property
    def title(self) -> str:
        return f"{comparison_title(self.across, self.baseline)}, on the same deals"

    def text(self) -> pd.DataFrame:
        """The table as people read it."""
        return comparison_text(self.table)

    def notes(self) -> list[str]:
        """How to read the table, and what it leaves unresolved."""
        return [*self.remarks, *comparison_notes(self.table, self.kinds)]

    def __repr__(self) -> str:
        return "\n".join([self.title, self.text().to_string(index=False), *self.notes()])

    def _repr_html_(self) -> str:
        return html_table(self.text(), self.title, self.notes())


def compare(
    results: Results,
    baseline: "str | Player | None" = None,
    *,
    across: str | None = None,
    player: Names = None,
    rules: Names = None,
    draw: Names = None,
    confidence: float = 0.95,
) -> Comparison:
    """Rank players by their difference from a baseline player on the same deals.

    If `baseline` is an end rule or a draw rule, each player is compared with itself under that
    rule instead. `across` ("player", "rules" or "draw") says which where it is unclear. The
    default baseline is the first fair player; with only one player, it is strict or any.

    >>> import golfsim
    >>> results = golfsim.run(deals=20_000, rules="wrap", players=["first", "tallest"])
    >>> compare(results, "first").table[["player", "role"]].values.tolist()
    [['tallest', 'paired'], ['first', 'baseline']]
    """
    critical_value(confidence)
    selection = results.select(player, rules, draw)
    across = _axis(results, selection, baseline, across)
    name = _baseline_name(results, selection, baseline, across)
    held = {_place(each, across): each for each in results.select(**{across: [name]}).series}
    shown = {*selection.series}
    places = {_place(each, across) for each in shown}
    shown |= {base for place, base in held.items() if place in places}
    if across == "player":
        shown |= {s for s in results.series if _is_ceiling(s) and _place(s, across) in places}

    for place, each in held.items():
        rivals = (s for s in results.series if s in shown and _place(s, across) == place)
        results.pairing.prepare((rival for rival in rivals if rival != each), each)

    rows, pairs, remarks = [], [], []
    for series in (each for each in results.ordered() if each in shown):
        base = held.get(_place(series, across))
        if base is None:
            remarks.append(f"Left out, with no baseline to compare with: {series}.")
            continue
        pair = None if series == base else _pair(results, series, base)
        row = summary_row(results.source(series), series, confidence)
        row |= {
            "kind": series.kind,
            "baseline": name,
            "role": "baseline" if series == base else "ceiling",
        }
        if pair:
            row |= _paired_columns(pair, confidence)
            pairs.append((row, pair))
            remarks += _unequal(results, pair)
        rows.append(row)
    if not pairs:
        raise InputError(
            f"There is nothing to compare with {name!r}. Run two players, or two end rules, on "
            "the same deals, as in `golfsim run --player first,tallest`."
        )
    _judge(pairs, confidence)
    table = pd.DataFrame(_ranked(rows), columns=_COLUMNS).astype(dict.fromkeys(_COUNTS, "Int64"))
    return Comparison(table, across, name, tuple(dict.fromkeys(remarks)), results.kinds)


def _axis(results: Results, selection: Results, baseline: object, across: str | None) -> str:
    if across is not None:
        if across not in AXES:
            raise unknown_name("thing to compare across", across, AXES)
        return across
    if baseline is None:
        varying = (axis for axis in AXES if len({getattr(s, axis) for s in selection.scored()}) > 1)
        return next(varying, "player")
    if baseline in results.players:
        return "player"
    spelling = str(baseline).strip().lower().replace("_", "-")
    if spelling in END_RULES or spelling in END_RULE_ALIASES:
        return "rules"
    return "draw" if spelling in DRAW_RULES else "player"


def _first_fair(results: Results) -> str:
    return min(results.series, key=_is_ceiling).player


def _baseline_name(results: Results, selection: Results, baseline: Any, across: str) -> str:
    if baseline is not None:
        return str(getattr(results.select(**{across: [baseline]}).series[0], across))
    if across == "player":
        return _first_fair(selection if len(selection.players) > 1 else results)
    held = [getattr(series, across) for series in selection.series]
    default = getattr(Variant(), across)
    return str(default if default in held or len(set(held)) == 1 else held[0])


def _place(series: Series, across: str) -> tuple[str, ...]:
    """What a series has in common with its baseline."""
    return tuple(value for axis, value in series_columns(series).items() if axis != across)


def _is_ceiling(series: Series) -> bool:
    return series.clairvoyant or series.kind is Kind.ODDS


def _pair(results: Results, series: Series, base: Series) -> PairedCounts | None:
    """None for a ceiling that cannot be paired, since its own rate is still worth showing."""
    try:
        return results.paired(series, base)
    except UnpairedError:
        others_can_pair = any(not _is_ceiling(each) and each != base for each in results.series)
        if series.kind is Kind.ODDS or (series.clairvoyant and others_can_pair):
            return None
        raise


def _paired_columns(pair: PairedCounts, confidence: float) -> dict[str, Any]:
    own_strokes = rescored(pair.table.sum(axis=1), "strokes")
    return {
        "role": "paired",
        "deals": pair.deals,
        **pair.win_rate(confidence).columns("win_rate"),
        **pair.win_difference(confidence).columns("win_difference"),
        **pair.win_ratio(confidence).columns("win_ratio"),
        "both_won": pair.both,
        "only_player": pair.only_a,
        "only_baseline": pair.only_b,
        "win_p": mcnemar(pair.only_a, pair.only_b),
        **mean_interval(STROKES, own_strokes, confidence).columns("mean_strokes"),
        **pair.strokes_difference(confidence).columns("strokes_difference"),
        "strokes_p": mean_test(*pair.differences("strokes")),
    }


def _judge(pairs: Sequence[tuple[dict[str, Any], PairedCounts]], confidence: float) -> None:
    """Add the verdicts. Wins are one family of tests for Holm's correction, and strokes another."""
    for measure, good_sign in (("win", 1), ("strokes", -1)):
        unresolved = []
        adjusted = holm([row[f"{measure}_p"] for row, _ in pairs])
        for (row, pair), p_value in zip(pairs, adjusted, strict=True):
            low, high = row[f"{measure}_difference_low"], row[f"{measure}_difference_high"]
            row[f"{measure}_p_holm"] = p_value
            if p_value > 1 - confidence or low <= 0 <= high:
                row[f"{measure}_verdict"] = "not resolved"
                unresolved.append((row, pair))
            else:
                row[f"{measure}_verdict"] = "better" if low * good_sign > 0 else "worse"
        for row, pair in unresolved:
            values, counts = pair.differences("strokes")
            if measure == "win":
                alike = pair.deals - pair.only_a - pair.only_b
                values, counts = np.array([[-1, 0, 1], [pair.only_b, alike, pair.only_a]])
            corrected = 1 - (1 - confidence) / len(unresolved)
            row[f"{measure}_deals_needed"] = deals_to_resolve(values, counts, corrected)


def _unequal(results: Results, pair: PairedCounts) -> list[str]:
    own, other = results.deals(pair.a), results.deals(pair.b)
    if own == other == pair.deals:
        return []
    return [
        f"{pair.a.player} is compared on {pair.deals:,} shared deals: it played {own:,} and "
        f"the baseline {other:,}."
    ]


def _ranked(rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Under each variant in turn, the best first; then the fair ceiling and the clairvoyant one."""
    variants = list(dict.fromkeys((row["rules"], row["draw"]) for row in rows))
    return sorted(
        rows,
        key=lambda row: (
            variants.index((row["rules"], row["draw"])),
            row["clairvoyant"],
            row["kind"] is Kind.ODDS,
            -row.get("win_difference", 0),
            row.get("strokes_difference", 0),
        ),
    )
