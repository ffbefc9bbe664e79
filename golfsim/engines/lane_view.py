"""The fair view of many games at once, one to a SIMD lane, as symbols.

A lane cannot shift a byte by its own rank cheaply, so one AND of marks says whether a card plays.
Each rank has three marks of seven, chosen so that those of two ranks that are two apart never
include all of a third rank's. A foundation bars every mark that the ranks it takes do not have:

    5         0b00010011
    7         0b00100011
    barred    0b11001100      on a 6
    4         0b01001001      has a barred mark, so it does not play
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property, reduce
from operator import or_
from typing import Any

from golfsim.compiler.tracer.containers import Entry, Items, any_of, count
from golfsim.compiler.tracer.nodes import NotVectorisable, Opaque
from golfsim.compiler.tracer.symbols import Symbol, fail_if, pick, plus, select, symbol, variable
from golfsim.engines.view import random_word
from golfsim.game.cards import ACE, NO_CARD, SUITS
from golfsim.game.games import Game
from golfsim.game.rules import Variant

# A joker has no marks, and no card has an eighth.
_NO_CARDS_MARK = 0x80
_MARKS = [_NO_CARDS_MARK, 7, 81, 11, 73, 19, 76, 35, 28, 97, 22, 37, 70, 21, 0]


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
        rank, places = self.exposed(column), [column == place for place in range(self.places)]
        return replace(
            self,
            foundation=rank,
            cards_left=self.cards_left - 1,
            cards=[
                [
                    select(is_played, *pair)
                    for pair in zip([*cards[1:], NO_CARD], cards, strict=True)
                ]
                for cards, is_played in zip(self.cards, places, strict=True)
            ],
            sizes=[
                select(each, size - 1, size) for size, each in zip(self.sizes, places, strict=True)
            ],
            in_tableau=[
                plus(held, -(rank == each)) for each, held in enumerate(self.in_tableau, ACE)
            ],
        )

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
