"""What a function's code says and reads, and whether it is the user's or a library's."""

import ast
import dis
import functools
import inspect
import linecache
import re
import sys
import sysconfig
import traceback
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from golfsim.compiler.digest import PACKAGE

_LIBRARY_FOLDERS = [PACKAGE, Path(sysconfig.get_path("stdlib"))]
_LIBRARY_NAMES = {"site-packages", "dist-packages"}
_PADDING = {"PUSH_NULL", "EXTENDED_ARG", "NOP"}
CachedFunction = type(functools.cache(len))


def package_of(value: Any) -> str:
    """The top-level package of a module, class or function."""
    name = value.__name__ if isinstance(value, ModuleType) else value.__module__
    return (name or "").partition(".")[0]


def is_library(value: Any, home: str = "") -> bool:
    """Whether a module, class or function belongs to Python, golfsim or an installed package.

    `home` is the package of a plug-in, which is the user's own even if it is installed.
    """
    if package_of(value) == "golfsim":
        return True
    module = value if isinstance(value, ModuleType) else sys.modules.get(value.__module__ or "")
    if module is None or module.__name__ == "__main__" or package_of(module) == home:
        return False
    file = getattr(module, "__file__", None)
    if file is None:
        return package_of(module) in sys.stdlib_module_names
    return is_library_file(file)


@functools.cache
def is_library_file(file: str) -> bool:
    """The same, for the name of a source file."""
    if file.startswith("<frozen"):
        return True
    path = Path(file).absolute()
    return is_installed_file(file) or any(map(path.is_relative_to, _LIBRARY_FOLDERS))


def is_installed_file(file: str) -> bool:
    """Whether a file is of an installed package other than golfsim."""
    path = Path(file).absolute()
    return bool(_LIBRARY_NAMES & set(path.parts)) and not path.is_relative_to(PACKAGE)


def users_line(error: BaseException | None) -> str:
    """` (mine.py, line 3)` for the last line of the user's own code in a traceback."""
    frames = traceback.extract_tb(error.__traceback__ if error else None)
    own = [frame for frame in frames if not is_library_file(frame.filename)]
    # A plug-in may be installed, like a library.
    own = own or [frame for frame in frames if is_installed_file(frame.filename)][:1]
    return f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""


def numba_line(error: Exception) -> str:
    """The place in the user's code that a long numba error points to."""
    places = re.findall(r'File "([^"]+)", line (\d+)', str(error))
    own = [(file, line) for file, line in places if not is_library_file(file)]
    return " ({}, line {})".format(*own[0]) if own else ""


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """Some code, and that of every function within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


@functools.cache
def instructions(code: CodeType) -> tuple[tuple[str, Any], ...]:
    """A function's steps and those of the functions in it, the same wherever it was compiled."""
    found: list[tuple[str, Any]] = []
    for part in nested_code(code):
        steps = [each for each in dis.get_instructions(part) if each.opname not in _PADDING]
        found.append(("ARGUMENTS", part.co_varnames[: part.co_argcount + part.co_kwonlyargcount]))
        for step in steps:
            argument = step.argval
            if step.opcode in dis.hasjrel:
                argument = sum(each.offset < step.argval for each in steps)
            elif step.opcode in dis.hasconst:
                constant = part.co_consts[step.arg or 0]
                argument = constant.co_name if isinstance(constant, CodeType) else constant
            # Which of the two is used depends on whether the same cell has the import.
            found.append((step.opname.replace("LOAD_METHOD", "LOAD_ATTR"), argument))
    return tuple(found)


def arguments_of(code: CodeType, *operations: str) -> set[str]:
    """The names that a function's code gives to some kinds of instruction."""
    return {argument for operation, argument in instructions(code) if operation in operations}


def global_names(code: CodeType) -> set[str]:
    return arguments_of(code, "LOAD_GLOBAL")


def attribute_names(code: CodeType) -> set[str]:
    return arguments_of(code, "LOAD_ATTR", "IMPORT_FROM")


def outer_values(function: Any) -> dict[str, Any]:
    """The globals and closure variables that a function reads, in order of name."""
    code, names = function.__code__, function.__globals__
    values = {name: names[name] for name in global_names(code) & names.keys()}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # Not assigned yet.
            values[name] = cell.cell_contents
    return dict(sorted(values.items()))


def unwrapped(value: Any) -> Any:
    """The plain function behind one that is jitted or cached; anything else as it is."""
    if isinstance(value, CachedFunction):
        return value.__wrapped__
    return value.py_func if inspect.isfunction(getattr(value, "py_func", None)) else value


@functools.cache
def definition_of(code: CodeType) -> ast.FunctionDef | None:
    """A function's syntax tree, which callers must not change.

    None for a lambda, for code typed at a prompt, and if the file was edited after it was loaded.
    """
    linecache.checkcache(code.co_filename)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse("".join(linecache.getlines(code.co_filename)))
            module = compile(tree, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError:
        return None
    place = code.co_name, code.co_firstlineno
    twins = (each for each in nested_code(module) if (each.co_name, each.co_firstlineno) == place)
    if instructions(code) not in map(instructions, twins):
        return None
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            first_line = min([node.lineno, *(each.lineno for each in node.decorator_list)])
            if (node.name, first_line) == place:
                return node
    return None
