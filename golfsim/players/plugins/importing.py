"""Importing a user's file or module. This runs their code."""

import atexit
import gc
import importlib
import io
import linecache
import pickle
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from golfsim.common.errors import InputError, PlayerError
from golfsim.common.files import read_text, user_path
from golfsim.compiler.source import is_library, is_library_file, users_line
from golfsim.players.plugins.standalone import check_python

MAX_PLUGIN_BYTES = 10_000_000


def import_plugin(place: str, base: Path) -> tuple[ModuleType, dict[str, str]]:
    """A module, and the source files to keep of it. They are read afresh, so edits always count."""
    atexit.unregister(gc.freeze)  # A command skips the last collection, which closes users' files.
    if place.endswith(".py") or "/" in place or "\\" in place:
        return _run_file(base / user_path(place))
    with _reporting(place), _searching(base):
        return importlib.import_module(place), {}


def _run_file(path: Path) -> tuple[ModuleType, dict[str, str]]:
    """A file's module, and the source of it and of the files beside it that it imports.

    There are no sources if it imports the user's code from anywhere else, as they would not do.
    """
    source = read_text(path, "plug-in", MAX_PLUGIN_BYTES)
    text = _current_text(source)
    module = ModuleType(f"golfsim_plugin_{path.stem}")
    module.__file__ = filename = str(path)
    # With no time stamp, tracebacks and identities keep to this text though the file changes.
    linecache.cache[filename] = (len(text), None, text.splitlines(keepends=True), filename)
    sys.modules[module.__name__] = module  # Dataclasses look for their module as they are made.
    try:
        with _reporting(filename), _searching(path.parent) as imported:
            exec(compile(text, filename, "exec", dont_inherit=True), vars(module))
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
        remedy = "Mend it and run again."
        if isinstance(error, ImportError) and (error.name or "").startswith("golfsim."):
            remedy = (
                "golfsim's inner modules move between releases. Import from golfsim itself, as in "
                "`from golfsim import longest_run`, and run the mended player into a new folder. "
                "Stored results can still be read."
            )
        raise PlayerError(f"Cannot load {place}: {problem}. {remedy}") from error


# Plug-ins that earlier releases stored as pickles, which name modules that have since moved.

_HOMES = dict.fromkeys(sys.modules["golfsim"].__all__, "golfsim") | {
    "BatchEvaluator": "golfsim.players.evaluator",
    "PlayerFunction": "golfsim.players.plugins.function",
    "_built_in": __name__,
    "_restore": __name__,
}


def _current_text(text: str) -> str:
    """A file that may have been written by an earlier release, as this one can run it."""
    if re.match(r"\w+ = __import__\('pickle'\)\.loads\(b['\"]", text):
        raise PlayerError(
            "Release 1 stored this player as bytecode, and did not say of which Python. Run the "
            "player's own source into a new folder. Its results can still be read."
        )
    if text.startswith("from golfsim.plugins.standalone import unpickled\n"):  # Release 2's.
        return text.replace("golfsim.plugins.standalone", __name__, 1)
    return text


def unpickled(data: bytes, python: str) -> Any:
    check_python(python)
    return _Unpickler(io.BytesIO(data)).load()


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        try:
            return super().find_class(module, name)
        except ImportError:
            if not module.startswith("golfsim.") or name not in _HOMES:
                raise
            return super().find_class(_HOMES[name], name)


def _restore(kind: type, data: bytes, python: str) -> Any:
    """A player that the plug-in holds."""
    fields = unpickled(data, python)
    if fields.pop("needs_draw_any", False):
        fields["needs"] += ("draw any",)
    return kind(**fields)


def _built_in(module: str, name: str, changed: dict[str, Any]) -> Any:
    return resolve_name("golfsim:load_player")(name)(**changed).parts[0]
