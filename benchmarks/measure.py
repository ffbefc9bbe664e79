"""What the benchmarks share: timing, peak memory, the scalar baseline and the printed table."""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path

import numba
import numpy as np
import psutil
from numpy.typing import NDArray

from golfsim.game.deals.decks import Deck
from golfsim.game.rules import Variant
from golfsim.solver.golf_sweeps import COLUMN_CARDS, COLUMN_HEIGHT, COLUMNS

ROOT = Path(__file__).parents[1]
GOLFSIM = (sys.executable, "-m", "golfsim")


def is_quick(description: str | None) -> bool:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="small samples: a check, not a result")
    return bool(parser.parse_args().quick)


def best_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The least CPU time of several calls. Warm `work` up first if `repeats` is 1."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def python(package: Path, arguments: Sequence[object], **settings: str) -> tuple[float, str]:
    """Run Python on the golfsim in a folder, from an empty one. Gives CPU seconds and output."""
    paths = os.pathsep.join(map(str, [package, ROOT / "benchmarks"]))
    environment = os.environ | settings | {"PYTHONPATH": paths}
    command, before = [sys.executable, "-P", *map(str, arguments)], os.times()
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(command, cwd=scratch, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return sum(os.times()[2:4]) - sum(before[2:4]), done.stdout


def timed_process(command: Sequence[object]) -> tuple[float, float]:
    """Run a command; return its wall seconds and its peak resident megabytes, sampled."""
    start, peak = time.perf_counter(), 0
    arguments = [str(part) for part in command]
    process = psutil.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        try:
            peak = max(peak, process.memory_info().rss)
        except psutil.NoSuchProcess:
            break
        time.sleep(0.02)
    if process.wait():
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return time.perf_counter() - start, peak / 1e6


@numba.njit
def scalar_tallest(ranks: NDArray[np.int8], accepts: NDArray[np.int64]) -> NDArray[np.int8]:
    """The baseline: `tallest` as a tuned scalar loop, one game at a time."""
    strokes = np.empty(len(ranks), np.int8)
    keys, exposed = np.empty(COLUMNS, np.int64), np.empty(COLUMNS, np.int64)
    for game in range(len(ranks)):
        cards = ranks[game]
        for column in range(COLUMNS):
            keys[column] = COLUMN_HEIGHT * 8 + 7 - column  # Tallest first, then leftmost.
            exposed[column] = cards[(column + 1) * COLUMN_HEIGHT - 1]
        left, top, next_draw = COLUMN_CARDS, np.int64(cards[COLUMN_CARDS]), COLUMN_CARDS + 1
        while left:
            fitting, best = accepts[top], 0
            for column in range(COLUMNS):
                best = max(best, keys[column] * (fitting >> exposed[column] & 1))
            if best:
                column, height = 7 - (best & 7), (best >> 3) - 1
                top, left, keys[column] = exposed[column], left - 1, best - 8
                exposed[column] = cards[column * COLUMN_HEIGHT + height - 1] if height else 0
            elif next_draw < 52:
                top, next_draw = np.int64(cards[next_draw]), next_draw + 1
            else:
                break
        strokes[game] = left
    return strokes


def scalar_rate(rules: str = "strict") -> float:
    """Games a second of the baseline, dealing not counted."""
    ranks, accepts = Deck().block(1, 200_000).ranks, np.array(Variant(rules).accepts)
    return len(ranks) / best_seconds(lambda: scalar_tallest(ranks, accepts))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table under a line that names the machine."""
    print(f"{_processor()}, Python {platform.python_version()}, numba {numba.__version__}\n")
    for row in chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def _processor() -> str:
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text().splitlines() if listing.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor())
