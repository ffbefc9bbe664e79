"""What a kernel needs to know of its game and rules, as integers. None of it depends on the deal.

A set of ranks, places or cards is a word with a bit for each. In Golf a 5 takes a 4 or a 6, so
`accepts[5]` is 0b1010000 and `takes[10:12]` is (4, 6). In a pyramid of two rows, slots 1 and 2 lie
on slot 0, so `below` is (0, 1, 1) and `on_card` is (0b110, 0, 0).
"""

from collections.abc import Iterable
from functools import cache
from math import prod
from typing import Any, Final

from golfsim.compiler.bits import members
from golfsim.compiler.nibbles import PER_WORD, Words, packed_row
from golfsim.compiler.records import ByAddress
from golfsim.game.cards import UNKNOWN
from golfsim.game.games import UNLIMITED, Game, Pairs
from golfsim.game.layout import tableau_of
from golfsim.game.rules import Variant

_FEW_LAYOUTS, _FEW_EXPOSED = 6**7, 10


class RuleTables(ByAddress):
    """A variant, for kernels. Games whose `Final` fields agree can share their machine code."""

    overlaps: Final[bool]
    face_down: Final[bool]
    pairs: Final[bool]
    is_large: Final[bool]
    has_wild: Final[bool]  # Whether some foundation takes `every_rank`.
    fan_out: Final[int]  # The most ranks that any other takes, rounded up to an even number.
    no_stock: Final[Words]  # An empty row that could hold the whole pack.

    def __init__(self, variant: Variant) -> None:
        game, layout, places = variant.game, variant.game.layout, range(variant.game.layout.places)
        self.variant, self.must_play = variant, variant.must_play
        self.overlaps, self.face_down = layout.overlaps, layout.face_down
        self.pairs, self.is_large = bool(game.pairs), is_large(game)
        self.places, self.stock_start = layout.places, game.stock_start
        self.set_aside = len(game.pack) - game.dealt
        self.no_stock = (0,) * -(-len(game.pack) // PER_WORD)

        # By the foundation's rank: as in `Variant`, for any four bits, and then as `fan_out` ranks.
        self.accepts = variant.accepts + (0,) * (UNKNOWN + 1 - len(variant.accepts))
        self.every_rank = _bits(game.ranks)
        self.has_wild = self.every_rank in self.accepts
        taken = [members(x) if 0 < x < self.every_rank else [UNKNOWN] for x in self.accepts]
        self.fan_out = fan_out = (max(map(len, taken)) + 1) // 2 * 2
        self.takes = tuple(rank for ranks in taken for rank in (ranks * fan_out)[:fan_out])

        # By place.
        self.starts = layout.starts
        self.beneath = tuple(map(len, layout.beneath))  # How many slots it covers, directly or not.
        self.below = tuple(map(_bits, layout.covers))  # Those that it covers directly.
        rows = (packed_row([other in each for other in places]) for each in layout.covered_by)
        self.above = sum(rows, ())  # The words of a row with 1 for each that covers it directly.

        # For games of pairs.
        pairs = game.pairs or Pairs()
        self.cover_pairs, self.is_unlimited = pairs.cover_pairs, pairs.passes == UNLIMITED
        self.clears_all, self.cards = game.clears_all, layout.cards
        self.card_places = tableau_of(layout).places
        self.on_card, self.under_card, self.never_with = _card_bits(game)

    def __reduce__(self) -> tuple[Any, ...]:
        return tables_of, (self.variant,)

    def __repr__(self) -> str:
        return f"<{self.variant}>"


@cache
def tables_of(variant: Variant) -> RuleTables:
    return RuleTables(variant)


def _bits(numbers: Iterable[int]) -> int:
    return sum(1 << number for number in numbers)


def _card_bits(game: Game) -> list[tuple[int, ...]]:
    """For each card: those directly on it, directly under it, and never free to pair with it."""
    if not game.pairs:
        return [(), (), ()]
    tableau, cards = tableau_of(game.layout), range(game.layout.cards)
    on, over = [set(above) for above in tableau.covers], tableau.over
    pairs_under = [game.pairs.cover_pairs and not game.layout.hides(at) for at in tableau.places]
    apart = [over[card] - on[card] if pairs_under[card] else over[card] for card in cards]
    under = [{lower for lower in cards if card in on[lower]} for card in cards]
    never = [apart[card] | {each for each in cards if card in apart[each]} for card in cards]
    return [tuple(map(_bits, sets)) for sets in (on, under, never)]


def is_large(game: Game) -> bool:
    """Whether a position may have more runs than a search could list. None of Golf's has."""
    layout = game.layout
    piles: dict[int, int] = {}  # Of cards that must go in order: the last place, and their number.
    for place in layout.exposed_first:
        above = next((piles.pop(each) for each in layout.covered_by[place] if each in piles), 0)
        piles[place] = above + layout.sizes[place]
    if layout.face_down and not layout.face_up:  # A run takes at most one card of a pile.
        return len(piles) > _FEW_EXPOSED
    return prod(size + 1 for size in piles.values()) > _FEW_LAYOUTS
