"""The disk cache, tried in fresh processes on a copy of the package."""

import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import golfsim
from golfsim.compiler import digest
from golfsim.compiler.cache import prune

CALLER = """
from golfsim.compiler.jit import kernel
from golfsim.callee import step

@kernel
def caller(value):
    return step(value)
"""
CALLEE = "from golfsim.compiler.jit import inlined\nstep = inlined(lambda value: value + {})\n"
PROGRAM = "from golfsim.caller import caller; print(caller(1), len(caller.stats.cache_hits))"


@pytest.fixture
def call(tmp_path):
    package = tmp_path / "golfsim"
    shutil.copytree(
        Path(golfsim.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__")
    )
    (package / "caller.py").write_text(CALLER)

    def call(increment, cache=tmp_path / "cache"):
        (package / "callee.py").write_text(CALLEE.format(increment))
        environment = os.environ | {"GOLFSIM_CACHE_DIR": str(cache)}
        command = [sys.executable, "-B", "-c", PROGRAM]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    return call


@pytest.mark.slow
def test_a_kernel_is_cached_until_a_callee_is_edited_or_the_cache_is_damaged(call, tmp_path, capfd):
    assert call(1) == ["2", "0"]
    assert call(1) == ["2", "1"]
    (tmp_path / "golfsim/caller.py").write_text(f'"""Every line has moved."""\n\n{CALLER}')
    errors = tmp_path / "golfsim/common/errors.py"
    errors.write_text(errors.read_text().replace("Did you mean", "Was it"))
    assert call(1) == ["2", "1"]
    assert call(5) == ["6", "0"]
    for file in (tmp_path / "cache").rglob("*.nb?"):
        file.write_bytes(file.read_bytes()[:40])
    assert "did not load" not in capfd.readouterr().err
    assert call(5) == ["6", "0"]
    assert "did not load" in capfd.readouterr().err
    assert call(5) == ["6", "1"]


@pytest.mark.slow
def test_kernels_run_with_nowhere_to_cache_them(call, tmp_path):
    (tmp_path / "file").touch()
    assert call(1, cache=tmp_path / "file" / "cache") == ["2", "0"]
    assert not list(tmp_path.rglob("*.nbi"))


def test_pruning_keeps_the_latest_kernels_and_other_programs_files(tmp_path):
    names = [f"shuffle-{age:016x}/kernel.nbc" for age in range(4)] + ["other/source/a.nbc"]
    for age, name in enumerate(names):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_bytes(bytes(100))
        os.utime(tmp_path / name, (1000 - age, 1000 - age))
    prune(tmp_path, limit=250)
    assert [(tmp_path / name).exists() for name in names] == [True, True, False, False, True]
    assert len(list(tmp_path.iterdir())) == 3


def edited(tmp_path, monkeypatch, old, new):
    """Whether an edit to a callee's file changes the digest of a kernel that imports it."""
    digests = []
    for name, text in (("before", old), ("after", new)):
        (package := tmp_path / name).mkdir()
        (package / "caller.py").write_text(CALLER.replace("compiler.jit", "jit"))
        (package / "jit.py").write_text("def kernel(function): return function")
        (package / "callee.py").write_text(LIBRARY.replace(old, text))
        (package / "sizes.py").write_text(SIZES.replace(old, text))
        monkeypatch.setattr(digest, "PACKAGE", package)
        digests.append(digest.reach_digest(package / "caller.py"))
    return digests[0] != digests[1]


SIZES = "WIDTH = 4\nDEPTH = 6"
LIBRARY = '''
"""A library."""
from numba import compiled_methods, jitable
from golfsim.sizes import DEPTH, WIDTH

LIMIT = 2 * WIDTH  # A remark.

def checked(count):
    if count > 70:
        raise ValueError(f"There are {count} cards, which is too many.")
    warn("Few cards.", count)
    return LIMIT + len("key") + len(NAMES.split()) + len(f"{count + 8}") + (9,)

NAMES = "sin cos"

SIZE = checked(1)

@jitable
def step(value):
    """Add the size."""
    if value < 0:
        raise ValueError("a kernel's own words")
    return value + SIZE

@compiled_methods
class View:
    def height(self):
        return 50

def unrelated():
    return 90 + DEPTH

register(step, 30)
'''


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("value + SIZE", "value - SIZE"),
        ("2 * WIDTH", "3 * WIDTH"),
        ("WIDTH = 4", "WIDTH = 4.0"),
        ("count > 70", "count > 71"),
        ('"key"', '"keys"'),
        ("DEPTH, WIDTH", "DEPTH, DEPTH as WIDTH"),
        ("return 50", "return 51"),
        ("step, 30", "step, 31"),
        ("own words", "other words"),
        ("sin cos", "sin tan"),
        ("count + 8", "count + 9"),
        ("(9,)", "(9)"),
    ],
)
def test_code_that_can_reach_a_kernel_compiles_it_again(tmp_path, monkeypatch, old, new):
    assert edited(tmp_path, monkeypatch, old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('f"There are {count} cards, which is too many."', '"Use fewer cards, " f"{count - 70}."'),
        ("A remark.", "Another,\n# on two lines."),
        ("Add the size.", "Add it."),
        ("def checked(count):", 'def checked(count):\n    """A first docstring."""\n'),
        ('"Few cards.", count', '\n        "Far too "\n        f"{count}.",\n        count,\n    '),
        ('"""A library."""', ""),
        ("return 90", "return 91"),
        ("DEPTH = 6", "DEPTH = 7"),
    ],
)
def test_wording_and_other_code_do_not(tmp_path, monkeypatch, old, new):
    assert old in LIBRARY + SIZES
    assert not edited(tmp_path, monkeypatch, old, new)


def is_docstring(node):
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def is_wording(node):
    if isinstance(node, ast.JoinedStr):
        return any(map(is_wording, node.values))
    return isinstance(node, ast.Constant) and isinstance(node.value, str) and " " in node.value


def meaning(node):
    """A syntax tree without its docstrings and wording."""
    if isinstance(node, list):
        return [meaning(each) for each in node if not is_docstring(each)]
    if not isinstance(node, ast.AST):
        return repr(node)
    return is_wording(node) or [type(node), *(meaning(each) for _, each in ast.iter_fields(node))]


def names_defined(node):
    if isinstance(node, ast.Import | ast.ImportFrom):
        return {each.asname or each.name for each in node.names}
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    targets = getattr(node, "targets", [node.target] if isinstance(node, ast.AnnAssign) else [])
    return {each.id for x in targets for each in ast.walk(x) if isinstance(each, ast.Name)}


@pytest.mark.slow
def test_the_patterns_read_every_file_as_python_does():
    for file in digest.PACKAGE.rglob("*.py"):
        text, outline = file.read_text(encoding="utf-8"), digest._outline(file)
        statements = map("".join, digest._STATEMENT.findall(text))
        for node, statement in zip(ast.parse(text).body, statements, strict=True):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert names_defined(node) <= outline.keys(), file
            elif not is_docstring(node):
                filed = {name for name in outline if statement in dict(outline[name])}
                assert "" in filed or set() < names_defined(node) <= filed, (file, statement)
                # A body that was only a docstring needs another.
                bare = digest._bare(statement, keeps_wording=False)
                bare = re.sub(
                    r"^( *)((?:def|class) .*:)$(?!\n\1 )", r'\1\2 "body"', bare, flags=re.MULTILINE
                )
                assert meaning(ast.parse(bare).body[0]) == meaning(node), (file, statement)
