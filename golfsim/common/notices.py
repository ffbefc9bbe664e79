"""What golfsim tells its user on the way, short of an error."""

import logging
import warnings
from collections.abc import Callable

from golfsim.common.text import paragraph

log = logging.getLogger("golfsim")


Notify = Callable[[str], object]
"""Takes what a reader took for granted. Python callers get warnings; commands print it."""


class InputNotice(UserWarning):
    """A file was read, on an assumption that its author should check."""


def warn(notice: str) -> None:
    # Level 3 is the code that called the reader.
    warnings.warn(notice, InputNotice, stacklevel=3)


def log_warning(text: str) -> None:
    log.warning(paragraph(text))
