"""Everyday Python that numba rejects, rewritten as Python that it accepts."""

import ast
from collections.abc import Iterable
from types import CodeType
from typing import Any

from golfsim.compiled.jit import inlined
from golfsim.compiled.source import global_names, source_of

_MAX_DICTIONARY = 64


@inlined
def _any(items: Iterable[Any]) -> bool:
    return len([1 for item in items if item]) > 0


@inlined
def _all(items: Iterable[Any]) -> bool:
    return len([1 for item in items if not item]) == 0


BUILTINS = {"any": _any, "all": _all}


class _Rewriter(ast.NodeTransformer):
    """Generator expressions become lists, and small global dictionaries become literals."""

    def __init__(self, dictionaries: dict[str, dict[Any, Any]]) -> None:
        self.dictionaries, self.changed = dictionaries, False

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.AST:
        self.generic_visit(node)
        return self._replace(node, ast.ListComp(node.elt, node.generators))

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id not in self.dictionaries or not isinstance(node.ctx, ast.Load):
            return node
        table = self.dictionaries[node.id]
        return self._replace(
            node, ast.Dict([*map(ast.Constant, table)], [*map(ast.Constant, table.values())])
        )

    def _replace(self, old: ast.AST, new: ast.AST) -> ast.AST:
        self.changed = True
        return ast.copy_location(new, old)


def _is_small_table(value: Any) -> bool:
    if type(value) is not dict or len(value) > _MAX_DICTIONARY:
        return False
    return all(type(each) in (bool, int, float, str) for each in (*value, *value.values()))


def numba_code(function: Any) -> CodeType:
    """A function's code, rewritten if it needs to be and its source can be had."""
    code, names = function.__code__, function.__globals__
    source = source_of(code)
    if source is None or code.co_freevars:
        return code
    used = global_names(code) & names.keys()
    rewriter = _Rewriter({name: names[name] for name in used if _is_small_table(names[name])})
    tree = ast.increment_lineno(rewriter.visit(ast.parse(source)), code.co_firstlineno - 1)
    if not rewriter.changed:
        return code
    module = compile(ast.fix_missing_locations(tree), code.co_filename, "exec")
    return next(each for each in module.co_consts if getattr(each, "co_name", "") == code.co_name)
