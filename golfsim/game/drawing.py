"""A position or a layout drawn as text, and where its cards lie in a picture."""

from collections.abc import Iterable
from functools import cache
from itertools import starmap, zip_longest
from math import ceil, cos, radians, sin
from typing import NamedTuple

from golfsim.common.text import SCREEN_WIDTH, counted, paragraph
from golfsim.game.cards import UNKNOWN, Card
from golfsim.game.games import UNLIMITED
from golfsim.game.layout import Layout, Spot
from golfsim.game.position import Position

_CARD_HEIGHT, _APART, _FANNED, _MOST_ACROSS = 1.4, 1.08, 0.42, 9  # In widths of a card.
ONE_CARD = "(one card)"
"""After a stock of one card with no suit, this tells it from a count."""
NOTHING_TAKEN = "(nothing taken yet)"
"""After the number of a pass, where one that takes nothing ends the game."""


def spell(cards: Iterable[Card]) -> str:
    return " ".join(map(str, cards))


def _faces(position: Position) -> list[list[str]]:
    """The cards of each place. One that lies face down is written <5S>, as PySolFC does."""
    return [
        [
            f"<{card}>" if n < position.face_down(place) and card.rank != UNKNOWN else str(card)
            for n, card in enumerate(pile)
        ]
        for place, pile in enumerate(position.columns)
    ]


def other_piles(position: Position, stock_label: str = "Stock") -> dict[str, tuple[Card, ...]]:
    """The stock and the cards set aside, by their labels, if the game has them."""
    game, piles = position.game, {}
    if game.stock or game.pairs or position.stock:
        is_listed = position.stock_order_known or Card(UNKNOWN) in position.stock
        piles[stock_label if is_listed else "Unseen"] = position.stock
    if position.set_aside and Card(UNKNOWN) not in position.set_aside:
        piles["Set aside"] = position.set_aside
    if not position.is_known:
        piles["Unseen"] = tuple(position.unnamed())
    return piles


def _waste_lines(position: Position, label: str = "Foundation") -> list[str]:
    """The foundation; or in a game of pairs, the waste and the pass."""
    if not position.game.pairs:
        return [f"{label}: {position.foundation}"]
    waste, passes = position.pile(len(position.columns)), position.game.pairs.passes
    lines = [f"Waste{' (top last)' if waste[1:] else ''}: {spell(waste) or '-'}"]
    is_opening = position.pass_number == 1 and len(position.stock) == position.game.stock
    is_plain = (passes == 1 or is_opening) and pass_of(position) == position.pass_number
    return lines if is_plain else [*lines, f"Pass: {pass_of(position)}"]


def pass_of(position: Position) -> int | str:
    """The number of the pass, with a remark if the game will end unless it takes something."""
    game, number = position.game, position.pass_number
    is_idle = game.pairs and game.pairs.passes == UNLIMITED and not position.has_taken
    return f"{number} {NOTHING_TAKEN}" if is_idle and len(position.cards) < game.dealt else number


def _spell_pile(label: str, cards: tuple[Card, ...]) -> str:
    if set(cards) == {Card(UNKNOWN)}:
        return f"{label}: {counted(len(cards), 'card')}"
    may_be_a_count = label in ("Stock", "Talon") and spell(cards).isdigit()
    return f"{label}: {spell(cards)} {ONE_CARD}" if may_be_a_count else f"{label}: {spell(cards)}"


def draw_text(position: Position) -> str:
    """A position as on screen, with the exposed cards lowest. It reads back as a board.

    >>> print(draw_text(Position.from_ranks([[9, 5], [], [1], [], [], [], []], 13, [10, 4])))
     1   2   3   4   5   6   7
     9   .   A   .   .   .   .
     5   .   .   .   .   .   .
    Foundation: K
    Stock: T 4
    """
    lines = [draw_places(position.game.layout, _faces(position))]
    for line in [*_waste_lines(position), *starmap(_spell_pile, other_piles(position).items())]:
        lines.append(paragraph(line, hanging=line.index(":") + 2))
    return "\n".join(lines)


def solver_text(position: Position) -> str:
    """A position as black-hole-solver reads it: the other piles, then a line for each column."""
    lines = list(starmap(_spell_pile, other_piles(position, "Talon").items()))
    lines += _waste_lines(position, "Foundations")
    layout, places = position.game.layout, list(map(" ".join, _faces(position)))
    if layout.overlaps:
        lines += [" ".join(places[slot] or "." for slot in row) for row in slot_rows(layout)]
        return "\n".join(lines)
    # It needs a blank line for an empty column, and reads no further than the last. Editors drop
    # blank lines, so they are listed too.
    empty = " ".join(str(number) for number, cards in enumerate(places, start=1) if not cards)
    return "\n".join([*lines, *places, *([f"Empty columns: {empty}"] if empty else [])])


@cache
def slot_rows(layout: Layout) -> tuple[dict[int, float], ...]:
    """Slots from the most buried row to the exposed one, with how far across each lies."""
    across: dict[int, float] = {}
    rows: list[dict[int, float]] = []
    while len(across) < layout.places:
        row, free = {}, 0.0
        for slot, above in enumerate(layout.covered_by):
            if slot not in across and all(each in across for each in above):
                row[slot] = max(free, sum(across[each] for each in above) / (len(above) or 1))
                free = row[slot] + 1
        across |= row
        rows.insert(0, row)
    return tuple(rows)


class Arrangement(NamedTuple):
    """Where each card of each place lies, in a box from the origin. A card is 1 wide."""

    spots: list[list[Spot]]  # Their layers count from 0, and all differ.
    card_height: float
    width: float
    height: float


def arrangement(layout: Layout) -> Arrangement:
    """As the designer drew it; or else slots row by row, and columns side by side."""
    wide, tall = layout.card_size or (1, _CARD_HEIGHT)
    piles = [[spot] for spot in layout.spots]
    if layout.overlaps and not piles:
        rows = enumerate(slot_rows(layout))
        spots = {n: Spot(_APART * x, 0.5 * tall * y, y) for y, row in rows for n, x in row.items()}
        piles = [[spots[slot]] for slot in range(layout.places)]
    across = ceil(layout.places / ceil(layout.places / _MOST_ACROSS))
    for place, size in enumerate(() if piles else layout.sizes):
        top = place // across * (tall + _FANNED * max(layout.sizes))
        piles.append([Spot(_APART * (place % across), top + _FANNED * n, n) for n in range(size)])

    def reach(spot: Spot, along: float, other: float) -> float:
        return (along * abs(cos(radians(spot.angle))) + other * abs(sin(radians(spot.angle)))) / 2

    every = sorted((spot for pile in piles for spot in pile), key=lambda spot: spot.layer)
    xs = [spot.x + side * reach(spot, wide, tall) for spot in every for side in (-1, 1)]
    ys = [spot.y + side * reach(spot, tall, wide) for spot in every for side in (-1, 1)]
    left, top = min(xs), min(ys)
    moved = [
        [Spot((s.x - left) / wide, (s.y - top) / wide, every.index(s), s.angle) for s in pile]
        for pile in piles
    ]
    return Arrangement(moved, tall / wide, (max(xs) - left) / wide, (max(ys) - top) / wide)


def draw_as_it_lies(layout: Layout, names: list[str]) -> str:
    """A word for each slot, about where its card's centre is."""
    laid, lines = arrangement(layout), dict[int, str]()
    step = min(2 * (max(map(len, names)) + 1), (SCREEN_WIDTH - 10) / laid.width)
    for slot, (spot,) in sorted(enumerate(laid.spots), key=lambda each: each[1][0].x):
        row = round(spot.y / laid.card_height * min(3, 40 * laid.card_height / laid.height))
        before = f"{lines[row]} " if row in lines else ""
        lines[row] = before.ljust(round(step * (spot.x - 0.5))) + names[slot]
    return "\n".join(lines.get(row, "") for row in range(min(lines), max(lines) + 1))


def draw_places(layout: Layout, places: list[list[str]]) -> str:
    """A tableau, given the text of each card. One too wide for the screen has a line a place."""
    if layout.overlaps:
        widest = max(2, *(len("".join(cards)) for cards in places))
        steps = (6 if layout.face_down else 4, widest + 1)
        ways = [_slot_lines(layout, places, step) for step in steps]
        ways.append([line.partition("   # ")[0].rstrip() for line in ways[-1]])
    else:
        ways = [_column_lines(layout, places)]
    name = layout.noun.title()
    listed = [f"{name} {n}: {' '.join(cards) or '.'}" for n, cards in enumerate(places, start=1)]
    return "\n".join(next((way for way in ways if max(map(len, way)) <= SCREEN_WIDTH), listed))


def _column_lines(layout: Layout, places: list[list[str]]) -> list[str]:
    rows = [range(1, layout.places + 1), *zip_longest(*places, fillvalue=".")]
    if layout.face_down:
        return [" ".join(f"{cell:>2}".center(4) for cell in row).rstrip() for row in rows]
    return ["  ".join(f"{cell:>2}" for cell in row) for row in rows]


def _slot_lines(layout: Layout, places: list[list[str]], step: int) -> list[str]:
    lines = []
    for row in slot_rows(layout):
        line = ""
        for slot, across in row.items():
            face = f"{''.join(places[slot]) or '.':>2}".center(step - 2)
            line = line.ljust(int(step * across)) + face
        lines.append(line)
    width = max(map(len, lines))
    rows = zip(lines, slot_rows(layout), strict=True)
    return [f"{line:{width}}   # {_slot_numbers(list(row))}" for line, row in rows]


def _slot_numbers(slots: list[int]) -> str:
    if len(slots) == 1:
        return f"slot {slots[0] + 1}"
    if slots[-1] - slots[0] == len(slots) - 1:
        return f"slots {slots[0] + 1}-{slots[-1] + 1}"
    return "slots " + " ".join(str(slot + 1) for slot in slots)
