"""A game as kernels play it: a person's `View`, each `Play` in it, and the `World` that it hides.

No hidden card is in a `View`, nor the stock's order, so none can leak. It is the twin of `Position`
in a handful of integers, and its methods run the same in plain Python and compiled. Each entry is
one hexadecimal digit, from the right. With a first column of 9 5, and a second of just a Queen:

    packed_sizes        0x12
    packed_exposed      0xC5
    packed_cards        0x590, 0xC0        a word for each column, whose digit 0 is "no card"
    packed_in_columns   0x1001000100000    digit r counts rank r, as in `packed_unseen`

To play the 5 takes 1 from the sizes, and the first column's digit 1, the 9, is then exposed.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.bits import members
from golfsim.compiler.nibbles import PER_WORD, Words, added, cleared, entry, holding, nibble, total
from golfsim.compiler.records import compiled_methods, jitable
from golfsim.game.cards import ACE, JOKER, NO_CARD, UNKNOWN
from golfsim.game.rule_tables import RuleTables
from golfsim.game.rules import DRAW

NOT_LIFTED = -1

RANDOM_RANGE = 2**15
"""`random` gives whole numbers below this."""

_WORD = 0xFFFFFFFF


@compiled_methods
class View(NamedTuple):
    """A fair view of a position. Ranks are 1 to 13, a joker is 14, and 0 is no card in sight.

    A `column` is any of the game's `places`, from 0: a column, or a slot where cards overlap.
    The `packed_` fields are for golfsim's own kernels, four bits to an entry; use the methods.
    """

    foundation: int
    cards_left: int
    stock_left: int
    packed_sizes: Words  # A row of how many cards each place holds.
    packed_exposed: Words  # A row of each place's free card: `UNKNOWN` while it waits to be turned.
    packed_in_columns: int  # Entry r counts rank r.
    packed_unseen: int
    # Play never changes the rest. The cards are a row of slots, or a word for each column with its
    # hth card as entry h. One that was face down stays `UNKNOWN` here.
    packed_cards: Words
    packed_key: int
    packed_tables: RuleTables

    @property
    def places(self) -> int:
        """How many columns or slots the game has."""
        return self.packed_tables.places if self.packed_tables.overlaps else len(self.packed_cards)

    @property
    def must_play(self) -> bool:
        """Whether drawing is forbidden while a play exists."""
        return self.packed_tables.must_play

    @property
    def lifted(self) -> int:
        """In a game of pairs, the place whose card waits for its partner. Otherwise -1."""
        return NOT_LIFTED

    @property
    def has_draw(self) -> bool:
        """Whether there is a draw to make, even if a play must come first."""
        return self.stock_left > 0

    @property
    def packed_left(self) -> Words:
        """All that says which cards are left, and where."""
        return self.packed_sizes

    @property
    def packed_hidden_stock(self) -> int:
        """How many of the stock's cards have not been seen."""
        return self.stock_left

    @property
    def packed_waiting(self) -> int:
        """A bit for each place whose card is uncovered, and not yet turned up."""
        return holding(self.packed_exposed, UNKNOWN, UNKNOWN) if self.packed_tables.face_down else 0

    @property
    def packed_plays(self) -> int:
        """A bit for each place that can be played."""
        tables, exposed, plays = self.packed_tables, self.packed_exposed, 0
        accepted, first = tables.accepts[self.foundation], self.foundation * tables.fan_out
        if tables.has_wild and accepted == tables.every_rank:
            return ~holding(exposed, NO_CARD, UNKNOWN) & (1 << self.places) - 1
        for pair in range(tables.fan_out // 2):
            index = first + 2 * pair
            plays |= holding(exposed, tables.takes[index], tables.takes[index + 1])
        return plays if accepted or not tables.face_down else 0

    def size(self, column: int) -> int:
        """How many cards a column holds, or whether a slot holds its card."""
        return nibble(self.packed_sizes, column) if 0 <= column < self.places else 0

    def height(self, column: int) -> int:
        """How many cards a column holds; for a slot, its card and all that lie beneath it."""
        if not 0 <= column < self.places:
            return 0
        size, tables = nibble(self.packed_sizes, column), self.packed_tables
        return size + size * tables.beneath[column] if tables.overlaps else size

    def card(self, column: int, depth: int = 0) -> int:
        """The rank `depth` cards beneath a column's last card, or 0 if none, or if face down."""
        if not 0 <= column < self.places:
            return NO_CARD
        tables, size = self.packed_tables, nibble(self.packed_sizes, column)
        rank = nibble(self.packed_exposed, column)
        if depth != 0 or (tables.overlaps and rank == NO_CARD):
            level = size - depth if 0 <= depth < size else 0
            if tables.overlaps:
                rank = level * nibble(self.packed_cards, column)
            else:
                rank = entry(self.packed_cards, column) >> 4 * level & 15
        return NO_CARD if tables.face_down and rank == UNKNOWN else rank

    def exposed(self, column: int) -> int:
        """The rank of a column's last card, or 0 if there is none, or it is covered."""
        rank = nibble(self.packed_exposed, column) if 0 <= column < self.places else NO_CARD
        return NO_CARD if self.packed_tables.face_down and rank == UNKNOWN else rank

    def is_covered(self, column: int) -> bool:
        """Whether a card of another slot lies on this one."""
        is_slot = self.packed_tables.overlaps and 0 <= column < self.places
        return is_slot and _has_cover(column, self.packed_sizes, self.packed_tables)

    def covers(self, column: int) -> list[int]:
        """The slots that this one's card lies directly on. A column lies on none."""
        below = self.packed_tables.below[column] if self.height(column) else 0
        return [slot for slot in members(below) if self.height(slot)]

    def covered_by(self, column: int) -> list[int]:
        """The slots whose cards lie directly on this one's."""
        return [slot for slot in range(self.places) if column in self.covers(slot)]

    def in_columns(self, rank: int) -> int:
        """How many cards of a rank lie face up in the columns, buried or not."""
        return self.packed_in_columns >> 4 * rank & 15 if ACE <= rank <= JOKER else 0

    def unseen(self, rank: int) -> int:
        """How many cards of a rank are in the stock, face down or set aside."""
        return self.packed_unseen >> 4 * rank & 15 if ACE <= rank <= JOKER else 0

    def fits(self, rank: int, on: int) -> bool:
        """Whether `rank` may be played on the rank `on`. False if either is no card."""
        are_cards = (rank >= ACE) & (rank <= JOKER) & (on >= ACE) & (on <= JOKER)
        return are_cards & (self.packed_tables.accepts[on & 15] >> (rank & 15) & 1 == 1)

    def can_play(self, column: int) -> bool:
        """Whether a column's exposed card may go on the foundation."""
        return self.packed_plays >> column & 1 == 1 if 0 <= column < self.places else False

    def plays(self) -> list[int]:
        """The columns that can be played, from left to right."""
        return [column for column in members(self.packed_plays)]  # noqa: C416  # For numba.

    def partners(self, column: int) -> list[int]:
        """In a game of pairs, the places that a play would go with. A King needs none."""
        return [place for place in members(self._partners(column))]  # noqa: C416  # For numba.

    def has_play(self) -> bool:
        """Whether any column can be played."""
        return self.packed_plays != 0

    def can_draw(self) -> bool:
        """Whether drawing is a legal move."""
        return self.has_draw and not (self.must_play and self.has_play())

    def is_over(self) -> bool:
        """Whether the game has ended. It is won if no cards are left."""
        can_move = self.has_draw or self.packed_plays | self.packed_waiting != 0
        return self.cards_left == 0 or not can_move

    def after(self, column: int) -> "View":
        """The view after playing a column. A face-down card that is uncovered waits for `turns`."""
        if not self.can_play(column):
            raise ValueError("view.after() needs a column that can be played")
        return self._played(column)

    def after_draw(self, rank: int) -> "View":
        """The view that would follow if the next stock card were of `rank`."""
        if self.unseen(rank) == 0 or self.stock_left == 0:
            raise ValueError("view.after_draw() needs a stock, and a rank that is still unseen")
        return self._drawn(rank)

    def draws(self) -> list[tuple[float, "View"]]:
        """The chance of each rank that a draw may bring, and the view then. None with no stock."""
        cards, ranks = total(self.packed_unseen), range(ACE, JOKER + 1 if self.stock_left else ACE)
        return [(self.unseen(r) / cards, self._drawn(r)) for r in ranks if self.unseen(r)]

    def turns(self) -> list[tuple[float, "View"]]:
        """The same for the leftmost card that waits to be turned up. None if no card waits."""
        waiting, cards = self.packed_waiting, total(self.packed_unseen)
        ranks = range(ACE, JOKER + 1 if waiting else ACE)
        return [(self.unseen(r) / cards, self._turned(r)) for r in ranks if self.unseen(r)]

    def random(self, stream: int = 0) -> int:
        """A number from 0 to 32,767, fixed by the game, the move number and `stream` alone."""
        return self._luck(stream) >> 17

    def sample(self, stream: int = 0) -> "World":
        """A world that this may be the view of, dealt from the unseen cards by a random stream."""
        return _sample_world(self, self._luck(stream))

    def _hidden_cards(self) -> int:
        """How many times chance may yet move."""
        return self.stock_left + self.cards_left - total(self.packed_in_columns)

    def _is_open(self) -> bool:
        """Whether the rest of the game is best left to the solver of pairs: nothing is hidden."""
        return False

    def _solved(self, is_exact: bool, moves: Any) -> tuple[int, int]:
        """For an open view: the strokes of best play, and the work of finding its `moves`.

        A win is always found. The strokes of a loss are the fewest only if it `is_exact`.
        """
        return self.cards_left, 0

    def _tableau(self) -> "View":
        """A view whose places are the layout's alone."""
        return self

    def _partners(self, column: int) -> int:
        return 0

    def _luck(self, stream: int) -> int:
        # With the cards set aside, the clock does not depend on the size of the stock.
        clock = self.cards_left + self.stock_left + self.packed_tables.set_aside
        return random_word(self.packed_key, clock, stream)

    def _dealt(
        self, foundation: int, exposed: Words, in_columns: int, unseen: int, cards: Words, key: int
    ) -> "View":
        """The same point of play in another deal."""
        return View(
            foundation, self.cards_left, self.stock_left, self.packed_sizes, exposed,
            in_columns, unseen, cards, key, self.packed_tables,
        )  # fmt: skip

    def _ending(self, facts: tuple[int, int, int], left: Words, exposed: Words) -> "View":
        """The end of a run from here, given its foundation, cards left and ranks in the columns."""
        return View(
            facts[0], facts[1], self.stock_left, left, exposed, facts[2], self.packed_unseen,
            self.packed_cards, self.packed_key, self.packed_tables,
        )  # fmt: skip

    def _played(self, place: int) -> "View":
        """`after`, unchecked."""
        tables, cards = self.packed_tables, self.packed_cards
        rank, sizes = nibble(self.packed_exposed, place), added(self.packed_sizes, place, -1)
        if tables.overlaps:
            exposed = added(self.packed_exposed, place, -rank)
            for slot in members(tables.below[place]):
                is_free = not _has_cover(slot, sizes, tables)
                exposed = added(exposed, slot, is_free * nibble(cards, slot))
        else:
            under = entry(cards, place) >> 4 * nibble(sizes, place) & 15
            exposed = added(self.packed_exposed, place, under - rank)
        return View(
            rank, self.cards_left - 1, self.stock_left, sizes, exposed,
            self.packed_in_columns - (1 << 4 * rank), self.packed_unseen,
            cards, self.packed_key, tables,
        )  # fmt: skip

    def _drawn(self, rank: int) -> "View":
        return View(
            rank, self.cards_left, self.stock_left - 1, self.packed_sizes, self.packed_exposed,
            self.packed_in_columns, self.packed_unseen - (1 << 4 * rank),
            self.packed_cards, self.packed_key, self.packed_tables,
        )  # fmt: skip

    def _turned(self, rank: int) -> "View":
        """The view once the leftmost card that waits is seen to be of `rank`."""
        exposed = self.packed_exposed
        for place in members(self.packed_waiting & -self.packed_waiting):
            exposed = added(exposed, place, rank - UNKNOWN)
        return View(
            self.foundation, self.cards_left, self.stock_left, self.packed_sizes, exposed,
            self.packed_in_columns + (1 << 4 * rank), self.packed_unseen - (1 << 4 * rank),
            self.packed_cards, self.packed_key, self.packed_tables,
        )  # fmt: skip


@compiled_methods
class World(NamedTuple):
    """A game that can be played out. Show a fair player only its `fair_view`."""

    fair_view: View  # In which no card waits.
    packed_faces: Words  # The view's cards, with none unknown.
    packed_stock: Words  # A row of its hidden cards, seen from the end.

    def step(self, move: int) -> "World":
        """The world after a play or `DRAW`, with any card that this uncovers turned up."""
        view, faces, stock = self
        if move == DRAW and view.can_draw():
            return World(view._drawn(_next_hidden(self, view)), faces, stock)
        return _turn_up(World(view.after(move), faces, stock))

    def outcome(self) -> tuple[int, int]:
        """As in `Position`."""
        view = self.fair_view
        return view.cards_left, 0 if view.packed_tables.pairs else view.stock_left

    def seen_after(self, view: View) -> View:
        """A view of this world once one more card is seen: the first that waits, or else a draw."""
        for place in members(view.packed_waiting):
            if place >= view.packed_tables.places:  # The top of the stock, in a game of pairs.
                return view._turned(_next_hidden(self, view))
            index = _card_index(view, place, view.size(place))
            return view._turned(nibble(self.packed_faces, index))
        return view._drawn(_next_hidden(self, view))


@jitable
def dealt_world(start: View, deal: NDArray[np.int8], key: int) -> World:
    """The world of a row of ranks in deal order, at the same point of play as the view `start`.

    Of `start`, only what lies where is read, and the foundation unless it is `UNKNOWN`. The row's
    stock is only what is hidden of it. Its cards past that are unseen too; a 0 there is no card.
    """
    tables, exposed = start.packed_tables, cleared(start.packed_exposed)
    faces = cards = cleared(start.packed_cards)
    in_columns = unseen = 0
    for place in range(start._tableau().places):
        face_up = pile = rank = 0
        for level in range(nibble(start.packed_sizes, place)):
            rank = deal[tables.starts[place] + level] + 0
            pile |= rank << 4 * level
            index = _card_index(start, place, level + 1)
            if tables.face_down and nibble(start.packed_cards, index) == UNKNOWN:
                unseen, rank = unseen + (1 << 4 * rank), UNKNOWN
            else:
                in_columns += 1 << 4 * rank
            face_up |= rank << 4 * level
        faces = added(faces, _card_index(start, place, 1), pile)
        cards = added(cards, _card_index(start, place, 1), face_up)
        exposed = added(exposed, place, rank if nibble(start.packed_exposed, place) else 0)
    for index in range(tables.stock_start, len(deal)):
        unseen += 1 << 4 * deal[index] & ~15
    stock, hidden = tables.no_stock, start.packed_hidden_stock
    next_card = tables.stock_start + hidden - 1
    for word in range(len(stock)):
        ranks = 0
        for index in range(word * PER_WORD, min((word + 1) * PER_WORD, hidden)):
            ranks |= deal[next_card - index] << 4 * (index - word * PER_WORD)
        stock = added(stock, word * PER_WORD, ranks)
    on = deal[tables.stock_start - 1] + 0 if start.foundation == UNKNOWN else start.foundation
    view = start._dealt(on, exposed, in_columns, unseen, cards, key)
    return _turn_up(World(view, faces, stock))


@jitable
def _sample_world(view: View, luck: int) -> World:
    faces, stock, unseen = view.packed_cards, view.packed_tables.no_stock, view.packed_unseen
    for place in range(view.packed_tables.places if view.packed_tables.face_down else 0):
        size = nibble(view.packed_sizes, place)
        for depth in range(size):
            if not view.card(place, depth):
                rank = any_rank(unseen, luck)
                faces = added(faces, _card_index(view, place, size - depth), rank - UNKNOWN)
                unseen -= 1 << 4 * rank
    for index in range(view.packed_hidden_stock):
        rank = any_rank(unseen, luck)
        stock, unseen = added(stock, index, rank), unseen - (1 << 4 * rank)
    return _turn_up(World(view, faces, stock))


@jitable
def _has_cover(place: int, sizes: Words, tables: RuleTables) -> bool:
    covers = 0
    for word in range(len(sizes)):
        covers |= tables.above[place * len(sizes) + word] & entry(sizes, word)
    return covers != 0


@jitable
def _scramble(word: int) -> int:
    """The constants are those of Chris Wellons's hash prospector."""
    word &= _WORD
    word = (word ^ word >> 16) * 0x21F0AAAD & _WORD
    word = (word ^ word >> 15) * 0x735A2D97 & _WORD
    return word ^ word >> 15


@jitable
def random_word(key: int, clock: int, stream: int) -> int:
    """32 random bits for a game's `key`. The `clock` is a number that falls by one each move."""
    return _scramble(key + clock * 0x9E3779B9 ^ _scramble(stream))


@jitable
def _card_index(view: View, place: int, level: int) -> int:
    """Where the cards of a view keep a place's card, counted from 1 for the buried one."""
    return place if view.packed_tables.overlaps else place * PER_WORD + level


@jitable
def _next_hidden(world: World, view: View) -> int:
    return nibble(world.packed_stock, max(view.packed_hidden_stock - 1, 0))


@jitable
def _turn_up(world: World) -> World:
    view = world.fair_view
    while view.packed_waiting:
        view = world.seen_after(view)
    return World(view, world.packed_faces, world.packed_stock)


@jitable
def any_rank(counts: int, luck: int) -> int:
    """The rank of one card from among some packed counts, chosen by 32 random bits."""
    cards = total(counts)
    rank, index = ACE, random_word(luck, cards, 0) * cards >> 32
    while index >= counts >> 4 * rank & 15:
        rank, index = rank + 1, index - (counts >> 4 * rank & 15)
    return rank


@compiled_methods
class Play(NamedTuple):
    """One legal play and all that a person can see. Ranks are 1 to 13, with 0 for no card."""

    rank: int  # Of the card that would be played.
    column: int  # Its place, from 0, the leftmost.
    height: int  # This card and all that lie beneath it.
    foundation: int
    cards_left: int  # In all the columns, counting this card.
    stock_left: int
    can_draw: bool  # Whether declining every play would draw a card.
    fair_view: View  # The whole position.

    @property
    def places(self) -> int:
        """How many columns or slots the game has."""
        return self.fair_view.places

    def beneath(self, depth: int = 1) -> int:
        """The rank `depth` cards beneath this one in its column, or 0 if none can be seen."""
        return self.fair_view.card(self.column, depth)

    def exposed(self, column: int) -> int:
        """The exposed rank of any column, or 0 if it is empty or covered."""
        return self.fair_view.exposed(column)

    def goes_with(self) -> list[int]:
        """In a game of pairs, the places that this card would go with. A King needs none."""
        return self.fair_view.partners(self.column)

    def in_columns(self, rank: int) -> int:
        """How many cards of a rank lie face up in the columns, counting this card."""
        return self.fair_view.in_columns(rank)

    def unseen(self, rank: int) -> int:
        """How many cards of a rank are in the stock, face down or set aside."""
        return self.fair_view.unseen(rank)

    def fits(self, rank: int, on: int) -> bool:
        """Whether `rank` may be played on the rank `on`. False if either is no card."""
        return self.fair_view.fits(rank, on)

    def random(self, stream: int = 0) -> int:
        """A number from 0 to 32,767, fixed by the game, move number, column and `stream` alone."""
        return self.fair_view.random(stream * self.places + self.column)


@jitable
def play_of(view: View, column: int) -> Play:
    """The play of a column that can be played."""
    can_draw = view.has_draw & (view.must_play == 0)
    rank, height = view.exposed(column), view.height(column)
    return Play(
        rank, column, height, view.foundation, view.cards_left, view.stock_left, can_draw, view
    )
