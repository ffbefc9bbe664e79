"""Games and positions, in words and pictures."""

from html import escape

from golfsim.common.display import Display, Picture, filled
from golfsim.common.text import counted, listed
from golfsim.game.cards import RANK_LETTERS, SUIT_SYMBOLS, Card
from golfsim.game.drawing import draw_as_it_lies, draw_places, other_piles, slot_rows
from golfsim.game.entering import blank_board
from golfsim.game.games import Game
from golfsim.game.layout import Layout
from golfsim.game.position import Position
from golfsim.game.rules import Variant

_RED_SUITS = ("D", "H")
_FOUNDATIONS = {"dealt": "a dealt card", "ace": "the Ace of spades", "none": "any card you play"}

_END_RULE_WORDS = {
    "dead-ends": "Nothing plays on a King or on an Ace.",
    "strict": "Nothing plays on a King, and only a 2 on an Ace.",
    "no-wrap": "Only a Queen plays on a King, and only a 2 on an Ace.",
    "wrap": "A King and an Ace play on each other.",
}
# Some notebook viewers drop style sheets, so every style is inline.
_CARD = (
    "display:inline-block;box-sizing:border-box;width:2.7em;margin:1px;padding:0.15em 0;"
    "border:1px solid #888;border-radius:4px;text-align:center;"
)
_BACK = "color:#fff;background:#46689b"
_BLOCK = '<div style="font-family:sans-serif">{}</div>'
_PLACE_EMS = 3


def tableau_words(layout: Layout) -> str:
    """The shape of a layout.

    >>> tableau_words(Layout.columns(7, 5)), tableau_words(Layout.peaks(1, 2))
    ('7 columns of 5', 'rows of 1, 2')
    """
    if layout.spots:
        return counted(len({spot.layer for spot in layout.spots}), "layer")
    if layout.overlaps:
        return "rows of " + ", ".join(str(len(row)) for row in slot_rows(layout))
    if len(set(layout.sizes)) == 1:
        return f"{counted(layout.places, 'column')} of {layout.sizes[0]}"
    return "columns of " + ", ".join(map(str, layout.sizes))


def pack_words(game: Game) -> str:
    decks = counted(game.decks, "deck")
    return f"{decks}, {counted(game.jokers, 'joker')}" if game.jokers else decks


def passes_words(game: Game) -> str:
    passes = game.pairs.passes if game.pairs else 1
    return "1 pass" if passes == 1 else f"{passes or 'unlimited'} passes"


def describe_game(game: Game) -> str:
    """A game's rules in a paragraph."""
    layout, spare = game.layout, len(game.pack) - game.dealt
    pile = "waste" if game.pairs else "foundation"
    fixed, is_empty = dict(game.fixed), game.pairs and game.foundation == "none"
    first = _FOUNDATIONS[game.foundation]
    first = str(fixed.get(layout.cards, first)) if game.foundation == "dealt" else first
    stock = enumerate(range(game.stock_start, game.dealt), start=1)
    draws = [f"card {number} is {fixed[at]}" for number, at in stock if at in fixed]
    sentences = {
        f"Clear {counted(layout.cards, 'card')}, in {tableau_words(layout)}.": True,
        "Clear the waste and the stock too.": game.clears_all,
        "Take Kings alone, and other free cards in pairs that sum to 13.": game.pairs,
        "A card may pair with the one that covers it.": game.pairs and game.pairs.cover_pairs,
        "Play each on the foundation, one rank up or down.": not game.pairs,
        "Covered cards lie face down.": layout.face_down and not layout.face_up,
        f"Covered cards lie face down, but for {len(layout.face_up)}.": layout.face_up,
        f"Every deal has {counted(len(game.fixed), 'fixed card')}.": game.fixed,
        f"The pack is {pack_words(game).replace(',', ' and')}.": game.decks > 1 or game.jokers,
        "A joker plays on anything and takes anything.": game.jokers,
        f"The {pile} starts empty.": is_empty,
        f"The {pile} starts with {first}.": not is_empty,
        f"The stock has {counted(game.stock, 'card')}.": game.stock,
        f"In draw order, {listed(draws, most=10)}.": draws,
        f"Its top is face up, and you have {passes_words(game)} through it.": (
            game.pairs and game.stock
        ),
        "There is no stock.": not game.stock,
        f"That leaves {counted(spare, 'card')} set aside, unseen.": spare,
        f"Its own end rule is {game.rules}.": game.rules,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def describe_rules(variant: Variant) -> str:
    """What a variant adds to `describe_game`."""
    sentences = [] if variant.game.pairs else [_END_RULE_WORDS.get(variant.rules, "")]
    if variant.game.stock:
        sentences += ["Draw only when nothing plays." if variant.must_play else "Draw at any time."]
    if variant.game.pairs:
        sentences.append("An Ace counts 1, a Jack 11 and a Queen 12. The waste's top is free too.")
    return " ".join(sentences)


def game_display(game: Game) -> Picture:
    """A game's name, rules and layout. As text, ## is a face-down card."""
    layout, blank, rules = game.layout, blank_board(game), describe_game(game)
    down = list(map(blank.face_down, range(layout.places)))
    if layout.spots:
        names = [f"{'#' * hidden}{number}" for number, hidden in enumerate(down, start=1)]
        key = "Slots are shown by number, with # if face down."
        drawn = f"{draw_as_it_lies(layout, names)}\n\n{key}\n\n{_slots_display(game)}"
    else:
        piles = zip(down, layout.sizes, strict=True)
        drawn = draw_places(layout, [["##"] * n + ["[]"] * (size - n) for n, size in piles])
    cards = _tableau_html(blank).replace("??", "\xa0")
    markup = _BLOCK.format(f"<p><b>{escape(game.name)}</b>. {rules}</p>{cards}")
    return Picture(f"{game.name}\n{filled(rules)}\n\n{drawn}", markup)


def _slots_display(game: Game) -> Display:
    """What lies on what, as golfsim inferred it from the positions."""
    fixed, covers = dict(game.fixed), enumerate(game.layout.covered_by)
    rows = [
        {"slot": str(slot + 1), "card": str(fixed.get(slot, "any"))}
        | {"covered by": " ".join(str(each + 1) for each in above) or "-"}
        for slot, above in covers
    ]
    return Display("", rows)


def games_display(games: list[Game]) -> Display:
    rows = [
        {
            "name": game.name,
            "tableau": tableau_words(game.layout).replace("1, 2, 3, 4, 5, 6, 7", "1 to 7"),
            "stock": str(game.stock),
            "pack": str(len(game.pack)),
            "play": f"pairs, {passes_words(game)}" if game.pairs else Variant(game=game).rules,
        }
        for game in games
    ]
    notes = [
        "Choose one with --game NAME. A size such as 6x6 (columns by height) or a file such as "
        "mine.toml works too. escalator is Golf on a pyramid; in the three pyramid games, cards go "
        "in pairs that sum to 13. Below, [] is a card and ## a face-down card."
    ]
    return Display("", rows, notes)


def card_html(card: Card, faded: bool = False, face_down: bool = False) -> str:
    """One card. It has its own background under any theme, so that the suits keep their colours."""
    face = RANK_LETTERS[card.rank].replace("T", "10") + SUIT_SYMBOLS.get(card.suit, card.suit)
    ink = "#c00" if card.suit in _RED_SUITS else "#111"
    look = _BACK if face_down else f"color:{ink};background:{'#e4e4e4' if faded else '#fff'}"
    return f'<span style="{_CARD}{look}">{escape(face)}</span>'


def draw_html(position: Position) -> str:
    """A position for a notebook. Covered cards are grey, and face-down ones blue."""
    piles = {"Foundation": card_html(position.foundation)}
    if position.game.pairs:
        waste = "".join(map(card_html, position.pile(len(position.columns))))
        piles = {f"Waste in pass {position.pass_number}, top last": waste or "empty"}
    for label, cards in other_piles(position, "Stock, next card first").items():
        label = label.replace("Unseen", "Unseen, in no order")
        piles[label] = "".join(card_html(card, faded=True) for card in cards) or "empty"
    key = "<div><small>Blue cards lie face down.</small></div>" * position.game.layout.face_down
    lines = "".join(f"<div>{label}: {cards}</div>" for label, cards in piles.items())
    return _BLOCK.format(_tableau_html(position) + key + lines)


def _tableau_html(position: Position) -> str:
    """Each place's cards, under its number."""
    box = f"display:flex;flex-direction:column;align-items:center;flex:none;width:{_PLACE_EMS}em"
    layout, rows = position.game.layout, []
    for row in slot_rows(layout):
        cells, free = [], 0.0
        for at, across in row.items():
            pile, down = position.columns[at], position.face_down(at)
            cards = "".join(
                card_html(card, n < len(pile) or position.is_covered(at), n <= down)
                for n, card in enumerate(pile, start=1)
            )
            number = at + 1 if pile or not layout.overlaps else ""
            cells.append(
                f'<div style="{box};margin-left:{(across - free) * _PLACE_EMS:g}em">'
                f'<small style="opacity:0.6">{number}</small>{cards}</div>'
            )
            free = across + 1
        rows.append(f'<div style="display:flex">{"".join(cells)}</div>')
    return f'<div style="margin-bottom:0.5em;overflow-x:auto">{"".join(rows)}</div>'
