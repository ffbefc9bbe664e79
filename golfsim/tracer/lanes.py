"""Compile symbolic expressions to a SIMD loop, each operation in the narrowest safe lanes."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from golfsim.kernels.vector import Vector, address
from golfsim.tracer.symbols import MODULAR, Symbol


class Carried(NamedTuple):
    """A variable of a loop, its first value, and its value after one more step."""

    variable: Symbol
    start: Symbol
    step: Symbol


@dataclass(frozen=True)
class LaneLoop:
    """Step every lane at once, until `busy` is 0 in all of them."""

    inputs: Sequence[Sequence[Symbol]]
    state: Sequence[Carried]
    busy: Symbol
    results: Sequence[Symbol]

    @cached_property
    def _needed(self) -> set[str]:
        steps = {carried.variable.digest: carried[1:] for carried in self.state}
        needed: set[str] = set()
        waiting = [self.busy, *self.results]
        while waiting:
            each = waiting.pop()
            if each.digest not in needed:
                needed.add(each.digest)
                waiting += steps.get(each.digest, each.operands)
        return needed

    def reads(self, variable: Symbol) -> bool:
        """Whether the results depend on a variable."""
        return variable.digest in self._needed

    @cached_property
    def live_state(self) -> list[Carried]:
        return [carried for carried in self.state if self.reads(carried.variable)]

    @cached_property
    def digest(self) -> str:
        """Equal for two loops only if they compute the same."""
        groups = (*self.inputs, *self.live_state, [self.busy], self.results)
        text = str([[each.digest for each in group] for group in groups])
        return hashlib.sha256(text.encode()).hexdigest()[:24]

    def function(self, lanes: int) -> Any:
        """A function for kernels, from a tuple of arrays to the results as vectors of int8.

        Each array holds one group of `inputs`: `lanes` elements for each, one after another.
        """

        @intrinsic
        def run(typing: Any, arrays: Any) -> Any:
            result_type = types.UniTuple(Vector(types.int8, lanes), len(self.results))

            def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
                emitter = _Emitter(builder, lanes)
                unpacked = cgutils.unpack_tuple(builder, values[0])
                for group, array_type, array in zip(self.inputs, arrays, unpacked, strict=True):
                    for row, each in enumerate(group):
                        place = array, cgutils.intp_t(row * lanes)
                        pointer = address(context, builder, array_type, place, lanes)
                        emitter.bind(each, builder.load(pointer, align=1))
                return context.make_tuple(builder, result_type, self._emit(emitter))

            return result_type(arrays), codegen

        return run

    def _emit(self, emitter: "_Emitter") -> list[Any]:
        builder = emitter.builder
        starts = [emitter.value(start, variable.bits) for variable, start, _ in self.live_state]
        entry, body = builder.block, builder.append_basic_block("step")
        builder.branch(body)

        builder.position_at_end(body)
        phis = [builder.phi(start.type) for start in starts]
        for carried, phi in zip(self.live_state, phis, strict=True):
            emitter.bind(carried.variable, phi)
        for (variable, _, step), phi, start in zip(self.live_state, phis, starts, strict=True):
            phi.add_incoming(start, entry)
            phi.add_incoming(emitter.value(step, variable.bits), body)
        results = [emitter.value(each, 8) for each in self.results]
        busy = builder.bitcast(emitter.value(self.busy, 1), ir.IntType(emitter.lanes))
        done = builder.append_basic_block("done")
        builder.cbranch(cgutils.is_true(builder, busy), body, done)
        builder.position_at_end(done)
        return results


class _Emitter:
    def __init__(self, builder: Any, lanes: int) -> None:
        self.builder, self.lanes = builder, lanes
        self.emitted: dict[tuple[str, int], Any] = {}

    def bind(self, variable: Symbol, vector: Any) -> None:
        self.emitted[variable.digest, variable.bits] = self._resize(vector, variable.bits)

    def value(self, symbol: Symbol, bits: int) -> Any:
        """The symbol's value modulo 2**bits."""
        if (symbol.digest, bits) not in self.emitted:
            self.emitted[symbol.digest, bits] = self._compute(symbol, bits)
        return self.emitted[symbol.digest, bits]

    def _compute(self, symbol: Symbol, bits: int) -> Any:
        name, operands = symbol.operation, symbol.operands
        if name == "constant":
            return self._constant(symbol.low, bits)
        if bits > symbol.bits or (bits < symbol.bits and (bits == 1 or not operands)):
            return self._resize(self.value(symbol, symbol.bits), bits, signed=symbol.low < 0)
        if name == "select":
            sides = (self.value(side, bits) for side in operands[1:])
            return self.builder.select(self.value(operands[0], 1), *sides)
        if name in MODULAR:
            width = bits if all(each.bits == 1 for each in operands) else max(bits, 8)
            result = getattr(self.builder, name)(*(self.value(each, width) for each in operands))
            return self._resize(result, bits)
        return self._resize(self._exact(symbol), bits)

    def _exact(self, symbol: Symbol) -> Any:
        """An operation that needs whole operands, in lanes that hold them and the result."""
        builder, name = self.builder, symbol.operation
        width, signed = symbol.operand_lanes
        left, right = (self.value(each, width) for each in symbol.operands)
        compare = builder.icmp_signed if signed else builder.icmp_unsigned
        if name in ("eq", "lt"):
            return compare("==" if name == "eq" else "<", left, right)
        if name == "max":
            return builder.select(compare(">", left, right), left, right)
        if name == "lshift":
            return builder.shl(left, right)
        negative = any(each.low < 0 for each in symbol.operands)
        if name == "rshift":
            return builder.ashr(left, right) if negative else builder.lshr(left, right)
        if not negative:
            return builder.udiv(left, right)
        # LLVM's division rounds towards zero, and Python's rounds down.
        remainder, zero = builder.srem(left, right), self._constant(0, width)
        inexact = compare("!=", remainder, zero)
        rounded_up = builder.and_(inexact, compare("<", builder.xor(remainder, right), zero))
        return builder.sub(builder.sdiv(left, right), builder.zext(rounded_up, left.type))

    def _constant(self, value: int, bits: int) -> Any:
        return ir.Constant(ir.VectorType(ir.IntType(bits), self.lanes), value % 2**bits)

    def _resize(self, vector: Any, bits: int, signed: bool = False) -> Any:
        extend = self.builder.sext if signed else self.builder.zext
        cast = extend if vector.type.element.width < bits else self.builder.trunc
        return cast(vector, ir.VectorType(ir.IntType(bits), self.lanes))
