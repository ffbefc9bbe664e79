"""How an interval becomes a verdict. An interval that straddles a boundary never does."""

from collections.abc import Iterable, Sequence

from golfsim.common.statistics.intervals import Estimate

HOLDS, FAILS, UNRESOLVED = "holds", "fails", "not resolved"
HELPS, HURTS, NEGLIGIBLE = "helps", "hurts", "negligible"

MIN_DEALS = 100
"""No verdict rests on fewer deals."""


def within(estimate: Estimate, band: Sequence[float]) -> str:
    """Holds if the whole interval is in the band, and fails if none of it is."""
    low, high = band
    if low <= estimate.low and estimate.high <= high:
        return HOLDS
    return FAILS if estimate.high < low or estimate.low > high else UNRESOLVED


def above(estimate: Estimate, level: float) -> str:
    """Holds if the whole interval is above a level, and fails if it is all below."""
    return HOLDS if estimate.low > level else FAILS if estimate.high < level else UNRESOLVED


def agrees(estimate: Estimate, published: Sequence[float], precision: float) -> str:
    """Fails if two intervals do not meet; holds if they do, and ours is narrow enough to tell."""
    if within(estimate, published) == FAILS:
        return FAILS
    return HOLDS if estimate.half_width <= precision else UNRESOLVED


def all_of(verdicts: Iterable[str]) -> str:
    found = set(verdicts)
    return FAILS if FAILS in found else HOLDS if found == {HOLDS} else UNRESOLVED


def effect(gain: Estimate, margin: float) -> str:
    """Whether a gain is surely above a margin, below minus it, or between the two."""
    if gain.low > margin:
        return HELPS
    if gain.high < -margin:
        return HURTS
    return NEGLIGIBLE if -margin < gain.low and gain.high < margin else UNRESOLVED
