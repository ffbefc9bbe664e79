import io
import json
from math import inf, nan

import pandas as pd
import pytest

import golfsim
from golfsim import Estimate, InputError
from golfsim.research.claims import verdicts
from golfsim.research.claims.stated import claimed_bands, stated_claims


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
    assert verdicts.within(estimate, (2.5, 3.5)) == within
    assert verdicts.above(estimate, 1) == above
    assert verdicts.effect(estimate, 1) == effect


def test_a_wide_interval_does_not_confirm_a_published_rate():
    published = (0.45077, 0.45141)
    assert verdicts.agrees(interval(0.450, 0.452), published, 0.0025) == "holds"
    assert verdicts.agrees(interval(0.40, 0.50), published, 0.0025) == "not resolved"
    assert verdicts.agrees(interval(0.452, 0.453), published, 0.0025) == "fails"


@pytest.fixture(scope="module")
def results():
    tips = ["king-ace+tallest", "careless+tallest", "count-cards+tallest"]
    return golfsim.run(
        deals="400k",
        players=["random", "tallest", *({"player": tip, "rules": "wrap"} for tip in tips)],
    )


def test_the_claimed_rates_hold_only_for_tallest_read_as_no_wrap(results):
    finding = golfsim.claims(results, only="win-rates")["win-rates"]
    assert finding.conclusion == "Holds under no-wrap/any: tallest."
    assert list(dict.fromkeys(finding.table.rules)) == ["dead-ends", "no-wrap", "strict"]
    assert set(finding.table.player) == {"random", "tallest"}
    row = finding.table.query("rules == 'strict' and player == 'tallest'").iloc[0]
    assert (row.value, row.low, row.high) == results.win_rate("tallest", "strict")
    assert (row.deals, row.verdict) == (400_000, "fails")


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
    assert findings["wrapping"].conclusion == "Holds in every case tested (6)."
    assert "nothing that bears on it" in findings["perfect-play"].conclusion


def test_round_claims_follow_the_rules_played(results):
    for claim, holding in (("nine-holes", {"no-wrap", "wrap"}), ("par", {"wrap"})):
        table = golfsim.claims(results, only=claim)[claim].table
        assert set(table.query("verdict == 'holds' and player == 'tallest'").rules) == holding


def test_a_tiny_sample_gives_no_verdict():
    for finding in golfsim.claims(golfsim.run(deals=20, players="tallest")).values():
        assert finding.conclusion.startswith("Not resolved")


def test_with_no_results_costly_figures_are_shipped_and_marked(cli):
    arguments = ["claims", "--deals", 2000, "--only", "win-rates,perfect-play"]
    table = pd.read_csv(io.StringIO(cli(*arguments, "--format", "csv").stdout))
    assert set(table[table.shipped].player) == {"expert", "master", "fair-optimum", "perfect"}
    assert set(table[~table.shipped].deals) == {2000}
    assert set(table.query("claim == 'perfect-play'").verdict) == {"holds"}
    text = cli(*arguments).stdout
    assert "expert*" in text
    assert "* From the summaries shipped" in text
    assert max(map(len, text.splitlines())) <= 80


def test_the_command_reads_a_folder(cli):
    cli("run", "--deals", 5000, "--no-games", "--out", "counts")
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
