"""The disk cache, tried in fresh processes on a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import golfsim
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


def test_a_kernel_is_cached_until_a_callee_is_edited_or_the_cache_is_damaged(call, tmp_path, capfd):
    assert call(1) == ["2", "0"]
    assert call(1) == ["2", "1"]
    assert call(5) == ["6", "0"]
    for file in (tmp_path / "cache").rglob("*.nb?"):
        file.write_bytes(file.read_bytes()[:40])
    assert "did not load" not in capfd.readouterr().err
    assert call(5) == ["6", "0"]
    assert "did not load" in capfd.readouterr().err
    assert call(5) == ["6", "1"]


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
