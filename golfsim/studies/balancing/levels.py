"""The levels that are asked for, and the win rate that each should have."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from golfsim.common.errors import InputError, located, quoted
from golfsim.common.files import read_text, user_path
from golfsim.game.definitions import GameSpec
from golfsim.game.games import GAMES, Game

Levels: TypeAlias = GameSpec | Iterable[GameSpec]
Target: TypeAlias = float | str | PathLike[str] | Mapping[str, float | str]

MAX_LEVELS, MAX_TARGET_BYTES = 10_000, 2_000_000
_SUFFIXES = (".toml", ".json")
_SHARE = re.compile(r"(?P<number>\d{0,3}[.,]?\d{1,20})\s*(?P<percent>%?)")


def level_specs(levels: Levels, left_out: object = None) -> list[GameSpec]:
    """Each level, with a folder standing for its game files in the order of their numbers."""
    is_one = isinstance(levels, str | PathLike | Mapping | Game) or levels is None
    specs = [each for spec in ([levels] if is_one else levels) for each in _within(spec, left_out)]  # type: ignore[union-attr]
    if not 1 <= len(specs) <= MAX_LEVELS:
        raise InputError(
            f"Give from 1 to {MAX_LEVELS:,} levels: games, game files, or folders of .toml or "
            f".json files. These come to {len(specs):,}."
        )
    return specs


def _within(spec: Any, left_out: object) -> Iterator[GameSpec]:
    is_path = isinstance(spec, str | PathLike) and spec not in GAMES  # Results may have its name.
    if not is_path or not (folder := user_path(spec)).is_dir():
        yield spec
        return
    other = user_path(left_out).resolve() if isinstance(left_out, str | PathLike) else None
    files = (file for file in folder.iterdir() if file.suffix.lower() in _SUFFIXES)
    for file in sorted(files, key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(20), file.name)):
        if file.resolve() != other and not file.name.startswith("."):
            yield file


def targets_of(target: Target) -> float | dict[str, float]:
    """One share for all levels, or one for each by its name.

    >>> targets_of("40%"), targets_of(0.4), targets_of({"one": 40})
    (0.4, 0.4, {'one': 0.4})
    """
    if isinstance(target, Mapping):
        return {_bare(str(name)): _share(each) for name, each in target.items()}
    if isinstance(target, PathLike) or (isinstance(target, str) and re.search("[A-Za-z]", target)):
        path = user_path(target)
        text = read_text(path, "file of targets", MAX_TARGET_BYTES)
        with located(path):
            return targets_of(_named_targets(text))
    return _share(target)


def _named_targets(text: str) -> dict[str, Any]:
    if text.lstrip().startswith("{"):
        try:
            return dict(json.loads(text))
        except (ValueError, RecursionError) as error:
            raise InputError(f"This is not valid JSON: {error}.") from None
    targets: dict[str, Any] = {}
    lines = (line.partition("#")[0].strip() for line in text.splitlines())
    for line in (line for line in lines if line.strip(",; \t")):
        separator = next((each for each in ";\t=:" if each in line), ",")
        (row,) = csv.reader([line[:1000]], delimiter=separator, skipinitialspace=True)
        cells = [cell.strip(' "') for cell in row if cell.strip()]
        rates = [cell for cell in cells if _SHARE.fullmatch(cell)]
        if len(cells) == 2 and len(rates) == 2 and "%" not in cells[0]:  # A level named by number.
            rates = rates[1:]
        names = [cell for cell in cells if [cell] != rates]
        if len(rates) == 1 and names and names[0] not in targets:
            targets[names[0]] = rates[0]
        elif targets or re.search(r"\d", line):  # Headings may come first.
            raise InputError(
                f"Cannot use the line {quoted(line)}. Give each level once, with its name and "
                "then its win rate, like: level-1, 40%"
            )
    return targets


def _bare(name: str) -> str:
    return Path(name).stem if name.lower().endswith(_SUFFIXES) else name.strip()


def _share(value: object) -> float:
    if found := _SHARE.fullmatch(str(value).strip()):
        number = float(found["number"].replace(",", "."))
        share = number / 100 if found["percent"] or number > 1 else number
        if share <= 1:
            return share
    raise InputError(f"A target is a win rate, like 40% or 0.4, not {quoted(value)}.")
