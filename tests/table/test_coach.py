"""What the coach says, and when. The quick tests stand in for its thinking."""

from dataclasses import replace

import pytest

import golfsim
from golfsim import DRAW, Variant
from golfsim.common.statistics.intervals import Estimate
from golfsim.game.scoring import STROKES
from golfsim.players.odds.result import Odds
from golfsim.table.coach import Worker
from tests.table.pages import ENDGAME, Page


@pytest.fixture
def think(no_coach, monkeypatch):
    """Does the work that waits. A first look finds all moves alike; a second prefers the first."""
    wanted = {}

    def odds_along(line, rules, objective, samples, max_memory, **_):
        variant = rules
        think.memory = max_memory
        if len(line[0].stock) > think.most_stock and not samples:
            raise golfsim.InputError("These odds need more memory.")

        def odds(seen):
            moves = seen.legal_moves(variant)
            values = {x: 0.5 - (0.001 if samples else 0.079) * (x != moves[0]) for x in moves}
            if objective is STROKES:
                values = {x: 9 - 10 * value for x, value in values.items()}
            elif think.is_lost:
                values = dict.fromkeys(moves, 0.0)
            best, about = values[moves[0]], (objective.name, variant.rules, variant.draw, seen)
            if len(seen.stock) <= think.exact_stock:
                return Odds(best + 0.2, {x: value + 0.2 for x, value in values.items()}, *about)
            found = Odds(best, values, *about, samples=samples or 2500)
            return replace(
                found,
                worse=frozenset(() if samples else moves[1:]),
                intervals=dict.fromkeys(moves, Estimate(0.5, 0.48, 0.52)),
                finishers=dict.fromkeys(moves, "someone"),
                is_weak=variant.game.name == "6x5",
            )

        return list(map(odds, line))

    def think(page, look):
        page.do("look")
        for _, work in wanted.pop(page.table._coach.workers[look]):
            work()
        return page.do("look")

    think.is_lost, think.most_stock, think.exact_stock = False, 99, -1
    monkeypatch.setattr("golfsim.table.coach.odds_along", odds_along)
    monkeypatch.setattr(Worker, "want", lambda self, jobs: wanted.update({self: jobs}))
    return think


def test_a_hint_says_when_it_is_only_a_first_look_and_lights_one_best(think):
    page = Page(18, deck="pysol")
    assert page.do("hint")["hinted"] and not page.state["hint"]
    rough, final = think(page, 0)["hint"], think(page, 1)["hint"]
    assert not rough["final"] and "first look" in rough["text"]
    assert final["final"] and "first look" not in final["text"]
    assert [sum(x["best"] for x in each["figures"]) for each in (rough, final)] == [1, 1]


@pytest.mark.parametrize("has_looked", [False, True])
def test_the_tutor_speaks_late_rather_than_never_even_after_a_restart(think, has_looked):
    page = Page(18, deck="pysol")
    before = page.do("tutor", limit=5)["scene"]
    if has_looked:
        think(page, 0)
    assert not page.do("move", moves=[DRAW])["warning"] and page.state["checking"] == 1
    page.move()
    page = Page()
    assert page.state["tutor"] == 5
    assert think(page, 1)["late"] == {"index": 0, "text": "Move 1 (draw) gave up about 8 points."}
    assert page.do("heard", index=0, undo=True)["scene"] == before
    assert "about 8 points" in page.do("move", moves=[DRAW])["warning"]


def test_a_review_keeps_back_skill_and_luck_until_they_are_final(think):
    page = Page(18, deck="pysol")
    page.do("move", moves=[DRAW])
    page.do("give up")
    rough, final = think(page, 0)["review"], think(page, 1)["review"]
    assert "Not final" in rough["notes"][0] and rough["account"][1][1] == "…"
    assert final["final"] and final["account"][1][1] == "about -8 points"


def test_a_review_does_not_book_the_end_of_estimates_as_luck(think):
    page, think.exact_stock = Page(18, deck="pysol"), 15
    page.do("move", moves=[DRAW])
    page.do("give up")
    review = think(page, 1)["review"]
    figures = ["~50%", "about -8 points", "about +0 points", "about +28 points", "70%"]
    assert [figure for _, figure in review["account"]] == figures
    assert "someone's play" in review["notes"][0] and "replay FILE --fair" in review["notes"][0]


def test_the_aim_is_kept_and_a_round_is_for_strokes(think):
    assert Page(18, deck="pysol").state["aim"] == "win"
    assert Page(objective="strokes").state["aim"] == Page().state["aim"] == "strokes"
    page = Page()
    page.do("hint")
    assert think(page, 1)["hint"]["figures"][0]["text"] == "~4.0"
    assert page.do("aim", aim="win")["aim"] == "win" and not page.state["hint"]
    assert page.ask("aim", aim="traditional")["refusal"]
    assert page.do("new", game="golf", mode="round", holes=9, opponent="random")["aim"] == "strokes"
    assert page.do("take up", number=1)["aim"] == "win"


def test_one_look_at_a_lost_game_gives_its_advice_by_strokes(think):
    think.is_lost, page = True, Page(18, deck="pysol")
    page.do("hint")
    hint = think(page, 0)["hint"]
    assert hint["noun"] == "strokes" and hint["text"].startswith("No move won in any sampled game")


def test_a_move_in_a_lost_game_is_not_passed_until_its_strokes_are_known(think):
    think.is_lost, page = True, Page(18, deck="pysol")
    page.do("tutor", limit=5)
    think(page, 1)
    assert not page.do("move", moves=[DRAW])["warning"] and page.state["checking"] == 1
    assert think(page, 1)["late"]["text"] == (
        "Move 1 (draw) gave up about 0.8 strokes. "
        "No move won in any sampled game, so play for the fewest cards left."
    )
    assert "late" not in page.do("tutor", limit=10)


def test_a_review_of_a_lost_game_is_settled_down_to_the_last_card_of_the_stock(think):
    think.is_lost, page = True, Page(1, game="classic-pyramid")
    while page.state["scene"]["stock"]["count"] > 1:
        page.move()
    page.do("give up")
    assert [think(page, 1)["review"]["final"] for _ in range(2)] == [False, True]


def test_unasked_the_coach_has_little_memory_and_estimates_what_does_not_fit(think):
    page = Page(18, deck="pysol")
    page.do("hint")
    think(page, 1)
    assert think.memory is None
    for _ in range(3):
        page.do("move", moves=[DRAW])
    page.do("give up")
    think.most_stock = 13
    assert think(page, 1)["review"]["final"] and think.memory < 0.8


def test_a_retry_in_pyramid_judges_a_whole_pair_and_names_the_one_that_was_played(think):
    page = Page(3, game="pyramid")
    pairs = [each for each in page.state["scene"]["options"] if each["moves"][1:]]
    cards = " ".join(page.faces[tuple(slot)] for slot in pairs[-1]["slots"])
    page.do("move", moves=pairs[-1]["moves"])
    page.do("give up")
    assert [each["step"] for each in think(page, 1)["review"]["worst"]] == [1]
    assert "What is best" in page.do("look", step=1, tried=pairs[-1]["moves"][:1])["said"]
    said = page.do("look", step=1, tried=pairs[-1]["moves"])["said"]
    assert said.startswith("That gives up") and said.endswith(f"you chose to pair {cards}.")


def test_a_weak_players_figures_are_never_passed_off_as_the_truth(think):
    page, train = Page(2, game="6x5"), "golfsim train --game 6x5"
    page.do("tutor", limit=5)
    page.do("hint")
    assert train in think(page, 1)["hint"]["text"]
    assert train in page.do("move", moves=[DRAW])["warning"]
    page.do("move", moves=[DRAW], anyway=True)
    page.do("give up")
    review = think(page, 1)["review"]
    assert train in review["caveat"] and not review["account"]


def test_weights_for_another_game_are_refused():
    from golfsim.players.learned.network import shipped_path

    with pytest.raises(golfsim.InputError, match="learned golf"):
        Page(game="6x5", weights=shipped_path(Variant()))


@pytest.mark.slow
def test_the_tutor_the_hint_and_the_review_go_by_the_odds():
    page = Page(golfsim.parse_board(ENDGAME, notify=len))
    page.do("tutor", limit=5)
    page.until(lambda state: state["ready"] and not state["busy"])
    assert "50.0 points" in page.do("move", moves=[1])["warning"]
    assert not page.state["canUndo"]
    hint = page.do("hint")["hint"]
    assert hint["figures"][0] == {"move": 0, "text": "50%", "best": True}
    assert not page.do("move", moves=[1], anyway=True)["warning"]
    page.finish()
    assert page.until(lambda state: state["review"]["final"])["review"]["worst"][0]["step"] == 1
    assert not page.do("look", step=1).get("hint")
    assert page.do("look", step=1, tried=[0])["said"].startswith("Yes")
    page.table.close()


@pytest.mark.slow
def test_when_no_move_can_win_the_hint_the_tutor_and_the_review_go_by_strokes():
    board = (
        "Talon: 6S 6H QS 4H TH\nFoundations: 6C\n8C 7C\n5C\nKH 3S 8H\nTD 7S 8S\n7H KD JD 7D\n"
        "9H 8D JC QH\nEmpty columns: 7"
    )
    page = Page(golfsim.parse_board(board, notify=len))
    page.do("hint")
    hint = page.until(lambda state: state["hint"] and state["hint"]["final"])["hint"]
    assert hint["text"].startswith("No move can win now")
    assert [tuple(each.values()) for each in hint["figures"]] == [
        (4, "2.00", True), (0, "2.17", False), (1, "4.42", False), (DRAW, "4.95", False)
    ]  # fmt: skip
    page.do("tutor", limit=5)
    warning = page.do("move", moves=[DRAW])["warning"]
    assert "2.95 strokes" in warning and "No move can win now" in warning
    page.do("move", moves=[DRAW], anyway=True)
    page.do("give up")
    review = page.until(lambda state: state["review"]["final"])["review"]
    assert [figure for _, figure in review["account"][:2]] == ["2.00", "+2.95 strokes"]
    assert review["worst"] == [{"step": 1, "text": "Move 1 (draw) gave up 2.95 strokes"}]
    page.table.close()


@pytest.mark.slow
def test_beside_a_real_table_the_advice_is_that_of_odds():
    page, position = Page(game="tripeaks"), golfsim.deal(1, game="tripeaks")
    page.do("new", game="tripeaks", mode="beside")
    assert "question mark" in page.ask("move", moves=[DRAW])["refusal"]
    page.do("enter", cards=" ".join(str(pile[0]) for pile in position.columns[18:]))
    assert "entered already" in page.ask("enter", cards=str(position.columns[18][0]))["refusal"]
    page.do("enter", cards=str(position.foundation))
    assert page.do("move", moves=[DRAW])["beside"]["asks"]
    page.do("enter", cards=str(position.stock[0]))
    hint = page.until(lambda state: state["hint"] and state["hint"]["final"])["hint"]
    odds = golfsim.odds(position.after(DRAW, Variant(game=position.game)), ceiling=False)
    assert {x["move"]: x["text"] for x in hint["figures"]} == {
        move: f"~{chance:.0%}" for move, chance in odds.moves.items()
    }
    page.table.close()
