"""The matching bound, for a group of nodes at once. docs/solver.md proves it.

Every card that is played needs a card of its own to go on. Column cards that cannot all be given
one will be left, whatever the order of play.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.game.cards import ACE, KING, QUEEN, RANKS
from golfsim.game.rules import COLUMN_HEIGHT, COLUMNS
from golfsim.kernels.jit import inlined
from golfsim.kernels.lookup import TABLE_SIZE, lookup
from golfsim.kernels.vector import convert, load, splat, store
from golfsim.solver.known.layers import GROUP, Layers, rank_at

MOST_DRAWS = TABLE_SIZE - 1
"""The most draws after which the bound can be asked for."""

_END_PLAYS = ((ACE, KING), (KING, ACE), (2, ACE), (QUEEN, KING))  # A card, and one to go on.


class Matching(NamedTuple):
    """The bound's memory."""

    in_columns: NDArray[np.uint8]  # For each rank, a vector: its cards in each node's columns.
    in_stock: NDArray[np.uint8]  # For each rank, a table: its usable cards after d draws.
    need: NDArray[np.uint8]  # For each rank, a vector: its cards that the rank below cannot take.
    scarce: NDArray[np.uint8]  # For each rank, a vector: see `mark_scarce`.
    allowed: NDArray[np.uint8]  # For each of _END_PLAYS, a vector of ones if the rules allow it.


@inlined
def new_matching(accepts: NDArray[np.int64]) -> Matching:
    allowed = np.zeros(len(_END_PLAYS) * GROUP, np.uint8)
    for index, (rank, top) in enumerate(_END_PLAYS):
        store(allowed, index * GROUP, splat(np.uint8(-(accepts[top] >> rank & 1)), GROUP))
    vectors, tables = (RANKS + 1) * GROUP, (RANKS + 1) * TABLE_SIZE
    return Matching(
        np.zeros(vectors, np.uint8),
        np.zeros(tables, np.uint8),
        np.zeros(vectors, np.uint8),
        np.zeros(vectors, np.uint8),
        allowed,
    )


@inlined
def count_stock(matching: Matching, stock: NDArray[np.int8], usable: int) -> None:
    """Let only the first `usable` cards of the stock be drawn."""
    matching.in_stock.fill(0)
    for card in range(usable):
        for drawn in range(card + 1):
            matching.in_stock[stock[card] * TABLE_SIZE + drawn] += 1


@inlined
def count_columns(matching: Matching, layers: Layers) -> None:
    """Count the ranks in the columns of the group in hand."""
    counts = matching.in_columns
    for rank in range(1, RANKS + 1):
        store(counts, rank * GROUP, splat(np.uint8(0), GROUP))
    for column in range(COLUMNS):
        heights = convert(load(layers.heights, column * GROUP, GROUP), np.int8)
        for height in range(1, COLUMN_HEIGHT + 1):
            place = rank_at(layers, column, height) * GROUP
            store(counts, place, load(counts, place, GROUP) + convert(heights >= height, np.uint8))


@inlined
def _excess(amount: Any, other: Any) -> Any:
    return max(amount, other) - other


@inlined
def demand(matching: Matching, rank: int) -> Any:
    """The cards of a rank in each node's columns."""
    return load(matching.in_columns, rank * GROUP, GROUP)


@inlined
def _supply(matching: Matching, rank: int, drawn: Any) -> Any:
    table = load(matching.in_stock, rank * TABLE_SIZE, TABLE_SIZE)
    return demand(matching, rank) + lookup(table, drawn)


@inlined
def _serve(matching: Matching, rank: int, below: Any, above: Any, noted: bool) -> tuple[Any, Any]:
    """Put a rank on the cards below it, then above. Returns its shortfall, and what stays above."""
    need = _excess(demand(matching, rank), below)
    short = _excess(need, above)
    if noted:
        store(matching.need, rank * GROUP, need)
        store(matching.scarce, rank * GROUP, short)
    return short, _excess(above, need)


@inlined
def unmatched(matching: Matching, drawn: Any, noted: bool) -> Any:
    """How many column cards have nothing to go on, among columns and stock after `drawn` draws.

    Odd ranks compete only with odd ones, and even with even. `noted` prepares for `mark_scarce`.
    """
    kings, aces = _supply(matching, KING, drawn), _supply(matching, ACE, drawn)
    spare, total = kings & load(matching.allowed, 0, GROUP), splat(np.uint8(0), GROUP)
    for rank in range(ACE, KING, 2):
        short, spare = _serve(matching, rank, spare, _supply(matching, rank + 1, drawn), noted)
        total += short
    for_kings = aces & load(matching.allowed, GROUP, GROUP)
    short, spare = _serve(matching, KING, spare, for_kings, noted)
    total += short
    spare = (aces - for_kings + spare) & load(matching.allowed, 2 * GROUP, GROUP)
    for rank in range(2, QUEEN, 2):
        short, spare = _serve(matching, rank, spare, _supply(matching, rank + 1, drawn), noted)
        total += short
    for_queens = kings & load(matching.allowed, 3 * GROUP, GROUP)
    return total + _serve(matching, QUEEN, spare, for_queens, noted)[0]


@inlined
def mark_scarce(matching: Matching) -> None:
    """Make `scarce` nonzero for each rank of which one card fewer would mean one fewer unmatched.

    Such a rank is short itself, or takes a card that the next scarce rank could have had.
    """
    scarce = splat(np.uint8(0), GROUP)
    for last in range(QUEEN, KING + 1):
        for rank in range(last, 0, -2):
            short = load(matching.scarce, rank * GROUP, GROUP)
            scarce = min(load(matching.need, rank * GROUP, GROUP), short | scarce)
            store(matching.scarce, rank * GROUP, scarce)
