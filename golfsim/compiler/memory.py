"""For kernels whose time goes on memory: fetching ahead, and not counting references."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from golfsim.compiler.numba_internals import cgutils
from golfsim.compiler.vector import Typed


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
def borrowed(typing: Any, value: Any) -> Typed:
    """For a function that does make arrays: an argument whose own are no longer counted.

    The caller keeps them alive, so they must not be returned.
    """

    def uncounted(context: Any, builder: Any, kind: Any, held: Any) -> Any:
        if isinstance(kind, types.Array):
            array = context.make_array(kind)(context, builder, held)
            array.meminfo = cgutils.get_null_value(array.meminfo.type)
            return array._getvalue()
        for index, each in enumerate(kind if isinstance(kind, types.BaseTuple) else ()):
            field = uncounted(context, builder, each, builder.extract_value(held, index))
            held = builder.insert_value(held, field, index)
        return held

    return value(value), lambda context, builder, _, held: uncounted(context, builder, value, *held)
