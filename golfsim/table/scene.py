"""A position as the page draws it. It is made from what a person sees, so it has no hidden card."""

from collections.abc import Iterator
from typing import Any

from golfsim.game.cards import JOKER, NO_CARD, UNKNOWN, Card
from golfsim.game.drawing import arrangement
from golfsim.game.entering import asked_for
from golfsim.game.layout import Spot
from golfsim.game.position import Position
from golfsim.game.rules import DRAW, Variant

_RANKS = ("", "Ace", *map(str, range(2, 11)), "Jack", "Queen", "King", "Joker")
_SUITS = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}
_LEAST_WIDTH, _GAP, _CAPTION, _FANNED = 5.0, 0.3, 0.45, 0.42  # In widths of a card.
_WASTE_SHOWN = 3


def spoken(card: Card) -> str:
    if card.rank > JOKER:
        return "an unknown card"
    return f"{_RANKS[card.rank]} of {_SUITS[card.suit]}" if card.suit else _RANKS[card.rank]


def scene_of(
    position: Position, variant: Variant, last: tuple[Position, int] | None
) -> dict[str, Any]:
    """Each card keeps its `id` as it moves. `last` is the latest move, and where it was made."""
    game, seen, blank = variant.game, position.as_seen(), asked_for(position)
    laid, legal = arrangement(game.layout), [] if blank else position.legal_moves(variant)
    width = max(laid.width, _LEAST_WIDTH)
    margin, row = (width - laid.width) / 2, laid.height + _GAP + laid.card_height / 2
    stock_at, waste_at = Spot(width / 2 - 1.3, row, 200), Spot(width / 2 + 0.1, row, 210)

    def drawn(
        name: str, card: Card, spot: Spot, place: int, level: int, where: str
    ) -> dict[str, Any]:
        pile, is_blank = seen.pile(place), blank == (place, level)
        is_top = level == len(pile) - 1
        is_free = is_top and (place >= len(seen.columns) or not seen.is_covered(place))
        # Under a lifted card, a play takes the one beneath.
        takes = place in legal and level == len(pile) - 1 - (place == seen.lifted)
        is_down = place < len(seen.columns) and level < seen.face_down(place)
        return {
            "id": name,
            **spot._asdict(),
            "face": "" if is_down else "?" if card.rank == UNKNOWN else str(card),
            "label": f"{'face down' if is_down else spoken(card)}, {where}",
            "move": place if takes else None,
            "free": is_free and bool(place < len(seen.columns) or game.pairs),
            "covered": not is_free,
            "lifted": is_top and place == seen.lifted,
            "asked": is_blank,
        }

    def tableau() -> Iterator[dict[str, Any]]:
        for place, column in enumerate(seen.columns):
            above = [str(x + 1) for x in game.layout.covered_by[place] if seen.columns[x]]
            where = f"{game.layout.noun} {place + 1}"
            where += f", under {' and '.join(above)}" if above else ""
            for level, card in enumerate(column):
                spot, over = laid.spots[place][level], len(column) - 1 - level
                spot, depth = spot._replace(x=spot.x + margin), f", under {over}" if over else ""
                yield drawn(f"{place}.{level}", card, spot, place, level, where + depth)

    def talon() -> Iterator[dict[str, Any]]:
        waste = seen.pile(at := len(seen.columns))
        if not game.pairs:
            if seen.foundation.rank != NO_CARD:
                yield drawn(_origin(last), seen.foundation, waste_at, at, 0, "the foundation")
            return
        for fan, level in enumerate(range(len(waste))[-_WASTE_SHOWN:]):
            spot = waste_at._replace(x=waste_at.x + _FANNED * fan, layer=waste_at.layer + fan)
            yield drawn(f"{level} {waste[level]}", waste[level], spot, at, level, "the waste")
        for card in seen.stock[:1]:
            name, level = f"{len(waste)} {card}", len(seen.stock) - 1
            yield drawn(name, card, stock_at, at + 1, level, "the stock")

    has_stock = bool(game.stock or game.pairs)
    return {
        "width": width,
        "height": row + laid.card_height / 2 + _CAPTION,
        "cardHeight": laid.card_height,
        "cards": [*tableau(), *talon()],
        "waste": waste_at._asdict(),
        "stock": {**stock_at._asdict(), "count": len(seen.stock)} if has_stock else None,
        "canDraw": DRAW in legal,
        "pairs": bool(game.pairs),
        "cardsLeft": seen.cards_left,
        "pass": _pass_words(seen),
    }


def _origin(last: tuple[Position, int] | None) -> str:
    if last is None:
        return "first"
    before, move = last
    if move == DRAW:
        return f"drawn {len(before.stock)}"
    return f"{move}.{len(before.columns[move]) - 1}"


def _pass_words(position: Position) -> str:
    passes = position.game.pairs.passes if position.game.pairs else 1
    if passes == 1:
        return ""
    return f"Pass {position.pass_number} of {passes}" if passes else f"Pass {position.pass_number}"
