"""Numbers as people read them: to the digits that their intervals support."""

from collections.abc import Mapping
from math import ceil, floor, isfinite, isnan, log10
from typing import Any

from golfsim.common.statistics.intervals import Estimate

_FINEST = 2e-5  # No reader of a table can use a margin below this.


def estimate_in(row: Mapping[str, Any], name: str) -> Estimate:
    """The estimate that a table's row holds as `name`, `name_low` and `name_high`."""
    return Estimate(row[name], row[f"{name}_low"], row[f"{name}_high"])


def estimate_parts(estimate: Estimate, *, percent: bool = False, signed: bool = False) -> list[str]:
    """The value, and the interval without its unit.

    >>> estimate_parts(Estimate(0.18063, 0.1782, 0.1830), percent=True)
    ['18.1%', '17.8 to 18.3']
    """
    scale = 100 if percent else 1
    digits = decimals(scale * estimate.half_width)
    value, low, high = (_fixed(scale * each, digits, signed) for each in estimate)
    return ["", ""] if isnan(estimate.value) else [value + "%" * percent, f"{low} to {high}"]


def estimate_text(estimate: Estimate, *, percent: bool = False, signed: bool = False) -> str:
    """The value, with its interval in brackets."""
    value, interval = estimate_parts(estimate, percent=percent, signed=signed)
    return value and f"{value} ({interval})"


def brief_text(estimate: Estimate, *, percent: bool = False, signed: bool = False) -> str:
    """For reading: the value to two places, or more if it is small, and a margin, rounded up.

    >>> brief_text(Estimate(13.4213, 13.4201, 13.4225)), brief_text(Estimate(0.5, 0.47, 0.53))
    ('13.42 ±0.01', '0.50 ±0.03')
    """
    if isnan(estimate.value):
        return ""
    scale = 100 if percent else 1
    if not isfinite(estimate.half_width):
        return f"at least {_fixed(scale * estimate.low, 2, signed)}{'%' * percent}"
    is_share = percent and not signed and 0 <= estimate.low <= estimate.high <= 1
    if is_share and (estimate.high < 1e-5 or estimate.low > 1 - 1e-5):
        return "<0.001%" if estimate.high < 1e-5 else ">99.999%"
    value, reach = scale * estimate.value, scale * estimate.reach
    digits = decimals(max(reach, min(abs(value) / 10, 0.02), _FINEST))
    margin = ceil(round(reach * 10**digits, 6)) / 10**digits
    return f"{_fixed(value, digits, signed)}{'%' * percent} ±{margin:.{digits}f}"


def gap_text(gap: Estimate, *, percent: bool, signed: bool = True) -> str:
    """A difference, without its unit: that of two rates is in points."""
    return brief_text(gap, percent=percent, signed=signed).replace("%", "")


def share_text(share: Estimate) -> str:
    """As `brief_text`, or as a range where a margin would reach past none or all.

    >>> share_text(Estimate(0.5, 0.47, 0.53)), share_text(Estimate(1, 0.39, 1))
    ('50% ±3', '39 to 100%')
    """
    brief = brief_text(share, percent=True)
    if "±" in brief and share.reach > min(share.value, 1 - share.value):
        return f"{estimate_parts(share, percent=True)[1]}%"
    return brief


def median_text(median: Estimate) -> str:
    """Its interval, which in a large sample is mostly one score."""
    return " to ".join(dict.fromkeys(f"{end:g}" for end in median[1:] if not isnan(end)))


def rough_text(rate: Estimate, *, percent: bool = True) -> str:
    """For a title or a bar: a rate with three figures at most, or a mean with two places.

    >>> rough_text(Estimate(0.180041, 0.17997, 0.18012))
    '18.0%'
    """
    if not percent:
        return f"{rate.value:z.{decimals(min(max(rate.half_width, 0.02), 1))}f}"
    nearest_end = 100 * min(rate.value, 1 - rate.value)
    if nearest_end <= 0 and rate.half_width > 1e-5:
        return f"{rate.value:.0%}"
    if nearest_end < 0.001:
        return "<0.001%" if rate.value < 0.5 else ">99.999%"
    # However wide the interval, a rate that is not 0 or 1 does not print as one.
    step = min(max(100 * rate.half_width, min(nearest_end / 5, 0.2)), 2 * nearest_end)
    return f"{100 * rate.value:.{decimals(step)}f}%"


def confidence_text(confidence: float) -> str:
    return f"{100 * confidence:.10g}%"


def _fixed(number: float, digits: int, signed: bool) -> str:
    """A loss that rounds to nothing has no sign."""
    return f"{number:{'+' if signed and number >= 0 else ''}z.{digits}f}"


def decimals(half_width: float) -> int:
    """Enough places to give the half-width one figure, or two if it starts with 1."""
    if not isfinite(half_width) or half_width <= 0:
        return 2
    return min(max(-floor(log10(half_width / 2)), 0), 8)
