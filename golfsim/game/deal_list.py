"""Deal lists: a user's own deals, one a line, as 52 cards in deal order.

Plainly spelt lines are read in bulk. Any other goes through `_Reader.read_line`, which decides
what a line means and words every complaint.
"""

import re
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from golfsim.errors import InputError
from golfsim.game.card_words import Word, clean, is_prose, split_words
from golfsim.game.cards import PACK, RANK_LETTERS, SUITS
from golfsim.game.decks import LISTED_DECK, Deck
from golfsim.game.drawing import SUIT_SYMBOLS
from golfsim.game.notices import Notify, warn
from golfsim.game.rules import DECK_SIZE
from golfsim.game.written_board import check_one_deck, written_cards
from golfsim.text import read_text

MAX_LIST_BYTES = 500_000_000

_BATCH_CHARACTERS = 1 << 20
_ORDER = "columns 1 to 7 (each from buried to exposed), the foundation, the stock in draw order"
_PILES_IN_ORDER = ("col|tableau", "foundation|waste", "stock|talon")
_SEPARATORS_TO_SPACES = bytes.maketrans(b'\t,;|:"', b"      ")
_NUMBERED_RANKS = [(str(rank).encode(), RANK_LETTERS[rank].encode()) for rank in range(10, 14)]
_SUIT_LETTERS = [(symbol.encode(), suit.encode()) for suit, symbol in SUIT_SYMBOLS.items()]
_NOT_A_CARD = 100
_PACK_INDEXES = np.arange(DECK_SIZE, dtype=np.uint8)


def _table(values: dict[str, int]) -> bytes:
    return bytes(values.get(chr(byte), _NOT_A_CARD) for byte in range(256))


# A card's index in the pack is the sum of these two.
_RANK_PART = _table({RANK_LETTERS[card.rank]: PACK.index(card) for card in PACK[::4]} | {"1": 0})
_SUIT_PART = _table({suit: index for index, suit in enumerate(SUITS)})


def read_deal_list(path: str | PathLike[str], *, notify: Notify = warn) -> bytes:
    """The deals of a file, for `Deck`: 52 indexes into the pack for each.

    Deals are numbered by their place in the file. Cards without suits are given some.

    >>> _ = Path("deals.txt").write_text("A23456789TJQK" * 4)
    >>> list(read_deal_list("deals.txt")[:3])
    [0, 4, 8]
    """
    if Path(path).suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{path} is a workbook. Save the sheet as CSV, one deal a row.")
    text = read_text(Path(path).expanduser(), "deal list", MAX_LIST_BYTES)
    reader = _Reader()
    try:
        listed = b"".join(reader.read_batch(batch) for batch in _batches(text))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if not listed:
        raise InputError(f"{path} holds no deals. Give one a line, as 52 cards: {_ORDER}.")
    for notice in reader.notices.values():
        notify(f"{path}: {notice}")
    return listed


def chosen_deck(
    deck: str | None,
    seed: int | None,
    deals_file: str | PathLike[str] | None,
    notify: Notify = warn,
) -> Deck:
    """The deck that a user's options name, where None is an option not given."""
    if deals_file is None:
        return Deck("golfsim" if deck is None else deck, seed or 0)
    if deck not in (None, LISTED_DECK):
        raise InputError("A file of deals takes the place of a deck. Give one or the other.")
    return Deck(LISTED_DECK, seed or 0, read_deal_list(deals_file, notify=notify))


def format_deal_list(listed: bytes, first: int = 1) -> str:
    """The text of a deal list, numbered from `first`.

    >>> format_deal_list(bytes(range(52)))[:16]
    '1 AC AD AH AS 2C'
    """
    names = np.array([f" {card}" for card in PACK], "S3")
    deals = names[np.frombuffer(listed, np.uint8)].view(f"S{3 * DECK_SIZE}").tolist()
    return "".join(f"{number}{deal.decode()}\n" for number, deal in enumerate(deals, start=first))


def _batches(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BATCH_CHARACTERS)
        end = len(text) if end < 0 else end
        yield text[start:end]
        start = end + 1


class _Reader:
    def __init__(self) -> None:
        self.lines_read = 0
        self.deals_read = 0
        self.lead: int | None = None  # Words before the cards, going by the first deal.
        self.notices: dict[str, str] = {}  # The first of each kind.

    def read_batch(self, text: str) -> bytes:
        lines, deals = text.split("\n"), []
        opening = 0
        while self.lead is None and opening < len(lines):
            deals.append(self.read_line(lines[opening]))
            opening += 1
        lines = lines[opening:]
        if lines:
            plain = _read_plain("\n".join(lines), self.lead or 0)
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
        words = [word for word in split_words(clean(line)) if not word.is_gap]
        if not words:
            return b""
        if is_prose(words) and sum(word.has_suit for word in words) < DECK_SIZE // 2:
            self._skip_heading(line)
            return b""
        lead, cards = self._find_cards(words)
        written = written_cards(cards, self.lines_read)
        if len(written) != DECK_SIZE:
            raise InputError(
                f"Line {self.lines_read} has {len(written)} cards. A deal list has all "
                f"{DECK_SIZE} of a deal on each line: {_ORDER}."
            )
        check_one_deck(written)
        if self.lead is None:
            self.lead = lead
        self._count_deal(words[lead - 1].text.encode() if lead else b"")
        ranks = np.array([[card.rank for card, _ in written]])
        if all(card.suit for card, _ in written):
            return bytes(PACK.index(card) for card, _ in written)
        return _with_suits(ranks).tobytes()

    def _find_cards(self, words: list[Word]) -> tuple[int, list[Word]]:
        """Leave out the number or name before the cards, and notes after them."""
        suited = [index for index, word in enumerate(words) if word.has_suit]
        if len(suited) >= DECK_SIZE:
            return suited[0], words[suited[0] : suited[-1] + 1]
        # A number can be a rank too, so every line must lead with as many words as the first.
        while len(words) > DECK_SIZE + (self.lead or 0) and words[-1].is_unknown:
            words = words[:-1]
        labels = next(
            (n for n, word in enumerate(words) if word.card and not word.text.isdigit()), len(words)
        )
        spare = labels if len(suited) > DECK_SIZE // 2 else max(len(words) - DECK_SIZE, 0)
        lead = min(labels, spare if self.lead is None else self.lead)
        return lead, words[lead:]

    def _skip_heading(self, line: str) -> None:
        found = (re.search(names, line, re.IGNORECASE) for names in _PILES_IN_ORDER)
        starts = [match.start() for match in found if match]
        if starts != sorted(starts):
            raise InputError(
                f"Line {self.lines_read}: the heading has the piles in another order. "
                f"Rearrange them: {_ORDER}."
            )
        if self.deals_read:
            notice = f"Lines without a deal were skipped, the first being line {self.lines_read}."
            self.notices.setdefault("skipped", notice)

    def _count_deal(self, own_number: bytes) -> None:
        self.deals_read += 1
        if own_number.isdigit() and own_number.lstrip(b"0") != b"%d" % self.deals_read:
            self.notices.setdefault(
                "numbers",
                f"Deals are numbered by their place in the file, not by its own numbers: line "
                f"{self.lines_read} says {own_number[:20].decode()} and is deal {self.deals_read}.",
            )


def _read_plain(text: str, lead: int) -> Iterable[tuple[bytes, bytes]]:
    """Each line's own number and its deal, or no bytes unless it is plainly a whole deck."""
    data = text.encode().upper().translate(_SEPARATORS_TO_SPACES)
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
    if b"1" in data:
        for number, letter in _NUMBERED_RANKS:
            data = data.replace(number, letter)
    lines = data.translate(None, b" ").split(b"\n")
    deals = [b""] * len(lines)
    for width in (DECK_SIZE, 2 * DECK_SIZE):
        chosen = [index for index, line in enumerate(lines) if len(line) == width]
        cards, whole = _decks(b"".join([lines[index] for index in chosen]), width > DECK_SIZE)
        rows = cards.view(f"V{DECK_SIZE}").ravel().tolist()
        for index, row, is_whole in zip(chosen, rows, whole.tolist(), strict=True):
            deals[index] = row if is_whole else b""
    return zip(numbers, deals, strict=True)


def _is_label(words: list[bytes]) -> bool:
    return words[-1].isdigit() and words[0].isalnum()


def _decks(letters: bytes, suited: bool) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """Rows of indexes into the pack, and whether each holds every card once."""

    def look_up(text: bytes, table: bytes) -> NDArray[np.uint8]:
        return np.frombuffer(text.translate(table), np.uint8).reshape(-1, DECK_SIZE)

    if suited:
        cards = look_up(letters[::2], _RANK_PART) + look_up(letters[1::2], _SUIT_PART)
        bits = np.uint64(1) << np.minimum(cards, DECK_SIZE)
        return cards, np.bitwise_or.reduce(bits, axis=1) == 2**DECK_SIZE - 1
    ranks = look_up(letters, _RANK_PART)
    cards = _with_suits(ranks)
    return cards, (cards - cards % len(SUITS) == ranks).all(axis=1)


def _with_suits(ranks: NDArray[np.integer]) -> NDArray[np.uint8]:
    """Indexes into the pack, giving the cards of each rank their suits in the order met."""
    cards = np.empty(ranks.shape, np.uint8)
    np.put_along_axis(cards, ranks.argsort(axis=1, kind="stable"), _PACK_INDEXES, axis=1)
    return cards
