"""Choosing among 64 lanes by the bits of an integer."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from golfsim.compiler.vector import Typed, Vector, address, features_of, shuffled

_LANES, _REGISTER_BITS, _COMPRESS = 64, 512, "avx512vbmi2"


@intrinsic
def as_mask(typing: Any, bits: Any) -> Typed:
    """The reverse of `mask_bits`: lane i is bit i."""

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], ir.VectorType(ir.IntType(1), _LANES))

    return Vector(types.boolean, _LANES)(types.int64), codegen


@intrinsic
def can_compress(typing: Any) -> Typed:
    """Whether this processor has `store_chosen`. The other branch costs nothing."""

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.get_constant(types.boolean, _COMPRESS in features_of(context))

    return types.boolean(), codegen


@intrinsic
def store_chosen(typing: Any, array: Any, index: Any, vector: Any, bits: Any) -> Typed:
    """Write the chosen lanes side by side from an index. The array needs room for all 64."""
    lanes = _REGISTER_BITS // vector.dtype.bitwidth

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> None:
        if _COMPRESS not in features_of(context):
            context.call_conv.return_user_exc(builder, NotImplementedError)
            builder.position_at_end(builder.append_basic_block())
            return
        place, name = values[1], f"llvm.x86.avx512.mask.compress.v{lanes}i{vector.dtype.bitwidth}"
        for first in range(0, _LANES, lanes):
            part = shuffled(builder, range(first, first + lanes), values[2])
            chosen = builder.lshr(values[3], place.type(first))
            chosen = builder.and_(chosen, place.type(2**lanes - 1))
            mask = builder.trunc(chosen, ir.IntType(lanes))
            mask = builder.bitcast(mask, ir.VectorType(ir.IntType(1), lanes))
            shape = ir.FunctionType(part.type, [part.type, part.type, mask.type])
            compress = cgutils.get_or_insert_function(builder.module, shape, name)
            target = address(context, builder, array, (values[0], place), lanes)
            builder.store(builder.call(compress, [part, part, mask]), target, align=1)
            place = builder.add(place, builder.ctpop(chosen))

    return types.none(array, types.intp, vector, types.int64), codegen
