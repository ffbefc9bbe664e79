import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from golfsim.deals import deal_list
from golfsim.deals.deal_list import chosen_deck, format_deal_list, read_deal_list
from golfsim.deals.decks import deal
from golfsim.deals.pysol import pysol_deal
from golfsim.errors import InputError

LISTED = b"".join(bytes(pysol_deal(number)) for number in range(1, 13))
NUMBERED = format_deal_list(LISTED)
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
        return read_deal_list(path, notify=notices.append), notices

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
        deal_list, "read_plain_deals", lambda text, *_: [(b"", b"")] * len(text.split("\n"))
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
    monkeypatch.setattr(deal_list, "_BATCH_CHARACTERS", 400)
    assert read("\n" + NUMBERED.replace("\n", "\n\n")) == (LISTED, [])
    with pytest.raises(InputError, match="Line 13 has 2 cards"):
        read(NUMBERED + "13 KS 3S")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no deals"),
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
    ids=range(13),
)
def test_bad_lists_name_the_card_and_line(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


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
        read_deal_list(tmp_path / "deals.xlsx")
