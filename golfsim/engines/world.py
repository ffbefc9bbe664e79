"""A view together with the cards that it hides: a whole game, as kernels play it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.bits import members
from golfsim.compiler.nibbles import PER_WORD, Words, added, cleared, nibble, total
from golfsim.compiler.records import compiled_methods, jitable
from golfsim.game.cards import ACE, UNKNOWN
from golfsim.game.rules import DRAW

RANDOM_RANGE = 2**15
"""`random` gives whole numbers below this."""

_WORD = 0xFFFFFFFF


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
def card_index(view: Any, place: int, level: int) -> int:
    """Where the cards of a view keep a place's card, counted from 1 for the buried one."""
    return place if view.packed_tables.overlaps else place * PER_WORD + level


@compiled_methods
class World(NamedTuple):
    """A game that can be played out. Show a fair player only its `fair_view`."""

    fair_view: Any  # A `View`, in which no card waits.
    packed_faces: Words  # The view's cards, with none unknown.
    packed_stock: Words  # A row of its hidden cards, seen from the end.

    def step(self, move: int) -> "World":
        """The world after a play or `DRAW`, with any card that this uncovers turned up."""
        view, faces, stock = self
        if move == DRAW and view.can_draw():
            return World(view._drawn(_next_hidden(self, view)), faces, stock)
        return _turned_up(World(view.after(move), faces, stock))

    def outcome(self) -> tuple[int, int]:
        """As in `Position`."""
        view = self.fair_view
        return view.cards_left, 0 if view.packed_tables.pairs else view.stock_left

    def seen_after(self, view: Any) -> Any:
        """A view of this world once one more card is seen: the first that waits, or else a draw."""
        for place in members(view.packed_waiting):
            if place >= view.packed_tables.places:  # The top of the stock, in a game of pairs.
                return view._turned(_next_hidden(self, view))
            index = card_index(view, place, view.size(place))
            return view._turned(nibble(self.packed_faces, index))
        return view._drawn(_next_hidden(self, view))


@jitable
def _next_hidden(world: World, view: Any) -> int:
    return nibble(world.packed_stock, max(view.packed_hidden_stock - 1, 0))


@jitable
def _turned_up(world: World) -> World:
    view = world.fair_view
    while view.packed_waiting:
        view = world.seen_after(view)
    return World(view, world.packed_faces, world.packed_stock)


@jitable
def _any_rank(counts: int, luck: int) -> int:
    """The rank of one card from among some packed counts, chosen by 32 random bits."""
    cards = total(counts)
    rank, index = ACE, random_word(luck, cards, 0) * cards >> 32
    while index >= counts >> 4 * rank & 15:
        rank, index = rank + 1, index - (counts >> 4 * rank & 15)
    return rank


@jitable
def sampled_world(view: Any, luck: int) -> World:
    faces, stock, unseen = view.packed_cards, view.packed_tables.no_stock, view.packed_unseen
    for place in range(view.packed_tables.places if view.packed_tables.face_down else 0):
        size = nibble(view.packed_sizes, place)
        for depth in range(size):
            if not view.card(place, depth):
                rank = _any_rank(unseen, luck)
                faces = added(faces, card_index(view, place, size - depth), rank - UNKNOWN)
                unseen -= 1 << 4 * rank
    for index in range(view.packed_hidden_stock):
        rank = _any_rank(unseen, luck)
        stock, unseen = added(stock, index, rank), unseen - (1 << 4 * rank)
    return _turned_up(World(view, faces, stock))


@jitable
def dealt_world(start: Any, deal: NDArray[np.int8], key: int) -> World:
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
            index = card_index(start, place, level + 1)
            if tables.face_down and nibble(start.packed_cards, index) == UNKNOWN:
                unseen, rank = unseen + (1 << 4 * rank), UNKNOWN
            else:
                in_columns += 1 << 4 * rank
            face_up |= rank << 4 * level
        faces = added(faces, card_index(start, place, 1), pile)
        cards = added(cards, card_index(start, place, 1), face_up)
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
    return _turned_up(World(view, faces, stock))
