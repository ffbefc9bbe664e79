import shutil
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import golfsim
from golfsim.common.errors import InputError
from golfsim.game.deals.decks import Deck
from golfsim.game.deals.lists import numbered_lines
from golfsim.game.deals.plain_shuffles import pysol_deal
from golfsim.game.rules import Variant
from golfsim.players.loading import load_player
from golfsim.results.store.folder import open_folder
from golfsim.results.store.reloading import stored_deck, stored_player
from golfsim.runner import tasks
from golfsim.runner.api import run
from tests.helpers import PLUGIN, OddsStub, Stub, assert_same, chunk_files, snapshot, table


def test_stored_rows_are_the_games_that_plain_python_plays():
    run(deals=40, start=31, seed=5, rules="strict,wrap", players="random,tallest", out="a")
    games, deck = table("a"), Deck(seed=5)
    assert len(games) == 160
    for row in games.itertuples():
        player, variant = load_player(row.player), Variant(row.rules, row.draw)
        assert [*zip(*player.play_in_python(variant, deck.block(row.deal, 1)), strict=True)] == [
            (row.strokes, row.stock_left)
        ]
    keys = ["rules", "draw", "player", "strokes", "stock_left"]
    counts = table("a", "distribution.parquet").set_index(keys)["count"]
    assert counts.to_dict() == games.groupby(keys).size().to_dict()


def test_workers_chunk_size_and_storage_change_nothing():
    asked = {"deals": 3000, "rules": "strict,wrap"}
    run(players=Stub(speed=1e7), workers=1, out="a", **asked)
    run(players=Stub(speed=100), workers=3, out="b", **asked)
    run(players=Stub(), rows=False, out="c", **asked)
    assert_same("a", "b")
    assert_same("a", "c", ["distribution.parquet"])
    assert not Path("c/games").exists()
    in_memory = run(players=Stub(), **asked)
    pd.testing.assert_frame_equal(in_memory.games(), golfsim.load("b").games())
    assert sorted(path.name for path in Path().iterdir()) == ["a", "b", "c"]


def test_a_top_up_plays_only_what_is_missing():
    old, new = Stub("old", 100), Stub("newer", 100)
    run(deals=300, rules="strict", players=Stub("old", 100), out="a")
    before = snapshot("a/games")
    run(deals=700, rules="strict", players=[old, new], out="a")
    assert (sorted(old.played), sorted(new.played)) == ([*range(301, 701)], [*range(1, 701)])
    assert before.items() <= snapshot("a/games").items()
    run(deals=700, rules="strict", players=[old, new], out="b")
    assert_same("a", "b")


def test_a_finished_run_plays_only_a_sample_and_changes_nothing():
    run(deals=500, players=Stub(speed=100), out="a")
    before, again = snapshot("a"), Stub(speed=100)
    assert run(deals=500, players=again, out="a").finished
    assert not again.played
    assert again.checked == [1, 385, 257] * 4
    assert snapshot("a") == before


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(1, 90), st.integers(1, 90), st.booleans()), min_size=1))
def test_any_history_of_requests_counts_each_deal_once(tmp_path_factory, history):
    out, asked, with_rows = tmp_path_factory.mktemp("run"), set(), set()
    for start, deals, games in history[:4]:
        run(start=start, deals=deals, rows=games, rules="wrap", players=Stub(speed=16), out=out)
        asked |= {*range(start, start + deals)}
        with_rows |= {*range(start, start + deals * games)}
    truth = run(deals=180, rules="wrap", players=Stub()).games()
    counts = table(out, "distribution.parquet").groupby("strokes")["count"].sum()
    assert counts.to_dict() == truth[truth.deal.isin(asked)].strokes.value_counts().to_dict()
    assert (table(out).deal.tolist() if with_rows else []) == sorted(with_rows)
    assert golfsim.load(out).finished


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, "other deals"),
        ({"deck": "pysol"}, "other deals"),
        ({"players": Stub(version=2), "rules": "strict"}, "cannot be pooled"),
    ],
)
def test_a_different_run_is_never_mixed_in(change, message):
    asked = {"deals": 10, "players": Stub(), "rules": "wrap", "out": "a"}
    run(**asked)
    before = snapshot("a")
    with pytest.raises(InputError, match=message):
        run(**asked | change)
    assert snapshot("a") == before


@pytest.mark.slow
def test_with_no_out_the_folder_is_named_from_the_content(cli):
    Path("mine.py").write_text(PLUGIN)
    flags = ("run", "--rules", "wrap", "--player", "mine.py:mine", "--deals")
    result = cli(*flags, 100)
    (folder,) = Path("results").iterdir()
    assert "mine: vector path" in result.stderr
    assert str(folder) in result.stderr
    assert "win rate" in result.stdout
    assert "already" in cli(*flags, "1e2", "--workers", 1).stderr
    cli(*flags, 200)
    Path("mine.py").write_text(PLUGIN.replace("- play.column", "+ play.column"))
    cli(*flags, 100)
    assert len([*Path("results").iterdir()]) == 3
    assert "cannot be pooled" in cli(*flags, 100, "--out", folder, exit_code=2).stderr


@pytest.mark.slow
def test_a_folder_runs_again_from_anywhere_with_its_own_plug_ins_and_deals():
    @golfsim.heuristic
    def from_a_cell(play, sign=1):
        return sign * play.rank

    Path("mine.py").write_text(PLUGIN)
    listed = bytes(card for number in range(1, 31) for card in pysol_deal(number))
    Path("deals.csv").write_text(numbered_lines(range(1, 31), listed).replace(" ", ","))
    players = ["mine.py:mine(weight=3)", from_a_cell(sign=-1), "first"]
    run(deals_file="deals.csv", seed=3, rules="wrap", players=players, out="a")
    run(deck="pysol", deals=30, rules="wrap", players=players, out="pysol")
    Path("mine.py").unlink()
    Path("deals.csv").unlink()
    Path("a").rename("moved")
    run("moved/experiment.toml", out="b")
    assert_same("moved", "b")
    assert_same("moved", "pysol", ["distribution.parquet"])
    stored = open_folder("moved")
    assert stored_deck(stored) == Deck("file", 3, listed)
    assert stored_player(stored, stored.series[0], False).name == "mine(weight=3)"
    assert all(bytes(Path.cwd()) not in data for data, _ in snapshot("moved").values())
    with pytest.raises(InputError, match="no deal 31"):
        run("moved", players="mine(weight=3)", deals=31)


def test_a_graded_list_keeps_its_deals_own_numbers(cli):
    Path("easy.csv").write_text("deal,deck,seed\n70,golfsim,5\n3,golfsim,5\n41,golfsim,5\n")
    asked = {"rules": "wrap", "players": "random"}
    truth = run(deals=70, seed=5, **asked).games().set_index("deal").strokes[[70, 3, 41]]
    run(deals_file="easy.csv", deals=2, out="a", **asked)
    run(deals_file="easy.csv", start=2, out="b", **asked)
    Path("easy.csv").unlink()
    Path("b/chunks.jsonl").unlink()
    merged = golfsim.merge("a", "b", out="c")
    assert "already" in cli("run", "c").stderr
    assert [*zip(table("c").deal, table("c").strokes, strict=True)] == [*truth.items()]
    assert merged.stored.table(merged.find(), [range(2, 4)])["deal"].tolist() == [3, 41]


def test_a_folder_with_no_experiment_file_is_finished_from_its_manifest(cli):
    Path("mine.py").write_text(PLUGIN)
    run(deals=50, rules="wrap", players=["mine.py:mine(weight=3)", "first"], out="a")
    before = table("a")
    for path in (Path("mine.py"), Path("a/experiment.toml"), chunk_files("a")[0]):
        path.unlink()
    cli("run", "a")
    pd.testing.assert_frame_equal(table("a"), before)


def test_a_sweep_of_tuples_runs_again_and_its_notices_fit_a_terminal(cli):
    source = PLUGIN.replace("weight=2", "weight=(2, 1)").replace("weight *", "weight[0] *")
    Path("mine.py").write_text(source)
    sweep = {"weight": np.arange(16).reshape(8, 2) - 6}
    run(deals=50, rules="wrap", players={"player": "mine.py:mine", "sweep": sweep}, out="a")
    assert "mine(weight=(-6, -5))" in set(table("a").player)
    said = cli("run", "a", "--deals", 60).stderr
    assert "and 3 more" in said
    assert max(map(len, said.splitlines())) < 80
    assert len(table("a")) == 8 * 60


def test_loading_results_runs_none_of_their_code():
    Path("mine.py").write_text(PLUGIN + "open('ran', 'w').close()")
    run(deals=10, rules="wrap", players="mine.py:mine", out="a")
    Path("ran").unlink()
    assert len(golfsim.load("a").games()) == 10
    assert not Path("ran").exists()


@pytest.mark.parametrize("games", [True, False])
def test_a_folder_without_rows_or_records_opens_whole_and_can_be_topped_up(games, caplog):
    asked = {"rules": "wrap", "players": [Stub(speed=64), OddsStub("odds", 16)]}
    whole = run(deals=300, out="a", **asked)
    shutil.copytree("a", "b", ignore=shutil.ignore_patterns("games", "chunks.jsonl"))
    Path("b/notes.md").write_text("Mine.")
    stored = open_folder("b")
    assert [stored.completed(each) for each in stored.series] == [[range(1, 301)]] * 2
    assert stored.with_games(stored.series[0]) == []
    assert (stored.tally(stored.series[0]) == whole.stored.tally(stored.series[0])).all()
    run(deals=400, out="a", **asked)
    run(deals=400, rows=games, out="b", **asked)
    assert_same("a", "b", ["distribution.parquet", "odds"] + ["games"] * games)
    assert Path("b/notes.md").read_text() == "Mine."
    assert not caplog.text


def test_odds_keep_a_row_for_each_deal_and_end_in_one_file():
    for deals in (9, 21):
        results = run(deals=deals, rules="wrap", players=OddsStub(speed=1), rows=False, out="a")
    expected = (Deck().block(1, 21).ranks[:, 4] / 13).tolist()
    assert table("a", "odds").win_probability.tolist() == expected
    assert results.odds["deal"].tolist() == [*range(1, 22)]
    assert len(chunk_files("a", "odds")) == 1
    assert table("a", "distribution.parquet").empty


def test_workers_are_held_to_the_memory_available(monkeypatch, caplog):
    busy, most = set(), []

    def note(block):
        busy.add(threading.get_ident())
        time.sleep(0.01)
        most.append(len(busy))
        busy.remove(threading.get_ident())

    player = OddsStub(speed=0.5, before=note)
    player.memory_in = lambda variant: 4 * 10**9
    monkeypatch.setattr(tasks, "available_memory", lambda: 9 * 10**9)
    run(deals=20, rules="wrap", players=player, workers=6)
    assert max(most) == 2
    assert "Using 2 of 6 workers" in caplog.text


def test_a_players_name_stays_text():
    name = "../=[red]$x$/é"
    run(deals=10, rules="wrap", players=load_player("first").named(name), out="a")
    assert set(table("a").player) == {name}
    assert [path.name for path in Path().iterdir()] == ["a"]
    assert all(path.name.isascii() and "$" not in path.name for path in Path("a").rglob("*"))


def test_rows_that_were_not_kept_are_refused_clearly():
    stored = run(deals=10, rules="wrap", players=Stub(), rows=False).stored
    with pytest.raises(InputError, match="--no-rows"):
        next(stored.rows(stored.series[0], [range(1, 5)]))
