"""Where tasks are played: local threads by default."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from itertools import islice

from golfsim.common.machine import available_memory
from golfsim.common.notices import log_warning
from golfsim.common.threads import POLL_SECONDS, Pool
from golfsim.results.store.series import Series
from golfsim.runner.tasks import Recorded, Task, play_task


class Workers(ABC):
    def __init__(self) -> None:
        self.in_hand: dict[tuple[Series, range], int] = {}  # The games played of unfinished chunks.

    @abstractmethod
    def submit(self, task: Task) -> Future[list[Recorded]]: ...

    @abstractmethod
    def window(self, memory: int) -> int:
        """How many tasks may be in flight, if each needs this many bytes while it is played."""

    def result(self, future: Future[list[Recorded]]) -> list[Recorded]:
        return future.result()

    def play(self, tasks: Iterator[Task], memory: int) -> Generator[Recorded | None, None, None]:
        """The chunks of some tasks as they finish, and None now and then. It holds only a few."""
        flying: list[Future[list[Recorded]]] = []
        try:
            while True:
                room = max(self.window(memory) - len(flying), 0)
                flying += map(self.submit, islice(tasks, room))
                if not flying:
                    return
                done = wait(flying, POLL_SECONDS, FIRST_COMPLETED).done
                if not done:
                    yield None
                if any(not each.cancelled() and each.exception() for each in done):
                    done = set(flying)  # Keep all that comes before the first failure.
                for future in sorted(done, key=flying.index):
                    flying.remove(future)
                    yield from self.result(future)
        finally:
            for future in flying:
                future.cancel()


class Threads(Workers):
    def __init__(self, pool: Pool) -> None:
        super().__init__()
        self._pool, self._count = pool, pool.count
        self._available = available_memory()
        self._has_warned = False

    def submit(self, task: Task) -> Future[list[Recorded]]:
        return self._pool.submit(play_task, task, self.in_hand)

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


@contextmanager
def threads(count: int | None) -> Iterator[Workers]:
    with Pool(count) as pool:
        yield Threads(pool)
