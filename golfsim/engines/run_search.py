"""Searches of the runs open to a player: plays one after another, with no draw between.

A run never plays a card that is face down at its start. Runs that leave the same cards and the
same foundation count as one, the leftmost. Of each length, the first `Shape.runs_kept` are kept.
"""

import numpy as np
from numpy.typing import NDArray

from golfsim.engines.view import View
from golfsim.kernels.jit import kernel
from golfsim.kernels.nibbles import entry, with_entry
from golfsim.kernels.records import portable
from golfsim.kernels.subsets import count_bits, members

Runs = NDArray[np.int64]
"""A row for each run, shortest first and then from the left. Row 0 is the empty run."""

PARENT, LAST_MOVE, CARDS_LEFT, _FOUNDATION, _IN_COLUMNS, _BUCKET, _CHAIN, _WORDS = range(8)
"""A row's fields. From `_WORDS` come the words of the sizes and of the exposed ranks, in turn."""

_FIRST_ROWS = 128
_GOLDEN = 0x4F1BBCDD


def plain_runs(view: View) -> dict[View, tuple[int, ...]]:
    """The end of every run, and its moves, in the order of `Runs`: the twin of `search_runs`."""
    runs: dict[View, tuple[int, ...]] = {}
    same_length: dict[View, tuple[int, ...]] = {view: ()}
    while same_length:
        runs |= same_length
        shorter, same_length = same_length, {}
        for end, moves in shorter.items():
            for place in end.plays():
                if len(same_length) < view.packed_shape.runs_kept:
                    same_length.setdefault(end.after(place), (*moves, place))
    return runs


@portable
def end_of(view: View, runs: Runs, row: int) -> View:
    """The view at the end of one of the runs from `view`."""
    sizes, exposed = view.packed_sizes, view.packed_exposed
    for word in range(len(sizes)):
        sizes = with_entry(sizes, word, runs[row, _WORDS + 2 * word])
        exposed = with_entry(exposed, word, runs[row, _WORDS + 2 * word + 1])
    foundation, cards_left = runs[row, _FOUNDATION], runs[row, CARDS_LEFT]
    return view._run_to(foundation, cards_left, sizes, exposed, runs[row, _IN_COLUMNS])


@portable
def _write(runs: Runs, row: int, end: View) -> None:
    runs[row, _FOUNDATION], runs[row, CARDS_LEFT] = end.foundation, end.cards_left
    runs[row, _IN_COLUMNS] = end.packed_in_columns
    for word in range(len(end.packed_sizes)):
        runs[row, _WORDS + 2 * word] = entry(end.packed_sizes, word)
        runs[row, _WORDS + 2 * word + 1] = entry(end.packed_exposed, word)


@portable
def _is_new(runs: Runs, row: int, end: View, first: int) -> bool:
    """Whether no row from `first` up to `row` ends alike. If none does, file `row` by its hash.

    Buckets are never cleared: what is stale in one can only lead to rows that do not match.
    """
    mixed = end.foundation
    for word in range(len(end.packed_sizes)):
        mixed ^= entry(end.packed_sizes, word) << word
        mixed = ((mixed ^ mixed >> 30) & 0xFFFFFFFF) * _GOLDEN  # numba's product must not overflow.
    bucket = mixed >> 24 & len(runs) - 1
    latest = runs[bucket, _BUCKET]
    twin = latest = latest if latest < row else 0
    while twin >= first:
        is_alike = runs[twin, _FOUNDATION] == end.foundation
        for word in range(len(end.packed_sizes)):
            is_alike &= runs[twin, _WORDS + 2 * word] == entry(end.packed_sizes, word)
        if is_alike:
            return False
        twin = runs[twin, _CHAIN]
    runs[row, _CHAIN], runs[bucket, _BUCKET] = latest, row
    return True


@portable
def _fill(view: View, runs: Runs) -> tuple[int, bool]:
    """Search breadth first. Gives the count, or 0 if they do not fit, and whether that is all."""
    _write(runs, 0, view)
    done, count, longest, is_all = 0, 1, 1, True
    while done < count:
        if count + view.places > len(runs):
            return 0, False
        longest = count if done == longest else longest  # The first row of the length in hand.
        start = end_of(view, runs, done)
        for place in members(start.packed_plays):
            if count - longest == view.packed_shape.runs_kept:
                is_all = False
                break
            end = start._played(place)
            _write(runs, count, end)
            runs[count, PARENT], runs[count, LAST_MOVE] = done, place
            count += _is_new(runs, count, end, longest)
        done += 1
    return count, is_all


@portable
def search_runs(view: View) -> tuple[Runs, int, bool]:
    """The runs from here, how many rows they fill, and whether none was left out."""
    rows = _FIRST_ROWS
    while True:
        runs = np.empty((rows, _WORDS + 2 * len(view.packed_sizes)), np.int64)
        count, is_all = _fill(view, runs)
        if count:
            return runs, count, is_all
        rows *= 8


@kernel
def run_ends(view: View) -> list[View]:
    """The view after every different run from here, shortest first, starting with `view` itself.

    >>> import golfsim
    >>> view = golfsim.view_of(golfsim.deal(10, deck="pysol"), golfsim.Variant("wrap"))
    >>> [end.foundation for end in run_ends(view)][:3]
    [12, 13, 13]
    """
    runs, count, _ = search_runs(view)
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
    runs, count, _ = search_runs(end)
    return view.cards_left - runs[count - 1, CARDS_LEFT]
