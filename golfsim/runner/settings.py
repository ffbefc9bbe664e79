"""What an experiment may say beyond its request, in flags, arguments or a TOML file."""

import math
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from golfsim.common.errors import InputError
from golfsim.game.definitions import load_game
from golfsim.players.player import Player
from golfsim.results.store.migrations import current_experiment
from golfsim.runner.forms import (
    DECK_KEYS,
    PLAY_KEYS,
    Checks,
    Settings,
    as_list,
    as_path,
    as_text,
    as_workers,
    checked,
    wrong_type,
)

MAX_SERIES = 2_000
FINEST_PRECISION = 1e-6  # No win rate needs more than MAX_DEALS for this.


def _rows(value: Any) -> bool:
    if not isinstance(value, bool):
        raise wrong_type(value, "true or false, without quotes")
    return value


def _player(value: Any) -> str | Player:
    if callable(value) and not isinstance(value, Player):
        raise InputError(f"{value!r} is not a player. Decorate it with @golfsim.heuristic.")
    return value if isinstance(value, Player) else as_text(value)


def _players(value: Any) -> list[Settings]:
    tables = [item if isinstance(item, Mapping) else {"player": item} for item in as_list(value)]
    for key in (key for table in tables for key in table):
        if key.replace("-", "_") in RUN_KEYS.keys() - PLAYER_KEYS.keys() - {"players"}:
            raise InputError(f"{key!r} is for all the players: put it above [[players]].")
    entries = [checked(table, PLAYER_KEYS) for table in tables]
    if any("player" not in entry for entry in entries):
        raise InputError('Each table needs a line that names its player, like player = "tallest".')
    return entries


def _plain(value: Any) -> Any:
    """Python's own numbers in place of numpy's, and tuples in place of lists and arrays."""
    value = value.tolist() if hasattr(value, "tolist") else value
    is_many = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
    return tuple(map(_plain, value)) if is_many else value


def _sweep(value: Any) -> dict[str, tuple[Any, ...]]:
    if not isinstance(value, Mapping):
        raise wrong_type(value, "a table of lists, like { miss = [0.01, 0.1] }")
    listed = {name: _plain(each) for name, each in value.items()}
    sweep = {name: each if isinstance(each, tuple) else (each,) for name, each in listed.items()}
    size = math.prod(map(len, sweep.values()))
    if not 1 <= size <= MAX_SERIES:
        raise InputError(f"It has {size:,} combinations; the limit is from 1 to {MAX_SERIES:,}.")
    return sweep


def _precision(value: Any) -> float:
    text = str(value).strip()
    try:
        precision = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        precision = math.nan
    if not FINEST_PRECISION <= precision < 0.5:
        wanted = f"half an interval's width, like 0.001 or 0.1%, from {FINEST_PRECISION:f} to 0.5"
        raise wrong_type(value, wanted)
    return precision


SHARED_KEYS: Checks = {**PLAY_KEYS, "rows": _rows}
"""What a player's table may say for itself, and otherwise takes from the experiment."""

PLAYER_KEYS: Checks = {**SHARED_KEYS, "player": _player, "sweep": _sweep, "sources": as_path}
RUN_KEYS: Checks = {
    **SHARED_KEYS,
    **DECK_KEYS,
    "players": _players,
    "precision": _precision,
    "baseline": _player,
    "out": as_path,
    "workers": as_workers,
    "scheduler": lambda value: value if hasattr(value, "get_executor") else as_text(value),
}


def settings_in(keys: Mapping[str, Any], path: Path) -> Settings:
    """The settings that the keys of a file make. Its paths are relative to it."""
    if keys.keys() & {"columns", "covered_by"}:
        raise InputError(f"{path} defines a game, not an experiment. Write --game {path}.")
    try:
        settings = checked(current_experiment(keys), RUN_KEYS)
        if isinstance(settings.get("game"), str):
            settings["game"] = load_game(settings["game"].replace("\\", "/"), path.parent)
    except (RecursionError, ValueError) as error:
        raise InputError(f"In {path}, {error}") from None
    if not settings:
        raise InputError(f'{path} sets nothing. Add a line like players = ["tallest"].')
    for key in settings.keys() & {"out", "deals_file"}:
        settings[key] = _beside(path, settings[key])
    for entry in settings.get("players", []):
        entry["sources"] = _beside(path, entry.get("sources", Path()))
        entry["player"] = re.sub(r"\\(?=[^=]*\.py:)", "/", entry["player"])
    return settings


def _beside(file: Path, path: Path) -> Path:
    return file.parent / str(path).replace("\\", "/")
