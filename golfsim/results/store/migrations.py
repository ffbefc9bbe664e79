"""What earlier releases stored, read as today's."""

import re
import subprocess
import sys
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from golfsim.game.cards import NO_CARD
from golfsim.game.definitions import game_of
from golfsim.game.games import GOLF, Game
from golfsim.game.scoring import Kind

_FORMAT_1_PICKLE = re.compile(r"(?P<name>\w+) = __import__\('pickle'\)\.loads\(b['\"].*")


def stored_game(about: Mapping[str, Any]) -> Game:
    """The game of a manifest or a file of rows. Format 1 knew only Golf."""
    return GOLF if about["format"] == 1 else game_of(about["game"])


def current_experiment(keys: Mapping[str, Any]) -> dict[str, Any]:
    """The keys of an experiment file. Formats 1 and 2 wrote `games = true` for `rows = true`."""
    current = dict(keys)
    if isinstance(current.get("games"), bool) and "rows" not in current:
        current["rows"] = current.pop("games")
    if isinstance(tables := current.get("players"), list):
        current["players"] = [
            current_experiment(table) if isinstance(table, Mapping) else table for table in tables
        ]
    return current


def current_pair(row: Mapping[str, Any]) -> dict[str, Any]:
    """A row of `pairs.parquet`. Its format 1 held only players with scores."""
    return {"table_a": Kind.GAMES, "table_b": Kind.GAMES, **row}


def before_loading(sources: Path) -> None:
    """Get ready for a folder's plug-ins, which this may run."""
    from golfsim.compiler.dependencies import HASHED_AS

    view, viewing = (import_module(f"golfsim.engines.{name}") for name in ("view", "viewing"))
    vars(view)["view_of"] = viewing.view_of  # Where formats 1 and 2 name these.
    vars(import_module("golfsim.game.rules"))["NO_CARD"] = NO_CARD
    for path in sources.glob("*.py"):
        text = path.read_text(encoding="utf-8", errors="replace")
        if any(old in text for old in HASHED_AS.values()):
            _answer_to_old_names()
        if (line := _FORMAT_1_PICKLE.match(text)) and re.fullmatch(r"player_\w{12}", path.stem):
            _try_bytecode(line, path.stem[-12:])


def _answer_to_old_names() -> None:
    from golfsim.compiler.dependencies import HASHED_AS

    for new, old in HASHED_AS.items():
        parent, _, name = old.rpartition(".")
        sys.modules[old] = import_module(new)
        setattr(import_module(parent), name, sys.modules[old])


def _try_bytecode(line: re.Match[str], identity: str) -> None:
    """Format 1 stored no version with its bytecode, so try that in a process of its own."""
    from golfsim.players.plugins.standalone import code_hash, other_python

    trial = (
        f"from {__name__} import _answer_to_old_names\n_answer_to_old_names()\n{line[0]}\n"
        f"from {code_hash.__module__} import code_hash\n"
        f"print(code_hash({line['name']}, {line['name']!r}))"
    )
    done = subprocess.run([sys.executable, "-P", "-"], input=trial.encode(), capture_output=True)
    lacks_a_module = b"ModuleNotFoundError" in done.stderr  # Which loading it will report.
    if done.stdout[:12].decode() != identity and not lacks_a_module:
        raise other_python("another version of Python")


def after_loading(function: Any) -> None:
    """Formats 1 and 2 pickled a plug-in with copies of the kernels that it calls. Use today's."""
    from golfsim.compiler.dependencies import Dependencies

    package = import_module("golfsim")
    for each in Dependencies(function).functions:
        for name, value in each.__globals__.items():
            copied = getattr(value, "py_func", None)
            if copied and copied.__module__.startswith("golfsim."):
                each.__globals__[name] = getattr(package, copied.__name__, value)
