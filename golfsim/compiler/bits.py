"""Small sets, as the bits of an integer: their members, and the lanes that they choose.

Bit i says that i is a member, or that lane i is chosen. So 0b1010 has the `members` 1 and 3, its
`as_mask` is true in those lanes, and from the lanes 5 6 7 8 ... `store_chosen` writes 6 8.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model

from golfsim.compiler.numba_internals import RefType, cgutils, iternext_impl
from golfsim.compiler.pipeline import Constant
from golfsim.compiler.primitives import Code, Integer, call_named, primitive
from golfsim.compiler.vector import Vector, address, features_of, shuffled

_LANES, _REGISTER_BITS, _COMPRESS = 64, 512, "avx512vbmi2"


def members(bits: int) -> list[int]:
    """`for index in members(0b1010)` visits 1 and 3. A kernel makes no list, and tests no bit."""
    return [index for index in range(bits.bit_length()) if bits >> index & 1]


@primitive(lambda bits: bits)
def count_bits(code: Code, bits: Any) -> Any:
    """The size of the subset that an integer stands for."""
    return code.builder.ctpop(bits)


@primitive(Vector(types.boolean, _LANES))
def as_mask(code: Code, bits: Integer) -> Any:
    """The reverse of `mask_bits`: lane i is bit i."""
    return code.builder.bitcast(bits, ir.VectorType(ir.IntType(1), _LANES))


@primitive(types.boolean)
def can_compress(code: Code) -> Any:
    """Whether this processor has `store_chosen`. The other branch costs nothing."""
    return code.context.get_constant(types.boolean, _COMPRESS in features_of(code.context))


@primitive(types.none)
def store_chosen(code: Code, array: Any, index: Integer, vector: Any, bits: Integer) -> None:
    """Write the chosen lanes side by side from an index. The array needs room for all 64."""
    builder, width = code.builder, code.kinds[2].dtype.bitwidth
    if _COMPRESS not in features_of(code.context):
        code.context.call_conv.return_user_exc(builder, NotImplementedError)
        builder.position_at_end(builder.append_basic_block())
        return
    lanes = _REGISTER_BITS // width
    compress = f"llvm.x86.avx512.mask.compress.v{lanes}i{width}"
    for first in range(0, _LANES, lanes):
        part = shuffled(builder, range(first, first + lanes), vector)
        chosen = builder.and_(builder.lshr(bits, bits.type(first)), bits.type(2**lanes - 1))
        mask = builder.trunc(chosen, ir.IntType(lanes))
        mask = builder.bitcast(mask, ir.VectorType(ir.IntType(1), lanes))
        target = address(code, code.kinds[0], array, index, lanes)
        builder.store(call_named(builder, compress, part, part, mask), target, align=1)
        index = builder.add(index, builder.ctpop(chosen))


@primitive(lambda vector, bit: vector)
def from_lane_without(code: Code, vector: Any, bit: Constant) -> Any:
    """Each lane whose number has `bit` set takes the lane without it. The others take zero."""
    lanes = vector.type.count
    picks = [lane - bit if lane & bit else lanes + lane for lane in range(lanes)]
    return shuffled(code.builder, picks, vector, ir.Constant(vector.type, None))


# How numba loops over `members`.


class _Members(types.SimpleIteratorType):
    def __init__(self) -> None:
        super().__init__("Members", types.int64)


@register_model(_Members)
def _model(manager: Any, iterator: _Members) -> Any:
    """A pointer to the bits that are left."""
    return models.PrimitiveModel(manager, iterator, ir.IntType(64).as_pointer())


@primitive(_Members(), members)
def _start_members(code: Code, bits: Integer) -> Any:
    return cgutils.alloca_once_value(code.builder, bits)


@lower_builtin("iternext", _Members)
@iternext_impl(RefType.UNTRACKED)
def _next_member(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    bits = builder.load(values[0])
    result.set_valid(cgutils.is_not_null(builder, bits))
    result.yield_(builder.cttz(bits, cgutils.false_bit))
    builder.store(builder.and_(bits, builder.sub(bits, bits.type(1))), values[0])
