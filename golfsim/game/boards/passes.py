"""What a board of pairs must also say: all of its waste, and which pass this is."""

import re
from collections import Counter
from dataclasses import replace

from golfsim.common.errors import InputError
from golfsim.game.cards import ACE, KING, RANK_LETTERS, UNKNOWN, Card
from golfsim.game.drawing import NOTHING_TAKEN
from golfsim.game.games import PAIR_SUM, UNLIMITED
from golfsim.game.position import Position

_PASS = re.compile(r'^[ \t#]*pass\b\W*(\d{1,3})\b.*|"pass"\s*:\s*"?(\d{1,3})', re.I | re.MULTILINE)
_ABOUT_PASSES = re.compile(r"\b(?:pass(?:es)?|redeals?|recycles?|refills?)\b", re.IGNORECASE)


def without_pass_line(text: str) -> str:
    return _PASS.sub(lambda found: "#" if found[1] else found[0], text)


def in_its_pass(position: Position, text: str) -> tuple[Position, list[str]]:
    """A position that was read from some text, once its pass is known; and any notice."""
    game, found = position.game, list(_PASS.finditer(text))
    assert game.pairs
    if found[1:] or (not found and game.pairs.passes != 1 and _ABOUT_PASSES.search(text)):
        raise InputError("Say once which pass through the stock this is, in a line like 'Pass: 2'.")
    number = int(found[0][1] or found[0][2]) if found else 1
    if not 1 <= number <= (game.pairs.passes or number):
        raise InputError(f"There is no pass {number} in {game}. Count them from 1.")
    is_whole = len(position.cards) == game.dealt
    has_taken = game.pairs.passes == UNLIMITED and not is_whole and NOTHING_TAKEN not in text
    position = replace(position, pass_number=number, has_taken=has_taken)
    _check_cards(position)
    is_in_doubt = not found and game.pairs.passes != 1 and len(position.stock) != game.stock
    notice = (
        "This was taken as the first pass through the stock. If not, add a line like 'Pass: 2'."
    )
    return position, [notice] if is_in_doubt else []


def _check_cards(position: Position) -> None:
    has_no_order = not position.stock_order_known and Card(UNKNOWN) not in position.stock
    if has_no_order or Card(UNKNOWN) in position.stock[: position.stock_seen]:
        raise InputError(
            "The stock's top card is face up, and after the first pass all have been seen. List "
            "them from the top, with ?? for each that has not been seen: 'Stock: 7H ?? ??'."
        )
    held = (*position.cards, *position.set_aside)
    if position.is_known:
        gone = Counter(card.rank for card in position.unnamed())
    elif len(position.unnamed()) == held.count(Card(UNKNOWN)):
        gone = Counter(card.rank for card in position.discards)
    else:
        raise InputError(
            "What may yet turn up depends on the cards already taken. List them after 'Played:'."
        )
    for rank in (rank for rank in range(ACE, KING) if gone[rank] > gone[PAIR_SUM - rank]):
        raise InputError(
            f"Cards go in pairs, yet more of rank {RANK_LETTERS[rank]} than of rank "
            f"{RANK_LETTERS[PAIR_SUM - rank]} are not on the board. List the whole waste, with its "
            "top card last, and the whole stock, with ?? for each card not yet seen."
        )
