"""Two players over a round: stroke play and match play."""

from typing import NamedTuple

import pandas as pd

from golfsim.common.errors import InputError
from golfsim.common.notices import log_warning
from golfsim.common.statistics.intervals import Estimate
from golfsim.common.statistics.totals import Hole, Totals, checked_holes
from golfsim.game.variants import Draws, Rules
from golfsim.results.analysis.catalog import Games, Selector, only_game, only_name
from golfsim.results.analysis.results import Results, ResultsOrFolders, as_results
from golfsim.results.analysis.summary import series_columns
from golfsim.results.scores import possible_scores, scoring_name
from golfsim.results.store.series import Series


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
            rows.append(
                {
                    **series_columns(series),
                    "clairvoyant": series.clairvoyant,
                    "against": opponent.player,
                    "against_clairvoyant": opponent.clairvoyant,
                    "play": play,
                    "same_deals": same_deals,
                    "holes": holes,
                    "scoring": scoring_name(scoring),
                    "deals": odds.deals,
                    **odds.win.columns("win"),
                    **odds.halve.columns("halve"),
                    **odds.lose.columns("lose"),
                    "confidence": confidence,
                    "game": series.game.name,
                }
            )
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
