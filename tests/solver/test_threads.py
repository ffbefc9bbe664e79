import threading

import numpy as np
import pytest

from golfsim.game.deals.decks import deal
from golfsim.game.rules import Variant
from golfsim.solver.golf_odds.states import number_rows, plan_threads, sweep

ROWS = number_rows(deal(1, deck="pysol"), Variant(), np.zeros(36, np.uint8))


@pytest.mark.parametrize("workers", [2, 8])
def test_steps_overlap_and_each_row_follows_those_that_it_reads(workers):
    threads, swept = plan_threads(ROWS, workers, 1000), np.zeros(len(ROWS.payoff), int)
    # Once the first span of thread 0 is done, these two wait for nothing but each other.
    together, meeting = (1, threads.span), threading.Barrier(2, timeout=60)

    def step(thread, span):
        if span.start in together:
            meeting.wait()
        for row in span:
            swept[row] += 1
        rows = np.array(span)
        for column, stride in enumerate(ROWS.strides[:-1]):
            assert swept[rows[ROWS.exposed[column, rows] > 0] - stride].all()

    sweep(ROWS, threads, step, lambda share: None)
    assert (swept == 1).all()
