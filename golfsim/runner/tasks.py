"""Cutting the deals that a store lacks into tasks, each dealt once for all its series."""

import heapq
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from golfsim.game.deals.choice import MICROSOFT_DECK
from golfsim.game.deals.decks import Deck
from golfsim.players.player import Player
from golfsim.results.store.chunks import power_of_two
from golfsim.results.store.series import Series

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


@dataclass(frozen=True)
class Task:
    """A range of deals to play. It yields one chunk for each job."""

    deck: Deck
    deals: range
    jobs: tuple[Job, ...]
    deck_identity: str


Needs = dict[Job, list[range]]
"""The deals that each job must play, as sorted ranges. No chunk spans two of them."""


def chunk_size(job: Job, deck: Deck) -> int:
    """Chunks start after multiples of this, so that every folder cuts a player's deals alike."""
    speed = min(job.speed, _PLAIN_SHUFFLES) if deck.name == MICROSOFT_DECK else job.speed
    return min(power_of_two(speed * _CHUNK_SECONDS), LARGEST_CHUNK)


def plan(deck: Deck, needs: Needs) -> Iterator[Task]:
    """Tasks in deal order, made as they are wanted."""
    by_size: dict[int, Needs] = defaultdict(dict)
    for job, ranges in needs.items():
        by_size[chunk_size(job, deck)][job] = ranges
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
