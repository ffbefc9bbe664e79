"""Runs for strokes, by stubs that need no compiling."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import golfsim
from golfsim.common.statistics.intervals import mean_interval
from golfsim.game import scoring
from golfsim.game.deals.block import Outcomes
from golfsim.results.plots.panels import figure
from golfsim.runner.experiment import load_experiment
from golfsim.runner.runner import checkpoints
from tests.helpers import PlayedOddsStub, Stub, assert_same, chunk_files, flip_a_byte


def optimum(out, **asked):
    return golfsim.run(players=[PlayedOddsStub("best"), Stub()], rules="wrap", out=out, **asked)


def test_played_odds_give_an_exact_mean_and_pair_as_games_do(tmp_path):
    optimum(tmp_path, deals=300)
    results, rows = golfsim.load(tmp_path), pd.read_parquet(tmp_path / "odds")
    assert results.mean_score("best").value == pytest.approx(rows.expected_strokes.mean())
    assert results.win_rate("best").value == (rows.strokes == 0).mean()
    assert results.games("best").strokes.tolist() == rows.strokes.tolist()
    assert len(results.odds) == 300
    gap = np.mean(rows.strokes - results.games("stub").strokes)
    assert results.paired("best", "stub").strokes_difference().value == pytest.approx(gap)
    assert len(optimum(None, deals=5, rows=False).games("best")) == 5
    total = golfsim.round_totals(results, "best").mean().value
    assert total == pytest.approx(9 * rows.strokes.mean())


def test_played_odds_top_up_merge_and_mend(tmp_path):
    whole, topped, late, merged = (tmp_path / name for name in "abcd")
    optimum(whole, deals=300)
    optimum(topped, deals=200)
    optimum(late, start=101, deals=200)
    golfsim.merge(topped, late, out=merged)
    flip_a_byte(chunk_files(topped, "odds")[0])
    assert golfsim.load(topped).summary().deals.tolist() == [200, 0]
    optimum(topped, deals=300)
    for folder in (topped, merged):
        assert_same(folder, whole, ("odds", "distribution.parquet"))


class Controlled(NamedTuple):
    expected_strokes: np.ndarray
    guide_same_layout: np.ndarray
    guide_other_deals: np.ndarray
    strokes: np.ndarray
    stock_left: np.ndarray


class ControlledStub(PlayedOddsStub):
    def results(self, ranks):
        exact = ranks[:, 0] + ranks[:, 1] / 10  # Over all deals, 7 + 0.7.
        return Controlled(exact, ranks[:, 0] * 1.0, 0 * exact + 7, *super().results(ranks)[1:])


def test_the_optimums_mean_strokes_use_its_controls_and_it_ranks_as_any_player():
    results = golfsim.run(players=[Stub(), ControlledStub("best")], rules="wrap", deals=300)
    mean = results.mean_score("best")
    assert mean.covers(7.7) and mean.half_width < results.odds.expected_strokes.sem() / 3
    assert results.summary().mean_strokes[1] == mean.value
    table = golfsim.compare(results, objective="strokes").table.set_index("player")
    assert (table.role["best"], table.deals["best"]) == ("paired", 300)
    for kind in ("mean-scores", "differences"):
        assert "best" in str(figure(results, kind).axes[0].get_yticklabels())


def names(*file, **given):
    loaded = load_experiment(*file or [None], {"rules": "strict", **given})
    return [each.player.name for each in loaded.assignments]


def test_players_that_can_play_for_the_objective_do_unless_told_otherwise():
    for_strokes = "fair-optimum(objective=strokes)"
    players = "tallest, fair-optimum, fair-optimum(objective=win)"
    assert names(players=players, objective="strokes") == ["tallest", for_strokes, "fair-optimum"]
    Path("a.toml").write_text('objective = "strokes"\nplayers = ["fair-optimum"]')
    assert names("a.toml") == [for_strokes]
    assert names("a.toml", objective="win") == ["fair-optimum"]


@pytest.mark.parametrize(
    ("asked", "complaint"),
    [
        ({"objective": "stroke"}, "Did you mean 'strokes'"),
        ({"scoring": "modern"}, "traditional"),
        ({"objective": "strokes", "precision": "1%"}, "like 0.05"),
        ({"objective": "strokes", "precision": 0.1, "players": "winnable"}, "has no scores"),
        ({"precision": 0.6}, "like 0.001"),
    ],
)
def test_a_bad_objective_or_precision_is_refused(asked, complaint):
    with pytest.raises(golfsim.InputError, match=complaint):
        names(**asked)


@pytest.mark.parametrize("baseline", [None, "stub"])
def test_precision_for_strokes_stops_at_the_first_narrow_mean(baseline):
    asked = {"players": [Stub("other", 1e6), Stub(speed=1e6)], "rules": "wrap"}
    own, other = golfsim.run(deals=9000, **asked).games().strokes.to_numpy().reshape(2, -1)

    def is_narrow(deals):
        samples = [(own - other, -35)] if baseline else [(own, 0), (other, 0)]
        found = (mean_interval(x[:deals], [1] * deals, bounds=(low, 35)) for x, low in samples)
        return max(each.reach for each in found) <= 0.15

    results = golfsim.run(objective="strokes", precision=0.15, baseline=baseline, **asked)
    assert results.summary().deals.tolist() == [next(filter(is_narrow, checkpoints()))] * 2
    assert results.summary().deals[0] > 1000 and "lowest mean strokes" in str(results)


def test_the_leader_that_is_confirmed_is_the_objectives():
    results = golfsim.run(deals=2000, rules="wrap", players=[Stub(), Bold("bold"), Safe("safe")])
    for objective, leader in (("win", "bold"), ("strokes", "safe")):
        assert golfsim.confirm(results, objective=objective).table.player[0] == leader


class Bold(Stub):
    def results(self, ranks):
        return Outcomes((ranks[:, 0] > 6) * np.int8(30), 0 * ranks[:, 0])


class Safe(Stub):
    def results(self, ranks):
        return Outcomes(ranks[:, 0] % 2 + 1, 0 * ranks[:, 0])


def test_a_third_objective_needs_only_to_be_stated(monkeypatch):
    close = replace(
        scoring.WIN,
        name="close",
        value=lambda left: (left <= 5) * 1,
        mean_column="close_rate",
        noun="close rate",
        gap="close gain",
        verdicts=("more often close", "less often close"),
    )
    monkeypatch.setitem(scoring.OBJECTIVES, close.name, close)
    players = [Stub(), Bold("bold"), Safe("safe")]
    results = golfsim.run(rules="wrap", players=players, objective="close", precision="3%")
    assert results.summary().close_rate[0] == 1 and results.display().title.startswith("safe")
    assert (
        golfsim.confirm(results, objective="close").display().rows[0]["verdict"]
        == close.verdicts[0]
    )
    assert "close rate" in figure(results, "differences", objective="close").axes[0].get_xlabel()
