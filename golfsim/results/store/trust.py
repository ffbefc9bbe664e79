"""Code that a folder keeps runs only if this user has run that very code before, or agrees to."""

import hashlib
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import click
from platformdirs import user_data_path

from golfsim.common.errors import InputError
from golfsim.common.text import paragraph
from golfsim.players.spec import PlayerSpec


class Untrusted(InputError):
    """Stored code was not run."""


def _token(files: Mapping[str, bytes]) -> Path:
    digests = sorted((name, hashlib.sha256(data).hexdigest()) for name, data in files.items())
    name = hashlib.sha256(repr(digests).encode()).hexdigest()
    return user_data_path("golfsim") / "trusted" / name


def trust(files: Mapping[str, bytes]) -> None:
    """Note that this user has run the code in some files, given by their bare names."""
    with suppress(OSError):  # With nowhere to write, they are asked next time.
        _token(files).parent.mkdir(parents=True, exist_ok=True)
        _token(files).touch()


def _kept_files(recipe: str, sources: Path) -> dict[str, bytes] | None:
    """All that a recipe could load, or None if it reaches past a plain folder of files."""
    paths = list(sources.glob("*"))
    named = {
        term.target.rpartition(":")[0] for term in PlayerSpec.parse(recipe).terms if term.is_plugin
    }
    is_plain = sources.parent.name == "players" and all(path.is_file() for path in paths)
    if not is_plain or not named <= {path.name for path in paths if path.suffix == ".py"}:
        return None
    return {path.name: path.read_bytes() for path in paths}


def require_trust(recipe: str, sources: Path, run_plugins: bool) -> None:
    """Raise `Untrusted` unless a stored recipe's code may run. At a terminal, this asks."""
    if not PlayerSpec.parse(recipe).has_plugin:
        return
    files = _kept_files(recipe, sources)
    if files is None or not _token(files).exists():
        about = (
            f"The player {recipe!r} is Python code kept in {sources}, which you have not run "
            "before, or which has been changed. It can do anything that you can."
        )
        if not run_plugins and not _agrees(about):
            raise Untrusted(f"{about} If you trust its author, add --run-plugins. No code was run.")
        if files:
            trust(files)


def _agrees(about: str) -> bool:
    can_ask = sys.stdin and sys.stdin.isatty() and (sys.stderr.isatty() or sys.stdout.isatty())
    return bool(can_ask) and click.confirm(f"{paragraph(about)}\nRun it?", err=sys.stderr.isatty())
