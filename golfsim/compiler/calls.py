"""Calls that numba cannot cache, out of a kernel and to itself."""

from inspect import unwrap
from typing import Any, get_type_hints

from numba import typeof, types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from golfsim.compiler.jit import Function
from golfsim.compiler.vector import Typed


def in_python(function: Function) -> Function:
    """Let kernels call a function of one argument that gives a number. It holds the GIL."""
    number = typeof(get_type_hints(unwrap(function))["return"]())

    @intrinsic
    def call(typing: Any, argument: Any) -> Typed:
        def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            python = context.get_python_api(builder)
            gil = python.gil_ensure()
            callee = python.unserialize(python.serialize_object(function))
            given = python.from_native_value(argument, values[0])
            answer = python.call_function_objargs(callee, [given])
            python.decref(callee)
            python.decref(given)
            with builder.if_then(cgutils.is_null(builder, answer), likely=False):
                python.gil_release(gil)
                context.call_conv.return_exc(builder)
            value = python.to_native_value(number, answer).value
            python.decref(answer)
            python.gil_release(gil)
            return value

        return number(argument), codegen

    overload(function, strict=False)(lambda argument: lambda argument: call(argument))
    return function


@intrinsic
def recurse(typing: Any, arguments: Any) -> Typed:
    """Call the kernel that this stands in, with a tuple of its arguments. It must give a float."""

    arguments = types.unliteral(arguments)

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        given = cgutils.unpack_tuple(builder, values[0])
        status, value = context.call_conv.call_function(
            builder, builder.function, types.float64, arguments.types, given
        )
        with builder.if_then(status.is_error, likely=False):
            context.call_conv.return_status_propagate(builder, status)
        return value

    return types.float64(arguments), codegen
