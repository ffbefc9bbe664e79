"""What the tests of runs share."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from golfsim.game.deals.block import Outcomes
from golfsim.game.scoring import Kind
from golfsim.players.player import Engine, Player

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"
LABELS = ["rules", "draw", "player"]
PLUGIN = """\
import golfsim

@golfsim.heuristic
def mine(play, weight=2):
    return weight * play.height - play.column
"""


class Chances(NamedTuple):
    win_probability: np.ndarray


class PlayedOdds(NamedTuple):
    expected_strokes: np.ndarray
    strokes: np.ndarray
    stock_left: np.ndarray


class Stub(Player):
    """Not Golf, but a pure function of the cards that needs no compiling, at any stated speed."""

    def __init__(self, name="stub", speed=1e3, version=1, before=None):
        self._name, self._speed, self._version, self._before = name, speed, version, before
        self.played, self.checked = [], []  # By workers, and by the check of stored games.

    name = property(lambda self: self._name)
    identity = property(lambda self: f"{self._name}@{self._version}")
    speed = property(lambda self: self._speed)

    def engine(self, variant):
        def play(block):
            if self._before:
                self._before(block)
            deals = (
                self.checked
                if threading.current_thread() is threading.main_thread()
                else self.played
            )
            deals += range(block.first, block.first + block.count)
            return self.results(block.ranks[:, len(variant.rules) :])

        return Engine(play, "exact")

    def results(self, ranks):
        strokes = ranks[:, len(self._name)] - 1
        return Outcomes(strokes, ranks[:, 0] * (strokes == 0))

    def moves(self, position, variant, key=0):
        raise NotImplementedError


class OddsStub(Stub):
    kind = Kind.ODDS

    def results(self, ranks):
        return Chances(ranks[:, 0] / 13)


class PlayedOddsStub(Stub):
    kind = Kind.PLAYED_ODDS

    def results(self, ranks):
        games = super().results(ranks)
        return PlayedOdds(games.strokes / 2 + 3, *games)


def table(folder, name="games"):
    """A stored table, in the order that a reader gets it."""
    return pd.read_parquet(Path(folder, name)).astype(dict.fromkeys(LABELS, str))


def assert_same(folder, other, names=("games", "distribution.parquet")):
    for name in names:
        pd.testing.assert_frame_equal(table(folder, name), table(other, name))


def snapshot(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and path.name != ".lock")
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def chunk_files(folder, name="games"):
    return sorted(Path(folder, name).glob("*.parquet"))


def flip_a_byte(path, keep_time=False):
    status, data = path.stat(), bytearray(path.read_bytes())
    data[len(data) // 4] ^= 0x55
    path.write_bytes(data)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns + (0 if keep_time else 10**9)))


def start(*arguments, module="golfsim", **options):
    command = [sys.executable, "-m", module, *map(str, arguments)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command, text=True, **quiet | options)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


WIDTHS = (32, 64)  # The numbers of lanes in use.
