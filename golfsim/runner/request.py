"""A request: which game, rules and deals. Every function and command that deals cards has one."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from inspect import Parameter, cleandoc, signature
from itertools import chain, islice
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, Self, TypeAlias, TypedDict, get_args

import numpy as np
from numpy.typing import NDArray

from golfsim.common.errors import InputError, located, unknown_name
from golfsim.common.files import PathName, user_path
from golfsim.common.machine import available_memory
from golfsim.common.notices import Notify, warn
from golfsim.common.text import Count, parse_count
from golfsim.common.threads import Answer, Pool
from golfsim.game.deals.decks import Deck
from golfsim.game.deals.lists import chosen_deck
from golfsim.game.deals.numbers import is_pysol_number, parse_deal, parse_deals, total
from golfsim.game.definitions import GameSpec, game_of
from golfsim.game.games import Game
from golfsim.game.position import Position
from golfsim.game.rules import (
    Draws,
    Rules,
    Variant,
    draw_rule_name,
    end_rule_name,
    items_of,
    only_variant,
    variants_of,
)

if TYPE_CHECKING:  # It brings numba with it, which printing a deal does not need.
    from golfsim.game.deals.block import Block

MAX_DEALS = 10**12
MAX_LISTED = 1_000_000
MAX_WORKERS = 1_024
_TOO_MANY = f"A list has at most {MAX_LISTED:,} deals. Give a count and a start."

Deals: TypeAlias = Count | Iterable[int] | None
Settings: TypeAlias = dict[str, Any]
Checks: TypeAlias = Mapping[str, Callable[[Any], Any]]
Arguments = ParamSpec("Arguments")


class WhichDeck(TypedDict, total=False):
    """`game` is a name, a size like "6x6", a file or a `Game`. Cards come from the `deck` (golfsim
    or pysol) and `seed` (0), or from your own `deals_file`.
    """

    game: GameSpec
    deck: str | None
    seed: int | None
    deals_file: PathName | None


class WhichDeals(WhichDeck, total=False):
    """Deals are counted from `start` (1)."""

    start: Count | None


class Asked(WhichDeals, total=False):
    """`rules` is an end rule's name or a `Variant`, and `draw` is any or stuck."""

    rules: Rules
    draw: Draws


def takes_request(function: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Spell out a function's `**asked: Unpack[Asked]` for `help`, and refuse any other keyword."""
    *own, rest = signature(function).parameters.values()
    keys = get_args(rest.annotation)[0].__annotations__
    for key, annotation in keys.items():
        own.append(Parameter(key, Parameter.KEYWORD_ONLY, default=None, annotation=annotation))
    spelt = signature(function).replace(parameters=own)

    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        for key in kwargs.keys() - spelt.parameters.keys():
            raise TypeError(str(unknown_name("argument", key, spelt.parameters)))
        return function(*args, **kwargs)

    parts = (x for x in (WhichDeck, WhichDeals, Asked) if x.__annotations__.keys() <= {*keys})
    call.__doc__ = "\n\n".join(cleandoc(each.__doc__ or "") for each in (function, *parts))
    vars(call)["__signature__"] = spelt
    return call


def checked(given: Mapping[str, Any], checks: Checks) -> Settings:
    """Settings in their standard form. A value of None counts as not given."""
    settings = {}
    for spelling, value in given.items():
        key = spelling.replace("-", "_")
        if key == "player" and key not in checks:
            key = "players"
        if key not in checks:
            raise unknown_name("key", spelling, checks)
        if value is not None:
            if key in settings:
                raise InputError(f"{key!r} is given twice, in two spellings. Keep one.")
            with located(spelling):
                settings[key] = checks[key](value)
    return settings


def wrong_type(value: object, wanted: str) -> InputError:
    return InputError(f"It must be {wanted}, not {value!r}.")


def as_text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise wrong_type(value, "text, in quotes")
    if any(character < " " for character in value):
        raise InputError(f"{value!r} has a control character. Write paths with /, not \\.")
    return value.strip()


def as_path(value: Any) -> Path:
    return user_path(value if isinstance(value, PathLike) else as_text(value))


def as_list(value: Any) -> list[Any]:
    if items := items_of(value):
        return items
    raise InputError("The list is empty. Put something in it, or leave it out.")


def as_workers(value: Count | None) -> int | None:
    return None if value is None else parse_count(value, "number of workers", MAX_WORKERS)


def _deals(value: Any) -> int | list[range]:
    """A count, or the deals' numbers. Text that can be a count is one: "100,200" is not two."""
    if not _names_numbers(value):
        return parse_count(value, "number of deals", MAX_DEALS)
    if not isinstance(value, str) and not (isinstance(value, range) and value.step == 1):
        value = list(islice(value, MAX_LISTED + 1))
        if len(value) > MAX_LISTED:
            raise InputError(_TOO_MANY)
    spans = parse_deals(value)
    parse_count(sum(span.stop - span.start for span in spans), "number of deals", MAX_DEALS)
    return spans


def _names_numbers(value: object) -> bool:
    if not isinstance(value, str):
        return isinstance(value, Iterable) and not isinstance(value, Mapping)
    with suppress(InputError):
        return not parse_count(value)
    # "1,5M" is a million and a half in much of the world, and never deals 1 and 5,000,000.
    is_decimal = re.search(r"\d,\d+ ?[kmbg]", value.lower())
    return not is_decimal and bool(re.search(r"[,;]|\w\s*([-–]|\.\.)|\d\s+\d", value))


def _seed(value: Any) -> int:
    if isinstance(value, str) and value.strip().isdecimal() and len(value) < 30:
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise wrong_type(value, "a whole number from 0, like 42")
    return Deck(seed=int(value)).seed


def _game(value: Any) -> GameSpec:
    """A game, or the text that `load_game` takes once it is known where paths start from."""
    if isinstance(value, Mapping):
        return game_of({"name": "mine", **value})
    if isinstance(value, list | tuple):
        raise InputError("Give one game at a time, each with a folder of its own.")
    return value if isinstance(value, Game | PathLike) else as_text(value)


def _rules(value: Any) -> list[str | Variant]:
    return [x if isinstance(x, Variant) else end_rule_name(as_text(x)) for x in as_list(value)]


DECK_KEYS: Checks = {
    "game": _game,
    "deck": lambda value: as_text(value).lower(),
    "seed": _seed,
    "deals_file": as_path,
}
PLAY_KEYS: Checks = {
    "deals": _deals,
    "start": lambda value: parse_count(value, "first deal"),
    "rules": _rules,
    "draw": lambda value: [draw_rule_name(as_text(each)) for each in as_list(value)],
}


@dataclass(frozen=True)
class Selection:
    """Consecutive deals of a deck, to be dealt in blocks."""

    deck: Deck
    ordinals: range

    def __len__(self) -> int:
        return len(self.ordinals)

    def numbers(self) -> NDArray[np.int64]:
        """The numbers by which the user knows these deals."""
        return self.deck.numbers(self.ordinals.start, len(self))

    def block(self) -> "Block":
        return self.deck.block(self.ordinals.start, len(self))

    def first(self, count: int) -> Self:
        return replace(self, ordinals=self.ordinals[:count])

    def batches(self, size: int) -> Iterator[tuple[slice, Self]]:
        """These deals a few at a time, each batch with its rows in a table of them all."""
        for first in range(0, len(self), size):
            rows = slice(first, min(first + size, len(self)))
            yield rows, replace(self, ordinals=self.ordinals[rows])

    def check_memory(self, bytes_a_deal: int, remedy: str) -> None:
        """Refuse a table that would take over half of the free memory: using it takes more."""
        needed, free = len(self) * bytes_a_deal, available_memory()
        if needed > free // 2:
            raise InputError(
                f"{len(self):,} deals may take {needed / 1e9:,.1f} GB, which is over half of the "
                f"{free / 1e9:,.1f} GB of memory that is free. {remedy}"
            )


@dataclass(frozen=True)
class Request:
    """A deck, which holds its game; the rules to play by; and some of the deck's deals.

    >>> request = Request.of("7, 3", game="tripeaks", draw="stuck")
    >>> str(request.variant), request.deals.numbers().tolist()
    ('tripeaks, wrap rules, draw stuck', [7, 3])
    """

    deck: Deck
    variants: list[Variant]
    chosen: range | list[range]  # Ordinals that were counted off, or numbers that were picked.

    @classmethod
    def of(
        cls, deals: Deals = None, *, default: int = 1, notify: Notify = warn, **asked: Any
    ) -> Self:
        """The request that arguments or flags make. With no `deals`: `default`, or a whole list."""
        settings = checked_request({"deals": deals, **asked}, {**DECK_KEYS, **PLAY_KEYS}, notify)
        return cls.on(deck_of(settings, notify), settings, default)

    @classmethod
    def of_one(cls, deal: int | str, notify: Notify = warn, **asked: Any) -> Self:
        """The request for one deal, by its number."""
        deals: Any = deal if is_pysol_number(deal) else [deal]
        return cls.of(deals, notify=notify, **asked)

    @classmethod
    def on(cls, deck: Deck, settings: Settings, default: int, usual: Sequence[str] = ()) -> Self:
        """The request that checked settings make of a deck. `usual` is as in `variants_of`."""
        rules, draw = settings.get("rules"), settings.get("draw")
        if deck.graded_under and not any(isinstance(each, Variant) for each in rules or ()):
            rules, draw = rules or deck.graded_under[0], draw or deck.graded_under[1]
        variants = variants_of(deck.game, rules, draw, usual)
        deals, start = settings.get("deals"), settings.get("start", 1)
        if isinstance(deals, list):
            if "start" in settings:
                raise InputError("A list of deal numbers needs no start. Give one or the other.")
            for span in deals:
                deck.check_numbers(span)
            return cls(deck, variants, deals)
        rest = max(deck.last_deal - start + 1, 1)
        ordinals = range(start, start + (deals or (rest if deck.listed else min(default, rest))))
        if deck.listed:
            deck.check_range(start, len(ordinals))
        else:
            deck.check_numbers(ordinals)
        return cls(deck, variants, ordinals)

    @property
    def variant(self) -> Variant:
        """The rules, for work that takes one set of them."""
        return only_variant(self.variants)

    @cached_property
    def numbers(self) -> list[range]:
        """The numbers by which the user knows the deals, in order."""
        if isinstance(self.chosen, list):
            return self.chosen
        if self.deck.own_numbers:
            return parse_deals(self.deals.numbers().tolist())
        return [self.chosen]

    @property
    def number(self) -> int:
        """That of the first deal."""
        return self.numbers[0].start

    @property
    def position(self) -> Position:
        """The opening position of the first deal."""
        return self.deck.position(self.number)

    @cached_property
    def deals(self) -> Selection:
        """The deals, to play. Scattered ones are gathered into a deck of their own."""
        if isinstance(self.chosen, range):
            ordinals = self.chosen
        elif len(self.chosen) == 1 and not self.deck.own_numbers:
            ordinals = self.chosen[0]
        elif total(self.chosen) > MAX_LISTED:
            raise InputError(_TOO_MANY)
        else:
            gathered = self.deck.only(chain(*self.chosen))
            return Selection(gathered, range(1, gathered.last_deal + 1))
        self.deck.check_range(ordinals.start, len(ordinals))
        return Selection(self.deck, ordinals)


def picked(numbers: str) -> str:
    """`deals` for text that is deals' numbers, even if it is only one: "7" is not seven deals."""
    if is_pysol_number(numbers):
        return numbers
    return ", ".join(f"{span[0]}-{span[-1]}" for span in parse_deals(numbers))


def checked_request(given: Mapping[str, Any], checks: Checks, notify: Notify) -> Settings:
    """As `checked`, where PySolFC's way of writing a number also chooses its deck."""
    given = dict(given)
    for key in ("deals", "start"):
        if is_pysol_number(typed := given.get(key)):
            deck, number = parse_deal(typed, given.get("deck"), bool(given.get("deals_file")))
            if deck and not given.get("deck"):
                notify(f"{typed} was taken as PySolFC's deal. For golfsim's own, write {number}.")
            given |= {"deck": deck, key: [number] if key == "deals" else number}
    return checked(given, checks)


def deck_of(settings: Settings, notify: Notify) -> Deck:
    """The deck that checked settings name. A `Variant` among the rules may name its game."""
    games = (each.game for each in settings.get("rules", []) if isinstance(each, Variant))
    deck, seed, deals_file = map(settings.get, ("deck", "seed", "deals_file"))
    return chosen_deck(deck, seed, deals_file, notify, settings.get("game") or next(games, None))


def map_deals(
    deals: Selection,
    study: Callable[[Selection], Answer],
    size: int,
    workers: Count | None,
    memory: int,
) -> Generator[tuple[int, Answer], None, None]:
    """Yields, in order, how many deals are done and the answer for each batch of `size`.

    There are no more threads than can each have `memory` bytes.
    """

    def task(batch: tuple[slice, Selection]) -> tuple[int, Answer]:
        return batch[0].stop, study(batch[1])

    with Pool(as_workers(workers), memory) as pool:
        yield from pool.in_order(task, deals.batches(size))
