"""The fair view of many games at once, one to a SIMD lane, as symbols.

A lane cannot shift a byte by its own rank cheaply, so one AND of marks says whether a card plays.
Each rank has three marks of seven, chosen so that those of two ranks that are two apart never
include all of a third rank's. A foundation bars every mark that the ranks it takes do not have:

    5         0b00010011
    7         0b00100011
    barred    0b11001100      on a 6
    4         0b01001001      has a barred mark, so it does not play

In a game of pairs, each of the six has a bit, which its lower rank sets in one byte and its higher
rank in another. A King sets a seventh in both. So one AND finds the ranks that can be played:

    free cards   4 9 J K
    low          0b1001000    the 4, and the King
    high         0b1001010    the 9 that goes with a 4, the Jack that goes with a 2, and the King
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property, reduce
from itertools import pairwise
from operator import or_
from typing import Any

from golfsim.compiler.tracer.containers import Entry, Items, any_of, count
from golfsim.compiler.tracer.nodes import NotVectorisable, Opaque
from golfsim.compiler.tracer.symbols import (
    Symbol,
    fail_if,
    pick,
    plus,
    select,
    symbol,
    variable,
    within,
)
from golfsim.engines.view import NOT_LIFTED, random_word
from golfsim.game.cards import ACE, KING, NO_CARD, SUITS, UNKNOWN
from golfsim.game.games import PAIR_SUM, UNLIMITED, Game
from golfsim.game.rules import Variant

# A joker has no marks, and no card has an eighth.
_NO_CARDS_MARK = 0x80
_MARKS = [_NO_CARDS_MARK, 7, 81, 11, 73, 19, 76, 35, 28, 97, 22, 37, 70, 21, 0]
_LOW = [0, 1, 2, 4, 8, 16, 32, 0, 0, 0, 0, 0, 0, 64]  # By rank, in a game of pairs.
_HIGH = [0, 0, 0, 0, 0, 0, 0, 32, 16, 8, 4, 2, 1, 64]


@cache
def barred_marks(variant: Variant) -> list[int]:
    """For each rank of foundation, from none, the marks of no card that plays on it."""
    ranks = variant.game.ranks
    return [
        0xFF ^ reduce(or_, (_MARKS[rank] for rank in ranks if fitting >> rank & 1), 0)
        for fitting in variant.accepts
    ]


def serves(variant: Variant) -> bool:
    """Whether marks tell which cards play under some rules. They do under every end rule."""
    if variant.game.pairs:
        return not variant.game.pairs.cover_pairs
    first = NO_CARD if variant.game.foundation == "none" else ACE
    pairs = zip(variant.accepts[first:], barred_marks(variant)[first:], strict=True)
    ranks = variant.game.ranks
    return all((not _MARKS[r] & barred) == fits >> r & 1 for fits, barred in pairs for r in ranks)


def look_up(values: list[Any], index: Any, otherwise: int = 0) -> Symbol:
    """`values[index]`, or `otherwise` where the index is out of range."""
    if type(index) is int:
        return symbol(values[index] if 0 <= index < len(values) else otherwise)
    index = symbol(index)
    return select((index >= 0) & (index < len(values)), pick(index, values), otherwise)


@dataclass(frozen=True, eq=False, repr=False)
class LaneView(Opaque):
    """Stands in for a `View` while a heuristic is traced. Its methods hide what `View` lacks."""

    game: Game
    foundation: Symbol
    cards_left: Symbol
    stock_left: Symbol
    must_play: Symbol
    set_aside: Symbol
    cards: list[list[Symbol]]  # By place, then by depth; face-down ones too.
    sizes: list[Symbol]
    in_tableau: list[Symbol]  # By rank, from the Ace; face-down ones too.
    undealt: list[Symbol]  # The same, of the stock and the cards set aside.
    barred: list[Symbol]  # The rules, as `barred_marks` gives them.
    key: Symbol

    @property
    def places(self) -> int:
        return self.game.places

    @property
    def has_draw(self) -> Symbol:
        return self.stock_left > 0

    def size(self, column: Any) -> Symbol:
        return look_up(self.sizes, column)

    def height(self, column: Any) -> Symbol:
        size = self.size(column)
        return select(size, self.height_if_held(column), 0) if self.game.layout.overlaps else size

    def height_if_held(self, column: Any) -> Symbol:
        """The height of a place, in the lanes where it has a card."""
        if self.game.layout.overlaps:
            return look_up([1 + len(each) for each in self.game.layout.beneath], column)
        return look_up(self.sizes, column)

    def card(self, column: Any, depth: Any = 0) -> Symbol:
        if self.game.layout.face_down:
            return select(depth == 0, look_up(self._in_sight, column), NO_CARD)
        if type(column) is int:
            return look_up(self.cards[column] if 0 <= column < len(self.cards) else [0], depth)
        if type(depth) is int:
            return look_up([look_up(cards, depth) for cards in self.cards], column)
        depths = range(max(self.game.layout.sizes))
        return look_up([self.card(column, each) for each in depths], depth)

    def exposed(self, column: Any) -> Symbol:
        return look_up(self._exposed, column)

    def is_covered(self, column: Any) -> Symbol:
        return look_up(self._covered, column)

    def in_columns(self, rank: Any) -> Symbol:
        return self._counted("sub", self.in_tableau, rank)

    def unseen(self, rank: Any) -> Symbol:
        return self._counted("add", self.undealt, rank)

    def fits(self, rank: Any, on: Any) -> Symbol:
        is_plain = not self.game.jokers and self.game.foundation != "none"
        is_card = is_plain or (symbol(on) >= ACE) & (on < len(self.barred))
        return self._may_follow(rank, on) & is_card

    def can_play(self, column: Any) -> Symbol:
        return look_up(self._playable, column)

    def plays(self) -> Items:
        return Items(Entry(column, self.can_play(column)) for column in range(self.places))

    def has_play(self) -> Symbol:
        return any_of(map(self.can_play, range(self.places)))

    def can_draw(self) -> Symbol:
        return self.has_draw & (self.must_play & self.has_play() == 0)

    def after(self, column: Any) -> "LaneView":
        if self.game.layout.face_down:
            raise NotVectorisable("it looks ahead among face-down cards")
        fail_if.get()(self.can_play(column) ^ 1)
        rank, cards, sizes = self.exposed(column), [], []
        for place, (pile, size) in enumerate(zip(self.cards, self.sizes, strict=True)):
            is_played = column == place
            cards.append([select(is_played, under, x) for x, under in pairwise([*pile, NO_CARD])])
            sizes.append(select(is_played, size - 1, size))
        counts = [plus(held, -(rank == each)) for each, held in enumerate(self.in_tableau, ACE)]
        played = replace(self, cards=cards, sizes=sizes, in_tableau=counts)
        return replace(played, foundation=rank, cards_left=self.cards_left - 1)

    def random(self, stream: Any = 0) -> Any:
        clock = plus(plus(self.cards_left, self.stock_left), self.set_aside)
        return random_word(self.key, clock, stream) >> 17  # type: ignore[arg-type]

    @cached_property
    def _covered(self) -> list[Symbol]:
        above = self.game.layout.covered_by
        return [any_of(self.cards[each][0] for each in places) != NO_CARD for places in above]

    @cached_property
    def _exposed(self) -> list[Symbol]:
        pairs = zip(self._covered, self.cards, strict=True)
        return [select(is_covered, NO_CARD, cards[0]) for is_covered, cards in pairs]

    @cached_property
    def _in_sight(self) -> list[Symbol]:
        hides = self.game.layout.hides
        return [self._exposed[at] if hides(at) else pile[0] for at, pile in enumerate(self.cards)]

    @cached_property
    def _playable(self) -> list[Symbol]:
        return [self._may_follow(rank, self.foundation) for rank in self._exposed]

    def _may_follow(self, rank: Any, on: Any) -> Symbol:
        marks = look_up(_MARKS[: len(self.barred)], rank, _NO_CARDS_MARK)
        return marks & look_up(self.barred, on, 0xFF) == 0

    def _counted(self, operation: str, by_rank: list[Symbol], rank: Any) -> Symbol:
        """One of some counts, with the face-down cards of that rank added or taken away."""
        known = look_up([0, *by_rank], rank)
        if not self.game.layout.face_down:
            return known
        piles = [(at, pile) for at, pile in enumerate(self.cards) if self.game.layout.hides(at)]
        hidden = [x for at, (top, *rest) in piles for x in (self._covered[at] * top, *rest)]
        matches = select(rank != NO_CARD, count(card == rank for card in hidden), 0)
        return Symbol(operation, (known, matches), 0, most_of_a_rank(self.game))

    def __getattr__(self, name: str) -> Any:
        # Tools such as `inspect` probe for private names. numba would try to compile a kernel.
        if name.startswith("_") and name != "_numba_type_":
            raise AttributeError(name)
        raise NotVectorisable("it searches runs or draws through fair_view")


@dataclass(frozen=True, eq=False, repr=False)
class PairLaneView(LaneView):
    """Stands in for a `PairView`. Its `cards` and `sizes` are the layout's alone.

    As in `PairView`, the talon is one row, and a draw moves only the line between waste and stock.
    When a card leaves, those after it move down. Any cards that are set aside come last.
    """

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


def longest_stock(game: Game) -> Game:
    """The game that is traced for all that differ only in their stocks, or in fixed cards."""
    return replace(game, name="", rules=None, stock=len(game.pack) - game.stock_start, fixed=())


def most_of_a_rank(game: Game) -> int:
    return max(len(SUITS) * game.decks, game.jokers)


@cache
def view_of_variables(game: Game) -> LaneView:
    """A view in which all that changes in play is a variable, and so are the rules.

    The game has its `longest_stock`, and how much of that is set aside is a variable too.
    """
    layout, last, most = game.layout, game.ranks[-1], most_of_a_rank(game)
    cards = [
        [variable(f"place {place} depth {depth}", NO_CARD, last) for depth in range(size)]
        for place, size in enumerate(layout.sizes)
    ]
    return LaneView(
        game,
        foundation=variable("foundation", NO_CARD if game.foundation == "none" else ACE, last),
        cards_left=variable("cards left", 0, layout.cards),
        stock_left=variable("stock left", 0, game.stock),
        must_play=variable("must play", 0, 1, uniform=True),
        set_aside=variable("set aside", 0, game.stock, uniform=True),
        cards=cards,
        sizes=[
            cards[place][0] != NO_CARD if size == 1 else variable(f"place {place} size", 0, size)
            for place, size in enumerate(layout.sizes)
        ],
        in_tableau=[variable(f"in tableau {rank}", 0, most) for rank in game.ranks],
        undealt=[variable(f"undealt {rank}", 0, most) for rank in game.ranks],
        barred=[variable(f"barred {on}", 0, 0xFF, uniform=True) for on in range(last + 1)],
        key=variable("key", 0, 2**32 - 1),
    )
