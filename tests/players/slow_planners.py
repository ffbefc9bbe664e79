"""Slow, obvious twins of the learned evaluation and of the searches built on it."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import chain, combinations

import numpy as np

from golfsim.game.cards import ACE, KING, UNKNOWN, Card
from golfsim.game.rules import DRAW
from golfsim.players.learned.features import features_of

STROKE_COST = Fraction(1, 256)


def ranks(cards):
    return [card.rank for card in cards]


def distance(rank, other, variant):
    step = other - rank
    return (step + 6) % 13 - 6 if variant.fits(ACE, on=KING) else step


def features(position, variant):
    """Each feature of a position, as a kind and a rank."""
    kinds, layout = features_of(variant), variant.game.layout
    seen = [ranks(column[position.face_down(at) :]) for at, column in enumerate(position.columns)]

    def card(first, second, rank):
        return kinds.cards[first, second, max(rank - KING, 0)], rank

    def pair(group, rank, other, one_fact, two_fact):
        if max(rank, other) <= KING and abs(step := distance(rank, other, variant)) <= 3:
            yield group + 4 * (step + 3) + 2 * two_fact + one_fact, rank

    def lying_on(slot):
        return [each for each in layout.covered_by[slot] if position.columns[each]]

    for place, column in enumerate(position.columns):
        top = seen[place][-1] if seen[place] else UNKNOWN
        if column and layout.overlaps:
            alone = sum(lying_on(each) == [place] for each in range(layout.places))
            yield card(
                place, 2 + min(len(on), 2) if (on := lying_on(place)) else min(alone, 2), top
            )
        elif column and layout.face_down:
            yield card(len(column), len(column), top)
        elif column:
            yield from (card(len(column), at + 1, rank) for at, rank in enumerate(seen[place]))
            for lower, upper in combinations(range(len(column)), 2):
                facts = upper == len(column) - 1, upper == lower + 1
                yield from pair(kinds.pairs, seen[place][upper], seen[place][lower], *facts)
    for one, other, is_sibling in kinds.links.tolist():
        if seen[one] and seen[other]:
            facts = not lying_on(one), len(lying_on(other)) == 1 - is_sibling
            group = kinds.siblings if is_sibling else kinds.pairs
            yield from pair(group, seen[one][0], seen[other][0], *facts)
    in_sight, unseen = Counter(chain(*seen)), Counter(ranks(position.unseen))
    for rank in variant.game.ranks:
        group = kinds.counts if rank <= KING else kinds.joker_counts
        yield group + sum(range(in_sight[rank] + unseen[rank] + 1)) + unseen[rank], rank
    yield kinds.stages + stage(position), 7
    if position.waits:
        yield kinds.foundations + (position.foundation.rank > KING), position.foundation.rank


def stage(position):
    return len(position.stock) - (not position.game.layout.face_down)


def unpacked(weights):
    """The file's whole numbers as the real numbers that they stand for."""
    return [weights.features / 64, *(array / 8192 for array in weights[1:])]


def outputs(position, variant, weights, rounded=True):
    """The log odds of a win and the strokes expected, for a player about to see a card."""
    by_feature, gates, hidden, biases, heads = weights
    sums = np.zeros_like(gates)
    for kind, rank in features(position, variant):
        for unit in range(ACE, KING + 1):
            if abs(step := distance(rank if rank <= KING else 7, unit, variant)) <= 6:
                sums[unit - 1] += by_feature[kind, step + 6]
    gated = np.maximum(sums, 0) * gates
    pooled = (np.floor(gated * 128) / 128 if rounded else gated).sum(axis=0) / 4
    layer = pooled @ hidden + biases[stage(position)]
    logit, strokes = heads[stage(position)] @ np.maximum(layer, layer / 8)
    return logit, 4 * strokes


def logistic(logit):
    odds = (1 + abs(logit) / 64) ** (64 * np.sign(logit))
    return odds / (1 + odds)


def stops(position, variant):
    """Each position at which a run can stop, with the leftmost move that leads there."""
    found = {}

    @cache
    def visit(here, first):
        moves = here.legal_moves(variant)
        if DRAW in moves or not moves:
            found.setdefault((here.columns, here.waits and here.foundation.rank), (first, here))
        for column in [] if here.waits else here.plays(variant):
            visit(here.after(column, variant), column if first == DRAW else first)

    visit(position, DRAW)
    return list(found.values())


def final_value(position):
    return (position.cards_left == 0) - STROKE_COST * position.cards_left


def with_backs(position):
    """As it is seen, with a back for each card of the stock too."""
    seen = position.as_seen()
    gone = tuple(seen.unnamed()) if seen.is_known else seen.discards
    return replace(seen, stock=(Card(UNKNOWN),) * len(seen.stock), discards=gone)


def chances(stop, variant):
    """Each position that may follow a stop, once one more card is seen, with its chance."""
    drawn = stop if stop.waits else stop.after(DRAW, replace(variant, draw="any"))
    return [(odds, replace(at, discards=tuple(sorted(at.discards)))) for odds, at in drawn.turns()]


@cache
def exact_value(position, variant):
    """Plain expectimax, one move at a time, in fractions."""
    if position.waits:
        return sum(odds * exact_value(at, variant) for odds, at in chances(position, variant))
    values = [
        exact_value(position.after(m, variant), variant) for m in position.legal_moves(variant)
    ]
    return max(values) if values else final_value(position)
