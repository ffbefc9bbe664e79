"""`tests/data/released-plugins` holds folders that release 1.0.0 wrote: never regenerate them."""

import linecache
import pickle
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

import golfsim
from tests.helpers import DATA, chunk_files

FROZEN = DATA / "released-plugins"
SMALL = "--deals 50 --rules wrap"
COMMANDS = {
    "run-8f0d286cdd16": f"--player single.py:single {SMALL}",
    "run-5c62314888e4": f"--player helped.py:helped {SMALL}",
    "run-502d938f3c73": f"--player planned.py:planned {SMALL}",
    "run-e69263e532f3": "sweep.toml",
    "run-2d82d430787d": "--player first,perfect --deals 50 --rules strict --draw stuck "
    "--no-rows --seed 3",
}
PICKLED = pytest.mark.skipif(
    sys.version_info[:2] != (3, 11), reason="holds the bytecode of Python 3.11"
)
CELLS = ["cell", *(pytest.param(name, marks=PICKLED) for name in ("pickled", "with-variant"))]


@pytest.fixture(autouse=True)
def beside_the_sources(in_an_empty_folder):
    shutil.copytree(FROZEN / "sources", ".", dirs_exist_ok=True)
    Path("aid.py").write_text(Path("aid.py").read_text().replace(".simulator", ".engines"))


def copied(name):
    return shutil.copytree(FROZEN / name, Path("results", name))


@pytest.mark.parametrize("name", COMMANDS)
def test_the_same_command_finds_its_default_folder_with_nothing_to_play(name, cli):
    folder = copied(name)
    said = cli("run", *COMMANDS[name].split()).stderr
    assert "all been played already" in said
    assert list(Path("results").iterdir()) == [folder]


@pytest.mark.parametrize("name", [*COMMANDS, *CELLS])
def test_a_folder_resumes_and_tops_up_from_the_code_that_it_kept(name, cli):
    folder = copied(name)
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


@pytest.mark.parametrize("name", CELLS)
def test_a_notebook_cell_is_still_the_player_that_was_stored(name, monkeypatch):
    source, cell = Path("cell.py").read_text(), {"__name__": "__main__"}
    monkeypatch.setitem(linecache.cache, "<cell>", (0, None, source.splitlines(True), "<cell>"))
    exec(compile(source, "<cell>", "exec"), cell)
    player = cell[name.replace("-", "_")]
    results = golfsim.run(players=player, deals=80, rules="wrap", out=copied(name))
    assert results.series == golfsim.load(FROZEN / name).series
    assert results.deals(results.find()) == 80


def test_bytecode_is_not_loaded_by_another_python(cli, monkeypatch):
    player = golfsim.heuristic(lambda play: play.rank)
    golfsim.run(players=player, deals=10, rules="wrap", out="a")
    sent = pickle.dumps(player)
    monkeypatch.setattr("golfsim.players.plugins.standalone.PYTHON", "3.99")
    wanted = "bytecode of Python {}.{}, which Python 3.99 cannot".format(*sys.version_info)
    assert wanted in cli("run", "a", exit_code=2).stderr
    with pytest.raises(golfsim.PlayerError, match=wanted):
        pickle.loads(sent)
    assert golfsim.load("a").finished


def test_released_bytecode_of_another_python_is_refused(cli):
    folder = copied("with-variant")
    if sys.version_info[:2] == (3, 11):  # Give it the first instruction of Python 3.13.
        [file] = folder.glob("players/*/*.py")
        file.write_text(file.read_text().replace("\\x97\\x00", "\\x95\\x00"))
    assert "another version of Python" in cli("run", folder, "--run-plugins", exit_code=2).stderr
