"""Joining folders of results, with no deal counted twice."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from golfsim.deals.ranges import difference, intersection
from golfsim.errors import InputError
from golfsim.store.chunks import Chunk, best_cover, covered, describe
from golfsim.store.folder_reader import FolderRun
from golfsim.store.rerun import LISTED_DEALS
from golfsim.store.rows import is_listed
from golfsim.store.run import Run, check_poolable
from golfsim.store.series import Series
from golfsim.store.tally import count_rows


def check_mergeable(runs: list[FolderRun]) -> None:
    """Refuse runs of different deals or players, and runs that disagree about the same games."""
    for run in runs[1:]:
        check_poolable(run, runs[0], [])
    for first, second in combinations({frozenset(run.series): run for run in runs}.values(), 2):
        check_poolable(second, first, first.series)
    seen: dict[tuple[Series, range], tuple[FolderRun, Chunk]] = {}
    for run in runs:
        for series in run.series:
            for chunk in run.chunks[series]:
                other, twin = seen.setdefault((series, chunk.deals), (run, chunk))
                if twin.counts != chunk.counts:
                    raise InputError(
                        f"{other.folder} and {run.folder} disagree about {series.player!r} on "
                        f"{describe(chunk.deals)}. Does that player depend on something outside "
                        "its source file? Mend it, and run both again."
                    )


def merge_into(store: Run, runs: list[FolderRun]) -> None:
    """Copy what the store lacks. Counts with no rows cannot be cut, so some may be left out."""
    for run in runs:
        store.request(run.entries.values(), dict(_files_to_run_again(run)))
    for series in store.series:
        having = [run for run in runs if series in run.entries]
        for run in having:
            _copy_rows(store, run, series)
        if series.kind.is_counted:
            _copy_counts(store, having, series)


def _files_to_run_again(run: FolderRun) -> Iterator[tuple[str, bytes]]:
    paths = [run.folder / LISTED_DEALS] if is_listed(run.deck) else []
    for sources in {entry.sources for entry in run.entries.values()} - {""}:
        paths += (run.folder / sources).glob("*")
    for path in paths:
        if path.is_file():
            yield path.relative_to(run.folder).as_posix(), path.read_bytes()


def _copy_rows(store: Run, run: FolderRun, series: Series) -> None:
    at_hand = covered(store.rows_chunks(series))
    for chunk in run.rows_chunks(series):
        new = difference([chunk.deals], at_hand)
        if new == [chunk.deals]:
            store.add(series, chunk, run.rows_bytes(series, chunk))
        else:
            for deals in new:
                store.add(series, *run.encoded(series, deals))


def _copy_counts(store: Run, runs: list[FolderRun], series: Series) -> None:
    own = {chunk.deals: chunk for chunk in store.chunks[series]}
    offered = {
        chunk.deals: replace(chunk, rows=None) for run in runs for chunk in run.chunks[series]
    }
    for chunk in best_cover((offered | own).values()):
        if chunk.deals not in own:
            store.add(series, chunk)
    uncounted = difference(covered(store.rows_chunks(series)), store.completed(series))
    for deals in uncounted:
        counts = count_rows(series, (columns for _, columns in store.rows(series, [deals])))
        store.add(series, Chunk(deals, counts))


def lost_in_merge(store: Run, runs: list[FolderRun], series: Series) -> dict[bool, list[range]]:
    """The deals that the runs had played but the store lacks, by whether they need rows."""
    having = [run for run in runs if series in run.entries]
    lost_rows = [deals for run in having for deals in run.lost_rows[series]]
    rows = difference(lost_rows, covered(store.rows_chunks(series)))
    played = [chunk.deals for run in having for chunk in run.chunks[series]]
    counts = difference(played, store.completed(series))
    return {True: intersection(rows, store.entries[series].rows_requested), False: counts}
