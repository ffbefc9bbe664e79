import csv
import pickle
import threading
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.exhaustive import exhaustive_family_scores
from golfsim.common.errors import InputError
from golfsim.common.threads import Interrupted, interruptible
from golfsim.game.cards import JOKER, NO_CARD, Card
from golfsim.game.deals.decks import Deck, deal
from golfsim.game.definitions import load_game
from golfsim.game.games import FOUNDATIONS, GAMES, Game
from golfsim.game.layout import Layout
from golfsim.game.position import Position
from golfsim.game.rules import DRAW_RULES, END_RULES, VARIANTS, Variant
from golfsim.players.built_in.perfect import perfect, winnable
from golfsim.solver import memory
from golfsim.solver.general.rounds import best_scores
from golfsim.solver.general.search import best_line
from golfsim.solver.general.tables import deal_of, opening_deals, solver_rules
from golfsim.solver.solve import is_winnable, perfect_scores, solve
from tests.helpers import DATA
from tests.solver.test_perfect import ending, solved, unpruned

with (DATA / "family-perfect.csv").open() as file:
    REFERENCE = {
        Variant(rules, draw, load_game(game)): list(rows)
        for (game, rules, draw), rows in groupby(
            csv.DictReader(file), lambda row: (row["game"], row["rules"], row["draw"])
        )
    }
TOO_BIG_TO_SWEEP = Game("big", Layout.columns(5, 13), stock=20, decks=2, jokers=4)


def quick_if(is_quick, cases):
    return [x if is_quick(x) else pytest.param(x, marks=pytest.mark.slow) for x in cases]


@st.composite
def small_games(draw, most_cards):
    """Columns of any heights, or slots that overlap anyhow, under any rules."""
    chooser = draw(st.randoms(use_true_random=True))
    cards = chooser.randint(most_cards // 3, most_cards)
    if draw(st.booleans()):
        cuts = sorted({0, cards, *range(0, cards, 9), *chooser.choices(range(cards), k=4)})
        sizes = tuple(np.diff(cuts).tolist())
        layout = Layout(sizes, ((),) * len(sizes))
    else:
        order = chooser.sample(range(cards), cards)
        covered = {
            slot: tuple(other for other in order[:at][-6:] if chooser.random() < 0.3)
            for at, slot in enumerate(order)
        }
        layout = Layout((1,) * cards, tuple(covered[slot] for slot in range(cards)))
    stock, jokers = chooser.choice([0, 0, 2, 6, 19]), chooser.choice([0, 0, 4])
    game = Game("mine", layout, stock, 2, jokers, draw(st.sampled_from(FOUNDATIONS)))
    return Variant(draw(st.sampled_from([*END_RULES])), draw(st.sampled_from(DRAW_RULES)), game)


def close_packs(game, seed, count):
    """Shuffles that deal from a band of ranks first, as few cards seldom connect otherwise."""
    generator, ranks = np.random.default_rng(seed), np.array([card.rank for card in game.pack])
    packs = []
    for start, band in generator.integers([0, 3], [13, 14], (count, 2)):
        is_far = ((ranks - start) % 13 >= band) & (ranks != JOKER)
        packs.append(ranks[np.argsort(is_far + generator.random(len(ranks)))])
    return np.array(packs, np.int8)


def position_of(pack, game):
    return Position.from_deal([Card(rank) for rank in pack.tolist()], game)


def searched(position, variant):
    """By the depth-first search alone, with no score from a sweep to aim at."""
    limits = position.cards_left + 1, -len(position.stock)
    return best_line(solver_rules(variant), deal_of(position), *limits)[0]


@pytest.mark.parametrize(
    "variant", quick_if(lambda each: each.game.name == "tripeaks", REFERENCE), ids=str
)
def test_every_game_matches_an_independent_program(variant):
    rows, deck = REFERENCE[variant], Deck("pysol", game=variant.game)
    expected = [(int(row["strokes"]), int(row["stock_left"])) for row in rows]
    assert [int(row["deal"]) for row in rows] == list(range(1, 13))
    block = deck.block(1, len(rows))
    assert list(zip(*perfect.engine(variant).play(block), strict=True)) == expected
    assert winnable.engine(variant).play(block).won.tolist() == [not each for each, _ in expected]
    for number in (1, 2, 3):
        position = deck.position(number)
        assert ending(position, perfect.moves(position, variant), variant) == expected[number - 1]


@pytest.mark.parametrize("draw", ["any", "stuck"])
@pytest.mark.parametrize("game", ["golf", "thieves", "black-hole", "all-in-a-row", "tripeaks"])
@pytest.mark.parametrize("longest_trail", [2**17, 50])
def test_a_line_is_found_on_the_sweeps_trail_or_without_one(game, draw, longest_trail, monkeypatch):
    monkeypatch.setattr("golfsim.solver.general.rounds._LONGEST_TRAIL", longest_trail)
    variant = Variant(draw=draw, game=game)
    block = Deck(seed=8, game=variant.game).block(1, 6)
    scores = best_scores(opening_deals(block.ranks, variant.game), variant, str)
    for index, score in enumerate(scores):
        solution = solved(block.position(index), variant)
        assert ending(block.position(index), solution.moves, variant) == solution.outcome
        assert solution.outcome.traditional == score


@pytest.mark.slow
@settings(max_examples=150)
@given(small_games(24), st.integers(0, 2**32))
def test_sweep_search_and_unpruned_search_agree(variant, seed):
    packs = close_packs(variant.game, seed, 12)
    expected, deals = exhaustive_family_scores(packs, variant), opening_deals(packs, variant.game)
    assert best_scores(deals, variant, str).tolist() == expected
    won = best_scores(deals, variant, str, wins_only=True) <= 0
    assert won.tolist() == [score <= 0 for score in expected]
    assert [searched(position_of(pack, variant.game), variant) for pack in packs] == expected


@pytest.mark.slow
@settings(max_examples=150)
@given(small_games(11), st.integers(0, 2**32), st.integers(0, 6), st.booleans())
def test_any_position_matches_trying_every_move(variant, seed, moves, nothing_turned):
    position = position_of(close_packs(variant.game, seed, 1)[0], variant.game)
    position = replace(position, stock=position.stock[:5])
    if nothing_turned and variant.game.foundation == "dealt":
        stock = (position.foundation, *position.stock)
        position = replace(position, foundation=Card(NO_CARD), stock=stock)
    for _ in range(moves):
        if legal := position.legal_moves(variant):
            position = position.after(legal[seed % len(legal)], variant)
    best, solution = unpruned(position, variant), solved(position, variant)
    assert ending(position, solution.moves, variant) == solution.outcome
    assert solution.outcome.traditional == searched(position, variant) == best
    assert is_winnable(position, variant) == (best <= 0)


@pytest.mark.parametrize(
    "variant", quick_if(lambda each: each.rules == "strict", VARIANTS), ids=str
)
def test_the_general_solver_agrees_with_golfs_own(variant):
    block = Deck(seed=3).block(1, 200)
    general = best_scores(opening_deals(block.ranks, block.game), variant, str)
    assert general.tolist() == perfect_scores(block, variant).tolist()


@pytest.mark.slow
@pytest.mark.parametrize("draw", DRAW_RULES)
def test_a_game_too_big_to_sweep_is_searched(draw):
    game = Game("tall", Layout.columns(5, 13), stock=8, decks=2, jokers=4)
    variant, block = Variant("wrap", draw, game), Deck(game=game).block(1, 4)
    strokes, stock_left = perfect.engine(variant).play(block)
    assert winnable.engine(variant).play(block).won.tolist() == (strokes == 0).tolist()
    # After its best first play, the deal fits a sweep.
    for index in range(block.count):
        position = block.position(index)
        moves = perfect.moves(position, variant)
        assert ending(position, moves, variant) == (strokes[index], stock_left[index])
        while position.cards_left == 65:
            position = position.after(moves.pop(0), variant)
        layout = replace(game.layout, sizes=tuple(map(len, position.columns)))
        smaller = solve(replace(position, game=replace(game, layout=layout)), "wrap", draw)
        assert smaller.outcome == (strokes[index], stock_left[index])


@pytest.mark.slow
def test_a_deal_that_takes_many_calls_has_a_line_that_cannot_be_beaten():
    position = deal(1, game="double-golf")
    variant, solution = Variant(game=position.game), solve(position)
    assert ending(position, solution.moves, variant) == solution.outcome
    best = solution.outcome.traditional
    assert best_line(solver_rules(variant), deal_of(position), best, -40) == (best, [])


def test_a_position_is_solved_under_its_games_own_rule():
    assert solve(deal(1, game="tripeaks")).rules == "wrap"
    assert solve(deal(1, game="6x6")).rules == "strict"
    assert solve(deal(1, game="tripeaks"), "strict").rules == "strict"


@pytest.mark.slow
@pytest.mark.parametrize("game", [GAMES["double-golf"], TOO_BIG_TO_SWEEP], ids=str)
def test_a_deal_past_the_memory_limit_is_named_and_never_guessed(game, monkeypatch):
    monkeypatch.setenv(memory.SETTING, "0.0002")
    variant, deck = Variant("wrap", game=game), Deck(game=game)
    with pytest.raises(InputError, match=r"Deal 7 cannot.*0\.0002 GB.*GOLFSIM_SOLVER_GB") as caught:
        perfect.engine(variant).play(deck.block(7, 2))
    with pytest.raises(InputError, match="Deal 7 cannot"):
        perfect.engine(variant).play(deck.only([7]).block(1, 1))
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    with pytest.raises(InputError, match="This position cannot be solved"):
        solved(deck.position(7), variant)


def test_a_cap_on_memory_lasts_only_for_its_block():
    with memory.memory_cap(100):
        assert memory.affordable(1000) == 100
    assert memory.affordable(1000) == 1000


def test_a_machine_short_of_memory_is_told_to_free_some(monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 10**8)
    assert memory.affordable(10**9) == 10**8
    with pytest.raises(InputError, match=r"0\.1 GB of memory that is free.*--workers"):
        raise memory.TooHard(10**8)


@pytest.mark.parametrize("text", ["lots", "0", "-1", "nan"])
def test_a_bad_memory_limit_is_refused(text, monkeypatch):
    monkeypatch.setenv(memory.SETTING, text)
    with pytest.raises(InputError, match="is a number of gigabytes"):
        solve(deal(1, game="tripeaks"))


@pytest.mark.parametrize(
    "game", [GAMES["black-hole"], pytest.param(TOO_BIG_TO_SWEEP, marks=pytest.mark.slow)], ids=str
)
def test_a_block_can_be_interrupted(game):
    stop = threading.Event()
    stop.set()
    with interruptible(stop), pytest.raises(Interrupted):
        perfect.engine(Variant(game=game)).play(Deck(game=game).block(1, 2))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "deals", "published", "their_deals"),
    [
        ("black-hole", 10_000, 0.869413, 10**6),
        ("all-in-a-row", 4_000, 0.671, 10**6),
        ("tripeaks", 20_000, 1457 / 1500, 1500),
    ],
)
def test_win_rates_are_the_published_ones(name, deals, published, their_deals):
    block = Deck(game=GAMES[name]).block(1, deals)
    rate = winnable.engine(Variant(game=block.game)).play(block).won.mean()
    error = np.sqrt(published * (1 - published) * (1 / deals + 1 / their_deals))
    assert abs(rate - published) < 3 * error
