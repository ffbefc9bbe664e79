"""`golfsim deal`, `solve` and `games`."""

import json
import re
from pathlib import Path

import pytest

from golfsim.game.boards.formats import format_board, parse_board
from golfsim.game.deals.decks import deal
from golfsim.game.definitions import game_of
from golfsim.game.games import GAMES
from golfsim.game.rules import DRAW, Variant
from golfsim.solver.solve import solve
from tests.helpers import DATA

BOARDS = DATA / "boards"
CLEAN = BOARDS / "same" / "clean.txt"
DEAL = deal(10, deck="pysol")


def answer(cli, *arguments, **options):
    return json.loads(cli(*arguments, "--format", "json", **options).stdout)


def played_out(moves, variant):
    position = DEAL
    for move in moves:
        position = position.after(DRAW if move == "draw" else int(move) - 1, variant)
    assert not position.legal_moves(variant)
    return position.outcome


@pytest.mark.parametrize("style", ["text", "json", "screen", "list"])
def test_deal_prints_each_format(cli, style):
    assert parse_board(cli("deal", 10, "--deck", "pysol", "--format", style).stdout) == DEAL


def test_deal_converts_a_board(cli):
    assert cli("deal", BOARDS / "same" / "solvitaire.json").stdout == CLEAN.read_text()


def test_several_deals_make_a_deal_list(cli):
    Path("mine.txt").write_text(cli("deal", "--deals", 40, "--start", 5, "--seed", 3).stdout)
    result = cli("deal", "--deals-file", "mine.txt", "--deal", 40)
    assert parse_board(result.stdout) == deal(44, seed=3)
    assert "says 5 and is deal 1" in result.stderr
    boards = cli("deal", "--deals", 2, "--format", "json").stdout.splitlines()
    assert list(map(parse_board, boards)) == [deal(1), deal(2)]


def test_a_choice_of_deals_keeps_its_numbers(cli):
    listed = cli("deal", "9,3,10-12", "--seed", 3).stdout
    assert [line.split()[0] for line in listed.splitlines()] == ["#", "9", "3", "10", "11", "12"]
    Path("mine.txt").write_text(listed)
    again = cli("deal", "--deals-file", "mine.txt")
    assert (again.stdout, again.stderr) == (listed, "")
    assert parse_board(cli("deal", 3, "--deals-file", "mine.txt").stdout) == deal(3, seed=3)
    some = cli("deal", "--deals-file", "mine.txt", "--start", 2, "--deals", 2).stdout
    assert some == cli("deal", "3,10", "--seed", 3).stdout
    assert "no deal 4" in cli("deal", "3-4", "--deals-file", "mine.txt", exit_code=2).stderr


def test_thousands_are_one_number(cli):
    result = cli("deal", "100,200")
    assert parse_board(result.stdout) == deal(100_200)
    assert "comma at the end" in result.stderr
    assert cli("deal", "100,200,").stdout == cli("deal", "100, 200").stdout != result.stdout


def test_the_numbers_of_pysolfcs_new_game(cli):
    assert answer(cli, "solve", 50000000000000000001, "--deck", "pysol")["won"]
    for number in ("#10", "ms10", "#000-10"):
        assert parse_board(cli("deal", number).stdout) == DEAL


def test_solve_gives_a_line_that_achieves_its_score(cli):
    answers = answer(cli, "solve", CLEAN, "--rules", "strict,wrap", "--draw", "any,stuck")
    scores = {
        (each["rules"], each["draw"]): (each["strokes"], each["stock_left"]) for each in answers
    }
    assert list(scores.values())[:3] == [(2, 0), (3, 0), (0, 5)]
    for each, (variant, score) in zip(answers, scores.items(), strict=True):
        assert played_out(each["moves"], Variant(*variant)) == score


def test_a_person_can_follow_the_line(cli):
    text = cli("solve", "--deck", "pysol", "--deal", 10, "--rules", "wrap").stdout
    moves = [column or "draw" for column in re.findall(r"Draw|\((\d)\)", text)]
    assert played_out(moves, Variant("wrap")) == (0, 5)
    assert "wins with 5 stock cards left" in text
    assert max(map(len, text.splitlines())) < 80


def test_solve_leads_with_the_answer(cli):
    text = cli("solve", CLEAN, "--rules", "strict,wrap").stdout
    assert text.startswith("Not winnable under strict")
    assert text.index("Winnable under wrap") < text.index("Foundation:")


def test_games_lists_and_draws_every_game(cli):
    text = cli("games").stdout
    assert all(f"\n{name}\n" in text for name in GAMES)
    assert max(map(len, text.splitlines())) <= 80
    assert [game_of(each) for each in answer(cli, "games")] == list(GAMES.values())
    Path("twins.toml").write_text("peaks = 2\nheight = 3\nface_down = true\nstock = 20")
    picture = cli("games", "twins.toml").stdout
    assert (picture.count("##"), picture.count("[]")) == (6, 5)
    assert answer(cli, "games", "6x6")["stock"] == 15


def test_solve_reads_standard_input_and_says_what_it_assumed(cli):
    board = (BOARDS / "midgame" / "last-two-cards.txt").read_text().encode("utf-16")
    result = cli("solve", "-", "--format", "json", input=board)
    assert json.loads(result.stdout)["strokes"] == 1
    assert "already played: AC AD" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["solve"], "Give a board file"),
        (["solve", CLEAN, "--deal", 3], "not both"),
        (["solve", CLEAN, "--rules", "wrapp"], "Did you mean 'wrap'"),
        (["solve", BOARDS / "midgame" / "stock-not-given.txt"], "order of the stock"),
        (["solve", BOARDS / "refused" / "duplicate-card.txt"], "Line 5: 5S"),
        (["solve", "."], "Cannot read"),
        (["solve", "-"], "too large"),
        (["deal", 0], "at least 1"),
        (["deal", 1, "--deck", "kpat"], "Unknown deck"),
        (["deal", 1, "--start", 2], "first deal once"),
        (["deal", CLEAN, "--format", "list"], "numbered deals"),
        (["deal", "9-3"], "Write 3-9"),
        (["deal", "1,000,5"], "part of a larger number"),
        (["deal", f"5,{10**20 + 1}", "--deck", "pysol"], "no deal 100000000000000000001"),
        (["solve", "3,7"], "whole number"),
        (["solve", "ms7", "--deck", "golfsim"], "PySolFC's deals"),
        (["solve", f"ms{2**33}"], "from 1 to 8,589,934,591"),
    ],
)
def test_bad_input_exits_2(cli, arguments, cause):
    result = cli(*arguments, exit_code=2, input="5S " * 30_000)
    assert cause in result.stderr
    assert not result.stdout


def test_boards_are_written_as_black_hole_solver_read_them_and_get_its_verdicts():
    """The file holds boards from whole games, and what black-hole-solver 1.14 said of each."""
    recorded = json.loads((DATA / "black-hole-solver.json").read_text())
    assert {each["solved"] for each in recorded} == {True, False}
    for each in recorded:
        position = deal(each["deal"], deck="pysol", game=each.get("game"))
        for move in each["moves"]:
            position = position.after(move, Variant(game=position.game))
        assert format_board(position) == each["board"]
        assert parse_board(each["board"], game=position.game, notify=len) == position
        assert solve(position).outcome.won == each["solved"]


def test_games_takes_a_folder_of_levels_but_a_built_in_name_comes_first(cli):
    for folder in ("levels", "pyramid"):
        Path(folder).mkdir()
        Path(folder, "twins.toml").write_text("peaks = 2\nheight = 3")
    assert cli("games", "levels").stdout.startswith("twins\n")
    assert cli("games", "pyramid").stdout.startswith("pyramid\n")
