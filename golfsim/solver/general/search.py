"""Depth-first search of one deal of any game. docs/solver.md proves its prunings.

Deals and times are as in `tables.py`. A step is "draw some cards, then play one", and is written as
its card and time. For columns 4 5 and 7 6, a foundation of 6 and a stock of 9 3, the best line is
(1, 3), (3, 3), (2, 3), (0, 1): play 5 6 7, draw twice, and play the 4 on the 3.

A set of cards is two words, with a bit for each of 56 cards. Where a play is forced, a key in the
hash table has the time of its next play in the top byte of the second.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from golfsim.common.threads import check_interrupt
from golfsim.compiler.bits import members
from golfsim.compiler.jit import inlined, kernel
from golfsim.compiler.vector import lane, splat
from golfsim.game.deals.block import Deals
from golfsim.solver.general.tables import ALL_RANKS, SPREAD, SolverRules
from golfsim.solver.matching import GROUP, Matching, laps_for, new_matching, put, unmatched
from golfsim.solver.memory import TooHard, affordable

_WORD = 56  # Two hold the largest pack.
_STEPS_A_CALL = 2**20
_FIRST_ENTRIES = 2**13
# An entry is a key of two words, then a byte for each rank: the earliest time that it was tried.
_ENTRY_WORDS, _KEY_BYTES = 4, 16

Progress = tuple[int, int, int]  # The best score, the steps waiting and the entries stored.


class Search(NamedTuple):
    """A search that can be left and taken up again."""

    deal: Deals
    above: NDArray[np.int64]  # For each card, the set that lies on it.
    next_fit: NDArray[np.int64]  # By time, then rank: the time of the next draw that it plays on.
    stack: NDArray[np.int64]  # Steps to try: the set before, its index in the line, card and time.
    line: NDArray[np.int64]  # The card and time of each step that led here.
    best_line: NDArray[np.int64]  # The same for the best score so far. Unused rows have time 0.
    matching: Matching
    trail: NDArray[np.int64]  # Unless it is empty, the only sets to go on from, in order.


def best_line(
    rules: SolverRules, deal: Deals, to_beat: int, enough: int, trail: ArrayLike = ()
) -> tuple[int, list[list[int]]]:
    """The best traditional score, and a card and time for each of its plays.

    Only scores below `to_beat` are looked for, and the first that is at most `enough` will do.
    With a `trail` of sets of up to 64 cards, each in one word, lines keep to those.
    """
    search = _new_search(rules, deal, np.sort(np.asarray(trail, np.int64)))
    table = np.zeros((_FIRST_ENTRIES, _ENTRY_WORDS), np.int64)
    best, waiting, stored = to_beat, 1, 0
    while waiting and best > enough:
        check_interrupt()
        if _is_crowded(table, stored):
            if (allowed := affordable(3 * table.nbytes, in_use=table.nbytes)) < 3 * table.nbytes:
                raise TooHard(allowed)
            table = _rehash(table, np.zeros((2 * len(table), _ENTRY_WORDS), np.int64))
        best, waiting, stored = _search(rules, search, table, enough, (best, waiting, stored))
    return best, [[card, time] for card, time in search.best_line[1:].tolist() if time]


def _new_search(rules: SolverRules, deal: Deals, trail: NDArray[np.int64]) -> Search:
    cards = len(rules.depths)
    opening, above = len(deal) - cards, np.zeros((cards, 2), np.int64)
    upper, lower = rules.covers.T
    np.bitwise_or.at(above, (lower, upper // _WORD), 1 << upper % _WORD)
    next_fit = np.zeros((opening + 1, ALL_RANKS), np.int64)
    fits = rules.accepts[deal[:cards:-1], None] >> np.arange(ALL_RANKS) & 1
    next_fit[2:] = np.maximum.accumulate(fits * np.arange(1, opening)[:, None])
    # The first step plays the foundation's own card.
    held = sum(1 << card for card in range(cards) if deal[card]) | 1 << cards
    stack = np.zeros(((cards + 1) ** 2, 5), np.int64)
    stack[0] = held % 2**_WORD, held >> _WORD, 0, cards, opening
    line, best = np.zeros((2, cards + 1, 2), np.int64)
    return Search(deal, above, next_fit, stack, line, best, new_matching(rules.accepts), trail)


@kernel
def _is_crowded(table: NDArray[np.int64], stored: int) -> bool:
    return 4 * stored >= 3 * len(table)


@inlined
def _entry(table: NDArray[np.int64], low: int, high: int) -> int:
    """Where a key is, or else the empty entry where it belongs."""
    mixed = (np.uint64(low) + np.uint64(high) * SPREAD) * SPREAD
    entry = np.int64((mixed >> 32) * np.uint64(len(table)) >> 32).item()
    while (table[entry, 0] != low or table[entry, 1] != high) and table[entry, 0] | table[entry, 1]:
        entry = entry + 1 & len(table) - 1
    return entry


@kernel
def _rehash(table: NDArray[np.int64], larger: NDArray[np.int64]) -> NDArray[np.int64]:
    for old in range(len(table)):
        if table[old, 0] | table[old, 1]:
            new = _entry(larger, table[old, 0], table[old, 1])
            for word in range(_ENTRY_WORDS):
                larger[new, word] = table[old, word]
    return larger


@inlined
def _has_strayed(trail: NDArray[np.int64], cards: int) -> bool:
    first, size = 0, len(trail)
    while size > 1:  # A binary search with no branch to guess.
        half = size // 2
        first, size = first + half * (trail[first + half] <= cards), size - half
    return len(trail) > 0 and trail[first] != cards


@inlined
def _scan_cards(
    search: Search, low: int, high: int, counts: NDArray[np.int64], exposed: NDArray[np.int64]
) -> tuple[int, int]:
    """Count a set's ranks and list its exposed cards. Returns its size, and how many show."""
    counts.fill(0)
    left = showing = 0
    for word, bits in enumerate((low, high)):
        for bit in members(bits):
            card = exposed[showing] = word * _WORD + bit
            counts[search.deal[card]] += 1
            left += 1
            showing += (search.above[card, 0] & low | search.above[card, 1] & high) == 0
    return left, showing


@inlined
def _has_duplicate(rules: SolverRules, deal: Deals, exposed: NDArray[np.int64], card: int) -> bool:
    """Whether a card covers nothing, and another of its rank is at least as good a play."""
    if not rules.depths[card]:
        for other in exposed:
            is_better = not rules.must_play if rules.depths[other] else other < card
            if is_better and deal[other] == deal[card]:
                return True
    return False


@inlined
def _fewest_left(
    rules: SolverRules, matching: Matching, counts: NDArray[np.int64], talon: NDArray[np.int64]
) -> int:
    """The matching bound, from counts by rank: of the tableau, and of the foundation and stock."""
    wild = 0
    for rank in range(ALL_RANKS):  # Every lane holds this one position.
        put(matching.demand, rank, splat(np.uint8(counts[rank]), GROUP))
        put(matching.supply, rank, splat(np.uint8(counts[rank] + talon[rank]), GROUP))
    for rank in members(rules.wild):
        wild += counts[rank] + talon[rank]
    return lane(unmatched(matching, matching.supply, laps_for(rules.accepts)), 0) - wild


@kernel
def _search(
    rules: SolverRules, search: Search, table: NDArray[np.int64], enough: int, progress: Progress
) -> Progress:
    """Take steps for a moment."""
    best, waiting, stored = progress
    deal, stack, tried = search.deal, search.stack, table.view(np.uint8)
    counts, talon = np.zeros(ALL_RANKS, np.int64), np.zeros(ALL_RANKS, np.int64)
    exposed, times = np.zeros(len(deal), np.int64), np.zeros(ALL_RANKS, np.int64)
    for _ in range(_STEPS_A_CALL):
        if not waiting or best <= enough or _is_crowded(table, stored):
            break
        waiting -= 1
        played, card, time = stack[waiting, 2], stack[waiting, 3], stack[waiting, 4]
        low = stack[waiting, 0] ^ (card < _WORD) << card % _WORD
        high = stack[waiting, 1] ^ (card >= _WORD) << card % _WORD
        if low | high and _has_strayed(search.trail, low | high << _WORD):
            continue
        search.line[played, 0], search.line[played, 1] = card, time
        left, showing = _scan_cards(search, low, high, counts, exposed)
        if (score := left if left else 1 - time) < best:
            best = score
            for step in range(len(search.line)):
                search.best_line[step, 0] = search.line[step, 0]
                search.best_line[step, 1] = search.line[step, 1] * (step <= played)

        latest, soonest = max(2 - best, 1), 0  # To beat a win, keep more stock.
        times.fill(0)
        for each in exposed[:showing]:
            rank = deal[each]
            fits = rules.accepts[deal[card]] >> rank & 1
            times[rank] = time if fits else search.next_fit[time, rank]
            soonest = max(soonest, times[rank])
        if soonest < latest:
            continue
        talon.fill(0)
        talon[deal[card]] = 1
        for later in range(latest, time):
            talon[deal[len(deal) - later]] += 1
        if _fewest_left(rules, search.matching, counts, talon) >= max(best, 1):
            continue

        key = high | soonest * rules.must_play << _WORD
        entry, first = _entry(table, low, key), waiting
        stored += table[entry, 0] | table[entry, 1] == 0
        table[entry, 0], table[entry, 1] = low, key
        for rank in range(ALL_RANKS):
            before = tried[entry, _KEY_BYTES + rank]
            times[rank] *= times[rank] >= max(before + 1, soonest if rules.must_play else latest)
            tried[entry, _KEY_BYTES + rank] = max(before, times[rank])
        for each in exposed[:showing]:
            if times[deal[each]] and not _has_duplicate(rules, deal, exposed[:showing], each):
                next_step = low, high, played + 1, each, times[deal[each]]
                _push(rules, stack, first, waiting, next_step)
                waiting += 1
    return best, waiting, stored


@inlined
def _push(
    rules: SolverRules, stack: NDArray[np.int64], first: int, row: int, step: tuple[int, ...]
) -> None:
    """Add a step to its siblings, from `first` on. The earliest, then deepest, goes on top."""
    _, _, _, card, time = step
    for field in range(len(step)):
        stack[row, field] = step[field]
    while row > first:
        other, other_time = stack[row - 1, 3], stack[row - 1, 4]
        if (other_time, rules.depths[other]) < (time, rules.depths[card]):
            break
        stack[row, 3], stack[row, 4] = other, other_time
        row -= 1
    stack[row, 3], stack[row, 4] = card, time
