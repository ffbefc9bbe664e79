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
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import models, register_model
from numpy.typing import NDArray

from golfsim.compiler.numba_internals import cgutils, config, get_host_cpu_features
from golfsim.compiler.pipeline import Constant
from golfsim.compiler.primitives import Code, Integer, call_named, primitive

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
def _model(manager: Any, vector: Vector) -> Any:
    element = manager.lookup(vector.dtype).get_value_type()
    return models.PrimitiveModel(manager, vector, ir.VectorType(element, vector.lanes))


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


def gathered(builder: Any, scalars: Sequence[Any]) -> Any:
    """Emit a vector of some LLVM scalars."""
    vector = ir.Constant(ir.VectorType(scalars[0].type, len(scalars)), None)
    for place, scalar in enumerate(scalars):
        vector = builder.insert_element(vector, scalar, cgutils.int32_t(place))
    return vector


def _shared_type(*operands: Any) -> Vector | None:
    vectors = {operand for operand in operands if isinstance(operand, Vector)}
    usable = all(isinstance(each, Vector | types.Number | types.Boolean) for each in operands)
    return vectors.pop() if usable and len(vectors) == 1 else None


def _as_vectors(code: Code, vector: Any, *values: Any) -> list[Any]:
    """The last arguments of a primitive, with each scalar cast and put in every lane."""
    context, builder = code.context, code.builder
    return [
        value
        if isinstance(kind, Vector)
        else broadcast(builder, context.cast(builder, value, kind, vector.dtype), vector.lanes)
        for value, kind in zip(values, code.kinds[-len(values) :], strict=True)
    ]


def _by_kind(dtype: Any, floating: Any, signed: Any, unsigned: Any) -> Any:
    is_signed = getattr(dtype, "signed", False)
    return floating if isinstance(dtype, types.Float) else signed if is_signed else unsigned


def _define(name: str, *operations: Any) -> None:
    """Let some binary operations act on vectors. `name` is an instruction, or a comparison."""
    is_instruction = name[0].isalpha()
    gives_mask = not is_instruction and operations[0] not in (min, max)

    def result(*operands: Any) -> Vector | None:
        vector = _shared_type(*operands)
        return Vector(types.boolean, vector.lanes) if vector and gives_mask else vector

    @primitive(result, *operations)
    def apply(code: Code, left: Any, right: Any) -> Any:
        builder, vector = code.builder, next(x for x in code.kinds if isinstance(x, Vector))
        operands = _as_vectors(code, vector, left, right)
        if is_instruction:
            instruction = _by_kind(vector.dtype, f"f{name}", name.replace("lshr", "ashr"), name)
            return getattr(builder, instruction)(*operands)
        ways = builder.fcmp_ordered, builder.icmp_signed, builder.icmp_unsigned
        holds = _by_kind(vector.dtype, *ways)(name, *operands)
        return holds if gives_mask else builder.select(holds, *operands)


_define("add", operator.add, operator.iadd)
_define("sub", operator.sub, operator.isub)
_define("mul", operator.mul, operator.imul)
_define("and_", operator.and_, operator.iand)
_define("or_", operator.or_, operator.ior)
_define("xor", operator.xor, operator.ixor)
_define("shl", operator.lshift, operator.ilshift)
_define("lshr", operator.rshift, operator.irshift)
_define(">", max)
_define("<", min)
for _name, _sign in {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    _define(_sign, getattr(operator, _name))


@primitive(_shared_type, operator.invert)
def _invert(code: Code, vector: Any) -> Any:
    return code.builder.not_(vector)


@primitive(Vector)
def splat(code: Code, value: Any, lanes: Constant) -> Any:
    """`splat(np.int8(3), 32)`: a vector of the scalar's type, with it in every lane."""
    return broadcast(code.builder, value, lanes)


def address(code: Code, kind: Any, array: Any, index: Any, lanes: int) -> Any:
    """Emit a pointer to the vector at a flat index of an array, whose type is `kind`."""
    if kind.layout != "C":
        raise TypeError(f"Vectors need a C-contiguous array, which {kind} is not.")
    context, builder = code.context, code.builder
    array = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:  # numba's own checks do not see raw loads and stores.
        for end in (index, builder.add(index, index.type(lanes - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    pointer = context.get_value_type(Vector(kind.dtype, lanes)).as_pointer()
    return builder.bitcast(builder.gep(array.data, [index]), pointer)


@primitive(lambda array, index, lanes: Vector(array.dtype, lanes))
def load(code: Code, array: Any, index: Integer, lanes: Constant) -> Any:
    """`lanes` elements of a C-contiguous array, from a flat index."""
    return code.builder.load(address(code, code.kinds[0], array, index, lanes), align=1)


@primitive(lambda array, index, vector: types.none if array.dtype == vector.dtype else None)
def store(code: Code, array: Any, index: Integer, vector: Any) -> None:
    """Write a vector into a C-contiguous array of the same element type, at a flat index."""
    place = address(code, code.kinds[0], array, index, vector.type.count)
    code.builder.store(vector, place, align=1)


@primitive(types.none)
def prefetch(code: Code, array: Any, index: Integer) -> None:
    """Start to bring an element into the cache. An index outside the array does no harm."""
    context, builder = code.context, code.builder
    data = context.make_array(code.kinds[0])(context, builder, array).data
    place = builder.bitcast(builder.gep(data, [index]), cgutils.voidptr_t)
    writes, nearness, is_data = map(cgutils.int32_t, (0, 2, 1))
    call_named(builder, "llvm.prefetch.p0", place, writes, nearness, is_data, gives=ir.VoidType())


@primitive(lambda mask, *sides: _shared_type(*sides))
def select(code: Code, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """Lane by lane, `chosen if mask else otherwise`. One of the two may be a scalar."""
    return code.builder.select(mask, *_as_vectors(code, code.result, chosen, otherwise))


@primitive(lambda vector, dtype: Vector(dtype.instance_type, vector.lanes))
def convert(code: Code, vector: Any, dtype: Any) -> Any:
    """`convert(vector, np.int16)`: each lane cast as C would cast it."""
    builder, source, target = code.builder, code.kinds[0].dtype, code.result.dtype
    widens = getattr(source, "bitwidth", 1) < target.bitwidth
    if isinstance(target, types.Float):
        resize = builder.fpext if widens else builder.fptrunc
        cast = _by_kind(source, resize, builder.sitofp, builder.uitofp)
    else:
        resizes = (builder.sext, builder.zext) if widens else (builder.trunc, builder.trunc)
        cast = _by_kind(source, builder.fptosi if target.signed else builder.fptoui, *resizes)
    return cast(vector, code.context.get_value_type(code.result))


@primitive(lambda vector, place: Vector(types.int8, vector.lanes))
def byte_of(code: Code, vector: Any, place: Constant) -> Any:
    """One byte of each lane, counted from the lowest: a shift and a `convert`, in one step."""
    size, lanes = code.kinds[0].dtype.bitwidth // 8, code.result.lanes
    all_bytes = code.builder.bitcast(vector, ir.VectorType(cgutils.int8_t, size * lanes))
    return shuffled(code.builder, range(place, size * lanes, size), all_bytes)


@primitive(types.int64)
def mask_bits(code: Code, mask: Any) -> Any:
    """A vector of up to 64 booleans as an integer: bit i is lane i."""
    bits = code.builder.bitcast(mask, ir.IntType(mask.type.count))
    return code.builder.zext(bits, ir.IntType(64))


@primitive(lambda vector, index: vector.dtype)
def lane(code: Code, vector: Any, index: Integer) -> Any:
    """One element of a vector."""
    return code.builder.extract_element(vector, index)


TABLE_SIZE = 16
_BYTES = [Vector(types.uint8, lanes) for lanes in (TABLE_SIZE, 32, 64)]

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
            copies = shuffled(builder, [lane % TABLE_SIZE for lane in range(lanes)], table)
            return call_named(builder, name, copies, indexes)
    if lanes > TABLE_SIZE:
        halves = range(lanes // 2), range(lanes // 2, lanes)
        parts = [shuffled(builder, half, indexes) for half in halves]
        found = [emit_lookup(builder, features, table, part) for part in parts]
        return shuffled(builder, range(lanes), *found)
    places = (builder.extract_element(indexes, cgutils.int32_t(lane)) for lane in range(lanes))
    return gathered(builder, [builder.extract_element(table, place) for place in places])


@primitive(lambda table, indexes: indexes if table == _BYTES[0] and indexes in _BYTES else None)
def lookup(code: Code, table: Any, indexes: Any) -> Any:
    """`table[index]` in 16, 32 or 64 byte lanes, for a vector of 16 bytes and indexes 0 to 15."""
    return emit_lookup(code.builder, features_of(code.context), table, indexes)


@primitive(types.none)
def aligned_stack(code: Code) -> None:
    """Align the frame of the kernel that calls this, for the vectors that registers cannot hold."""
    slot = cgutils.alloca_once(code.builder, cgutils.int8_t)
    slot.align = 64
    # Empty assembly that is given the slot keeps it from being optimised away.
    code.builder.asm(ir.FunctionType(ir.VoidType(), [slot.type]), "", "r", [slot], side_effect=True)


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
