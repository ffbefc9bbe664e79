import re
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from golfsim.common.errors import InputError
from golfsim.results.analysis.comparison import compare
from golfsim.results.analysis.results import Results
from golfsim.results.analysis.rounds import Rounds
from golfsim.runner.api import confirm, run
from tests.helpers import PlayedOddsStub, Stub
from tests.results.analysis.samples import Sample, results_of, scores_around

MEANS = {"base": 8, "weak": 10, "twin": 8, "strong": 5, "perfect": 0}
FIELD = {name: scores_around(mean, 4000, seed) for seed, (name, mean) in enumerate(MEANS.items())}


def test_the_leaderboard_is_that_of_the_games():
    table = compare(results_of(FIELD)).table.set_index("player")
    assert list(table.index[[0, -2, -1]]) == ["strong", "weak", "perfect"]
    assert table["role"]["base"] == "baseline"
    for measure in ("win", "strokes"):
        verdicts = table[f"{measure}_verdict"][["strong", "twin", "weak"]]
        assert verdicts.tolist() == ["better", "not resolved", "worse"]

    row, own, base = table.loc["twin"], FIELD["twin"].clip(0), FIELD["base"].clip(0)
    assert row.only_player == ((own == 0) & (base > 0)).sum()
    assert row.only_baseline == ((own > 0) & (base == 0)).sum()
    assert row.win_difference == pytest.approx((own == 0).mean() - (base == 0).mean())
    assert row.win_ratio == pytest.approx((own == 0).sum() / (base == 0).sum())
    test = stats.ttest_rel(own, base)
    assert test.pvalue < row.strokes_p < test.pvalue + 0.15
    ends = row.strokes_difference_low, row.strokes_difference_high
    assert ends == pytest.approx(tuple(test.confidence_interval()), abs=0.015)
    assert row.win_deals_needed > 4000


BOLD = {"base": [0] * 100 + [9] * 900, "bold": [-9] * 300 + [20] * 700, "safe": [5] * 1000}


@pytest.mark.parametrize(
    ("asked", "order", "headline", "verdict"),
    [
        ({}, "bold base safe", "wins 20 points more often than base, but leaves 5.9", "more wins"),
        (
            {"objective": "strokes"},
            "safe base bold",
            "3.1 fewer cards than base, but",
            "lower score",
        ),
        (
            {"objective": "strokes", "scoring": "traditional"},
            "safe base bold",
            "3.1 lower",
            "lower score",
        ),
    ],
)
def test_the_objective_decides_the_order_the_headline_and_the_verdict(
    asked, order, headline, verdict
):
    comparison = compare(results_of(BOLD), **asked)
    shown, table = comparison.display(), comparison.table.set_index("player")
    assert list(table.index) == order.split() and headline in shown.title
    assert shown.rows[0]["verdict"] == verdict and "win gain" in shown.rows[0]
    assert any(name.startswith("extra") for name in shown.rows[0])
    assert table.loc["bold", ["win_verdict", "strokes_verdict"]].tolist() == ["better", "worse"]
    if "scoring" in asked:
        assert table.traditional_difference["bold"] == pytest.approx(11.3 - 8.1)


def test_a_report_by_strokes_puts_the_lowest_first():
    results = results_of(BOLD | {"winnable": [0] * 1000})
    assert results.summary().player.tolist() == [*BOLD, "winnable"]
    table = results.summary(objective="strokes", scoring="traditional")
    assert table.player.tolist() == ["safe", "base", "bold", "winnable"]
    assert table.mean_traditional[:3].tolist() == pytest.approx([5, 8.1, 11.3])
    assert results.display(objective="strokes").title.startswith("safe scored lowest")
    assert results.display().title.startswith("bold won most often")


def test_strokes_cannot_be_compared_with_a_player_that_has_none():
    with pytest.raises(InputError, match="has no scores"):
        compare(results_of({"a": [0, 3], "winnable": [0, 0]}), objective="strokes")


@pytest.mark.parametrize("details", [False, True])
def test_a_latex_table_is_cut_to_a_page(details):
    names = ["base", "fair-optimum(objective=strokes)", *(f"player {n}" for n in range(14))]
    ends = ("strict", "wrap", "no-wrap")
    field = {(name, end): scores_around(n, 50) for n, name in enumerate(names) for end in ends}
    latex = compare(results_of(field), objective="strokes").display(details).latex()
    tables = re.findall(r"toprule\n(.*?)\\bottomrule", latex, re.DOTALL)
    assert latex.count("\nplayer 13 & ") == 3 * (1 + 3 * details)
    for table in tables:
        lines = re.sub(r"\$.*?\$", "±", table).splitlines()
        cells = [line.removesuffix(r" \\").split(" & ") for line in lines if " & " in line]
        assert sum(2 + max(map(len, column)) for column in zip(*cells, strict=True)) <= 82
        assert len(lines) <= 45


def test_what_is_not_resolved_is_said_plainly():
    notes = compare(results_of(FIELD | {"copy": FIELD["base"]})).display(details=True).notes
    assert any("Not resolved for twin" in note and "would resolve it" in note for note in notes)
    assert any("Not resolved for copy" in note and "no difference seen" in note for note in notes)


def test_holm_holds_back_a_lead_that_many_tries_would_give():
    base, lucky = np.ones(200), np.r_[np.zeros(7), np.ones(193)]
    alone = compare(results_of({"base": base, "lucky": lucky})).table.iloc[0]
    field = {"base": base, "lucky": lucky} | {f"other {n}": base for n in range(4)}
    crowded = compare(results_of(field)).table.iloc[0]
    assert (alone.win_p_holm, alone.win_verdict) == (2 / 2**7, "better")
    assert (crowded.win_p_holm, crowded.win_verdict) == (5 * 2 / 2**7, "not resolved")


def test_unequal_runs_use_their_shared_deals_and_say_how_many():
    results = Results(Sample({"base": FIELD["base"]}), Sample({"late": FIELD["weak"]}, start=3001))
    comparison = compare(results)
    row = comparison.table.set_index("player").loc["late"]
    assert (row.deals, row.win_rate) == (1000, (FIELD["weak"][:1000] <= 0).mean())
    assert "1,000 shared deals" in comparison.display(details=True).notes[0]


def test_a_ceiling_is_shown_even_if_unchosen_and_unpaired():
    fair = Sample({name: FIELD[name] for name in ("base", "weak", "twin")})
    results = Results(fair, Sample({"perfect": FIELD["perfect"], "fair-optimum": [9]}, seed=7))
    rows = compare(results, "base", player="weak").table[["player", "role"]].values.tolist()
    assert rows[:2] == [["base", "baseline"], ["weak", "paired"]]
    assert rows[2:] == [["fair-optimum", "ceiling"], ["perfect", "ceiling"]]


@pytest.mark.parametrize("baseline", [None, "strict", "dead-king"])
def test_one_player_is_compared_across_rules(baseline):
    results = results_of({("a", "wrap"): FIELD["strong"], ("a", "strict"): FIELD["weak"]})
    comparison = compare(results, baseline)
    row = comparison.table.iloc[1]
    assert (comparison.across, row.rules, row.baseline) == ("rules", "wrap", "strict")
    assert row.win_ratio == (FIELD["strong"] <= 0).sum() / (FIELD["weak"] <= 0).sum()


def test_one_player_is_compared_across_draw_rules():
    results = results_of({"a": FIELD["strong"], ("a", "strict", "stuck"): FIELD["weak"]})
    assert compare(results, "stuck").table["win_verdict"][0] == "better"


def test_a_series_with_no_baseline_is_named():
    comparison = compare(results_of(FIELD | {("weak", "wrap"): FIELD["weak"]}), "base")
    assert "wrap" not in set(comparison.table["rules"])
    assert "Left out" in comparison.display(details=True).notes[0]


def test_one_series_has_nothing_to_be_compared_with():
    with pytest.raises(InputError, match="nothing to compare"):
        compare(results_of({"base": FIELD["base"]}))


@pytest.mark.slow
def test_a_random_player_on_another_stream_raises_few_false_alarms():
    """Each of 200 stretches of deals is an experiment in which nothing differs."""
    players, size, repeats = ["random", "random(stream=1)", "random(stream=2)"], 1000, 200
    games = run(deals=size * repeats, rules="wrap", players=players).games()
    scores = (games["strokes"] - games["stock_left"]).to_numpy().reshape(3, repeats, size)
    assert not any(np.array_equal(a, b) for a, b in combinations(scores, 2))
    tables = [
        compare(results_of(dict(zip(players, stretch, strict=True)))).table.query(
            "role == 'paired'"
        )
        for stretch in scores.swapaxes(0, 1)
    ]
    for measure in ("win", "strokes"):
        alarms = np.mean(
            [(table[f"{measure}_verdict"] != "not resolved").any() for table in tables]
        )
        assert alarms < 0.075
    for name, truth in (("win_difference", 0), ("win_ratio", 1), ("strokes_difference", 0)):
        covered = [(t[f"{name}_low"] <= truth) & (truth <= t[f"{name}_high"]) for t in tables]
        assert 0.925 < np.mean(covered) < 0.995


@pytest.mark.slow
def test_confirming_replays_only_the_leader_on_deals_never_used():
    players = ["random", "random(stream=1)", "random(stream=2)"]
    sweep = run(deals=2000, start=11, seed=3, rules="wrap", players=players)
    leader = compare(sweep).table.query("role == 'paired'")["player"].iloc[0]
    fresh = run(deals=3000, start=2011, seed=3, rules="wrap", players=["random", leader])
    confirmed = confirm(sweep, deals=3000)
    assert confirmed.table.equals(compare(fresh).table)
    assert "fresh deals, from number 2,011" in confirmed.display(details=True).notes[0]


@pytest.mark.parametrize(
    ("scores", "objective", "title"),
    [
        ({"a": [3, 4], "b": [5, 6]}, "win", "win rate: 0% under strict (no clear leader)"),
        (
            {"a": [0, 4], "b": [0, 6], "c": [1, 1]},
            "win",
            "50% under strict (no clear leader)",
        ),
        (
            {"a": [3, 5], "b": [4, 4]},
            "strokes",
            "4.0 strokes under strict (no clear leader)",
        ),
        ({"a": [3, 4] * 99, "b": [5, 6] * 99, "c": [6, 5] * 99}, "strokes", "a scored lowest"),
    ],
)
def test_a_report_names_no_leader_of_players_that_are_level(scores, objective, title):
    assert title in results_of(scores).display(objective=objective).title


def test_the_optimum_for_strokes_says_what_its_figures_are_not():
    results = run(deals=50, rules="strict", players=[Stub(), PlayedOddsStub("best")])
    for scoring in ("strokes", "traditional"):
        for shown in (
            results.display(scoring=scoring),
            compare(results, scoring=scoring).display(),
        ):
            assert ("saves stock" in " ".join(shown.notes)) == (scoring == "traditional")
    assert "best's games as played" in Rounds(results, 9, "strokes").scorecard()[1].notes[0]
