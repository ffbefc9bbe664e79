from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from golfsim.common.errors import InputError
from golfsim.game.deals.decks import deal
from golfsim.game.rules import Variant
from golfsim.players.loading import load_player
from golfsim.results.analysis.rounds import (
    Rounds,
    match_play,
    round_summary,
    round_totals,
    stroke_play,
)
from golfsim.runner.api import scorecard
from tests.results.analysis.samples import results_of, scores_around

score = st.integers(-16, 35) | st.integers(-1, 2)
games = st.lists(score, min_size=1, max_size=4)
holes = st.integers(1, 3)
scorings = st.sampled_from(["strokes", "traditional"])


def scored(value, scoring):
    return max(value, 0) if scoring == "strokes" else value


@given(games, holes, scorings)
def test_totals_equal_a_list_of_every_round(scores, holes, scoring):
    totals = round_totals(results_of({"a": scores}), holes=holes, scoring=scoring)
    every = np.array([sum(scored(s, scoring) for s in r) for r in product(scores, repeat=holes)])
    table = totals.distribution.query("probability > 0")
    expected = {total: count / len(every) for total, count in Counter(every.tolist()).items()}
    assert dict(zip(table["total"], table["probability"], strict=True)) == pytest.approx(expected)
    assert totals.mean().value == pytest.approx(every.mean())
    assert totals.quantile(0.43) == np.quantile(every, 0.43, method="inverted_cdf")
    own = int(every[0])
    beaten = (every > own).mean() + (every == own).mean() / 2
    for estimate, truth in (
        (totals.chance_under(own), (every < own).mean()),
        (totals.percentile(own), beaten),
        (totals.personal_best(1), every.mean()),
        (totals.personal_best(2), np.minimum.outer(every, every).mean()),
    ):
        assert estimate.value == pytest.approx(truth, abs=1e-9)
        assert estimate.low <= estimate.value <= estimate.high


@given(st.lists(st.tuples(score, score), min_size=1, max_size=3), holes, scorings, st.booleans())
def test_matches_equal_a_list_of_every_match(deals, holes, scoring, same_deals):
    a, b = zip(*deals, strict=True)
    pairs = deals if same_deals else product(a, b)
    margins = [scored(x, scoring) - scored(y, scoring) for x, y in pairs]
    every = np.array(list(product(margins, repeat=holes)))
    options = {"holes": holes, "scoring": scoring, "same_deals": same_deals}
    for play, sums in ((stroke_play, every.sum(axis=1)), (match_play, np.sign(every).sum(axis=1))):
        odds = play(results_of({"a": a, "b": b}), "a", "b", **options)
        expected = [(sums < 0).mean(), (sums == 0).mean(), (sums > 0).mean()]
        assert [end.value for end in odds[:3]] == pytest.approx(expected)


def figures(a, b):
    results = results_of({"a": a, "b": b}, chunk=10**6)
    totals = round_totals(results, "a")
    return {
        "likely target": totals.chance_under(110),
        "remote target": totals.chance_under(45),
        "personal best": totals.personal_best(100),
        "stroke play": stroke_play(results, "a", "b").win,
        "match play": match_play(results, "a", "b").halve,
        "separate deals": stroke_play(results, "a", "b", same_deals=False).win,
    }


@pytest.mark.slow
def test_intervals_cover_and_are_not_needlessly_wide():
    a, b = scores_around(13, 200_000, 1), scores_around(14, 200_000, 2)
    truth, picks = figures(a, b), np.random.default_rng(0).integers(0, len(a), (400, 3000))
    samples = [figures(a[pick], b[pick]) for pick in picks]
    for name, true in truth.items():
        assert np.mean([sample[name].covers(true.value) for sample in samples]) > 0.92, name
        spread = np.std([sample[name].value for sample in samples])
        reach = np.mean([sample[name].half_width for sample in samples]) / (1.96 * spread)
        assert reach < {"separate deals": 3.2, "remote target": 1.6}.get(name, 1.15), name


@pytest.mark.parametrize(("holes", "target"), [(1, 1), (9, 1), (9, 180), (9, 150)])
def test_a_round_that_turns_on_a_handful_of_wins_is_covered(holes, target):
    deals, wins = 1000, np.arange(25)
    samples = (results_of({"a": [0] * won + [20] * (deals - won)}) for won in wins)
    found = [round_totals(each, holes=holes).chance_under(target) for each in samples]
    for rate in np.geomspace(0.01, 10, 100) / deals:
        truth = stats.binom.cdf((target - 1) // 20, holes, 1 - rate)
        assert stats.binom.pmf(wins, deals, rate) @ [each.covers(truth) for each in found] >= 0.95


def test_a_target_never_reached_in_the_sample_is_not_called_impossible():
    chance = round_totals(results_of({"a": [20] * 100}), holes=1).chance_under(5)
    assert chance == pytest.approx((0, 0, 1 - 0.025 ** (1 / 100)), rel=0.01)


@pytest.mark.parametrize("play", [stroke_play, match_play])
@pytest.mark.parametrize("own", [[2, 7, 4, 5, 1], [11, 12, 11, 13, 11], [11] * 5])
def test_a_few_deals_that_all_went_one_way_do_not_rule_out_a_tie(play, own):
    few = results_of({"a": own, "b": [10] * 5})
    assert play(few, "a", "b", holes=9).halve.high > 0.01


@pytest.mark.parametrize("holes", [9, 18])
@pytest.mark.parametrize("margin", [1, 3, 7, 23, 35])
def test_deals_of_one_margin_allow_every_tie_that_one_missed_score_could_make(margin, holes):
    tie = stroke_play(results_of({"a": [margin] * 5, "b": [0] * 5}), "a", "b", holes=holes).halve
    for missed in range(1, holes):
        score, rest = divmod((holes - missed) * margin, missed)
        share = min(missed / holes, 1 - 0.025 ** (1 / 5))
        if score <= 35 and not rest:
            assert tie.high >= stats.binom.pmf(missed, holes, share) - 1e-9


def test_a_remote_chance_keeps_its_digits():
    totals = round_totals(results_of({"a": [0] + [20] * 99}), holes=18)
    assert totals.chance_under(1).value == pytest.approx(1e-36, rel=1e-9, abs=0)


def test_the_usual_targets():
    results = results_of({"a": [3, 12]})
    assert round_summary(results)["target"][0] == 90
    assert round_summary(results, scoring="traditional")["target"][0] == 45


@pytest.mark.parametrize("holes", [0, -1, 2.5, 1001])
def test_bad_holes_are_refused(holes):
    with pytest.raises(InputError, match="holes from 1 to 1,000"):
        round_totals(results_of({"a": [3]}), holes=holes)


def test_an_impossible_total_is_refused():
    with pytest.raises(InputError, match="from 0 to 315"):
        round_totals(results_of({"a": [3]})).percentile(-4)


def test_a_scorecard_is_the_games_that_were_played():
    card = scorecard("tallest", "wrap", holes=18, scoring="traditional", start=5, seed=2)
    assert card["deal"].tolist() == list(range(5, 23))
    assert card["total"].tolist() == card["score"].cumsum().tolist()
    assert (card["score"] < 0).any()
    for row in card.itertuples():
        moves = load_player("tallest").moves(deal(row.deal, seed=2), Variant("wrap"))
        draws = moves.count(-1)
        strokes = 35 - (len(moves) - draws)
        assert row.score == (strokes or draws - 16)
        assert (row.tier == "hole-in-one") == (strokes == 0)


def test_a_summary_of_rounds_can_be_narrowed():
    results = results_of({"a": scores_around(9, 200), "b": scores_around(5, 200)})
    assert round_summary(results, "b").equals(round_summary(results.select("b")))


@pytest.mark.parametrize("total", [None, 70])
@pytest.mark.parametrize("deals", [5, 50_000])
def test_a_headline_gives_the_interval_of_a_share_that_few_deals_leave_open(deals, total):
    results = results_of({"a": scores_around(8, deals)})
    _, shown = Rounds(results, 9, "strokes").summary(None, 100, total, details=False)
    assert ("% (" in shown.title) == (deals == 5)
