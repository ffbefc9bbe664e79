"""The plain exhaustive search: the solver's baseline, and the unpruned twin in its tests."""

import numba
import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.bits import count_bits, members
from golfsim.game.rules import Variant
from golfsim.solver.golf_sweeps import COLUMN_CARDS, COLUMN_HEIGHT, COLUMNS, STOCK_SIZE

NO_ROOM = 1000
STRIDES = (COLUMN_HEIGHT + 1) ** np.arange(COLUMNS + 1)


def exhaustive_scores(deals: NDArray[np.int8], variant: Variant) -> list[int]:
    """The best traditional score of each row of 52 ranks."""
    seen = np.empty((STRIDES[-1], STOCK_SIZE + 1), np.uint16)
    return [_search(deal, np.array(variant.accepts), variant.must_play, seen) for deal in deals]


@numba.njit
def _search(deal, accepts, must_play, seen):
    """Visit each reachable (heights, cards drawn, top rank) once. `seen` has a bit for each."""
    seen.fill(0)
    stack = np.zeros(((COLUMNS + 1) * len(deal), 5), np.int64)
    full = 0
    for column in range(COLUMNS):
        full |= COLUMN_HEIGHT << 3 * column
    size = _push(stack, 0, seen, STRIDES[-1] - 1, full, COLUMN_CARDS, 0, deal[COLUMN_CARDS])
    best = COLUMN_CARDS
    while size:
        size -= 1
        index, heights, left = stack[size, 0], stack[size, 1], stack[size, 2]
        drawn, fitting, can_play = stack[size, 3], accepts[stack[size, 4]], False
        best = min(best, left if left else drawn - STOCK_SIZE)
        for column in range(COLUMNS):
            height = heights >> 3 * column & 7
            rank = deal[column * COLUMN_HEIGHT + height - 1]
            if height and fitting >> rank & 1:
                can_play = True
                child, lower = index - STRIDES[column], heights - (1 << 3 * column)
                size = _push(stack, size, seen, child, lower, left - 1, drawn, rank)
        if left and drawn < STOCK_SIZE and not (must_play and can_play):
            top = deal[COLUMN_CARDS + 1 + drawn]
            size = _push(stack, size, seen, index, heights, left, drawn + 1, top)
    return best


@numba.njit(forceinline=True)
def _push(stack, size, seen, index, heights, left, drawn, top):
    if seen[index, drawn] >> top & 1:
        return size
    seen[index, drawn] |= 1 << top
    stack[size, 0], stack[size, 1], stack[size, 2] = index, heights, left
    stack[size, 3], stack[size, 4] = drawn, top
    return size + 1


def exhaustive_family_scores(packs: NDArray[np.int8], variant: Variant) -> list[int]:
    """The same for any game whose positions fit one word, with a hash set of those visited."""
    game, layout = variant.game, variant.game.layout
    assert layout.cards + 4 + game.stock.bit_length() < 64
    above = np.zeros(layout.cards, np.int64)
    for start, size, slots in zip(layout.starts, layout.sizes, layout.covered_by, strict=True):
        above[start : start + size - 1] = [2 << card for card in range(start, start + size - 1)]
        above[start] |= sum(1 << slot for slot in slots)
    accepts, seen, scores = np.array(variant.accepts), np.empty(2**12, np.int64), []
    for pack in packs:
        top = pack[layout.cards] if game.foundation != "none" else 0
        deal = (pack[: layout.cards], int(top), pack[game.stock_start : game.dealt])
        while (score := _search_family(*deal, above, accepts, variant.must_play, seen)) == NO_ROOM:
            seen = np.empty(2 * len(seen), np.int64)
        scores.append(score)
    return scores


@numba.njit
def _search_family(ranks, top, stock, above, accepts, must_play, seen):
    """A position is a bit for each card left, then the top rank, then the cards drawn."""
    seen.fill(-1)
    cards = len(ranks)
    tableau, fitting = (1 << cards) - 1, np.zeros(len(accepts), np.int64)
    for rank in range(len(accepts)):
        for card in range(cards):
            fitting[rank] |= (accepts[rank] >> ranks[card] & 1) << card
    stack = np.zeros((cards + 1) * (cards + len(stock) + 1), np.int64)
    stack[0], size, best, visited = tableau | top << cards, 1, cards, 0
    while size:
        size, visited = size - 1, visited + 1
        if 2 * (visited + len(stack)) > len(seen):
            return NO_ROOM
        left, top, drawn = (
            stack[size] & tableau,
            stack[size] >> cards & 15,
            stack[size] >> cards + 4,
        )
        best, can_play = min(best, count_bits(left) if left else drawn - len(stock)), False
        for card in members(left & fitting[top]):
            if not left & above[card]:
                can_play = True
                size = _add(
                    stack, size, seen, left ^ 1 << card | (drawn << 4 | ranks[card]) << cards
                )
        if left and drawn < len(stock) and not (must_play and can_play):
            size = _add(stack, size, seen, left | (drawn + 1 << 4 | stock[drawn]) << cards)
    return best


@numba.njit(forceinline=True)
def _add(stack, size, seen, position):
    mixed = np.uint64(position ^ position >> 29) * np.uint64(0x2545F4914F6CDD1D)
    slot = np.int64(mixed >> 32) & len(seen) - 1
    while seen[slot] >= 0:
        if seen[slot] == position:
            return size
        slot = slot + 1 & len(seen) - 1
    seen[slot] = stack[size] = position
    return size + 1
