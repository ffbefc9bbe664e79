"""What a run tells its user on the way, in lines that fit a terminal."""

import logging
import textwrap

log = logging.getLogger("golfsim")


def wrapped(text: str, indent: str = "") -> str:
    """Paths and players' names are never broken, so that they can be copied."""
    return textwrap.fill(
        text,
        79,
        initial_indent=indent,
        subsequent_indent=indent * 2,
        break_long_words=False,
        break_on_hyphens=False,
    )


def log_warning(text: str) -> None:
    log.warning(wrapped(text))
