"""Several players on the same deals, counted so that any can be paired with the first."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from golfsim.deals.block import Block
from golfsim.deals.decks import Deck
from golfsim.game.rules import Variant
from golfsim.kernels.interrupt import interruptible
from golfsim.players.player import Engine, Player
from golfsim.statistics.intervals import Estimate, mean_interval, paired_difference, rate_interval

_BLOCK_DEALS = 2**14


@dataclass(frozen=True)
class Joint:
    """`counts[i, j]` deals on which the first player took i strokes, and this one j."""

    counts: NDArray[np.int64]

    @property
    def own(self) -> NDArray[np.int64]:
        """This player's games at each number of strokes."""
        return self.counts.sum(axis=0)

    def win_rate(self) -> Estimate:
        return rate_interval(int(self.own[0]), int(self.own.sum()))

    def mean_strokes(self) -> Estimate:
        return mean_interval(np.arange(len(self.own)), self.own)

    def wins_lost(self) -> Estimate:
        """The first player's win rate minus this one's."""
        only_first, only_this = self.counts[0, 1:].sum(), self.counts[1:, 0].sum()
        return paired_difference(int(only_first), int(only_this), int(self.counts.sum()))

    def strokes_added(self) -> Estimate:
        """This player's mean strokes minus the first one's."""
        added = range(1 - len(self.counts), len(self.counts))
        return mean_interval(added, [self.counts.trace(offset) for offset in added])


Trial = Callable[[Sequence[Player], range], list[Joint]]


@contextmanager
def trials(deck: Deck, variant: Variant, workers: int) -> Iterator[Trial]:
    """Gives a function that plays some players on a range of deals. Counts are whole numbers, so
    no result depends on the workers.
    """
    side, stop = variant.game.layout.cards + 1, threading.Event()

    def strokes(block: Block, engine: Engine) -> NDArray[np.int8]:
        with interruptible(stop):
            return engine.play(block).strokes

    def play(players: Sequence[Player], deals: range) -> list[Joint]:
        engines = [player.engine(variant) for player in players]
        counts = np.zeros((len(players), side * side), np.int64)
        for first in deals[::_BLOCK_DEALS]:
            block = deck.block(first, min(_BLOCK_DEALS, deals.stop - first))
            played = list(pool.map(partial(strokes, block), engines))
            rows = played[0].astype(np.intp) * side
            counts += [np.bincount(rows + each, minlength=side * side) for each in played]
        return [Joint(each.reshape(side, side)) for each in counts]

    pool = ThreadPoolExecutor(workers, "golfsim")
    try:
        yield play
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
