"""Folders that releases 1.0 and 2.0 wrote, in `tests/data/released-plugins*`. Never remake them."""

import json
import linecache
import pickle
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

import golfsim
from golfsim.results.store.store import PlayerChanged
from tests.helpers import DATA, chunk_files, snapshot

pytestmark = pytest.mark.usefixtures("uncompiled")

FROZEN = {1: DATA / "released-plugins", 2: DATA / "released-plugins-2"}
SMALL = "--deals 50 --rules wrap"
COMMANDS = {
    (1, "run-8f0d286cdd16"): f"--player single.py:single {SMALL}",
    (1, "run-502d938f3c73"): f"--player planned.py:planned {SMALL}",
    (1, "run-e69263e532f3"): "sweep.toml",
    (1, "run-2d82d430787d"): "--player first,perfect --deals 50 --rules strict --draw stuck "
    "--no-rows --seed 3",
    (2, "run-8f0d286cdd16"): f"--player single.py:single {SMALL}",
    (2, "run-73f14ff29af7"): f"--player random --game short.toml {SMALL}",
}
SLOW = {(1, "run-502d938f3c73"), (1, "run-2d82d430787d"), (2, "run-73f14ff29af7")}
RUNS = [pytest.param(*each, marks=[pytest.mark.slow] * (each in SLOW)) for each in COMMANDS]
PICKLED = pytest.mark.skipif(
    sys.version_info[:2] != (3, 11), reason="holds the bytecode of Python 3.11"
)
CELLS = [
    (2, "cell"),
    *(pytest.param(2, x, marks=PICKLED) for x in ("pickled", "with-variant", "holder")),
]


def copied(release, name):
    """A released folder, beside the sources that made it."""
    shutil.copytree(FROZEN[release] / "sources", ".", dirs_exist_ok=True)
    return shutil.copytree(FROZEN[release] / name, Path("results", name))


def defined_in_a_cell(name, monkeypatch, edit=lambda source: source):
    file = Path("holder.py" if name == "holder" else "cell.py")
    source, cell = edit(file.read_text()), {"__name__": "__main__"}
    monkeypatch.setitem(linecache.cache, "<cell>", (0, None, source.splitlines(True), "<cell>"))
    exec(compile(source, "<cell>", "exec"), cell)
    return cell[name.replace("-", "_")]


@pytest.mark.parametrize(
    "folder", sorted(DATA.glob("released-plugins*/*/manifest.json")), ids=lambda x: x.parent.name
)
def test_every_folder_opens_whole(folder):
    results = golfsim.load(shutil.copytree(folder.parent, "copy"))
    assert results.finished and set(results.summary().deals) == {50}


@pytest.mark.slow
@pytest.mark.parametrize(("release", "name"), RUNS)
def test_the_same_command_finds_its_default_folder_with_nothing_to_play(release, name, cli):
    folder = copied(release, name)
    said = cli("run", *COMMANDS[release, name].split()).stderr
    assert "all been played already" in said
    assert list(Path("results").iterdir()) == [folder]


@pytest.mark.slow
@pytest.mark.parametrize(("release", "name"), [*RUNS, *CELLS])
def test_a_folder_resumes_and_tops_up_from_the_code_that_it_kept(release, name, cli):
    folder = copied(release, name)
    for source in Path().glob("*.py"):
        source.unlink()
    before, files = golfsim.load(folder), chunk_files(folder)
    assert "all been played already" in cli("run", folder, "--run-plugins").stderr
    assert chunk_files(folder) == files
    cli("run", folder, "--deals", 80)
    after = golfsim.load(folder)
    assert after.series == before.series
    assert set(after.summary().deals) == {80}
    if files:
        pd.testing.assert_frame_equal(after.games(deals=range(1, 51)), before.games())


@pytest.mark.slow
@pytest.mark.parametrize(("release", "name"), CELLS)
def test_a_notebook_cell_is_still_the_player_that_was_stored(release, name, monkeypatch):
    folder = copied(release, name)
    golfsim.run(folder, run_plugins=True)  # Its author has run the code that it keeps.
    player = defined_in_a_cell(name, monkeypatch)
    results = golfsim.run(players=player, deals=80, rules="wrap", out=folder)
    assert results.series == golfsim.load(FROZEN[release] / name).series
    assert results.deals(results.find()) == 80


@pytest.mark.slow
def test_an_edited_cell_is_not_taken_for_the_stored_one(monkeypatch):
    folder = copied(2, "cell")
    golfsim.run(folder, run_plugins=True)
    before = snapshot(folder)
    # It plays the same games, so only its source can tell.
    player = defined_in_a_cell("cell", monkeypatch, lambda x: x.replace("3 * long", "1 + 3 * long"))
    with pytest.raises(golfsim.InputError, match="a different player named 'cell'"):
        golfsim.run(players=player, deals=80, rules="wrap", out=folder)
    assert snapshot(folder) == before


@pytest.mark.slow
def test_a_file_with_a_new_comment_tops_up_and_adds_rules_as_the_same_player(cli):
    folder = copied(2, "run-8f0d286cdd16")
    cli("run", folder, "--run-plugins")
    Path("single.py").write_text("# A remark.\n" + Path("single.py").read_text())
    for rules in ("strict", "wrap,strict"):
        cli("run", "--player", "single.py:single", "--deals", 60, "--rules", rules, "--out", folder)
    results = golfsim.load(folder)
    assert len({each.identity for each in results.series}) == 1
    assert results.summary().deals.tolist() == [60, 60]


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("run-5c62314888e4", "Import from golfsim itself"),
        ("cell", "Import from golfsim itself"),
        ("pickled", "Release 1 stored this player as bytecode"),
        ("with-variant", "Release 1 stored this player as bytecode"),
    ],
)
def test_code_that_only_release_1_could_run_says_what_to_do(name, said, cli):
    folder = copied(1, name)
    before = snapshot(folder)
    assert said in " ".join(cli("run", folder, "--run-plugins", exit_code=2).stderr.split())
    assert snapshot(folder) == before


def test_bytecode_is_not_loaded_by_another_python(cli, monkeypatch):
    player = golfsim.heuristic(lambda play: play.rank)
    sent = pickle.dumps(player)
    monkeypatch.setattr("golfsim.players.plugins.standalone.PYTHON", "3.99")
    golfsim.run(players=player, deals=10, rules="wrap", out="a")
    assert "bytecode of Python 3.99, which no other" in cli("run", "a", exit_code=2).stderr
    wanted = "bytecode of Python {}.{}, which no other".format(*sys.version_info)
    with pytest.raises(golfsim.PlayerError, match=wanted):
        pickle.loads(sent)
    assert golfsim.load("a").finished


def test_released_bytecode_of_another_python_is_refused(cli):
    folder = copied(2, "with-variant")
    [file] = folder.glob("players/*/*.py")
    file.write_text(file.read_text().replace("'3.11')", "'3.9')"))
    assert "bytecode of Python 3.9" in cli("run", folder, "--run-plugins", exit_code=2).stderr


@pytest.mark.parametrize("rows", [True, False])
def test_games_that_release_1_played_otherwise_do_not_pool_with_todays(rows, monkeypatch):
    """Its players had today's identities, so only their play can tell."""
    monkeypatch.setattr("golfsim.results.store.reloading._BUILT_IN_SECONDS", 0)
    asked = {"game": {"columns": 7, "height": 5, "stock": 13}, "deals": 40, "rows": rows}
    tallest, first = map(golfsim.load_player, ("tallest", "first"))
    with monkeypatch.context() as then:
        then.setattr(type(tallest), "identity", tallest.identity)
        golfsim.run(players=first.named("tallest"), out="old", rules="wrap", **asked)
    golfsim.run(players=tallest, out="new", rules="wrap", start=41, **asked)
    manifest = json.loads(Path("old/manifest.json").read_text()) | {"golfsim": "1.1.0"}
    del manifest["series"][0]["release"]
    manifest["series"][0]["recipe"] = "tallest"
    Path("old/manifest.json").write_text(json.dumps(manifest))
    golfsim.run(players=first, out="old", rules="wrap", **asked)  # It is now today's folder.
    with pytest.raises(PlayerChanged):
        golfsim.run(players=tallest, out="old", rules="wrap", start=41, **asked)
    for folders in (["old", "new"], ["new", "old"]):
        with pytest.raises(PlayerChanged):
            golfsim.merge(*folders)
