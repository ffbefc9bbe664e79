"""The odds in `tripeaks-unknown` are from a separate expectimax, in fractions."""

import csv
import json
import random
from dataclasses import replace

import pytest
from hypothesis import assume, given, settings

import golfsim
from golfsim import DRAW, Variant, deal, odds, read_board, view_of
from golfsim.players.contract import reshuffled
from tests.helpers import DATA
from tests.players import slow_planners as slow
from tests.players.odds import plain
from tests.players.test_master import late_in_tripeaks
from tests.strategies import hidden_games, played_into

plainly = plain.plainly

BOARDS = DATA / "boards"
UNKNOWN = BOARDS / "tripeaks-unknown"
ROWS = list(csv.DictReader((UNKNOWN / "odds.csv").read_text().splitlines()))


def known_odds(name):
    rows = [row for row in ROWS if row["board"] == name]
    moves = [DRAW if row["move"] == "draw" else int(row["move"]) - 1 for row in rows]
    return pytest.approx(
        dict(zip(moves, [float(x["win_probability"]) for x in rows], strict=True)), abs=1e-6
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted({row["board"] for row in ROWS}))
def test_small_positions_are_exact(name):
    board = read_board(UNKNOWN / name, game="tripeaks")
    assert odds(board).exact and odds(board).moves == known_odds(name)
    for style in ("text", "json", "screen"):
        again = golfsim.parse_board(golfsim.format_board(board, style), game="tripeaks")
        assert view_of(again, Variant("wrap")) == view_of(board, Variant("wrap"))


@pytest.mark.slow
def test_a_short_expectimax_on_the_view_gives_the_same():
    view = view_of(read_board(UNKNOWN / "1.txt", game="tripeaks"), Variant("wrap"))
    assert plain.values(view) == known_odds("1.txt")


@pytest.mark.slow
@settings(max_examples=25)
@given(played_into(hidden_games(most_stock=2)))
def test_with_cards_set_aside_it_equals_a_plain_expectimax(case):
    position, variant = case
    columns = tuple(pile if at < 4 else () for at, pile in enumerate(position.columns))
    position = replace(position, columns=columns, set_aside=position.set_aside[:3])
    assume(position.legal_moves(variant))
    expected = slow.exact_value(slow.with_backs(position), variant)
    win, strokes = (odds(position, variant, objective=goal).value for goal in ("win", "strokes"))
    assert win - strokes / 256 >= float(expected) - 1e-9
    assert win == pytest.approx(plain.value(view_of(position, variant)))


@pytest.mark.slow
def test_an_estimate_says_so_and_sees_no_hidden_card(cli):
    found = json.loads(cli("odds", 1, "--game", "tripeaks", "--format", "json").stdout)
    assert (found["exact"], found["played_by"], found["samples"]) == (False, "expert", 2500)
    for each in (found, *found["moves"]):
        assert each["low"] < each["win_probability"] < each["high"] < each["low"] + 0.041
    other = reshuffled(deal(1, game="tripeaks"), random.Random(1))
    assert odds(other, workers=1).value == found["win_probability"]
    assert "??" in str(odds(other, samples=10)) and "<" not in str(odds(other, samples=10))


@pytest.mark.slow
def test_intervals_hold_their_level_against_exact_answers():
    held = []
    for position in (late_in_tripeaks(number, 10) for number in range(1, 200)):
        exact, estimate = odds(position), odds(position, samples=500)
        assert exact.exact
        held += [estimate.intervals[m].covers(x) for m, x in exact.moves.items() if 0 < x < 1]
    assert len(held) > 100 and sum(held) / len(held) > 0.92


def test_a_partly_known_stock_is_unseen_like_the_rest():
    partly = read_board(BOARDS / "refused" / "stock-partly-known.txt")
    assert len(partly.as_seen().stock) == 16
    assert partly.as_seen().is_known and not partly.as_seen().stock_order_known
    with pytest.raises(golfsim.InputError, match="needs every card"):
        golfsim.solve(partly)


def test_forgotten_discards_may_be_any_card_that_is_not_in_sight(plainly):
    notices, text = [], "Stock: 1 card\nFoundation: K\n5\nEmpty columns: 2 3 4 5 6 7"
    found = odds(golfsim.parse_board(text, notify=notices.append))
    assert (found.exact, found.value) == (True, pytest.approx(8 / 50))
    assert "which 49 cards went under the foundation" in notices[0]


@pytest.mark.slow
@pytest.mark.parametrize("player", ["tallest", "caddie", "expert", "master"])
def test_a_player_shows_its_move_and_scores(player):
    board = read_board(UNKNOWN / "3.txt", game="tripeaks")
    choice = odds(board, player=player).choice
    assert choice.scores[choice.move] == max(choice.scores.values())
    assert f"{player} would play" in str(odds(board, player=player))
