"""A store on disk, read and written.

Reading finds what is damaged, and never runs the folder's code. A crash at any moment of writing
loses only the work in hand.
"""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from golfsim.common.errors import InputError
from golfsim.common.files import PARTIAL_PREFIX, PathName, user_path, write_whole
from golfsim.common.notices import log
from golfsim.common.text import paragraph
from golfsim.game.deals.numbers import difference
from golfsim.results.store import manifest
from golfsim.results.store.chunks import Checksum, Chunk, best_cover, covered, span_text
from golfsim.results.store.manifest import DISTRIBUTION, MANIFEST, RECORDS
from golfsim.results.store.rows import decode_rows, holds
from golfsim.results.store.series import Series, ends
from golfsim.results.store.store import Entry, Store, check_poolable

_ROWS_FILE = re.compile(r"(?P<key>[0-9a-f]{16})-(?P<first>\d{19})-(?P<count>[1-9]\d*)\.parquet")
_MOST_NAMED = 10
_LOCK = ".lock"
_HARMLESS = {_LOCK, ".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep"}
_STRAYS = (
    "Each is no part of the results. golfsim ignores it, but pandas, Polars or DuckDB may fail on "
    "it or count its games twice. Move it out of that folder."
)


class DamagedRows(InputError):
    """A file of rows does not match its checksum."""


@dataclass(eq=False, repr=False)
class FolderStore(Store):
    """Results on disk, as they stood when opened."""

    folder: Path
    problems: list[str] = field(default_factory=list)
    lost_rows: dict[Series, list[range]] = field(default_factory=dict)
    """Deals that had rows, in files now damaged or missing."""
    unusable: list[Path] = field(default_factory=list)
    """Files of rows that are damaged, or that repeat the deals of others."""
    strays: list[Path] = field(default_factory=list)
    """Files among the rows that golfsim did not write for this folder."""

    @classmethod
    def read(cls, folder: Path, is_thorough: bool = False) -> Self:
        """Open a folder. Unless thorough, trust files of the size and time on record."""
        asked = manifest.read_manifest(folder)
        store = cls(asked.deck, asked.seed, folder.absolute(), asked.entries, game=asked.game)
        store.goal = asked.goal
        try:
            store._find_chunks(is_thorough)
        except OSError as error:
            raise InputError(f"Cannot read {error.filename or folder}: {error.strerror}.") from None
        return store

    def rows_path(self, series: Series, deals: range) -> Path:
        # Padding makes the order of the names that of the deals.
        name = f"{self.key(series)}-{deals.start:019}-{len(deals)}.parquet"
        return self.folder / series.kind.folder / name

    def rows_bytes(self, series: Series, chunk: Chunk) -> bytes:
        path = self.rows_path(series, chunk.deals)
        data = path.read_bytes() if path.is_file() else b""
        if chunk.rows is None or not chunk.rows.matches(data):
            raise DamagedRows(
                f"{path} is damaged or missing. `golfsim run {self.folder}` plays its deals again."
            )
        return data

    def report_problems(self, remedy: str) -> None:
        strays = [path.relative_to(self.folder).as_posix() for path in sorted(self.strays)]
        for found, advice in ((self.problems, remedy), (strays, _STRAYS)):
            if found:
                more = len(found) - _MOST_NAMED
                lines = found[:_MOST_NAMED] + ([f"... and {more:,} more."] if more > 0 else [])
                listed = "\n".join(paragraph(line, indent="  ", hanging=2) for line in lines)
                log.warning("In %s:\n%s\n%s", self.folder, listed, paragraph(advice))

    def _find_chunks(self, is_thorough: bool) -> None:
        recorded, path = defaultdict(list), self.folder / DISTRIBUTION
        for key, chunk in self._records():
            recorded[key].append(chunk)
        summed = manifest.parse_distribution(path.read_bytes()) if path.exists() else {}
        if summed is None:
            self.problems.append(f"{DISTRIBUTION} is damaged.")
        files = self._rows_files()
        for series in self.series:
            chunks = self._checked(series, recorded[self.key(series)], files[series], is_thorough)
            spans = summed[self.key(series)] if summed else []
            is_short = difference(covered(spans), covered(best_cover(chunks)))
            self.chunks[series] = chunks + spans if is_short else chunks

    def _records(self) -> Iterator[tuple[str, Chunk]]:
        if (self.folder / RECORDS).exists():
            with (self.folder / RECORDS).open("rb") as lines:
                for number, line in enumerate(lines, 1):
                    if record := manifest.parse_record(line):
                        yield record
                    elif line.endswith(b"\n"):  # Otherwise it was still being written.
                        self.problems.append(f"Line {number} of {RECORDS} is damaged.")

    def _rows_files(self) -> dict[Series, set[range]]:
        by_key = {(each.kind.folder, self.key(each)): each for each in self.series}
        files = defaultdict(set)
        for table in manifest.TABLES:
            for path in (self.folder / table).glob("*"):
                name = _ROWS_FILE.fullmatch(path.name)
                if name and (series := by_key.get((table, name["key"]))):
                    first = int(name["first"])
                    files[series].add(range(first, first + int(name["count"])))
                else:
                    self.strays.append(path)
        return files

    def _checked(
        self, series: Series, recorded: list[Chunk], files: set[range], is_thorough: bool
    ) -> list[Chunk]:
        """The chunks of a series that can be trusted. Counts outlive the loss of their rows."""
        with_rows = {chunk.deals: chunk for chunk in recorded if chunk.rows}
        whole = {
            deals: self._whole(series, deals, with_rows.get(deals), is_thorough) for deals in files
        }
        kept = {chunk.deals: chunk for chunk in best_cover(filter(None, whole.values()))}
        self.unusable += [self.rows_path(series, deals) for deals in files - kept.keys()]
        suspects = sorted((files | with_rows.keys()) - kept.keys(), key=lambda deals: deals.start)
        if series.kind.is_counted and not (self.folder / series.kind.folder).exists():
            suspects = []  # They were left out on purpose, to save room.
        at_hand = covered(kept.values())
        self.lost_rows[series] = difference(suspects, at_hand)
        for deals in suspects:
            if difference([deals], at_hand):
                self.problems.append(
                    f"{series.kind.folder}/{self.rows_path(series, deals).name} is "
                    f"{'damaged' if deals in files else 'missing'} ({series.player}, "
                    f"{series.rules} rules, draw {series.draw}, {span_text(deals)})."
                )
        if not series.kind.is_counted:
            return list(kept.values())
        counted = {chunk.deals: replace(chunk, rows=None) for chunk in recorded}
        return list((counted | kept).values())

    def _whole(
        self, series: Series, deals: range, record: Chunk | None, is_thorough: bool
    ) -> Chunk | None:
        """The chunk in a file of rows, or None if the file is damaged."""
        path = self.rows_path(series, deals)
        status = path.stat()
        if record and record.rows:
            size, _, modified_ns = record.rows
            if not is_thorough and (size, modified_ns) == (status.st_size, status.st_mtime_ns):
                return record
            data = path.read_bytes()
            if not record.rows.matches(data):
                return None
            counts = record.counts
        else:  # golfsim was killed before it wrote the record, or the records were left behind.
            data = path.read_bytes()
            if not holds(data, self.deck, self.seed, series, deals):
                return None
            counts = series.count_rows(decode_rows(data))
        return Chunk(deals, counts, Checksum.of(data)._replace(modified_ns=status.st_mtime_ns))


def open_folder(path: PathName) -> FolderStore:
    """Open a folder of results, finished or not. Damaged files are named and left out."""
    store = FolderStore.read(user_path(path))
    store.report_problems(f"`golfsim run {path}` mends this.")
    return store


def folder_paths(given: Iterable[PathName | Iterable[PathName]]) -> list[Path]:
    """Folders given one by one, or in lists such as a glob's. There must be one."""
    groups = ([each] if isinstance(each, str | PathLike) else each for each in given)
    paths = [user_path(name) for group in groups for name in group]
    if not paths:
        raise InputError("Give at least one folder of results.")
    return paths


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
            records.write(manifest.format_record(self.key(series), chunk))

    def withdraw(self, unwanted: Iterable[Series]) -> None:
        """Take some series out of the folder, as if they had never been asked for."""
        for series in unwanted:
            for chunk in self.rows_chunks(series):
                self.rows_path(series, chunk.deals).unlink()
            sources = self.entries.pop(series).sources
            self.chunks.pop(series, None)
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
        self._write(self.folder / DISTRIBUTION, manifest.format_distribution(self))

    def tidy(self) -> None:
        """Gather the many small files of odds, and put the records in order."""
        for series in (each for each in self.series if each.kind.has_odds):
            for span in covered(self.chunks[series]):
                small = [chunk for chunk in self.chunks[series] if chunk.deals.start in span]
                if len(small) > 1:
                    self.add(series, *self.encoded(series, span))
                    for chunk in small:
                        self.rows_path(series, chunk.deals).unlink()
                    self.chunks[series] = self.cover(series)
        self._write_records()

    def _write_manifest(self, files: Mapping[str, bytes]) -> None:
        # The manifest goes first: it is what marks the folder as one of results.
        experiment = manifest.format_experiment(self).encode()
        contents = {MANIFEST: manifest.format_manifest(self), **files}
        for name, data in (contents | {manifest.EXPERIMENT: experiment}).items():
            self._write(self.folder / name, data)

    def _write_records(self) -> None:
        lines = []
        for series in self.series:
            key = self.key(series)
            chunks = sorted(self.chunks[series], key=lambda chunk: ends(chunk.deals))
            lines += [manifest.format_record(key, chunk) for chunk in chunks]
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
        remedy = "Mend that, or choose another folder with --out."
        if os.path.exists(folder / MANIFEST):  # noqa: PTH110 (never raises)
            remedy = "The work done so far is kept: mend that, then run the same command to go on."
        raise InputError(f"Cannot write to {folder}: {error.strerror or error}. {remedy}") from None


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    if (folder / MANIFEST).exists():
        manifest.read_manifest(folder)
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
    for name in (*manifest.TABLES, "players"):
        shutil.rmtree(folder / name, ignore_errors=True)
    for name in (manifest.EXPERIMENT, manifest.LISTED_DEALS, RECORDS, DISTRIBUTION, MANIFEST):
        (folder / name).unlink(missing_ok=True)
