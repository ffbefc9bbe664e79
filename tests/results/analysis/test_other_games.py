"""Results of games other than standard Golf, and of `winnable`, which has no scores."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import golfsim
from golfsim import InputError, Results, compare, load_game
from golfsim.game.definitions import game_of
from golfsim.game.games import GAMES
from golfsim.results.analysis.rounds import Rounds
from golfsim.results.plots.panels import figure
from tests.results.analysis.samples import Sample, results_of, scores_around

LARGEST = game_of({"name": "largest", "columns": 8, "height": 8, "decks": 2, "jokers": 4})
A, B = scores_around(4, 500, 1), scores_around(6, 500, 2)
PEAKS = GAMES["tripeaks"]


@pytest.mark.parametrize("game", [*GAMES.values(), LARGEST], ids=str)
def test_every_score_of_a_game_is_counted(game, tmp_path):
    lowest, highest = 0 if game.pairs else -game.stock, game.most_strokes
    a, b = np.random.default_rng(0).integers(lowest, highest + 1, (2, 300))
    a[:2], b[:2] = (lowest, highest), (highest, lowest)
    results = results_of({"a": a, "b": b}, game=game, folder=tmp_path)
    row = results.summary().iloc[0]
    assert (row.game, row.wins) == (game.name, (a <= 0).sum())
    assert row.mean_strokes == pytest.approx(a.clip(0).mean())
    assert results.median("a", scoring="traditional").value == np.median(a)
    totals = golfsim.round_totals(results, "a", holes=2, scoring="traditional")
    possible = totals.distribution.query("probability > 0")["total"]
    assert possible.agg(["min", "max"]).tolist() == [2 * lowest, 2 * highest]

    results.paired("a", "b")
    results.save_pairs()
    pair = results_of({"a": a, "b": b}, game=game, folder=tmp_path, rows=False).paired("a", "b")
    assert pair.only_a == ((a <= 0) & (b > 0)).sum()
    assert +Counter(dict(zip(*pair.differences("traditional"), strict=True))) == Counter(a - b)


@pytest.fixture
def two_games():
    scores = {("a", "wrap"): A.clip(max=28), ("b", "wrap"): B.clip(max=28)}
    return Results(
        Sample(scores), Sample({key: own[::-1] for key, own in scores.items()}, game=PEAKS)
    )


def test_games_stand_side_by_side(two_games):
    assert two_games.summary()["game"].tolist() == ["golf", "golf", "tripeaks", "tripeaks"]
    assert "tripeaks, wrap rules" in repr(two_games)
    assert two_games.games().groupby("game", observed=True).size().tolist() == [1000, 1000]
    assert compare(two_games, "b").table.query("role == 'paired'")["deals"].tolist() == [500, 500]


def test_one_game_can_be_chosen(two_games):
    assert two_games.select(game="Tri Peaks").find("a").game == PEAKS
    with pytest.raises(InputError, match="different games: golf, tripeaks"):
        two_games.win_rate("a")
    with pytest.raises(InputError, match="Choose from: golf, tripeaks"):
        two_games.select(game="escalator")


def test_different_games_are_never_paired(two_games):
    golf, *_, peaks = two_games.series
    with pytest.raises(InputError, match="different games"):
        two_games.paired(golf, peaks)
    with pytest.raises(InputError, match="different games"):
        golfsim.stroke_play(two_games, golf, peaks, same_deals=False)
    with pytest.raises(InputError, match="never paired"):
        compare(two_games.only([golf, peaks]))


def test_a_games_own_rule_is_the_default():
    results = results_of({("a", "strict"): [3], ("a", "wrap"): [0]}, game=PEAKS)
    assert results.find().rules == compare(results).baseline == "wrap"


def test_drafts_of_one_game_file_are_told_apart_by_their_folders():
    drafts = (game_of({"name": "mine", "columns": 6, "height": height}) for height in (5, 6))
    runs = (Sample({"a": [1]}, game=game, folder=Path(f"v{n}")) for n, game in enumerate(drafts))
    results = Results(*runs)
    assert results.summary()["game"].tolist() == ["mine (v0)", "mine (v1)"]
    assert results.select(game="mine (v1)").find().game.layout.cards == 36


def test_golfs_tiers_and_claims_are_not_drawn_on_other_games():
    results = results_of({("a", "wrap"): [0, 51]}, game=load_game("black-hole"))
    [scores] = figure(results, "distribution").axes
    [rates] = figure(results, "win-rates", claimed={"wrap": (0.15, 0.2)}).axes
    words = " ".join(text.get_text() for text in (*scores.texts, *rates.texts))
    assert "birdie" not in words and "claimed" not in words and scores.get_xlim()[1] > 51


def test_only_standard_golf_has_tiers_in_tables(two_games):
    summary = two_games.summary().set_index("game")[["hole_in_one", "par", "double_bogey"]]
    assert summary.loc["golf"].notna().all(axis=None)
    assert summary.loc["tripeaks"].isna().all(axis=None)
    pars = [bool(row["par"]) for row in two_games.display(details=True).rows]
    assert pars == [True, True, False, False]
    alone = two_games.select(game="tripeaks")
    assert list(alone.display(details=True).rows[0])[-1] == "median"
    for results, tiers in ((two_games, [True, True, False, False]), (alone, [False, False])):
        card, shown = Rounds(results, 1, "strokes").scorecard()
        assert card["tier"].notna().tolist() == tiers
        assert [bool(row.get("tier")) for row in shown.rows] == tiers
        assert ("lowest here" in shown.title) == (results is alone)


def test_winnable_has_wins_and_no_scores():
    results = results_of({"winnable": A, "b": B})
    row = results.summary().iloc[1]
    assert (row.wins, row.win_rate) == ((A <= 0).sum(), (A <= 0).mean())
    assert row.filter(regex="strokes|hole_in_one|birdie|par|bogey").isna().all()
    assert "strokes" not in repr(results.select("winnable")).lower()
    assert set(results.distribution["player"]) == {"b"}
    for ask in (
        lambda: results.median("winnable"),
        lambda: golfsim.round_totals(results, "winnable"),
        lambda: golfsim.match_play(results, "b", "winnable"),
        lambda: results.paired("b", "winnable").strokes_difference(),
    ):
        with pytest.raises(InputError, match="has no scores"):
            ask()


def test_winnables_rows_say_which_deals_were_won():
    results = results_of({"winnable": A, "b": B})
    assert list(results.games("winnable").columns) == ["deal", "rules", "draw", "player", "won"]
    games = results.games()
    assert games["won"].tolist() == [*(A <= 0), *(B <= 0)]
    assert games["strokes"].isna().tolist() == [True] * 500 + [False] * 500


@pytest.mark.parametrize(("baseline", "rival"), [("b", "winnable"), ("winnable", "b")])
def test_winnables_wins_are_paired_and_saved(tmp_path, baseline, rival):
    scored = results_of({"perfect": A, "b": B})
    expected = compare(scored, baseline.replace("winnable", "perfect")).table.query(
        "role == 'paired'"
    )
    results = results_of({"winnable": A, "b": B}, folder=tmp_path)
    comparison = compare(results, baseline)
    row = comparison.table.set_index("player").loc[rival]
    names = [name for name in expected if name.startswith(("win_", "only_", "both_"))]
    pd.testing.assert_series_equal(row[names], expected.iloc[0][names], check_names=False)
    assert row.filter(regex="^strokes_").isna().all() and rival in repr(comparison)
    results.save_pairs()
    bare = results_of({"winnable": A, "b": B}, folder=tmp_path, rows=False)
    assert compare(bare, baseline).table.equals(comparison.table)
