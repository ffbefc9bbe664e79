"""Every engine and solver is held to `Position`, on games that nobody chose."""

from dataclasses import replace
from functools import cache, reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import golfsim
from golfsim.engines import lane_view
from golfsim.engines.view import dealt_world
from golfsim.engines.viewing import opening_view, view_of
from golfsim.game import rules
from golfsim.game.cards import Card
from golfsim.game.deals.decks import Deck
from golfsim.game.games import GOLF, Pairs
from golfsim.game.layout import Layout
from golfsim.game.rules import Variant
from golfsim.players.back_ends import _one_by_one
from golfsim.solver import golf_sweeps
from golfsim.solver.general.rounds import best_scores
from golfsim.solver.general.tables import opening_deals
from golfsim.solver.golf_odds import payoffs
from tests.strategies import games, hidden_games, positions, variants

CASUAL = golfsim.load_player("casual")


@pytest.fixture
def king_on_king(monkeypatch):
    monkeypatch.setitem(rules.END_RULES, "twins", {13: (12, 13), 1: (2,)})
    return Variant("twins")


@given(games(), variants, st.integers(1, 99), st.randoms())
def test_a_world_steps_as_a_position_does(game, variant, number, chance):
    variant, deck = variant.in_game(game), Deck("pysol", game=game)
    position = deck.position(number)
    world = dealt_world(
        opening_view(variant), [card.rank for card in position.cards + position.set_aside], 0
    )
    while legal := position.legal_moves(variant):
        assert world.fair_view._replace(packed_cards=()) == view_of(position, variant)._replace(
            packed_cards=()
        )
        move = chance.choice(legal)
        position, world = position.after(move, variant), world.step(move)
    assert world.fair_view.is_over()


def assert_engines_agree(variant):
    block = Deck(game=variant.game).block(1, 8)
    expected = CASUAL.play_in_python(variant, block)
    assert np.array_equal(CASUAL.engine(variant).play(block), expected)
    assert np.array_equal(_one_by_one(CASUAL, variant).play(block), expected)


@pytest.mark.slow
@settings(max_examples=6)
@given(hidden_games(), variants)
def test_the_engines_agree_on_face_down_layouts(game, variant):
    assert_engines_agree(variant.in_game(game))


@pytest.mark.slow
@settings(max_examples=12)
@given(games(), variants)
def test_the_engines_agree_on_any_game(game, variant):
    assert_engines_agree(variant.in_game(game))


@pytest.mark.slow
def test_a_new_end_rule_reaches_every_engine_or_is_declined(king_on_king):
    position = golfsim.Position.from_ranks([[13], [], [], [], [], [], []], 13, [])
    assert position.plays(king_on_king) == view_of(position, king_on_king).plays() == [0]
    assert_engines_agree(king_on_king)
    assert (CASUAL.engine(king_on_king).path == "vector") == lane_view.serves(king_on_king)
    perfect = golfsim.load_player("perfect").engine(king_on_king).play(Deck().block(1, 3))
    solved = [golfsim.solve(golfsim.deal(n), king_on_king).strokes for n in (1, 2, 3)]
    assert perfect.strokes.tolist() == solved


@settings(max_examples=30)
@given(positions(max_height=2, max_stock=4), variants)
def test_the_solvers_agree_with_a_search_of_every_move(position, variant):
    @cache
    def best(here):
        later = [best(here.after(move, variant)) for move in here.legal_moves(variant)]
        return min(later, default=here.cards_left or -len(here.stock))

    solution = golfsim.solve(position, variant)
    end = reduce(lambda at, move: at.after(move, variant), solution.moves, position)
    assert (end.cards_left or -len(end.stock)) == best(position)


NEARLY_GOLF = {
    "a column more": {"layout": Layout.columns(8, 5), "stock": 11},
    "a column fewer": {"layout": Layout.columns(6, 5)},
    "shorter columns": {"layout": Layout.columns(7, 4)},
    "five columns of seven": {"layout": Layout.columns(5, 7)},
    "uneven columns": {"layout": replace(GOLF.layout, sizes=(6, 4, 5, 5, 5, 5, 5))},
    "a shorter stock": {"stock": 15},
    "jokers": {"jokers": 2},
    "no first card": {"foundation": "none"},
    "pairs": {"pairs": Pairs()},
    "a fixed card": {"fixed": ((0, Card(5)),)},
}
# Perfect play sees every card, and asks only which ranks are where. The odds ask more.
GOLF_TO_PERFECT_PLAY = {
    "face down": {"layout": replace(GOLF.layout, face_down=True)},
    "two decks": {"decks": 2},
    "an Ace to start": {"foundation": "ace"},
}


def test_golfs_accelerators_serve_golf_by_any_name():
    for variant in rules.VARIANTS:
        renamed = variant.in_game(replace(GOLF, name="mine"))
        assert all(golf_sweeps.serves(x) and payoffs.serves(x) for x in (variant, renamed))


@pytest.mark.parametrize("difference", NEARLY_GOLF | GOLF_TO_PERFECT_PLAY)
@pytest.mark.parametrize("draw", rules.DRAW_RULES)
def test_golfs_accelerators_decline_every_other_game(difference, draw):
    game = replace(GOLF, **(NEARLY_GOLF | GOLF_TO_PERFECT_PLAY)[difference])
    variant = Variant(draw=draw, game=game)
    assert not payoffs.serves(variant)
    assert golf_sweeps.serves(variant) == (difference in GOLF_TO_PERFECT_PLAY)


@pytest.mark.parametrize(("on_a_five", "has_odds"), [((4, 9), True), ((4, 6, 9), False)])
def test_golfs_accelerators_decline_a_rule_past_their_reach(on_a_five, has_odds, monkeypatch):
    monkeypatch.setitem(rules.END_RULES, "leaps", {5: on_a_five})
    assert not golf_sweeps.serves(Variant("leaps"))
    assert payoffs.serves(Variant("leaps")) == has_odds


@given(games(), variants)
def test_golfs_accelerators_decline_games_far_from_golf(game, variant):
    variant = variant.in_game(game)
    assert not golf_sweeps.serves(variant) and not payoffs.serves(variant)


@pytest.mark.slow
@pytest.mark.parametrize("difference", GOLF_TO_PERFECT_PLAY)
@pytest.mark.parametrize("draw", rules.DRAW_RULES)
def test_golfs_sweeps_are_right_for_the_other_games_that_they_serve(difference, draw):
    game = replace(GOLF, **GOLF_TO_PERFECT_PLAY[difference])
    variant, ranks = Variant("wrap", draw, game), Deck(game=game).block(1, 60).ranks
    general = best_scores(opening_deals(ranks, game), variant, str)
    assert golf_sweeps.golf_scores(ranks, variant).tolist() == general.tolist()


@pytest.mark.slow
@settings(max_examples=25)
@given(positions(max_height=2, max_stock=3), variants)
def test_the_odds_agree_with_an_expectimax_on_the_view(position, variant):
    @cache
    def chance(view):
        options = [chance(view.after(place)) for place in view.plays()]
        if view.cards_left and view.can_draw():
            options.append(sum(share * chance(then) for share, then in view.draws()))
        return max(options, default=float(view.cards_left == 0))

    found = golfsim.odds(position, variant).value
    assert found == pytest.approx(chance(view_of(position, variant)), abs=1e-5)


@pytest.mark.slow
def test_luck_does_not_depend_on_the_size_of_the_stock():
    wins = []
    for stock in (13, 18):
        game = golfsim.load_game({"peaks": 3, "height": 4, "face_down": True, "stock": stock})
        played = CASUAL.engine(Variant("wrap", game=game)).play(Deck(game=game).block(1, 5000))
        wins.append(played.strokes == 0)
    # Not quite all: once the stock is empty, it can pass over no play.
    assert wins[1][wins[0]].mean() > 0.95
