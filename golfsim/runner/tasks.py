"""Tasks: deals cut up and played on workers, each dealt once for all its players.

A task's games become chunks for a store. Those of a `trial` are only paired and counted.
"""

import heapq
import time
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import cycle, pairwise
from operator import call
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from golfsim.common.errors import InputError, PlayerError
from golfsim.common.machine import available_memory
from golfsim.common.notices import log_warning
from golfsim.common.threads import Pool, check_interrupt, drive
from golfsim.compiler.jit import kernel
from golfsim.game.deals.block import Block
from golfsim.game.deals.decks import Deck
from golfsim.game.deals.numbers import MICROSOFT_DECK
from golfsim.game.rules import Variant
from golfsim.players.player import Player
from golfsim.results.analysis.paired import PairedCounts
from golfsim.results.store.chunks import Checksum, Chunk
from golfsim.results.store.rows import RowsWriter
from golfsim.results.store.series import Series, power_of_two
from golfsim.runner.request import Selection

LARGEST_CHUNK = 2**22
_PLAIN_SHUFFLES = 2e4  # A second, for the one deck that is not compiled.
_CHUNK_SECONDS = 2
_TASK_SECONDS = 4
_MOST_FILES_A_TASK = 16


@dataclass(frozen=True)
class Job:
    """A series to play, with or without keeping its rows."""

    series: Series
    player: Player
    speed: float
    keeps_rows: bool

    @property
    def memory(self) -> int:
        return self.player.memory_in(self.series.variant)

    def chunk_size(self, deck: Deck) -> int:
        """Chunks start after multiples of this, so every folder cuts a player's deals alike."""
        speed = min(self.speed, _PLAIN_SHUFFLES) if deck.name == MICROSOFT_DECK else self.speed
        return min(power_of_two(speed * _CHUNK_SECONDS), LARGEST_CHUNK)


@dataclass(frozen=True)
class Task:
    """A range of deals to play. It yields one chunk for each job."""

    deck: Deck
    deals: range
    jobs: tuple[Job, ...]
    deck_identity: str


Needs = dict[Job, list[range]]
"""The deals that each job must play, as sorted ranges. No chunk spans two of them."""


def plan(deck: Deck, needs: Needs) -> Iterator[Task]:
    """Tasks in deal order, made as they are wanted."""
    by_size: dict[int, Needs] = defaultdict(dict)
    for job, ranges in needs.items():
        by_size[job.chunk_size(deck)][job] = ranges
    streams = [_tasks(deck, group, size) for size, group in by_size.items()]
    return heapq.merge(*streams, key=lambda task: task.deals.start)


def _tasks(deck: Deck, needs: Needs, size: int) -> Iterator[Task]:
    spans = [deals for ranges in needs.values() for deals in ranges]
    edges = sorted({edge for deals in spans for edge in (deals.start, deals.stop)})
    for start, stop in pairwise(edges):
        teams = list(_teams((job for job in needs if _has(needs[job], start)), size))
        while teams and start < stop:
            deals = range(start, min(stop, start + size - (start - 1) % size))
            yield from (Task(deck.cut_to(deals), deals, team, deck.identity) for team in teams)
            start = deals.stop


def _has(ranges: list[range], deal: int) -> bool:
    index = bisect_right(ranges, deal, key=lambda deals: deals.start)
    return index > 0 and deal in ranges[index - 1]


def _teams(jobs: Iterable[Job], size: int) -> Iterator[tuple[Job, ...]]:
    """As many jobs together as keep a task short and its results small."""
    team: list[Job] = []
    for job in jobs:
        seconds = sum(size / each.speed for each in (*team, job))
        files = sum(each.keeps_rows for each in (*team, job))
        if team and (seconds > _TASK_SECONDS or files > _MOST_FILES_A_TASK):
            yield tuple(team)
            team = []
        team.append(job)
    if team:
        yield tuple(team)


_WAYS = 4  # Games in a row often end alike, and would wait on each other for one counter.
_LARGEST_BLOCK = 2**14  # Its cards stay in the processor's cache.
_BLOCK_SECONDS = 0.25

Recorded = tuple[Series, Chunk, bytes | None]  # With its file of rows, if it has one.


class PlayerFailed(PlayerError):
    """A player failed in mid-experiment. The arguments are the message and its name."""

    def __str__(self) -> str:
        return str(self.args[0])


class DealRefused(InputError):
    """An engine could not finish a deal, as when a solver reaches its limit of memory."""


@kernel
def _count(
    strokes: NDArray[np.int8], stock_left: NDArray[np.int8], stock: int, counts: NDArray[np.int64]
) -> bool:
    """Add each game to the count of its traditional score, unless any game is impossible."""
    cards, is_wrong = len(counts) - 1 - stock, False
    for game in range(len(strokes)):
        left, undrawn = np.uint8(strokes[game]), np.uint8(stock_left[game])
        is_wrong |= bool((left > np.uint8(cards)) | (undrawn > np.uint8(stock)))
        is_wrong |= bool((left != 0) & (undrawn != 0))
    if is_wrong:
        return False
    for game in range(len(strokes)):
        counts[np.uint8(strokes[game] - stock_left[game] + stock), game & (_WAYS - 1)] += 1
    return True


class Tally:
    """A running count of the results of a series. `Series.count_rows` is the slow twin."""

    def __init__(self, series: Series) -> None:
        self._series = series
        self._counts = np.zeros((series.cell_count, _WAYS), np.int64)

    def add(self, results: Any) -> bool:
        """Count `Outcomes` or `Wins`, whose columns are of one length, unless any is impossible."""
        if self._series.kind.has_scores:
            return _count(
                results.strokes, results.stock_left, self._series.game.stock, self._counts
            )
        won = np.count_nonzero(results.won)
        self._counts[:, 0] += won, len(results.won) - won
        return True

    def counts(self) -> tuple[int, ...]:
        return tuple(self._counts.sum(axis=1).tolist())


class _Recorder:
    """Plays the blocks of one job, and gathers their results into a chunk."""

    def __init__(self, task: Task, job: Job) -> None:
        self._deck, self._deals, self._series = task.deck, task.deals, job.series
        self._play = job.player.engine(job.series.variant).play
        self._tally = Tally(job.series) if job.series.kind.is_played else None
        about = task.deck_identity, task.deck.seed, job.series, task.deals.start
        self._rows = RowsWriter(*about) if job.keeps_rows else None

    def play(self, block: Block) -> None:
        deck, name = self._deck, self._series.player
        try:
            results = self._play(block)
        except PlayerError as error:
            raise PlayerFailed(str(error), name) from error
        except InputError as error:
            raise DealRefused(f"The run stopped at {self._series}. {error}") from None
        broken = f"The engine of the player {name!r} is broken"
        if any(len(column) != block.count for column in results):
            raise PlayerFailed(f"{broken}: it did not give one result for each deal.", name)
        if self._tally and not self._tally.add(results):
            raise PlayerFailed(f"{broken}: a game ended as no game can.", name)
        if self._rows:
            own = {"deal": deck.numbers(block.first, block.count)} if deck.listed else {}
            self._rows.add(own | results._asdict())

    def finish(self) -> Recorded:
        counts = self._tally.counts() if self._tally else ()
        rows = self._rows.finish() if self._rows else None
        return self._series, Chunk(self._deals, counts, Checksum.of(rows) if rows else None), rows


def play_task(task: Task, in_hand: dict[tuple[Series, range], int] | None = None) -> list[Recorded]:
    """`in_hand` is told how far each chunk has got."""
    recorders = [_Recorder(task, job) for job in task.jobs]
    slowest, first = min(job.speed for job in task.jobs), task.deals.start
    most = min(power_of_two(slowest * _BLOCK_SECONDS), _LARGEST_BLOCK)
    size = most if most == _LARGEST_BLOCK else 1  # A plug-in may be far slower than its kind.
    while first < task.deals.stop:
        block = task.deck.block(first, min(size, task.deals.stop - first))
        started = time.monotonic()
        first += block.count
        for job, recorder in zip(task.jobs, recorders, strict=True):
            check_interrupt()
            recorder.play(block)
            if in_hand is not None:
                in_hand[job.series, task.deals] = first - task.deals.start
        if time.monotonic() - started < _BLOCK_SECONDS:
            size = min(8 * size, most)
    return [recorder.finish() for recorder in recorders]


class Workers(Protocol):
    in_hand: dict[tuple[Series, range], int]  # The games played of unfinished chunks.

    def play(self, tasks: Iterator[Task], memory: int) -> Generator[list[Recorded], None, None]:
        """Each task's chunks as it finishes, and none now and then. Each needs `memory` bytes."""


class Threads(Pool):
    def __init__(self, count: int | None) -> None:
        super().__init__(count)
        self.in_hand: dict[tuple[Series, range], int] = {}
        self._available, self._has_warned = available_memory(), False

    def play(self, tasks: Iterator[Task], memory: int) -> Generator[list[Recorded], None, None]:
        fitting = max(self._available // max(memory, 1), 1)
        if fitting < self.count and not self._has_warned:
            self._has_warned = True
            log_warning(
                f"Using {fitting} of {self.count} workers: each may need {memory / 1e9:.1f} GB, "
                f"and {self._available / 1e9:.1f} GB is available."
            )
        window = fitting if fitting < self.count else 2 * self.count
        submit = partial(self.submit, play_task, in_hand=self.in_hand)
        with closing(drive(submit, tasks, lambda: window)) as finished:
            yield from (future.result() if future else [] for future in finished)


def trial(
    pool: Pool, deck: Deck, variant: Variant, players: Sequence[Player], deals: range
) -> list[PairedCounts]:
    """Play some players on a range of deals, and pair each with the first. Nothing is stored."""
    engines = [player.engine(variant) for player in players]
    series = [Series(variant, player.name, identity="") for player in players]
    pairs = [PairedCounts.empty(each, series[0], [deals]) for each in series]
    blocks = (batch.block() for _, batch in Selection(deck, deals).batches(_LARGEST_BLOCK))
    games = (partial(engine.play, block) for block in blocks for engine in engines)
    for pair, played in zip(cycle(pairs), pool.in_order(call, games)):
        own = pair.a.cells_of(played._asdict())
        if pair is pairs[0]:
            first = own
        pair.add(own, first)
    return pairs
