"""`tests/data/played-1` was written by release 2.0.0: never regenerate it."""

import shutil
from pathlib import Path

import golfsim
from tests.helpers import DATA

FROZEN = DATA / "played-1"


def test_a_saved_history_opens_whole():
    folder = shutil.copytree(FROZEN, Path("games"))
    games = golfsim.history(folder, notify=print)
    assert games[["game", "group", "finished", "strokes"]].values.tolist() == [
        ["golf", "on your own", True, 13],
        ["tripeaks", "on your own", True, 3],
        ["relaxed-pyramid", "with help", True, 4],
        ["golf", "on your own", False, 35],
        ["golf", "on your own", False, 35],
        ["tripeaks", "beside a table", False, 27],
    ]
    assert (
        golfsim.replay(games["file"][0]).moves
        == golfsim.replay(18, deck="pysol", player="first").moves
    )
    table = golfsim.standing(folder).table
    assert table.query("player == 'you'")["games"].sum() == 4
