"""Users' names in any script: in an installed font that has them, or else spelt out."""

import re
from contextlib import suppress
from functools import cache
from weakref import WeakSet

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.text import Text

from golfsim.common.notices import log_warning

_SPELT_OUT = re.compile(r"\[U\+[0-9A-F]{4,6}\]")

_told: WeakSet[Artist] = WeakSet()


def drawable(text: str) -> str:
    """Text in which a character that no font has is given by its number."""
    return "".join(each if _font_with(each) else f"[U+{ord(each):04X}]" for each in text)


def choose_fonts(part: Artist) -> None:
    """Give each text the fonts that it needs, and say once for a figure if there are none."""
    for text in part.findobj(Text):
        if needed := {_font_with(each) for each in text.get_text()} - {_font_with("a"), ""}:
            text.set_fontfamily([*text.get_fontfamily(), *sorted(needed)])
            text.set_fontweight("normal")  # Many such fonts have no bold.
        if _SPELT_OUT.search(text.get_text()) and part.figure not in _told:
            _told.add(part.figure)
            log_warning(
                "No installed font has every character of these names, so some are shown by "
                "number, like [U+9AD8]. Install a font that has them: for Chinese or Japanese, "
                "Noto Sans CJK."
            )


@cache
def _font_with(character: str) -> str:
    """The name of a font that has a character, or nothing."""
    usual = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    if character.isascii() or usual.get_char_index(ord(character)):
        return usual.family_name
    for path in _installed():
        with suppress(OSError, RuntimeError):  # Unreadable, or only pictures of fixed sizes.
            font = font_manager.get_font(path)
            # The Last Resort fonts have a box for every character.
            if font.get_char_index(ord(character)) and "resort" not in font.family_name.lower():
                font_manager.fontManager.addfont(path)
                return font.family_name
    return ""


@cache
def _installed() -> list[str]:
    """Found afresh: matplotlib's own list lacks any font installed since it was first used."""
    return sorted(font_manager.findSystemFonts(), key=lambda path: ("Regular" not in path, path))
