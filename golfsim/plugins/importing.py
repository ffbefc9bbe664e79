"""Loading a user's player from `file.py:name` or `package.module:name`. This runs their code."""

import importlib
import linecache
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from types import FunctionType, ModuleType

from golfsim.errors import InputError, PlayerError, unknown_name
from golfsim.players.fair import FairPlayer, users_line
from golfsim.plugins.source import is_library, is_library_file
from golfsim.text import read_text

MAX_PLUGIN_BYTES = 10_000_000


def load_plugin(text: str, base: Path) -> FairPlayer:
    """The player that `text` names. Its files are read afresh each time, so edits always count."""
    place, _, name = text.rpartition(":")
    if text.endswith(".py") or not place:
        raise PlayerError(f"Say which player in {text!r} you mean: write it as mine.py:name.")
    if place.endswith(".py") or "/" in place or "\\" in place:
        path = base / Path(place).expanduser()
        module, files = _run_file(path)
        origin = (f"{path.name}:{name}", files) if files else None
    else:
        with _reporting(place), _searching(base):
            module, origin = importlib.import_module(place), None
    player = _find(module, name, place)
    return replace(player if player.name == name else player.named(name), origin=origin)


def _run_file(path: Path) -> tuple[ModuleType, dict[str, str]]:
    """A file's module, and the source of it and of the files beside it that it imports.

    There are no sources if it imports the user's code from anywhere else, as they would not do.
    """
    source = read_text(path, "plug-in", MAX_PLUGIN_BYTES)
    module = ModuleType(f"golfsim_plugin_{path.stem}")
    module.__file__ = filename = str(path)
    # With no time stamp, tracebacks and identities keep to this text though the file changes.
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    sys.modules[module.__name__] = module  # Dataclasses look for their module as they are made.
    try:
        with _reporting(filename), _searching(path.parent) as imported:
            exec(compile(source, filename, "exec", dont_inherit=True), vars(module))
    finally:
        del sys.modules[module.__name__]
    if any(file.parent != path.parent.resolve() for file in imported):
        return module, {}
    beside = {file.name: read_text(file, "plug-in", MAX_PLUGIN_BYTES) for file in imported}
    return module, beside | {path.name: source}


def _own_modules() -> dict[str, ModuleType]:
    modules = list(sys.modules.items())
    return {
        name: module
        for name, module in modules
        if type(module) is ModuleType and name != "__main__" and not is_library(module)
    }


@contextmanager
def _searching(folder: Path) -> Iterator[list[Path]]:
    """Import a folder's modules afresh, and leave no trace of them in Python or as bytecode.

    The list is filled, at the end, with the user's files that were imported.
    """
    folder, files = folder.resolve(), list[Path]()

    def is_here(name: str) -> bool:
        top = name.partition(".")[0]
        return (folder / f"{top}.py").is_file() or (folder / top).is_dir()

    hidden = {name: sys.modules.pop(name) for name in _own_modules() if is_here(name)}
    before, search_path, no_bytecode = set(sys.modules), sys.path[:], sys.dont_write_bytecode
    # The folder comes after the libraries, so as not to hide one, and before the user's others.
    sys.path[:] = [*filter(is_library_file, search_path), str(folder), *search_path]
    sys.dont_write_bytecode = True
    importlib.invalidate_caches()
    try:
        yield files
    finally:
        sys.path[:], sys.dont_write_bytecode = search_path, no_bytecode
        for name, module in _own_modules().items():
            if name not in before:
                files += [Path(file)] if (file := vars(module).get("__file__")) else []
                if is_here(name):
                    del sys.modules[name]
        sys.modules.update(hidden)


@contextmanager
def _reporting(place: str) -> Iterator[None]:
    try:
        yield
    except SyntaxError as error:
        where = f"{error.filename}, line {error.lineno}"
        raise PlayerError(
            f"Cannot load {place}: {error.msg} ({where}). Mend it and run again."
        ) from None
    except (Exception, SystemExit) as error:
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        problem = f"{kind}{str(error).rstrip('.')}{users_line(error)}"
        raise PlayerError(f"Cannot load {place}: {problem}. Mend it and run again.") from error


def _find(module: ModuleType, name: str, place: str) -> FairPlayer:
    found = getattr(module, name, None)
    if isinstance(found, FairPlayer):
        return found
    players = [each for each, value in vars(module).items() if isinstance(value, FairPlayer)]
    advice = "Put @golfsim.heuristic or @golfsim.planner on the line above"
    if isinstance(found, FunctionType):
        line = found.__code__.co_firstlineno
        raise PlayerError(f"{name} ({place}, line {line}) is a plain function. {advice} it.")
    if not players:
        raise PlayerError(f"{place} has no player {name!r}, nor any other. {advice} a function.")
    raise PlayerError(str(unknown_name(f"player in {place}", name, players)))
