"""A loop of symbolic expressions, and its compilation to SIMD code."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from golfsim.compiler.tracer.emitter import Emitter, widths_of
from golfsim.compiler.tracer.nodes import Node, in_order
from golfsim.compiler.tracer.symbols import Symbol
from golfsim.compiler.vector import Vector, address, features_of, shuffled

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
        text = str([[each.digest for each in group] for group in groups])
        return hashlib.sha256(text.encode()).hexdigest()[:24]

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

        @intrinsic
        def run(typing: Any, arrays: Any) -> Any:
            element = types.int8 if isinstance(self.results[0], Symbol) else types.float64
            result_type = types.UniTuple(Vector(element, sets * lanes), len(self.results))

            def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
                def load(part: int, group: int, row: int, size: int) -> Any:
                    array = builder.extract_value(values[0], [part, group])
                    place = array, cgutils.intp_t(row * size)
                    pointer = address(context, builder, arrays[part][group], place, size)
                    return builder.load(pointer, align=1)

                def fetch(group: int, row: int, is_uniform: bool) -> Any:
                    if is_uniform:
                        return load(0, group, row, 1)
                    parts = (load(part, group, row, lanes) for part in range(sets))
                    return shuffled(builder, range(sets * lanes), *parts)

                results = self.emit(builder, features_of(context), sets * lanes, fetch)
                return context.make_tuple(builder, result_type, results)

            return result_type(arrays), codegen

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
