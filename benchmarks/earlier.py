"""An earlier commit, installed beside the working tree, to time the same program on both."""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[1]
COMMIT = os.environ.get("GOLFSIM_BASELINE", "1baf8cc")
"""What is compared with: the first release, unless the variable names another commit."""


@cache
def installed(commit: str = COMMIT) -> Path:
    """A folder with that commit's package. It is kept, and so are the kernels that it compiles."""
    name = subprocess.check_output(["git", "rev-parse", commit], cwd=ROOT, text=True).strip()
    folder = Path(tempfile.gettempdir(), f"golfsim-{name}")
    if not (folder / "golfsim" / "version.py").exists():
        archive = subprocess.check_output(["git", "archive", name, "golfsim"], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
    return folder


def python(package: Path, arguments: Sequence[object], **settings: str) -> tuple[float, str]:
    """Run Python on the golfsim in a folder, from an empty one. Gives CPU seconds and output."""
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(map(str, [package, ROOT / "benchmarks"]))
    }
    command, before = [sys.executable, "-P", *map(str, arguments)], os.times()
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(
            command, cwd=scratch, env=environment | settings, capture_output=True, text=True
        )
    if done.returncode:
        raise RuntimeError(done.stderr)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4]), done.stdout


def command_seconds(arguments: Sequence[object], turns: int = 3) -> tuple[float, float]:
    """The least CPU seconds of a golfsim command, then and now, after a turn that compiles."""
    times = [
        [python(package, ["-m", "golfsim", *arguments])[0] for package in (installed(), ROOT)]
        for _ in range(turns + 1)
    ]
    then, now = map(min, zip(*times[1:], strict=True))
    return then, now


def program_figures(
    program: str, turns: int = 2, **settings: str
) -> tuple[list[float], list[float]]:
    """The least of each number that a program prints, such as its own timings, then and now.

    It may import from this folder. `settings` are environment variables.
    """
    printed = [
        [python(package, ["-c", program], **settings)[1].split() for package in (installed(), ROOT)]
        for _ in range(turns)
    ]
    then, now = (
        [min(map(float, figures)) for figures in zip(*side, strict=True)]
        for side in zip(*printed, strict=True)
    )
    return then, now
