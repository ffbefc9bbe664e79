"""The deals that a study is asked about: a count of them, or a list of their numbers."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from golfsim.deals.block import Block
from golfsim.deals.choice import parse_deals
from golfsim.deals.deal_list import chosen_deck
from golfsim.deals.decks import Deck
from golfsim.errors import InputError, Notify, warn
from golfsim.execution.pool import Pool
from golfsim.experiments.settings import RUN_KEYS, checked
from golfsim.files import PathName
from golfsim.game.definitions import GameSpec
from golfsim.machine import available_memory
from golfsim.text import Count

Deals: TypeAlias = Count | Iterable[int] | None
Answer = TypeVar("Answer")

MAX_LISTED = 1_000_000


@dataclass(frozen=True)
class Selection:
    """Consecutive places in a deck. Scattered deals are first gathered into a deck of their own."""

    deck: Deck
    places: range
    source: Deck  # The deck that the user named.

    def __len__(self) -> int:
        return len(self.places)

    def numbers(self) -> NDArray[np.int64]:
        """The numbers by which the user knows these deals."""
        return self.deck.numbers(self.places.start, len(self))

    def block(self) -> Block:
        return self.deck.block(self.places.start, len(self))

    def first(self, count: int) -> Self:
        return replace(self, places=self.places[:count])

    def batches(self, size: int) -> Iterator[tuple[slice, Self]]:
        """These deals a few at a time, each batch with its rows in a table of them all."""
        for first in range(0, len(self), size):
            rows = slice(first, min(first + size, len(self)))
            yield rows, replace(self, places=self.places[rows])

    def studied(
        self, study: Callable[[Self], Answer], size: int, workers: Count | None, memory: int
    ) -> Generator[tuple[int, Answer], None, None]:
        """Study batches on threads. Yields, in order, the deals done so far and each answer.

        There are no more threads than can each have `memory` bytes.
        """

        def task(batch: tuple[slice, Self]) -> tuple[int, Answer]:
            return batch[0].stop, study(batch[1])

        batches = self.batches(size)
        with Pool(checked({"workers": workers}, RUN_KEYS).get("workers"), memory) as pool:
            while some := list(islice(batches, 4 * pool.count)):
                yield from pool.map(task, some)

    def check_memory(self, bytes_a_deal: int, remedy: str) -> None:
        """Refuse a table that would take over half of the free memory: using it takes more."""
        needed, free = len(self) * bytes_a_deal, available_memory()
        if needed > free // 2:
            raise InputError(
                f"{len(self):,} deals may take {needed / 1e9:,.1f} GB, which is over half of the "
                f"{free / 1e9:,.1f} GB of memory that is free. {remedy}"
            )


def select_deals(
    deals: Deals,
    start: Count | None,
    seed: int | None,
    deck: str | None,
    deals_file: PathName | None,
    game: GameSpec,
    *,
    default: int,
    notify: Notify = warn,
) -> Selection:
    """`deals` from `start`, as `run` takes them, or else the deals with those numbers.

    With no `deals` it takes `default` of them, or the rest of a file.
    """
    numbers = deals if isinstance(deals, Iterable) and not isinstance(deals, str) else None
    count = deals if numbers is None else None
    given = checked(
        {"deals": count, "start": start, "seed": seed, "deals_file": deals_file}, RUN_KEYS
    )
    source = chosen_deck(deck, given.get("seed"), given.get("deals_file"), notify, game)
    if numbers is not None:
        if start is not None:
            raise InputError("A list of deal numbers needs no start. Give one or the other.")
        return _numbered(source, numbers)
    first = given.get("start", 1)
    size = given.get("deals", max(source.last_deal - first + 1, 1) if source.listed else default)
    source.check_range(first, size)
    return Selection(source, range(first, first + size), source)


def _numbered(source: Deck, numbers: Iterable[int]) -> Selection:
    if isinstance(numbers, range) and numbers.step == 1 and not source.own_numbers:
        [places] = parse_deals(numbers)
        source.check_range(places.start, places.stop - places.start)
        return Selection(source, places, source)
    listed = list(islice(numbers, MAX_LISTED + 1))
    if len(listed) > MAX_LISTED:
        raise InputError(f"A list has at most {MAX_LISTED:,} deals. Give a count and a start.")
    gathered = source.only(listed)
    return Selection(gathered, range(1, gathered.last_deal + 1), source)
