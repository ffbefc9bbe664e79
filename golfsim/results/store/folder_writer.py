"""Adding to a folder of results, so that a crash at any moment loses only the work in hand."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from golfsim.common.errors import InputError
from golfsim.common.files import PARTIAL_PREFIX, write_whole
from golfsim.results.store.chunks import Chunk, covered, ends
from golfsim.results.store.folder_reader import FolderStore
from golfsim.results.store.manifest import (
    DISTRIBUTION,
    EXPERIMENT,
    LISTED_DEALS,
    MANIFEST,
    RECORDS,
    TABLES,
    format_distribution,
    format_experiment,
    format_manifest,
    format_record,
    read_manifest,
    series_key,
)
from golfsim.results.store.series import Series
from golfsim.results.store.store import Entry, Store, check_poolable

_LOCK = ".lock"
_HARMLESS = {_LOCK, ".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep"}


class FolderWriter(FolderStore):
    """A folder that this process has locked. Get one from `writing`."""

    def free_bytes(self) -> int:
        return shutil.disk_usage(self.folder).free

    def request(self, entries: Iterable[Entry], files: Mapping[str, bytes]) -> None:
        super().request(entries, files)
        self._write_manifest(files)

    def add(self, series: Series, chunk: Chunk, rows: bytes | None = None) -> None:
        if rows and chunk.rows:
            path = self.rows_path(series, chunk.deals)
            self._write(path, rows)
            chunk = replace(chunk, rows=chunk.rows._replace(modified_ns=path.stat().st_mtime_ns))
        self.chunks[series].append(chunk)
        with (self.folder / RECORDS).open("ab") as records:
            records.write(format_record(series_key(self, series), chunk))

    def withdraw(self, unwanted: Iterable[Series]) -> None:
        """Take some series out of the folder, as if they had never been asked for."""
        for series in unwanted:
            for chunk in self.rows_chunks(series):
                self.rows_path(series, chunk.deals).unlink()
            sources = self.entries.pop(series).sources
            del self.chunks[series]
            if sources and all(entry.sources != sources for entry in self.entries.values()):
                shutil.rmtree(self.folder / sources, ignore_errors=True)
        self._write_manifest({})
        self._write_records()

    def mend(self) -> None:
        """Clear away what `read` found unusable, so that it is played again."""
        self.report_problems("What is lost will be played again when it is asked for.")
        for path in self.unusable:
            path.unlink()
        self._write_records()

    def summarise(self) -> None:
        self._write(self.folder / DISTRIBUTION, format_distribution(self))

    def tidy(self) -> None:
        """Gather the many small files of odds, and put the records in order."""
        for series in self.series:
            if not series.kind.is_counted:
                self._gather(series)
        self._write_records()

    def _gather(self, series: Series) -> None:
        for span in covered(self.chunks[series]):
            small = [chunk for chunk in self.chunks[series] if chunk.deals.start in span]
            if len(small) > 1:
                self.add(series, *self.encoded(series, span))
                for chunk in small:
                    self.rows_path(series, chunk.deals).unlink()
                self.chunks[series] = self.cover(series)

    def _write_manifest(self, files: Mapping[str, bytes]) -> None:
        # The manifest goes first: it is what marks the folder as one of results.
        experiment = format_experiment(self).encode()
        contents = {MANIFEST: format_manifest(self), **files, EXPERIMENT: experiment}
        for name, data in contents.items():
            self._write(self.folder / name, data)

    def _write_records(self) -> None:
        lines = []
        for series in self.series:
            key = series_key(self, series)
            chunks = sorted(self.chunks[series], key=lambda chunk: ends(chunk.deals))
            lines += [format_record(key, chunk) for chunk in chunks]
        self._write(self.folder / RECORDS, b"".join(lines))

    def _write(self, path: Path, data: bytes) -> None:
        """Replace a file with a whole one, or leave it as it was."""
        if not (path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data):
            write_whole(path, data, scratch=self.folder)


@contextmanager
def writing(folder: Path, like: Store, series: list[Series]) -> Iterator[FolderWriter]:
    """Lock a new folder, or one of the same deals. A new one that gets no results is removed."""
    try:
        with _locked(folder):
            is_new = not (folder / MANIFEST).exists()
            if is_new:
                store = FolderWriter(like.deck, like.seed, folder.absolute(), game=like.game)
            else:
                store = FolderWriter.read(folder, is_thorough=True)
                check_poolable(store, like, series)
                store.mend()
            try:
                yield store
            except BaseException:
                with suppress(OSError):
                    if is_new and not any(store.chunks.values()):
                        _clear(folder)
                    else:
                        store.summarise()
                raise
            store.summarise()
            store.tidy()
    except OSError as error:
        is_kept = os.path.exists(folder / MANIFEST)  # noqa: PTH110 (never raises)
        raise InputError(
            f"Cannot write to {folder}: {error.strerror or error}. "
            + (
                "The work done so far is kept: mend that, then run the same command to go on."
                if is_kept
                else "Mend that, or choose another folder with --out."
            )
        ) from None


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    if (folder / MANIFEST).exists():
        read_manifest(folder)
    elif folder.exists() and (not folder.is_dir() or _names(folder) - _HARMLESS - {MANIFEST}):
        kind = "holds other files" if folder.is_dir() else "is a file"
        raise InputError(f"{folder} {kind}, not a golfsim run. Give --out a new or empty folder.")
    made = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    lock = ExitStack()
    try:
        lock.enter_context(FileLock(folder / _LOCK, timeout=0))
    except Timeout as busy:
        raise InputError(
            f"Another golfsim is writing to {folder}. Wait for it, or use another folder and "
            f"`golfsim merge` the two. If none is running, delete {busy.lock_file}."
        ) from None
    try:
        yield
    finally:
        with suppress(OSError):  # Those of a process that was killed.
            for partial in folder.glob(f"{PARTIAL_PREFIX}*"):
                partial.unlink()
        lock.close()
        with suppress(OSError):
            if _names(folder) <= {_LOCK}:
                (folder / _LOCK).unlink(missing_ok=True)
                for each in made:
                    each.rmdir()


def _names(folder: Path) -> set[str]:
    return {path.name for path in folder.iterdir() if not path.name.startswith(PARTIAL_PREFIX)}


def _clear(folder: Path) -> None:
    for name in (*TABLES, "players"):
        shutil.rmtree(folder / name, ignore_errors=True)
    for name in (EXPERIMENT, LISTED_DEALS, RECORDS, DISTRIBUTION, MANIFEST):
        (folder / name).unlink(missing_ok=True)
