"""The ways a function gets compiled.

Kernels are serial and release the GIL, so a thread pool runs them side by side. They never see
Ctrl-C, so callers keep each call short.
"""

import threading
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar

import numba
from numba.core import event

from golfsim.kernels.cache import enable_cache
from golfsim.kernels.notice import compile_notice

Function = TypeVar("Function", bound=Callable[..., Any])

event.register("numba:compile", compile_notice)


def kernel(function: Function) -> Function:
    """Compile on the first call, and keep the machine code on disk."""
    dispatcher = numba.njit(nogil=True)(function)
    enable_cache(dispatcher)
    return dispatcher


def inlined(function: Function) -> Function:
    """Compile a small helper into each kernel that calls it."""
    return numba.njit(nogil=True, forceinline=True)(function)


def rebound(function: Callable[..., Any], **bindings: Any) -> Callable[..., Any]:
    """A copy of a function in which some global names stand for other things."""
    names = function.__globals__ | bindings
    return FunctionType(function.__code__, names, None, function.__defaults__, function.__closure__)


def specialised(template: Callable[..., Any], key: str | None, **bindings: Any) -> Any:
    """A kernel made from `template` with some of its global names bound to compiled functions.

    Unlike a closure, it can be cached: `key` must identify the code of all the bindings.
    With no key it is compiled afresh in each process.
    """
    function = rebound(template, **bindings)
    if key is None:
        return numba.njit(nogil=True)(function)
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
