"""Several players on the same deals, counted so that any can be paired with the first."""

from collections.abc import Callable, Sequence

import numpy as np

from golfsim.common.threads import Pool
from golfsim.game.deals.decks import Deck
from golfsim.game.rules import Variant
from golfsim.players.player import Player
from golfsim.results.analysis.paired import PairedCounts, cells_of, count_jointly, table_shape
from golfsim.results.store.series import Series
from golfsim.runner.request import Selection

_BLOCK_DEALS = 2**14


Trial = Callable[[Sequence[Player], range], list[PairedCounts]]


def trial(
    pool: Pool, deck: Deck, variant: Variant, players: Sequence[Player], deals: range
) -> list[PairedCounts]:
    """Play some players on a range of deals, and pair each with the first.

    Counts are whole, so none depends on the workers.
    """
    engines = [player.engine(variant) for player in players]
    series = [Series(variant, player.name, identity="") for player in players]
    pairs = [
        PairedCounts(each, series[0], [deals], np.zeros(table_shape(each, series[0]), np.int64))
        for each in series
    ]
    for _, batch in Selection(deck, deals).batches(_BLOCK_DEALS):
        block = batch.block()
        games = [pool.submit(engine.play, block) for engine in engines]
        played = [cells_of(series[0], each.result()) for each in games]
        for pair, own in zip(pairs, played, strict=True):
            count_jointly(own, played[0], pair.table)
    return pairs
