"""The moves of someone's own game, as they typed them: `3 5 d d 7H`."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from numbers import Integral
from typing import NamedTuple, TypeAlias

from golfsim.common.errors import InputError, located, quoted
from golfsim.common.files import read_text, user_path
from golfsim.common.notices import Notify
from golfsim.common.text import counted
from golfsim.game.cards import NO_CARD, UNKNOWN, Card, clean, spelt_card
from golfsim.game.position import Position
from golfsim.game.rules import DRAW, Variant

TypedMoves: TypeAlias = str | os.PathLike[str] | Iterable[int | str | Card]

MAX_MOVES_BYTES = 100_000
_HELP = "Write each move as the number of a column or slot, a card such as 7H, or d for a draw."
_UNNAMED = (
    "Move {} turns up a card that the board leaves unknown, and {}. Write the card with its suit "
    "after the move, as in 'd 7H' or '19 5S', from left to right if there are several; or put it "
    "on the board."
)
_VERBS = ("play", "take", "lift", "pair", "remove", "match")
_WORD = re.compile(r"""[^\s,;|+&"'“”‘’\[\]]+""")  # noqa: RUF001
_JOINING_DASH = re.compile(r"(?<=[cdhs♣♦♥♠])[-–/](?=\w{2})", re.IGNORECASE)  # As in 6D-7S.
_DRAWS = "draw|deal|flip|turn"
_REFILLS = "refill|recycle|re-?deal|reset|restock|cycle"
_TWO_WORDS = re.compile(  # As in "Draw a card" and "Recycle the waste".
    rf"\b({_DRAWS}|{_REFILLS})(?: (?:over|from|the|a|cards?|stock|talon|deck|waste|pile)\b)+",
    re.IGNORECASE,
)
_HEADING = re.compile(r"^ *(?:deal|turn) +#?\d+", re.IGNORECASE | re.MULTILINE)
_MOVE = re.compile(
    rf"""(?P<draw>d|{_DRAWS}) | (?P<refill>{_REFILLS}) | (?P<number>[0-9]{{1,9}})(?:\.0)?
    | (?P<card>\w+\W?)\((?P<place>[0-9]{{1,2}})\)""",
    re.VERBOSE,
)


class _Typed(NamedTuple):
    """A word, and what it may mean. A plain number has both a move and, if it can, a card."""

    shown: str
    move: int | None = None
    card: Card | None = None
    is_number: bool = False
    has_verb: bool = False
    is_refill: bool = False


def read_moves(
    moves: TypedMoves, start: Position, variant: Variant, notify: Notify
) -> tuple[Position, list[int]]:
    """Legal moves, from text, a file or a list. A number in text is a place, from 1.

    In a game of pairs it is a rank.

    Where a move turns up an unknown card, the next word names it, and it is filled in at the start.

    >>> start = Position.from_ranks([[9, 5], [6], [], [], [], [], []], 13, [4])
    >>> read_moves("d 1, 6H", start, Variant(), print)[1]
    [-1, 0, 1]
    """
    start = _with_backs(start)
    words = _words(moves)
    if not words:
        raise InputError(f"No moves are given. {_HELP}")
    ranks = [word._replace(move=None) if word.is_number else word for word in words]
    if start.game.pairs:  # Its moves are written as cards.
        return _follow(ranks, start, variant)
    found = as_ranks = _follow(words, start, variant)
    with suppress(InputError):
        as_ranks = _follow(ranks, start, variant)
    if as_ranks[1] != found[1]:
        noun = start.game.layout.noun
        doubt = f"The numbers make a legal game as {noun}s, and another as ranks"
        remedy = "To mean a card, write it with its suit, like 7H."
        if any(word.move is None and word.card and not word.card.suit for word in words):
            raise InputError(f"{doubt}. To mean {noun}s, write a number for every play. {remedy}")
        notify(f"{doubt}; they were read as {noun}s. {remedy}")
    return found


def _words(moves: TypedMoves) -> list[_Typed]:
    if isinstance(moves, str):
        try:
            return _parse(moves)
        except InputError as error:
            if not os.path.exists(os.path.expanduser(moves)):  # noqa: PTH110, PTH111  Never raises.
                nor = " No file has that name either." if len(moves.split()) == 1 else ""
                raise InputError(f"{error}{nor}") from None
    if isinstance(moves, str | os.PathLike):
        text = read_text(path := user_path(moves), "file of moves", MAX_MOVES_BYTES)
        with located(path):
            return _parse(text)
    if not isinstance(moves, Iterable):
        raise InputError(f"Give the moves as text, a file or a list, not {moves!r}.")
    items = list(moves)
    if all(isinstance(item, str) for item in items):
        return _parse(" ".join(map(str, items)))
    return [_listed(item) for item in items]


def _listed(item: object) -> _Typed:
    if isinstance(item, Card):
        return _Typed(str(item), card=item)
    if isinstance(item, Integral) and not isinstance(item, bool):
        shown = "DRAW" if item == DRAW else f"{item}, counting from 0"
        return _Typed(shown, int(item))
    raise InputError(
        f"A list of moves holds places from 0 and golfsim.DRAW, not {item!r}. To count from 1 and "
        'write "d" for a draw, give text: moves="3 5 d".'
    )


def _parse(text: str) -> list[_Typed]:
    if heading := _HEADING.search(text):
        raise InputError(f"{quoted(heading[0])} may be a heading, or two moves. {_HELP}")
    lines = (_TWO_WORDS.sub(r"\1", clean(line)) for line in text.splitlines())
    lines = (_JOINING_DASH.sub(" ", line) for line in lines)
    found = [word for line in lines for word in _WORD.findall(line)]
    words = [pair for pair in pairwise(["", *found]) if pair[1].lower() not in _VERBS]
    return [
        _typed(word, number)._replace(has_verb=before.lower() in _VERBS)
        for number, (before, word) in enumerate(words, start=1)
    ]


def _typed(word: str, number: int) -> _Typed:
    shown, match = quoted(word), _MOVE.fullmatch(word.lower())
    if match and (match["draw"] or match["refill"]):
        return _Typed(shown, DRAW, is_refill=bool(match["refill"]))
    if match and match["number"] and (place := int(match["number"])):
        return _Typed(shown, place - 1, spelt_card(match["number"]), is_number=True)
    if match and match["place"] and (place := int(match["place"])) and spelt_card(match["card"]):
        return _Typed(shown, place - 1, spelt_card(match["card"]))
    if card := spelt_card(word):
        return _Typed(shown, card=card)
    counting = " Columns and slots count from 1." if word == "0" else ""
    raise InputError(f"Move {number}, {shown}, is not a move.{counting} {_HELP}")


def _with_backs(start: Position) -> Position:
    """With a back for each card whose place is not known, be it in the stock or gone."""
    back = (Card(UNKNOWN),)
    if start.is_known and not start.stock_order_known:
        by_suit = Counter(start.game.pack) - Counter((*start.cards, *start.set_aside))
        played = by_suit.elements() if by_suit.total() == len(start.unnamed()) else start.unnamed()
        return replace(start, stock=back * len(start.stock), discards=tuple(played))
    gone = len(start.unnamed()) - (*start.cards, *start.set_aside).count(back[0])
    return start if start.is_known else replace(start, set_aside=start.set_aside + back * gone)


def _follow(
    words: Sequence[_Typed], start: Position, variant: Variant
) -> tuple[Position, list[int]]:
    moves: list[int] = []
    position, is_just_drawn = start, False
    words, uses_verbs = list(words), any(word.has_verb for word in words)
    for index, word in enumerate(words):
        may_name_it = is_just_drawn and word.move is None and not word.is_number
        is_just_drawn = False
        if position.waits:
            card = _turned_up(word, start, position, len(moves))
            start, position = _named(card, start, position)
            continue
        # As in "draw 7H". In a game of pairs that card may be the next to go, as in "d 7H 6S".
        is_a_name = (uses_verbs and not word.has_verb) or not _fits(word, position, variant)
        if may_name_it and _is(position.foundation, word) and is_a_name:
            continue
        if _is_under_the_next(words[index : index + 2], position, variant):
            word, words[index + 1] = words[index + 1], word
        try:
            moves.append(_move(word, position, variant))
        except InputError as error:
            raise InputError(
                f"Move {len(moves) + 1}, {word.shown}, cannot be made under {variant}: {error}\n"
                f"The position before it:\n\n{position}"
            ) from None
        position, is_just_drawn = position.after(moves[-1], variant), moves[-1] == DRAW
    if position.waits:
        raise InputError(_UNNAMED.format(len(moves), "the moves end there"))
    return start, moves


def _is_under_the_next(two: Sequence[_Typed], position: Position, variant: Variant) -> bool:
    """Whether a pair is written with its covered card first, though the other must be lifted."""
    if len(two) < 2 or not position.game.pairs or _fits(two[0], position, variant):
        return False
    lifts = _fits(two[1], position, variant) if position.lifted is None else []
    after = (position.after(lift, variant) for lift in lifts)
    return any(each.lifted is not None and _fits(two[0], each, variant) for each in after)


def _turned_up(word: _Typed, start: Position, now: Position, move: int) -> Card:
    """The card that a word names for the one that is waited for. It may be named only once."""
    card = None if word.is_number and not now.game.pairs else word.card
    if not card:
        raise InputError(_UNNAMED.format(move, f"the next word, {word.shown}, is not a card"))
    named = (*start.cards, *start.set_aside, *start.discards)
    if card.suit and named.count(card) >= start.game.decks:
        noun, places = start.game.layout.noun, enumerate(start.columns, start=1)
        piles = {f"lies in {noun} {number}": pile for number, pile in places}
        piles |= {"is in the stock": start.stock, "is set aside": start.set_aside}
        where = next((name for name, pile in piles.items() if card in pile), "is already out")
        raise InputError(f"Move {move} cannot turn up {card}, which {where}. Correct one of them.")
    if Card(card.rank) not in now.unnamed():
        raise InputError(
            f"Move {move} cannot turn up {card}: no card of that rank is still hidden. Correct "
            "the move or the board."
        )
    return card


def _named(card: Card, start: Position, now: Position) -> tuple[Position, Position]:
    """Both positions, once the card that is waited for is known."""
    later = now.turned(card)
    if later.columns == now.columns:
        drawn = len(start.stock) - len(now.stock) + (later.stock != now.stock)
        stock = (*start.stock[: drawn - 1], card, *start.stock[drawn:])
        return replace(start, stock=stock, stock_order_known=Card(UNKNOWN) not in stock), later
    pairs = zip(later.columns, start.columns, strict=True)
    return replace(start, columns=tuple(new + old[len(new) :] for new, old in pairs)), later


def _is(card: Card, word: _Typed) -> bool:
    """Suits are compared only where the board and the word both give one."""
    named = word.card or Card(NO_CARD)
    return named.rank == card.rank and len({named.suit, card.suit} - {""}) < 2


def _fits(word: _Typed, position: Position, variant: Variant) -> list[int]:
    """The legal plays of the card that a word names."""
    return [place for place in position.plays(variant) if _is(position.card_of(place), word)]


def _move(word: _Typed, position: Position, variant: Variant) -> int:
    legal, fitting = position.legal_moves(variant), _fits(word, position, variant)
    noun = position.game.layout.noun
    if not legal:
        raise InputError(f"the game is over, with {counted(position.cards_left, 'card')} left.")
    if word.is_refill and position.stock:
        raise InputError(f"the stock still has {counted(len(position.stock), 'card')}.")
    if word.move is None and len(fitting) > 1:
        places = " or ".join(str(place + 1) for place in fitting)
        example = f"it like {word.card}({fitting[0] + 1})"
        how = example if position.game.pairs else f"the {noun}'s number"
        raise InputError(f"that card could come from {noun} {places}. Write {how}.")
    if word.move is None and fitting:
        return fitting[0]
    if word.move in (legal if word.is_number or not word.card else fitting):
        return word.move
    hint = f" A number means a {noun}, not a rank." if word.is_number and fitting else ""
    choices = ("d" if move == DRAW else f"{move + 1} ({position.card_of(move)})" for move in legal)
    raise InputError(f"{_obstacle(word, position)}.{hint} Legal here: {', '.join(choices)}.")


def _obstacle(word: _Typed, position: Position) -> str:
    noun, piles, place = position.game.layout.noun, position.columns, word.move
    free = [at for at, pile in enumerate(piles) if pile and not position.is_covered(at)]
    if position.lifted is not None:
        return f"{position.pile(position.lifted)[-1]} is lifted, and that is no partner for it"
    if position.game.pairs and place != DRAW:
        return "that is not a free King, nor a free card that has a partner"
    if place == DRAW:
        return "a card plays, so you may not draw" if position.stock else "the stock is empty"
    if place is None:
        place = next((at for at in free if _is(piles[at][-1], word)), None)
        if place is None:
            return f"{word.card} is not exposed"
    if not 0 <= place < len(piles):
        return f"there are only {len(piles)} {noun}s"
    if place not in free:
        return f"{noun} {place + 1} is {'covered' if piles[place] else 'empty'}"
    if word.card and not word.is_number and not _is(piles[place][-1], word):
        return f"{noun} {place + 1} shows {piles[place][-1]}"
    if position.foundation.rank == NO_CARD:
        return "no card has been turned yet"
    return f"{piles[place][-1]} does not play on {position.foundation}"
