"""A game in words and a picture, for terminals and notebooks."""

import textwrap
from collections.abc import Sized
from html import escape
from typing import Protocol

from golfsim.game.layout import Layout
from golfsim.game.layout_drawing import SCREEN_WIDTH, draw_places, face_html, places_html, slot_rows
from golfsim.text import counted

_FOUNDATIONS = {"dealt": "a dealt card", "ace": "the Ace of spades", "none": "any card you play"}


class Described(Protocol):
    """What a description needs of a `Game`, which shows itself with this module."""

    @property
    def name(self) -> str: ...
    @property
    def layout(self) -> Layout: ...
    @property
    def stock(self) -> int: ...
    @property
    def decks(self) -> int: ...
    @property
    def jokers(self) -> int: ...
    @property
    def foundation(self) -> str: ...
    @property
    def rules(self) -> str | None: ...
    @property
    def pack(self) -> Sized: ...
    @property
    def dealt(self) -> int: ...


def tableau_words(layout: Layout) -> str:
    """The shape of a layout.

    >>> tableau_words(Layout.columns(7, 5)), tableau_words(Layout.peaks([1], exposed=2))
    ('7 columns of 5', 'rows of 1, 2')
    """
    if layout.overlaps:
        return "rows of " + ", ".join(str(len(row)) for row in slot_rows(layout))
    if len(set(layout.sizes)) == 1:
        return f"{counted(layout.places, 'column')} of {layout.sizes[0]}"
    return "columns of " + ", ".join(map(str, layout.sizes))


def pack_words(game: Described) -> str:
    return counted(game.decks, "deck") + f", {counted(game.jokers, 'joker')}" * bool(game.jokers)


def describe(game: Described) -> str:
    """A game's rules in a paragraph."""
    layout, spare = game.layout, len(game.pack) - game.dealt
    sentences = {
        f"Clear {counted(layout.cards, 'card')}, in {tableau_words(layout)}.": True,
        "Covered cards lie face down.": layout.face_down,
        f"The pack is {pack_words(game).replace(',', ' and')}.": game.decks > 1 or game.jokers,
        "A joker plays on anything and takes anything.": game.jokers,
        f"The foundation starts with {_FOUNDATIONS[game.foundation]}.": True,
        f"The stock has {counted(game.stock, 'card')}.": game.stock,
        "There is no stock.": not game.stock,
        f"That leaves {counted(spare, 'card')} set aside, unseen.": spare,
        f"Its own end rule is {game.rules}.": game.rules,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def game_text(game: Described) -> str:
    """A game's name, rules and layout. In the picture, ## is a face-down card."""
    places = [["##" if down else "[]" for _, down in pile] for pile in _cards(game.layout)]
    words = textwrap.fill(describe(game), SCREEN_WIDTH)
    return f"{game.name}\n{words}\n\n{draw_places(game.layout, places)}"


def game_html(game: Described) -> str:
    places = [[face_html("\xa0", *card) for card in pile] for pile in _cards(game.layout)]
    return (
        f'<div style="font-family:sans-serif"><p><b>{escape(game.name)}</b>. {describe(game)}</p>'
        f"{places_html(game.layout, places)}</div>"
    )


def _cards(layout: Layout) -> list[list[tuple[bool, bool]]]:
    """Whether each card of each place starts covered, and whether face down."""
    covered = (
        [bool(above) or n < size for n in range(1, size + 1)]
        for size, above in zip(layout.sizes, layout.covered_by, strict=True)
    )
    return [[(each, each and layout.face_down) for each in pile] for pile in covered]
