"""Table look-up in every lane of a vector at once."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from golfsim.kernels.processor import features_of
from golfsim.kernels.vector import Typed, Vector, shuffled

TABLE_SIZE = 16

# Each does it in one instruction, which LLVM does not find by itself.
_INSTRUCTIONS = (
    ("avx512bw", 64, "llvm.x86.avx512.pshuf.b.512"),
    ("avx2", 32, "llvm.x86.avx2.pshuf.b"),
    ("ssse3", 16, "llvm.x86.ssse3.pshuf.b.128"),
    ("aarch64", 16, "llvm.aarch64.neon.tbl1.v16i8"),
)


def emit_lookup(builder: Any, features: set[str], table: Any, indexes: Any) -> Any:
    """Emit `lookup` for a processor with some features."""
    lanes = indexes.type.count
    for feature, width, name in _INSTRUCTIONS:
        if feature in features and width == lanes:
            shape = ir.FunctionType(indexes.type, [indexes.type] * 2)
            function = cgutils.get_or_insert_function(builder.module, shape, name)
            copies = shuffled(builder, [lane % TABLE_SIZE for lane in range(lanes)], table)
            return builder.call(function, [copies, indexes])
    if lanes > TABLE_SIZE:
        halves = range(lanes // 2), range(lanes // 2, lanes)
        parts = [shuffled(builder, half, indexes) for half in halves]
        found = [emit_lookup(builder, features, table, part) for part in parts]
        return shuffled(builder, range(lanes), *found)
    for lane in map(cgutils.int32_t, range(lanes)):
        entry = builder.extract_element(table, builder.extract_element(indexes, lane))
        indexes = builder.insert_element(indexes, entry, lane)
    return indexes


@intrinsic
def lookup(typing: Any, table: Any, indexes: Any) -> Typed:
    """`table[index]` in 16, 32 or 64 byte lanes, for a vector of 16 bytes and indexes 0 to 15."""
    shapes = [Vector(types.uint8, lanes) for lanes in (TABLE_SIZE, 32, 64)]
    if table != shapes[0] or indexes not in shapes:
        return None

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit_lookup(builder, features_of(context), *values)

    return indexes(table, indexes), codegen
