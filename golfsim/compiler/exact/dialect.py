"""Everyday Python that numba rejects, rewritten as Python that it accepts."""

import ast
import copy
from types import CodeType
from typing import Any

from golfsim.compiler.jit import inlined
from golfsim.compiler.source import definition_of, global_names

_MAX_DICTIONARY = 64


@inlined
def _first_highest(items: Any, keys: Any) -> Any:
    return items[keys.index(max(keys))]


@inlined
def _first_lowest(items: Any, keys: Any) -> Any:
    return items[keys.index(min(keys))]


HELPERS = {
    "_golfsim_max": _first_highest,
    "_golfsim_min": _first_lowest,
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
        node.test = _Unnamed(first).visit(node.test)
        return [self._replace(node, ast.Assign([first.target], first.value)), node]

    def visit_Name(self, node: ast.Name) -> ast.AST:
        table = self.outer.get(node.id)
        if table is None or not _is_small_table(table) or not isinstance(node.ctx, ast.Load):
            return node
        values = of_one_type(list(table.values()))
        return self._replace(
            node, ast.Dict([*map(ast.Constant, table)], [*map(ast.Constant, values)])
        )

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
        new = ast.parse(text, mode="eval").body
        for part in ast.walk(new):
            ast.copy_location(part, node)
        return self._replace(node, new)

    def _replace(self, old: ast.AST, new: ast.AST) -> ast.AST:
        self.changed = True
        return ast.copy_location(new, old)


class _Unnamed(ast.NodeTransformer):
    """Puts its name in the place of one `:=`."""

    def __init__(self, named: ast.NamedExpr) -> None:
        self.named = named

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.AST:
        return ast.Name(node.target.id, ast.Load()) if node is self.named else node


def _is_small_table(value: Any) -> bool:
    if type(value) is not dict or len(value) > _MAX_DICTIONARY:
        return False
    return all(type(each) in (bool, int, float, str) for each in (*value, *value.values()))


def _inner(code: CodeType, name: str) -> CodeType:
    return next(each for each in code.co_consts if getattr(each, "co_name", "") == name)


def numba_code(function: Any) -> CodeType:
    """A function's code, rewritten if it needs to be and its source can be had."""
    code, names = function.__code__, function.__globals__
    definition = copy.deepcopy(definition_of(code))
    if definition is None:
        return code
    rewriter = _Rewriter({name: names[name] for name in global_names(code) & names.keys()})
    definition.body = rewriter.visit(ast.Module(definition.body, [])).body
    if not rewriter.changed:
        return code
    # An enclosing function keeps the closure's variables from becoming globals.
    tree: Any = ast.parse(f"def enclosing({', '.join(code.co_freevars)}): pass")
    tree.body[0].body, definition.name = [definition], f"{code.co_name}_rewritten"
    module = compile(ast.fix_missing_locations(tree), code.co_filename, "exec")
    return _inner(_inner(module, "enclosing"), definition.name)
