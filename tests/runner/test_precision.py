import random
import time
from functools import cache
from itertools import takewhile
from pathlib import Path

import numpy as np
import pytest

from golfsim.common.errors import InputError
from golfsim.common.statistics.intervals import mean_interval, rate_interval
from golfsim.results.analysis.results import load
from golfsim.results.store.folder import FolderWriter
from golfsim.runner.api import run
from golfsim.runner.runner import checkpoints
from tests.common.statistics.differences import paired_difference
from tests.helpers import Stub, assert_same, table


def first_narrow_checkpoint(interval, precision):
    return next(deals for deals in checkpoints() if interval(deals).reach <= precision)


def test_a_run_stops_at_the_first_checkpoint_where_every_rate_is_narrow():
    run(precision="0.5%", rules="strict,wrap", out="a")
    won = run(deals=50_000, rules="wrap").games().strokes == 0
    deals = first_narrow_checkpoint(lambda n: rate_interval(won[:n].sum(), n), 0.005)
    assert 10_000 < deals < 50_000
    assert table("a").deal.tolist() == [*range(1, deals + 1)] * 2


def test_with_a_baseline_it_is_the_paired_difference_that_must_be_narrow():
    asked = {"rules": "wrap", "players": "first,tallest"}
    run(precision=0.006, baseline="first", out="a", **asked)
    whole = run(deals=50_000, **asked)
    a, b = (whole.games(player=name).strokes.to_numpy() == 0 for name in ("tallest", "first"))
    deals = first_narrow_checkpoint(
        lambda n: paired_difference((a > b)[:n].sum(), (b > a)[:n].sum(), n), 0.006
    )
    assert table("a").deal.tolist() == [*range(1, deals + 1)] * 2


def test_timing_interruption_and_repetition_do_not_move_the_stop():
    def dawdle(block):
        time.sleep(random.random() / 500)

    def interrupt(block):
        if block.first > 1700:
            raise KeyboardInterrupt

    asked = {"precision": 0.01, "rules": "wrap"}
    run(players=Stub(), workers=1, out="a", **asked)
    with pytest.raises(KeyboardInterrupt):
        run(players=Stub(speed=64, before=interrupt), workers=4, out="b", **asked)
    for _ in range(2):
        run(players=Stub(speed=64, before=dawdle), workers=4, out="b", **asked)
        assert_same("a", "b")


def test_deals_are_a_cap_and_falling_short_is_said(caplog):
    run(precision=0.001, deals=1500, rules="wrap", rows=False, out="a")
    assert table("a", "distribution.parquet")["count"].sum() == 1500
    assert "short of +/- 0.1 points" in caplog.text


def test_a_precision_whose_rows_could_not_fit_is_refused_early(monkeypatch):
    monkeypatch.setattr(FolderWriter, "free_bytes", lambda self: 10**9)
    monkeypatch.setattr("golfsim.runner.runner._QUIET_SECONDS", 1e9)  # Or it tells sooner.
    with pytest.raises(InputError, match="--no-rows"):
        run(precision=1e-5, rules="wrap", out="a")
    assert len(table("a")) == 100_000


remembered = cache(cache)  # Each kind of interval keeps its answers from one case to the next.


def coverage(chances, interval, truth, precision, trials):
    """How often the interval covers at the checkpoint where the rule stops."""
    rng, covered, interval = np.random.default_rng(1), 0, remembered(interval)
    stops = [*takewhile(lambda deals: deals <= 10**8, checkpoints())]
    for _ in range(trials):
        counts = rng.multinomial(np.diff([0, *stops]), [*chances, 1 - sum(chances)]).cumsum(axis=0)
        rows = zip(counts[:, :-1].tolist(), stops, strict=True)
        intervals = (interval(*row, deals) for row, deals in rows)
        covered += next(each for each in intervals if each.reach <= precision).covers(truth)
    return covered / trials


def win_rate_coverage(rate, share, trials):
    return coverage([rate], rate_interval, rate, share * min(rate, 1 - rate), trials)


def paired_coverage(only_a, only_b, share, trials):
    precision = share * (only_a + only_b)
    return coverage([only_a, only_b], paired_difference, only_a - only_b, precision, trials)


@pytest.mark.slow
def test_stopping_keeps_the_coverage():
    assert 0.935 < win_rate_coverage(0.0084, 0.1, 2000) < 0.965
    assert 0.92 < paired_coverage(0.03, 0.02, 0.2, 500) < 0.98


@pytest.mark.slow
def test_stopping_keeps_the_coverage_across_rates_and_precisions():
    shares = (1, 0.5, 0.4, 0.3, 0.2, 0.1, 0.03)
    rates = (0.0005, 0.002, 0.0084, 0.03, 0.18, 0.45, 0.93)
    single = [win_rate_coverage(rate, share, 2000) for rate in rates for share in shares]
    chances = ((0.005, 0.001), (0.01, 0.01), (0.14, 0.03))
    paired = [paired_coverage(*pair, share, 500) for pair in chances for share in (0.5, 0.3, 0.1)]
    for name, found in (("win rates", single), ("paired differences", paired)):
        print(f"{name}: least {min(found):.1%}, mean {np.mean(found):.1%}")
        assert min(found) > 0.925
        assert np.mean(found) > 0.945


@pytest.mark.slow
def test_stopping_keeps_the_coverage_of_mean_strokes():
    def interval(*row):
        *counts, deals = row
        return mean_interval(strokes, [*counts, deals - sum(counts)])

    strokes, found = np.arange(36), []
    for fall, precision in ((0.4, 0.05), (0.8, 0.2), (0.93, 0.3)):
        chances = fall**strokes / np.sum(fall**strokes)
        found.append(
            coverage(chances[:-1] * (1 - 1e-12), interval, chances @ strokes, precision, 500)
        )
    print(f"mean strokes: least {min(found):.1%}, mean {np.mean(found):.1%}")
    assert min(found) > 0.925


def test_a_folder_can_be_taken_to_a_finer_precision():
    run(precision="2%", rules="wrap", out="a")
    finer = run("a", precision="1%")
    assert finer.win_rate() == run(precision="1%", rules="wrap").win_rate()
    assert run("a", precision="0.1%", deals=7000).summary().deals.tolist() == [7000]


def test_no_interval_reaches_further_than_the_precision(cli):
    asked = ("--rules", "dead-ends", "--player", "random", "--precision", "0.2%")
    said = cli("run", *asked, "--out", "a")
    reach = load("a").win_rate().reach
    assert reach <= 0.002 and f"+/- {100 * reach:.3g} points" in said.stderr


def stop_early(monkeypatch, **asked):
    """Ctrl-C between two checkpoints, when every deal that was asked for so far is stored."""

    def two_then_stop():
        yield from (1000, 1250)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("golfsim.runner.runner.checkpoints", two_then_stop)
        run(**asked)


@pytest.mark.parametrize(
    "goal",
    [
        {"precision": 0.01, "rows": False},
        {"precision": 0.001, "deals": 3000, "start": 11},
        {"precision": 0.1, "objective": "strokes", "scoring": "traditional", "baseline": "first"},
    ],
)
def test_running_a_folder_goes_on_to_its_precision(monkeypatch, cli, goal):
    asked = {"rules": "wrap", "players": "first,tallest", **goal}
    for out in "ab":
        run(deals=500, rules="strict", out=out)  # This is no part of the goal.
    whole = run(out="a", **asked).summary()
    stop_early(monkeypatch, out="b", **asked)
    assert "has not reached its precision" in " ".join(cli("report", "b").stderr.split())
    resumed = cli("run", "b")
    assert "unfinished" not in resumed.stderr
    assert ("lower than first" in resumed.stdout) == ("baseline" in goal)
    assert ("scored lowest" in resumed.stdout) == ("objective" in goal)
    assert load("b").summary().deals.tolist() == whole.deals.tolist()
    assert whole.deals.max() > 1250
    assert Path("a/manifest.json").read_text() == Path("b/manifest.json").read_text()


def test_a_resumed_run_is_shown_as_its_flags_say(monkeypatch, cli):
    stop_early(monkeypatch, out="b", rules="wrap", precision=0.01)
    assert "tallest averages" in cli("run", "b", "--objective", "strokes").stdout


@pytest.mark.parametrize(
    ("flags", "deals"),
    [
        ("--player shortest,tallest --baseline tallest --precision 10%", "1,000"),
        ("--player shortest,tallest --precision 10%", "1,000"),
        ("--player first,tallest --baseline first --precision 0.01% --deals 2k", "9,000"),
        ("--player first,tallest --precision 0.01% --deals 2k", "9,000"),
    ],
)
def test_the_widest_interval_is_told_with_the_deals_that_it_rests_on(cli, flags, deals):
    run(deals=9000, rules="wrap", players="first,tallest", out="a")
    assert f"At {deals} deals" in cli("run", "--out", "a", "--rules", "wrap", *flags.split()).stderr


def test_other_work_on_a_folder_leaves_its_precision_for_later(monkeypatch):
    stop_early(monkeypatch, precision=0.01, rules="wrap", out="a")
    assert run("a", players="first").summary().deals.tolist() == [1250, 1250]
    resumed = run("a")
    assert resumed.win_rate("tallest").reach <= 0.01 < resumed.win_rate("first").reach
