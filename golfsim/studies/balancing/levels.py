"""A designer's files: the levels, the win rate that each should have, and each with a new stock."""

import json
import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeAlias
from unicodedata import normalize

import tomli_w

from golfsim.common.errors import InputError, located, quoted
from golfsim.common.files import read_text, user_path
from golfsim.common.tables import Row, Table, decimal, read_table
from golfsim.common.text import listed
from golfsim.game.definitions import MAX_GAME_BYTES, GameSpec, definition_of, game_spec, load_game
from golfsim.game.games import GAMES, Game

Levels: TypeAlias = GameSpec | Iterable[GameSpec]
Target: TypeAlias = float | str | PathLike[str] | Mapping[str, float | str]

MAX_LEVELS, MAX_TARGET_BYTES = 10_000, 2_000_000
_SUFFIXES = (".toml", ".json")

# The words of headings. One with any other word, like "target score", is not of win rates.
_NAMES = ("name", "level name", "level", "file", "game", "level id", "id")
_AIMS = {"target", "targets", "goal", "aim", "desired"}
_LOSSES = {"fail", "failure", "failrate", "loss", "lose", "lost"}
_PERCENT = {"%", "percent", "percentage", "pct"}
_RATES = {"win", "won", "winrate", "rate", "chance", "pass", "success", "clear", "completion"}


class Level(NamedTuple):
    """A game with its own stock, and the file that it came from, if any."""

    game: Game
    source: Path | None
    rules: str | None = None  # An end rule that was asked for, in place of its own.

    @classmethod
    def of(cls, spec: GameSpec) -> Self:
        game, text = load_game(spec), str(spec).strip()
        is_named = isinstance(spec, str) and not text.lower().endswith(_SUFFIXES)
        is_built_in = is_named and game_spec(game) == game.name
        is_file = isinstance(spec, str | PathLike) and not is_built_in
        return cls(game, user_path(text) if is_file else None)

    @property
    def file_name(self) -> Path:
        safe = re.sub(r"[^\w -]", "_", self.game.name)
        return Path(self.source.name if self.source else f"{safe}.toml")

    def target_in(self, targets: float | dict[str, float]) -> float:
        if isinstance(targets, float):
            return targets
        for name in map(_bare, (self.game.name, self.file_name.stem)):
            if name in targets:
                return targets[name]
        near = get_close_matches(self.game.name, targets, n=1)
        hint = f" The nearest name is {quoted(near[0])}." if near else ""
        raise InputError(
            f"The targets have none for {self.game}.{hint} Add a line like: {self.game}, 40%"
        )

    def text_with(self, stock: int, stem: str) -> str:
        """What to put in a file with some stem, for this level with another stock."""
        text, line_end = tomli_w.dumps(definition_of(self.game)), "\n"
        if self.source:
            text = read_text(self.source, "game file", MAX_GAME_BYTES)
            line_end = "\r\n" if b"\r" in self.source.read_bytes() else "\n"
        is_json = self.file_name.suffix.lower() == ".json"
        keys = _keys_in(text, is_json)
        spelt = {key.lower(): key for key in keys}
        changes: dict[str, Any] = {}
        if stock != self.game.stock:
            cards = keys.get(key := spelt.get("stock", "stock"))
            changes[key] = (cards + ["??"] * stock)[:stock] if isinstance(cards, list) else stock
        if self.rules not in (None, self.game.rules):
            changes[spelt.get("rules", "rules")] = self.rules
        name = self.game.name
        is_built_in = name in GAMES or game_spec(self.game) == name
        if is_built_in and game_spec(self.game.with_stock(stock)) != name:  # No other may have it.
            changes[spelt.get("name", "name")] = f"{name}-{stock}"
        elif "name" not in spelt and stem.strip() != name:
            changes["name"] = name
        for key, value in changes.items():
            text = _with_key(text, key, value, is_json)
        return text.replace("\n", line_end)


def _keys_in(text: str, is_json: bool) -> dict[str, Any]:
    whole = json.loads(text) if is_json else tomllib.loads(text)
    return dict(whole[0] if isinstance(whole, list) else whole)


def _with_key(text: str, key: str, value: object, is_json: bool) -> str:
    """A file with one key set, and the rest as it was unless the old value is oddly written."""
    keys, new = _keys_in(text, is_json), json.dumps(value, ensure_ascii=False)
    if key in keys:
        old = rf"""{key}["']?\s*[=:]\s*(\[[^\]]*\]|"[^"]*"|'[^']*'|[\w.+]+)"""
        edits = [text[: x.start(1)] + new + text[x.end(1) :] for x in re.finditer(old, text)]
    elif is_json:
        edits = [re.sub(r"\{(\s*)", lambda x: f'{x[0]}"{key}": {new},{x[1] or " "}', text, count=1)]
    else:  # It goes above the first key, as it must be above any [[slots]].
        edits = [re.sub(r"(?m)^(?=[ \t]*[^#\s])", lambda _: f"{key} = {new}\n", text, count=1)]
    keys[key] = value
    for edit in edits:  # Some may be of comments.
        with suppress(ValueError):
            if _keys_in(edit, is_json) == keys:
                return edit
    return json.dumps(keys, indent=2, ensure_ascii=False) if is_json else tomli_w.dumps(keys)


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
    # Unlike `Path.resolve`, this leaves a link that loops for the reader to name.
    other = os.path.realpath(user_path(left_out)) if isinstance(left_out, str | PathLike) else None
    files = (file for file in folder.iterdir() if file.suffix.lower() in _SUFFIXES)
    for file in sorted(files, key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(20), file.name)):
        if os.path.realpath(file) != other and not file.name.startswith("."):
            yield file


def targets_of(target: Target) -> float | dict[str, float]:
    """One share for all levels, or one for each by its name.

    >>> targets_of("40%"), targets_of(0.4), targets_of({"one": 40, "two": 1})
    (0.4, 0.4, {'one': 0.4, 'two': 0.01})
    """
    if isinstance(target, Mapping):
        return _by_name(list(target.items()))
    if isinstance(target, PathLike) or (isinstance(target, str) and re.search("[A-Za-z]", target)):
        path = user_path(target)
        text = read_text(path, "file of targets", MAX_TARGET_BYTES)
        with located(path):
            return _read_targets(text)
    return _shares([str(target)], set())[0]


def _read_targets(text: str) -> dict[str, float]:
    if text.lstrip().startswith("{"):
        try:
            pairs = json.loads(text, object_pairs_hook=list)
        except (ValueError, RecursionError) as error:
            raise InputError(f"This is not valid JSON: {error}.") from None
        return _by_name(pairs)
    table = read_table(re.sub(r"(?<=[\d%\"]) +# .*", "", text), _is_header, "\t;|=,:")
    if not table.headings:
        rows = [row for row in table.rows() if any(row.cells[1:]) or re.search(r"\d", row.cells[0])]
        titles = filter(_names_rates, (row.cells[0].lower() for row in table.rows()))
        return _by_name([_name_and_rate(row, table.separator) for row in rows], next(titles, ""))
    rate = _rate_column(table)
    names = [table.headings.index(each) for each in _NAMES if each in table.headings]
    others = [place for place, heading in enumerate(table.headings) if heading and place != rate]
    name = [*names, *others, 0][0]  # A data frame gives its index no heading.
    pairs = [(cells[name], cells[rate]) for _, cells in table.rows() if cells[rate]]
    if pairs and not any(level for level, _ in pairs):
        raise InputError(f"The column {quoted(table.headings[name])} names no level.")
    return _by_name([pair for pair in pairs if pair[0]], table.headings[rate])  # Not an average.


def _is_header(cells: list[str]) -> bool:
    is_known = any(cell in _NAMES or _names_rates(cell) for cell in cells)
    return is_known and any(cells[1:]) and all(_number(cell) is None for cell in cells)


def _words(heading: str) -> set[str]:
    return set(re.findall(r"\w+|%", heading.replace("rates", "rate").replace("losses", "loss")))


def _names_rates(heading: str) -> bool:
    return set() < _words(heading) - {"in", "of"} <= _AIMS | _LOSSES | _PERCENT | _RATES


def _rate_column(table: Table) -> int:
    rates = list(filter(_names_rates, table.headings))
    aims = [heading for heading in rates if _words(heading) & _AIMS]
    if (column := table.column(*aims or rates)) is None:
        raise InputError(
            f"None of the headings {listed(map(quoted, table.headings))} names a win rate. Head "
            "that column `target`, `win rate` or `fail rate`."
        )
    return column


def _name_and_rate(row: Row, separator: str) -> tuple[str, str]:
    """With no headings, the rate is the one number in a line, or the second of two cells."""
    cells = list(filter(None, row.cells))
    if separator == ":" and len(cells) > 2:
        cells = [": ".join(cells[:-1]), cells[-1]]
    rates = [cell for cell in cells if _number(cell) is not None]
    if len(rates) == 1 < len(cells):
        return next(cell for cell in cells if cell not in rates), rates[0]
    if len(rates) == len(cells) == 2 and "%" not in cells[0]:
        return cells[0], cells[1]
    raise InputError(
        f"Cannot use line {row.line}, {quoted(separator.join(cells))}. Give a level's name and "
        "then its win rate, like: level-1, 40%. Or head two columns `level` and `target`."
    )


def _by_name(pairs: list[tuple[Any, Any]], heading: str = "") -> dict[str, float]:
    targets: dict[str, float] = {}
    shares = _shares([str(rate) for _, rate in pairs], _words(heading))
    for name, share in zip((str(name).strip() for name, _ in pairs), shares, strict=True):
        if targets.setdefault(_bare(name), share) != share:
            raise InputError(f"{quoted(name)} has two targets. Give each level once.")
    return targets


def _bare(name: str) -> str:
    """A name as it looks: systems spell accents and spaces in more ways than one."""
    return normalize("NFKC", Path(name).stem if name.lower().endswith(_SUFFIXES) else name)


def _number(cell: str) -> float | None:
    return decimal(cell.strip().removesuffix("%").strip())


def _shares(cells: list[str], heading: set[str]) -> list[float]:
    """A column's win rates. Its numbers that have no % sign are all percent, or all fractions."""
    bare = {cell: number for cell in cells if (number := decimal(cell.strip())) is not None}
    fraction = next((cell for cell in bare if 0 < bare[cell] < 1), None)
    has_signs = any("%" in cell for cell in cells)
    is_percent = bool(heading & _PERCENT) or max(bare.values(), default=0) > 1
    if is_percent and fraction:
        raise InputError(
            f"These targets are in percent, so {fraction} may be {bare[fraction]:g}% or "
            f"{100 * bare[fraction]:g}%. Write it with a % sign."
        )
    shares = []
    for cell in cells:
        whole = 100 if is_percent or "%" in cell or (has_signs and not fraction) else 1
        if (number := _number(cell)) is None or not 0 <= number <= whole:
            raise InputError(f"A target is a win rate, like 40% or 0.4, not {quoted(cell)}.")
        shares.append(round(1 - number / whole, 12) if heading & _LOSSES else number / whole)
    return shares
