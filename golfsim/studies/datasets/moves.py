"""Every move of many games, as a table."""

from collections.abc import Iterator
from typing import Unpack

import numpy as np
import pandas as pd

from golfsim.common.text import Count, parse_count
from golfsim.engines.move_facts import FACTS, write_facts
from golfsim.game.rules import Variant
from golfsim.players.loading import ready_player
from golfsim.players.player import Player
from golfsim.runner.forms import Asked, Deals, takes_request
from golfsim.runner.request import Request, Selection

DEFAULT_DEALS, DEFAULT_BATCH = 1000, 100_000
_DEALS_AT_ONCE = 4096
_ROW_BYTES = 8 + 2 * len(FACTS)


@takes_request
def moves(player: str | Player, deals: Deals = None, **asked: Unpack[Asked]) -> pd.DataFrame:
    """A row for each move of the games that `run` plays on the same deals.

    `deals` is a count (1,000 by default) or a list of deal numbers. The columns are `deal`,
    `number` (from 1), `move` (a place from 0, or `DRAW`), the `rank` played or drawn, its `height`
    (0 for a draw), `choices` (the plays on offer before it), and `cards_left` and `stock_left`
    after it. All but `deal` are 16-bit integers.

    >>> moves("first", [10], deck="pysol")[["move", "choices", "cards_left"]].values[:2].tolist()
    [[0, 2, 34], [-1, 0, 34]]
    """
    request = Request.of(deals, default=DEFAULT_DEALS, **asked)
    chosen, variant = request.deals, request.variant
    remedy = "Take them a batch at a time, with golfsim.move_batches."
    chosen.check_memory(_ROW_BYTES * variant.game.most_moves, remedy)
    return _table(ready_player(player, variant), variant, chosen)


@takes_request
def move_batches(
    player: str | Player,
    deals: Deals = None,
    *,
    batch: Count = DEFAULT_BATCH,
    **asked: Unpack[Asked],
) -> Iterator[pd.DataFrame]:
    """The table of `moves` in parts, each with the whole games of `batch` deals.

    >>> [part["deal"].nunique() for part in move_batches("tallest", 250, batch=100)]
    [100, 100, 50]
    """
    request = Request.of(deals, default=DEFAULT_DEALS, **asked)
    chosen, variant = request.deals, request.variant
    size = parse_count(batch, "batch")
    remedy = "Ask for a smaller `batch`."
    chosen.first(size).check_memory(_ROW_BYTES * variant.game.most_moves, remedy)
    loaded = ready_player(player, variant)
    return (_table(loaded, variant, part) for _, part in chosen.batches(size))


def _table(player: Player, variant: Variant, chosen: Selection) -> pd.DataFrame:
    # There is room for the longest games. The system gives no memory to what is never written.
    facts = np.empty((len(FACTS), len(chosen) * variant.game.most_moves), np.int16)
    lengths, count = np.empty(len(chosen), np.int64), 0
    for rows, batch in chosen.batches(_DEALS_AT_ONCE):
        block = batch.block()
        recorded = player.recorded_moves(variant, block)
        lengths[rows] = write_facts(variant, block, recorded, facts, count)
        count += int(lengths[rows].sum())
    columns = dict(zip(FACTS, facts[:, :count], strict=True))
    return pd.DataFrame({"deal": chosen.numbers().repeat(lengths), **columns}, copy=False)
