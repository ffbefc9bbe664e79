"""The fair optimum's win rate over all deals, from its exact chance on a sample of them."""

from collections.abc import Mapping
from math import hypot, sqrt

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

from golfsim.common.statistics.intervals import NO_ESTIMATE, Estimate, critical_value, mean_interval

# Below either of these, a sample says too little about its own spread.
FEWEST_DEALS = 30
FEWEST_EFFECTIVE_DEALS = 8

_SAME, _OTHER = "_same_layout", "_other_deals"


def optimum_rate(
    columns: Mapping[str, ArrayLike], confidence: float = 0.95, *, random_deals: bool = True
) -> Estimate:
    """The mean chance of winning, from the columns of one series of the `odds` table.

    It is corrected by regression for how easy the sampled deals happened to be. That holds only
    for `random_deals`; of a chosen list, the plain mean is given. See docs/statistics.md.

    >>> [round(end, 2) for end in optimum_rate({"win_probability": [0.2, 0.4, 0.9]})]
    [0.5, 0.12, 0.89]
    """
    critical_value(confidence)  # Refuses a bad confidence.
    chances = np.asarray(columns["win_probability"], float)
    if not len(chances):
        return NO_ESTIMATE
    if len(chances) < FEWEST_DEALS or _is_lopsided(chances):
        return mean_interval(chances, np.ones_like(chances), confidence, bounds=(0, 1))
    controls = [
        np.subtract(columns[name], columns[name.removesuffix(_SAME) + _OTHER])
        for name in sorted(columns)
        if random_deals and name.endswith(_SAME)
    ]
    return _regression(chances, np.column_stack([np.ones_like(chances), *controls]), confidence)


def _is_lopsided(chances: NDArray[np.float64]) -> bool:
    """Whether the deals are all alike, or a handful of them hold nearly all the wins."""
    return not np.ptp(chances) or chances.sum() ** 2 < FEWEST_EFFECTIVE_DEALS * (chances**2).sum()


def _regression(
    chances: NDArray[np.float64], design: NDArray[np.float64], confidence: float
) -> Estimate:
    """The fitted chance where every control is zero, with a jackknife interval."""
    deals, terms = design.shape
    weights = np.linalg.pinv(design)
    fit, leverage = weights @ chances, np.einsum("ij,ji->i", design, weights)
    # What leaving out each deal would take from the intercept.
    pulls = weights[0] * (chances - design @ fit) / np.maximum(1 - leverage, 1e-9)
    pulls -= pulls.mean()
    spread = float(pulls.std())
    # Allow for one more deal that the controls do not explain. Of all chances with this mean, a
    # plain win or loss varies most.
    error = hypot(spread * sqrt(deals - 1), sqrt(chances.mean() * (1 - chances.mean())) / deals)
    skew = float(np.mean(pulls**3)) / spread**3 if spread > 1e-12 else 0.0

    # A skewed sample is too sure of itself on its long side. Stretch that side alone, by Cornish
    # and Fisher's term.
    reach = float(stdtrit(deals - terms, (1 + confidence) / 2))
    stretch = skew * (2 * reach**2 + 1) / (6 * sqrt(deals))
    below, above = reach + max(-stretch, 0), reach + max(stretch, 0)
    return Estimate(*np.clip(fit[0] + error * np.array([0, -below, above]), 0, 1).tolist())
