import hashlib
import re
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import golfsim
from golfsim.common.errors import InputError
from golfsim.game.boards.formats import BOARD_FORMATS, format_board
from golfsim.game.deals import lines as deal_lines
from golfsim.game.deals.decks import Deck, deal
from golfsim.game.deals.lists import chosen_deck, deck_text, numbered_lines, source_columns
from golfsim.game.deals.numbers import parse_deals
from golfsim.game.deals.plain_shuffles import pysol_deal
from golfsim.game.definitions import game_of
from golfsim.game.games import GAMES
from tests.helpers import DATA

LISTED = b"".join(bytes(pysol_deal(number)) for number in range(1, 13))
NUMBERED = numbered_lines(range(1, 13), LISTED)
BARE = re.sub(r"(?m)^\d+ ", "", NUMBERED)
RANKS = re.sub("[CDHS]", "", NUMBERED)
NUMBERS = {"A": "1", "T": "10", "J": "11", "Q": "12", "K": "13"}
NUMERIC = re.sub("[ATJQK]", lambda rank: NUMBERS[rank[0]], RANKS)
HEADER = "deal," + ",".join(f"card{n}" for n in range(1, 53)) + "\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("lists") / "deals.csv"

    def read(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        notices = []
        return chosen_deck(None, None, path, notices.append).listed, notices

    return read


def ranks(listed):
    return [card // 4 for card in listed]


SUITED = {
    "numbered": NUMBERED,
    "bare": BARE,
    "no last line end": BARE.strip(),
    "tens, lower case": NUMBERED.replace("T", "10").lower(),
    "symbols": NUMBERED.translate(str.maketrans("CDHS", "♣♦♥♠")),
    "run together": BARE.replace(" ", ""),
    "CSV": HEADER + NUMBERED.replace(" ", ","),
    "numbered header": ",".join(map(str, range(53))) + "\n" + NUMBERED.replace(" ", ","),
    "Excel": "sep=;\r\nMy deals;;\r\n;;\r\n" + NUMBERED.replace(" ", ";").replace("\n", ";;\r\n"),
    "quoted": re.sub(r"\w+", r'"\g<0>"', NUMBERED).replace(" ", ","),
    "a cell for each pile": "deal,columns,foundation,stock\n" + NUMBERED.replace(" ", ",", 1),
    "named": re.sub(r"(?m)^\d+", r"Tuesday deal \g<0>:", NUMBERED),
    "an index and a number": re.sub(r"(?m)^\d+", r"0\t\g<0>", NUMBERED),
    "notes": NUMBERED.replace("\n", ",lost,4\n"),
    "numbered #1": re.sub(r"(?m)^\d+ ", r"#\g<0>", NUMBERED).replace(" ", ","),
    "an error among the notes": NUMBERED.replace("\n", ",#N/A\n"),
    "comments": "# deals\n" + NUMBERED.replace("\n", " # lost\n"),
}


@pytest.mark.parametrize("name", SUITED)
def test_lists_as_people_save_them(read, name):
    assert read(SUITED[name]) == (LISTED, [])


@pytest.mark.parametrize(
    "text",
    [
        RANKS,
        NUMERIC,
        HEADER + NUMERIC.replace(" ", ","),
        re.sub(r"(?m)^\d+ ", "", NUMERIC),
        re.sub(r"\d+", r"\g<0>.0", NUMERIC),
        re.sub("[CDHS ]", "", BARE),
        RANKS.replace("\n", " lost\n"),
    ],
    ids=range(7),
)
def test_ranks_alone_are_given_suits(read, text):
    listed, notices = read(text)
    assert (ranks(listed), notices) == (ranks(LISTED), [])
    assert all(len(set(listed[start : start + 52])) == 52 for start in range(0, len(listed), 52))


def test_unicode_text_from_a_spreadsheet(read):
    assert read(SUITED["symbols"].replace(" ", "\t"), "utf-16") == (LISTED, [])


def test_a_deal_can_be_commented_out(read):
    for text in (BARE, NUMBERED):
        listed, notices = read(text + "#" + text.splitlines()[0])
        assert listed == LISTED
        assert "line 13" in notices[0]


@pytest.mark.parametrize("text", [*SUITED.values(), RANKS, NUMERIC], ids=[*SUITED, "ranks", "1-13"])
def test_bulk_reading_agrees_with_reading_each_line(read, monkeypatch, text):
    in_bulk = read(text)
    monkeypatch.setattr(
        deal_lines, "read_plain_deals", lambda text, *_: [(b"", b"")] * len(text.split("\n"))
    )
    assert read(text) == in_bulk


def test_deals_are_numbered_by_place(read):
    listed, notices = read(NUMBERED.replace("\n3 ", "\n32001 ") + "Total: twelve deals\n")
    assert listed == LISTED
    assert "line 3 says 32001 and is deal 3" in notices[0]
    assert "skipped, the first being line 13" in notices[1]


def test_a_long_number_is_not_a_run_of_ranks(read):
    listed, notices = read(re.sub(r"(?m)^1 ", "23456 ", RANKS))
    assert ranks(listed) == ranks(LISTED)
    assert "line 1 says 23456" in notices[0]


def test_lines_are_counted_across_batches(read, monkeypatch):
    monkeypatch.setattr(deal_lines, "_BATCH_CHARACTERS", 400)
    assert read("\n" + NUMBERED.replace("\n", "\n\n")) == (LISTED, [])
    with pytest.raises(InputError, match="Line 13 has 2 cards"):
        read(NUMBERED + "13 KS 3S")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no deals"),
        *(
            (NUMBERED.replace("\n3 ", f"\n{line}\n3 "), "Line 3 has .* where a deal should be")
            for line in ("#N/A", "#N/A," * 52, "14,#REF!", "#DIV/0!", "NA,NA", "14,nan", "14,,,")
        ),
        (deal_lines.KEEPS_NUMBERS + "\n" + BARE, "Line 2 needs a number"),
        (deal_lines.KEEPS_NUMBERS + "\n" + NUMBERED * 2, "Line 14 needs a number"),
        ("deal\n1,203", "Line 2 has more cells"),
        ("3\n7", "under the heading `deal`"),
        (NUMBERED.replace("1 JD", "1 JX"), "51 cards.*'JX' is not a card"),
        ("deal,deck,seed\n", "holds no deals"),
        ("deal,deck,seed\n3,pysol,0\n3,pysol,0", "Line 3 has deal 3 again"),
        ("deal,deck,seed\n3,golfsim,0\n4,golfsim,1", "Line 3 has the seed '1'"),
        ("deal,deck,seed\n1.23457E+11,pysol,0", "Line 2: .* all its digits"),
        ("deal,deck,seed\n3,pysol,0\n#N/A,#N/A,#N/A", "Line 3: '#N/A' is not a deal"),
        ("deal,deck,seed,game\n3,pysol,0,mine", "Give its file with --game"),
        ("deal,deck,seed\n3,file:0123456789abcdef,0", "Line 2 needs its deal's 52 cards"),
        (HEADER, "holds no deals"),
        (NUMBERED.replace("2 QD 5C", "2 QD QD"), "Line 2: QD appears twice"),
        (NUMBERED.replace("2 QD 5C", "2 QD 1X"), "Line 2: '1X' is not a card"),
        (NUMBERED.replace("2 QD 5C", "2 QD"), "Line 2 has 51 cards"),
        (NUMBERED.replace("1 JD 5H", "1 JD"), "Line 1 has 51 cards"),
        (RANKS.replace("2 Q 5", "2 Q Q"), "Line 2: Q is a fifth card"),
        (RANKS.replace("2 Q 5 2", "2 Q 5"), "Line 2 has 51 cards"),
        (RANKS.replace("1 J 5 K A", "1 J 5 K"), "Line 2 has 53 cards.*Number every deal or none"),
        ("deal,stock,foundation,columns\n" + NUMBERED, "Line 1: the heading.*another order"),
        (",".join(HEADER.strip().split(",")[::-1]) + "\n" + BARE, "another order"),
        ("\0\1\2\3\4\5", "not a text file"),
        ("5S " * 400_000, "Line 1 is far too long"),
    ],
    ids=lambda value: value[-20:],
)
def test_bad_lists_name_the_card_and_line(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.slow
@given(st.sampled_from([*SUITED.values(), RANKS, NUMERIC]), st.data())
@settings(max_examples=200)
def test_a_slip_never_gives_other_deals_in_silence(read, text, data):
    start = data.draw(st.integers(0, len(text)))
    end = start + data.draw(st.sampled_from([0, 1, 3]))
    slip = data.draw(st.sampled_from(["", " ", "\n", "1", "5", "K", "S", "é", "?", "-", " 5S "]))
    try:
        listed, notices = read(text[:start] + slip + text[end:])
    except InputError:
        return
    assert notices or ranks(listed) == ranks(LISTED)


def test_a_list_becomes_a_deck(tmp_path):
    path = tmp_path / "deals.txt"
    path.write_text(NUMBERED)
    assert chosen_deck(None, None, path).position(10) == deal(10, deck="pysol")
    with pytest.raises(InputError, match="one or the other"):
        chosen_deck("pysol", None, path)
    with pytest.raises(InputError, match="Save the sheet as CSV"):
        chosen_deck(None, None, tmp_path / "deals.xlsx")


def deck_of(text, deck=None, seed=None, game=None, notify=pytest.fail):
    Path("deals.csv").write_text(text)
    return chosen_deck(deck, seed, "deals.csv", notify, game)


def graded(deck, numbers):

    table = pd.DataFrame({"deal": numbers, "win_chance": 0.25} | source_columns(deck, numbers))
    return table.to_csv(index=False)


SHORT = game_of({"name": "short", "columns": [3, 2], "stock": 9, "jokers": 1, "decks": 2})


@pytest.mark.slow
@pytest.mark.parametrize("game", [*GAMES.values(), SHORT], ids=str)
def test_chosen_deals_keep_their_numbers_cards_and_luck(game):
    source, numbers = Deck(seed=7, game=game), [900, 3, 4, 70]
    deck = deck_of(graded(source, numbers), game=SHORT if game is SHORT else None)
    assert (deck.game, deck.seed, deck.last_deal) == (game, 7, 4)
    assert deck.cut_to(range(2, 5)).numbers(3, 2).tolist() == [4, 70]
    block = deck.block(1, 4)
    for index, number in enumerate(numbers):
        assert deck.position(number).cards == source.position(number).cards
        alone = source.block(number, 1)
        assert (block.ranks[index] == alone.ranks[0])[: game.dealt].all()
        assert block.keys[index] == alone.keys[0] == deck.player_key(number)
    assert deck_of(deck_text(deck), seed=7, game=game) == deck
    assert deck_of(graded(deck, [70, 3]), game=game) == source.only([70, 3])
    unsuited = deck_of(re.sub(r"(?<=\w)[CDHS]\b", "", deck_text(deck)), game=game)
    assert (unsuited.block(1, 4).ranks == block.ranks).all()


def test_a_list_numbered_by_place_has_the_identity_that_the_first_release_gave_it():
    rows = NUMBERED.replace("\n3 ", "\n77 ").replace(" ", ",")
    for text in (rows, "deal,cards\n# mine\n" + rows, "deal,deck,seed,cards\n" + rows):
        deck = deck_of(text, notify=len)
        assert deck.identity == f"file:{hashlib.sha256(LISTED).hexdigest()[:16]}"
        assert deck.position(3) == deal(3, deck="pysol")


@pytest.mark.parametrize(
    "text",
    [
        "deal,deck,seed\n9,pysol,0\n3,pysol,0\n",
        ',Grade,Seed,Deck,Deal\r\n0,"easy, I think",0,pysol,9.0\r\n,,,,\r\n1,hard,0,pysol,3',
        "sep=;\n# Easy ones\ndeal;deck;win_chance\n9;pysol;0,5\ndeal;deck;win_chance\n3;pysol;1",
        "Deal number,Deck\n9,pysol\n3,pysol",
        "Deck,Deal #\npysol,9\npysol,3",
        '"deal"\t"deck"\n9\t"pysol"\n3\t"pysol"',
    ],
)
def test_tables_as_people_save_them(text):
    assert deck_of(text) == Deck("pysol").only([9, 3])


@pytest.mark.parametrize("space", ["\xa0", "\t", "  "])
def test_any_spaces_may_part_the_words_that_keep_numbers(space):
    chosen = Deck("pysol").only([9, 3])
    assert deck_of(deck_text(chosen).replace(" ", space)) == chosen


def test_a_table_that_names_no_deck_takes_the_options():
    assert deck_of("deal\n9\n3", "pysol") == Deck("pysol").only([9, 3])
    notices = []
    assert deck_of("deal\n9\n3", notify=notices.append) == Deck().only([9, 3])
    assert "golfsim deck, seed 0" in notices[0]
    with pytest.raises(InputError, match="of tripeaks, not golf"):
        deck_of("deal,game\n9,tripeaks", game="golf")


@given(st.lists(st.tuples(st.integers(1, 40), st.integers(0, 5)), min_size=2))
def test_a_choice_has_each_deal_once_in_the_order_given(spans):
    text = ",".join(f"{first}-{first + more}" if more else str(first) for first, more in spans)
    numbers = [number for first, more in spans for number in range(first, first + more + 1)]
    for choice in (text, numbers):
        assert [n for span in parse_deals(choice) for n in span] == list(dict.fromkeys(numbers))


def test_pysolfcs_largest_numbers_deal_but_do_not_run():
    deck = Deck("pysol")
    assert deck.player_key(10**20) != deck.player_key(10**20 - 1)
    with pytest.raises(InputError, match="cannot be run by its number"):
        deck.check_range(10**19, 1)
    with pytest.raises(InputError, match="takes one number, not a range"):
        deal(range(5))


def test_boards_one_after_another():
    text = (DATA / "boards/lists/boards-one-after-another.txt").read_text()
    assert deck_of(text).listed == LISTED[9 * 52 :]
    with pytest.raises(InputError, match="starts on line 10: Line 13: '1X' is not a card"):
        deck_of(text.replace("2H 9H", "2H 1X"))
    with pytest.raises(InputError, match="starts on line 19, cards are missing"):
        deck_of(text.replace("6S 4S\n", "6S\n"))
    with pytest.raises(InputError, match="starts on line 19: No play leads to this board"):
        deck_of(text.removesuffix("KD\n"))


@pytest.mark.parametrize("game", [*GAMES.values(), SHORT], ids=str)
@pytest.mark.parametrize("style", BOARD_FORMATS)
def test_boards_of_any_game_and_format_make_a_list(game, style):
    source = Deck("pysol", game=game)
    text = "".join(format_board(source.position(number), style) for number in (1, 2, 3))
    assert deck_of(text, game=game) == source.only([1, 2, 3])


@pytest.mark.parametrize(
    ("number", "first_row"),
    [
        ("ms32000", "QD 8D QS 4H 2C JC 2D"),
        ("#32000", "7S 4D JS 8D 6D 3H 3D"),
        ("ms3000000000", "8D 4D 9H 9D 6H 9C 6C"),
        ("ms8589934591", "TC 2S JS 5S 4D 6H 3H"),
        (f"#{10**20}", "AC 2H 4H 9H QH 8H JH"),
    ],
)
def test_numbers_as_pysolfc_writes_them(number, first_row):
    """The rows are those of pysol-cards 0.24, which shuffles for PySolFC."""
    assert [str(column[0]) for column in deal(number).columns] == first_row.split()


def test_a_slip_in_a_small_games_first_line_is_not_a_title():
    Path("deals.txt").write_text("AC2D3X4S5C6D7H\nAC2D3H4S5C6D7H\n")
    with pytest.raises(InputError, match="Line 1"):
        golfsim.run(deals_file="deals.txt", game={"columns": 2, "height": 2, "stock": 2})


@pytest.mark.parametrize("name", ["level-9", "AS", "2-3-4-5"])
def test_a_graded_table_is_read_whatever_in_its_level_looks_like_cards(name):
    slots = [{"x": x, "y": 2, "layer": x % 2} for x in range(20)]
    game = game_of({"name": name, "slots": slots, "card_size": [2, 3]})
    assert deck_of(graded(Deck(game=game), [3, 1]), game=game) == Deck(game=game).only([3, 1])
