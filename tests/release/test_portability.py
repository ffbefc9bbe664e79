"""The same answers on a CPU without AVX2, and with every array access checked."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
from dataclasses import replace
import golfsim

@golfsim.heuristic
def wide(play):
    return None if play.rank == 7 else 1000 * play.height // (play.unseen(play.rank) + 1)

@golfsim.heuristic
def curved(play, power=1.3):
    return play.height**power - 0.1 * play.rank * play.unseen(play.rank) ** 0.5 // 0.3

players = ["tallest", "careless+random", "longest-run", wide, curved]
players.append({"player": "expert", "deals": 200})
players.append({"player": "perfect", "deals": 40, "draw": "any,stuck"})
players.append({"player": "master", "deals": 3})
games = golfsim.run(deals=3000, players=players).games()
print(games.sort_values(["player", "rules", "draw", "deal"]).to_csv(index=False))
for rules, draw in (("strict", "any"), ("wrap", "any"), ("wrap", "stuck")):
    position = golfsim.deal(18, deck="pysol")
    line = golfsim.solve(position, rules, draw).moves
    print(line)
    for move in line[:18]:
        position = position.after(move, golfsim.Variant(rules, draw))
    print([golfsim.odds(position, rules, draw, objective) for objective in ("win", "strokes")])
"""


def answers(folder, **settings):
    (folder / "program.py").write_text(PROGRAM)
    command = [sys.executable, "program.py"]
    return subprocess.check_output(command, cwd=folder, env=os.environ | settings, text=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "value"), [("NUMBA_CPU_NAME", "generic"), ("NUMBA_BOUNDSCHECK", "1")]
)
def test_answers_are_identical(name, value, tmp_path):
    expected = answers(tmp_path)
    assert len(expected.splitlines()) > 40_000
    own_cache = {name: value, "GOLFSIM_CACHE_DIR": str(tmp_path / "cache")}
    assert answers(tmp_path, **own_cache) == expected
