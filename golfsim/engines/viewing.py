"""The view of a position."""

from functools import cache

from golfsim.common.errors import InputError
from golfsim.compiler.nibbles import packed, packed_row
from golfsim.engines.pair_view import pair_view_of
from golfsim.engines.view import NOT_LIFTED, View
from golfsim.game.cards import NO_CARD, UNKNOWN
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
    game, seen = position.game, [[card.rank for card in column] for column in position.columns]
    for place, ranks in enumerate(seen):
        hidden = position.face_down(place)
        ranks[:hidden] = [UNKNOWN] * hidden
    tops = [ranks[-1] if ranks else NO_CARD for ranks in seen]
    tables = tables_of(variant.in_game(game))
    view = View(
        position.foundation.rank,
        position.cards_left,
        len(position.stock),
        packed_row([len(ranks) for ranks in seen]),
        packed_row([NO_CARD if position.is_covered(at) else top for at, top in enumerate(tops)]),
        sum(1 << 4 * rank for ranks in seen for rank in ranks if rank != UNKNOWN),
        sum(1 << 4 * card.rank for card in position.unseen),
        packed_row(tops) if tables.overlaps else tuple(packed(ranks) << 4 for ranks in seen),
        key,
        tables,
    )
    if not game.pairs:
        return view
    waste = position.pile(len(seen))
    talon = [card.rank for card in waste + position.stock[: position.stock_seen]]
    talon += [UNKNOWN] * (len(position.stock) - position.stock_seen)
    talon += [NO_CARD] * (len(game.pack) - game.layout.cards - len(talon) + 1)
    lifted = NOT_LIFTED if position.lifted is None else position.lifted
    return pair_view_of(view, packed_row(talon), len(waste), position.refills, lifted)


@cache
def opening_view(variant: Variant) -> View:
    """What `dealt_world` needs to start a game."""
    position = Position.from_deal(variant.game.pack, variant.game)
    view = view_of(position, variant)
    view = view._replace(foundation=view.foundation and UNKNOWN)
    return view._undealt() if variant.game.pairs else view  # type: ignore[attr-defined]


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
