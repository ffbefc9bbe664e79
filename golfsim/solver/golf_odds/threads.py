"""One sweep on several threads.

Rows are dealt out in turn to strands, so a strand is one choice of heights for the first column or
two. A play from any other column stays within its strand. A strand therefore needs only to trail
the neighbours that feed it, and the sweep holds little more than it would on one thread.
"""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.common.threads import check_interrupt
from golfsim.solver.golf_odds.states import COLUMNS, Rows

_LEAD = 2
"""The spans by which a strand may be ahead of one that it feeds."""
_MOST_STRANDS = 36

Step = Callable[[int, range], object]
"""Takes a strand, and sweeps the next few of its rows."""


class Strands(NamedTuple):
    """How a sweep is cut up. A step takes one strand through one span of rows."""

    number: int
    span: int  # A multiple of `number`.
    workers: int = 1

    def waits(self, rows: Rows) -> NDArray[np.int64]:
        """For each column, the most rows that are swept while one of its plays is held."""
        strides = rows.strides[:COLUMNS]
        return np.where(strides < self.number, _LEAD * self.span, strides)


def plan_strands(rows: Rows, workers: int, rows_a_step: int) -> Strands:
    """Enough strands to keep the workers busy, or one if there is too little to share."""
    choices = [int(stride) for stride in rows.strides[:COLUMNS] if stride <= _MOST_STRANDS]
    number = next((each for each in choices if each >= workers), choices[-1])
    if number * rows_a_step >= len(rows.payoff):
        number = 1
    return Strands(number, number * rows_a_step, min(workers, number))


def sweep(rows: Rows, strands: Strands, step: Step, report: Callable[[float], object]) -> None:
    """Take every strand through every span, each after those that it reads from."""
    count, number = len(rows.payoff), strands.number
    starts = range(0, count, strands.span)
    links = [
        (strand - int(rows.strides[column]), strand)
        for strand in range(number)
        for column in range(COLUMNS)
        if rows.exposed[column, strand]
    ]
    done = [0] * number

    def next_rows(strand: int) -> range:
        check_interrupt()
        report(sum(done) / (number * len(starts)))
        first = starts[done[strand]]
        return range(first + strand, min(first + strands.span, count), number)

    def ready() -> set[int]:
        starved = {reader for feeder, reader in links if done[reader] == done[feeder]}
        ahead = {feeder for feeder, reader in links if done[feeder] == done[reader] + _LEAD}
        return {each for each in range(number) if done[each] < len(starts)} - starved - ahead

    if number == 1:
        for done[0] in range(len(starts)):
            step(0, next_rows(0))
        return
    running: dict[Future[object], int] = {}
    with ThreadPoolExecutor(strands.workers) as pool:
        while free := ready():
            for strand in free.difference(running.values()):
                running[pool.submit(step, strand, next_rows(strand))] = strand
            for finished in wait(running, return_when=FIRST_COMPLETED).done:
                finished.result()
                done[running.pop(finished)] += 1
