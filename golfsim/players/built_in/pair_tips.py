"""The tips that guides give for Pyramid. As in `tips`, each leaves all else to ties."""

from golfsim.compiler.records import portable
from golfsim.engines.play import Play
from golfsim.game.cards import KING
from golfsim.game.games import PAIR_SUM
from golfsim.players.heuristic import built_in_heuristic


@portable
def _in_layout(play: Play) -> bool:
    return play.column < play.places - 2


@portable
def _has_partner_in_layout(play: Play) -> bool:
    return play.fair_view._partners(play.column) & (1 << play.places - 2) - 1 != 0


@built_in_heuristic(version=1, needs=["pairs"])
def kings_first(play: Play) -> int:
    """Pyramid: take a King as soon as it is free."""
    return play.rank == KING


@built_in_heuristic(version=1, needs=["pairs"])
def layout_pairs(play: Play) -> int:
    """Pyramid: pair two cards of the layout before using the waste or the stock."""
    return int(_in_layout(play)) + _has_partner_in_layout(play)


@built_in_heuristic(
    version=1, limits={"held": (1, 4)}, needs=["pairs", "a stock"], needs_draw_any=True
)
def save_partners(play: Play, held: int = 3) -> int | None:
    """Pyramid: do not pair the waste with the stock if the layout holds `held` of either rank."""
    is_needed = max(play.in_columns(play.rank), play.in_columns(PAIR_SUM - play.rank)) >= held
    is_wasted = play.rank != KING and not _in_layout(play) and not _has_partner_in_layout(play)
    return None if is_needed and is_wasted else 0


@built_in_heuristic(version=1, needs=["pairs", "a stock"], needs_draw_any=True)
def turn_first(play: Play) -> int | None:
    """Pyramid: before pairing the stock's top with the layout, turn it, and see the next card."""
    stock, partners = 1 << play.places - 1, play.fair_view._partners(play.column)
    with_layout = partners == stock if _in_layout(play) else partners & stock >> 1 == 0
    uses_stock = _in_layout(play) or play.column == play.places - 1
    return None if partners and with_layout and uses_stock else 0
