"""Write expressions as LLVM instructions, each in the narrowest lanes that are safe."""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from golfsim.compiler.tracer.nodes import Node
from golfsim.compiler.tracer.reals import Real
from golfsim.compiler.tracer.symbols import EXACT, MODULAR, Symbol
from golfsim.compiler.vector import broadcast, emit_lookup

_DOUBLE = ir.DoubleType()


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
        is_real = isinstance(variable, Real)
        self.emitted[variable.digest] = value if is_real else self._resize(value, variable.bits)

    def vector(self, node: Node, bits: int) -> Any:
        """A node that has been emitted, modulo 2**bits if it is an integer."""
        value = self._value(node, bits)
        if isinstance(value, ir.Constant):
            return ir.Constant(ir.VectorType(value.type, self.lanes), [value] * self.lanes)
        return broadcast(self.builder, value, self.lanes) if node.is_uniform else value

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
        table = ir.Constant(ir.VectorType(cgutils.int8_t, len(entries)), None)
        for place, entry in enumerate(entries):
            table = self.builder.insert_element(
                table, self._value(entry, 8), cgutils.int32_t(place)
            )
        if node.is_uniform:
            return self.builder.extract_element(table, self._value(index, 8))
        return emit_lookup(self.builder, self.features, table, self.vector(index, 8))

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
        kind, name = ir.FunctionType(value.type, [value.type]), f"llvm.{name}.{shape}f64"
        return self.builder.call(
            cgutils.get_or_insert_function(self.builder.module, kind, name), [value]
        )

    def _library(self, name: str, operands: list[Any], is_uniform: bool) -> Any:
        """The C library's function, as in Python. LLVM's short cuts round differently."""
        builder, kind = self.builder, ir.FunctionType(_DOUBLE, [_DOUBLE] * len(operands))
        function = cgutils.get_or_insert_function(builder.module, kind, name)
        function.attributes.add("nobuiltin")
        if is_uniform:
            return builder.call(function, operands)
        slots = [cgutils.alloca_once_value(builder, each) for each in operands]
        with cgutils.for_range(builder, cgutils.intp_t(self.lanes)) as lane:
            starts = [builder.bitcast(each, _DOUBLE.as_pointer()) for each in slots]
            places = [builder.gep(each, [lane.index]) for each in starts]
            builder.store(builder.call(function, list(map(builder.load, places))), places[0])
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
