"""A leaderboard: every player against a baseline on the same deals, or one rule against another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from golfsim.common.display import Display, Shown
from golfsim.common.errors import InputError, unknown_name
from golfsim.common.statistics.intervals import critical_value, mean_interval
from golfsim.common.statistics.significance import (
    UNRESOLVED,
    deals_to_resolve,
    holm,
    mcnemar,
    mean_test,
)
from golfsim.game.rules import DRAW_RULES, END_RULE_ALIASES, END_RULES, Draws, Rules, Variant
from golfsim.game.scoring import Kind
from golfsim.results.analysis.catalog import Games, Names, only_name
from golfsim.results.analysis.frames import with_parameters
from golfsim.results.analysis.paired import PairedCounts, UnpairedError
from golfsim.results.analysis.results import Results, ResultsOrFolders, as_results, is_ceiling
from golfsim.results.analysis.summary import summary_row
from golfsim.results.store.series import Series, possible_scores, rescored

if TYPE_CHECKING:
    from golfsim.players.player import Player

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
    *("confidence", "deck", "seed", "game"),
]
_COUNTS = ("both_won", "only_player", "only_baseline", "win_deals_needed", "strokes_deals_needed")


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Shown):
    """What `compare` found. `table` has a row for each series, whose `role` is one of three.

    A `paired` row holds its difference from the baseline on the deals that they share. The
    `baseline`'s own row, and that of a `ceiling` which cannot be paired, cover all their deals.
    """

    table: pd.DataFrame
    across: str
    baseline: str
    series: list[Series]
    remarks: tuple[str, ...] = ()

    def display(self, details: bool = False) -> Display:
        from golfsim.results.analysis.comparison_words import comparison_display

        return comparison_display(self, details)


def compare(
    results: ResultsOrFolders,
    baseline: "str | Player | None" = None,
    *,
    across: str | None = None,
    player: Names = None,
    rules: Rules = None,
    draw: Draws = None,
    game: Games = None,
    confidence: float = 0.95,
) -> Comparison:
    """Rank players by their difference from a baseline player on the same deals.

    If `baseline` is an end rule or a draw rule, each player is compared with itself under that
    rule instead. `across` ("player", "rules" or "draw") says which where it is unclear. The
    default baseline is the first fair player; with only one player, it is the game's own rule.
    Players of different games are never paired: each meets the baseline in its own.

    >>> import golfsim
    >>> results = golfsim.run(deals=20_000, rules="wrap", players=["first", "tallest"])
    >>> compare(results, "first").table[["player", "role"]].values.tolist()
    [['tallest', 'paired'], ['first', 'baseline']]
    """
    critical_value(confidence)
    results = as_results(results).select(game=game)
    selection = results.select(player, rules, draw)
    across = _axis(results, selection, baseline, across)
    name = _baseline_name(results, selection, baseline, across)
    held = {_setting(each, across): each for each in results.select(**{across: [name]}).series}
    shown = {*selection.series}
    settings = {_setting(each, across) for each in shown}
    shown |= {base for setting, base in held.items() if setting in settings}
    if across == "player":
        shown |= {s for s in results.series if is_ceiling(s) and _setting(s, across) in settings}

    for setting, each in held.items():
        rivals = (s for s in results.series if s in shown and _setting(s, across) == setting)
        results.pairing.prepare((rival for rival in rivals if rival != each), each)

    rows, pairs, remarks = [], [], []
    for series in (each for each in results.ordered() if each in shown):
        base = held.get(_setting(series, across))
        if base is None:
            remarks.append(f"Left out, with no baseline to compare with: {series}.")
            continue
        pair = None if series == base else _pair(results, series, base)
        row = summary_row(results.source(series), series, confidence)
        row |= {
            "series": series,
            "baseline": name,
            "role": "baseline" if series == base else "ceiling",
        }
        if pair:
            row |= _paired_columns(pair, confidence)
            pairs.append((row, pair))
        rows.append(row)
    if not pairs:
        apart = " Different games are never paired." if len(results.played_games) > 1 else ""
        raise InputError(
            f"There is nothing to compare with {name!r}. Run two players, or two end rules, on "
            f"the same deals, as in `golfsim run --player first,tallest`.{apart}"
        )
    _judge(pairs, confidence)
    remarks += _unequal(results, [pair for _, pair in pairs])
    rows = _ranked(rows)
    table = pd.DataFrame(rows, columns=_COLUMNS).astype(dict.fromkeys(_COUNTS, "Int64"))
    ordered = [row["series"] for row in rows]
    return Comparison(
        with_parameters(table, ordered), across, name, ordered, (*dict.fromkeys(remarks),)
    )


def _axis(results: Results, selection: Results, baseline: object, across: str | None) -> str:
    if across is not None:
        if across not in AXES:
            raise unknown_name("thing to compare across", across, AXES)
        return across
    if baseline is None:
        played = [s for s in selection.series if s.kind.is_counted and selection.deals(s)]
        games = len({each.game for each in played})
        varying = (
            axis for axis in AXES if len({(s.game, getattr(s, axis)) for s in played}) > games
        )
        return next(varying, "player")
    if baseline in results.players:
        return "player"
    spelling = str(baseline).strip().lower().replace("_", "-")
    if spelling in END_RULES or spelling in END_RULE_ALIASES:
        return "rules"
    return "draw" if spelling in DRAW_RULES else "player"


def _first_fair(results: Results) -> str:
    return min(results.series, key=is_ceiling).player


def _baseline_name(results: Results, selection: Results, baseline: Any, across: str) -> str:
    if baseline is not None:
        return only_name(results.select(**{across: [baseline]}).series, across, "baseline")
    if across == "player":
        return _first_fair(selection if len(selection.players) > 1 else results)
    held = [getattr(series, across) for series in selection.series]
    default = getattr(Variant(game=selection.series[0].game), across)
    return str(default if default in held or len(set(held)) == 1 else held[0])


def _setting(series: Series, across: str) -> tuple[object, ...]:
    """What a series has in common with its baseline."""
    return series.game, *(getattr(series, axis) for axis in AXES if axis != across)


def _pair(results: Results, series: Series, base: Series) -> PairedCounts | None:
    """None for a ceiling that cannot be paired, since its own rate is still worth showing."""
    try:
        return results.paired(series, base)
    except UnpairedError:
        others_can_pair = any(not is_ceiling(each) and each != base for each in results.series)
        if series.kind is Kind.ODDS or (series.clairvoyant and others_can_pair):
            return None
        raise


def _paired_columns(pair: PairedCounts, confidence: float) -> dict[str, Any]:
    columns = {
        "role": "paired",
        "deals": pair.deals,
        **pair.win_rate(confidence).columns("win_rate"),
        **pair.win_difference(confidence).columns("win_difference"),
        **pair.win_ratio(confidence).columns("win_ratio"),
        "both_won": pair.both,
        "only_player": pair.only_a,
        "only_baseline": pair.only_b,
        "win_p": mcnemar(pair.only_a, pair.only_b),
    }
    if pair.a.kind.has_scores:
        scores = possible_scores("strokes", pair.a.game)
        counts = rescored(pair.table.sum(axis=1), "strokes", pair.a.game)
        columns |= mean_interval(scores, counts, confidence).columns("mean_strokes")
        if pair.b.kind.has_scores:
            columns |= pair.strokes_difference(confidence).columns("strokes_difference")
            columns["strokes_p"] = mean_test(*pair.differences("strokes"))
    return columns


def _judge(pairs: Sequence[tuple[dict[str, Any], PairedCounts]], confidence: float) -> None:
    """Add the verdicts. Wins are one family of tests for Holm's correction, and strokes another."""
    for measure, good_sign in (("win", 1), ("strokes", -1)):
        unresolved, tested = [], [each for each in pairs if f"{measure}_p" in each[0]]
        adjusted = holm([row[f"{measure}_p"] for row, _ in tested])
        for (row, pair), p_value in zip(tested, adjusted, strict=True):
            low, high = row[f"{measure}_difference_low"], row[f"{measure}_difference_high"]
            row[f"{measure}_p_holm"] = p_value
            if p_value > 1 - confidence or low <= 0 <= high:
                row[f"{measure}_verdict"] = UNRESOLVED
                unresolved.append((row, pair))
            else:
                row[f"{measure}_verdict"] = "better" if low * good_sign > 0 else "worse"
        for row, pair in unresolved:
            if measure == "strokes":
                values, counts = pair.differences("strokes")
            else:
                alike = pair.deals - pair.only_a - pair.only_b
                values, counts = np.array([[-1, 0, 1], [pair.only_b, alike, pair.only_a]])
            corrected = 1 - (1 - confidence) / len(unresolved)
            row[f"{measure}_deals_needed"] = deals_to_resolve(values, counts, corrected)


def _unequal(results: Results, pairs: Sequence[PairedCounts]) -> list[str]:
    cut = [each for each in pairs if max(map(results.deals, (each.a, each.b))) > each.deals]
    if len(cut) > 1:
        return ["The runs differ in size, so each row uses the deals it shares with the baseline."]
    return [
        f"{pair.a.player} is compared on {pair.deals:,} shared deals: it played "
        f"{results.deals(pair.a):,} and the baseline {results.deals(pair.b):,}."
        for pair in cut
    ]


def _ranked(rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Under each variant in turn, the best first; then the fair ceiling and the clairvoyant one."""
    variants = list(dict.fromkeys(row["series"].variant for row in rows))
    return sorted(
        rows,
        key=lambda row: (
            variants.index(row["series"].variant),
            row["clairvoyant"],
            row["series"].kind is Kind.ODDS,
            -row.get("win_difference", 0),
            row.get("strokes_difference", 0),
        ),
    )
