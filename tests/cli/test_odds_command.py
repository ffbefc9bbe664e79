"""`golfsim odds`."""

import csv
import json
import re
from pathlib import Path

import pytest

from tests.helpers import DATA
from tests.players.odds import plain

plainly = plain.plainly

BOARDS = DATA / "boards"

# Playing the 5 wins if the 2 comes before the 6. After any other move the 6 is needed twice.
COACHED = "Unseen: 6D KS 2H\nFoundations: 4C\n: 5H\n: 7S 3D\n" + ":\n" * 5


def answer(cli, *arguments, **options):
    return json.loads(cli("odds", *arguments, "--format", "json", **options).stdout)


def test_json_gives_each_move_best_first(plainly, cli):
    found = answer(cli, "-", input=COACHED)
    assert (found["rules"], found["draw"], found["objective"]) == ("strict", "any", "win")
    assert (found["win_probability"], found["best_move"]) == (0.5, 1)
    assert found["moves"] == [
        {"move": 1, "win_probability": 0.5},
        {"move": 2, "win_probability": 0},
        {"move": "draw", "win_probability": 0},
    ]


def test_a_game_file_gives_the_rules(plainly, cli, tmp_path):
    game = tmp_path / "wrapping.toml"
    game.write_text('columns = 7\nheight = 5\nrules = "wrap"\n')
    assert answer(cli, "-", "--game", game, input=COACHED)["rules"] == "wrap"


def test_several_rules_give_a_list(plainly, cli):
    found = answer(cli, "-", "--draw", "any,stuck", "--objective", "strokes", input=COACHED)
    assert [(each["draw"], each["expected_strokes"]) for each in found] == [
        ("any", 0.5),
        ("stuck", 0.5),
    ]
    assert [len(each["moves"]) for each in found] == [3, 2]


def test_text_coaches(plainly, cli):
    text = cli("odds", "-", input=COACHED).stdout
    assert text.startswith("Chance to win: 50.000%")
    assert "strict rules, draw any" in text
    assert [line.split() for line in text.splitlines()[-3:]] == [
        ["play", "5H,", "column", "1", "50.000%", "best"],
        ["play", "3D,", "column", "2", "0.000%"],
        ["draw", "0.000%"],
    ]


def test_a_lost_cause_points_to_strokes(plainly, cli):
    text = cli("odds", "-", input=COACHED.replace("6D", "9D")).stdout
    assert "--objective strokes" in text
    assert not any(line.endswith("best") for line in text.splitlines())


@pytest.mark.slow
def test_a_board_needs_no_stock_line(cli):
    without_stock = answer(cli, BOARDS / "midgame" / "stock-not-given.txt")
    source = {"deck": "pysol", "seed": 0, "deal": 10}
    assert without_stock | source == answer(cli, "--deck", "pysol", "--deal", 10)


@pytest.mark.slow
def test_a_board_with_nothing_turned_yet(cli):
    found = answer(cli, BOARDS / "midgame" / "nothing-turned-yet.txt")
    assert (round(found["win_probability"], 5), found["best_move"]) == (0.15528, "draw")


@pytest.mark.slow
@pytest.mark.parametrize("number", ["#10", "ms10", "50000000000000000001"])
def test_pysolfc_numbers(cli, number):
    found = answer(cli, number, "--deck", "pysol", "--rules", "dead-ends", "--draw", "stuck")
    dealt = json.loads(cli("deal", number, "--deck", "pysol", "--format", "json").stdout)
    assert found["board"]["tableau piles"] == dealt["tableau piles"]


def test_progress_goes_to_standard_error(plainly, cli, monkeypatch):
    monkeypatch.setattr("golfsim.common.notices._FIRST_LINE_SECONDS", -1)
    result = cli("odds", "-", "--format", "json", input=COACHED)
    assert "Finding the odds under strict rules, draw any: 0%" in result.stderr
    assert json.loads(result.stdout)["win_probability"] == 0.5


@pytest.mark.parametrize(
    ("arguments", "board", "message"),
    [
        (["-"], COACHED.partition("\n")[2], "unseen cards cannot be told"),
        (["-", "--objective", "score"], COACHED, "Choose from: win, strokes"),
        pytest.param(
            ["--deal", 1, "--max-memory", 0.001], None, "raise --max-memory", marks=pytest.mark.slow
        ),
        (["--deal", 1, "--player", "perfect"], None, "does not weigh moves"),
        (["3", "--deals", 5], None, "but not both"),
        (["1-20000"], None, "--player fair-optimum"),
    ],
)
def test_refusals_give_the_remedy(cli, arguments, board, message):
    result = cli("odds", *arguments, input=board, exit_code=2)
    assert message in result.stderr
    assert not result.stdout


TINY = ("--game", "tiny.json", "--objective", "strokes")


@pytest.fixture
def tiny():
    Path("tiny.json").write_text('{"columns": 2, "height": 2, "stock": 3, "rules": "wrap"}')


@pytest.mark.parametrize("deals", [["2-4"], ["2,3,4"], ["--deals", 3, "--start", 2]], ids=str)
def test_several_deals_give_what_each_does_alone(plainly, cli, tiny, deals):
    assert answer(cli, *deals, *TINY) == [answer(cli, number, *TINY) for number in (2, 3, 4)]


def test_several_deals_take_a_line_each(plainly, cli, tiny):
    found = answer(cli, "2-4", *TINY)
    rows = list(csv.DictReader(cli("odds", "2-4", *TINY, "--format", "csv").stdout.splitlines()))
    lines = [line.split()[:2] for line in cli("odds", "2-4", *TINY).stdout.splitlines()]
    for each, row in zip(found, rows, strict=True):
        assert (int(row["deal"]), float(row["at_most"])) == (each["deal"], each["expected_strokes"])
        assert [row["deal"], f"{each['expected_strokes']:.3f}"] in lines


def test_a_players_draw_names_no_card(plainly, cli, tiny):
    lines = cli("odds", "1-9", *TINY, "--player", "tallest").stdout.splitlines()
    assert any(line.endswith("draw") for line in lines) and not re.search(
        r"draw \w\w$", "\n".join(lines), re.M
    )
