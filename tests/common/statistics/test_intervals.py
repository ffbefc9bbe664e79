from functools import cache
from itertools import product
from math import inf, isnan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from golfsim.common.errors import InputError
from golfsim.common.statistics.intervals import (
    mean_interval,
    median_interval,
    paired_ratio,
    rate_interval,
)
from golfsim.common.statistics.significance import deals_to_resolve, holm, mcnemar, mean_test
from tests.common.statistics.differences import paired_difference

counts = st.integers(0, 300) | st.integers(0, 10**11)
levels = st.sampled_from([0.8, 0.95, 0.999])
STROKES, DIFFERENCES = np.arange(36), np.arange(-35, 36)
SHAPE = stats.binom.pmf(STROKES, 35, 0.4) * 0.8 + 0.2 * (STROKES == 0)


def coverage(interval, samples, truth):
    kinds, repeats = np.unique(samples, axis=0, return_counts=True)
    return np.average([interval(sample).covers(truth) for sample in kinds], weights=repeats)


def draws(size, chances, repeats=2000):
    return np.random.default_rng(1).multinomial(size, chances, repeats)


@given(counts, counts.filter(bool), levels)
def test_a_rate_ends_where_the_binomial_tail_is_spent(wins, losses, confidence):
    games, tail = wins + losses, (1 - confidence) / 2
    _, low, high = rate_interval(wins, games, confidence)
    if wins <= losses:  # Floating point holds a rate near 1 less well than its mirror image.
        assert 0.9 * tail < stats.binom.cdf(wins, games, high) < 1.002 * tail
        assert not wins or 0.9 * tail < stats.binom.sf(wins - 1, games, low) < 1.002 * tail
    mirrored = rate_interval(losses, games, confidence)
    assert (1 - mirrored.high, 1 - mirrored.low) == pytest.approx((low, high), abs=1e-9)


@pytest.mark.parametrize("games", [1, 5, 40, 10**4, 10**9])
@pytest.mark.parametrize("confidence", [0.8, 0.95, 0.99])
def test_a_handful_of_wins_covers_at_every_rate(games, confidence):
    """Coverage is least just outside an interval's end, so those rates stand for all."""
    wins = np.arange(min(games, 40) + 1)
    _, lows, highs = np.transpose([rate_interval(each, games, confidence) for each in wins])
    rates = np.r_[lows * (1 - 1e-9), highs * (1 + 1e-9)]
    rates = rates[(rates > 0) & (rates < min(1, 12 / games + (games <= 40)))][:, None]
    covered = stats.binom.pmf(wins, games, rates) * ((lows <= rates) & (rates <= highs))
    assert covered.sum(axis=1).min() >= confidence


def test_a_thousand_wins_in_a_billion():
    """SciPy 1.17's inverse of the beta distribution puts the lower end above the rate."""
    assert rate_interval(1000, 10**9) == pytest.approx((1e-6, 0.938973e-6, 1.063952e-6), rel=1e-6)


def test_a_rate_at_the_ends():
    assert rate_interval(0, 10).low == 0 and rate_interval(10, 10).high == 1
    assert isnan(rate_interval(0, 0).value)
    with pytest.raises(InputError, match="wins first"):
        rate_interval(10, 1)


@pytest.mark.parametrize("confidence", [0, 1, 95, "high", float("nan")])
def test_a_bad_confidence_is_refused(confidence):
    with pytest.raises(InputError, match="between 0 and 1"):
        rate_interval(1, 10, confidence)


@pytest.mark.parametrize("size", [2, 10, 60])
def test_a_mean_ends_at_the_quantiles_of_randomly_weighted_means(size):
    sample = draws(size, SHAPE, 1)[0]
    weights = np.random.default_rng(0).dirichlet(np.ones(size + 1), 50_000)
    _, low, high = mean_interval(STROKES, sample)
    at_least, at_most = (weights @ np.r_[np.repeat(STROKES, sample), end] for end in (0, 35))
    assert [np.mean(at_least < low), np.mean(at_most > high)] == pytest.approx(
        [0.025] * 2, abs=3e-3
    )


def test_in_a_large_sample_a_mean_has_students_interval():
    sample = draws(10**6, SHAPE, 1)[0]
    expected = stats.ttest_1samp(np.repeat(STROKES, sample), 0).confidence_interval(0.99)
    found = mean_interval(STROKES, sample, 0.99)
    assert found[1:] == pytest.approx(tuple(expected), abs=found.half_width / 200)


def test_a_mean_covers():
    found = coverage(lambda c: mean_interval(STROKES, c), draws(200, SHAPE, 500), SHAPE @ STROKES)
    assert 0.94 < found < 0.985


def test_bounds_stand_for_values_that_were_never_seen():
    assert mean_interval([3], [9], bounds=(0, 35)) == mean_interval([0, 3, 35], [0, 9, 0])


@pytest.mark.slow
@pytest.mark.parametrize("loss", [1, 5, 20, 35])
@pytest.mark.parametrize("large_losses", [0.3, 1, 2, 3.8, 6])
def test_rare_skewed_differences_give_few_false_verdicts(loss, large_losses):
    """Many small gains balance a few large losses. The sum is over every likely sample."""
    deals, alarms = 10_000, 0.0
    losses, gains = (stats.binom(deals, n / deals) for n in (large_losses, large_losses * loss))
    for lost in range(int(losses.isf(1e-5)) + 1):
        gained = np.arange(gains.isf(1e-5) + 1)
        chances = losses.pmf(lost) * stats.binom.pmf(gained, deals - lost, gains.mean() / deals)
        for count, chance in zip(gained[chances > 1e-5], chances[chances > 1e-5], strict=True):
            seen = [0, lost, deals - lost - count, count, 0]
            alarms += chance * (mean_test([-35, -loss, 0, 1, 35], seen) <= 0.05)
    assert alarms <= 0.05


@pytest.mark.parametrize("deals", [10, 100, 1000])
def test_few_false_verdicts_when_every_deal_differs(deals):
    chances = np.select([DIFFERENCES == -30, DIFFERENCES == 1], [1 / 31, 30 / 31])
    samples = draws(deals, chances)
    assert coverage(lambda c: mean_interval(DIFFERENCES, c), samples, 0) >= 0.95


@given(st.lists(st.integers(0, 60), min_size=5, max_size=5).filter(any), levels)
def test_the_test_rejects_when_the_interval_leaves_out_zero(seen, confidence):
    values = [-9, -1, 0, 2, 9]
    rejects = mean_test(values, seen) < 1 - confidence
    assert rejects != mean_interval(values, seen, confidence).covers(0)


@pytest.mark.parametrize("size", [6, 7, 30, 101, 2000])
def test_median_interval_takes_order_statistics_that_cover(size):
    median, low, high = median_interval(np.arange(1, size + 1), np.ones(size, int))
    assert median == (size + 1) / 2 and low + high == size + 1
    assert 2 * stats.binom.cdf(low - 1, size, 0.5) <= 0.05 < 2 * stats.binom.cdf(low, size, 0.5)


@pytest.mark.parametrize("confidence", [0.6, 0.8, 0.95, 0.99])
def test_the_median_covers_at_every_size(confidence):
    sizes = np.arange(8, 200)
    lows = [median_interval(np.arange(1, n + 1), np.ones(n, int), confidence).low for n in sizes]
    assert (2 * stats.binom.cdf(np.subtract(lows, 1), sizes, 0.5) <= 1 - confidence).all()


@given(st.integers(0, 60), st.integers(0, 60))
def test_on_wins_the_test_of_a_mean_is_mcnemars(only_a, only_b):
    found = mean_test([-1, 0, 1], [only_b, 100, only_a])
    assert found == pytest.approx(mcnemar(only_a, only_b), rel=0.07)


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
    assert paired_difference(0, 0, 1000).high == pytest.approx(rate_interval(0, 1000).high)
    assert paired_ratio(0, 0, 0)[1:] == (0, inf)
    value, low, high = paired_ratio(0, 50, 0)
    assert value == high == inf and 5 < low < 50


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cells", "deals"), [((0.003, 0.005, 0.003), 20_000), ((0.26, 0.67, 0.0), 300)]
)
def test_paired_intervals_cover_and_are_not_needlessly_wide(cells, deals):
    (both, a, b), samples = cells, draws(deals, [*cells, 1 - sum(cells)], 400)
    differences = coverage(lambda c: paired_difference(c[1], c[2], deals), samples, a - b)
    ratios = coverage(lambda c: paired_ratio(*c[:3]), samples, (both + a) / (both + b))
    assert 0.93 < differences < 0.985 and 0.93 < ratios < 0.985


@pytest.mark.slow
def test_paired_intervals_cover_with_a_handful_of_wins():
    """In a million deals the three counts are Poisson's. What the sum omits counts as a miss."""
    deals, samples = 10**6, np.array(list(product(range(9), repeat=3)))
    difference = cache(lambda a, b: paired_difference(a, b, deals))
    differences = np.transpose([difference(a, b) for _, a, b in samples])
    ratios = np.transpose([paired_ratio(*each) for each in samples])
    for both, a, b in product([0, 0.17, 1, 2.5], [0, 0.17, 1, 2.5], [0.02, 0.17, 1, 2.5]):
        chances = stats.poisson.pmf(samples, [both, a, b]).prod(axis=1)
        truths = (a - b) / deals, (both + a) / (both + b)
        for (_, low, high), truth in zip((differences, ratios), truths, strict=True):
            assert chances @ ((low <= truth) & (truth <= high)) >= 0.95


@given(st.integers(0, 3000), st.integers(1, 3000))
def test_mcnemar_is_the_exact_binomial_test(only_a, only_b):
    expected = stats.binomtest(only_a, only_a + only_b).pvalue
    assert mcnemar(only_a, only_b) == pytest.approx(expected, rel=1e-9, abs=1e-300)


def test_a_remote_p_value_keeps_its_size():
    """With no losses it is the chance that 2,500 exponential weights sum to under 35 of another."""
    assert mean_test([-35, 0, 1], [0, 9, 2500]) == pytest.approx(
        2 * (35 / 36) ** 2500, rel=0.1, abs=0
    )


def test_mcnemar_holds_for_billions_of_deals():
    assert mcnemar(5 * 10**9 + 98_000, 5 * 10**9 - 98_000) == pytest.approx(0.05, abs=1e-4)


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


@pytest.mark.parametrize("seen", [(0, 0, 970, 30, 0), (0, 30, 130, 40, 0)])
def test_the_deals_needed_allow_for_the_room_that_the_test_leaves(seen):
    values = [-35, -1, 0, 1, 35]
    samples = draws(deals_to_resolve(values, seen, 0.95), np.divide(seen, sum(seen)), 300)
    assert np.mean([mean_test(values, each) < 0.05 for each in samples]) > 0.7
