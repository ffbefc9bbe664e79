"""The table, asked as its page asks it."""

import errno
import json
import re
import time
from pathlib import Path

import numpy as np
import pytest

import golfsim
from golfsim import DRAW, Variant
from golfsim.game.deals.decks import Deck
from golfsim.game.games import GAMES
from golfsim.game.position import line_of
from golfsim.table import luck
from golfsim.table.coach import Worker
from golfsim.table.opening import open_table


class Page:
    def __init__(self, deal=None, **asked):
        asked = {"game": None, "rules": None, "draw": None, "deck": None} | asked
        self.table, self.state = open_table(deal, "games", **asked), {}
        self.ask("look")

    def ask(self, do, **request):
        answer = self.table.answer({"do": do, "version": self.state.get("version"), **request})
        self.state = json.loads(json.dumps(answer))
        return self.state

    def until(self, key, **request):
        deadline = time.monotonic() + 400
        while not self.ask("look", **request).get(key):
            assert time.monotonic() < deadline and not self.state["messages"]
            time.sleep(0.02)
        return self.state[key]

    def finish(self):
        while not self.state["over"]:
            moves = [x["move"] for x in self.state["scene"]["cards"] if x["move"] is not None]
            assert not self.ask("move", move=min(moves, default=DRAW))["messages"]


@pytest.fixture
def no_coach(monkeypatch):
    monkeypatch.setattr(Worker, "want", lambda self, jobs: None)


@pytest.mark.usefixtures("no_coach")
class TestPlaying:
    @pytest.mark.parametrize("game", GAMES)
    def test_the_page_is_never_sent_a_hidden_card(self, game):
        page, position = Page(5, game=game), golfsim.deal(5, game=game)
        seen = {str(card) for card in position.as_seen().cards} if position.game.pairs else set()
        seen |= {str(x) for pile in position.as_seen().columns for x in pile}
        seen.add(str(position.foundation))
        assert set(re.findall(r"\b[2-9ATJQK][CDHS]\b", json.dumps(page.state))) == {
            card for card in seen if re.fullmatch("[2-9ATJQK][CDHS]", card)
        }
        page.finish()
        assert golfsim.history("games")["finished"].tolist() == [True]

    def test_a_game_survives_a_killed_table_and_a_second_tab_cannot_play_on_a_stale_view(self):
        first = Page(game="tripeaks")
        first.ask("move", move=DRAW)
        second = Page()
        assert second.state["scene"] == first.state["scene"]
        first.ask("move", move=DRAW)
        assert "another tab" in second.ask("move", move=DRAW)["messages"][0]
        assert second.state["scene"] == first.state["scene"]
        assert golfsim.history("games")["moves"].tolist() == ["draw draw"]

    def test_a_full_disk_is_told_and_loses_nothing(self, monkeypatch):
        page = Page(1)
        before = page.ask("move", move=DRAW)["scene"]

        def full(descriptor):
            raise OSError(errno.ENOSPC, "No space left on device")

        with monkeypatch.context() as patch:
            patch.setattr("os.fsync", full)
            assert "No space left" in page.ask("move", move=DRAW)["messages"][0]
        assert page.state["scene"] == before == Page().state["scene"]

    def test_a_damaged_game_is_named_and_left_as_it_is(self):
        Page(1).finish()
        Page(2).finish()
        Path("games/game-000001.json").write_text("{")
        assert "game-000001.json is damaged" in Page().state["messages"][0]
        with pytest.warns(golfsim.InputNotice, match="damaged"):
            assert golfsim.history("games")["number"].tolist() == [2, 3]
        assert Path("games/game-000001.json").read_text() == "{"

    @pytest.mark.parametrize(
        "request_",
        [
            {"do": "cheat"},
            {"do": "move", "move": "3"},
            {"do": "move", "move": 99},
            {"do": "undo"},
            {"do": "enter", "cards": "KS"},
            {"do": "new", "game": "../golf.toml"},
            {"do": "new", "game": "golf", "rules": ["wrap", 3]},
            {"do": "new", "game": "golf", "deal": "minus one"},
            {"do": "new", "game": "golf", "mode": "round", "opponent": "x.py:y", "holes": 9},
        ],
        ids=str,
    )
    def test_a_bad_request_gets_a_message_and_changes_nothing(self, request_):
        page = Page(1)
        version = page.state["version"]
        assert page.ask(**request_)["messages"] and page.state["version"] == version

    def test_help_counts_apart_a_game_left_is_lost_and_a_deal_seen_before_is_picked(self):
        page = Page(1, rules="wrap")
        page.ask("new", game="golf", rules="wrap", deal="2")
        page.ask("move", move=DRAW)
        page.ask("undo")
        page.ask("new", game="golf", rules="wrap", deal="3")
        page.ask("hint")
        page.ask("new", game="golf", rules="wrap", deal="1")
        games = golfsim.history("games")
        assert games["group"].tolist() == ["on your own", "with help", "with help", "picked deals"]
        assert games["abandoned"].tolist() == [True, True, True, False]

    def test_an_undo_after_the_end_leaves_the_result_as_it_was(self):
        page = Page(1)
        page.finish()
        assert not page.ask("undo")["over"]
        games = golfsim.history("games")
        assert games["finished"].tolist() == [True, False]
        assert games["group"].tolist() == ["on your own", "picked deals"]

    def test_a_saved_game_opens_in_replay(self):
        Page(18, deck="pysol").finish()
        (game,) = golfsim.history("games").to_dict("records")
        expected = golfsim.replay(18, deck="pysol", player="first")
        assert golfsim.replay(game["file"]).moves == expected.moves


def test_the_rivals_play_the_same_deals_and_a_round_is_scored():
    page = Page(game="tripeaks")
    page.ask("new", game="tripeaks", mode="round", holes=9, opponent="tallest")
    for hole in range(9):
        page.finish()
        page.ask("next" if hole < 8 else "look")
    table = golfsim.standing("games").table.set_index("player")
    games = golfsim.history("games")
    theirs = golfsim.run(game="tripeaks", deals=games["deal"].tolist(), players="tallest").games()
    assert table["wins"]["tallest"] == (theirs["strokes"] == 0).sum()
    assert (table["games"] == 10).all() and table["wins"]["you"] == games["won"].sum()
    assert table["without_luck_low"]["you"] < table["without_luck_high"]["you"]
    in_round = theirs[theirs["deal"] != games["deal"][0]]
    total = page.ask("look")["round"]["rows"][-1]
    assert total == {
        "hole": "total",
        "you": str(games["strokes"][1:].sum()),
        "tallest": str(in_round["strokes"].sum()),
    }
    page.table.close()


ENDGAME = "Stock: 6D KS 2H\nFoundation: 4C\n5H\n7S 3D\nEmpty columns: 3 4 5 6 7\n"


def test_the_tutor_the_hint_and_the_review_go_by_the_odds():
    page = Page(golfsim.parse_board(ENDGAME, notify=len))
    page.until("ready", tutor=5)
    while page.ask("look", tutor=5)["busy"]:
        time.sleep(0.02)
    assert "50.0 points" in page.ask("move", move=1, tutor=5)["warning"]
    assert not page.state["canUndo"]
    hint = page.ask("hint")["hint"]
    assert hint["exact"] and hint["chances"][0] == {"move": 0, "text": "50%", "best": True}
    assert not page.ask("move", move=1, tutor=5, anyway=True)["warning"]
    page.finish()
    assert page.until("review")["worst"][0]["step"] == 1
    assert not page.ask("look", step=1).get("hint")
    assert page.ask("look", step=1, tried=0)["said"].startswith("Yes")
    page.table.close()


def test_beside_a_real_table_the_advice_is_that_of_odds():
    page, position = Page(game="tripeaks"), golfsim.deal(1, game="tripeaks")
    page.ask("new", game="tripeaks", mode="beside")
    assert "question mark" in page.ask("move", move=DRAW)["messages"][0]
    page.ask("enter", cards=" ".join(str(pile[0]) for pile in position.columns[18:]))
    assert "entered already" in page.ask("enter", cards=str(position.columns[18][0]))["messages"][0]
    page.ask("enter", cards=str(position.foundation))
    page.ask("move", move=DRAW)
    assert page.state["beside"]["asks"]
    page.ask("enter", cards=str(position.stock[0]))
    chances = {each["move"]: each["text"] for each in page.until("hint")["chances"]}
    odds = golfsim.odds(position.after(DRAW, Variant(game=position.game)))
    assert chances.keys() == odds.moves.keys()
    assert all(abs(float(chances[x].strip("~%")) - 100 * odds.moves[x]) < 12 for x in chances)
    page.table.close()


def test_luck_averages_nothing_and_takes_most_of_the_spread_with_it():
    variant = Variant(game=GAMES["tripeaks"])
    block, player = Deck(game=variant.game).block(1, 600), golfsim.load_player("casual")
    won = player.engine(variant).play(block).strokes == 0
    found = luck.luck_of(variant, block.ranks, player.recorded_moves(variant, block))
    assert abs(found.mean()) < 3 * found.std() / 600**0.5
    sharper = luck.without_luck(won, found)
    plain = golfsim.run(game="tripeaks", players=player, deals="200k").win_rate()
    assert sharper.covers(plain.value) and sharper.half_width < 0.025  # A plain one has 0.04.


def test_the_luck_of_a_game_is_that_of_a_sum_over_positions():
    variant, deck = Variant(game=GAMES["tripeaks"]), Deck(game=GAMES["tripeaks"])
    network, start = luck._network(variant), deck.position(4)
    moves = golfsim.load_player("tallest").moves(start, variant)

    def value(position):
        return luck._value(network, golfsim.view_of(position, variant), 0)

    expected, seen = value(start) - luck._usual_opening(variant), start.as_seen()
    for move, after in zip(moves, line_of(start, moves, variant)[1:], strict=True):
        seen = seen.after(move, variant)
        while seen.waits:
            expected -= sum(float(share) * value(then) for share, then in seen.turns())
            place = seen._waiting_place()
            seen = seen.turned(after.foundation if move == DRAW else after.columns[place][0])
            expected += value(seen)
    found = luck.luck_of(variant, deck.block(4, 1).ranks, np.array([moves], np.int8))
    assert found[0] == pytest.approx(expected, abs=1e-4)
