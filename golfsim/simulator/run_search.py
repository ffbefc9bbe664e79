"""Searches of the runs open to a player: plays one after another, with no draw between."""

from golfsim.compiled.jit import kernel
from golfsim.game.rules import COLUMNS
from golfsim.simulator.view import View


@kernel
def run_ends(view: View) -> list[View]:
    """The view after every different run from here, shortest first, starting with `view` itself.

    >>> import golfsim
    >>> view = golfsim.view_of(golfsim.deal(10, deck="pysol"), golfsim.Variant("wrap"))
    >>> [end.foundation for end in run_ends(view)][:3]
    [12, 13, 13]
    """
    ends, done, same_length = [view], 0, 1
    while done < len(ends):
        if done == same_length:
            same_length = len(ends)
        for column in range(COLUMNS):
            if ends[done].can_play(column):
                end = ends[done].after(column)
                if not _is_among(end, ends, same_length):
                    ends.append(end)
        done += 1
    return ends


@kernel
def _is_among(end: View, ends: list[View], start: int) -> bool:
    for index in range(start, len(ends)):
        other = ends[index]
        if other.packed_heights == end.packed_heights and other.foundation == end.foundation:
            return True
    return False


@kernel
def longest_run(view: View) -> int:
    """The most cards that can be played one after another from here."""
    return view.cards_left - run_ends(view)[-1].cards_left if view.has_play() else 0
