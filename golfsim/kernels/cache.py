"""A disk cache for kernels that is never stale, is locked, and may be unwritable.

numba checks only a kernel's own file, so an edited callee would keep its old code. Here each
module's kernels live in a folder named from every source file that the module imports.
"""

import contextlib
import hashlib
import inspect
import os
import re
import shutil
import threading
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numba
import platformdirs

from golfsim.files import locked
from golfsim.kernels.support import relying_on_numba

with relying_on_numba():
    from numba.core.caching import FunctionCache
    from numba.core.runtime import rtsys

PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^\s*from golfsim([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
MAX_BYTES = 500_000_000
_FOLDER = re.compile(r"\w+-[0-9a-f]{16}")
_config_lock = threading.Lock()


def cache_root() -> Path:
    """Where compiled code is kept. Deleting it costs only compile time."""
    chosen = os.environ.get("GOLFSIM_CACHE_DIR") or os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen or platformdirs.user_cache_dir("golfsim"))


@cache
def _imported_files(source: Path) -> tuple[Path, ...]:
    candidates = []
    for module, names in _IMPORT.findall(source.read_text(encoding="utf-8")):
        parent = PACKAGE.joinpath(*module.split("."))
        candidates += [parent, *(parent / name for name in re.findall(r"\w+", names))]
    return tuple(file for stem in candidates if (file := stem.with_suffix(".py")).is_file())


@cache
def source_digest(source: Path) -> str:
    """A hash of a file and of all in this package that it imports, however indirectly."""
    found, waiting = {source}, [source]
    while waiting:
        new = set(_imported_files(waiting.pop())) - found
        found |= new
        waiting += new
    digests = sorted(hashlib.sha256(file.read_bytes()).digest() for file in found)
    return hashlib.sha256(b"".join(digests)).hexdigest()


def code_digest(*definitions: Any) -> str:
    """A hash that identifies some of this package's functions or classes, and all they use."""
    parts = [(each.__name__, source_digest(Path(inspect.getfile(each)))) for each in definitions]
    return hashlib.sha256(str(parts).encode()).hexdigest()[:24]


@cache
def prune(root: Path, limit: int = MAX_BYTES) -> None:
    """Once in a process, delete the kernels longest unused until the rest fit the limit."""
    with contextlib.suppress(OSError):  # Another process may be doing the same.
        # The root may be shared with other programs' numba caches.
        folders = [each for each in root.iterdir() if _FOLDER.fullmatch(each.name)]
        files = {file: file.stat() for each in folders for file in each.glob("*/*.nb[ic]")}
        for file in sorted(files, key=lambda f: -max(files[f].st_atime, files[f].st_mtime)):
            limit -= files[file].st_size
            if limit < 0:
                file.unlink()
                if not any(file.parent.glob("*.nb[ic]")):
                    shutil.rmtree(file.parent, ignore_errors=True)
                    with contextlib.suppress(OSError):
                        file.parents[1].rmdir()


class _LockedCache(FunctionCache):
    """Two processes that save at once could otherwise file one's code under the other's key."""

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError), locked(Path(self.cache_path, "lock"), seconds=30):
            super().save_overload(signature, compiled)
        prune(cache_root())

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba's own method first imports all that it needs to compile, which takes half a second.
        # Machine code needs only the symbols that these two register.
        rtsys.initialize(context)
        import_module("numba.cpython.hashing")
        try:
            return self._load_overload(signature, context)
        except Exception:  # A damaged entry can fail to unpickle in any way; compile it again.
            with contextlib.suppress(OSError):
                self.flush()
            return None


def enable_cache(dispatcher: Any) -> None:
    """Cache a jitted function on disk, or leave it uncached if there is nowhere to write."""
    source = Path(dispatcher.py_func.__code__.co_filename)
    if not source.is_file():
        return
    config = numba.config
    flags = (numba.__version__, config.BOUNDSCHECK, config.CPU_NAME, config.CPU_FEATURES)
    key = hashlib.sha256(f"{source_digest(source)}{flags}{config.OPT}".encode()).hexdigest()
    folder = cache_root() / f"{source.stem}-{key[:16]}"
    with _config_lock:
        users_folder, config.CACHE_DIR = config.CACHE_DIR, str(folder)
        try:
            disk_cache = _LockedCache(dispatcher.py_func)
        except (RuntimeError, OSError):
            return
        finally:
            config.CACHE_DIR = users_folder
    # numba falls back on __pycache__, where the folder's name would no longer guard the code.
    if Path(disk_cache.cache_path).is_relative_to(folder):
        dispatcher._cache = disk_cache
