"""Tuning finds what is there to find, repeats exactly, and reports only fresh deals."""

import json
import shlex
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import golfsim
from golfsim import InputError, PlayerError, heuristic, tune
from golfsim.game.scoring import STROKES
from golfsim.studies.tuning.search import FIRST_DEAL, Generation, Search, Space

SOURCE = """\
import os
import golfsim

@golfsim.heuristic(limits={"follows": (-4, 4)})
def dig(play, height=-1.0, follows=0, ends=(0.0, 0.0), fussy=False):
    score = height * play.height + follows * play.fits(play.beneath(), on=play.rank)
    return score + ends[0] * (play.rank == 1) + ends[1] * (play.rank == 13) + fussy * play.column
"""
ASKED = {"player": "mine.py:dig", "rules": "wrap", "budget": "200k"}


@pytest.fixture(autouse=True)
def plugin(in_an_empty_folder):
    Path("mine.py").write_text(SOURCE)


def stop_after(generations, monkeypatch):
    advance = Search.advance

    def interrupted(search, measure):
        if len(search.generations) == generations:
            raise KeyboardInterrupt
        advance(search, measure)

    monkeypatch.setattr(Search, "advance", interrupted)


def test_the_reported_figures_are_those_of_a_run_on_deals_that_the_search_never_saw(cli):
    flags = ("--rules", "wrap", "--budget", "200k", "--seed", 5, "--format", "json")
    found = json.loads(cli("tune", "mine.py:dig", *flags).stdout)
    assert found["win_difference_low"] > 0.05
    assert found["parameters"]["height"] > 0
    assert type(found["parameters"]["follows"]) is int

    row = found["worth"][0]
    players = [found["player"], "mine.py:dig", f"{found['player']}(height=0.0)"]
    results = golfsim.run(players=players, rules="wrap", seed=5, deals=found["deals"])
    tuned, start, flat = results.series
    pair = results.paired(tuned, start)
    assert found["win_rate"] == results.win_rate(tuned).value
    assert found["win_difference_low"] == pytest.approx(pair.win_difference().low)
    assert found["strokes_difference_high"] == pytest.approx(pair.strokes_difference().high, 1e-3)
    wins = [
        (results.games(each.player, deals=range(1, row["deals"] + 1)).strokes == 0).mean()
        for each in (tuned, flat)
    ]
    assert (row["parameter"], row["loss_at_zero"]) == ("height", pytest.approx(wins[0] - wins[1]))


@pytest.mark.slow
def test_a_seed_gives_one_result_on_any_number_of_workers():
    one, three = (tune(**ASKED, workers=workers).to_dict() for workers in (1, 3))
    assert one == three
    assert tune(**ASKED, seed=1).parameters != one["parameters"]


def test_only_some_parameters_and_fewest_strokes():
    found = tune(**ASKED, only="follows", objective="strokes")
    assert found.parameters["height"] == -1.0
    assert found.worth["parameter"].tolist() == ["follows"]
    assert found.strokes_difference.high < 0 < found.worth["loss_at_zero_low"][0]
    assert "lower score" in repr(found) and "<table" in found._repr_html_()
    shown = found.plot()
    assert plt.gcf() is shown  # Or a notebook would print only its name.
    plt.close(shown)


def test_the_traditional_score_is_tuned_and_reported(cli):
    flags = ("mine.py:dig", "--rules", "wrap", "--budget", "20k", "--scoring", "traditional")
    assert "--objective strokes" in cli("tune", *flags, exit_code=2).stderr
    found = json.loads(cli("tune", *flags, "--objective", "strokes", "--format", "json").stdout)
    played = golfsim.run(players=found["player"], rules="wrap", deals=found["deals"])
    assert found["mean_traditional"] == played.mean_score(scoring="traditional").value
    assert found["traditional_difference_high"] < 0


@pytest.mark.slow
def test_ctrl_c_gives_the_best_so_far_and_the_folder_resumes(cli, monkeypatch):
    command = ("tune", "mine.py:dig", "--rules", "wrap", "--budget", "200k", "--out", "a")
    with monkeypatch.context() as patch:
        stop_after(20, patch)
        stopped = cli(*command, exit_code=130)
    assert "best player so far" in stopped.stdout and "resumes" in stopped.stderr
    assert len(json.loads(Path("a/search.json").read_text())["generations"]) == 20
    *lines, option = cli(*command).stdout.splitlines()
    assert max(map(len, lines)) <= 80
    whole = tune(**ASKED)
    assert json.loads(Path("a/result.json").read_text()) == json.loads(json.dumps(whole.to_dict()))
    assert shlex.split(option)[-1] == whole.spec
    assert Path("a/search.png").read_bytes().startswith(b"\x89PNG")


def test_a_folder_is_not_resumed_by_another_search_or_an_edited_player(monkeypatch):
    Path("mine.py").write_text(SOURCE.replace("fussy * play", "int(os.getenv('LEAN')) * play"))
    monkeypatch.setenv("LEAN", "0")
    small = ASKED | {"budget": 1000, "out": "a"}
    tune(**small)
    before = Path("a/search.json").read_bytes()
    with pytest.raises(InputError, match="different end rule and budget"):
        tune(**small | {"rules": "strict", "budget": 2000})
    monkeypatch.setenv("LEAN", "9")
    with pytest.raises(InputError, match="no longer plays"):
        tune(**small)
    assert Path("a/search.json").read_bytes() == before
    with pytest.raises(InputError, match="other than a search"):
        tune(**small | {"out": "."})


def test_the_search_finds_a_known_optimum_within_limits():
    player = heuristic(limits={"b": (0, 5), "c": (-1, 1)})(lambda play, a=1.0, b=0, c=0.0: 0)
    search = Search(Space(player), STROKES, np.arange(2), 10**6, seed=0)

    def measure(number, candidates, deals):
        misses = [(v["a"] - 3) ** 2 + (v["b"] - 2.2) ** 2 + (v["c"] - 4) ** 2 for v in candidates]
        return Generation(candidates, [[0, round(1e6 * miss)] for miss in misses])

    for _ in search.schedule:
        search.advance(measure)
    assert search.best() == {"a": pytest.approx(3, abs=0.02), "b": 2, "c": 1.0}
    assert search.games[-1] <= 10**6
    deals = search.schedule
    assert [each.start for each in deals] == [FIRST_DEAL, *(each.stop for each in deals[:-1])]


@given(
    st.floats(-1e6, 1e6), st.floats(1, 1e3), st.lists(st.floats(-50, 50), min_size=3, max_size=3)
)
def test_any_point_gives_values_that_the_player_accepts(low, width, point):
    limits = dict.fromkeys(("whole", "pair"), (low, low + width + 1))
    player = heuristic(limits=limits)(lambda play, whole=1, pair=(0.0, 2.5): 0)
    values = Space(player).values(np.array(point))
    assert type(values["whole"]) is int
    assert player(**values).parameters == values


@pytest.mark.parametrize(
    ("player", "options", "message"),
    [
        ("tallest", {}, "nothing to tune"),
        ("perfect", {}, "nothing to tune"),
        ("tallest+random", {}, "nothing to tune"),
        (heuristic(lambda play, fussy=True: 0), {}, "nothing to tune"),
        (heuristic(limits={"a": (3, 1)})(lambda play, a=2.0: 0), {}, "range of a is empty"),
        (heuristic(limits={"a": (1.2, 1.8)})(lambda play, a=1: 0), {}, "no whole number"),
        (heuristic(limits={"a": (2, 2)})(lambda play, a=2: 0), {}, "just one value"),
        (heuristic(lambda play, a=np.inf: 0), {}, "a is inf"),
        ("mine.py:dig+mine.py:dig(height=2.0)", {}, "different values of height"),
        ("caddie", {"game": "black-hole"}, "no stock"),
        ("mine.py:dig", {"only": "hieght"}, "Did you mean 'height'"),
        ("mine.py:dig", {"objective": "fun"}, "Choose from: win, strokes"),
        ("mine.py:dig", {"budget": 5}, "budget is from 1,000"),
        ("mine.py:dig", {"rules": "strict,wrap"}, "one end rule"),
    ],
)
def test_bad_input_is_refused(player, options, message):
    with pytest.raises(InputError, match=message):
        tune(player, **options)


def test_a_candidate_that_raises_is_named_with_the_remedy():
    def brittle(play, step=1):
        return play.rank // step

    with pytest.raises(PlayerError, match=r"(?s)brittle\(step=0\).*ZeroDivision.*narrow"):
        tune(heuristic(brittle), budget=2000)


def test_each_parameter_of_a_combination_goes_to_its_own_term():
    found = tune("best = careless(miss=0.4)+random", "wrap", only="miss", budget="20k")
    assert found.spec == f"careless(miss={found.parameters['miss']})+random"


def test_a_weight_named_stream_is_tuned_and_a_random_stream_is_not():
    weighted = golfsim.heuristic(lambda play, stream=1: stream * play.height + play.random() % 2)
    lucky = golfsim.heuristic(lambda play, stream=1, bias=1: play.random(stream) % 4 + bias)
    assert (list(Space(weighted).start), list(Space(lucky).start)) == (["stream"], ["bias"])


def test_a_search_resumes_where_its_arithmetic_differs_and_names_damage():
    asked = {"player": "careless(miss=0.5)", "rules": "wrap", "budget": 5000, "out": "a"}
    golfsim.tune(**asked)
    record = json.loads(Path("a/search.json").read_text())
    record["generations"][1][0][0]["miss"] = 0.123
    Path("a/search.json").write_text(
        json.dumps(record | {"generations": record["generations"][:2]})
    )
    assert golfsim.tune(**asked).finished
    for damage in ([[[], []]], [[[{"miss": "x"}], [[1]]]], [[[{"miss": 0.1}], [["x"]]]], [3]):
        Path("a/search.json").write_text(json.dumps(record | {"generations": damage}))
        with pytest.raises(golfsim.InputError, match="is damaged"):
            golfsim.tune(**asked)
