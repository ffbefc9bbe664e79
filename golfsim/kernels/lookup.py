"""Table look-up in every lane of a vector at once."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from golfsim.kernels.vector import Typed, Vector

TABLE_SIZE = 16


@intrinsic
def lookup(typing: Any, table: Any, indexes: Any) -> Typed:
    """`table[index]` in each of 32 byte lanes, for a vector of 16 bytes and indexes 0 to 15."""
    if table != Vector(types.uint8, TABLE_SIZE) or indexes != Vector(types.uint8, 32):
        return None

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        entries, places = values
        _, _, features = context.codegen().magic_tuple()
        if "+avx2" in features.split(","):  # One instruction, which LLVM does not find by itself.
            twice = ir.Constant(ir.VectorType(cgutils.int32_t, 32), [*range(TABLE_SIZE)] * 2)
            shape = ir.FunctionType(places.type, [places.type] * 2)
            shuffle = cgutils.get_or_insert_function(builder.module, shape, "llvm.x86.avx2.pshuf.b")
            return builder.call(shuffle, [builder.shuffle_vector(entries, entries, twice), places])
        found = places
        for lane in map(cgutils.int32_t, range(indexes.lanes)):
            entry = builder.extract_element(entries, builder.extract_element(places, lane))
            found = builder.insert_element(found, entry, lane)
        return found

    return indexes(table, indexes), codegen
