"""The one place that imports numba's internals, which any of its releases may change.

If one that golfsim needs is gone, the error says which numba to install. One that is `optional`
is done without.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any

import numba
from llvmlite import binding

from golfsim.common.errors import InputError

NEWEST_TESTED = (0, 68)
_OLDEST_TESTED_LLVM = (20,)
_UNROLL_LIMIT, _USUAL_UNROLL_LIMIT = 3000, 300  # In instructions, of a loop written out in full.


def is_tested() -> bool:
    return tuple(numba.version_info.short) <= NEWEST_TESTED


@contextmanager
def relying_on_numba() -> Iterator[None]:
    """Blame any failure in this block on the version of numba, and say how to mend it."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"
        tested = "numba=={}.{}.*".format(*NEWEST_TESTED)
        raise InputError(
            f"golfsim does not work with numba {numba.__version__} ({cause}). Upgrade golfsim, or "
            f'install a numba that it was tested with: pip install "{tested}"'
        ) from error


with relying_on_numba():
    from numba.core import analysis, bytecode, cgutils, config, event, interpreter, ir, types
    from numba.core.caching import CompileResultCacheImpl, FunctionCache, _CacheLocator
    from numba.core.codegen import get_host_cpu_features
    from numba.core.compiler import CompilerBase, DefaultPassBuilder
    from numba.core.compiler_lock import global_compiler_lock
    from numba.core.compiler_machinery import CompilerPass, register_pass
    from numba.core.imputils import RefType, iternext_impl, lower_getattr_generic
    from numba.core.ir_utils import build_definitions, get_definition, guard
    from numba.core.registry import CPUDispatcher
    from numba.core.runtime import rtsys
    from numba.core.typed_passes import NopythonRewrites, NopythonTypeInference
    from numba.core.typing.templates import (
        AttributeTemplate,
        infer_getattr,
        infer_global,
        make_intrinsic_template,
        make_overload_method_template,
    )
    from numba.core.untyped_passes import InlineClosureLikes, RewriteSemanticConstants
    from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros


def optional(name: str, *attributes: str) -> Any:
    """A part of numba that only makes golfsim quicker, or None if this numba lacks it."""
    try:
        found = resolve_name(name)
    except (ImportError, AttributeError):
        return None
    return found if all(hasattr(found, each) for each in attributes) else None


@contextmanager
def unrolling_loops() -> Iterator[None]:
    """Let LLVM write out longer loops in this block. One over the ranks then runs twice as fast."""

    def set_limit(limit: int) -> None:
        # LLVM ends the process on an option that it does not know.
        if is_tested() and binding.llvm_version_info >= _OLDEST_TESTED_LLVM:
            binding.set_option("golfsim", f"-unroll-threshold-aggressive={limit}")

    with global_compiler_lock:
        set_limit(_UNROLL_LIMIT)
        try:
            yield
        finally:
            set_limit(_USUAL_UNROLL_LIMIT)
