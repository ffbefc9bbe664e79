from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golfsim.common.errors import InputError
from golfsim.game.boards.formats import parse_board, read_board
from golfsim.game.cards import Card
from golfsim.game.deals.decks import deal
from golfsim.game.games import GAMES
from golfsim.game.position import Position, line_of, move_name
from golfsim.game.rules import DRAW, Variant
from golfsim.solver.narration import describe_move
from golfsim.studies.replays.typed_moves import read_moves
from tests.helpers import DATA

REPORTED = DATA / "boards" / "reported"
BOARD = parse_board(
    "Stock: 8C KS\nFoundation: 4C\n: 9S 5H\n: 6D 5S\n: 7D\n: QH 3D\n:\n:\n:\n", notify=len
)


def read(moves, position=BOARD, variant=Variant(), notify=pytest.fail):  # noqa: B008
    return read_moves(moves, position, variant, notify)[1]


@pytest.mark.parametrize(
    "moves",
    [
        "2 2 d 3",
        "2,2,D,3",
        "5s 6♦ draw 7d",
        "play 5S(2), play 6D(2), draw 8C, play 7D(3)",
        '[2, 2, "draw", 3]',
        "2 2  # stuck here\nd 3",
        ["2", "6D", "d", "3"],
        [1, 1, DRAW, 2],
        [Card(5, "S"), Card(6), DRAW, 2],
    ],
)
def test_every_spelling_gives_the_same_moves(moves):
    assert read(moves) == [1, 1, DRAW, 2]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_a_path_or_by_its_name(encoding):
    Path("my game.txt").write_bytes("# Tuesday\r\n2\r\n2\r\n\r\nd\r\n7♦\r\n".encode(encoding))
    assert read("my game.txt") == read(Path("my game.txt")) == [1, 1, DRAW, 2]


@pytest.mark.slow
@given(st.sampled_from(list(GAMES.values())), st.integers(1, 50), st.randoms(use_true_random=True))
def test_what_golfsim_writes_reads_back(game, number, random):
    start = position = deal(number, deck="pysol", game=game)
    variant, moves, told = Variant(game=game), [], []
    while legal := position.legal_moves(variant):
        moves.append(random.choice(legal))
        told.append(describe_move(position, moves[-1]))
        position = position.after(moves[-1], variant)
    if moves:
        assert read(" ".join(told), start, variant) == moves
        assert (
            read(
                list(map(str, map(move_name, moves, line_of(start, moves, variant)))),
                start,
                variant,
                len,
            )
            == moves
        )


@pytest.mark.parametrize(
    ("moves", "message"),
    [
        ("2 3", r"Move 2, '3', .* 7D does not play on 5S. Legal here: 2 \(6D\), d."),
        ("5", r"column 5 is empty. A number means a column, not a rank. Legal here: 1 \(5H\)"),
        ("8", "there are only 7 columns"),
        ("9S", "9S is not exposed"),
        ("5H(2)", "column 2 shows 5S"),
        ("d d d", "Move 3, 'd', .* the game is over"),
        ([Card(5)], "could come from column 1 or 2"),
        ([2], "Move 1, 2, counting from 0, .* 7D does not play on 4C"),
        ([2, "draw"], "places from 0 and golfsim.DRAW"),
        ("2 0", "Move 2, '0', is not a move. Columns and slots count from 1"),
        ("1. 2", r"Move 1, '1\.', is not a move"),
        ("mine.txt", "No file has that name"),
        ("", "No moves"),
    ],
)
def test_a_bad_move_is_named(moves, message):
    with pytest.raises(InputError, match=message):
        read(moves)


def test_an_illegal_move_shows_its_position():
    with pytest.raises(InputError, match="may not draw") as caught:
        read("2 d", variant=Variant(draw="stuck"))
    assert str(caught.value).endswith(str(BOARD.after(1, Variant())))


def test_numbers_that_could_be_ranks_are_never_read_in_silence():
    position, notices = Position.from_ranks([[], [], [5], [], [3], [13], []], 4, [12]), []
    assert read("3", position, notify=notices.append) == [2]
    assert "read as columns" in notices[0]
    with pytest.raises(InputError, match="as columns, and another as ranks"):
        read("3 d K", position)


@pytest.mark.parametrize(
    ("draw", "refill"),
    [("Draw", "Recycle"), ("Deal", "redeal"), ("flip", "Reset the stock"), ("Draw a card", "d")],
)
def test_other_programs_words_for_a_draw_and_a_refill(draw, refill):
    start = read_board(REPORTED / "recycle-move.txt", game="relaxed-pyramid")
    text = (REPORTED / "recycle-move.moves").read_text()
    variant = Variant(game=start.game)
    moves = read(text.replace("Draw", draw).replace("Recycle", refill), start, variant)
    assert line_of(start, moves, variant)[-1].cards_left == 0


@pytest.mark.parametrize(
    ("board", "moves", "message"),
    [
        ("Stock: 3 cards", "d 9S", "9S, which lies in column 1"),
        ("Stock: 3 cards", "d 4C", "4C, which is already out"),
        ("Stock: 3 cards", "d 8H d 8H", "Move 2 cannot turn up 8H"),
        ("Stock: 3 cards\nPlayed: 8H", "d 8H", "8H, which is already out"),
        ("Unseen: 8C KS", "d 8H", "8H, which is already out"),
        ("Unseen: 8C KS", "d 7", "the next word, '7', is not a card"),
        ("Unseen: 8C KS", "d Q", "no card of that rank is still hidden"),
        ("Stock: ?? 8H", "d 8H", "8H, which is in the stock"),
        ("Stock: 3 cards", "d", "and the moves end there"),
        ("Stock: 8C KS", "recycle", "the stock still has 2 cards"),
        ("Stock: 8C KS", "Deal 1\nd", "may be a heading"),
    ],
)
def test_a_card_that_turns_up_is_named_once(board, moves, message):
    start = parse_board(f"{board}\nFoundation: 4C\n9S 5H\n" + ":\n" * 6, notify=len)
    with pytest.raises(InputError, match=message):
        read(moves, start)
