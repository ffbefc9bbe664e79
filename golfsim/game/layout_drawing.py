"""Where a layout's places go in a picture, as text and as HTML."""

from functools import cache
from html import escape
from itertools import zip_longest

from golfsim.game.layout import Layout

SCREEN_WIDTH = 79

# Some notebook viewers drop style sheets, so every style is inline.
_CARD = (
    "display:inline-block;box-sizing:border-box;width:2.7em;margin:1px;padding:0.15em 0;"
    "border:1px solid #888;border-radius:4px;text-align:center;"
)
_BACK = "color:#fff;background:#46689b"
_PLACE_EMS = 3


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


def widest_row(layout: Layout) -> int:
    """The most cards that a line of the tableau holds, whether it is a row or a column."""
    return max(*map(len, slot_rows(layout)), *layout.sizes)


def draw_places(layout: Layout, places: list[list[str]]) -> str:
    """A tableau, given the text of each card. One too wide for the screen has a line a place."""
    lines = _slot_lines(layout, places) if layout.overlaps else _column_lines(layout, places)
    if max(map(len, lines)) > SCREEN_WIDTH:
        name = "Slot" if layout.overlaps else "Column"
        lines = [f"{name} {n}: {' '.join(cards) or '.'}" for n, cards in enumerate(places, start=1)]
    return "\n".join(lines)


def _column_lines(layout: Layout, places: list[list[str]]) -> list[str]:
    rows = [range(1, layout.places + 1), *zip_longest(*places, fillvalue=".")]
    if layout.face_down:
        return [" ".join(f"{cell:>2}".center(4) for cell in row).rstrip() for row in rows]
    return ["  ".join(f"{cell:>2}" for cell in row) for row in rows]


def _slot_lines(layout: Layout, places: list[list[str]]) -> list[str]:
    step, lines = 6 if layout.face_down else 4, []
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


def face_html(text: str, faded: bool, face_down: bool, is_red: bool = False) -> str:
    look = f"color:{'#c00' if is_red else '#111'};background:{'#e4e4e4' if faded else '#fff'}"
    return f'<span style="{_CARD}{_BACK if face_down else look}">{escape(text)}</span>'


def places_html(layout: Layout, places: list[list[str]]) -> str:
    """A tableau, given the HTML of each card, with the number of each place."""
    box = f"display:flex;flex-direction:column;align-items:center;flex:none;width:{_PLACE_EMS}em"
    rows = []
    for row in slot_rows(layout):
        cells, free = [], 0.0
        for place, across in row.items():
            shown = places[place] or not layout.overlaps
            cells.append(
                f'<div style="{box};margin-left:{(across - free) * _PLACE_EMS:g}em">'
                f'<small style="opacity:0.6">{place + 1 if shown else ""}</small>'
                f"{''.join(places[place])}</div>"
            )
            free = across + 1
        rows.append(f'<div style="display:flex">{"".join(cells)}</div>')
    return f'<div style="margin-bottom:0.5em;overflow-x:auto">{"".join(rows)}</div>'
