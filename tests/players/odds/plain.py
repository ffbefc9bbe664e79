"""Twins of the kernels behind `odds` and `replay`, for small boards. They compile nothing."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from golfsim import DRAW, view_of
from golfsim.game.cards import Card
from golfsim.game.deals.block import Outcomes
from golfsim.game.position import line_of
from golfsim.players.built_in.basic import tallest
from golfsim.players.odds import methods
from golfsim.solver.solve import Solution


@cache
def value(view, objective="win"):
    if view.turns():
        return sum(share * value(then, objective) for share, then in view.turns())
    if view.is_over():
        return float(view.cards_left == 0 if objective == "win" else view.cards_left)
    return (max if objective == "win" else min)(values(view, objective).values())


def values(view, objective="win"):
    found = {place: value(view.after(place), objective) for place in view.plays()}
    if view.cards_left and view.can_draw():
        found[DRAW] = sum(share * value(then, objective) for share, then in view.draws())
    return found


def solve(position, variant):
    def best(at):
        rests = [(m, best(at.after(m, variant))) for m in at.legal_moves(variant)]
        lines = ((strokes, stock, (move, *moves)) for move, (strokes, stock, moves) in rests)
        return min(lines, key=lambda x: (x[0], -x[1]), default=(*at.outcome, ()))

    return Solution(*best(position), variant.rules, variant.draw)


def filled_in(position, deal):
    """A position with its hidden cards as a sampled deal has them."""
    game, cards = position.game, [Card(rank) for rank in deal.tolist()]
    places = zip(game.layout.starts, position.columns, strict=True)
    stock = position.stock[: position.stock_seen] + tuple(cards[game.stock_start :])
    return replace(
        position,
        columns=tuple(tuple(cards[start : start + len(pile)]) for start, pile in places),
        stock=stock[: len(position.stock)],
        stock_order_known=True,
        set_aside=(),
        discards=(),
    )


def perfect_play(position, variant, deals, won, scale, pool):
    deals = deals[: methods._MOST_SOLVED]
    strokes = cache(lambda dealt: solve(dealt, variant).strokes)
    found = [strokes(filled_in(position, deal)) for deal in deals]
    return scale.mean(scale.results(np.array(found))), len(deals)


class Finisher:
    """`tallest`, from one position."""

    name = "tallest"

    def __init__(self, position):
        self.position = position

    def engine_from(self, view):
        variant = view.packed_tables.variant

        @cache
        def outcome(dealt, opening):
            start = line_of(dealt, opening, variant)[-1]
            return line_of(start, tallest.moves(start, variant), variant)[-1].outcome

        def play(deals, record):
            opening = tuple(int(move) for move in record[0] if move >= DRAW)
            dealt = (filled_in(self.position, deal) for deal in deals)
            return Outcomes(*np.array([outcome(each, opening) for each in dealt], np.int8).T)

        return play

    def speed_in(self, variant):
        return 200  # So that the samples are shared out.


@pytest.fixture
def plainly(monkeypatch):
    """Put the twins in the kernels' places. A search gives up at over three hidden cards."""
    positions = {}

    def remembered_view(position, variant):
        positions[view := view_of(position, variant)] = position
        return view

    def searched(view, objective):
        if view._hidden_cards() > 3:
            return None
        return {(move,): each for move, each in values(view, objective.name).items()}

    def swept(line, variant, objective, progress, **_):
        progress(0.0)
        return [values(view_of(each, variant), objective.name) for each in line]

    def played(view, players, *rest):
        return methods.played_out(view, [Finisher(positions[view])], *rest)

    for name, twin in {
        "players.odds.odds.view_of": remembered_view,
        "players.odds.odds.searched_values": searched,
        "players.odds.odds.golf_values": swept,
        "players.odds.odds.played_out": played,
        "players.odds.odds.perfect_play": perfect_play,
        "studies.replays.replay.solve": solve,
        "studies.replays.steps.solve": solve,
    }.items():
        monkeypatch.setattr(f"golfsim.{name}", twin)
    monkeypatch.setattr(methods, "_golf_known", {})
