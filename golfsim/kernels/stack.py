"""A stack on which vectors do not straddle cache lines."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from golfsim.kernels.vector import Typed


@intrinsic
def aligned_stack(typing: Any) -> Typed:
    """Align the frame of the kernel that calls this, for the vectors that registers cannot hold."""

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> None:
        slot = cgutils.alloca_once(builder, cgutils.int8_t)
        slot.align = 64
        # Empty assembly that is given the slot keeps it from being optimised away.
        builder.asm(ir.FunctionType(ir.VoidType(), [slot.type]), "", "r", [slot], side_effect=True)

    return types.none(), codegen
