"""Slow, obvious twins of the learned evaluation and of the searches built on it."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import combinations

import numpy as np

from golfsim.game.cards import ACE, KING
from golfsim.game.rules import DRAW

STROKE_COST = Fraction(1, 256)


def ranks(cards):
    return [card.rank for card in cards]


def distance(rank, other, variant):
    step = other - rank
    return (step + 6) % 13 - 6 if variant.fits(ACE, on=KING) else step


def features(position, variant):
    """Each feature of a position, as a kind and a rank."""
    for column in map(ranks, position.columns):
        for place, rank in enumerate(column):
            yield sum(range(len(column))) + place, rank
        for lower, upper in combinations(range(len(column)), 2):
            step = distance(column[upper], column[lower], variant)
            touching, exposed = upper == lower + 1, upper == len(column) - 1
            if abs(step) <= 3:
                yield 15 + 4 * (step + 3) + 2 * touching + exposed, column[upper]
    in_columns, in_stock = Counter(ranks(sum(position.columns, ()))), Counter(ranks(position.stock))
    for rank in range(ACE, KING + 1):
        yield 43 + sum(range(in_columns[rank] + in_stock[rank] + 1)) + in_stock[rank], rank
    yield 57 + len(position.stock), 7


def unpacked(weights):
    """The file's whole numbers as the real numbers that they stand for."""
    return [weights.features / 64, *(array / 8192 for array in weights[1:])]


def outputs(position, variant, weights, rounded=True):
    """The log odds of a win and the strokes expected, for a player about to draw."""
    by_feature, gates, hidden, biases, heads = weights
    sums = np.zeros_like(gates)
    for kind, rank in features(position, variant):
        for unit in range(ACE, KING + 1):
            if abs(step := distance(rank, unit, variant)) <= 6:
                sums[unit - 1] += by_feature[kind, step + 6]
    gated = np.maximum(sums, 0) * gates
    pooled = (np.floor(gated * 128) / 128 if rounded else gated).sum(axis=0) / 4
    layer = pooled @ hidden + biases[len(position.stock) - 1]
    logit, strokes = heads[len(position.stock) - 1] @ np.maximum(layer, layer / 8)
    return logit, 4 * strokes


def logistic(logit):
    odds = (1 + abs(logit) / 64) ** (64 * np.sign(logit))
    return odds / (1 + odds)


def stops(position, variant):
    """Each layout at which a run can stop, with the leftmost move that leads there."""
    found = {}

    @cache
    def visit(here, first):
        moves = here.legal_moves(variant)
        if DRAW in moves or not moves:
            found.setdefault(here.columns, (first, here))
        for column in here.plays(variant):
            visit(here.after(column, variant), column if first == DRAW else first)

    visit(position, DRAW)
    return list(found.values())


def final_value(position):
    return (position.cards_left == 0) - STROKE_COST * position.cards_left


def draws(position):
    """The position after each card that the stock might turn up."""
    for index, card in enumerate(position.stock):
        rest = position.stock[:index] + position.stock[index + 1 :]
        yield replace(position, foundation=card._replace(suit=""), stock=tuple(sorted(rest)))


@cache
def exact_value(position, variant):
    """Plain expectimax, one move at a time, in fractions."""
    moves = position.legal_moves(variant)
    values = [exact_move_value(position, move, variant) for move in moves]
    return max(values) if moves else final_value(position)


def exact_move_value(position, move, variant):
    if move != DRAW:
        return exact_value(position.after(move, variant), variant)
    return sum(exact_value(after, variant) for after in draws(position)) / len(position.stock)
