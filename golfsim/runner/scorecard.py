"""The scorecard of one round: consecutive deals, one for each hole."""

from collections.abc import Iterable
from typing import Any, Unpack

import pandas as pd

from golfsim.common.errors import InputError
from golfsim.common.statistics.totals import checked_holes
from golfsim.game.deals.numbers import difference
from golfsim.game.rules import Draws, Rules
from golfsim.game.scoring import Outcome
from golfsim.players.player import Player
from golfsim.results.analysis.results import Results
from golfsim.results.analysis.summary import series_columns
from golfsim.results.store.series import scoring_name
from golfsim.runner.api import run_experiment
from golfsim.runner.experiment import load_experiment
from golfsim.runner.request import WhichDeals, takes_request


@takes_request
def scorecard(
    player: str | Player | Iterable[str | Player] = "tallest",
    rules: Rules = None,
    draw: Draws = None,
    *,
    holes: int = 9,
    scoring: str = "strokes",
    **asked: Unpack[WhichDeals],
) -> pd.DataFrame:
    """Play one round from deal `start`. Each hole has its score and the running total.

    The rules are by default the game's own, which for Golf are strict. Only Golf has a `tier`.

    >>> scorecard("tallest", "wrap", holes=3, start=7)[["hole", "deal"]].values.tolist()
    [[1, 7], [2, 8], [3, 9]]
    """
    scoring = scoring_name(scoring)
    results = play_round(holes, players=player, rules=rules, draw=draw, **asked)
    return scorecard_of(results, holes=holes, scoring=scoring)


def play_round(holes: int, **asked: Any) -> Results:
    given = asked | {"deals": checked_holes(holes)}
    return run_experiment(load_experiment(None, given, usual_rules=()))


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
        total = 0
        for hole, (deal, outcome) in enumerate(
            zip(stored.numbers(deals).tolist(), played, strict=True), start=1
        ):
            score = outcome.strokes if scoring == "strokes" else outcome.traditional
            total += score
            rows.append(
                {
                    **series_columns(series),
                    "clairvoyant": series.clairvoyant,
                    "hole": hole,
                    "deal": deal,
                    **outcome._asdict(),
                    "score": score,
                    "total": total,
                    "tier": outcome.tier if series.has_tiers else None,
                    "game": series.game.name,
                }
            )
    return pd.DataFrame(rows)
