from functools import cache

import numpy as np
import pytest
from hypothesis import assume, given, settings

from golfsim.deals.decks import Deck
from golfsim.engines.view import view_of
from golfsim.errors import InputError
from golfsim.game.rules import DRAW, VARIANTS, Variant
from golfsim.players.built_in.expert import expert
from golfsim.players.built_in.learned.expectimax import MARGIN, WIDTH, search_for, value_ahead
from golfsim.players.built_in.learned.network import set_columns
from golfsim.players.built_in.master import DEEPENING, ENDGAME, master
from tests.players import slow_planners as slow
from tests.players.test_expert import found_stops
from tests.strategies import positions, variants


def kernel_value(position, variant, depth, slots=2**10):
    view, search = view_of(position, variant), search_for(variant, depth, slots)
    set_columns(search.tables, view.packed_columns)
    return value_ahead(search, view.packed_heights, view.packed_unseen, depth, 0)


def valued_stops(position, variant):
    """(value, first move, end) for each stop, from the run search that has a twin of its own."""
    pairs = zip(found_stops(position, variant)[1], slow.stops(position, variant), strict=True)
    return [(value, move, end) for value, (move, end) in pairs]


def best_few(stops, width, margin):
    ranked = sorted(stops, key=lambda stop: (-stop[0], [*map(len, stop[2].columns[::-1])]))
    chance = np.clip(ranked[0][0] + 0.02, 0, 1)
    least = ranked[0][0] - margin * (chance * (1 - chance) + 0.008)
    return [stop for stop in ranked[:width] if stop[0] >= least]


@cache
def slow_value_ahead(position, variant, depth):
    if not position.cards_left:
        return 1.0

    def best(after):
        stops = best_few(valued_stops(after, variant), WIDTH, MARGIN)
        if depth == 1:
            return stops[0][0]
        return max(slow_value_ahead(end, variant, depth - 1) for _, _, end in stops)

    return np.mean([best(after) for after in slow.draws(position)])


@settings(max_examples=60)
@given(positions(max_height=3, max_stock=2 + ENDGAME), variants)
def test_endgames_equal_a_plain_expectimax(position, variant):
    assume(position.legal_moves(variant))
    move = master.chooser(variant)(view_of(position, variant))
    best = slow.exact_value(position, variant)
    assert slow.exact_move_value(position, move, variant) == best
    if position.stock:
        value = kernel_value(position, variant, len(position.stock))
        assert value == pytest.approx(float(slow.exact_move_value(position, DRAW, variant)))


@settings(max_examples=20)
@given(positions(max_stock=6), variants)
def test_the_pruned_search_equals_its_slow_twin(position, variant):
    assume(len(position.stock) > 2 and len(slow.stops(position, variant)) < 20)
    assert kernel_value(position, variant, 2) == pytest.approx(
        slow_value_ahead(position, variant, 2)
    )


def test_a_move_comes_from_deepening_on_ever_fewer_runs():
    variant, choose = Variant("wrap"), master(effort=2).chooser(Variant("wrap"))
    changed = 0
    for number in range(1, 41):
        position = Deck(seed=3).position(number)
        stops = valued_stops(position, variant)
        for depth, (width, margin) in enumerate(DEEPENING[:2], start=1):
            stops = best_few(stops, width, margin)
            stops = [(kernel_value(end, variant, depth), move, end) for _, move, end in stops]
        move = choose(view_of(position, variant))
        assert move == best_few(stops, 1, 0)[0][1]
        changed += move != expert.moves(position, variant)[0]
    assert changed


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_the_memo_changes_nothing(variant):
    position = Deck(seed=3).position(1)
    assert kernel_value(position, variant, 3, slots=1) == kernel_value(position, variant, 3)
    engine = master(effort=1).engine(variant)
    together = engine.play(Deck().block(1, 12)).strokes.tolist()
    assert together == [engine.play(Deck().block(deal, 1)).strokes[0] for deal in range(1, 13)]


@pytest.mark.parametrize("effort", [0, len(DEEPENING) + 1, 1.5])
def test_an_effort_out_of_range_is_refused(effort):
    with pytest.raises(InputError, match="effort"):
        master(effort=effort)


def test_even_the_least_effort_beats_expert():
    block, variant = Deck(seed=1).block(1, 1000), Variant("wrap")
    searched, plain = (
        player.engine(variant).play(block).strokes for player in (master(effort=1), expert)
    )
    assert (searched == 0).mean() > (plain == 0).mean()
    assert searched.mean() < plain.mean()


@pytest.mark.slow
@pytest.mark.parametrize(("rules", "target"), [("strict", 0.09), ("wrap", 0.55)])
def test_it_meets_its_target_on_deals_that_it_never_trained_on(rules, target):
    strokes = master.engine(Variant(rules)).play(Deck(seed=1).block(1, 1500)).strokes
    assert (strokes == 0).mean() > target
