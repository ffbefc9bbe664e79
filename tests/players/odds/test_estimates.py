"""Floors and ceilings, where the odds are not exact."""

import json
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.stats import binom

import golfsim
from golfsim import Position, Variant, odds, view_of
from golfsim.common.threads import Pool
from golfsim.game.definitions import load_game
from golfsim.game.position import line_of
from golfsim.game.scoring import STROKES, WIN
from golfsim.players.built_in.basic import tallest
from golfsim.players.built_in.expert import expert
from golfsim.players.odds.methods import Line, Scale, floors, perfect_play, sampled_deals
from golfsim.solver.memory import TooHard
from golfsim.studies.training.learner import Learner
from tests.engines.odd_games import HIDDEN_COLUMNS
from tests.players.odds import plain
from tests.strategies import games, pair_games, pair_positions, played_into

plainly = plain.plainly

WINS = Scale(WIN, 9)
SMALL = {"columns": 2, "height": 2, "stock": 4}
UNLEARNED = Position.from_ranks([[9, 5], [3, 7]], 4, [6, 10, 13, 2], load_game(SMALL))
MIDWAY = "Stock: {} cards\nFoundation: 4C\n5H\n7S 3D\nEmpty columns: 3 4 5 6 7"
SIX_COLUMNS = """\
Talon: 8H 6H JD 5H 6D 3H AS 2D 4S QS QH 2S 7C AC 4C JS
Foundations: 3D
4H 8C 8D 9C TH
9D 6C 7S KS 2H
AD 5S QC QD AH
JH 8S KC TC JC
7D 3C 7H TS 5C
3S 4D 5D KH 9S
"""


def midway(stock):
    return golfsim.parse_board(MIDWAY.format(stock), notify=lambda _: None)


def losses(wins, games=400):
    return (np.arange(games) >= wins).astype(np.int8)


@settings(max_examples=30)
@given(st.one_of(played_into(games()), pair_positions(pair_games(hidden=True))))
def test_a_sampled_deal_moves_only_the_hidden_cards(case):
    position, variant = case
    view = view_of(position, variant)
    for deal in sampled_deals(view, 2):
        dealt = plain.filled_in(position.as_seen(), deal)
        assert view_of(dealt, variant)._replace(packed_unseen=view.packed_unseen) == view
        ranks = [Counter(card.rank for card in each.unseen) for each in (dealt, position)]
        assert ranks[0] <= ranks[1]


def test_each_move_has_the_better_of_its_players():
    strokes = {
        Line((0,), expert): losses(20),
        Line((0,), tallest): losses(300),
        Line((1,), expert): losses(100),
        Line((1,), tallest): losses(100),
    }
    found, is_learned = floors(strokes, WINS)
    assert [(x.estimate.value, x.player, x.is_worse) for x in found.values()] == [
        (0.75, "tallest", False),
        (0.25, "expert", True),
    ]
    assert not is_learned and floors(strokes | {Line((1,), expert): losses(299)}, WINS)[1]


@pytest.mark.slow
def test_the_luckiest_of_equal_moves_does_not_lift_the_floor():
    chance, misses = np.random.default_rng(0), 0
    for _ in range(100):
        rows = chance.integers(0, 2, (8, 200), np.int8)
        found, _ = floors({Line((move,), tallest): row for move, row in enumerate(rows)}, WINS)
        misses += next(iter(found.values())).estimate.low > 0.5
    assert misses <= 6  # Plain intervals would miss about 15 times.


@pytest.mark.parametrize("objective", ["win", "strokes"])
def test_the_bounds_hold_the_exact_value(plainly, objective):
    found = odds(UNLEARNED, objective=objective, samples=150)
    exact = plain.value(view_of(UNLEARNED, found.variant), objective)
    assert 0 < found.at_least < exact < found.at_most
    assert found.at_least < found.value < found.at_most
    assert (found.played_by, found.solved) == ("tallest", 150)


def test_a_weak_players_figures_say_so_and_how_to_train(plainly, cli):
    Path("mine.json").write_text(json.dumps(SMALL))
    asked = ("odds", "-", "--game", "mine.json", "--samples", 60)
    board = golfsim.format_board(UNLEARNED)
    text = cli(*asked, input=board).stdout
    found = json.loads(cli(*asked, "--format", "json", input=board).stdout)
    assert text.startswith("Chance to win, as tallest plays:")
    assert f"at least {found['low']:.1%}, and at most {found['at_most']:.1%}." in text
    assert "golfsim train --game mine.json --rules strict" in text.splitlines()
    assert "weak player's" in found["caveat"] and max(map(len, text.splitlines())) < 80
    assert {each["played_by"] for each in (found, *found["moves"])} == {"tallest"}


@pytest.mark.slow
@settings(max_examples=150)
@given(
    st.one_of(played_into(games()), pair_positions(pair_games(hidden=True))),
    st.sampled_from([WIN, STROKES]),
)
def test_the_ceiling_is_that_of_each_sampled_deal_solved_alone(case, aim):
    position, variant = case
    assume(position.cards_left)
    deals, scale = sampled_deals(view_of(position, variant), 45), Scale(aim, position.cards_left)
    seen = position.as_seen()
    with Pool(1) as pool:
        found, count = perfect_play(seen, variant, deals, np.zeros(45, bool), scale, pool)
    alone = [golfsim.solve(plain.filled_in(seen, each), variant).strokes for each in deals[:count]]
    assert found == scale.mean(scale.results(np.array(alone)))


@pytest.mark.slow
@pytest.mark.parametrize("aim", [WIN, STROKES])
@pytest.mark.parametrize("game", ["golf", "tripeaks", "thieves", "relaxed-pyramid"])
@pytest.mark.parametrize("moves", [0, 9])
def test_the_ceiling_is_the_same_if_the_deals_that_were_won_are_solved_too(game, aim, moves):
    start = golfsim.deal(4, game=game)
    variant = Variant(game=start.game)
    seen = line_of(start, golfsim.solve(start).moves[:moves], variant)[-1].as_seen()
    deals, scale = sampled_deals(view_of(seen, variant), 60), Scale(aim, seen.cards_left)
    with Pool(1) as pool:
        all_solved = perfect_play(seen, variant, deals, np.zeros(60, bool), scale, pool)
    found = odds(seen, objective=aim, samples=60)
    assert (found.perfect, found.solved) == all_solved


@pytest.mark.parametrize(
    ("aim", "is_proved_lost", "hard", "easy"),
    [(WIN, False, 1, 0), (WIN, True, 0, 0), (STROKES, False, 0, 3), (STROKES, True, 1, 3)],
)
def test_a_deal_too_hard_counts_as_the_best_it_might_be_and_one_that_was_won_as_won(
    monkeypatch, aim, is_proved_lost, hard, easy
):
    def scores(position, rows, variant, wins_only):
        if 13 in rows[:, -1] and not (wins_only and is_proved_lost):
            raise TooHard(1)
        return np.full(len(rows), 1 if wins_only else 3)

    monkeypatch.setattr("golfsim.players.odds.methods.scores_like", scores)
    seen, variant = UNLEARNED.as_seen(), Variant(game=UNLEARNED.game)
    deals = sampled_deals(view_of(seen, variant), 200)
    is_hard, won = deals[:, -1] == 13, np.arange(200) % 3 == 0
    with Pool(1) as pool:
        found, count = perfect_play(seen, variant, deals, won, Scale(aim, 4), pool)
    expected = np.where(won, aim.value(0), np.where(is_hard, hard, easy))
    assert 0 < is_hard[:count].mean() < 1
    assert found.value == pytest.approx(expected[:count].mean())


def test_the_ceiling_can_be_skipped(plainly):
    quick = odds(UNLEARNED, samples=20, ceiling=False)
    assert (quick.at_most, quick.solved) == (None, 0) and "at most" not in str(quick)


def test_exact_odds_are_their_own_bounds(plainly):
    found = odds(replace(UNLEARNED, stock=UNLEARNED.stock[1:]))
    assert (found.at_least, found.at_most, found.caveat) == (found.value, found.value, "")


@pytest.mark.slow
def test_a_game_that_expert_has_not_learned():
    found = odds(golfsim.parse_board(SIX_COLUMNS, game="6x5"))
    assert found.at_least < found.value < 0.1297 < found.at_most < 0.4
    assert found.played_by == "caddie" and "golfsim train --game 6x5" in found.caveat


@pytest.mark.slow
def test_golf_joined_midway():
    found = odds(midway(12))
    assert 0.72 < found.value < found.at_most < 0.9 and not found.caveat
    assert odds(midway(3)).value == pytest.approx(0.09459, abs=1e-5)
    assert odds(midway(3), samples=600).intervals[1].covers(0.09459)


@pytest.mark.slow
def test_an_estimate_for_strokes_is_by_the_player_for_strokes():
    found = odds(golfsim.deal(1), objective="strokes", samples=200)
    assert str(found).startswith("Expected strokes, as expert(objective=strokes) plays:")
    assert found.at_least < odds(golfsim.deal(1), objective="strokes").value < found.at_most


@pytest.mark.slow
def test_a_short_training_does_not_lower_the_floor():
    untaught = expert.using(Learner(Variant("wrap"), seed=1).trained())
    usual, named = (odds(golfsim.deal(1), "wrap", samples=200, player=x) for x in (None, untaught))
    assert named.value == usual.value > 0.2


@pytest.mark.slow
def test_a_game_that_hides_nothing_is_exact_whatever_the_samples():
    assert odds(golfsim.deal(1, game="black-hole"), samples=10).exact


def late_position(number, game):
    """One with few hidden cards, on the way to a win if there is one. Some discards are unknown."""
    start, chance = golfsim.deal(number, game=game), random.Random(number)
    variant = Variant(draw=chance.choice(["any", "stuck"]), game=start.game)
    line = line_of(start, golfsim.solve(start, variant).moves, variant)[:-1]
    if start.game.pairs:
        return next((each for each in line if len(each.unseen) <= 4), line[-1]), variant
    cards = chance.randint(3, 7)
    late, cut = next((x for x in line if x.cards_left <= cards), line[-1]), chance.randint(2, 4)
    forgotten = late.stock[cut:] + tuple(late.unnamed()[:3]) if number % 2 else ()
    return replace(late, stock=late.stock[:cut], set_aside=forgotten), variant


@pytest.mark.slow
@pytest.mark.parametrize(
    "game",
    [
        *("golf", "6x5", "thieves", "tripeaks", "escalator", "pyramid", "classic-pyramid"),
        {"columns": 7, "height": 5, "decks": 2, "stock": 16, "rules": "wrap"},
        HIDDEN_COLUMNS,
    ],
    ids=str,
)
def test_the_bounds_hold_their_level_against_exact_answers(game):
    held, open_ones = [], 0
    for position, variant in (late_position(number, game) for number in range(1, 61)):
        for objective in ("win", "strokes"):
            exact = odds(position, variant, objective=objective)
            found = odds(position, variant, objective=objective, samples=60)
            if exact.exact:
                held.append(found.at_least - 1e-6 <= exact.value <= found.at_most + 1e-6)
                open_ones += exact.value != round(exact.value)
    assert len(held) > 100 and open_ones > 5
    assert held.count(False) <= binom.ppf(0.99, len(held), 0.05)
