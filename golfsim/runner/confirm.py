"""Confirming the best player of a comparison on deals that had no part in choosing it."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from golfsim.common.errors import InputError
from golfsim.common.text import Count
from golfsim.game.rules import Draws, Rules
from golfsim.players.player import Player
from golfsim.results.analysis.catalog import Games, Names
from golfsim.results.analysis.comparison import Comparison, compare, leader_text
from golfsim.results.analysis.results import Results, ResultsOrFolders, as_results
from golfsim.results.store.reloading import stored_player
from golfsim.results.store.rows import is_listed
from golfsim.results.store.series import is_ceiling
from golfsim.results.store.store import Store
from golfsim.runner.api import run


def confirm(
    results: ResultsOrFolders,
    baseline: str | Player | None = None,
    *,
    game: Games = None,
    player: Names = None,
    rules: Rules = None,
    draw: Draws = None,
    objective: str = "win",
    scoring: str = "strokes",
    deals: Count | None = None,
    confidence: float = 0.95,
    workers: int | None = None,
    run_plugins: bool = False,
    progress: bool = False,
) -> Comparison:
    """Play the leader of `compare` and the baseline again on fresh deals, and compare only those.

    The best of many owes part of its lead to luck; this estimate does not. There is one leader
    for each game, end rule and draw rule. It plays as many `deals` as before unless told
    otherwise. A kept plug-in that you have never run needs `run_plugins`.

    >>> results = run(deals=1000, rules="wrap", players=["random", "shortest", "tallest"])
    >>> confirm(results, "random").table["deals"].tolist()
    [1000, 1000]
    """
    results = as_results(results).select(game=game)
    choice: dict[str, Any] = {"player": player, "rules": rules, "draw": draw}
    judge = partial(
        compare, across="player", objective=objective, scoring=scoring, confidence=confidence
    )
    first = judge(results, baseline, **choice)
    is_rival = [not is_ceiling(each) for each in first.series]
    rivals = first.table[(first.table["role"] == "paired") & np.array(is_rival)]
    if rivals.empty:
        raise InputError(
            "There is no fair player to confirm, ceilings apart. Run one beside the baseline."
        )
    start, fresh, remarks = results.next_deal(), list[Store](), []
    with TemporaryDirectory(prefix="golfsim-") as scratch:
        for (name, end, rule), ranked in rivals.groupby(["game", "rules", "draw"], sort=False):
            leader, own = ranked.iloc[0], results.select(game=str(name))
            pair = [own.find(each, end, rule) for each in (leader["player"], first.baseline)]
            stored = results.source(pair[0])
            if is_listed(stored.deck):
                raise InputError(
                    "These deals came from a file, so there are no fresh ones. Run the best "
                    "player and the baseline on another file, and compare those."
                )
            played = run(
                players=[stored_player(results.source(each), each, run_plugins) for each in pair],
                rules=end,
                draw=rule,
                game=stored.game,
                deck=stored.deck,
                seed=stored.seed,
                start=start,
                deals=int(leader["deals"]) if deals is None else deals,
                out=Path(scratch, str(len(fresh))),
                workers=workers,
                progress=progress,
            )
            fresh.append(played.stored)
            remarks.append(leader_text(leader, len(ranked), pair[0].variant, first.measures[0]))
        second = judge(Results(*fresh), first.baseline)
    return replace(second, remarks=(f"These are fresh deals, from number {start:,}.", *remarks))
