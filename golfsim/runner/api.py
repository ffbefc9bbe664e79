"""Running experiments and merging their folders."""

from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Any, Unpack

from golfsim.common.errors import InputError
from golfsim.common.files import PathName, user_path
from golfsim.common.notices import log_warning
from golfsim.players.player import Player
from golfsim.results.analysis.results import Results
from golfsim.results.store.folder_reader import FolderStore, folder_paths
from golfsim.results.store.manifest import MANIFEST, read_manifest
from golfsim.results.store.merging import check_mergeable, lost_in_merge, merge_into
from golfsim.results.store.reloading import stored_deck, stored_player
from golfsim.results.store.reproducing import check_reproduces
from golfsim.results.store.series import Series
from golfsim.results.store.store import PlayerChanged, Store, check_alike, check_poolable
from golfsim.runner.experiment import Assignment, Experiment, load_experiment
from golfsim.runner.precision import run_to_precision
from golfsim.runner.request import Asked, Deals, takes_request
from golfsim.runner.runner import Runner, open_store, running
from golfsim.runner.workers import threads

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
    given = {"deals": deals, "players": players, "player": player, "rows": rows, "out": out}
    given |= {
        "objective": objective,
        "scoring": scoring,
        "precision": precision,
        "baseline": baseline,
        "workers": workers,
        "scheduler": scheduler,
    }
    loaded = load_experiment(experiment, {**given, **asked}, run_plugins=run_plugins)
    return run_experiment(loaded, progress)


def run_experiment(experiment: Experiment, progress: bool = False) -> Results:
    if experiment.out and (experiment.out / MANIFEST).exists():
        experiment = experiment.continuing(read_manifest(experiment.out))
    with running(experiment, progress) as runner:
        if experiment.precision is None:
            runner.fulfil(experiment.assignments)
        else:
            run_to_precision(runner, experiment, experiment.precision)
    return Results(runner.store).judged(experiment.objective, experiment.scoring)


def merge(
    *folders: PathName | Iterable[PathName],
    out: PathName | None = None,
    run_plugins: bool = False,
    progress: bool = False,
) -> Results:
    """Join folders of results, in memory or into `out`, counting each deal once.

    A plug-in is pooled only if its folders recorded the same play on some trial deals; or, with
    `run_plugins`, if its code reproduces a sample of its games in each. Damaged chunks are played
    again, and so are overlaps that have no rows to cut them by.

    >>> _ = run(deals=600, rules="wrap", out="a"), run(start=401, deals=600, rules="wrap", out="b")
    >>> stored = merge("a", "b").stored
    >>> stored.completed(stored.series[0])
    [range(1, 1001)]
    """
    sources = [FolderStore.read(path, is_thorough=True) for path in folder_paths(folders)]
    check_mergeable(sources)
    series = [each for source in sources for each in source.series]
    target = None if out is None else user_path(out)
    present = [FolderStore.read(target)] if target and (target / MANIFEST).exists() else []
    _check_players([*sources, *present], run_plugins)
    with open_store(
        target, Store(sources[0].deck, sources[0].seed, game=sources[0].game), series
    ) as store:
        for source in sources:
            source.report_problems("That folder is left as it is.")
        merge_into(store, sources)
        assignments = [
            assignment
            for each in store.series
            for assignment in _lost(store, sources, each, run_plugins)
        ]
        if assignments:
            with threads(None) as workers:
                Runner(store, stored_deck(sources[0]), workers, progress).fulfil(assignments)
    return Results(store)


def _check_players(stores: list[FolderStore], run_plugins: bool) -> None:
    """Refuse to pool a player that is not shown to be the same in all the stores."""
    for series in dict.fromkeys(each for store in stores for each in store.series):
        first, *others = holders = [store for store in stores if series in store.entries]
        if not others or not any(store.entries[series].needs_proof for store in holders):
            continue
        for one, other in combinations(holders, 2):
            check_alike(one, other, series)
        if run_plugins or not first.entries[series].is_plugin:
            player = stored_player(first, series, run_plugins)
            for other in others:
                check_poolable(other, first, [series])
                check_reproduces(other, series, player, stored_deck(first))
        elif bare := [store.folder for store in holders if not store.entries[series].probe]:
            raise InputError(
                f"{bare[0]} has no record of how the plug-in {series.player!r} plays, so only "
                "running it can show that the folders hold one player. If you trust its code, "
                "merge with --run-plugins."
            )


def _lost(
    store: Store, sources: list[FolderStore], series: Series, run_plugins: bool
) -> list[Assignment]:
    """The deals of a series that a merge must play again, if it may."""
    lost = lost_in_merge(store, sources, series)
    if not any(lost.values()):
        return []
    try:
        player = stored_player(next(x for x in sources if series in x.entries), series, run_plugins)
    except PlayerChanged:
        raise
    except InputError as error:
        log_warning(f"Some deals of {series} must be played again. {error}")
        return []
    return [
        Assignment(player, series.variant, deals, rows, series.identity)
        for rows in lost
        for deals in lost[rows]
    ]
