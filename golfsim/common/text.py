"""Numbers, lists and paragraphs as people type and read them."""

import os
import re
import shlex
import textwrap
from collections.abc import Iterable
from decimal import Decimal
from math import inf
from numbers import Integral
from pathlib import Path

from golfsim.common.errors import InputError

Count = int | float | str
"""What `parse_count` takes."""

SCREEN_WIDTH = 79
TIE = "\0"
"""Stands for a space at which `paragraph` must not break a line."""

_MULTIPLIERS = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9}
_COUNT = re.compile(
    r"(?P<number>[1-9]\d{0,2}(?:[,_ ']\d{3})+|\d{1,30}(?:\.\d{1,30})?(?:e\+?\d{1,2})?)"
    r" ?(?P<suffix>[kmbg]?)"
)


def parse_count(value: object, what: str = "count", most: float = inf) -> int:
    """A whole number from 1 to `most`.

    >>> {parse_count(text) for text in ("10M", "1e7", "10,000,000", 1e7)}
    {10000000}
    """
    text, count = " ".join(str(value).lower().split()), Decimal(0)
    is_ambiguous = re.fullmatch(r"\d{1,3}\.\d{3}", text)  # 10.000 may be ten, or ten thousand.
    if isinstance(value, Integral) and not isinstance(value, bool):
        count = Decimal(int(value))
    elif (match := _COUNT.fullmatch(text)) and not is_ambiguous:
        count = Decimal(re.sub(r"[,_ ']", "", match["number"])) * _MULTIPLIERS[match["suffix"]]
    if count < 1 or count != count.to_integral_value():
        raise InputError(
            f"The {what} must be a whole number of at least 1, not {value!r}. "
            "Write it like 9; a large one may be 250k, 10M, 1e7 or 10,000,000."
        )
    if count > most:
        raise InputError(f"The limit on the {what} is {most:,}, not {int(count):,}. Ask for less.")
    return int(count)


def count_text(count: int) -> str:
    """A count, exactly, and short where it is round.

    >>> count_text(100_000_000), count_text(2_500_000), count_text(12_345)
    ('100M', '2.5M', '12,345')
    """
    for unit, suffix in ((10**9, "B"), (10**6, "M")):
        if count >= unit and count % (unit // 10) == 0:
            return f"{count / unit:g}{suffix}"
    return f"{count:,}"


def counted(count: int, noun: str) -> str:
    """A count with its noun: "1 deal", "10M deals"."""
    return f"{count_text(count)} {noun}{'' if count == 1 else 's'}"


def split_list(text: str, separator: str = ",", base: Path | None = None) -> list[str]:
    """Split at each separator that is outside brackets, and outside the path of a player's file.

    >>> split_list("first, mine(a=1, b=2)")
    ['first', 'mine(a=1, b=2)']
    """
    items, depth = [""], 0
    for character, plain in zip(text, without_paths(text, base), strict=True):
        depth += (plain in "([") - (plain in ")]")
        if plain == separator and depth == 0:
            items.append("")
        else:
            items[-1] += character
    stripped = [item.strip() for item in items if item.strip()]
    return stripped or [text]


def without_paths(text: str, base: Path | None = None) -> str:
    """Text with _ over the path of each .json or .py file that exists, here or in `base`.

    A path may hold any punctuation, so only the disk can tell it from a list or a label.
    """
    for end in (found.end() for found in re.finditer(r"\.(json|py)\b", text, re.IGNORECASE)):
        for start in (found.end() for found in re.finditer(r"^\s*|[,+=]\s*", text[:end])):
            path = Path(base or "", os.path.expanduser(text[start:end]))  # noqa: PTH111
            if os.path.isfile(path):  # noqa: PTH113  Unlike Path's methods, these never raise.
                text = text[:start] + "_" * (end - start) + text[end:]
                break
    return text


def shell_words(*words: object) -> str:
    """Part of a command line, quoted for the shell of this system."""
    if os.name == "nt":  # cmd knows only double quotes, and splits at more than spaces.
        return " ".join(w if re.fullmatch(r"[\w./\\:-]+", w) else f'"{w}"' for w in map(str, words))
    return shlex.join(map(str, words))


def short_count(number: float) -> str:
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if number >= 0.9995 * size:
            return f"{number / size:.3g}{suffix}"
    return f"{number:.3g}"


def paragraph(
    text: str, room: int = SCREEN_WIDTH, indent: str = "", hanging: int = 0, cuts: bool = False
) -> str:
    """Lines that fit. Unless it `cuts`, a path or a name stays whole, so that it can be copied."""
    wrapper = textwrap.TextWrapper(room, indent, indent + " " * hanging, break_on_hyphens=False)
    wrapper.break_long_words = cuts
    return wrapper.fill(text).replace(TIE, " ")


def listed(items: Iterable[str], most: int = 6) -> str:
    """Some words as a sentence lists them.

    >>> listed("abc"), listed("abcde", most=3)
    ('a, b and c', 'a, b and 3 more')
    """
    words = list(items)
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def printable(text: object) -> str:
    """Text on one line, with control characters spelt out so that they do nothing."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in str(text))


def shortened(name: str, most: int) -> str:
    """A name that is too long loses its middle."""
    half = most // 2
    return name if len(name) <= most else f"{name[:half]}…{name[half + 1 - most :]}"
