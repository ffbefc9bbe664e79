"""Boards as text: telling labelled piles, titles and the lines of the tableau apart."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from golfsim.common.errors import InputError
from golfsim.common.text import SCREEN_WIDTH
from golfsim.game.boards.piles import CardLine, tells_a_size
from golfsim.game.boards.remarks import check_order
from golfsim.game.boards.written import PILE_BY_NAME
from golfsim.game.cards import Word, backs_as_cards, is_prose, split_comment, split_words
from golfsim.game.drawing import widest_row
from golfsim.game.games import Game

_PILE = rf"\b(?P<name>{'|'.join(PILE_BY_NAME)})(?: ?(?:pile|cards?))?\b"
_LINE_NAME = "column|col|pile|stack|tableau|row|slot"
_PILE_LABEL = re.compile(
    rf"\W*{_PILE}\**(?P<remark>\s*\([^)]*\))?(?P<colon>[ *]*[:=](?:\*\*(?!\S))?)?", re.IGNORECASE
)
_LINE_LABEL = re.compile(
    rf"""\W*(?P<name>{_LINE_NAME})[ ._#]*(?P<index>\d{{1,2}}|(?<=[ ])[a-g])\b(?:[.)]|\s*:)?\**
    | \s*[ct#]?(?P<bare>\d{{1,2}}|[a-g](?=:))(?:\s*[:=]|\)|\.(?!0))""",
    re.VERBOSE | re.IGNORECASE,
)
_TABLEAU_LABEL = re.compile(r"\W*(?:tableau|peaks|pyramid)\s*[:=](?=\s*\S)", re.IGNORECASE)
_BARE_RANKS = re.compile(r"\s*(?:10|[2-9ATJQK]){2,3}\s*")  # Too short to be told within a line.
_NEXT_LABEL = re.compile(rf"(?:{_PILE}|\b(?:{_LINE_NAME}) ?\d\d?):", re.IGNORECASE)
_EMPTY_COLUMNS = re.compile(r"\s*empty columns?\s*:((?:[\s,;]*[1-9]\d?\b)+)\W*", re.IGNORECASE)
_HEADING_FILLER = re.compile(rf"{_LINE_NAME}|\bc(?=\d)|[\W_]", re.IGNORECASE)
_REMARK = re.compile(r"\((?!empty\))(?=[^()]*[a-z]{4})[^()]*\)", re.IGNORECASE)
_LAST_NUMBER = re.compile(r"\((\d\d?)\)\s*$")
_RULER = re.compile(r"[-–—_*]{3}|\* \*")
_LONGEST_LINE = 2000
# These also head titles: "Hole 3", "Deck: pysol", "Draw: any".
_LOOSE_NAMES = ("hole", "top", "deck", "draw")


@dataclass
class Sheet:
    """The lines of a board, sorted by what they are."""

    text: dict[int, str] = field(default_factory=dict)  # Every line, without its comment.
    piles: dict[str, list[CardLine]] = field(default_factory=dict)
    tableau: list[CardLine] = field(default_factory=list)
    heading: CardLine | None = None  # The line that numbers the columns.
    empty: list[int] = field(default_factory=list)  # The columns declared empty, from 1.
    titles: list[int] = field(default_factory=list)


def sort_lines(text: str, game: Game, first_line: int = 1) -> Sheet:
    sheet, comments, open_pile = Sheet(), {}, ""
    for number, raw in enumerate(text.removesuffix("\n").split("\n"), start=first_line):
        sheet.text[number], comments[number] = split_comment(raw)
        if len(sheet.text[number].rstrip(" \t,;")) > _LONGEST_LINE:
            raise InputError(f"Line {number} is far too long. Check that this is a board.")
        for part in _labelled_parts(sheet.text[number][:_LONGEST_LINE]):
            open_pile = _place(
                sheet, game, number, part, comments[number][:_LONGEST_LINE], open_pile
            )
    _check_remarks(sheet, comments)
    return sheet


def labelled_pile(number: int, text: str, comment: str = "") -> tuple[str, CardLine] | None:
    """The pile and the cards of a line such as "Stock: 3D 4C", if this is one."""
    label = _PILE_LABEL.match(text)
    if not label or not (pile := PILE_BY_NAME.get(name := label["name"].lower())):
        return None
    line = _card_line(number, text, label.end(), (label["remark"] or "") + comment)
    if name in _LOOSE_NAMES:
        has_cards = any(word.card and not word.text.isdigit() for word in line.words)
        return (pile, line) if has_cards and not is_prose(line.words) else None
    is_a_size = pile == "stock" and tells_a_size(line.words)
    return (pile, line) if label["colon"] or is_a_size or not is_prose(line.words) else None


def wraps(above: str, text: str) -> bool:
    """Whether a line carries on a pile that filled the line above, as golfsim draws it."""
    indent = len(text) - len(text.lstrip(" "))
    return len(above) >= SCREEN_WIDTH - 2 and above[:indent].endswith((": ", " " * 7))


def _labelled_parts(text: str) -> Iterator[str]:
    """Split a line such as "Waste: QS  Stock: 3D 4C"."""
    starts = [match.start() for match in _NEXT_LABEL.finditer(text)][1:]
    return (text[start:end] for start, end in zip([0, *starts], [*starts, None], strict=True))


def _place(sheet: Sheet, game: Game, number: int, text: str, comment: str, open_pile: str) -> str:
    """Put a line where it belongs. Returns the pile that the next line might carry on."""
    if found := labelled_pile(number, text, comment):
        pile, line = found
        if pile in sheet.piles:
            raise InputError(
                f"Line {number} gives the {pile} again, after line {sheet.piles[pile][0].number}. "
                "A board file holds one board, with each pile once. Give a file of several as "
                "--deals-file FILE --deal N."
            )
        sheet.piles[pile] = [line]
        return pile
    line = _tableau_line(number, text, comment)
    if open_pile and _carries_on(sheet, game, open_pile, line):
        sheet.piles[open_pile].append(line)
        return open_pile
    if game.layout.face_down:
        line = replace(line, words=backs_as_cards(line.words))
    if match := _EMPTY_COLUMNS.fullmatch(text):
        sheet.empty = sorted(set(map(int, re.findall(r"\d+", match[1]))))
    elif not sheet.tableau and not sheet.heading and (digits := _heading(text, game)):
        sheet.heading = CardLine(number, text, digits)
    # Among the cards, a line of short unknown words is a misspelling and not a title.
    elif is_prose(line.words) and not line.kind and (not sheet.tableau or _has_long_word(line)):
        sheet.titles.append(number)
    elif line.label is not None or _shows_a_place(line):
        sheet.tableau.append(line)
    return ""


def _tableau_line(number: int, text: str, comment: str) -> CardLine:
    if _BARE_RANKS.fullmatch(text):
        return CardLine(number, text, split_words(" ".join(text).replace("1 0", "10")), comment)
    if not (label := _LINE_LABEL.match(text)):
        whole = _TABLEAU_LABEL.match(text)
        return _card_line(number, text, whole.end() if whole else 0, comment)
    index, name = (label["index"] or label["bare"]).lower(), (label["name"] or "").lower()
    return replace(
        _card_line(number, text, label.end(), comment),
        label=int(index) if index.isdigit() else "abcdefg".find(index) + 1,
        kind=name if name in ("", "row") else "column",
    )


def _card_line(number: int, text: str, label_end: int, remark: str) -> CardLine:
    text = " " * label_end + text[label_end:]
    for found in _REMARK.findall(text):
        text, remark = text.replace(found, " " * len(found)), f"{remark} {found}"
    if count := _LAST_NUMBER.search(text):  # As in "3D 4C (2)", or "[###] (16)".
        before = text[: count.start()]
        cards = sum(bool(word.card) for word in split_words(before))
        if before.strip() and "(" not in before and cards in (0, int(count[1])):
            text, remark = before, f"{remark} {count[0]}"
    if re.fullmatch(r"[\s:]*[2-9]{4,}\s*", text):  # Alone on a line, it is ranks and no number.
        return CardLine(number, text, split_words(" ".join(text)), remark)
    return CardLine(number, text, split_words(text), remark)


def _carries_on(sheet: Sheet, game: Game, pile: str, line: CardLine) -> bool:
    """Whether a line holds cards of the pile named above it."""
    words, held = line.words, sum(len(each.words) for each in sheet.piles[pile])
    if line.label is not None or not words:
        return False
    if pile == "stock" and not held and tells_a_size(words):
        return any(word.is_back or not (word.card or word.is_gap) for word in words)
    if is_prose(words):
        return False
    if pile == "foundation" and not (game.pairs and (held or words[1:])):
        return not held and len(words) == 1 and not words[0].is_gap
    is_long = sum(not word.is_gap or word.is_back for word in words) > widest_row(game.layout)
    has_room = pile != "stock" or held + len(words) <= game.stock + 2
    return (is_long and has_room) or wraps(sheet.text.get(line.number - 1, ""), line.text)


def _heading(text: str, game: Game) -> list[Word]:
    """The numbers of a line that counts the game's columns, or none."""
    places = game.layout.places
    if _HEADING_FILLER.sub("", text) != "".join(map(str, range(1, places + 1))):
        return []
    numbers = re.finditer(r"\d+" if places > 9 else r"\d", text)
    return [Word(number[0], number.start(), None) for number in numbers]


def _has_long_word(line: CardLine) -> bool:
    return bool(re.search(r"[^\W\d]{3}", line.text))


def _shows_a_place(line: CardLine) -> bool:
    """False for a blank line or a ruler. A colon alone is an empty column."""
    is_ruler = _RULER.search(line.text) and all(w.is_gap or "*" in w.text for w in line.words)
    return not is_ruler and bool(line.words or line.text.strip(" \t,;") == ":")


def _check_remarks(sheet: Sheet, comments: dict[int, str]) -> None:
    """Read all that was passed over, in case it says that the cards run another way."""
    about = {line.number: "columns" for line in sheet.tableau}
    about |= {line.number: pile for pile, lines in sheet.piles.items() for line in lines}
    numbers = sorted(about) or [0]
    for number, text in sheet.text.items():
        # A comment is about the cards that follow it. A title is, only if it is next to them.
        following = numbers[min(bisect_left(numbers, number), len(numbers) - 1)]
        is_near = not text.strip() or abs(following - number) <= 1
        beside = about.get(following, "") if is_near else ""
        remarks = re.findall(r"\([^()]*\)", text) if number in about else [text]
        if "unseen" not in sheet.piles or beside == "columns":
            for remark in filter(str.strip, [*remarks, comments[number]]):
                check_order(remark[:_LONGEST_LINE], number, beside)
