"""The fast way through a deal list: many plainly spelt lines at once, with no complaints."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from golfsim.game.cards import PACK, RANK_LETTERS, SUITS
from golfsim.game.drawing import SUIT_SYMBOLS
from golfsim.game.rules import DECK_SIZE

_SEPARATORS_TO_SPACES = bytes.maketrans(b"\t,;|:\"'[]()", b" " * 11)
_NUMBERED_RANKS = [(str(rank).encode(), RANK_LETTERS[rank].encode()) for rank in range(10, 14)]
_SUIT_LETTERS = [(symbol.encode(), suit.encode()) for suit, symbol in SUIT_SYMBOLS.items()]
_NOT_A_CARD = 100
_PACK_INDEXES = np.arange(DECK_SIZE, dtype=np.uint8)


def _table(values: dict[str, int]) -> bytes:
    return bytes(values.get(chr(byte), _NOT_A_CARD) for byte in range(256))


# A card's index in the pack is the sum of these two.
_RANK_PART = _table({RANK_LETTERS[card.rank]: PACK.index(card) for card in PACK[::4]} | {"1": 0})
_SUIT_PART = _table({suit: index for index, suit in enumerate(SUITS)})


def read_plain_deals(text: str, lead: int, trail: int) -> Iterable[tuple[bytes, bytes]]:
    """Each line's own number and its deal, or no bytes unless it is plainly a whole deck.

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
    return (words[-1].isdigit() or len(words[-1]) > 3) and words[0][:1].isalnum()


def _decks(letters: bytes, suited: bool) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """Rows of indexes into the pack, and whether each holds every card once."""

    def look_up(text: bytes, table: bytes) -> NDArray[np.uint8]:
        return np.frombuffer(text.translate(table), np.uint8).reshape(-1, DECK_SIZE)

    if suited:
        cards = look_up(letters[::2], _RANK_PART) + look_up(letters[1::2], _SUIT_PART)
        bits = np.uint64(1) << np.minimum(cards, DECK_SIZE)
        return cards, np.bitwise_or.reduce(bits, axis=1) == 2**DECK_SIZE - 1
    ranks = look_up(letters, _RANK_PART)
    cards = with_suits(ranks)
    return cards, (cards - cards % len(SUITS) == ranks).all(axis=1)


def with_suits(ranks: NDArray[np.integer]) -> NDArray[np.uint8]:
    """Indexes into the pack, giving the cards of each rank their suits in the order met."""
    cards = np.empty(ranks.shape, np.uint8)
    np.put_along_axis(cards, ranks.argsort(axis=1, kind="stable"), _PACK_INDEXES, axis=1)
    return cards
