import json
import re
import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from IPython.lib.pretty import pretty

import golfsim
from golfsim.common.errors import InputError
from golfsim.common.notices import InputNotice
from golfsim.game.boards.formats import (
    BOARD_FORMATS,
    MAX_BOARD_BYTES,
    format_board,
    parse_board,
    read_board,
    stored_board,
)
from golfsim.game.cards import PACK, Card
from golfsim.game.deals.decks import deal
from golfsim.game.games import GOLF
from tests.helpers import DATA
from tests.strategies import positions

BOARDS = DATA / "boards"
DEAL = deal(10, deck="pysol")
CLEAN = (BOARDS / "same" / "clean.txt").read_text()
ROWS = (BOARDS / "same" / "rows-as-on-screen.txt").read_text()
RANKS = (BOARDS / "same" / "ranks-only.txt").read_text()
JSON = (BOARDS / "same" / "solvitaire.json").read_text()
TALON, FOUNDATION, *COLUMNS = CLEAN.splitlines()
HEAD = f"{TALON}\n{FOUNDATION}\n"
CARD = r"\b([A2-9TJQK])([CDHS])\b"


def read(text):
    notices = []
    return parse_board(text, notify=notices.append), notices


def ranks(position):
    piles = (*position.columns, [position.foundation], position.stock)
    return [[card.rank for card in pile] for pile in piles]


def labelled(label, lines=COLUMNS, start=1):
    return HEAD + "\n".join(label.format(n) + line for n, line in enumerate(lines, start))


def respelt(spell):
    return re.sub(CARD, lambda card: spell(*card.groups()), CLEAN)


SUIT_NAMES = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}
SYMBOLS = dict(zip("CDHS", "♣♦♥♠", strict=True))
NUMBERS = {"A": "1", "T": "10", "J": "11", "Q": "12", "K": "13"}
ROW_LINES = ROWS.splitlines()[2:]
ONE_LINE = "10 " + " ".join(map(str, DEAL.cards))
SAME_BUT_SAID = {
    "# Stock: not reversed, top first; columns: top card last\n" + CLEAN: "was not used",
    "Reversed my luck\n\n" + CLEAN: "was not used",
    ONE_LINE: "dealing order: column by column",
    CLEAN.replace("Talon", "Tolan"): "does not know, 'Tolan'",
    CLEAN.replace("Foundations: ", ""): "foundation was taken to start on line 2",
}
SAME = {
    **{f"separator {s!r}": CLEAN.replace(" ", s) for s in [",", "; ", "\t", " | ", "/", "\xa0"]},
    "dashes": HEAD + "\n".join(COLUMNS).replace(" ", "-"),
    "spaced dashes": HEAD + "\n".join(COLUMNS).replace(" ", " - "),
    "run together": HEAD + "\n".join(COLUMNS).replace(" ", ""),
    "suit first": respelt(lambda rank, suit: suit + rank),
    "emoji": respelt(lambda rank, suit: rank + SYMBOLS[suit] + "\ufe0f"),
    "spaced suits": respelt(lambda rank, suit: f"{rank} {SYMBOLS[suit]}"),
    "words": respelt(lambda r, suit: f"{'Queen' if r == 'Q' else r} of {SUIT_NAMES[suit]},"),
    "numbers": respelt(lambda rank, suit: NUMBERS.get(rank, rank) + suit),
    "brackets": respelt(lambda rank, suit: f"[{rank}{suit}]"),
    "card characters": CLEAN.replace("QS", "\U0001f0ad").replace("AH", "\U0001f0b1"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "double spaced": CLEAN.replace("\n", "\n\n"),
    "indented": CLEAN.replace("\n", "  \n\t"),
    "comments": "# Stock: 5S\n" + CLEAN.replace("KC", "KC  # 5S next").replace("AH", "AH // 4H"),
    "remarks": CLEAN.replace("Talon:", "Stock (16 cards):").replace("KC", "KC (exposed)"),
    "titles": f"Hole 3\nDeal #23456\n2026-01-05 3:15\nDeck: pysol\n=====\n{CLEAN}-----\nLost by 4",
    "a heading": f"{HEAD}Tableau:\n" + "\n".join(COLUMNS),
    "a code block": f"```text\n{CLEAN}```",
    "piles last": "\n".join([*COLUMNS, FOUNDATION, TALON]),
    "piles on one line": "\n".join([f"{FOUNDATION}   {TALON}", *COLUMNS]),
    "piles under labels": CLEAN.replace(": ", ":\n"),
    "a wrapped stock": CLEAN.replace("7D ", "7D\n"),
    "no colons": CLEAN.replace(":", ""),
    "other names": CLEAN.replace("Talon:", "Draw pile =").replace("Foundations", "**Hole card**"),
    **{f"label {s!r}": labelled(s) for s in [": ", "{}: ", "{}. ", "{}) ", "{} ", "Col {} ", "- "]},
    "labels from 0": labelled("Pile {}: ", start=0),
    "lettered": HEAD + "\n".join(f"{'ABCDEFG'[n]}: {line}" for n, line in enumerate(COLUMNS)),
    "out of order": HEAD + "\n".join(labelled("C{}: ").splitlines()[:1:-1]),
    "spreadsheet": "".join(line.replace(" ", ",") + ",,,\n,,,\n" for line in CLEAN.splitlines()),
    "labelled rows": labelled("Row {}: ", ROW_LINES),
    "numbered rows": labelled("{}\t", ROW_LINES).replace("QS\n", "QS\n\t1\t2\t3\t4\t5\t6\t7\n"),
    "rulers of marks": f"#####\n{HEAD}* * *\n## Tableau\n" + "\n".join(COLUMNS) + "\n*****",
    "a count after the stock": CLEAN.replace("3H", "3H (16)"),
    "bold labels": CLEAN.replace("Talon:", "**Stock:**"),
    "a Markdown table": HEAD
    + "| 1 | 2 | 3 | 4 | 5 | 6 | 7 |\n|---|---|---|---|---|---|---|\n"
    + "".join(f"| {line.replace(chr(9), ' | ')} |\n" for line in ROW_LINES),
    "JSON in a code block": f"```json\n// Tuesday\n{JSON}\n```",
    "pretty JSON": json.dumps(json.loads(JSON.lower()) | {"waste": [], "note": "x"}, indent=2),
}


@pytest.mark.parametrize("path", sorted((BOARDS / "same").iterdir()), ids=lambda path: path.name)
def test_every_saved_form_is_the_same_deal(path):
    notices = []
    assert ranks(read_board(path, notify=notices.append)) == ranks(DEAL)
    assert ["read as rows" in notice for notice in notices] == [True] * ("rows" in path.name)


@pytest.mark.parametrize("name", SAME)
def test_every_typed_form_is_the_same_deal(name):
    assert read(SAME[name]) == (DEAL, [])


@pytest.mark.parametrize("text", SAME_BUT_SAID, ids=lambda text: text[:20])
def test_what_was_assumed_is_said(text):
    position, notices = read(text)
    assert position == DEAL
    assert SAME_BUT_SAID[text] in notices[0]


@pytest.mark.parametrize(
    "text",
    [
        respelt(lambda rank, suit: NUMBERS.get(rank, rank)),
        respelt(lambda rank, suit: rank).replace(" ", ""),
        labelled("{} ", RANKS.splitlines()[2:]),
        re.sub(r'"(\d+)[CDHS]"', r"\1", JSON),
    ],
)
def test_ranks_need_no_suits(text):
    position, notices = read(text)
    assert (ranks(position), notices) == (ranks(DEAL), [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_windows_encodings(tmp_path, encoding):
    path = tmp_path / "board.txt"
    path.write_bytes(f"Café, hole 3\n{CLEAN}".replace("\n", "\r\n").encode(encoding))
    assert read_board(path) == DEAL


MIDGAME_HEAD = "Talon: TC 4D\nFoundations: KH\n"
MIDGAME = [[9, 5], [], [3], [], [], [2, 1], [7], [13], [10, 4]]


@pytest.mark.parametrize(
    "layout",
    [
        "9S 5H\n\n3C\n\n\n2D AD\n7S\n",
        ": 9S 5H\n:\n: 3C\n:\n:\n: 2D AD\n: 7S\n",
        "9S 5H\n-\n3C\n(empty)\n--\n2D AD\n7S\n",
        "9S 5H\n3C\n2D AD\n7S\nEmpty columns: 2, 4, 5",
        "1: 9S 5H\n2:\n3: 3C\n4:\n5: none\n6: 2D AD\n7: 7S",
        "9S - 3C - - 2D 7S\n5H - - - - AD -",
        "9S\t\t3C\t\t\t2D\t7S\n5H\t\t\t\t\tAD",
        "9S,,3C,,,2D,7S\n5H,,,,,AD,",
        "1   2   3   4   5   6   7\n9S      3C          2D  7S\n5H                  AD",
        "9S  ..  3C  ..  ..  2D  7S\n5H                  AD",
    ],
)
def test_midgame_layouts(layout):
    position, notices = read(MIDGAME_HEAD + layout)
    assert ranks(position) == MIDGAME
    assert "already played: AC AH AS 2C 2H" in notices[-1]


def test_black_hole_solver_steps_read_back():
    position, _ = read("[START BOARD]\nFoundations: 3S\n:\n:\n:\n:\n:\n: 4H\n:\n[END BOARD]\n")
    assert ranks(position) == [[], [], [], [], [], [4], [], [3], []]


def test_absent_cards_and_guesses_are_warned_of():
    with pytest.warns(InputNotice, match=r"already played: 3D KC\.$"):
        parse_board(CLEAN.replace(" KC", "").replace(" 3D", ""))
    assert "played: 3 K." in read(RANKS.replace(" Q K", " Q").replace(": 3", ":"))[1][0]
    assert "Line 3: 4 has no suit" in read(MIDGAME_HEAD + "4 9S\n" + ":\n" * 6)[1][0]
    _, notices = read("Monday\n" + MIDGAME_HEAD + "9S\n\n3C\n4C\n5C\n6C\n7C\n")
    assert notices[:2] == [
        "Line 5 is blank, so column 2 was taken as empty.",
        "Line 1 was skipped as a title.",
    ]


@pytest.mark.parametrize(
    "line",
    [
        *["", "Stock: ?", "Stock: 16 cards", "Stock: 16 (face down)", "Stock (16):", "Stock: X"],
        *["Stock: (face down)", "Stock: # 16 cards", "Stock: ## x16", "Stock:\n16 cards left"],
        *(f"Stock:{f' {back}' * 16}" for back in ["##", "#", "*", "**", "[?]", "🂠", "░░", "[#]"]),
        "Stock:\n" + "XX " * 16,
    ],
    ids=lambda line: line[:20],
)
def test_a_fresh_deal_needs_no_stock(line):
    position, notices = read(CLEAN.replace(TALON, line))
    assert position == replace(DEAL, stock=tuple(sorted(DEAL.stock)), stock_order_known=False)
    assert "taken as the stock" in notices[0]


@pytest.mark.parametrize("line", ["Unseen: " + TALON[10:], "Played: KC 3D", "Played: 3 K"])
def test_unseen_cards_of_a_midgame_board(line):
    position, _ = read(CLEAN.replace(" KC", "").replace(TALON, line))
    assert not position.stock_order_known
    assert sorted(ranks(position)[-1]) == sorted(ranks(DEAL)[-1][1:])


REFUSED = [
    ("duplicate-card.txt", "Line 5: 5S appears twice .also on line 3"),
    ("empty.txt", "empty"),
    ("no-foundation.txt", "no foundation"),
    ("six-columns.txt", "6 columns"),
    ("unknown-card.txt", "Line 7: '1X' is not a card"),
    ("face-down-in-column.txt", "Line 3: 'XX' may be a face-down card or an empty place"),
    ("reversed-stock-in-comment.txt", "Line 1 says .* from the bottom up"),
    ("stock-count-or-jack.txt", "Line 2: .*'Stock: 11 cards'.*'Stock: J .one card.'"),
    ("absent.txt", "Cannot read"),
]


@pytest.mark.parametrize(("name", "cause"), REFUSED)
def test_refused_files(name, cause):
    with pytest.raises(InputError, match=cause):
        read_board(BOARDS / "refused" / name)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (RANKS.replace("2 9 7", "2 9 5"), "Line 9: 5 is a fifth card of rank 5"),
        (CLEAN.replace("Talon: 3D", "Tolan:"), "Line 1 has a label .* 'Tolan'"),
        (CLEAN.replace("5S", "5?"), "Line 3: .*UTF-8"),
        (CLEAN.replace(" 3D", "").replace("KC", "KC 3D"), "Line 3: column 1 has 6 cards.*3D"),
        (CLEAN.replace(" KC", "").replace("3D", "KC 3D"), "Line 1: the stock has 17 cards"),
        (CLEAN.replace(" KC", "").replace("QS", "QS KC"), "Line 2: the foundation has 2 cards"),
        (CLEAN.replace("QS", "-"), "no foundation"),
        (CLEAN + CLEAN, "Line 10 gives the stock again"),
        (CLEAN + "Unseen:", "both the stock and the unseen"),
        (CLEAN.replace("Foundations: ", "").replace(" 3D", ""), "8 columns.*'Foundation:'"),
        (CLEAN.replace(COLUMNS[6], ""), "6 columns"),
        (CLEAN.replace(COLUMNS[0], ""), "6 columns"),
        (labelled("Column {}: ").replace("Column 3", "#"), "Column 3 is missing"),
        (labelled("Column {}: ").replace("Column 3", "Column 2"), "Line 5: column 2 is one too"),
        (labelled("Column {}: ").replace("Column 3: ", ""), "Line 5 has no column number"),
        (labelled("Row {}: ", ROW_LINES).replace("Row 1", "Row 5"), "not numbered in order"),
        (ROWS.replace("\t", " ").replace(" 9S", ""), "Line 7: the layout is ambiguous"),
        (ROWS.replace("\t9S", ""), "Line 7: the layout is ambiguous"),
        (MIDGAME_HEAD + "1 2 3 4 5 6 7\n9S 3C 2D", "Line 4: the layout is ambiguous"),
        (ROWS.replace("JC", "-"), "Line 6: 3C lies below a gap in column 3"),
        (CLEAN.replace(" KC", "").replace(TALON, ""), "unseen cards cannot be told.*'Unseen:'"),
        (ONE_LINE + "\n" + ONE_LINE, "deal list"),
        (ONE_LINE.replace(" TS", ""), "Line 1 has 51 cards"),
        ("Dear diary", "no cards"),
        ('<?xml version="1.0"?>\n<kpat-game game-type="golf" deal-number="7">', "KPat"),
        ("--- Tableau Piles -------\n" + ROWS, "as Solvitaire prints it"),
        *(
            (CLEAN.replace("5S", mark), "Line 3: .*face.down")
            for mark in ["X", "??", "##", "**", "--", "-", "[]"]
        ),
        (CLEAN.replace("KC", "XX"), "Line 3: 'XX' may be a face-down card"),
        (CLEAN.replace("QS", "??"), "Line 2: .*face down or not known"),
        (ROWS.replace("JC", "XX"), "Line 5: 'XX' may be a face-down card"),
        (JSON.replace("5S", "XX"), "'XX' may be a face-down card"),
        (CLEAN.replace("5S JH", "(2 face down)"), "Line 3 says '2 face down'"),
        (CLEAN.replace("5S JH 3S QH KC", "3 5S JH 3S"), "Line 3: '3' may be a card, or the"),
        (CLEAN.replace("TH 3H", "(and 2 more)"), "Line 1 says '2 more'"),
        (CLEAN.replace("TH 3H", "(16 cards)"), "Line 1 says 16 cards, and lists 14"),
        (CLEAN.replace("TH 3H", "-- --"), "already drawn, or one that is not known"),
        (CLEAN.replace(TALON, "Stock: - - - -"), "may be an empty stock, or one that is face"),
        (CLEAN.replace(TALON, "Stock: (see photo)"), "may be an empty stock"),
        (CLEAN.replace(TALON, "Stock: 16 ?? ??"), "shows 2 face-down cards, and the number 16"),
        (CLEAN.replace("3H", "3H // in no particular order"), "label it 'Unseen:'"),
        (CLEAN.replace("3H", "3H # draw from the right"), "next card to be drawn first"),
        (CLEAN + "# columns are listed top card first", "exposed card last"),
        (JSON.strip()[:-1], "Line 1, character .*not valid JSON"),
        (SAME["pretty JSON"].replace("jh", "5s"), "Line 5: 5S appears twice .also on line 4"),
        (JSON.replace("stock", "stok"), "'stok' is not a pile"),
        (JSON.replace('"hole"', '"stock": [], "hole"'), "'stock' repeats"),
        (JSON.replace('"QS"', "{}"), "no foundation"),
        # Python 3.14 can nest this deep, and so reaches the missing brackets.
        (
            '{"stock": ' + "[" * 30_000,
            "not a board" if sys.version_info < (3, 14) else "not valid JSON",
        ),
        (CLEAN + " " * MAX_BOARD_BYTES, "too large"),
    ],
    ids=lambda value: value[:30],
)
def test_refused_text(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_board(text)


@pytest.mark.parametrize(
    ("data", "cause"), [(bytes(range(256)), "not a text file"), (b"5S " * 30_000, "65,536 bytes")]
)
def test_binary_and_huge_files(tmp_path, data, cause):
    (tmp_path / "board").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_board(tmp_path / "board")


@given(positions(), st.sampled_from(BOARD_FORMATS), st.booleans())
def test_written_boards_read_back_equal(position, style, known):
    position = replace(position, stock_order_known=known or len(position.stock) < 2)
    assert stored_board(format_board(position, style), GOLF) == position


@given(positions(), st.sampled_from(BOARD_FORMATS))
def test_boards_without_suits_read_back(position, style):
    *columns, (foundation,), stock = ranks(position)
    bare = type(position).from_ranks(columns, foundation, stock)
    again = stored_board(format_board(bare, style), GOLF)
    assert ranks(again) == ranks(position)
    assert style == "screen" or set(again.cards) <= set(PACK)


def test_formats_are_those_of_the_other_solvers():
    assert format_board(DEAL) == CLEAN
    assert json.loads(format_board(DEAL, "json")) == json.loads(JSON)
    late = replace(DEAL, columns=((), (Card(10, "H"),), *[()] * 5), stock=())
    assert format_board(late).startswith("Talon: \nFoundations: QS\n\nTH\n\n\n\n\n\n")


PIECES = st.sampled_from(
    [
        *'\n\n\n\t ,;:|-.#?{}[]"()0123456789AKTSC♠İſ²',
        *["Stock:", "Waste:", "Unseen:", "Row 1", "Column 2:", "Empty columns: 3", "1 2 3 4 5 6 7"],
        *["QS", "10h", " of ", "ſix spades", "null", '"hole":'],  # noqa: RUF001
    ]
)


@pytest.mark.slow
@given(st.text() | st.lists(PIECES, max_size=60).map("".join))
@settings(max_examples=300)
def test_any_text_gives_a_position_or_a_clear_error(text):
    try:
        position, _ = read(text)
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert read(format_board(position, "screen"))[0] == position


@pytest.mark.slow
@given(st.sampled_from([CLEAN, ROWS, RANKS, JSON, *SAME.values(), *SAME_BUT_SAID]), st.data())
@settings(max_examples=600)
def test_a_slip_never_gives_another_deal_in_silence(text, data):
    start = data.draw(st.integers(0, len(text)))
    end = start + data.draw(st.sampled_from([0, 1, 3, 15]))
    try:
        position, notices = read(text[:start] + data.draw(st.just("") | PIECES) + text[end:])
    except InputError:
        return
    assert notices or ranks(position) == ranks(DEAL)


def test_positions_draw_themselves():
    assert read(str(DEAL))[0] == DEAL
    faces = re.findall(r">(\w+[♣♦♥♠])<", DEAL._repr_html_())
    assert faces == [str(card)[0].replace("T", "10") + SYMBOLS[card.suit] for card in DEAL.cards]


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        ("Stock (top card last):", "Line 1 says 'top card last'"),
        ("Stock (reversed):", "Line 1 says 'reversed'"),
        ("Stock (last card is drawn first):", "next card to be drawn first"),
        ("Stock (bottom -> top):", "next card to be drawn first"),
        (
            "# the top of the pile is on the right\n# Tuesday\n\nStock:",
            "Line 1 says 'the top of the",
        ),
        ("Columns, exposed card first\nStock:", "exposed card last"),
    ],
)
def test_a_remark_that_the_cards_run_backwards_is_not_ignored(label, cause):
    text = format_board(deal(10))
    assert parse_board(text.replace("Talon:", "Stock (top card first):")) == deal(10)
    with pytest.raises(InputError, match=cause):
        parse_board(text.replace("Talon:", label))


def test_part_of_a_stock_is_not_taken_for_all_of_it():
    rest = "\nFoundation: Q\n5 J\nEmpty columns: 2 3 4 5 6 7"
    with pytest.raises(InputError, match="Line 1: the stock trails off"):
        parse_board("Stock: 3 4 J…" + rest)


def test_a_lone_number_is_a_card_or_a_count_only_if_the_board_says_which():
    rest = "\nFoundation: Q\n5 J\nEmpty columns: 2 3 4 5 6 7"
    with pytest.raises(InputError, match="'9' may be the size of the stock, or its one card"):
        parse_board("Stock: 9" + rest)
    last, _ = read("Stock: 9 (one card)" + rest)
    assert last.stock == (Card(9),)
    assert read(str(last))[0] == last
    head, *others = RANKS.splitlines(keepends=True)
    five_drawn, _ = read(f"Stock: 11\nPlayed: {head[6:16]}\n" + "".join(others))
    assert (len(five_drawn.stock), five_drawn.stock_order_known) == (11, False)


@pytest.mark.parametrize(
    "path", sorted((BOARDS / "face-down-stock").iterdir()), ids=lambda p: p.name
)
def test_a_face_down_stock_is_the_rest_of_the_pack(path):
    whole = deal(2, seed=77)
    hidden = replace(whole, stock=tuple(sorted(whole.stock)), stock_order_known=False)
    assert read_board(path, notify=len) == hidden


@pytest.mark.parametrize("waste", ["Waste:", "Waste: -", "Waste: (empty)", ""])
def test_nothing_turned_yet(waste):
    text = (BOARDS / "midgame" / "nothing-turned-yet.txt").read_text().replace("Waste:", waste)
    position, notices = read(text)
    assert (position.foundation, position.cards, notices) == (Card(0), deal(2, seed=77).cards, [])
    assert all(read(format_board(position, style))[0] == position for style in BOARD_FORMATS)
    hidden, _ = read("Stock: 17 cards\n" + text.partition("\n")[2])
    assert (sorted(hidden.stock), hidden.foundation) == (sorted(position.stock), Card(0))


@pytest.mark.parametrize(
    ("comment", "is_harmless"),
    [
        ("the last card of the talon is drawn first", False),
        ("top card first in each pile", False),
        ("stock: deepest card first", False),
        ("sorted", False),
        ("Sorted out at last: my Tuesday game", True),
        ("Ranks run backwards and forwards", True),
    ],
)
def test_a_comment_is_refused_only_if_it_changes_the_order(comment, is_harmless):
    text = f"# {comment}\n{format_board(deal(10))}"
    if is_harmless:
        assert read(text)[0] == deal(10)
    else:
        with pytest.raises(InputError, match="Line 1 says"):
            parse_board(text)


def test_the_size_of_the_stock_needs_no_colon():
    rest = "\nwaste 7C\n5S JH\nKD\n:\n6S\n5D\n4D\n2H"
    bare, plain = (parse_board(f"stock{x} 9 cards{rest}", notify=len) for x in ("", ":"))
    assert bare == plain and len(bare.stock) == 9


def test_ipython_shows_a_board_and_a_game_as_people_read_them():
    for each in (DEAL, golfsim.load_game("tripeaks")):
        assert pretty(each) == str(each.display())
