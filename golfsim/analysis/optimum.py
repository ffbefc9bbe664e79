"""The fair optimum's win rate over all deals, from its exact chance on a sample of them."""

from collections.abc import Mapping
from math import sqrt

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betaincinv, stdtrit

from golfsim.analysis.intervals import UNKNOWN, Estimate, critical_value

# Below either of these, a sample says too little about its own spread.
FEWEST_DEALS = 30
FEWEST_EFFECTIVE_DEALS = 8


def optimum_rate(
    columns: Mapping[str, ArrayLike], confidence: float = 0.95, *, random_deals: bool = True
) -> Estimate:
    """The mean chance of winning, from the columns of one series of the `odds` table.

    It is corrected by regression for how easy the sampled deals happened to be. That holds only
    for `random_deals`; of a chosen list, the plain mean is given. docs/odds.md has the method.

    >>> [round(end, 2) for end in optimum_rate({"win_probability": [0.2, 0.4, 0.9]})]
    [0.5, 0.04, 0.96]
    """
    critical_value(confidence)  # Refuses a bad confidence.
    chances = np.asarray(columns["win_probability"], float)
    if not len(chances):
        return UNKNOWN
    if len(chances) < FEWEST_DEALS or _effective_deals(chances) < FEWEST_EFFECTIVE_DEALS:
        return _as_coin_tosses(chances, confidence)
    control = np.zeros_like(chances)
    if random_deals and "control_same_layout" in columns:
        control = np.subtract(columns["control_same_layout"], columns["control_other_deals"])
    return _regression(chances, control, confidence)


def _effective_deals(chances: NDArray[np.float64]) -> float:
    """How many equal deals would carry the total as evenly as these do."""
    return float(chances.sum() ** 2 / (chances**2).sum()) if chances.any() else 0.0


def _as_coin_tosses(chances: NDArray[np.float64], confidence: float) -> Estimate:
    """Clopper and Pearson's interval: nothing between 0 and 1 varies more than a win or a loss."""
    wins, tail = float(chances.sum()), (1 - confidence) / 2
    losses = len(chances) - wins
    low = betaincinv(wins, losses + 1, tail) if wins > 0 else 0
    high = betaincinv(wins + 1, losses, 1 - tail) if losses > 0 else 1
    return Estimate(wins / len(chances), float(low), float(high))


def _regression(
    chances: NDArray[np.float64], control: NDArray[np.float64], confidence: float
) -> Estimate:
    """The fitted chance where the control is zero, with a jackknife interval."""
    deals = len(chances)
    terms = np.array([control, chances, control**2, control * chances])
    totals = terms.sum(axis=1, keepdims=True)
    value = float(_intercept(totals / deals)[0])
    without_each = _intercept((totals - terms) / (deals - 1))
    pulls = (deals - 1) * (without_each.mean() - without_each)
    spread = float(pulls.std(ddof=1))
    skew = float(np.mean(pulls**3)) / spread**3 if spread else 0.0

    # A skewed sample is too sure of itself on its long side: stretch that by Cornish and Fisher's
    # term, and leave the other.
    reach = float(stdtrit(deals - 2, (1 + confidence) / 2))
    stretch = skew * (2 * reach**2 + 1) / (6 * sqrt(deals))
    error = spread / sqrt(deals)
    low, high = value - (reach - min(stretch, 0)) * error, value + (reach + max(stretch, 0)) * error
    return Estimate(*np.clip([value, low, high], 0, 1).tolist())


def _intercept(means: NDArray[np.float64]) -> NDArray[np.float64]:
    control, chance, square, product = means
    variance, covariance = square - control**2, product - control * chance
    slope = np.divide(covariance, variance, out=np.zeros_like(variance), where=variance > 1e-12)
    return chance - slope * control
