"""The words beside the cards: titles, comments, and remarks in brackets.

A note that gives the pass through the stock is read. One that may make the cards mean something
else is refused. Any other is skipped, and the user is told if it speaks of the game.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from golfsim.common.errors import InputError, quoted
from golfsim.game.boards.written import WrittenBoard
from golfsim.game.cards import split_words
from golfsim.game.drawing import NOTHING_TAKEN
from golfsim.game.games import MAX_PASSES

# A note is put in plain words, so that "the next card is on the right" becomes "top last".
_FILLER = "a are at be card cards comes drawn in is listed of on pile played stock talon the to"
_PLAIN_WORDS = {
    **dict.fromkeys(_FILLER.split(), ""),
    **dict.fromkeys(["left", "leftmost", "front"], "first"),
    **dict.fromkeys(["right", "rightmost", "end", "back"], "last"),
    **dict.fromkeys(["reverse", "backward", "backwards", "inverted", "upside"], "reversed"),
    **{"next": "top", "deepest": "bottom", "playable": "exposed", "never": "not", "isn't": "not"},
}
_NUMBERS = {"no": 0, "none": 0, "zero": 0, "one": 1, "two": 2, "three": 3}
_NUMBERS |= {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3}

_SUBJECTS = {"stock": r"\b(stock|talon|draw)", "columns": r"\b(column|tableau|row|each pile|piles)"}
_LAST_FIRST = (
    "reversed|last first|from (last|bottom)|top last|last top|bottom (first|top|up(wards)?)"
)
_UNORDERED = "sorted|unordered|(any|not?|not draw|particular|random|unknown) order"
_OTHER_ORDERS = (  # What they are said of, the phrases in plain words, and what to list instead.
    ("stock", _LAST_FIRST, "the stock with the next card to be drawn first"),
    ("stock", f"{_UNORDERED}|order (un|not )known", "the stock in order, or label it 'Unseen:'"),
    ("columns", "reversed|last first|top first", "each column with its exposed card last"),
    ("any", "exposed first|buried last|exposed buried", "each column with its exposed card last"),
)
_OUR_ORDERS = ("top first", "top last", "draw order", "exposed", "exposed last", "buried first")
_OF_THE_GAME = r"\b(rules?|wrap\w*|kings?|aces?|jokers?|wild|order|revers\w*|top|bottom|front)\b"
_REDEALS = "(?:redeal|recycle|refill|reset)s?"
_OF_PASSES = rf"\b(pass(es)?|{_REDEALS})\b"
_OF_ROUNDS = r"\b(round|cycle|lap|through|final|last (?!move|card))"
_OF_PILES = rf"\b(stock|talon|draw|waste|foundation)\b|{_OF_PASSES}"
_LONGEST_HINT = 4  # Words. A longer note that names no pile may say "sorted" of anything.


class Note(NamedTuple):
    line: int
    text: str
    beside: str = ""  # "stock" or "columns", if it is on or next to such a line.
    is_title: bool = False  # A line of its own, not marked as a comment.

    @property
    def quote(self) -> str:
        return f"Line {self.line} says {quoted(self.text.strip(' #/(),;'))}"


def read_notes(board: WrittenBoard, notes: Sequence[Note]) -> None:
    """Add what its notes say to a board that has all its cards."""
    read = _read_pass(board, notes)
    for note in (note for note in notes if note not in read):
        # In "stock: top card first; columns: top card last", each part has its own subject.
        for part in re.split(r"[;,]|\.\s", note.text):
            _check_order(board, note._replace(text=part))
        text = note.text.lower()
        is_of_the_game = re.search(_OF_THE_GAME, text) and _plain(text) not in _OUR_ORDERS
        if note.is_title:
            _check_no_lost_card(board, note)
        if is_of_the_game or (note.is_title and re.search(_OF_PILES, text)):
            board.notices.append(f"{note.quote}, which was not used.")
        elif note.is_title:
            board.guesses.append(f"Line {note.line} was skipped as a title.")


def _check_order(board: WrittenBoard, note: Note) -> None:
    text, plain = note.text, _plain(note.text)
    subjects = [name for name, words in _SUBJECTS.items() if re.search(words, text.lower())]
    if not subjects and len(text.split()) > _LONGEST_HINT:
        plain = _plain(re.sub(r"(?i)sorted|backwards?", "", text))
    subject = subjects[0] if subjects else note.beside
    if subject == "stock" and "unseen" in board.piles:
        return
    for about, phrases, wanted in _OTHER_ORDERS:
        if about in (subject, "any") and re.search(rf"(?<!not )\b({phrases})\b", plain):
            raise InputError(
                f"{note.quote}. List {wanted}, and take that remark out. "
                "If the cards are in that order already, just take it out."
            )


def _check_no_lost_card(board: WrittenBoard, title: Note) -> None:
    for word in split_words(title.text):
        is_english = word.text.isalpha() and not word.text.isupper()  # As "as" is.
        if word.is_surely_a_card and not is_english and word.card in board.absent():
            raise InputError(
                f"Line {title.line} names {word.card}, which is not on the board. Put it in its "
                "place, or after 'Foundation:', 'Stock:' or 'Played:'; or start the line with '#'."
            )


def _read_pass(board: WrittenBoard, notes: Sequence[Note]) -> list[Note]:
    """Set the pass through the stock, and return the notes that gave it."""
    game = board.game
    passes = game.pairs.passes if game.pairs else 1
    found = [(note, number) for note in notes for number in _passes_named(note, board, passes)]
    remedy = "Say once which pass through the stock this is, in a line like 'Pass: 2'."
    for note, number in found:
        if not 1 <= number <= (passes or number) or number != found[0][1]:
            limit = f", and {game} has {passes} pass{'es' * (passes > 1)}" if passes else ""
            raise InputError(f"{note.quote}{limit}. {remedy}")
        board.pass_number, board.is_idle = number, board.is_idle or NOTHING_TAKEN in note.text
    if not found and passes != 1:
        is_fresh = board.is_untouched and len(board.piles.get("foundation", [])) < 2
        for note in notes:
            counts = [int(each) for each in re.findall(r"\d{1,9}", _in_digits(note.text))]
            may_count = note.is_title and min(counts, default=99) <= (passes or MAX_PASSES)
            may_tell = may_count or re.search(_OF_ROUNDS, note.text.lower())
            if re.search(_OF_PASSES, note.text.lower()) or (may_tell and not is_fresh):
                raise InputError(f"{note.quote}. {remedy}")
    return [note for note, _ in found]


def _passes_named(note: Note, board: WrittenBoard, passes: int) -> Iterator[int]:
    # Where the stock is dealt only once, a round is one of golf.
    name = "(?:pass|round|time through)" if passes != 1 else "pass"
    for part in re.split(r"[;,|(]|(?<=\d)\s\s", _in_digits(note.text)):
        words = " ".join(re.findall(r"-?\d+|[a-z]+", part))
        number = re.search(r"-?\d{1,3}\b", words)
        form = re.sub(r"-?\d+", "N", words)
        if number and re.fullmatch(f"pass N.*|{name} N( of)?( N)?|N {name}( .*)?", form):
            if "round" in form:
                board.notices.append(f"Line {note.line} was read as pass {number[0]}.")
            yield int(number[0])
        elif number and re.fullmatch(f"(N )?{_REDEALS} (left|remaining)( N)?", form):
            yield passes - int(number[0])
        elif number and re.fullmatch(f"(N )?{_REDEALS} (used|done|made)( N)?", form):
            yield 1 + int(number[0])


def _plain(text: str) -> str:
    words = (_PLAIN_WORDS.get(word, word) for word in re.findall(r"[\w']+", text.lower()))
    return " ".join(filter(None, words))


def _in_digits(text: str) -> str:
    return re.sub(r"\w+", lambda word: str(_NUMBERS.get(word[0], word[0])), text.lower())
