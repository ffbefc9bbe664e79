"""A hash of all the code that can reach a file's kernels, and of nothing else.

It covers the file itself, each definition of golfsim's that it names, however indirectly, and
whatever its imports teach numba, such as the methods of a view. It leaves out comments, layout and
wording. So a kernel is compiled again when a constant or a callee changes, but not when an error
is reworded, or a function that it never calls is edited.
"""

import ast
import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^from golfsim([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_COMPILERS = ("golfsim.compiler", "numba")
_WHOLE_FILE, _EFFECTS = "*", ""  # Names that no definition has.

Item = TypeVar("Item", bound=Hashable)
Name = tuple[Path, str]


class _Definition(NamedTuple):
    code: str
    uses: list[Name]


def text_digest(source: Path) -> str:
    """A hash of every byte of a file and its imports: quick to take, and changed by any edit."""
    files = _closure([source], _imported_files)
    return _hash(_file_hash(source), *sorted(map(_file_hash, files)))


def reach_digest(source: Path) -> str:
    """A hash of the code that can reach a file's kernels. It parses every file that is imported."""
    effects = [(file, _EFFECTS) for file in _closure([source], _imported_files)]
    names = _closure([(source, _WHOLE_FILE), *effects], _uses)
    return _hash(*sorted({each.code for file, name in names for each in _outline(file)[name]}))


def _hash(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()


@cache
def _file_hash(file: Path) -> str:
    return _hash(file.name, _text(file))


@cache
def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8")


def _closure(start: Iterable[Item], neighbours: Callable[[Item], Iterable[Item]]) -> set[Item]:
    found = set(start)
    waiting = list(found)
    while waiting:
        new = set(neighbours(waiting.pop())) - found
        found |= new
        waiting += new
    return found


def _origin(module: str, name: str) -> Name:
    """Where `from golfsim.module import name` finds it."""
    stem = PACKAGE.joinpath(*module.split("."))
    if not stem.is_dir():
        return stem.with_suffix(".py"), name
    file = stem / f"{name}.py"
    return (file, _WHOLE_FILE) if file.is_file() else (stem / "__init__.py", name)


@cache
def _imported_files(source: Path) -> set[Path]:
    """Imports within functions are not followed, since a kernel can have none."""
    return {
        _origin(module, name)[0]
        for module, names in _IMPORT.findall(_text(source))
        for name in (
            re.findall(r"\w+", names) if PACKAGE.joinpath(*module.split(".")).is_dir() else [""]
        )
    }


def _uses(name: Name) -> Iterator[Name]:
    for definition in _outline(name[0])[name[1]]:
        yield from definition.uses


@cache
def _outline(file: Path) -> dict[str, list[_Definition]]:
    """A file's statements, by the names that they define."""
    statements = ast.parse(_text(file)).body
    module = file.relative_to(PACKAGE).as_posix() if file.is_relative_to(PACKAGE) else file.name
    outline: dict[str, list[_Definition]] = defaultdict(list)
    from_compilers = set()
    for statement in statements:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            parent = getattr(statement, "module", None) or ""
            for each in statement.names:
                name, (package, _, rest) = each.asname or each.name, parent.partition(".")
                uses = [_origin(rest, each.name)] if package == "golfsim" else []
                outline[name].append(_Definition(f"{module} {parent} {each.name} {name}", uses))
                if (parent or each.name).startswith(_COMPILERS):
                    from_compilers.add(name)
        elif not _is_docstring(statement):
            is_compiled = any(
                from_compilers & _names(each, ast.Load)
                for each in getattr(statement, "decorator_list", [])
            )
            # The words of an error that a kernel raises are in its machine code.
            _drop_wording(statement, is_compiled and isinstance(statement, ast.FunctionDef))
            uses = [(file, name) for name in _names(statement, ast.Load)]
            definition = _Definition(f"{module} {ast.dump(statement)}", uses)
            teaches_numba = is_compiled or module.startswith("compiler/")
            for name in [*_defined(statement), _WHOLE_FILE, *([_EFFECTS] if teaches_numba else [])]:
                outline[name].append(definition)
    return outline


def _defined(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    if isinstance(statement, ast.Assign | ast.AnnAssign) and (own := _names(statement, ast.Store)):
        return list(own)
    return [_EFFECTS]  # Such as a call that registers an overload.


def _names(tree: ast.AST, context: type) -> set[str]:
    nodes = (each for each in ast.walk(tree) if isinstance(each, ast.Name))
    return {each.id for each in nodes if isinstance(each.ctx, context)}


def _is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _drop_wording(tree: ast.AST, keeps_messages: bool) -> None:
    """Remove docstrings, and blank any other text that has a space in it."""
    for node in ast.walk(tree):
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [each for each in body if not _is_docstring(each)]
        if keeps_messages:
            continue
        if isinstance(node, ast.JoinedStr) and any(map(_is_wording, node.values)):
            node.values = []
        elif isinstance(node, ast.Constant) and _is_wording(node):
            node.value = " "


def _is_wording(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str) and " " in node.value
