from functools import cache

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import golfsim
from golfsim.common.errors import InputError
from golfsim.engines.viewing import view_of
from golfsim.game.deals.decks import Deck
from golfsim.game.rules import VARIANTS, Variant
from golfsim.players.built_in.expert import expert, master
from golfsim.players.learned.search import DEEPENING, ENDGAME, MARGIN, WIDTH, new_memo, value_ahead
from tests.players import slow_planners as slow
from tests.players.odds import plain
from tests.players.test_expert import TRIPEAKS, best_of, found_stops, network_for
from tests.strategies import positions, variants


def kernel_value(position, variant, depth, slots=2**10):
    view = position if isinstance(position, tuple) else view_of(position, variant)
    return value_ahead(network_for(view), new_memo(variant, slots), view, depth)


def best_few(stops, width, margin):
    ranked = sorted(stops, key=lambda stop: (-stop[2], stop[1].packed_sizes[::-1]))
    chance = np.clip(ranked[0][2] + 0.02, 0, 1)
    least = ranked[0][2] - margin * (chance * (1 - chance) + 0.008)
    return [stop for stop in ranked[:width] if stop[2] >= least]


@cache
def slow_value_ahead(position, variant, depth):
    if not position.cards_left or not (position.stock or position.waits):
        return float(slow.final_value(position))

    def best(after):
        stops = best_few(found_stops(after, variant), WIDTH, MARGIN)
        if depth == 1:
            return stops[0][2]
        kept = {(end.packed_sizes, end.packed_waiting and end.foundation) for _, end, _ in stops}
        ends = [(view_of(end, variant), end) for _, end in slow.stops(after, variant)]
        ends = [at for x, at in ends if (x.packed_sizes, x.packed_waiting and x.foundation) in kept]
        return max(slow_value_ahead(end, variant, depth - 1) for end in ends)

    return sum(chance * best(after) for chance, after in slow.chances(position, variant))


def late_in_tripeaks(number, hidden):
    position = Deck(seed=3, game=TRIPEAKS.game).position(number)
    for move in expert.moves(position, TRIPEAKS):
        if len(position.unseen) <= hidden:
            break
        position = position.after(move, TRIPEAKS)
    return position


def late(hidden):
    return st.tuples(
        st.integers(1, 999).map(lambda n: late_in_tripeaks(n, hidden)), st.just(TRIPEAKS)
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "cases",
    [st.tuples(positions(max_height=3, max_stock=4), variants), late(4)],
    ids=["golf", "peaks"],
)
@settings(max_examples=40)
@given(data=st.data())
def test_endgames_equal_a_plain_expectimax(cases, data):
    position, variant = data.draw(cases)
    assume(position.legal_moves(variant) and len(position.unseen) <= 2 + ENDGAME)
    move, scores = master.weigh(position, variant)
    position = slow.with_backs(position)
    exact = {m: slow.exact_value(position.after(m, variant), variant) for m in scores}
    assert exact[move] == slow.exact_value(position, variant)
    assert scores == pytest.approx({each: float(value) for each, value in exact.items()})


@pytest.mark.slow
@settings(max_examples=30)
@given(positions(max_height=3, max_stock=4), variants)
def test_endgames_for_strokes_equal_a_plain_expectimax(position, variant):
    assume(position.cards_left and position.legal_moves(variant))
    move, scores = master(objective="strokes").weigh(position, variant)
    exact = plain.values(view_of(position, variant), "strokes")
    assert exact[move] == pytest.approx(min(exact.values()))
    assert scores == pytest.approx({each: -exact[each] for each in scores})


@pytest.mark.slow
@pytest.mark.parametrize(
    "cases", [st.tuples(positions(max_stock=6), variants), late(9)], ids=["golf", "peaks"]
)
@settings(max_examples=10)
@given(data=st.data())
def test_the_pruned_search_equals_its_slow_twin(cases, data):
    position, variant = data.draw(cases)
    assume(len(position.stock) > 2 and len(slow.stops(position, variant)) < 20)
    expected = slow_value_ahead(slow.with_backs(position), variant, 2)
    assert kernel_value(position, variant, 2) == pytest.approx(expected)


@pytest.mark.slow
def test_a_move_comes_from_deepening_on_ever_fewer_runs():
    variant, choose = Variant("wrap"), master(effort=2).chooser(Variant("wrap"))
    changed = 0
    for number in range(1, 41):
        position = Deck(seed=3).position(number)
        stops = found_stops(position, variant)
        for depth, (width, margin) in enumerate(DEEPENING[:2], start=1):
            stops = best_few(stops, width, margin)
            stops = [(move, end, kernel_value(end, variant, depth)) for move, end, _ in stops]
        move = choose(view_of(position, variant))
        assert move == best_of(stops)[0]
        changed += move != expert.moves(position, variant)[0]
    assert changed


@pytest.mark.slow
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


@pytest.mark.slow
def test_three_runs_to_one_layout_take_one_place_on_the_shortlist():
    played = golfsim.run(players="master", rules="wrap", draw="stuck", deals=[235, 7474])
    assert played.games()[["strokes", "stock_left"]].to_numpy().tolist() == [[0, 1], [0, 2]]


@pytest.mark.slow
def test_even_the_least_effort_beats_expert():
    block, variant = Deck(seed=1).block(1, 1000), Variant("wrap")
    searched, quick = (
        player.engine(variant).play(block).strokes for player in (master(effort=1), expert)
    )
    assert (searched == 0).mean() > (quick == 0).mean()
    assert searched.mean() < quick.mean()


@pytest.mark.slow
@pytest.mark.parametrize(("rules", "target"), [("strict", 0.09), ("wrap", 0.55)])
def test_it_meets_its_target_on_deals_that_it_never_trained_on(rules, target):
    strokes = master.engine(Variant(rules)).play(Deck(seed=1).block(1, 1500)).strokes
    assert (strokes == 0).mean() > target


@pytest.mark.slow
def test_for_strokes_it_leaves_fewer_cards_than_expert_does():
    block = Deck(seed=1).block(1, 400)
    searched, quick = (
        each(objective="strokes").engine(Variant()).play(block).strokes for each in (master, expert)
    )
    assert searched.mean() < quick.mean() - 0.3
