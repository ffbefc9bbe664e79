"""The working tree against an earlier commit, on one core: `python benchmarks/earlier.py HEAD~5`.

Each row is one program, run on both in turn. Name some words to run only the rows that have one.
"""

import argparse
import io
import subprocess
import tarfile
import tempfile
from functools import partial
from pathlib import Path

from commands import FIRST_USES, edit_seconds, first_use_seconds
from measure import ROOT, print_table, python

TIMED = """
import sys, time, numpy, golfsim, evaluators
Deck = sys.modules[golfsim.deal.__module__].Deck  # Wherever that commit keeps it.
{set_up}
work()
times = []
for _ in range({turns}):
    start = time.process_time()
    answer = work()
    times.append(time.process_time() - start)
print(min(times), answer)
"""
PLAYING = """
game = golfsim.load_game({game!r})
play = {player}.engine(golfsim.Variant({rules!r}, game=game)).play
block = Deck("pysol", game=game).block(7001, {deals})
work = lambda: int(play(block)[0].sum())
"""
ODDS = """
boards = [golfsim.deal(n, game={!r}) for n in range(1, {})]
work = lambda: [golfsim.odds(each, {!r}, workers=1).value for each in boards]
"""
BATCH = "golfsim.batch_evaluator(lambda ends: numpy.asarray(ends).sum(1) / 999 - ends.cards_left)"
SOLVING = """
boards = [golfsim.deal(n, game={game!r}, seed=2027) for n in range(1, 301)]
work = lambda: sum(golfsim.solve(each).outcome.traditional for each in boards)
"""
OWN = "golfsim.heuristic(lambda play: play.height + len(play.goes_with()) - play.unseen(play.rank))"
DEALING = """
play, firsts = golfsim.load_player("tallest").engine(golfsim.Variant()).play, range(1, 10**7, 8192)
work = lambda: sum(int(play(Deck().block(first, 8192)).strokes[0]) for first in firsts)
"""
ROWS = """
import tempfile
def work():
    with tempfile.TemporaryDirectory() as out:
        return golfsim.run(deals="30M", rules="wrap", out=out, workers=1).win_rate().value
"""


def playing(player: str, game: str, rules: str, deals: int) -> str:
    named = player if "." in player else f"golfsim.load_player({player!r})"
    return PLAYING.format(player=named, game=game, rules=rules, deals=deals)


def calling(call: str) -> str:
    return f"work = lambda: golfsim.{call}"


PROGRAMS = {
    "evaluator: `caddie`": (playing("caddie", "golf", "wrap", 30_000), 3),
    "evaluator: `caddie`, TriPeaks": (playing("caddie", "tripeaks", "wrap", 20_000), 3),
    "evaluator: nine terms": (playing("evaluators.WEIGHED", "golf", "wrap", 30_000), 3),
    "evaluator: a batch": (playing(BATCH, "golf", "wrap", 5000), 3),
    "planner: `expert`": (playing("expert", "golf", "wrap", 10_000), 3),
    "wide: All in a Row": (playing("winnable", "all-in-a-row", "wrap", 3000), 1),
    "wide: Black Hole": (playing("winnable", "black-hole", "wrap", 6000), 1),
    "wide: `double-golf`": (playing("winnable", "double-golf", "no-wrap", 600), 1),
    "pairs: `tallest`": (playing("tallest", "pyramid", "pairs", 200_000), 2),
    "pairs: `random`": (playing("random", "pyramid", "pairs", 200_000), 2),
    "pairs: a user's": (playing(OWN, "pyramid", "pairs", 100_000), 2),
    "`solve` in a loop: Golf": (SOLVING.format(game="golf"), 1),
    "`solve` in a loop: Black Hole": (SOLVING.format(game="black-hole"), 1),
    "odds under strict": (ODDS.format("golf", 9, "strict"), 1),
    "odds under wrap": (ODDS.format("golf", 3, "wrap"), 1),
    "odds estimated, in TriPeaks": (ODDS.format("tripeaks", 5, "wrap"), 1),
    "`moves`": (calling("moves('tallest', 200_000).shape[0]"), 3),
    "`deal_features`": (calling("deal_features(200_000).kings.sum()"), 3),
    "`grade`": (calling("grade(1000, workers=1).winnable.sum()"), 1),
    "`explain`": (calling("explain('tallest', 'expert', deals=10_000, workers=1).gap"), 1),
    "`train`": (calling("train('tripeaks', budget='20k', workers=1).win_rate.value"), 1),
    "main job: `tallest`, with dealing": (DEALING, 5),
    "main job: `run` with rows": (ROWS, 3),
}


def unpacked(commit: str) -> Path:
    """A folder with that commit's package. It is kept, and so are the kernels that it compiles."""
    name = subprocess.check_output(["git", "rev-parse", commit], cwd=ROOT, text=True).strip()
    folder = Path(tempfile.gettempdir(), f"golfsim-{name}")
    if not (folder / "golfsim" / "version.py").exists():
        archive = subprocess.check_output(["git", "archive", name, "golfsim"], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
    return folder


def program_seconds(set_up: str, turns: int, answers: set[str], package: Path) -> float:
    printed = python(package, ["-c", TIMED.format(set_up=set_up, turns=turns)])[1]
    seconds, answer = printed.split(maxsplit=1)
    answers.add(answer)
    assert len(answers) == 1, f"The answers differ: {answers}"
    return float(seconds)


def row(name: str, seconds: partial[float], earlier: Path) -> list[str]:
    """Noise comes in spells, so the two take turns, and the least time of each counts."""
    turns = [(seconds(earlier), seconds(ROOT)) for _ in range(3 if name in PROGRAMS else 1)]
    then, now = map(min, zip(*turns, strict=True))
    return [name, f"{then:.2f}", f"{now:.2f}", f"{then / now:.2f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("words", nargs="*")
    asked = parser.parse_args()
    work = {f"first use: `{each}`": partial(first_use_seconds, each) for each in FIRST_USES}
    work["an edited evaluator"] = partial(edit_seconds)
    work |= {name: partial(program_seconds, *each, set()) for name, each in PROGRAMS.items()}
    names = (name for name in work if any(word in name for word in asked.words or [""]))
    rows = (row(name, work[name], unpacked(asked.commit)) for name in names)
    print_table(("CPU seconds", "Then", "Now", "Ratio"), rows)
