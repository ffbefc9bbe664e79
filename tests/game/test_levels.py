"""Game files that give their slots by position."""

import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from numba.core import event

import golfsim
from golfsim import InputError, Variant
from golfsim.game.deals.decks import Deck
from golfsim.game.definitions import definition_of
from golfsim.game.description import describe_game
from golfsim.game.layout_plot import draw_layout


def level(*slots, **keys):
    return golfsim.load_game({"card_size": [100, 150], "slots": list(slots), "stock": 5} | keys)


def at(x, y, layer, **keys):
    return {"x": x, "y": y, "layer": layer} | keys


PEAK = at(50, 0, 0), at(0, 75, 1), at(100, 75, 1)


@pytest.mark.parametrize(
    ("upper", "covers"),
    [
        (at(99, 149, 1), True),
        (at(100, 0, 1), False),  # Touching is not enough.
        (at(124, 0, 1, angle=90), True),
        (at(125, 0, 1, angle=90), False),
        (at(100, 120, 1, angle=-45), True),
        (at(100, 120, 1, angle=45), False),  # Their bounding boxes overlap all the same.
    ],
)
def test_a_card_lies_on_another_if_their_rectangles_share_some_area(upper, covers):
    assert level(at(0, 0, 0), upper).layout.covered_by[0] == ((1,) if covers else ())


def test_the_same_layout_written_with_covered_by_is_the_same_game():
    other = golfsim.load_game({"covered_by": [[2, 3], [], []], "stock": 5})
    assert level(*PEAK) == other
    assert golfsim.deal(7, game=level(*PEAK)) == golfsim.deal(7, game=other)


@pytest.mark.parametrize(
    ("slots", "keys", "words"),
    [
        ([at(0, 0, 0), at(10, 0, 0)], {}, "Slots 1 and 2 overlap"),
        ([at(0, 0, 0, bomb=3)], {}, "'bomb'"),
        ([at(0, 0, 0)], {"rigged_draws": True}, "'rigged_draws'"),
        ([at(0, 0, 0, card="KX")], {}, "not a card"),
        ([at(0, 0, 0, card="KS"), at(200, 0, 0, card="KS")], {}, "no KS left"),
        ([at("left", 0, 0)], {}, "x must be a number"),
        ([{"x": 0}], {}, "needs both x and y"),
    ],
)
def test_what_is_wrong_or_not_modelled_is_refused_by_name(slots, keys, words):
    with pytest.raises(InputError, match=words):
        level(*slots, **keys)


@pytest.mark.slow
@pytest.mark.parametrize("deck", ["golfsim", "pysol"])
def test_fixed_cards_leave_the_rest_uniformly_shuffled(deck):
    game = level(PEAK[0] | {"card": "KS"}, PEAK[1], PEAK[2] | {"card": 5})
    ranks = Deck(deck, game=game).block(1, 20_000).ranks
    assert (ranks[:, 0] == 13).all() and (ranks[:, 2] == 5).all()
    assert (np.sort(ranks) == np.repeat(np.arange(1, 14), 4)).all()
    expected = np.array([3 if rank in (5, 13) else 4 for rank in range(1, 14)]) / 50 * 20_000
    for place in (1, 3, 51):
        found = np.bincount(ranks[:, place])[1:]
        assert ((found - expected) ** 2 / expected).sum() < 35  # Chi-squared, 12 degrees.
    assert [card.rank for card in golfsim.deal(9, deck=deck, game=game).cards] == list(ranks[8, :9])


@pytest.mark.slow
def test_a_level_may_be_wholly_fixed():
    slots = (slot | {"card": card} for slot, card in zip(PEAK, ("4C", "3C", "2C"), strict=True))
    game = level(*slots, foundation="9C", stock=["KD", "AD"])
    assert len({golfsim.deal(number, game=game).cards for number in range(1, 9)}) == 1
    assert golfsim.solve(golfsim.deal(1, game=game), "wrap").strokes == 0


def test_a_face_up_slot_shows_though_it_is_covered():
    for face_up in (False, True):
        game = level(PEAK[0] | {"face_up": face_up}, *PEAK[1:], face_down=True)
        position = golfsim.deal(1, game=game)
        shown = golfsim.view_of(position, Variant("wrap", game=game)).card(0)
        assert shown == (position.columns[0][0].rank if face_up else 0)


@pytest.mark.slow
def test_a_level_survives_json_and_is_drawn(cli):
    game = level(PEAK[0] | {"card": "KS", "angle": 15}, *PEAK[1:], face_down=True)
    Path("one.json").write_text(json.dumps(definition_of(game)))
    again = golfsim.load_game("one.json")
    assert (again, again.layout.spots) == (game, game.layout.spots)
    assert "KS" in cli("games", "one.json", "--out", "one.png").stdout
    assert Path("one.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_another_stock_compiles_nothing_and_deals_the_same_cards():
    def played(stock):
        game = golfsim.load_game("tripeaks").with_stock(stock)
        golfsim.run(game=game, rules="wrap", players="person,tallest", deals=100)
        return golfsim.deal(3, game=game).cards

    short = played(9)
    with event.install_recorder("numba:compile") as compiled:
        assert played(17)[: len(short)] == short
    assert not compiled.buffer


@pytest.mark.parametrize("game", ["golf", "tripeaks"])
@pytest.mark.slow
def test_a_person_wins_more_with_each_step_of_skill(game):
    people = [f"person(skill={skill / 5})" for skill in range(6)]
    results = golfsim.run(
        game=game, rules="wrap", players=[*people, "random", "tallest"], deals="200k"
    )
    *rates, random, tallest = (results.win_rate(each) for each in results.players)
    assert all(weaker.high < stronger.low for weaker, stronger in pairwise(rates))
    assert rates[0].high < random.low and rates[-1] == tallest


def test_fixed_cards_are_named_in_words_and_marked_in_the_picture():
    slots = *PEAK[:2], at(100, 75, 1, card="2")
    game = level(*slots, foundation="9C", stock=["8D", "??", "4"])
    words = describe_game(game)
    assert "The foundation starts with 9C." in words
    assert "In draw order, card 1 is 8D and card 3 is 4." in words
    figure = draw_layout(Figure(layout="constrained"), game)
    labels = [text.get_text().strip() for text in figure.axes[0].texts]
    assert labels[:3] == ["1", "2", "3 [2]"]
