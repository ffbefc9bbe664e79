"""A game as text names it and as files define it: `tripeaks`, `6x6` or `mine.toml`."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from golfsim.common.errors import InputError, located, quoted, standard_name, unknown_name
from golfsim.common.files import read_text, read_toml, user_path
from golfsim.game.cards import named_card
from golfsim.game.games import GAMES, GOLF, MAX_PASSES, PAIR_SUM, UNLIMITED, Game, Pairs
from golfsim.game.layout import Layout, Spot
from golfsim.game.rules import END_RULE_ALIASES, END_RULES, Variant, end_rule_name

GameSpec: TypeAlias = str | PathLike[str] | Mapping[str, Any] | Game | None

MAX_GAME_BYTES = 65_536
_LONGEST_NAME = 250  # That every system can look up.
_KEYS: dict[str, tuple[Any, str]] = {
    "name": (str, "text, in quotes"),
    "columns": (int | list, "a count like 7, or each column's height like [5, 4, 3]"),
    "height": (int, "a whole number"),
    "peaks": (int, "a whole number: 1 for a pyramid, 3 for TriPeaks"),
    "covered_by": (list, "a list for each slot of those that lie on it, like [[2, 3], [], []]"),
    "first_slot": (int, "0 or 1: the number of the first slot in covered_by"),
    "slots": (list, "a list like [{ x = 0, y = 0, layer = 0 }, { x = 50, y = 75, layer = 1 }]"),
    "card_size": (list, "a width and a height, like [100, 150]"),
    "face_down": (bool, "true or false"),
    "decks": (int, "a whole number"),
    "jokers": (int, "a whole number"),
    "foundation": (str, '"dealt", "ace", "none" or a card'),
    "stock": (int | list, 'a whole number, or its cards like ["KS", "4", "??"]'),
    "rules": (str, 'an end rule, like "wrap"'),
    "pairs": (int, f"{PAIR_SUM}, the only sum that golfsim plays"),
    "passes": (int | str, f'a number from 1 to {MAX_PASSES}, or "unlimited"'),
    "goal": (str, '"all" or "tableau"'),
    "cover_pairs": (bool, "true or false"),
}
_SLOT_KEYS = (*Spot._fields, "card", "face_up")
_NOT_FIXED, _FARTHEST = "??", 1e9
_NOT_MODELLED = "golfsim models no bombs, locks, boosters or rigged draws, and ignores no key."


def load_game(spec: GameSpec, base: Path | None = None) -> Game:
    """The game of a name, a size such as `6x6`, or a file, relative to `base` or to here.

    A file is TOML, or JSON as `golfsim games --format json` writes it. Its keys may be a dict too.

    >>> load_game("tripeaks").layout.cards, load_game("6x6").stock
    (28, 15)
    """
    if spec is None or isinstance(spec, Game):
        return spec or GOLF
    if isinstance(spec, Mapping):
        return game_of({"name": "mine", **spec})
    text = str(spec).strip()
    is_file = isinstance(spec, PathLike) or text.lower().endswith((".toml", ".json"))
    if not is_file and (game := _built_in(text)):
        return game
    if is_file or (len(text) < _LONGEST_NAME and ((base or Path()) / text).is_file()):
        return _read_game((base or Path()) / user_path(text))
    rules = re.sub(r"[- ]*golf[- ]*", "", text.lower().replace("_", "-")).replace(" ", "-")
    if rules in END_RULES or rules in END_RULE_ALIASES:
        raise InputError(f"{text} is Golf under an end rule. Give --rules {end_rule_name(rules)}.")
    error = unknown_name("game", spec, GAMES)
    raise InputError(f"{error} Or give a size like 6x6, or a file like mine.toml.")


def _built_in(name: str) -> Game | None:
    """The game that a name or a size stands for, if any."""
    if size := re.fullmatch(r"(\d{1,6}) ?[xX×] ?(\d{1,6})", name):
        columns, height = map(int, size.groups())
        game = _fully_dealt(Game(f"{columns}x{height}", Layout.columns(columns, height), 0))
        return GOLF if game == GOLF else game
    letters = re.sub(r"[-_ ]", "", name.lower())
    return next((game for game in GAMES.values() if game.name.replace("-", "") == letters), None)


def game_spec(game: Game) -> str:
    """What to type after `--game`, if a file has the name of its game."""
    return game.name if _built_in(game.name) == game else f"{game.name}.toml"


def definition_of(game: Game) -> dict[str, Any]:
    """All that `game_of` needs to make a game again. Stored hashes need new keys left out."""
    layout, fixed = game.layout, {at: str(card) for at, card in game.fixed}
    slots = [spot._asdict() for spot in layout.spots] or [{} for _ in layout.sizes]
    for place, slot in enumerate(slots):
        slot |= {"card": fixed[place]} if place in fixed and place < layout.cards else {}
        slot |= {"face_up": True} if place in layout.face_up else {}
    covers = [[place + 1 for place in above] for above in layout.covered_by]
    has_slots = layout.overlaps or any(slots)
    keys = {
        "name": game.name,
        **({"covered_by": covers} if has_slots else {"columns": list(layout.sizes)}),
        "face_down": layout.face_down,
        **{key: getattr(game, key) for key in ("decks", "jokers", "foundation", "stock")},
    }
    if game.foundation == "dealt" and layout.cards in fixed:
        keys["foundation"] = fixed[layout.cards]
    if max(fixed, default=-1) >= game.stock_start:
        keys["stock"] = [fixed.get(at, _NOT_FIXED) for at in range(game.stock_start, game.dealt)]
    if game.pairs:
        keys |= {"pairs": PAIR_SUM, **game.pairs._asdict()}
        keys["passes"] = game.pairs.passes or "unlimited"
    extras = {"rules": game.rules, "card_size": [*layout.card_size], "slots": any(slots) and slots}
    return keys | {key: value for key, value in extras.items() if value}


def playing_keys(game: Game) -> dict[str, Any]:
    """The keys that decide how a game deals and plays, under rules that are named apart."""
    plain = replace(game, rules=None, layout=replace(game.layout, spots=(), card_size=()))
    return {key: value for key, value in definition_of(plain).items() if key != "name"}


def game_of(definition: Mapping[str, Any]) -> Game:
    """The game with the keys of a game file. By default the stock is the rest of the pack."""
    given = _known_keys(definition, _KEYS)
    for key, value in given.items():
        value = list(value) if type(value) is tuple else value
        given[key] = value = value if key == "card_size" else _whole(value)
        kind = _KEYS[key][0]
        if not isinstance(value, kind) or isinstance(value, bool) != (kind is bool):
            raise _wrong_value(key, value)
    name = given.get("name", "").strip()
    if not name.isprintable() or not 1 <= len(name) <= 60:
        raise InputError(f"A game's name is 1 to 60 printable characters, not {name!r}.")
    slots = [_slot(number, each) for number, each in enumerate(given.get("slots", []), start=1)]
    layout = _with_faces(_layout(given, slots), slots, given.get("face_down", False))
    cards = [slot.get("card", _NOT_FIXED) for slot in slots] or [_NOT_FIXED] * layout.cards
    start, stock = given.get("foundation", "dealt").strip().lower(), given.get("stock", 0)
    is_card = len(start) <= len("10H") and start != "ace"
    if start != "none":
        cards.append(start if is_card else _NOT_FIXED)
    cards += stock if isinstance(stock, list) else []
    game = Game(
        name,
        layout,
        rules=end_rule_name(given["rules"]) if "rules" in given else None,
        stock=len(stock) if isinstance(stock, list) else stock,
        foundation="dealt" if is_card else start,
        pairs=_pairs(given),
        fixed=tuple((at, named_card(each)) for at, each in enumerate(cards) if each != _NOT_FIXED),
        **{key: given[key] for key in ("decks", "jokers") if key in given},
    )
    Variant(game.rules, game=game)  # It refuses an end rule that has no meaning here.
    if "stock" not in given:
        game = _fully_dealt(game)
    # Tables and deal lists know a game by its name.
    if _built_in(name) not in (None, game):
        raise InputError(f'{name!r} is a built-in game, and this one differs. Add name = "mine".')
    return game


def _whole(value: Any, depth: int = 2) -> Any:
    """With 18 for the 18.0 that many programs write."""
    if depth and isinstance(value, list):
        return [_whole(each, depth - 1) for each in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _known_keys(table: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    """A table with its keys in standard form."""
    table = {str(key).lower().replace("-", "_"): value for key, value in table.items()}
    for key in table:
        if key not in known:
            raise InputError(f"{unknown_name('key', key, known)} {_NOT_MODELLED}")
    return table


def _slot(number: int, written: object) -> dict[str, Any]:
    with located(f"Slot {number}"):
        if not isinstance(written, Mapping):
            raise InputError(f"Write it like {{ x = 0, y = 0, layer = 0 }}, not {written!r}.")
        for key, value in (slot := _known_keys(written, _SLOT_KEYS)).items():
            if key == "card":
                named_card(value)
            if key == "face_up" and not isinstance(value, bool):
                raise InputError(f"face_up must be true or false, not {quoted(value)}.")
            if key in Spot._fields and not _is_number(value):
                raise InputError(f"{key} must be a number, not {quoted(value)}.")
    return slot


def _is_number(value: object) -> bool:
    """Neither an infinity nor NaN is within reach."""
    is_real = isinstance(value, int | float) and abs(value) <= _FARTHEST
    return is_real and not isinstance(value, bool)


def _pairs(given: Mapping[str, Any]) -> Pairs | None:
    keys = [key for key in Pairs._fields if key in given]
    if keys and "pairs" not in given:
        raise InputError(f"{keys[0]} is for games like Pyramid. Add pairs = 13, or take it out.")
    if "pairs" not in given:
        return None
    if given["pairs"] != PAIR_SUM:
        raise _wrong_value("pairs", given["pairs"])
    pairs = Pairs(**{key: given[key] for key in keys})
    is_unlimited = str(pairs.passes).strip().lower() == "unlimited"
    if not is_unlimited and pairs.passes not in range(1, MAX_PASSES + 1):
        raise _wrong_value("passes", pairs.passes)
    passes = UNLIMITED if is_unlimited else pairs.passes
    return Pairs(passes, standard_name("goal", pairs.goal, ("all", "tableau")), pairs.cover_pairs)


def _fully_dealt(game: Game) -> Game:
    return replace(game, stock=len(game.pack) - game.stock_start)


def _read_game(path: Path) -> Game:
    if path.suffix.lower() == ".json":
        return _read_json(path)
    definition = read_toml(path, "game file", MAX_GAME_BYTES)
    if tables := [key for key, value in definition.items() if isinstance(value, dict)]:
        problem = f"{path}: a game file has no sections. Take out the line [{tables[0]}]."
        raise InputError(f"{problem} {_NOT_MODELLED}")
    with located(path):
        game = game_of({"name": path.stem} | definition)
        layout, keys = game.layout, _known_keys(definition, _KEYS).keys()
        is_loose = layout.overlaps and not layout.covers[-1] and not layout.covered_by[-1]
        if is_loose and not keys & {"first_slot", "slots"}:  # As it is if counted from 0.
            raise InputError(
                f"Counted from 1, slot {layout.places} touches no other, so the slots may be "
                "counted from 0. Say which: add first_slot = 0, or first_slot = 1."
            )
    return game


def _read_json(path: Path) -> Game:
    text = read_text(path, "game file", MAX_GAME_BYTES)
    with located(path):
        try:
            found = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"This is not valid JSON: {error}.") from None
        found = found[0] if isinstance(found, list) and len(found) == 1 else found
        if not isinstance(found, dict):
            raise InputError("Give one game, as `golfsim games NAME --format json` writes it.")
        return game_of({"name": path.stem} | found)


def _with_faces(layout: Layout, slots: list[dict[str, Any]], face_down: bool) -> Layout:
    if slots and layout.sizes != (1,) * len(slots):
        raise InputError(
            f"`slots` has {len(slots)} entries, and the layout needs one for each slot."
        )
    face_up = []
    for place, slot in enumerate(slots):
        if layout.covered_by[place] and slot.get("face_up", not face_down) == face_down:
            if not face_down:
                raise InputError(
                    f"Slot {place + 1} has face_up = false, but all cards lie face up. Add "
                    "face_down = true, and give face_up = true to the covered slots that show."
                )
            face_up.append(place)
    return replace(layout, face_down=face_down, face_up=tuple(face_up))


def _layout(given: Mapping[str, Any], slots: list[dict[str, Any]]) -> Layout:
    keys = given.keys() & {"columns", "height", "peaks", "covered_by"}
    if "slots" in given and (not keys or any(slot.keys() & Spot._fields for slot in slots)):
        placed = _placed(slots, given.get("card_size", []))
        if keys and _layout(given, [{}]) != placed:
            raise InputError(f"The slots' positions and {min(keys)} disagree. Take that key out.")
        return placed
    if keys == {"columns", "height"} and isinstance(given["columns"], int):
        return Layout.columns(given["columns"], given["height"])
    if keys == {"columns"} and isinstance(given["columns"], list):
        sizes = _numbers("columns", given["columns"])
        return Layout(sizes, ((),) * len(sizes))
    if keys == {"peaks", "height"}:
        return Layout.peaks(given["peaks"], given["height"])
    if keys == {"covered_by"}:
        above = (sorted(set(_numbers("covered_by", each))) for each in given["covered_by"])
        if (first := given.get("first_slot", 1)) not in (0, 1):
            raise _wrong_value("first_slot", first)
        covers = tuple(tuple(slot - first for slot in slots) for slots in above)
        if any(-1 in slots for slots in covers) and first:
            raise InputError("Slots are counted from 1. To count from 0, add first_slot = 0.")
        return Layout((1,) * len(covers), covers)
    raise InputError(
        "Give the layout in one way: columns = 7 and height = 5; or each column's height, as in "
        "columns = [5, 4, 3]; or peaks = 3 and height = 4; or slots or covered_by, for any cards "
        "that overlap."
    )


def _placed(slots: list[dict[str, Any]], card_size: list[Any]) -> Layout:
    if len(card_size) != 2 or not all(_is_number(side) and side > 0 for side in card_size):
        raise InputError("Give the cards' width and height too, as in card_size = [100, 150].")
    for number, slot in enumerate(slots, start=1):
        if not {"x", "y"} <= slot.keys():
            raise InputError(f"Slot {number} needs both x and y, the place of its card's centre.")
    spots = [Spot(*(slot.get(key, 0) for key in Spot._fields)) for slot in slots]
    return Layout.placed(spots, card_size)


def _numbers(key: str, values: Any) -> tuple[int, ...]:
    if not isinstance(values, list) or any(type(each) is not int for each in values):
        raise _wrong_value(key, values)
    return tuple(values)


def _wrong_value(key: str, value: object) -> InputError:
    return InputError(f"{key} must be {_KEYS[key][1]}, not {value!r}.")
