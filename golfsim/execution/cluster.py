"""Playing tasks on a Dask cluster. Workers need golfsim, but no shared disk and no plug-ins."""

import ctypes
import hashlib
import logging
import pickle
import platform
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import cloudpickle

from golfsim.errors import InputError
from golfsim.execution.recording import Played, play_task
from golfsim.execution.tasks import Task
from golfsim.execution.threads import Workers
from golfsim.kernels.cache import PACKAGE
from golfsim.machine import available_memory
from golfsim.version import __version__

_CONNECT_SECONDS = 4
_RECOUNT_SECONDS = 2
_TASKS_A_THREAD = 3
_MALLOC_OPTIONS = {-1: 2**25, -3: 2**23}  # M_TRIM_THRESHOLD and M_MMAP_THRESHOLD, in bytes.
_RESUME = "The work done so far is kept in the run's folder, if it has one: run it again to go on."

log = logging.getLogger("golfsim")


@cache
def engine_version() -> str:
    """The release, and a hash of all its code and weights."""
    digest = hashlib.sha256()
    for path in sorted(PACKAGE.rglob("[!.]*"), key=lambda path: path.as_posix()):
        if path.suffix in (".py", ".npz") and ".ipynb_checkpoints" not in path.parts:
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return f"{__version__}+{digest.hexdigest()[:12]}"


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


def play_pickled(payload: bytes) -> list[Played]:
    _reuse_freed_memory()
    task = pickle.loads(payload)
    with _slots(max(job.player.worker_memory for job in task.jobs)):
        return play_task(task)


def _guarded(version: str) -> Callable[[bytes], Any]:
    """The function that workers are sent. It gives a complaint, as text, on the wrong engine.

    As a closure it travels by value, so it runs where golfsim is absent or different, and the
    scheduler never needs golfsim at all.
    """

    def golfsim_task(payload: bytes) -> Any:
        try:
            from golfsim.execution import cluster
        except ImportError as error:
            return f"cannot import golfsim ({error})"
        if cluster.engine_version() != version:
            return f"has golfsim engine {cluster.engine_version()}"
        return cluster.play_pickled(payload) if payload else []

    return golfsim_task


def _refusal(worker: str, complaint: str) -> InputError:
    return InputError(
        f"{worker} {complaint}, but this machine has engine version {engine_version()}. "
        "Install the same golfsim on every worker, and restart them."
    )


class Cluster(Workers):
    def __init__(self, client: Any) -> None:
        self._client = client
        self._function = _guarded(engine_version())
        self._executor = client.get_executor(pure=False)
        for address, answer in client.run(self._function, b"").items():
            if isinstance(answer, str):
                raise _refusal(f"The Dask worker at {address}", answer)
        self._count_threads()
        if not self._threads:
            log.warning("The Dask scheduler has no workers yet. Waiting for one to join.")

    def submit(self, task: Task) -> Future[list[Played]]:
        try:
            payload = cloudpickle.dumps(task)
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(
                f"A player cannot be sent to the cluster: {error}. Keep things like open files "
                "and locks out of the globals that it uses."
            ) from None
        with self._connected():
            return self._executor.submit(self._function, payload)

    def window(self, memory: int) -> int:
        if time.monotonic() > self._counted_at + _RECOUNT_SECONDS:
            self._count_threads()
        return _TASKS_A_THREAD * max(self._threads, 1)

    def result(self, future: Future[list[Played]]) -> list[Played]:
        from distributed import KilledWorker

        try:
            with self._connected():
                answer = future.result()
        except KilledWorker:
            raise InputError(
                f"One chunk killed several Dask workers; they may need more memory. {_RESUME}"
            ) from None
        except ImportError as error:
            raise InputError(f"A Dask worker lacks what a player imports: {error}.") from None
        if isinstance(answer, str):
            raise _refusal("A Dask worker that joined late", answer)
        return answer

    def _count_threads(self) -> None:
        with self._connected():
            self._threads = sum(self._client.nthreads().values())
        self._counted_at = time.monotonic()

    @contextmanager
    def _connected(self) -> Iterator[None]:
        lost = InputError(f"Lost touch with the Dask scheduler. {_RESUME}")
        if self._client.status != "running":
            raise lost
        try:
            yield
        except (OSError, CancelledError):
            raise lost from None


def _close(client: Any) -> None:
    """Dask logs a traceback if its client is closed while it is trying to reconnect."""
    logger = logging.getLogger("distributed.client")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        client.close()
    finally:
        logger.disabled = was_disabled


@contextmanager
def cluster(scheduler: Any) -> Iterator[Workers]:
    """The workers behind a scheduler's address, or behind a `Client`, which is left open."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "A cluster needs Dask: install golfsim's `cluster` extra, or `pip install distributed`."
        ) from None
    with ExitStack() as stack:
        if isinstance(scheduler, str):
            try:
                client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError, TypeError, RuntimeError) as error:
                raise InputError(
                    f"Cannot reach a Dask scheduler at {scheduler!r}: {error}. Give the address "
                    "that `dask scheduler` prints, like tcp://127.0.0.1:8786."
                ) from None
            stack.callback(_close, client)
        elif isinstance(scheduler, Client):
            client = scheduler
        else:
            raise InputError(f"The scheduler is an address or a Dask Client, not {scheduler!r}.")
        yield Cluster(client)
