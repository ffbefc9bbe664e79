"""The view of a position."""

from functools import cache, lru_cache
from typing import Any

from golfsim.common.errors import InputError
from golfsim.compiler.nibbles import Words, packed, packed_row
from golfsim.engines.pair_view import pair_view_of
from golfsim.engines.view import NOT_LIFTED, View
from golfsim.game.cards import NO_CARD, UNKNOWN, Card
from golfsim.game.games import Game
from golfsim.game.position import Position
from golfsim.game.rule_tables import tables_of
from golfsim.game.rules import DRAW, Variant


def view_of(position: Position, variant: Variant, key: int = 0) -> View:
    """The fair view of a position, with `key` for the player's random stream.

    >>> import golfsim
    >>> view_of(golfsim.deal(10, deck="pysol"), Variant("strict")).plays()
    [0, 3]
    """
    if not isinstance(position, Position) or not isinstance(variant, Variant):
        raise InputError('Give a position and its rules, like view_of(deal(1), Variant("wrap")).')
    if position.foundation.rank == UNKNOWN:
        raise InputError("The card just drawn is unknown. Name it, with `position.turned(card)`.")
    game, places = position.game, range(len(position.columns))
    piles = map(_pile, position.columns, map(position.face_down, places))
    words, tops, counts = zip(*piles, strict=True)
    tables = tables_of(variant.in_game(game))
    view = View(
        position.foundation.rank,
        position.cards_left,
        len(position.stock),
        packed_row([len(column) for column in position.columns]),
        packed_row([NO_CARD if position.is_covered(at) else tops[at] for at in places]),
        sum(counts),
        sum(1 << 4 * card.rank for card in position.unseen),
        packed_row(tops) if tables.overlaps else words,
        key,
        tables,
    )
    if not game.pairs:
        return view
    waste = position.pile(len(places))
    known = [card.rank for card in waste + position.stock[: position.stock_seen]]
    talon = _talon(game, known, len(position.stock) - position.stock_seen)
    lifted = NOT_LIFTED if position.lifted is None else position.lifted
    return pair_view_of(view, talon, len(waste), position.refills, lifted)


@lru_cache(maxsize=2**10)
def _pile(cards: tuple[Card, ...], face_down: int) -> tuple[int, int, int]:
    """A place's word of `packed_cards`, its top rank, and the counts of its ranks in sight."""
    ranks = [NO_CARD] + [UNKNOWN] * face_down + [card.rank for card in cards[face_down:]]
    return packed(ranks), ranks[-1], sum(1 << 4 * rank for rank in ranks[1:] if rank != UNKNOWN)


def _talon(game: Game, known: list[int], hidden: int) -> Words:
    """A row with room for every card outside the layout, and one more."""
    room = len(game.pack) - game.layout.cards + 1
    return packed_row((known + [UNKNOWN] * hidden + [NO_CARD] * room)[:room])


@cache
def opening_view(variant: Variant) -> View:
    """What `dealt_world` needs to start a game. No card of the waste or the stock is known."""
    view: Any = view_of(Position.from_deal(variant.game.pack, variant.game), variant)
    if variant.game.pairs:
        talon = _talon(variant.game, [NO_CARD] * view.packed_waste, view.stock_left)
        view = view._replace(packed_talon=talon)
    return view._replace(foundation=view.foundation and UNKNOWN)


def legal_moves(view: View) -> list[int]:
    """As in `Position`."""
    return [*view.plays(), DRAW] if view.cards_left and view.can_draw() else view.plays()


def whole_moves(view: View) -> list[tuple[int, ...]]:
    """The legal moves, with each pair once, as its two plays."""
    found: dict[tuple[int, ...], tuple[int, ...]] = {}
    for move in legal_moves(view):
        partners = view.partners(move) if view.lifted == NOT_LIFTED else []
        pairs: list[tuple[int, ...]] = [(move, partner) for partner in partners]
        for moves in pairs or [(move,)]:
            found.setdefault(tuple(sorted(moves)), moves)
    return list(found.values())
