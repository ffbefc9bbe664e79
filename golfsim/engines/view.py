"""What a person sees of a game, and its rules as kernels play them: the twin of `Position`.

No hidden card is in a `View`, nor the stock's order, so none can leak. It is a handful of integers,
and its methods run the same in plain Python and compiled.
"""

from typing import Any, NamedTuple

from golfsim.compiler.bits import members
from golfsim.compiler.nibbles import Words, added, entry, holding, nibble, total
from golfsim.compiler.records import compiled_methods, jitable
from golfsim.engines.world import World, random_word, sampled_world
from golfsim.game.cards import ACE, JOKER, NO_CARD, UNKNOWN
from golfsim.game.rule_tables import RuleTables

NOT_LIFTED = -1


@jitable
def _has_cover(place: int, sizes: Words, tables: RuleTables) -> bool:
    covers = 0
    for word in range(len(sizes)):
        covers |= tables.above[place * len(sizes) + word] & entry(sizes, word)
    return covers != 0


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

    def sample(self, stream: int = 0) -> World:
        """A world that this may be the view of, dealt from the unseen cards by a random stream."""
        return sampled_world(self, self._luck(stream))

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
