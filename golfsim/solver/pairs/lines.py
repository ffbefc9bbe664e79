"""The best score of a deal of pairs, and the moves that reach it.

The search starts with small hash tables, and starts again with larger ones whenever they fill. Its
line is only pairs, as the sets of cards that `search.py` describes, so the draws, the Kings and
the places are worked out here. The line [0b100010] of the example there becomes: take the King,
draw, draw, lift the 4, and take it with the 9.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.common.threads import check_interrupt
from golfsim.compiler.bits import members
from golfsim.compiler.calls import in_python
from golfsim.compiler.jit import inlined, kernel
from golfsim.compiler.numba_internals import trailing_zeros
from golfsim.game.cards import KING
from golfsim.game.games import PAIR_SUM
from golfsim.game.position import Position
from golfsim.game.rule_tables import RuleTables, tables_of
from golfsim.game.rules import DRAW, Variant
from golfsim.solver.general.nodes import deal_of
from golfsim.solver.memory import TooHard, affordable
from golfsim.solver.pairs.search import (
    HASH_TABLES,
    NOTES,
    STEPS_SHAPE,
    Search,
    above_highest,
    explore,
    highest,
    is_full,
    pool,
    pooled_strokes,
    take,
    uncovered,
)

Ranks = NDArray[np.int8]
"""The layout's cards, with 0 for one that has gone; then the waste, and then the stock."""

Start = tuple[int, int, int]
"""The size of the waste, the refills left, and the place that is lifted or else -1."""

_FIRST_ENTRIES, _GROWTH, _WORTH_ASKING = 2**11, 8, 2**20
_DEALS_A_CALL = 64


def pair_scores(
    deals: NDArray[np.int8], variant: Variant, name: Callable[[int], str], wins_only: bool = False
) -> NDArray[np.int64]:
    """The fewest strokes of each opening deal; with `wins_only`, 1 for a loss."""
    opening = Position.from_deal(variant.game.pack, variant.game)
    start = variant.game.stock_start - variant.game.layout.cards, opening.refills, -1
    to_beat = 1 if wins_only else opening.cards_left + 1
    rows, scores = np.ascontiguousarray(deals[:, : variant.game.dealt]), np.full(len(deals), -1)
    for first in range(0, len(rows), _DEALS_A_CALL):
        check_interrupt()
        some = slice(first, first + _DEALS_A_CALL)
        try:
            _solve_each(tables_of(variant), rows[some], start, to_beat, scores[some])
        except TooHard as error:
            raise TooHard(error.args[0], name(int(scores.argmin()))) from None
    return scores


def pair_line(
    position: Position, variant: Variant, wins_only: bool = False
) -> tuple[int, list[int]]:
    """The fewest strokes of a position, and moves that take them, to the end of the game."""
    waste, row = position.pile(len(position.columns)), deal_of(position)
    start = len(waste), position.refills, -1 if position.lifted is None else position.lifted
    moves = np.empty(position.game.most_moves, np.int8)
    to_beat = 1 if wins_only else position.cards_left + 1
    strokes, _ = solve_pairs(tables_of(variant), row, start, to_beat, moves, True)
    return strokes, moves[moves >= DRAW].tolist()


@kernel
def _solve_each(
    tables: RuleTables, rows: Ranks, start: Start, to_beat: int, out: NDArray[np.int64]
) -> None:
    for index in range(len(rows)):
        out[index], _ = solve_pairs(tables, rows[index], start, to_beat, np.empty(0, np.int8), True)


@in_python
def _require_memory(size: int) -> int:
    check_interrupt()
    if (allowed := affordable(size)) < size:
        raise TooHard(allowed)
    return size


@kernel
def solve_pairs(
    tables: RuleTables,
    ranks: Ranks,
    start: Start,
    to_beat: int,
    moves: NDArray[np.int8],
    is_exact: bool,
) -> tuple[int, int]:
    """The fewest strokes, up to `to_beat`, and the work done. Any `moves` get the line.

    Unless it `is_exact`, it gives the best that it finds in a moment.
    """
    memory, steps, work = np.zeros(1, NOTES), np.empty(STEPS_SHAPE, np.int64), 0
    notes = memory[0]
    cards, free = _note_deal(notes, tables, ranks)
    notes.best = to_beat
    entries = _FIRST_ENTRIES if start[1] or not is_exact else _FIRST_ENTRIES * _GROWTH
    while True:
        search = Search(tables, notes, steps, np.zeros((HASH_TABLES, entries), np.int64))
        notes.stored = 0
        _search(search, cards, free, start)
        work += notes.stored
        if not (is_full(search) and is_exact):
            break
        entries *= _GROWTH
        if entries >= _WORTH_ASKING:
            _require_memory(8 * HASH_TABLES * entries)
    if len(moves):
        _write_moves(search, cards, free, start, moves)
    return memory[0].best, work  # Not `notes`: only a use of the array keeps its memory alive.


@inlined
def _note_deal(notes: Any, tables: RuleTables, ranks: Ranks) -> tuple[int, int]:
    """Fill in the notes that never change. Gives all the cards, and the layout's free ones."""
    cards = free = 0
    for card in range(len(ranks)):
        notes.of_rank[ranks[card]] |= 1 << card
        cards |= (ranks[card] > 0) << card
    for card in members(cards):
        never = tables.never_with[card] if card < tables.cards else 0
        notes.partners[card] = notes.of_rank[PAIR_SUM - ranks[card]] & cards & ~never
        free |= (card < tables.cards and tables.on_card[card] & cards == 0) << card
    notes.kings, notes.talon = notes.of_rank[KING], cards & -(1 << tables.cards)
    return cards, free


@inlined
def _tops(search: Search, cards: int, cursor: int) -> tuple[int, int]:
    """The top of the waste and that of the stock, each as a set."""
    talon = cards & search.notes.talon
    stock = talon & -(1 << cursor)
    return highest(talon & ~stock), stock & -stock


@inlined
def _card_at(search: Search, cards: int, cursor: int, place: int) -> int:
    tables = search.tables
    if place >= tables.places:
        return trailing_zeros(_tops(search, cards, cursor)[place - tables.places])
    end = tables.starts[place + 1] if place + 1 < tables.places else tables.cards
    return above_highest(cards & (1 << end) - 1) - 1


@inlined
def _partners_now(search: Search, cards: int, in_reach: int, card: int) -> int:
    if search.tables.cover_pairs and card < search.tables.cards:
        in_reach |= uncovered(search.tables, cards, card)
    return in_reach & search.notes.partners[card]


@inlined
def _search(search: Search, cards: int, free: int, start: Start) -> None:
    (waste, refills, lifted), notes = start, search.notes
    cursor, kings, talon = search.tables.cards + waste, notes.kings, notes.talon
    held, options = 0, 1 << 62  # With no card lifted, there is one way to begin: with no card.
    if lifted >= 0:
        card, tops = _card_at(search, cards, cursor, lifted), _tops(search, cards, cursor)
        held, options = 1 << card, _partners_now(search, cards, free | tops[0] | tops[1], card)
    for other in members(options):
        notes.line[0] = pair = (held | 1 << other) & cards
        left, freed = take(search, cards & ~(pair & talon), free, pair & ~talon | free & kings)
        has_taken = left != cards and search.tables.is_unlimited
        pooled, best = pool(search, left), notes.best
        notes.enough = int(pooled_strokes(search, pooled, freed, best))
        explore(search, (left, pooled, freed), cursor, max(refills, has_taken), int(pair != 0))


@kernel
def _write_moves(
    search: Search, cards: int, free: int, start: Start, moves: NDArray[np.int8]
) -> None:
    """Take each King, else the line's next pair, else draw. After the line, take what comes."""
    (waste, refills, lifted), tables, notes = start, search.tables, search.notes
    cursor, talon, step, count = tables.cards + waste, notes.talon, 0, 0
    held = 1 << _card_at(search, cards, cursor, lifted) if lifted >= 0 else 0
    moves.fill(DRAW - 1)
    while cards & (-1 if tables.clears_all else ~talon):
        on_waste, on_stock = _tops(search, cards, cursor)
        in_reach, wanted, going = free | on_waste | on_stock, notes.best_line[step], (0, 0)
        for card in members(held or in_reach & (wanted or -1)):
            partner = _partners_now(search, cards, in_reach, card) & (wanted or -1)
            if partner:
                going = 1 << card, highest(partner)
        if in_reach & notes.kings and not held:
            going = 0, highest(in_reach & notes.kings)
        for each in going:
            if each & ~held:
                card = trailing_zeros(each)
                top = tables.places + (each == on_stock)
                moves[count], count = top if each & talon else tables.card_places[card], count + 1
            if each & ~talon:
                free |= uncovered(tables, cards, trailing_zeros(each))
            cards, free = cards & ~each, free & ~each
        if going[1]:
            step, held = step + (going[0] != 0), 0
            refills = 1 if tables.is_unlimited else refills
        elif on_stock or (on_waste and refills):
            moves[count], count = DRAW, count + 1
            cursor, refills = above_highest(on_stock), refills - (on_stock == 0)
        else:
            return
