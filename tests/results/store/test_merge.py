import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import golfsim
from golfsim.common.errors import InputError
from golfsim.runner.api import run
from golfsim.runner.merging import merge
from tests.helpers import (
    PLUGIN,
    OddsStub,
    Stub,
    assert_same,
    chunk_files,
    flip_a_byte,
    snapshot,
    table,
)

parts = st.tuples(st.integers(1, 90), st.integers(1, 90), st.booleans())


@settings(max_examples=30)
@given(st.lists(parts, min_size=1, max_size=4))
def test_any_overlaps_count_each_deal_once(tmp_path_factory, jobs):
    root, asked, with_rows = tmp_path_factory.mktemp("merge"), set(), set()
    for index, (start, deals, games) in enumerate(jobs):
        run(start=start, deals=deals, rows=games, rules="wrap", out=root / str(index))
        asked |= {*range(start, start + deals)}
        with_rows |= {*range(start, start + deals * games)}
    out = root / "out"
    assert merge(sorted(root.iterdir()), out=out).finished
    assert golfsim.load(out).finished
    truth = run(deals=180, rules="wrap").games()
    counts = table(out, "distribution.parquet").groupby("strokes")["count"].sum()
    assert counts.to_dict() == truth[truth.deal.isin(asked)].strokes.value_counts().to_dict()
    if with_rows:
        assert table(out).strokes.tolist() == truth[truth.deal.isin(with_rows)].strokes.tolist()
        assert table(out).deal.tolist() == sorted(with_rows)


def test_a_chunk_of_many_row_groups_is_cut_in_the_right_places():
    for out, start, deals in (("a", 100_000, 50_000), ("b", 1, 300_000)):
        run(start=start, deals=deals, rules="wrap", out=out)
    merged = merge("a", "b", out="c")
    assert len(chunk_files("c")) == 3
    assert_same("b", "c")
    assert merged.games().strokes.tolist() == table("b").strokes.tolist()


def test_merging_again_or_into_a_source_changes_nothing():
    asked = {"rules": "wrap", "players": [Stub(speed=64), OddsStub("odds", 64)]}
    run(deals=300, out="a", **asked), run(start=200, deals=301, out="b", **asked)
    run(deals=500, out="whole", **asked)
    source = snapshot("b")
    for _ in range(2):
        merge(["a", "b", "b"], out="a")
        assert_same("a", "whole", ["games", "odds", "distribution.parquet"])
    assert snapshot("b") == source


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: flip_a_byte(path, keep_time=True)])
def test_a_damaged_chunk_is_named_and_played_again(damage, cli, caplog):
    for out, start, deals in (("a", 1, 500), ("b", 501, 500), ("whole", 1, 1000)):
        run(start=start, deals=deals, rules="strict,wrap", out=out)
    victim = chunk_files("b")[0]
    damage(victim)
    assert "win rate" in cli("merge", "a", "b", "--out", "c").stdout
    assert victim.name in caplog.text
    assert_same("c", "whole")


@pytest.mark.slow
def test_a_plug_in_is_run_only_when_allowed(caplog, as_a_new_user):
    Path("mine.py").write_text(PLUGIN + "open('ran', 'w').close()")
    for out, start, deals in (("a", 1, 60), ("b", 41, 60), ("whole", 1, 100)):
        run(start=start, deals=deals, rules="wrap", players="mine.py:mine", rows=False, out=out)
    Path("mine.py").unlink()
    Path("ran").unlink()
    as_a_new_user()
    assert not merge(["a", "b"], out="c").finished
    assert "--run-plugins" in caplog.text
    assert not Path("ran").exists()
    merge(["a", "b"], out="d", run_plugins=True)
    shutil.rmtree("a"), shutil.rmtree("b")
    run("c")
    for out in "cd":
        assert_same(out, "whole", ["distribution.parquet"])


def test_an_unfinished_run_stays_unfinished(cli):
    run(deals=50, rules="wrap", out="a")
    manifest = Path("a/manifest.json")
    manifest.write_text(manifest.read_text().replace("[1, 50]", "[1, 80]"))
    assert "unfinished" in cli("merge", "a", "--out", "b").stderr
    cli("run", "b")
    assert table("b").deal.tolist() == [*range(1, 81)]


class Fickle(Stub):
    def results(self, ranks):
        return super().results(ranks[:, 1:])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, "other deals"),
        ({"deck": "pysol"}, "other deals"),
        ({"players": Stub(version=2)}, "cannot be pooled"),
        ({"players": Fickle()}, "disagree"),
    ],
)
def test_runs_that_do_not_belong_together_are_refused(change, message):
    asked = {"deals": 50, "rules": "wrap", "players": Stub()}
    run(out="a", **asked), run(out="b", **asked | change)
    with pytest.raises(InputError, match=message):
        merge(["a", "b"], out="c")
    assert not Path("c").exists()


def test_a_missing_folder_is_named(cli):
    assert "nowhere does not exist" in cli("merge", "nowhere", "--out", "c", exit_code=2).stderr
