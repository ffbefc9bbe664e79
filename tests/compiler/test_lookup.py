import numba
import numpy as np
import pytest
from numba.extending import intrinsic

from golfsim.compiler.vector import TABLE_SIZE, emit_lookup, features_of, load, lookup, store


def limited_to(allowed):
    @intrinsic
    def limited(typing, table, indexes):
        def codegen(context, builder, signature, values):
            return emit_lookup(builder, features_of(context) & set(allowed), *values)

        return indexes(table, indexes), codegen

    return limited


@pytest.mark.parametrize("lanes", [16, 32, 64])
@pytest.mark.parametrize("allowed", [None, ("avx2", "ssse3"), ("ssse3",), ()], ids=str)
def test_lookup_indexes_the_table_in_every_lane(lanes, allowed):
    find = lookup if allowed is None else limited_to(allowed)

    @numba.njit
    def look_up(table, indexes, found):
        store(found, 0, find(load(table, 0, TABLE_SIZE), load(indexes, 0, lanes)))

    generator, found = np.random.default_rng(0), np.zeros(lanes, np.uint8)
    for _ in range(50):
        table = generator.integers(0, 256, TABLE_SIZE, np.uint8)
        indexes = generator.integers(0, TABLE_SIZE, lanes, np.uint8)
        look_up(table, indexes, found)
        assert found.tolist() == table[indexes].tolist()
