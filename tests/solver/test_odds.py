import csv
import shutil
import threading
import tracemalloc
from collections import Counter
from dataclasses import astuple, replace
from fractions import Fraction
from functools import cache
from itertools import permutations
from statistics import mean
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from golfsim.common.errors import InputError
from golfsim.common.threads import Interrupted, interruptible
from golfsim.game.cards import ACE, KING, NO_CARD, Card
from golfsim.game.deals.decks import deal
from golfsim.game.games import GOLF
from golfsim.game.position import Position
from golfsim.game.rules import DRAW, VARIANTS, Variant
from golfsim.players.loading import load_player
from golfsim.players.odds import methods
from golfsim.players.odds.odds import odds as remembering_odds
from golfsim.players.odds.odds import odds_along
from golfsim.solver.golf_odds import payoffs
from golfsim.solver.golf_odds.states import COLUMNS
from golfsim.solver.solve import solve
from tests.helpers import DATA
from tests.strategies import positions, variants

pytestmark = pytest.mark.slow  # These compile the three sweeps.

objectives = st.sampled_from(["win", "strokes"])
TOLERANCE = {"win": 1e-5, "strokes": 1e-4}


def odds(*arguments, **options):
    methods._golf_known.clear()
    return remembering_odds(*arguments, **options)


@st.composite
def close_games(draw, max_cards, max_stock):
    """Positions dealt backwards from a win, so that most are neither sure nor hopeless."""
    random = draw(st.randoms(use_true_random=True))
    unused = Counter(dict.fromkeys(range(ACE, KING + 1), 4))
    columns, talon, rank = [[] for _ in range(COLUMNS)], [], None
    for _ in range(draw(st.integers(max_cards // 2, max_cards))):
        if rank is None or (random.random() < 0.4 and len(talon) <= max_stock):
            talon.append(rank := random.choice(list(unused.elements())))
            unused[rank] -= 1
        if nearby := [near for near in (rank % KING + 1, (rank - 2) % KING + 1) if unused[near]]:
            unused[rank := random.choice(nearby)] -= 1
            random.choice([column for column in columns if len(column) < 5]).insert(0, rank)
    talon += random.sample(list(unused.elements()), random.randint(0, max_stock + 1 - len(talon)))
    return Position.from_ranks(columns, talon[0], talon[1:])


def plain_expectimax(start, variant, objective):
    """The slow twin: the value of a position and of each move, in exact fractions."""

    def move_value(position, move):
        if move != DRAW:
            return value(position.after(move, variant))
        stock = position.stock
        drawn = (
            replace(position, foundation=card, stock=stock[:index] + stock[index + 1 :])
            for index, card in enumerate(stock)
        )
        return sum(map(value, drawn)) / len(stock)

    def move_values(position):
        return {move: move_value(position, move) for move in position.legal_moves(variant)}

    @cache
    def value(position):
        if objective == "win":
            return max(move_values(position).values(), default=Fraction(position.outcome.won))
        return min(move_values(position).values(), default=Fraction(position.cards_left))

    start = replace(start, stock=tuple(sorted(Card(card.rank) for card in start.stock)))
    return value(start), move_values(start)


def assert_matches_twin(position, variant, objective):
    found = odds(position, variant.rules, variant.draw, objective)
    value, moves = plain_expectimax(position, variant, objective)
    assert found.value == pytest.approx(float(value), abs=1e-6)
    assert found.moves == pytest.approx({move: float(moves[move]) for move in moves}, abs=1e-6)
    assert list(found.moves.values()) == sorted(found.moves.values(), reverse=objective == "win")


def every_order(position):
    return [replace(position, stock=order) for order in permutations(position.stock)]


def ending(player, position, variant):
    for move in load_player(player).moves(position, variant):
        position = position.after(move, variant)
    return position.outcome


@settings(max_examples=150)
@given(close_games(9, 6) | positions(max_height=2, max_stock=5), variants, objectives)
def test_equals_a_plain_expectimax(position, variant, objective):
    assert_matches_twin(position, variant, objective)


@pytest.mark.parametrize("draw", ["any", "stuck"])
@pytest.mark.parametrize("objective", ["win", "strokes"])
def test_equals_a_plain_expectimax_with_a_long_stock(draw, objective):
    stock = [1, 1, 3, 4, 6, 8, 9, 11, 12, 12]  # Enough hands to need a second chunk.
    position = Position.from_ranks([[2, 7, 10], [13, 5], [], [], [], [], []], 4, stock)
    assert_matches_twin(position, Variant("wrap", draw), objective)


@settings(max_examples=30)
@given(close_games(11, 7), variants, objectives)
def test_equals_a_plain_expectimax_on_larger_positions(position, variant, objective):
    assert_matches_twin(position, variant, objective)


@given(close_games(10, 4), variants)
def test_never_beats_perfect_play(position, variant):
    rules = (variant.rules, variant.draw)
    strokes = [solve(order, *rules).strokes for order in every_order(position)]
    assert odds(position, *rules).win_probability <= strokes.count(0) / len(strokes) + 1e-9
    assert odds(position, *rules, "strokes").expected_strokes >= mean(strokes) - 1e-9


@given(close_games(10, 4), variants, st.sampled_from(["first", "tallest", "count-cards"]))
def test_no_fair_player_beats_it(position, variant, player):
    rules = (variant.rules, variant.draw)
    strokes = [ending(player, order, variant).strokes for order in every_order(position)]
    assert odds(position, *rules).win_probability >= strokes.count(0) / len(strokes) - 1e-9
    assert odds(position, *rules, "strokes").expected_strokes <= mean(strokes) + 1e-9


@settings(max_examples=25)
@given(close_games(10, 4), variants, objectives)
def test_following_the_advice_achieves_it(position, variant, objective):
    @cache
    def advice(seen):
        return odds(seen, variant.rules, variant.draw, objective)

    def face_down(game):
        return replace(game, stock=tuple(sorted(game.stock)))

    scores = []
    for game in every_order(position):
        while (move := advice(face_down(game)).best_move) is not None:
            game = game.after(move, variant)
        scores.append(game.outcome.won if objective == "win" else game.cards_left)
    assert mean(scores) == pytest.approx(advice(face_down(position)).value, abs=1e-9)


@settings(max_examples=10)
@given(close_games(8, 4), variants)
def test_the_player_follows_the_advice(position, variant):
    wins = [ending("fair-optimum", order, variant).won for order in every_order(position)]
    assert mean(wins) == pytest.approx(odds(position, variant.rules, variant.draw).value, abs=1e-9)


@given(close_games(16, 16), variants, objectives, st.data())
def test_the_order_of_the_stock_never_matters(position, variant, objective, data):
    shuffled = replace(position, stock=tuple(data.draw(st.permutations(position.stock))))
    question = (variant.rules, variant.draw, objective)
    assert odds(shuffled, *question) == odds(position, *question)


@given(close_games(18, 16), variants, objectives, st.data())
def test_the_order_of_the_columns_never_matters(position, variant, objective, data):
    shuffled = replace(position, columns=tuple(data.draw(st.permutations(position.columns))))
    question = (variant.rules, variant.draw, objective)
    assert odds(shuffled, *question).value == odds(position, *question).value


@given(close_games(9, 5), variants, objectives)
def test_an_empty_waste_awaits_a_draw(position, variant, objective):
    stock = (position.foundation, *position.stock)
    assert_matches_twin(
        replace(position, foundation=Card(NO_CARD), stock=stock), variant, objective
    )


@settings(max_examples=40)
@given(close_games(16, 14), variants, objectives, st.data())
def test_one_sweep_gives_the_odds_of_every_later_position(position, variant, objective, data):
    line = [position]
    while legal := line[-1].legal_moves(variant):
        line.append(line[-1].after(data.draw(st.sampled_from(legal)), variant))
    for later, found in zip(line, odds_along(line, variant, objective=objective), strict=True):
        alone = odds(later, variant.rules, variant.draw, objective)
        assert found.value == pytest.approx(alone.value, abs=TOLERANCE[objective])
        assert found.moves == pytest.approx(alone.moves, abs=TOLERANCE[objective])


@settings(max_examples=30)
@given(close_games(18, 14), variants, objectives, st.sampled_from([2, 5, 16]))
def test_any_number_of_threads_gives_the_same_bits(position, variant, objective, workers):
    question = (position, variant.rules, variant.draw, objective)
    with patch.multiple(payoffs, _MARKS_A_STEP=2000, _VALUES_A_STEP=300):
        shared = odds(*question, workers=workers)
    assert shared == odds(*question, workers=1)


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize(
    ("number", "rules", "draw", "objective", "released"),
    [
        (6, "wrap", "any", "win", 0.9818049040906184),
        (7, "no-wrap", "any", "strokes", 3.6924429926334703),
        (9, "wrap", "stuck", "strokes", 0.10287154663874176),
        (12, "strict", "any", "win", 0.18481247852676425),
    ],
)
def test_rounds_as_the_first_release_did(number, rules, draw, objective, released, workers):
    position = replace(deal(number), columns=tuple(pile[:3] for pile in deal(number).columns))
    assert odds(position, rules, draw, objective, workers=workers).value == released


def test_odds_show_the_answer_first_and_never_the_order_of_the_stock():
    found = odds(Position.from_ranks([[9, 5], [], [], [], [], [], []], 6, stock=[8, 4]))
    assert str(found).startswith("Chance to win: 100.000%")
    assert "Unseen: 4 8" in str(found)
    assert all(each in found._repr_html_() for each in ("100.000%", "play 5, column 1", "Unseen"))
    assert astuple(found)[:5] == (1, {0: 1, DRAW: 0.5}, "win", "strict", "any")


def reference_rows():
    with (DATA / "odds.csv").open() as file:
        for row in csv.DictReader(file):
            yield pytest.param(row, id="-".join(list(row.values())[:4]))


@pytest.mark.parametrize("row", list(reference_rows()))
def test_agrees_with_an_independent_program(row):
    found = odds(deal(int(row["deal"]), deck="pysol"), row["rules"], row["draw"], row["objective"])
    assert found.value == pytest.approx(float(row["value"]), abs=TOLERANCE[row["objective"]])


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_a_finished_game_has_no_moves(variant):
    won = Position.from_ranks([[]] * COLUMNS, 5, [4, 6])
    lost = Position.from_ranks([[9, 9]] + [[]] * 6, 5, [])
    for position, chance, strokes in ((won, 1, 0), (lost, 0, 2)):
        found = odds(position, variant.rules, variant.draw)
        assert (found.win_probability, found.moves, found.best_move) == (chance, {}, None)
        assert odds(position, variant.rules, variant.draw, "strokes").expected_strokes == strokes


def test_short_calls_give_the_same_answer_and_steady_progress(monkeypatch):
    position = replace(deal(18, deck="pysol"), stock=deal(18, deck="pysol").stock[:6])
    whole, shares = odds(position, objective="strokes"), []
    monkeypatch.setattr(payoffs, "_MARKS_A_STEP", 100_000)
    assert odds(position, objective="strokes", progress=shares.append) == whole
    assert len(shares) > 100
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)


@pytest.mark.parametrize("workers", [1, 2])
def test_stops_when_called_off(workers):
    stop, shares = threading.Event(), []

    def progress(share):
        shares.append(share)
        stop.set()

    with interruptible(stop), pytest.raises(Interrupted):
        odds(deal(1), "wrap", progress=progress, workers=workers)
    assert shares == [0]


@given(close_games(18, 12), variants, objectives)
def test_a_queue_on_disk_gives_the_same_bits(position, variant, objective):
    question = (position, variant.rules, variant.draw, objective)
    with patch.object(payoffs, "_check_memory"):
        on_disk = odds(*question, max_memory=1e-9)
    assert on_disk == odds(*question)


def test_work_past_the_memory_limit_keeps_to_it_or_names_the_full_disk(monkeypatch):
    position = replace(deal(18, deck="pysol"), stock=deal(18, deck="pysol").stock[:12])

    def answer_and_peak(gigabytes):
        tracemalloc.start()
        found = odds(position, "wrap", objective="strokes", max_memory=gigabytes)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return found, peak / 1e9

    odds(position)  # Compiling takes memory too.
    (in_memory, whole), (on_disk, part) = answer_and_peak(1), answer_and_peak(0.1)
    assert on_disk == in_memory
    assert part < 0.1 < whole

    full = shutil.disk_usage(".")._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: full)
    with pytest.raises(InputError, match=r"temporary file of .* set TMPDIR"):
        odds(position, "wrap", objective="strokes", max_memory=0.1)


@pytest.mark.parametrize(("gigabytes", "most_done"), [(0.01, 0), (0.12, 0.2)])
def test_refuses_too_much_memory_before_finding_any_value(gigabytes, most_done):
    shares = [0]
    with pytest.raises(InputError, match=f"limit is {gigabytes} GB. Free some memory"):
        odds(
            deal(1, deck="pysol"),
            "wrap",
            "any",
            "strokes",
            progress=shares.append,
            max_memory=gigabytes,
        )
    assert max(shares) <= most_done


def test_the_end_rule_is_the_games_own_as_it_is_for_solve():
    position = Position.from_ranks([[ACE]] + [[]] * 6, KING, [], replace(GOLF, rules="wrap"))
    assert (odds(position).rules, odds(position).win_probability) == (solve(position).rules, 1)
    assert odds(position, "strict").win_probability == 0


def test_a_figure_of_the_other_objective_is_not_given():
    with pytest.raises(AttributeError, match="objective='strokes'"):
        _ = odds(Position.from_ranks([[]] * COLUMNS, 5, [])).expected_strokes


def test_the_positions_that_come_next_are_not_solved_anew():
    position, variant = replace(deal(18), stock=deal(18).stock[:7]), Variant("wrap")
    odds(position, variant)
    later, shares = position.after(DRAW, variant), []
    remembered = remembering_odds(later, variant, progress=shares.append)
    assert not shares
    assert remembered.moves == pytest.approx(odds(later, variant).moves)
