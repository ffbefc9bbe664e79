"""Whole deals written as boards, one after another."""

import re
from collections.abc import Iterator
from itertools import pairwise

from golfsim.common.errors import InputError, located
from golfsim.game.boards.lines import labelled_pile, wraps
from golfsim.game.boards.reading import read_position, refuse_other_programs
from golfsim.game.cards import clean, is_prose, split_words
from golfsim.game.games import Game
from golfsim.game.position import Position

_OPENING = 20_000  # Characters enough for the largest board.
_JSON_START = re.compile(r'\s*\{\s*(?:"[^"]*"\s*:|$)')


def holds_boards(text: str, game: Game) -> bool:
    """Whether a file opens with boards, and not with whole deals on single lines."""
    refuse_other_programs(text[:_OPENING])
    lines, has_piles = list(map(clean, text[:_OPENING].split("\n"))), False
    for above, line in pairwise(["", *lines]):
        if _JSON_START.match(line) and re.search(r'(?i)"(?:tableau|columns)', text[:_OPENING]):
            return True
        if labelled_pile(0, line):
            has_piles = True
        elif not wraps(above, line) and _count_cards(line) >= game.dealt:
            return False
    return has_piles


def read_deals(text: str, game: Game, notices: list[str]) -> Iterator[Position]:
    """Each board in turn. The first one's notices stand for all."""
    lines = text.split("\n")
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
        if start == 0:
            notices += assumed
        yield position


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
        next(n for n in range(end, len(lines)) if not wraps(*lines[n - 1 : n + 1])) for end in ends
    ]


def _count_cards(line: str) -> int:
    """A title has none."""
    words = split_words(line)
    return 0 if is_prose(words) else sum(bool(word.card) for word in words)
