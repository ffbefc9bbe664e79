"""Many deals or games as a table: their ranks, their features, or every move."""

from collections.abc import Iterator
from typing import Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from golfsim.common.text import Count, parse_count
from golfsim.engines.move_facts import FACTS, write_facts
from golfsim.game.rules import Rules, Variant
from golfsim.players.loading import ready_player
from golfsim.players.player import Player
from golfsim.results.analysis.features import DEALS_AT_ONCE, DealtCards, features_of, measured
from golfsim.runner.request import Asked, Deals, Request, Selection, WhichDeals, takes_request

DEFAULT_DEALT, DEFAULT_DEALS, DEFAULT_BATCH = 10_000, 1000, 100_000
_ROW_BYTES = 8 + 2 * len(FACTS)  # Of a move.
_IN_PARTS = "Take them in parts, with `deals` and `start`."


@takes_request
def deal_ranks(deals: Deals = None, **asked: Unpack[WhichDeals]) -> NDArray[np.int16]:
    """A row for each deal: the ranks of its tableau, foundation and stock, as in a deal list.

    `deals` is a count (10,000 by default) or a list of deal numbers. The integers have 16 bits,
    which hold a product of four ranks: 64 would take longer to write than the cards do to deal.

    >>> deal_ranks([10, 3], deck="pysol")[:, 35].tolist()  # The foundations.
    [12, 3]
    """
    chosen = Request.of(deals, default=DEFAULT_DEALT, **asked).deals
    dealt = chosen.deck.game.dealt
    chosen.check_memory(2 * dealt, _IN_PARTS)
    # Stored card by card, as the dealer deals them, so that the copy moves whole vectors.
    ranks = np.empty((dealt, len(chosen)), np.int16)
    for rows, batch in chosen.batches(DEALS_AT_ONCE):
        lanes = batch.block().lanes[:, :dealt]
        ranks[:, rows] = lanes.transpose(1, 0, 2).reshape(dealt, -1)[:, : len(batch)]
    return ranks.T


@takes_request
def deal_features(
    deals: Deals = None, *, rules: Rules = None, **asked: Unpack[WhichDeals]
) -> pd.DataFrame:
    """A row for each deal, with its Kings, fitting pairs and so on. It joins `games` on `deal`.

    `deals` is a count (10,000 by default) or a list of deal numbers. What fits depends on the
    `rules`: by default the game's own, which for Golf are strict. docs/explaining.md has the list.

    >>> deal_features([10], deck="pysol")[["deal", "opening_plays"]].values.tolist()
    [[10, 2]]
    """
    request = Request.of(deals, default=DEFAULT_DEALT, rules=rules, **asked)
    chosen, variant = request.deals, request.variant
    names = features_of(variant.game)
    chosen.check_memory(8 * (1 + len(names)), _IN_PARTS)
    table = np.empty((1 + len(names), len(chosen)), np.int64)
    for rows, batch in chosen.batches(DEALS_AT_ONCE):
        cards = DealtCards(batch.block(), variant)
        table[:, rows] = [batch.numbers(), *(measured(cards, name) for name in names)]
    return pd.DataFrame(table.T, columns=["deal", *names], copy=False)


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
    for rows, batch in chosen.batches(DEALS_AT_ONCE):
        block = batch.block()
        recorded = player.recorded_moves(variant, block)
        lengths[rows] = write_facts(variant, block, recorded, facts, count)
        count += int(lengths[rows].sum())
    columns = dict(zip(FACTS, facts[:, :count], strict=True))
    return pd.DataFrame({"deal": chosen.numbers().repeat(lengths), **columns}, copy=False)
