"""A numba type for SIMD registers, backed by LLVM's vectors, which lower to any CPU.

    v = load(array, 0, 4)       250  1  7  9      if the array's type is uint8
    v + 10                        4 11 17 19      a scalar is cast to it, and arithmetic wraps
    select(v > 7, v, 0)         250  0  0  9
    mask_bits(v > 7)            0b1001            bit i is lane i

numba widens scalars to 64 bits, which defeats the auto-vectoriser, so a `Vector` keeps its element
type. Use a comparison at once: without AVX-512, if it is kept across a branch or a loop, it is
taken apart lane by lane. These functions work only inside compiled code.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

from golfsim.compiler.numba_internals import cgutils, config, get_host_cpu_features
from golfsim.compiler.pipeline import emits

Typed = tuple[Any, Callable[..., Any]] | None

_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 64 if "+avx512bw" in _FEATURES.split(",") else 32
"""Games side by side: a byte each of one AVX-512 or AVX2 register, or of two smaller ones.

Code for either width runs on any processor, with the same answers.
"""


class Vector(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def features_of(context: Any) -> set[str]:
    """What the code that numba is emitting may use: "avx2", for one, or "aarch64"."""
    triple, _, features = context.codegen().magic_tuple()
    architecture = triple.partition("-")[0].replace("arm64", "aarch64")
    return {architecture} | {each[1:] for each in features.split(",") if each.startswith("+")}


def shuffled(builder: Any, lanes: Sequence[int], first: Any, second: Any = None) -> Any:
    """Emit a vector of some lanes of one LLVM vector, or of two laid end to end."""
    order = ir.Constant(ir.VectorType(cgutils.int32_t, len(lanes)), list(lanes))
    return builder.shuffle_vector(first, first if second is None else second, order)


def broadcast(builder: Any, scalar: Any, lanes: int) -> Any:
    """Emit a vector with an LLVM scalar in every lane."""
    empty = ir.Constant(ir.VectorType(scalar.type, lanes), ir.Undefined)
    first = builder.insert_element(empty, scalar, cgutils.int32_t(0))
    zeros = ir.Constant(ir.VectorType(cgutils.int32_t, lanes), None)
    return builder.shuffle_vector(first, empty, zeros)


def _as_vector(context: Any, builder: Any, value: Any, source: Any, target: Vector) -> Any:
    if isinstance(source, Vector):
        return value
    return broadcast(builder, context.cast(builder, value, source, target.dtype), target.lanes)


def _shared_type(*operands: Any) -> Vector | None:
    vectors = {operand for operand in operands if isinstance(operand, Vector)}
    usable = all(isinstance(each, Vector | types.Number | types.Boolean) for each in operands)
    return vectors.pop() if usable and len(vectors) == 1 else None


def _is_float(dtype: Any) -> bool:
    return isinstance(dtype, types.Float)


def _is_signed(dtype: Any) -> bool:
    return getattr(dtype, "signed", False)


def _define(operations: tuple[Any, ...], emit: Callable[..., Any], compares: bool = False) -> None:
    """Overload binary operations with `emit(builder, dtype, left, right)`."""

    @emits(*operations)
    def apply(typing: Any, left: Any, right: Any) -> Typed:
        vector = _shared_type(left, right)
        if vector is None:
            return None

        def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pairs = zip(values, signature.args, strict=True)
            operands = [_as_vector(context, builder, *pair, vector) for pair in pairs]
            return emit(builder, vector.dtype, *operands)

        result = Vector(types.boolean, vector.lanes) if compares else vector
        return result(left, right), codegen


def _instruction(unsigned: str, signed: str = "", floating: str = "") -> Callable[..., Any]:
    def emit(builder: Any, dtype: Any, left: Any, right: Any) -> Any:
        name = floating if _is_float(dtype) else signed if _is_signed(dtype) else unsigned
        return getattr(builder, name or unsigned)(left, right)

    return emit


def _comparison(symbol: str) -> Callable[..., Any]:
    def emit(builder: Any, dtype: Any, left: Any, right: Any) -> Any:
        if _is_float(dtype):
            return builder.fcmp_ordered(symbol, left, right)
        compare = builder.icmp_signed if _is_signed(dtype) else builder.icmp_unsigned
        return compare(symbol, left, right)

    return emit


def _extreme(symbol: str) -> Callable[..., Any]:
    def emit(builder: Any, dtype: Any, left: Any, right: Any) -> Any:
        return builder.select(_comparison(symbol)(builder, dtype, left, right), left, right)

    return emit


_define((operator.add, operator.iadd), _instruction("add", floating="fadd"))
_define((operator.sub, operator.isub), _instruction("sub", floating="fsub"))
_define((operator.mul, operator.imul), _instruction("mul", floating="fmul"))
_define((operator.and_, operator.iand), _instruction("and_"))
_define((operator.or_, operator.ior), _instruction("or_"))
_define((operator.xor, operator.ixor), _instruction("xor"))
_define((operator.lshift, operator.ilshift), _instruction("shl"))
_define((operator.rshift, operator.irshift), _instruction("lshr", signed="ashr"))
_define((max,), _extreme(">"))
_define((min,), _extreme("<"))
for _name, _symbol in zip(
    ("eq", "ne", "lt", "le", "gt", "ge"), ("==", "!=", "<", "<=", ">", ">="), strict=True
):
    _define((getattr(operator, _name),), _comparison(_symbol), compares=True)


@emits(operator.invert)
def _invert(typing: Any, vector: Any) -> Typed:
    if not isinstance(vector, Vector):
        return None
    return vector(vector), lambda context, builder, signature, values: builder.not_(values[0])


@intrinsic(prefer_literal=True)
def splat(typing: Any, value: Any, lanes: Any) -> Typed:
    """`splat(np.int8(3), 32)`: a vector of the scalar's type, with it in every lane."""
    if not isinstance(lanes, types.IntegerLiteral):
        return None
    vector = Vector(types.unliteral(value), lanes.literal_value)

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_vector(context, builder, values[0], value, vector)

    return vector(value, lanes), codegen


def address(context: Any, builder: Any, array_type: Any, values: Any, lanes: int) -> Any:
    """Emit a pointer to the vector at `values`, which are an array and a flat index."""
    vector = Vector(array_type.dtype, lanes)
    array, index = context.make_array(array_type)(context, builder, values[0]), values[1]
    if context.enable_boundscheck:  # numba's own checks do not see raw loads and stores.
        for end in (index, builder.add(index, index.type(vector.lanes - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    pointer = builder.gep(array.data, [index])
    return builder.bitcast(pointer, context.get_value_type(vector).as_pointer())


@intrinsic(prefer_literal=True)
def load(typing: Any, array: Any, index: Any, lanes: Any) -> Typed:
    """`lanes` elements of a C-contiguous array, from a flat index."""
    if not isinstance(lanes, types.IntegerLiteral) or array.layout != "C":
        return None
    vector = Vector(array.dtype, lanes.literal_value)

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(address(context, builder, array, values, vector.lanes), align=1)

    return vector(array, types.intp, lanes), codegen


@intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Typed:
    """Write a vector into a C-contiguous array of the same element type, at a flat index."""
    if array.layout != "C" or array.dtype != vector.dtype:
        return None

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], address(context, builder, array, values, vector.lanes), align=1)

    return types.none(array, types.intp, vector), codegen


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Typed:
    """Start to bring an element into the cache. An index outside the array does no harm."""

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        place = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        shape = ir.FunctionType(ir.VoidType(), [place.type, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        for_writing, nearness, is_data = map(cgutils.int32_t, (0, 2, 1))
        builder.call(hint, [place, for_writing, nearness, is_data])

    return types.none(array, types.intp), codegen


@intrinsic
def select(typing: Any, mask: Any, chosen: Any, otherwise: Any) -> Typed:
    """Lane by lane, `chosen if mask else otherwise`. One of the two may be a scalar."""
    vector = _shared_type(chosen, otherwise)
    if vector is None:
        return None

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values[1:], signature.args[1:], strict=True)
        sides = [_as_vector(context, builder, *pair, vector) for pair in pairs]
        return builder.select(values[0], *sides)

    return vector(mask, chosen, otherwise), codegen


@intrinsic
def convert(typing: Any, vector: Any, dtype: Any) -> Typed:
    """`convert(vector, np.int16)`: each lane cast as C would cast it."""
    source, target = vector.dtype, dtype.instance_type
    result = Vector(target, vector.lanes)

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        widens = getattr(source, "bitwidth", 1) < target.bitwidth
        if _is_float(source) and _is_float(target):
            cast = builder.fpext if widens else builder.fptrunc
        elif _is_float(source):
            cast = builder.fptosi if _is_signed(target) else builder.fptoui
        elif _is_float(target):
            cast = builder.sitofp if _is_signed(source) else builder.uitofp
        elif widens:
            cast = builder.sext if _is_signed(source) else builder.zext
        else:
            cast = builder.trunc
        return cast(values[0], context.get_value_type(result))

    return result(vector, dtype), codegen


@intrinsic(prefer_literal=True)
def byte_of(typing: Any, vector: Any, place: Any) -> Typed:
    """One byte of each lane, counted from the lowest: a shift and a `convert`, in one step."""
    if not isinstance(place, types.IntegerLiteral):
        return None
    size = vector.dtype.bitwidth // 8

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        all_bytes = builder.bitcast(values[0], ir.VectorType(cgutils.int8_t, size * vector.lanes))
        return shuffled(builder, range(place.literal_value, size * vector.lanes, size), all_bytes)

    return Vector(types.int8, vector.lanes)(vector, place), codegen


@intrinsic
def mask_bits(typing: Any, mask: Any) -> Typed:
    """A vector of up to 64 booleans as an integer: bit i is lane i."""

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(mask.lanes)), ir.IntType(64))

    return types.int64(mask), codegen


@intrinsic
def lane(typing: Any, vector: Any, index: Any) -> Typed:
    """One element of a vector."""

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_element(*values)

    return vector.dtype(vector, types.intp), codegen


TABLE_SIZE = 16

# Each looks up every lane in one instruction, which LLVM does not find by itself.
_LOOKUPS = (
    ("avx512bw", 64, "llvm.x86.avx512.pshuf.b.512"),
    ("avx2", 32, "llvm.x86.avx2.pshuf.b"),
    ("ssse3", 16, "llvm.x86.ssse3.pshuf.b.128"),
    ("aarch64", 16, "llvm.aarch64.neon.tbl1.v16i8"),
)


def emit_lookup(builder: Any, features: set[str], table: Any, indexes: Any) -> Any:
    """Emit `lookup` for a processor with some features."""
    lanes = indexes.type.count
    for feature, width, name in _LOOKUPS:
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


@intrinsic
def aligned_stack(typing: Any) -> Typed:
    """Align the frame of the kernel that calls this, for the vectors that registers cannot hold."""

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> None:
        slot = cgutils.alloca_once(builder, cgutils.int8_t)
        slot.align = 64
        # Empty assembly that is given the slot keeps it from being optimised away.
        builder.asm(ir.FunctionType(ir.VoidType(), [slot.type]), "", "r", [slot], side_effect=True)

    return types.none(), codegen


def aligned_array(
    size: int, dtype: Any, fill: NDArray[Any] | Literal[0] | None = 0
) -> NDArray[Any]:
    """A flat array that starts on a cache line, so that no vector straddles two.

    It holds zeros, or a copy of the array `fill`. With `None`, no time goes on clearing it.
    """
    padded = (np.empty if fill is None else np.zeros)(size + 64, dtype)
    array = padded[-padded.ctypes.data % 64 // padded.itemsize :][:size]
    if isinstance(fill, np.ndarray):
        array[:] = fill.ravel()
    return array
