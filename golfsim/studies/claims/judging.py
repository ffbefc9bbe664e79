"""Test what is said about Golf against results."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from golfsim.common.errors import InputError, unknown_name
from golfsim.common.notices import log_warning
from golfsim.common.statistics.intervals import Estimate
from golfsim.common.text import parse_count
from golfsim.game.games import GAMES, GOLF
from golfsim.game.rules import DRAW_RULES, END_RULES, PAIRS, items_of
from golfsim.players.loading import load_player
from golfsim.results.analysis.paired import PairedCounts, UnpairedError
from golfsim.results.analysis.results import Results, ResultsOrFolders, as_results
from golfsim.results.analysis.rounds import round_totals
from golfsim.results.store.folder import open_folder
from golfsim.results.store.series import Series
from golfsim.runner.api import run
from golfsim.studies.claims.findings import (
    FAILS,
    HELPS,
    HOLDS,
    HURTS,
    NEGLIGIBLE,
    UNRESOLVED,
    Finding,
    Measurement,
)
from golfsim.studies.claims.stated import stated_claims, tip_trials

SHIPPED = Path(__file__).with_name("shipped")
"""Summaries of the costly runs: `expert`, `master` and the ceilings."""

QUICK_DEALS = 2_000_000
MAX_QUICK_DEALS = 20_000_000
_SLOW_SHARE = 20  # Players that search runs get this many times fewer deals.
_LADDER = ("first", "random", "shortest", "tallest")
_TIP_TESTS = ("tips_in_wins", "tips_in_strokes", "best_tip")
_TIP_RULES = ("strict", "no-wrap", "wrap")

Band = Sequence[float]

MIN_DEALS = 100
"""No verdict rests on fewer deals."""


def claims(
    results: "ResultsOrFolders | None" = None,
    *,
    only: str | Iterable[str] | None = None,
    deals: int | str | None = None,
    confidence: float = 0.95,
    workers: int | None = None,
    progress: bool = False,
) -> dict[str, Finding]:
    """Test each claim, or `only` some, and return the findings by name.

    With no `results`, the fast players play `deals` deals now, which by default takes about a
    minute, and the costly figures come from summaries shipped in the package.

    >>> claims(only="wrapping", deals="20k")["wrapping"].conclusion
    'Holds for every player and rule tested.'
    """
    stated = stated_claims()
    names = items_of(only) or list(stated)
    for name in set(names) - stated.keys():
        raise unknown_name("claim", name, stated)
    shipped: list[Series] = []
    if results is None:
        with_tips = any(stated[name]["test"] in _TIP_TESTS for name in names)
        played = _quick_run(QUICK_DEALS if deals is None else deals, with_tips, workers, progress)
        results = Results(played.stored, *(open_folder(each) for each in sorted(SHIPPED.iterdir())))
        shipped = [each for each in results.series if each not in played.series]
    elif (deals, workers) != (None, None):
        raise InputError("Give either results to read, or deals and workers to play, not both.")
    claimed = _claimed_games(as_results(results), stated.values())
    return {name: _finding(claimed, confidence, shipped, **stated[name]) for name in names}


def _claimed_games(results: Results, stated: Iterable[dict[str, Any]]) -> Results:
    games = dict.fromkeys(GAMES[claim.get("game", GOLF.name)] for claim in stated)
    about = f"The claims are about {' and '.join(map(str, games))}"
    others = ", ".join(game.name for game in results.played_games if game not in games)
    if not games.keys() & set(results.played_games):
        raise InputError(
            f"{about}, and say nothing of {others}. Use `golfsim report` for these results, or "
            "give a folder of standard Golf."
        )
    if others:
        log_warning(f"{about}, so these are left out: {others}.")
    return results


def _quick_run(deals: int | str, with_tips: bool, workers: int | None, progress: bool) -> Results:
    count = parse_count(deals, "number of deals")
    if count > MAX_QUICK_DEALS:
        raise InputError(
            f"These games are held in memory, so the limit is {MAX_QUICK_DEALS:,} deals. "
            "For more, use `golfsim run` and test the claims on its folder."
        )
    players = [
        {"player": name, "rules": list(END_RULES), "draw": list(DRAW_RULES), "deals": count}
        for name in _LADDER
    ]
    trials = dict.fromkeys(name for trial in tip_trials() for name in trial.players if with_tips)
    for player in (load_player(name) for name in trials if name not in _LADDER):
        share = 1 if player.speed >= load_player("tallest").speed else _SLOW_SHARE
        players.append({"player": player, "rules": _TIP_RULES, "deals": -(-count // share)})
    return run(players=players, workers=workers, progress=progress)


def _finding(
    results: Results,
    confidence: float,
    shipped: list[Series],
    name: str,
    statement: str,
    test: str,
    figure: str,
    game: str = GOLF.name,
    **terms: object,
) -> Finding:
    own = [each for each in results.series if each.game == GAMES[game]]
    evidence = Evidence(results.only(own or results.series), confidence)
    measurements = [
        each if each.deals >= MIN_DEALS else each._replace(verdict=UNRESOLVED)
        for each in (TESTS[test](evidence, **terms) if own else ())
    ]
    rule = " ".join((TESTS[test].__doc__ or "").split())
    return Finding(name, statement, rule, evidence.confidence, measurements, shipped, figure)


# The tests that `claims.toml` names. Each one's docstring is the rule that gets printed.


@dataclass(frozen=True)
class Evidence:
    """Results, asked only for what they have."""

    results: Results
    confidence: float

    def series(self, player: str, rules: str, draw: str) -> Series | None:
        wanted = (player, rules, draw)
        held = (
            each for each in self.results.series if (each.player, each.rules, each.draw) == wanted
        )
        return next((each for each in held if self.results.deals(each)), None)

    def ladder(self, rules: Sequence[str], with_tips: bool = False) -> Iterator[Series]:
        """The series under some rules; by default, without the players that only try a tip."""
        trials = {name for each in tip_trials() for name in each.players if name != each.baseline}
        for end in rules:
            for each in self.results.ordered():
                wanted = each.rules == end and (with_tips or each.player not in trials)
                if wanted and self.results.deals(each):
                    yield each

    def win_rate(self, series: Series) -> Estimate:
        return self.results.win_rate(series, confidence=self.confidence)

    def paired(self, a: Series | None, b: Series | None) -> PairedCounts | None:
        try:
            return self.results.paired(a, b) if a and b else None
        except UnpairedError:
            return None


def win_rates(
    evidence: Evidence, readings: Sequence[str], without_wrap: Band, with_wrap: Band
) -> Iterator[Measurement]:
    """It holds for a player and draw rule if one interval lies within 2.5 to 3.5% and the other,
    with wrap, within 15 to 20%. It fails if either lies wholly outside. The literal reading comes
    first. In a grid this large, some cell may match by chance.
    """
    for series in evidence.ladder(readings, with_tips=True):
        wrapped = evidence.series(series.player, "wrap", series.draw)
        parts = [("win rate", series, without_wrap), ("with wrap", wrapped, with_wrap)]
        verdict = all_of(
            within(evidence.win_rate(each), band) if each else UNRESOLVED for _, each, band in parts
        )
        for measure, each, _ in parts:
            if each:
                rate, deals = evidence.win_rate(each), evidence.results.deals(each)
                yield Measurement(series, series.player, measure, rate, deals, verdict)


def one_rate(evidence: Evidence, band: Band) -> Iterator[Measurement]:
    """It holds for a player of classic-pyramid, the books' game, whose interval lies within 1.5 to
    2.5%. It fails if that lies wholly outside.
    """
    for series in evidence.ladder([PAIRS]):
        rate, deals = evidence.win_rate(series), evidence.results.deals(series)
        yield Measurement(series, series.player, "win rate", rate, deals, within(rate, band))


def wrapping(evidence: Evidence, readings: Sequence[str]) -> Iterator[Measurement]:
    """The win rate with wrap over that without, on the same deals. It holds if the interval is
    above 1.
    """
    for series in evidence.ladder(readings):
        if pair := evidence.paired(evidence.series(series.player, "wrap", series.draw), series):
            ratio = pair.win_ratio(evidence.confidence)
            verdict = above(ratio, 1)
            yield Measurement(series, series.player, "win ratio", ratio, pair.deals, verdict)


def _scored(evidence: Evidence) -> Iterator[Series]:
    return (each for each in evidence.ladder(list(END_RULES)) if each.kind.has_scores)


def round_target(evidence: Evidence, holes: int, scoring: str, under: int) -> Iterator[Measurement]:
    """The chance of making the target. It holds for a player who makes it more often than not."""
    for series in _scored(evidence):
        totals = round_totals(evidence.results, series, holes=holes, scoring=scoring)
        chance = totals.chance_under(under, evidence.confidence)
        verdict = above(chance, 0.5)
        yield Measurement(series, series.player, "chance", chance, totals.deals, verdict)


def median(evidence: Evidence, strokes: Band) -> Iterator[Measurement]:
    """It holds for a player if the interval of the median game lies within that range."""
    for series in _scored(evidence):
        middle = evidence.results.median(series, confidence=evidence.confidence)
        deals, verdict = evidence.results.deals(series), within(middle, strokes)
        yield Measurement(series, series.player, "median strokes", middle, deals, verdict)


def _tip_pairs(evidence: Evidence) -> Iterator[tuple[str, PairedCounts]]:
    for variant in dict.fromkeys((each.rules, each.draw) for each in evidence.results.ordered()):
        for trial in tip_trials():
            if pair := evidence.paired(
                *(evidence.series(name, *variant) for name in trial.players)
            ):
                yield f"{trial.tip} on {trial.baseline}", pair


def tips_in_wins(evidence: Evidence, negligible: float) -> Iterator[Measurement]:
    """Each tip is added to a baseline, which breaks its ties, and both play the same deals. At
    these sizes nearly any difference is significant, so a tip is negligible if its interval is
    within 2% of the wins without it, and helps or hurts if wholly beyond.
    """
    for subject, pair in _tip_pairs(evidence):
        gain = Estimate(*(ratio - 1 for ratio in pair.win_ratio(evidence.confidence)))
        verdict = effect(gain, negligible)
        yield Measurement(pair.a, subject, "wins gained", gain, pair.deals, verdict)


def tips_in_strokes(evidence: Evidence, negligible: float) -> Iterator[Measurement]:
    """Each tip is added to a baseline, and both play the same deals. It is negligible if its
    interval is within 0.02 strokes a game, and helps or hurts if wholly beyond.
    """
    for subject, pair in _tip_pairs(evidence):
        saved = pair.swapped().strokes_difference(evidence.confidence)
        verdict = effect(saved, negligible)
        yield Measurement(pair.a, subject, "strokes saved", saved, pair.deals, verdict)


def best_tip(evidence: Evidence, tip: str, rules: Sequence[str]) -> Iterator[Measurement]:
    """It holds if, added to a baseline, this tip wins more than the best of the other tips does on
    the same deals: the ratio's interval is above 1.
    """
    added = [each for each in tip_trials() if each.ignores_tip == each.baseline]
    for end, draw in ((end, draw) for end in rules for draw in DRAW_RULES):
        for trial in (each for each in added if each.tip == tip):
            others = [each for each in added if each.baseline == trial.baseline and each != trial]
            rivals = [evidence.series(each.follows_tip, end, draw) for each in others]
            best = max(filter(None, rivals), key=evidence.win_rate, default=None)
            if pair := evidence.paired(evidence.series(trial.follows_tip, end, draw), best):
                ratio = pair.win_ratio(evidence.confidence)
                # Beating the rivals at hand says nothing of those that were not run.
                unknown = [] if all(rivals) else [UNRESOLVED]
                verdict = all_of([above(ratio, 1), *unknown])
                subject = f"{pair.a.player} over {pair.b.player.partition('+')[0]}"
                yield Measurement(pair.a, subject, "win ratio", ratio, pair.deals, verdict)


def published(
    evidence: Evidence, rates: Mapping[str, Band], precision: float
) -> Iterator[Measurement]:
    """It holds if our interval meets the published one and is no wider than ±0.25 points, and
    fails if the two do not meet. "About 26%" is read as 25.5 to 26.5%. `perfect` and
    `winnable` win the same deals, so the one that played more is used.
    """
    for rules, band in rates.items():
        solvers = (evidence.series(name, rules, "any") for name in ("perfect", "winnable"))
        if series := max(filter(None, solvers), key=evidence.results.deals, default=None):
            rate, deals = evidence.win_rate(series), evidence.results.deals(series)
            verdict = agrees(rate, band, precision)
            yield Measurement(series, series.player, "win rate", rate, deals, verdict)


TESTS: dict[str, Callable[..., Iterator[Measurement]]] = {
    test.__name__: test
    for test in (
        win_rates,
        one_rate,
        wrapping,
        round_target,
        median,
        tips_in_wins,
        tips_in_strokes,
        best_tip,
        published,
    )
}


# Verdicts, which only a whole interval can decide.


def within(estimate: Estimate, band: Sequence[float]) -> str:
    """Holds if the whole interval is in the band, and fails if none of it is."""
    low, high = band
    if low <= estimate.low and estimate.high <= high:
        return HOLDS
    return FAILS if estimate.high < low or estimate.low > high else UNRESOLVED


def above(estimate: Estimate, level: float) -> str:
    """Holds if the whole interval is above a level, and fails if it is all below."""
    return HOLDS if estimate.low > level else FAILS if estimate.high < level else UNRESOLVED


def agrees(estimate: Estimate, published: Sequence[float], precision: float) -> str:
    """Fails if two intervals do not meet; holds if they do, and ours is narrow enough to tell."""
    if within(estimate, published) == FAILS:
        return FAILS
    return HOLDS if estimate.half_width <= precision else UNRESOLVED


def all_of(verdicts: Iterable[str]) -> str:
    found = set(verdicts)
    return FAILS if FAILS in found else HOLDS if found == {HOLDS} else UNRESOLVED


def effect(gain: Estimate, margin: float) -> str:
    """Whether a gain is surely above a margin, below minus it, or between the two."""
    if gain.low > margin:
        return HELPS
    if gain.high < -margin:
        return HURTS
    return NEGLIGIBLE if -margin < gain.low and gain.high < margin else UNRESOLVED
