"""The examples that open the solvers' files are true."""

from dataclasses import replace

import numpy as np
import pytest

from golfsim.game.cards import Card
from golfsim.game.definitions import load_game
from golfsim.game.position import Position
from golfsim.game.rules import DRAW, Variant
from golfsim.players.odds.odds import odds
from golfsim.solver.general.search import best_line
from golfsim.solver.general.tables import deal_of, solver_rules
from golfsim.solver.golf_odds.states import number_multisets, number_rows, number_state
from golfsim.solver.solve import solve

TWO_COLUMNS = load_game({"columns": 2, "height": 2, "stock": 2})


def test_the_general_sweep_leaves_one_card():
    position = Position.from_ranks([[4, 5], [7, 6]], 6, [], TWO_COLUMNS)
    assert solve(position)[:3] == (1, 0, (0, 1, 1))


def test_the_general_search_writes_cards_and_times():
    position = Position.from_ranks([[4, 5], [7, 6]], 6, [9, 3], TWO_COLUMNS)
    found = best_line(solver_rules(Variant(game=TWO_COLUMNS)), deal_of(position), 5, -2)
    assert found == (0, [[1, 3], [3, 3], [2, 3], [0, 1]])


def test_states_are_mixed_radix_numbers():
    columns = [[4, 9, 10, 9, 4], [2, 2, 6, 6, 7], [7, 7, 10, 12, 12], [], [], [], []]
    start = Position.from_ranks(columns, 1, [5, 3, 5, 8, 11])
    rows = number_rows(start, Variant(), np.zeros(16, np.uint8))
    stocks = number_multisets(start, Variant())
    assert (stocks.ranks.tolist(), stocks.strides.tolist()) == ([3, 8, 11, 5], [1, 2, 4, 8])
    later = Position.from_ranks([[4, 9], [], [7], [], [], [], []], 5, [3, 5, 8, 11])
    state = number_state(rows, stocks, start, later)
    assert (state.row, 8 * state.ordinal + state.lane) == (38, 15)


@pytest.mark.slow
def test_one_of_two_orders_wins():
    position = Position.from_ranks([[5, 9], [], [], [], [], [], []], 1, [4, 10])
    assert odds(position).moves == {DRAW: 0.5}


@pytest.mark.slow
def test_a_partner_that_is_buried_in_the_waste_is_lost():
    game = load_game({"peaks": 1, "height": 2, "pairs": 13, "passes": 1, "goal": "tableau"})
    position = Position.from_deal(game.pack, game)
    columns = tuple((Card(rank),) for rank in (5, 9, 13))
    position = replace(position, columns=columns, stock=tuple(map(Card, (8, 2, 4))))
    assert solve(position)[:3] == (1, 0, (2, DRAW, DRAW, 4, 1))
