"""Finding the columns in lines of cards, which may be columns or rows as on screen."""

import re
from dataclasses import replace

from golfsim.common.errors import InputError
from golfsim.game.boards.lines import Sheet
from golfsim.game.boards.piles import CardLine, card_or_gap, read_column
from golfsim.game.boards.written import (
    WrittenBoard,
    WrittenCard,
    WrongShape,
    miscounted,
    written_cards,
)
from golfsim.game.cards import Word
from golfsim.game.layout import Layout

Columns = list[list[WrittenCard]]

_CELL_END = re.compile(r"[\t,;|]")


def find_columns(sheet: Sheet, board: WrittenBoard) -> None:
    """Give a board its columns."""
    layout = board.game.layout
    lines = _with_bare_labels(sheet.tableau, layout)
    if _are_rows(lines, sheet, layout):
        board.columns = _from_rows(lines, sheet.heading, layout.places)
        is_full = lines and all(len(line.cards) == layout.places for line in lines)
        if is_full and not sheet.heading and not lines[0].kind:
            board.notices.append(
                f"Lines {lines[0].number} to {lines[-1].number} were read as rows, as on screen. "
                f"If each is a column, give --game {len(lines)}x{layout.places}."
            )
        return
    if any(line.label is not None for line in lines):
        ordered = _by_label(lines, sheet.empty, layout.places)
    else:
        ordered = _in_turn(sheet, board) or with_blank_lines(sheet, board)
    if not ordered:
        raise _miscounted(sheet, board)
    bulleted = all(line.words[0].text == "-" for line in lines if line.words)
    board.columns = [
        read_column(line, size, bulleted) if line else []
        for line, size in zip(ordered, layout.sizes, strict=True)
    ]


def _are_rows(lines: list[CardLine], sheet: Sheet, layout: Layout) -> bool:
    if kinds := {line.kind for line in lines} - {""}:
        return kinds == {"row"}
    height = max(layout.sizes)
    if len(lines) > height or sheet.empty:
        return False
    if len(lines) == layout.places:
        return bool(sheet.heading)
    is_wide = any(_width(line) > height for line in lines) and layout.places > height
    is_turned = len(lines) == height and len(lines[0].words) == layout.places
    return bool(sheet.heading or is_wide or is_turned)


def _with_bare_labels(lines: list[CardLine], layout: Layout) -> list[CardLine]:
    """Take first words that count 1, 2, 3... down the page as labels, not as ranks."""
    firsts = [line.words[0].text if line.words and line.label is None else "" for line in lines]
    counting = any(firsts == [str(start + n) for n in range(len(lines))] for start in (0, 1))
    full = max(layout.sizes) if len(lines) == layout.places else layout.places
    if counting and any(
        len(line.words) > full or any(word.has_suit for word in line.words) for line in lines
    ):
        return [
            replace(line, words=line.words[1:], label=int(line.words[0].text)) for line in lines
        ]
    return lines


def _by_label(lines: list[CardLine], empty: list[int], places: int) -> list[CardLine | None]:
    first = 0 if any(line.label == 0 for line in lines) else 1
    columns: dict[int, CardLine | None] = {number - 1 + first: None for number in empty}
    numbers = range(first, first + places)
    for line in lines:
        if line.label is None:
            written_cards(line.words, line.number)  # An unknown word is the likelier cause.
            raise InputError(f"Line {line.number} has no column number. Label all lines or none.")
        if line.label in columns or line.label not in numbers:
            raise WrongShape(
                f"Line {line.number}: column {line.label} is one too many. "
                f"Give each of columns {first} to {numbers[-1]} once."
            )
        columns[line.label] = line
    for number in numbers:
        if number not in columns:
            raise WrongShape(
                f"Column {number} is missing. If it is empty, add the line 'Column {number}:'."
            )
    return [columns[number] for number in numbers]


def _in_turn(sheet: Sheet, board: WrittenBoard) -> list[CardLine | None]:
    """A line for each column that is not declared empty."""
    numbers, lines = range(1, board.game.layout.places + 1), iter(sheet.tableau)
    if len(sheet.tableau) + len(sheet.empty) != len(numbers) or set(sheet.empty) - set(numbers):
        return []
    return [None if number in sheet.empty else next(lines) for number in numbers]


def with_blank_lines(sheet: Sheet, board: WrittenBoard) -> list[CardLine | None]:
    """Read as PySolFC writes: a line for each column under the piles, blank if it is empty."""
    game, lines = board.game, {line.number: line for line in sheet.tableau}
    first = max((each[-1].number + 1 for each in sheet.piles.values()), default=min(sheet.text))
    numbers = range(first, first + game.layout.places)
    blank = [number for number in numbers if number not in lines]
    if sheet.empty or not set(lines) <= set(numbers):
        return []
    if any(sheet.text.get(number, "past the end").strip() for number in blank):
        return []
    # Spaced-out lines may be rows, and an untouched deal has more likely lost a line.
    spaced = any(re.search(r"\S(?:\s\s|\t)\s*\S", sheet.text[number]) for number in lines)
    stock = sheet.piles.get("stock", sheet.piles.get("unseen"))
    undrawn = stock is None or sum(len(line.words) for line in stock) >= game.stock
    are_full = all(len(line.cards) in game.layout.sizes for line in lines.values())
    if spaced or (undrawn and are_full and game.stock and not game.layout.overlaps):
        return []
    board.guesses += [
        f"Line {number} is blank, so {game.layout.noun} {number - first + 1} was taken as empty."
        for number in blank
    ]
    return [lines.get(number) for number in numbers]


def _miscounted(sheet: Sheet, board: WrittenBoard) -> InputError:
    lines = sheet.tableau
    # Reading the cards first reports an unknown word, which is the likelier cause.
    count = len([line.cards for line in lines]) + len(sheet.empty)
    where = f" (lines {lines[0].number} to {lines[-1].number})" if lines else ""
    if count > board.game.layout.places:
        remedy = "Label the other piles 'Foundation:' and 'Stock:', and start notes with '#'."
    else:
        remedy = "Add each missing column, or a line with only ':' for an empty one."
    return WrongShape(" ".join([miscounted(count, board.game, where), remedy, *board.guesses]))


def _from_rows(rows: list[CardLine], heading: CardLine | None, width: int) -> Columns:
    labels = [row.label for row in rows if row.label is not None]
    if labels and labels != list(range(min(labels[0], 1), min(labels[0], 1) + len(rows))):
        raise InputError(
            f"From line {rows[0].number}, the rows are not numbered in order. "
            "Give every row, from the buried cards (row 1) down to the exposed ones."
        )
    full = [row for row in rows if len(row.words) == width]
    guides = [heading, *full] if heading else full
    grid = [_places(row, guides, width) for row in rows]
    # Short rows that all start at the left may have been typed with their gaps closed up.
    shows_gaps = heading or any(list(places) != list(range(len(places))) for places in grid)
    columns: Columns = [[] for _ in range(width)]
    for depth, (row, places) in enumerate(zip(rows, grid, strict=True)):
        if len(places) < width and not shows_gaps and len(row.cards) == len(row.words):
            raise _ambiguous(row, width)
        for place, word in places.items():
            if word.card and (gap := len(columns[place])) < depth:
                if (above := grid[gap].get(place)) and above.is_back:
                    raise card_or_gap(above, rows[gap].number, gap="move the cards below it up")
                raise InputError(
                    f"Line {row.number}: {word.card} lies below a gap in column {place + 1}. "
                    "Rows run from the buried cards down to the exposed ones."
                )
            if word.card:
                columns[place].append(WrittenCard(word.card, row.number))
    return columns


def _places(row: CardLine, guides: list[CardLine], width: int) -> dict[int, Word]:
    """The word in each column of a row. `guides` are lines with a word for every column."""
    if len(row.cards) == width:
        return dict(enumerate(word for word in row.words if word.card))
    if len(row.words) == width:
        return dict(enumerate(row.words))
    places = _aligned(row, guides[0] if guides else None, width)
    if places is None or any(_aligned(guide, guides[0], width) is None for guide in guides):
        raise _ambiguous(row, width)
    return dict(zip(places, row.words, strict=True))


def _aligned(row: CardLine, guide: CardLine | None, width: int) -> list[int] | None:
    """The column that each word stands in, going by table cells or else by spacing."""
    if _CELL_END.search((guide or row).text):
        cells = [_cell(guide, word) for word in guide.words] if guide else list(range(width))
        under = [[n for n, cell in enumerate(cells) if cell == _cell(row, w)] for w in row.words]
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


def _cell(line: CardLine, word: Word) -> int:
    """Which cell of a table holds a word."""
    return len(_CELL_END.findall(line.text[: word.start].lstrip(" ").removeprefix("|")))


def _width(line: CardLine) -> int:
    return max([len(line.words), *(_cell(line, word) + 1 for word in line.words[-1:])])


def _ambiguous(row: CardLine, width: int) -> InputError:
    return WrongShape(
        f"Line {row.number}: the layout is ambiguous. The lines look like rows as on screen, but "
        f"this one has {len(row.cards)} cards, so their columns cannot be told. Give each row "
        f"{width} places, with '-' for a gap, or give {width} lines, one for each column."
    )
