"""What a reader took for granted. Python callers get warnings; commands pass their own `Notify`."""

import warnings
from collections.abc import Callable

Notify = Callable[[str], object]


class InputNotice(UserWarning):
    """A file was read, on an assumption that its author should check."""


def warn(notice: str) -> None:
    # Level 3 is the code that called the reader.
    warnings.warn(notice, InputNotice, stacklevel=3)
