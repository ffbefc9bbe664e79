"""Trained players, strokes and an unmet precision, as releases stored them. Never regenerate these.

Each folder's name ends in the release that wrote it, and a trained player's holds its weights.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import golfsim
from tests.helpers import DATA, table


def copy_of(name):
    return shutil.copytree(DATA / name, Path(name))


@pytest.mark.parametrize(("name", "games"), [("trained-2", 1000), ("trained-3", 200)])
def test_a_folder_of_a_trained_player_opens_whole(name, games):
    results = golfsim.load(copy_of(name))
    assert results.finished
    assert sorted(results.games().strokes) == sorted(table(name).strokes)
    assert len(table(name)) == games


@pytest.mark.parametrize(("name", "objective"), [("trained-2", "win"), ("trained-3", "strokes")])
def test_weights_keep_their_name_and_what_they_play_for(name, objective):
    [weights] = (DATA / name).glob("players/*/*.json")
    player = golfsim.load_player(str(weights))
    assert player.name in set(table(DATA / name).player)
    assert player.parameters["objective"] == objective


def test_the_optimum_for_strokes_opens_with_its_odds_and_its_games():
    results, best = golfsim.load(copy_of("optimum-3")), "fair-optimum(objective=strokes)"
    stored = table("optimum-3", "odds")
    assert len(stored) == 3
    assert results.odds.expected_strokes.tolist() == stored.expected_strokes.tolist()
    assert results.games(player=best).strokes.tolist() == stored.strokes.tolist()


def test_a_run_that_was_short_of_its_precision_goes_on_to_it():
    folder = copy_of("unfinished-3")
    assert golfsim.load(folder).win_rate().reach > 0.02
    assert golfsim.run(folder).win_rate() == golfsim.run(precision=0.02, rules="wrap").win_rate()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["trained-2", "trained-3"])
def test_weights_still_play_the_games_that_were_stored(name):
    [weights] = (DATA / name).glob("players/*/*.json")
    player = golfsim.load_player(str(weights))
    stored = golfsim.load(copy_of(name)).games(player=player.name)
    fresh = golfsim.run(game="3x2", rules="wrap", players=player, deals=len(stored)).games()
    pd.testing.assert_frame_equal(fresh, stored)


@pytest.mark.slow
def test_the_optimum_for_strokes_can_be_topped_up():
    asked = {"rules": "dead-ends", "players": "fair-optimum(objective=strokes)", "deals": 4}
    topped_up = golfsim.run(out=copy_of("optimum-3"), **asked)
    pd.testing.assert_frame_equal(topped_up.odds, golfsim.run(**asked).odds)
