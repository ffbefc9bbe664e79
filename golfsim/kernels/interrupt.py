"""Stopping long work on worker threads, which Ctrl-C does not reach."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_stop: ContextVar[threading.Event | None] = ContextVar("stop", default=None)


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
