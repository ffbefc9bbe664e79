import numpy as np
import pytest
from hypothesis import assume, given, settings
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from golfsim.deals.decks import Deck
from golfsim.engines.view import view_of
from golfsim.game.position import Position
from golfsim.game.rules import DRAW, VARIANTS, Variant
from golfsim.players.built_in.expert import expert
from golfsim.players.built_in.learned.network import can_be_matched, set_columns
from golfsim.players.built_in.learned.stops import find_stops, first_move, stop_heights
from golfsim.players.built_in.learned.tables import tables_for
from golfsim.players.built_in.learned.weights import SHAPES, load_weights, wraps
from tests.players import slow_planners as slow
from tests.strategies import positions, variants


def packed_counts(cards):
    return sum(1 << 4 * card.rank for card in cards)


def passes_bound(position, variant):
    counts = packed_counts(sum(position.columns, ()))
    return can_be_matched.py_func(tables_for(variant), counts, packed_counts(position.stock))


def slow_value(position, variant):
    if not position.cards_left or not position.stock:
        return float(slow.final_value(position))
    logit, strokes = slow.outputs(position, variant, slow.unpacked(load_weights(variant)))
    return slow.logistic(logit) * passes_bound(position, variant) - max(strokes, 0) / 256


def found_stops(position, variant):
    """The kernel's stops, as (first move, packed heights), and their values."""
    view, tables = view_of(position, variant), tables_for(variant)
    set_columns(tables, view.packed_columns)
    end = find_stops(tables, view.packed_heights, view.foundation, view.packed_unseen, 0, True)
    stops = [(first_move.py_func(s), stop_heights.py_func(s)) for s in tables.stops[:end].tolist()]
    return stops, tables.values[:end]


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_every_variant_has_weights_of_its_own(variant):
    weights = load_weights(variant)
    assert tuple(array.shape for array in weights) == SHAPES
    others = (load_weights(other) for other in VARIANTS if other != variant)
    assert not any(np.array_equal(weights.features, other.features) for other in others)


@settings(max_examples=120)
@given(positions(), variants)
def test_the_run_search_and_its_values_equal_the_slow_twins(position, variant):
    stops, values = found_stops(position, variant)
    expected = slow.stops(position, variant)
    assert stops == [(move, view_of(end, variant).packed_heights) for move, end in expected]
    for index in {0, len(stops) // 2, len(stops) - 1}:
        assert values[index] == pytest.approx(slow_value(expected[index][1], variant), abs=1e-5)


@settings(max_examples=200)
@given(positions(), variants)
def test_the_bound_fails_only_if_the_cards_have_no_matching(position, variant):
    cards = slow.ranks(sum(position.columns, ()))
    assume(cards)
    bases = cards + slow.ranks(position.stock)
    graph = csr_array([[int(variant.fits(card, on=base)) for base in bases] for card in cards])
    matched = (maximum_bipartite_matching(graph, perm_type="column") >= 0).all()
    if matched or not wraps(variant):
        assert passes_bound(position, variant) == matched


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_each_move_starts_the_best_run_whatever_was_played_before(variant):
    for number in range(1, 5):
        position = Deck(seed=3).position(number)
        for move in expert.moves(position, variant):
            stops, values = found_stops(position, variant)
            assert move == stops[min(range(len(stops)), key=lambda i: (-values[i], stops[i][1]))][0]
            position = position.after(move, variant)


def test_it_holds_back_a_card_that_it_will_need():
    # The Five is playable, but it is the only card that the Four can go on.
    position = Position.from_ranks([[5], [4, 6, 7], [], [], [], [], []], 4, [8])
    assert expert.moves(position, Variant()) == [DRAW, 1, 1, 0, 1]
    assert expert.moves(position, Variant(draw="stuck"))[0] == 0


@pytest.mark.parametrize(("rules", "target"), [("strict", 0.065), ("wrap", 0.45)])
def test_it_meets_its_target_on_deals_that_it_never_trained_on(rules, target):
    strokes = expert.engine(Variant(rules)).play(Deck(seed=1).block(1, 10_000)).strokes
    assert (strokes == 0).mean() > target
