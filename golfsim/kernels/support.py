"""Which numba golfsim is known to work with. It builds on internals that any release may change."""

from collections.abc import Iterator
from contextlib import contextmanager

import numba

from golfsim.errors import InputError

NEWEST_TESTED = (0, 68)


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
