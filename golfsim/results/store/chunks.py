"""A chunk: the results of one series on one range of deals. The counts of chunks add up."""

import zlib
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

from golfsim.game.deals.numbers import union


class Checksum(NamedTuple):
    """What a file of rows must match. While its time is the same, it need not be read."""

    size: int
    crc32: int
    modified_ns: int = 0

    @classmethod
    def of(cls, data: bytes) -> Self:
        return cls(len(data), zlib.crc32(data))

    def matches(self, data: bytes) -> bool:
        return (self.size, self.crc32) == (len(data), zlib.crc32(data))


@dataclass(frozen=True)
class Chunk:
    """`counts` is as `Store.tally` gives them, or empty for odds."""

    deals: range
    counts: tuple[int, ...]
    rows: Checksum | None = None


def covered(chunks: Iterable[Chunk]) -> list[range]:
    return union(chunk.deals for chunk in chunks)


def best_cover(chunks: Iterable[Chunk]) -> list[Chunk]:
    """The chunks, in deal order, that cover the most deals with no deal twice.

    Ties go to those with rows, then to the fewest. This is weighted interval scheduling.
    """
    ordered = sorted(chunks, key=lambda chunk: chunk.deals.stop)
    stops = [chunk.deals.stop for chunk in ordered]
    earlier = [bisect_right(stops, chunk.deals.start) for chunk in ordered]
    best = [(0, 0, 0)]  # For each prefix of `ordered`: deals, deals with rows, minus chunks.
    for chunk, before in zip(ordered, earlier, strict=True):
        deals, with_rows, fewness = best[before]
        size = len(chunk.deals)
        best.append(max(best[-1], (deals + size, with_rows + size * bool(chunk.rows), fewness - 1)))
    chosen, index = [], len(ordered)
    while index:
        if best[index] == best[index - 1]:
            index -= 1
        else:
            chosen.append(ordered[index - 1])
            index = earlier[index - 1]
    return chosen[::-1]


def joined(chunks: list[Chunk]) -> list[Chunk]:
    """Disjoint chunks in deal order, with neighbours added together and rows left out."""
    spans: list[Chunk] = []
    for chunk in chunks:
        deals, counts = chunk.deals, chunk.counts
        if spans and spans[-1].deals.stop == deals.start:
            last = spans.pop()
            deals = range(last.deals.start, deals.stop)
            counts = tuple(a + b for a, b in zip(last.counts, counts, strict=True))
        spans.append(Chunk(deals, counts))
    return spans


def span_text(deals: range) -> str:
    return f"deals {deals.start:,} to {deals.stop - 1:,}"
