"""What golfsim tells its user on the way, short of an error: notices and progress."""

import logging
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import timedelta

from golfsim.common.text import paragraph

log = logging.getLogger("golfsim")
_FIRST_LINE_SECONDS, _LINE_SECONDS = 2, 15


Notify = Callable[[str], object]
"""Takes what a reader took for granted. Python callers get warnings; commands print it."""


class InputNotice(UserWarning):
    """A file was read, on an assumption that its author should check."""


def warn(notice: str) -> None:
    # Level 3 is the code that called the reader.
    warnings.warn(notice, InputNotice, stacklevel=3)


def log_warning(text: str) -> None:
    log.warning(paragraph(text))


def showing_status(text: str, is_shown: bool) -> AbstractContextManager[object]:
    """A spinner, in a terminal only."""
    from rich.console import Console  # Most who only give notices need not wait for it.

    console = Console(stderr=True)
    return (
        console.status(text, spinner="line") if is_shown and console.is_terminal else nullcontext()
    )


@contextmanager
def showing_progress(is_shown: bool = True) -> Iterator[Callable[[float, str], None]]:
    """Gives a function that takes the share done and some words, and adds the time left."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    console = Console(stderr=True, highlight=False, markup=False, quiet=not is_shown)
    is_live = is_shown and (console.is_terminal or console.is_jupyter)
    columns = (BarColumn(bar_width=20), TextColumn("{task.description}", markup=False))
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    line, started, next_line = bar.add_task("", total=1), time.monotonic(), _FIRST_LINE_SECONDS
    first = 0.0, 0.0

    def report(share: float, text: str) -> None:
        nonlocal next_line, first
        seconds = time.monotonic() - started
        if not first[0]:  # The first share may have waited for the compiler, or been resumed.
            first = share, seconds
        if first[0] < share < 1:
            left = min((seconds - first[1]) * (1 - share) / (share - first[0]), timedelta.max.days)
            text += f", {timedelta(seconds=round(left))} left"
        bar.update(line, completed=share, description=text)
        if not is_live and seconds > next_line and share < 1:
            console.print(f"{text}.")
            next_line = round(seconds) + _LINE_SECONDS

    with bar if is_live else nullcontext():
        yield report
