"""Whatever its kind and wherever it was written, a player is compiled only once."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import PLUGIN, start

SOURCE = """
import golfsim

def squares(view):
    return sum(view.height(c) ** 2 for c in range(view.places))

@golfsim.heuristic
def in_lanes(play):
    return play.height + play.rank % 3

@golfsim.heuristic
def searching(play):
    return golfsim.longest_run(play.fair_view.after(play.column))

@golfsim.evaluator
def level(view, uneven=0.1):
    return -view.cards_left - uneven * squares(view)

@golfsim.evaluator
def drawing(view):
    return len(view.draws()) - view.cards_left

@golfsim.planner
def tallest(view):
    return max(view.plays(), key=lambda c: view.height(c), default=golfsim.DRAW)
"""
PATHS = dict.fromkeys(["in_lanes", "level"], "vector")
PATHS |= dict.fromkeys(["searching", "drawing", "tallest"], "scalar")
LOADERS = {
    "file": "find = lambda name: golfsim.load_player(f'mine.py:{name}')",
    "module": "find = lambda name: golfsim.load_player(f'mine:{name}')",
    "cell": """
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
shell.run_cell(open("mine.py").read()).raise_error()
find = shell.user_ns.get
""",
}
PROGRAM = """
import golfsim, sys
from numba.core import event
{}
for name in sys.argv[1:]:
    with event.install_recorder("numba:compile") as compiles:
        golfsim.run(deals=40, players=[find(name)])
    print(name, find(name).engine(golfsim.Variant()).path, len(compiles.buffer))
"""


@pytest.mark.slow
@pytest.mark.parametrize("home", LOADERS)
def test_a_second_process_compiles_nothing(home):
    Path("mine.py").write_text(SOURCE)
    command = [sys.executable, "-c", PROGRAM.format(LOADERS[home]), *PATHS]
    environment = os.environ | {"IPYTHONDIR": str(Path("ipython").absolute())}
    subprocess.run(command, env=environment, check=True)
    second = subprocess.check_output(command, env=environment, text=True)
    assert second.splitlines() == [f"{name} {path} 0" for name, path in PATHS.items()]


@pytest.mark.slow
def test_what_a_plugin_writes_to_a_file_that_it_leaves_open_is_kept():
    Path("mine.py").write_text(f'{PLUGIN}\nLOG = open("log.txt", "w")\nLOG.write("hello")\n')
    assert start("run", "--deals", 10, "--rules", "wrap", "--player", "mine.py:mine").wait() == 0
    assert Path("log.txt").read_text() == "hello"
