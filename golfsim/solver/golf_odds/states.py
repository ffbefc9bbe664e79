"""Numbers for the states of a game, and the order in which a sweep takes them.

A state is a row, for the columns' heights, and a multiset, for the unseen cards. Both are
mixed-radix numbers, so a move subtracts a fixed stride, and the position being solved has the last
of each. Full columns have strides 1, 6, 36, ..., so heights 2 0 1 0 0 0 0 are row 38, and a play
from the third leads to row 2. A stock of 3 5 5 8 J, if a column's card could go on each, has:

    kind     3  8  J  5      So the whole stock is multiset 23, and after a 5 is drawn, 15.
    count    1  1  1  2
    stride   1  2  4  8

The first three kinds are always single cards. Eight multisets that differ only in those are an
octet, and are worked on together, as the bits of a byte or the lanes of a vector.
"""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from math import factorial, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.common.threads import check_interrupt
from golfsim.compiler.jit import inlined
from golfsim.compiler.vector import aligned_array
from golfsim.game.cards import NO_CARD, RANKS
from golfsim.game.position import Position
from golfsim.game.rules import Variant

COLUMNS, COLUMN_HEIGHT, STOCK_SIZE = 7, 5, 16
SINGLES = 3
OCTET = 2**SINGLES
MOST_LATER_KINDS = RANKS - SINGLES
CHUNK = 64
"""Octets whose bytes are read at once. Sets of multisets are padded to a multiple of it."""

START = COLUMNS
"""The foundation card counts as played from an extra column, just before the last row."""

_LEAD = 2
"""The spans by which a thread may be ahead of one that it feeds."""
_MOST_THREADS = 36

Step = Callable[[int, range], object]
"""Takes a thread, and sweeps the next few of its rows."""


class Rows(NamedTuple):
    """Every combination of the columns' heights. Row 0 has no cards."""

    strides: NDArray[np.int64]  # [column]
    exposed: NDArray[np.uint8]  # [column, row]: the rank on top, if any.
    played: NDArray[np.uint8]  # [column, row]: the rank that last left the column, if any.
    payoff: NDArray[np.uint8]  # [row]: the worth of ending the game there.
    accepts: NDArray[np.int64]
    must_play: bool


class StockMultisets(NamedTuple):
    """Every part of the stock that may yet be unseen, as a count of each kind of card."""

    ranks: NDArray[np.uint8]  # [kind]. The first `SINGLES` kinds are single cards.
    counts: NDArray[np.int64]  # [kind]
    strides: NDArray[np.int64]  # [kind]
    accepting: NDArray[np.int64]  # [rank]: bit k says that it plays on kind k.
    holds: NDArray[np.uint8]  # [kind, octet]: the multisets that have one of the kind.
    lacks: NDArray[np.uint8]  # [kind, octet]: the multisets from which one has been drawn.
    # An octet's level is how many cards of the later kinds it holds. Values are found by level.
    ordinals: NDArray[np.uint16]  # [octet]: its index in that order.
    level_bounds: NDArray[np.int64]  # [level]: its first ordinal, and the end of the level before.
    after_draw: NDArray[np.uint16]  # [ordinal, later kind]: that of what is left, or `octets`.
    all_ranks: int  # Bit r says that some kind has rank r.
    octets: int
    width: int  # The bytes in a set of multisets.


class State(NamedTuple):
    """Where a position's values are found, and how many orders of the stock they sum."""

    row: int
    ordinal: int
    lane: int
    orders: int


def number_rows(position: Position, variant: Variant, payoffs: NDArray[np.uint8]) -> Rows:
    """`payoffs[n]` is the worth of ending with n cards in the columns."""
    sizes = [len(column) + 1 for column in position.columns]
    strides = [prod(sizes[:column]) for column in range(COLUMNS)]
    exposed, played = np.zeros((2, COLUMNS + 1, prod(sizes)), np.uint8)
    cards_left = np.zeros(prod(sizes), np.uint8)
    for column, cards in enumerate(position.columns):
        ranks = [NO_CARD, *(card.rank for card in cards), NO_CARD]
        for table, by_height in (
            (exposed[column], ranks[:-1]),
            (played[column], ranks[1:]),
            (cards_left, range(sizes[column])),
        ):
            period = np.array(by_height, np.uint8).repeat(strides[column])
            table += np.tile(period, len(table) // len(period))
    played[START, -1] = position.foundation.rank
    accepts = np.array(variant.accepts, np.int64)
    return Rows(
        np.array([*strides, 0]), exposed, played, payoffs[cards_left], accepts, variant.must_play
    )


def _kinds(position: Position, variant: Variant) -> list[tuple[int, int]]:
    """The rank and count of each kind. Cards on which nothing can ever play are left out."""
    in_columns = sum({1 << card.rank for column in position.columns for card in column})
    useful = Counter(c.rank for c in position.stock if variant.accepts[c.rank] & in_columns)
    singles = []
    for _ in range(SINGLES):
        # Telling a card from others of its rank, or adding a useless one, changes no odds.
        rank = min(sorted(useful), key=useful.__getitem__, default=NO_CARD)
        useful -= Counter([rank])
        singles.append((rank, 1))
    return singles + sorted(useful.items(), key=lambda kind: kind[::-1])


def number_multisets(position: Position, variant: Variant) -> StockMultisets:
    ranks, counts = np.array(_kinds(position, variant)).T.copy()
    strides = np.cumprod([1, *(counts[:-1] + 1)])
    octets = int(np.prod(counts + 1)) // OCTET
    width = octets + -octets % CHUNK
    held = np.arange(octets * OCTET) // strides[:, None] % (counts[:, None] + 1)
    holds, lacks = aligned_array(2 * len(ranks) * width, np.uint8).reshape(2, -1, width)
    holds[:, :octets] = np.packbits(held > 0, axis=1, bitorder="little")
    lacks[:, :octets] = np.packbits(held < counts[:, None], axis=1, bitorder="little")
    levels = held[:, ::OCTET].sum(axis=0)
    ordinals = levels.argsort(kind="stable").argsort()
    left = ordinals[np.arange(octets) - strides[SINGLES:, None] // OCTET]
    after_draw = np.full((octets, MOST_LATER_KINDS), octets, np.uint16)
    after_draw[ordinals, : len(left)] = np.where(holds[SINGLES:, :octets], left, octets).T
    fitting = np.array(variant.accepts)[ranks] >> np.arange(RANKS + 1)[:, None] & 1
    return StockMultisets(
        ranks=ranks.astype(np.uint8),
        counts=counts,
        strides=strides,
        accepting=fitting @ (1 << np.arange(len(ranks))),
        holds=holds,
        lacks=lacks,
        ordinals=ordinals.astype(np.uint16),
        level_bounds=np.cumsum([0, *np.bincount(levels)]),
        after_draw=after_draw.ravel(),
        all_ranks=sum({1 << rank for rank in ranks.tolist()}),
        octets=octets,
        width=width,
    )


def number_state(rows: Rows, stocks: StockMultisets, start: Position, position: Position) -> State:
    """The numbers of a position that play has led to from the one that is being solved."""
    drawn = Counter(c.rank for c in start.stock) - Counter(c.rank for c in position.stock)
    held = []
    for rank, count in zip(stocks.ranks.tolist(), stocks.counts.tolist(), strict=True):
        held.append(max(count - drawn[rank], 0))
        drawn[rank] -= count - held[-1]
    row = rows.strides[:COLUMNS] @ [len(column) for column in position.columns]
    orders = factorial(sum(held)) // prod(map(factorial, held))
    octet, lane = divmod(int(stocks.strides @ held), OCTET)
    return State(int(row), int(stocks.ordinals[octet]), lane, orders)


@inlined
def exposed_ranks(rows: Rows, row: int) -> int:
    """Bit r is set if a column shows rank r."""
    ranks = 0
    for column in range(COLUMNS):
        ranks |= 1 << rows.exposed[column, np.uint64(row)]
    return ranks


@inlined
def fits(rows: Rows, rank: int, top: int) -> bool:
    return rows.accepts[np.uint64(top)] >> rank & 1 == 1


@inlined
def may_draw(rows: Rows, exposed: int, top: int) -> bool:
    return not (rows.must_play & (rows.accepts[top] & exposed != 0))


# The order in which rows are swept.


class Threads(NamedTuple):
    """How a sweep is cut up. A step takes one thread through one span of rows, on any worker.

    Rows are dealt out in turn, so a thread is one choice of heights for the first column or two.
    A play from any other column stays within its thread. So each need only trail the threads that
    feed it, and the sweep holds little more than it would with one.
    """

    number: int
    span: int  # A multiple of `number`.
    workers: int = 1

    def waits(self, rows: Rows) -> NDArray[np.int64]:
        """For each column, the most rows that are swept while one of its plays is held."""
        strides = rows.strides[:COLUMNS]
        return np.where(strides < self.number, _LEAD * self.span, strides)


def plan_threads(rows: Rows, workers: int, rows_a_step: int) -> Threads:
    """Enough threads to keep the workers busy, or one if there is too little to share."""
    choices = [int(stride) for stride in rows.strides[:COLUMNS] if stride <= _MOST_THREADS]
    number = next((each for each in choices if each >= workers), choices[-1])
    if number * rows_a_step >= len(rows.payoff):
        number = 1
    return Threads(number, number * rows_a_step, min(workers, number))


def sweep(rows: Rows, threads: Threads, step: Step, report: Callable[[float], object]) -> None:
    """Take every thread through every span, each after those that it reads from."""
    count, number = len(rows.payoff), threads.number
    starts = range(0, count, threads.span)
    links = [
        (thread - int(rows.strides[column]), thread)
        for thread in range(number)
        for column in range(COLUMNS)
        if rows.exposed[column, thread]
    ]
    done = [0] * number

    def next_rows(thread: int) -> range:
        check_interrupt()
        report(sum(done) / (number * len(starts)))
        first = starts[done[thread]]
        return range(first + thread, min(first + threads.span, count), number)

    def ready() -> set[int]:
        starved = {reader for feeder, reader in links if done[reader] == done[feeder]}
        ahead = {feeder for feeder, reader in links if done[feeder] == done[reader] + _LEAD}
        return {each for each in range(number) if done[each] < len(starts)} - starved - ahead

    if number == 1:
        for done[0] in range(len(starts)):
            step(0, next_rows(0))
        return
    running: dict[Future[object], int] = {}
    with ThreadPoolExecutor(threads.workers) as pool:
        while free := ready():
            for thread in free.difference(running.values()):
                running[pool.submit(step, thread, next_rows(thread))] = thread
            for finished in wait(running, return_when=FIRST_COMPLETED).done:
                finished.result()
                done[running.pop(finished)] += 1
