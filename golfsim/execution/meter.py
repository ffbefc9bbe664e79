"""Progress on standard error: a bar in a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from golfsim.deals.ranges import total
from golfsim.execution.tasks import Needs
from golfsim.store.series import Series

_FIRST_LINE_SECONDS, _LINE_SECONDS = 2, 15


def short_count(number: float) -> str:
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if number >= 0.9995 * size:
            return f"{number / size:.3g}{suffix}"
    return f"{number:.3g}"


class Meter:
    """Counts games. The time left weighs each by its player's speed."""

    def __init__(self, needs: Needs) -> None:
        self._speeds = {job.series: job.speed for job in needs}
        self._all_games = sum(total(ranges) for ranges in needs.values())
        self._all_work = sum(total(ranges) / job.speed for job, ranges in needs.items())
        self._games, self.share, self._started = 0, 0.0, time.perf_counter()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._started

    @property
    def is_done(self) -> bool:
        return self._games == self._all_games

    def advance(self, series: Series, games: int) -> None:
        self._games += games
        self.share += games / self._speeds[series] / self._all_work

    def __str__(self) -> str:
        text = f"{short_count(self._games)} of {short_count(self._all_games)} games"
        if not self._games:
            return text
        text += f", {short_count(self._games / self.seconds)} a second, "
        if self.is_done:
            return f"{text}in {self.seconds:.1f} s"
        left = min(self.seconds * (1 - self.share) / self.share, timedelta.max.days)
        return f"{text}{timedelta(seconds=round(left))} left"


def showing_status(text: str, is_shown: bool) -> AbstractContextManager[object]:
    """A spinner, in a terminal only."""
    console = Console(stderr=True)
    return (
        console.status(text, spinner="line") if is_shown and console.is_terminal else nullcontext()
    )


@contextmanager
def showing_progress(needs: Needs, is_shown: bool) -> Iterator[Callable[[Series, int], None]]:
    """Gives the function to call with the series and size of each finished chunk."""
    meter, console = Meter(needs), Console(stderr=True, highlight=False, quiet=not is_shown)
    is_live = is_shown and (console.is_terminal or console.is_jupyter)
    columns = (BarColumn(bar_width=20), TextColumn("{task.description}"))
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    line, next_line = bar.add_task(str(meter), total=1), float(_FIRST_LINE_SECONDS)

    def advance(series: Series, games: int) -> None:
        nonlocal next_line
        meter.advance(series, games)
        bar.update(line, completed=meter.share, description=str(meter))
        if not is_live and meter.seconds > next_line and not meter.is_done:
            console.print(f"Played {meter}.")
            next_line = meter.seconds + _LINE_SECONDS

    if is_live:
        bar.start()
    try:
        yield advance
    finally:
        if is_live:
            bar.stop()
    console.print(f"Played {meter}.")
