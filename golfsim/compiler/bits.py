"""Small sets, as the bits of an integer: their members, and the lanes that they choose.

Bit i says that i is a member, or that lane i is chosen. So 0b1010 has the `members` 1 and 3, its
`as_mask` is true in those lanes, and from the lanes 5 6 7 8 ... `store_chosen` writes 6 8.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from golfsim.compiler.numba_internals import RefType, cgutils, iternext_impl
from golfsim.compiler.vector import Typed, Vector, address, features_of, shuffled

_LANES, _REGISTER_BITS, _COMPRESS = 64, 512, "avx512vbmi2"


def members(bits: int) -> list[int]:
    """`for index in members(0b1010)` visits 1 and 3. A kernel makes no list, and tests no bit."""
    return [index for index in range(bits.bit_length()) if bits >> index & 1]


@intrinsic
def count_bits(typing: Any, bits: Any) -> Typed:
    """The size of the subset that an integer stands for."""

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ctpop(values[0])

    return bits(bits), codegen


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


@intrinsic(prefer_literal=True)
def from_lane_without(typing: Any, vector: Any, bit: Any) -> Typed:
    """Each lane whose number has `bit` set takes the lane without it. The others take zero."""
    if not isinstance(bit, types.IntegerLiteral):
        return None
    lanes, step = vector.lanes, bit.literal_value
    picks = [lane - step if lane & step else lanes + lane for lane in range(lanes)]

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        order = ir.Constant(ir.VectorType(cgutils.int32_t, lanes), picks)
        return builder.shuffle_vector(values[0], ir.Constant(values[0].type, None), order)

    return vector(vector, bit), codegen


# How numba loops over `members`.


class _Members(types.SimpleIteratorType):
    def __init__(self) -> None:
        super().__init__("Members", types.int64)


@register_model(_Members)
class _MembersModel(models.PrimitiveModel):
    """A pointer to the bits that are left."""

    def __init__(self, manager: Any, iterator: _Members) -> None:
        super().__init__(manager, iterator, ir.IntType(64).as_pointer())


@type_callable(members)
def _type_members(typing: Any) -> Any:
    return lambda bits: _Members()(types.int64) if isinstance(bits, types.Integer) else None


@lower_builtin(members, types.int64)
def _start_members(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return cgutils.alloca_once_value(builder, values[0])


@lower_builtin("iternext", _Members)
@iternext_impl(RefType.UNTRACKED)
def _next_member(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    bits = builder.load(values[0])
    result.set_valid(cgutils.is_not_null(builder, bits))
    result.yield_(builder.cttz(bits, cgutils.false_bit))
    builder.store(builder.and_(bits, builder.sub(bits, bits.type(1))), values[0])
