"""The view of a game of pairs, such as Pyramid. A plain `View` keeps its layout."""

from typing import Any, NamedTuple

import numpy as np

from golfsim.compiler.bits import members
from golfsim.compiler.nibbles import (
    PER_WORD,
    Words,
    added,
    entry,
    holding,
    nibble,
    packed_row,
    total,
    with_entry,
    without,
)
from golfsim.compiler.records import compiled_methods, jitable
from golfsim.engines.view import NOT_LIFTED, View
from golfsim.engines.world import random_word
from golfsim.game.cards import ACE, KING, NO_CARD, UNKNOWN
from golfsim.game.games import PAIR_SUM
from golfsim.game.rule_tables import RuleTables
from golfsim.solver.pairs.lines import solve_pairs

_WANTED = 16  # In a set of ranks, each one's partner has a bit this much higher.


class _Fields(NamedTuple):
    foundation: int  # As in `View`, as far as the shape. It is the top of the waste.
    cards_left: int
    stock_left: int
    packed_sizes: Words
    packed_exposed: Words
    packed_in_columns: int
    packed_unseen: int
    packed_cards: Words
    packed_key: int
    packed_tables: RuleTables
    packed_talon: Words  # A row: the waste from its buried card, then the stock from its top.
    packed_waste: int  # Its size.
    refills: int
    lifted: int
    packed_free_ranks: int  # Of the layout, so that a draw need not look at it again.
    packed_plays: int


@compiled_methods
class PairView(_Fields, View):  # type: ignore[misc]
    """The last two `places` are the waste and the stock, of height 0. `card` remembers theirs."""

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
        counts = self.packed_waste | self.stock_left << 8 | self.refills << 16
        return self.packed_sizes + self.packed_talon + (counts | self.lifted + 1 << 24,)

    @property
    def packed_hidden_stock(self) -> int:
        last = nibble(self.packed_talon, max(self.packed_waste + self.stock_left - 1, 0))
        return self.stock_left - (self._stock_top() != UNKNOWN) if last == UNKNOWN else 0

    @property
    def packed_waiting(self) -> int:
        return self._tableau().packed_waiting | (self._stock_top() == UNKNOWN) << self.places - 1

    def size(self, column: int) -> int:
        if column == self.places - 2:
            return self.packed_waste
        return self.stock_left if column == self.places - 1 else self._tableau().size(column)

    def height(self, column: int) -> int:
        return self._tableau().height(column)

    def card(self, column: int, depth: int = 0) -> int:
        if column < self.places - 2:
            return self._tableau().card(column, depth)
        index = self.packed_waste + (depth if column == self.places - 1 else -1 - depth)
        rank = nibble(self.packed_talon, index) if 0 <= depth < self.size(column) else NO_CARD
        return NO_CARD if rank == UNKNOWN else rank

    def exposed(self, column: int) -> int:
        if column >= self.places - 2:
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
            return [(1.0, self._drawn(UNKNOWN)) for _ in range(self.has_draw + 0)]
        cards, ranks = total(self.packed_unseen), range(ACE, KING + 1)
        return [(self.unseen(r) / cards, self._drawn(r)) for r in ranks if self.unseen(r)]

    def _stock_top(self) -> int:
        return nibble(self.packed_talon, self.packed_waste)

    def _hidden_cards(self) -> int:
        talon = self.packed_waste + self.stock_left if self.packed_tables.clears_all else 0
        return self.packed_hidden_stock + self.cards_left - talon - total(self.packed_in_columns)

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
        turn, to_beat = (self.packed_waste, self.refills, self.lifted), self.cards_left + 1
        strokes, work = solve_pairs(tables, ranks, turn, min(to_beat, 1), moves, True)
        if not strokes:
            return strokes, work
        strokes, more = solve_pairs(tables, ranks, turn, to_beat, moves, is_exact)
        return strokes, work + more

    def _tableau(self) -> "View":
        return View(
            self.foundation, self.cards_left, self.stock_left, self.packed_sizes,
            self.packed_exposed, self.packed_in_columns, self.packed_unseen, self.packed_cards,
            self.packed_key, self.packed_tables,
        )  # fmt: skip

    def _partners(self, column: int) -> int:
        if not self.can_play(column) or self.exposed(column) == KING:
            return 0
        return 1 << self.lifted if self.lifted != NOT_LIFTED else self._played(column).packed_plays

    def _luck(self, stream: int) -> int:
        held = total(self.packed_in_columns) + self.packed_waste + self.stock_left
        clock = (held << 6 | self.packed_waste) << 6 | self.refills << 1 | (self.lifted >= 0)
        return random_word(self.packed_key, clock, stream)

    def _undealt(self) -> "View":
        """The opening, with no card of the waste or the stock known. Plain Python only."""
        ranks = [NO_CARD] * self.packed_waste + [UNKNOWN] * self.stock_left
        ranks += [NO_CARD] * (PER_WORD * len(self.packed_talon) - len(ranks))
        return self._replace(packed_talon=packed_row(ranks))  # type: ignore[misc]

    def _dealt(
        self, foundation: int, exposed: Words, in_columns: int, unseen: int, cards: Words, key: int
    ) -> "View":
        talon = added(self.packed_talon, 0, foundation if self.foundation == UNKNOWN else 0)
        tableau = self._tableau()._dealt(foundation, exposed, in_columns, unseen, cards, key)
        return paired(tableau, talon, self.packed_waste, self.refills, self.lifted)

    def _ending(self, facts: tuple[int, int, int], left: Words, exposed: Words) -> "View":
        sizes, talon, counts = self.packed_sizes, self.packed_talon, entry(left, len(left) - 1)
        for word in range(len(sizes)):
            sizes = with_entry(sizes, word, entry(left, word))
        for word in range(len(talon)):
            talon = with_entry(talon, word, entry(left, len(sizes) + word))
        tableau = _counted(self._tableau()._ending(facts, sizes, exposed), 0, counts >> 8 & 255)
        return paired(tableau, talon, counts & 255, counts >> 16 & 255, (counts >> 24) - 1)

    def _played(self, place: int) -> "View":
        tableau, talon, waste = self._tableau(), self.packed_talon, self.packed_waste
        if self.lifted == NOT_LIFTED and self.exposed(place) != KING:
            return _assembled(tableau, talon, waste, self.refills, place, self.packed_free_ranks)
        tables, stock_left, taken = self.packed_tables, self.stock_left, 0
        for each in (self.lifted, place):
            if each >= tables.places:
                waste -= each == tables.places
                stock_left -= each > tables.places
                talon, taken = without(talon, waste), taken + tables.clears_all
            elif each != NOT_LIFTED:
                tableau = tableau._played(each)
        refills = 1 if tables.is_unlimited else self.refills
        return paired(_counted(tableau, taken, stock_left), talon, waste, refills, NOT_LIFTED)

    def _drawn(self, rank: int) -> "View":
        """After a draw or a refill. If the stock's new top is hidden, it is seen to be `rank`."""
        talon, waste, refills = self.packed_talon, self.packed_waste + 1, self.refills
        stock_left, seen = self.stock_left - 1, 0
        if not self.stock_left:
            waste, stock_left, refills = 0, self.packed_waste, refills - 1
        elif nibble(talon, waste) == UNKNOWN and rank != UNKNOWN:
            talon, seen = added(talon, waste, rank - UNKNOWN), 1 << 4 * rank
        tableau = _counted(self._tableau(), 0, stock_left, seen)
        return _assembled(tableau, talon, waste, refills, NOT_LIFTED, self.packed_free_ranks)

    def _turned(self, rank: int) -> "View":
        tableau, talon = self._tableau(), self.packed_talon
        if tableau.packed_waiting:
            tableau = tableau._turned(rank)
        else:
            tableau = _counted(tableau, 0, self.stock_left, 1 << 4 * rank)
            talon = added(talon, self.packed_waste, rank - UNKNOWN)
        return paired(tableau, talon, self.packed_waste, self.refills, self.lifted)


@jitable
def _counted(view: View, taken: int, stock_left: int, seen: int = 0) -> View:
    return View(
        view.foundation, view.cards_left - taken, stock_left, view.packed_sizes,
        view.packed_exposed, view.packed_in_columns, view.packed_unseen - seen, view.packed_cards,
        view.packed_key, view.packed_tables,
    )  # fmt: skip


@jitable
def _rank_bits(rank: int) -> int:
    return (1 << rank | 1 << _WANTED + PAIR_SUM - rank) * ((rank >= ACE) & (rank <= KING))


@jitable
def _free_places(tableau: View) -> int:
    return ~holding(tableau.packed_exposed, NO_CARD, UNKNOWN) & (1 << tableau.places) - 1


@jitable
def paired(tableau: View, talon: Words, waste: int, refills: int, lifted: int) -> Any:
    """The view of a game of pairs, from that of its layout and its counts."""
    ranks = 0
    for place in members(_free_places(tableau)):
        ranks |= _rank_bits(nibble(tableau.packed_exposed, place))
    return _assembled(tableau, talon, waste, refills, lifted, ranks)


@jitable
def _assembled(view: View, talon: Words, waste: int, refills: int, lifted: int, ranks: int) -> Any:
    top = nibble(talon, waste - 1) if waste else NO_CARD
    plays = _plays(view, top, nibble(talon, waste), lifted, ranks) if view.cards_left else 0
    return PairView(
        top, view.cards_left, view.stock_left, view.packed_sizes, view.packed_exposed,
        view.packed_in_columns, view.packed_unseen, view.packed_cards, view.packed_key,
        view.packed_tables, talon, waste, refills, lifted, ranks, plays,
    )  # fmt: skip


@jitable
def _plays(tableau: View, on_waste: int, on_stock: int, lifted: int, ranks: int) -> int:
    tables, exposed, waste = tableau.packed_tables, tableau.packed_exposed, tableau.places
    if lifted == NOT_LIFTED:
        in_reach = ranks | _rank_bits(on_waste) | _rank_bits(on_stock)
        wanted = in_reach & (in_reach >> _WANTED | 1 << KING)
    else:
        held = nibble(exposed, lifted) if lifted < waste else (on_waste, on_stock)[lifted - waste]
        wanted = 1 << PAIR_SUM - held
    plays = (wanted >> on_waste & 1) << waste | (wanted >> on_stock & 1) << waste + 1
    for rank in members(wanted & ranks):
        plays |= holding(exposed, rank, rank)
    for place in members(_free_places(tableau) if tables.cover_pairs else 0):
        rank = nibble(exposed, place)
        if rank != KING and lifted in (NOT_LIFTED, place):
            under = holding(tableau._played(place).packed_exposed, PAIR_SUM - rank, PAIR_SUM - rank)
            plays |= under if lifted == place else (under != 0) << place
    return plays
