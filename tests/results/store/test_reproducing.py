"""Edits that a hash of the source cannot see must never be served old results, or added to them."""

import linecache
import shutil
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import pytest

import golfsim
from golfsim.common.errors import InputError
from golfsim.results.store.store import PlayerChanged
from golfsim.runner.api import run
from golfsim.runner.merging import merge
from tests.helpers import Stub, chunk_files, snapshot, table

pytestmark = pytest.mark.usefixtures("either_way")

PLAYER = """
import functools, os, pathlib, golfsim, weights
WEIGHT = {weight}

@functools.cache
def from_file():
    return int(pathlib.Path("weight.txt").read_text())

@functools.cache
def behind_a_cache():
    return WEIGHT

@golfsim.heuristic
def mine(play):
    return {expression} * play.height
"""
EDITS = {
    "getattr": 'getattr(weights, "WEI" + "GHT")',
    "globals": 'globals()["WEIGHT"]',
    "file": "from_file()",
    "environment": 'int(os.getenv("GOLF_WEIGHT"))',
    "cache": "behind_a_cache()",
}
ASKED = {"deals": 12, "rules": "wrap", "workers": 1}
FLAGS = ("run", "--rules", "wrap", "--workers", 1, "--player", "mine.py:mine", "--deals")


@pytest.fixture
def edit(monkeypatch):
    """Write the plug-in with a weight of 1 (as `tallest`) or -1 (as `shortest`)."""

    def write(how, weight):
        Path("mine.py").write_text(PLAYER.format(weight=weight, expression=EDITS[how]))
        Path("weights.py").write_text(f"WEIGHT = {weight}")
        Path("weight.txt").write_text(str(weight))
        monkeypatch.setenv("GOLF_WEIGHT", str(weight))

    return write


def strokes_of(player):
    return run(players=player, **ASKED).games().strokes.tolist()


def each_edit(*quick):
    """Every kind of edit. Each is compiled many times over, so the quick suite takes only some."""
    return [pytest.param(how, marks=[pytest.mark.slow] * (how not in quick)) for how in EDITS]


@pytest.mark.parametrize("rows", ["--rows", "--no-rows"])
@pytest.mark.parametrize("how", each_edit("getattr", "environment"))
def test_an_edited_file_is_refused_its_old_folder(how, rows, edit, cli):
    edit(how, 1)
    cli(*FLAGS, 12, rows, "--out", "a")
    Path("a/.lock").unlink(missing_ok=True)
    before, names = snapshot("a"), sorted(Path("a").rglob("*"))
    edit(how, -1)
    for more in ([12], [18], [12, "--start", 1000], [12, "--draw", "stuck"]):
        assert "another folder" in cli(*FLAGS, *more, rows, "--out", "a", exit_code=2).stderr
    assert (snapshot("a"), sorted(Path("a").rglob("*"))) == (before, names)
    edit(how, 1)
    assert "already" in cli(*FLAGS, 12, rows, "--out", "a").stderr


@pytest.mark.parametrize("how", each_edit("environment"))
def test_with_no_out_each_behaviour_gets_a_folder_and_finds_it_again(how, edit, cli):
    for weight, is_new in ((1, True), (-1, True), (-1, False), (1, False)):
        like = "tallest" if weight > 0 else "shortest"
        edit(how, weight)
        said = cli(*FLAGS, 12).stderr
        assert ("already" not in said) == is_new
        assert table(said.split()[-1]).strokes.tolist() == strokes_of(like)
    assert len([*Path("results").iterdir()]) == 2


@pytest.mark.parametrize("how", EDITS)
def test_an_edit_in_a_notebook_is_seen_by_all_that_reuses_games(how, edit, monkeypatch):
    weights, cell = ModuleType("weights"), {"__name__": "__main__"}
    source = PLAYER.format(weight=1, expression=EDITS[how])
    monkeypatch.setitem(sys.modules, "weights", weights)
    monkeypatch.setitem(linecache.cache, "<cell>", (0, None, source.splitlines(True), "<cell>"))
    exec(compile(source, "<cell>", "exec"), cell)

    def set_weight(weight):
        edit(how, weight)
        weights.WEIGHT = cell["WEIGHT"] = weight

    set_weight(1)
    results = run(players=[cell["mine"], "first"], out="a", **ASKED)
    assert results.games(player="mine").strokes.tolist() == strokes_of("tallest")
    before = snapshot("a")
    set_weight(-1)
    for reuse in (
        lambda: run(players=cell["mine"], out="a", **ASKED),
        lambda: run(players=cell["mine"], out="a", **ASKED | {"deals": 18}),
        lambda: golfsim.confirm(results, "first"),
        lambda: golfsim.replay(1, run=results),
    ):
        with pytest.raises(InputError, match="has changed"):
            reuse()
    assert snapshot("a") == before
    assert strokes_of(cell["mine"]) == strokes_of("shortest")


STUDIES = {
    "moves": lambda player: golfsim.moves(player, 3, rules="wrap")["move"].tolist(),
    "explain": lambda player: golfsim.explain(player, deals=3, hindsight=0).habits["mean"].sum(),
    "replay": lambda player: golfsim.replay(1, player, "wrap").moves,
}


@pytest.mark.parametrize("study", STUDIES.values(), ids=STUDIES)
def test_a_study_plays_the_player_as_a_run_now_would(study, edit):
    edit("file", 1)
    player = golfsim.load_player("mine.py:mine")
    before = study(player)
    Path("weight.txt").write_text("-1")
    assert before != study(player) == study("shortest")


@pytest.mark.slow
@pytest.mark.parametrize("how", EDITS)
def test_an_edit_between_commands_is_seen(how, edit):
    command = [sys.executable, "-m", "golfsim", *map(str, FLAGS), "12", "--out", "a"]
    for weight, exit_code in ((1, 0), (-1, 2)):
        edit(how, weight)
        assert subprocess.run(command, capture_output=True).returncode == exit_code


def test_a_folders_own_copy_and_a_merge_are_checked_too(edit, cli):
    for weight, start, out in ((1, 1, "a"), (-1, 9, "b")):
        edit("environment", weight)
        cli(*FLAGS, 12, "--start", start, "--no-rows", "--out", out)
    assert "has changed" in cli("run", "a", exit_code=2).stderr
    for folders, out in ((["a", "b"], "c"), (["b", "a"], "c"), (["b"], "a")):
        with pytest.raises(PlayerChanged):
            merge(folders, out=out, run_plugins=True)
    assert not Path("c").exists()


class Plugin(Stub):
    """Takes one more stroke on each deal that is a multiple of `every`, past `after`."""

    def __init__(self, every=10**9, after=0, speed=1e5):
        super().__init__(speed=speed)
        self.every, self.after = every, after

    def spec(self):
        return "stub.py:stub", {}

    def engine(self, variant):
        honest = super().engine(variant)

        def play(block):
            results = honest.play(block)
            strokes = results.strokes.copy()
            if block.first > self.after:
                changed = strokes[-block.first % self.every :: self.every]
                changed += changed > 0
            return results._replace(strokes=strokes)

        return type(honest)(play, "exact")


@pytest.mark.parametrize("kept", ["rows", "counts", "totals"])
def test_the_sample_is_a_small_share_and_sees_one_game_in_ten_thousand(kept):
    asked = ASKED | {"deals": 10**6, "rows": kept == "rows", "out": "a"}
    run(players=Plugin(), **asked)
    if kept == "totals":
        Path("a/chunks.jsonl").unlink()
    with pytest.raises(PlayerChanged):
        run(players=Plugin(every=10_000), **asked)
    run(players=(same := Plugin()), **asked)
    assert 60_000 < len(same.checked) < 140_000


def test_games_that_an_earlier_release_pooled_are_found():
    run(players=Plugin(every=1, after=500, speed=64), out="a", **ASKED | {"deals": 600})
    for player in (Plugin(speed=64), Plugin(every=1, speed=64)):
        with pytest.raises(PlayerChanged):
            run(players=player, out="a", **ASKED)


def test_with_its_rows_gone_or_damaged_a_player_is_checked_by_its_counts(caplog):
    run(players=Plugin(speed=64), out="a", **ASKED | {"deals": 1024})
    for path in chunk_files("a"):
        path.write_bytes(b"")
    shutil.copytree("a", "b", ignore=shutil.ignore_patterns("games", "chunks.jsonl"))
    for out in "ab":
        with pytest.raises(PlayerChanged):
            run(players=Plugin(every=2, speed=1), out=out, **ASKED)
    assert "playing deals 1 to 128 again" in " ".join(caplog.text.split())
