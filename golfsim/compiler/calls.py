"""Calls that numba cannot cache: to Python, to the kernel itself, and to a kernel by its address.

A kernel that is called by its address takes fixed types, so any other value is handed to it as
plain words, down a column of a table: `write_column` puts (1, (2, 3)) in rows 0 to 2.
"""

from collections.abc import Iterator
from inspect import unwrap
from itertools import count
from typing import Any, get_type_hints

import numpy as np
from numba import typeof, types
from numba.extending import overload
from numpy.typing import NDArray

from golfsim.compiler.jit import Function
from golfsim.compiler.numba_internals import cgutils
from golfsim.compiler.primitives import Code, Integer, primitive


def in_python(function: Function) -> Function:
    """Let kernels call a function of one argument that gives a number. It holds the GIL."""
    number = typeof(get_type_hints(unwrap(function))["return"]())

    @primitive(number)
    def call(code: Code, argument: Any) -> Any:
        context, builder = code.context, code.builder
        python = context.get_python_api(builder)
        gil = python.gil_ensure()
        callee = python.unserialize(python.serialize_object(function))
        given = python.from_native_value(code.kinds[0], argument)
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

    overload(function, strict=False)(lambda argument: lambda argument: call(argument))
    return function


def _call(code: Code, callee: Any, arguments: Any) -> Any:
    """Emit a call to a kernel with a primitive's last argument, a tuple. Errors are passed on."""
    convention, builder = code.context.call_conv, code.builder
    kinds, given = code.kinds[-1].types, cgutils.unpack_tuple(builder, arguments)
    status, value = convention.call_function(builder, callee, code.result, kinds, given)
    with builder.if_then(status.is_error, likely=False):
        convention.return_status_propagate(builder, status)
    return value


@primitive(types.float64)
def recurse(code: Code, arguments: Any) -> Any:
    """Call the kernel that this stands in, with a tuple of its arguments. It must give a float."""
    return _call(code, code.builder.function, arguments)


def address_of(kernel: Any, arguments: tuple[Any, ...]) -> int:
    """Compile a kernel that returns nothing, for these types. Keep it while this is in use."""
    kernel.compile(arguments)
    compiled = kernel.overloads[arguments]
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


@primitive(types.none)
def call_at(code: Code, address: Integer, arguments: Any) -> None:
    """Call the kernel at an address with a tuple of arguments, of just the types that it takes."""
    kind = code.context.call_conv.get_function_type(types.none, code.kinds[1].types)
    _call(code, code.builder.inttoptr(address, kind.as_pointer()), arguments)


def leaves(value: Any) -> Iterator[Any]:
    """All that is in some nested tuples, in order."""
    if isinstance(value, tuple):
        for each in value:
            yield from leaves(each)
    else:
        yield value


def column_of(numbers: tuple[Any, ...]) -> NDArray[np.int64]:
    """Nested tuples of values, as `write_column` would write them."""
    plain = (getattr(each, "_address", each) for each in leaves(numbers))
    words = [np.float64(x).view(np.int64) if type(x) is float else x for x in plain]
    return np.array(words, np.int64).reshape(-1, 1)


def _places(code: Code, table: Any, column: Any) -> Iterator[Any]:
    context, builder, kind = code.context, code.builder, code.kinds[0]
    array = context.make_array(kind)(context, builder, table)
    for row in map(cgutils.intp_t, count()):
        yield cgutils.get_item_pointer(context, builder, kind, array, [row, column])


@primitive(types.none)
def write_column(code: Code, table: Any, column: Integer, value: Any) -> None:
    """Write nested tuples of 64-bit values down a column of a table, which must be tall enough."""
    builder, places = code.builder, _places(code, table, column)

    def write(kind: Any, held: Any) -> None:
        if isinstance(kind, types.BaseTuple):
            for pair in zip(kind, cgutils.unpack_tuple(builder, held), strict=True):
                write(*pair)
        else:
            builder.store(held, builder.bitcast(next(places), held.type.as_pointer()))

    write(code.kinds[2], value)


def column_reader(whole: Any) -> Any:
    """A function for kernels, from a table and a column to the value there, of a numba type."""

    @primitive(whole)
    def read_column(code: Code, table: Any, column: Integer) -> Any:
        context, builder, places = code.context, code.builder, _places(code, table, column)

        def read(kind: Any) -> Any:
            if isinstance(kind, types.BaseTuple):
                return context.make_tuple(builder, kind, list(map(read, kind)))
            if kind == types.boolean:
                return cgutils.is_true(builder, builder.load(next(places)))
            pointer = context.get_value_type(kind).as_pointer()
            return builder.load(builder.bitcast(next(places), pointer))

        return read(whole)

    return read_column
