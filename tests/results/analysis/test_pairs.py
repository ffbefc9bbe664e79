import shutil
from collections import Counter

import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import golfsim
from golfsim.common.errors import InputError
from golfsim.game.deals.numbers import intersection
from golfsim.game.rules import Variant
from golfsim.results.analysis.paired import paired_with_one, shared_games
from golfsim.results.analysis.results import Results
from golfsim.results.store.series import Series
from tests.results.analysis.samples import Sample, named, results_of, scores_around

scores = st.lists(st.integers(-16, 35), min_size=8, max_size=60)
chunks = st.integers(1, 20)
A, B = scores_around(6, 3000, 1), scores_around(8, 3000, 2)


@given(scores, scores, st.integers(1, 5), chunks, chunks)
def test_paired_counts_equal_a_count_by_deal_number(a, b, start, chunk_a, chunk_b):
    runs = Sample({"a": a}, chunk=chunk_a), Sample({"b": b}, start=start, chunk=chunk_b)
    wanted = [range(1, 7), range(8, 50)]
    shared = intersection(shared_games(runs[0], named("a"), runs[1], named("b")), wanted)
    [pair] = paired_with_one([(runs[0], named("a"))], (runs[1], named("b")), shared)
    of_a, of_b = dict(enumerate(a, 1)), dict(enumerate(b, start))
    games = [(of_a[n], of_b[n]) for part in wanted for n in part if n in of_a and n in of_b]

    cells = {(i - 16, j - 16): pair.table[i, j] for i, j in np.argwhere(pair.table)}
    assert cells == Counter(games) and pair.deals == len(games)
    assert pair.both == sum(x <= 0 and y <= 0 for x, y in games)
    assert pair.only_a == sum(x <= 0 < y for x, y in games) == pair.swapped().only_b
    for scoring, least in (("strokes", 0), ("traditional", -16)):
        expected = Counter(max(x, least) - max(y, least) for x, y in games)
        assert +Counter(dict(zip(*pair.differences(scoring), strict=True))) == expected


def test_many_rivals_at_once_equal_one_at_a_time():
    field = {f"p{n}": scores_around(6, 3000 - n // 10, n) for n in range(11)}
    runs = [Sample({name: own}, chunk=90 + n) for n, (name, own) in enumerate(field.items())]
    results = Results(Sample({"b": B}), *runs)
    results.pairing.prepare((each, named("b")) for each in results.series[1:])
    for name, own in field.items():
        expected = np.histogram2d(own, B[: len(own)], np.arange(-16, 37))[0]
        assert np.array_equal(results.paired(name, "b").table, expected)


def test_long_chunks_are_counted_whole():
    a, b = np.random.default_rng(0).integers(-16, 36, (2, 150_001), np.int8)
    expected = np.histogram2d(a, b, np.arange(-16, 37))[0]
    assert np.array_equal(
        results_of({"a": a, "b": b}, chunk=10**6).paired("a", "b").table, expected
    )


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"seed": 1}, "share no deals.*--seed"),
        ({"start": 5000}, "share no deals.*--start"),
        ({"rows": False}, "kept no games.*--no-rows"),
    ],
)
def test_runs_that_cannot_be_paired_say_why(other, message):
    with pytest.raises(InputError, match=message):
        Results(Sample({"a": A}), Sample({"b": B}, **other)).paired("a", "b")


def test_an_unfinished_run_that_cannot_be_paired_says_so():
    with pytest.raises(InputError, match="unfinished"):
        results_of({"a": A, "b": []}, asked=3000).paired("a", "b")


def test_a_series_is_paired_from_the_copy_that_has_rows():
    results = Results(Sample({"a": A}, rows=False), Sample({"a": A[:500], "b": B[:500]}))
    assert results.deals(results.find("a")) == 3000
    assert results.paired("b", "a").deals == 500


def saved_in(folder, deals=3000):
    results = results_of({"a": A[:deals], "b": B[:deals]}, folder=folder)
    pair = results.paired("a", "b")
    assert results.save_pairs() == [folder / "pairs.parquet"]
    return pair


def test_saved_pairs_stand_in_for_rows_either_way_round(tmp_path):
    pair = saved_in(tmp_path)
    again = results_of({"a": A, "b": B}, folder=tmp_path, rows=False).paired("b", "a")
    assert np.array_equal(again.table, pair.table.T) and again.ranges == pair.ranges
    assert [path.name for path in tmp_path.iterdir()] == ["pairs.parquet"]


def test_saved_pairs_spare_the_reading_of_rows(tmp_path):
    pair, run = saved_in(tmp_path), Sample({"a": A, "b": B}, folder=tmp_path)
    run.rows = None
    assert np.array_equal(Results(run).paired("a", "b").table, pair.table)


def test_rows_beat_saved_pairs_after_a_top_up(tmp_path):
    saved_in(tmp_path, deals=1000)
    assert saved_in(tmp_path).deals == 3000
    assert pq.read_table(tmp_path / "pairs.parquet")["last_deals"].to_pylist() == [[3000]]


def test_saving_adds_to_what_is_there(tmp_path):
    saved_in(tmp_path)
    three = {"a": A, "b": B, "c": A}
    results = results_of(three, folder=tmp_path)
    results.paired("c", "b")
    results.save_pairs()
    bare = results_of(three, folder=tmp_path, rows=False)
    assert bare.paired("a", "b").deals == bare.paired("c", "b").deals == 3000


@pytest.mark.parametrize(
    "changed", [{Series(Variant("strict"), "a", "a@2"): A, "b": B}, {"a": A[:10], "b": B}]
)
def test_saved_pairs_of_other_games_are_not_used(tmp_path, changed):
    saved_in(tmp_path)
    with pytest.raises(InputError, match="kept no games"):
        results_of(changed, folder=tmp_path, rows=False).paired("a", "b")


def test_a_damaged_foreign_or_newer_file_is_named(tmp_path):
    saved_in(tmp_path)
    path, table = tmp_path / "pairs.parquet", pq.read_table(tmp_path / "pairs.parquet")
    with pytest.raises(InputError, match="another deck or seed"):
        results_of({"a": A, "b": B}, folder=tmp_path, seed=1).paired("a", "b")
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match=r"pairs\.parquet.*delete it"):
        saved_in(tmp_path)
    pq.write_table(table.replace_schema_metadata({"golfsim.pairs_format": "3"}), path)
    with pytest.raises(InputError, match="newer format"):
        saved_in(tmp_path)


def test_results_in_memory_cannot_save():
    with pytest.raises(InputError, match="in memory"):
        saved_in(None)


def test_pairs_of_format_1_still_open():
    results = golfsim.run(deals=500, rules="wrap", players="first,tallest", out="old")
    before = results.paired("tallest", "first").table
    [path] = results.save_pairs()
    table = pq.read_table(path)
    assert table.schema.metadata[b"golfsim.pairs_format"] == b"2"
    table = table.drop_columns(["table_a", "table_b"])
    pq.write_table(table.replace_schema_metadata({"golfsim.pairs_format": "1"}), path)
    shutil.rmtree("old/games")
    assert (golfsim.load("old").paired("tallest", "first").table == before).all()
