"""The ways a function gets compiled, and the notice when that keeps someone waiting.

Kernels are serial and release the GIL, so a thread pool runs them side by side. They never see
Ctrl-C, so callers keep each call short.
"""

import gc
import sys
import threading
import time
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar

import numba

from golfsim.compiler.cache import enable_cache
from golfsim.compiler.numba_internals import event
from golfsim.compiler.pipeline import Helper, LeanCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

NOTICE = "Compiling. This takes some seconds, the first time."

_jit = numba.njit(nogil=True, no_cfunc_wrapper=True, pipeline_class=LeanCompiler)


def kernel(function: Function) -> Function:
    """Compile on the first call, and keep the machine code on disk."""
    dispatcher = _jit(function)
    enable_cache(dispatcher)
    return dispatcher


def inlined(function: Function) -> Function:
    """Compile a small helper into each kernel that calls it."""
    return Helper(function)  # type: ignore[return-value]


def subroutine(function: Function) -> Function:
    """For a large helper: each kernel that calls it holds one copy. To Python it is a `kernel`."""
    helper = Helper(function, forceinline=False)
    helper.for_python = kernel(function)
    return helper  # type: ignore[return-value]


def with_globals(function: Callable[..., Any], **bindings: Any) -> Callable[..., Any]:
    """A copy of a function in which some global names stand for other things."""
    names = function.__globals__ | bindings
    return FunctionType(function.__code__, names, None, function.__defaults__, function.__closure__)


def specialised(template: Callable[..., Any], key: str | None, **bindings: Any) -> Any:
    """A kernel made from `template` with some of its global names bound to compiled functions.

    Unlike a closure, it can be cached: `key` must identify the code of all the bindings.
    With no key it is compiled afresh in each process.
    """
    function = with_globals(template, **bindings)
    if key is None:
        return _jit(function)
    function.__qualname__ = f"{template.__name__}_{key}"
    return kernel(function)


_compile_lock = threading.RLock()
_compiled: dict[str, Any] = {}


def compiled_once(key: str, build: Callable[[], Any]) -> Any:
    """What `build` made the first time that this process asked for `key`."""
    with _compile_lock:
        if key not in _compiled:
            _compiled[key] = build()
        return _compiled[key]


class _WhileCompiling(event.Listener):
    """Prints `NOTICE` once, when golfsim's kernels have been compiling for `patience` seconds.

    It also makes collections of garbage rare, or Python would spend a tenth of the wait on them.
    numba calls it under its own lock, and never for a kernel that it finds on disk.
    """

    patience: float | None = 1.0  # None for silence.
    _timer: threading.Timer | None = None
    _depth, _waited, _is_said = 0, 0.0, False

    def start_again(self) -> None:
        """Let the next long wait be announced too."""
        self._waited, self._is_said = 0.0, False

    def on_start(self, compiling: Any) -> None:
        self._depth += 1
        if self._depth > 1:
            return
        self._started, self._usual_threshold = time.monotonic(), gc.get_threshold()
        gc.set_threshold(100_000)
        is_ours = str(compiling.data["dispatcher"].py_func.__module__).startswith("golfsim")
        if is_ours and self.patience is not None and not self._is_said:
            self._timer = threading.Timer(self.patience - self._waited, self._say)
            self._timer.daemon = True
            self._timer.start()

    def on_end(self, compiling: Any) -> None:
        if self._depth == 1:
            gc.set_threshold(*self._usual_threshold)
            if self._timer:
                self._timer.cancel()
                self._timer, self._waited = None, self._waited + time.monotonic() - self._started
        self._depth = max(self._depth - 1, 0)

    def _say(self) -> None:
        if not self._is_said:
            self._is_said = True
            print(NOTICE, file=sys.stderr, flush=True)


compile_notice = _WhileCompiling()
event.register("numba:compile", compile_notice)
