"""What a kernel needs to know of its game and rules, as integers. None of it depends on the deal.

A set of ranks, places or cards is a word with a bit for each. In Golf a 5 takes a 4 or a 6, so
`accepts[5]` is 0b1010000 and `takes[10:12]` is (4, 6). In a pyramid of two rows, slots 1 and 2 lie
on slot 0, so `below` is (0, 1, 1) and `on_card` is (0b110, 0, 0).
"""

from dataclasses import dataclass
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


@dataclass(frozen=True, eq=False, repr=False)
class RuleTables(ByAddress):
    """A variant, for kernels. Games whose `Final` fields agree can share their machine code."""

    variant: Variant
    overlaps: Final[bool]
    face_down: Final[bool]
    pairs: Final[bool]
    is_large: Final[bool]
    has_wild: Final[bool]  # Whether some foundation takes `every_rank`.
    fan_out: Final[int]  # The most ranks that any other takes, rounded up to an even number.
    no_stock: Final[Words]  # An empty row that could hold the whole pack.
    must_play: bool
    places: int
    stock_start: int
    set_aside: int
    every_rank: int
    accepts: tuple[int, ...]  # As in `Variant`, for any four bits.
    takes: tuple[int, ...]  # The same as `fan_out` ranks for each foundation, with repeats.
    starts: tuple[int, ...]  # The rest are by place. As in `Layout`.
    beneath: tuple[int, ...]  # How many slots it covers, directly or not.
    below: tuple[int, ...]  # A bit for each that it covers directly.
    above: tuple[int, ...]  # The words of a row with 1 for each that covers it directly.
    # The rest are for games of pairs.
    clears_all: bool
    cover_pairs: bool
    is_unlimited: bool
    cards: int  # In the layout.
    card_places: tuple[int, ...]  # By card, as in `Tableau`.
    on_card: tuple[int, ...]  # A bit for each card that lies directly on it.
    under_card: tuple[int, ...]  # The same for each that it lies directly on.
    never_with: tuple[int, ...]  # The same for each that is never free to pair with it.

    def __reduce__(self) -> tuple[Any, ...]:
        return tables_of, (self.variant,)

    def __repr__(self) -> str:
        return f"<{self.variant}>"


@cache
def tables_of(variant: Variant) -> RuleTables:
    game, layout = variant.game, variant.game.layout
    every_rank, places = sum(1 << rank for rank in game.ranks), range(layout.places)
    accepts = variant.accepts + (0,) * (UNKNOWN + 1 - len(variant.accepts))
    taken = [members(ranks) if 0 < ranks < every_rank else [UNKNOWN] for ranks in accepts]
    fan_out = (max(map(len, taken)) + 1) // 2 * 2
    above = [packed_row([other in each for other in places]) for each in layout.covered_by]
    pairs, (on_card, under_card, never_with) = game.pairs or Pairs(), _card_bits(game)
    return RuleTables(
        variant,
        overlaps=layout.overlaps,
        face_down=layout.face_down,
        pairs=bool(game.pairs),
        has_wild=every_rank in accepts,
        fan_out=fan_out,
        no_stock=(0,) * -(-len(game.pack) // PER_WORD),
        must_play=variant.must_play,
        is_large=is_large(game),
        places=layout.places,
        stock_start=game.stock_start,
        set_aside=len(game.pack) - game.dealt,
        every_rank=every_rank,
        accepts=accepts,
        takes=tuple(rank for ranks in taken for rank in (ranks * fan_out)[:fan_out]),
        starts=layout.starts,
        beneath=tuple(map(len, layout.beneath)),
        below=tuple(sum(1 << place for place in each) for each in layout.covers),
        above=tuple(word for row in above for word in row),
        clears_all=game.clears_all,
        cover_pairs=pairs.cover_pairs,
        is_unlimited=pairs.passes == UNLIMITED,
        cards=layout.cards,
        card_places=tableau_of(layout).places,
        on_card=on_card,
        under_card=under_card,
        never_with=never_with,
    )


def _card_bits(game: Game) -> list[tuple[int, ...]]:
    if not game.pairs:
        return [(), (), ()]
    tableau, cards = tableau_of(game.layout), range(game.layout.cards)
    on = [set(above) for above in tableau.covers]
    over: dict[int, set[int]] = {}
    for card in sorted(cards, key=tableau.depths.__getitem__):
        over[card] = on[card].union(*(over[upper] for upper in on[card]))
    pairs_under = [game.pairs.cover_pairs and not game.layout.hides(at) for at in tableau.places]
    apart = [over[card] - on[card] if pairs_under[card] else over[card] for card in cards]
    under = [{lower for lower in cards if card in on[lower]} for card in cards]
    never = [apart[card] | {each for each in cards if card in apart[each]} for card in cards]
    return [tuple(sum(1 << card for card in each) for each in sets) for sets in (on, under, never)]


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
