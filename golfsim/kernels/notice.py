"""Saying so when compiling keeps someone waiting."""

import sys
import threading
import time
from typing import Any

from numba.core import event

TEXT = "Compiling. This takes some seconds, the first time."


class _CompileNotice(event.Listener):
    """Prints `TEXT` once, when golfsim's kernels have been compiling for `patience` seconds.

    numba calls it under its own lock, and never for a kernel that it finds on disk.
    """

    patience: float | None = 1.0  # None for silence.

    def __init__(self) -> None:
        self._depth, self._started = 0, 0.0
        self._timer: threading.Timer | None = None
        self.start_again()

    def start_again(self) -> None:
        """Let the next long wait be announced too."""
        self._waited, self._is_said = 0.0, False

    def on_start(self, compiling: Any) -> None:
        self._depth += 1
        is_ours = str(compiling.data["dispatcher"].py_func.__module__).startswith("golfsim")
        if self._depth == 1 and is_ours and self.patience is not None and not self._is_said:
            self._started = time.monotonic()
            self._timer = threading.Timer(self.patience - self._waited, self._say)
            self._timer.daemon = True
            self._timer.start()

    def on_end(self, compiling: Any) -> None:
        self._depth = max(self._depth - 1, 0)
        if self._depth == 0 and self._timer:
            self._timer.cancel()
            self._timer = None
            self._waited += time.monotonic() - self._started

    def _say(self) -> None:
        if not self._is_said:
            self._is_said = True
            print(TEXT, file=sys.stderr, flush=True)


compile_notice = _CompileNotice()
