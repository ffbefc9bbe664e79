"""The scorecard of one round: consecutive deals, one for each hole."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from golfsim.analysis.results import Results
from golfsim.analysis.summary import series_columns
from golfsim.api import run
from golfsim.deals.ranges import difference
from golfsim.errors import InputError
from golfsim.game.definitions import GameSpec, load_game
from golfsim.game.rules import Variant
from golfsim.game.scoring import Outcome
from golfsim.players.player import Player
from golfsim.statistics.scores import scoring_name
from golfsim.statistics.totals import checked_holes


def scorecard(
    player: str | Player | Iterable[str | Player] = "tallest",
    rules: str | Iterable[str] | None = None,
    draw: str | Iterable[str] = "any",
    *,
    holes: int = 9,
    scoring: str = "strokes",
    start: int = 1,
    deck: str = "golfsim",
    seed: int = 0,
    game: GameSpec = None,
) -> pd.DataFrame:
    """Play one round from deal `start`. Each hole has its score and the running total.

    The rules are by default the game's own, which for Golf are strict. Only Golf has a `tier`.

    >>> scorecard("tallest", "wrap", holes=3, start=7)[["hole", "deal"]].values.tolist()
    [[1, 7], [2, 8], [3, 9]]
    """
    scoring = scoring_name(scoring)
    results = play_round(
        player, rules, draw, holes=holes, start=start, deck=deck, seed=seed, game=game
    )
    return scorecard_of(results, holes=holes, scoring=scoring)


def play_round(
    player: Any, rules: Any, draw: Any, *, holes: int, game: GameSpec, **deals: Any
) -> Results:
    rules = rules or Variant.of(load_game(game)).rules
    count = checked_holes(holes)
    return run(players=player, rules=rules, draw=draw, deals=count, game=game, **deals)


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
