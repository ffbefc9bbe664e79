"""A heuristic plays exactly the games of plain Python, whichever path it takes."""

import csv
import math
import random
from fractions import Fraction

import numpy as np
import pytest

from golfsim import DRAW, PlayerError, Position, Variant, heuristic, load_player, view_of
from golfsim.engines.view import play_of
from golfsim.game.deals.decks import Deck
from golfsim.game.rules import VARIANTS
from tests.helpers import DATA

BLOCK = Deck(seed=5).block(1, 70)
WEIGHTS = [0, 9, 3, 1, 1, 2, 2, 5, 5, 0, 0, 4, 7, 9]
BY_RANK = {rank: rank * 7 % 5 for rank in range(1, 14)}


def played_by_the_book(score, variant):
    """The games of `BLOCK` by the documented rule, with none of golfsim's engines or choosers."""
    outcomes = []
    for index in range(BLOCK.count):
        position = BLOCK.position(index)
        while legal := position.legal_moves(variant):
            view = view_of(position, variant, int(BLOCK.keys[index]))
            scores = {column: score(play_of(view, column)) for column in position.plays(variant)}
            wanted = [column for column in scores if scores[column] is not None]
            unwanted = DRAW if DRAW in legal else legal[0]
            position = position.after(max(wanted, key=scores.get, default=unwanted), variant)
        outcomes.append(position.outcome)
    return np.transpose(outcomes)


def sees_everything(play):
    score = 40 * play.height - play.rank * play.stock_left + play.cards_left % 3 * play.column
    score += play.beneath() - 9 * play.beneath(2) + play.beneath(4) + play.exposed(play.column - 1)
    score += 30 * play.unseen(play.rank + 1) - play.unseen(play.beneath()) + play.random(2) % 7
    return score + 50 * play.fits(play.beneath(), on=play.foundation)


def outgrows_32_bits(play):
    return play.rank * 10**12 // (play.height + 1) % 1_000_003 - (play.column << 40) % 977


def adds_truths(play):
    return (play.rank > 6) + (play.height > 2) + True * (play.beneath() == 13) - (play.column < 3)


def branches(play):
    if play.rank in (1, 13) and not play.beneath():
        return 10
    return max(play.height, play.unseen(play.rank)) if play.stock_left else WEIGHTS[play.rank]


def looks_up(play):
    followed = any(play.fits(play.exposed(column), on=play.rank) for column in range(7))
    return BY_RANK[play.rank] + followed - sum(play.beneath(depth) for depth in range(play.height))


def declines(play):
    return None if play.rank == 12 or play.column == 0 else -play.height


def declines_all(play):
    return None


def half(value):
    return value / 2


def uses_floats(play):
    if play.rank == 7:
        return None
    return half(play.height) + math.sqrt(WEIGHTS[play.rank]) - 0.01 * play.column


def outgrows_64_bits(play):
    return play.rank ** (17 + play.height // 5) % 11 - (play.column << 61 + (play.stock_left == 3))


def uses_fractions(play):
    return Fraction(play.rank, play.height)


def tells_symbols_from_numbers(play):
    return play.height if isinstance(play.rank, int) else -play.height


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "path"),
    [
        (sees_everything, "vector"),
        (outgrows_32_bits, "vector"),
        (adds_truths, "vector"),
        (branches, "vector"),
        (looks_up, "vector"),
        (declines, "vector"),
        (declines_all, "vector"),
        (uses_floats, "vector"),
        (outgrows_64_bits, "scalar"),
        (uses_fractions, "python"),
        (tells_symbols_from_numbers, "python"),
    ],
)
def test_every_path_plays_the_games_of_plain_python(function, path):
    player = heuristic(function)
    for variant in (Variant("strict"), Variant("wrap", "stuck"), Variant("dead-ends")):
        engine = player.engine(variant)
        assert engine.path == path, engine.reason
        assert bool(engine.reason) == (path != "vector")
        assert np.array_equal(engine.play(BLOCK), played_by_the_book(function, variant))


@pytest.mark.slow
@pytest.mark.parametrize("first", [declines, uses_floats, outgrows_64_bits])
def test_combined_heuristics_play_as_in_plain_python(first):
    player = heuristic(adds_truths).then(heuristic(first)).then(load_player("random"))
    for variant in (Variant("no-wrap"), Variant("wrap", "stuck")):
        assert player.engine(variant).path != "python"
        assert np.array_equal(
            player.engine(variant).play(BLOCK), player.play_in_python(variant, BLOCK)
        )


def test_first_and_tallest_match_the_reference():
    with (DATA / "heuristics.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 200
    for row in rows:
        block = Deck("pysol").block(int(row["deal"]), 1)
        for name in ("first", "tallest"):
            outcomes = load_player(name).engine(Variant(row["rules"])).play(block)
            assert outcomes.strokes.tolist() == [int(row[name])]


@pytest.mark.parametrize(
    ("rules", "rate"),
    [("dead-ends", 0.0023), ("strict", 0.0084), ("no-wrap", 0.0259), ("wrap", 0.1806)],
)
def test_tallest_wins_as_often_as_in_other_simulators(rules, rate):
    strokes = load_player("tallest").engine(Variant(rules)).play(Deck().block(1, 10**6)).strokes
    assert np.mean(strokes == 0) == pytest.approx(rate, abs=5e-5 + 4 * math.sqrt(rate / 10**6))


def first_move(player, variant, columns, foundation, stock=(9,)):
    position = Position.from_ranks([*columns, *[()] * (7 - len(columns))], foundation, stock)
    return load_player(player).moves(position, variant)[0]


def test_declining_draws_only_where_drawing_is_allowed():
    columns, player = [[12], [2, 12], [2, 3, 10]], heuristic(declines)
    assert first_move(player, Variant(), columns, 11) == 2
    assert first_move(player, Variant(), columns[:2], 11) == DRAW
    assert first_move(player, Variant(), columns[:2], 11, stock=()) == 0
    assert first_move(player, Variant(draw="stuck"), columns[:2], 11) == 0


@pytest.mark.parametrize(
    ("player", "rules", "columns", "foundation", "move"),
    [
        ("shortest", "strict", [[2, 5], [7]], 6, 1),
        ("longest-run", "strict", [[2, 2, 5], [7], [9, 8]], 6, 1),
        ("follow-on", "strict", [[2, 2, 5], [8, 7]], 6, 1),
        ("clear-column", "strict", [[12, 8, 7], [4, 5, 4, 5]], 6, 1),
        ("clear-column", "strict", [[7], [5], [5, 4, 5, 4]], 6, 1),
        ("clear-column", "strict", [[5], [7], [5, 4, 11]], 6, 1),
        ("king-ace", "strict", [[11], [13]], 12, 1),
        ("king-ace", "wrap", [[11], [13]], 12, 0),
        ("king-ace", "wrap", [[12], [1]], 13, 1),
        ("depth", "strict", [[8, 7], [1, 1, 1, 1, 5]], 6, 1),
        ("depth", "strict", [[7, 8, 7], [1, 1, 1, 1, 5]], 6, 0),
        ("careless(miss=1)", "strict", [[7]], 6, DRAW),
        ("careless(miss=0)", "strict", [[7]], 6, 0),
        ("count-cards(unseen=1)", "strict", [[8], [2]], 7, DRAW),
        ("count-cards(unseen=2)", "strict", [[8], [2]], 7, 0),
        ("count-cards(unseen=1)", "strict", [[8], [9]], 7, 0),
        ("follow-on+tallest", "strict", [[8, 7], [2, 2, 2, 5], [1, 4, 5]], 6, 2),
    ],
)
def test_each_tip_does_what_it_says(player, rules, columns, foundation, move):
    assert first_move(player, Variant(rules), columns, foundation) == move


def test_random_and_careless_take_their_chances_evenly():
    position = Position.from_ranks([[5], [], [7], [], [], [5], []], 6, [13])
    keys = Deck().block(1, 3000).keys[:3000].tolist()
    player = load_player("careless(miss=0.5)+random")
    moves = [player.moves(position, Variant(), key)[0] for key in keys]
    shares = [moves.count(move) / len(keys) for move in (0, 2, 5, DRAW)]
    assert shares == pytest.approx([7 / 24] * 3 + [1 / 8], abs=0.03)


def test_a_heuristic_that_cannot_be_reproduced_is_refused():
    chance = random.Random(0)
    with pytest.raises(PlayerError, match="differently each time"):
        heuristic(lambda play: chance.randrange(100)).engine(VARIANTS[0])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda play: 1 // (play.stock_left - 2), r"ZeroDivisionError.*test_heuristics\.py, line"),
        (lambda play: play.stock[0], "AttributeError"),
        (lambda play: "high", "must be a number"),
    ],
)
def test_a_fault_names_the_player_the_deal_and_the_position(function, message):
    player = heuristic(function).named("faulty")
    with pytest.raises(PlayerError, match=rf"(?s)'faulty'.*{message}.*deal 50\d .*position"):
        player.engine(Variant()).play(Deck().block(500, 9))


@pytest.mark.slow
def test_a_fault_in_a_chosen_deal_names_its_number_and_not_its_place():
    with pytest.raises(PlayerError, match="in deal 900 "):
        heuristic(lambda play: "high").engine(Variant()).play(Deck().only([900, 77]).block(1, 2))
