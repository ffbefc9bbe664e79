"""A board's text, line by line: which lines are piles, the tableau or notes, and the stock."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise

from golfsim.common.errors import InputError, quoted
from golfsim.game.boards.notes import Note, read_notes
from golfsim.game.boards.written import PILE_BY_NAME, WrittenBoard
from golfsim.game.cards import (
    Word,
    WrittenCard,
    backs_as_cards,
    is_prose,
    split_comment,
    split_words,
    written_cards,
)
from golfsim.game.drawing import ONE_CARD, slot_rows
from golfsim.game.games import Game

_PILE = rf"\b(?P<name>{'|'.join(PILE_BY_NAME)})(?: ?(?:pile|cards?))?\b"
_LINE_NAME = "column|col|pile|stack|fan|tableau|row|slot"
_PILE_LABEL = re.compile(
    rf"\W*{_PILE}\**(?P<remark>\s*\([^)]*\))?(?P<colon>[ *]*[:=](?:\*\*(?!\S))?)?", re.IGNORECASE
)
_LINE_LABEL = re.compile(
    rf"""\W*(?P<name>{_LINE_NAME})[ ._#]*(?P<index>\d{{1,2}}|(?<=[ ])[a-g])\b(?:[.)]|\s*:)?\**
    | \s*[ct#]?(?P<bare>\d{{1,2}}|[a-g](?=:))(?:\s*[:=]|\)|\.(?!0))""",
    re.VERBOSE | re.IGNORECASE,
)
_OTHER_LABEL = re.compile(r"\W*(?P<name>[^\W\d]{3}[^:=()]{0,30}?)(?:\([^)]*\))?[ *]*[:=]\**")
_TABLEAU_NAME = re.compile(r"tableau|peaks|pyramid|layout|board|\w+ row", re.IGNORECASE)
_DECK = re.compile(r"\W*deck", re.IGNORECASE)  # It may label the stock, or a whole deal.
_RANKS = re.compile(r"\s*(?:10|[2-9ATJQK]){2,3}\s*")
_NEXT_LABEL = re.compile(rf"(?:{_PILE}|\bpass|\bround|\b(?:{_LINE_NAME}) ?\d\d?):", re.IGNORECASE)
_EMPTY_COLUMNS = re.compile(r"\s*empty columns?\s*:(?:[\s,;–-]*[1-9]\d?\b)+\W*", re.IGNORECASE)
_HEADING_FILLER = re.compile(rf"{_LINE_NAME}|\bc(?=\d)|[\W_]", re.IGNORECASE)
_REMARK = re.compile(r"\((?!empty\))(?=[^()]*[a-z]{4})[^()]*\)", re.IGNORECASE)
_LAST_NUMBER = re.compile(r"\((\d\d?)\)\s*$")
_RULER = re.compile(r"[-–—_*]{3}|\* \*")
_LONGEST_LINE = 2000
# These also head titles: "Hole 3", "Deck: pysol", "Draw: any", "Removed: 12".
_LOOSE_NAMES = ("hole", "top", "deck", "draw", "current", "face up", "face-up", "removed", "taken")
_HIDDEN = re.compile(r"face.?down|unknown|hidden|unseen|not known", re.IGNORECASE)
_SIZE_WORD = re.compile(r"cards?|left|remaining|face|down|facedown|unknown|hidden|unseen|×", re.I)
_NUMBER = re.compile(r"[x×]?([0-9]{1,2})[x×]?", re.IGNORECASE)
_EMPTY = re.compile(r"\b(?:empty|none|no cards|gone|used|exhausted|finished|0)\b", re.IGNORECASE)
_COUNT = re.compile(r"\(\s*(\d\d?)\s*\)|\b(\d\d?) (?:cards?|left|remain\w*|face.?down)\b")
_GONE = re.compile(r"\b(?:drawn|played|gone|used|turned|was|had|of|start\w*)\b")
_MORE = re.compile(
    r"\b(\d\d?|one|two|three|four|some|rest|others?|and(?= more))(?: cards?| is| are)* "
    r"(more|hidden|unknown|unseen|face.?down)\b|\betc\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class CardLine:
    """A line of cards. `text` has spaces in place of its label and its `remark`."""

    number: int
    text: str
    words: Sequence[Word]
    remark: str = ""
    label: int | None = None
    kind: str = ""  # "column" or "row", if the label says so.
    name: str = ""  # A label that names no pile of ours.

    @property
    def cards(self) -> list[WrittenCard]:
        return written_cards(self.words, self.number)

    @property
    def spaced_words(self) -> Sequence[Word]:
        """Its words, less dashes that only part the cards, as in "5S - JH - 3S"."""
        are_dashes = all(word.text in ("-", "–", "—") for word in self.words[1::2])
        return self.words[::2] if are_dashes else self.words

    def check_complete(self, listed: int) -> None:
        """For a pile that is not full: refuse signs that it has more cards than are `listed`."""
        more = _MORE.search(self.remark)
        if more and (more[1] != str(listed) or more[2].lower() == "more"):
            raise InputError(
                f"Line {self.number} says {more[0]!r}, so some of its cards seem to be missing. "
                "List them all, and take that remark out."
            )
        bare = [word for word in self.words if word.card and not word.is_surely_a_card]
        if len(bare) == 1 and bare[0].text == str(sum(word.has_suit for word in self.words)):
            raise InputError(
                f"Line {self.number}: '{bare[0].text}' may be a card, or the number of cards. "
                "If it is a card, give it a suit. If not, leave it out."
            )


@dataclass
class Sheet:
    """The lines of a board, sorted by what they are."""

    text: dict[int, str] = field(default_factory=dict)  # Every line, without its comment.
    piles: dict[str, list[CardLine]] = field(default_factory=dict)
    tableau: list[CardLine] = field(default_factory=list)
    heading: CardLine | None = None  # The line that numbers the columns.
    empty: list[int] = field(default_factory=list)  # The columns declared empty, from 1.
    notes: list[Note] = field(default_factory=list)

    @property
    def size(self) -> int:
        """How many cards are written, face up or down."""
        lines = chain(self.tableau, *self.piles.values())
        return sum(word.is_back or not word.is_gap for line in lines for word in line.words)


def sort_lines(text: str, game: Game, first_line: int = 1) -> Sheet:
    sheet, open_pile = Sheet(), ""
    # In Pyramid, other programs keep the cards taken on a foundation, apart from the waste.
    has_waste = bool(game.pairs and re.search(r"(?im)^[^#\n]*\bwaste\b", text))
    text = re.sub(r"(?im)^(pass:? *)\n( *\d+)", r"\1 \2\n", text)  # A number under its label.
    for number, raw in enumerate(text.removesuffix("\n").split("\n"), start=first_line):
        sheet.text[number], comment = split_comment(raw)
        if len(sheet.text[number].rstrip(" \t,;")) > _LONGEST_LINE:
            raise InputError(f"Line {number} is far too long. Check that this is a board.")
        line, comment = sheet.text[number][:_LONGEST_LINE], comment[:_LONGEST_LINE]
        # A line may hold several, as in "Waste: QS  Stock: 3D 4C".
        starts = [match.start() for match in _NEXT_LABEL.finditer(line, line.find(":") + 1)]
        for part in (line[start:end] for start, end in pairwise([0, *starts, len(line)])):
            found = labelled_pile(number, part, comment)
            if found and not (_DECK.match(part) and len(found[1].words) == game.dealt):
                is_taken = has_waste and re.match(r"(?i)\W*(foundation|discard)", part)
                open_pile = "played" if is_taken else found[0]
                _add_pile(sheet, open_pile, found[1])
            else:
                open_pile = _add_line(sheet, game, number, part, comment, open_pile)
            if Note(number, part, is_title=True) not in sheet.notes[-1:]:
                sheet.notes += [Note(number, each) for each in re.findall(r"\([^()]*\)", part)]
        sheet.notes += [Note(number, comment)] if comment else []
    return sheet


def read_piles(sheet: Sheet, board: WrittenBoard) -> None:
    """Add the other piles, and what the notes say, to a board that has its tableau."""
    for pile, lines in sheet.piles.items():
        if pile != "stock":
            board.piles[pile] = [card for line in lines for card in line.cards]
    if board.game.pairs and (waste := board.piles.get("foundation")):
        line = sheet.piles["foundation"][0]
        if waste[1:] and "first" in line.remark.lower():
            raise InputError(f"Line {line.number}: list the waste with its top card last.")
        may_be_taken = re.search("(?i)foundation|discard", sheet.text[line.number])
        if "last" not in line.remark.lower() and (waste[1:] or may_be_taken):
            board.notices.append(f"The waste was read with its top card, {waste[-1].card}, last.")
    if "stock" in sheet.piles:
        read_stock(board, sheet.piles["stock"])
    elif "[START BOARD]" in sheet.text.values():  # black-hole-solver leaves an empty stock out.
        board.piles["stock"] = []
    read_notes(board, [_placed(note, sheet) for note in sheet.notes])


def _placed(note: Note, sheet: Sheet) -> Note:
    """A comment is about the cards that follow it. A title is, only if it is next to them."""
    about = {line.number: "columns" for line in sheet.tableau}
    about |= {line.number: pile for pile, lines in sheet.piles.items() for line in lines}
    following = min((number for number in about if number >= note.line), default=max(about))
    is_near = not note.is_title or abs(following - note.line) <= 1
    return note._replace(beside=about[following]) if is_near else note


def labelled_pile(number: int, text: str, comment: str = "") -> tuple[str, CardLine] | None:
    """The pile and the cards of a line such as "Stock: 3D 4C", if this is one."""
    label = _PILE_LABEL.match(text)
    if not label or not (pile := PILE_BY_NAME.get(name := label["name"].lower())):
        return None
    if not label["colon"] and (other := _OTHER_LABEL.match(text)) and _is_a_name(other["name"]):
        return None  # As in "Top row:".
    line = _card_line(number, text, label.end(), (label["remark"] or "") + comment)
    if name in _LOOSE_NAMES and "pile" not in label[0].lower():
        has_cards = any(word.card and not word.text.isdigit() for word in line.words)
        return (pile, line) if has_cards and not is_prose(line.words) else None
    is_a_size = pile == "stock" and _tells_a_size(line.words)
    return (pile, line) if label["colon"] or is_a_size or not is_prose(line.words) else None


def _add_pile(sheet: Sheet, pile: str, line: CardLine) -> None:
    if pile in sheet.piles:
        raise InputError(
            f"Line {line.number} gives the {pile} again, after line {sheet.piles[pile][0].number}. "
            "A board file holds one board, with each pile once. Give a file of several as "
            "--deals-file FILE --deal N."
        )
    sheet.piles[pile] = [line]


def _add_line(sheet: Sheet, game: Game, number: int, text: str, comment: str, pile: str) -> str:
    """Place a line that names no pile. Returns the `pile` above, if the line carries it on."""
    line = _tableau_line(number, text, comment)
    if _EMPTY_COLUMNS.fullmatch(text):
        spans = re.findall(r"(\d+)(?: ?[–-] ?(\d+))?", text)
        sheet.empty = sorted({n for a, b in spans for n in range(int(a), int(b or a) + 1)})
        return ""
    if pile and _carries_on(sheet, game, pile, line):
        sheet.piles[pile].append(line)
        return pile
    if game.layout.face_down:
        line = replace(line, words=backs_as_cards(line.words))
    # Among the cards, a line of short unknown words is a misspelling and not a title.
    may_be_a_title = not sheet.tableau or re.search(r"[^\W\d]{3}", line.text)
    is_words = is_prose(line.words) and not line.kind and may_be_a_title
    if not sheet.tableau and not sheet.heading and (digits := _heading(text, game)):
        sheet.heading = CardLine(number, text, digits)
    elif not is_words and (line.label is not None or _shows_a_place(line)):
        sheet.tableau.append(line)
        sheet.notes += [Note(number, line.name)] if line.name else []
    elif is_words or line.remark != comment:  # A remark alone on its line is a title too.
        sheet.notes.append(Note(number, text, is_title=True))
    return ""


def _tableau_line(number: int, text: str, comment: str) -> CardLine:
    if label := _LINE_LABEL.match(text):
        index, name = (label["index"] or label["bare"]).lower(), (label["name"] or "").lower()
        return replace(
            _card_line(number, text, label.end(), comment),
            label=int(index) if index.isdigit() else "abcdefg".find(index) + 1,
            kind=name if name in ("", "row") else "column",
        )
    whole = _card_line(number, text, 0, comment)
    if (label := _OTHER_LABEL.match(text)) and _is_a_name(name := label["name"].strip()):
        line = _card_line(number, text, label.end(), comment)
        if _TABLEAU_NAME.fullmatch(name) and line.words:
            return line
        # "Score: 5" and "Last move: 5H" are titles.
        if not is_prose(backs_as_cards(whole.words)) and not is_prose(line.words):
            return replace(line, name=name)
    return whole


def _is_a_name(label: str) -> bool:
    return not any(word.card for word in split_words(label.strip().rstrip("0123456789")))


def _card_line(number: int, text: str, label_end: int, remark: str) -> CardLine:
    text = " " * label_end + text[label_end:]
    for found in _REMARK.findall(text):
        text, remark = text.replace(found, " " * len(found)), f"{remark} {found}"
    if count := _LAST_NUMBER.search(text):  # As in "3D 4C (2)", or "[###] (16)".
        before = text[: count.start()]
        cards = sum(bool(word.card) for word in split_words(before))
        if before.strip() and "(" not in before and cards in (0, int(count[1])):
            text, remark = before, f"{remark} {count[0]}"
    # Alone on a line, "2345" and "K10" are ranks, though within one they cannot be told.
    is_run = re.fullmatch(r"[\s:]*[2-9]{4,}\s*", text) or (not label_end and _RANKS.fullmatch(text))
    words = split_words(" ".join(text).replace("1 0", "10") if is_run else text)
    return CardLine(number, text, words, remark)


def _carries_on(sheet: Sheet, game: Game, pile: str, line: CardLine) -> bool:
    """Whether a line holds cards of the pile named above it."""
    words, held = line.words, sum(len(each.words) for each in sheet.piles[pile])
    if line.label is not None or line.name or not words:
        return False
    if pile == "stock" and not held and _tells_a_size(words):
        return any(word.is_back or not (word.card or word.is_gap) for word in words)
    cards = sum(word.is_back or not word.is_gap for word in words)
    if not cards or is_prose(words):
        return False
    if pile == "foundation" and not (game.pairs and (held or words[1:])):
        return not held and len(words) == 1
    if sheet.heading or sheet.tableau[1:]:  # It is no row, then. A lone card may be the foundation.
        return cards > 1 or "foundation" in sheet.piles
    widest = max(*map(len, slot_rows(game.layout)), *game.layout.sizes)
    return cards > widest and (pile != "stock" or held + cards <= game.stock + 2)


def _heading(text: str, game: Game) -> list[Word]:
    """The numbers of a line that counts the game's columns, or none."""
    places = game.layout.places
    if _HEADING_FILLER.sub("", text) != "".join(map(str, range(1, places + 1))):
        return []
    numbers = re.finditer(r"\d+" if places > 9 else r"\d", text)
    return [Word(number[0], number.start(), None) for number in numbers]


def _shows_a_place(line: CardLine) -> bool:
    """False for a blank line or a ruler. A colon alone is an empty column."""
    is_ruler = _RULER.search(line.text) and all(w.is_gap or "*" in w.text for w in line.words)
    return not is_ruler and bool(line.words or line.text.strip(" \t,;") == ":")


def _tells_a_size(words: Sequence[Word]) -> bool:
    """Whether some words name no card, but at most say how many there are."""
    numbers = [word for word in words if _NUMBER.fullmatch(word.text)]
    rest = (word for word in words if word not in numbers[:1])
    return len(numbers) <= 1 and all(
        word.is_back or word.is_gap or _SIZE_WORD.fullmatch(word.text) for word in rest
    )


def read_stock(board: WrittenBoard, lines: list[CardLine]) -> None:
    """Add the stock, or its size if it is face down, to a board that has all its other cards."""
    words = [word for line in lines for word in line.words]
    if _tells_a_size(words) and re.search(r"-\d", lines[0].text):
        raise InputError(f"Line {lines[0].number}: a stock has 0 cards or more. Correct its size.")
    if _tells_a_size(words) and not _is_one_card(board, lines[0], words):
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
    is_sized = _HIDDEN.search(line.remark) or _stated_count(line.remark) == count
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
    count = numbers[0] if numbers else _stated_count(said)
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
    if gap := next((word for word in line.spaced_words if word.is_gap), None):
        raise InputError(
            f"Line {line.number}: {quoted(gap.text)} may be a card already drawn, or one that is "
            f"not known. If drawn, leave it out. If not, the stock is only partly known. {remedy}"
        )
    if (count := _stated_count(line.remark)) not in (None, listed):
        raise InputError(f"Line {line.number} says {count} cards, and lists {listed}. {remedy}")
    line.check_complete(listed)


def _stated_count(remark: str) -> int | None:
    """The size that a remark gives a pile, as in "(16)" or "(16 cards, face down)"."""
    match = _COUNT.search(remark)
    return int(match[1] or match[2]) if match and not _GONE.search(remark) else None
