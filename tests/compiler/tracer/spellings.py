"""What people write first, in many spellings. Each must take the vector path."""

import math
import operator
from math import sqrt
from typing import NamedTuple

import numpy as np

BONUS = [0, 0.5, 0, 1, 1, 2.25, 2, 0, 0, -1, 0, 3, -0.5, 4, 0]
BY_RANK = {1: 2, 12: 0.5, 13: 3.5}
GRID = [[rank * height % 5 for height in range(14)] for rank in range(15)]
ARRAY, MATRIX = np.linspace(0, 1, 15), np.array(GRID)


class Weights(NamedTuple):
    height: float
    rank: float


WEIGHTS = Weights(1.0, -0.13)


def counts_with_an_if(play, weight=0.6):
    count = 0
    for column in range(play.places):
        if column != play.column and play.fits(play.exposed(column), on=play.rank):
            count += 1
    return play.height + weight * count


def skips_and_stops(play):
    score = 0
    for column in range(7):
        card = play.exposed(column)
        if not card or column == play.column:
            continue
        if card == play.rank:
            score -= 1
        elif abs(card - play.rank) in (1, 12):
            score += 0.75
            if score > 1:
                break
    else:
        score -= 0.25
    return score


def loops_in_loops(play):
    pairs = 0
    for left in range(7):
        for right in range(left + 1, 7):
            if left != play.column != right and play.fits(play.exposed(left), play.exposed(right)):
                pairs = pairs + 1
    return pairs


def sums_generators(play, weight=0.1):
    takers = sum(play.unseen(rank) for rank in range(1, 14) if play.fits(play.rank, on=rank))
    tops = sum(weight * play.exposed(c) for c in range(7) if c != play.column)
    return takers / 3 - tops + sum([play.in_columns(play.rank), 0.1, play.height, 0.7], 2)


def uses_any_all_min_and_max(play, cap=2.5):
    heights = tuple(play.fair_view.height(column) for column in range(7))
    followed = any(play.fits(play.exposed(c), play.rank) for c in range(7))
    lowest = min((h for h in heights if h), default=0)
    level = all(h <= play.height for h in heights) + 0
    return min(play.height, cap) + max(1, *heights) * followed - max(0.0, lowest - 1.5, level)


def takes_powers_and_roots(play, power=1.5, decay=0.9):
    spread = abs(play.rank - 7) ** 2 + (play.height / 5) ** 2 + 2**play.height - 2**-play.height
    smooth = math.sqrt(play.stock_left) * sqrt(play.rank) + play.unseen(play.rank) ** 0.5
    return play.height**power * decay**play.stock_left + smooth - spread / 9


def calls_math(play, scale=0.37):
    x = scale * play.rank - play.height / 3
    curve = math.exp(-abs(x)) + math.log(play.cards_left) + math.tanh(x) + math.log(play.rank, 2)
    return curve + round(x) - int(x) + math.floor(x) % 2 + x % 0.7 - x // -0.4 + pow(abs(x), 1.1)


def indexes_tables(play, by_rank=tuple(rank % 4 / 3 for rank in range(13)), steps=(3, -1, 2)):
    score = BONUS[play.beneath()] + BY_RANK.get(play.rank, 0) + by_rank[(play.rank - 1) % 13]
    score += GRID[play.rank][play.height] + steps[-1 - play.column % 3] + (play.rank in BY_RANK)
    return score + WEIGHTS.rank * play.rank


def indexes_arrays(play):
    return ARRAY[play.rank] * play.height + MATRIX[play.rank, play.height] - ARRAY[play.beneath()]


def zips_weights(play, weights=(1.0, 0.3, -0.7)):
    terms = play.height, play.fits(play.beneath(), play.rank), play.unseen(play.rank)
    dot = sum(w * x for w, x in zip(weights, terms, strict=True))
    return dot + sum(map(operator.mul, weights[1:], terms))


def fills_lists(play):
    counts, others = [0] * 15, []
    for column in range(7):
        counts[play.exposed(column)] += 1
        if play.exposed(column) > play.rank:
            others.append(play.exposed(column))
    steps = sum(index * rank for index, rank in enumerate(others))
    return 9 * counts[play.rank] - len(others) + (others[-1] if others else 0) + steps % 3


def counts_different_ranks(play):
    ranks = {play.exposed(c) for c in range(7) if c != play.column} | {play.beneath()}
    seen = set()
    for depth in range(play.height):
        seen.add(play.beneath(depth))
    return 3 * len(ranks - {0}) + len(seen) + (play.rank + 1 in seen)


def follows_a_chain(play, longest=3):
    depth = 1
    while depth < play.height and play.fits(play.beneath(depth), on=play.beneath(depth - 1)):
        depth += 1
    return depth + sum(play.beneath(each) == 13 for each in range(longest))


def keeps_a_best_so_far(play):
    best = None
    for column in range(7):
        fits = (height := play.fair_view.height(column) + 1) > 1
        if fits and play.fits(play.exposed(column), play.rank) and (best is None or height > best):
            best = height
    return -math.inf if best is None and play.rank == 2 else best


def place_of(play, rank):
    for column in range(7):
        if play.exposed(column) == rank:
            return column
    return None


def has_helpers(play, weight=2, is_bold=True):
    def worth(column):
        return weight * play.fair_view.height(column) - play.exposed(column) / 8

    found = place_of(play, play.rank + 1)
    richest = max(range(7), key=worth)
    if found is not None and is_bold:
        return worth(found)
    return (richest == play.column) + sorted(play.exposed(c) for c in range(7))[-2] // weight


def looks_one_play_ahead(play):
    then = play.fair_view.after(play.column)
    deepest = max([then.height(column) for column in then.plays()], default=0)
    return 2 * len(then.plays()) + deepest + then.in_columns(play.rank) + then.can_draw()


def divides_with_care(play):
    assert 1 <= play.rank <= 14
    share = play.unseen(play.rank) / play.stock_left if play.stock_left else 0
    return share + (play.beneath() and 12 // play.beneath()) + float(play.height > 2.5)


SPELLINGS = [
    each
    for each in list(globals().values())
    if getattr(each, "__module__", "") == __name__ and each not in (Weights, WEIGHTS, place_of)
]
