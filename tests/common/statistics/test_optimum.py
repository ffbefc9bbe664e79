import numpy as np
import pytest
from scipy.special import ndtr, ndtri

import golfsim
from golfsim.common.errors import InputError
from golfsim.common.statistics.optimum import optimum_mean
from golfsim.game.rules import VARIANTS
from tests.helpers import ROOT

# The mean chances of the optimum, `expert` and `perfect`, and how widely layouts vary in probits.
POPULATIONS = {
    "like wrap": (0.68, 0.51, 0.93, 0.8),
    "like strict": (0.11, 0.07, 0.26, 1.0),
    "like dead-ends": (0.04, 0.024, 0.12, 0.95),
    "rarer than any": (0.01, 0.005, 0.04, 1.0),
}


def sample(population, deals, random):
    """Rows whose true means are known: each chance is a probit of shared ease and its own luck."""
    *means, spread = POPULATIONS[population]
    ease = random.normal(0, spread, deals)
    optimum, expert, perfect = (
        ndtr(ndtri(mean) * np.sqrt(1 + spread**2 + luck**2) + random.normal(ease, luck))
        for mean, luck in zip(means, (0.05, 0.12, 0.15), strict=True)
    )
    columns = {"win_probability": optimum}
    for name, same, other, games in (
        ("expert", expert, means[1], 2048),
        ("perfect", perfect, means[2], 1024),
    ):
        columns[f"{name}_same_layout"] = random.binomial(games, same) / games
        columns[f"{name}_other_deals"] = random.binomial(games, other, deals) / games
    return columns


def estimates(population, deals, repeats, **options):
    random = np.random.default_rng(deals)
    return [optimum_mean(sample(population, deals, random), **options) for _ in range(repeats)]


def coverage(population, deals, repeats, **options):
    found = estimates(population, deals, repeats, **options)
    return np.mean([each.covers(POPULATIONS[population][0]) for each in found])


@pytest.mark.slow
@pytest.mark.parametrize("population", POPULATIONS)
@pytest.mark.parametrize("deals", [2, 30, 100, 400])
def test_the_interval_covers(population, deals):
    repeats = 1500 if deals >= 100 else 300
    assert coverage(population, deals, repeats) > 0.935  # Under three standard errors below 95%.


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_the_interval_covers_on_resamples_of_the_published_deals(variant):
    published = golfsim.load(ROOT / "results" / "fair-optimum")
    rows = published.select(rules=variant.rules, draw=variant.draw).odds.select_dtypes(float)
    for name in ("expert", "perfect"):  # In a population, each control averages zero.
        rows[f"{name}_other_deals"] += np.mean(
            rows[f"{name}_same_layout"] - rows[f"{name}_other_deals"]
        )
    columns, random = {name: rows[name].to_numpy() for name in rows}, np.random.default_rng(1)
    for deals in (100, len(rows)):
        picks = random.integers(len(rows), size=(1500, deals))
        found = [optimum_mean({name: columns[name][each] for name in columns}) for each in picks]
        assert np.mean([each.covers(rows.win_probability.mean()) for each in found]) > 0.935


@pytest.mark.slow
@pytest.mark.parametrize(("deals", "confidence"), [(400, 0.95), (4000, 0.8), (4000, 0.95)])
def test_a_large_sample_covers_no_more_than_it_says(deals, confidence):
    found = coverage("like wrap", deals, 1500, confidence=confidence)
    assert found == pytest.approx(confidence, abs=0.03)


def test_the_controls_narrow_the_interval():
    controlled, plain = (
        np.mean([each.half_width for each in estimates("like strict", 200, 20, random_deals=use)])
        for use in (True, False)
    )
    assert controlled < plain / 4


def test_chosen_deals_get_their_plain_mean():
    columns = sample("like wrap", 50, np.random.default_rng(0))
    found = optimum_mean(columns, random_deals=False)
    assert found.value == pytest.approx(columns["win_probability"].mean())


@pytest.mark.parametrize("chance", [0.0, 1e-9, 1.0])
@pytest.mark.parametrize("deals", [1, 50])
def test_a_sample_with_no_spread_is_not_certain(chance, deals):
    found = optimum_mean({"win_probability": [chance] * deals})
    assert found.value == pytest.approx(chance)
    assert found.half_width > 1 / deals / 4


def test_no_deals_give_no_rate():
    assert np.isnan(optimum_mean({"win_probability": []})).all()


def test_refuses_a_percentage_as_the_confidence():
    with pytest.raises(InputError, match="between 0 and 1"):
        optimum_mean({"win_probability": [0.5]}, 95)


# The optimum's mean strokes, and the spread of its logarithm between layouts.
SCORES = {"like strict": (4.6, 0.45), "like wrap": (0.9, 0.9)}


def strokes_estimate(population, deals, random, **options):
    mean, spread = SCORES[population]
    ease = random.normal(0, spread, deals)

    def column(mean, luck):
        return mean * np.exp(random.normal(ease, luck) - (spread**2 + luck**2) / 2)

    columns = {"expected_strokes": column(mean, 0.06)}
    for name, share in (("expert", 1.4), ("perfect", 0.55)):
        columns[f"{name}_same_layout"] = column(share * mean, 0.1)
        columns[f"{name}_other_deals"] = random.normal(share * mean, 0.1, deals)
    played = random.poisson(random.exponential(columns["expected_strokes"] / 2, (2, deals)).sum(0))
    return optimum_mean(columns, name="expected_strokes", most=35, played=played, **options)


@pytest.mark.parametrize("population", SCORES)
@pytest.mark.parametrize("deals", [30, 150])
def test_the_interval_for_strokes_covers_and_is_narrow(population, deals):
    random = np.random.default_rng(deals)
    found = [strokes_estimate(population, deals, random) for _ in range(600)]
    assert np.mean([each.covers(SCORES[population][0]) for each in found]) > 0.93
    plain = strokes_estimate(population, deals, random, random_deals=False)
    assert np.median([each.half_width for each in found]) < 0.6 * plain.half_width
