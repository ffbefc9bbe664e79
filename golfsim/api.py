"""Running experiments and merging their folders."""

import logging
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

from golfsim.analysis.results import Results
from golfsim.errors import InputError
from golfsim.execution.precision import run_to_precision
from golfsim.execution.runner import Runner, open_store, running
from golfsim.execution.threads import threads
from golfsim.experiments.experiment import Experiment, Request, load_experiment
from golfsim.experiments.settings import RUN_KEYS, SECOND_NAMES
from golfsim.files import user_path
from golfsim.game.definitions import GameSpec
from golfsim.players.player import Player
from golfsim.store.folder_reader import FolderRun, folder_paths
from golfsim.store.merging import check_mergeable, lost_in_merge, merge_into
from golfsim.store.reloading import is_plugin, stored_deck, stored_player
from golfsim.store.run import Run
from golfsim.store.series import Series

Count = int | float | str
PathName = str | PathLike[str]
Entrant = str | Player | Mapping[str, Any]

log = logging.getLogger("golfsim")


def run(
    experiment: PathName | None = None,
    *,
    game: GameSpec = None,
    deals: Count | None = None,
    start: Count | None = None,
    seed: int | None = None,
    deck: str | None = None,
    deals_file: PathName | None = None,
    rules: str | Iterable[str] | None = None,
    draw: str | Iterable[str] | None = None,
    players: Entrant | Iterable[Entrant] | None = None,
    player: Entrant | Iterable[Entrant] | None = None,
    rows: bool | None = None,
    games: bool | None = None,
    precision: float | str | None = None,
    baseline: str | Player | None = None,
    out: PathName | None = None,
    workers: int | None = None,
    scheduler: Any = None,
    progress: bool = False,
) -> Results:
    """Play every combination of player, end rule and draw rule on the same deals.

    The arguments are those of `golfsim run`, and override the `experiment` file if there is one.
    With neither, `tallest` plays a million deals of Golf under all four end rules; another
    `game` is played under its own. Results stay in memory unless `out` names a folder, where only
    what is missing gets played. `rows=False` keeps counts alone. `scheduler` is a Dask address or
    `Client`. `player` is another name for `players`, and `games` for `rows`.

    >>> results = run(deals="10k", rules="strict, wrap", players=["first", "tallest"])
    >>> len(results.stored.series)
    4
    """
    given = {name: value for name, value in locals().items() if name in (*RUN_KEYS, *SECOND_NAMES)}
    return run_experiment(load_experiment(experiment, given), progress)


def run_experiment(experiment: Experiment, progress: bool = False) -> Results:
    with running(experiment, progress) as runner:
        if experiment.precision is None:
            runner.fulfil(experiment.requests)
        else:
            run_to_precision(runner, experiment.requests, experiment.precision, experiment.baseline)
    return Results(runner.store)


def merge(
    *folders: PathName | Iterable[PathName],
    out: PathName | None = None,
    run_plugins: bool = False,
    progress: bool = False,
) -> Results:
    """Join folders of results, in memory or into `out`, counting each deal once.

    Damaged chunks are played again, and so are overlaps that have no rows to cut them by. For a
    plug-in that means running the code kept in the folders, which needs `run_plugins`.

    >>> _ = run(deals=600, rules="wrap", out="a"), run(start=401, deals=600, rules="wrap", out="b")
    >>> stored = merge("a", "b").stored
    >>> stored.completed(stored.series[0])
    [range(1, 1001)]
    """
    runs = [FolderRun.read(path, is_thorough=True) for path in folder_paths(folders)]
    check_mergeable(runs)
    series = [each for source in runs for each in source.series]
    target = None if out is None else user_path(out)
    with open_store(target, Run(runs[0].deck, runs[0].seed, game=runs[0].game), series) as store:
        for source in runs:
            source.report_problems("That folder is left as it is.")
        merge_into(store, runs)
        requests = [
            request for each in store.series for request in _lost(store, runs, each, run_plugins)
        ]
        if requests:
            with threads(None) as workers:
                Runner(store, stored_deck(runs[0]), workers, progress).fulfil(requests)
    return Results(store)


def _lost(store: Run, runs: list[FolderRun], series: Series, run_plugins: bool) -> list[Request]:
    """Requests for the deals of a series that a merge must play again, if it may."""
    lost = lost_in_merge(store, runs, series)
    if not any(lost.values()):
        return []
    source = next(each for each in runs if series in each.entries)
    variant = series.variant
    try:
        if is_plugin(source, series) and not run_plugins:
            raise InputError("It is a plug-in: if you trust its code, merge with --run-plugins.")
        player = stored_player(source, series)
    except InputError as error:
        log.warning("Some deals of %s (%s) must be played again. %s", series.player, variant, error)
        return []
    return [Request(player, variant, deals, games) for games in lost for deals in lost[games]]
