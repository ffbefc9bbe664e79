"""A loop of symbolic expressions, and its compilation to SIMD code.

A `LaneLoop` says what is carried from step to step. `widths_of` gives each node the narrowest lanes
that hold all the bits that are read of it, and an `Emitter` then writes LLVM's instructions.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types

from golfsim.compiler import vector as simd
from golfsim.compiler.digest import short_digest
from golfsim.compiler.numba_internals import cgutils
from golfsim.compiler.primitives import Code, call_named, primitive
from golfsim.compiler.tracer.nodes import Node, in_order
from golfsim.compiler.tracer.reals import Real
from golfsim.compiler.tracer.symbols import EXACT, MODULAR, Symbol

_DOUBLE = ir.DoubleType()

_CALL_COST = 500
_SHORT_STEP, _FEW_VALUES = 400, 46


class Carried(NamedTuple):
    """A variable of a loop, its first value, and its value after one more step."""

    variable: Node
    start: Node
    step: Node


@dataclass(frozen=True, eq=False)
class LaneLoop:
    """Step every lane at once, until `busy` is 0 in all of them."""

    inputs: Sequence[Sequence[Node]]
    state: Sequence[Carried]
    busy: Symbol
    results: Sequence[Node]  # All bytes, or all floats.

    @cached_property
    def _needed(self) -> set[str]:
        steps = {each.variable.digest: each[1:] for each in self.state if each.variable.variables}
        nodes = in_order([self.busy, *self.results], lambda x: steps.get(x.digest, x.operands))
        return {node.digest for node in nodes if node.variables}

    def reads(self, variable: Node) -> bool:
        """Whether the results depend on a variable."""
        return variable.digest in self._needed

    @cached_property
    def _live_state(self) -> list[Carried]:
        return [carried for carried in self.state if self.reads(carried.variable)]

    @cached_property
    def _plan(self) -> tuple[list[Node], list[Node], dict[str, int]]:
        """The nodes to compute before the loop and in it, and the width of each."""
        wanted = [(node, each.variable.bits) for each in self._live_state for node in each[1:]]
        wanted += [(self.busy, 1), *((each, 8) for each in self.results)]
        nodes = in_order(node for node, _ in wanted)
        changing = {each.variable.operation for each in self._live_state}
        before = [node for node in nodes if node.variables.isdisjoint(changing)]
        within = [node for node in nodes if not node.variables.isdisjoint(changing)]
        return before, within, widths_of(nodes, wanted)

    @cached_property
    def cost(self) -> int:
        """Roughly the instructions in one step."""
        _, within, widths = self._plan
        return sum(
            _CALL_COST
            if node.operation.startswith("call ")
            else max(8, widths[node.digest], *(widths[each.digest] for each in node.operands)) // 8
            for node in within
        )

    @cached_property
    def digest(self) -> str:
        """Equal for two loops only if they compute the same."""
        groups = (*self.inputs, *self._live_state, [self.busy], self.results)
        return short_digest([[each.digest for each in group] for group in groups])

    @cached_property
    def leaves_room(self) -> bool:
        """Whether a second set of lanes would fit in the time that the first spends waiting.

        A short step is one chain of instructions, each of which needs the one before. With many
        values to hold, a second set only crowds them out of the registers.
        """
        before, within, _ = self._plan
        used = {each.digest for node in within for each in node.operands}
        held = sum(node.digest in used and not node.is_uniform for node in before)
        return self.cost <= _SHORT_STEP and held + len(self._live_state) <= _FEW_VALUES

    def function(self, lanes: int, sets: int = 1) -> Any:
        """A function for kernels, from one or two `sets` of arrays to the results, as vectors.

        Each array holds one group of `inputs`, one after another: `lanes` elements for each, or a
        single element if they are uniform. The results have the lanes of each set in turn.
        """
        element = types.int8 if isinstance(self.results[0], Symbol) else types.float64

        @primitive(types.UniTuple(simd.Vector(element, sets * lanes), len(self.results)))
        def run(code: Code, arrays: Any) -> Any:
            builder = code.builder

            def load(part: int, group: int, row: int, size: int) -> Any:
                kind = code.kinds[0][part][group]
                array = builder.extract_value(arrays, [part, group])
                pointer = simd.address(code, kind, array, cgutils.intp_t(row * size), size)
                return builder.load(pointer, align=1)

            def fetch(group: int, row: int, is_uniform: bool) -> Any:
                if is_uniform:
                    return load(0, group, row, 1)
                parts = (load(part, group, row, lanes) for part in range(sets))
                return simd.shuffled(builder, range(sets * lanes), *parts)

            results = self.emit(builder, simd.features_of(code.context), sets * lanes, fetch)
            return code.context.make_tuple(builder, code.result, results)

        return run

    def emit(
        self, builder: Any, features: set[str], lanes: int, fetch: Callable[[int, int, bool], Any]
    ) -> list[Any]:
        """Write the loop for some processor. `fetch` loads a row of a group of inputs."""
        before, within, widths = self._plan
        emitter = Emitter(builder, features, lanes, widths)
        for group, variables in enumerate(self.inputs):
            for row, each in enumerate(variables):
                if self.reads(each):
                    value = fetch(group, row, each.is_uniform)
                    first = builder.extract_element(value, cgutils.int32_t(0))
                    emitter.bind(each, first if each.is_uniform else value)
        for node in before:
            emitter.emit(node)
        starts = [emitter.vector(start, variable.bits) for variable, start, _ in self._live_state]
        entry, body = builder.block, builder.append_basic_block("step")
        builder.branch(body)

        builder.position_at_end(body)
        phis = [builder.phi(start.type) for start in starts]
        for carried, phi in zip(self._live_state, phis, strict=True):
            emitter.bind(carried.variable, phi)
        for node in within:
            emitter.emit(node)
        for (variable, _, step), phi, start in zip(self._live_state, phis, starts, strict=True):
            phi.add_incoming(start, entry)
            phi.add_incoming(emitter.vector(step, variable.bits), builder.block)
        results = [emitter.vector(each, 8) for each in self.results]
        busy = builder.bitcast(emitter.vector(self.busy, 1), ir.IntType(emitter.lanes))
        done = builder.append_basic_block("done")
        builder.cbranch(cgutils.is_true(builder, busy), body, done)
        builder.position_at_end(done)
        return results


def _operand_widths(node: Any, width: int) -> list[int]:
    """The bits needed of each operand, to have the low `width` bits of a node."""
    if node.operation == "select":
        return [1, width, width]
    if node.operation in MODULAR:
        are_truths = all(each.bits == 1 for each in node.operands)
        return [width if are_truths else max(width, 8)] * 2
    if node.operation in EXACT:
        return [node.operand_lanes[0]] * 2
    return [8 if node.operation == "lookup" else each.bits for each in node.operands]


def widths_of(ordered: Sequence[Node], wanted: Sequence[tuple[Node, int]]) -> dict[str, int]:
    """By digest, how many bits of each node must be computed, given those wanted of a few."""
    widths: dict[str, int] = {}

    def want(node: Node, bits: int) -> None:
        narrows = node.operation in (*MODULAR, "select")
        bits = min(node.bits, max(bits, 8)) if narrows else node.bits
        widths[node.digest] = max(bits, widths.get(node.digest, 0))

    for node, bits in wanted:
        want(node, bits)
    for node in reversed(ordered):
        for pair in zip(node.operands, _operand_widths(node, widths[node.digest]), strict=True):
            want(*pair)
    return widths


class Emitter:
    """A node that is uniform is kept as one number, and any other as a vector."""

    def __init__(
        self, builder: Any, features: set[str], lanes: int, widths: dict[str, int]
    ) -> None:
        self.builder, self.features, self.lanes, self.widths = builder, features, lanes, widths
        self.emitted: dict[str, Any] = {}

    def bind(self, variable: Node, value: Any) -> None:
        """A float may be given as its 64 bits."""
        if isinstance(variable, Real):
            self.emitted[variable.digest] = self.builder.bitcast(value, _like(value, _DOUBLE))
        else:
            self.emitted[variable.digest] = self._resize(value, variable.bits)

    def vector(self, node: Node, bits: int) -> Any:
        """A node that has been emitted, modulo 2**bits if it is an integer."""
        value = self._value(node, bits)
        if isinstance(value, ir.Constant):
            return ir.Constant(ir.VectorType(value.type, self.lanes), [value] * self.lanes)
        return simd.broadcast(self.builder, value, self.lanes) if node.is_uniform else value

    def emit(self, node: Any) -> None:
        """Compute a node whose operands have been."""
        if node.digest in self.emitted:
            return
        if node.operation == "lookup":
            self.emitted[node.digest] = self._resize(self._look_up(node), node.bits)
            return
        fetch, width = self._value if node.is_uniform else self.vector, self.widths[node.digest]
        operands = list(map(fetch, node.operands, _operand_widths(node, width)))
        if node.operation == "select":
            result = self.builder.select(*operands)
        elif isinstance(node, Real):
            result = self._real(node, operands)
        else:
            result = self._resize(self._integer(node, operands), width)
        self.emitted[node.digest] = result

    def _value(self, node: Any, bits: int) -> Any:
        if isinstance(node, Real):
            return self.emitted[node.digest]
        if node.constant is not None:
            return ir.IntType(bits)(node.constant % 2**bits)
        return self._resize(self.emitted[node.digest], bits, signed=node.low < 0)

    def _look_up(self, node: Symbol) -> Any:
        index, *entries = node.operands
        table = simd.gathered(self.builder, [self._value(each, 8) for each in entries])
        if node.is_uniform:
            return self.builder.extract_element(table, self._value(index, 8))
        return simd.emit_lookup(self.builder, self.features, table, self.vector(index, 8))

    def _integer(self, node: Symbol, operands: list[Any]) -> Any:
        builder, name = self.builder, node.operation
        if name == "constant":
            return self._value(node, node.bits)
        if name in MODULAR:
            return getattr(builder, name)(*operands)
        if name in EXACT:
            return self._exact(node, *operands)
        if name == "int":
            return builder.fptosi(*operands, _like(operands[0], ir.IntType(64)))
        return builder.fcmp_ordered(name, *operands)

    def _exact(self, node: Any, left: Any, right: Any) -> Any:
        """An operation that needs whole operands, in lanes that hold them and the result."""
        builder, name = self.builder, node.operation
        width, signed = node.operand_lanes
        compare = builder.icmp_signed if signed else builder.icmp_unsigned
        if name in ("eq", "lt"):
            return compare("==" if name == "eq" else "<", left, right)
        if name == "max":
            return builder.select(compare(">", left, right), left, right)
        if name == "lshift":
            return builder.shl(left, right)
        negative = any(each.low < 0 for each in node.operands)
        if name == "rshift":
            return builder.ashr(left, right) if negative else builder.lshr(left, right)
        if width <= 32 and node.operands[1].constant is None:
            # No processor divides lanes of integers. Floats hold these with bits to spare.
            widen = builder.sitofp if signed else builder.uitofp
            quotient = builder.fdiv(*(widen(each, _like(each, _DOUBLE)) for each in (left, right)))
            narrow = builder.fptosi if signed else builder.fptoui
            return narrow(self._intrinsic("floor", quotient), left.type)
        if not negative:
            return builder.udiv(left, right)
        # LLVM's division rounds towards zero, and Python's rounds down.
        remainder, zero = builder.srem(left, right), ir.Constant(left.type, None)
        inexact = compare("!=", remainder, zero)
        rounded_up = builder.and_(inexact, compare("<", builder.xor(remainder, right), zero))
        return builder.sub(builder.sdiv(left, right), builder.zext(rounded_up, left.type))

    def _real(self, node: Any, operands: list[Any]) -> Any:
        """No flag here lets LLVM fuse or reorder operations, which would change how they round."""
        builder, name = self.builder, node.operation
        if name == "constant":
            return _DOUBLE(node.value)
        if name == "float":
            convert = builder.sitofp if node.operands[0].low < 0 else builder.uitofp
            return convert(*operands, _like(operands[0], _DOUBLE))
        if name in ("fadd", "fsub", "fmul", "fdiv", "fneg"):
            return getattr(builder, name)(*operands, flags=["nsz"])
        if name.startswith("call "):
            return self._library(name.removeprefix("call "), operands, node.is_uniform)
        return self._intrinsic(name, *operands)

    def _intrinsic(self, name: str, value: Any) -> Any:
        shape = f"v{self.lanes}" if isinstance(value.type, ir.VectorType) else ""
        return call_named(self.builder, f"llvm.{name}.{shape}f64", value)

    def _library(self, name: str, operands: list[Any], is_uniform: bool) -> Any:
        """The C library's function, as in Python."""
        builder = self.builder
        if is_uniform:
            return call_named(builder, name, *operands)
        slots = [cgutils.alloca_once_value(builder, each) for each in operands]
        with cgutils.for_range(builder, cgutils.intp_t(self.lanes)) as lane:
            starts = [builder.bitcast(each, _DOUBLE.as_pointer()) for each in slots]
            places = [builder.gep(each, [lane.index]) for each in starts]
            builder.store(call_named(builder, name, *map(builder.load, places)), places[0])
        return builder.load(slots[0])

    def _resize(self, value: Any, bits: int, signed: bool = False) -> Any:
        extend = self.builder.sext if signed else self.builder.zext
        width = getattr(value.type, "element", value.type).width
        cast = extend if width < bits else self.builder.trunc
        return cast(value, _like(value, ir.IntType(bits)))


def _like(value: Any, element: Any) -> Any:
    """The type with as many lanes as a value has, of another element."""
    is_vector = isinstance(value.type, ir.VectorType)
    return ir.VectorType(element, value.type.count) if is_vector else element
