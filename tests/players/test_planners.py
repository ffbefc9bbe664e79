import numpy as np
import pytest

from golfsim import DRAW, PlayerError, Variant, load_player, planner, run_ends
from golfsim.game.deals.decks import Deck

BLOCK = Deck().block(41, 60)


@planner
def tallest_again(view):
    best = DRAW
    for column in view.plays():
        if best == DRAW or view.height(column) > view.height(best):
            best = column
    return best


@planner(limits={"patience": (0, 100)})
def searches(view, patience=10):
    if view.can_draw() and view.random() % 100 < patience:
        return DRAW
    best, fewest = DRAW, 99
    for column in view.plays():
        left = min([end.cards_left for end in run_ends(view.after(column))])
        if left < fewest:
            best, fewest = column, left
    return best


def test_a_planner_can_play_a_heuristics_game():
    engine = tallest_again.engine(Variant("wrap"))
    assert engine.path == "scalar"
    assert np.array_equal(
        engine.play(BLOCK), load_player("tallest").engine(Variant("wrap")).play(BLOCK)
    )


@pytest.mark.slow
@pytest.mark.parametrize("player", [searches, searches(patience=40)])
def test_a_compiled_planner_plays_as_in_plain_python(player):
    engine = player.engine(Variant())
    assert engine.path == "scalar"
    assert np.array_equal(engine.play(BLOCK), player.play_in_python(Variant(), BLOCK))


@planner
def misbehaves(view, how=0):
    if view.stock_left == 3 and how == 0:
        return 7
    if view.stock_left == 3 and how == 1:
        raise ValueError("lost my place")
    plays = view.plays()
    return plays[0] if plays and how != 2 else DRAW


@pytest.mark.slow
def test_a_fault_that_the_sample_deals_miss_still_stops_the_run():
    columns = Deck().position(77).columns
    first, second, third = (column[0].rank for column in columns[:3])

    @planner
    def rare(view):
        plays = view.plays()
        if (view.card(0, 4), view.card(1, 4), view.card(2, 4)) == (first, second, third):
            return plays[7]
        return plays[0] if plays else DRAW

    engine = rare.engine(Variant())
    assert engine.path == "scalar"
    with pytest.raises(PlayerError, match=r"(?s)'rare' raised IndexError.*line.*deal 77 "):
        engine.play(BLOCK)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("how", "draw", "message"),
    [
        (0, "any", "illegal move 7"),
        (1, "any", r"ValueError: lost my place \(.*test_planners\.py, line \d+\)"),
        (2, "stuck", "illegal move -1"),
    ],
)
def test_a_fault_stops_the_run_and_is_never_a_loss(how, draw, message):
    with pytest.raises(PlayerError, match=rf"(?s)'misbehaves.*{message}.*deal 41 .*position"):
        misbehaves(how=how).engine(Variant(draw=draw)).play(BLOCK)
