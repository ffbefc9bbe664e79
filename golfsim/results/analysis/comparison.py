"""A leaderboard: every player against a baseline on the same deals, or one rule against another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from golfsim.common.display import Display, Shown
from golfsim.common.errors import InputError, unknown_name
from golfsim.common.numbers import (
    brief_text,
    confidence_text,
    estimate_in,
    estimate_text,
    value_text,
)
from golfsim.common.statistics.intervals import critical_value
from golfsim.common.statistics.significance import (
    POWER,
    UNRESOLVED,
    deals_to_resolve,
    holm,
    mcnemar,
    mean_test,
)
from golfsim.common.text import count_text, counted, listed
from golfsim.game.rules import DRAW_RULES, END_RULE_ALIASES, END_RULES, Draws, Rules, Variant
from golfsim.game.scoring import Kind
from golfsim.results.analysis.catalog import Games, Names, only_name
from golfsim.results.analysis.frames import with_parameters
from golfsim.results.analysis.paired import PairedCounts, UnpairedError
from golfsim.results.analysis.results import Results, ResultsOrFolders, as_results
from golfsim.results.analysis.summary import summary_row, win_rate_text
from golfsim.results.naming import Cells, Naming, Row
from golfsim.results.store.series import Series, is_ceiling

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
        played = [s for s in selection.series if s.kind.is_played and selection.deals(s)]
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
        if series.kind.has_odds or (series.clairvoyant and others_can_pair):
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
        columns |= pair.mean_strokes(confidence).columns("mean_strokes")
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


_MOST_UNRESOLVED = 3


_AGAINST = {"player": "{}", "rules": "itself under {} rules", "draw": "itself under draw {}"}


def comparison_display(comparison: Comparison, details: bool = False) -> Display:
    """The difference in win rate; with `details`, its ratio, test and counts, and strokes too."""
    rows, naming = comparison.table.to_dict("records"), Naming(comparison.series)
    against = baseline_text(comparison)
    basis = f"Each player minus {against}, on the same deals."
    return Display(
        _headline(rows, naming, against),
        naming.table(rows, _detailed_cells if details else _cells),
        [*comparison.remarks, basis, *_notes(rows, naming, details)],
        breaks=["gain", "only it won"] if details else [],
    )


def baseline_text(comparison: Comparison) -> str:
    return _AGAINST[comparison.across].format(Naming(comparison.series).label(comparison.baseline))


def leader_text(leader: Row, rivals: int, variant: Variant) -> str:
    """How a player came to be confirmed."""
    lead = estimate_text(estimate_in(leader, "win_difference"), percent=True, signed=True)
    return (
        f"{leader['player']} was the best of {rivals} under {variant}. "
        f"On the {counted(leader['deals'], 'deal')} that chose it, its win difference "
        f"was {lead.replace('%', ' points')}."
    )


def _headline(rows: Sequence[Row], naming: Naming, against: str) -> str:
    """The largest difference that is resolved: a gain, if there is one. Fair players come first."""
    paired = [row for row in rows if row["role"] == "paired"]
    paired = [row for row in paired if not row["clairvoyant"]] or paired
    better, worse = (
        [row for row in paired if row["win_verdict"] == verdict] for verdict in ("better", "worse")
    )
    if not better + worse:
        return f"These deals show no clear difference in win rate from {against}."
    row = max(better or worse, key=lambda row: abs(row["win_difference"]))
    size = value_text(estimate_in(row, "win_difference"), percent=True).strip("-%")
    change = f"wins {size} points {'more' if better else 'less'} often"
    return f"{naming.label(row['player'])} {naming.setting(row)} {change} than {against}."


def _notes(rows: Sequence[Row], naming: Naming, details: bool) -> list[str]:
    paired = [row for row in rows if row["role"] == "paired"]
    unresolved = [note for row in paired for note in _unresolved(row, naming, details)]
    level = confidence_text(paired[0]["confidence"])
    method = f"Gains are in percentage points, with {level} intervals."
    if len(paired) > 1:
        method += f" Verdicts allow for {counted(len(paired), 'comparison')}."
    if details:
        method += " Holm p is the exact McNemar test of the deals that only one side won."
    if unresolved and details:
        method += (
            f" Deals needed are a rough guide: they find the difference seen {POWER:.0%} of the "
            "time if it is real, and it may be nothing."
        )
    if len(unresolved) > _MOST_UNRESOLVED and not details:
        unresolved = [f"{len(unresolved)} differences are not resolved: they may be luck."]
    sources = dict.fromkeys(f"deck {row['deck']}, seed {row['seed']}" for row in paired)
    return [*unresolved, *naming.notes(), method, f"Deals from {'; '.join(sources)}."]


def _cells(row: Row) -> Cells:
    gain = brief_text(estimate_in(row, "win_difference"), percent=True, signed=True)
    return {
        "win rate": brief_text(estimate_in(row, "win_rate"), percent=True),
        "gain": gain.replace("%", ""),
        "verdict": row["win_verdict"] if row["role"] == "paired" else row["role"],
        "deals": count_text(row["deals"]),
    }


def _detailed_cells(row: Row) -> Cells:
    paired, scored = row["role"] == "paired", pd.notna(row["strokes_difference"])
    gain = estimate_text(estimate_in(row, "win_difference"), percent=True, signed=True)
    return {
        "deals": count_text(row["deals"]),
        **win_rate_text(row),
        "win ratio": estimate_text(estimate_in(row, "win_ratio")) if paired else row["role"],
        "gain": gain.replace("%", ""),
        "Holm p": _p_text(row["win_p_holm"]) if paired else "",
        "win verdict": row["win_verdict"] if paired else "",
        "only it won": f"{row['only_player']:,}" if paired else "",
        "only baseline": f"{row['only_baseline']:,}" if paired else "",
        "strokes difference": brief_text(estimate_in(row, "strokes_difference"), signed=True),
        "strokes verdict": row["strokes_verdict"] if scored else "",
    }


def _p_text(p_value: float) -> str:
    return "<0.0001" if p_value < 0.0001 else f"{p_value:.2g}"


def _unresolved(row: Row, naming: Naming, details: bool) -> list[str]:
    parts = []
    nouns = {"win": "win rate", "strokes": "strokes"} if details else {"win": "win rate"}
    for measure, noun in nouns.items():
        if row[f"{measure}_verdict"] == UNRESOLVED:
            needed = row[f"{measure}_deals_needed"]
            remedy = (
                "no difference seen"
                if pd.isna(needed)
                else f"about {counted(needed, 'deal')} would resolve it"
            )
            parts.append(f"{noun} ({remedy})")
    who = f"{naming.label(row['player'])} {naming.setting(row)}"
    return [f"Not resolved for {who}: {listed(parts)}."] if parts else []
