"""What a view needs to know of its game and rules, as integers. None of it depends on the deal."""

from functools import cache
from math import prod
from typing import NamedTuple

from golfsim.game.cards import ACE, KING, NO_CARD
from golfsim.game.games import GOLF, Game
from golfsim.game.rules import Variant, neighbour
from golfsim.kernels.nibbles import Words, packed, packed_row

EVERY_RUN = 2**62
RUNS_WITH_STOCK, RUNS_WITHOUT_STOCK = 1000, 100
"""How many runs of each length a search keeps in a layout larger than Golf's.

With no stock, a run is the whole game, and the search starts again for every move.
"""


class Shape(NamedTuple):
    """A game, for kernels. The scalar engine compiles it in as constants."""

    dealt: Words  # A row of the cards dealt to each place.
    above: Words  # For each slot, a bit for each that covers it. Empty in a game of columns.
    beneath: Words  # For each slot, how many it covers, directly or not.
    last_rank: int
    starts_empty: bool
    face_down: bool
    runs_kept: int


@cache
def shape_of(game: Game) -> Shape:
    layout = game.layout
    slots = range(layout.places if layout.overlaps else 0)
    return Shape(
        packed_row(layout.sizes),
        tuple(sum(1 << above for above in layout.covered_by[slot]) for slot in slots),
        tuple(len(layout.beneath[slot]) for slot in slots),
        game.ranks[-1],
        game.foundation == "none",
        layout.face_down,
        (RUNS_WITH_STOCK if game.stock else RUNS_WITHOUT_STOCK) if is_large(game) else EVERY_RUN,
    )


def is_large(game: Game) -> bool:
    """Whether a position may have more runs than a search could list."""
    return _ways_to_empty(game) > _ways_to_empty(GOLF)


def _ways_to_empty(game: Game) -> int:
    """The combinations of heights that a run could stop at, taking no account of covering."""
    return prod(size + 1 for size in game.layout.sizes)


@cache
def pack_rules(variant: Variant) -> tuple[int, int]:
    """A view's `packed_up` and `packed_down`."""

    def table(step: int) -> int:
        neighbours = {on: neighbour(on, step) for on in range(ACE, KING + 1)}
        return packed(
            [NO_CARD, *(rank * variant.fits(rank, on) for on, rank in neighbours.items())]
        )

    return table(1), table(-1)
