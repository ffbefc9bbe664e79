"""Runs for strokes, by stubs that need no compiling."""

import numpy as np
import pandas as pd
import pytest

import golfsim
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
