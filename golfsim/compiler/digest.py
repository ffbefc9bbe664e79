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
from copy import copy
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^from golfsim([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_COMPILERS = ("golfsim.compiler", "numba")
_WHOLE_FILE, _EFFECTS = "*", ""  # Names that no definition has.

Item = TypeVar("Item", bound=Hashable)
Name = tuple[Path, str]


@dataclass(frozen=True, eq=False)
class _Statement:
    """One at the top level of a file. Most reach no kernel, and are never looked into.

    It is kept as text, since to hold so many syntax trees would slow every collection of garbage.
    """

    file: Path
    text: str
    is_compiled: bool = False

    @cached_property
    def digest_and_uses(self) -> tuple[str, set[Name]]:
        (tree,) = ast.parse(self.text).body
        # The words of an error that a kernel raises are in its machine code.
        parts = _flattened(tree, self.is_compiled and isinstance(tree, ast.FunctionDef), [])
        digest = _hash(self.file.as_posix().removeprefix(PACKAGE.as_posix()), repr(parts))
        if isinstance(tree, ast.ImportFrom):
            package, _, module = (tree.module or "").partition(".")
            return digest, {_origin(module, tree.names[0].name)} if package == "golfsim" else set()
        return digest, {(self.file, name) for kind, name in pairwise(parts) if kind is ast.Name}


def text_digest(source: Path) -> str:
    """A hash of every byte of a file and its imports: quick to take, and changed by any edit."""
    files = _closure([source], _imported_files)
    return _hash(_file_hash(source), *sorted(map(_file_hash, files)))


def reach_digest(source: Path) -> str:
    """A hash of the code that can reach a file's kernels. It parses every file that is imported."""
    effects = [(file, _EFFECTS) for file in _closure([source], _imported_files)]
    names = _closure([(source, _WHOLE_FILE), *effects], _uses)
    reached = {each for file, name in names for each in _outline(file)[name]}
    return _hash(*sorted(each.digest_and_uses[0] for each in reached))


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
    for statement in _outline(name[0])[name[1]]:
        yield from statement.digest_and_uses[1]


@cache
def _outline(file: Path) -> dict[str, list[_Statement]]:
    """A file's statements, by the names that they define."""
    outline: dict[str, list[_Statement]] = defaultdict(list)
    from_compilers, lines = set(), _text(file).split("\n")
    for tree in ast.parse(_text(file)).body:
        if isinstance(tree, ast.Import | ast.ImportFrom):
            for alias in tree.names:
                name, alone = alias.asname or alias.name, copy(tree)
                alone.names = [alias]
                outline[name].append(_Statement(file, ast.unparse(alone)))
                if getattr(tree, "module", alias.name).startswith(_COMPILERS):
                    from_compilers.add(name)
        elif not _is_docstring(tree):
            decorators = getattr(tree, "decorator_list", [])
            is_compiled = any(from_compilers & _names(each) for each in decorators)
            teaches_numba = is_compiled or file.is_relative_to(PACKAGE / "compiler")
            first = min(each.lineno for each in (tree, *decorators))
            statement = _Statement(file, "\n".join(lines[first - 1 : tree.end_lineno]), is_compiled)
            for name in [*_defined(tree), _WHOLE_FILE, *([_EFFECTS] if teaches_numba else [])]:
                outline[name].append(statement)
    return outline


def _defined(tree: ast.stmt) -> set[str]:
    match tree:
        case ast.FunctionDef() | ast.ClassDef():
            return {tree.name}
        case ast.Assign():
            return set().union(*map(_names, tree.targets))
        case ast.AnnAssign():
            return _names(tree.target)
    return {_EFFECTS}  # Such as a call that registers an overload.


def _names(tree: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(tree) if isinstance(each, ast.Name)}


def _is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _flattened(node: Any, keeps_wording: bool, parts: list[Any]) -> list[Any]:
    """Add each node's class and then its fields to `parts`, but no docstring, and no wording."""
    if isinstance(node, list):
        for each in node:
            _flattened(each, keeps_wording, parts)
        parts.append(list)
    elif not isinstance(node, ast.AST):
        parts.append(node)
    elif not _is_docstring(node) and (keeps_wording or not _is_wording(node)):
        parts.append(type(node))
        for field in node._fields:
            _flattened(getattr(node, field), keeps_wording, parts)
    return parts


def _is_wording(node: ast.AST) -> bool:
    """Whether it is text with a space in it, which no name or key of a kernel's has."""
    if isinstance(node, ast.JoinedStr):
        return any(map(_is_wording, node.values))
    return isinstance(node, ast.Constant) and isinstance(node.value, str) and " " in node.value
