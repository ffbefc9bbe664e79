"""The matching bound, for a group of nodes at once. docs/solver.md proves it.

Every card that is played needs a card of its own to go on. Tableau cards that cannot all be given
one will be left, whatever the order of play. Take a tableau of 5 5 5 6, with a 4 and a 9 to draw:

    rank   demand   can go on       short
    5      3        one 4, one 6    1
    6      1        three 5s        0        So every line leaves at least one stroke.

The bound knows only of cards going on their neighbours, so its users take one off it for each card
of the `wild_ranks`. In `accepts[top]`, bit r says that rank r may be played on `top`.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.jit import inlined
from golfsim.compiler.vector import aligned_array, load, splat, store
from golfsim.game.cards import ACE, JOKER, KING, QUEEN
from golfsim.game.rules import neighbour

GROUP = 64
"""The nodes that are examined at once, one to a vector lane."""

_END_PLAYS = ((ACE, KING), (KING, ACE), (2, ACE), (QUEEN, KING))  # A card, and one to go on.


class Matching(NamedTuple):
    """The bound's memory: a vector for each rank. Its user fills in `demand` and `supply`."""

    demand: NDArray[np.uint8]  # The rank's cards in each node's tableau.
    supply: NDArray[np.uint8]  # Those, and its cards in the usable stock.
    need: NDArray[np.uint8]  # Its cards that the rank below cannot take.
    scarce: NDArray[np.uint8]  # See `mark_scarce`.
    allowed: NDArray[np.uint8]  # For each of _END_PLAYS instead: all ones if the rules allow it.


def new_matching(accepts: NDArray[np.int64]) -> Matching:
    matching = Matching(*vectors(5 * (JOKER + 1)).reshape(5, -1))
    for index, (rank, top) in enumerate(_END_PLAYS):
        matching.allowed[index * GROUP :][:GROUP] = 255 * (int(accepts[top]) >> rank & 1)
    return matching


def wild_ranks(accepts: Sequence[int]) -> int:
    """Bit r says that rank r takes some card that is neither its neighbour nor a joker."""
    wild = 0
    for top, taken in enumerate(accepts):
        beside = (neighbour(top, -1), neighbour(top, 1)) if ACE <= top <= KING else ()
        if taken & ~sum(1 << rank for rank in (*beside, JOKER)):
            wild |= 1 << top
    return wild


def vectors(count: int, dtype: Any = np.uint8) -> NDArray[Any]:
    """An array for `get` and `put`, of vectors with a lane for each node of a group."""
    return aligned_array(count * GROUP, dtype)


@inlined
def get(array: NDArray[Any], index: int) -> Any:
    return load(array, index * GROUP, GROUP)


@inlined
def put(array: NDArray[Any], index: int, vector: Any) -> None:
    store(array, index * GROUP, vector)


@inlined
def _excess(amount: Any, other: Any) -> Any:
    return max(amount, other) - other


@inlined
def _serve(matching: Matching, rank: int, below: Any, above: Any) -> tuple[Any, Any]:
    """Put a rank on the cards below it, then above. Returns its shortfall, and what stays above."""
    need = _excess(get(matching.demand, rank), below)
    short = _excess(need, above)
    put(matching.need, rank, need)
    put(matching.scarce, rank, short)
    return short, _excess(above, need)


@inlined
def unmatched(matching: Matching, supply: NDArray[np.uint8], laps: int) -> Any:
    """How many tableau cards have nothing in a supply to go on, if jokers are left out of both.

    Odd ranks compete only with odd ones, and even with even. Under `wrap` a second lap is
    tighter, as it offers the Aces only the Kings that the Queens did not need.
    """
    aces, kings = get(supply, ACE), get(supply, KING)
    spare = kings & get(matching.allowed, 0)
    for _ in range(laps):
        total = splat(np.uint8(0), GROUP)
        for rank in range(ACE, KING, 2):
            short, spare = _serve(matching, rank, spare, get(supply, rank + 1))
            total += short
        for_kings = aces & get(matching.allowed, 1)
        short, spare = _serve(matching, KING, spare, for_kings)
        total += short
        spare = (aces - for_kings + spare) & get(matching.allowed, 2)
        for rank in range(2, QUEEN, 2):
            short, spare = _serve(matching, rank, spare, get(supply, rank + 1))
            total += short
        short, spare = _serve(matching, QUEEN, spare, kings & get(matching.allowed, 3))
        total += short
    return total


@inlined
def mark_scarce(matching: Matching, laps: int) -> None:
    """After `unmatched`, mark each rank of which one card fewer might mean one fewer unmatched.

    Such a rank is short itself, or takes a card that the next scarce rank could have had.
    """
    scarce = splat(np.uint8(0), GROUP)
    for _ in range(laps):
        for last in range(QUEEN, KING + 1):
            for rank in range(last, 0, -2):
                scarce = min(get(matching.need, rank), get(matching.scarce, rank) | scarce)
                put(matching.scarce, rank, scarce)


@inlined
def neighbours(matching: Matching) -> Any:
    """For beam scores: how many pairs of cards of the `demand` are one rank apart."""
    pairs = min(get(matching.demand, KING), get(matching.demand, ACE)) & get(matching.allowed, 0)
    for rank in range(ACE, KING):
        pairs += min(get(matching.demand, rank), get(matching.demand, rank + 1))
    return pairs


@inlined
def laps_for(accepts: NDArray[np.int64]) -> int:
    """Two where Kings take both Queens and Aces, which closes the ring. Otherwise one."""
    return 1 + (accepts[KING] >> ACE & accepts[KING] >> QUEEN & 1)
