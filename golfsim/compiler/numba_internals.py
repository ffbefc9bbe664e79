"""The one place that imports numba's internals, which any of its releases may change.

If one is gone, the error says which numba to install.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numba
from llvmlite import binding

from golfsim.common.errors import InputError

NEWEST_TESTED = (0, 68)
_OLDEST_TESTED_LLVM = (20,)
_UNROLL_LIMIT, _USUAL_UNROLL_LIMIT = 3000, 300  # In instructions, of a loop written out in full.


def is_tested() -> bool:
    return tuple(numba.version_info.short) <= NEWEST_TESTED


def _wrong_numba(problem: str) -> InputError:
    tested = "numba=={}.{}.*".format(*NEWEST_TESTED)
    return InputError(
        f"golfsim does not work with numba {numba.__version__} ({problem}). Upgrade golfsim, or "
        f'install a numba that it was tested with: pip install "{tested}"'
    )


def check_numba() -> None:
    """A user's code is exact only through numba's internals, which might change unnoticed."""
    if not is_tested():
        raise _wrong_numba("it is too new to be trusted to compile your player exactly")


try:
    from numba.core import analysis, bytecode, cgutils, config, event, interpreter, ir, types
    from numba.core.caching import CompileResultCacheImpl, FunctionCache, _CacheLocator
    from numba.core.codegen import JITCodeLibrary, get_host_cpu_features
    from numba.core.compiler import CompilerBase, DefaultPassBuilder
    from numba.core.compiler_lock import global_compiler_lock
    from numba.core.compiler_machinery import CompilerPass, register_pass
    from numba.core.imputils import RefType, iternext_impl, lower_getattr_generic
    from numba.core.ir_utils import build_definitions, get_definition, guard
    from numba.core.registry import CPUDispatcher
    from numba.core.runtime import rtsys
    from numba.core.typed_passes import IRLegalization, NopythonRewrites, NopythonTypeInference
    from numba.core.typing.templates import (
        AttributeTemplate,
        infer_getattr,
        infer_global,
        make_intrinsic_template,
        make_overload_method_template,
    )
    from numba.core.untyped_passes import InlineClosureLikes, RewriteSemanticConstants
    from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros
except ImportError as error:
    raise _wrong_numba(str(error)) from error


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
