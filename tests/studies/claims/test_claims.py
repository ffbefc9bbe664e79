import io
import json
import re
from dataclasses import replace
from math import inf, nan

import pandas as pd
import pytest

import golfsim
from golfsim import Estimate, InputError, Results
from golfsim.studies.claims import judging
from golfsim.studies.claims.findings import answer_of, overview
from golfsim.studies.claims.stated import claimed_bands, stated_claims
from tests.helpers import ROOT
from tests.results.analysis.samples import Sample, results_of


def interval(low, high):
    return Estimate((low + high) / 2, low, high)


@pytest.mark.parametrize(
    ("low", "high", "within", "above", "effect"),
    [
        (2.6, 3.4, "holds", "holds", "helps"),
        (2.4, 3.0, "not resolved", "holds", "helps"),
        (3.6, 3.7, "fails", "holds", "helps"),
        (0.5, 1.5, "fails", "not resolved", "not resolved"),
        (-0.5, 0.5, "fails", "fails", "negligible"),
        (-3.0, -2.0, "fails", "fails", "hurts"),
        (0.0, inf, "not resolved", "not resolved", "not resolved"),
        (nan, nan, "not resolved", "not resolved", "not resolved"),
    ],
)
def test_only_a_whole_interval_decides(low, high, within, above, effect):
    estimate = interval(low, high)
    assert judging.within(estimate, (2.5, 3.5)) == within
    assert judging.above(estimate, 1) == above
    assert judging.effect(estimate, 1) == effect


def test_a_wide_interval_does_not_confirm_a_published_rate():
    published = (0.45077, 0.45141)
    assert judging.agrees(interval(0.450, 0.452), published, 0.0025) == "holds"
    assert judging.agrees(interval(0.40, 0.50), published, 0.0025) == "not resolved"
    assert judging.agrees(interval(0.452, 0.453), published, 0.0025) == "fails"


@pytest.fixture(scope="module")
def results():
    tips = ["king-ace+tallest", "careless+tallest", "count-cards+tallest"]
    return golfsim.run(
        deals="400k",
        players=["random", "tallest", *({"player": tip, "rules": "wrap"} for tip in tips)],
    )


@pytest.mark.slow
def test_the_claimed_rates_hold_for_tallest_read_as_no_wrap(results):
    finding = golfsim.claims(results, only="win-rates")["win-rates"]
    assert finding.conclusion == "Holds under no-wrap/any: tallest."
    assert list(dict.fromkeys(finding.table.rules)) == ["dead-ends", "no-wrap", "strict"]
    assert set(finding.table.player) == {"random", "tallest"}
    row = finding.table.query("rules == 'strict' and player == 'tallest'").iloc[0]
    assert (row.value, row.low, row.high) == results.win_rate("tallest", "strict")
    assert (row.deals, row.verdict) == (400_000, "fails")


def test_a_player_that_follows_a_tip_is_judged_on_the_claimed_rates_too():
    rates = {"no-wrap": 330, "wrap": 1675}
    scores = {
        ("king-ace+tallest", end): ([0] * n + [9] * (10_000 - n)) * 10 for end, n in rates.items()
    }
    finding = golfsim.claims(results_of(scores), only="win-rates")["win-rates"]
    assert answer_of(finding) == (
        "Holds: king-ace+tallest wins 3.30% ±0.12 under no-wrap and 16.8% ±0.3 under wrap "
        "(100,000 deals)."
    )


@pytest.mark.parametrize(
    ("strokes", "verdict"),
    [
        ({("tallest", "wrap"): 1}, "Holds"),
        ({("tallest", "wrap"): 30}, "Fails"),
        (
            {("tallest", "wrap"): 1, ("tallest", "strict"): 30},
            "Holds for tallest under wrap, and for no player tried under strict",
        ),
        (
            {("tallest", "wrap"): 1, ("tallest", "strict"): 30, ("first", "strict"): 1},
            "Holds for tallest under wrap, not under strict",
        ),
        (
            {("tallest", "wrap"): 1, ("first", "wrap"): 30},
            "Holds for tallest under wrap, not for first under wrap",
        ),
    ],
)
def test_a_verdict_says_for_whom_a_claim_holds_and_the_broadest_exception(strokes, verdict):
    results = results_of({case: [each] * 900 for case, each in strokes.items()})
    finding = golfsim.claims(results, only="par")["par"]
    assert finding.verdict == verdict
    assert f"  {verdict}"[:40] in str(finding)
    assert "Rule: " in finding._repr_html_()


def test_winnable_stands_for_perfect_play():
    results = results_of({"winnable": ([0] * 26 + [9] * 74) * 2000, "perfect": [0, 9] * 500})
    row = golfsim.claims(results)["perfect-play"].table.iloc[0]
    assert (row.player, row.value, row.verdict) == ("winnable", 0.26, "holds")


def test_claims_are_about_standard_golf_alone(caplog):
    other = Sample({"tallest": [0] * 200}, game=golfsim.load_game("6x6"))
    with pytest.raises(InputError, match="golf and classic-pyramid, and say nothing of 6x6"):
        golfsim.claims(Results(other))
    finding = golfsim.claims(Results(other, Sample({"tallest": [9] * 200})))["win-rates"]
    assert finding.table.value.tolist() == [0] and "left out: 6x6" in caplog.text


STUDY = ("heuristics", "skill", "classic-pyramid")


@pytest.mark.slow
def test_the_first_screen_has_every_claim_with_a_figure(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    folders = [ROOT / "results" / name for name in STUDY]
    brief = cli("claims", *folders, "--brief").stdout
    assert len(brief.splitlines()) <= 40 and max(map(len, brief.splitlines())) <= 80
    claims = brief.split('Claim: "')[1:]
    assert len(claims) == len(stated_claims())
    assert all(re.search(r"\n  (Holds|Fails).*\d.*\sdeals\)", each, re.S) for each in claims)
    answer = " ".join(claims[0].split())
    assert "Holds for tallest under no-wrap, and for no player tried under strict or dead" in answer
    assert "2.60% ±0.01 under no-wrap" in answer and "cases" not in brief
    assert cli("claims", *folders, "--only", "par").stdout.count("Claim:") == 2


@pytest.mark.slow
def test_the_first_screen_fits_with_no_folder_too(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    brief = cli("claims", "--deals", "20k", "--brief").stdout
    assert len(brief.splitlines()) <= 40 and brief.count("deals)") == len(stated_claims())


def test_only_the_longest_answers_lose_their_figures_to_fit_the_screen():
    short = golfsim.claims(results_of({"tallest": [1] * 900}), only="par")["par"]
    long = replace(short, figure="{subject} is, in very many words, " * 5 + "{values}")
    findings = [replace(long if n < 6 else short, name=str(n)) for n in range(12)]
    lines = [text for text, _ in overview(findings, 80)]
    assert 38 <= len(lines) <= 40 and 0 < lines.count("  Holds.") < 6
    assert "".join(lines).count("45 or under") == 6


def test_too_few_deals_with_wrap_decide_nothing():
    scores = {("tallest", "strict"): ([0] * 3 + [9] * 97) * 1000, ("tallest", "wrap"): [9] * 60}
    assert golfsim.claims(results_of(scores))["win-rates"].verdict == "Not resolved"


@pytest.mark.slow
def test_tips_are_measured_in_the_direction_of_following_them(results):
    findings = golfsim.claims(results)
    for claim in ("tips-in-wins", "tips-in-strokes"):
        found = findings[claim].table.set_index("subject").verdict.to_dict()
        assert found == {
            "king-ace on tallest": "hurts",
            "count-cards on tallest": "negligible",
            "not careless on tallest": "helps",
        }
    assert findings["king-ace"].conclusion == "Holds in no case tested."
    assert findings["wrapping"].conclusion == "Holds for every player and rule tested."
    assert "wrap" not in set(findings["wrapping"].table["rules"])  # A row names what wrap beats.
    assert "nothing that bears on it" in findings["perfect-play"].conclusion


@pytest.mark.slow
def test_round_claims_follow_the_rules_played(results):
    for claim, holding in (("nine-holes", {"no-wrap", "wrap"}), ("par", {"wrap"})):
        table = golfsim.claims(results, only=claim)[claim].table
        assert set(table.query("verdict == 'holds' and player == 'tallest'").rules) == holding


def test_a_tiny_sample_gives_no_verdict():
    for finding in golfsim.claims(golfsim.run(deals=20, players="tallest")).values():
        assert finding.conclusion.startswith("Not resolved")


@pytest.mark.slow
def test_with_no_results_costly_figures_are_shipped_and_marked(cli):
    arguments = ["claims", "--deals", 2000, "--only", "win-rates,perfect-play"]
    table = pd.read_csv(io.StringIO(cli(*arguments, "--format", "csv").stdout))
    assert set(table[table.shipped].player) == {
        "expert", "master", "fair-optimum", "perfect", "winnable",
    }  # fmt: skip
    assert set(table[~table.shipped].deals) == {2000}
    assert set(table.query("claim == 'perfect-play'").verdict) == {"holds"}
    text = cli(*arguments).stdout
    assert "expert*" in text
    assert "* Shipped, and not run now" in text
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.slow
def test_the_command_reads_a_folder(cli):
    cli("run", "--deals", 5000, "--no-rows", "--out", "counts")
    rows = json.loads(cli("claims", "counts", "--format", "json").stdout)
    assert {row["claim"] for row in rows} >= {"win-rates", "par"}
    assert "nothing that bears" in cli("claims", "counts", "--only", "wrapping", "--brief").stdout
    assert "Did you mean 'par'" in cli("claims", "counts", "--only", "parr", exit_code=2).stderr
    assert "not both" in cli("claims", "counts", "--deals", 5, exit_code=2).stderr
    assert "absent" in cli("claims", "absent", exit_code=2).stderr


def test_help_and_plots_use_the_stated_claims(cli):
    listed = "".join(cli("claims", "--help").stdout.split())
    assert ",".join(stated_claims()) in listed
    assert claimed_bands()["wrap"] == (0.15, 0.20)
    with pytest.raises(InputError, match="limit"):
        golfsim.claims(deals="1B")


def test_python_takes_a_list_of_claims_as_the_command_does():
    results = results_of({"tallest": [0, 9] * 100})
    assert list(golfsim.claims(results, only="par, wrapping")) == ["par", "wrapping"]
