"""Playing tasks on a Dask cluster. Workers need golfsim, but no shared disk and no plug-ins."""

import asyncio
import ctypes
import hashlib
import logging
import pickle
import platform
import sys
import threading
import time
from collections.abc import Generator, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import cache, lru_cache, partial
from operator import eq
from typing import Any, NamedTuple, Self
from uuid import uuid4

import cloudpickle

from golfsim.common.errors import InputError, PlayerError
from golfsim.common.machine import available_memory
from golfsim.common.notices import log_warning
from golfsim.common.threads import drive
from golfsim.compiler.digest import PACKAGE
from golfsim.players.player import Player
from golfsim.results.store.reloading import checksums, probe_of
from golfsim.results.store.series import Series
from golfsim.runner.tasks import Recorded, Task, Workers, play_task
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


_CONNECT_SECONDS = 4
_RECOUNT_SECONDS = 2
_TASKS_A_THREAD = 3
_PYTHON = "{}.{}".format(*sys.version_info)
_RESUME = "The work done so far is kept in the folder, if there is one: run it again to go on."
_ADDRESS = "Give the address that `dask scheduler` prints, like tcp://127.0.0.1:8786."
_OTHER_PYTHON = (
    f"has Python {{}}, and this machine has Python {_PYTHON}. Code cannot be sent from one to the "
    "other: start the scheduler and every worker with the same Python as here."
)
_OTHER_ENGINE = (
    "{}, but this machine has engine version {}. "
    "Install the same golfsim on every worker, and restart them."
)

# Workers are sent this as text. A function would travel as bytecode, which crashes another
# version of Python. It runs where golfsim is absent or different, and unpickles nothing till then.
_GUARD = """
import sys

def guarded():
    if (found := "{}.{}".format(*sys.version_info)) != python:
        return other_python.format(found)
    try:
        from golfsim.runner.cluster import engine_version, serve
    except ImportError as error:
        return other_engine.format(f"cannot import this golfsim ({error})", engine)
    if engine_version() != engine:
        return other_engine.format(f"has golfsim engine {engine_version()}", engine)
    return serve(payload)
"""


def guarded_call(payload: bytes) -> tuple[Any, ...]:
    """A function and its arguments that serve a payload, or give a complaint as text."""
    names = {"guard": _GUARD, "payload": payload, "python": _PYTHON, "engine": engine_version()}
    complaints = {"other_python": _OTHER_PYTHON, "other_engine": _OTHER_ENGINE}
    return eval, "exec(guard) or guarded()", names | complaints


class Cluster:
    def __init__(self, client: Any, plugins: Mapping[Series, Player]) -> None:
        self.in_hand: dict[tuple[Series, range], int] = {}  # Its workers do not say.
        self._client, self._run_id = client, uuid4().hex
        self._executor = client.get_executor(pure=False)
        self._check_pythons()
        self._probed = {series: Probed.of(series, player) for series, player in plugins.items()}
        self._try_workers()
        self._threads, self._recount_at = 0, 0.0

    def play(self, tasks: Iterator[Task], memory: int) -> Generator[list[Recorded], None, None]:
        with closing(drive(self._submit, tasks, self._window)) as finished:
            late = "A Dask worker that joined late"
            yield from (self._result(future, late) if future else [] for future in finished)

    def _submit(self, task: Task) -> Future[list[Recorded]]:
        call = self._call((job.series for job in task.jobs), task)
        with self._connected():
            return self._executor.submit(*call)

    def _window(self) -> int:
        if time.monotonic() >= self._recount_at:
            with self._connected():
                self._threads = sum(self._client.nthreads().values())
            self._recount_at = time.monotonic() + _RECOUNT_SECONDS
        return _TASKS_A_THREAD * max(self._threads, 1)

    def _result(self, future: Future[Any], worker: str) -> list[Recorded]:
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
            raise InputError(f"{worker} {answer}")
        return answer

    def _check_pythons(self) -> None:
        with self._connected():
            versions = self._client.get_versions()
        workers = {f"worker at {address}": each for address, each in versions["workers"].items()}
        for name, about in {"scheduler": versions["scheduler"], **workers}.items():
            if (found := ".".join(about["host"]["python"].split(".")[:2])) != _PYTHON:
                raise InputError(f"The Dask {name} {_OTHER_PYTHON.format(found)}")

    def _try_workers(self) -> None:
        """Refuse a worker before anything is stored. Each task has the same check, for others."""
        call = self._call(self._probed, None)
        executor = partial(self._client.get_executor, pure=False, allow_other_workers=True)
        with self._connected():
            futures = {at: executor(workers=[at]).submit(*call) for at in self._client.nthreads()}
        if not futures:
            log_warning("The Dask scheduler has no workers yet. Waiting for one to join.")
        for address, future in futures.items():
            self._result(future, f"The Dask worker at {address}")

    def _call(self, series: Iterable[Series], task: Task | None) -> tuple[Any, ...]:
        probed = [self._probed[each] for each in series if each in self._probed]
        try:
            return guarded_call(cloudpickle.dumps((self._run_id, probed, task)))
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(
                f"A player cannot be sent to the cluster: {error}. Keep things like open files "
                "and locks out of the globals that it uses."
            ) from None

    @contextmanager
    def _connected(self) -> Iterator[None]:
        lost = InputError(f"Lost touch with the Dask scheduler. {_RESUME}")
        if self._client.status != "running":
            raise lost
        try:
            yield
        except (OSError, CancelledError):
            raise lost from None


@contextmanager
def cluster(scheduler: Any, plugins: Mapping[Series, Player]) -> Iterator[Workers]:
    """The workers behind a scheduler's address, or behind a `Client`, which is left open."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "A cluster needs Dask: install golfsim's `cluster` extra, or `pip install distributed`."
        ) from None
    if isinstance(scheduler, Client):
        yield Cluster(scheduler, plugins)
        return
    if not isinstance(scheduler, str):
        raise InputError(f"The scheduler is an address or a Dask Client, not {scheduler!r}.")
    address = scheduler.rstrip("/")
    if address.lower().startswith(("http://", "https://")):
        raise InputError(f"{address} is a web page, such as Dask's dashboard. {_ADDRESS}")
    try:
        with ThreadPoolExecutor(1) as apart:  # A notebook's own thread has an event loop already.
            apart.submit(asyncio.run, _greet(address)).result()
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError, AssertionError, MemoryError) as error:
        failure = f"Cannot reach a Dask scheduler at {address!r}: {error}."
        raise InputError(f"{failure} {_ADDRESS}") from None
    try:
        yield Cluster(client, plugins)
    finally:
        _close(client)


async def _greet(address: str) -> None:
    """Ask what is at an address. A `Client` would wait for ever if it were not a scheduler."""
    from distributed import Security, rpc

    security = Security().get_connection_args("client")
    try:
        async with (
            asyncio.timeout(_CONNECT_SECONDS + 1),
            rpc(address, timeout=_CONNECT_SECONDS, connection_args=security) as server,
        ):
            kind = (await server.identity())["type"]
    except TimeoutError:
        raise OSError("something else is on that port, perhaps the dashboard") from None
    if kind in ("Worker", "Nanny"):
        raise OSError("that is a worker's port")


def _close(client: Any) -> None:
    """Dask logs a traceback if its client is closed while it is trying to reconnect."""
    logger = logging.getLogger("distributed.client")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        client.close()
    finally:
        logger.disabled = was_disabled
