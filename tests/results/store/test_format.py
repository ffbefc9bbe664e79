"""The stored format. `tests/data/format-1` was written by release 1.0.0: never regenerate it."""

import hashlib
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

import golfsim
from golfsim.results.store.folder import open_folder
from golfsim.runner.api import run
from tests.helpers import DATA, ROOT, Stub, assert_same, chunk_files, table

FROZEN = DATA / "format-1"


@pytest.fixture
def frozen():
    return shutil.copytree(FROZEN, Path("frozen"))


def test_a_format_1_folder_opens_with_all_its_results(frozen):
    stored, results = open_folder(frozen), golfsim.load(frozen)
    assert (stored.deck, stored.seed, stored.problems, results.finished) == ("pysol", 0, [], True)
    games = table(frozen)
    for rules, player in (("strict", "tallest"), ("wrap", "tallest"), ("wrap", "mine(weight=3)")):
        rows = games[(games.rules == rules) & (games.player == player)]
        assert results.games(player=player, rules=rules).strokes.tolist() == rows.strokes.tolist()
        assert results.win_rate(player, rules).value == (rows.strokes == 0).sum() / 100
    counted = results.find("first")
    assert (stored.tally(counted).sum(), stored.with_games(counted)) == (100, [])
    assert results.odds.win_probability.tolist() == table(frozen, "odds").win_probability.tolist()


def test_a_format_1_folder_can_be_topped_up_and_merged(frozen):
    asked = {"deck": "pysol", "deals": 150, "rules": "strict,wrap", "players": "tallest"}
    topped_up = run(out=frozen, **asked)
    pd.testing.assert_frame_equal(topped_up.games(player="tallest"), run(**asked).games())
    golfsim.merge(frozen, out="merged")
    assert_same(frozen, "merged", ["games", "odds", "distribution.parquet"])


def test_todays_files_have_the_columns_and_keys_of_format_1():
    run(deals=10, rules="wrap", out="a")
    for pattern in ("distribution.parquet", "games/*"):
        old, new = (pq.read_schema(next(each.glob(pattern))) for each in (FROZEN, Path("a")))
        assert set(old) <= set(new)
    old, new = (json.loads((each / "manifest.json").read_text()) for each in (FROZEN, Path("a")))
    assert old.keys() <= new.keys()
    assert old["series"][0].keys() <= new["series"][0].keys()
    named = json.dumps(["golfsim", 0, "wrap", "any", "tallest", new["series"][0]["identity"]])
    key = hashlib.sha256(named.encode()).hexdigest()[:16]
    assert [path.name for path in chunk_files("a")] == [f"{key}-0000000000000000001-10.parquet"]


def test_what_sync_tools_leave_is_named_and_the_manuals_reads_pass_it_by(caplog):
    run(deals=300, rules="wrap", players=Stub(speed=64), out="results/small")
    first = chunk_files("results/small")[0]
    copies = (" (Sam's conflicted copy 2024-01-02)", " 2", " (1)", ".sync-conflict-1-2", "-PC-7")
    strays = [shutil.copy(first, first.with_stem(first.stem + each)) for each in copies]
    for name in (".DS_Store", f"._{first.name}"):
        strays.append(first.with_name(name))
        strays[-1].write_bytes(b"\0\5\26\7")
    assert len(golfsim.load("results/small").games()) == 300
    assert all(stray.name in " ".join(caplog.text.split()) for stray in strays)
    manual, names = (ROOT / "docs/formats.md").read_text("utf-8"), {}
    _one_line, careful = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    exec(careful, names)
    files, query = names["files"], re.search(r"```sql\n(.*?)```", manual, re.DOTALL)[1]
    assert len(names["games"]) == len(pl.read_parquet(files)) == len(duckdb.sql(query)) == 300


def test_pandas_polars_and_duckdb_read_the_same_tables():
    run(deals=300, rules="strict,wrap", players=[Stub("007", 64), Stub("é=1", 64)], out="a")
    for name, pattern in (("games", "a/games/*.parquet"), ("distribution.parquet", "a/*.parquet")):
        frame = table("a", name)
        rows = [*frame.itertuples(index=False, name=None)]
        assert pl.read_parquet(f"a/{name}").rows() == rows
        assert duckdb.sql(f"FROM '{pattern}'").fetchall() == rows
        assert set(frame.player) == {"007", "é=1"}
        assert {dtype.kind for dtype in frame.select_dtypes("number").dtypes} == {"i"}
        assert (frame.strokes**2).max() == 144


def test_reading_and_summing_up_a_folder_needs_neither_numba_nor_pandas(frozen):
    program = """
import sys
from golfsim.results.store.folder import open_folder
from golfsim.results.store.manifest import format_distribution
stored = open_folder("frozen")
assert list(stored.rows(stored.series[0], [range(1, 9)])) and format_distribution(stored)
assert not {"numba", "pandas"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)
