"""`tallest` as a tuned scalar loop for any game, with its shape fixed at compile time."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from golfsim import Variant


def scalar_loop(variant: Variant) -> Callable[[Any], Any]:
    """A function from a row of ranks for each deal to the strokes of each."""
    return _in_slots(variant) if variant.game.layout.overlaps else _in_columns(variant)


def _in_columns(variant: Variant) -> Any:
    game, accepts = variant.game, np.array(variant.accepts)
    places, cards, sizes = game.layout.places, game.layout.cards, np.array(game.layout.sizes)
    starts, first_draw, dealt = np.array(game.layout.starts), game.stock_start, game.dealt

    @numba.njit
    def play(ranks: Any) -> Any:
        strokes = np.empty(len(ranks), np.int8)
        keys, exposed = np.empty(places, np.int64), np.empty(places, np.int64)
        for row, deal in enumerate(ranks):
            for place in range(places):
                keys[place] = sizes[place] * 64 + 63 - place  # Tallest first, then leftmost.
                exposed[place] = deal[starts[place] + sizes[place] - 1]
            left, top, draw = cards, np.int64(deal[cards] * (first_draw > cards)), first_draw
            while left:
                fitting, best = accepts[top], 0
                for place in range(places):
                    best = max(best, keys[place] * (fitting >> exposed[place] & 1))
                if best:
                    place, size = 63 - (best & 63), (best >> 6) - 1
                    top, left, keys[place] = exposed[place], left - 1, best - 64
                    exposed[place] = deal[starts[place] + size - 1] if size else 0
                elif draw < dealt:
                    top, draw = np.int64(deal[draw]), draw + 1
                else:
                    break
            strokes[row] = left
        return strokes

    return play


def _in_slots(variant: Variant) -> Any:
    game, layout, accepts = variant.game, variant.game.layout, np.array(variant.accepts)
    cards, first_draw, dealt = layout.cards, game.stock_start, game.dealt
    above = np.array([sum(1 << each for each in slots) for slots in layout.covered_by])
    below = np.array(
        [
            sum(1 << each for each in range(cards) if above[each] >> slot & 1)
            for slot in range(cards)
        ]
    )
    keys = np.array([(1 + len(each)) * 64 + 63 - slot for slot, each in enumerate(layout.beneath)])
    opening = sum(1 << slot for slot in range(cards) if not above[slot])

    @numba.njit
    def play(ranks: Any) -> Any:
        strokes = np.empty(len(ranks), np.int8)
        for row, deal in enumerate(ranks):
            held, free = (1 << cards) - 1, opening
            left, top, draw = cards, np.int64(deal[cards] * (first_draw > cards)), first_draw
            while left:
                fitting, best, slots = accepts[top], 0, free
                while slots:
                    slot, slots = trailing_zeros(slots), slots & slots - 1
                    best = max(best, keys[slot] * (fitting >> deal[slot] & 1))
                if best:
                    slot = 63 - (best & 63)
                    top, left, slots = np.int64(deal[slot]), left - 1, below[slot]
                    held, free = held ^ 1 << slot, free ^ 1 << slot
                    while slots:
                        slot, slots = trailing_zeros(slots), slots & slots - 1
                        free |= (above[slot] & held == 0) << slot
                elif draw < dealt:
                    top, draw = np.int64(deal[draw]), draw + 1
                else:
                    break
            strokes[row] = left
        return strokes

    return play
