"""The fast way through a deal list: many plainly spelt lines at once, with no complaints."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from golfsim.game.cards import ACE, JOKER, RANK_LETTERS, SUIT_SYMBOLS, SUITS, Card
from golfsim.game.games import Game

_SEPARATORS_TO_SPACES = bytes.maketrans(b"\t,;|:\"'[]()", b" " * 11)
_NUMBERED_RANKS = [(str(rank).encode(), RANK_LETTERS[rank].encode()) for rank in range(10, 14)]
_SUIT_LETTERS = [(symbol.encode(), suit.encode()) for suit, symbol in SUIT_SYMBOLS.items()]
_JOKER_LETTER = b"j"  # Free, as the text is in upper case.


def card_code(card: Card) -> int:
    """A number for a card, which is the same in either deck. With no suit, it is the club's."""
    return len(SUITS) * (card.rank - ACE) + SUITS.find(card.suit)


_NOT_A_CARD = card_code(Card(JOKER)) + len(SUITS)


def _table(values: dict[str, int]) -> bytes:
    return bytes(values.get(chr(byte), _NOT_A_CARD) for byte in range(256))


# A card's code is the sum of these two.
_RANK_PART = _table(
    {letter: card_code(Card(rank)) for rank, letter in enumerate("A23456789TJQKj", ACE)} | {"1": 0}
)
_SUIT_PART = _table({suit: index for index, suit in enumerate(SUITS)} | {"j": 0})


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
        codes = _codes(b"".join([lines[index] for index in chosen]), suited)
        cards, whole = pack_indexes(codes.reshape(-1, game.dealt), game, suited)
        rows = cards.view(f"V{len(game.pack)}").ravel().tolist()
        for index, row, is_whole in zip(chosen, rows, whole.tolist(), strict=True):
            deals[index] = row if is_whole else b""
    return zip(numbers, deals, strict=True)


def _is_label(words: list[bytes]) -> bool:
    return (words[-1].isdigit() or len(words[-1]) > 3) and words[0][:1].isalnum()


def _codes(letters: bytes, suited: bool) -> NDArray[np.uint8]:
    if not suited:
        return np.frombuffer(letters.translate(_RANK_PART), np.uint8)
    suits = np.frombuffer(letters[1::2].translate(_SUIT_PART), np.uint8)
    return _codes(letters[::2], suited=False) + suits


def pack_indexes(
    codes: NDArray[np.uint8], game: Game, suited: bool = True
) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """Rows of dealt cards as rows of indexes into the pack, and whether the game can deal each.

    Equal cards take their indexes in the order met, and any cards set aside follow in order, so
    a deal has just one row, however it was written.
    """
    pack = np.array([card_code(card if suited else Card(card.rank)) for card in game.pack], "u1")
    if spare := len(pack) - game.dealt:
        left = np.tile(np.bincount(pack, minlength=_NOT_A_CARD + 1), (len(codes), 1))
        np.subtract.at(left, (np.arange(len(codes))[:, None], np.minimum(codes, _NOT_A_CARD)), 1)
        left[(left < 0).any(axis=1)] = [0] * _NOT_A_CARD + [spare]
        rest = np.tile(np.arange(_NOT_A_CARD + 1, dtype=np.uint8), len(codes)).repeat(left.ravel())
        codes = np.hstack([codes, rest.reshape(-1, spare)])
    if suited and pack.tolist() == list(range(len(pack))):  # The codes are the indexes already.
        seen = np.bitwise_or.reduce(np.uint64(1) << np.minimum(codes, len(pack)), axis=1)
        cards, whole = codes, seen == 2 ** len(pack) - 1
    else:
        cards = np.empty(codes.shape, np.uint8)
        np.put_along_axis(cards, codes.argsort(1, "stable"), pack.argsort(kind="stable"), axis=1)
        whole = (pack[cards] == codes).all(axis=1)
    if game.foundation == "ace":
        whole &= codes[:, game.layout.cards] < len(SUITS)
    return cards, whole
