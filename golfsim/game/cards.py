"""Playing cards, and how people spell them.

Suits never affect play; they are kept so that a board looks like its deal.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from golfsim.common.errors import InputError, quoted

RANKS = 13
NO_CARD, ACE, QUEEN, KING, JOKER = 0, 1, 12, 13, 14
UNKNOWN = 15
"""The rank of a hidden card on a board whose writer has never seen it."""
RANK_LETTERS = (*"-A23456789TJQK", "JK", "??")
SUITS = "CDHS"
SUIT_SYMBOLS = dict(zip(SUITS, "♣♦♥♠", strict=True))


class Card(NamedTuple):
    """A rank and a letter of `SUITS`. A joker has no suit, nor has a card given only by rank."""

    rank: int
    suit: str = ""

    def __str__(self) -> str:
        return RANK_LETTERS[self.rank] + self.suit


PACK = tuple(Card(rank, suit) for rank in range(ACE, KING + 1) for suit in SUITS)
"""One deck: AC AD AH AS 2C ... KS."""
ACE_OF_SPADES = Card(ACE, "S")


SPELLING_HELP = "Write cards like AS, 7h, 10D, TD or Q♠, or ranks alone."

_SUIT_NAMES = ("club", "diamond", "heart", "spade")
_RANK_NAMES = "ace two three four five six seven eight nine ten jack queen king"
_RANKS = {
    spelling: rank
    for rank, name in enumerate(_RANK_NAMES.split(), start=ACE)
    for spelling in (name, str(rank), RANK_LETTERS[rank].lower())
}
_SUITS = {
    spelling: suit
    for suit, name, outline in zip(SUITS, _SUIT_NAMES, "♧♢♡♤", strict=True)
    for spelling in (suit.lower(), SUIT_SYMBOLS[suit], outline)
}
_CARDS = {rank: Card(number) for rank, number in _RANKS.items()} | {
    spelling: Card(number, letter)
    for rank, number in (_RANKS | {"0": 10}).items()
    for suit, letter in _SUITS.items()
    for spelling in (rank + suit, suit + rank)
    if len(rank) <= 2
}
_CARDS |= dict.fromkeys(["jk", "joker", "🃏", "🂿", "🃟"], Card(JOKER))
# Unicode's playing cards, which have a Knight between the Jack and the Queen.
_CARDS |= {
    chr(0x1F0A0 + 16 * row + rank + (rank > 11)): Card(rank, suit)
    for row, suit in enumerate("SHDC")
    for rank in range(ACE, KING + 1)
}

_RANK, _SUIT = "(?:10|[2-9atjqk])", f"[{''.join(_SUITS)}]"
_ANY_RANK, _SUIT_NAME = "|".join(_RANKS), "|".join(_SUIT_NAMES)
_SEPARATORS = r"""\s,;:|/\\&+=*•·→"'`‘’“”«»()\[\]{}<>"""  # noqa: RUF001
_WORD = re.compile(
    rf"""\b(?P<rank>{_ANY_RANK})[ _-]?(?:of[ _-]?)?(?P<suit>{_SUIT_NAME})s?\b
    | \b(?P<suit_first>{_SUIT_NAME})s?[ _-]?(?P<rank_last>{_ANY_RANK})\b
    | \b{_RANK}[ ]{_SUIT}(?!\w)
    | \[[ ]?\] | (?<!\S)(?:\*\*+|(?<=\*[ ])\*|\*(?=[ ]\*(?!\S)))(?!\S)
    | [^{_SEPARATORS}\-–—_.]+(?:\.0\b)?
    | (?<![^{_SEPARATORS}])[-–—_.]+(?![^{_SEPARATORS}])""",
    re.VERBOSE | re.IGNORECASE,
)
_GAP = re.compile(r"[-–—_.]+|xx?|empty|none|\[ ?\]", re.IGNORECASE)
_BACK = re.compile(r"[?#*░▒▓█■▮▯🂠]+|x{1,3}", re.IGNORECASE)
_RUN_OF_CARDS = re.compile(f"(?:{_RANK}{_SUIT})+|{_RANK}{{4,}}", re.IGNORECASE)
_CARD_IN_RUN = re.compile(f"{_RANK}{_SUIT}?", re.IGNORECASE)
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufe0e\ufe0f\ufeff]")
_COMMENT = re.compile(r"^\s*#.*|#(?!\d).*|//.*")


class Word(NamedTuple):
    """A word of a line, the index of its first character, and the card it spells, if any."""

    text: str
    start: int
    card: Card | None

    @property
    def is_gap(self) -> bool:
        """Whether it stands for a place without a card."""
        return not self.card and bool(_GAP.fullmatch(self.text))

    @property
    def is_back(self) -> bool:
        """Whether it stands for a face-down card. XX may be this or a gap."""
        return not self.card and bool(_BACK.fullmatch(self.text))

    @property
    def is_unknown(self) -> bool:
        return not (self.card or self.is_gap or self.is_back)

    @property
    def has_suit(self) -> bool:
        return bool(self.card and self.card.suit)

    @property
    def is_surely_a_card(self) -> bool:
        """A rank alone may be a number or a label instead."""
        return self.has_suit or self.card == Card(JOKER)


class WrittenCard(NamedTuple):
    card: Card
    line: int


def written_cards(words: Iterable[Word], line: int) -> list[WrittenCard]:
    """The cards among some words. Every other word must be a gap."""
    cards = []
    for word in words:
        if word.card:
            cards.append(WrittenCard(word.card, line))
        elif word.is_back and not word.is_gap:
            raise InputError(
                f"Line {line}: {quoted(word.text)} stands for a card that is face down or not "
                "known. Write which it is: only a card that the game hides may be left unknown."
            )
        elif not word.is_gap:
            hint = SPELLING_HELP
            if re.match(r"\w{1,2}\?", word.text):
                hint = f"If the file has lost its suit symbols, save it as UTF-8. {hint}"
            raise InputError(f"Line {line}: {quoted(word.text)} is not a card. {hint}")
    return cards


def check_pack(cards: Iterable[WrittenCard], decks: int, jokers: int) -> None:
    """Refuse more of a card, or of a rank, than a pack has."""
    by_rank: dict[int, list[WrittenCard]] = {}
    named = (each for each in cards if each.card.rank != UNKNOWN)
    for card, line in sorted(named, key=lambda written: written.line):
        earlier = by_rank.setdefault(card.rank, [])
        twins = [other.line for other in earlier if card.suit and card == other.card]
        if len(twins) == decks:
            times = "twice" if decks == 1 else "three times"
            first = "on that line" if twins[0] == line else f"also on line {twins[0]}"
            raise InputError(f"Line {line}: {card} appears {times} ({first}). Correct one.")
        if card.rank == JOKER and len(earlier) == jokers:
            raise InputError(f"Line {line}: JK is a joker; the pack has {jokers}.")
        if card.rank != JOKER and len(earlier) == len(SUITS) * decks:
            lines = ", ".join(str(other.line) for other in earlier)
            raise InputError(
                f"Line {line}: {card} is a {'fifth' if decks == 1 else 'ninth'} card of rank "
                f"{RANK_LETTERS[card.rank]} (the others are on lines {lines}). "
                "A deck has four; correct one."
            )
        earlier.append(WrittenCard(card, line))


def card_or_gap(word: Word, line: int, gap: str = "leave it out") -> InputError:
    return InputError(
        f"Line {line}: {quoted(word.text)} may be a face-down card or an empty place. If it is a "
        f"card, write which, as every card of the tableau is needed. If not, {gap}."
    )


def backs_as_cards(words: Sequence[Word]) -> list[Word]:
    """For where cards lie face down: there a back is a card, of unknown rank."""
    return [word._replace(card=Card(UNKNOWN)) if word.is_back else word for word in words]


def clean(line: str) -> str:
    """A line without its comment, and without what word processors and phones slip in."""
    return split_comment(line)[0]


def split_comment(line: str) -> tuple[str, str]:
    """A clean line, and its comment. In "Stock: [###]" or "## 9C 3D", the marks are card backs."""
    line = unicodedata.normalize("NFKC", _INVISIBLE.sub("", line))
    comment = _COMMENT.search(line)
    if not comment:
        return line, ""
    before, words = line[: comment.start()], split_words(comment[0][:200])
    opens_a_back = re.match(r"\s*#(?:#+(?!\w)|\s+#|[])>])", comment[0])
    has_cards = before.strip() or any(word.is_surely_a_card for word in words)
    if opens_a_back and has_cards and not any(w.is_unknown and w.text.isalpha() for w in words):
        return line, ""
    return before, comment[0]


def split_words(line: str) -> list[Word]:
    """The words of a line, whatever separates them.

    >>> [str(word.card) for word in split_words("10h, q♠ ace of clubs/7 5S-JH")]
    ['TH', 'QS', 'AC', '7', '5S', 'JH']
    """
    words = []
    for match in _WORD.finditer(line):
        text, start = match[0].removesuffix(".0"), match.start()  # A spreadsheet's 5.0.
        spelling = text.lower().replace(" ", "")
        rank, suit = match["rank"] or match["rank_last"], match["suit"] or match["suit_first"]
        if suit and text.isascii():
            words.append(Word(text, start, Card(_RANKS[rank.lower()], suit[0].upper())))
        elif spelling not in _CARDS and not text.isdigit() and _RUN_OF_CARDS.fullmatch(text):
            for part in _CARD_IN_RUN.finditer(text):
                words.append(Word(part[0], start + part.start(), _CARDS.get(part[0].lower())))
        else:
            words.append(Word(text, start, _CARDS.get(spelling)))
    return words


def is_prose(words: Sequence[Word]) -> bool:
    """Whether a line is a title, such as "Tuesday, hole 3", and not cards with a misspelling."""
    unknown = sum(word.is_unknown for word in words)
    # Plain numbers are at home in titles, so they count for less than other cards.
    cards = sum(0.4 if word.text.isdigit() else 1 for word in words if word.card)
    return unknown > cards


def spelt_card(text: str) -> Card | None:
    """The card that some text is, if it is one and nothing else."""
    words = split_words(text)
    return words[0].card if len(words) == 1 and words[0].text == text else None


def named_card(value: object) -> Card:
    """A card, or a rank alone, as a game file names it.

    >>> [str(named_card(each)) for each in ("10h", "K♠", 12, "JK")]
    ['TH', 'KS', 'Q', 'JK']
    """
    if card := spelt_card(clean(str(value)).strip()):
        return card
    raise not_a_card(value)


def not_a_card(value: object) -> InputError:
    return InputError(f"{quoted(value)} is not a card. {SPELLING_HELP}")
