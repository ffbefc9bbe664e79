"""Searches of the runs open to a player: plays one after another, with no draw between."""

from golfsim.compiled.jit import inlined, kernel
from golfsim.simulator.view import View

_LENGTH_SHIFT = 32


@kernel
def _search(view: View) -> list[int]:
    """Each different run end, shortest first: its length, heights and top card in one integer."""
    ends, done, same_length = [view.packed_heights << 4 | view.foundation], 0, 1
    while done < len(ends):
        if done == same_length:
            same_length = len(ends)
        end, top = ends[done], ends[done] & 15
        up, down = view.packed_up >> 4 * top & 15, view.packed_down >> 4 * top & 15
        for column, cards in enumerate(view.packed_columns):
            card = cards >> 4 * (end >> 4 * column + 4 & 15) & 15
            if card and (card == up) | (card == down):
                longer = end - top + card - (16 << 4 * column) + (1 << _LENGTH_SHIFT)
                if not _is_among(longer, ends, same_length):
                    ends.append(longer)
        done += 1
    return ends


@inlined
def _is_among(end: int, ends: list[int], start: int) -> bool:
    found = False
    for index in range(start, len(ends)):
        found |= ends[index] == end
    return found


@kernel
def run_ends(view: View) -> list[View]:
    """The view after every different run from here, shortest first, starting with `view` itself.

    >>> import golfsim
    >>> view = golfsim.view_of(golfsim.deal(10, deck="pysol"), golfsim.Variant("wrap"))
    >>> [end.foundation for end in run_ends(view)][:3]
    [12, 13, 13]
    """
    return [
        view._moved(
            end & 15,
            view.cards_left - (end >> _LENGTH_SHIFT),
            view.stock_left,
            end % (1 << _LENGTH_SHIFT) >> 4,
            view.packed_unseen,
        )
        for end in _search(view)
    ]


@kernel
def longest_run(view: View) -> int:
    """The most cards that can be played one after another from here."""
    return _search(view)[-1] >> _LENGTH_SHIFT
