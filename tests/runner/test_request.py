"""Every function and command takes its game, rules and deals in the same forms."""

import inspect
import pydoc
from pathlib import Path

import click
import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import golfsim
from golfsim import InputError, Variant
from golfsim.cli.main import COMMANDS, Commands
from golfsim.game.deals.decks import Deck
from golfsim.game.games import GAMES, GOLF
from golfsim.runner.experiment import load_experiment
from golfsim.runner.request import Request
from tests.helpers import Stub

PEAKS = GAMES["tripeaks"]


@pytest.mark.parametrize(
    ("deals", "numbers"),
    [
        (3, [1, 2, 3]),
        ("3", [1, 2, 3]),
        ("3,", [3]),
        ([3], [3]),
        ("9, 3,7", [9, 3, 7]),
        ("4-6", [4, 5, 6]),
        ("4..5; 1k", [4, 5, 1000]),
        (range(4, 7), [4, 5, 6]),
        (range(4, 9, 2), [4, 6, 8]),
        (np.array([9, 3, 9]), [9, 3]),
        ("1,002", list(range(1, 1003))),
    ],
    ids=repr,
)
def test_deals_are_a_count_or_numbers_for_a_study_and_an_experiment_alike(deals, numbers):
    assert Request.of(deals).deals.numbers().tolist() == numbers
    results = golfsim.run(deals=deals, players=Stub(), rules="wrap")
    assert results.games()["deal"].tolist() == numbers


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"deals": "1,5M"}, "whole number"),
        ({"deals": "1,00,000"}, "1000 for 1,000"),
        ({"deals": "9-3"}, "backwards"),
        ({"deals": []}, "No deals"),
        ({"deals": "1-1e19"}, "limit"),
        ({"deals": "1-2M,3M"}, "at most 1,000,000"),
        ({"deals": "3,7", "start": 2}, "no start"),
        ({"deals": "ms5", "deck": "golfsim"}, "PySolFC"),
        ({"rules": Variant("wrap"), "game": "tripeaks"}, "of golf, not tripeaks"),
        ({"rules": Variant("wrap"), "draw": "stuck"}, "own draw rule"),
    ],
    ids=repr,
)
def test_a_bad_request_is_refused_alike(asked, message):
    for function in (golfsim.run, golfsim.deal_features, golfsim.grade):
        if asked.keys() <= inspect.signature(function).parameters.keys():
            with pytest.raises(InputError, match=message):
                function(**asked)


@given(st.lists(st.integers(1, 12), min_size=1, max_size=6, unique=True))
def test_picked_deals_have_the_cards_and_luck_of_their_numbers(numbers):
    block, whole = Request.of(numbers, seed="5").deals.block(), Deck(seed=5).block(1, 12)
    rows = np.subtract(numbers, 1)
    assert np.array_equal(block.ranks, whole.ranks[rows])
    assert np.array_equal(block.keys[: len(rows)], whole.keys[rows])


def test_consecutive_numbers_top_up_a_folder_and_scattered_ones_keep_to_their_own(cli):
    common = ("--rules", "wrap", "--out")
    cli("run", "--deals", 10, *common, "counted")
    cli("run", "counted", "--deals", "11-20")
    every = golfsim.load("counted").games().set_index("deal")
    assert every.index.tolist() == list(range(1, 21))
    cli("run", "--deals", "17,3", *common, "counted", exit_code=2)
    cli("run", "--deals", "17,3", *common, "picked")
    for again in (("--deals", "17,3", *common, "picked"), ("picked",)):
        assert "played already" in cli("run", *again).stderr
    assert golfsim.load("picked").games().set_index("deal").equals(every.loc[[17, 3]])


def test_a_players_table_takes_a_range_but_no_scattered_deals():
    def ordinals(deals, **asked):
        players = ["first", {"player": "tallest", "deals": deals}]
        experiment = load_experiment(None, {"players": players, "rules": "wrap", **asked})
        return [each.deals for each in experiment.assignments]

    assert ordinals("5-6", start=100)[1] == range(5, 7)
    with pytest.raises(InputError, match="for all the players"):
        ordinals("5,9")
    players = ["first", {"player": "tallest", "deals": 2}]
    experiment = load_experiment(None, {"players": players, "rules": "wrap", "deals": "11-20"})
    assert [each.deals for each in experiment.assignments] == [range(11, 21), range(11, 13)]


def test_pysolfcs_way_of_writing_a_number_chooses_its_deck():
    with pytest.warns(golfsim.InputNotice, match="PySolFC"):
        assert np.array_equal(golfsim.deal_ranks("#10"), golfsim.deal_ranks([10], deck="pysol"))


def test_a_variant_stands_for_its_game_and_both_rules():
    variant = Variant("strict", "stuck", PEAKS)
    assert Request.of(rules=variant).variant == variant
    assert Request.of(rules=variant, game="tripeaks", draw="Stuck").variant == variant
    assert golfsim.replay(3, "first", rules=variant).variant == variant
    both = [Variant("wrap", "stuck"), Variant("strict")]
    assert [
        each.variant for each in golfsim.run(deals=5, players=Stub(), rules=both).series
    ] == both
    solution = golfsim.solve(golfsim.deal(1), both[0])
    assert (solution.rules, solution.draw) == ("wrap", "stuck")


def test_a_variant_overrides_both_of_a_files_rules():
    Path("a.toml").write_text('rules = "strict"\ndraw = "stuck"\n')
    [only] = load_experiment("a.toml", {"rules": Variant("wrap")}).assignments
    assert only.variant == Variant("wrap", "any", GOLF)


@pytest.mark.parametrize(
    "name",
    ["run", "grade", "explain", "moves", "move_batches", "deal_ranks", "scorecard", "replay"],
)
def test_help_shows_a_requests_keywords_and_any_other_is_refused(name):
    function = getattr(golfsim, name)
    assert {"game", "deck", "seed", "deals_file"} <= inspect.signature(function).parameters.keys()
    assert "your own `deals_file`" in pydoc.render_doc(function)
    with pytest.raises(TypeError, match="Did you mean 'seed'"):
        function(sead=1)


def options_of(name):
    command = Commands().get_command(None, name)
    return [each for each in command.params if isinstance(each, click.Option)]


@pytest.mark.parametrize("name", COMMANDS)
def test_no_option_that_is_typed_twice_loses_a_value(cli, name):
    for option in options_of(name):
        if option.secondary_opts:
            typed = [option.opts[0], option.secondary_opts[0]]
        elif option.multiple or option.is_flag:
            continue
        else:
            typed = [option.opts[0], "1", f"{option.opts[-1]}=2"]
        message = " ".join(cli(name, *typed, exit_code=2).stderr.split())
        assert option.opts[0] in message
        assert "is given 2 times" in message
    assert not [*Path().iterdir()]


def test_repeated_rules_are_all_played_or_refused(cli):
    twice = ("--rules", "wrap", "--rules", "strict")
    cli("run", "--deals", 5, "--out", "both", *twice)
    assert [each.rules for each in golfsim.load("both").series] == ["wrap", "strict"]
    for command in (["grade"], ["explain", "first"], ["tune", "careless"]):
        assert "one end rule" in cli(*command, *twice, exit_code=2).stderr


def test_a_parameter_that_is_set_twice_is_refused():
    with pytest.raises(InputError, match="swept too"):
        golfsim.run(players={"player": "careless(miss=0.3)", "sweep": {"miss": [0.1, 0.2]}})


@pytest.fixture(scope="module")
def two_games():
    players = ["person(skill=0.1)", "person(skill=0.9)"]
    asked = {"deals": 300, "players": players, "rules": "strict,wrap", "draw": "any,stuck"}
    return golfsim.Results(*(golfsim.run(game=each, **asked).stored for each in (GOLF, PEAKS)))


def reads_results(function):
    parameters = inspect.signature(function).parameters if inspect.isfunction(function) else {}
    return "rules" in parameters and bool(parameters.keys() & {"results", "comparison"})


@pytest.mark.parametrize("name", [n for n in golfsim.__all__ if reads_results(getattr(golfsim, n))])
def test_whatever_reads_results_chooses_by_game_or_by_variant(name, two_games):
    function, variant = getattr(golfsim, name), Variant("wrap", "stuck", PEAKS)
    needed = {"feature": "kings", "path": "it.svg", "against": "person(skill=0.9)"}
    if name not in ("compare", "confirm", "plot_sweep"):
        needed["player"] = "person(skill=0.1)"
    given = {key: needed[key] for key in needed.keys() & inspect.signature(function).parameters}

    def answer(results, **choice):
        found = function(results, **given, **choice)
        if hasattr(found, "figure"):
            plt.close(found.figure)
            return [found.get_title("left"), *(text.get_text() for text in found.texts)]
        return found.read_bytes() if isinstance(found, Path) else str(found)

    expected = answer(two_games.only(each for each in two_games.series if each.variant == variant))
    assert answer(two_games, rules=variant) == expected
    assert answer(two_games, game="tripeaks", rules="wrap", draw="stuck") == expected


def test_variants_choose_just_themselves(two_games):
    wanted = [Variant("wrap", "stuck"), Variant("strict", "any", PEAKS)]
    assert {each.variant for each in two_games.select(rules=wanted).series} == {*wanted}
    with pytest.raises(InputError, match="no results for no-wrap rules, draw any here"):
        two_games.select(rules=Variant("no-wrap"))
