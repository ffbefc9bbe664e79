"""Boards in plain text: from the sorted lines to the cards of each pile."""

from golfsim.common.errors import InputError
from golfsim.game.boards.columns import find_columns, with_blank_lines
from golfsim.game.boards.lines import Sheet, sort_lines
from golfsim.game.boards.piles import CardLine, card_or_gap, read_stock
from golfsim.game.boards.written import WrittenBoard, WrongShape, written_cards
from golfsim.game.drawing import slot_rows
from golfsim.game.games import Game


def read_board_text(text: str, game: Game, first_line: int = 1) -> WrittenBoard:
    sheet = sort_lines(text, game, first_line)
    if not sheet.tableau and not sheet.piles:
        raise InputError("There are no cards here. Run `golfsim deal 1` to see a board.")
    whole = [line for line in sheet.tableau if len(line.words) >= game.dealt]
    if whole and len(sheet.tableau) == 1 and not sheet.piles:
        return _whole_deal(whole[0], game)
    if whole and len(whole[0].words) > max(game.layout.places, *game.layout.sizes):
        raise InputError(
            f"Line {whole[0].number} is a whole deal, so this looks like a deal list. "
            "Keep one line of it, or choose one with --deals-file FILE --deal N."
        )
    board = WrittenBoard(game)
    board.guesses += [f"Line {number} was skipped as a title." for number in sheet.titles]
    if game.layout.overlaps and not sheet.piles and len(sheet.tableau) > 2:
        _name_last_lines(sheet, board)
    for pile, lines in sheet.piles.items():
        if pile != "stock":
            board.piles[pile] = [card for line in lines for card in line.cards]
    if game.pairs and len(waste := board.piles.get("foundation", [])) > 1:
        remark = sheet.piles["foundation"][0].remark.lower()
        if "first" in remark:
            raise InputError(f"Line {waste[0].line}: list the waste with its top card last.")
        if "last" not in remark:
            board.notices.append(f"The waste was read with its top card, {waste[-1].card}, last.")
    if game.layout.overlaps and all(line.kind != "column" for line in sheet.tableau):
        _find_slots(sheet, board)
    else:
        find_columns(sheet, board)
    if "stock" in sheet.piles:
        read_stock(board, sheet.piles["stock"])
    elif "[START BOARD]" in sheet.text.values():  # black-hole-solver leaves an empty stock out.
        board.piles["stock"] = []
    return board


def _name_last_lines(sheet: Sheet, board: WrittenBoard) -> None:
    """Under all the rows of slots, a lone card and one more line can only be the other piles."""
    *rows, top, stock = sheet.tableau
    if len(top.words) == 1 and sum(len(row.words) for row in rows) == board.game.layout.places:
        sheet.tableau, sheet.piles = rows, {"foundation": [top], "stock": [stock]}
        board.notices.append(
            f"Line {top.number} was read as the foundation, and line {stock.number} as the stock, "
            "first card first."
        )


def _find_slots(sheet: Sheet, board: WrittenBoard) -> None:
    """Slots come row by row, or in dealing order on one line or a line each."""
    lines, layout = sheet.tableau, board.game.layout
    for line in lines:
        written_cards(line.words, line.number)
        if back := next((word for word in line.words if word.is_back), None):
            raise card_or_gap(back, line.number, gap="write '.'")
    rows, lengths = slot_rows(layout), [len(line.words) for line in lines]
    widths, slots = list(map(len, rows)), list(range(layout.places))
    if lines and lengths == widths[: len(lines)]:
        slots = [slot for row in rows for slot in row]
        if len(lines) < len(rows):
            board.guesses.append(f"The rows below line {lines[-1].number} were taken as cleared.")
    elif lengths == widths[::-1]:
        slots = [slot for row in rows[::-1] for slot in row]
    elif lengths == [layout.places]:
        board.notices.append(
            f"Line {lines[0].number} was read in dealing order, from the buried cards to the "
            "exposed row. If it starts with the exposed row, give each row a line."
        )
    elif set(lengths) == {1} and (spread := with_blank_lines(sheet, board)):
        board.columns = [line.cards if line else [] for line in spread]
        return
    elif lengths != [1] * layout.places:
        found = ", ".join(map(str, lengths[:12])) + ("..." if lengths[12:] else "")
        raise WrongShape(
            f"The board's lines have {found or 'no'} places; {board.game} has rows of "
            f"{', '.join(map(str, widths))}. Give each row a line, with '.' for a card that has "
            "been played, and label the other piles 'Foundation:' and 'Stock:'."
        )
    cards = (written_cards([word], line.number) for line in lines for word in line.words)
    by_slot = dict(zip(slots, cards, strict=False))
    board.columns = [by_slot.get(slot, []) for slot in range(layout.places)]


def _whole_deal(line: CardLine, game: Game) -> WrittenBoard:
    """A line of a deal list, with or without its number."""
    first, *others = line.words
    suited = any(word.is_surely_a_card for word in others[:1])
    numbered = first.text.lstrip("#").isdigit() and (len(others) >= game.dealt or suited)
    cards = written_cards(others if numbered else line.words, line.number)
    if len(cards) != game.dealt:
        raise WrongShape(f"Line {line.number} has {len(cards)} cards; a deal has {game.dealt}.")
    places = zip(game.layout.starts, game.layout.sizes, strict=True)
    foundation, stock = cards[game.layout.cards : game.stock_start], cards[game.stock_start :]
    columns = [cards[start : start + size] for start, size in places]
    return WrittenBoard(game, columns, {"foundation": foundation, "stock": stock})
