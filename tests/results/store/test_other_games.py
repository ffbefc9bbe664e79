"""Format 2: other games, and wins without scores. Never regenerate `tests/data/format-2`."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import golfsim
from golfsim.common.errors import InputError
from golfsim.game.deals.block import Outcomes, Wins
from golfsim.game.deals.decks import Deck
from golfsim.game.games import GAMES
from golfsim.game.scoring import Kind
from golfsim.results.store.folder import open_folder
from golfsim.runner.api import run
from golfsim.runner.merging import merge
from tests.helpers import DATA, Stub, assert_same, chunk_files, snapshot, table

FROZEN = DATA / "format-2"
MINE = 'covered_by = [[2, 3], [], []]\nface_down = true\nstock = 4\nrules = "no-wrap"\n'


class AnyGame(Stub):
    """Reaches the lowest and highest scores of whatever game it is given."""

    def engine(self, variant):
        self.game = variant.game
        return super().engine(variant)

    def results(self, ranks):
        cards, stock = self.game.layout.cards, self.game.stock
        scores = (ranks[:, 0].astype(int) * 14 + ranks[:, 1]) % (cards + stock + 1) - stock
        return Outcomes(*np.maximum([scores, -scores], 0).astype(np.int8))


class WinsStub(Stub):
    kind = Kind.WINS

    def results(self, ranks):
        return Wins(ranks[:, 0] < 5)


def manifest(folder):
    return json.loads(Path(folder, "manifest.json").read_text())


@pytest.mark.parametrize("game", ["double-golf", "black-hole", "6x6", "mine.toml"])
def test_another_game_resumes_merges_and_has_the_same_tables(game):
    Path("mine.toml").write_text(MINE)
    asked = {"game": game, "rules": "wrap", "players": AnyGame(speed=64)}
    whole = run(deals=500, out="whole", **asked).stored
    run(deals=200, out="a", **asked), run(deals=300, out="a", **asked)
    run(start=250, deals=251, out="b", **asked)
    merge("a", "b", out="c")
    assert_same("c", "whole")
    stored, games = open_folder("c"), table("c")
    assert (manifest("c")["format"], stored.game) == (2, golfsim.load_game(game))
    assert list(games) == ["deal", "rules", "draw", "player", "strokes", "stock_left"]
    cards, stock = whole.game.layout.cards, whole.game.stock
    scores = np.bincount(games.strokes - games.stock_left + stock, minlength=cards + stock + 1)
    assert stored.tally(stored.series[0]).tolist() == scores.tolist()


def test_one_game_to_a_folder():
    asked = {"deals": 20, "rules": "wrap", "players": AnyGame()}
    Path("mine.toml").write_text(MINE)
    run(out="golf", **asked), run(game="mine.toml", out="a", **asked)
    before = snapshot(".")
    for refused in (
        lambda: run(out="a", **asked),
        lambda: run(game="tripeaks", out="golf", **asked),
        lambda: merge("a", "golf", out="b"),
        lambda: run(game={"name": "mine", "columns": 2, "height": 2}, out="a", **asked),
    ):
        with pytest.raises(InputError, match="holds one game"):
            refused()
    assert snapshot(".") == before


def test_rows_of_another_game_are_never_taken_in():
    for game in ("tripeaks", "escalator"):
        run(game=game, deals=20, players=AnyGame(), out=game)
    [own], [other] = chunk_files("tripeaks"), chunk_files("escalator")
    assert own.name != other.name
    shutil.copy(other, own)
    for name in ("chunks.jsonl", "distribution.parquet"):
        Path("tripeaks", name).unlink()
    stored = open_folder("tripeaks")
    assert stored.completed(stored.series[0]) == []


@pytest.mark.parametrize("rows", [True, False])
def test_wins_are_kept_apart_from_scores(rows):
    asked = {"deals": 300, "rules": "wrap", "out": "a", "rows": rows}
    run(players=Stub(), **asked)
    truth = Deck().block(1, 300).ranks[:, 4] < 5
    run(players=WinsStub("wins", 64), **asked)
    Path("a/chunks.jsonl").unlink()
    stored = merge("a", out="b").stored
    assert manifest("a")["format"] == 2
    assert stored.tally(stored.series[1]).tolist() == [truth.sum(), 300 - truth.sum()]
    assert set(table("b", "distribution.parquet").player) == {"stub"}
    if rows:
        assert set(table("b").player) == {"stub"}
        assert list(table("b", "wins")) == ["deal", "rules", "draw", "player", "won"]
        assert table("b", "wins").won.tolist() == truth.tolist()


def test_a_deal_that_an_engine_refuses_stops_the_run_and_keeps_the_rest():
    def too_hard(block):
        if block.first <= 300 < block.first + block.count:
            raise InputError("Deal 300 needs too much memory.")

    player = WinsStub(speed=64, before=too_hard)
    with pytest.raises(InputError, match=r"stopped at 'stub'.*Deal 300.*kept in a"):
        run(deals=900, rules="wrap", players=player, out="a", workers=3)
    assert table("a", "wins").deal.tolist()[:256] == [*range(1, 257)]
    assert not golfsim.load("a").finished


def test_a_designers_game_runs_again_without_its_file(cli):
    Path("study").mkdir()
    Path("study/mine.toml").write_text(MINE)
    Path("study/a.toml").write_text('game = "mine.toml"\ndeals = 50\nplayer = "first"\nrows = true')
    said = cli("run", "study/a.toml").stderr
    folder = said.split()[-1]
    assert set(table(folder).rules) == {"no-wrap"}
    assert "already" in cli("run", "study/a.toml").stderr
    Path("study/mine.toml").write_text(MINE.replace("4", "5"))
    assert cli("run", "study/a.toml").stderr.split()[-1] != folder
    shutil.rmtree("study")
    cli("run", f"{folder}/experiment.toml", "--out", "again")
    assert_same(folder, "again")
    Path(folder, "experiment.toml").unlink()
    cli("run", folder, "--deals", 80)
    assert table(folder).deal.tolist() == [*range(1, 81)]


@pytest.mark.slow
def test_each_games_leader_is_confirmed_in_that_game():
    for game in ("tripeaks", "6x6"):
        run(game=game, deals=200, rules="wrap", players="first,tallest", out=game)
    confirmed = golfsim.confirm(["tripeaks", "6x6"], "first").table
    fresh = run(game="6x6", start=201, deals=200, rules="wrap", players="tallest").win_rate()
    rates = confirmed[confirmed.player == "tallest"].set_index("game").win_rate
    assert (set(rates.index), rates["6x6"]) == ({"tripeaks", "6x6"}, fresh.value)


def test_another_game_runs_to_a_precision():
    players = [AnyGame(speed=1e6), WinsStub("wins", 1e6)]
    results = run(game="thieves", precision="2%", players=players, baseline="stub")
    assert results.paired("wins", "stub").win_difference().half_width <= 0.02
    assert 1000 < results.deals(results.find("wins")) < 10_000


@pytest.mark.parametrize("name", ["tripeaks", "designed"])
def test_a_format_2_folder_opens_whole_and_can_be_topped_up(name, cli):
    folder = shutil.copytree(FROZEN / name, Path(name))
    stored, before = open_folder(folder), golfsim.load(folder)
    assert (stored.problems, stored.strays, before.finished) == ([], [], True)
    assert (stored.game == GAMES["tripeaks"]) == (name == "tripeaks")
    won, games = table(folder, "wins").won, table(folder)
    assert before.win_rate("winnable").value == won.sum() / 30
    assert before.games(player="tallest").strokes.tolist() == games.strokes.tolist()
    assert "already" in cli("run", folder).stderr
    cli("run", folder, "--deals", 40)
    after = golfsim.load(folder).games(player="tallest", deals=range(1, 31))
    pd.testing.assert_frame_equal(after, before.games(player="tallest"))


@pytest.mark.parametrize("name", ["pyramid", "level"])
def test_a_folder_of_release_2_opens_and_tops_up(name):
    folder = shutil.copytree(FROZEN / name, Path(name))
    stored = golfsim.load(folder)
    asked = {"game": stored.series[0].game, "rules": stored.series[0].rules, "players": "tallest"}
    fresh = run(deals=40, **asked).games()
    pd.testing.assert_frame_equal(stored.games(), fresh[:30])
    pd.testing.assert_frame_equal(run(deals=40, out=folder, **asked).games(), fresh)
