"""Deals written one a line, as their cards in deal order.

Plainly spelt lines are read in bulk. Any other goes through `_Reader.read_line`, which decides
what a line means and words every complaint.
"""

import re
from collections.abc import Iterable

import numpy as np

from golfsim.common.errors import InputError, quoted
from golfsim.game.cards import (
    ACE,
    RANK_LETTERS,
    SUIT_SYMBOLS,
    SUITS,
    Card,
    Word,
    check_pack,
    clean,
    is_prose,
    split_words,
    written_cards,
)
from golfsim.game.deals.decks import NOT_A_CARD, Deck, listed_deal, pack_indexes
from golfsim.game.games import GAMES, GOLF, Game

KEEPS_NUMBERS = "# Keep these deal numbers"
"""Above a list's deals, this makes the number before each its own. Otherwise they go by place."""

_BATCH_CHARACTERS = 1 << 20
_PILES_IN_ORDER = (r"\bcol(umn)?s?(?![a-z])|tableau", "foundation|waste", "stock|talon")
_CARD = "(?i:(?:10|[2-9ATJQK])[CDHS]?)"
_STRETCH_OF_CARDS = re.compile(_CARD + "{12}")
# What spreadsheets and data frames put in a cell that has no value.
_ERROR_CELL = r"\#(?:N[/.]?[ABDV]\b|[¡¿]?[A-ZÀ-Þ/0]{3,12}[!?])|Err:\d+"
_NO_DEAL = re.compile(
    rf"""[\d\s,;|"]*(?:{_ERROR_CELL}).*
    | [\d\s,;|"]*(?:<?(?i:na|n/a|nan|null|none)>?[\s,;|"]*)+""",
    re.VERBOSE,
)

_SEPARATORS_TO_SPACES = bytes.maketrans(b"\t,;|:\"'[]()", b" " * 11)
_NUMBERED_RANKS = [(str(rank).encode(), RANK_LETTERS[rank].encode()) for rank in range(10, 14)]
_SUIT_LETTERS = [(symbol.encode(), suit.encode()) for suit, symbol in SUIT_SYMBOLS.items()]
_JOKER_LETTER = b"j"  # Free, as the text is in upper case.
# A card's code, as `pack_indexes` takes it, is the sum of its two letters' parts.
_RANK_PARTS = {letter: len(SUITS) * n for n, letter in enumerate("A23456789TJQKj")} | {"1": 0}
_SUIT_PARTS = {suit: index for index, suit in enumerate(SUITS)} | {"j": 0}
_RANK_PART = bytes(_RANK_PARTS.get(chr(byte), NOT_A_CARD) for byte in range(256))
_SUIT_PART = bytes(_SUIT_PARTS.get(chr(byte), NOT_A_CARD) for byte in range(256))


def read_deal_lines(text: str, game: Game) -> tuple[Deck, list[str]]:
    """The deals of some lines, and notices. Cards without suits are given some."""
    reader = _Reader(game)
    batches = re.finditer(rf"(?s)(.{{1,{_BATCH_CHARACTERS}}}[^\n]*)\n?", text)
    if listed := b"".join(reader.read_batch(batch[1].split("\n")) for batch in batches):
        return Deck.of_list(listed, game, [*(reader.numbered or ())]), [*reader.notices.values()]
    # With no other deals, lines that start like "#1," are numbered and not commented out.
    numbered, count = re.subn(r'(?m)^([ "]*)#(?=\d)', r"\1", text)
    if count:
        return read_deal_lines(numbered, game)
    raise InputError(
        f"It holds no deals. Give one a line, as {game.dealt} cards: {_deal_order(game)}. "
        "Or list deal numbers under the heading `deal`."
    )


def spelt_deals(listed: bytes, game: Game) -> list[str]:
    """The cards dealt in each deal, as a line has them."""
    names = np.array([f" {card}" for card in game.pack], "S3")
    rows = np.frombuffer(listed, np.uint8).reshape(-1, len(names))[:, : game.dealt]
    lines = np.ascontiguousarray(names[rows]).view(f"S{3 * game.dealt}").ravel().tolist()
    return [line[1:].decode() for line in lines]


def _deal_order(game: Game) -> str:
    """What a line holds, in words."""
    places = f"1 to {game.layout.places}"
    columns = f"columns {places} (each from buried to exposed)"
    words = f"slots {places}" if game.layout.overlaps else columns
    words += ", the foundation" * (game.foundation != "none")
    return words + ", the stock in draw order" * bool(game.stock)


class _Reader:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.lines_read = 0
        self.deals_read = 0
        self.lead: int | None = None  # Words before the cards, going by the first deal.
        self.trail = 0  # And after them.
        self.numbered: dict[int, int] | None = None  # The line of each number, if they are kept.
        self.notices: dict[str, str] = {}  # The first of each kind.

    def read_batch(self, lines: list[str]) -> bytes:
        deals: list[bytes] = []
        while self.lead is None and len(deals) < len(lines):
            deals.append(self.read_line(lines[len(deals)]))
        if lines := lines[len(deals) :]:
            plain = read_plain_deals("\n".join(lines), self.lead or 0, self.trail, self.game)
            for line, (number, deal) in zip(lines, plain, strict=True):
                if deal:
                    self.lines_read += 1
                    self._count_deal(number)
                deals.append(deal or self.read_line(line))
        return b"".join(deals)

    def read_line(self, line: str) -> bytes:
        """The deal on the next line: no bytes if it is blank, a comment or a heading."""
        self.lines_read += 1
        if len(line) > _BATCH_CHARACTERS:
            raise InputError(f"Line {self.lines_read} is far too long. Give one deal a line.")
        if not self.deals_read and KEEPS_NUMBERS[2:].lower() in " ".join(line.lower().split()):
            self.numbered = {}
            return b""
        words = [word for word in split_words(clean(line)) if not word.is_gap]
        is_bare_number = self.lead and len(words) == 1 and words[0].text.isdigit()
        if is_bare_number or _NO_DEAL.fullmatch(line):
            raise InputError(
                f"Line {self.lines_read} has {quoted(line.strip())} where a deal should be. Fill "
                "it in, or delete the line; skipping it would renumber the deals after it."
            )
        if not words or self._is_heading(line, words):
            is_commented_out = not words and len(split_words(line)) >= self.game.dealt
            if is_commented_out or (words and self.deals_read):
                notice = f"Comments or titles were skipped, the first being line {self.lines_read}."
                self.notices.setdefault("skipped", notice)
            return b""
        lead, card_words = self._find_cards(words)
        cards = self._whole_deal(card_words, words)
        if self.lead is None:
            self.lead, self.trail = lead, len(words) - lead - len(cards)
        self._count_deal(words[lead - 1].text.encode() if lead else b"")
        return listed_deal(cards, self.game)

    def _is_heading(self, line: str, words: list[Word]) -> bool:
        """Whether a line is a title or a heading, and not a deal with a slip or two in it."""
        # Cards run together, with one slip, make a single unknown word.
        if not is_prose(words) or _STRETCH_OF_CARDS.search(line):
            return False
        rest, cards = re.subn(_CARD, "", clean(line))
        is_whole = cards >= self.game.dealt - 2 and len(re.sub(r"[\W\d_]", "", rest)) <= 2
        if is_whole and not re.search(r"\b1\W+2\W+3\W+4\b", line):  # A heading may number them.
            return False
        if not _in_deal_order(line.lower()):
            raise InputError(
                f"Line {self.lines_read}: the heading has the cards in another order. "
                f"Rearrange them: {_deal_order(self.game)}."
            )
        return True

    def _find_cards(self, words: list[Word]) -> tuple[int, list[Word]]:
        """Leave out the number or name before the cards, and notes after them."""
        size = self.game.dealt
        suited = [index for index, word in enumerate(words) if word.is_surely_a_card]
        if len(suited) >= size:
            return suited[0], words[suited[0] : suited[-1] + 1]
        # A number can be a rank too, so every line must lead with as many words as the first.
        while len(words) > size + (self.lead or 0) and not words[-1].card:
            words = words[:-1]
        labels = next(
            (n for n, word in enumerate(words) if word.card and not word.text.isdigit()), len(words)
        )
        spare = labels if len(suited) > len(words) // 2 else max(len(words) - size, 0)
        lead = min(labels, spare if self.lead is None else self.lead)
        return lead, words[lead:]

    def _whole_deal(self, card_words: list[Word], words: list[Word]) -> list[Card]:
        game, line = self.game, self.lines_read
        written = written_cards(card_words, line)
        if len(written) != game.dealt:
            fits = [name for name, other in GAMES.items() if other.dealt == len(written)]
            remedy = "Number every deal or none."
            if fits and not self.deals_read:
                remedy = f"That many would fit --game {fits[0]}."
            elif unknown := [word for word in words if word.is_unknown and not word.text.isdigit()]:
                remedy = f"{quoted(unknown[0].text)} is not a card."
            elif len(words) == 1:
                remedy = "Or list deal numbers under the heading `deal`."
            raise InputError(
                f"Line {line} has {len(written)} cards. Each line has all {game.dealt} of a deal: "
                f"{_deal_order(game)}. {remedy}"
            )
        check_pack(written, game.decks, game.jokers)
        cards = [card for card, _ in written]
        if game.foundation == "ace" and (start := cards[game.layout.cards]).rank != ACE:
            raise InputError(
                f"Line {line}: the foundation of {game} starts with AS, not {start}. "
                f"A line has {_deal_order(game)}."
            )
        return cards

    def _count_deal(self, own_number: bytes) -> None:
        self.deals_read += 1
        if self.numbered is not None:
            number = int(own_number) if own_number.isdigit() and len(own_number) < 30 else 0
            if not number or self.numbered.setdefault(number, self.lines_read) != self.lines_read:
                raise InputError(
                    f"Line {self.lines_read} needs a number, from 1, that no other deal has. Or "
                    f"take out the line {KEEPS_NUMBERS!r}, to number the deals by their place."
                )
        elif own_number.isdigit() and own_number.lstrip(b"0") != b"%d" % self.deals_read:
            self.notices.setdefault(
                "numbers",
                f"Deals are numbered by their place in the file, not by its own numbers: line "
                f"{self.lines_read} says {own_number[:21].decode()} and is deal {self.deals_read}. "
                f"To keep them, start the file with the line {KEEPS_NUMBERS!r}.",
            )


def _in_deal_order(heading: str) -> bool:
    """Whether the piles and the numbered fields that a heading names, if any, come in order."""
    starts = [match.start() for names in _PILES_IN_ORDER if (match := re.search(names, heading))]
    fields: dict[str, list[int]] = {}
    for name, number in re.findall(r"\b([a-z]+)[ _]?(\d{1,3})", heading):
        fields.setdefault(name, []).append(int(number))
    series = {name: found for name, found in fields.items() if len(found) >= GOLF.layout.sizes[0]}
    by_rows = "row" in series or "r" in series
    return not by_rows and all(each == sorted(each) for each in (starts, *series.values()))


def read_plain_deals(text: str, lead: int, trail: int, game: Game) -> Iterable[tuple[bytes, bytes]]:
    """Each line's own number and its deal, or no bytes unless it is plainly a whole deal.

    `lead` and `trail` count the words before and after the cards of a line.
    """
    data = text.encode().upper().translate(_SEPARATORS_TO_SPACES)
    if b"." in data:
        data = data.replace(b".0", b"")
    if not data.isascii():
        for symbol, letter in _SUIT_LETTERS:
            data = data.replace(symbol, letter)
    numbers = [b""] * (data.count(b"\n") + 1)
    if lead:
        fields = [line.split(None, lead) for line in data.split(b"\n")]
        # What leads a deal is not a card, and a line that starts with "#" is a comment.
        fields = [f if len(f) > lead and _is_label(f[:lead]) else [b"", b""] for f in fields]
        numbers = [line[-2] for line in fields]
        data = b"\n".join([line[-1] for line in fields])
    if trail:
        data = b"\n".join([(line.rsplit(None, trail) or [b""])[0] for line in data.split(b"\n")])
    if b"1" in data:
        for number, letter in _NUMBERED_RANKS:
            data = data.replace(number, letter)
    if game.jokers:
        data = data.replace(b"JK", _JOKER_LETTER * 2)
    lines = data.translate(None, b" ").split(b"\n")
    deals = [b""] * len(lines)
    for suited in (True,) if game.jokers else (False, True):
        width = game.dealt * (1 + suited)
        chosen = [index for index, line in enumerate(lines) if len(line) == width]
        letters = b"".join([lines[index] for index in chosen])
        codes = np.frombuffer(letters[:: 1 + suited].translate(_RANK_PART), np.uint8)
        if suited:
            codes = codes + np.frombuffer(letters[1::2].translate(_SUIT_PART), np.uint8)
        cards, whole = pack_indexes(codes.reshape(-1, game.dealt), game, suited)
        rows = cards.view(f"V{len(game.pack)}").ravel().tolist()
        for index, row, is_whole in zip(chosen, rows, whole.tolist(), strict=True):
            deals[index] = row if is_whole else b""
    return zip(numbers, deals, strict=True)


def _is_label(words: list[bytes]) -> bool:
    return (words[-1].isdigit() or len(words[-1]) > 3) and words[0][:1].isalnum()
