"""A hash of all the code that can reach a file's kernels, and of nothing else.

It covers the file itself, each definition of golfsim's that it names, however indirectly, and
whatever its imports teach numba, such as the methods of a view. It leaves out comments, layout and
wording. So a kernel is compiled again when a constant or a callee changes, but not when an error
is reworded, or a function that it never calls is edited.

To parse the files would add a quarter to a first run, so patterns read them. A test holds those to
Python's parser, on every file of the package.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cache
from pathlib import Path
from typing import TypeVar

PACKAGE = Path(__file__).parents[1]
_COMPILERS = ("golfsim.compiler", "numba")
_WHOLE_FILE, _EFFECTS = "*", ""  # Names that no definition has.

# A statement, with its decorators, goes on until a line starts something new in the first column.
_STRING = "|".join(rf"{quote}(?:[^\\]|\\.)*?{quote}" for quote in ('"""', "'''", '"', "'"))
_GOES_ON = r"\n(?=[\s#)\]}]|(?:else|elif|except|finally)\b)"
_LINES = rf"""(?:[^\n#"']+|{_STRING}|#[^\n]*|{_GOES_ON})++"""
_STATEMENT = re.compile(rf"^((?:@{_LINES}\n)*)(?![\s#])({_LINES})", re.MULTILINE | re.DOTALL)
_DEFINED = re.compile(r"(?:def|class) (\w+)|(\w+(?:(?:, | = )\w+)*)(?: = |: )")
_NAME, _ALIAS = re.compile(r"(?<![.\w])\w+"), re.compile(r"([\w.]+)(?: as (\w+))?")
_LIST_OF_WORDS = re.compile(r'\w+ = "+[\w\s]*"')  # Data, though it has spaces.
_IMPORT = re.compile(r"^from golfsim([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)

# What a statement can lose: comments, docstrings, strings side by side, and line breaks.
_ONE_STRING = rf"(?:\b[bfr]{{1,2}})?(?:{_STRING})"
_DOCSTRING = r'^ *(?>""".*?""")(?!\s*[,.)\]}])'
_PROSE = re.compile(
    rf'#[^\n]*|{_DOCSTRING}|({_ONE_STRING}(?:\s+(?!"""){_ONE_STRING})*)', re.M | re.DOTALL
)
_SPACE = re.compile(r"(?:^|})[^{}]* [^{}]*(?:{|$)")  # One outside the fields of an f-string.
_LAYOUT = {
    r"([(\[{])\n *|\n *([)\]}])": r"\1\2",
    r",\n *": ", ",
    r"(, [^,()\[\]{}]*),(?=[)\]}])": r"\1",  # A last comma, where it does not make a tuple.
    r' \(" "\)': ' " "',
}

Item = TypeVar("Item", bound=Hashable)
Name = tuple[Path, str]


def short_digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def text_digest(source: Path) -> str:
    """A hash of every byte of a file and its imports: quick to take, and changed by any edit."""
    files = _closure([source], _imported_files)
    return short_digest(_file_hash(source), sorted(map(_file_hash, files)))


def reach_digest(source: Path) -> str:
    """A hash of the code that can reach a file's kernels."""
    effects = [(file, _EFFECTS) for file in _closure([source], _imported_files)]
    names = _closure([(source, _WHOLE_FILE), *effects], lambda name: _definition(*name)[1])
    return short_digest(sorted(_definition(*name)[0] for name in names))


@cache
def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8")


@cache
def _file_hash(file: Path) -> str:
    return short_digest(file.name, _text(file))


def _closure(start: Iterable[Item], neighbours: Callable[[Item], Iterable[Item]]) -> set[Item]:
    found = set(start)
    waiting = list(found)
    while waiting:
        new = set(neighbours(waiting.pop())) - found
        found |= new
        waiting += new
    return found


@cache
def _module_file(package: Path, module: str) -> Path:
    stem = package.joinpath(*module.split("."))
    return stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")


def _origin(module: str, name: str) -> Name:
    """Where `from golfsim.module import name` finds it."""
    file = _module_file(PACKAGE, module)
    if file.name == "__init__.py" and (own := file.with_name(f"{name}.py")).is_file():
        return own, _WHOLE_FILE
    return file, name


@cache
def _imported_files(source: Path) -> set[Path]:
    """Imports within functions are not followed, since a kernel can have none."""
    imports = _IMPORT.findall(_text(source))
    return {_origin(home, name)[0] for home, names in imports for name in re.findall(r"\w+", names)}


@cache
def _outline(file: Path) -> dict[str, list[tuple[str, bool]]]:
    """By the names that they define, a file's statements, and whether their wording matters."""
    outline, from_compilers = defaultdict(list), set()
    is_compiler = file.is_relative_to(PACKAGE / "compiler")
    for decorators, text in _STATEMENT.findall(_text(file)):
        if head := re.match(r"(?:from (\S+) )?import ", text):
            for name, alias in _ALIAS.findall(re.sub("#.*", "", text), head.end()):
                outline[alias or name].append((f"{head[0]}{name} as {alias or name}", False))
                if (head[1] or name).startswith(_COMPILERS):
                    from_compilers.add(alias or name)
        elif not text.startswith('"""'):
            is_compiled = not from_compilers.isdisjoint(_NAME.findall(decorators))
            # The words of an error that a kernel raises are in its machine code.
            is_literal = (is_compiled and text.startswith("def ")) or _LIST_OF_WORDS.match(text)
            defined = _DEFINED.match(text)
            names = _NAME.findall(defined[1] or defined[2]) if defined else []
            # What defines nothing may be a call that registers an overload.
            teaches_numba = is_compiled or is_compiler or not defined
            for name in [*names, _WHOLE_FILE, *([_EFFECTS] if teaches_numba else [])]:
                outline[name].append((decorators + text, bool(is_literal)))
    return dict(outline)


@cache
def _definition(file: Path, name: str) -> tuple[str, set[Name]]:
    """A hash of the statements that define a name, and the names that they use."""
    outline = _outline(file)
    code = [_bare(*each) for each in outline.get(name, ())]
    uses = {(file, each) for each in outline.keys() & _NAME.findall(" ".join(code))}
    for imported in filter(None, map(_IMPORT.match, code)):
        uses.add(_origin(imported[1], imported[2].split()[0]))
    return short_digest(file.as_posix().removeprefix(PACKAGE.as_posix()), sorted(code)), uses


@cache
def _bare(statement: str, keeps_wording: bool) -> str:
    """A statement without comments, docstrings or layout.

    Wording is any string with a space in it, which no name or key of a kernel's has.
    """

    def kept(prose: re.Match[str]) -> str:
        strings = prose[1] or ""
        is_wording = any(map(_SPACE.search, re.findall(_STRING, strings, re.DOTALL)))
        is_bytes = strings.startswith(("b", "rb"))
        return '" "' if is_wording and not (keeps_wording or is_bytes) else strings

    text = "\n".join(filter(None, map(str.rstrip, _PROSE.sub(kept, statement).split("\n"))))
    for layout, plain in _LAYOUT.items():
        text = re.sub(layout, plain, text)
    return text
