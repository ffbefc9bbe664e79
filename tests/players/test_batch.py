import numpy as np
import pandas as pd
import pytest

import golfsim
from golfsim import Variant
from golfsim.game.deals.decks import Deck


@golfsim.batch_evaluator
def many(seen, squares=2):
    links = (abs(seen.cards[:, :, 0] - seen.foundation[:, None]) == 1).sum(axis=1)
    return links - 5 * seen.cards_left - squares * (seen.heights**2).sum(axis=1) + seen.unseen[:, 7]


@golfsim.evaluator
def one(view, squares=2):
    places = range(view.places)
    links = sum(abs(view.card(place) - view.foundation) == 1 for place in places)
    uneven = sum(view.height(place) ** 2 for place in places)
    return links - 5 * view.cards_left - squares * uneven + view.unseen(7)


@pytest.mark.slow
@pytest.mark.parametrize(
    "variant", [Variant("wrap"), Variant("strict", "stuck"), "tripeaks"], ids=str
)
def test_it_plays_as_the_same_evaluator_does_one_position_at_a_time(variant):
    variant = variant if isinstance(variant, Variant) else Variant(game=golfsim.load_game(variant))
    deck, engine = Deck(game=variant.game), many.engine(variant)
    assert engine.path == "batch"
    expected = one.play_in_python(variant, deck.block(1080, 20))
    assert np.array_equal(np.array(engine.play(deck.block(1, 1099)))[:, -20:], expected)
    moves = one.moves(deck.position(1), variant)
    assert many.recorded_moves(variant, deck.block(1, 2))[0, : len(moves)].tolist() == moves


@pytest.mark.parametrize("scores", [lambda seen: 1.0, lambda seen: seen.cards_left * np.nan])
def test_scores_of_the_wrong_shape_stop_the_run(scores):
    with pytest.raises(golfsim.PlayerError, match="a number for each of its"):
        golfsim.run(players=golfsim.batch_evaluator(scores), deals=5, rules="wrap")


@pytest.mark.slow
@pytest.mark.parametrize("game", ["golf", "tripeaks"])
def test_positions_hold_what_a_player_chose_between(game):
    found = golfsim.positions("expert", [4, 9], game=game, rules="wrap", out="seen.parquet")
    table = pd.read_parquet("seen.parquet")
    assert np.array_equal(table[found.columns], np.asarray(found))
    played = golfsim.run(players="expert", deals=[4, 9], game=game, rules="wrap").games()
    assert table.groupby("deal").strokes.first().tolist() == played.strokes.tolist()
    choices = table.groupby(["deal", "number"])
    assert choices.chosen.sum().max() == 1 and choices.chosen.sum().mean() > 0.9
    if game == "golf":
        best = choices.expert_value.transform("max")
        assert (table.expert_value == best)[table.chosen].all()


def test_a_model_may_hold_a_generator_that_the_player_never_draws_on():
    frame = pd.DataFrame({"unused": [np.random.RandomState(0)]})
    holding = golfsim.batch_evaluator(lambda seen: -seen.cards_left * len(frame))
    plain = golfsim.evaluator(lambda view: -view.cards_left)
    assert holding.moves(golfsim.deal(3), Variant()) == plain.moves(golfsim.deal(3), Variant())
    generator = frame["unused"][0]
    with pytest.raises(golfsim.PlayerError, match="differently each time"):
        golfsim.batch_evaluator(lambda seen: generator.rand(len(seen)))
