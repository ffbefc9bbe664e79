"""Searches of the runs open to a player: plays one after another, with no draw between."""

import numpy as np
from numpy.typing import NDArray

from golfsim.engines.view import View
from golfsim.game.rules import COLUMNS
from golfsim.kernels.jit import inlined, kernel

_LENGTH_SHIFT = 32


@inlined
def _search(view: View) -> NDArray[np.int64]:
    """Each different run end, shortest first: its length, heights and top card in one integer."""
    ends = np.empty(64, np.int64)
    count = _fill(view, ends)
    while count == 0:
        ends = np.empty(8 * len(ends), np.int64)
        count = _fill(view, ends)
    return ends[:count]


@kernel
def _fill(view: View, ends: NDArray[np.int64]) -> int:
    """Search breadth first into `ends`. Returns how many there are, or 0 if they do not fit."""
    ends[0] = view.packed_heights << 4 | view.foundation
    done, count, same_length = 0, 1, 1
    while done < count:
        if count + COLUMNS > len(ends):
            return 0
        if done == same_length:
            same_length = count
        end, top = ends[done], ends[done] & 15
        up, down = view.packed_up >> 4 * top & 15, view.packed_down >> 4 * top & 15
        for column, cards in enumerate(view.packed_columns):
            card = cards >> 4 * (end >> 4 * column + 4 & 15) & 15
            if (card != 0) & ((card == up) | (card == down)):
                ends[count] = end - top + card - (16 << 4 * column) + (1 << _LENGTH_SHIFT)
                twin = same_length
                while ends[twin] != ends[count]:
                    twin += 1
                count += twin == count
        done += 1
    return count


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
    """The most cards that can be played one after another from here.

    >>> import golfsim
    >>> longest_run(golfsim.view_of(golfsim.deal(10, deck="pysol"), golfsim.Variant("strict")))
    1
    """
    return _search(view)[-1] >> _LENGTH_SHIFT
