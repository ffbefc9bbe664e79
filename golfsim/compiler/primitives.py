"""Functions for kernels that are written as LLVM's instructions, where Python has no words."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from golfsim.compiler.numba_internals import cgutils, infer_global, make_intrinsic_template
from golfsim.compiler.pipeline import Constant

Integer = Annotated[Any, "cast to 64 bits"]


class Code(NamedTuple):
    """Where a primitive writes, and numba's types for its arguments and its result."""

    context: Any
    builder: Any
    kinds: tuple[Any, ...]
    result: Any


def primitive(result: Any, *stands_for: Any) -> Callable[[Callable[..., Any]], Any]:
    """Decorate a function of a `Code` and LLVM's values. Kernels call it without the `Code`.

    `result` is a numba type, or a function from the arguments' types to one, or to None if they do
    not suit. Both functions are given a `Constant` argument as a plain number. A primitive that
    `stands_for` some operators or plain functions is what kernels mean by those.
    """

    def define(emit: Callable[..., Any]) -> Any:
        notes = [each.annotation for each in inspect.signature(emit).parameters.values()][1:]
        constants = [index for index, note in enumerate(notes) if note is Constant]

        @functools.wraps(emit)
        def definition(typing: Any, *given: Any) -> Any:
            known = {index: getattr(given[index], "literal_value", None) for index in constants}
            if len(given) != len(notes) or None in known.values():
                return None
            kinds = tuple(map(_taken_as, notes, given))

            def with_constants(arguments: Any) -> list[Any]:
                return [known.get(index, each) for index, each in enumerate(arguments)]

            def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
                return emit(Code(context, builder, kinds, gives), *with_constants(values))

            gives = result if isinstance(result, types.Type) else result(*with_constants(kinds))
            return None if gives is None else (gives(*kinds), codegen)

        # An overload that called an intrinsic would be one more function to compile, for each type.
        for function in stands_for:
            template = make_intrinsic_template(function, definition, function.__name__)
            infer_global(function, types.Function(template))
        return None if stands_for else intrinsic(prefer_literal=bool(constants))(definition)

    return define


def _taken_as(note: Any, kind: Any) -> Any:
    return kind if note is Constant else types.int64 if note is Integer else types.unliteral(kind)


def call_named(builder: Any, name: str, *arguments: Any, gives: Any = None) -> Any:
    """Emit a call to LLVM or the C library. By default it gives the type of its first argument."""
    shape = ir.FunctionType(gives or arguments[0].type, [each.type for each in arguments])
    function = cgutils.get_or_insert_function(builder.module, shape, name)
    if not name.startswith("llvm."):
        function.attributes.add("nobuiltin")  # LLVM's short cuts do not round as Python does.
    return builder.call(function, arguments)
