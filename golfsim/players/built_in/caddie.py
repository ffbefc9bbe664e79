"""`caddie`: a strategy that a person can keep in their head. docs/strategy.md has it as a card."""

from golfsim.compiler.records import jitable
from golfsim.engines.view import View
from golfsim.game.cards import ACE, JOKER, KING
from golfsim.players.evaluator import built_in_evaluator

_SAFE_MARGIN = 3


@jitable
def _takers(view: View, rank: int) -> int:
    """The cards in the columns or still unseen on which a rank could be played."""
    count = 0
    for other in (rank % KING + 1, (rank + KING - 2) % KING + 1, JOKER):
        count += view.fits(rank, other) * (view.in_columns(other) + view.unseen(other))
    return count


@built_in_evaluator(
    version=1, limits=dict.fromkeys(("buried", "links", "variety", "thin", "tight"), (0, 9))
)
def caddie(
    view: View, buried: int = 2, links: int = 2, variety: int = 1, thin: int = 1, tight: int = 4
) -> int:
    """Stop each run where five things that you can count add up best. See docs/strategy.md.

    Against a position: `buried`, for each card, the cards lying on it; `thin`, how far each rank
    in the columns is from having three cards to spare that it could go on; and `tight`, the same
    for one to spare. For it: `links`, cards that fit on the card just above them; and `variety`,
    the different ranks exposed.
    """
    score = exposed = 0
    for column in range(view.places):
        height = view.height(column)
        score -= buried * (height * (height - 1) // 2)
        for depth in range(1, height):
            score += links * view.fits(view.card(column, depth), view.card(column, depth - 1))
        exposed |= 1 << view.exposed(column)
    for rank in range(ACE, KING + 1):
        held = view.in_columns(rank)
        if held:
            spare = _takers(view, rank) - held
            score += variety * (exposed >> rank & 1)
            score -= thin * max(_SAFE_MARGIN - spare, 0) + tight * max(1 - spare, 0)
    return score
