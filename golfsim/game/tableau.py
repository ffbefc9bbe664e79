"""A layout card by card. Cards are numbered by where they come in a deal."""

from functools import cache
from graphlib import TopologicalSorter
from typing import NamedTuple

from golfsim.game.layout import Layout


class Tableau(NamedTuple):
    """For each card: its place, the cards directly on it, its depth and its height."""

    places: tuple[int, ...]
    covers: tuple[tuple[int, ...], ...]
    depths: tuple[int, ...]  # The layers of cards over it as dealt: 0 if it is exposed.
    heights: tuple[int, ...]  # 1, plus the cards beneath it, directly or not.


@cache
def tableau_of(layout: Layout) -> Tableau:
    """
    >>> tableau_of(Layout.columns(2, 3)).depths
    (2, 1, 0, 2, 1, 0)
    """
    places, heights = [], []
    covers: list[tuple[int, ...]] = []
    for place, (start, size) in enumerate(zip(layout.starts, layout.sizes, strict=True)):
        places += [place] * size
        heights += [level + 1 + len(layout.beneath[place]) for level in range(size)]
        covers += [(card,) for card in range(start + 1, start + size)]
        covers.append(tuple(layout.starts[above] for above in layout.covered_by[place]))
    depths = [0] * layout.cards
    for card in TopologicalSorter(dict(enumerate(covers))).static_order():
        depths[card] = max((depths[above] + 1 for above in covers[card]), default=0)
    return Tableau(tuple(places), tuple(covers), tuple(depths), tuple(heights))
