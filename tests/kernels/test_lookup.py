import os
import subprocess
import sys

import numba
import numpy as np

from golfsim.kernels.lookup import TABLE_SIZE, lookup
from golfsim.kernels.vector import load, store


@numba.njit
def look_up(table, indexes, found):
    store(found, 0, lookup(load(table, 0, TABLE_SIZE), load(indexes, 0, 32)))


def test_lookup_indexes_the_table_in_every_lane():
    generator, found = np.random.default_rng(0), np.zeros(32, np.uint8)
    for _ in range(50):
        table = generator.integers(0, 256, TABLE_SIZE, np.uint8)
        indexes = generator.integers(0, TABLE_SIZE, 32, np.uint8)
        look_up(table, indexes, found)
        assert found.tolist() == table[indexes].tolist()


def test_lookup_works_without_avx2():
    settings = os.environ | {"NUMBA_CPU_NAME": "generic"}
    assert subprocess.run([sys.executable, __file__], env=settings).returncode == 0


if __name__ == "__main__":
    test_lookup_indexes_the_table_in_every_lane()
