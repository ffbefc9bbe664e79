import pickle
import subprocess
import sys

import cloudpickle
import pytest

from golfsim import InputError, Variant, deal, heuristic, load_player
from golfsim.game.deals.decks import Deck

PLUGIN = """
import golfsim
from shared_weights import BONUS

def lift(rank):
    return BONUS * rank

@golfsim.heuristic(limits={"weight": (0, 9)})
def mine(play, weight=2):
    return weight * play.height + lift(play.rank)

def plain(play):
    return 0
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(PLUGIN)
    (tmp_path / "shared_weights.py").write_text("BONUS = 1\n")
    yield tmp_path
    for name in ("mine", "shared_weights"):
        sys.modules.pop(name, None)


def game(player):
    return player.moves(deal(1), Variant("wrap"), key=3)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Follow_On", "follow-on"),
        ("careless(miss=0.05)", "careless"),
        ("careless( miss = 1e-1 ) + random(stream=2)", "careless(miss=0.1)+random(stream=2)"),
        ("old guard = tallest", "old guard"),
        ("mine.py:mine(weight=3)+tallest", "mine(weight=3)+tallest"),
        ("mine:mine", "mine"),
    ],
)
def test_names(folder, text, name):
    assert load_player(text).name == name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("talest", "Did you mean 'tallest'.*Choose from: random, first"),
        ("", "Unknown player"),
        ("careless(mis=0.1)", "Did you mean 'miss'"),
        ("careless(miss=2)", "from 0 to 1"),
        ("careless(miss='a')", "must be a number"),
        ("careless(0.1)", "name=number"),
        ("careless(miss=open)", "must be a number, not 'open'"),
        ("careless(miss=open())", "name=number"),
        ("random(stream=0.5)", "whole number"),
        ("tallest(x=1)", "takes no parameters"),
        ("tallest+perfect", "Only heuristics combine"),
        ("mine.py", "mine.py:name"),
        ("absent.py:mine", "Cannot read the plug-in absent.py"),
        ("absent.module:mine", "No module named 'absent'"),
        ("mine.py:mien", "Did you mean 'mine'"),
        ("mine.py:plain", r"mine.py, line 12\) is a plain function"),
        ("mine.py:mine(weight=10)", "from 0 to 9"),
    ],
)
def test_a_bad_player_says_how_to_mend_it(folder, text, message):
    with pytest.raises(InputError, match=message):
        load_player(text)


@pytest.mark.parametrize(
    "line",
    ["def broken(:", "1 / 0", "raise SystemExit", "golfsim.heuristic(lambda play, weight: 0)"],
)
def test_a_broken_file_is_reported_with_its_line(folder, line):
    (folder / "mine.py").write_text(f"import golfsim\n{line}\n")
    with pytest.raises(InputError, match=r"mine\.py, line 2"):
        load_player("mine.py:mine")


def test_a_path_may_hold_spaces_plus_signs_and_brackets(folder):
    place = folder / "c++ (é) a=b"
    place.mkdir()
    (place / "mine.py").write_text(PLUGIN.replace("from shared_weights import BONUS", "BONUS = 1"))
    assert load_player(f"{place}/mine.py:mine(weight=3)").name == "mine(weight=3)"


def test_identity_follows_what_can_change_the_play_and_nothing_else(folder):
    def identity(source=PLUGIN, text="mine.py:mine"):
        (folder / "mine.py").write_bytes(source.encode())
        return load_player(text).identity

    original = identity()
    assert identity(PLUGIN.replace("\n", "  # A remark.\r\n")) == original
    assert identity(PLUGIN.replace("return 0", "return 1")) == original
    changed = [
        identity(PLUGIN.replace("play.height +", "play.height -")),
        identity(PLUGIN.replace("BONUS * rank", "BONUS * -rank")),
        identity(PLUGIN.replace("weight=2", "weight=4")),
        identity(text="mine.py:mine(weight=3)"),
    ]
    (folder / "shared_weights.py").write_text("BONUS = 2\n")
    assert len({original, identity(), *changed}) == 6


@pytest.mark.slow
def test_a_changed_global_makes_a_new_player():
    weights = [1]
    player = heuristic(lambda play: weights[0] * play.height)
    block = Deck().block(1, 50)
    before = player.identity, player.engine(Variant()).play(block).strokes.tolist()
    weights[0] = -1
    assert player.identity != before[0]
    assert player.engine(Variant()).play(block).strokes.tolist() != before[1]


TABLE = {1: 5, 13: 4}


def from_a_cell(play, weight=2):
    return weight * play.height + TABLE.get(play.rank, 0)


@pytest.mark.parametrize(
    "make",
    [
        lambda: load_player("careless(miss=0.2)+tallest"),
        lambda: load_player("new name = mine.py:mine(weight=1)+random"),
        lambda: heuristic(from_a_cell)(weight=1).then(load_player("random")),
        lambda: heuristic(lambda play: play.rank % 3),
    ],
)
def test_a_recipe_loads_the_same_player_somewhere_else(folder, make):
    player, elsewhere = make(), folder / "elsewhere"
    text, files = player.spec()
    elsewhere.mkdir()
    for name, source in files.items():
        (elsewhere / name).write_text(source)
    again = load_player(text, elsewhere)
    assert (again.name, again.identity, game(again)) == (player.name, player.identity, game(player))


@pytest.mark.slow
def test_a_pickled_player_works_without_its_files(folder):
    players = [load_player(text) for text in ("mine.py:mine(weight=1)+random", "mine:mine")]
    program = (
        "import pickle, sys, golfsim; players = pickle.load(sys.stdin.buffer);"
        "game = golfsim.deal(1), golfsim.Variant('wrap'), 3;"
        "pickle.dump([(p.identity, p.moves(*game)) for p in players], sys.stdout.buffer)"
    )
    sent = cloudpickle.dumps(players)
    for file in folder.glob("*.py"):
        file.unlink()
    received = pickle.loads(subprocess.check_output([sys.executable, "-c", program], input=sent))
    assert received == [(player.identity, game(player)) for player in players]
