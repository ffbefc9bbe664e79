"""Threads that stop when their caller does. Ctrl-C does not reach them by itself."""

import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from golfsim.common.machine import available_memory, usable_cores

_stop: ContextVar[threading.Event | None] = ContextVar("stop", default=None)
Answer = TypeVar("Answer")
POLL_SECONDS = 0.2  # Windows delivers Ctrl-C only between waits.


class _Polled(Future[Any]):
    def result(self, timeout: float | None = None) -> Any:
        while timeout is None and not self.done():
            wait([self], POLL_SECONDS)
        return super().result(timeout)


class Pool(ThreadPoolExecutor):
    """Leaving its `with` block calls off the work that is waiting, and the work in hand."""

    def __init__(self, count: int | None, memory: int = 0) -> None:
        """`count` threads, or one for each core; but no more than can each have `memory` bytes."""
        self.count = count or usable_cores()
        if memory:
            self.count = max(min(self.count, available_memory() // memory), 1)
        self._stop = threading.Event()
        super().__init__(self.count, "golfsim")

    def submit(self, work: Callable[..., Answer], /, *args: Any, **kwargs: Any) -> Future[Answer]:
        def stoppable() -> Answer:
            with interruptible(self._stop):
                return work(*args, **kwargs)

        future = super().submit(stoppable)
        future.__class__ = _Polled
        return future

    def in_order(self, work: Callable[[Any], Answer], jobs: Iterable[Any]) -> Iterator[Answer]:
        """As `map`, for more jobs than could be held at once."""
        finished = drive(partial(self.submit, work), jobs, lambda: 4 * self.count, is_ordered=True)
        return (future.result() for future in finished if future)

    def __exit__(self, *error: object) -> None:
        self._stop.set()
        self.shutdown(cancel_futures=True)


def drive(
    submit: Callable[[Any], Future[Answer]],
    jobs: Iterable[Any],
    window: Callable[[], int],
    is_ordered: bool = False,
) -> Generator[Future[Answer] | None, None, None]:
    """Keep a `window` of jobs in flight. Yields each as it finishes, and None now and then."""
    waiting, flying = iter(jobs), list[Future[Answer]]()
    try:
        while True:
            flying += map(submit, islice(waiting, max(window() - len(flying), 0)))
            if not flying:
                return
            done = wait(flying[:1] if is_ordered else flying, POLL_SECONDS, FIRST_COMPLETED).done
            if not done:
                yield None
            if any(not each.cancelled() and each.exception() for each in done):
                done = set(flying)  # Keep all that comes before the first failure.
            for future in sorted(done, key=flying.index):
                flying.remove(future)
                yield future
    finally:
        for future in flying:
            future.cancel()


class Interrupted(BaseException):
    """The work was called off. Like `KeyboardInterrupt`, it passes `except Exception`."""


@contextmanager
def interruptible(stop: threading.Event) -> Iterator[None]:
    """Within this block, `check_interrupt` raises on this thread once `stop` is set."""
    token = _stop.set(stop)
    try:
        yield
    finally:
        _stop.reset(token)


def check_interrupt() -> None:
    """Call this between kernel calls."""
    stop = _stop.get()
    if stop is not None and stop.is_set():
        raise Interrupted
