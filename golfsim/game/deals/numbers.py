"""Sets of deal numbers: as people type them (`3,7,9`, `10-20`, `#123`), and as sorted ranges."""

import re
from collections.abc import Iterable
from contextlib import suppress

from golfsim.common.errors import InputError
from golfsim.common.text import parse_count


def union(ranges: Iterable[range]) -> list[range]:
    """The same deals, in as few ranges as will hold them."""
    return _joined(sorted(filter(None, ranges), key=lambda deals: deals.start))


def _joined(ranges: list[range]) -> list[range]:
    """Join each range to the one before it, if it starts in that one or just after."""
    joined = ranges[:1]
    for deals in ranges[1:]:
        if joined[-1].start <= deals.start <= joined[-1].stop:
            joined[-1] = range(joined[-1].start, max(joined[-1].stop, deals.stop))
        else:
            joined.append(deals)
    return joined


def difference(ranges: Iterable[range], removed: Iterable[range]) -> list[range]:
    """The deals of `ranges` that are not in `removed`."""
    holes, kept = union(removed), []
    for deals in union(ranges):
        start = deals.start
        for hole in holes:
            if hole.start < deals.stop and hole.stop > start:
                kept.append(range(start, hole.start))
                start = hole.stop
        kept.append(range(start, deals.stop))
    return union(kept)


def intersection(first: Iterable[range], second: Iterable[range]) -> list[range]:
    """The deals in both."""
    whole = union(first)
    return difference(whole, difference(whole, second))


def total(ranges: Iterable[range]) -> int:
    """How many deals there are."""
    return sum(map(len, ranges))


PYSOL_DECK, MICROSOFT_DECK = "pysol", "pysol-ms"

_PYSOL_NUMBER = re.compile(
    r"#?ms(?P<ms>[0-9]{1,30})|#(?P<plain>[\s#_.,-]*[0-9][0-9\s#_.,-]{0,60})L?", re.IGNORECASE
)


def is_pysol_number(value: object) -> bool:
    return isinstance(value, str) and bool(_PYSOL_NUMBER.fullmatch(value.strip()))


def parse_deal(value: object, deck: str | None, listed: bool = False) -> tuple[str | None, int]:
    """A deck's name and one deal's number. PySolFC's own forms choose its deck, if none is given.

    >>> parse_deal("#123", None), parse_deal("ms40000", "pysol"), parse_deal("10k", None)
    (('pysol', 123), ('pysol-ms', 40000), (None, 10000))
    """
    match = _PYSOL_NUMBER.fullmatch(value.strip()) if isinstance(value, str) else None
    if not match:
        return deck, parse_count(value, "deal number")
    if match["plain"]:  # PySolFC ignores punctuation in a number.
        number = parse_count(re.sub(r"\D", "", match["plain"]), "deal number")
        return (PYSOL_DECK if deck is None and not listed else deck), number
    if listed or str(deck or PYSOL_DECK).strip().lower() not in (PYSOL_DECK, MICROSOFT_DECK):
        raise InputError(f"{value} is one of PySolFC's deals. Give --deck pysol, or no deck.")
    return MICROSOFT_DECK, parse_count(match["ms"], "deal number")


def parse_deals(value: object) -> list[range]:
    """A choice of deals, in the order given and each once. "1,000" is one number.

    >>> parse_deals("9, 10-20, 3"), parse_deals([4, 5, 2])
    ([range(9, 21), range(3, 4)], [range(4, 6), range(2, 3)])
    """
    spans: list[range] = []
    if isinstance(value, range) and value.step == 1 and value:
        spans = [range(parse_count(value.start, "deal number"), value.stop)]
    elif isinstance(value, Iterable) and not isinstance(value, str):
        numbers = dict.fromkeys(parse_count(each, "deal number") for each in value)
        spans = [range(number, number + 1) for number in numbers]
    else:
        for span in _typed_spans(value):
            spans += difference([span], spans)
    if not spans:
        raise InputError("No deals are chosen. Give their numbers, like 3,7,9 or 10-20.")
    return _joined(spans)


def _typed_spans(value: object) -> list[range]:
    with suppress(InputError):
        return [_span(value)]
    items = re.findall(r"[^\s,;]+", re.sub(r"\s*([-–]|\.\.)\s*", "-", str(value)))
    if padded := [item for item in items[1:] if re.match(r"0\d\d\b", item)]:
        raise InputError(
            f"The {padded[0]!r} of {value!r} may be a deal or part of a larger number. "
            "In a list of deals, write 1000 for 1,000."
        )
    return [_span(item) for item in items]


def _span(value: object) -> range:
    ends = re.split(r"(?<=\w)\s*[-–]\s*(?=\w)", value, maxsplit=1) if isinstance(value, str) else []
    first, last = (parse_count(end, "deal number") for end in (ends * 2 or [value] * 2)[:2])
    if last < first:
        raise InputError(f"The deals {value} run backwards. Write {last}-{first}.")
    return range(first, last + 1)
