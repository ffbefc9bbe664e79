"""Searches of the runs open to a player: plays one after another, with no draw between.

They go breadth first, into a table. With a 6 on the foundation, and columns 4 5 and 7:

    row   PARENT   LAST_MOVE   CARDS_LEFT
    0     0        DRAW        3            the empty run
    1     0        0           2            5
    2     0        1           2            7
    3     1        0           1            5 4

A run never plays a card that is face down at its start. Runs that leave the same cards and the
same foundation count as one, the leftmost. Where they are too many to list, the solver finds the
longest, and a player's own score says which of the others to follow.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.bits import count_bits, members
from golfsim.compiler.calls import in_python
from golfsim.compiler.jit import kernel, subroutine
from golfsim.compiler.nibbles import entry, with_entry
from golfsim.compiler.records import jitable
from golfsim.engines.python_engine import NO_MOVE
from golfsim.engines.view import View
from golfsim.game.games import Game
from golfsim.game.rules import DRAW
from golfsim.solver.general.rounds import best_scores

Runs = NDArray[np.int64]
"""A row for each run, shortest first and then from the left. Row 0 is the empty run."""

PARENT, LAST_MOVE, CARDS_LEFT, SAME_CARDS, _LENGTH = range(5)
_FOUNDATION, _IN_COLUMNS, _BUCKET, _CHAIN, _WORDS = range(5, 10)
"""A row's fields. `SAME_CARDS` is the last earlier row that leaves the same cards, or 0. From
`_WORDS` come the words of the view's `packed_left`, and then those of its exposed ranks."""

MOST_SCORED, MOST_LISTED, GUIDED = 1000, 20_000, 100
"""Runs of one length in a large game: all that a player scores, all that `run_ends` lists, and how
many a player follows once there are more than it scores."""

Plan = NDArray[np.int64]
_PLANNED, _UNSEEN, _MOVES = range(3)  # A plan: a count, whose it is, and a stack of moves.
_FIRST_ROWS = 128
_HASH_FACTOR = 0x4F1BBCDD  # Times 32 bits, it does not overflow in numba.


def plain_runs(
    view: View, pauses: bool = False, scores: Callable[[list[View]], Sequence[Any]] | None = None
) -> dict[View, tuple[int, ...]]:
    """Each run's end and moves: the twin of `search_runs`, or with `scores` of `guided_runs`."""
    runs: dict[View, tuple[int, ...]] = {}
    same_length: dict[View, tuple[int, ...]] = {view: ()}
    while same_length:
        runs |= same_length
        shorter, same_length = same_length, {}
        for end, moves in shorter.items():
            for place in [] if pauses and end.packed_waiting else end.plays():
                same_length.setdefault(end.after(place), (*moves, place))
        if scores and len(ends := list(same_length)) > GUIDED:
            best = sorted(range(len(ends)), key=list(scores(ends)).__getitem__, reverse=True)
            same_length = {ends[at]: same_length[ends[at]] for at in sorted(best[:GUIDED])}
        if view.packed_tables.is_large and len(same_length) > MOST_SCORED:
            return {}
    return runs


@jitable
def end_of(view: View, runs: Runs, row: int) -> View:
    """The view at the end of one of the runs from `view`."""
    left, exposed = view.packed_left, view.packed_exposed
    for word in range(len(left)):
        left = with_entry(left, word, runs[row, _WORDS + word])
    for word in range(len(exposed)):
        exposed = with_entry(exposed, word, runs[row, _WORDS + len(left) + word])
    facts = runs[row, _FOUNDATION], runs[row, CARDS_LEFT], runs[row, _IN_COLUMNS]
    return view._ending(facts, left, exposed)


@jitable
def first_move(runs: Runs, row: int) -> int:
    """The move that starts a run: `DRAW` for the empty one."""
    while runs[row, PARENT]:
        row = runs[row, PARENT]
    return runs[row, LAST_MOVE]


@jitable
def longest_row(runs: Runs, count: int) -> int:
    """Of the runs that leave the fewest cards, the longest, and then the leftmost."""
    best = count - 1
    for row in range(count - 2, -1, -1):
        left, is_as_long = runs[row, CARDS_LEFT], runs[row, _LENGTH] == runs[best, _LENGTH]
        best = row if left < runs[best, CARDS_LEFT] + is_as_long else best
    return best


@jitable
def next_planned(plan: Plan, view: View) -> int:
    """The next move of a plan, or `NO_MOVE`. A plan is good until a card is turned up."""
    if plan[_PLANNED] == 0 or plan[_UNSEEN] != view.packed_unseen:
        plan[_PLANNED] = 0
        return NO_MOVE
    plan[_PLANNED] -= 1
    return plan[_MOVES + plan[_PLANNED]]


@jitable
def start_plan(plan: Plan, view: View, runs: Runs, row: int) -> int:
    """Plan a run and then a draw, unless the run ends the game. Gives the first move."""
    plan[_UNSEEN], plan[_MOVES] = view.packed_unseen, DRAW
    plan[_PLANNED] = runs[row, CARDS_LEFT] > 0 and end_of(view, runs, row).has_draw
    while row:
        plan[_MOVES + plan[_PLANNED]], row = runs[row, LAST_MOVE], runs[row, PARENT]
        plan[_PLANNED] += 1
    return next_planned(plan, view)


@jitable
def solved_plan(plan: Plan, view: View, is_exact: bool) -> int:
    """Plan the solver's line from an open view (see `View._solved`), and give its first move."""
    moves = np.empty(len(plan) - _MOVES - 1, np.int8)
    view._solved(is_exact, moves)
    plan[_UNSEEN], plan[_PLANNED] = view.packed_unseen, 0
    for at in range(len(moves) - 1, -1, -1):
        plan[_MOVES + plan[_PLANNED]] = moves[at]
        plan[_PLANNED] += moves[at] >= DRAW
    return next_planned(plan, view)


def new_plan(game: Game) -> Plan:
    return np.zeros(_MOVES + game.most_moves + 1, np.int64)


@jitable
def _write(runs: Runs, row: int, end: View, parent: int, move: int) -> None:
    runs[row, PARENT], runs[row, LAST_MOVE], runs[row, SAME_CARDS] = parent, move, 0
    runs[row, _FOUNDATION], runs[row, CARDS_LEFT] = end.foundation, end.cards_left
    runs[row, _LENGTH] = runs[parent, _LENGTH] + 1 if row else 0
    runs[row, _IN_COLUMNS], left = end.packed_in_columns, end.packed_left
    for word in range(len(left)):
        runs[row, _WORDS + word] = entry(left, word)
    for word in range(len(end.packed_exposed)):
        runs[row, _WORDS + len(left) + word] = entry(end.packed_exposed, word)


@jitable
def _is_new(runs: Runs, row: int, end: View, first: int) -> bool:
    """Whether no row from `first` up to `row` ends alike. If none does, file `row` by its hash.

    Buckets are never cleared: what is stale in one can only lead to rows that do not match.
    """
    mixed, left = 0, end.packed_left
    for word in range(len(left)):
        mixed ^= entry(left, word)
        mixed = ((mixed ^ mixed >> 30) & 0xFFFFFFFF) * _HASH_FACTOR
    bucket = mixed >> 24 & len(runs) - 1
    latest = runs[bucket, _BUCKET]
    other = latest = latest if latest < row else 0
    while other >= first:
        is_alike = True
        for word in range(len(left)):
            is_alike &= runs[other, _WORDS + word] == entry(left, word)
        if is_alike:
            if runs[other, _FOUNDATION] == end.foundation:
                return False
            runs[row, SAME_CARDS] = max(runs[row, SAME_CARDS], other)
        other = runs[other, _CHAIN]
    runs[row, _CHAIN], runs[bucket, _BUCKET] = latest, row
    return True


@jitable
def _extend_runs(view: View, runs: Runs, first: int, last: int, pauses: bool) -> int:
    """Add the runs one play longer than those from `first` up to `last`.

    Gives the row at which they end, or 0 if they do not fit.
    """
    count = last
    for row in range(first, last):
        if count + view.places > len(runs):
            return 0
        start = end_of(view, runs, row)
        for place in members(0 if pauses and start.packed_waiting else start.packed_plays):
            end = start._played(place)
            _write(runs, count, end, row, place)
            count += _is_new(runs, count, end, last)
    return count


@jitable
def new_runs(view: View, rows: int = _FIRST_ROWS) -> Runs:
    return np.empty((rows, _WORDS + len(view.packed_left) + len(view.packed_exposed)), np.int64)


@jitable
def search_runs(
    view: View, pauses: bool = False, most: int = MOST_SCORED, room: Runs | None = None
) -> tuple[Runs, int]:
    """Every run, and how many rows they fill: 0 if a large game has over `most` of one length.

    With `pauses`, a run ends once a card waits to be turned up. They go in `room`, if they fit.
    """
    runs, first, count = new_runs(view) if room is None else room, 0, 1
    while first < count:
        if not first:
            _write(runs, 0, view, 0, DRAW)
        first, count = count, _extend_runs(view, runs, first, count, pauses)
        if not count:
            runs, first, count = new_runs(view, 8 * len(runs)), 0, 1
        elif count - first > most and view.packed_tables.is_large:
            return runs, 0
    return runs, count


@subroutine
def _keep_best(runs: Runs, first: int, scores: NDArray[np.float64]) -> int:
    """Keep the best of the rows from `first`, in their order. Gives the row at which they end."""
    count = first
    for at in range(len(scores)):
        better = 0
        for other in range(len(scores)):
            better += (scores[other] > scores[at]) | (scores[other] == scores[at]) & (other < at)
        for field in range(runs.shape[1]):
            runs[count, field] = runs[first + at, field]
        runs[count, SAME_CARDS] = 0
        count += better < GUIDED
    return count


@jitable
def guided_runs(view: View, pauses: bool, score: Any, context: Any) -> tuple[Runs, int]:
    """Of each length, the `GUIDED` runs whose ends have the highest `score(end, context)`."""
    rows = _FIRST_ROWS
    while rows <= GUIDED * (view.packed_tables.stock_start + view.stock_left + 2 * view.places):
        rows *= 2
    runs, first, count = new_runs(view, rows), 0, 1
    _write(runs, 0, view, 0, DRAW)
    while first < count:
        first, count = count, _extend_runs(view, runs, first, count, pauses)
        if count - first > GUIDED:
            scores = np.empty(count - first)
            for row in range(first, count):
                scores[row - first] = score(end_of(view, runs, row), context)
            count = _keep_best(runs, first, scores)
    return runs, count


@in_python
@lru_cache(maxsize=2**10)
def solved_length(view: View) -> int:
    """`longest_run`, by the solver: of a game with no stock, and only the cards in sight."""
    variant = view.packed_tables.variant
    if variant.game.pairs:
        raise ValueError("there are too many runs of pairs from here for longest_run() to search")
    deal = [
        view.card(place, view.size(place) - 1 - level)
        for place, size in enumerate(variant.game.layout.sizes)
        for level in range(size)
    ]
    left = best_scores(np.array([[*deal, view.foundation]], np.int8), variant, lambda _: "This run")
    return int(np.count_nonzero(deal) - left[0])


def fewest_strokes(view: View, is_exact: bool = True) -> int:
    """By the solver, where nothing is hidden. A loss may take fewer unless it `is_exact`."""
    if view.packed_tables.pairs:
        return view._solved(is_exact, np.empty(0, np.int8))[0]
    return view.cards_left - solved_length(view)


@in_python
def solved_move(view: View) -> int:
    """The leftmost start of a run that wins, or with no stock of the longest. Otherwise `DRAW`."""
    if view.packed_tables.pairs:
        return DRAW
    longest = solved_length(view)
    if view.stock_left and longest < view.cards_left:
        return DRAW
    *others, last = view.plays()
    return next((p for p in others if solved_length(view.after(p)) == longest - 1), last)


@kernel
def run_ends(view: View) -> list[View]:
    """The view after every different run from here, shortest first, starting with `view` itself.

    It raises if a large game has more than 20,000 runs of one length.

    >>> import golfsim
    >>> view = golfsim.view_of(golfsim.deal(10, deck="pysol"), golfsim.Variant("wrap"))
    >>> [end.foundation for end in run_ends(view)][:3]
    [12, 13, 13]
    """
    runs, count = search_runs(view, False, MOST_LISTED)
    if not count:
        raise ValueError(
            "there are too many runs from here for run_ends() to list. Use longest_run(), or an "
            "@evaluator, whose score says which runs to follow"
        )
    return [end_of(view, runs, row) for row in range(count)]


@kernel
def longest_run(view: View) -> int:
    """The most cards that can be played one after another from here.

    >>> import golfsim
    >>> longest_run(golfsim.view_of(golfsim.deal(10, deck="pysol"), golfsim.Variant("strict")))
    1
    """
    end, plays = view, view.packed_plays
    while count_bits(plays) == 1:  # Most runs offer no choice, and need no table.
        end = end._played(count_bits(plays - 1))
        plays = end.packed_plays
    if not plays:
        return view.cards_left - end.cards_left
    runs, count = search_runs(end, False, MOST_SCORED)
    if view.packed_tables.is_large and not count:
        return view.cards_left - end.cards_left + solved_length(end)
    return view.cards_left - runs[longest_row(runs, count), CARDS_LEFT]
