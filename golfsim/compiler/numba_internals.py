"""Which numba golfsim is known to work with. It builds on internals that any release may change."""

from collections.abc import Iterator
from contextlib import contextmanager

import numba
from llvmlite import binding
from numba.core.compiler_lock import global_compiler_lock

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
