"""Depth-first search of one deal of pairs. docs/solver.md proves its prunings.

A set of cards is the bits of a word: the layout's, then the talon's, which are the waste and the
stock in their order. The waste is the talon's cards below the `cursor`. A step is "draw some cards,
then take a pair", and Kings go as soon as they can.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.bits import count_bits, members
from golfsim.compiler.calls import recurse
from golfsim.compiler.jit import inlined, kernel
from golfsim.compiler.numba_internals import leading_zeros, trailing_zeros
from golfsim.game.rule_tables import RuleTables
from golfsim.solver.general.nodes import SPREAD

OF_RANK, PARTNERS, LINE, BEST_LINE, TALLY = range(5)
"""The rows of `Search.notes`: cards by rank, and by card; each step's two cards; and these."""
BEST, ENOUGH, STORED, KINGS, TALON = range(5)

TABLES, MOST_STEPS = 3, (27, 6 * 4 * 4, 3)
_POOLED, _TIMED, _LESSONS = range(TABLES)
_CARDS, _PASS, _MOST_REFILLS = 52, 64, 31
_SET = (1 << _CARDS) - 1


class Search(NamedTuple):
    shape: RuleTables
    notes: NDArray[np.int64]
    steps: NDArray[np.int64]  # Those to try from each point of the line.
    table: NDArray[np.int64]  # Hash tables. An entry is a set of cards, and above it a number.


@inlined
def is_full(search: Search) -> bool:
    return search.notes[TALLY, STORED] >= search.table.shape[1] * 3 // 4


@inlined
def _is_done(search: Search) -> bool:
    return search.notes[TALLY, BEST] <= search.notes[TALLY, ENOUGH] or is_full(search)


@inlined
def _entry(search: Search, part: int, key: int, compared: int) -> int:
    """Where a key is, or else the empty entry where it belongs."""
    size = search.table.shape[1]
    entry = np.int64(np.uint64(key) * SPREAD >> np.uint64(32)).item() & size - 1
    while search.table[part, entry] and search.table[part, entry] & compared != key:
        entry = entry + 1 & size - 1
    return entry


@inlined
def above_highest(cards: int) -> int:
    """One more than the highest of some cards, or 0 if there are none."""
    return 64 - leading_zeros(cards)


@inlined
def highest(cards: int) -> int:
    return 1 << above_highest(cards) >> 1


@inlined
def uncovered(shape: RuleTables, cards: int, card: int) -> int:
    """The layout's cards that only this one covers."""
    found = 0
    for lower in members(shape.under_card[card]):
        found |= (shape.on_card[lower] & cards & ~(1 << card) == 0) << lower
    return found


@inlined
def taken(search: Search, cards: int, free: int, going: int) -> tuple[int, int]:
    """The cards left and the free ones, once some of the layout go, with any Kings they free."""
    while going:
        card = trailing_zeros(going)
        freed = uncovered(search.shape, cards, card) & cards
        cards, free = cards & ~(1 << card), free | freed
        going = (going | freed & search.notes[TALLY, KINGS]) & cards
    return cards, free & cards


@inlined
def layout_partners(search: Search, cards: int, free: int, card: int) -> int:
    """A free card's partners in the layout. Of two free cards, only the higher has the other."""
    others = free & (1 << card) - 1
    if search.shape.cover_pairs:
        others |= uncovered(search.shape, cards, card)
    return others & search.notes[PARTNERS, card]


@inlined
def _without_one(search: Search, pooled: int, card: int) -> int:
    """In a pool, the talon's cards of a rank are alike, so the last partner of a card goes."""
    return pooled & ~highest(pooled & search.notes[PARTNERS, card] & search.notes[TALLY, TALON])


@inlined
def _pooled_scores(search: Search, pooled: int) -> tuple[int, int]:
    """The cards that can have no partner, and the score if no more of the layout is taken."""
    talon, stranded = search.notes[TALLY, TALON], 0
    for card in members(pooled & ~talon & ~search.notes[TALLY, KINGS]):
        stranded += search.notes[PARTNERS, card] & pooled == 0
    score = count_bits(pooled & ~talon)
    for rank in range(1, 7 if search.shape.clears_all else 1):
        low, high = search.notes[OF_RANK, rank], search.notes[OF_RANK, 13 - rank]
        score += abs(count_bits(pooled & talon & low) - count_bits(pooled & talon & high))
    return stranded, score


@kernel
def pooled_strokes(search: Search, pooled: int, free: int, to_beat: int) -> float:
    """The fewest strokes, up to `to_beat`, if every card of the talon were always free."""
    if not pooled:
        return 0.0
    entry = _entry(search, _POOLED, pooled, _SET)
    if search.table[_POOLED, entry]:
        return float(search.table[_POOLED, entry] >> _CARDS)
    least, best = _pooled_scores(search, pooled)
    if least >= to_beat or is_full(search):
        return float(to_beat)
    _store(search, _POOLED, entry, pooled)
    best, waiting = min(best, to_beat), free
    while waiting and best > least:
        card = above_highest(waiting) - 1
        waiting ^= 1 << card
        for other in members(layout_partners(search, pooled, free, card)):
            left, freed = taken(search, pooled, free, 1 << card | 1 << other)
            best = min(best, int(recurse((search, left, freed, to_beat))))
        rest = _without_one(search, pooled, card)
        if best > least and rest != pooled:
            left, freed = taken(search, rest, free, 1 << card)
            best = min(best, int(recurse((search, left, freed, to_beat))))
    search.table[_POOLED, entry] |= best << _CARDS
    return float(best)


@inlined
def _without_kings(search: Search, cards: int, cursor: int, refills: int) -> tuple[int, int, int]:
    """Take out the talon's Kings that play is sure to reach. They only keep others apart."""
    talon, left = search.notes[TALLY, TALON], cards
    while True:
        waste = left & talon & (1 << cursor) - 1
        reached = talon if refills else talon & ~waste | highest(waste)
        if not left & reached & search.notes[TALLY, KINGS]:
            return left, above_highest(waste), refills
        left &= ~(reached & search.notes[TALLY, KINGS])
        refills = 1 if search.shape.is_unlimited else refills


@inlined
def _timed(search: Search, cards: int, cursor: int, refills: int) -> tuple[int, int, bool]:
    """An entry and its contents; and whether these cards were left as early before.

    Where a play is forced, only the very same time counts.
    """
    time = (_MOST_REFILLS - refills) * _PASS + cursor
    compared = -1 if search.shape.must_play else _SET
    entry = _entry(search, _TIMED, (cards | time << _CARDS) & compared, compared)
    old = search.table[_TIMED, entry]
    return entry, cards | time << _CARDS, old != 0 and old >> _CARDS <= time


@inlined
def _store(search: Search, part: int, entry: int, contents: int) -> None:
    search.notes[TALLY, STORED] += search.table[part, entry] == 0
    search.table[part, entry] = contents


@inlined
def _lesson(search: Search, cards: int, depth: int) -> tuple[int, int, int]:
    """Without the waste below the card `depth`: the entry, the cards, and the strokes below."""
    below = cards & search.notes[TALLY, TALON] & (1 << depth) - 1
    strokes = min(count_bits(below), search.notes[TALLY, BEST], 31) * search.shape.clears_all
    return _entry(search, _LESSONS, cards & ~below, _SET), cards & ~below, strokes


@inlined
def _depth_known_to_fail(search: Search, cards: int, cursor: int) -> int:
    """How deep a failed search of the last pass dug into a waste that began as this one does."""
    waste = cards & search.notes[TALLY, TALON] & (1 << cursor) - 1
    while waste:
        depth = above_highest(waste) - 1
        entry, _, strokes = _lesson(search, cards, depth)
        old = search.table[_LESSONS, entry]
        if old and old >> _CARDS & _PASS - 1 <= cursor and old >> _CARDS + 6 <= strokes:
            return depth
        waste ^= 1 << depth
    return 0


@inlined
def _note_score(search: Search, cards: int, steps: int) -> None:
    notes = search.notes
    strokes = count_bits(cards if search.shape.clears_all else cards & ~notes[TALLY, TALON])
    if strokes < notes[TALLY, BEST]:
        notes[TALLY, BEST] = strokes
        for step in range(notes.shape[1]):
            notes[BEST_LINE, step] = notes[LINE, step] if step < steps else 0


@inlined
def _listed(out: NDArray[np.int64], count: int, pair: int, cursor: int, refills: int) -> int:
    out[count, 0], out[count, 1], out[count, 2] = pair, cursor, refills
    return count + 1


@inlined
def _list_layout_steps(
    search: Search, cards: int, free: int, time: tuple[int, int], out: NDArray[np.int64], count: int
) -> int:
    waiting = free
    while waiting:
        card = above_highest(waiting) - 1
        waiting ^= 1 << card
        for other in members(layout_partners(search, cards, free, card)):
            count = _listed(out, count, 1 << card | 1 << other, time[0], time[1])
    return count


@inlined
def _list_steps(
    search: Search, cards: int, free: int, cursor: int, refills: int, out: NDArray[np.int64]
) -> int:
    """Each step's pair, and the cursor and refills after it: the likeliest to win first."""
    shape, talon = search.shape, cards & search.notes[TALLY, TALON]
    # Where all must go, each pair within the layout leaves one to be found within the talon.
    puts_off, time = shape.clears_all and not shape.must_play, (cursor, refills)
    count = 0 if puts_off else _list_layout_steps(search, cards, free, time, out, 0)
    # From the top of the waste, through the stock, and round again. `arrival` is the cursor then.
    ahead, arrival = talon & -(1 << cursor >> 1) if cursor else talon, cursor
    for part, refilled in ((ahead, refills), (talon & ~ahead, refills - 1)):
        for card in members(part if refilled >= 0 else 0):
            gap, later = above_highest(talon & (1 << card) - 1), talon & -(2 << card)
            if shape.must_play and count and (gap > arrival or refilled < refills):
                return count
            arrival = max(arrival, gap) if refilled == refills else gap
            for other in members(free & search.notes[PARTNERS, card]):
                count = _listed(out, count, 1 << card | 1 << other, gap, refilled)
            if later & -later & search.notes[PARTNERS, card]:
                if shape.must_play and count and card + 1 > arrival:
                    return count
                count = _listed(out, count, 1 << card | later & -later, gap, refilled)
                arrival = card + 1
        if puts_off and refilled == refills:
            count = _list_layout_steps(search, cards, free, time, out, count)
    return count


@kernel
def explore(search: Search, sets: Any, cursor: int, refills: int, steps: int) -> float:
    """Lower the best score. `sets` are the cards left, the same as a pool, and the free ones.

    In the last pass it gives the deepest card of the waste that it looked at, or else 0.
    """
    (cards, pooled, free), shape, notes = sets, search.shape, search.notes
    cards, cursor, refills = _without_kings(search, cards, cursor, refills)
    if shape.is_unlimited and refills and not shape.must_play:
        cursor = 0  # Every card is in reach.
    _note_score(search, cards, steps)
    if _is_done(search):
        return 0.0
    learns = not (refills or shape.is_unlimited or shape.must_play)
    depth = _depth_known_to_fail(search, cards, cursor) if learns else 0
    if depth or _timed(search, cards, cursor, refills)[2]:
        return float(depth)
    best = notes[TALLY, BEST]
    if not (learns and cursor) and pooled_strokes(search, pooled, free, best) >= best:
        return 0.0

    talon, depth = notes[TALLY, TALON], max(cursor - 1, 0)
    options = search.steps[steps]
    for index in range(_list_steps(search, cards, free, cursor, refills, options)):
        notes[LINE, steps] = pair = options[index, 0]
        left, freed = taken(search, cards & ~(pair & talon), free, pair & ~talon)
        pool = pooled & (left | talon)
        for card in members(pair & talon):
            pool = _without_one(search, pool, trailing_zeros(pair ^ 1 << card))
        later = 1 if shape.is_unlimited else options[index, 2]
        dug = recurse((search, (left, pool, freed), options[index, 1], later, steps + 1))
        depth = min(depth, int(dug))
        if _is_done(search):
            return 0.0
    if learns and depth:
        entry, kept, strokes = _lesson(search, cards, depth)
        _store(search, _LESSONS, entry, kept | (strokes << 6 | cursor) << _CARDS)
    else:
        entry, contents, _ = _timed(search, cards, cursor, refills)
        _store(search, _TIMED, entry, contents)
    return float(depth)
