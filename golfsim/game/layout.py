"""The shape of a tableau: where its cards lie, and what covers what."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import accumulate, combinations
from math import cos, radians, sin
from typing import NamedTuple, Self

from golfsim.common.errors import InputError

MAX_PLACES = 60
MAX_COLUMN_HEIGHT = 13
_TOUCHING = 1e-9  # Of a card's size. Turning a card by a right angle leaves a rounding error.


class Spot(NamedTuple):
    """Where a card's centre lies, with `y` downward, and how many degrees it turns clockwise."""

    x: float
    y: float
    layer: float = 0
    angle: float = 0


@dataclass(frozen=True)
class Layout:
    """Places, numbered from 0. Either all are columns, or all are slots of one card that overlap.

    A place's last card can be played once every place that it is `covered_by` is empty. With
    `face_down`, a card is hidden for as long as any other lies on it, unless its slot is `face_up`.
    """

    sizes: tuple[int, ...]  # The cards dealt to each place.
    covered_by: tuple[tuple[int, ...], ...]
    face_down: bool = False
    face_up: tuple[int, ...] = ()
    # How a designer drew the slots, if one did. It makes no difference to play.
    spots: tuple[Spot, ...] = field(default=(), compare=False)
    card_size: tuple[float, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        _check_places(self.places)
        if not 1 <= min(self.sizes) <= max(self.sizes) <= MAX_COLUMN_HEIGHT:
            raise InputError(
                f"A column holds from 1 to {MAX_COLUMN_HEIGHT} cards. Change its height."
            )
        if len(self.covered_by) != self.places or (self.overlaps and max(self.sizes) > 1):
            raise InputError("Give either columns, or slots of one card and what covers each.")
        for place, above in enumerate(self.covered_by):
            if strays := [each + 1 for each in above if not 0 <= each < self.places]:
                raise InputError(
                    f"Slot {place + 1} is covered by slot {strays[0]}, and the slots run from 1 "
                    f"to {self.places}. Correct that number."
                )
        try:
            TopologicalSorter(dict(enumerate(self.covered_by))).prepare()
        except CycleError as error:
            ring = [str(place + 1) for place in error.args[1]]
            raise InputError(
                f"Slot {ring[0]} covers itself ({' covers '.join(ring)}), so it could never be "
                "played. Take one of those out."
            ) from None

    @classmethod
    def columns(cls, count: int, height: int) -> Self:
        _check_places(count)
        return cls((height,) * count, ((),) * count)

    @classmethod
    def peaks(cls, count: int, height: int) -> Self:
        """Triangles side by side, each sharing a corner of its base with the next."""
        base = count * (height - 1) + 1
        if count < 1 or height < 2 or count * height * (height - 1) // 2 + base > MAX_PLACES:
            raise InputError(
                f"Give at least 1 peak, a height of at least 2, and at most {MAX_PLACES} cards "
                "in all."
            )
        covered: list[tuple[int, ...]] = []
        for row in range(1, height):
            for index in range(count * row):
                # Above the base, each earlier peak is one card wider in the next row.
                left = len(covered) + count * row + index // row * (row < height - 1)
                covered.append((left, left + 1))
        return cls((1,) * (len(covered) + base), (*covered, *[()] * base))

    @classmethod
    def placed(cls, spots: Sequence[Spot], card_size: Sequence[float]) -> Self:
        """A card lies on another if its layer is higher and they share some area."""
        _check_places(len(spots))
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
        return cls((1,) * len(spots), covers, spots=tuple(spots), card_size=tuple(card_size))

    @property
    def places(self) -> int:
        return len(self.sizes)

    @cached_property
    def cards(self) -> int:
        return sum(self.sizes)

    @cached_property
    def overlaps(self) -> bool:
        """Whether the places are slots."""
        return any(self.covered_by)

    @property
    def noun(self) -> str:
        """What people call a place."""
        return "slot" if self.overlaps or self.spots else "column"

    def hides(self, place: int) -> bool:
        """Whether a place's covered cards lie face down."""
        return self.face_down and place not in self.face_up

    @cached_property
    def starts(self) -> tuple[int, ...]:
        """Where each place's cards start in a deal, buried card first."""
        return tuple(accumulate(self.sizes[:-1], initial=0))

    @cached_property
    def covers(self) -> tuple[tuple[int, ...], ...]:
        """The places that each lies directly on."""
        places = range(self.places)
        return tuple(tuple(p for p in places if upper in self.covered_by[p]) for upper in places)

    @cached_property
    def exposed_first(self) -> tuple[int, ...]:
        """The places, each after all that cover it."""
        return tuple(TopologicalSorter(dict(enumerate(self.covered_by))).static_order())

    @cached_property
    def beneath(self) -> tuple[frozenset[int], ...]:
        """The other places that each covers, directly or not."""
        below: list[set[int]] = [set() for _ in self.sizes]
        for place in reversed(self.exposed_first):
            for above in self.covered_by[place]:
                below[above] |= {place, *below[place]}
        return tuple(map(frozenset, below))


def _check_places(count: int) -> None:
    if not 1 <= count <= MAX_PLACES:
        raise InputError(f"A layout has from 1 to {MAX_PLACES} columns or slots, not {count:,}.")


class Tableau(NamedTuple):
    """For each card: its place, the cards directly on it, its depth, and all that are over it."""

    places: tuple[int, ...]
    covers: tuple[tuple[int, ...], ...]
    depths: tuple[int, ...]  # The layers of cards over it as dealt: 0 if it is exposed.
    over: tuple[frozenset[int], ...]  # Directly or not.


@cache
def tableau_of(layout: Layout) -> Tableau:
    """A layout card by card. Cards are numbered by where they come in a deal.

    >>> tableau_of(Layout.columns(2, 3)).depths
    (2, 1, 0, 2, 1, 0)
    """
    places = tuple(place for place, size in enumerate(layout.sizes) for _ in range(size))
    covers: list[tuple[int, ...]] = []
    for start, size, covering in zip(layout.starts, layout.sizes, layout.covered_by, strict=True):
        covers += [(card,) for card in range(start + 1, start + size)]
        covers.append(tuple(layout.starts[above] for above in covering))
    depths, over = [0] * layout.cards, [frozenset[int]()] * layout.cards
    for card in TopologicalSorter(dict(enumerate(covers))).static_order():
        depths[card] = max((depths[above] + 1 for above in covers[card]), default=0)
        over[card] = frozenset(covers[card]).union(*(over[above] for above in covers[card]))
    return Tableau(places, tuple(covers), tuple(depths), tuple(over))


def _share_area(one: Spot, other: Spot, width: float, height: float) -> bool:
    """Two rectangles do, unless their shadows on one of their sides' directions are apart."""
    for direction in (spot.angle + turn for spot in (one, other) for turn in (0, 90)):
        along, turns = radians(direction), (radians(s.angle - direction) for s in (one, other))
        apart = abs((one.x - other.x) * cos(along) + (one.y - other.y) * sin(along))
        reach = sum(width * abs(cos(turn)) + height * abs(sin(turn)) for turn in turns) / 2
        if apart >= reach - _TOUCHING * (width + height):
            return False
    return True
