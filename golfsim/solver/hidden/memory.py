"""What the sweeps may use, and the refusal of work that needs more."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from numbers import Real

from golfsim.errors import InputError
from golfsim.machine import available_memory

DEFAULT_GIGABYTES = 3.5
"""For the tables. With Python's own memory, a worker stays under 4 GB."""


def memory_limit(gigabytes: float | None) -> float:
    """The bytes that the tables may take."""
    if gigabytes is None:
        gigabytes = DEFAULT_GIGABYTES
    if not isinstance(gigabytes, Real) or not gigabytes > 0:
        raise InputError(f"The memory limit is a number of gigabytes above 0, not {gigabytes!r}.")
    return min(gigabytes * 1e9, available_memory())


def check_memory(needed: int, limit: float) -> None:
    if needed > limit:
        raise too_big(
            f"at least {needed / 1e9:.3g} GB of memory, and the limit is {limit / 1e9:.3g} GB"
        )


def too_big(need: str) -> InputError:
    return InputError(
        f"These odds need {need}. Free some memory, raise --max-memory if you set it, or ask "
        "later in the game. The chance to win needs less than the expected strokes."
    )


@contextmanager
def temporary_file(size: int) -> Iterator[BufferedIOBase]:
    """A file with room for `size` bytes, which the system deletes even after a kill."""

    def refusal(cause: str) -> InputError:
        return InputError(
            f"These odds need a temporary file of {size / 1e9:.3g} GB, and {cause}. Free some "
            "disk, set TMPDIR to a folder with room, or raise --max-memory by that much."
        )

    try:
        folder = tempfile.gettempdir()
        if (free := shutil.disk_usage(folder).free) < size:
            raise refusal(f"{folder} has {free / 1e9:.3g} GB free")
        with tempfile.TemporaryFile(prefix="golfsim-") as file:
            yield file
    except OSError as error:
        raise refusal(f"it could not be written: {error.strerror or error}") from None
