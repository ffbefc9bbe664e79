"""Run a function's steps on traced values, joining its branches wherever they meet again.

At an `if`, the walk splits in two, and each part has a guard that says which lanes it is for.
The part that is furthest behind always goes next, so parts wait for each other. When two meet,
each variable becomes a selection between them, and seven `if`s in a loop make one walk, not 128.
"""

import inspect
import operator
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from types import CellType, FunctionType
from typing import Any, NamedTuple

from numba.core import ir

from golfsim.tracer.calls import Raises, call_whole
from golfsim.tracer.containers import (
    Entry,
    Generated,
    Items,
    distinct,
    entries_of,
    is_traced,
    truth,
)
from golfsim.tracer.functions import unpacked
from golfsim.tracer.guards import EVERY_LANE, Guard, guard
from golfsim.tracer.nodes import NotVectorisable
from golfsim.tracer.parts import UNBOUND, Loop, Part, join
from golfsim.tracer.steps import steps_of
from golfsim.tracer.symbols import Symbol, fail_if, symbol
from golfsim.tracer.values import Unlike

MAX_STEPS = 100_000


class Result(NamedTuple):
    """What a call gives in some of its lanes."""

    guard: Guard
    value: Any


class Walker:
    """Walks one call, and all the calls in it."""

    def __init__(self) -> None:
        self.steps_left = MAX_STEPS

    def call(self, function: Any, *arguments: Any, **keywords: Any) -> list[Result]:
        """The results of a call under the present guard: more than one if they are `Unlike`."""
        everything = (*arguments, *keywords.values())
        is_walked = isinstance(function, FunctionType) and (
            function.__closure__
            or is_traced(everything)
            or any(isinstance(each, Items | Loop | FunctionType) for each in everything)
        )
        if not is_walked:
            if function is map:
                arguments = (partial(self._call_where, arguments[0]), *arguments[1:])
            if function in (min, max) and keywords.get("key") is not None:
                keywords["key"] = partial(self._call_where, keywords["key"])
            return [Result(guard.get(), call_whole(function, *arguments, **keywords))]
        return self.walk(function, *arguments, **keywords)

    def walk(self, function: Any, *arguments: Any, **keywords: Any) -> list[Result]:
        """`call`, for a plain function."""
        lanes = guard.get()
        results = _Call(self, function, arguments, keywords).results()
        guard.set(lanes)
        if not results:
            raise Raises
        return [Result(lanes, results[0].value)] if len(results) == 1 else results

    def _call_where(self, function: Any, *arguments: Any) -> Any:
        """One value for a call, whose last argument says in which lanes it is made."""
        lanes = guard.get()
        guard.set(lanes if arguments[-1].constant else lanes.split(arguments[-1])[0])
        result, *others = self.call(function, *arguments[:-1])
        guard.set(lanes)
        if others:
            raise Unlike("a function that it maps or sorts by gives values of different kinds")
        return result.value


class _Call:
    def __init__(self, walker: Walker, function: Any, arguments: Any, keywords: Any) -> None:
        self.walker, self.function, self.code = walker, function, function.__code__
        self.steps = steps_of(self.code)
        bound = inspect.signature(function, follow_wrapped=False).bind(*arguments, **keywords)
        bound.apply_defaults()
        self.arguments = list(bound.arguments.values())
        self.cells = dict(zip(self.code.co_freevars, function.__closure__ or (), strict=True))
        self.cells |= {name: CellType() for name in self.code.co_cellvars}
        self.waiting = [Part(guard.get(), {}, min(self.steps.blocks))]
        self.returned: list[Part] = []
        self.yielded = Generated()

    def results(self) -> list[Result]:
        while self.waiting:
            part = min(self.waiting, key=lambda each: each.turn)
            self.waiting.remove(part)
            try:
                self._run(part)
            except Raises:
                fail_if.get()(symbol(1))
        if self.code.co_flags & inspect.CO_GENERATOR:
            return [Result(EVERY_LANE, self.yielded)]
        return [Result(part.guard, part.names["result"]) for part in self.returned]

    def _run(self, part: Part) -> None:
        """Take a part to the end of its block, or to where it splits."""
        guard.set(part.guard)
        block, read = self.steps.blocks[part.label], part.read
        for index, step in enumerate(block[part.step :], part.step + 1):
            self.walker.steps_left -= 1
            if self.walker.steps_left < 0:
                raise NotVectorisable("its loops are too long")
            match step:
                case ir.Assign(value=ir.Expr(op="call") as call):
                    results = self._call(part, call)
                    if len(results) > 1:
                        for lanes, value in results:
                            names = part.names | {step.target.name: value}
                            join(self.waiting, Part(lanes, names, part.label, index))
                        return
                    self._assign(part, step.target.name, results[0].value)
                case ir.Assign(value=ir.Var() as source) if "$" in source.name + step.target.name:
                    # Python 3.12 saves the names that a comprehension uses, bound or not.
                    self._assign(part, step.target.name, part.names.get(source.name, UNBOUND))
                case ir.Assign():
                    self._assign(part, step.target.name, self._value(part, step.value))
                case ir.SetItem() | ir.StaticSetItem():
                    place = step.index if isinstance(step, ir.SetItem) else step.index_var
                    target = read(step.target)
                    setter = target.set if type(target) is Items else target.__setitem__
                    call_whole(setter, read(place), read(step.value))
                case ir.Jump():
                    self._jump(part, step.target)
                case ir.Branch():
                    self._branch(part, truth(read(step.cond)), step.truebr, step.falsebr)
                case ir.Return() if not isinstance(read(step.value), FunctionType):
                    join(self.returned, Part(part.guard, {"result": read(step.value)}, 0))
                case ir.Raise():
                    raise Raises
                case _:
                    raise NotVectorisable("it uses Python that cannot be traced")

    def _assign(self, part: Part, name: str, value: Any) -> None:
        if name in self.code.co_freevars:
            raise NotVectorisable("it assigns to a nonlocal variable")
        if isinstance(value, Iterator | Generated) and not name.startswith("$"):
            raise NotVectorisable("it keeps an iterator in a variable")
        part.names[name] = value

    def _branch(self, part: Part, condition: Symbol, yes: int, no: int) -> None:
        if condition.constant is not None:
            self._jump(part, yes if condition.constant else no)
            return
        for lanes, label in zip(part.guard.split(condition), (yes, no), strict=True):
            self._jump(replace(part, guard=lanes), label)

    def _jump(self, part: Part, label: int) -> None:
        names = {
            name: value for name, value in part.names.items() if name in self.steps.live[label]
        }
        end = self.steps.loop_ends.get(label, label) if label <= part.label else None
        join(self.waiting, Part(part.guard, names, label, waits_for=end))

    def _call(self, part: Part, call: Any) -> list[Result]:
        read = part.read
        for name in self.code.co_cellvars:
            self.cells[name].cell_contents = part.names.get(name, UNBOUND)
        arguments, keywords = list(map(read, call.args)), {name: read(x) for name, x in call.kws}
        if call.vararg is not None:
            arguments += call_whole(tuple, read(call.vararg))
        if call.varkwarg is not None:
            keywords |= read(call.varkwarg)
        return self.walker.call(read(call.func), *arguments, **keywords)

    def _next(self, part: Part, name: str) -> tuple[Any, bool]:
        loop = _loop_over(part.names[name])
        if loop.taken == len(loop.source.entries):
            return None, False
        value, is_there = loop.source.entries[loop.taken]
        part.names[name] = Loop(loop.source, loop.taken + 1)
        if is_there.constant is None:
            part.guard, passing = part.guard.split(is_there)
            guard.set(part.guard)
            self._jump(replace(part, guard=passing), part.label)
        return (value, True) if is_there.constant != 0 else self._next(part, name)

    def _value(self, part: Part, value: Any) -> Any:
        read = part.read
        match value:
            case ir.Var():
                return read(value)
            case ir.Const():
                return value.value
            case ir.Arg():
                return self.arguments[value.index]
            case ir.FreeVar():
                return self.cells[value.name].cell_contents
            case ir.Global():
                is_named = value.name in self.code.co_names
                found = self.function.__globals__ if is_named else {}
                if isinstance(known := found.get(value.name, value.value), ir.UndefinedType):
                    raise Raises
                return known
            case ir.Yield():
                return self.yielded.append(read(value.value))
        return self._expression(part, value)

    def _expression(self, part: Part, value: Any) -> Any:
        read = part.read
        match value.op:
            case "binop" if value.fn in (operator.is_, operator.is_not):
                return value.fn(read(value.lhs), read(value.rhs))
            case "binop":
                return call_whole(value.fn, read(value.lhs), read(value.rhs))
            case "inplace_binop":
                return _in_place(value, read(value.lhs), read(value.rhs))
            case "unary":
                return call_whole(value.fn, read(value.value))
            case "getitem":
                return call_whole(operator.getitem, read(value.value), read(value.index))
            case "static_getitem":
                return call_whole(operator.getitem, read(value.value), value.index)
            case "getattr":
                return getattr(read(value.value), value.attr)
            case "cast":
                return read(value.value)
            case "build_tuple":
                return tuple(part.names.get(each.name, UNBOUND) for each in value.items)
            case "build_list":
                return Items(Entry(read(each)) for each in value.items)
            case "build_set":
                return distinct(list(map(read, value.items)))
            case "build_map":
                return {read(key): read(each) for key, each in value.items}
            case "exhaust_iter":
                return unpacked(read(value.value), value.count)
            case "getiter":
                return _loop_over(read(value.value))
            case "iternext":
                return self._next(part, value.value.name)
            case "pair_first" | "pair_second":
                return read(value.value)[value.op == "pair_second"]
            case "undef" | "null":
                return UNBOUND
            case "make_function":
                code = read(value.code) if isinstance(value.code, ir.Var) else value.code
                cells = tuple(self.cells[name] for name in code.co_freevars)
                defaults = None if value.defaults is None else read(value.defaults)
                return FunctionType(code, self.function.__globals__, None, defaults, cells)
        raise NotVectorisable("it uses Python that cannot be traced")


def _loop_over(values: Any) -> Loop:
    if isinstance(values, Loop):
        return values
    return Loop(values if type(values) is Items else Items(entries_of(values)))


def _in_place(step: Any, left: Any, right: Any) -> Any:
    if type(left) is Items and step.fn is operator.iadd:
        left.extend(right)
        return left
    if isinstance(left, Items) or hasattr(left, f"__{step.fn.__name__}__"):
        return call_whole(step.fn, left, right)
    return call_whole(step.immutable_fn, left, right)
