from pathlib import Path

import numpy as np
import pytest

from golfsim.common.errors import InputError
from golfsim.common.statistics.intervals import rate_interval
from golfsim.game.rules import Variant
from golfsim.game.scoring import Outcome
from golfsim.results.analysis.results import Results
from golfsim.results.store.series import Series
from tests.results.analysis.samples import Sample, results_of, scores_around

SCORES = scores_around(9, 2000)
GRID = {
    ("perfect", "wrap"): SCORES - SCORES,
    ("a", "wrap"): SCORES[:1000],
    ("a", "strict"): SCORES,
    ("careless(miss=0.2)", "wrap", "stuck"): SCORES[:10],
}


def test_the_summary_is_that_of_the_games():
    row, strokes = results_of({"a": SCORES}).summary().iloc[0], np.maximum(SCORES, 0)
    wins = (strokes == 0).sum()
    assert (row.deals, row.wins, row.missing_deals) == (2000, wins, 0)
    assert (row.win_rate, row.win_rate_low, row.win_rate_high) == rate_interval(wins, 2000)
    assert row.mean_strokes == pytest.approx(strokes.mean())
    assert row.median_strokes == np.median(strokes)
    tiers = [Outcome(int(each), 0).tier for each in strokes]
    for tier in set(tiers):
        assert row[tier.replace("-", "_").replace(" ", "_")] == tiers.count(tier) / 2000


def test_the_distribution_counts_the_games():
    results = results_of(GRID)
    keys = ["rules", "draw", "player", "strokes", "stock_left"]
    counted = results.games().groupby(keys, observed=True).size()
    assert results.distribution.set_index(keys)["count"].to_dict() == counted.to_dict()
    assert set(results.select("a").distribution["player"]) == {"a"}


def test_games_can_be_chosen():
    games = results_of(GRID).games("a", "strict", deals=range(995, 1005))
    assert games["deal"].tolist() == list(range(995, 1005))
    assert (games["strokes"] - games["stock_left"]).tolist() == SCORES[994:1004].tolist()
    with pytest.raises(InputError, match="--no-rows"):
        results_of(GRID, rows=False).games()


def test_clairvoyant_players_come_last_under_each_variant():
    rows = results_of(GRID).summary()[["rules", "player"]].values.tolist()
    assert rows[:3] == [["strict", "a"], ["wrap", "a"], ["wrap", "perfect"]]


def test_a_series_is_found_by_as_little_as_tells_it_apart():
    results = results_of(GRID)
    assert results.find("a").rules == "strict"
    assert results.find("perfect").rules == "wrap"
    assert results.find(("a", "relaxed")) == results.find("a", "wrap")
    assert results.find("mine.py:careless(miss = 0.2)").draw == "stuck"


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        (("perfekt",), "Did you mean 'perfect'"),
        ((None, "wrap"), "which player.*perfect, a"),
        (("a", "no-wrap"), "no results for --rules no-wrap.*wrap, strict"),
        (("a", "warp"), "Did you mean 'wrap'"),
    ],
)
def test_a_wrong_choice_lists_what_there_is(choice, message):
    with pytest.raises(InputError, match=message):
        results_of(GRID).find(*choice)


def test_a_series_in_two_runs_is_taken_once_from_the_larger():
    runs = Sample({"a": SCORES[:100], "b": SCORES}), Sample({"a": SCORES})
    assert Results(*runs).summary()["deals"].tolist() == [2000, 2000]


def test_different_seeds_and_namesakes_are_never_pooled():
    with pytest.raises(InputError, match="never pooled"):
        Results(Sample({"a": SCORES}), Sample({"a": SCORES}, seed=1))
    with pytest.raises(InputError, match="Two different players are both named 'a'"):
        Results(Sample({"a": SCORES}), Sample({Series(Variant("wrap"), "a", "a@2"): SCORES}))


def test_an_unfinished_run_says_so():
    results = results_of({"a": SCORES, "b": []}, asked=5000)
    assert not results.finished and results_of({"a": SCORES}).finished
    assert results.summary()["missing_deals"].tolist() == [3000, 5000]
    for shown in (repr(results), results._repr_html_()):
        assert "2,000 of 5,000" in shown and "unfinished: it lacks 8,000 games" in shown
    with pytest.raises(InputError, match="no games yet"):
        results.median("b")


def test_the_fair_optimum_is_corrected_only_on_random_deals():
    run = Sample({"perfect": SCORES, "fair-optimum": [10, 10, 30, 30] * 50, "a": SCORES})
    summary = Results(run).summary()
    assert summary["player"].tolist() == ["a", "fair-optimum", "perfect"]
    assert summary["win_rate"][1] == pytest.approx(0.205)
    run.deck = "file:0123456789abcdef"
    assert Results(run).win_rate("fair-optimum").value == pytest.approx(0.105)
    assert len(Results(run).odds) == 200


def test_names_stay_text_in_a_notebook():
    assert "&lt;b&gt;x" in results_of({"<b>x": SCORES})._repr_html_()


def test_games_that_another_folder_adds_are_said_to_be_left_out():
    first = Sample({"a": SCORES}, folder=Path("one"))
    [notice] = Results(first, Sample({"a": SCORES[:900]}, start=1801, folder=Path("two"))).notices()
    assert "700 games in two" in notice and "`golfsim merge`" in notice
    assert not Results(first, Sample({"a": SCORES[:900]}, folder=Path("two"))).notices()


@pytest.mark.parametrize(("wins", "title"), [(510, "(no clear leader)."), (600, "b won most")])
def test_a_headline_names_only_a_clear_leader(wins, title):
    results = results_of({"a": [0, 9] * 500, "b": [0] * wins + [9] * (1000 - wins)})
    assert title in results.display().title


def test_a_median_on_a_knife_edge_is_a_range():
    results = results_of({"a": [2] * 5004 + [3] * 4996, "b": [4] * 10_000})
    assert [row["median"] for row in results.display(details=True).rows] == ["2 to 3", "4"]
