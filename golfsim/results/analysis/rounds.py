"""Rounds and matches of several holes, each a fresh deal: as tables, and in words."""

from collections.abc import Callable, Sequence
from functools import partial
from math import isfinite
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple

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
    rough_text,
    share_text,
)
from golfsim.common.statistics.intervals import Estimate, mean_interval
from golfsim.common.statistics.totals import Hole, Totals, checked_holes
from golfsim.common.text import count_text, counted
from golfsim.game.deals.numbers import difference
from golfsim.game.rules import Draws, Rules
from golfsim.game.scoring import STROKES, Kind, Outcome, has_tiers
from golfsim.results.analysis.catalog import Games, Names, Selector, only_game, only_name
from golfsim.results.analysis.results import Results, ResultsOrFolders, as_results
from golfsim.results.analysis.summary import provenance
from golfsim.results.naming import Cells, Naming, Row, sighted
from golfsim.results.store.series import Series, scoring_name

TARGET_PER_HOLE = {"strokes": 10, "traditional": 5}
"""The usual targets in standard Golf: 90 strokes for nine holes, or a traditional 45."""
MAX_ROUNDS = 10**12
_LEAST_SHOWN = 0.000005  # A smaller chance would print as 0.

Answer = tuple[pd.DataFrame, Display]
Target = int | Literal["par"] | None


class RoundTotals:
    """The distribution of one series' total over a round. Lower is better."""

    def __init__(self, results: Results, series: Series, holes: int, scoring: str) -> None:
        self.series, self.holes, self.scoring = series, checked_holes(holes), scoring_name(scoring)
        self._histogram = results.histogram(series, STROKES.scored(scoring))
        self._totals = Totals(Hole.from_counts(*self._histogram), holes)
        self.deals = self._totals.hole.deals

    @property
    def distribution(self) -> pd.DataFrame:
        """Each possible `total`, its `probability`, and the `cumulative` chance of it or less."""
        table = pd.DataFrame({"total": self._totals.values, "probability": self._totals.chances})
        return table.assign(cumulative=table["probability"].cumsum().clip(upper=1))

    def mean(self, confidence: float = 0.95) -> Estimate:
        """The mean total."""
        one_hole = mean_interval(*self._histogram, confidence)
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

    def columns(self) -> dict[str, Any]:
        """Those that start its rows in a table."""
        about = {"deals": self.deals, "holes": self.holes, "scoring": self.scoring}
        return self.series.columns() | about

    def __repr__(self) -> str:
        return (
            f"<{counted(self.holes, 'hole')} by {self.series}, scored as {self.scoring}: "
            f"mean {brief_text(self.mean())}, from {counted(self.deals, 'deal')}>"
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


def target_of(given: Target, holes: int, scoring: str) -> int:
    """The total to get under. To make par is to get under one more than it."""
    if given is not None and given != "par":
        return given
    if given and scoring_name(scoring) != "traditional":
        raise InputError("Par for a round is a traditional score. Add --scoring traditional.")
    return checked_holes(holes) * TARGET_PER_HOLE[scoring_name(scoring)] + (given == "par")


def round_summary(
    results: ResultsOrFolders,
    player: Names = None,
    rules: Rules = None,
    draw: Draws = None,
    *,
    game: Games = None,
    holes: int = 9,
    scoring: str = "strokes",
    target: Target = None,
    best_of: int = 100,
    total: int | None = None,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """For each series: the typical total, the chance under a target and the best of some rounds.

    The default target is 10 strokes a hole, or a traditional 5; "par" also counts a traditional
    total of exactly that. Give a `total` of your own to get its percentile.

    >>> import golfsim
    >>> results = golfsim.run(deals=1000, rules="wrap", players="tallest")
    >>> round_summary(results, holes=18)[["player", "target"]].values.tolist()
    [['tallest', 180]]
    """
    target = target_of(target, holes, scoring)
    results, rows = as_results(results), []
    for series in results.select(player, rules, draw, game).scored():
        totals = RoundTotals(results, series, holes, scoring)
        row = {
            **totals.columns(),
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


def _margin(results: Results, a: Series, b: Series, scoring: str, same_deals: bool) -> Hole:
    """A's score minus b's on one hole."""
    if same_deals:
        return Hole.from_counts(*results.paired(a, b).differences(scoring))
    only_game([a, b])
    own, other = (Hole.from_counts(*results.histogram(s, STROKES.scored(scoring))) for s in (a, b))
    return own.minus(other)


def _odds(margin: Hole, holes: int, confidence: float) -> MatchOdds:
    totals = Totals(margin, holes)
    events = (totals.values < 0, totals.values == 0, totals.values > 0)
    win, halve, lose = (totals.chance(event, confidence) for event in events)
    return MatchOdds(win, halve, lose, margin.deals)


class Rounds:
    """The answers of `golfsim rounds` for each series of some results: a table, and its words."""

    def __init__(
        self, results: Results, holes: int, scoring: str, confidence: float = 0.95
    ) -> None:
        self.results, self.naming, self.confidence = results, Naming(results.series), confidence
        self.holes, self.scoring = checked_holes(holes), scoring_name(scoring)
        self._margins = f"± is a {confidence_text(confidence)} interval."

    def summary(self, target: Target, best_of: int, total: int | None, details: bool) -> Answer:
        """The `details` are the spread of totals, and the best of some rounds beside a `total`."""
        summarise = partial(round_summary, self.results, holes=self.holes, scoring=self.scoring)
        table = summarise(target=target, best_of=best_of, total=total, confidence=self.confidence)
        rows, limit = table.to_dict("records"), table["target"][0]

        def cells(row: Row) -> Cells:
            text = {"mean total": brief_text(estimate_in(row, "mean_total"))}
            text[f"under {limit}"] = _chance(row, "chance_under_target")
            if total is not None:
                text[f"{total} beats"] = _chance(row, "percentile")
            if details or total is None:
                text[f"best of {best_of:,}"] = brief_text(estimate_in(row, "personal_best"))
            if details:
                text["median"] = str(row["median_total"])
                text["middle 90%"] = f"{row['total_5_percent']} to {row['total_95_percent']}"
            return text | {"deals": count_text(row["deals"])}

        best = min(rows, key=lambda row: (row["clairvoyant"], row["mean_total"]))
        who = self.naming.who(best) + ", the best here," * _is_contest(rows)
        if total is None:
            title = f"{who} typically totals {best['median_total']}, and gets under {limit}"
        else:
            title = f"A total of {total} beats {who}"
        share = _share(best, "chance_under_target" if total is None else "percentile")
        notes = [f"A total of exactly {limit} is not under it.", self._margins]
        if target is None and self.scoring == "traditional":
            notes[0] += f" Par is {limit} or under: for that, give --target par."
        if target is None and not all(map(has_tiers, self.results.played_games)):
            notes.append("The target is standard Golf's: set yours with --target.")
        return table, self._display(f"{title} in {share} of rounds.", rows, cells, *notes)

    def distribution(self) -> Answer:
        """The chance of each total that can occur."""
        rows = []
        for series in self.results.scored():
            totals = RoundTotals(self.results, series, self.holes, self.scoring)
            occurring = totals.distribution.query("probability > 0").assign(game=series.game.name)
            rows += [totals.columns() | row for row in occurring.to_dict("records")]

        def cells(row: Row) -> Cells:
            figures = 2 + (row["cumulative"] > 0.0995)
            return {
                "deals": count_text(row["deals"]),
                "total": str(row["total"]),
                "chance": f"{100 * row['probability']:#.2g}%",
                "this or better": f"{100 * row['cumulative']:#.{figures}g}%",
            }

        shown = [row for row in rows if row["probability"] >= _LEAST_SHOWN]
        title = "The chance of each total over a round"
        return pd.DataFrame(rows), self._display(title, shown, cells)

    def matches(self, among: Results, against: str, same_deals: bool) -> Answer:
        """Stroke play and match play against a player from `among` some wider results."""
        against = only_name(among.select(against).series, "player", "opponent")
        opponents = {each.variant: each for each in among.select(against).series}
        rows: list[dict[str, Any]] = []
        for series in self.results.scored():
            opponent = opponents.get(series.variant)
            if opponent is None:
                log_warning(f"Left out, since {against!r} did not play those rules: {series}.")
            if opponent is None or (opponent == series and len(self.results.players) > 1):
                continue
            margin = _margin(among, series, opponent, self.scoring, same_deals)
            for play, hole in (("stroke", margin), ("match", margin.signs())):
                row = series.columns() | {"against": against}
                row |= {"against_clairvoyant": opponent.clairvoyant, "play": play}
                row |= {"same_deals": same_deals, "holes": self.holes, "scoring": self.scoring}
                win, halve, lose, row["deals"] = _odds(hole, self.holes, self.confidence)
                row |= win.columns("win") | halve.columns("halve") | lose.columns("lose")
                rows.append(row | {"confidence": self.confidence, "game": series.game.name})
        if not rows:
            raise InputError(f"No player met {against!r} under the same rules. Choose another.")

        def cells(row: Row) -> Cells:
            chances = {end: _chance(row, end) for end in ("win", "halve", "lose")}
            return {"play": row["play"], **chances, "deals": count_text(row["deals"])}

        how = (
            f"Both play {'the same' if same_deals else 'separate'} deals. Stroke play goes to the "
            f"lower total, and match play to whoever takes more holes. {self._margins}"
        )
        by_strokes = (row for row in rows if row["play"] == "stroke")
        best = max(by_strokes, key=lambda row: (not row["clairvoyant"], row["win"]))
        who, whom = self.naming.who(best), self.naming.label(against)
        whom = sighted(whom, best["against_clairvoyant"])
        title = f"{who} has a lower total than {whom} in {_share(best, 'win')} of rounds."
        return pd.DataFrame(rows), self._display(title, rows, cells, how)

    def scorecard(self, start: int | None = None) -> Answer:
        """One round, from the per-game rows; by default, of each series' first deals."""
        rows = []
        for series in self.results.scored():
            stored = self.results.source_of_games(series)
            first = stored.completed(series)[0].start if start is None else start
            deals = range(first, first + self.holes)
            if difference([deals], stored.with_games(series)):
                raise InputError(
                    f"These results lack the games of deals {deals[0]:,} to {deals[-1]:,} for "
                    f"{series}. Leave out the folder to play the round now."
                )
            games, total = pd.DataFrame(stored.table(series, [deals])), 0
            for hole, game in enumerate(games.itertuples(), start=1):
                outcome = Outcome(game.strokes, game.stock_left)
                total += (score := getattr(outcome, self.scoring))
                row = series.columns() | {"hole": hole, "deal": game.deal, **outcome._asdict()}
                tier = outcome.tier if series.has_tiers else None
                row |= {"score": score, "total": total, "tier": tier, "game": series.game.name}
                rows.append(row)
        names = ["hole", "deal", "score", "total", *["tier"] * any(row["tier"] for row in rows)]

        def cells(row: Row) -> Cells:
            return {name: "" if row[name] is None else str(row[name]) for name in names}

        last = [row for row in rows if row["hole"] == self.holes]
        best, lowest = min(last, key=lambda row: row["total"]), _is_contest(last)
        title = f"{self.naming.who(best)} totals {best['total']}{', the lowest here' * lowest}."
        return pd.DataFrame(rows), self._display(title, rows, cells)

    def _display(
        self, title: str, rows: list[Any], cells: Callable[[Row], Cells], *own: str
    ) -> Display:
        kinds = {each.player: each.kind for each in self.results.series}
        notes = [*own, *(f"{name} has no scores." for name in kinds if not kinds[name].has_scores)]
        notes += [
            f"These are {name}'s games as played; `report` has its mean strokes more closely."
            for name in kinds
            if kinds[name] is Kind.PLAYED_ODDS
        ]
        basis = f"{counted(self.holes, 'hole')} a round, {self.scoring} scoring; lower is better."
        notes += [*self.naming.sweep_notes(), basis, provenance(self.results)]
        return Display(title, self.naming.table(rows, cells), notes)


def _is_contest(rows: Sequence[Row]) -> bool:
    return len(rows) > 1 and len({row["game"] for row in rows}) == 1


def _chance(row: Row, name: str) -> str:
    return share_text(estimate_in(row, name))


def _share(row: Row, name: str) -> str:
    """For a headline, where a share that few deals leave open must not pass for a known one."""
    share = estimate_in(row, name)
    return estimate_text(share, percent=True) if share.half_width > 0.1 else rough_text(share)
