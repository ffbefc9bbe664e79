"""The forms that a game, rules and deals may take, as flags, arguments or keys of a file."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import wraps
from inspect import Parameter, cleandoc, signature
from itertools import islice
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, ParamSpec, TypeAlias, TypedDict, TypeVar, get_args

from golfsim.common.errors import InputError, located, unknown_name
from golfsim.common.files import PathName, user_path
from golfsim.common.text import Count, parse_count
from golfsim.game.deals.choice import parse_deals
from golfsim.game.deals.decks import Deck
from golfsim.game.definitions import GameSpec, game_of
from golfsim.game.games import Game
from golfsim.game.rules import Variant, draw_rule_name, end_rule_name
from golfsim.game.variants import Draws, Rules, items_of

MAX_DEALS = 10**12
MAX_LISTED = 1_000_000
MAX_WORKERS = 1_024
_SECOND_NAMES = {"player": "players"}

Deals: TypeAlias = Count | Iterable[int] | None
Settings: TypeAlias = dict[str, Any]
Checks: TypeAlias = Mapping[str, Callable[[Any], Any]]
Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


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
    own += [
        Parameter(key, Parameter.KEYWORD_ONLY, default=None, annotation=keys[key]) for key in keys
    ]
    spelt = signature(function).replace(parameters=own)

    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        for key in kwargs.keys() - spelt.parameters.keys():
            raise TypeError(str(unknown_name("argument", key, spelt.parameters)))
        return function(*args, **kwargs)

    parts = (
        each for each in (WhichDeck, WhichDeals, Asked) if each.__annotations__.keys() <= {*keys}
    )
    call.__doc__ = "\n\n".join(cleandoc(each.__doc__ or "") for each in (function, *parts))
    vars(call)["__signature__"] = spelt
    return call


def checked(given: Mapping[str, Any], checks: Checks) -> Settings:
    """Settings in their standard form. A value of None counts as not given."""
    settings = {}
    for spelling, value in given.items():
        key = spelling.replace("-", "_")
        if key not in checks:
            key = _SECOND_NAMES.get(key, key)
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
    return None if value is None else _count(value, "number of workers", MAX_WORKERS)


def _count(value: Any, what: str, most: int) -> int:
    count = parse_count(value, what)
    if count > most:
        raise InputError(f"The limit on the {what} is {most:,}, not {count:,}. Ask for less.")
    return count


def _deals(value: Any) -> int | list[range]:
    """A count, or the deals' numbers. Text that can be a count is one: "100,200" is not two."""
    if not _names_numbers(value):
        return _count(value, "number of deals", MAX_DEALS)
    if not isinstance(value, str) and not (isinstance(value, range) and value.step == 1):
        value = list(islice(value, MAX_LISTED + 1))
        if len(value) > MAX_LISTED:
            raise InputError(f"A list has at most {MAX_LISTED:,} deals. Give a count and a start.")
    spans = parse_deals(value)
    _count(sum(span.stop - span.start for span in spans), "number of deals", MAX_DEALS)
    return spans


def _names_numbers(value: object) -> bool:
    if not isinstance(value, str):
        return isinstance(value, Iterable) and not isinstance(value, Mapping)
    with suppress(InputError):
        return not parse_count(value)
    # "1,5M" is a million and a half in much of the world, and never deals 1 and 5,000,000.
    return bool(re.search(r"[,;]|\w\s*([-–]|\.\.)|\d\s+\d", value)) and not re.search(
        r"\d,\d+ ?[kmbg]", value.lower()
    )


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
    return [
        each if isinstance(each, Variant) else end_rule_name(as_text(each))
        for each in as_list(value)
    ]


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
