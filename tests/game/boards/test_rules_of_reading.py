"""The rules that docs/boards.md states, each tried on many forms and on every kind of game."""

import json
import re
from dataclasses import replace
from itertools import pairwise, permutations
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golfsim.common.errors import InputError
from golfsim.game.boards.formats import format_board, parse_board, stored_board
from golfsim.game.cards import NO_CARD, RANK_LETTERS, Card
from golfsim.game.deals.decks import deal
from golfsim.game.drawing import slot_rows, spell
from golfsim.game.games import GAMES
from golfsim.game.position import Position
from golfsim.game.rules import Variant
from tests.helpers import DATA

SUIT_NAMES = {"C": "Club", "D": "Diamond", "H": "Heart", "S": "Spade"}
SPELLINGS = [
    "{rank}{suit}",
    "{suit}{rank}",
    "{rank} of {name}",
    "{rank}_of_{name}s",
    "{name} {rank}",
]
ROUND = (DATA / "boards/reported/pyramid-round.txt").read_text()
GOLF_TEXT = format_board(deal(10, deck="pysol"))
games = st.sampled_from(list(GAMES.values()))
randoms = st.randoms(use_true_random=True)


def read(text, game=None):
    notices = []
    return parse_board(text, game=game, notify=notices.append), " ".join(notices)


def played(game, chance, moves):
    position = deal(chance.randint(1, 30_000), deck="pysol", game=game)
    variant = Variant(None if game.pairs else "wrap", game=game)
    while (moves > 0 or position.lifted is not None) and (legal := position.legal_moves(variant)):
        position, moves = position.after(chance.choice(legal), variant), moves - 1
    return position


def wrapped(words, width):
    return "\n".join(" ".join(words[at : at + width]) for at in range(0, len(words), width))


def tableau_lines(position, spelt=str):
    piles = [list(map(spelt, pile)) for pile in position.columns]
    if not position.game.layout.overlaps:
        return ["  ".join(pile) or ":" for pile in piles]
    rows = slot_rows(position.game.layout)
    return ["  ".join((*piles[slot], ".")[0] for slot in row) for row in rows]


@given(games, randoms, st.integers(0, 40))
def test_any_position_in_any_style_reads_back(game, chance, moves):
    position, spelling = played(game, chance, moves), chance.choice(SPELLINGS)

    def spelt(card):
        rank = RANK_LETTERS[card.rank].replace("T", "10")
        name = SUIT_NAMES.get(card.suit)
        return spelling.format(rank=rank, suit=card.suit, name=name) if name else rank

    rows = tableau_lines(position, spelt)
    rows = rows[::-1] if game.layout.overlaps and chance.random() < 0.5 else rows
    waste, stock = position.pile(game.layout.places), list(map(spelt, position.stock))
    is_first = chance.random() < 0.5
    width = chance.randint(4, 12) if not is_first else 99
    piles = [
        chance.choice(["Waste: ", "waste = ", "Foundation: "]) + ", ".join(map(spelt, waste)),
        chance.choice(["Stock: ", "Talon: ", "DRAW PILE: "]) + wrapped(stock, width),
    ][: 2 if stock else 1] + ([] if stock else ["Stock: empty"])
    if game.pairs:
        piles.append(chance.choice(["Pass: {}", "# pass {}"]).format(position.pass_number))
    lines = [*piles, *rows] if is_first else [*rows, *piles]
    assert read("\n".join(["My game", "", *lines]), game)[0] == position


@given(games, randoms, st.sampled_from([1, 2, 3, 5, 6, 7, 8, 10, 12, 20, 200]))
def test_a_whole_deal_is_read_in_order_whatever_its_line_breaks(game, chance, width):
    position = played(game, chance, 0)
    found, said = read(wrapped(list(map(str, position.cards)), width), game)
    assert found == position
    assert "dealing order" in said or width == 1


@pytest.mark.parametrize("game", [game for game in GAMES.values() if game.stock], ids=str)
@pytest.mark.parametrize("label", ["", "Reserve: ", "Stock order: "])
def test_piles_beside_a_whole_tableau_need_no_label(game, label):
    position = deal(5, deck="pysol", game=game)
    rows, top = "\n".join(tableau_lines(position)), str(position.foundation)
    stock = list(map(str, position.stock))
    unturned = replace(
        position, foundation=Card(NO_CARD), stock=position.cards[game.layout.cards :]
    )
    for text, expected in (
        (f"{rows}\n{top}\n{label}{wrapped(stock, 99)}", position),
        (f"{label}{wrapped(stock, 99)}\nWaste: {top}\n{rows}", position),
        (f"{rows}\n\n{label}{wrapped([top, *stock], 12)}", unturned),
    ):
        found, said = read(text, game)
        assert found == expected
        assert "stock was taken to start on line" in said


@pytest.mark.parametrize("game", ["golf", "tripeaks", "pyramid", "double-golf"])
@pytest.mark.parametrize(("label", "width"), [("Layout: ", 99), ("Cards: ", 99), ("", 8)])
def test_a_tableau_may_be_one_wrapped_line(game, label, width):
    position = deal(5, deck="pysol", game=game)
    cards = list(map(str, position.cards[: position.game.layout.cards]))
    piles = f"Waste: {position.foundation}\nStock: {spell(position.stock)}"
    found, said = read(f"{label}{wrapped(cards, width)}\n{piles}", game)
    assert found == position
    assert "dealing order" in said


@pytest.mark.parametrize("game", ["tripeaks", "relaxed-pyramid"])
@pytest.mark.parametrize(
    "form",
    [
        "Deck: {tableau} {top} {stock}",
        "Peaks: {tableau} Stock: {top} {stock}",
        "field = [{tableau}]\npack = [{top} {stock}]",
        "{rows}\nFace-up card: {top}\nDraw pile:\n{stock}",
        "{rows}\nStock:\n\n{top} {stock}",
        "{rows}\nStock: {stock}\n{top}",
    ],
)
def test_a_whole_deal_is_read_whatever_its_labels(game, form):
    position = deal(5, deck="pysol", game=game)
    parts = {"tableau": spell(position.cards[:28]), "rows": "\n".join(tableau_lines(position))}
    text = form.format(**parts, top=position.foundation, stock=spell(position.stock))
    assert read(text, game)[0].cards == position.cards


@pytest.mark.parametrize(
    "label", ["Start card:", "First card =", "**Card to play on:**", "Base card:", "Carte de base:"]
)
@pytest.mark.parametrize("game", ["golf", "tripeaks", "black-hole"])
def test_any_label_may_give_a_fresh_deal_its_foundation(game, label):
    whole = format_board(deal(5, deck="pysol", game=game))
    for text in (whole, re.sub("Talon:.*", "Stock: face down", re.sub("<..>", "??", whole))):
        found, said = read(text.replace("Foundations:", label), game)
        assert found == read(text, game)[0]
        assert "that card was taken as the foundation" in said


@pytest.mark.parametrize("label", ["Next card:", "The first draw:", "Last card seen:"])
def test_a_card_of_the_stock_is_not_taken_for_the_foundation(label):
    with pytest.raises(InputError, match="names QS, which is not on the board"):
        read(GOLF_TEXT.replace("Foundations:", label))


@pytest.mark.parametrize("game", ["golf", "tripeaks", "double-golf"])
def test_a_paste_may_lose_its_line_breaks(game):
    position = deal(5, deck="pysol", game=game)
    found, said = read(format_board(position).replace("\n", " "), game)
    assert (found, "dealing order" in said) == (position, True)


@pytest.mark.parametrize("at", [0, 1, 12, 50, 51])
def test_black_hole_starts_with_its_ace_wherever_a_pack_has_it(at):
    position = deal(5, deck="pysol", game="black-hole")
    cards = position.cards[:51]
    assert read(spell([*cards[:at], position.foundation, *cards[at:]]), "black-hole")[0] == position


@pytest.mark.parametrize(
    ("game", "note"),
    [
        *(("tripeaks", each) for each in ["Bottom row first", "# from the bottom", "bottom up"]),
        *(("golf", each) for each in ["Dealt row by row", "# by rows", "(top row first)"]),
    ],
)
def test_one_run_of_cards_is_refused_if_a_note_gives_another_order(game, note):
    position = deal(5, deck="pysol", game=game)
    with pytest.raises(InputError, match="List each row on a line of its own"):
        read(f"{note}\n{spell(position.cards)}", game)


@pytest.mark.parametrize("empty", ["3-7", "3 - 5, 6, 7", "3 4-7", "3 4 5 6 7"])
def test_empty_columns_may_be_a_range(empty):
    position, _ = read(f"Stock: 2C\nWaste: 4C\nFan 1: 5H\nFan 2: 7S 3D\nEmpty columns: {empty}")
    assert list(map(len, position.columns)) == [1, 2, 0, 0, 0, 0, 0]


def test_lines_that_draw_another_game_are_not_read_in_order():
    position = deal(5, deck="pysol", game="pyramid")
    text = "\n".join([*tableau_lines(position), spell(position.cards[28:])])
    for game in ("golf", "tripeaks"):
        with pytest.raises(InputError, match="--game escalator or --game pyramid"):
            read(text, game)


def test_a_card_on_the_wrong_line_is_a_slip():
    with pytest.raises(InputError, match="column 2 has 6 cards"):
        read(GOLF_TEXT.replace(" KC\n", "\nKC "))


@pytest.mark.parametrize(
    "line",
    [
        *["Round 3", "ROUND: 3/3", "Round #3 of 3", "Third pass", "3rd time through the deck"],
        *["Redeals left: 0", "No redeals left", "Recycles used: 2", "Score: 40, round 3"],
        *["(round 3)", "# Round 3", "Pass - 3", "0 resets remaining", "Pass:\n3"],
    ],
)
def test_a_pass_is_read_in_other_programs_words(line):
    assert read(ROUND.replace("Round 3", line), "relaxed-pyramid")[0].pass_number == 3


@pytest.mark.parametrize(
    "line",
    [
        *["Redeals: 2", "Passes left: 1", "Cycle 3", "Deal 3", "Runde 3", "Final run", "Round 4"],
        *[
            "Pass: -1",
            "Pass: 2\nRound 3",
            "Redeals left: 3",
            "Last time through",
            "Stock turns: 2",
            "Last go",
        ],
    ],
)
def test_a_line_that_may_give_the_pass_is_never_skipped(line):
    with pytest.raises(InputError, match=r"Line \d+ says .*'Pass: 2'"):
        read(ROUND.replace("Round 3", line), "relaxed-pyramid")


def test_json_may_give_the_round_and_the_cards_taken():
    position = read(ROUND, "relaxed-pyramid")[0]
    board = json.loads(format_board(position, "json").replace('"pass"', '"round"'))
    assert read(json.dumps(board | {"foundation": ["KH"]}), "relaxed-pyramid")[0] == position


@pytest.mark.parametrize(
    "line",
    [
        *["Rules: wrap", "Draw 3", "Kings are wild", "# stock as on the front of the box"],
        *["I already drew 3", "Drawn: 3", "Cards left: 12", "# two were played", "# next card"],
    ],
)
def test_a_note_on_the_game_is_said_to_be_unused(line):
    assert f"Line 1 says {line.strip('# ')!r}, which was not used." in read(f"{line}\n{GOLF_TEXT}")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Redeals left: 1", "golf has 1 pass"),
        ("I am holding the 3D in my hand", "names 3D, which is not on the board"),
        ("Reserve: 3D", "label that golfsim does not know, 'Reserve'"),
        ("Stock is back to front", "next card to be drawn first"),
    ],
)
def test_a_line_that_would_change_the_game_is_refused(line, cause):
    with pytest.raises(InputError, match=cause):
        read(f"{line}\n{GOLF_TEXT.replace(' 3D', '').replace(' KC', '')}")


@pytest.mark.parametrize("size", ["-1 cards", "-1", "-3 left", "17 cards"])
def test_a_stock_of_an_impossible_size(size):
    with pytest.raises(InputError, match="Correct its size"):
        read(f"Stock: {size}\n" + GOLF_TEXT.partition("\n")[2])


@pytest.mark.parametrize("game", ["golf", "tripeaks", "escalator", "black-hole", "double-golf"])
def test_a_card_left_out_is_refused_unless_it_may_have_been_played(game):
    start = deal(7, deck="pysol", game=game)
    place = next(at for at in range(len(start.columns))[::-1] if start.columns[at][-1].rank > 2)
    columns = [pile[:-1] if at == place else pile for at, pile in enumerate(start.columns)]
    short, card = replace(start, columns=tuple(columns)), start.columns[place][-1]
    assert not Variant("wrap", game=start.game).fits(card.rank, start.foundation.rank)
    with pytest.raises(InputError, match=f"missing {card} cannot lie under {start.foundation}"):
        read(format_board(short), game)
    assert stored_board(format_board(short), start.game) == short
    puzzle, said = read(f"{format_board(short)}Played: {card}", game)
    assert (puzzle, "taken as a puzzle" in said) == (short, True)


@given(randoms, st.integers(1, 4), st.integers(0, 2))
def test_a_board_is_refused_just_if_no_order_of_its_missing_cards_works(chance, plays, draws):
    start = deal(chance.randint(1, 30_000), deck="pysol")
    columns = tuple(pile[:-1] if at < plays else pile for at, pile in enumerate(start.columns))
    position = Position(columns, start.foundation, start.stock[draws:])
    orders = ([*order, position.foundation] for order in permutations(position.unnamed()))
    breaks = min(
        sum(abs(a.rank - b.rank) not in (1, 12) for a, b in pairwise(order)) for order in orders
    )
    if breaks <= draws:
        assert read(format_board(position))[0] == position
    else:
        with pytest.raises(InputError, match="No play leads to this board"):
            read(format_board(position))


def test_a_card_left_out_of_a_long_run_is_refused():
    position = played(GAMES["black-hole"], Random(7), 18)
    assert position.cards_left < 37
    assert read(format_board(position), "black-hole")[0] == position
    texts = (
        format_board(position).replace(f" {pile[-1]}", "") for pile in position.columns if pile[1:]
    )
    with pytest.raises(InputError, match="No play leads to this board"):
        for text in texts:
            read(text, "black-hole")


def test_whole_columns_may_be_left_out_for_a_smaller_game():
    position, said = read(GOLF_TEXT.replace("2H 9C 7S QC AH", "Empty columns: 7"))
    assert (position.cards_left, "taken as a puzzle" in said) == (30, True)


@pytest.mark.parametrize(
    ("piles", "cause"),
    [
        ("Stock: 23 cards\nUnseen: 2C 3C", "hides 41 cards .* 'Unseen:' lists only 2"),
        ("Stock: 24 cards", "said to have 24 cards.* at most 23"),
    ],
)
def test_hidden_cards_that_do_not_add_up(piles, cause):
    text = format_board(deal(3, deck="pysol", game="tripeaks").as_seen())
    with pytest.raises(InputError, match=cause):
        read(piles + "\n" + text.split("\n", 2)[2], "tripeaks")
