"""The ways to ask for a run: an experiment, one round, or a comparison's leader on fresh deals."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Unpack

from golfsim.common.errors import InputError
from golfsim.common.files import PathName
from golfsim.common.statistics.totals import checked_holes
from golfsim.common.text import Count
from golfsim.game.rules import Draws, Rules
from golfsim.players.player import Player
from golfsim.results.analysis.catalog import Games, Names
from golfsim.results.analysis.results import Results, ResultsOrFolders, as_results
from golfsim.results.store.reloading import stored_player
from golfsim.results.store.rows import is_listed
from golfsim.results.store.series import scoring_name
from golfsim.results.store.store import Store
from golfsim.runner.experiment import load_experiment
from golfsim.runner.request import Asked, Deals, WhichDeals, takes_request
from golfsim.runner.runner import run_experiment

if TYPE_CHECKING:  # pandas is slow to import, and a run does without it.
    import pandas as pd

    from golfsim.results.analysis.comparison import Comparison

Entrant = str | Player | Mapping[str, Any]


@takes_request
def run(
    experiment: PathName | None = None,
    *,
    deals: Deals = None,
    players: Entrant | Iterable[Entrant] | None = None,
    player: Entrant | Iterable[Entrant] | None = None,
    objective: str | None = None,
    scoring: str | None = None,
    rows: bool | None = None,
    precision: float | str | None = None,
    baseline: str | Player | None = None,
    out: PathName | None = None,
    workers: int | None = None,
    scheduler: Any = None,
    run_plugins: bool = False,
    progress: bool = False,
    **asked: Unpack[Asked],
) -> Results:
    """Play every combination of player, end rule and draw rule on the same deals.

    The arguments are those of `golfsim run`, and override the `experiment` file if there is one.
    With neither, `tallest` plays a million deals of Golf under all four end rules; another
    `game` is played under its own. Results stay in memory unless `out` names a folder, where only
    what is missing gets played. `rows=False` keeps counts alone. `scheduler` is a Dask address or
    `Client`. `player` is another name for `players`. Code that a folder keeps runs only if you
    have run it before, or with `run_plugins`. With `objective="strokes"`, players that can
    play for score do, and `precision` and the printed summary are of mean strokes.

    >>> results = run(deals="10k", rules="strict, wrap", players=["first", "tallest"])
    >>> len(results.stored.series)
    4
    """
    given: dict[str, Any] = {"deals": deals, "players": players, "player": player, "rows": rows}
    given |= {"objective": objective, "scoring": scoring, "precision": precision}
    given |= {"baseline": baseline, "out": out, "workers": workers, "scheduler": scheduler}
    loaded = load_experiment(experiment, {**given, **asked}, run_plugins=run_plugins)
    return run_experiment(loaded, progress)


@takes_request
def scorecard(
    player: str | Player | Iterable[str | Player] = "tallest",
    rules: Rules = None,
    draw: Draws = None,
    *,
    holes: int = 9,
    scoring: str = "strokes",
    **asked: Unpack[WhichDeals],
) -> "pd.DataFrame":
    """Play one round from deal `start`. Each hole has its score and the running total.

    The rules are by default the game's own, which for Golf are strict. Only Golf has a `tier`.

    >>> scorecard("tallest", "wrap", holes=3, start=7)[["hole", "deal"]].values.tolist()
    [[1, 7], [2, 8], [3, 9]]
    """
    from golfsim.results.analysis.rounds import Rounds

    scoring = scoring_name(scoring)  # Before the round is played.
    results = play_round(holes, players=player, rules=rules, draw=draw, **asked)
    return Rounds(results, holes, scoring).scorecard()[0]


def play_round(holes: int, **asked: Any) -> Results:
    given = asked | {"deals": checked_holes(holes)}
    return run_experiment(load_experiment(None, given, usual_rules=()))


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
) -> "Comparison":
    """Play the leader of `compare` and the baseline again on fresh deals, and compare only those.

    The best of many owes part of its lead to luck; this estimate does not. There is one leader
    for each game, end rule and draw rule. It plays as many `deals` as before unless told
    otherwise. A kept plug-in that you have never run needs `run_plugins`.

    >>> results = run(deals=1000, rules="wrap", players=["random", "shortest", "tallest"])
    >>> confirm(results, "random").table["deals"].tolist()
    [1000, 1000]
    """
    from golfsim.results.analysis.comparison import compare, leader_text

    results = as_results(results).select(game=game)
    judge = partial(
        compare, across="player", objective=objective, scoring=scoring, confidence=confidence
    )
    first = judge(results, baseline, player=player, rules=rules, draw=draw)
    rivals = first.table[[not each.is_ceiling for each in first.series]].query("role == 'paired'")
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
