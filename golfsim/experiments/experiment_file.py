"""Reading an experiment file, in TOML."""

import re
import tomllib
from pathlib import Path

from golfsim.errors import InputError
from golfsim.experiments.settings import RUN_KEYS, Settings, checked
from golfsim.files import read_text
from golfsim.game.definitions import load_game

MAX_BYTES = 2_000_000

_HINTS = (
    (r"^\s*```", "Take out the lines of backticks."),
    (r"[“”‘’„]", 'Use straight quotes, like "this".'),  # noqa: RUF001
    (r"[^\x00-\x7f\w]", "It has a special space or symbol; type the line again."),
    (r"\\", "Write paths with /, not \\."),
    (r"=\s*(True|False|TRUE|FALSE)\b", "Write true and false in lower case."),
    (r"=\s*\[?\s*[\w.,%/:-]*[A-Za-z,%]", 'Text, and counts like "10M", go in quotes.'),
    (r"^\s*[\w-]+\s*:", "Write key = value."),
)


def read_experiment_file(path: Path) -> Settings:
    """The settings in a file. Its paths are relative to it."""
    text = read_text(path, "experiment file", MAX_BYTES)
    try:
        settings = checked(tomllib.loads(text), RUN_KEYS)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.{_hint(text, str(error))}") from None
    except (RecursionError, ValueError) as error:
        raise InputError(f"In {path}, {error}") from None
    if not settings:
        raise InputError(f'{path} sets nothing. Add a line like players = ["tallest"].')
    for key in settings.keys() & {"out", "deals_file"}:
        settings[key] = _beside(path, settings[key])
    if isinstance(settings.get("game"), str):
        settings["game"] = load_game(settings["game"].replace("\\", "/"), path.parent)
    for entry in settings.get("players", []):
        entry["sources"] = _beside(path, entry.get("sources", Path()))
        entry["player"] = re.sub(r"\\(?=[^=]*\.py:)", "/", entry["player"])
    return settings


def _beside(file: Path, path: Path) -> Path:
    return file.parent / str(path).replace("\\", "/")


def _hint(text: str, message: str) -> str:
    place, lines = re.search(r"at line (\d+)", message), text.rstrip("\n").split("\n")
    line = lines[min(int(place[1]), len(lines)) - 1 if place else -1][:200]
    hint = next((f" {hint}" for pattern, hint in _HINTS if re.search(pattern, line)), "")
    return f" The line is: {line.strip()!r}.{hint}"
