"""A leaderboard: every player against a baseline on the same deals, or one rule against another."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from golfsim.common.display import Display, Shown
from golfsim.common.errors import InputError, unknown_name
from golfsim.common.numbers import (
    brief_text,
    confidence_text,
    estimate_in,
    estimate_parts,
    estimate_text,
)
from golfsim.common.statistics.intervals import NO_ESTIMATE, Estimate, critical_value, mean_interval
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
from golfsim.game.scoring import STROKES, WIN, Kind, Objective, measures
from golfsim.results.analysis.catalog import Games, Names, only_name
from golfsim.results.analysis.paired import PairedCounts, UnpairedError
from golfsim.results.analysis.results import Results, ResultsOrFolders, as_results
from golfsim.results.analysis.summary import summary_row
from golfsim.results.naming import UNITS, Cells, Naming, Row, mean_cells, with_parameters
from golfsim.results.store.series import LABELS, Series

if TYPE_CHECKING:
    from golfsim.players.player import Player

AXES = ("player", "rules", "draw")
_COUNTS = ("both_won", "only_player", "only_baseline")
_VERDICTS = ("better", "worse")
_MOST_UNRESOLVED = 3
_AGAINST = {"player": "{}", "rules": "itself under {} rules", "draw": "itself under draw {}"}


def _columns(tested: Iterable[Objective]) -> list[str]:
    """Wins and strokes always have theirs. Any other measure that is tested comes last."""
    names = [*LABELS, "clairvoyant", "role", "baseline", "deals"]
    for each in tested:
        for estimate in (each.mean_column, f"{each}_difference"):
            names += NO_ESTIMATE.columns(estimate)
        if each is WIN:
            names += [*NO_ESTIMATE.columns("win_ratio"), *_COUNTS]
        names += [f"{each}_{name}" for name in ("p", "p_holm", "verdict", "deals_needed")]
        if each is STROKES:
            names += ["confidence", "deck", "seed", "game"]
    return names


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
    objective: str = WIN.name
    scoring: str = STROKES.scoring

    @property
    def measures(self) -> tuple[Objective, Objective]:
        return measures(self.objective, self.scoring)

    @property
    def against(self) -> str:
        return _AGAINST[self.across].format(Naming(self.series).label(self.baseline))

    def display(self, details: bool = False) -> Display:
        """The differences in wins and strokes; with `details`, their tests, a ratio and counts."""
        rows, naming = self.table.to_dict("records"), Naming(self.series)
        against, (first, beside) = self.against, self.measures
        shown = [first, beside] if self.table[f"{beside}_p"].notna().any() else [first]
        basis = f"Each player minus {against}, on the same deals."
        unit = [UNITS[self.scoring]] if self.scoring != STROKES.scoring else []
        return Display(
            _headline(rows, naming, against, first, beside),
            naming.table(rows, partial(_detailed_cells if details else _cells, shown=shown)),
            [*self.remarks, basis, *unit, *_notes(rows, naming, shown, details)],
            breaks=[first.gap, beside.gap, "win ratio"] if details else [],
        )


def compare(
    results: ResultsOrFolders,
    baseline: "str | Player | None" = None,
    *,
    across: str | None = None,
    player: Names = None,
    rules: Rules = None,
    draw: Draws = None,
    game: Games = None,
    objective: str = "win",
    scoring: str = "strokes",
    confidence: float = 0.95,
) -> Comparison:
    """Rank players by their difference from a baseline player on the same deals.

    If `baseline` is an end rule or a draw rule, each player is compared with itself under that
    rule instead. `across` ("player", "rules" or "draw") says which where it is unclear. The
    default baseline is the first fair player; with only one player, it is the game's own rule.
    Players of different games are never paired: each meets the baseline in its own. The order
    and the words go by the `objective`; the table has both wins and strokes.

    >>> import golfsim
    >>> results = golfsim.run(deals=20_000, rules="wrap", players=["first", "tallest"])
    >>> compare(results, "first").table[["player", "role"]].values.tolist()
    [['tallest', 'paired'], ['first', 'baseline']]
    """
    critical_value(confidence)
    results = as_results(results).select(game=game).judged(objective, scoring)
    first, tested = results.measures[0], dict.fromkeys([WIN, STROKES, *results.measures])
    selection = results.select(player, rules, draw)
    across = _axis(results, selection, baseline, across)
    name = _baseline_name(results, selection, baseline, across, first)

    def setting(series: Series) -> tuple[object, ...]:
        """What a series has in common with its baseline."""
        return series.game, *(getattr(series, axis) for axis in AXES if axis != across)

    held = {setting(each): each for each in results.select(**{across: [name]}).series}
    settings, shown = set(map(setting, selection.series)), {*selection.series, *held.values()}
    shown.update(each for each in results.series if across == "player" and each.is_ceiling)
    ordered = [each for each in results.ordered() if each in shown and setting(each) in settings]
    bases = {each: held[setting(each)] for each in ordered if setting(each) in held}
    left_out = (each for each in ordered if each not in bases)
    remarks = [f"Left out, with no baseline to compare with: {each}." for each in left_out]
    results.pairing.prepare((series, base) for series, base in bases.items() if series != base)

    rows: list[dict[str, Any]] = []
    for series, base in bases.items():
        row = summary_row(results, series, confidence) | {"series": series, "baseline": name}
        row["role"] = "baseline" if series == base else "ceiling"
        if series != base and (pair := _pair(results, series, base)):
            row |= _paired_columns(pair, tested, confidence)
        elif series == base and series.kind is Kind.PLAYED_ODDS:  # As the differences have it.
            for each in tested:
                played = mean_interval(*results.histogram(series, each), confidence)
                row |= played.columns(each.mean_column)
        rows.append(row)
    if not (pairs := [row["pair"] for row in rows if "pair" in row]):
        apart = " Different games are never paired." if len(results.played_games) > 1 else ""
        raise InputError(
            f"There is nothing to compare with {name!r}. Run two players, or two end rules, on "
            f"the same deals, as in `golfsim run --player first,tallest`.{apart}"
        )
    if not any(f"{first}_p" in row for row in rows):
        raise (pairs[0].a if pairs[0].b.is_measured(first) else pairs[0].b).why_unscored()
    for measure in tested:
        _judge(rows, measure, confidence)
    remarks += _unequal(results, pairs)
    rows, columns = _ranked(rows, results.measures), _columns(tested)
    counts = [name for name in columns if name in _COUNTS or name.endswith("_needed")]
    ordered = [row["series"] for row in rows]
    table = pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(counts, "Int64"))
    table, said = with_parameters(table, ordered), tuple(dict.fromkeys(remarks))
    return Comparison(table, across, name, ordered, said, results.objective, results.scoring)


def _axis(results: Results, selection: Results, baseline: object, across: str | None) -> str:
    if across is not None:
        if across not in AXES:
            raise unknown_name("thing to compare across", across, AXES)
        return across
    if baseline is None:
        played = [s for s in selection.series if s.kind.is_played and selection.deals(s)]
        games = len({each.game for each in played})
        seen = {axis: {(s.game, getattr(s, axis)) for s in played} for axis in AXES}
        return next((axis for axis in AXES if len(seen[axis]) > games), "player")
    if baseline in results.players:
        return "player"
    spelling = str(baseline).strip().lower().replace("_", "-")
    if spelling in END_RULES or spelling in END_RULE_ALIASES:
        return "rules"
    return "draw" if spelling in DRAW_RULES else "player"


def _baseline_name(
    results: Results, selection: Results, baseline: Any, across: str, objective: Objective
) -> str:
    if baseline is not None:
        return only_name(results.select(**{across: [baseline]}).series, across, "baseline")
    if across == "player":
        among = (selection if len(selection.players) > 1 else results).series
        return min(among, key=lambda s: (not s.is_measured(objective), s.is_ceiling)).player
    held = [getattr(series, across) for series in selection.series]
    default = getattr(Variant(game=selection.series[0].game), across)
    return str(default if default in held or len(set(held)) == 1 else held[0])


def _pair(results: Results, series: Series, base: Series) -> PairedCounts | None:
    """None for a ceiling that cannot be paired, since its own rate is still worth showing."""
    try:
        return results.paired(series, base)
    except UnpairedError:
        others_can_pair = any(not each.is_ceiling and each != base for each in results.series)
        if series.kind.has_odds or (series.clairvoyant and others_can_pair):
            return None
        raise


def _paired_columns(pair: PairedCounts, tested: Iterable[Objective], confidence: float) -> Row:
    columns = {
        "role": "paired",
        "pair": pair,
        "deals": pair.deals,
        **pair.win_ratio(confidence).columns("win_ratio"),
        **dict(zip(_COUNTS, (pair.both, pair.only_a, pair.only_b), strict=True)),
    }
    for each in (each for each in tested if pair.a.is_measured(each)):
        columns |= pair.mean(each, confidence).columns(each.mean_column)
        if pair.b.is_measured(each):
            gaps, counts = pair.gaps(each)
            columns |= pair.difference(each, confidence).columns(f"{each}_difference")
            p_value = mcnemar(counts[-1], counts[0]) if each.is_chance else mean_test(gaps, counts)
            columns[f"{each}_p"] = p_value
    return columns


def _judge(rows: Sequence[dict[str, Any]], measure: Objective, confidence: float) -> None:
    """Add the verdicts. Each measure is one family of tests for Holm's correction."""
    unresolved, tested = [], [row for row in rows if f"{measure}_p" in row]
    for row, p_value in zip(tested, holm([row[f"{measure}_p"] for row in tested]), strict=True):
        difference = _gap(row, measure)
        row[f"{measure}_p_holm"] = p_value
        if p_value > 1 - confidence or difference.covers(0):
            row[f"{measure}_verdict"] = UNRESOLVED
            unresolved.append(row)
        else:
            row[f"{measure}_verdict"] = "better" if difference.value * measure.sign > 0 else "worse"
    for row in unresolved:
        corrected = 1 - (1 - confidence) / len(unresolved)
        gaps, counts = row["pair"].gaps(measure)
        row[f"{measure}_deals_needed"] = deals_to_resolve(gaps, counts, corrected)


def _unequal(results: Results, pairs: Sequence[PairedCounts]) -> list[str]:
    cut = [each for each in pairs if max(map(results.deals, (each.a, each.b))) > each.deals]
    if len(cut) > 1:
        return ["The runs differ in size, so each row uses the deals it shares with the baseline."]
    return [
        f"{pair.a.player} is compared on {pair.deals:,} shared deals: it played "
        f"{results.deals(pair.a):,} and the baseline {results.deals(pair.b):,}."
        for pair in cut
    ]


def _ranked(rows: Sequence[dict[str, Any]], by: Sequence[Objective]) -> list[dict[str, Any]]:
    """Under each variant in turn, the best first; then the fair ceiling and the clairvoyant one."""
    variants = list(dict.fromkeys(row["series"].variant for row in rows))

    def place(row: dict[str, Any]) -> tuple[float, ...]:
        series, gaps = row["series"], (-x.sign * row.get(f"{x}_difference", 0) for x in by)
        apart = not series.is_measured(by[0]), row["role"] == "ceiling" and series.kind.has_odds
        return variants.index(series.variant), series.clairvoyant, *apart, *gaps

    return sorted(rows, key=place)


def leader_text(leader: Row, rivals: int, variant: Variant, measure: Objective) -> str:
    """How a player came to be confirmed."""
    [lead] = _gap_cell(leader, measure, estimate_text).values()
    return (
        f"{leader['player']} was the best of {rivals} under {variant}. "
        f"On the {counted(leader['deals'], 'deal')} that chose it, its {measure.noun} differed "
        f"by {lead} {measure.unit}."
    )


def clearest(rows: Sequence[Row], measure: Objective) -> Row | None:
    """The row with the largest difference that is resolved: a gain, if there is one."""
    better, worse = ([row for row in rows if row[f"{measure}_verdict"] == v] for v in _VERDICTS)
    return max(better or worse, key=lambda row: abs(_gap(row, measure).value), default=None)


def _gap(row: Row, measure: Objective) -> Estimate:
    return estimate_in(row, f"{measure}_difference")


def _headline(
    rows: Sequence[Row], naming: Naming, against: str, first: Objective, beside: Objective
) -> str:
    """The clearest difference, of a fair player if any, and whether the other measure disagrees."""

    def change(row: Row, measure: Objective) -> str:
        size = estimate_parts(_gap(row, measure), percent=measure.is_chance)[0].strip("-%")
        return measure.changes[_VERDICTS.index(row[f"{measure}_verdict"])].format(size)

    paired = [row for row in rows if pd.notna(row[f"{first}_p"])]
    row = clearest([row for row in paired if not row["clairvoyant"]] or paired, first)
    if row is None:
        return f"These deals show no clear difference in {first.noun} from {against}."
    disagrees = {row[f"{first}_verdict"], row[f"{beside}_verdict"]} == {*_VERDICTS}
    but = f", but {change(row, beside)}" if disagrees else ""
    return f"{naming.who(row)} {change(row, first)} than {against}{but}."


def _notes(
    rows: Sequence[Row], naming: Naming, shown: Sequence[Objective], details: bool
) -> list[str]:
    paired = [row for row in rows if row["role"] == "paired"]
    judged = shown if details else shown[:1]
    unresolved = [note for row in paired for note in _unresolved(row, naming, judged)]
    level = confidence_text(paired[0]["confidence"])
    method = f"Intervals are {level}."
    if any(each.is_chance for each in shown):
        method = f"Gains are in percentage points. {method}"
    if (tests := sum(pd.notna(row[f"{shown[0]}_p"]) for row in paired)) > 1:
        method += f" Verdicts allow for {counted(tests, 'comparison')}."
    if details and shown[0].is_chance:
        method += " Holm p is the exact McNemar test of the deals that only one side won."
    if unresolved and details:
        method += (
            f" Deals needed are a rough guide: they find the difference seen {POWER:.0%} of the "
            "time if it is real, and it may be nothing."
        )
    if len(unresolved) > _MOST_UNRESOLVED and not details:
        unresolved = [f"{len(unresolved)} differences are not resolved: they may be luck."]
    if any(each.kind is Kind.PLAYED_ODDS for each in naming.series):
        method += " Pairs are of games as played; `report` has the optimum's strokes more closely."
    sources = dict.fromkeys(f"deck {row['deck']}, seed {row['seed']}" for row in paired)
    scoring = next((each.scoring for each in shown if not each.is_chance), "strokes")
    return [*unresolved, *naming.notes(scoring), method, f"Deals from {'; '.join(sources)}."]


def _gap_cell(row: Row, measure: Objective, text: Callable[..., str] = brief_text) -> Cells:
    gap = text(_gap(row, measure), percent=measure.is_chance, signed=True)
    return {measure.gap: gap.replace("%", "")}


def _verdict_text(row: Row, measure: Objective) -> str:
    words = dict(zip(_VERDICTS, measure.verdicts, strict=True)) | {UNRESOLVED: UNRESOLVED}
    unjudged = "no scores" if row["role"] == "paired" else row["role"]
    return words.get(row[f"{measure}_verdict"], unjudged)


def _cells(row: Row, shown: Sequence[Objective]) -> Cells:
    first = shown[0]
    return {
        first.noun: brief_text(estimate_in(row, first.mean_column), percent=first.is_chance),
        **_gap_cell(row, first),
        "verdict": _verdict_text(row, first),
        **(_gap_cell(row, shown[1]) if shown[1:] else {}),
        "deals": count_text(row["deals"]),
    }


def _detailed_cells(row: Row, shown: Sequence[Objective]) -> Cells:
    first, paired, p = shown[0], row["role"] == "paired", row[f"{shown[0]}_p_holm"]
    cells = {
        "deals": count_text(row["deals"]),
        **mean_cells(row, first),
        **_gap_cell(row, first, estimate_text),
        "Holm p": "" if pd.isna(p) else "<0.0001" if p < 0.0001 else f"{p:.2g}",
        f"{first} verdict": _verdict_text(row, first),
    }
    for each in shown[1:]:
        cells |= _gap_cell(row, each) | {f"{each} verdict": _verdict_text(row, each)}
    return cells | {
        "win ratio": estimate_text(estimate_in(row, "win_ratio")),
        "only it won": f"{row['only_player']:,}" if paired else "",
        "only baseline": f"{row['only_baseline']:,}" if paired else "",
    }


def _unresolved(row: Row, naming: Naming, judged: Sequence[Objective]) -> list[str]:
    parts = []
    for measure in judged:
        if row[f"{measure}_verdict"] == UNRESOLVED:
            needed = row[f"{measure}_deals_needed"]
            more = pd.notna(needed) and f"about {counted(needed, 'deal')} would resolve it"
            parts.append(f"{measure.noun} ({more or 'no difference seen'})")
    return [f"Not resolved for {naming.who(row)}: {listed(parts)}."] if parts else []
