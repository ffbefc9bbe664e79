import gc
import time
import weakref
from itertools import count, islice

import numpy as np
import pytest

from golfsim.common.threads import Pool


def test_an_answer_is_freed_as_soon_as_it_is_dropped():
    """Rows are large and few, so the garbage collector would come for them late."""
    gc.disable()
    try:
        with Pool(1) as pool:
            answer = weakref.ref(pool.submit(np.zeros, 10).result())
        assert answer() is None
    finally:
        gc.enable()


def test_endless_jobs_are_answered_in_order_and_only_a_few_are_taken_ahead():
    def square(number):
        time.sleep(0.003 * (number % 3 == 0))
        return number**2

    jobs = count()
    with Pool(2) as pool:
        assert list(islice(pool.in_order(square, jobs), 30)) == [n**2 for n in range(30)]
    assert next(jobs) <= 30 + 4 * 2


def test_all_that_comes_before_a_failure_is_answered():
    answers = []
    with Pool(3) as pool, pytest.raises(ZeroDivisionError):
        answers += pool.in_order(lambda number: 12 // (3 - number), range(9))
    assert answers == [4, 6, 12]
