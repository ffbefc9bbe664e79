"""Deal lists: a user's own deals, one a line, as 52 cards in deal order.

Plainly spelt lines are read in bulk. Any other goes through `_Reader.read_line`, which decides
what a line means and words every complaint.
"""

import re
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

import numpy as np

from golfsim.boards.spelling import Word, clean, is_prose, split_words
from golfsim.boards.written import check_one_deck, written_cards
from golfsim.deals.decks import LISTED_DECK, Deck
from golfsim.deals.plain_deals import read_plain_deals, with_suits
from golfsim.errors import InputError, Notify, warn
from golfsim.files import read_text
from golfsim.game.cards import PACK
from golfsim.game.games import GOLF, Game
from golfsim.game.rules import COLUMN_HEIGHT, DECK_SIZE

MAX_LIST_BYTES = 500_000_000

_BATCH_CHARACTERS = 1 << 20
_ORDER = "columns 1 to 7 (each from buried to exposed), the foundation, the stock in draw order"
_PILES_IN_ORDER = (r"\bcol(umn)?s?(?![a-z])|tableau", "foundation|waste", "stock|talon")
_STRETCH_OF_CARDS = re.compile(r"(?:[2-9ATJQK][CDHS]?){12}", re.IGNORECASE)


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
    game: Game = GOLF,
) -> Deck:
    """The deck that a user's options name, where None is an option not given."""
    if deals_file is None:
        return Deck("golfsim" if deck is None else str(deck).strip().lower(), seed or 0, game=game)
    if deck not in (None, LISTED_DECK):
        raise InputError("A file of deals takes the place of a deck. Give one or the other.")
    return Deck(LISTED_DECK, seed or 0, read_deal_list(deals_file, notify=notify), game=game)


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
        self.trail = 0  # And after them.
        self.notices: dict[str, str] = {}  # The first of each kind.

    def read_batch(self, text: str) -> bytes:
        lines, deals = text.split("\n"), []
        opening = 0
        while self.lead is None and opening < len(lines):
            deals.append(self.read_line(lines[opening]))
            opening += 1
        lines = lines[opening:]
        if lines:
            plain = read_plain_deals("\n".join(lines), self.lead or 0, self.trail)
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
            if len(split_words(line)) >= DECK_SIZE:  # A spreadsheet's "#N/A" starts a comment.
                self._note_skipped()
            return b""
        # Cards run together, with one slip, make a single unknown word.
        if is_prose(words) and not _STRETCH_OF_CARDS.search(line):
            self._skip_heading(line)
            return b""
        lead, cards = self._find_cards(words)
        written = written_cards(cards, self.lines_read)
        if len(written) != DECK_SIZE:
            raise InputError(
                f"Line {self.lines_read} has {len(written)} cards. Each line has all {DECK_SIZE} "
                f"of a deal: {_ORDER}. Number every deal or none."
            )
        check_one_deck(written)
        if self.lead is None:
            self.lead, self.trail = lead, len(words) - lead - DECK_SIZE
        self._count_deal(words[lead - 1].text.encode() if lead else b"")
        if all(card.suit for card, _ in written):
            return bytes(PACK.index(card) for card, _ in written)
        return with_suits(np.array([[card.rank for card, _ in written]])).tobytes()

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
        if not _in_deal_order(line.lower()):
            raise InputError(
                f"Line {self.lines_read}: the heading has the cards in another order. "
                f"Rearrange them: {_ORDER}."
            )
        if self.deals_read:
            self._note_skipped()

    def _note_skipped(self) -> None:
        notice = f"Comments or titles were skipped, the first being line {self.lines_read}."
        self.notices.setdefault("skipped", notice)

    def _count_deal(self, own_number: bytes) -> None:
        self.deals_read += 1
        if own_number.isdigit() and own_number.lstrip(b"0") != b"%d" % self.deals_read:
            self.notices.setdefault(
                "numbers",
                f"Deals are numbered by their place in the file, not by its own numbers: line "
                f"{self.lines_read} says {own_number[:20].decode()} and is deal {self.deals_read}.",
            )


def _in_deal_order(heading: str) -> bool:
    """Whether the piles and the numbered fields that a heading names, if any, come in order."""
    starts = [match.start() for names in _PILES_IN_ORDER if (match := re.search(names, heading))]
    fields: dict[str, list[int]] = {}
    for name, number in re.findall(r"\b([a-z]+)[ _]?(\d\d?)", heading):
        fields.setdefault(name, []).append(int(number))
    series = {name: numbers for name, numbers in fields.items() if len(numbers) >= COLUMN_HEIGHT}
    by_rows = "row" in series or "r" in series
    return not by_rows and all(each == sorted(each) for each in (starts, *series.values()))
