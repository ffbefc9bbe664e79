"""Slots given by where they lie, as a level's designer has them, and where any layout's lie."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from math import cos, isfinite, radians, sin
from typing import Any

from golfsim.common.errors import InputError, located, quoted, unknown_name
from golfsim.game.layout import Layout, Spot
from golfsim.game.spelling import named_card

SLOT_KEYS = ("x", "y", "layer", "angle", "card", "face_up")
NOT_MODELLED = "golfsim models no bombs, locks, boosters or rigged draws, and ignores no key."
_FARTHEST = 1e9
_TOUCHING = 1e-9  # Of a card's size. Turning a card by a right angle leaves a rounding error.


def unknown_key(key: str, known: Iterable[str]) -> InputError:
    return InputError(f"{unknown_name('key', key, known)} {NOT_MODELLED}")


def checked_slots(slots: Sequence[Any]) -> list[dict[str, Any]]:
    """The tables of a file's `slots`, with their keys in standard form."""
    tables = []
    for number, slot in enumerate(slots, start=1):
        with located(f"Slot {number}"):
            if not isinstance(slot, Mapping):
                raise InputError(f"Write it like {{ x = 0, y = 0, layer = 0 }}, not {slot!r}.")
            table = {str(key).lower().replace("-", "_"): value for key, value in slot.items()}
            for key, value in table.items():
                _check_value(key, value)
        tables.append(table)
    return tables


def _check_value(key: str, value: Any) -> None:
    if key not in SLOT_KEYS:
        raise unknown_key(key, SLOT_KEYS)
    if key == "card":
        named_card(value)
    elif key == "face_up":
        if not isinstance(value, bool):
            raise InputError(f"face_up must be true or false, not {quoted(value)}.")
    elif not _is_number(value):
        raise InputError(f"{key} must be a number, not {quoted(value)}.")


def _is_number(value: Any) -> bool:
    is_real = isinstance(value, int | float) and not isinstance(value, bool)
    return is_real and abs(value) <= _FARTHEST and isfinite(value)


def placed_layout(slots: Sequence[Mapping[str, Any]], card_size: Any) -> Layout:
    """A card lies on another if its layer is higher and they share some area."""
    if not isinstance(card_size, list | tuple) or not (
        len(card_size) == 2 and all(_is_number(side) and side > 0 for side in card_size)
    ):
        raise InputError("Give the cards' width and height too, as in card_size = [100, 150].")
    for number, slot in enumerate(slots, start=1):
        if not {"x", "y"} <= slot.keys():
            raise InputError(f"Slot {number} needs both x and y, the place of its card's centre.")
    loose = Layout.columns(len(slots), 1)
    spots = [Spot(**{key: slot[key] for key in Spot._fields if key in slot}) for slot in slots]
    above: list[list[int]] = [[] for _ in spots]
    for pair in combinations(range(len(spots)), 2):
        lower, upper = sorted(pair, key=lambda slot: spots[slot].layer)
        if _share_area(spots[lower], spots[upper], *card_size):
            if spots[lower].layer == spots[upper].layer:
                raise InputError(
                    f"Slots {lower + 1} and {upper + 1} overlap, and both are in layer "
                    f"{spots[lower].layer}. Give the upper card a higher layer, or move it."
                )
            above[lower].append(upper)
    covers = tuple(tuple(sorted(each)) for each in above)
    return Layout(loose.sizes, covers, spots=tuple(spots), card_size=tuple(card_size))


def _share_area(one: Spot, other: Spot, width: float, height: float) -> bool:
    """Two rectangles do, unless their shadows on one of their sides' directions are apart."""
    for direction in (spot.angle + turn for spot in (one, other) for turn in (0, 90)):
        along, turns = radians(direction), (radians(s.angle - direction) for s in (one, other))
        apart = abs((one.x - other.x) * cos(along) + (one.y - other.y) * sin(along))
        reach = sum(width * abs(cos(turn)) + height * abs(sin(turn)) for turn in turns) / 2
        if apart >= reach - _TOUCHING * (width + height):
            return False
    return True
