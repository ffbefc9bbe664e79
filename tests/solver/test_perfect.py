import csv
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.exhaustive import exhaustive_scores
from golfsim.common.errors import InputError
from golfsim.common.threads import Interrupted, interruptible
from golfsim.game.cards import Card
from golfsim.game.deals.block import Block
from golfsim.game.deals.decks import Deck, deal
from golfsim.game.position import Position
from golfsim.game.rules import DRAW, END_RULES, VARIANTS, Variant
from golfsim.players.built_in.perfect import perfect, winnable
from golfsim.players.loading import load_player
from golfsim.solver.golf_sweeps import COLUMNS, golf_scores
from golfsim.solver.solve import solve
from tests.helpers import DATA
from tests.strategies import positions, variants

PYSOL = Deck("pysol")
SAMPLE = Deck(seed=11).block(1, 400)
SORTED_RANKS = np.repeat(np.arange(1, 14, dtype=np.int8), 4)
each_variant = pytest.mark.parametrize("variant", VARIANTS, ids=str)


def solved(position, variant):
    return solve(position, variant.rules, variant.draw)


def scores(deals, variant):
    return golf_scores(deals, variant).tolist()


@cache
def sample_scores(variant):
    return np.array(scores(SAMPLE.ranks, variant))


def unpruned(position, variant):
    """The best traditional score, by trying every move of the plain game."""

    @cache
    def best(here):
        results = [best(here.after(move, variant)) for move in here.legal_moves(variant)]
        return min(results, default=here.outcome.traditional)

    return best(position)


def ending(position, moves, variant):
    for move in moves:
        position = position.after(move, variant)
    assert not position.legal_moves(variant)
    return position.outcome


@st.composite
def odd_deals(draw):
    """Shuffles, and the near-sorted decks that no shuffle gives: huge runs, or none at all."""
    generator = np.random.default_rng(draw(st.integers(0, 2**32)))
    ranks = np.arange(13).repeat(4) if draw(st.booleans()) else np.arange(52) % 13
    blur = draw(st.sampled_from([0, 2, 6, 1000]))
    ranks = ranks[np.argsort(np.arange(52) + generator.normal(0, blur, 52))]
    ranks = (ranks * draw(st.sampled_from([1, 2, 12])) + draw(st.integers(0, 12))) % 13 + 1
    if draw(st.booleans()):
        ranks[:35] = ranks[:35].reshape(5, 7).T.ravel()
    return ranks.astype(np.int8)


@each_variant
def test_both_solvers_match_an_independent_program(variant):
    with (DATA / "perfect.csv").open() as file:
        rows = [
            row for row in csv.DictReader(file) if Variant(row["rules"], row["draw"]) == variant
        ]
    numbers = [int(row["deal"]) for row in rows]
    expected = [(int(row["strokes"]), int(row["stock_left"])) for row in rows]
    assert len(expected) > 60
    block = Block.from_ranks(np.concatenate([PYSOL.block(number, 1).ranks for number in numbers]))
    assert list(zip(*perfect.engine(variant).play(block), strict=True)) == expected
    searched = [solved(PYSOL.position(number), variant).outcome for number in numbers[:20]]
    assert searched == expected[:20]


@pytest.mark.slow
@given(positions(max_height=3, max_stock=8), variants)
def test_the_search_matches_trying_every_move(position, variant):
    assert solved(position, variant).outcome.traditional == unpruned(position, variant)


@pytest.mark.slow
@given(positions(), variants)
def test_a_line_replays_to_its_claimed_score(position, variant):
    solution = solved(position, variant)
    assert ending(position, solution.moves, variant) == solution.outcome


@pytest.mark.slow
@given(odd_deals(), variants)
def test_sweep_search_and_unpruned_search_agree(ranks, variant):
    position = Block.from_ranks(ranks[None]).position(0)
    solution = solved(position, variant)
    assert ending(position, solution.moves, variant) == solution.outcome
    assert [solution.outcome.traditional] == scores(ranks[None], variant)
    assert [solution.outcome.traditional] == exhaustive_scores(ranks[None], variant)
    assert (golf_scores(ranks[None], variant, wins_only=True)[0] <= 0) == solution.outcome.won


@pytest.mark.parametrize("rules", END_RULES)
@pytest.mark.parametrize(
    "width", [4, *(pytest.param(x, marks=pytest.mark.slow) for x in (1, 64, 10**6))]
)
def test_the_beam_never_changes_an_answer(rules, width, monkeypatch):
    variant = Variant(rules)
    expected = sample_scores(variant)[:100]
    monkeypatch.setattr(
        "golfsim.solver.golf_sweeps._best_widths", lambda _, wins: (1, width) if wins else (width,)
    )
    assert golf_scores(SAMPLE.ranks[:100], variant).tolist() == expected.tolist()
    won = golf_scores(SAMPLE.ranks[:100], variant, wins_only=True) <= 0
    assert won.tolist() == (expected <= 0).tolist()


@each_variant
def test_winnable_has_the_verdicts_of_perfect(variant):
    won = winnable.engine(variant).play(SAMPLE).won
    assert won.tolist() == (sample_scores(variant) <= 0).tolist()


@each_variant
def test_a_game_can_start_with_nothing_turned(variant):
    opening = SAMPLE.position(3)
    position = replace(opening, foundation=Card(0), stock=(opening.foundation, *opening.stock))
    solution = solved(position, variant)
    assert solution.moves[0] == DRAW
    assert ending(position, solution.moves, variant) == solved(opening, variant).outcome


@each_variant
def test_a_deal_won_with_no_draw_keeps_the_whole_stock(variant):
    run = [*[3, 4, 5, 6, 7, 8, 9, 10, 11, 10, 9, 8, 7, 6, 5, 4] * 2, 3, 2, 3]
    stock = np.repeat(np.arange(14), np.bincount(SORTED_RANKS) - np.bincount([*run, 2], None, 14))
    ranks = np.array([[*run[::-1], 2, *stock]], np.int8)
    assert scores(ranks, variant) == [-16]
    assert solved(Block.from_ranks(ranks).position(0), variant).outcome == (0, 16)


def test_under_any_a_looser_end_rule_never_scores_worse():
    by_rule = np.array([sample_scores(Variant(rules)) for rules in END_RULES])
    assert (np.diff(by_rule, axis=0) <= 0).all()
    assert (np.diff(by_rule.sum(axis=1)) < 0).all()


def test_under_stuck_a_looser_end_rule_can_score_worse():
    looser, tighter = Variant("no-wrap", "stuck"), Variant("strict", "stuck")
    assert (sample_scores(looser) > sample_scores(tighter)).any()


@pytest.mark.parametrize("rules", END_RULES)
def test_any_never_scores_worse_than_stuck(rules):
    assert (sample_scores(Variant(rules, "any")) <= sample_scores(Variant(rules, "stuck"))).all()


@pytest.mark.slow
@given(positions(max_height=4))
def test_more_freedom_never_hurts_in_mid_game(position):
    free, stuck = (
        [solve(position, rules, draw).outcome.traditional for rules in END_RULES]
        for draw in ("any", "stuck")
    )
    assert free == sorted(free, reverse=True)
    assert all(np.less_equal(free, stuck))


@pytest.mark.parametrize("variant", [Variant("wrap"), Variant("strict", "stuck")], ids=str)
@pytest.mark.parametrize("name", [pytest.param("random", marks=pytest.mark.slow), "tallest"])
def test_no_player_beats_perfect(name, variant):
    strokes, stock_left = load_player(name).engine(variant).play(SAMPLE)
    assert (strokes - stock_left >= sample_scores(variant)).all()


@pytest.mark.slow
@given(positions(), variants, st.randoms(use_true_random=True))
def test_no_move_improves_on_perfect_play(position, variant, chooser):
    best = solved(position, variant).outcome.traditional
    while moves := position.legal_moves(variant):
        position = position.after(chooser.choice(moves), variant)
        earlier, best = best, solved(position, variant).outcome.traditional
        assert best >= earlier


@given(positions(), variants, st.permutations(range(COLUMNS)))
def test_column_order_does_not_matter_to_the_search(position, variant, order):
    shuffled = replace(position, columns=tuple(position.columns[column] for column in order))
    assert solved(shuffled, variant).outcome == solved(position, variant).outcome


@given(variants, st.permutations(range(COLUMNS)))
def test_column_order_does_not_matter_to_the_sweep(variant, order):
    deals = SAMPLE.ranks[:20].copy()
    deals[:, :35] = deals[:, :35].reshape(-1, COLUMNS, 5)[:, order].reshape(-1, 35)
    assert scores(deals, variant) == sample_scores(variant)[:20].tolist()


@given(variants, st.lists(st.integers(0, SAMPLE.count - 1), max_size=20))
def test_an_answer_does_not_depend_on_what_was_solved_before(variant, indexes):
    assert scores(SAMPLE.ranks[indexes], variant) == sample_scores(variant)[indexes].tolist()


def test_threads_share_an_engine():
    variant = Variant("wrap")
    with ThreadPoolExecutor(3) as pool:
        for strokes, stock_left in pool.map(perfect.engine(variant).play, [SAMPLE] * 3):
            assert (strokes - stock_left == sample_scores(variant)).all()


def test_a_block_can_be_interrupted():
    stop = threading.Event()
    stop.set()
    with interruptible(stop), pytest.raises(Interrupted):
        perfect.engine(Variant()).play(SAMPLE)


def test_the_player_is_clairvoyant_and_plays_its_line():
    player, variant = pickle.loads(pickle.dumps(load_player("perfect"))), Variant("no-wrap")
    assert player.clairvoyant
    assert player.identity == "perfect@1"
    position = SAMPLE.position(0)
    outcome = ending(position, player.moves(position, variant), variant)
    assert outcome.traditional == sample_scores(variant)[0]


def test_finished_games_need_no_play():
    assert solve(Position.from_ranks([[]] * 7, 5, [1, 2]))[:3] == (0, 2, ())
    assert solve(Position.from_ranks([[9]] + [[]] * 6, 5, []))[:3] == (1, 0, ())
    assert solve(Position.from_ranks([[9]] + [[]] * 6, 5, [1, 2]))[:3] == (1, 0, (DRAW, DRAW))


def test_a_solution_gives_the_standard_names_of_its_rules():
    solution = solve(deal(1), "Putt-Putt", "STUCK")
    assert (solution.rules, solution.draw) == ("wrap", "stuck")


def test_a_hidden_stock_is_refused():
    with pytest.raises(InputError, match="needs the order of the stock"):
        solve(replace(deal(1), stock_order_known=False))


@pytest.mark.parametrize("deals", [2_000, pytest.param(40_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("rules", "published", "margin"),
    [("no-wrap", 0.45109, 0.00032), ("strict", 0.26, 0.005), ("wrap", 0.93, 0.005)],
)
def test_win_rates_are_the_published_ones(rules, published, margin, deals):
    rate = np.mean(winnable.engine(Variant(rules)).play(Deck().block(1, deals)).won)
    assert abs(rate - published) < margin + 3 * np.sqrt(published * (1 - published) / deals)


@pytest.mark.slow
@each_variant
def test_many_deals_match_the_unpruned_search(variant):
    assert sample_scores(variant)[:200].tolist() == exhaustive_scores(SAMPLE.ranks[:200], variant)
