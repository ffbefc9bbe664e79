"""What `balance` keeps in a folder. It replaces no file but one that it wrote, as it wrote it."""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from golfsim.common.errors import InputError
from golfsim.common.files import save
from golfsim.common.notices import Notify
from golfsim.common.tables import csv_text
from golfsim.common.text import listed
from golfsim.results.store.series import short_hash
from golfsim.studies.balancing.levels import Level
from golfsim.studies.balancing.result import Balance, report_page
from golfsim.version import __version__

TABLE, CURVE, STOCKS, REPORT = "balance.csv", "difficulty.png", "stocks.png", "report.html"
_RECORD = ".balance.json"  # The hashes of the files that were written.
_OLD_HEADINGS = b"level,player,stock,deals,wins,.*,extra,rules,draw,deck,seed\n"


class Folder:
    def __init__(self, path: Path, levels: list[Level], notify: Notify) -> None:
        self.path, self.notify = path, notify
        self.levels: list[tuple[Level, str, str]] = []  # With its own file, and that of its seeds.
        stems = set()  # They must differ on any system.
        for level in levels:
            file = level.file_name
            while file.stem.casefold() in stems:
                file = file.with_stem(f"{file.stem}_")
            stems.add(file.stem.casefold())
            self.levels.append((level, f"levels/{file.name}", f"seeds/{file.stem}.json"))
        self.record = self._read(_RECORD, "its files are taken for yours") or self._unrecorded()

    def kept(self, key: str) -> dict[str, Any]:
        return self._read(f"counts/{key}.json", "its games are played again")

    def keep(self, key: str, found: dict[str, Any]) -> None:
        self._save(f"counts/{key}.json", _with_check(found))

    def check(self, has_seeds: bool, read: Iterable[object]) -> None:
        """Refuse, before any play, to write over a user's file, or one that is `read` now."""
        names = [TABLE, CURVE, STOCKS, REPORT, *(name for _, name, _ in self.levels)]
        names += [seeds for *_, seeds in self.levels if has_seeds]
        self._refuse(names, {os.path.realpath(x) for x in read if isinstance(x, str | PathLike)})

    def write(self, found: Balance, purposes: dict[str, list[object]]) -> None:
        """`purposes` tell, for each level, what seeds would be chosen for now."""
        files = {name: self._held(name) or b"" for name in (CURVE, STOCKS)}
        files[TABLE] = csv_text(found.table).encode()
        if _drawn(found, files) != self.record.get("drawn"):  # Drawing is slow.
            files |= _figures(found)
        self.record["drawn"] = _drawn(found, files)
        files[REPORT] = report_page(found, files[CURVE]).encode()
        stocks, stale = dict(found.nearest[["level", "stock"]].to_numpy()), []
        for level, name, seeds in self.levels:
            files[name] = level.text_with(stocks[level.game.name], Path(name).stem).encode()
            key, purpose = f"purpose of {seeds}", purposes[level.game.name]
            if found.seeds:
                lines = ",\n".join(map(json.dumps, found.seeds[level.game.name]))
                files[seeds] = f"[\n{lines}\n]\n".encode()
                self.record[key] = short_hash(purpose, _digest(files[seeds]))
            elif self._is_ours(seeds):
                now = short_hash(purpose, _digest(self._held(seeds)))
                if self.record.get(key, now) != now or self._held(name) != files[name]:
                    stale.append(seeds)
        self._refuse(files, set())
        for name in stale:
            (self.path / name).unlink()
        if stale:
            self.notify(
                f"Removed {listed(stale)}: they were chosen for another level, target, player, "
                "rule or deck. For new ones, give --seeds."
            )
        others = (name for name in self.record if name.startswith("levels/") and name not in files)
        if earlier := list(filter(self._is_ours, others)):
            self.notify(f"{self.path} still has {listed(earlier)}, from an earlier set of levels.")

        # If this is cut short, each file is the old one or the new, and the record knows both.
        both = {name: [_digest(self._held(name)), _digest(data)] for name, data in files.items()}
        if any(old != new for old, new in both.values()):
            self._save(_RECORD, _with_check(self.record | both))
        for name, data in files.items():
            self._save(name, data)
        written = {name: hashes[1:] for name, hashes in both.items()}
        self._save(_RECORD, _with_check(self.record | written))

    def _refuse(self, names: Iterable[str], read: set[str]) -> None:
        there = (name for name in names if os.path.lexists(self.path / name))
        if theirs := [
            str(self.path / name)
            for name in there
            if not self._is_ours(name) or os.path.realpath(self.path / name) in read
        ]:
            raise InputError(
                f"That would write over files of yours: {listed(theirs, most=3)}. Choose another "
                "folder for --out, or move them. None was changed."
            )

    def _is_ours(self, name: str) -> bool:
        held = self._held(name)
        return held is not None and _digest(held) in self.record.get(name, ())

    def _unrecorded(self) -> dict[str, Any]:
        """Folders from before there was a record are known by their counts and their table."""
        if (self.path / "counts").is_dir() and re.match(_OLD_HEADINGS, self._held(TABLE) or b""):
            return {name: [_digest(self._held(name))] for name in (TABLE, CURVE, STOCKS)}
        return {}

    def _held(self, name: str) -> bytes | None:
        try:
            return (self.path / name).read_bytes()
        except OSError:
            return None

    def _save(self, name: str, data: bytes) -> None:
        if self._held(name) != data:
            save(self.path / name, data)

    def _read(self, name: str, otherwise: str) -> dict[str, Any]:
        if (data := self._held(name)) is None:
            return {}
        try:
            if _with_check(kept := dict(json.loads(data)["kept"])) == data:
                return kept
        except (ValueError, LookupError, TypeError, RecursionError):
            pass
        self.notify(f"{self.path / name} is damaged, so {otherwise}.")
        return {}


def _digest(data: bytes | None) -> str:
    return hashlib.sha256(data or b"").hexdigest()[:16]


def _with_check(kept: dict[str, Any]) -> bytes:
    return json.dumps({"kept": kept, "check": short_hash(kept)}).encode()


def _drawn(found: Balance, files: dict[str, bytes]) -> str:
    """A name for the figures in some files, together with all that they show."""
    own = [game.stock for game in found.games.values()]
    return short_hash(__version__, found.search, own, *map(_digest, files.values()))


def _figures(found: Balance) -> dict[str, bytes]:
    from golfsim.common.style import new_figure, picture
    from golfsim.studies.balancing.plot import draw_curve, draw_stocks

    curve, stocks = draw_curve(new_figure(), found), draw_stocks(new_figure(), found)
    return {CURVE: picture(curve), STOCKS: picture(stocks)}
