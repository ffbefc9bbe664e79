"""Compile a user's function so that it computes what Python would, or raises.

numba's integers wrap at 64 bits and its booleans are not quite integers. Here every integer
operation that could differ from Python's raises `OverflowError` instead, and indexes are checked.
"""

import operator
from collections.abc import Callable
from types import CellType, FunctionType
from typing import Any

import numba
from numba import types
from numba.core import ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.untyped_passes import InlineClosureLikes
from numba.extending import intrinsic, overload

from golfsim.compiled.dialect import BUILTINS, numba_code
from golfsim.compiled.jit import inlined
from golfsim.compiled.source import global_names, is_library


def _overflow_checked(instruction: str) -> Any:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pair = getattr(builder, instruction)(*values)
            with builder.if_then(builder.extract_value(pair, 1), likely=False):
                context.call_conv.return_user_exc(builder, OverflowError)
            return builder.extract_value(pair, 0)

        return types.int64(types.int64, types.int64), codegen

    return apply


_add, _subtract, _multiply = (
    _overflow_checked(f"{name}_with_overflow") for name in ("sadd", "ssub", "smul")
)


@inlined
def _power(base: int, exponent: int) -> int:
    if not 0 <= exponent < 64:
        raise OverflowError
    result = 1
    for _ in range(exponent):
        result = _multiply(result, base)
    return result


@inlined
def _shift_left(value: int, count: int) -> int:
    if not 0 <= count < 63:
        raise OverflowError
    return _multiply(value, 1 << count)


@inlined
def _shift_right(value: int, count: int) -> int:
    if count < 0:
        raise OverflowError
    return value >> min(count, 63)


def _is_python_integer(operand: Any) -> bool:
    return types.unliteral(getattr(operand, "type", operand)) in (types.int64, types.boolean)


def _binary(original: Any, checked: Any) -> Callable[..., Any]:
    def replacement(left: Any, right: Any) -> Any:
        raise NotImplementedError("only compiled code calls this")

    @overload(replacement, jit_options={"forceinline": True})
    def choose(left, right):  # type: ignore[no-untyped-def]  # numba matches the two signatures
        if _is_python_integer(left) and _is_python_integer(right):
            return lambda left, right: checked(left + 0, right + 0)
        return lambda left, right: original(left, right)

    return replacement


def _unary(original: Any, subtracted_from: int) -> Callable[..., Any]:
    def replacement(value: Any) -> Any:
        raise NotImplementedError("only compiled code calls this")

    @overload(replacement, jit_options={"forceinline": True})
    def choose(value):  # type: ignore[no-untyped-def]
        if _is_python_integer(value):
            return lambda value: _subtract(subtracted_from, value + 0)
        return lambda value: original(value)

    return replacement


_CHECKED = {
    "add": _add,
    "sub": _subtract,
    "mul": _multiply,
    "pow": _power,
    "lshift": _shift_left,
    "rshift": _shift_right,
}
_REPLACEMENTS: dict[Any, Callable[..., Any]] = {
    operator.neg: _unary(operator.neg, 0),
    operator.invert: _unary(operator.invert, -1),
} | {
    original: _binary(original, checked)
    for name, checked in _CHECKED.items()
    for original in (getattr(operator, name), getattr(operator, f"i{name}"))
}


@register_pass(mutates_CFG=False, analysis_only=False)
class _CheckArithmetic(FunctionPass):
    _name = "golfsim_check_arithmetic"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            block.body = [new for old in block.body for new in _checked(old, block.scope)]
        return True


def _checked(statement: Any, scope: Any) -> list[Any]:
    value: Any = getattr(statement, "value", None)
    is_operation = isinstance(value, ir.Expr) and value.op in ("binop", "inplace_binop", "unary")
    if not is_operation or value.fn not in _REPLACEMENTS:
        return [statement]
    function = scope.redefine("$checked", value.loc)
    operands = (value.value,) if value.op == "unary" else (value.lhs, value.rhs)
    return [
        ir.Assign(ir.Global("checked", _REPLACEMENTS[value.fn], value.loc), function, value.loc),
        ir.Assign(ir.Expr.call(function, operands, (), value.loc), statement.target, value.loc),
    ]


class _Compiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_CheckArithmetic, InlineClosureLikes)
        pipeline.finalize()
        return [pipeline]


def compile_checked(function: Any, compiled: dict[Any, Any] | None = None) -> Any:
    """A jitted copy of a function, and of the user's plain functions that it calls."""
    compiled = {} if compiled is None else compiled
    if function in compiled:
        return compiled[function]
    names = BUILTINS | function.__globals__
    cells = tuple(CellType() for _ in function.__closure__ or ())
    copy = FunctionType(numba_code(function), names, None, function.__defaults__, cells)
    options = {"pipeline_class": _Compiler, "boundscheck": True, "forceinline": True}
    compiled[function] = numba.njit(nogil=True, **options)(copy)

    def compilable(value: Any) -> Any:
        if isinstance(value, FunctionType) and not is_library(value):
            return compile_checked(value, compiled)
        return tuple(map(compilable, value)) if isinstance(value, list) else value

    for name in global_names(function.__code__) & names.keys():
        names[name] = compilable(names[name])
    for cell, original in zip(cells, function.__closure__ or (), strict=True):
        cell.cell_contents = compilable(original.cell_contents)
    return compiled[function]
