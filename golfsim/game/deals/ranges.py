"""Sets of deal numbers, as sorted lists of disjoint ranges."""

from collections.abc import Iterable


def union(ranges: Iterable[range]) -> list[range]:
    """The same deals, in as few ranges as will hold them."""
    merged: list[range] = []
    for deals in sorted(filter(None, ranges), key=lambda deals: deals.start):
        if merged and deals.start <= merged[-1].stop:
            merged[-1] = range(merged[-1].start, max(merged[-1].stop, deals.stop))
        else:
            merged.append(deals)
    return merged


def difference(ranges: Iterable[range], removed: Iterable[range]) -> list[range]:
    """The deals of `ranges` that are not in `removed`."""
    holes, kept = union(removed), []
    for deals in union(ranges):
        start = deals.start
        for hole in holes:
            if hole.start < deals.stop and hole.stop > start:
                kept.append(range(start, hole.start))
                start = hole.stop
        kept.append(range(start, deals.stop))
    return union(kept)


def intersection(first: Iterable[range], second: Iterable[range]) -> list[range]:
    """The deals in both."""
    whole = union(first)
    return difference(whole, difference(whole, second))


def total(ranges: Iterable[range]) -> int:
    """How many deals there are."""
    return sum(map(len, ranges))
