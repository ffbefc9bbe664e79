"""Compile a user's function so that it computes what Python would, or raises.

Everyday Python that numba rejects is first rewritten as Python that it accepts.
One pass then swaps numba's operations for those of `arithmetic`. Another, once the types are known,
refuses what would still differ.
"""

import ast
import copy
import operator
from functools import partial
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, ClassVar
from uuid import uuid4

import numpy as np
from numba import types

from golfsim.compiler import numba_internals as internals
from golfsim.compiler import source
from golfsim.compiler.dependencies import Dependencies
from golfsim.compiler.exact.arithmetic import FUNCTIONS, OPERATORS, check_assigned, check_index
from golfsim.compiler.jit import inlined
from golfsim.compiler.numba_internals import build_definitions, ir
from golfsim.compiler.pipeline import Helper, LeanCompiler

_MAX_DICTIONARY = 64

HELPERS = {
    "_golfsim_max": inlined(lambda items, keys: items[keys.index(max(keys))]),
    "_golfsim_min": inlined(lambda items, keys: items[keys.index(min(keys))]),
    "any": inlined(lambda items: len([1 for item in items if item]) > 0),
    "all": inlined(lambda items: len([1 for item in items if not item]) == 0),
}
"""The global names that rewritten code needs, and built-ins that numba lacks."""


def of_one_type(values: list[Any]) -> list[Any]:
    """Floats for a mixture of floats and small integers, as a numba table has a single type."""
    mixed = {type(each) for each in values} == {int, float}
    if mixed and all(type(each) is float or abs(each) < 2**53 for each in values):
        return [float(each) for each in values]
    return values


class _Rewriter(ast.NodeTransformer):
    """Rewrites generators, small global dictionaries, `min` or `max` by a key, and `:=`."""

    def __init__(self, outer: dict[str, Any]) -> None:
        self.outer, self.changed = outer, False

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.AST:
        self.generic_visit(node)
        return self._replace(node, ast.ListComp(node.elt, node.generators))

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.AST]:
        """`if held := f():` becomes `held = f()` and `if held:`."""
        self.generic_visit(node)
        first: ast.AST = node.test
        while isinstance(first, ast.UnaryOp | ast.BinOp | ast.Compare | ast.BoolOp):
            first = next(each for each in ast.iter_child_nodes(first) if isinstance(each, ast.expr))
        if not isinstance(first, ast.NamedExpr):
            return node
        test = ast.unparse(node.test).replace(ast.unparse(first), first.target.id, 1)
        node.test = _parsed(test, node.test)
        return [self._replace(node, ast.Assign([first.target], first.value)), node]

    def visit_Name(self, node: ast.Name) -> ast.AST:
        table = self.outer.get(node.id)
        if table is None or not _is_small_table(table) or not isinstance(node.ctx, ast.Load):
            return node
        values = of_one_type(list(table.values()))
        written = ast.Dict([*map(ast.Constant, table)], [*map(ast.Constant, values)])
        return self._replace(node, written)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = getattr(node.func, "id", None)
        keywords = {each.arg: ast.unparse(each.value) for each in node.keywords}
        by_key = len(node.args) == 1 and keywords.keys() - {"default"} == {"key"}
        if name not in ("min", "max") or name in self.outer or not by_key:
            return node
        each = f"for _golfsim_item in ({ast.unparse(node.args[0])})"
        items, keys = f"[_golfsim_item {each}]", f"[({keywords['key']})(_golfsim_item) {each}]"
        text = f"_golfsim_{name}({items}, {keys})"
        if "default" in keywords:
            text += f" if len({items}) else ({keywords['default']})"
        return self._replace(node, _parsed(text, node))

    def _replace(self, old: ast.AST, new: ast.AST) -> ast.AST:
        self.changed = True
        return ast.copy_location(new, old)


def _parsed(expression: str, place: ast.AST) -> ast.expr:
    tree = ast.parse(expression, mode="eval").body
    for part in ast.walk(tree):
        ast.copy_location(part, place)
    return tree


def _is_small_table(value: Any) -> bool:
    if type(value) is not dict or len(value) > _MAX_DICTIONARY:
        return False
    return all(type(each) in (bool, int, float, str) for each in (*value, *value.values()))


def _inner(code: CodeType, name: str) -> CodeType:
    return next(each for each in code.co_consts if getattr(each, "co_name", "") == name)


def numba_code(function: Any) -> CodeType:
    """A function's code, rewritten if it needs to be and its source can be had."""
    code, names = function.__code__, function.__globals__
    definition = copy.deepcopy(source.definition_of(code))
    if definition is None:
        return code
    rewriter = _Rewriter({name: names[name] for name in source.global_names(code) & names.keys()})
    definition.body = rewriter.visit(ast.Module(definition.body, [])).body
    if not rewriter.changed:
        return code
    # An enclosing function keeps the closure's variables from becoming globals.
    tree: Any = ast.parse(f"def enclosing({', '.join(code.co_freevars)}): pass")
    tree.body[0].body, definition.name = [definition], f"{code.co_name}_rewritten"
    module = compile(ast.fix_missing_locations(tree), code.co_filename, "exec")
    return _inner(_inner(module, "enclosing"), definition.name)


_UNLIKE_FOR_NUMPY = [
    OPERATORS[getattr(operator, name)] for name in ("add", "iadd", "sub", "isub", "neg", "invert")
]
"""numpy's booleans add as `or` and invert as `not`, and numba cannot tell them from Python's."""


class Inexact(Exception):
    """Compiled, the code would not compute what Python does."""


def _named(function_ir: Any, variable: Any) -> Any:
    """The global, or attribute of a module, that a variable stands for, or None."""
    definition = internals.guard(internals.get_definition, function_ir, variable)
    if isinstance(definition, ir.Global | ir.FreeVar):
        return definition.value
    if isinstance(definition, ir.Expr) and definition.op == "getattr":
        return getattr(_named(function_ir, definition.value), definition.attr, None)
    return None


def _add_checks(state: Any) -> None:
    code = state.func_ir
    _check_assignments(code.blocks)
    code._definitions = build_definitions(code.blocks)
    for block in code.blocks.values():
        block.body = [new for old in block.body for new in _checked(old, block.scope, code)]
    code._definitions = build_definitions(code.blocks)


def _call(
    scope: Any, place: Any, function: Any, *arguments: Any, target: Any = None, keywords: Any = ()
) -> list[Any]:
    """The statements of a call."""
    name, result = scope.redefine("$check", place), target or scope.redefine("$void", place)
    return [
        ir.Assign(ir.Global("check", function, place), name, place),
        ir.Assign(ir.Expr.call(name, arguments, keywords, place), result, place),
    ]


def _maybe_unassigned(blocks: dict[int, Any]) -> list[str]:
    """The variables that some path reads before it assigns them."""
    uses = internals.analysis.compute_use_defs(blocks)

    def is_read_first(name: str) -> bool:
        reached = [min(blocks)]
        for label in reached:
            if name not in uses.defmap[label]:
                reached += set(blocks[label].terminator.get_targets()) - set(reached)
        return any(name in uses.usemap[label] for label in reached)

    names = set().union(*uses.usemap.values())
    return sorted(name for name in names if not name.startswith("$") and is_read_first(name))


def _check_assignments(blocks: dict[int, Any]) -> None:
    """Give each such variable a flag, which is checked wherever the variable is read."""
    entry = blocks[min(blocks)]
    scope, place = entry.scope, entry.loc
    for name in _maybe_unassigned(blocks):
        flag = scope.redefine(f"{name}_is_assigned", place)
        for block in blocks.values():
            statements, block.body = block.body, []
            for statement in statements:
                assigns = isinstance(statement, ir.Assign) and statement.target.name == name
                if sum(each.name == name for each in statement.list_vars()) > assigns:
                    block.body += _call(scope, place, check_assigned, flag)
                block.body.append(statement)
                if assigns:
                    block.body.append(ir.Assign(ir.Const(True, place), flag, place))
        entry.body.insert(0, ir.Assign(ir.Const(False, place), flag, place))


def _checked(statement: Any, scope: Any, function_ir: Any) -> list[Any]:
    value, call = getattr(statement, "value", None), partial(_call, scope, statement.loc)
    if isinstance(statement, ir.SetItem):
        return [*call(check_index, statement.target, statement.index), statement]
    if not isinstance(value, ir.Expr):
        return [statement]
    if value.op == "getitem":
        return [*call(check_index, value.value, value.index), statement]
    if value.op in ("binop", "inplace_binop", "unary") and value.fn in OPERATORS:
        operands = (value.value,) if value.op == "unary" else (value.lhs, value.rhs)
        return call(OPERATORS[value.fn], *operands, target=statement.target)
    if value.op == "call" and value.vararg is None:
        callee = _named(function_ir, value.func)
        if callable(callee) and callee in FUNCTIONS:
            return call(FUNCTIONS[callee], *value.args, target=statement.target, keywords=value.kws)
    return [statement]


def _refuse_inexact(state: Any) -> None:
    def type_of(variable: Any) -> Any:
        return types.unliteral(state.typemap[variable.name])

    for statement in (each for block in state.func_ir.blocks.values() for each in block.body):
        for container, item in _stores(statement, state.typemap):
            if _narrows(type_of(item), container):
                raise Inexact("it puts a float among whole numbers; start them as floats")
        value: Any = getattr(statement, "value", None)
        if state.func_id.func.with_numpy and getattr(value, "op", "") == "call":
            on_truths = all(type_of(each) == types.boolean for each in value.args)
            if on_truths and _named(state.func_ir, value.func) in _UNLIKE_FOR_NUMPY:
                raise Inexact("it uses numpy and adds up truths; put int() round them")


def _stores(statement: Any, typemap: Any) -> list[tuple[Any, Any]]:
    """The type of each container that a statement puts something in, and the thing."""
    if isinstance(statement, ir.SetItem | ir.StaticSetItem):
        return [(typemap[statement.target.name], statement.value)]
    value: Any = getattr(statement, "value", None)
    if getattr(value, "op", "") == "build_map":
        return [(typemap[statement.target.name], item) for _, item in value.items]
    if getattr(value, "op", "") == "call" and value.args:
        method = typemap[value.func.name]
        if str(getattr(method, "typing_key", "")) in ("list.append", "list.insert"):
            return [(method.this, value.args[-1])]
    return []


def _narrows(item: Any, container: Any) -> bool:
    """Whether numba would cut a number down to fit it in a list or a dictionary."""
    if not isinstance(container, types.List | types.DictType):
        return False
    held = container.dtype if isinstance(container, types.List) else container.value_type
    order = [types.boolean, types.int64, types.float64]
    return item in order and types.unliteral(held) in order[: order.index(item)]


class _Compiler(LeanCompiler):
    instead: ClassVar[Any] = {}
    after: ClassVar[Any] = {
        internals.InlineClosureLikes: _add_checks,
        internals.NopythonTypeInference: _refuse_inexact,
    }


def compile_checked(function: Any) -> Any:
    """A jitted copy of a function, and of the user's plain functions that it calls."""
    home, with_numpy = source.package_of(function), Dependencies(function).uses_numpy
    compiled: dict[Any, Any] = {}

    def jitted(function: Any) -> Any:
        # To load a kernel, numba imports the module of each function in it. The user's has gone.
        code, names = function.__code__, HELPERS | function.__globals__ | {"__name__": __name__}
        cells = {name: CellType() for name in code.co_freevars}
        rewritten = numba_code(function)
        closure = tuple(cells[name] for name in rewritten.co_freevars)
        copy: Any = FunctionType(rewritten, names, None, function.__defaults__, closure)
        copy.with_numpy = with_numpy
        # Machine code is linked by name, and a cached kernel may hold another edit's function.
        copy.__qualname__ += f"_{uuid4().hex}"
        helper = Helper(copy, _Compiler, boundscheck=True)
        # Functions that call each other need machine code of their own.
        compiled[function] = helper.for_python if compiled else helper
        for name in source.global_names(code) & names.keys():
            names[name] = compilable(names[name], source.attribute_names(code))
        for cell, original in zip(cells.values(), function.__closure__ or (), strict=True):
            cell.cell_contents = compilable(original.cell_contents, source.attribute_names(code))
        return compiled[function]

    def compilable(value: Any, attributes: set[str]) -> Any:
        value = value.__wrapped__ if isinstance(value, source.CachedFunction) else value
        if isinstance(value, FunctionType) and not source.is_library(value, home):
            return compiled[value] if value in compiled else jitted(value)
        if isinstance(value, ModuleType) and not source.is_library(value, home):
            module = ModuleType(value.__name__)
            for name in attributes & vars(value).keys():
                setattr(module, name, compilable(vars(value)[name], attributes - {name}))
            return module
        if type(value) in (list, tuple):
            return tuple(of_one_type([compilable(each, attributes) for each in value]))
        return value.copy() if isinstance(value, np.ndarray) else value

    return jitted(function)
