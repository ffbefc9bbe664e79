import gc
import weakref

import numpy as np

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
