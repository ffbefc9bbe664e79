"""Finding the seven columns in lines of cards, which may be columns or rows as on screen."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from golfsim.boards.spelling import Word
from golfsim.boards.written import WrittenCard, written_cards
from golfsim.errors import InputError
from golfsim.game.rules import COLUMN_HEIGHT, COLUMNS

Columns = list[list[WrittenCard]]

_CELL_END = re.compile(r"[\t,;|]")


@dataclass(frozen=True)
class CardLine:
    """A line of the layout. `kind` is "column" or "row" if its label says so."""

    number: int
    text: str
    words: Sequence[Word]
    label: int | None = None
    kind: str = ""

    @property
    def cards(self) -> list[WrittenCard]:
        return written_cards(self.words, self.number)

    def cell(self, word: Word) -> int:
        """Which cell of a table holds a word."""
        return len(_CELL_END.findall(self.text[: word.start].lstrip(" ").removeprefix("|")))

    @property
    def width(self) -> int:
        return max([len(self.words), *(self.cell(word) + 1 for word in self.words[-1:])])


def find_columns(
    lines: list[CardLine], heading: CardLine | None, empty: list[int]
) -> Columns | None:
    """The columns, or None if the lines are too few or too many for either layout.

    `heading` is a line that numbers the columns, and `empty` those declared empty, from 1.
    """
    lines = _with_bare_labels(lines)
    kinds = {line.kind for line in lines}
    wide = any(line.width > COLUMN_HEIGHT for line in lines)
    short = len(lines) <= COLUMN_HEIGHT and not empty
    if "column" not in kinds and ("row" in kinds or (short and (heading or wide))):
        return _from_rows(lines, heading)
    if any(line.label is not None for line in lines):
        return _from_labels(lines, empty)
    if len(lines) + len(empty) != COLUMNS:
        return None
    columns = [line.cards for line in lines]
    for number in empty:
        columns.insert(number - 1, [])
    return columns


def _with_bare_labels(lines: list[CardLine]) -> list[CardLine]:
    """Take first words that count 1, 2, 3... down the page as labels, not as ranks."""
    firsts = [line.words[0].text if line.words and line.label is None else "" for line in lines]
    counting = any(firsts == [str(start + n) for n in range(len(lines))] for start in (0, 1))
    full = COLUMN_HEIGHT if len(lines) > COLUMN_HEIGHT else COLUMNS
    if counting and any(
        len(line.words) > full or any(word.has_suit for word in line.words) for line in lines
    ):
        return [
            replace(line, words=line.words[1:], label=int(line.words[0].text)) for line in lines
        ]
    return lines


def _from_labels(lines: list[CardLine], empty: list[int]) -> Columns:
    first = 0 if any(line.label == 0 for line in lines) else 1
    columns: dict[int, list[WrittenCard]] = {number - 1 + first: [] for number in empty}
    numbers = range(first, first + COLUMNS)
    for line in lines:
        cards = line.cards
        if line.label is None:
            raise InputError(f"Line {line.number} has no column number. Label all lines or none.")
        if line.label in columns or line.label not in numbers:
            raise InputError(
                f"Line {line.number}: column {line.label} is one too many. "
                f"Give each of columns {first} to {numbers[-1]} once."
            )
        columns[line.label] = cards
    for number in numbers:
        if number not in columns:
            raise InputError(
                f"Column {number} is missing. If it is empty, add the line 'Column {number}:'."
            )
    return [columns[number] for number in numbers]


def _from_rows(rows: list[CardLine], heading: CardLine | None) -> Columns:
    labels = [row.label for row in rows if row.label is not None]
    if labels and labels != list(range(min(labels[0], 1), min(labels[0], 1) + len(rows))):
        raise InputError(
            f"From line {rows[0].number}, the rows are not numbered in order. "
            "Give every row, from the buried cards (row 1) down to the exposed ones."
        )
    full = [row for row in rows if len(row.words) == COLUMNS]
    guides = [heading, *full] if heading else full
    grid = [_places(row, guides) for row in rows]
    # Short rows that all start at the left may have been typed with their gaps closed up.
    shows_gaps = heading or any(places != list(range(len(places))) for places in grid)
    columns: Columns = [[] for _ in range(COLUMNS)]
    for depth, (row, places) in enumerate(zip(rows, grid, strict=True)):
        if len(places) < COLUMNS and not shows_gaps and len(row.cards) == len(row.words):
            raise _ambiguous(row)
        for place, card in zip(places, row.cards, strict=True):
            if len(columns[place]) < depth:
                raise InputError(
                    f"Line {row.number}: {card.card} lies below a gap in column {place + 1}. "
                    "Rows run from the buried cards down to the exposed ones."
                )
            columns[place].append(card)
    return columns


def _places(row: CardLine, guides: list[CardLine]) -> list[int]:
    """The column of each card of a row. `guides` are lines with a word for every column."""
    if len(row.cards) == COLUMNS:
        return list(range(COLUMNS))
    if len(row.words) == COLUMNS:
        return [place for place, word in enumerate(row.words) if word.card]
    places = _aligned(row, guides[0] if guides else None)
    if places is None or any(_aligned(guide, guides[0]) is None for guide in guides):
        raise _ambiguous(row)
    return [place for place, word in zip(places, row.words, strict=True) if word.card]


def _aligned(row: CardLine, guide: CardLine | None) -> list[int] | None:
    """The column that each word stands in, going by table cells or else by spacing."""
    if _CELL_END.search((guide or row).text):
        cells = [guide.cell(word) for word in guide.words] if guide else list(range(COLUMNS))
        under = [[n for n, cell in enumerate(cells) if cell == row.cell(w)] for w in row.words]
    elif guide:
        # Padding each word by a space refuses a guide too narrow for the row.
        under = [
            [
                place
                for place, above in enumerate(guide.words)
                if word.start < above.start + len(above.text)
                and above.start < word.start + len(word.text) + 1
            ]
            for word in row.words
        ]
    else:
        return None
    places = [matches[0] for matches in under if len(matches) == 1]
    return places if len(set(places)) == len(row.words) else None


def _ambiguous(row: CardLine) -> InputError:
    return InputError(
        f"Line {row.number}: the layout is ambiguous. The lines look like rows as on screen, but "
        f"this one has {len(row.cards)} cards, so their columns cannot be told. Give each row "
        f"{COLUMNS} places, with '-' for a gap, or give {COLUMNS} lines, one for each column."
    )
