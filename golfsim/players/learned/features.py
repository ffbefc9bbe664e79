"""What the network is told of a position, in any game.

A feature is a kind of fact about a rank. Its weights depend only on how far each unit's rank is
from that one, so what is learned about Sevens holds for Eights. A joker and a face-down card have
kinds of their own, which stand at the middle rank and so reach every unit. In a game of pairs,
the ranks stand in another order, with each beside its partner.

A column with a 7 on an 8 has three features: a 7 on top of two, an 8 at the bottom of two, and a 7
directly on a card one rank higher. Each kind of feature has `SPAN` groups of `CHANNELS` weights,
one for each distance, and a feature's row is the 13 groups from the Ace's distance to the King's.
So a 7 on an 8 and an 8 on a 9 read the same weights, one group apart.

Sets of slots are masks with bit s for slot s. In packed counts, bits 4r to 4r + 3 count rank r.
"""

from collections.abc import Iterator
from functools import cache
from itertools import count, pairwise, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.bits import count_bits, members
from golfsim.compiler.jit import inlined
from golfsim.compiler.nibbles import entry, holding, nibble
from golfsim.compiler.records import jitable
from golfsim.engines.view import View
from golfsim.game.cards import ACE, JOKER, KING, NO_CARD, RANKS, SUITS, UNKNOWN
from golfsim.game.games import PAIR_SUM
from golfsim.game.layout import MAX_COLUMN_HEIGHT, Layout
from golfsim.game.rules import Variant

CHANNELS = 64
"""The first layer's units for each rank."""
UNITS = RANKS * CHANNELS
REACH = RANKS // 2
"""How many ranks either way a unit sees."""
SPAN = 2 * RANKS - 1
"""The distances from one rank to another, -12 to 12."""
HEIGHTS = MAX_COLUMN_HEIGHT + 1

_PAIR_REACH = 3  # Two cards make a feature if their ranks are at most this far apart.
_PAIR_KINDS = 4 * (2 * _PAIR_REACH + 1)  # For each step in rank, two facts that are true or false.
_MIDDLE = ACE + REACH
_MOST_TOLD = 2  # Of cards on a slot's card, or that only it covers.
_WASTE_TOLD = 6  # Of its cards, from the top.
_OF_A_RANK = len(SUITS) + 1
_STAGE, _FOUNDATION, _COUNTS = range(3)  # The first terms. Then come the places, and the links.
_PLACES = _COUNTS + JOKER

Terms = NDArray[np.int32]
Ranks = NDArray[np.uint8]  # Room for each slot's. An unsigned index needs no test of its sign.


class Features(NamedTuple):
    """A variant's kinds of feature, numbered. The whole numbers say where each group starts."""

    cards: NDArray[np.int32]  # By slot and state, or height and level; then rank, joker or hidden.
    pairs: int  # One card on another, or anywhere above it in a column.
    siblings: int  # Two cards on the same one.
    counts: int  # A rank's cards in sight and unseen.
    joker_counts: int
    stages: int
    foundations: int
    talon: int  # In a game of pairs: a rank's cards there, a slot's partners, and the top cards.
    kinds: int
    stock: int
    terms: int
    wraps: bool
    in_pairs: bool
    links: NDArray[np.uint8]  # Rows of two slots, and whether they are siblings.
    above: NDArray[np.int64]  # For each slot, a bit for each that lies directly on it.
    card_rows: NDArray[np.int32]  # Indexed as `cards` is, but by each rank.
    pair_rows: NDArray[np.int32]  # By whether they are siblings, their facts, and their two ranks.


@cache
def features_of(variant: Variant) -> Features:
    game, layout = variant.game, variant.game.layout
    cards, numbers = np.zeros((max(layout.places, HEIGHTS), HEIGHTS, 3), np.int32), count()
    for rank in [KING, *[JOKER] * bool(game.jokers), *[UNKNOWN] * layout.face_down]:
        for first, second in _states(layout, is_unknown=rank == UNKNOWN):
            cards[first, second, rank - KING] = next(numbers)
    on_each = enumerate(layout.covered_by)
    links = [(up, low, 0) for low, above in on_each for up in above if not layout.face_down]
    siblings = {(*pair, 1) for above in layout.covered_by for pair in pairwise(sorted(above))}
    pairs = next(numbers)
    sibling_pairs = pairs + _PAIR_KINDS * (not layout.face_down)
    counts = sibling_pairs + _PAIR_KINDS * bool(siblings)
    joker_counts = counts + _triangle(len(SUITS) * game.decks + 1)
    stages = joker_counts + _triangle(game.jokers + 1) * bool(game.jokers)
    foundations = stages + stages_of(variant)
    talon, in_pairs = foundations + 2 * layout.face_down, bool(game.pairs)
    talon_terms = RANKS + layout.places + _WASTE_TOLD + 1
    features = Features(
        cards,
        pairs,
        sibling_pairs,
        counts,
        joker_counts,
        stages,
        foundations,
        talon,
        kinds=talon + (3 * _OF_A_RANK + _WASTE_TOLD + 2) * in_pairs,
        stock=game.stock,
        terms=_PLACES + layout.places + len(links) + len(siblings) + talon_terms * in_pairs,
        wraps=variant.fits(ACE, on=KING),
        in_pairs=in_pairs,
        links=np.array(links + sorted(siblings), np.uint8).reshape(-1, 3),
        above=np.array([sum(1 << slot for slot in set(each)) for each in layout.covered_by]),
        card_rows=np.empty((*cards.shape[:2], UNKNOWN + 1), np.int32),
        pair_rows=np.empty((2, 4, UNKNOWN + 1, UNKNOWN + 1), np.int32),
    )
    _fill_rows(features)
    return features


def _fill_rows(features: Features) -> None:
    for rank in range(UNKNOWN + 1):
        kinds = features.cards[..., max(rank - KING, 0)]
        features.card_rows[..., rank] = _row(features, kinds, rank)
    features.pair_rows[:] = column_row(features, 0, 0)
    groups = np.add.outer([features.pairs, features.siblings], range(4))
    for rank, other in product(range(ACE, KING + 1), repeat=2):
        step = _standing(features, other) - _standing(features, rank)
        if features.wraps:
            step = (step + REACH) % RANKS - REACH
        if abs(step) <= _PAIR_REACH:
            kinds = groups + 4 * (step + _PAIR_REACH)
            features.pair_rows[..., rank, other] = _row(features, kinds, rank)


def stages_of(variant: Variant) -> int:
    return max(variant.game.stock + variant.game.layout.face_down, 1)


def _states(layout: Layout, is_unknown: bool) -> Iterator[tuple[int, int]]:
    """The indexes of `Features.cards` that a card in sight, or one that is not, can have."""
    if not layout.overlaps:
        for height in range(1, max(layout.sizes) + 1):
            lowest = height if layout.face_down else 1
            yield from ((height, level) for level in range(lowest, height + 1))
        return
    for slot, (above, below) in enumerate(zip(layout.covered_by, layout.covers, strict=True)):
        if above or not is_unknown:
            yield from ((slot, alone) for alone in range(min(len(below), _MOST_TOLD) + 1))
        if is_unknown == layout.hides(slot):
            yield from ((slot, _MOST_TOLD + 1 + on) for on in range(min(len(above), _MOST_TOLD)))


def _triangle(side: int) -> int:
    return side * (side + 1) // 2


@jitable
def _standing(features: Features, rank: int) -> int:
    if features.in_pairs and rank < KING:
        return min(2 * rank - 1, 2 * (PAIR_SUM - rank))
    return rank if rank <= KING else _MIDDLE


@jitable
def _row(features: Features, kind: Any, rank: int) -> Any:
    """Where a feature's weights start, for the units of the first rank and then of the others."""
    return (kind * SPAN + KING - _standing(features, rank)) * CHANNELS


@jitable
def column_row(features: Features, column: int, height: int) -> int:
    """After the weights come the sums of each face-up column's features. Height 0 is all zeros."""
    return features.kinds * SPAN * CHANNELS + (column * HEIGHTS + height) * UNITS


@inlined
def column_parts(features: Features, view: View, parts: NDArray[np.int32]) -> int:
    """List the row of each face-up column at each height, beside each row that goes into it.

    Those are for each card, and each pair of close rank. Gives the length of the list.
    """
    count = 0
    if view.packed_tables.overlaps or view.packed_tables.face_down:
        return count
    for column in range(view._tableau().places):
        cards, height = entry(view.packed_cards, column), 0
        while cards >> 4 * (height + 1):
            height += 1
            whole = column_row(features, column, height)
            for level in range(1, height + 1):
                rank = cards >> 4 * level & 15
                parts[count, 0], parts[count, 1] = whole, features.card_rows[height, level, rank]
                count += 1
                for lower in range(1, level):
                    facts = 2 * (lower == level - 1) + (level == height)
                    row = features.pair_rows[0, facts, rank, cards >> 4 * lower & 15]
                    parts[count, 0], parts[count, 1] = whole, row
                    count += row != column_row(features, 0, 0)
    return count


@inlined
def stage_of(features: Features, view: View) -> int:
    """The size of the stock, counted from the least at which chance may still move."""
    return max(min(view.stock_left, features.stock) - (not view.packed_tables.face_down), 0)


@inlined
def write_terms(features: Features, view: View, unseen: int, terms: Terms, ranks: Ranks) -> None:
    """The rows that add up to the first layer's input. Each term's place is always the same."""
    tables, nothing = view.packed_tables, column_row(features, 0, 0)
    terms[_STAGE] = _row(features, features.stages + stage_of(features, view), JOKER)
    if tables.pairs:
        first = features.terms - RANKS - tables.places - _WASTE_TOLD - 1
        _write_talon(features, view, unseen, terms[first:])
    elif tables.face_down:  # Before a draw, the foundation is about to be covered.
        row = _row(features, features.foundations + (view.foundation == JOKER), view.foundation)
        terms[_FOUNDATION] = row if view.packed_waiting else nothing
    for rank in range(ACE, JOKER + (features.stages > features.joker_counts)):
        hidden = unseen >> 4 * rank & 15
        in_play = (view.packed_in_columns >> 4 * rank & 15) + hidden
        group = features.counts if rank <= KING else features.joker_counts
        kind = group + (in_play * (in_play + 1) >> 1) + hidden
        terms[_COUNTS + rank - ACE] = _row(features, kind, rank)
    if tables.overlaps:
        _write_slots(features, view._tableau(), terms, ranks)
        return
    for column in range(view._tableau().places):
        size = nibble(view.packed_sizes, column)
        if tables.face_down:
            row = features.card_rows[size, size, nibble(view.packed_exposed, column)]
            terms[_PLACES + column] = row if size else nothing
        else:
            terms[_PLACES + column] = column_row(features, column, size)


@inlined
def _write_slots(features: Features, view: View, terms: Terms, ranks: Ranks) -> None:
    """A covered card is known by how many lie on it, and a free one by how many it would free."""
    held, free, under_one = holding(view.packed_sizes, 1, 1), 0, 0
    for slot in members(held):
        on_it = count_bits(features.above[slot] & held)
        free, under_one = free | (on_it == 0) << slot, under_one | (on_it == 1) << slot
    for slot in range(view.places):
        terms[_PLACES + slot], ranks[slot] = column_row(features, 0, 0), NO_CARD
    for slot in members(free):
        ranks[slot] = nibble(view.packed_exposed, slot)
        state = min(count_bits(view.packed_tables.below[slot] & under_one), _MOST_TOLD)
        terms[_PLACES + slot] = features.card_rows[slot, state, ranks[slot]]
    for slot in members(held & ~free):
        ranks[slot] = nibble(view.packed_cards, slot)
        state = _MOST_TOLD + 2 - (under_one >> slot & 1)
        terms[_PLACES + slot] = features.card_rows[slot, state, ranks[slot]]
    links, pair_rows = features.links, features.pair_rows
    for link in range(len(links)):
        one, other, is_sibling = links[link, 0], links[link, 1], links[link, 2]
        facts = (free >> one & 1) + 2 * ((free if is_sibling else under_one) >> other & 1)
        terms[_PLACES + view.places + link] = pair_rows[is_sibling, facts, ranks[one], ranks[other]]


@inlined
def _write_talon(features: Features, view: View, unseen: int, terms: Terms) -> None:
    """What is known of the waste and the stock, and how many partners each slot can still reach."""
    tables, nothing, known = view.packed_tables, column_row(features, 0, 0), 0
    waste, tops = tables.places, features.talon + 3 * _OF_A_RANK
    for place in (waste, waste + 1):
        for depth in range(view.size(place)):
            known += 1 << 4 * view.card(place, depth) & ~15
    for rank in range(ACE, KING + 1):
        terms[rank - ACE] = _row(features, features.talon + (known >> 4 * rank & 15), rank)
    held = holding(view.packed_sizes, 1, 1) if tables.overlaps else 0
    for slot in range(tables.places):
        partner = PAIR_SUM - nibble(view.packed_cards, slot) if held >> slot & 1 else 0
        row = nothing
        if partner > 0:
            others = holding(view.packed_cards, partner, partner) & held & ~tables.never_with[slot]
            count = count_bits(others) + ((known + unseen) >> 4 * partner & 15)
            kind = features.talon + _OF_A_RANK * (1 + (others != 0)) + count
            row = _row(features, kind, PAIR_SUM - partner)
        terms[RANKS + slot] = row
    for depth in range(_WASTE_TOLD):
        rank = view.card(waste, depth)
        terms[RANKS + waste + depth] = _row(features, tops + depth, rank) if rank else nothing
    top = view.card(waste + 1, 0)
    terms[-1] = _row(features, tops + _WASTE_TOLD + (top == 0), top or JOKER)
