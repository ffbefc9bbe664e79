"""From the words of a pile to its cards. Every word is understood here, or refused."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from golfsim.common.errors import InputError, quoted
from golfsim.game.boards.remarks import check_complete, stated_count
from golfsim.game.boards.written import WrittenBoard, WrittenCard, written_cards
from golfsim.game.cards import Word, backs_as_cards
from golfsim.game.drawing import ONE_CARD

_HIDDEN = re.compile(r"face.?down|unknown|hidden|unseen|not known", re.IGNORECASE)
_SIZE_WORD = re.compile(r"cards?|left|remaining|face|down|facedown|unknown|hidden|unseen|×", re.I)
_NUMBER = re.compile(r"[x×]?([0-9]{1,2})[x×]?", re.IGNORECASE)
_EMPTY = re.compile(r"\b(?:empty|none|no cards|gone|used|exhausted|finished|0)\b", re.IGNORECASE)
_DASHES = ("-", "–", "—")


@dataclass(frozen=True)
class CardLine:
    """A line of cards. `text` has spaces in place of its label and its `remark`."""

    number: int
    text: str
    words: Sequence[Word]
    remark: str = ""
    label: int | None = None
    kind: str = ""  # "column" or "row", if the label says so.

    @property
    def cards(self) -> list[WrittenCard]:
        return written_cards(self.words, self.number)


def read_column(line: CardLine, size: int, bulleted: bool = False) -> list[WrittenCard]:
    """A line's cards, for a column that is dealt `size`. Gaps may follow them, but not underlie."""
    cards, words = line.cards, _without_dashes(line.words[bulleted:])
    if len(cards) < size:
        check_complete(line.remark, line.number, len(cards))
        _check_no_count(line)
        for index, word in enumerate(words):
            if word.is_gap and any(later.card for later in words[index:]):
                raise card_or_gap(word, line.number)
            if word.is_back and len(words) > 1:
                raise card_or_gap(word, line.number)
    return cards


def card_or_gap(word: Word, line: int, gap: str = "leave it out") -> InputError:
    return InputError(
        f"Line {line}: {quoted(word.text)} may be a face-down card or an empty place. If it is a "
        f"card, write which, as every card of the tableau is needed. If not, {gap}."
    )


def tells_a_size(words: Sequence[Word]) -> bool:
    """Whether some words name no card, but at most say how many there are."""
    numbers = [word for word in words if _NUMBER.fullmatch(word.text)]
    rest = (word for word in words if word not in numbers[:1])
    return len(numbers) <= 1 and all(
        word.is_back or word.is_gap or _SIZE_WORD.fullmatch(word.text) for word in rest
    )


def read_stock(board: WrittenBoard, lines: list[CardLine]) -> None:
    """Add the stock, or its size if it is face down, to a board that has all its other cards."""
    words = [word for line in lines for word in line.words]
    if tells_a_size(words) and not _is_one_card(board, lines[0], words):
        _read_size(board, lines, words)
        return
    lines = [replace(line, words=backs_as_cards(line.words)) for line in lines]
    stock = board.piles["stock"] = [card for line in lines for card in line.cards]
    if len(stock) < board.game.stock:
        for line in lines:
            _check_whole_stock(line, len(stock))


def _is_one_card(board: WrittenBoard, line: CardLine, words: list[Word]) -> bool:
    """Whether a stock such as "11" is a Jack, and not eleven cards."""
    if len(words) != 1 or not (card := words[0].card) or ONE_CARD in line.remark:
        return len(words) == 1 and bool(words[0].card)
    count, absent = card.rank, [each.rank for each in board.absent()]
    is_sized = _HIDDEN.search(line.remark) or stated_count(line.remark) == count
    if board.has_suits or is_sized or len(absent) == count or count not in absent:
        return False
    if len(absent) > 1:
        raise InputError(
            f"Line {line.number}: '{count}' may be the size of the stock, or its one card, {card}. "
            f"For the size, write 'Stock: {count} cards'. For the card, write 'Stock: {card} "
            f"{ONE_CARD}'."
        )
    return True


def _read_size(board: WrittenBoard, lines: list[CardLine], words: list[Word]) -> None:
    """Read a stock that shows no card. It is face down, or empty."""
    said, line = " ".join(each.text + each.remark for each in lines).strip(" \t,;"), lines[0].number
    numbers = [int(match[1]) for word in words if (match := _NUMBER.fullmatch(word.text))]
    count = numbers[0] if numbers else stated_count(said)
    backs = sum(word.is_back and (not numbers or word.text.lower() != "x") for word in words)
    if backs > 1 and count not in (None, backs):
        raise InputError(
            f"Line {line}: the stock shows {backs} face-down cards, and the number {count}. "
            "Give its size once, as in 'Stock: 16 cards', or list all its cards."
        )
    if count or (count is None and (backs or _HIDDEN.search(said))):
        board.face_down = backs if backs > 1 or ONE_CARD in said else count
        return
    gaps = [word.text for word in words if word.is_gap]
    is_doubtful = len(gaps) > 1 or "..." in gaps or (said and board.is_untouched)
    if is_doubtful and not _EMPTY.search(said):
        raise InputError(
            f"Line {line}: {quoted(said)} may be an empty stock, or one that is face down. "
            "Write 'Stock: empty', or its size, as in 'Stock: 16 cards'."
        )
    board.piles["stock"] = []


def _check_whole_stock(line: CardLine, listed: int) -> None:
    """Look for signs that the stock has more cards than were listed."""
    remedy = "List all of it, with ?? for each card that is not known."
    if line.text.rstrip(" ,;").endswith("..."):
        raise InputError(f"Line {line.number}: the stock trails off. {remedy}")
    if gap := next((word for word in _without_dashes(line.words) if word.is_gap), None):
        raise InputError(
            f"Line {line.number}: {quoted(gap.text)} may be a card already drawn, or one that is "
            f"not known. If drawn, leave it out. If not, the stock is only partly known. {remedy}"
        )
    if (count := stated_count(line.remark)) not in (None, listed):
        raise InputError(f"Line {line.number} says {count} cards, and lists {listed}. {remedy}")
    check_complete(line.remark, line.number, listed)
    _check_no_count(line)


def _check_no_count(line: CardLine) -> None:
    """Beside cards with suits, a number that counts them may be just that."""
    bare = [word for word in line.words if word.card and not word.is_surely_a_card]
    if len(bare) == 1 and bare[0].text == str(sum(word.has_suit for word in line.words)):
        raise InputError(
            f"Line {line.number}: '{bare[0].text}' may be a card, or the number of cards. "
            "If it is a card, give it a suit. If not, leave it out."
        )


def _without_dashes(words: Sequence[Word]) -> Sequence[Word]:
    """Leave out dashes that only separate the cards, as in "5S - JH - 3S"."""
    between = words[1::2]
    return words[::2] if all(word.text in _DASHES for word in between) else words
