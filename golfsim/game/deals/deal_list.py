"""Deal lists: a user's own choice of deals, in any of its forms, as a deck."""

import re
from collections.abc import Iterable
from os import PathLike

from golfsim.common.errors import InputError, located
from golfsim.common.files import read_text, user_path
from golfsim.common.notices import Notify, warn
from golfsim.game.boards.several import holds_boards, read_deals
from golfsim.game.deals.deal_lines import (
    KEEPS_NUMBERS,
    deal_order,
    listed_deal,
    read_deal_lines,
    spelt_deals,
)
from golfsim.game.deals.deal_table import is_deal_table, read_deal_table
from golfsim.game.deals.decks import LISTED_DECK, Deck
from golfsim.game.definitions import GameSpec, load_game
from golfsim.game.games import GOLF, Game

MAX_LIST_BYTES = 500_000_000
GAME_HEADING = "# Game:"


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
    notices: list[str] = []
    with located(path):
        if is_deal_table(text, given or GOLF):
            chosen = read_deal_table(text, name, seed, given, notices.append)
        elif name in (None, LISTED_DECK):
            chosen = _written_deals(text, seed or 0, given or GOLF, notices)
        else:
            raise InputError("A file of deals takes the place of a deck. Give one or the other.")
    for notice in notices:
        notify(f"{path}: {notice}")
    return chosen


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


def _written_deals(text: str, seed: int, game: Game, notices: list[str]) -> Deck:
    named = re.match(rf'[\s"]*{GAME_HEADING} *(.*?)[\s",;]*$', text[:200], re.MULTILINE)
    if named and named[1] != game.name:
        raise InputError(
            f"These deals are for the game {named[1]!r}, not {game}. Choose that game with "
            "--game, or take the first line out to play them as another."
        )
    if holds_boards(text, game):
        listed = b"".join(listed_deal(each.cards, game) for each in read_deals(text, game, notices))
        return Deck(LISTED_DECK, seed, listed, game=game)
    listed, own_numbers, found = read_deal_lines(text, game)
    if not listed:
        raise InputError(
            f"It holds no deals. Give one a line, as {game.dealt} cards: {deal_order(game)}. "
            "Or list deal numbers under the heading `deal`."
        )
    notices += found
    return Deck(LISTED_DECK, seed, listed, game=game, own_numbers=own_numbers)
