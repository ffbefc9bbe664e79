from collections import Counter
from itertools import combinations, islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from golfsim.game.deals import numbers as ranges
from golfsim.game.deals.block import Outcomes
from golfsim.game.deals.decks import Deck
from golfsim.game.games import GAMES
from golfsim.game.rules import Variant
from golfsim.results.store.chunks import Checksum, Chunk, best_cover
from golfsim.results.store.manifest import format_record, parse_record
from golfsim.results.store.rows import ROW_GROUP, RowsWriter, decode_rows, holds
from golfsim.results.store.series import Series
from golfsim.results.store.store import Store
from golfsim.runner.tasks import Job, Tally, plan

spans = st.builds(lambda a, n: range(a, a + n), st.integers(1, 60), st.integers(1, 25))
span_lists = st.lists(spans, max_size=7)
SERIES = Series(Variant("strict"), "someone", "someone@1")


def numbers(parts):
    return [deal for part in parts for deal in part]


@given(span_lists, span_lists)
def test_ranges_behave_as_sets(a, b):
    first, second = set(numbers(a)), set(numbers(b))
    assert numbers(ranges.union(a + b)) == sorted(first | second)
    assert numbers(ranges.difference(a, b)) == sorted(first - second)
    assert numbers(ranges.intersection(a, b)) == sorted(first & second)


@given(span_lists)
def test_no_choice_of_disjoint_chunks_covers_more_than_the_best_cover(parts):
    chosen = numbers(chunk.deals for chunk in best_cover(Chunk(part, ()) for part in parts))
    choices = (numbers(c) for size in range(len(parts) + 1) for c in combinations(parts, size))
    assert chosen == sorted(set(chosen))
    assert len(chosen) == max(len(each) for each in choices if len(each) == len(set(each)))


@given(st.sampled_from(list(GAMES.values())), st.data())
def test_counting_matches_a_counter(game, data):
    series = Series(Variant(game=game), "someone", "someone@1")
    scores = data.draw(st.lists(st.integers(-game.stock, game.layout.cards)))
    pairs = [(max(score, 0), max(-score, 0)) for score in scores]
    outcomes = Outcomes(*np.array(pairs, np.int8).reshape(-1, 2).T.copy())
    tally = Tally(series)
    assert tally.add(outcomes)
    assert tally.counts() == series.count_rows([outcomes._asdict()])
    store = Store("golfsim", 0, game=game)
    store.add(series, Chunk(range(1, len(pairs) + 2), tally.counts()))
    assert {(strokes, left): n for strokes, left, n in store.outcomes(series)} == Counter(pairs)


@pytest.mark.parametrize("outcome", [(1, 1), (36, 0), (0, 17), (-1, 0), (0, -128), (127, 127)])
def test_an_impossible_outcome_is_never_counted(outcome):
    tally = Tally(SERIES)
    assert not tally.add(Outcomes(*np.array(outcome, np.int8).reshape(2, 1)))
    assert not any(tally.counts())


@given(st.lists(st.tuples(st.sampled_from([1, 3, 10, 1e7]), span_lists), max_size=5))
def test_a_plan_plays_each_deal_once_in_aligned_chunks_in_deal_order(wanted):
    needs = {
        Job(SERIES, index, speed, True): ranges.union(parts)
        for index, (speed, parts) in enumerate(wanted)
    }
    tasks = list(plan(Deck(), needs))
    assert [task.deals.start for task in tasks] == sorted(task.deals.start for task in tasks)
    for job, parts in needs.items():
        own, size = [task.deals for task in tasks if job in task.jobs], job.chunk_size(Deck())
        assert numbers(own) == numbers(parts)
        assert all((deals[0] - 1) // size == (deals[-1] - 1) // size for deals in own)


def test_fast_players_share_their_deals_and_a_vast_plan_is_lazy():
    needs = {Job(SERIES, index, 2e7, True): [range(1, 10**12)] for index in range(4)}
    assert [len(task.jobs) for task in islice(plan(Deck(), needs), 3)] == [4, 4, 4]


def test_rows_survive_parquet_across_row_groups():
    values = np.random.default_rng(0).integers(0, 36, 2 * ROW_GROUP + 5).astype(np.int8)
    writer = RowsWriter("golfsim", 0, SERIES, 10**17)
    for part in np.array_split(values, 7):
        writer.add({"strokes": part})
    data, deals = writer.finish(), range(10**17, 10**17 + len(values))
    assert np.array_equal(np.concatenate([part["strokes"] for part in decode_rows(data)]), values)
    assert holds(data, "golfsim", 0, SERIES, deals)
    assert not holds(data, "golfsim", 1, SERIES, deals)
    assert not holds(data, "golfsim", 0, SERIES, range(1, len(values) + 1))


def test_a_record_with_any_byte_changed_is_rejected():
    chunk = Chunk(range(5, 12), (3, 4), Checksum(10, 20, 30))
    line = format_record("key", chunk)
    assert parse_record(line) == ("key", chunk)
    for index in range(len(line) - 1):
        assert parse_record(line[:index] + bytes([line[index] ^ 1]) + line[index + 1 :]) is None
        assert parse_record(line[:index]) is None
