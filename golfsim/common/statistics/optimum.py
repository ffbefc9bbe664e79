"""The fair optimum's win rate or mean strokes over all deals, from exact odds on a sample."""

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


def optimum_mean(
    columns: Mapping[str, ArrayLike],
    confidence: float = 0.95,
    *,
    name: str = "win_probability",
    most: int = 1,
    played: ArrayLike | None = None,
    random_deals: bool = True,
) -> Estimate:
    """The mean of a column, which runs from 0 to `most`, in one series of the `odds` table.

    It is corrected by regression for how easy the sampled deals happened to be. That holds only
    for `random_deals`; of a chosen list, the plain mean is given. `played` has what a game of
    each deal really gave, if any was played. See docs/statistics.md.

    >>> [round(end, 2) for end in optimum_mean({"win_probability": [0.2, 0.4, 0.9]})]
    [0.5, 0.12, 0.89]
    """
    critical_value(confidence)  # Refuses a bad confidence.
    exact = np.asarray(columns[name], float)
    if not len(exact):
        return NO_ESTIMATE
    if len(exact) < FEWEST_DEALS or _is_lopsided(exact):
        return mean_interval(exact, np.ones_like(exact), confidence, bounds=(0, most))
    controls = [
        np.subtract(columns[each], columns[each.removesuffix(_SAME) + _OTHER])
        for each in sorted(columns)
        if random_deals and each.endswith(_SAME)
    ]
    # Single games vary more than their exact means can, and no games more than all or nothing.
    widest = sqrt(exact.mean() * (most - exact.mean()))
    one_game = widest if played is None else float(max(np.std(np.asarray(played)), exact.std()))
    design = np.column_stack([np.ones_like(exact), *controls])
    return Estimate(*np.clip(_regression(exact, design, one_game, confidence), 0, most).tolist())


def _is_lopsided(exact: NDArray[np.float64]) -> bool:
    """Whether the deals are all alike, or a handful of them hold nearly all of the total."""
    return not np.ptp(exact) or exact.sum() ** 2 < FEWEST_EFFECTIVE_DEALS * (exact**2).sum()


def _regression(
    exact: NDArray[np.float64], design: NDArray[np.float64], one_game: float, confidence: float
) -> Estimate:
    """The fitted value where every control is zero, with a jackknife interval.

    It allows for one more deal that the controls do not explain, with the spread of `one_game`.
    """
    deals, terms = design.shape
    weights = np.linalg.pinv(design)
    fit, leverage = weights @ exact, np.einsum("ij,ji->i", design, weights)
    # What leaving out each deal would take from the intercept.
    pulls = weights[0] * (exact - design @ fit) / np.maximum(1 - leverage, 1e-9)
    pulls -= pulls.mean()
    spread = float(pulls.std())
    error = hypot(spread * sqrt(deals - 1), one_game / deals)
    skew = float(np.mean(pulls**3)) / spread**3 if spread > 1e-12 else 0.0

    # A skewed sample is too sure of itself on its long side. Stretch that side alone, by Cornish
    # and Fisher's term.
    reach = float(stdtrit(deals - terms, (1 + confidence) / 2))
    stretch = skew * (2 * reach**2 + 1) / (6 * sqrt(deals))
    below, above = reach + max(-stretch, 0), reach + max(stretch, 0)
    return Estimate(*(fit[0] + error * np.array([0, -below, above])))
