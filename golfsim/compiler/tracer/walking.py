"""Run a function's steps on traced values, joining its branches wherever they meet again.

    if play.rank > 6:      The walk splits into two parts. Each has a guard, which says what lanes
        score = 2          it is for, and its own copy of the variables.
    else:
        score = 5          The part that is furthest behind goes next, so parts wait for each other.
    return score           They meet here and become one, with `score` a selection of 2 and 5.

So seven `if`s in a loop make one walk, not 128. This file says where the walk goes next;
`operations` says what each step computes.
"""

import inspect
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from dis import opmap
from functools import lru_cache, partial
from types import CellType, CodeType, FunctionType
from typing import Any, NamedTuple

from golfsim.compiler.numba_internals import analysis, bytecode, interpreter, ir
from golfsim.compiler.tracer.branches import EVERY_LANE, Guard, Unlike, either, guard
from golfsim.compiler.tracer.containers import Generated, Items, entries_of, is_traced, truth
from golfsim.compiler.tracer.nodes import NotVectorisable, spend
from golfsim.compiler.tracer.operations import Raises, call_whole, evaluate
from golfsim.compiler.tracer.symbols import ALWAYS, Symbol, fail_if

MAX_APART = 32
_STEP_WORK = 0.4
_UNBOUND = object()


class Result(NamedTuple):
    """What a call gives in some of its lanes."""

    guard: Guard
    value: Any


def walk(function: Any, *arguments: Any, **keywords: Any) -> list[Result]:
    """A plain function's results under the present guard: more than one if they are `Unlike`."""
    lanes = guard.get()
    results = _Walk(function, arguments, keywords).results()
    guard.set(lanes)
    if not results:
        raise Raises
    return [Result(lanes, results[0].value)] if len(results) == 1 else results


def _call(function: Any, *arguments: Any, **keywords: Any) -> list[Result]:
    """Walk a function that may meet a traced value, and call any other whole."""
    given = (*arguments, *keywords.values())
    may_hold_traced = any(isinstance(each, Items | _Loop | FunctionType) for each in given)
    is_plain = isinstance(function, FunctionType)
    if is_plain and (function.__closure__ or may_hold_traced or is_traced(given)):
        return walk(function, *arguments, **keywords)
    if function is map:
        arguments = (partial(_call_where, arguments[0]), *arguments[1:])
    if function in (min, max) and keywords.get("key") is not None:
        keywords["key"] = partial(_call_where, keywords["key"])
    return [Result(guard.get(), call_whole(function, *arguments, **keywords))]


def _call_where(function: Any, *arguments: Any) -> Any:
    """One value for a call, whose last argument says in which lanes it is made."""
    lanes, where = guard.get(), arguments[-1]
    guard.set(lanes if where.constant else lanes.split(where)[0])
    result, *others = _call(function, *arguments[:-1])
    guard.set(lanes)
    if others:
        raise Unlike("a function that it maps or sorts by gives values of different kinds")
    return result.value


@dataclass(frozen=True, eq=False)
class _Loop:
    """An iterator that parts of the walk can share, since it is replaced and never changed."""

    source: Items
    taken: int = 0

    @classmethod
    def over(cls, values: Any) -> "_Loop":
        if isinstance(values, _Loop):
            return values
        return cls(values if type(values) is Items else Items(entries_of(values)))

    def is_level_with(self, other: Any) -> bool:
        return type(other) is _Loop and other.source is self.source and other.taken == self.taken


@dataclass(eq=False)
class _Part:
    """Some lanes, the block and step that they have reached, and the values of their variables."""

    guard: Guard
    names: dict[str, Any]
    label: int
    step: int = 0
    waits_for: int | None = None  # The end of its loop, when it has jumped back.

    @property
    def turn(self) -> tuple[float, ...]:
        """The part with the lowest goes next, and parts with the same have met."""
        if self.waits_for is None:
            return self.label, self.step
        return self.waits_for, math.inf, -self.label

    def peek(self, variable: Any) -> Any:
        return self.names.get(variable.name, _UNBOUND)

    def read(self, variable: Any) -> Any:
        if (value := self.peek(variable)) is _UNBOUND:
            raise Raises
        return value

    def take_in(self, other: "_Part") -> None:
        """Become one with a part that this has met, or raise `Unlike` and stay as it is."""
        names = {}
        for name in self.names.keys() | other.names.keys():
            own, theirs = self.names.get(name, _UNBOUND), other.names.get(name, _UNBOUND)
            is_same = isinstance(own, _Loop) and own.is_level_with(theirs)
            names[name] = own if is_same else either(other.guard.holds, theirs, own)
        self.names, self.guard = names, self.guard | other.guard


def _join(parts: list[_Part], new: _Part) -> None:
    """Add a part to a list, as one with any that it meets there and that has values like it."""
    met = [each for each in parts if each.turn == new.turn]
    for old in met:
        with suppress(Unlike):
            return old.take_in(new)
    if len(met) >= MAX_APART:
        raise NotVectorisable(f"it has more than {MAX_APART} paths that cannot be joined")
    parts.append(new)


class _Walk:
    """One call of a function: the parts that are `waiting`, and those that have `returned`."""

    def __init__(self, function: Any, arguments: Any, keywords: Any) -> None:
        self.globals, self.code = function.__globals__, function.__code__
        self.steps = steps_of(self.code)
        bound = inspect.signature(function, follow_wrapped=False).bind(*arguments, **keywords)
        bound.apply_defaults()
        self.arguments = list(bound.arguments.values())
        self.cells = dict(zip(self.code.co_freevars, function.__closure__ or (), strict=True))
        self.cells |= {name: CellType() for name in self.code.co_cellvars}
        self.waiting = [_Part(guard.get(), {}, min(self.steps.blocks))]
        self.returned: list[_Part] = []
        self.yielded = Generated()

    def results(self) -> list[Result]:
        while self.waiting:
            part = min(self.waiting, key=lambda each: each.turn)
            self.waiting.remove(part)
            try:
                self._advance(part)
            except Raises:
                fail_if.get()(ALWAYS)
        if self.code.co_flags & inspect.CO_GENERATOR:
            return [Result(EVERY_LANE, self.yielded)]
        return [Result(part.guard, part.names["result"]) for part in self.returned]

    def _advance(self, part: _Part) -> None:
        """Take a part to the end of its block, or to a call that splits it."""
        guard.set(part.guard)
        read = part.read
        for step in self.steps.blocks[part.label][part.step :]:
            spend.get()(_STEP_WORK)
            part.step += 1
            match step:
                case ir.Assign(value=ir.Expr(op="call")):
                    results = self._results_of(part, step.value)
                    if len(results) > 1:
                        return self._split(part, step.target.name, results)
                    self._assign(part, step.target.name, results[0].value)
                case ir.Assign(value=ir.Var() as source) if "$" in source.name + step.target.name:
                    # Python 3.12 saves the names that a comprehension uses, bound or not.
                    self._assign(part, step.target.name, part.peek(source))
                case ir.Assign():
                    self._assign(part, step.target.name, self._value(part, step.value))
                case ir.SetItem() | ir.StaticSetItem():
                    index = step.index if isinstance(step, ir.SetItem) else step.index_var
                    target = read(step.target)
                    setter = target.set if type(target) is Items else target.__setitem__
                    call_whole(setter, read(index), read(step.value))
                case ir.Jump():
                    self._jump(part, part.guard, step.target)
                case ir.Branch():
                    self._branch(part, truth(read(step.cond)), step.truebr, step.falsebr)
                case ir.Return() if not isinstance(read(step.value), FunctionType):
                    _join(self.returned, _Part(part.guard, {"result": read(step.value)}, 0))
                case ir.Raise():
                    raise Raises
                case _:
                    raise NotVectorisable("it uses Python that cannot be traced")

    def _branch(self, part: _Part, condition: Symbol, yes: int, no: int) -> None:
        if condition.constant is not None:
            self._jump(part, part.guard, yes if condition.constant else no)
        else:
            for lanes, label in zip(part.guard.split(condition), (yes, no), strict=True):
                self._jump(part, lanes, label)

    def _jump(self, part: _Part, lanes: Guard, label: int) -> None:
        """Send some lanes to wait at a block, with only the variables that they may yet read."""
        live = self.steps.live[label]
        names = {name: value for name, value in part.names.items() if name in live}
        end = self.steps.loop_ends.get(label, label) if label <= part.label else None
        _join(self.waiting, _Part(lanes, names, label, waits_for=end))

    def _split(self, part: _Part, name: str, results: list[Result]) -> None:
        for lanes, value in results:
            names = part.names | {name: value}
            _join(self.waiting, _Part(lanes, names, part.label, part.step))

    def _next_entry(self, part: _Part, name: str) -> tuple[Any, bool]:
        """A loop's next value, and whether it has one. Lanes that lack an entry go round again."""
        loop = _Loop.over(part.names[name])
        for value, is_there in loop.source.entries[loop.taken :]:
            part.names[name] = loop = replace(loop, taken=loop.taken + 1)
            if is_there.constant is None:
                part.guard, passing = part.guard.split(is_there)
                guard.set(part.guard)
                self._jump(part, passing, part.label)
            if is_there.constant != 0:
                return value, True
        return None, False

    def _assign(self, part: _Part, name: str, value: Any) -> None:
        if name in self.code.co_freevars:
            raise NotVectorisable("it assigns to a nonlocal variable")
        if isinstance(value, Iterator | Generated) and not name.startswith("$"):
            raise NotVectorisable("it keeps an iterator in a variable")
        part.names[name] = value

    def _results_of(self, part: _Part, call: Any) -> list[Result]:
        read = part.read
        for name in self.code.co_cellvars:  # An inner function sees this part's variables.
            self.cells[name].cell_contents = part.names.get(name, _UNBOUND)
        arguments, keywords = list(map(read, call.args)), {name: read(x) for name, x in call.kws}
        if call.vararg is not None:
            arguments += call_whole(tuple, read(call.vararg))
        if call.varkwarg is not None:
            keywords |= read(call.varkwarg)
        return _call(read(call.func), *arguments, **keywords)

    def _value(self, part: _Part, value: Any) -> Any:
        """The right of an assignment. Those that need nothing of the walk go to `evaluate`."""
        match value:
            case ir.Var():
                return part.read(value)
            case ir.Const():
                return value.value
            case ir.Arg():
                return self.arguments[value.index]
            case ir.FreeVar():
                return self.cells[value.name].cell_contents
            case ir.Global():
                named = self.globals if value.name in self.code.co_names else {}
                if isinstance(found := named.get(value.name, value.value), ir.UndefinedType):
                    raise Raises
                return found
            case ir.Yield():
                return self.yielded.append(part.read(value.value))
            case ir.Expr(op="undef" | "null"):
                return _UNBOUND
            case ir.Expr(op="build_tuple"):  # A closure is one, of names that may be unbound.
                return tuple(map(part.peek, value.items))
            case ir.Expr(op="getiter"):
                return _Loop.over(part.read(value.value))
            case ir.Expr(op="iternext"):
                return self._next_entry(part, value.value.name)
            case ir.Expr(op="make_function"):
                code = part.read(value.code) if isinstance(value.code, ir.Var) else value.code
                cells = tuple(self.cells[name] for name in code.co_freevars)
                defaults = None if value.defaults is None else part.read(value.defaults)
                return FunctionType(code, self.globals, None, defaults, cells)
        return evaluate(value, part.read)


# Reading a function into steps.


class Steps(NamedTuple):
    """Each is keyed by a block's label. Labels rise in the order of the code."""

    blocks: dict[int, list[Any]]
    live: dict[int, set[str]]  # The variables that may be read from there on.
    loop_ends: dict[int, int]  # The last block that jumps back to this one.


class _Reader(interpreter.Interpreter):
    def _remove_unused_temporaries(self) -> None:
        """Left out, since numba also removes some that `:=` still needs."""

    def post_process(self, peepholes: Any, code: Any) -> Any:
        """numba's own would unroll each list that becomes a tuple, and fail on one from a loop."""
        for block in code.blocks.values():
            for step in block.find_insts(ir.Assign):
                if getattr(step.value, "op", "") == "list_to_tuple":
                    items = ir.Var(block.scope, *step.value.info, step.loc)
                    step.value = ir.Expr("unary", step.loc, fn=tuple, value=items)
        return interpreter.peep_hole_fuse_dict_add_updates(code)


def _mended(code: CodeType) -> CodeType:
    """The same code, without two things that Python adds to a comprehension."""
    raw = bytearray(code.co_code)
    if opmap["PUSH_EXC_INFO"] in raw[::2]:
        raise NotVectorisable("it has a try or with statement")
    # numba loses track of a set that is being filled, but not of a list.
    raw[::2] = raw[::2].replace(bytes([opmap["SET_ADD"]]), bytes([opmap["LIST_APPEND"]]))
    handlers = code.co_exceptiontable if code.co_flags & inspect.CO_GENERATOR else b""
    return code.replace(co_code=bytes(raw), co_exceptiontable=handlers)


@lru_cache(256)
def steps_of(code: CodeType) -> Steps:
    cells = tuple(CellType(None) for _ in code.co_freevars)
    try:
        function = FunctionType(_mended(code), {}, closure=cells)
        identity = bytecode.FunctionIdentity.from_function(function)
        blocks = _Reader(identity).interpret(bytecode.ByteCode(identity)).blocks
    except Exception as error:  # numba fails on foreign code with many kinds of error.
        raise NotVectorisable("it uses Python that cannot be traced") from error
    uses = analysis.compute_use_defs(blocks)
    graph = analysis.compute_cfg_from_blocks(blocks)
    live = analysis.compute_live_map(graph, blocks, uses.usemap, uses.defmap)
    jumps = [(to, label) for label in blocks for to in blocks[label].terminator.get_targets()]
    return Steps(
        {label: block.body for label, block in blocks.items()},
        {label: live[label] | set(code.co_cellvars) for label in blocks},
        {to: label for to, label in sorted(jumps) if to <= label},
    )
