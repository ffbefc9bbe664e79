"""Rounds and matches of several holes, each a fresh deal: as tables, and in words."""

from collections.abc import Sequence
from math import isfinite
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from golfsim.common.display import Display
from golfsim.common.errors import InputError
from golfsim.common.notices import log_warning
from golfsim.common.numbers import (
    brief_text,
    confidence_text,
    estimate_in,
    estimate_text,
    plus_minus_text,
    rough_text,
)
from golfsim.common.statistics.intervals import Estimate, mean_interval
from golfsim.common.statistics.totals import Hole, Totals, checked_holes
from golfsim.common.text import count_text, counted
from golfsim.game.deals.numbers import difference
from golfsim.game.rules import Draws, Rules
from golfsim.game.scoring import Kind, Outcome, has_tiers
from golfsim.results.analysis.catalog import Games, Names, Selector, only_game, only_name
from golfsim.results.analysis.results import Results, ResultsOrFolders, as_results
from golfsim.results.analysis.summary import provenance, series_columns
from golfsim.results.naming import Cells, Naming, Row, sighted
from golfsim.results.store.series import Series, possible_scores, scoring_name

TARGET_PER_HOLE = {"strokes": 10, "traditional": 5}
"""The usual targets in standard Golf: 90 strokes for nine holes, or a traditional 45."""
MAX_ROUNDS = 10**12


class RoundTotals:
    """The distribution of one series' total over a round. Lower is better."""

    def __init__(self, results: Results, series: Series, holes: int, scoring: str) -> None:
        self.series, self.holes, self.scoring = series, checked_holes(holes), scoring_name(scoring)
        self._counts = results.score_counts(series, scoring)
        self.deals = int(self._counts.sum())
        self._scores = possible_scores(scoring, series.game)
        self._totals = Totals(Hole.from_counts(self._scores, self._counts), holes)

    @property
    def distribution(self) -> pd.DataFrame:
        """Each possible `total`, its `probability`, and the `cumulative` chance of it or less."""
        chances = self._totals.chances
        cumulative = np.cumsum(chances).clip(max=1)
        return pd.DataFrame(
            {"total": self._totals.values, "probability": chances, "cumulative": cumulative}
        )

    def mean(self, confidence: float = 0.95) -> Estimate:
        """The mean total."""
        one_hole = mean_interval(self._scores, self._counts, confidence)
        return Estimate(*(self.holes * number for number in one_hole))

    def quantile(self, share: float) -> int:
        """The lowest total that this share of rounds reach or better: 0.5 gives the median."""
        if not 0 < share < 1:
            raise InputError(f"The share must be between 0 and 1, like 0.5, not {share!r}.")
        cumulative = np.cumsum(self._totals.chances)
        return int(self._totals.values[np.searchsorted(cumulative, share * cumulative[-1])])

    def chance_under(self, target: float, confidence: float = 0.95) -> Estimate:
        """The chance of beating a target: a total below it, so a tie does not count."""
        if not isinstance(target, Real) or not isfinite(target):
            raise InputError(f"The target must be a number, like 90, not {target!r}.")
        return self._totals.chance(self._totals.values < target, confidence)

    def percentile(self, total: int, confidence: float = 0.95) -> Estimate:
        """The share of this player's rounds that `total` beats, with ties counted as half."""
        values = self._totals.values
        if not isinstance(total, Real) or total not in values:
            raise InputError(
                f"No round of {counted(self.holes, 'hole')} totals {total!r}: scored as "
                f"{self.scoring}, totals run from {values[0]} to {values[-1]}. "
                "Check the holes and the scoring."
            )
        return self._totals.chance((values > total) + (values == total) / 2, confidence)

    def personal_best(self, rounds: int, confidence: float = 0.95) -> Estimate:
        """The expected lowest total after this many rounds."""
        if not isinstance(rounds, Integral) or not 1 <= rounds <= MAX_ROUNDS:
            raise InputError(f"The rounds are a whole number from 1 to 10**12, not {rounds!r}.")
        return self._totals.expected_least(int(rounds), confidence)

    def __repr__(self) -> str:
        return (
            f"<{counted(self.holes, 'hole')} by {self.series}, scored as {self.scoring}: "
            f"mean {plus_minus_text(self.mean())}, from {counted(self.deals, 'deal')}>"
        )


def round_totals(
    results: ResultsOrFolders,
    player: Selector = None,
    rules: Rules = None,
    draw: Draws = None,
    *,
    game: Games = None,
    holes: int = 9,
    scoring: str = "strokes",
) -> RoundTotals:
    """The distribution of one player's total over a round, by convolving its measured games.

    >>> import golfsim
    >>> results = golfsim.run(deals=10_000, rules="wrap", players="tallest")
    >>> round_totals(results, holes=9).chance_under(90).low > 0.5
    True
    """
    results = as_results(results)
    return RoundTotals(results, results.find(player, rules, draw, game), holes, scoring)


def usual_target(holes: int, scoring: str) -> int:
    return checked_holes(holes) * TARGET_PER_HOLE[scoring_name(scoring)]


def round_summary(
    results: ResultsOrFolders,
    player: Names = None,
    rules: Rules = None,
    draw: Draws = None,
    *,
    game: Games = None,
    holes: int = 9,
    scoring: str = "strokes",
    target: int | None = None,
    best_of: int = 100,
    total: int | None = None,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """For each series: the typical total, the chance under a target and the best of some rounds.

    The default target is 10 strokes a hole, or a traditional 5. Give a `total` of your own to
    get its percentile.

    >>> import golfsim
    >>> results = golfsim.run(deals=1000, rules="wrap", players="tallest")
    >>> round_summary(results, holes=18)[["player", "target"]].values.tolist()
    [['tallest', 180]]
    """
    target = usual_target(holes, scoring) if target is None else target
    results, rows = as_results(results), []
    for series in results.select(player, rules, draw, game).scored():
        totals = RoundTotals(results, series, holes, scoring)
        row = {
            **_round_columns(totals),
            **totals.mean(confidence).columns("mean_total"),
            "total_5_percent": totals.quantile(0.05),
            "median_total": totals.quantile(0.5),
            "total_95_percent": totals.quantile(0.95),
            "target": target,
            **totals.chance_under(target, confidence).columns("chance_under_target"),
            "best_of": best_of,
            **totals.personal_best(best_of, confidence).columns("personal_best"),
        }
        if total is not None:
            row |= {"total": total, **totals.percentile(total, confidence).columns("percentile")}
        rows.append(row | {"confidence": confidence, "game": series.game.name})
    return pd.DataFrame(rows)


def round_distribution(results: Results, holes: int, scoring: str) -> pd.DataFrame:
    """Every series' distribution of totals in one table, without the totals that never occur."""
    parts = []
    for series in results.scored():
        totals = RoundTotals(results, series, holes, scoring)
        occurring = totals.distribution.query("probability > 0")
        named = pd.DataFrame(_round_columns(totals), occurring.index)
        parts.append(named.join(occurring).assign(game=series.game.name))
    return pd.concat(parts, ignore_index=True)


def _round_columns(totals: RoundTotals) -> dict[str, Any]:
    return {
        **series_columns(totals.series),
        "clairvoyant": totals.series.clairvoyant,
        "deals": totals.deals,
        "holes": totals.holes,
        "scoring": totals.scoring,
    }


class MatchOdds(NamedTuple):
    """The first player's chances, and the number of deals that they were measured on."""

    win: Estimate
    halve: Estimate
    lose: Estimate
    deals: int


def stroke_play(
    results: ResultsOrFolders,
    player: Selector,
    against: Selector,
    rules: Rules = None,
    draw: Draws = None,
    *,
    game: Games = None,
    holes: int = 9,
    scoring: str = "strokes",
    same_deals: bool = True,
    confidence: float = 0.95,
) -> MatchOdds:
    """The chances in a round that the lower total wins.

    Both play the same deals, or separate ones if `same_deals` is false. Either player may be a
    tuple `(player, rules, draw)`.

    >>> import golfsim
    >>> results = golfsim.run(deals=10_000, rules="wrap", players=["first", "tallest"])
    >>> odds = stroke_play(results, "tallest", "first", holes=18)
    >>> odds.win.low > odds.lose.high
    True
    """
    results = as_results(results)
    a, b = (results.find(each, rules, draw, game) for each in (player, against))
    return _odds(_margin(results, a, b, scoring, same_deals), holes, confidence)


def match_play(
    results: ResultsOrFolders,
    player: Selector,
    against: Selector,
    rules: Rules = None,
    draw: Draws = None,
    *,
    game: Games = None,
    holes: int = 9,
    scoring: str = "strokes",
    same_deals: bool = True,
    confidence: float = 0.95,
) -> MatchOdds:
    """The chances in a round that is won by taking more holes; otherwise as `stroke_play`.

    >>> import golfsim
    >>> results = golfsim.run(deals=1000, rules="wrap", players="tallest")
    >>> match_play(results, "tallest", "tallest").halve.value
    1.0
    """
    results = as_results(results)
    a, b = (results.find(each, rules, draw, game) for each in (player, against))
    return _odds(_margin(results, a, b, scoring, same_deals).signs(), holes, confidence)


def match_summary(
    results: Results,
    players: Results,
    against: str,
    *,
    holes: int,
    scoring: str,
    same_deals: bool,
    confidence: float,
) -> pd.DataFrame:
    """Stroke play and match play for each series of `players`, against a player of `results`."""
    checked_holes(holes)
    against = only_name(results.select(against).series, "player", "opponent")
    opponents = {each.variant: each for each in results.select(against).series}
    rows = []
    for series in players.scored():
        opponent = opponents.get(series.variant)
        if opponent is None:
            log_warning(f"Left out, since {against!r} did not play those rules: {series}.")
        if opponent is None or (opponent == series and len(players.players) > 1):
            continue
        margin = _margin(results, series, opponent, scoring, same_deals)
        for play, hole in (("stroke", margin), ("match", margin.signs())):
            odds = _odds(hole, holes, confidence)
            row = series_columns(series) | {"clairvoyant": series.clairvoyant}
            row |= {"against": opponent.player, "against_clairvoyant": opponent.clairvoyant}
            row |= {"play": play, "same_deals": same_deals, "holes": holes}
            row |= {"scoring": scoring_name(scoring), "deals": odds.deals}
            row |= odds.win.columns("win") | odds.halve.columns("halve") | odds.lose.columns("lose")
            rows.append(row | {"confidence": confidence, "game": series.game.name})
    if not rows:
        raise InputError(f"No player met {against!r} under the same rules. Choose another.")
    return pd.DataFrame(rows)


def _margin(results: Results, a: Series, b: Series, scoring: str, same_deals: bool) -> Hole:
    """A's score minus b's on one hole."""
    if same_deals:
        return Hole.from_counts(*results.paired(a, b).differences(scoring))
    scores = possible_scores(scoring, only_game([a, b]))
    own, other = (Hole.from_counts(scores, results.score_counts(s, scoring)) for s in (a, b))
    return own.minus(other)


def _odds(margin: Hole, holes: int, confidence: float) -> MatchOdds:
    totals = Totals(margin, holes)
    events = (totals.values < 0, totals.values == 0, totals.values > 0)
    win, halve, lose = (totals.chance(event, confidence) for event in events)
    return MatchOdds(win, halve, lose, margin.deals)


def scorecard_of(
    results: Results, *, holes: int, scoring: str, start: int | None = None
) -> pd.DataFrame:
    """The scorecard of each series, from its per-game rows; by default, of its first deals."""
    rows = []
    for series in results.scored():
        stored = results.source_of_games(series)
        first = stored.completed(series)[0].start if start is None else start
        deals = range(first, first + checked_holes(holes))
        if difference([deals], stored.with_games(series)):
            raise InputError(
                f"These results lack the games of deals {deals[0]:,} to {deals[-1]:,} for "
                f"{series}. Leave out the folder to play the round now."
            )
        parts = (outcomes for _, outcomes in stored.games(series, [deals]))
        played = [Outcome(*map(int, game)) for part in parts for game in zip(*part, strict=True)]
        numbers, total = stored.numbers(deals).tolist(), 0
        for hole, (deal, outcome) in enumerate(zip(numbers, played, strict=True), start=1):
            score = getattr(outcome, scoring)
            total += score
            row = series_columns(series) | {"clairvoyant": series.clairvoyant}
            row |= {"hole": hole, "deal": deal, **outcome._asdict(), "score": score, "total": total}
            tier = outcome.tier if series.has_tiers else None
            rows.append(row | {"tier": tier, "game": series.game.name})
    return pd.DataFrame(rows)


_LEAST_SHOWN = 0.000005


def _share(row: Row, name: str) -> str:
    """For a headline, where a share that few deals leave open must not pass for a known one."""
    share = estimate_in(row, name)
    return estimate_text(share, percent=True) if share.half_width > 0.1 else rough_text(share)


def _round_headline(rows: Sequence[Row], naming: Naming) -> str:
    """How the fair player with the lowest mean total does."""
    row = min(rows, key=lambda row: (row["clairvoyant"], row["mean_total"]))
    is_one_game = len({each["game"] for each in rows}) == 1
    who = naming.who(row) + (", the best here," if len(rows) > 1 and is_one_game else "")
    if "total" in row:
        return f"A total of {row['total']} beats {who} in {_share(row, 'percentile')} of rounds."
    return (
        f"{who} typically totals {row['median_total']}, and gets under {row['target']} in "
        f"{_share(row, 'chance_under_target')} of rounds."
    )


def round_summary_display(
    rows: Sequence[Row], results: Results, details: bool, is_usual_target: bool = False
) -> Display:
    """The `details` are the spread of totals, and the best of some rounds beside a `total`."""
    naming = Naming(results.series)

    def cells(row: Row) -> Cells:
        def chance(name: str) -> str:
            return brief_text(estimate_in(row, name), percent=True)

        text = {
            "mean total": brief_text(estimate_in(row, "mean_total")),
            f"under {row['target']}": chance("chance_under_target"),
        }
        if "total" in row:
            text[f"{row['total']} beats"] = chance("percentile")
        if details or "total" not in row:
            text[f"best of {row['best_of']:,}"] = brief_text(estimate_in(row, "personal_best"))
        if details:
            text["median"] = str(row["median_total"])
            text["middle 90%"] = f"{row['total_5_percent']} to {row['total_95_percent']}"
        return text | {"deals": count_text(row["deals"])}

    target = rows[0]["target"]
    tie = f"A total of exactly {target} is not under it."
    if is_usual_target and rows[0]["scoring"] == "traditional":
        tie += f" Par is {target} or under: for that, give --target {target + 1}."
    notes = [tie, _margins(rows)]
    if is_usual_target and not all(map(has_tiers, results.played_games)):
        notes.append("The target is standard Golf's: set yours with --target.")
    return Display(_round_headline(rows, naming), naming.table(rows, cells), notes)


def round_distribution_display(rows: Sequence[Row], results: Results) -> Display:
    """A distribution of totals, without the tails that would print as 0."""
    naming = Naming(results.series)

    def cells(row: Row) -> Cells:
        return {
            "deals": count_text(row["deals"]),
            "total": str(row["total"]),
            "chance": f"{100 * row['probability']:#.2g}%",
            "this or better": f"{100 * row['cumulative']:#.{2 + (row['cumulative'] > 0.0995)}g}%",
        }

    shown = [row for row in rows if row["probability"] >= _LEAST_SHOWN]
    return Display("The chance of each total over a round", naming.table(shown, cells))


def match_display(rows: Sequence[Row], results: Results) -> Display:
    naming = Naming(results.series)

    def cells(row: Row) -> Cells:
        ends = ("win", "halve", "lose")
        chances = {end: brief_text(estimate_in(row, end), percent=True) for end in ends}
        return {"play": row["play"], **chances, "deals": count_text(row["deals"])}

    how = (
        f"Both play {'the same' if rows[0]['same_deals'] else 'separate'} deals. Stroke play goes "
        f"to the lower total, and match play to whoever takes more holes. {_margins(rows)}"
    )
    by_strokes = [row for row in rows if row["play"] == "stroke"]
    best = max(by_strokes, key=lambda row: (not row["clairvoyant"], row["win"]))
    against = sighted(naming.label(best["against"]), best["against_clairvoyant"])
    share = _share(best, "win")
    title = f"{naming.who(best)} has a lower total than {against} in {share} of rounds."
    return Display(title, naming.table(rows, cells), [how])


def scorecard_display(rows: Sequence[Row], results: Results) -> Display:
    naming = Naming(results.series)
    last = [row for row in rows if row["hole"] == rows[-1]["hole"]]
    best = min(last, key=lambda row: row["total"])
    is_contest = len(last) > 1 and len({row["game"] for row in last}) == 1
    title = f"{naming.who(best)} totals {best['total']}{', the lowest here' * is_contest}."
    tiered = any(isinstance(row["tier"], str) for row in rows)

    def cells(row: Row) -> Cells:
        text = {name: str(row[name]) for name in ("hole", "deal", "score", "total")}
        tier = row["tier"] if isinstance(row["tier"], str) else ""
        return text | ({"tier": tier} if tiered else {})

    return Display(title, naming.table(rows, cells))


def round_notes(results: Results, holes: int, scoring: str) -> list[str]:
    """What goes under any table of rounds."""
    return [
        *(f"{name} has no scores." for name, kind in results.kinds.items() if not kind.has_scores),
        *(
            f"These are {name}'s games as played; `report` has its mean strokes more closely."
            for name, kind in results.kinds.items()
            if kind is Kind.PLAYED_ODDS
        ),
        *Naming(results.series).sweep_notes(),
        f"{counted(holes, 'hole')} a round, {scoring} scoring; lower is better.",
        provenance(results),
    ]


def _margins(rows: Sequence[Row]) -> str:
    return f"± is a {confidence_text(rows[0]['confidence'])} interval."
