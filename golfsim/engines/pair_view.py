"""The view of a game of pairs, such as Pyramid: a plain `View` of its layout, and a talon.

The talon is the waste and the stock as one row. A draw moves no card, only the line between them:

    packed_talon   8  2 | 4  ?  ?      packed_waste is 2, and stock_left 3. A ? is `UNKNOWN`.
    after a draw   8  2  4 | J  ?      The tops, 4 and J, can both be played.

A pair is two plays: the first lifts a card, and the second takes it with its partner. A King is
one. Views are made by `_assemble`, which works out the legal plays once.

A set of ranks has bit r for each rank r in it, and bit 16 + r for each rank that would pair with
one of them. So with 4, 9 and J, `ranks & ranks >> 16` has just bits 4 and 9: the pair.
"""

from typing import Any, NamedTuple

import numpy as np

from golfsim.compiler.bits import members
from golfsim.compiler.nibbles import (
    Words,
    added,
    entry,
    holding,
    nibble,
    total,
    with_entry,
    without,
)
from golfsim.compiler.records import compiled_methods, jitable
from golfsim.engines.view import NOT_LIFTED, View, random_word
from golfsim.game.cards import ACE, KING, NO_CARD, UNKNOWN
from golfsim.game.games import PAIR_SUM
from golfsim.game.rule_tables import RuleTables
from golfsim.solver.pairs import solve_pairs

_PARTNER_SHIFT = 16


class _Fields(NamedTuple):
    """Those of `View`, since a named tuple cannot inherit fields, and then the talon's."""

    foundation: int  # The top of the waste.
    cards_left: int  # With the talon's, if the goal is to clear them too.
    stock_left: int
    packed_sizes: Words
    packed_exposed: Words
    packed_in_columns: int
    packed_unseen: int
    packed_cards: Words
    packed_key: int
    packed_tables: RuleTables
    packed_talon: Words  # A row: the waste from its buried card, then the stock from its top.
    packed_waste: int  # Its size, and so the index of the stock's top.
    refills: int
    lifted: int
    packed_free_ranks: int  # The set of the layout's, so that a draw need not look at it again.
    packed_plays: int


@compiled_methods
class PairView(_Fields, View):  # type: ignore[misc]
    """The last two `places` are the waste and the stock, of height 0. `card` remembers theirs.

    Each method means what it does in `View`, and leaves the layout's places to `_tableau`.
    """

    __slots__ = ()

    @property
    def places(self) -> int:
        return self.packed_tables.places + 2

    @property
    def has_draw(self) -> bool:
        can_refill = (self.refills > 0) & (self.packed_waste > 0)
        return ((self.stock_left > 0) | can_refill) & (self.lifted == NOT_LIFTED)

    @property
    def packed_left(self) -> Words:
        """The layout's sizes, the talon, and a word with a byte for each count. See `_ending`."""
        counts = self.packed_waste | self.stock_left << 8 | self.refills << 16
        return self.packed_sizes + self.packed_talon + (counts | self.lifted + 1 << 24,)

    @property
    def packed_hidden_stock(self) -> int:
        """Once the last card has been seen, all have. Until then, only the top."""
        last = nibble(self.packed_talon, max(self.packed_waste + self.stock_left - 1, 0))
        return self.stock_left - (self._stock_top() != UNKNOWN) if last == UNKNOWN else 0

    @property
    def packed_waiting(self) -> int:
        stock_place = self.places - 1
        return self._tableau().packed_waiting | (self._stock_top() == UNKNOWN) << stock_place

    def size(self, column: int) -> int:
        waste_place = self.packed_tables.places
        if column == waste_place:
            return self.packed_waste
        return self.stock_left if column == waste_place + 1 else self._tableau().size(column)

    def height(self, column: int) -> int:
        return self._tableau().height(column)

    def card(self, column: int, depth: int = 0) -> int:
        waste_place = self.packed_tables.places
        if column < waste_place:
            return self._tableau().card(column, depth)
        index = self.packed_waste + (-1 - depth if column == waste_place else depth)
        rank = nibble(self.packed_talon, index) if 0 <= depth < self.size(column) else NO_CARD
        return NO_CARD if rank == UNKNOWN else rank

    def exposed(self, column: int) -> int:
        if column >= self.packed_tables.places:
            return self.card(column, 0)
        if self.packed_tables.cover_pairs and self.lifted != NOT_LIFTED and self.can_play(column):
            return PAIR_SUM - self.card(self.lifted, 0)  # It may lie under the lifted card.
        return self._tableau().exposed(column)

    def is_covered(self, column: int) -> bool:
        return self._tableau().is_covered(column)

    def after_draw(self, rank: int) -> "View":
        if not self.has_draw or (self.packed_hidden_stock and not self.unseen(rank)):
            raise ValueError("view.after_draw() needs a draw, and a rank that is still unseen")
        return self._drawn(rank)

    def draws(self) -> list[tuple[float, "View"]]:
        if not self.has_draw or self.packed_waiting or not self.packed_hidden_stock:
            # No draw, or a sure one. numba could not tell the type of a bare `[]`.
            return [(1.0, self._drawn(UNKNOWN)) for _ in range(self.has_draw + 0)]
        cards, ranks = total(self.packed_unseen), range(ACE, KING + 1)
        return [(self.unseen(r) / cards, self._drawn(r)) for r in ranks if self.unseen(r)]

    # Moves.

    def _played(self, place: int) -> "View":
        """After lifting a card, or taking a King, or taking the lifted card and its partner."""
        tableau, talon, waste = self._tableau(), self.packed_talon, self.packed_waste
        if self.lifted == NOT_LIFTED and self.exposed(place) != KING:
            return _assemble(tableau, talon, waste, self.refills, place, self.packed_free_ranks)
        tables, stock_left, cleared = self.packed_tables, self.stock_left, 0
        for each in (self.lifted, place):
            if each >= tables.places:  # Once the counts are lowered, either top is at `waste`.
                waste -= each == tables.places
                stock_left -= each > tables.places
                talon, cleared = without(talon, waste), cleared + tables.clears_all
            elif each != NOT_LIFTED:
                tableau = tableau._played(each)
        cards_left = tableau.cards_left - cleared
        tableau = _with_counts(tableau, cards_left, stock_left, self.packed_unseen)
        refills = 1 if tables.is_unlimited else self.refills  # Each play earns another pass.
        return pair_view_of(tableau, talon, waste, refills, NOT_LIFTED)

    def _drawn(self, rank: int) -> "View":
        """After a draw or a refill. If the stock's new top is hidden, it is seen to be `rank`."""
        talon, waste, refills = self.packed_talon, self.packed_waste + 1, self.refills
        stock_left, unseen = self.stock_left - 1, self.packed_unseen
        if not self.stock_left:
            waste, stock_left, refills = 0, self.packed_waste, refills - 1
        elif nibble(talon, waste) == UNKNOWN and rank != UNKNOWN:
            talon, unseen = added(talon, waste, rank - UNKNOWN), unseen - (1 << 4 * rank)
        tableau = _with_counts(self._tableau(), self.cards_left, stock_left, unseen)
        return _assemble(tableau, talon, waste, refills, NOT_LIFTED, self.packed_free_ranks)

    def _turned(self, rank: int) -> "View":
        """Once a card that waits is seen to be `rank`: the layout's, or else the stock's top."""
        tableau, talon = self._tableau(), self.packed_talon
        if tableau.packed_waiting:
            tableau = tableau._turned(rank)
        else:
            unseen = self.packed_unseen - (1 << 4 * rank)
            tableau = _with_counts(tableau, self.cards_left, self.stock_left, unseen)
            talon = added(talon, self.packed_waste, rank - UNKNOWN)
        return pair_view_of(tableau, talon, self.packed_waste, self.refills, self.lifted)

    def _partners(self, column: int) -> int:
        if not self.can_play(column) or self.exposed(column) == KING:
            return 0
        return 1 << self.lifted if self.lifted != NOT_LIFTED else self._played(column).packed_plays

    # What is hidden, and the solver for when nothing is.

    def _hidden_cards(self) -> int:
        talon = self.packed_waste + self.stock_left if self.packed_tables.clears_all else 0
        face_down = self.cards_left - talon - total(self.packed_in_columns)
        return self.packed_hidden_stock + face_down

    def _is_open(self) -> bool:
        return self._hidden_cards() == 0

    def _solved(self, is_exact: bool, moves: Any) -> tuple[int, int]:
        tables, talon = self.packed_tables, self.packed_waste + self.stock_left
        ranks = np.zeros(tables.cards + talon, np.int8)
        for place in range(tables.places):
            size = self.size(place)
            for level in range(size):
                ranks[tables.starts[place] + level] = self.card(place, size - 1 - level)
        for index in range(talon):
            ranks[tables.cards + index] = nibble(self.packed_talon, index)
        start, to_beat = (self.packed_waste, self.refills, self.lifted), self.cards_left + 1
        # Look first for a win alone, which is quick, and must not be missed.
        strokes, work = solve_pairs(tables, ranks, start, min(to_beat, 1), moves, True)
        if not strokes:
            return strokes, work
        strokes, more = solve_pairs(tables, ranks, start, to_beat, moves, is_exact)
        return strokes, work + more

    def _luck(self, stream: int) -> int:
        held = total(self.packed_in_columns) + self.packed_waste + self.stock_left
        clock = (held << 6 | self.packed_waste) << 6 | self.refills << 1 | (self.lifted >= 0)
        return random_word(self.packed_key, clock, stream)

    # Parts of this view, and others like it.

    def _stock_top(self) -> int:
        return nibble(self.packed_talon, self.packed_waste)

    def _tableau(self) -> "View":
        return _with_counts(self, self.cards_left, self.stock_left, self.packed_unseen)

    def _dealt(
        self, foundation: int, exposed: Words, in_columns: int, unseen: int, cards: Words, key: int
    ) -> "View":
        talon = added(self.packed_talon, 0, foundation if self.foundation == UNKNOWN else 0)
        tableau = self._tableau()._dealt(foundation, exposed, in_columns, unseen, cards, key)
        return pair_view_of(tableau, talon, self.packed_waste, self.refills, self.lifted)

    def _ending(self, facts: tuple[int, int, int], left: Words, exposed: Words) -> "View":
        """`left` is a `packed_left`, to be taken apart."""
        sizes, talon, counts = self.packed_sizes, self.packed_talon, entry(left, len(left) - 1)
        for word in range(len(sizes)):
            sizes = with_entry(sizes, word, entry(left, word))
        for word in range(len(talon)):
            talon = with_entry(talon, word, entry(left, len(sizes) + word))
        waste, stock_left = counts & 255, counts >> 8 & 255
        refills, lifted = counts >> 16 & 255, (counts >> 24) - 1
        tableau = self._tableau()._ending(facts, sizes, exposed)
        tableau = _with_counts(tableau, tableau.cards_left, stock_left, self.packed_unseen)
        return pair_view_of(tableau, talon, waste, refills, lifted)


@jitable
def pair_view_of(tableau: View, talon: Words, waste: int, refills: int, lifted: int) -> Any:
    """The view of a game of pairs, from that of its layout and its counts."""
    free_ranks = 0
    for place in members(_free_places(tableau)):
        free_ranks |= _rank_set(nibble(tableau.packed_exposed, place))
    return _assemble(tableau, talon, waste, refills, lifted, free_ranks)


@jitable
def _assemble(
    view: View, talon: Words, waste: int, refills: int, lifted: int, free_ranks: int
) -> Any:
    on_waste, on_stock = nibble(talon, waste - 1) if waste else NO_CARD, nibble(talon, waste)
    plays = _legal_plays(view, on_waste, on_stock, lifted, free_ranks) if view.cards_left else 0
    return PairView(
        on_waste, view.cards_left, view.stock_left, view.packed_sizes, view.packed_exposed,
        view.packed_in_columns, view.packed_unseen, view.packed_cards, view.packed_key,
        view.packed_tables, talon, waste, refills, lifted, free_ranks, plays,
    )  # fmt: skip


@jitable
def _legal_plays(tableau: View, on_waste: int, on_stock: int, lifted: int, free_ranks: int) -> int:
    """A bit for each place that can be played."""
    exposed, waste_place = tableau.packed_exposed, tableau.places
    if lifted == NOT_LIFTED:  # Kings can, and ranks whose partners are in reach.
        in_reach = free_ranks | _rank_set(on_waste) | _rank_set(on_stock)
        playable = in_reach & (in_reach >> _PARTNER_SHIFT | 1 << KING)
    elif lifted < waste_place:
        playable = 1 << PAIR_SUM - nibble(exposed, lifted)
    else:
        playable = 1 << PAIR_SUM - (on_waste if lifted == waste_place else on_stock)
    plays = (playable >> on_waste & 1) << waste_place
    plays |= (playable >> on_stock & 1) << waste_place + 1
    for rank in members(playable & free_ranks):
        plays |= holding(exposed, rank, rank)
    # Some games let a card pair with one that it alone covers.
    for place in members(_free_places(tableau) if tableau.packed_tables.cover_pairs else 0):
        partner = PAIR_SUM - nibble(exposed, place)
        if partner and lifted in (NOT_LIFTED, place):
            partners = holding(tableau._played(place).packed_exposed, partner, partner)
            plays |= partners if lifted == place else (partners != 0) << place
    return plays


@jitable
def _with_counts(view: View, cards_left: int, stock_left: int, unseen: int) -> View:
    """A plain view of the same layout. Kernels have no `_replace`."""
    return View(
        view.foundation, cards_left, stock_left, view.packed_sizes, view.packed_exposed,
        view.packed_in_columns, unseen, view.packed_cards, view.packed_key, view.packed_tables,
    )  # fmt: skip


@jitable
def _free_places(tableau: View) -> int:
    return ~holding(tableau.packed_exposed, NO_CARD, UNKNOWN) & (1 << tableau.places) - 1


@jitable
def _rank_set(rank: int) -> int:
    """The set of one rank, which is empty if that is no card."""
    is_card = (rank >= ACE) & (rank <= KING)
    return (1 << rank | 1 << _PARTNER_SHIFT + PAIR_SUM - rank) * is_card
