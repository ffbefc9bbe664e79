"""How the estimate of a win rate settles as deals are added."""

import numpy as np
import pandas as pd

from golfsim.common.errors import InputError
from golfsim.common.statistics.intervals import rate_interval
from golfsim.game.deals.ranges import total
from golfsim.results.analysis.results import Results
from golfsim.results.store.series import Series

POINTS = 200


def running_win_rate(results: Results, series: Series) -> pd.DataFrame:
    """The win rate and its 95% interval after numbers of deals that grow by a constant factor."""
    stored = results.source_of_games(series)
    kept = stored.with_games(series)
    if not kept:
        raise InputError(
            f"Convergence needs per-game rows, and these results have none for {series}. "
            "Run that player again without --no-rows."
        )
    sizes = np.unique(np.rint(np.geomspace(1, total(kept), POINTS)).astype(np.int64))
    wins, seen = np.zeros_like(sizes), 0
    for deals, won in stored.wins(series):
        wins += np.searchsorted(np.flatnonzero(won), sizes - seen)
        seen += len(deals)
    return pd.DataFrame(
        {"deals": size, "wins": won, **rate_interval(won, size).columns("win_rate")}
        for size, won in zip(sizes.tolist(), wins.tolist(), strict=True)
    )
