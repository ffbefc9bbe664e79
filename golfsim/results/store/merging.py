"""Joining folders of results, with no deal counted twice."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from golfsim.common.errors import InputError
from golfsim.game.deals.numbers import difference, intersection
from golfsim.results.store.chunks import Chunk, best_cover, covered, span_text
from golfsim.results.store.folder_reader import FolderStore
from golfsim.results.store.manifest import LISTED_DEALS
from golfsim.results.store.rows import is_listed
from golfsim.results.store.series import Series, count_rows
from golfsim.results.store.store import Store, check_poolable


def check_mergeable(sources: list[FolderStore]) -> None:
    """Refuse runs of different deals or players, and runs that disagree about the same games."""
    for source in sources[1:]:
        check_poolable(source, sources[0], [])
    for first, second in combinations(
        {frozenset(source.series): source for source in sources}.values(), 2
    ):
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


def merge_into(store: Store, sources: list[FolderStore]) -> None:
    """Copy what the store lacks. Counts with no rows cannot be cut, so some may be left out."""
    for source in sources:
        store.request(source.entries.values(), dict(_files_to_run_again(source)))
    for series in store.series:
        having = [source for source in sources if series in source.entries]
        for source in having:
            _copy_rows(store, source, series)
        if series.kind.is_counted:
            _copy_counts(store, having, series)


def _files_to_run_again(source: FolderStore) -> Iterator[tuple[str, bytes]]:
    paths = [source.folder / LISTED_DEALS] if is_listed(source.deck) else []
    for kept in {entry.sources for entry in source.entries.values()} - {""}:
        paths += (source.folder / kept).glob("*")
    for path in paths:
        if path.is_file():
            yield path.relative_to(source.folder).as_posix(), path.read_bytes()


def _copy_rows(store: Store, source: FolderStore, series: Series) -> None:
    at_hand = covered(store.rows_chunks(series))
    for chunk in source.rows_chunks(series):
        new = difference([chunk.deals], at_hand)
        if new == [chunk.deals]:
            store.add(series, chunk, source.rows_bytes(series, chunk))
        else:
            for deals in new:
                store.add(series, *source.encoded(series, deals))


def _copy_counts(store: Store, sources: list[FolderStore], series: Series) -> None:
    own = {chunk.deals: chunk for chunk in store.chunks[series]}
    offered = {
        chunk.deals: replace(chunk, rows=None)
        for source in sources
        for chunk in source.chunks[series]
    }
    for chunk in best_cover((offered | own).values()):
        if chunk.deals not in own:
            store.add(series, chunk)
    uncounted = difference(covered(store.rows_chunks(series)), store.completed(series))
    for deals in uncounted:
        counts = count_rows(series, (columns for _, columns in store.rows(series, [deals])))
        store.add(series, Chunk(deals, counts))


def lost_in_merge(
    store: Store, sources: list[FolderStore], series: Series
) -> dict[bool, list[range]]:
    """The deals that the sources had played but the store lacks, by whether they need rows."""
    having = [source for source in sources if series in source.entries]
    lost_rows = [deals for source in having for deals in source.lost_rows[series]]
    rows = difference(lost_rows, covered(store.rows_chunks(series)))
    played = [chunk.deals for source in having for chunk in source.chunks[series]]
    counts = difference(played, store.completed(series))
    return {True: intersection(rows, store.entries[series].rows_requested), False: counts}
