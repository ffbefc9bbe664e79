"""A disk cache for kernels that is never stale, is locked, and may be unwritable.

numba checks only a kernel's own file, so an edited callee would keep its old code. Here each
module's kernels live in a folder named from all the code that can reach them: see `digest.py`.
"""

import contextlib
import os
import re
import shutil
import warnings
from functools import cache
from importlib import import_module
from inspect import getfile
from pathlib import Path
from typing import Any

import numba
import platformdirs
from filelock import FileLock

from golfsim.compiler.digest import reach_digest, short_digest, text_digest
from golfsim.compiler.numba_internals import (
    CompileResultCacheImpl,
    FunctionCache,
    _CacheLocator,
    rtsys,
)

MAX_BYTES = 500_000_000
_FOLDER = re.compile(r"\w+-[0-9a-f]{16}")
_ENTRIES = "*.nb[ict]"  # numba's indexes and code, and the text of notes.


def cache_root() -> Path:
    """Where compiled code is kept. Deleting it costs only compile time."""
    chosen = os.environ.get("GOLFSIM_CACHE_DIR") or os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen or platformdirs.user_cache_dir("golfsim"))


@cache
def source_digest(source: Path) -> str:
    """A file's `reach_digest`, which is worked out once after each edit."""
    key = f"reach {text_digest(source)}"
    if not re.fullmatch(r"[0-9a-f]{24}", digest := read_note(key)):
        write_note(key, digest := reach_digest(source))
    return digest


def code_digest(*definitions: Any) -> str:
    """A hash that identifies some of this package's functions or classes, and all they use."""
    return short_digest([(x.__name__, source_digest(Path(getfile(x)))) for x in definitions])


@cache
def prune(root: Path, limit: int = MAX_BYTES) -> None:
    """Once in a process, delete the kernels longest unused until the rest fit the limit."""
    with contextlib.suppress(OSError):  # Another process may be doing the same.
        # The root may be shared with other programs' numba caches.
        folders = [each for each in root.iterdir() if _FOLDER.fullmatch(each.name)]
        files = {file: file.stat() for each in folders for file in each.rglob(_ENTRIES)}
        for file in sorted(files, key=lambda f: -max(files[f].st_atime, files[f].st_mtime)):
            limit -= files[file].st_size
            if limit < 0:
                file.unlink()
                if not any(file.parent.glob(_ENTRIES)):
                    shutil.rmtree(file.parent, ignore_errors=True)


def _note_file(key: str) -> Path:
    return cache_root() / f"note-{short_digest(key)[:16]}" / "note.nbt"


def read_note(key: str) -> str:
    """What `write_note` kept in any process, or nothing."""
    try:
        return _note_file(key).read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""


def write_note(key: str, text: str) -> None:
    """Keep a finding that took long to make. `key` must identify all that it depends on."""
    with contextlib.suppress(OSError):  # With nowhere to write, it is made again next time.
        _note_file(key).parent.mkdir(parents=True, exist_ok=True)
        _note_file(key).write_text(text, encoding="utf-8")


class _ByContent(_CacheLocator):
    """Files a kernel by its code alone, so that every copy of the package finds it."""

    def __init__(self, source: Path, line: str) -> None:
        config = numba.config
        flags = (numba.__version__, config.BOUNDSCHECK, config.CPU_NAME, config.CPU_FEATURES)
        key = short_digest(source_digest(source), flags, config.OPT)
        self.folder, self.line = cache_root() / f"{source.stem}-{key[:16]}", line

    @classmethod
    def from_function(cls, function: Any, file: str) -> "_ByContent":
        # A kernel with a name of its own keeps its code when lines are added above it.
        is_nested = "<" in function.__qualname__
        return cls(Path(file), str(function.__code__.co_firstlineno) if is_nested else "")

    def get_cache_path(self) -> str:
        return str(self.folder)

    def get_source_stamp(self) -> None:
        """The folder's name already stands for the source."""

    def get_disambiguator(self) -> str:
        return self.line


class _Filing(CompileResultCacheImpl):
    _locator_classes = (_ByContent,)


class _LockedCache(FunctionCache):
    """Two processes that save at once could otherwise file one's code under the other's key."""

    _impl_class = _Filing

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # With nowhere to write, the kernel still runs, and is compiled again next time.
        with contextlib.suppress(OSError), FileLock(Path(self.cache_path, "lock"), timeout=30):
            super().save_overload(signature, compiled)
        prune(cache_root())

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba's own method first imports all that it needs to compile, which takes half a second.
        # Machine code needs only the symbols that these two register.
        rtsys.initialize(context)
        import_module("numba.cpython.hashing")
        try:
            return self._load_overload(signature, context)
        except Exception as error:  # A damaged entry can fail to unpickle in any way.
            with contextlib.suppress(OSError):
                self.flush()
            problem = f"Compiling again what {self.cache_path} held, which did not load: {error!r}"
            warnings.warn(problem, RuntimeWarning, stacklevel=1)
            return None


def enable_cache(dispatcher: Any) -> None:
    """Cache a jitted function on disk, if it comes from a file."""
    if Path(dispatcher.py_func.__code__.co_filename).is_file():
        dispatcher._cache = _LockedCache(dispatcher.py_func)
