from math import inf, isnan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from golfsim.errors import InputError
from golfsim.statistics.intervals import (
    mean_interval,
    median_interval,
    paired_difference,
    paired_ratio,
    wilson,
)
from golfsim.statistics.significance import deals_to_resolve, holm, mcnemar, paired_t_test

counts = st.integers(0, 300) | st.integers(0, 10**11)
levels = st.sampled_from([0.8, 0.95, 0.999])
STROKES = np.arange(36)
SHAPE = stats.binom.pmf(STROKES, 35, 0.4) * 0.8 + 0.2 * (STROKES == 0)


def coverage(interval, samples, truth):
    return np.mean([interval(sample).covers(truth) for sample in samples])


def draws(size, chances, repeats=2000):
    return np.random.default_rng(1).multinomial(size, chances, repeats)


@given(st.integers(0, 500), st.integers(1, 500), levels)
def test_wilson_equals_scipy(wins, losses, confidence):
    expected = stats.binomtest(wins, wins + losses).proportion_ci(confidence, "wilson")
    assert wilson(wins, wins + losses, confidence)[1:] == pytest.approx(tuple(expected))


@pytest.mark.parametrize(("rate", "games"), [(0.0001, 10**5), (0.008, 2000), (0.93, 300)])
def test_wilson_covers(rate, games):
    covered = [wins for wins in range(400) if wins <= games and wilson(wins, games).covers(rate)]
    assert 0.935 < stats.binom.pmf(covered, games, rate).sum() < 0.97


def test_wilson_at_the_ends():
    assert wilson(0, 10).low == 0 and wilson(10, 10).high == 1
    assert isnan(wilson(0, 0).value)
    with pytest.raises(InputError, match="wins first"):
        wilson(10, 1)


@pytest.mark.parametrize("confidence", [0, 1, 95, "high", float("nan")])
def test_a_bad_confidence_is_refused(confidence):
    with pytest.raises(InputError, match="between 0 and 1"):
        wilson(1, 10, confidence)


@pytest.mark.parametrize("size", [60, 5000, 300_000])
def test_mean_interval_equals_scipy(size):
    sample = draws(size, SHAPE, 1)[0]
    expected = stats.ttest_1samp(np.repeat(STROKES, sample), 0).confidence_interval(0.99)
    assert mean_interval(STROKES, sample, 0.99)[1:] == pytest.approx(tuple(expected), rel=1e-11)


def test_mean_interval_covers():
    found = coverage(lambda c: mean_interval(STROKES, c), draws(200, SHAPE), SHAPE @ STROKES)
    assert 0.935 < found < 0.965


@pytest.mark.parametrize("size", [1, 100, 1000, 5000])
def test_mean_interval_covers_when_few_games_differ(size):
    chances = np.where(STROKES == 0, 0.998, 0.002 / 35)
    samples = draws(size, chances, 500)
    assert coverage(lambda c: mean_interval(STROKES, c), samples, chances @ STROKES) > 0.94


@pytest.mark.parametrize("size", [6, 7, 30, 101, 2000])
def test_median_interval_takes_order_statistics_that_cover(size):
    median, low, high = median_interval(np.arange(1, size + 1), np.ones(size, int))
    assert median == (size + 1) / 2 and low + high == size + 1
    assert 2 * stats.binom.cdf(low - 1, size, 0.5) <= 0.05 < 2 * stats.binom.cdf(low, size, 0.5)


@pytest.mark.parametrize(("only_a", "only_b", "deals"), [(30, 10, 1000), (1, 6, 44), (5, 1, 6000)])
def test_paired_difference_ends_where_the_score_test_rejects(only_a, only_b, deals):
    for end in paired_difference(only_a, only_b, deals)[1:]:
        observed = np.array([only_a, only_b, deals - only_a - only_b])

        def cells(chance, end=end):
            return np.array([chance + end, chance, 1 - 2 * chance - end])

        fit = optimize.minimize_scalar(
            lambda chance, observed=observed: -observed @ np.log(cells(chance)),
            bounds=(max(0, -end), (1 - end) / 2),
            options={"xatol": 1e-13},
        )
        pearson = stats.chisquare(observed, deals * cells(fit.x)).statistic
        assert pearson == pytest.approx(stats.chi2.ppf(0.95, 1), rel=1e-4)


@given(counts, counts, counts, levels)
def test_paired_intervals_hold_their_value_and_mirror(both, only_a, only_b, confidence):
    deals = both + only_a + only_b + 1
    value, low, high = paired_difference(only_a, only_b, deals, confidence)
    assert -1 <= low < value < high <= 1
    mirrored = paired_difference(only_b, only_a, deals, confidence)
    assert mirrored == pytest.approx((-value, -high, -low), abs=1e-3 * (high - low))
    value, low, high = paired_ratio(both + 1, only_a, only_b, confidence)
    assert 0 < low < value < high < inf
    inverse = paired_ratio(both + 1, only_b, only_a, confidence)
    assert inverse == pytest.approx((1 / value, 1 / high, 1 / low))


def test_paired_intervals_with_no_wins():
    assert paired_difference(0, 0, 1000).high == pytest.approx(wilson(0, 1000).high)
    assert paired_ratio(0, 0, 0)[1:] == (0, inf)
    value, low, high = paired_ratio(0, 50, 0)
    assert value == high == inf and 5 < low < 50


@pytest.mark.parametrize(
    ("cells", "deals", "most"),
    [
        ((0.003, 0.005, 0.003), 20_000, 0.965),
        ((0.006, 0.17, 0.002), 2000, 0.97),
        ((0.26, 0.67, 0.0), 300, 0.965),
        ((0.0002, 0.002, 0.0005), 1000, 1),
    ],
)
def test_paired_intervals_cover(cells, deals, most):
    (both, a, b), samples = cells, draws(deals, [*cells, 1 - sum(cells)])
    differences = coverage(lambda c: paired_difference(c[1], c[2], deals), samples, a - b)
    ratios = coverage(lambda c: paired_ratio(*c[:3]), samples, (both + a) / (both + b))
    assert 0.935 < differences <= most and 0.935 < ratios <= most


@given(st.integers(0, 3000), st.integers(1, 3000))
def test_mcnemar_is_the_exact_binomial_test(only_a, only_b):
    expected = stats.binomtest(only_a, only_a + only_b).pvalue
    assert mcnemar(only_a, only_b) == pytest.approx(expected, rel=1e-9, abs=1e-300)


def test_mcnemar_holds_for_billions_of_deals():
    assert mcnemar(5 * 10**9 + 98_000, 5 * 10**9 - 98_000) == pytest.approx(0.05, abs=1e-4)


def test_t_test_equals_scipy():
    values, seen = [-2, 0, 3], [40, 100, 35]
    expected = stats.ttest_1samp(np.repeat(values, seen), 0).pvalue
    assert paired_t_test(values, seen) == pytest.approx(expected)
    assert paired_t_test(values, [0, 0, 3]) == 0.25


@given(st.lists(st.floats(0, 0.1), min_size=1, max_size=8))
def test_holm_rejects_what_stepping_down_rejects(p_values):
    rejected = []
    for rank, p_value in enumerate(sorted(p_values)):
        if p_value * (len(p_values) - rank) > 0.05:
            break
        rejected.append(p_value)
    pairs = zip(p_values, holm(p_values), strict=True)
    assert sorted(p_value for p_value, adjusted in pairs if adjusted <= 0.05) == rejected


def test_the_deals_needed_do_resolve_four_times_in_five():
    seen = np.array([45, 4900, 55])
    needed = deals_to_resolve([-1, 0, 1], seen, 0.95)
    power = np.mean([mcnemar(c[0], c[2]) < 0.05 for c in draws(needed, seen / seen.sum())])
    assert 0.76 < power < 0.85
    assert deals_to_resolve([-1, 0, 1], [5, 100, 5], 0.95) is None
    assert deals_to_resolve([-7, -4], [2, 1], 0.95) == 100
