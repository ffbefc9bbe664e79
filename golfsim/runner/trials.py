"""Several players on the same deals, counted so that any can be paired with the first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from golfsim.common.statistics.intervals import (
    Estimate,
    mean_interval,
    paired_difference,
    rate_interval,
)
from golfsim.common.threads import Pool
from golfsim.game.deals.decks import Deck
from golfsim.game.rules import Variant
from golfsim.players.player import Player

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


def trial(
    pool: Pool, deck: Deck, variant: Variant, players: Sequence[Player], deals: range
) -> list[Joint]:
    """Play some players on a range of deals. Counts are whole, so none depends on the workers."""
    engines, side = [player.engine(variant) for player in players], variant.game.most_strokes + 1
    counts = np.zeros((len(players), side * side), np.int64)
    for first in deals[::_BLOCK_DEALS]:
        block = deck.block(first, min(_BLOCK_DEALS, deals.stop - first))
        games = [pool.submit(engine.play, block) for engine in engines]
        played = [each.result().strokes for each in games]
        rows = played[0].astype(np.intp) * side
        counts += [np.bincount(rows + each, minlength=side * side) for each in played]
    return [Joint(each.reshape(side, side)) for each in counts]
