"""`golfsim replay`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from golfsim.game.boards.formats import parse_board
from golfsim.game.deals.decks import deal
from tests.helpers import DATA
from tests.players.odds import plain

plainly = plain.plainly

BOARDS = DATA / "boards"
TRAP = "Stock: KS\nFoundation: 4C\n: 5H\n: 6D 5S\n" + ":\n" * 5
PLUGIN = """\
import golfsim
@golfsim.heuristic
def low(play):
    return -play.rank
"""


def answer(cli, *arguments, **options):
    return json.loads(cli("replay", *arguments, "--format", "json", **options).stdout)


@pytest.mark.slow
def test_text_and_json_tell_the_same_game(cli):
    options = (10, "--deck", "pysol", "--player", "first", "--rules", "wrap")
    game, text = answer(cli, *options), cli("replay", *options, "--boards").stdout
    assert game["perfect"] == {"strokes": 0, "stock_left": 5}
    assert game["steps"][game["losing_step"] - 1]["cost"] > 0
    assert text.startswith(f"first (fair) loses with {game['strokes']} stroke")
    assert f"In hindsight, the win slipped away at move {game['losing_step']}." in text
    assert text.count("Foundation:") == len(game["moves"])
    assert max(map(len, text.splitlines())) < 80
    assert "fair" not in game


def test_your_own_game_judged_fairly(plainly, cli):
    game = answer(cli, "-", "--moves", "5H d", "--fair", input=TRAP)
    assert (game["player"], game["finished"], game["moves"]) == ("you", True, [1, "draw"])
    assert game["fair"] == {"start": 1, "skill": -1, "luck": 0, "result": 0}
    figures = [
        (step["win_probability"], step["regret"], step["best_bet"]) for step in game["steps"]
    ]
    assert figures == [(0, 1, 2), (0, 0, None)]


@pytest.mark.slow
def test_a_board_with_nothing_turned_yet(cli):
    game = answer(cli, BOARDS / "midgame" / "nothing-turned-yet.txt", "--fair")
    assert (game["moves"][0], game["steps"][0]["card"]) == ("draw", "QH")
    assert round(game["fair"]["start"], 5) == 0.15528


@pytest.mark.slow
def test_pysolfc_numbers(cli):
    assert answer(cli, "#123") == answer(cli, 123, "--deck", "pysol")
    assert parse_board(json.dumps(answer(cli, "ms40000")["board"])) == deal("ms40000")
    game = answer(cli, 50000000000000000001, "--deck", "pysol", "--player", "random")
    assert (game["deal"], game["perfect"]["strokes"]) == (50000000000000000001, 0)


@pytest.mark.slow
def test_a_run_of_listed_deals_replays_without_its_file(cli):
    Path("mine.txt").write_text(cli("deal", "--deals", 12, "--deck", "pysol").stdout)
    options = ("--deals-file", "mine.txt", "--seed", 4, "--player", "random", "--rules", "strict")
    cli("run", *options, "--out", "run")
    from_file = answer(cli, 10, *options)
    Path("mine.txt").unlink()
    assert answer(cli, 10, "--run", "run") == from_file
    assert parse_board(json.dumps(from_file["board"])) == deal(10, deck="pysol")


@pytest.mark.slow
def test_a_graded_list_keeps_its_numbers(cli):
    Path("easy.csv").write_text("deal,deck,seed\n70,golfsim,5\n3,golfsim,5\n")
    options = ("--player", "random", "--rules", "strict")
    cli("run", "--deals-file", "easy.csv", *options, "--out", "run")
    source = answer(cli, 70, "--seed", 5, *options)
    for where in (("--deals-file", "easy.csv"), ("--run", "run")):
        result = cli("replay", "--deal", 70, *where, *options, "--format", "json")
        assert json.loads(result.stdout) | {"deck": "golfsim"} == source
        assert "did not play" not in result.stderr
        assert "has no deal 1" in cli("replay", 1, *where, exit_code=2).stderr


@pytest.mark.slow
def test_a_run_supplies_its_game(cli):
    cli("run", "--game", "tripeaks", "--deals", 5, "--player", "first", "--out", "run")
    game = answer(cli, 3, "--run", "run")
    assert game == answer(cli, 3, "--game", "tripeaks", "--player", "first")
    assert (game["game"], game["rules"]) == ("tripeaks", "wrap")
    assert answer(cli, 3, "--run", "run", "--moves", "d")["finished"] is False


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-", "--moves", "2 1"], "Move 2, '1', cannot be made"),
        (["-", "--moves", "2", "--player", "first"], "not both"),
        ([1, "--game", "escalator", "--moves", "x"], "column or slot"),
    ],
)
def test_bad_input_exits_2(cli, arguments, cause):
    assert cause in cli("replay", *arguments, input=TRAP, exit_code=2).stderr


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="It needs a pseudo-terminal.")
def test_stored_code_runs_at_a_terminal_only_by_consent(cli, as_a_new_user):
    Path("mine.py").write_text(PLUGIN)
    cli("run", "--deals", 5, "--player", "mine.py:low", "--rules", "wrap", "--out", "run")
    command = [sys.executable, "-m", "golfsim", "replay", "3", "--run", "run"]

    def at_a_terminal(typed, *options):
        ours, theirs = os.openpty()
        os.write(ours, typed)
        done = subprocess.run(
            [*command, *options], stdin=theirs, stderr=theirs, stdout=subprocess.PIPE, timeout=300
        )
        os.write(theirs, b" ")  # So that there is something to read.
        shown = os.read(ours, 10_000).decode()
        os.close(ours), os.close(theirs)
        return done.returncode, "Run it?" in shown

    as_a_new_user()
    assert at_a_terminal(b"\n") == (2, True)
    assert at_a_terminal(b"y\n") == (0, True)
    assert at_a_terminal(b"") == (0, False)
    as_a_new_user()
    assert at_a_terminal(b"", "--run-plugins") == (0, False)
