"""Reading a folder of results, and finding what in it is damaged. This never runs its code."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Self

from golfsim.common.errors import InputError
from golfsim.common.files import user_path
from golfsim.common.notices import log
from golfsim.common.text import paragraph
from golfsim.game.deals.numbers import difference
from golfsim.results.store.chunks import Checksum, Chunk, best_cover, covered, span_text
from golfsim.results.store.manifest import (
    DISTRIBUTION,
    RECORDS,
    TABLES,
    parse_distribution,
    parse_record,
    read_manifest,
    series_key,
)
from golfsim.results.store.rows import decode_rows, holds
from golfsim.results.store.series import Series, count_rows
from golfsim.results.store.store import Store

_ROWS_FILE = re.compile(r"(?P<key>[0-9a-f]{16})-(?P<first>\d{19})-(?P<count>[1-9]\d*)\.parquet")
_MOST_NAMED = 10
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
        asked = read_manifest(folder)
        store = cls(asked.deck, asked.seed, folder.absolute(), asked.entries, game=asked.game)
        try:
            store._find_chunks(is_thorough)
        except OSError as error:
            raise InputError(f"Cannot read {error.filename or folder}: {error.strerror}.") from None
        return store

    def rows_path(self, series: Series, deals: range) -> Path:
        # Padding makes the order of the names that of the deals.
        name = f"{series_key(self, series)}-{deals.start:019}-{len(deals)}.parquet"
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
        recorded, summed = _by_key(self._records()), _by_key(self._distribution())
        files = self._rows_files()
        for series in self.series:
            key = series_key(self, series)
            chunks = self._checked(series, recorded[key], files[series], is_thorough)
            if difference(covered(summed[key]), covered(best_cover(chunks))):
                chunks += summed[key]
            self.chunks[series] = chunks

    def _records(self) -> Iterator[tuple[str, Chunk]]:
        if (self.folder / RECORDS).exists():
            with (self.folder / RECORDS).open("rb") as lines:
                for number, line in enumerate(lines, 1):
                    if record := parse_record(line):
                        yield record
                    elif line.endswith(b"\n"):  # Otherwise it was still being written.
                        self.problems.append(f"Line {number} of {RECORDS} is damaged.")

    def _distribution(self) -> list[tuple[str, Chunk]]:
        path = self.folder / DISTRIBUTION
        spans = parse_distribution(path.read_bytes()) if path.exists() else []
        if spans is None:
            self.problems.append(f"{DISTRIBUTION} is damaged.")
        return spans or []

    def _rows_files(self) -> dict[Series, set[range]]:
        by_key = {(each.kind.folder, series_key(self, each)): each for each in self.series}
        files = defaultdict(set)
        for table in TABLES:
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
            counts = count_rows(series, decode_rows(data))
        return Chunk(deals, counts, Checksum.of(data)._replace(modified_ns=status.st_mtime_ns))


def _by_key(records: Iterable[tuple[str, Chunk]]) -> dict[str, list[Chunk]]:
    by_key = defaultdict(list)
    for key, chunk in records:
        by_key[key].append(chunk)
    return by_key


def open_folder(path: str | PathLike[str]) -> FolderStore:
    """Open a folder of results, finished or not. Damaged files are named and left out."""
    store = FolderStore.read(user_path(path))
    store.report_problems(f"`golfsim run {path}` mends this.")
    return store


def folder_paths(
    given: Iterable[str | PathLike[str] | Iterable[str | PathLike[str]]],
) -> list[Path]:
    """Folders given one by one, or in lists such as a glob's. There must be one."""
    groups = ([each] if isinstance(each, str | PathLike) else each for each in given)
    paths = [user_path(name) for group in groups for name in group]
    if not paths:
        raise InputError("Give at least one folder of results.")
    return paths
