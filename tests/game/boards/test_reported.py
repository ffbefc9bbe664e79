"""Boards and game files in other programs' forms. The verdicts are from a separate search."""

import json
from pathlib import Path

import pytest

from golfsim import InputError, load_game, read_board, solve
from tests.helpers import DATA

REPORTED = DATA / "boards" / "reported"


@pytest.mark.parametrize(
    ("name", "game", "outcome"),
    [
        ("unlabelled-piles", "tripeaks", (0, 12)),
        ("zero-for-ten", "tripeaks", (0, 13)),
        ("rows-bottom-up", "tripeaks", (0, 12)),
        ("labelled-tableau", "tripeaks", (0, 14)),
        ("row-of-digits", "tripeaks", (0, 8)),
        ("bottom-row-cleared", "tripeaks", (1, 0)),
        ("pysolfc-escalator", "escalator", (5, 0)),
        ("pysolfc-black-hole", "black-hole", (41, 0)),
    ],
)
def test_a_board_gives_its_verdict(name, game, outcome):
    assert solve(read_board(REPORTED / f"{name}.txt", game=game, notify=len)).outcome == outcome


def test_one_line_says_which_order_was_taken():
    notices = []
    read_board(REPORTED / "one-line-either-order.txt", game="tripeaks", notify=notices.append)
    assert "from the buried cards to the exposed row" in notices[0]


def test_slots_that_may_be_counted_from_0_must_say():
    with pytest.raises(InputError, match="add first_slot = 0, or first_slot = 1"):
        load_game(REPORTED / "counted-from-0.toml")
    Path("mine").write_text((REPORTED / "counted-from-0.toml").read_text() + "\nfirst_slot = 0")
    assert load_game("mine").layout.covered_by[:2] == ((2, 3), (4, 5))


def test_a_wide_game_is_drawn_and_its_json_reads_back(cli):
    wall = REPORTED / "wide-wall.toml"
    assert " ## " + "## " * 11 in cli("games", wall).stdout
    Path("wall.json").write_text(cli("games", wall, "--format", "json").stdout)
    keys = json.loads(Path("wall.json").read_text())
    assert load_game("wall.json") == load_game(keys) == load_game(wall)


def test_an_end_rule_is_not_a_game():
    with pytest.raises(InputError, match="--rules wrap"):
        load_game("relaxed-golf")
