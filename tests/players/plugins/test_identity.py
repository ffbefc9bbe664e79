"""An edit always changes a plug-in's identity, and nothing else does."""

import importlib
import pickle
import re
import sys
import threading

import pytest

import golfsim
from golfsim import PlayerError, Variant, deal, heuristic, load_player
from golfsim.compiler.dependencies import Dependencies

# Each defines `bonus(rank)`, which depends on the number 3.
HELPERS = {
    "keyword": "W = 3\ndef bonus(rank, *, w=W): return rank % w",
    "cached": "import functools\n@functools.cache\ndef bonus(rank): return rank % 3",
    "partial": "import functools\ndef f(w, rank): return rank % w\nbonus = functools.partial(f, 3)",
    "closure": "bonus = (lambda w: lambda rank: rank % w)(3)",
    "functions": "def f(rank): return rank % 3\nALL = [f]\ndef bonus(rank): return ALL[0](rank)",
    "class": "class W:\n  size = 3\ndef bonus(rank): return rank % W.size",
    "dataclass": (
        "import dataclasses\n@dataclasses.dataclass\nclass W:\n  w: int = 1\n"
        "  def of(self, rank): return self.w * rank % 3\nbonus = W().of"
    ),
    "enum": "import enum\nclass W(enum.IntEnum):\n  A = 3\ndef bonus(rank): return rank % W.A",
    "namesakes": (
        "def make(w):\n  def f(rank): return rank % w\n  return f\n"
        "a, b = make(3), make(5)\ndef bonus(rank): return a(rank) - b(rank)"
    ),
}
PLAYER = "\nimport golfsim\n@golfsim.heuristic\ndef mine(play): return {}(play.rank)\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield tmp_path
    for name in ("aid", "kit", "kit.aid", "kit.mine"):
        sys.modules.pop(name, None)


def summary(player):
    return player.identity, player.moves(deal(1), Variant("wrap"))


def kept_copy(player, folder):
    text, files = player.spec()
    (folder / "kept").mkdir(exist_ok=True)
    for name, source in files.items():
        (folder / "kept" / name).write_text(source)
    return load_player(text, folder / "kept")


@pytest.mark.parametrize("helper", HELPERS)
@pytest.mark.parametrize("place", ["file", "sibling", "package"])
def test_identity_follows_every_kind_of_helper(folder, helper, place):
    (folder / "kit").mkdir()

    def load(source):
        files = {
            "file": {"mine.py": source + PLAYER.format("bonus")},
            "sibling": {"aid.py": source, "mine.py": "import aid" + PLAYER.format("aid.bonus")},
            "package": {
                "kit/aid.py": source,
                "kit/mine.py": "from kit import aid" + PLAYER.format("aid.bonus"),
            },
        }
        for name, text in files[place].items():
            (folder / name).write_text(text)
        return load_player("kit.mine:mine" if place == "package" else "mine.py:mine")

    player = load(HELPERS[helper])
    original = summary(player)
    assert summary(load("# A remark.\n" + HELPERS[helper])) == original
    assert load(HELPERS[helper].replace("3", "4")).identity != original[0]
    for file in folder.rglob("*.py"):
        file.unlink()
    assert summary(kept_copy(player, folder)) == original
    assert summary(pickle.loads(pickle.dumps(player))) == original


def test_a_sibling_that_was_imported_before_is_read_afresh_and_kept(folder):
    (folder / "aid.py").write_text("def bonus(rank): return rank")
    (folder / "mine.py").write_text("from aid import bonus" + PLAYER.format("bonus"))
    imported, before = importlib.import_module("aid"), load_player("mine.py:mine")
    (folder / "aid.py").write_text("def bonus(rank): return -rank")
    assert load_player("mine.py:mine").identity != before.identity
    assert set(before.spec()[1]) == {"mine.py", "aid.py"}
    assert sys.modules["aid"] is imported


def test_old_code_does_not_take_the_identity_of_its_edited_file(folder):
    (folder / "aid.py").write_text("def score(play): return play.rank * 71")
    old = importlib.import_module("aid").score
    (folder / "aid.py").write_text("def score(play): return play.rank * -71")
    stale = heuristic(old).identity
    assert heuristic(importlib.reload(sys.modules["aid"]).score).identity != stale


def test_an_installed_plug_in_is_still_the_users_own(folder, monkeypatch):
    installed = folder / "site-packages"
    installed.mkdir()
    monkeypatch.syspath_prepend(installed)
    identities = set()
    for body in ("rank", "-rank", "1 // 0"):
        sys.modules.pop("aid", None)
        (installed / "aid.py").write_text(f"def f(rank): return {body}" + PLAYER.format("f"))
        identities.add((player := load_player("aid:mine")).identity)
    assert len(identities) == 3
    with pytest.raises(PlayerError, match=r"aid\.py, line"):
        summary(player)


def test_two_closures_of_one_function_are_kept_apart(folder):
    def weighted(weight):
        def score(play):
            return play.rank * weight % 3

        return heuristic(score)

    player = weighted(1).then(weighted(2))
    assert summary(kept_copy(player, folder)) == summary(player)


def test_a_player_that_keeps_state_is_refused():
    seen = {}
    with pytest.raises(PlayerError, match="changes a variable outside itself"):
        heuristic(lambda play: seen.setdefault(play.rank, play.height)).engine(Variant())


def test_a_player_that_cannot_be_saved_says_why():
    lock = threading.Lock()
    with pytest.raises(PlayerError, match=r"cannot be saved.*lock"):
        heuristic(lambda play: lock.locked()).spec()


def test_code_with_countless_paths_is_read_in_a_moment_and_whole():
    def fingerprint(last):
        helpers = [f"def f{n}(x): return f{n + 1}(x) + g{n + 1}(x)" for n in range(30)]
        helpers += [f"def g{n}(x): return f{n + 1}(x) - g{n + 1}(x)" for n in range(30)]
        names = {"__name__": "__main__"}
        exec("\n".join([*helpers, f"f30 = g30 = lambda x: {last}"]), names)
        return Dependencies(names["f0"]).fingerprint

    assert fingerprint(1) == fingerprint(1) != fingerprint(2)


HELD = {
    "game": ('golfsim.load_game("6x6")', "HELD.stock + len(HELD.pack)", '"6x5"'),
    "variant": (
        'golfsim.Variant("wrap")',
        "HELD.fits(1, on=play.rank) + HELD.accepts[1]",
        '"strict"',
    ),
    "layout": ('golfsim.load_game("tripeaks").layout', "len(HELD.beneath[0])", '"golf"'),
    "in a list": ('[golfsim.Variant(game="thieves")]', "HELD[0].game.dealt", '"golf"'),
    "board": ('golfsim.deal("7")', "HELD.columns[0][0].rank + HELD.game.stock_start", '"8"'),
    "player": ('golfsim.load_player("tallest")', "len(HELD.name)", '"first"'),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", HELD)
def test_what_golfsims_own_objects_work_out_is_no_part_of_an_identity(folder, kind, uncompiled):
    value, use, other = HELD[kind]

    def load(value):
        source = f"import golfsim\nHELD = {value}\nbonus = lambda play: play.height + {use}"
        (folder / "mine.py").write_text(source + PLAYER.replace(".rank", "").format("bonus"))
        return load_player("mine.py:mine")

    player = load(value)
    before = player.identity
    golfsim.run(players=player, deals=3, rules="wrap", out="a")
    assert player.identity == before == load(value).identity
    assert golfsim.run(players=player, deals=5, rules="wrap", out="a").summary().deals[0] == 5
    assert load(re.sub(r'"[\w-]+"', other, value)).identity != before


@pytest.mark.parametrize("spec", ["careless(miss=0.1)+tallest", "master", "aid.py:mine"])
def test_a_kept_copy_of_a_player_that_holds_another_is_the_same_player(folder, spec):
    (folder / "aid.py").write_text(PLAYER.format("abs"))
    held = load_player(spec)
    player = heuristic(lambda play: play.rank % len(held.name))
    assert summary(kept_copy(player, folder)) == summary(player)
    if held.built_in:  # A later release can run it too.
        assert "golfsim.players" not in "".join(player.spec()[1].values())


def test_a_held_player_counts_by_its_code_and_values(folder):
    def identity(source, values=""):
        (folder / "aid.py").write_text(PLAYER.replace("(play)", "(play, w=1)").format(source))
        held = load_player(f"other = aid.py:mine{values}")
        return heuristic(lambda play: len(held.name)).identity

    assert identity("abs") == identity("abs ") not in (identity("int"), identity("abs", "(w=2)"))


@pytest.mark.parametrize(
    "source",
    [
        "def mine(play): return longest_run(play.fair_view)",
        "mine = lambda play: longest_run(play.fair_view) + WRAP.fits(1, on=2)",
    ],
)
def test_an_identity_does_not_depend_on_where_golfsims_modules_lie(folder, source, monkeypatch):
    names = "from golfsim import Variant, heuristic, longest_run\nWRAP = Variant('wrap')\n"
    (folder / "mine.py").write_text(f"{names}{source}\nplayer = heuristic(mine)")
    player = load_player("mine.py:player")
    before = player.identity
    for moved in (golfsim.longest_run, Variant):
        place = f"golfsim.home_of_{moved.__name__}"
        monkeypatch.setitem(sys.modules, place, sys.modules[moved.__module__])
        monkeypatch.setattr(moved, "__module__", place)
        assert player.identity == before
