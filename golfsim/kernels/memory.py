"""For kernels whose time goes on memory: fetching ahead, and not counting references."""

from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from golfsim.kernels.cache import enable_cache
from golfsim.kernels.jit import Function
from golfsim.kernels.vector import Typed


def borrowing_kernel(function: Function) -> Function:
    """A `kernel` that makes no array of its own, and so need count no references.

    Otherwise a helper that is handed a tuple of arrays may count each of them on every call.
    """
    dispatcher = numba.njit(nogil=True, _nrt=False)(function)
    enable_cache(dispatcher)
    return dispatcher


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
