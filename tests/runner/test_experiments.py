from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golfsim.common.errors import InputError
from golfsim.runner.experiment import PLAYER_KEYS, RUN_KEYS, load_experiment
from golfsim.runner.request import checked
from tests.helpers import PLUGIN, Stub

FILE = """\
# A café's study.
deals = "2k"
seed = 7
rules = ["strict", "relaxed"]
out = "../found"

[[players]]
player = "tallest"

[[players]]
player = "plug-ins/mine.py:mine"
sweep = { weight = [1, 2] }
deals = 100
rules = "wrap"
draw = "stuck"
rows = false
"""
WANTED = [
    ("tallest", "strict", "any", 2000, True),
    ("tallest", "wrap", "any", 2000, True),
    ("mine(weight=1)", "wrap", "stuck", 100, False),
    ("mine", "wrap", "stuck", 100, False),
]


@pytest.fixture
def file():
    Path("study/plug-ins").mkdir(parents=True)
    Path("study/plug-ins/mine.py").write_text(PLUGIN)
    Path("study/a.toml").write_text(FILE, encoding="utf-8")
    return Path("study/a.toml")


def asked(file, **flags):
    return [
        (each.player.name, each.variant.rules, each.variant.draw, len(each.deals), each.rows)
        for each in load_experiment(file, flags).assignments
    ]


def test_a_file_gives_each_player_its_own_deals_and_its_paths_are_relative_to_it(file):
    experiment = load_experiment(file, {})
    assert asked(file) == WANTED
    assert (experiment.deck.seed, experiment.out.resolve()) == (7, Path("found").resolve())


def test_flags_override_everything_in_the_file(file):
    overridden = asked(file, deals="1e1", rules="no-wrap", draw="any", rows=True)
    assert {each[1:] for each in overridden} == {("no-wrap", "any", 10, True)}
    assert asked(file, players="plug-ins/mine.py:mine") == WANTED[2:]
    assert asked(file, players="first", rules="wrap") == [("first", "wrap", "any", 2000, True)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_means_the_same(file, encoding):
    file.write_bytes(FILE.replace("\n", "\r\n").encode(encoding))
    assert asked(file) == WANTED


def test_windows_paths_work_in_single_quotes(file):
    text = FILE.replace('"plug-ins/mine.py:mine"', "'plug-ins\\mine.py:mine'")
    file.write_text(text, encoding="utf-8")
    assert asked(file) == WANTED


def test_the_defaults_suit_the_slowest_player():
    rules = ("dead-ends", "strict", "no-wrap", "wrap")
    assert asked(None) == [("tallest", each, "any", 10**6, True) for each in rules]
    assert {each[3] for each in asked(None, players=["tallest", Stub(speed=5)])} == {100}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dealz = 5", "Unknown key 'dealz'. Did you mean 'deals'?"),
        ('[[players]]\nplayer = "first"\nswep = 1', "Did you mean 'sweep'?"),
        ('[[players]]\nplayer = "first"\nseed = 1', "above [[players]]"),
        ("[[players]]\ndeals = 1", "names its player"),
        ('rows = "no"', "rows: It must be true or false"),
        ('games = "tripeaks"', "Did you mean 'game'?"),
        ('game = ["tripeaks", "golf"]', "one game"),
        ('game = "tripeeks"', "Did you mean 'tripeaks'?"),
        ('[[players]]\nplayer = "first"\ngame = "golf"', "above [[players]]"),
        ("columns = 6\nheight = 6", "--game a.toml"),
        ("seed = 1.5", "seed: It must be a whole number"),
        ("deals = true", "deals: The number of deals must be"),
        ("rules = [1]", "rules: It must be text"),
        ("players = []", "players: The list is empty"),
        ('rules = "strikt"', "Did you mean 'strict'?"),
        ('players = ["talest"]', "Did you mean 'tallest'?"),
        ('players = [{ player = "careless", sweep = { mis = [0.1] } }]', "Did you mean 'miss'?"),
        ('players = [{ player = "careless", sweep = [0.1] }]', "a table of lists"),
        ("deals = 10M", "not valid TOML"),
        ("rows = False", "lower case"),
        ("rules = “wrap”", "straight quotes"),
        ('out = "C:\\Users\\me"', "paths with /"),
        ('out = "runs\\new"', "paths with /"),
        ("# Nothing yet.", "sets nothing"),
        ("a = " + "[" * 5000, "a.toml"),
        ("#" * 2_000_001, "too large"),
        (f'players = [{{ player = "careless", sweep = {{ miss = {[0] * 501} }} }}]', "2,004 comb"),
    ],
    ids=lambda text: ascii(text[:24]),
)
def test_a_mistake_in_a_file_is_named(cli, text, message):
    Path("a.toml").write_text(text, encoding="utf-8")
    assert message in cli("run", "a.toml", exit_code=2).stderr
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--deals 0", "at least 1"),
        ("--deals ten", "10M"),
        ("--deals 1e13", "1,000,000,000,000"),
        ("--start 1e19", "There is no deal"),
        ("--seed -1", "whole number"),
        ("--workers 0", "workers"),
        ("--workers 1M", "1,024"),
        ("--deck pysl", "Did you mean 'pysol'?"),
        ("--draw stick", "Did you mean 'stuck'?"),
        ("--deals-file a.txt", "Cannot read"),
        ("--player gone.py:x", "gone.py"),
        ("--player x=first,x=tallest", "Two different players"),
        ("--precision 5", "0.1%"),
        ("--precision nan", "0.1%"),
        ("--baseline tallest", "--precision"),
        ("--precision 1% --baseline tallest", "another player"),
        ("--precision 1% --baseline frist --player first,tallest", "Did you mean 'first'?"),
        ("--precision 1% --baseline first --player first,tallest --no-rows", "per-game rows"),
        ("--games tripeaks", "--game"),
        ("--game 6x6 --player expert", "golfsim train --game 6x6"),
        ("--out ~no-such-user-here/x", "home folder"),
        ("--deck pysol --start 50000000000000000001 --deals 1", "`solve`, `odds` and `replay`"),
        ("gone.toml", "Cannot read"),
        (".", "no manifest.json"),
    ],
)
def test_a_bad_flag_is_named_and_nothing_is_made(cli, flags, message):
    assert message in cli("run", *flags.split(), exit_code=2).stderr
    assert not [*Path().iterdir()]


keys = st.sampled_from([*RUN_KEYS, *PLAYER_KEYS])
toml_values = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.dates(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
)


@given(toml_values)
def test_any_value_for_any_key_is_taken_or_refused_by_name(value):
    for key in RUN_KEYS:
        try:
            assert checked({key: value}, RUN_KEYS).keys() == {key}
        except InputError as error:
            assert str(error).startswith(key)


def test_a_named_game_has_its_own_end_rule_and_takes_any_other():
    for flags, rules in (
        ({"game": "thieves"}, ["no-wrap"]),
        ({"game": "thieves", "rules": "strict"}, ["strict"]),
        ({"game": "6x6"}, ["dead-ends", "strict", "no-wrap", "wrap"]),
    ):
        assert [each[1] for each in asked(None, players=Stub(), **flags)] == rules


def test_a_file_of_an_earlier_release_says_games_for_rows(file):
    file.write_text(FILE.replace("rows = false", "games = false"), encoding="utf-8")
    assert asked(file) == WANTED


def test_player_may_be_spelt_as_its_flag_is():
    Path("one.toml").write_text('player = "first, shortest"\nrules = "wrap"')
    for file, flags in (("one.toml", {}), (None, {"player": "first, shortest", "rules": "wrap"})):
        requests = load_experiment(file, {"players": None} | flags).assignments
        assert [each.player.name for each in requests] == ["first", "shortest"]
    with pytest.raises(InputError, match="given twice"):
        load_experiment(None, {"player": "first", "players": "tallest"})


@pytest.mark.parametrize("slip", ["10M", "tallest", "mine.py", "mine.py:dig"])
def test_a_value_without_its_flag_is_not_taken_for_an_experiment_file(slip):
    Path("mine.py").write_text(PLUGIN)
    with pytest.raises(InputError, match="--player, a count with --deals"):
        load_experiment(slip, {})
