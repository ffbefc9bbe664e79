"""From a board's sorted lines to its cards: the tableau, and piles that have no label."""

import re
from dataclasses import replace
from itertools import accumulate, product

from golfsim.common.errors import InputError, quoted
from golfsim.common.text import counted
from golfsim.game.boards.lines import CardLine, Sheet, read_piles, sort_lines
from golfsim.game.boards.written import WrittenBoard, WrongShape
from golfsim.game.cards import ACE_OF_SPADES, Word, WrittenCard, card_or_gap, written_cards
from golfsim.game.drawing import slot_rows
from golfsim.game.games import GAMES, Game
from golfsim.game.layout import Layout

_CELL_END = re.compile(r"[\t,;|]")


def read_text_board(text: str, game: Game, first_line: int = 1) -> WrittenBoard:
    sheet, board = sort_lines(text, game, first_line), WrittenBoard(game)
    if not sheet.tableau and not sheet.piles:
        raise InputError("The board is empty: it has no cards. Run `golfsim deal 1` to see one.")
    _check_one_deal(sheet, game)
    if not sheet.tableau and sheet.size == game.dealt and {*sheet.piles} == {"stock", "foundation"}:
        # A paste has lost its line breaks, so the tableau runs on from the last pile.
        pile, cut = [*sheet.piles.values()][-1], -game.layout.cards
        sheet.tableau = [replace(pile[-1], words=pile[-1].words[cut:])]
        pile[-1] = replace(pile[-1], words=pile[-1].words[:cut])
    for line in (line for line in sheet.tableau if line.name):
        label = f"Line {line.number} has a label that golfsim does not know, {quoted(line.name)}."
        if sheet.size != game.dealt:
            raise InputError(f"{label} Use 'Foundation:', 'Stock:', 'Played:' or 'Tableau:'.")
        board.notices.append(label)
    if not (is_shapeless := _is_shapeless(sheet, game)):
        _label_other_lines(sheet, board)
    if is_shapeless or _is_shapeless(sheet, game):
        _read_in_order(sheet, board)
    elif game.layout.overlaps and all(line.kind != "column" for line in sheet.tableau):
        _read_slots(sheet, board)
    else:
        _read_columns(sheet, board)
    read_piles(sheet, board)
    return board


def _check_one_deal(sheet: Sheet, game: Game) -> None:
    """One line of a deal list may stand for a board, with or without its number."""
    line = next((line for line in sheet.tableau if len(line.words) >= game.dealt), None)
    if line and len(sheet.tableau) == 1 and not sheet.piles:
        first, *others = line.words
        is_suited = any(word.is_surely_a_card for word in others[:1])
        is_numbered = first.text.lstrip("#").isdigit() and (len(others) >= game.dealt or is_suited)
        sheet.tableau = [CardLine(line.number, line.text, line.words[is_numbered:])]
        if (count := len(sheet.tableau[0].cards)) != game.dealt:
            raise WrongShape(f"Line {line.number} has {count} cards; a deal has {game.dealt}.")
    elif line and len(line.words) > max(game.layout.places, *game.layout.sizes):
        raise InputError(
            f"Line {line.number} is a whole deal, so this looks like a deal list. "
            "Keep one line of it, or choose one with --deals-file FILE --deal N."
        )


def _shapes(layout: Layout) -> list[list[int]]:
    """The lengths that the lines of a whole tableau may have, the usual ones first."""
    if layout.overlaps:
        widths = list(map(len, slot_rows(layout)))
        return [widths, widths[::-1], list(layout.sizes)]
    rows = [sum(size > depth for size in layout.sizes) for depth in range(max(layout.sizes))]
    return [list(layout.sizes), rows]


def _spans(lengths: list[int], layout: Layout) -> set[tuple[int, int]]:
    """Where a whole tableau may start and end, among lines of these lengths."""
    shapes = product([*_shapes(layout), [layout.cards]], range(len(lengths)))
    return {(at, at + len(shape)) for shape, at in shapes if lengths[at : at + len(shape)] == shape}


def _is_shapeless(sheet: Sheet, game: Game) -> bool:
    """Whether the bare lines hold a tableau or a deal, and their breaks draw no layout."""
    layout, lines = game.layout, sheet.tableau
    lengths = [len(_cells(line, layout)) for line in lines]
    starts = zip(lines, accumulate(lengths, initial=0), strict=False)
    if sheet.heading or lengths in _shapes(layout) or any(line.label is not None for line in lines):
        return False
    if {start for line, start in starts if line.name} - {0, layout.cards, game.stock_start}:
        return False  # A label may stand only where a pile starts.
    is_whole, is_tableau = sheet.size == game.dealt, sum(lengths) == layout.cards
    is_deal = is_whole and sum(lengths) > layout.cards and sheet.piles.keys() <= {"foundation"}
    if not (is_tableau or is_deal):
        return False
    is_drawn = any(_spans(lengths, each.layout) for each in (game, *GAMES.values()))
    if len(lines) == 1 or (len(lines) > 2 and set(lengths[:-1]) == {max(lengths)}):
        return is_tableau or not (sheet.piles and is_drawn)  # Even lines are merely wrapped.
    is_a_slip = is_tableau and len(lines) == len(_shapes(layout)[0])  # A card on the wrong line.
    return (is_whole or len(lines) == 2) and not is_a_slip and not is_drawn


def _cells(line: CardLine, layout: Layout) -> list[CardLine]:
    """A line for each card of a line, and for each empty slot."""
    words = (word for word in line.words if layout.overlaps or word.is_back or not word.is_gap)
    return [replace(line, words=[word]) for word in words]


def _label_other_lines(sheet: Sheet, board: WrittenBoard) -> None:
    """Beside a whole tableau, a lone card is the foundation, and other lines are the stock."""
    game, lines = board.game, sheet.tableau
    spans = _spans([len(line.words) for line in lines], game.layout)
    # Among columns, only a whole deal shows that the other lines are not more columns.
    if len(spans) != 1 or not (game.layout.overlaps or sheet.size == game.dealt):
        return
    ((start, end),) = spans
    others = lines[:start] + lines[end:]
    labelled = {pile for pile, held in sheet.piles.items() if held[-1].words}
    for line in (line for line in others if not line.kind):
        above = [pile for pile, held in sheet.piles.items() if held[-1].number == line.number - 1]
        is_lone = len(line.words) == 1 and (line is others[0] or len(others) == 2)
        if is_lone and "foundation" not in sheet.piles:
            pile = "foundation"
        elif above and not line.name and (above[0] != "foundation" or (game.pairs and labelled)):
            pile = above[0]
        elif labelled.isdisjoint({"stock", "unseen"}):
            pile = "stock"
        else:
            continue
        if not any(each.words for each in sheet.piles.get(pile, [])):
            board.notices.append(f"The {pile} was taken to start on line {line.number}.")
        sheet.piles.setdefault(pile, []).append(line)
        lines.remove(line)


def _read_in_order(sheet: Sheet, board: WrittenBoard) -> None:
    game, layout = board.game, board.game.layout
    cells = [cell for line in sheet.tableau for cell in _cells(line, layout)]
    aces = [at for at, cell in enumerate(cells) if cell.words[0].card == ACE_OF_SPADES]
    if game.foundation == "ace" and len(aces) == 1 and len(cells) == game.dealt:
        cells.insert(layout.cards, cells.pop(aces[0]))  # It starts, wherever it is listed.
    for start, size in zip(layout.starts, layout.sizes, strict=True):
        board.columns.append([card for cell in cells[start : start + size] for card in _slot(cell)])
    order = "column by column, each from its buried card to its exposed one"
    if layout.overlaps:
        order = "by slot, which in peaks is from the buried cards to the exposed row"
    if (rest := cells[layout.cards :]) and game.foundation != "none" and not sheet.piles:
        order += f"; then {rest[0].words[0].text}, as the card already turned up"
        sheet.piles["foundation"] = [rest.pop(0)]
    if rest:
        sheet.piles["stock"], order = rest, f"{order}; then the stock, first card first"
    board.read_as = f"run of {layout.noun}s"
    board.notices.append(
        f"The cards were read in dealing order: {order}. If that is wrong, give each "
        f"{'row' if layout.overlaps else 'column'} a line, and label the other piles."
    )


def _read_slots(sheet: Sheet, board: WrittenBoard) -> None:
    """Slots come row by row, in either order, or a line each."""
    lines, layout = sheet.tableau, board.game.layout
    cards = [_slot(cell) for line in lines for cell in _cells(line, layout)]
    rows, lengths = slot_rows(layout), [len(line.words) for line in lines]
    widths, slots = list(map(len, rows)), list(range(layout.places))
    if lines and widths[: len(lines)] in (lengths, lengths[::-1]):
        step = 1 if widths[: len(lines)] == lengths else -1
        slots = [slot for row in rows[: len(lines)][::step] for slot in row]
        if len(lines) > 1 and lengths == lengths[::-1]:
            board.notices.append("The rows were read with the exposed one last.")
        if len(lines) < len(rows):
            board.guesses.append(f"The rows after row {len(lines)} were taken as cleared.")
    elif set(lengths) == {1} and (spread := _with_blank_lines(sheet, board)):
        cards = [line.cards if line else [] for line in spread]
    elif lengths != [1] * layout.places:
        found = ", ".join(map(str, lengths[:12])) + ("..." if lengths[12:] else "")
        raise WrongShape(
            f"The board's lines have {found or 'no'} places; {board.game} has rows of "
            f"{', '.join(map(str, widths))}. Give each row a line, with '.' for a card that has "
            "been played, and label the other piles 'Foundation:' and 'Stock:'."
        )
    by_slot = dict(zip(slots, cards, strict=False))
    board.columns = [by_slot.get(slot, []) for slot in range(layout.places)]


def _slot(cell: CardLine) -> list[WrittenCard]:
    if not (cards := cell.cards) and cell.words[0].is_back:
        raise card_or_gap(cell.words[0], cell.number, gap="write '.'")
    return cards


def _read_columns(sheet: Sheet, board: WrittenBoard) -> None:
    layout = board.game.layout
    lines = _with_bare_labels(sheet.tableau, layout)
    if _are_rows(lines, sheet, layout):
        board.columns = _from_rows(lines, sheet, layout.places)
        is_full = lines and all(len(line.cards) == layout.places for line in lines)
        if is_full and not sheet.heading and not lines[0].kind:
            board.read_as = "rows"
            board.notices.append(
                "The lines were read as rows, with the exposed cards lowest. "
                f"If each is a column, give --game {len(lines)}x{layout.places}."
            )
        return
    numbers, in_turn = range(1, layout.places + 1), iter(sheet.tableau)
    if any(line.label is not None for line in lines):
        ordered = _by_label(lines, sheet.empty, layout.places)
    elif len(lines) + len(sheet.empty) == layout.places and set(sheet.empty) <= set(numbers):
        ordered = [None if number in sheet.empty else next(in_turn) for number in numbers]
    elif not (ordered := _with_blank_lines(sheet, board)):
        raise _miscounted(sheet, board)
    bulleted = all(line.words[0].text == "-" for line in lines if line.words)
    board.columns = [
        _column(replace(line, words=line.words[bulleted:]), size) if line else []
        for line, size in zip(ordered, layout.sizes, strict=True)
    ]


def _column(line: CardLine, size: int) -> list[WrittenCard]:
    """A line's cards, for a column that is dealt `size`. Gaps may follow them, but not underlie."""
    cards, words = line.cards, line.spaced_words
    if len(cards) < size:
        line.check_complete(len(cards))
        for index, word in enumerate(words):
            is_buried = word.is_gap and any(later.card for later in words[index:])
            if is_buried or (word.is_back and len(words) > 1):
                raise card_or_gap(word, line.number)
    return cards


def _are_rows(lines: list[CardLine], sheet: Sheet, layout: Layout) -> bool:
    if kinds := {line.kind for line in lines} - {""}:
        return kinds == {"row"}
    height = max(layout.sizes)
    if len(lines) > height or sheet.empty:
        return False
    if len(lines) == layout.places:
        return bool(sheet.heading)
    last_cells = (_cell(line, word) for line in lines for word in line.words[-1:])
    widest = max([0, *(len(line.words) for line in lines), *(cell + 1 for cell in last_cells)])
    is_wide = min(widest, layout.places) > height
    is_turned = len(lines) == height and len(lines[0].words) == layout.places
    return bool(sheet.heading or is_wide or is_turned)


def _with_bare_labels(lines: list[CardLine], layout: Layout) -> list[CardLine]:
    """Take first words that count 1, 2, 3... down the page as labels, not as ranks."""
    firsts = [line.words[0].text if line.words and line.label is None else "" for line in lines]
    counting = any(firsts == [str(start + n) for n in range(len(lines))] for start in (0, 1))
    full = max(layout.sizes) if len(lines) == layout.places else layout.places
    if counting and any(line.words[full:] or any(w.has_suit for w in line.words) for line in lines):
        labels = zip(lines, map(int, firsts), strict=True)
        return [replace(line, words=line.words[1:], label=label) for line, label in labels]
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
    if missing := [number for number in numbers if number not in columns]:
        raise WrongShape(f"Column {missing[0]} is missing. If it is empty, write just its label.")
    return [columns[number] for number in numbers]


def _with_blank_lines(sheet: Sheet, board: WrittenBoard) -> list[CardLine | None]:
    """Read as PySolFC writes: a line for each column under the piles, blank if it is empty."""
    game, lines = board.game, {line.number: line for line in sheet.tableau}
    first = max((each[-1].number + 1 for each in sheet.piles.values()), default=min(sheet.text))
    numbers = range(first, first + game.layout.places)
    blank = [number for number in numbers if number not in lines]
    are_blank = all(not sheet.text.get(number, "past the end").strip() for number in blank)
    if sheet.empty or not set(lines) <= set(numbers) or not are_blank:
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
    # Reading the cards first reports an unknown word, which is the likelier cause.
    count = len([line.cards for line in sheet.tableau]) + len(sheet.empty)
    game, remedy = board.game, "Add each missing column, or a line with only ':' for an empty one."
    if count > game.layout.places:
        remedy = "Label the other piles 'Foundation:' and 'Stock:', and start notes with '#'."
    found = f"The board has {counted(count, 'column')}; {game} has {game.layout.places}."
    return WrongShape(" ".join([found, remedy, *board.guesses]))


def _from_rows(rows: list[CardLine], sheet: Sheet, width: int) -> list[list[WrittenCard]]:
    labels = [row.label for row in rows if row.label is not None]
    if labels and labels != list(range(min(labels[0], 1), min(labels[0], 1) + len(rows))):
        raise InputError(
            f"From line {rows[0].number}, the rows are not numbered in order. "
            "Give every row, from the buried cards (row 1) down to the exposed ones."
        )
    full = [row for row in rows if len(row.words) == width]
    guides = [sheet.heading, *full] if sheet.heading else full
    grid = [_places(row, guides, width) for row in rows]
    # Short rows that all start at the left may have been typed with their gaps closed up.
    shows_gaps = sheet.heading or any(list(places) != list(range(len(places))) for places in grid)
    columns: list[list[WrittenCard]] = [[] for _ in range(width)]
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
        spans = list(enumerate((each.start, each.start + len(each.text)) for each in guide.words))
        under = [
            [n for n, (start, end) in spans if w.start < end and start <= w.start + len(w.text)]
            for w in row.words
        ]
    else:
        return None
    places = [matches[0] for matches in under if len(matches) == 1]
    return places if len(set(places)) == len(row.words) else None


def _cell(line: CardLine, word: Word) -> int:
    """Which cell of a table holds a word."""
    return len(_CELL_END.findall(line.text[: word.start].lstrip(" ").removeprefix("|")))


def _ambiguous(row: CardLine, width: int) -> InputError:
    return WrongShape(
        f"Line {row.number}: the layout is ambiguous. The lines look like rows as on screen, but "
        f"this one has {len(row.cards)} cards, so their columns cannot be told. Give each row "
        f"{width} places, with '-' for a gap, or give {width} lines, one for each column."
    )
