"""The words beside the cards: titles, comments, and remarks in brackets.

A note that gives the pass through the stock is read. One that may make the cards mean something
else is refused. Any other is skipped, and the user is told if it speaks of the game.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from golfsim.common.errors import InputError, quoted
from golfsim.game.boards.written import WrittenBoard
from golfsim.game.cards import WrittenCard, split_words
from golfsim.game.drawing import NOTHING_TAKEN
from golfsim.game.games import MAX_PASSES

# What a note may speak of. Each phrase also stands for any longer form, as "wrap" for "wrapping".
_STOCK = "stock, talon, draw"
_COLUMNS = "column, tableau, row, each pile, piles"
_PASSES = "pass, redeal, recycle, refill, reset"
_ROUNDS = "round, cycle, lap, through, final"
_PLAY = "rule, wrap, king, ace, joker, wild, order, revers, top, bottom, front, drew, played"

# Orders are told in plain words, in which "the next card is on the right" is "top last".
_FILLER = "a are at be card cards comes drawn in is listed of on pile played stock talon the to"
_PLAIN_WORDS = {
    **dict.fromkeys(_FILLER.split(), ""),
    **dict.fromkeys(["left", "leftmost", "front"], "first"),
    **dict.fromkeys(["right", "rightmost", "end", "back"], "last"),
    **dict.fromkeys(["reverse", "backward", "backwards", "inverted", "upside"], "reversed"),
    **{"next": "top", "deepest": "bottom", "playable": "exposed", "never": "not", "isn't": "not"},
}
_UPWARD = "from bottom, bottom first, bottom top, bottom up"
_LAST_FIRST = f"reversed, last first, from last, top last, last top, {_UPWARD}"
_UNORDERED = "sorted, unordered, order unknown, order not-known, not-order, not-draw order, "
_UNORDERED += "any order, no order, particular order, random order, unknown order"
_OTHER_ORDERS = (  # What they are said of, the phrases, and what to list instead.
    ("run of slots", f"{_UPWARD}, bottom row first", "each row on a line of its own"),
    ("run of columns", "by row, row first", "each row on a line of its own"),
    ("stock", _LAST_FIRST, "the stock with the next card to be drawn first"),
    ("stock", _UNORDERED, "the stock in order, or label it 'Unseen:'"),
    ("columns", "reversed, last first, top first", "each column with its exposed card last"),
    ("any", "exposed first, buried last, exposed buried", "each column with its exposed card last"),
)
_OUR_ORDERS = ("top first", "top last", "draw order", "exposed", "exposed last", "buried first")
_LONGEST_HINT = 4  # Words. A longer note that names no pile may say "sorted" of anything.

_NUMBERS = {"no": 0, "none": 0, "zero": 0, "one": 1, "two": 2, "three": 3}
_NUMBERS |= {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3}
_REDEALS = re.compile("(N )?(redeal|recycle|refill|reset)s? (left|remaining|used|done|made)( N)?")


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
        plain = _plain(note.text)
        is_of_play = plain == "top" or (_says(note.text, _PLAY) and plain not in _OUR_ORDERS)
        is_of_piles = _says(note.text, f"{_STOCK}, waste, foundation, cards left, {_PASSES}")
        if note.is_title and _gives_foundation(board, note):
            board.notices.append(f"{note.quote}, so that card was taken as the foundation.")
        elif is_of_play or (note.is_title and is_of_piles):
            board.notices.append(f"{note.quote}, which was not used.")
        elif note.is_title:
            board.guesses.append(f"Line {note.line} was skipped as a title.")


def _check_order(board: WrittenBoard, note: Note) -> None:
    text = note.text
    subject = "stock" if _says(text, _STOCK) else "columns" if _says(text, _COLUMNS) else ""
    if not subject and len(text.split()) > _LONGEST_HINT:
        text = re.sub(r"(?i)sorted|backwards?", "", text)
    if (subject := subject or note.beside) == "stock" and "unseen" in board.piles:
        return
    for about, phrases, wanted in _OTHER_ORDERS:
        if about in (subject, board.read_as, "any") and _says(_plain(text), phrases):
            raise InputError(
                f"{note.quote}. List {wanted}, and take that remark out. "
                "If the cards are in that order already, just take it out."
            )


def _gives_foundation(board: WrittenBoard, title: Note) -> bool:
    """A title may name a card that is not on the board only to start on: "Start card: 8D"."""
    for word in split_words(title.text):
        is_english = word.text.isalpha() and not word.text.isupper()  # As "as" is.
        if word.card and word.is_surely_a_card and not is_english and word.card in board.absent():
            is_open = board.is_untouched and "foundation" not in board.piles
            is_labelled = re.fullmatch(rf".*[:=]\W*{re.escape(word.text)}\W*", title.text)
            if is_open and is_labelled and not _says(title.text, f"{_STOCK}, next, last"):
                board.piles["foundation"] = [WrittenCard(word.card, title.line)]
                return True
            raise InputError(
                f"Line {title.line} names {word.card}, which is not on the board. Put it in its "
                "place, or after 'Foundation:', 'Stock:' or 'Played:'; or start the line with '#'."
            )
    return False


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
    is_fresh = board.is_untouched and len(board.piles.get("foundation", [])) < 2
    for note in notes if passes != 1 and not found else ():
        counts = map(int, re.findall(r"\d{1,9}", _in_digits(note.text)))
        may_count = note.is_title and min(counts, default=99) <= (passes or MAX_PASSES)
        may_tell = _says(note.text, _ROUNDS) or re.search(r"(?i)\blast (?!move|card)", note.text)
        if _says(note.text, _PASSES) or ((may_count or may_tell) and not is_fresh):
            raise InputError(f"{note.quote}. {remedy}")
    return [note for note, _ in found]


def _passes_named(note: Note, board: WrittenBoard, passes: int) -> Iterator[int]:
    # Where the stock is dealt only once, a round is one of golf.
    name = "(pass|round|time through)" if passes != 1 else "pass"
    for part in re.split(r"[;,|(]|(?<=\d)\s\s", _in_digits(note.text)):
        if not (number := re.search(r"-?\d{1,3}(?!\d)", part)):
            continue
        # "Round #2 of 3" has the form "round N of N", and "No redeals left" "N redeals left".
        form = re.sub(r"\d+", "N", " ".join(re.findall(r"\d+|[a-z]+", part)))
        if re.fullmatch(f"pass N.*|{name} N( of)?( N)?|N {name}( .*)?", form):
            if "round" in form:
                board.notices.append(f"Line {note.line} was read as pass {number[0]}.")
            yield int(number[0])
        elif _REDEALS.fullmatch(form):
            yield passes - int(number[0]) if _says(form, "left, remaining") else 1 + int(number[0])


def _says(text: str, phrases: str) -> bool:
    """Whether a word starts any of some phrases. One after "not-" does not."""
    words = " ".join(["", *re.findall(r"(?:not-)?\w+", text.lower())])
    return any(f" {phrase}" in words for phrase in phrases.split(", "))


def _plain(text: str) -> str:
    words = (_PLAIN_WORDS.get(word, word) for word in re.findall(r"[\w']+", text.lower()))
    return " ".join(filter(None, words)).replace("not ", "not-")


def _in_digits(text: str) -> str:
    return re.sub(r"\w+", lambda word: str(_NUMBERS.get(word[0], word[0])), text.lower())
