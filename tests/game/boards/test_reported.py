"""Boards and game files in other programs' forms. The verdicts are from a separate search."""

import json
from pathlib import Path

import pytest

from golfsim import InputError, load_game, read_board, solve
from tests.helpers import DATA

REPORTED = DATA / "boards" / "reported"


@pytest.mark.slow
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
        ("peaks-two-lines", "tripeaks", (0, 11)),
        ("peaks-other-label", "tripeaks", (0, 1)),
        ("peaks-wrapped-stock", "tripeaks", (0, 9)),
        ("singular-suits", "tripeaks", (1, 0)),
        ("pyramid-round", "relaxed-pyramid", (3, 0)),
        ("pyramid-bare-stock", "relaxed-pyramid", (2, 0)),
        ("pyramid-foundation", "relaxed-pyramid", (0, 0)),
    ],
)
def test_a_board_gives_its_verdict(name, game, outcome):
    assert solve(read_board(REPORTED / f"{name}.txt", game=game, notify=len)).outcome == outcome


@pytest.mark.parametrize(
    ("name", "game", "said"),
    [
        ("one-line-either-order", "tripeaks", "from the buried cards to the exposed row"),
        ("peaks-one-line", "tripeaks", "from the buried cards to the exposed row"),
        ("first-card-turned", "relaxed-pyramid", "AC, as the card already turned up"),
    ],
)
def test_one_line_says_which_order_was_taken(name, game, said):
    notices = []
    read_board(REPORTED / f"{name}.txt", game=game, notify=notices.append)
    assert said in notices[0]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("card-left-out", "8H cannot lie under JD"), ("pyramid-game-hint", "--game pyramid")],
)
def test_a_board_that_is_not_golfs(name, cause):
    with pytest.raises(InputError, match=cause):
        read_board(REPORTED / f"{name}.txt")


def test_whole_numbers_may_be_written_with_a_point():
    assert load_game(REPORTED / "level-point-zero.json").stock == 18
    assert load_game({"covered_by": [[2.0], []], "decks": 1.0}) == load_game(
        {"covered_by": [[2], []]}
    )
    with pytest.raises(InputError, match="stock must be a whole number"):
        load_game({"columns": [1], "stock": 1.5})


@pytest.mark.parametrize("key", ["remarks", "cards", "notes", "author", "score", "level"])
def test_a_key_that_is_no_slip_gets_no_guess(key):
    with pytest.raises(InputError, match=f"Unknown key '{key}'. Choose from"):
        load_game({"columns": [1], key: 1})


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
