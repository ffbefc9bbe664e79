"""Titles, comments and remarks in brackets. They are free text, unless they change the cards."""

import re

from golfsim.common.errors import InputError

_ABOUT_STOCK = re.compile(r"\b(?:stock|talon|draw(?:n|ing| pile| order))\b", re.IGNORECASE)
_ABOUT_COLUMNS = re.compile(r"\b(?:columns?|tableau|rows?|each pile|piles)\b", re.IGNORECASE)
_BACKWARDS = r"revers\w*|backwards?|inverted|upside.down|right.to.left|last.to.first"
_IS = r"(?: cards?)?(?: (?:is|are|comes?))?(?: (?:listed|written|drawn|played|the))?"
_STOCK_BACKWARDS = re.compile(
    rf"{_BACKWARDS}|bottom\W+(?:to\W+)?(?:the )?(?:top|up\w*)|from the (?:bottom|right|end|back)"
    r"|\b(?:top|next|first drawn)(?: (?!first|left|bottom)\w+){0,6} (?:last|end|right(?:most)?)\b"
    rf"|\b(?:last|bottom|deepest|right.?most)(?: card (?:of|in) the \w+)?{_IS}"
    rf" (?:first|next|(?:on )?top)",
    re.IGNORECASE,
)
_STOCK_UNORDERED = re.compile(
    r"(?:any|no|unknown|random|no particular|not in(?: draw)?) order|unordered|sorted"
    r"|order(?: is)? (?:unknown|not known)",
    re.IGNORECASE,
)
_EXPOSED_FIRST = re.compile(
    rf"(?:exposed|playable){_IS} (?:first|on the left)|buried{_IS} last|exposed to buried",
    re.IGNORECASE,
)
_COLUMNS_BACKWARDS = re.compile(rf"{_BACKWARDS}|top cards?{_IS} first", re.IGNORECASE)
# In a sentence that names no pile, these are likelier about something else.
_EVERYDAY_WORDS, _LONGEST_HINT = re.compile(r"\b(?:sorted|backwards?)\b", re.IGNORECASE), 4
_DENIED = re.compile(r"(?:\bnot|n't|\bnever)(?: \w+)? $", re.IGNORECASE)
_MORE_CARDS = re.compile(
    r"\b(?:(?P<count>\d\d?)(?: cards?)?(?: (?:are|is))?|one|two|three|four|some|rest|others?)"
    r"(?: (?:cards?|is|are))* (?:more|hidden|unknown|unseen|face.?down)\b|\band more\b|\betc\b",
    re.IGNORECASE,
)


def check_order(remark: str, line: int, beside: str) -> None:
    """Refuse a remark that the cards run in another order than they are read.

    `beside` is "stock" or "columns", if the remark is on or next to such a line.
    """
    # In "stock: top card first; columns: top card last", each part has its own subject.
    for part in re.split(r"[;.](?:\s|$)|,(?=[^,]*\b(?:stock|talon|columns?)\b)", remark):
        stock, columns = bool(_ABOUT_STOCK.search(part)), bool(_ABOUT_COLUMNS.search(part))
        if not stock and not columns:
            if len(part.split()) > _LONGEST_HINT:
                part = _EVERYDAY_WORDS.sub("", part)
            stock, columns = beside == "stock", beside == "columns"
        for applies, pattern, wanted in (
            (stock, _STOCK_BACKWARDS, "the stock with the next card to be drawn first"),
            (stock, _STOCK_UNORDERED, "the stock in draw order, or label it 'Unseen:'"),
            (True, _EXPOSED_FIRST, "each column with its exposed card last"),
            (columns and not stock, _COLUMNS_BACKWARDS, "each column with its exposed card last"),
        ):
            found = pattern.search(part) if applies else None
            if found and not _DENIED.search(part[: found.start()]):
                raise InputError(
                    f"Line {line} says {found[0]!r}. List {wanted}, and take that remark out. "
                    "If the cards are in that order already, just take it out."
                )


def check_complete(remark: str, line: int, listed: int) -> None:
    """Refuse a remark that a pile has other cards than those `listed`."""
    more = _MORE_CARDS.search(remark)
    if more and (more["count"] != str(listed) or "more" in more[0].lower()):
        raise InputError(
            f"Line {line} says {more[0]!r}, so some of its cards seem to be missing. "
            "List them all, and take that remark out."
        )


def stated_count(remark: str) -> int | None:
    """The size that a remark gives a pile, as in "(16)" or "(16 cards, face down)"."""
    match = re.search(r"\(\s*(\d\d?)\s*\)|\b(\d\d?) (?:cards?|left|remain\w*|face.?down)\b", remark)
    gone = re.search(r"\b(?:drawn|played|gone|used|turned|was|had|of|start\w*)\b", remark)
    return int(match[1] or match[2]) if match and not gone else None
