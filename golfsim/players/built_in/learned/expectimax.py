"""Look several draws ahead: average over the unseen ranks, and take the best stop after each.

A search as deep as the stock is exact: it tries every stop and never asks the network. A shallower
one follows only the stops that the network ranks near the best.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.game.cards import KING
from golfsim.game.rules import Variant
from golfsim.kernels.jit import inlined, kernel
from golfsim.players.built_in.learned.network import entry, final_value, total
from golfsim.players.built_in.learned.stops import best_stop, find_stops, stop_heights
from golfsim.players.built_in.learned.tables import Tables, tables_with
from golfsim.players.built_in.learned.weights import load_weights

WIDTH = 2
MARGIN = 0.15
"""After a draw, at most `WIDTH` stops are followed, each within this `margin` of the best."""

WON = 1.0
_HEIGHTS, _UNSEEN, _RANK, _START, _NEXT, _END = range(6)
_SUM, _BEST = range(2)
_PRIME = 1_000_000_007


class Search(NamedTuple):
    """For one thread. The memo holds only what a search would find again."""

    tables: Tables
    frames: NDArray[np.int64]  # A row for each draw in hand, since cached kernels cannot recurse.
    tallies: NDArray[np.float64]
    deal: NDArray[np.int64]  # Counts the deals, to tell their entries in the memo apart.
    memo_keys: NDArray[np.int64]
    memo_values: NDArray[np.float64]


def search_for(variant: Variant, depth: int, slots: int) -> Search:
    """Room to look `depth` draws ahead. `slots`, the size of the memo, is a power of two."""
    return Search(
        tables_with(load_weights(variant), variant, searches=depth + 1),
        frames=np.zeros((depth, 6), np.int64),
        tallies=np.zeros((depth, 2)),
        deal=np.zeros(1, np.int64),
        memo_keys=np.zeros((slots, 2), np.int64),
        memo_values=np.zeros(slots),
    )


@kernel
def shortlist(tables: Tables, start: int, end: int, width: int, margin: float) -> int:
    """Move the best few stops to the front, best first, and return where they end.

    The margin is roughly in log odds, as the network's errors are. The small constants allow
    for the strokes in a value, and leave some margin where a win is out of reach.
    """
    stops, values = tables.stops, tables.values
    chance = min(max(values[best_stop(tables, start, end)] + 0.02, 0.0), 1.0)
    slack = margin * (chance * (1 - chance) + 0.008)
    for index in range(start, min(end, start + width)):
        best = best_stop(tables, index, end)
        if index > start and values[best] < values[start] - slack:
            return index
        stops[index], stops[best] = stops[best], stops[index]
        values[index], values[best] = values[best], values[index]
    return min(end, start + width)


@inlined
def _memo_slot(search: Search, heights: int, unseen: int, depth: int) -> tuple[int, int]:
    key = search.deal[0] << 33 | depth << 28 | heights
    return ((key ^ unseen % _PRIME << 30) % _PRIME * 48271 >> 8) & len(search.memo_values) - 1, key


@inlined
def _recalled(search: Search, heights: int, unseen: int, depth: int) -> float:
    """A value that needs no search, or NaN."""
    if not heights or not unseen:
        return final_value(total(heights))
    slot, key = _memo_slot(search, heights, unseen, depth)
    known = search.memo_keys[slot, 0] == key and search.memo_keys[slot, 1] == unseen
    return search.memo_values[slot] if known else np.nan


@inlined
def _remember(search: Search, heights: int, unseen: int, depth: int, value: float) -> None:
    slot, key = _memo_slot(search, heights, unseen, depth)
    search.memo_keys[slot, 0], search.memo_keys[slot, 1] = key, unseen
    search.memo_values[slot] = value


@inlined
def _begin(search: Search, level: int, heights: int, unseen: int, start: int) -> None:
    frames = search.frames
    frames[level, _HEIGHTS], frames[level, _UNSEEN], frames[level, _RANK] = heights, unseen, 0
    frames[level, _START] = frames[level, _NEXT] = frames[level, _END] = start
    search.tallies[level, _SUM] = search.tallies[level, _BEST] = 0.0


@inlined
def _draw(search: Search, level: int, depth: int) -> None:
    """Turn a frame's rank, and list the stops to follow; at the last draw, value them instead."""
    tables, frames = search.tables, search.frames
    rank, start = frames[level, _RANK], frames[level, _START]
    unseen = frames[level, _UNSEEN] - (1 << 4 * rank)
    exact = depth > total(unseen)
    end = find_stops(tables, frames[level, _HEIGHTS], rank, unseen, start, not exact)
    if depth == 1:
        search.tallies[level, _BEST], end = tables.values[best_stop(tables, start, end)], start
    else:
        search.tallies[level, _BEST] = -np.inf
        short = shortlist(tables, start, end, WIDTH, MARGIN)
        end = end if exact else short  # The longest runs are now first, to find a sure win soon.
    frames[level, _NEXT], frames[level, _END] = start, end


@kernel
def value_ahead(search: Search, heights: int, unseen: int, depth: int, start: int) -> float:
    """The worth of drawing here, `depth` draws ahead. It writes over the stops from `start`."""
    value = _recalled(search, heights, unseen, depth)
    if not np.isnan(value):
        return value
    frames, tallies, level = search.frames, search.tallies, 0
    _begin(search, level, heights, unseen, start)
    while True:
        rank, unseen = frames[level, _RANK], frames[level, _UNSEEN]
        if frames[level, _NEXT] < frames[level, _END] and tallies[level, _BEST] < WON:
            heights = stop_heights(search.tables.stops[frames[level, _NEXT]])
            frames[level, _NEXT] += 1
            unseen -= 1 << 4 * rank
            value = _recalled(search, heights, unseen, depth - level - 1)
            if np.isnan(value):
                _begin(search, level + 1, heights, unseen, frames[level, _END])
                level += 1
                continue
        else:
            tallies[level, _SUM] += entry(unseen, rank) * tallies[level, _BEST]
            rank += 1
            while rank <= KING and not entry(unseen, rank):
                rank += 1
            if rank <= KING:
                frames[level, _RANK] = rank
                _draw(search, level, depth - level)
                continue
            value = tallies[level, _SUM] / total(unseen)
            _remember(search, frames[level, _HEIGHTS], unseen, depth - level, value)
            if not level:
                return value
            level -= 1
        tallies[level, _BEST] = max(tallies[level, _BEST], value)
