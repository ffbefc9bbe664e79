"""Perfect play in games of pairs, by depth-first search. docs/solver.md proves its prunings.

The talon is the waste and the stock as one row, whose order never changes. A set of cards is a word
with a bit for each: the layout's in deal order, then the talon's. The waste is the talon's cards
below the `cursor`. A step is "draw some cards, then take a pair", and Kings go as soon as they can.

    card   0  1  2    3  4  5      The layout is a 5, under a 9 and a King.
    rank   5  9  K    8  2  4      The stock is 8 2 4, so the cursor starts at 3.

The King goes. The one step is to draw twice and take cards 1 and 5, which leaves the set 0b011001
and the cursor at 5. The 5 needs the 8, but that is now under the 2: with no refill, it is a stroke.
That line, [0b100010], is the moves: take the King, draw, draw, lift the 4, and take it with the 9.

Three hash tables prune the search, which starts again with larger ones whenever they fill. An entry
is a set of cards in bits 0 to 51, and above it:

    _POOLED    the fewest strokes if every card of the talon were always free, which is a bound
    _VISITED   the earliest time at which that set was searched: the pass, then the cursor
    _NOGOODS   for a set that failed whatever lay deeper in the waste: the cursor, then its strokes

Scores come back as floats, because that is what `recurse` gives.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.common.threads import check_interrupt
from golfsim.compiler.bits import count_bits, members
from golfsim.compiler.calls import in_python, recurse
from golfsim.compiler.jit import inlined, kernel
from golfsim.compiler.numba_internals import leading_zeros, trailing_zeros
from golfsim.game.cards import ACE, KING
from golfsim.game.games import PAIR_SUM
from golfsim.game.position import Position
from golfsim.game.rule_tables import RuleTables, tables_of
from golfsim.game.rules import DRAW, Variant
from golfsim.solver.general.tables import SPREAD, deal_of
from golfsim.solver.memory import TooHard, affordable

_HASH_TABLES = 3
_POOLED, _VISITED, _NOGOODS = range(_HASH_TABLES)
_CARDS, _CURSOR_BITS = 52, 6
_SET_MASK, _CURSOR_MASK = (1 << _CARDS) - 1, (1 << _CURSOR_BITS) - 1
_MOST_REFILLS = _MOST_STROKES = 31  # Five bits are left in an entry.

_LONGEST_LINE = _CARDS // 2 + 1
_PAIR, _CURSOR, _REFILLS = range(3)  # Of a step: its two cards, and the talon after it.
_STEPS_SHAPE = _LONGEST_LINE, 6 * 4 * 4, 3  # Six ranks have partners, each four with four.

_NOTES = np.dtype(
    [
        ("of_rank", np.int64, 16),  # For each rank, its cards.
        ("partners", np.int64, _CARDS),  # For each card, those that it could ever pair with.
        ("line", np.int64, _LONGEST_LINE),  # The pair of each step that led here.
        ("best_line", np.int64, _LONGEST_LINE),  # The same for the best score, and then zeros.
        ("kings", np.int64),
        ("talon", np.int64),  # Its cards at the start.
        ("best", np.int64),  # The fewest strokes so far.
        ("enough", np.int64),  # No line can take fewer.
        ("stored", np.int64),  # The entries in all the hash tables.
    ]
)

Ranks = NDArray[np.int8]
"""The layout's cards, with 0 for one that has gone; then the waste, and then the stock."""
Line = NDArray[np.int8]  # Room for moves, each a place or `DRAW`.

Start = tuple[int, int, int]
"""The size of the waste, the refills left, and the place that is lifted or else -1."""

_FIRST_ENTRIES, _GROWTH, _WORTH_ASKING = 2**11, 8, 2**20
_DEALS_A_CALL = 64


class Search(NamedTuple):
    """Each call passes all this on, so the small parts are one record, which goes by address."""

    tables: RuleTables
    notes: Any  # A record of `_NOTES`.
    steps: NDArray[np.int64]  # For each point of the line, the steps to try from it.
    hashed: NDArray[np.int64]  # By table, then entry. An empty one is 0.


def pair_scores(
    like: Position,
    rows: Ranks,
    variant: Variant,
    name: Callable[[int], str] = lambda _: "This position",
    wins_only: bool = False,
) -> NDArray[np.int64]:
    """The fewest strokes of a position with each row's ranks; with `wins_only`, 1 for a loss."""
    start, to_beat = _start_of(like), 1 if wins_only else like.cards_left + 1
    rows, scores = np.ascontiguousarray(rows), np.full(len(rows), -1)
    for first in range(0, len(rows), _DEALS_A_CALL):
        check_interrupt()
        some = slice(first, first + _DEALS_A_CALL)
        try:
            _solve_each(tables_of(variant), rows[some], start, to_beat, scores[some])
        except TooHard as error:
            raise TooHard(error.args[0], name(int(scores.argmin()))) from None
    return scores


def pair_line(position: Position, variant: Variant) -> tuple[int, list[int]]:
    """The fewest strokes of a position, and moves that take them, to the end of the game."""
    row, moves = deal_of(position), np.empty(position.game.most_moves, np.int8)
    start, to_beat = _start_of(position), position.cards_left + 1
    strokes, _ = solve_pairs(tables_of(variant), row, start, to_beat, moves, True)
    return strokes, moves[moves >= DRAW].tolist()


def _start_of(position: Position) -> Start:
    waste = position.pile(len(position.columns))
    return len(waste), position.refills, -1 if position.lifted is None else position.lifted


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
    tables: RuleTables, ranks: Ranks, start: Start, to_beat: int, moves: Line, is_exact: bool
) -> tuple[int, int]:
    """The fewest strokes, up to `to_beat`, and the work done. Any `moves` get the line.

    Unless it `is_exact`, it gives the best that it finds in a moment.
    """
    memory, steps, work = np.zeros(1, _NOTES), np.empty(_STEPS_SHAPE, np.int64), 0
    notes = memory[0]
    cards, free = _note_deal(notes, tables, ranks)
    notes.best = to_beat
    entries = _FIRST_ENTRIES if start[1] or not is_exact else _FIRST_ENTRIES * _GROWTH
    while True:
        search = Search(tables, notes, steps, np.zeros((_HASH_TABLES, entries), np.int64))
        notes.stored = 0
        _search(search, cards, free, start)
        work += notes.stored
        if not (_is_full(search) and is_exact):
            break
        entries *= _GROWTH
        if entries >= _WORTH_ASKING:
            _require_memory(8 * _HASH_TABLES * entries)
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
    return _highest(talon & ~stock), stock & -stock


@inlined
def _card_at(search: Search, cards: int, cursor: int, place: int) -> int:
    tables = search.tables
    if place >= tables.places:
        return trailing_zeros(_tops(search, cards, cursor)[place - tables.places])
    end = tables.starts[place + 1] if place + 1 < tables.places else tables.cards
    return _above_highest(cards & (1 << end) - 1) - 1


@inlined
def _partners_now(search: Search, cards: int, in_reach: int, card: int) -> int:
    if search.tables.cover_pairs and card < search.tables.cards:
        in_reach |= _uncovered(search.tables, cards, card)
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
        left, freed = _take(search, cards & ~(pair & talon), free, pair & ~talon | free & kings)
        has_taken = left != cards and search.tables.is_unlimited
        pooled, best = _pool(search, left), notes.best
        notes.enough = int(_pooled_strokes(search, pooled, freed, best))
        _explore(search, (left, pooled, freed), cursor, max(refills, has_taken), int(pair != 0))


@kernel
def _explore(search: Search, sets: Any, cursor: int, refills: int, ply: int) -> float:
    """Lower the best score, by the lines from a position that is `ply` steps from the start.

    `sets` are the cards left, the same as a `_pool`, and the layout's free cards. In the last pass
    it gives the deepest card of the waste that it looked at. Otherwise it gives 0.
    """
    (cards, pooled, free), tables, notes = sets, search.tables, search.notes
    cards, cursor, refills = _drop_talon_kings(search, cards, cursor, refills)
    if tables.is_unlimited and refills and not tables.must_play:
        cursor = 0  # Every card is in reach.
    _note_score(search, cards, ply)
    if _is_done(search):
        return 0.0

    uses_nogoods = not (refills or tables.is_unlimited or tables.must_play)
    deepest = _find_nogood(search, cards, cursor) if uses_nogoods else 0
    if deepest or _was_visited(search, cards, cursor, refills):
        return float(deepest)
    # The bound looks at the whole waste, so it would leave no nogood to learn.
    best = notes.best
    if not (uses_nogoods and cursor) and _pooled_strokes(search, pooled, free, best) >= best:
        return 0.0

    talon, deepest, steps = notes.talon, max(cursor - 1, 0), search.steps[ply]
    for step in range(_list_steps(search, cards, free, cursor, refills, steps)):
        notes.line[ply] = pair = steps[step, _PAIR]
        left, freed = _take(search, cards & ~(pair & talon), free, pair & ~talon)
        pooled_left = pooled & (left | talon)
        for card in members(pair & talon):
            pooled_left = _drop_partner(search, pooled_left, trailing_zeros(pair ^ 1 << card))
        refills_left = 1 if tables.is_unlimited else steps[step, _REFILLS]
        after = left, pooled_left, freed
        looked_at = recurse((search, after, steps[step, _CURSOR], refills_left, ply + 1))
        deepest = min(deepest, int(looked_at))
        if _is_done(search):
            return 0.0
    if uses_nogoods and deepest:
        _store_nogood(search, cards, cursor, deepest)
    else:
        entry, time = _visit_entry(search, cards, cursor, refills)
        _store(search, _VISITED, entry, cards, time)
    return float(deepest)


@inlined
def _is_done(search: Search) -> bool:
    return search.notes.best <= search.notes.enough or _is_full(search)


@inlined
def _note_score(search: Search, cards: int, ply: int) -> None:
    """Keep the line that led here, if to stop here beats the best."""
    notes = search.notes
    strokes = count_bits(cards if search.tables.clears_all else cards & ~notes.talon)
    if strokes < notes.best:
        notes.best = strokes
        for step in range(_LONGEST_LINE):
            notes.best_line[step] = notes.line[step] if step < ply else 0


# Taking cards.


@inlined
def _above_highest(cards: int) -> int:
    """One more than the highest of some cards, or 0 if there are none."""
    return 64 - leading_zeros(cards)


@inlined
def _highest(cards: int) -> int:
    """The highest of some cards, as a set."""
    return 1 << _above_highest(cards) >> 1


@inlined
def _uncovered(tables: RuleTables, cards: int, card: int) -> int:
    """The layout's cards that only this one covers."""
    found = 0
    for lower in members(tables.under_card[card]):
        found |= (tables.on_card[lower] & cards & ~(1 << card) == 0) << lower
    return found


@inlined
def _take(search: Search, cards: int, free: int, going: int) -> tuple[int, int]:
    """Take some of the layout, and any Kings that this frees. Gives the cards left, and free."""
    while going:
        card = trailing_zeros(going)
        freed = _uncovered(search.tables, cards, card) & cards
        cards, free = cards & ~(1 << card), free | freed
        going = (going | freed & search.notes.kings) & cards
    return cards, free & cards


@inlined
def _drop_talon_kings(
    search: Search, cards: int, cursor: int, refills: int
) -> tuple[int, int, int]:
    """Take out the talon's Kings that play is sure to reach. They only keep others apart."""
    talon, kings = search.notes.talon, search.notes.kings
    while True:
        waste = cards & talon & (1 << cursor) - 1
        reached = talon if refills else talon & ~waste | _highest(waste)
        if not cards & reached & kings:
            return cards, _above_highest(waste), refills
        cards &= ~(reached & kings)
        refills = 1 if search.tables.is_unlimited else refills


@inlined
def _layout_partners(search: Search, cards: int, free: int, card: int) -> int:
    """A free card's partners in the layout. Of two free cards, only the higher has the other."""
    others = free & (1 << card) - 1
    if search.tables.cover_pairs:
        others |= _uncovered(search.tables, cards, card)
    return others & search.notes.partners[card]


# The steps from a position.


@inlined
def _list_steps(
    search: Search, cards: int, free: int, cursor: int, refills: int, out: NDArray[np.int64]
) -> int:
    """Write every step, the likeliest to win first, and give their number."""
    must_play, talon = search.tables.must_play, cards & search.notes.talon
    # Where all must go, each pair within the layout leaves one to be found within the talon.
    layout_waits = search.tables.clears_all and not must_play
    count = 0 if layout_waits else _list_layout_steps(search, cards, free, cursor, refills, out, 0)

    # Walk from the top of the waste, through the stock, and round again.
    this_pass, drawn_to = talon & -(1 << cursor >> 1) if cursor else talon, cursor
    for part, refills_left in ((this_pass, refills), (talon & ~this_pass, refills - 1)):
        for card in members(part if refills_left >= 0 else 0):
            partners, later = search.notes.partners[card], talon & -(2 << card)
            at_card = _above_highest(talon & (1 << card) - 1)  # The cursor, with it on the stock.
            if must_play and count and (at_card > drawn_to or refills_left < refills):
                return count  # A step is open, so no draw is.
            drawn_to = max(drawn_to, at_card) if refills_left == refills else at_card
            for other in members(free & partners):
                count = _add_step(out, count, 1 << card | 1 << other, at_card, refills_left)
            next_card = later & -later  # It is on the stock once this card is on the waste.
            if next_card & partners:
                if must_play and count and card + 1 > drawn_to:
                    return count
                count = _add_step(out, count, 1 << card | next_card, at_card, refills_left)
                drawn_to = card + 1
        if layout_waits and refills_left == refills:
            count = _list_layout_steps(search, cards, free, cursor, refills, out, count)
    return count


@inlined
def _list_layout_steps(
    search: Search, cards: int, free: int, cursor: int, refills: int, out: Any, count: int
) -> int:
    """Add the pairs within the layout, which need no draw."""
    waiting = free
    while waiting:
        card = _above_highest(waiting) - 1
        waiting ^= 1 << card
        for other in members(_layout_partners(search, cards, free, card)):
            count = _add_step(out, count, 1 << card | 1 << other, cursor, refills)
    return count


@inlined
def _add_step(out: NDArray[np.int64], count: int, pair: int, cursor: int, refills: int) -> int:
    out[count, _PAIR], out[count, _CURSOR], out[count, _REFILLS] = pair, cursor, refills
    return count + 1


# The pooled bound.


@inlined
def _pool(search: Search, cards: int) -> int:
    """Some cards as a pool. There the talon's cards of a rank are alike, so the first are kept."""
    talon = search.notes.talon
    pooled = cards & ~talon
    for rank in range(ACE, KING):
        alike = search.notes.of_rank[rank] & talon
        for _ in members(alike & ~cards):
            alike ^= _highest(alike)
        pooled |= alike
    return pooled


@kernel
def _pooled_strokes(search: Search, pooled: int, free: int, to_beat: int) -> float:
    """The fewest strokes, up to `to_beat`, if every card of the talon were always free."""
    if not pooled:
        return 0.0
    entry = _find_entry(search, _POOLED, pooled, _SET_MASK)
    if search.hashed[_POOLED, entry]:
        return float(search.hashed[_POOLED, entry] >> _CARDS)
    least, best = _pooled_range(search, pooled)
    if least >= to_beat or _is_full(search):
        return float(to_beat)
    _store(search, _POOLED, entry, pooled, 0)  # Hold the entry while the calls below take others.
    best, waiting = min(best, to_beat), free
    while waiting and best > least:
        card = _above_highest(waiting) - 1
        waiting ^= 1 << card
        for other in members(_layout_partners(search, pooled, free, card)):
            left, freed = _take(search, pooled, free, 1 << card | 1 << other)
            best = min(best, int(recurse((search, left, freed, to_beat))))
        rest = _drop_partner(search, pooled, card)
        if best > least and rest != pooled:
            left, freed = _take(search, rest, free, 1 << card)
            best = min(best, int(recurse((search, left, freed, to_beat))))
    search.hashed[_POOLED, entry] |= best << _CARDS
    return float(best)


@inlined
def _drop_partner(search: Search, pooled: int, card: int) -> int:
    """Take from a pool the last of a card's partners in the talon, if it has any."""
    return pooled & ~_highest(pooled & search.notes.partners[card] & search.notes.talon)


@inlined
def _pooled_range(search: Search, pooled: int) -> tuple[int, int]:
    """A pool's fewest strokes, from cards with no partner, and most, if its layout stays."""
    notes, least = search.notes, 0
    layout, talon = pooled & ~notes.talon, pooled & notes.talon
    for card in members(layout & ~notes.kings):
        least += notes.partners[card] & pooled == 0
    most = count_bits(layout)
    for rank in range(ACE, PAIR_SUM // 2 + 1 if search.tables.clears_all else ACE):
        low, high = notes.of_rank[rank], notes.of_rank[PAIR_SUM - rank]
        most += abs(count_bits(talon & low) - count_bits(talon & high))
    return least, most


# The hash tables.


@inlined
def _is_full(search: Search) -> bool:
    return search.notes.stored >= search.hashed.shape[1] * 3 // 4


@inlined
def _find_entry(search: Search, table: int, key: int, mask: int) -> int:
    """The entry whose bits in `mask` are the key, or else the empty one where that belongs."""
    size = search.hashed.shape[1]
    entry = np.int64(np.uint64(key) * SPREAD >> np.uint64(32)).item() & size - 1
    while search.hashed[table, entry] and search.hashed[table, entry] & mask != key:
        entry = entry + 1 & size - 1
    return entry


@inlined
def _store(search: Search, table: int, entry: int, cards: int, number: int) -> None:
    search.notes.stored += search.hashed[table, entry] == 0
    search.hashed[table, entry] = cards | number << _CARDS


@inlined
def _visit_entry(search: Search, cards: int, cursor: int, refills: int) -> tuple[int, int]:
    """A position's entry and time. Where a play is forced, each time has an entry of its own."""
    time = (_MOST_REFILLS - refills << _CURSOR_BITS) + cursor
    mask = -1 if search.tables.must_play else _SET_MASK
    return _find_entry(search, _VISITED, (cards | time << _CARDS) & mask, mask), time


@inlined
def _was_visited(search: Search, cards: int, cursor: int, refills: int) -> bool:
    """Whether these cards have been searched from a time at least as good."""
    entry, time = _visit_entry(search, cards, cursor, refills)
    old = search.hashed[_VISITED, entry]
    return old != 0 and old >> _CARDS <= time


@inlined
def _cut_waste(search: Search, cards: int, deepest: int) -> tuple[int, int]:
    """The cards without the waste below one of them, and the strokes of those below."""
    below = cards & search.notes.talon & (1 << deepest) - 1
    strokes = min(count_bits(below), search.notes.best, _MOST_STROKES) * search.tables.clears_all
    return cards & ~below, strokes


@inlined
def _store_nogood(search: Search, cards: int, cursor: int, deepest: int) -> None:
    kept, strokes = _cut_waste(search, cards, deepest)
    entry = _find_entry(search, _NOGOODS, kept, _SET_MASK)
    _store(search, _NOGOODS, entry, kept, strokes << _CURSOR_BITS | cursor)


@inlined
def _find_nogood(search: Search, cards: int, cursor: int) -> int:
    """The deepest card of a nogood that shows this position to fail, or 0 if none does."""
    waste = cards & search.notes.talon & (1 << cursor) - 1
    while waste:
        deepest = _above_highest(waste) - 1
        kept, strokes = _cut_waste(search, cards, deepest)
        old = search.hashed[_NOGOODS, _find_entry(search, _NOGOODS, kept, _SET_MASK)]
        old_cursor, old_strokes = old >> _CARDS & _CURSOR_MASK, old >> _CARDS + _CURSOR_BITS
        if old and old_cursor <= cursor and old_strokes <= strokes:
            return deepest
        waste ^= 1 << deepest
    return 0


# The moves of a line.


@kernel
def _write_moves(search: Search, cards: int, free: int, start: Start, moves: Line) -> None:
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
                going = 1 << card, _highest(partner)
        if in_reach & notes.kings and not held:
            going = 0, _highest(in_reach & notes.kings)
        for each in going:
            if each & ~held:
                card = trailing_zeros(each)
                top = tables.places + (each == on_stock)
                moves[count], count = top if each & talon else tables.card_places[card], count + 1
            if each & ~talon:
                free |= _uncovered(tables, cards, trailing_zeros(each))
            cards, free = cards & ~each, free & ~each
        if going[1]:
            step, held = step + (going[0] != 0), 0
            refills = 1 if tables.is_unlimited else refills
        elif on_stock or (on_waste and refills):
            moves[count], count = DRAW, count + 1
            cursor, refills = _above_highest(on_stock), refills - (on_stock == 0)
        else:
            return
