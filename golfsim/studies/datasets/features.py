"""Many deals as an array of ranks, and as a table of what can be counted in them."""

from typing import Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from golfsim.game.variants import Rules
from golfsim.results.analysis.deal_measures import DEALS_AT_ONCE, DealtCards, features_of, measured
from golfsim.runner.forms import Deals, WhichDeals, takes_request
from golfsim.runner.request import Request

DEFAULT_DEALS = 10_000
_IN_PARTS = "Take them in parts, with `deals` and `start`."


@takes_request
def deal_ranks(deals: Deals = None, **asked: Unpack[WhichDeals]) -> NDArray[np.int16]:
    """A row for each deal: the ranks of its tableau, foundation and stock, as in a deal list.

    `deals` is a count (10,000 by default) or a list of deal numbers. The integers have 16 bits,
    which hold a product of four ranks: 64 would take longer to write than the cards do to deal.

    >>> deal_ranks([10, 3], deck="pysol")[:, 35].tolist()  # The foundations.
    [12, 3]
    """
    chosen = Request.of(deals, default=DEFAULT_DEALS, **asked).deals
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
    request = Request.of(deals, default=DEFAULT_DEALS, rules=rules, **asked)
    chosen, variant = request.deals, request.variant
    names = features_of(variant.game)
    chosen.check_memory(8 * (1 + len(names)), _IN_PARTS)
    table = np.empty((1 + len(names), len(chosen)), np.int64)
    for rows, batch in chosen.batches(DEALS_AT_ONCE):
        cards = DealtCards(batch.block(), variant)
        table[:, rows] = [batch.numbers(), *(measured(cards, name) for name in names)]
    return pd.DataFrame(table.T, columns=["deal", *names], copy=False)
