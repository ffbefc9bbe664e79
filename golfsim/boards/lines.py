"""Boards as text: telling labelled piles, titles and the lines of the layout apart."""

import re

from golfsim.boards.columns import CardLine, Columns, find_columns
from golfsim.boards.spelling import Word, clean, is_prose, split_words
from golfsim.boards.written import PILE_BY_NAME, WrittenBoard, written_cards
from golfsim.errors import InputError
from golfsim.game.rules import COLUMN_CARDS, COLUMN_HEIGHT, COLUMNS, DECK_SIZE, STOCK_SIZE

_PILE = rf"\b(?P<name>{'|'.join(PILE_BY_NAME)})(?: ?(?:pile|cards?))?\b"
_LINE_NAME = "column|col|pile|stack|tableau|row"
_PILE_LABEL = re.compile(rf"\W*{_PILE}(?:\s*\([^)]*\))?", re.IGNORECASE)
_LINE_LABEL = re.compile(
    rf"""\W*(?P<name>{_LINE_NAME})[ ._#]*(?P<index>\d{{1,2}}|(?<=[ ])[a-g])\b(?:[.)]|\s*:)?
    | \s*[ct#]?(?P<bare>\d|[a-g](?=:))(?:\s*[:=]|\)|\.(?!0))""",
    re.VERBOSE | re.IGNORECASE,
)
_NEXT_LABEL = re.compile(rf"(?:{_PILE}|\b(?:{_LINE_NAME}) ?\d):", re.IGNORECASE)
_EMPTY_COLUMNS = re.compile(r"\s*empty columns?\s*:(?P<numbers>(?:[\s,;]*[1-7]\b)+)\W*", re.I)
_HEADING_FILLER = re.compile(rf"{_LINE_NAME}|\bc(?=\d)|[\W_]", re.IGNORECASE)
_REMARK = re.compile(r"\((?!empty\))(?=[^()]*[a-z]{4})[^()]*\)", re.IGNORECASE)
_FACE_DOWN = re.compile(
    r"(?:(?P<count>\d\d?)(?: cards?)?(?: left)?)?[ ,]*(?:face.down|unknown|hidden|\?[? ,]*)?",
    re.IGNORECASE,
)
# Remarks are ignored, but one that says the cards run the other way must not be.
_STOCK_BACKWARDS = re.compile(
    r"\b(?:revers\w*|right to left|bottom (?:to top|(?:card )?first)"
    r"|(?:top|next)(?: card)?(?: is)? (?:last|at the end|on the right)"
    r"|last(?: card)?(?: is)?(?: drawn)? (?:first|next|on top))",
    re.IGNORECASE,
)
_COLUMNS_BACKWARDS = re.compile(r"\b(?:exposed|playable)(?: cards?)? first", re.IGNORECASE)
# These also head titles: "Hole 3", "Deck: pysol", "Draw: any".
_LOOSE_NAMES = ("hole", "top", "deck", "draw")


def read_board_text(text: str) -> WrittenBoard:
    reader = _Reader([clean(line) for line in text.removesuffix("\n").split("\n")])
    for number, line in enumerate(reader.text, start=1):
        starts = [match.start() for match in _NEXT_LABEL.finditer(line)][1:]
        for start, end in zip([0, *starts], [*starts, len(line)], strict=True):
            reader.read(number, line[start:end])
    return reader.finish()


class _Reader:
    def __init__(self, text: list[str]) -> None:
        self.text = text
        self.board = WrittenBoard()
        self.lines: list[CardLine] = []
        self.heading: CardLine | None = None
        self.empty: list[int] = []
        self.titles: list[int] = []
        self.pile_lines: dict[str, int] = {}
        self.open_pile = ""  # The pile that the next line might continue.

    def read(self, number: int, line: str) -> None:
        if self._read_pile(number, line):
            return
        if remark := _COLUMNS_BACKWARDS.search(line):
            raise _backwards(number, remark[0], "each column with its exposed card last")
        open_pile, self.open_pile = self.open_pile, ""
        if match := _EMPTY_COLUMNS.fullmatch(line):
            self.empty = sorted(set(map(int, re.findall("[1-7]", match["numbers"]))))
        elif _HEADING_FILLER.sub("", line) == "1234567" and not self.lines and not self.heading:
            digits = [Word(digit[0], digit.start(), None) for digit in re.finditer(r"\d", line)]
            self.heading = CardLine(number, line, digits)
        elif card_line := self._card_line(number, line):
            if self._continues(open_pile, card_line):
                self.board.piles[open_pile] += card_line.cards
                self.open_pile = open_pile
            else:
                self.lines.append(card_line)

    def _read_pile(self, number: int, line: str) -> bool:
        """Read a line such as "Stock: 3D 4C", if this is one."""
        label = _PILE_LABEL.match(line)
        if not label:
            return False
        name, rest = label["name"].lower(), line[label.end() :]
        pile, words = PILE_BY_NAME.get(name), _words(rest)
        labelled = rest.lstrip(" *").startswith((":", "=")) or not is_prose(words)
        if name in _LOOSE_NAMES:
            labelled = not is_prose(words) and any(w.card and not w.text.isdigit() for w in words)
        if not pile or not labelled:
            return False
        if pile in self.pile_lines:
            raise InputError(
                f"Line {number} gives the {pile} again, after line {self.pile_lines[pile]}. "
                "A board file holds one board, with each pile once."
            )
        self.pile_lines[pile] = number
        size = rest.strip(" \t:=,;").replace("(", "").replace(")", "")
        face_down = _FACE_DOWN.fullmatch(size) if pile == "stock" and size else None
        if face_down and not (size.isdigit() and words[0].card and not self._has_suits()):
            count = int(face_down["count"]) if face_down["count"] else None
            marks = len(re.findall(r"\?+", size))
            self.board.face_down = marks if marks > 1 else count
            if count == 0:
                self.board.piles[pile] = []
        else:
            self.board.piles[pile] = written_cards(words, number)
            if pile == "stock":
                self._check_stock(number, line, size)
        self.open_pile = pile if pile in self.board.piles else ""
        return True

    def _check_stock(self, number: int, line: str, listed: str) -> None:
        """Look for signs that the cards listed are not the whole stock in draw order."""
        if remark := _STOCK_BACKWARDS.search(line):
            raise _backwards(number, remark[0], "the stock with the next card to be drawn first")
        if listed.endswith("...") and 0 < len(self.board.piles["stock"]) < STOCK_SIZE:
            raise InputError(
                f"Line {number}: the stock trails off. List all of it; or for `odds`, list its "
                "cards in any order after 'Unseen:'."
            )
        if listed.isdigit() and len(self.board.piles["stock"]) == 1:
            self.board.guesses.append(f"Line {number}: {listed} was taken as a card, not a count.")

    def _has_suits(self) -> bool:
        return any(word.has_suit for line in self.text for word in split_words(line))

    def _card_line(self, number: int, line: str) -> CardLine | None:
        """The line as part of the layout, or None if it is blank, a ruler or a title."""
        label = _LINE_LABEL.match(line)
        if label:
            line = " " * label.end() + line[label.end() :]
        words = _words(line)
        name = (label["name"] or "").lower() if label else ""
        # Among the cards, a line of short unknown words is a misspelling and not a title.
        if is_prose(words) and not name and (not self.lines or re.search(r"[^\W\d]{3}", line)):
            self.titles.append(number)
            return None
        if label:
            index = (label["index"] or label["bare"]).lower()
            place = int(index) if index.isdigit() else "abcdefg".find(index) + 1
            return CardLine(number, line, words, place, name if name in ("", "row") else "column")
        is_ruler = all(word.is_gap for word in words) and re.search("[-–—_]{3}", line)
        if is_ruler or not (words or line.strip(" \t,;") in (":", "[]")):
            return None
        return CardLine(number, line, words)

    def _continues(self, pile: str, line: CardLine) -> bool:
        """Whether a line holds cards of the pile named above it."""
        if not pile or line.label is not None:
            return False
        if pile == "foundation":
            return not self.board.piles[pile] and len(line.words) == 1
        return len(line.cards) > COLUMNS

    def finish(self) -> WrittenBoard:
        if not self.lines and not self.pile_lines:
            raise InputError("There are no cards here. Run `golfsim deal 1` to see a board.")
        if whole := [line for line in self.lines if len(line.words) >= DECK_SIZE]:
            if len(self.lines) == 1 and not self.pile_lines:
                return _whole_deal(whole[0])
            raise InputError(
                f"Line {whole[0].number} is a whole deal, so this looks like a deal list. "
                "Keep one line of it, or choose one with --deals-file FILE --deal N."
            )
        if "[START BOARD]" in self.text:  # black-hole-solver leaves an empty stock out.
            self.board.piles.setdefault("stock", [])
        self.board.guesses += [f"Line {number} was skipped as a title." for number in self.titles]
        columns = find_columns(self.lines, self.heading, self.empty) or self._with_blank_columns()
        if not columns:
            raise self._miscounted()
        self.board.columns = columns
        return self.board

    def _with_blank_columns(self) -> Columns | None:
        """Read as PySolFC writes: seven lines under the piles, blank for an empty column."""
        first = max(self.pile_lines.values(), default=0) + 1
        numbers = range(first, first + COLUMNS)
        cards = {line.number: line.cards for line in self.lines}
        blank = [number for number in numbers if number not in cards]
        if self.empty or numbers[-1] > len(self.text) or not set(cards) <= set(numbers):
            return None
        if any(self.text[number - 1].strip() for number in blank):
            return None
        # Spaced-out lines may be rows, and an untouched deal has more likely lost a line.
        spaced = any(re.search(r"\S(?:\s\s|\t)\s*\S", line.text) for line in self.lines)
        stock = self.board.piles.get("stock", self.board.piles.get("unseen"))
        undrawn = stock is None or len(stock) == STOCK_SIZE
        if spaced or (undrawn and all(len(pile) == COLUMN_HEIGHT for pile in cards.values())):
            return None
        self.board.guesses += [
            f"Line {number} is blank, so column {number - first + 1} was taken as empty."
            for number in blank
        ]
        return [cards.get(number, []) for number in numbers]

    def _miscounted(self) -> InputError:
        # Reading the cards first reports an unknown word, which is the likelier cause.
        count = len([line.cards for line in self.lines]) + len(self.empty)
        found = f"The board has {count} column{'s' * (count != 1)}"
        if self.lines:
            found += f" (lines {self.lines[0].number} to {self.lines[-1].number})"
        if count > COLUMNS:
            remedy = "Label the other piles 'Foundation:' and 'Stock:', and start notes with '#'."
        else:
            remedy = "Add each missing column, or a line with only ':' for an empty one."
        return InputError(" ".join([f"{found}; Golf has {COLUMNS}.", remedy, *self.board.guesses]))


def _backwards(number: int, remark: str, wanted: str) -> InputError:
    return InputError(f"Line {number} says {remark!r}. List {wanted}, and take that remark out.")


def _words(text: str) -> list[Word]:
    if re.fullmatch(r"[\s:]*[2-9]{4,}\s*", text):  # Alone on a line, it is ranks and no number.
        text = " ".join(text)
    return split_words(_REMARK.sub(lambda remark: " " * len(remark[0]), text))


def _whole_deal(line: CardLine) -> WrittenBoard:
    """A line of a deal list, with or without its number."""
    first, *others = line.words
    numbered = first.text.isdigit() and (len(others) >= DECK_SIZE or others[0].has_suit)
    cards = written_cards(others if numbered else line.words, line.number)
    if len(cards) != DECK_SIZE:
        raise InputError(f"Line {line.number} has {len(cards)} cards; a deal has {DECK_SIZE}.")
    starts = range(0, COLUMN_CARDS, COLUMN_HEIGHT)
    piles = {"foundation": cards[COLUMN_CARDS:][:1], "stock": cards[COLUMN_CARDS + 1 :]}
    return WrittenBoard([cards[start : start + COLUMN_HEIGHT] for start in starts], piles)
