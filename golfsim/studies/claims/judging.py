"""Test what is said about Golf against results."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from golfsim.common.errors import InputError, unknown_name
from golfsim.common.notices import log_warning
from golfsim.common.statistics.intervals import Estimate
from golfsim.common.text import parse_count
from golfsim.game.games import GAMES, GOLF
from golfsim.game.rules import DRAW_RULES, END_RULES, PAIRS, Variant, items_of
from golfsim.players.loading import load_player
from golfsim.results.analysis.paired import PairedCounts, UnpairedError
from golfsim.results.analysis.results import Results, ResultsOrFolders, as_results
from golfsim.results.analysis.rounds import round_totals
from golfsim.results.store.folder import open_folder
from golfsim.results.store.series import Series
from golfsim.runner.api import run
from golfsim.studies.claims.findings import Finding, Measurement, Verdict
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
    evidence = Evidence(as_results(results), confidence, shipped)
    _check_games(evidence.results, stated.values())
    return {name: evidence.finding(**stated[name]) for name in names}


def _check_games(results: Results, stated: Iterable[dict[str, Any]]) -> None:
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
    fast = load_player("tallest").speed_in(Variant())
    for player in (load_player(name) for name in trials if name not in _LADDER):
        share = 1 if player.speed_in(Variant()) >= fast else _SLOW_SHARE
        players.append({"player": player, "rules": _TIP_RULES, "deals": -(-count // share)})
    return run(players=players, workers=workers, progress=progress)


@dataclass(frozen=True)
class Evidence:
    """Results, with the tests that `claims.toml` names. A test's docstring is its printed rule."""

    results: Results
    confidence: float
    shipped: list[Series]

    def finding(
        self, name: str, statement: str, test: str, figure: str, game: str = GOLF.name, **terms: Any
    ) -> Finding:
        own = self.results.only(each for each in self.results.series if each.game == GAMES[game])
        judge = getattr(replace(self, results=own), test)
        rule = " ".join(judge.__doc__.split())
        return Finding(name, statement, rule, self.confidence, list(judge(**terms)), figure)

    def win_rates(
        self, readings: Sequence[str], without_wrap: Band, with_wrap: Band
    ) -> Iterator[Measurement]:
        """It holds for a player and draw rule if one interval lies within 2.5 to 3.5% and the
        other, with wrap, within 15 to 20%. It fails if either lies wholly outside. The literal
        reading comes first. In a grid this large, some cell may match by chance.
        """
        for series in self._ladder(readings, with_tips=True):
            wrapped = self._series(series.player, "wrap", series.draw)
            own = self._rate(series, without_wrap)
            other = self._rate(wrapped, with_wrap) if wrapped else None
            verdict = both(own.verdict, other.verdict if other else "not resolved")
            yield replace(own, verdict=verdict, with_wrap=other)

    def one_rate(self, band: Band) -> Iterator[Measurement]:
        """It holds for a player of classic-pyramid, the books' game, whose interval lies within 1.5
        to 2.5%. It fails if that lies wholly outside.
        """
        return (self._rate(series, band) for series in self._ladder([PAIRS]))

    def wrapping(self, readings: Sequence[str]) -> Iterator[Measurement]:
        """The win rate with wrap over that without, on the same deals. It holds if the interval is
        above 1.
        """
        for series in self._ladder(readings):
            if pair := self._paired(self._series(series.player, "wrap", series.draw), series):
                ratio = pair.win_ratio(self.confidence)
                yield self._measured(series, "win ratio", ratio, above(ratio, 1), pair.deals)

    def round_target(self, holes: int, scoring: str, under: int) -> Iterator[Measurement]:
        """The chance of making the target. It holds for a player who makes it more often than
        not.
        """
        for series in self._scored():
            totals = round_totals(self.results, series, holes=holes, scoring=scoring)
            chance = totals.chance_under(under, self.confidence)
            yield self._measured(series, "chance", chance, above(chance, 0.5), totals.deals)

    def median(self, strokes: Band) -> Iterator[Measurement]:
        """It holds for a player if the interval of the median game lies within that range."""
        for series in self._scored():
            middle = self.results.median(series, confidence=self.confidence)
            yield self._measured(series, "median strokes", middle, within(middle, strokes))

    def tips_in_wins(self, negligible: float) -> Iterator[Measurement]:
        """Each tip is added to a baseline, which breaks its ties, and both play the same deals. At
        these sizes nearly any difference is significant, so a tip is negligible if its interval is
        within 2% of the wins without it, and helps or hurts if wholly beyond.
        """
        for subject, pair in self._tip_pairs():
            gain = Estimate(*(ratio - 1 for ratio in pair.win_ratio(self.confidence)))
            verdict = effect(gain, negligible)
            yield self._measured(pair.a, "wins gained", gain, verdict, pair.deals, subject)

    def tips_in_strokes(self, negligible: float) -> Iterator[Measurement]:
        """Each tip is added to a baseline, and both play the same deals. It is negligible if its
        interval is within 0.02 strokes a game, and helps or hurts if wholly beyond.
        """
        for subject, pair in self._tip_pairs():
            saved = pair.swapped().strokes_difference(self.confidence)
            verdict = effect(saved, negligible)
            yield self._measured(pair.a, "strokes saved", saved, verdict, pair.deals, subject)

    def best_tip(self, tip: str, rules: Sequence[str]) -> Iterator[Measurement]:
        """It holds if, added to a baseline, this tip wins more than the best of the other tips does
        on the same deals: the ratio's interval is above 1.
        """
        added = [each for each in tip_trials() if each.ignores_tip == each.baseline]
        for end, draw, trial in product(rules, DRAW_RULES, (x for x in added if x.tip == tip)):
            others = [each for each in added if each.baseline == trial.baseline and each != trial]
            rivals = [self._series(each.follows_tip, end, draw) for each in others]
            best = max(filter(None, rivals), key=self._win_rate, default=None)
            if pair := self._paired(self._series(trial.follows_tip, end, draw), best):
                ratio = pair.win_ratio(self.confidence)
                # Beating the rivals at hand says nothing of those that were not run.
                verdict = both(above(ratio, 1), "holds" if all(rivals) else "not resolved")
                subject = f"{pair.a.player} over {pair.b.player.partition('+')[0]}"
                yield self._measured(pair.a, "win ratio", ratio, verdict, pair.deals, subject)

    def published(self, rates: Mapping[str, Band], precision: float) -> Iterator[Measurement]:
        """It holds if our interval meets the published one and is no wider than ±0.25 points, and
        fails if the two do not meet. "About 26%" is read as 25.5 to 26.5%. `perfect` and
        `winnable` win the same deals, so the one that played more is used.
        """
        for rules, band in rates.items():
            solvers = (self._series(name, rules, "any") for name in ("perfect", "winnable"))
            if series := max(filter(None, solvers), key=self.results.deals, default=None):
                rate = self._win_rate(series)
                yield self._measured(series, "win rate", rate, agrees(rate, band, precision))

    def _measured(
        self,
        case: Series,
        measure: str,
        estimate: Estimate,
        verdict: Verdict,
        deals: int = 0,
        subject: str = "",
    ) -> Measurement:
        """By default it is of the case's player, on all of its deals."""
        deals, subject = deals or self.results.deals(case), subject or case.player
        verdict = verdict if deals >= MIN_DEALS else "not resolved"
        return Measurement(case, subject, measure, estimate, deals, verdict, case in self.shipped)

    def _win_rate(self, series: Series) -> Estimate:
        return self.results.win_rate(series, confidence=self.confidence)

    def _rate(self, series: Series, band: Band) -> Measurement:
        rate = self._win_rate(series)
        return self._measured(series, "win rate", rate, within(rate, band))

    def _series(self, *wanted: str) -> Series | None:
        """That of a player, end rule and draw rule, if it has any games."""
        held = (x for x in self.results.series if (x.player, x.rules, x.draw) == wanted)
        return next(filter(self.results.deals, held), None)

    def _ladder(self, rules: Iterable[str], with_tips: bool = False) -> Iterator[Series]:
        """The series under some rules; by default, without the players that only try a tip."""
        trials = {name for each in tip_trials() for name in each.players if name != each.baseline}
        for end, each in product(rules, filter(self.results.deals, self.results.ordered())):
            if each.rules == end and (with_tips or each.player not in trials):
                yield each

    def _scored(self) -> Iterator[Series]:
        return (each for each in self._ladder(END_RULES) if each.kind.has_scores)

    def _paired(self, a: Series | None, b: Series | None) -> PairedCounts | None:
        try:
            return self.results.paired(a, b) if a and b else None
        except UnpairedError:
            return None

    def _tip_pairs(self) -> Iterator[tuple[str, PairedCounts]]:
        variants = dict.fromkeys((each.rules, each.draw) for each in self.results.ordered())
        for variant, trial in product(variants, tip_trials()):
            if pair := self._paired(*(self._series(name, *variant) for name in trial.players)):
                yield f"{trial.tip} on {trial.baseline}", pair


# Verdicts, which only a whole interval can decide.


def within(estimate: Estimate, band: Band) -> Verdict:
    """Holds if the whole interval is in the band, and fails if none of it is."""
    low, high = band
    if low <= estimate.low and estimate.high <= high:
        return "holds"
    return "fails" if estimate.high < low or estimate.low > high else "not resolved"


def above(estimate: Estimate, level: float) -> Verdict:
    """Holds if the whole interval is above a level, and fails if it is all below."""
    return "holds" if estimate.low > level else "fails" if estimate.high < level else "not resolved"


def agrees(estimate: Estimate, published: Band, precision: float) -> Verdict:
    """Fails if two intervals do not meet; holds if they do, and ours is narrow enough to tell."""
    if within(estimate, published) == "fails":
        return "fails"
    return "holds" if estimate.half_width <= precision else "not resolved"


def both(one: Verdict, other: Verdict) -> Verdict:
    return one if one == other else "fails" if "fails" in (one, other) else "not resolved"


def effect(gain: Estimate, margin: float) -> Verdict:
    """Whether a gain is surely above a margin, below minus it, or between the two."""
    if gain.low > margin:
        return "helps"
    if gain.high < -margin:
        return "hurts"
    return "negligible" if -margin < gain.low and gain.high < margin else "not resolved"
