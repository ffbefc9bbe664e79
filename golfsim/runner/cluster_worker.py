"""What runs on a Dask worker: it shows that it plays as the client does, and then plays."""

import ctypes
import hashlib
import pickle
import platform
import threading
from functools import cache, lru_cache
from operator import eq
from typing import NamedTuple, Self

from golfsim.common.errors import PlayerError
from golfsim.common.machine import available_memory
from golfsim.compiler.cache import PACKAGE
from golfsim.players.player import Player
from golfsim.results.store.reproducing import checksums, probe_of
from golfsim.results.store.series import Series
from golfsim.runner.recording import Recorded, play_task
from golfsim.version import __version__

_MALLOC_OPTIONS = {-1: 2**25, -3: 2**23}  # M_TRIM_THRESHOLD and M_MMAP_THRESHOLD, in bytes.
_probe_lock = threading.Lock()


class Probed(NamedTuple):
    """How a plug-in played on the client, whose files and environment a worker may not share."""

    series: Series
    player: Player
    probe: tuple[str, ...]

    @classmethod
    def of(cls, series: Series, player: Player) -> Self:
        return cls(series, player, probe_of(player, series.variant, is_thorough=True))

    def complaint(self) -> str | None:
        here = checksums(self.player, self.series.variant)
        try:
            if all(map(eq, self.probe, here)):
                return None
            found = f"plays {self.series} differently from this machine."
        except PlayerError as error:
            found = f"cannot play {self.series}, though this machine can. {error}\n"
        return (
            f"{found} The player reads something that differs there, such as a file or an "
            "environment variable. Make that a parameter, or make it the same on every worker."
        )


@cache
def engine_version() -> str:
    """The release, and a hash of all its code and weights."""
    digest = hashlib.sha256()
    for path in sorted(PACKAGE.rglob("[!.]*"), key=lambda path: path.as_posix()):
        if path.suffix in (".py", ".json") and ".ipynb_checkpoints" not in path.parts:
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return f"{__version__}+{digest.hexdigest()[:12]}"


def serve(payload: bytes) -> list[Recorded] | str:
    """The chunks of a pickled task, or a complaint if a plug-in plays differently here."""
    _reuse_freed_memory()
    run_id, plugins, task = pickle.loads(payload)
    with _probe_lock:
        passed = _passed(run_id)
        new = [plugin for plugin in plugins if plugin.series not in passed]
        for plugin in new:  # A worker outlives an experiment, and the player may be edited.
            plugin.player.refresh()
        for plugin in new:
            if complaint := plugin.complaint():
                return complaint
            passed.add(plugin.series)
    if task is None:
        return []
    with _slots(max(job.memory for job in task.jobs)):
        return play_task(task)


@lru_cache(maxsize=16)
def _passed(run_id: str) -> set[Series]:
    return set()


@cache
def _slots(memory: int) -> threading.Semaphore:
    """Holds the threads of one worker process to the memory that it has."""
    from distributed import get_worker

    limit = get_worker().memory_manager.memory_limit or available_memory()
    return threading.Semaphore(max(limit // max(memory, 1), 1))


@cache
def _reuse_freed_memory() -> None:
    """Dask has glibc return all freed memory at once, so each block would fault in new pages."""
    if platform.libc_ver()[0] == "glibc":
        for option, size in _MALLOC_OPTIONS.items():
            ctypes.CDLL(None).mallopt(option, size)
