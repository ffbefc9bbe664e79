"""A game as the page draws it and tells of it. It is made from what a person sees: no more."""

from collections.abc import Iterator, Sequence
from typing import Any

from golfsim.common.text import counted
from golfsim.game.cards import JOKER, NO_CARD, UNKNOWN, Card
from golfsim.game.drawing import arrangement
from golfsim.game.entering import Slot, blanks
from golfsim.game.layout import Spot
from golfsim.game.position import Position
from golfsim.game.rules import DRAW, Variant
from golfsim.game.scoring import Objective, has_tiers
from golfsim.results.played import Played
from golfsim.solver.narration import describe_outcome

_RANKS = ("", "Ace", *map(str, range(2, 11)), "Jack", "Queen", "King", "Joker")
_SUITS = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}
_LEAST_WIDTH, _GAP, _CAPTION, _FANNED = 5.0, 0.3, 0.45, 0.58  # In widths of a card.
_WASTE_SHOWN = 3


def whole_moves(position: Position, variant: Variant) -> Iterator[list[int]]:
    """Each legal play, pair or draw. The page sends one of these."""
    for move in [] if blanks(position) else position.legal_moves(variant):
        after = position.after(move, variant) if variant.game.pairs else position
        if after.lifted is None:
            yield [move]
        else:
            yield from ([move, partner] for partner in after.plays(variant))


def scene_of(
    position: Position, variant: Variant, last: tuple[Position, int] | None
) -> dict[str, Any]:
    """Each card keeps its `id` as it moves. `last` is the latest move, and where it was made."""
    game, seen, asked = variant.game, position.as_seen(), blanks(position)[:1]
    laid, places = arrangement(game.layout), len(seen.columns)
    width = max(laid.width, _LEAST_WIDTH)
    margin, row = (width - laid.width) / 2, laid.height + _GAP + laid.card_height / 2
    stock_at, waste_at = Spot(width / 2 - 1.3, row, 200), Spot(width / 2 + 0.1, row, 210)

    def drawn(name: str, spot: Spot, slot: Slot, where: str) -> dict[str, Any]:
        place, level = slot
        card, is_top = seen.pile(place)[level], level == len(seen.pile(place)) - 1
        is_free = is_top and (place >= places or not seen.is_covered(place))
        is_down = place < places and level < seen.face_down(place)
        return {
            "id": name,
            **spot._asdict(),
            "slot": slot,
            "face": "" if is_down else "?" if card.rank == UNKNOWN else str(card),
            "label": f"{'face down' if is_down else _spoken(card)}, {where}",
            "free": is_free and bool(place < places or game.pairs),
            "covered": not is_free,
            "asked": slot in asked,
            "onStock": place > places,
        }

    def tableau() -> Iterator[dict[str, Any]]:
        for place, column in enumerate(seen.columns):
            above = [str(x + 1) for x in game.layout.covered_by[place] if seen.columns[x]]
            where = f"{game.layout.noun} {place + 1}"
            where += f", under {' and '.join(above)}" if above else ""
            for level in range(len(column)):
                spot, over = laid.spots[place][level], len(column) - 1 - level
                spot, depth = spot._replace(x=spot.x + margin), f", under {over}" if over else ""
                yield drawn(f"{place}.{level}", spot, (place, level), where + depth)

    def talon() -> Iterator[dict[str, Any]]:
        waste = seen.pile(places)
        if not game.pairs:
            if waste:
                yield drawn(_origin(last), waste_at, (places, 0), "the foundation")
            return
        for fan, level in enumerate(range(len(waste))[-_WASTE_SHOWN:]):
            spot = waste_at._replace(x=waste_at.x + _FANNED * fan, layer=waste_at.layer + fan)
            yield drawn(f"{level} {waste[level]}", spot, (places, level), "the waste")
        for card in seen.stock[:1]:
            top = places + 1, len(seen.stock) - 1
            yield drawn(f"{len(waste)} {card}", stock_at, top, "the stock")

    def slots(moves: Sequence[int]) -> list[Slot]:
        """Under the first card of a pair, a second play takes the one beneath."""
        taken = enumerate(move for move in moves if move != DRAW)
        return [(x, len(seen.pile(x)) - 1 - moves[:index].count(x)) for index, x in taken]

    has_stock = bool(game.stock or game.pairs)
    return {
        "width": width,
        "height": row + laid.card_height / 2 + _CAPTION,
        "cardHeight": laid.card_height,
        "cards": [*tableau(), *talon()],
        "options": [{"moves": x, "slots": slots(x)} for x in whole_moves(position, variant)],
        "waste": {**waste_at._asdict(), "count": len(seen.pile(places))},
        "stock": {**stock_at._asdict(), "count": len(seen.stock)} if has_stock else None,
        "whyNoPlay": _what_plays(position, variant),
        "whyNoDraw": "You may draw only when nothing plays."
        if seen.stock
        else "No card is left to draw.",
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


def _spoken(card: Card) -> str:
    if card.rank > JOKER:
        return "an unknown card"
    return f"{_RANKS[card.rank]} of {_SUITS[card.suit]}" if card.suit else _RANKS[card.rank]


def _what_plays(position: Position, variant: Variant) -> str:
    on = position.foundation.rank
    if variant.game.pairs:
        return "Take a King, or two free cards that sum to 13."
    if on in (NO_CARD, JOKER, UNKNOWN):
        return "Any free card plays." if position.plays(variant) else "No card has been turned yet."
    ranks = [_RANKS[rank] for rank in range(1, JOKER) if variant.fits(rank, on)]
    names = " or ".join(f"{'an' if rank[0] in 'A8' else 'a'} {rank}" for rank in ranks)
    if not names:
        return f"Nothing{' but a Joker' * bool(variant.game.jokers)} plays on the {_RANKS[on]}."
    return f"The {_RANKS[on]} takes {names}."


def title_of(played: Played) -> str:
    which = "a board" if played.board else f"deal {played.deal}"
    if played.kind == "beside":
        which = "your own table"
    rules = [] if played.variant.game.pairs else [f"{played.rules} rules"]
    hole = [f"hole {played.round['hole']} of {played.round['holes']}"] if played.round else []
    return " · ".join([played.variant.game.name, *rules, *hole, which])


def stakes_of(played: Played) -> str:
    """What the game means for the person's record."""
    if played.kind != "dealt":
        return "" if played.kind == "beside" else "Practice"
    if played.is_helped:
        return f"Helped: counts as lost by {played.own_strokes}"
    return "Counts for your record"


def narration_of(played: Played, aim: Objective) -> str:
    """What has just happened, and what to do now. A screen reader speaks it."""
    line, variant = played.line, played.variant
    now = line.now
    if played.is_abandoned:
        return "You gave up this game."
    if played.is_won:
        return f"You {describe_outcome(now.outcome, variant.game).replace('wins', 'won')}!"
    if played.is_finished:
        if aim.is_chance:
            return f"You lost, with {counted(now.outcome.strokes, 'card')} left."
        tier = f": {now.outcome.tier}" if has_tiers(variant.game) else ""
        return f"You finished with {counted(now.outcome.strokes, 'stroke')}{tier}."
    if blanks(now):
        return "Which card is lit? Click its rank, or type it and press Enter."
    stuck = "" if now.plays(variant) else " Nothing plays, so draw."
    if not line.moves:
        return _what_plays(now, variant) + (" Draw to start." if stuck else " Click one.")
    if variant.game.pairs:
        piles = {"Stock": now.stock[:1], "Waste": now.pile(len(now.columns))[-1:]}
        tops = (f"{name}: {_spoken(*top) if top else 'empty'}." for name, top in piles.items())
        return " ".join(tops) + stuck
    return f"{'Drew' if line.moves[-1] == DRAW else 'Played'} the {_spoken(now.foundation)}.{stuck}"
