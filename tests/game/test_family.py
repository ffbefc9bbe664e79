"""The other games: their definitions, their deals and their plain Python moves."""

import csv
from pathlib import Path

import pytest

from golfsim import DRAW, JOKER, InputError, Variant, deal, load_game
from golfsim.game.definitions import definition_of, game_of
from golfsim.game.games import GAMES, GOLF
from tests.helpers import DATA


@pytest.mark.parametrize(
    "line", (DATA / "family-deals.txt").read_text().splitlines(), ids=lambda line: line[:18]
)
def test_pysolfc_deals_every_game_as_the_reference_does(line):
    name, number, *cards = line.split()
    position = deal(int(number), deck="pysol", game=name)
    rows = [card for row in zip(*position.columns, strict=True) for card in row]
    assert list(map(str, [*rows, position.foundation, *position.stock])) == cards


def strokes(position, variant, score):
    while legal := position.legal_moves(variant):
        move = max(legal, key=lambda move: move != DRAW and score(position, move))
        position = position.after(move, variant)
    return position.cards_left


def test_the_plain_game_gives_the_reference_strokes():
    for row in csv.DictReader((DATA / "family-heuristics.csv").read_text().splitlines()):
        start = deal(int(row["deal"]), deck="pysol", game=row["game"])
        variant = Variant(row["rules"], game=start.game)
        assert strokes(start, variant, lambda *_: 1) == int(row["first"]), row
        assert strokes(start, variant, type(start).height) == int(row["tallest"]), row


@pytest.mark.parametrize("game", GAMES.values(), ids=str)
def test_a_definition_makes_the_same_game_again(game):
    again = game_of(definition_of(game))
    assert (again, again.name, again.rules) == (game, game.name, game.rules)


def test_a_game_is_known_by_how_it_plays():
    assert load_game("7x5") is load_game(None) is GOLF
    assert load_game("Tri Peaks") == GAMES["tripeaks"]
    assert Variant(game=GAMES["thieves"]).rules == "no-wrap"
    assert Variant("strict", game=GAMES["thieves"]).fits(JOKER, on=13)


def test_face_down_and_set_aside_cards_are_unseen():
    Path("mine.toml").write_text("columns = [3, 2]\nface_down = true\nstock = 10\n")
    position = deal(1, game="mine.toml")
    assert (len(position.stock), len(position.set_aside), len(position.unseen)) == (10, 36, 49)
    assert len(deal(1, game="tripeaks").unseen) == 23 + 18


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("columns = 9\nheight = 6", "too few cards"),
        ("columns = 7\nheight = 5\nstock = 17", "too few cards"),
        ("covered_by = [[1], []]", "Slot 1 covers itself"),
        ("covered_by = [[2], [3], [1]]", "covers itself"),
        ("covered_by = [[5], []]", "slots run from 1 to 2"),
        ("covered_by = [2, 3]", "a list for each slot"),
        ("columns = 1000000000000\nheight = 1", "from 1 to 60"),
        ("columns = 2\nheight = 20", "from 1 to 13"),
        ("columns = 7", "in one way"),
        ("colums = 7", "Did you mean 'columns'"),
        ("columns = [1]\ndecks = 3", "1 to 2 decks"),
        ("columns = [1]\nname = 'golf'", "built-in game"),
        ("columns = [1]\nstock = true", "whole number"),
        ("columns: 7", "line 1"),
    ],
)
def test_an_impossible_game_is_refused(text, message):
    Path("mine.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_game("mine.toml")
