"""Boards and pictures of every game."""

import random
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from golfsim.common.errors import InputError
from golfsim.game.boards.formats import BOARD_FORMATS, format_board, parse_board
from golfsim.game.cards import Card
from golfsim.game.deals.decks import deal
from golfsim.game.definitions import game_of, load_game
from golfsim.game.games import FAMILY, GAMES
from golfsim.game.position import Position
from golfsim.game.rules import Variant

DESIGNED = [
    {"columns": [1, 2, 3, 4, 5, 6, 7], "face_down": True},
    {"columns": [3, 2], "stock": 9, "jokers": 4, "decks": 2},
    {"columns": 25, "height": 2},
    {"columns": 12, "height": 2, "foundation": "none", "stock": 3},
    {"peaks": 9, "height": 3, "face_down": True},
    {"covered_by": [[], [1], [1, 5], [], []], "foundation": "ace"},
]
EVERY_GAME = [
    *GAMES.values(),
    *map(load_game, ["6x6", "5x7", "4x8", "1x3", "3x1"]),
    *(game_of({"name": f"mine {n}"} | keys) for n, keys in enumerate(DESIGNED)),
]


def without_suits(position):
    def bare(cards):
        return tuple(Card(card.rank) for card in cards)

    return replace(
        position,
        columns=tuple(map(bare, position.columns)),
        foundation=Card(position.foundation.rank),
        stock=bare(position.stock),
        set_aside=bare(position.set_aside),
    )


@pytest.mark.slow
@pytest.mark.parametrize("game", EVERY_GAME, ids=str)
@given(st.integers(1, 30_000), st.integers(0, 70))
@settings(max_examples=12)
def test_every_position_reads_back_and_fits_the_screen(game, number, moves):
    position = deal(number, deck="pysol", game=game)
    variant = Variant(None if game.pairs else "wrap", "stuck", game=game)
    while (moves > 0 or position.lifted is not None) and (legal := position.legal_moves(variant)):
        position, moves = position.after(random.Random(number).choice(legal), variant), moves - 1
    for style in BOARD_FORMATS:
        assert parse_board(format_board(position, style), game=game, notify=len) == position
    bare = without_suits(position)
    assert parse_board(str(bare), game=game, notify=len) == bare
    assert without_suits(parse_board(format_board(bare), game=game, notify=len)) == bare
    assert max(map(len, str(position).splitlines())) < 80


@pytest.mark.parametrize("name", [*list(FAMILY)[1:], "6x6", "4x8", "10x3"])
@pytest.mark.parametrize("style", BOARD_FORMATS)
def test_a_board_of_another_shape_names_its_game(name, style):
    text = format_board(deal(3, deck="pysol", game=name), style)
    assert parse_board(text, game=name, notify=pytest.fail).game == load_game(name)
    with pytest.raises(InputError, match=rf"would fit .*--game {name}\b"):
        parse_board(text)
    with pytest.raises(InputError, match=r"would fit --game golf\b"):
        parse_board(format_board(deal(3, deck="pysol"), style), game=name.replace("thieves", "3x3"))


def test_five_lines_of_seven_are_golfs_rows_and_said_to_be():
    notices = []
    position = parse_board(format_board(deal(3, deck="pysol", game="5x7")), notify=notices.append)
    assert len(position.columns) == 7
    assert re.search("read as rows.*--game 5x7", notices[0])


def test_slots_may_be_on_one_line_or_a_line_each_but_not_in_other_rows():
    position = deal(3, deck="pysol", game="tripeaks")
    head, cards = format_board(position).splitlines()[:2], list(map(str, position.cards[:28]))
    for tableau in ([" ".join(cards)], cards):
        assert parse_board("\n".join([*head, *tableau]), game="tripeaks", notify=len) == position
    with pytest.raises(InputError, match=r"rows of 1, 2, 3.*--game tripeaks"):
        parse_board(format_board(position), game="escalator")


@pytest.mark.parametrize(
    ("mark", "cause"), [(".", "Line 4: .. lies on slot 1, which is empty"), ("5?", "is not a card")]
)
def test_a_covered_slot_needs_its_card(mark, cause):
    text = re.sub(r"<..>", mark, format_board(deal(3, deck="pysol", game="tripeaks")), count=1)
    with pytest.raises(InputError, match=cause):
        parse_board(text, game="tripeaks")


@pytest.mark.parametrize("name", ["black-hole", "all-in-a-row"])
def test_a_foundation_that_the_game_fixes_may_be_left_out(name):
    position = deal(3, deck="pysol", game=name)
    assert parse_board(format_board(position).partition("\n")[2], game=name) == position


def test_pictures_tell_face_down_cards_from_face_up():
    position = deal(2, deck="pysol", game="tripeaks")
    columns = (*position.columns[:18], (), (), *position.columns[20:])
    later = Position(columns, position.foundation, position.stock, game=position.game)
    for each, hidden in ((position, 18), (later, 17)):
        assert str(each).count("<") == each._repr_html_().count("color:#fff") == hidden
    assert str(later).splitlines()[:4] == [
        "         <QD>              <QC>              <KC>            # slots 1-3",
        "      <3C>  <4C>        <2C>  <KD>        <5C>  <4D>         # slots 4-9",
        "    JD   <JS>  <6H>  <QS>  <6D>  <2D>  <9C>  <TD>  <JC>      # slots 10-18",
        "  .     .    8S    4S    5D    QH    7S    9D    KS    7C    # slots 19-28",
    ]
