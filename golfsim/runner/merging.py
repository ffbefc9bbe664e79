"""Joining folders of results, with no deal counted twice."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import replace
from itertools import combinations

from golfsim.common.errors import InputError
from golfsim.common.files import PathName, user_path
from golfsim.common.notices import log_warning
from golfsim.game.deals.numbers import difference, intersection
from golfsim.results.analysis.results import Results
from golfsim.results.store.chunks import Chunk, best_cover, span_text
from golfsim.results.store.folder import FolderStore, folder_paths, writing
from golfsim.results.store.manifest import LISTED_DEALS, MANIFEST
from golfsim.results.store.reloading import check_reproduces, stored_deck, stored_player
from golfsim.results.store.rows import is_listed
from golfsim.results.store.series import Series
from golfsim.results.store.store import PlayerChanged, Store, check_alike, check_poolable
from golfsim.runner.experiment import Assignment
from golfsim.runner.runner import Runner
from golfsim.runner.tasks import Threads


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

    >>> from golfsim import run
    >>> _ = run(deals=600, rules="wrap", out="a"), run(start=401, deals=600, rules="wrap", out="b")
    >>> stored = merge("a", "b").stored
    >>> stored.completed(stored.series[0])
    [range(1, 1001)]
    """
    sources = [FolderStore.read(path, is_thorough=True) for path in folder_paths(folders)]
    _check_mergeable(sources)
    series = [each for source in sources for each in source.series]
    target = None if out is None else user_path(out)
    present = [FolderStore.read(target)] if target and (target / MANIFEST).exists() else []
    _check_players([*sources, *present], run_plugins)
    empty = Store(sources[0].deck, sources[0].seed, game=sources[0].game)
    with writing(target, empty, series) if target else nullcontext(empty) as store:
        for source in sources:
            source.report_problems("That folder is left as it is.")
        _merge_into(store, sources)
        if lost := [x for each in store.series for x in _lost(store, sources, each, run_plugins)]:
            with Threads(None) as workers:
                Runner(store, stored_deck(sources[0]), workers, progress).fulfil(lost)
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
    having = [source for source in sources if series in source.entries]
    damaged = [deals for source in having for deals in source.lost_rows[series]]
    played = [chunk.deals for source in having for chunk in source.chunks[series]]
    rowless = difference(damaged, store.with_rows(series))
    lost = [(deals, True) for deals in intersection(rowless, store.entries[series].rows_requested)]
    lost += [(deals, False) for deals in difference(played, store.completed(series))]
    if not lost:
        return []
    try:
        player = stored_player(having[0], series, run_plugins)
    except PlayerChanged:
        raise
    except InputError as error:
        log_warning(f"Some deals of {series} must be played again. {error}")
        return []
    return [Assignment(player, series.variant, *each, series.identity) for each in lost]


def _check_mergeable(sources: list[FolderStore]) -> None:
    """Refuse runs of different deals or players, and runs that disagree about the same games."""
    unlike = {(each.game, each.cards, frozenset(each.series)): each for each in sources}
    for first, second in combinations(unlike.values(), 2):
        check_poolable(second, first, first.series)
    seen: dict[tuple[Series, range], tuple[FolderStore, Chunk]] = {}
    for source in sources:
        for series in source.series:
            for chunk in source.chunks[series]:
                other, twin = seen.setdefault((series, chunk.deals), (source, chunk))
                if twin.counts != chunk.counts:
                    raise InputError(
                        f"{other.folder} and {source.folder} disagree about {series.player!r} on "
                        f"{span_text(chunk.deals)}. Does that player depend on something outside "
                        "its source file? Mend it, and run both again."
                    )


def _merge_into(store: Store, sources: list[FolderStore]) -> None:
    """Copy what the store lacks. Counts with no rows cannot be cut, so some may be left out."""
    for source in sources:
        paths = [source.folder / LISTED_DEALS] if is_listed(source.deck) else []
        for kept in {entry.sources for entry in source.entries.values()} - {""}:
            paths += (source.folder / kept).glob("*")
        names = {path.relative_to(source.folder).as_posix(): path for path in paths}
        files = {name: path.read_bytes() for name, path in names.items() if path.is_file()}
        store.request(source.entries.values(), files)
    for series in store.series:
        having = [source for source in sources if series in source.entries]
        for source in having:
            _copy_rows(store, source, series)
        if series.kind.is_counted:
            _copy_counts(store, having, series)


def _copy_rows(store: Store, source: FolderStore, series: Series) -> None:
    at_hand = store.with_rows(series)
    for chunk in source.rows_chunks(series):
        new = difference([chunk.deals], at_hand)
        if new == [chunk.deals]:
            store.add(series, chunk, source.rows_bytes(series, chunk))
        else:
            for deals in new:
                store.add(series, *source.encoded(series, deals))


def _copy_counts(store: Store, sources: list[FolderStore], series: Series) -> None:
    own = {chunk.deals: chunk for chunk in store.chunks[series]}
    theirs = (chunk for source in sources for chunk in source.chunks[series])
    offered = {chunk.deals: replace(chunk, rows=None) for chunk in theirs}
    for chunk in best_cover((offered | own).values()):
        if chunk.deals not in own:
            store.add(series, chunk)
    for deals in difference(store.with_rows(series), store.completed(series)):
        counts = series.count_rows((columns for _, columns in store.rows(series, [deals])))
        store.add(series, Chunk(deals, counts))
