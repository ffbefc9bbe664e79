"""Threads that stop when their caller does. Ctrl-C does not reach them by itself."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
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

    def __exit__(self, *error: object) -> None:
        self._stop.set()
        self.shutdown(cancel_futures=True)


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
