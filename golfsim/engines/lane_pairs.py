"""Games of pairs in SIMD lanes: their view as symbols, and one step of play.

As in `PairView`, the talon is one row, and a draw moves only the line between waste and stock.
When a card leaves, those after it move down. Any cards that are set aside come last.

Each of the six pairs has a bit, which its lower rank sets in one byte and its higher rank in
another. A King sets a seventh in both. So one AND finds the ranks that can be played:

    free cards   4 9 J K
    low          0b1001000    the 4, and the King
    high         0b1001010    the 9 that goes with a 4, the Jack that goes with a 2, and the King
"""

from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import pairwise
from operator import or_
from typing import Any

from golfsim.compiler.tracer.containers import Entry, Items, count
from golfsim.compiler.tracer.lanes import Carried
from golfsim.compiler.tracer.nodes import NotVectorisable
from golfsim.compiler.tracer.symbols import Symbol, pick, plus, select, symbol, variable, within
from golfsim.engines.lane_view import LaneView, look_up, most_of_a_rank
from golfsim.engines.view import NOT_LIFTED, random_word
from golfsim.game.cards import ACE, KING, NO_CARD, UNKNOWN
from golfsim.game.games import PAIR_SUM, UNLIMITED

_LOW = [0, 1, 2, 4, 8, 16, 32, 0, 0, 0, 0, 0, 0, 64]  # By rank.
_HIGH = [0, 0, 0, 0, 0, 0, 0, 32, 16, 8, 4, 2, 1, 64]


@dataclass(frozen=True, eq=False, repr=False)
class PairLaneView(LaneView):
    """Stands in for a `PairView`. Its `cards` and `sizes` are the layout's alone."""

    talon: list[Symbol]
    waste: Symbol
    refills: Symbol
    has_refilled: Symbol
    lifted: Symbol
    lifted_rank: Symbol  # Or no card.

    @classmethod
    def of(cls, layout: LaneView) -> "PairLaneView":
        """From a view of variables, with more of them for all else that changes."""
        game, length = layout.game, len(layout.game.pack) - layout.game.layout.cards
        assert game.pairs
        talon = [variable(f"talon {index}", NO_CARD, KING) for index in range(length)]
        waste, passes = variable("waste", 0, length), game.pairs.passes
        layout = replace(
            layout,
            foundation=look_up(talon, waste - 1),
            cards_left=variable("cards left", 0, game.most_strokes),
            stock_left=variable("stock left", 0, length),
        )
        return cls(
            **vars(layout),
            talon=talon,
            waste=waste,
            refills=variable("refills", 0, 1 if passes == UNLIMITED else passes - 1),
            has_refilled=variable("has refilled", 0, 1),
            lifted=variable("lifted", NOT_LIFTED, game.places - 1),
            lifted_rank=variable("lifted rank", NO_CARD, KING),
        )

    @property
    def has_draw(self) -> Symbol:
        can_refill = (self.refills > 0) & (self.waste > 0)
        return ((self.stock_left > 0) | can_refill) & (self.lifted == NOT_LIFTED)

    def size(self, column: Any) -> Symbol:
        return look_up([*self.sizes, self.waste, self.stock_left], column)

    def height(self, column: Any) -> Symbol:
        return select(self.size(column), self.height_if_held(column), 0)

    def card(self, column: Any, depth: Any = 0) -> Symbol:
        in_layout, waste_place = super().card(column, depth), len(self.cards)
        if (symbol(column) < waste_place).constant:
            return in_layout
        index = select(column == waste_place, self.waste - 1 - depth, self.waste + depth)
        is_seen = (column == waste_place) | (depth == 0) | self.has_refilled
        is_there = (symbol(depth) >= 0) & (self.size(column) > depth)
        in_talon = select(is_seen & is_there, look_up(self.talon, index), NO_CARD)
        return select(column < waste_place, in_layout, in_talon)

    def in_columns(self, rank: Any) -> Symbol:
        return self._count(self._face_up, rank)

    def unseen(self, rank: Any) -> Symbol:
        cards = (card for pile in self.cards for card in pile)
        face_down = [select(up, 0, card) for card, up in zip(cards, self._face_up, strict=True)]
        seen = plus(self.waste, select(self.has_refilled, self.stock_left, self.stock_left > 0))
        hidden = [select(seen <= index, card, NO_CARD) for index, card in enumerate(self.talon)]
        return self._count(hidden + face_down * self.game.layout.face_down, rank)

    def fits(self, rank: Any, on: Any) -> Symbol:
        return (PAIR_SUM - symbol(rank) == on) & (rank >= ACE) & (on >= ACE)

    def partners(self, column: Any) -> Items:
        return Items(map(Entry, range(self.places), self._are_partners(column)))

    def after(self, column: Any) -> LaneView:
        raise NotVectorisable("it looks ahead in a game of pairs")

    def random(self, stream: Any = 0) -> Any:
        if self.game.clears_all and not self.game.layout.face_down:
            held = self.cards_left
        else:
            held = count(card != NO_CARD for card in self._face_up) + self.waste + self.stock_left
        clock = (held << 6 | self.waste) << 6 | self.refills << 1 | (self.lifted >= 0)
        return random_word(self.key, clock, stream) >> 17  # type: ignore[arg-type]

    def _partners(self, column: Any) -> Symbol:
        return reduce(or_, (x << place for place, x in enumerate(self._are_partners(column))))

    def _are_partners(self, column: Any) -> list[Symbol]:
        rank = self.exposed(column)
        is_pair, is_lifted = self.can_play(column) & (rank != KING), self.lifted != NOT_LIFTED
        wanted = select(is_pair & (is_lifted ^ 1), PAIR_SUM - rank, UNKNOWN)
        lifted = select(is_pair, self.lifted, NOT_LIFTED)
        return [(free == wanted) | (lifted == place) for place, free in enumerate(self._exposed)]

    def _count(self, cards: list[Symbol], rank: Any) -> Symbol:
        matches = select(rank != NO_CARD, count(card == rank for card in cards), 0)
        return within(matches, 0, most_of_a_rank(self.game))

    @cached_property
    def _face_up(self) -> list[Symbol]:
        piles = enumerate(self.cards)
        return [self.card(place, depth) for place, pile in piles for depth in range(len(pile))]

    @cached_property
    def _exposed(self) -> list[Symbol]:
        on_stock = select(self.stock_left, pick(self.waste, self.talon), NO_CARD)
        return [*super()._exposed, self.foundation, on_stock]

    @cached_property
    def _playable(self) -> list[Symbol]:
        def halves(table: list[int]) -> tuple[list[Symbol], Symbol]:
            """Each place's bit, and those of the cards that are looking for a partner."""
            bits = [pick(rank, table) for rank in self._exposed]
            seeking = select(self.lifted_rank, pick(self.lifted_rank, table), reduce(or_, bits))
            return bits, select(self.cards_left, seeking, 0)

        (lows, any_low), (highs, any_high) = halves(_LOW), halves(_HIGH)
        return [low & any_high | high & any_low != 0 for low, high in zip(lows, highs, strict=True)]


def pair_step(
    view: PairLaneView, deal: list[Symbol], place: Symbol, rank: Symbol, draws: Symbol
) -> list[Carried]:
    """Lift, take or draw. Where a lane plays no card, its `place` is `NOT_LIFTED`."""
    game, layout = view.game, view.game.layout
    assert game.pairs
    plays, is_unlimited = place != NOT_LIFTED, game.pairs.passes == UNLIMITED
    takes = plays & ((view.lifted != NOT_LIFTED) | (rank == KING))
    one, other = (select(takes, each, NOT_LIFTED) for each in (place, view.lifted))
    *taken, from_waste, from_stock = ((one == at) | (other == at) for at in range(view.places))
    cleared = count((at >= 0) & (game.clears_all or at < layout.places) for at in (one, other))
    turns, refills = draws & (view.stock_left > 0), draws & (view.stock_left == 0)
    waste, stock_left = view.waste - from_waste, view.stock_left - (turns | from_stock)

    state: list[Carried] = []

    def carry(old: Any, first: Any, new: Symbol) -> None:
        state.append(Carried(old, symbol(first), new))

    carry(
        view.cards_left,
        game.most_strokes - view.set_aside * int(game.clears_all),
        view.cards_left - cleared,
    )
    carry(view.waste, game.stock_start - layout.cards, select(refills, 0, waste + turns))
    carry(view.stock_left, game.stock - view.set_aside, select(refills, waste, stock_left))
    carry(
        view.refills,
        0 if is_unlimited else game.pairs.passes - 1,
        select(takes & is_unlimited, 1, view.refills - refills),  # Each play earns another pass.
    )
    carry(view.has_refilled, 0, view.has_refilled | refills)
    carry(view.lifted, NOT_LIFTED, select(takes, NOT_LIFTED, select(plays, place, view.lifted)))
    carry(view.lifted_rank, NO_CARD, select(takes, NO_CARD, select(plays, rank, view.lifted_rank)))

    talon = [*view.talon, NO_CARD, NO_CARD]
    down_one = select(from_waste | from_stock, waste, len(talon))  # From this index on.
    down_two = select(from_waste & from_stock, waste, len(talon))
    for at, card in enumerate(view.talon):
        moved = select(down_two <= at, talon[at + 2], select(down_one <= at, talon[at + 1], card))
        carry(card, deal[layout.cards + at], moved)
    for at, pile in enumerate(view.cards):
        if len(pile) > 1:
            carry(view.sizes[at], len(pile), view.sizes[at] - taken[at])
        for depth, (card, under) in enumerate(pairwise([*pile, symbol(NO_CARD)])):
            dealt = deal[layout.starts[at] + len(pile) - 1 - depth]
            carry(card, dealt, select(taken[at], under, card))
    return state
