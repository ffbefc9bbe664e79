"""Playing, leaving and entering games, with no coach."""

import errno
import json
import re
import threading
from pathlib import Path

import pytest

import golfsim
from golfsim import DRAW
from golfsim.game.games import GAMES
from golfsim.results.played import Played
from golfsim.table.coach import Worker
from tests.helpers import wait_until
from tests.table.pages import Page

pytestmark = pytest.mark.usefixtures("no_coach")
WANT, SLOW = Worker.want, pytest.mark.slow
ROUND = {"game": "golf", "mode": "round", "holes": 9, "opponent": "tallest"}


def column(name):
    return golfsim.history("games")[name].tolist()


@pytest.mark.parametrize(
    "game", [pytest.param(x, marks=[] if x == "tripeaks" else SLOW) for x in GAMES]
)
def test_the_page_is_never_sent_a_hidden_card(game):
    page, position = Page(5, game=game), golfsim.deal(5, game=game)
    seen = {str(card) for card in position.as_seen().cards} if position.game.pairs else set()
    seen |= {str(x) for pile in position.as_seen().columns for x in pile}
    seen.add(str(position.foundation))
    assert set(re.findall(r"\b[2-9ATJQK][CDHS]\b", json.dumps(page.state))) == {
        card for card in seen if re.fullmatch("[2-9ATJQK][CDHS]", card)
    }
    page.finish()
    assert column("finished") == [True]


class TestNothingIsGivenUpUnasked:
    def test_every_way_of_leaving_a_game_leaves_it_waiting(self):
        page = Page()
        scene = page.move()["scene"]
        assert "waits under Unfinished" in Page(18).greeting[0]
        page.do("new", game="golf", rules="wrap")
        page.do("new", game="golf", mode="beside")
        page.do("new", **ROUND)
        Page().do("new", game="golf")
        assert not any(column("abandoned")) and page.waiting() == [6, 5, 4, 3, 2, 1]
        assert page.do("take up", number=4)["beside"]
        assert page.do("take up", number=1)["scene"] == scene == Page().state["scene"]
        assert "not over" in page.ask("next")["refusal"]
        assert page.do("give up")["over"] and column("abandoned") == [True] + [False] * 5

    def test_a_round_outlives_its_table_and_is_in_the_record(self):
        page = Page(1)
        page.do("new", **ROUND)
        for hole in range(1, 10):
            page.move()
            page.do("new", game="tripeaks", deal="1")
            page.do("take up", number=page.waiting()[hole == 1])
            page.do("give up")
            assert "no move to undo" in page.ask("undo")["refusal"]
            if hole < 9:
                page, other = Page(), Page()
                assert len(page.state["round"]["rows"]) == hole + 1
                assert page.do("next")["title"] == other.do("next")["title"]
        assert column("hole")[3:] == list(range(2, 10)) and page.waiting() == [3, 1]
        (found,) = golfsim.standing("games").rounds.to_dict("records")
        assert found["strokes"] == int(page.state["round"]["rows"][-1]["you"]) >= 9 * 34

    def test_a_round_can_be_given_up_whole(self):
        page = Page(1)
        page.do("new", **ROUND)
        page.finish()
        assert "gave up the round" in page.do("give up", round=True)["round"]["title"]
        assert page.waiting() == [1] and column("abandoned") == [False, False]

    def test_an_undo_after_the_end_leaves_the_result_as_it_was(self):
        page = Page()
        page.finish()
        assert not page.do("undo")["over"]
        assert column("finished") == [True, False]
        assert column("group") == ["on your own", "picked deals"]


class TestAnActionBelongsToWhatWasOnScreen:
    @pytest.mark.parametrize("action", ["move", "undo", "hint", "give up", "new", "next"])
    def test_the_second_of_two_is_quietly_dropped(self, action):
        page = Page(1)
        page.do("move", moves=[DRAW])
        if action == "next":
            page.finish()
        request = {"version": page.state["version"], "moves": [DRAW], "game": "golf"}
        first, games = page.do(action, **request), golfsim.history("games")
        assert page.ask(action, **request) == {k: v for k, v in first.items() if k != "warning"} | {
            "dropped": True
        }
        assert golfsim.history("games").equals(games)

    def test_a_second_table_cannot_play_on_a_stale_view(self):
        first, second = Page(game="tripeaks"), Page()
        first.do("move", moves=[DRAW])
        assert second.ask("move", moves=[DRAW])["scene"] == first.state["scene"]
        assert column("moves") == ["draw"]

    @pytest.mark.parametrize(
        ("later", "deals", "on_table"),
        [("look", [1, 7], 2), ("move", [1, 7], 1), ("new", [1, 9], 2), ("stop looking", [1], 1)],
    )
    def test_a_search_gives_way_to_a_later_choice(self, monkeypatch, later, deals, on_table):
        found, page = threading.Event(), Page(1)
        monkeypatch.setattr("golfsim.table.table._search", lambda *_: found.wait() and 7)
        monkeypatch.setattr(
            Worker,
            "want",
            lambda self, jobs: jobs[:1] and jobs[0][0] == "easy" and WANT(self, jobs),
        )
        assert page.do("new", game="golf", want="easy")["finding"]
        dealer = page.table._dealer
        page.do(later, moves=[DRAW], game="golf", deal="9")
        found.set()
        wait_until(lambda: not dealer.is_busy)
        assert bool(page.ask("look")["messages"]) == (later == "move")
        assert (column("deal"), page.number) == (deals, on_table)


def test_a_full_disk_is_told_and_loses_nothing(monkeypatch):
    page = Page()
    page.do("give up")
    page.do("next")
    before = page.move()["scene"]

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", full)
        assert "No space left" in page.ask("move", moves=[DRAW])["refusal"]
        with pytest.warns(golfsim.InputNotice, match="No space left"):
            assert "You won 0 of 1 game" in str(golfsim.standing("games"))
    assert page.state["scene"] == before == Page().state["scene"]


def test_a_game_whose_file_is_lost_is_told_and_another_can_be_started():
    page = Page(1)
    Path("games/game-000001.json").write_text("{")
    assert "is damaged" in page.ask("look")["messages"][0]
    assert page.do("new", game="golf")["scene"]
    assert "game-000001.json is damaged" in Page().state["messages"][0]
    assert Path("games/game-000001.json").read_text() == "{"


@pytest.mark.parametrize("action", ["move", "undo", "hint", "give up", "tutor", "next"])
def test_a_folder_that_was_moved_can_be_put_back(action):
    page = Page(1)
    scene = page.move()["scene"]
    Path("games").rename("elsewhere")
    for _ in range(2):  # The second click is made on the table that says so.
        [told] = page.ask(action, moves=[DRAW], limit=5)["messages"]
        assert "Put it back. To play on without it" in told and "refusal" not in page.state
    assert not Path("games").exists()
    Path("games").touch()
    assert page.ask("look")["messages"][0].endswith("Check it.")
    Path("games").unlink()
    Path("elsewhere").rename("games")
    assert page.do("look")["scene"] == scene


def test_a_game_that_counts_is_not_left_without_a_word():
    Page().move()
    assert Page(18).greeting[0].endswith("your record counts it as lost.")
    assert Page(19).greeting == ["The game that you last played waits under Unfinished."]


@pytest.mark.parametrize(
    "request_",
    [
        {"do": "cheat"},
        {"do": "move", "moves": "3"},
        {"do": "move", "moves": [99]},
        {"do": "undo"},
        {"do": "take up", "number": 4},
        {"do": "tutor", "limit": "5"},
        {"do": "heard", "index": 0},
        {"do": "enter", "cards": "KS"},
        {"do": "new", "game": "../golf.toml"},
        {"do": "new", "game": "golf", "rules": ["wrap", 3]},
        {"do": "new", "game": "golf", "deal": "minus one"},
        {"do": "new", "game": "golf", "deal": "4", "want": "easy"},
        {"do": "new", **ROUND, "opponent": "x.py:y"},
        {"do": "new", **ROUND, "game": "pyramid", "opponent": "caddie"},
    ],
    ids=str,
)
def test_a_bad_request_is_refused_and_changes_nothing(request_):
    page = Page(1)
    version = page.state["version"]
    assert page.ask(**request_)["refusal"] and page.state["version"] == version


def test_only_opponents_who_play_the_game_are_offered():
    page = Page(1)
    assert "caddie" in page.do("look", choosing={"game": "golf"})["opponents"]
    assert "caddie" not in page.do("look", choosing={"game": "pyramid"})["opponents"]


def test_a_king_is_said_to_take_only_what_the_rules_allow():
    board = golfsim.parse_board(
        "Stock: 2H\nFoundation: KC\nQH\nEmpty columns: 2 3 4 5 6 7", notify=len
    )
    assert Page(board).state["said"] == "Nothing plays on the King. Draw to start."
    assert Page(board, rules="wrap").state["said"].startswith("The King takes an Ace or a Queen")


def test_a_pair_is_made_and_undone_whole():
    page = Page(3, game="pyramid")
    before = page.state["scene"]
    pair = next(each for each in before["options"] if each["moves"][1:])
    assert page.ask("move", moves=pair["moves"][:1])["refusal"]
    assert page.do("move", moves=pair["moves"])["scene"]["cardsLeft"] == before["cardsLeft"] - 2
    assert page.do("undo")["scene"] == before


class TestBesideARealTable:
    @pytest.fixture
    def page(self):
        page = Page(1, game="tripeaks")
        page.do("new", game="tripeaks", mode="beside")
        return page

    def test_a_row_with_gaps_lands_in_its_slots(self, page):
        page.do("enter", cards=". . AS 5S 6S 7S 8S 9S TS JS")
        assert [page.faces.get((x, 0)) for x in (9, 18, 19, 20, 21, 27)] == (
            ["?", None, None, "AS", "5S", "JS"]
        )
        page.do("enter", cards="2H 3H")
        assert (page.faces[9, 0], page.faces[28, 0]) == ("2H", "3H")

    @pytest.mark.parametrize("line", ["AS 2S . . . 3S", "AS 2S . 3S"])
    def test_a_short_column_ends_at_its_gaps(self, page, line):
        page.do("new", game="golf", mode="beside")
        page.do("enter", cards=line)
        assert [page.faces.get(x) for x in [(0, 1), (0, 2), (1, 0)]] == ["2S", None, "3S"]

    def test_any_card_can_be_corrected_unless_a_move_depends_on_it(self, page):
        page.do("enter", cards="A 2 3 4 5 6 7 8 9 T J")
        page.do("move", moves=[27])
        page.do("enter", cards="KD", place=20, level=0)
        page.do("enter", cards="Q", place=28, level=0)  # The Ten, since played on the Jack.
        assert (page.faces[20, 0], page.faces[28, 0]) == ("KD", "Q")
        assert "does not fit" in page.ask("enter", cards="5", place=28, level=0)["refusal"]
        page.do("move", moves=[DRAW])
        page.do("enter", cards="9D")
        start, moves = Played.read(Path("games/game-000002.json")).as_typed()
        assert (str(start.columns[27][0]), list(map(str, moves))) == ("Q", ["27", "-1", "9D"])

    def test_the_cards_already_played_are_no_longer_unseen(self, page):
        assert "size of the stock" in page.ask("enter", cards="K", played=True)["refusal"]
        assert page.do("enter", stock=12)["beside"]["stock"] == 12
        page.do("enter", cards="KS KH KD KC", played=True)
        assert page.ask("enter", cards="K")["refusal"] and page.ask("enter", stock=23)["refusal"]
        assert page.state["beside"]["played"] == "KS KH KD KC"

    @pytest.mark.parametrize(
        "entered",
        [{"stock": -1}, {"stock": 24}, {"stock": 1000}, {"cards": "-1"}, {"cards": "4 5 Z"},
         {"cards": "AS AS"}, {"cards": "2 " * 12}, {"cards": "2", "place": 0, "level": 0},
         {"cards": ".", "played": True}],
        ids=str,
    )  # fmt: skip
    def test_a_slip_is_refused_whole(self, page, entered):
        scene = page.state["scene"]
        assert page.ask("enter", **entered)["refusal"] and page.state["scene"] == scene
