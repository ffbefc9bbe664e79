"""Where tasks are played: local threads by default."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice

from golfsim.execution.recording import Played, play_task
from golfsim.execution.tasks import Task
from golfsim.kernels.interrupt import interruptible
from golfsim.machine import available_memory, usable_cores
from golfsim.store.notices import log_warning

_POLL_SECONDS = 0.2  # Windows delivers Ctrl-C only between waits.


class Workers(ABC):
    @abstractmethod
    def submit(self, task: Task) -> Future[list[Played]]: ...

    @abstractmethod
    def window(self, memory: int) -> int:
        """How many tasks may be in flight, if each needs this many bytes while it is played."""

    def result(self, future: Future[list[Played]]) -> list[Played]:
        return future.result()

    def play(self, tasks: Iterator[Task], memory: int) -> Generator[Played, None, None]:
        """The chunks of some tasks as they finish. Only a few tasks are held at a time."""
        flying: list[Future[list[Played]]] = []
        try:
            while True:
                room = max(self.window(memory) - len(flying), 0)
                flying += map(self.submit, islice(tasks, room))
                if not flying:
                    return
                done = wait(flying, _POLL_SECONDS, FIRST_COMPLETED).done
                if any(not each.cancelled() and each.exception() for each in done):
                    done = set(flying)  # Keep all that comes before the first failure.
                for future in sorted(done, key=flying.index):
                    flying.remove(future)
                    yield from self.result(future)
        finally:
            for future in flying:
                future.cancel()


class Threads(Workers):
    def __init__(self, pool: ThreadPoolExecutor, count: int, stop: threading.Event) -> None:
        self._pool, self._count, self._stop = pool, count, stop
        self._available = available_memory()
        self._has_warned = False

    def submit(self, task: Task) -> Future[list[Played]]:
        return self._pool.submit(self._play, task)

    def window(self, memory: int) -> int:
        fitting = max(self._available // max(memory, 1), 1)
        if fitting >= self._count:
            return 2 * self._count
        if not self._has_warned:
            self._has_warned = True
            log_warning(
                f"Using {fitting} of {self._count} workers: each may need {memory / 1e9:.1f} GB, "
                f"and {self._available / 1e9:.1f} GB is available."
            )
        return fitting

    def _play(self, task: Task) -> list[Played]:
        with interruptible(self._stop):
            return play_task(task)


@contextmanager
def threads(count: int | None) -> Iterator[Workers]:
    count, stop = count or usable_cores(), threading.Event()
    pool = ThreadPoolExecutor(count, "golfsim")
    try:
        yield Threads(pool, count, stop)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
