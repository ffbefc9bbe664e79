import json
from pathlib import Path

import pytest

import golfsim

pytestmark = pytest.mark.usefixtures("either_way")

PLUG_IN = """
import golfsim
open("ran", "w").close()

@golfsim.heuristic
def mine(play):
    return play.height
"""
READER = """
import functools
import golfsim

@functools.cache
def sign():
    return int(open("sign").read())

@golfsim.heuristic
def mine(play):
    return sign() * play.height
"""
COMMANDS = ["run a --deals 30", "run a/experiment.toml --out b", "replay --run a --deal 3"]


@pytest.fixture
def kept():
    Path("mine.py").write_text(PLUG_IN)
    golfsim.run(players="mine.py:mine", deals=20, rules="wrap", out="a")
    Path("ran").unlink()
    return next(Path("a").glob("players/*/mine.py"))


@pytest.mark.parametrize("command", COMMANDS)
def test_stored_code_needs_its_author_or_the_flag_once(cli, kept, as_a_new_user, command):
    cli(*command.split())
    Path("ran").unlink()
    as_a_new_user()
    assert "--run-plugins" in cli(*command.split(), exit_code=2).stderr
    assert not Path("ran").exists()
    cli(*command.split(), "--run-plugins")
    cli(*command.split())


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("file", ["mine.py", "numbers_.py"])
def test_altered_code_is_a_strangers(cli, kept, command, file):
    kept.with_name(file).write_text(PLUG_IN + "# Altered.\n")
    assert "No code was run" in cli(*command.split(), exit_code=2).stderr
    assert not Path("ran").exists()


@pytest.mark.parametrize("target", ["../../other.py:mine", "other:mine"])
def test_a_recipe_cannot_reach_past_the_trusted_files(cli, kept, target):
    Path("a/other.py").write_text(PLUG_IN)
    file = Path("a/experiment.toml")
    file.write_text(file.read_text().replace("mine.py:mine", target))
    assert "No code was run" in cli("run", "a", exit_code=2).stderr


def test_two_players_with_one_source_are_never_pooled():
    Path("mine.py").write_text(READER)
    for out, sign, start in (("a", "1", 1), ("b", "-1", 21), ("c", "1", 21)):
        Path("sign").write_text(sign)
        golfsim.run(players="mine.py:mine", deals=20, start=start, rules="wrap", out=out)
    for join in (golfsim.merge, golfsim.load):
        with pytest.raises(golfsim.InputError, match="same trial deals differently"):
            join("a", "b")
    assert golfsim.merge("a", "c").summary().deals.tolist() == [40]

    manifest = json.loads(Path("c/manifest.json").read_text())
    del manifest["series"][0]["probe"]
    Path("c/manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(golfsim.InputError, match="merge with --run-plugins"):
        golfsim.merge("a", "c")
    assert golfsim.merge("a", "c", run_plugins=True).summary().deals.tolist() == [40]
