"""Deal lists: a user's own choice of deals, in any of its forms, as a deck."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from os import PathLike

from golfsim.common.errors import InputError, located, quoted
from golfsim.common.files import read_text, user_path
from golfsim.common.notices import Notify, warn
from golfsim.common.tables import Table, read_table
from golfsim.common.text import SCREEN_WIDTH
from golfsim.game.boards.formats import read_position, refuse_other_programs
from golfsim.game.boards.lines import labelled_pile
from golfsim.game.cards import clean, is_prose, split_words
from golfsim.game.deals.decks import LISTED_DECK, Deck, listed_deal
from golfsim.game.deals.lines import KEEPS_NUMBERS, read_deal_lines, spelt_deals
from golfsim.game.definitions import GameSpec, definition_of, game_of, game_spec, load_game
from golfsim.game.games import GOLF, Game
from golfsim.game.rules import Variant

MAX_TABLE_ROWS = 1_000_000
MAX_LIST_BYTES = 500_000_000
GAME_HEADING = "# Game:"

_OPENING = 20_000  # Characters enough for the largest board.
_DEAL_HEADINGS = ("deal", "deal number", "deal no", "deal no.", "deal #")
_JSON_START = re.compile(r'\s*\{\s*(?:"[^"]*"\s*:|$)')
_USERS_LIST = re.compile(rf"\b{LISTED_DECK}:[0-9a-f]{{16}}\b")


def chosen_deck(
    deck: str | None,
    seed: int | None,
    deals_file: str | PathLike[str] | None,
    notify: Notify = warn,
    game: GameSpec = None,
) -> Deck:
    """The deck that a user's options name, where None is an option not given.

    >>> from pathlib import Path
    >>> _ = Path("easy.csv").write_text("deal,deck,seed\\n7,golfsim,5\\n3,golfsim,5")
    >>> chosen_deck(None, None, "easy.csv").position(3) == Deck(seed=5).position(3)
    True
    """
    name = None if deck is None else str(deck).strip().lower()
    if deals_file is None:
        return Deck("golfsim" if name is None else name, seed or 0, game=load_game(game))
    path, given = user_path(deals_file), None if game is None else load_game(game)
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{path} is a workbook. Save the sheet as CSV, one deal a row.")
    text = read_text(path, "deal list", MAX_LIST_BYTES)
    with located(path):
        table = read_table(text, lambda headings: not set(headings).isdisjoint(_DEAL_HEADINGS))
        if _names_deals(table, given or GOLF):
            chosen, notices = _table_deals(table, name, seed, given)
        elif name in (None, LISTED_DECK):
            chosen, notices = _written_deals(text, given or GOLF)
        else:
            raise InputError("A file of deals takes the place of a deck. Give one or the other.")
    for notice in notices:
        notify(f"{path}: {notice}")
    # A table's seed has picked the cards. The user's still picks players' random choices.
    return chosen if seed is None else replace(chosen, seed=seed)


def deck_text(deck: Deck) -> str:
    """A listed deck, as a file that reads back as the same deck."""
    numbers = deck.numbers(1, deck.last_deal).tolist()
    heading = f"{KEEPS_NUMBERS}\n" if deck.own_numbers else ""
    return heading + numbered_lines(numbers, deck.listed, deck.game)


def numbered_lines(numbers: Iterable[int], listed: bytes, game: Game = GOLF) -> str:
    """Lines of a deal list.

    >>> numbered_lines([7], bytes(range(52)))[:16]
    '7 AC AD AH AS 2C'
    """
    deals = zip(numbers, spelt_deals(listed, game), strict=True)
    return "".join(f"{number} {cards}\n" for number, cards in deals)


def _written_deals(text: str, game: Game) -> tuple[Deck, list[str]]:
    named = re.match(rf'[\s"]*{GAME_HEADING} *(.*?)[\s",;]*$', text[:200], re.MULTILINE)
    if named and named[1] != game.name:
        raise InputError(
            f"These deals are for the game {named[1]!r}, not {game}. Choose that game with "
            "--game, or take the first line out to play them as another."
        )
    return _read_boards(text, game) if _holds_boards(text, game) else read_deal_lines(text, game)


def source_columns(deck: Deck, numbers: Sequence[int]) -> dict[str, object]:
    """The columns that, beside `deal`, make a table of these deals serve as a deal list."""
    columns: dict[str, object] = {"deck": deck.identity, "seed": deck.seed, "game": deck.game.name}
    if game_spec(deck.game) != deck.game.name:  # Its file may be edited, or left behind.
        columns["definition"] = json.dumps(definition_of(deck.game))
    if deck.listed:
        chosen = deck.only(numbers).listed if len(numbers) else b""
        columns["cards"] = spelt_deals(chosen, deck.game)
    return columns


def _names_deals(table: Table, game: Game) -> bool:
    """Whether a table gives deals by number, as `grade`'s does, and not just by their cards."""
    if not table.headings:
        return False
    about_the_game = (table.column("game"), table.column("definition"))
    # A list of cards may have a header, but no cell for each card: so take its rows whole.
    rows = (enumerate(row.cells) for row in islice(replace(table, headings=[]).rows(), 20))
    lines = [" ".join(cell for n, cell in row if n not in about_the_game) for row in rows]
    names_a_deck = {"deck", "seed"} <= set(table.headings)
    cards = max((sum(bool(word.card) for word in split_words(line)) for line in lines), default=0)
    too_few = cards < (GOLF if names_a_deck else game).dealt * 3 // 4
    return too_few or (names_a_deck and any(map(_USERS_LIST.search, lines)))


def _table_deals(
    table: Table, deck: str | None, seed: int | None, game: Game | None
) -> tuple[Deck, list[str]]:
    """The deals that a table names. The other arguments are the user's, or None if not given."""
    rows, notices = _rows_by_number(table), []
    its_deck, its_seed, its_game = (_shared(rows, name) for name in ("deck", "seed", "game"))
    its_deck, game = its_deck.lower(), _game(its_game, _shared(rows, "definition"), game)
    if its_deck and deck not in (None, LISTED_DECK, its_deck):
        raise InputError(f"Its deals are of the {its_deck} deck, not {deck}. Leave out --deck.")
    table_seed = _whole_number(its_seed, "seed", min(rows.values())[0]) if its_seed else seed or 0
    if _USERS_LIST.fullmatch(its_deck):
        chosen = Deck.of_list(_listed_cards(rows, game), game, list(rows), table_seed)
    else:
        source = Deck(its_deck or deck or "golfsim", table_seed, game=game)
        if not (its_deck or deck) or (source.name == "golfsim" and not its_seed and seed is None):
            notices.append(
                f"The numbers were taken as deals of the {source.name} deck, seed {source.seed}. "
                "If they are not, give --deck and --seed."
            )
        chosen = source.only(rows)
    if rules := _shared(rows, "rules"):
        graded = Variant(rules, _shared(rows, "draw") or None)
        chosen = replace(chosen, graded_under=(graded.rules, graded.draw))
    return chosen, notices


Rows = dict[int, tuple[int, dict[str, str]]]
"""The line and the cells of each deal number."""


def _rows_by_number(table: Table) -> Rows:
    rows: Rows = {}
    column = table.column("deal") if "deal" in table.headings else table.column(*_DEAL_HEADINGS)
    for line, row in islice(table.rows(), MAX_TABLE_ROWS + 1):
        number = _whole_number(row[column or 0], "deal number", line)
        if number in rows:
            raise InputError(
                f"Line {line} has deal {number} again, after line {rows[number][0]}. Keep one."
            )
        rows[number] = line, dict(zip(table.headings, row, strict=True))
    if not 1 <= len(rows) <= MAX_TABLE_ROWS:
        found = "more" if rows else "no deals"
        raise InputError(f"A table names 1 to {MAX_TABLE_ROWS:,} deals, and this holds {found}.")
    return rows


def _whole_number(cell: str, what: str, line: int) -> int:
    # A spreadsheet's 1.23457E+11 has lost its last digits.
    match = re.fullmatch(r"#?([0-9]{1,30}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,9})(?:\.0{1,2})?", cell)
    if not match:
        raise InputError(f"Line {line}: {quoted(cell)} is not a {what}. Write all its digits.")
    return int(match[1].replace(",", ""))


def _shared(rows: Rows, name: str) -> str:
    """What every row says in a column."""
    (_, first), *others = rows.values()
    value = first.get(name, "")
    for line, cells in others:
        if cells.get(name, "").lower() != value.lower():
            raise InputError(
                f"Line {line} has the {name} {quoted(cells.get(name, ''))}, and the lines above "
                f"it {quoted(value)}. Keep the deals of each {name} in a file of their own."
            )
    return value


def _game(named: str, definition: str, given: Game | None) -> Game:
    if definition:
        try:
            game = game_of(json.loads(definition))
        except (ValueError, AttributeError, RecursionError):
            raise InputError("Its column `definition` is damaged. Grade the deals again.") from None
        if given not in (None, game):
            raise InputError(
                f"Its deals are of {game} as it was when they were graded, and the game given "
                "differs. Grade them again, or leave out --game to play the one that was graded."
            )
        return given or game
    if not named or (given and given.name == named):
        return given or GOLF
    try:
        game = load_game(named)
    except InputError:
        raise InputError(f"Its game is {quoted(named)}. Give its file with --game.") from None
    if given not in (None, game):
        raise InputError(f"Its deals are of {game}, not {given}. Give --game {game}.")
    return given or game


def _listed_cards(rows: Rows, game: Game) -> bytes:
    """The `cards` column, read as a list whose lines are numbered as the table's are."""
    lines = [""] * max(rows.values())[0]
    for line, cells in rows.values():
        if sum(bool(word.card) for word in split_words(cells.get("cards", ""))) != game.dealt:
            raise InputError(f"Line {line} needs its deal's {game.dealt} cards, under `cards`.")
        lines[line - 1] = cells["cards"]
    return read_deal_lines("\n".join(lines), game)[0].listed


def _holds_boards(text: str, game: Game) -> bool:
    """Whether a file opens with boards, and not with whole deals on single lines."""
    refuse_other_programs(text[:_OPENING])
    lines, has_piles = list(map(clean, text[:_OPENING].split("\n"))), False
    for above, line in pairwise(["", *lines]):
        if _JSON_START.match(line) and re.search(r'(?i)"(?:tableau|columns)', text[:_OPENING]):
            return True
        if labelled_pile(0, line):
            has_piles = True
        elif not _wraps(above, line) and _count_cards(line) >= game.dealt:
            return False
    return has_piles


def _read_boards(text: str, game: Game) -> tuple[Deck, list[str]]:
    """Each board in turn. The first one's notices stand for all."""
    lines, deals, notices = text.split("\n"), [], []
    for start, end in pairwise([0, *_later_starts(lines), len(lines)]):
        where = f"In the board that starts on line {start + 1}"
        with located(where):
            position, assumed = read_position("\n".join(lines[start:end]), game, start + 1)
        is_fresh = position.cards_left == game.most_strokes and len(position.cards) == game.dealt
        is_fresh &= not position.waste and position.pass_number == 1
        if not (is_fresh and position.stock_order_known):
            raise InputError(
                f"{where}, cards are missing or the stock has no order. A deal list holds whole "
                "deals, before any move."
            )
        deals.append(listed_deal(position.cards, game))
        notices += assumed if start == 0 else []
    return Deck.of_list(b"".join(deals), game), notices


def _later_starts(lines: list[str]) -> list[int]:
    """Where each board after the first starts: a board ends when a pile is given again."""
    if objects := [index for index, line in enumerate(lines) if _JSON_START.match(line)]:
        return objects[1:]
    boards: list[dict[str, int]] = []
    for index, line in enumerate(lines):
        if found := labelled_pile(index, clean(line)):
            if not boards or found[0] in boards[-1]:
                boards.append({})
            boards[-1][found[0]] = index
    if not any(map(_count_cards, map(clean, lines[: min(boards[0].values())]))):
        return [min(piles.values()) for piles in boards[1:]]
    ends = [max(piles.values()) + 1 for piles in boards[:-1]]  # The tableau comes first.
    return [
        next(n for n in range(end, len(lines)) if not _wraps(*lines[n - 1 : n + 1])) for end in ends
    ]


def _count_cards(line: str) -> int:
    """A title has none."""
    words = split_words(line)
    return 0 if is_prose(words) else sum(bool(word.card) for word in words)


def _wraps(above: str, text: str) -> bool:
    """Whether a line carries on a pile that filled the line above, as golfsim draws it."""
    indent = len(text) - len(text.lstrip(" "))
    return len(above) >= SCREEN_WIDTH - 2 and above[:indent].endswith((": ", " " * 7))
