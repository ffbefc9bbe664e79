"""A user's function, with everything of the user's that it reads, written out as one module.

The text serves twice: its hash identifies the function's behaviour, and it lets a function from
a notebook cell be run again later. Comments and layout are not part of it.
"""

import ast
import dis
import inspect
import sys
import sysconfig
import textwrap
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

_LIBRARY_FOLDERS = [Path(__file__).parents[1], Path(sysconfig.get_path("stdlib"))]
_LIBRARY_NAMES = {"site-packages", "dist-packages"}


def is_library(value: Any) -> bool:
    """Whether a module, class or function belongs to Python, golfsim or an installed package."""
    module = value if isinstance(value, ModuleType) else sys.modules.get(value.__module__ or "")
    if module is None or module.__name__ == "__main__":
        return False
    file = getattr(module, "__file__", None)
    if file is None:
        return module.__name__.partition(".")[0] in sys.stdlib_module_names
    return is_library_file(file)


def is_library_file(file: str) -> bool:
    """The same, for the name of a source file."""
    if file.startswith("<frozen"):
        return True
    path = Path(file).absolute()
    return bool(_LIBRARY_NAMES & set(path.parts)) or any(map(path.is_relative_to, _LIBRARY_FOLDERS))


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def global_names(code: CodeType) -> set[str]:
    """The global names that a function's code reads."""
    instructions = (each for part in _nested(code) for each in dis.get_instructions(part))
    return {each.argval for each in instructions if each.opname == "LOAD_GLOBAL"}


@cache
def source_of(code: CodeType) -> str | None:
    """A function's text. Remembered, since its file may be edited after it was loaded."""
    try:
        text = textwrap.dedent(inspect.getsource(code))
        definition = ast.parse(text).body[0]
    except (OSError, SyntaxError):
        return None
    return text if isinstance(definition, ast.FunctionDef) and code.co_name != "<lambda>" else None


def _literal(value: Any) -> str:
    """An expression for a value, the same in every process where that can be had."""
    if value is None or type(value) in (bool, int, str, bytes, range):
        return repr(value)
    if type(value) is float:
        return repr(value) if np.isfinite(value) else f"float('{value}')"
    if type(value) in (list, tuple, set, frozenset):
        items = [_literal(item) for item in value]
        ordered = sorted(items) if isinstance(value, set | frozenset) else items
        return f"{type(value).__name__}([{', '.join(ordered)}])"
    if type(value) is dict:
        return f"dict({_literal(list(value.items()))})"
    if type(value) is np.ndarray and value.dtype.kind in "biuf":
        return f"__import__('numpy').array({_literal(value.tolist())}, {value.dtype.name!r})"
    return f"__import__('pickle').loads({cloudpickle.dumps(value)!r})"


class Standalone:
    """The module `text` that defines a function as `name`, and the user's `modules` it draws on."""

    def __init__(self, function: Any, name: str) -> None:
        self.modules: set[ModuleType] = set()
        self._statements: list[str] = []
        self._seen: set[tuple[str, int]] = set()
        self._define_function(name, function)
        self.text = "\n\n".join(self._statements) + "\n"

    def _define(self, name: str, value: Any, attributes: set[str]) -> None:
        if (name, id(value)) in self._seen and not isinstance(value, ModuleType):
            return
        self._seen.add((name, id(value)))
        function = getattr(value, "py_func", value)  # What the user has jitted counts as source.
        if isinstance(value, ModuleType):
            self._define_module(name, value, attributes)
        elif callable(function) and hasattr(function, "__qualname__") and _importable(function):
            self._statements.append(f"from {function.__module__} import {value.__name__} as {name}")
        elif isinstance(function, FunctionType):
            self._define_function(name, function)
        else:
            self._note_module(value if isinstance(value, type) else type(value))
            self._statements.append(f"{name} = {_literal(value)}")

    def _define_module(self, name: str, module: ModuleType, attributes: set[str]) -> None:
        if not is_library(module):
            self.modules.add(module)
            for attribute in sorted(attributes & vars(module).keys()):
                self._define(
                    f"{name}_{attribute}", vars(module)[attribute], attributes - {attribute}
                )
        self._statements.append(f"import {module.__name__} as {name}")

    def _define_function(self, name: str, function: Any) -> None:
        self._note_module(function)
        self._seen.add((name, id(function)))
        code = function.__code__
        attributes = {attribute for part in _nested(code) for attribute in part.co_names}
        cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
        used = {
            each: function.__globals__[each]
            for each in global_names(code) & function.__globals__.keys()
        }
        used |= {each: cell.cell_contents for each, cell in cells}
        for each in sorted(used):
            self._define(each, used[each], attributes)
        source = source_of(code)
        self._statements.append(
            f"{name} = {_from_bytecode(function)}"
            if source is None
            else _plain(source, name, function)
        )

    def _note_module(self, value: Any) -> None:
        module = sys.modules.get(value.__module__)
        if module is not None and module.__name__ != "__main__" and not is_library(module):
            self.modules.add(module)


def _importable(value: Any) -> bool:
    return (
        getattr(value, "__module__", None) is not None
        and value.__qualname__.isidentifier()
        and is_library(value)
    )


def _plain(source: str, name: str, function: Any) -> str:
    """A definition with its defaults spelt out, and no decorators or annotations to import."""
    definition = ast.parse(source).body[0]
    assert isinstance(definition, ast.FunctionDef)
    definition.name, definition.decorator_list, definition.returns = name, [], None
    arguments = definition.args
    for argument in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs):
        argument.annotation = None
    arguments.defaults = [ast.Name(_literal(value)) for value in function.__defaults__ or ()]
    return ast.unparse(definition)


def _from_bytecode(function: Any) -> str:
    """For a function typed at a prompt, or a lambda. Only this version of Python will read it."""

    def placeless(code: CodeType) -> CodeType:
        parts = (placeless(each) if isinstance(each, CodeType) else each for each in code.co_consts)
        return code.replace(co_filename="", co_firstlineno=1, co_consts=tuple(parts))

    code, defaults = _literal(placeless(function.__code__)), _literal(function.__defaults__)
    return f"type(lambda: 0)({code}, globals(), None, {defaults})"
