"""Which stores hold which series, and how a user's names pick among them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from golfsim.common.errors import InputError, unknown_name
from golfsim.common.text import listed, split_list
from golfsim.game.deals.numbers import total
from golfsim.game.definitions import GameSpec, load_game
from golfsim.game.games import Game
from golfsim.game.rules import Draws, Rules, Variant, draw_rule_name, end_rule_name, items_of
from golfsim.players.spec import stored_name
from golfsim.results.naming import stem, sweeps_in
from golfsim.results.store.series import Series
from golfsim.results.store.store import Store, check_alike, same_cards

if TYPE_CHECKING:  # It brings numba with it, which reading results does not need.
    from golfsim.players.player import Player

Names: TypeAlias = "str | Player | Iterable[str | Player] | None"
Games: TypeAlias = GameSpec | Iterable[GameSpec]
Selector: TypeAlias = "str | Player | Series | tuple[Any, ...] | None"
Holders: TypeAlias = dict[Series, list[Store]]


def holders_of(stores: Sequence[Store]) -> Holders:
    """The series of several stores, each with those that hold it, the largest first."""
    holders: Holders = {}
    named: dict[tuple[Game, str], tuple[Series, Store]] = {}
    for store, game in zip(stores, _told_apart(stores), strict=True):
        for series in store.series:
            series = replace(series, variant=replace(series.variant, game=game))
            namesake, other = named.setdefault((game, series.player), (series, store))
            if namesake.identity != series.identity:
                raise InputError(
                    f"Two different players are both named {series.player!r}, in {other} and "
                    f"{store}. Rename one and run it again, or open one folder at a time."
                )
            for other in holders.setdefault(series, []):
                if not same_cards(other, store):
                    raise InputError(
                        f"{series} is in {other} ({other.cards}) and in {store} ({store.cards}). "
                        "They share no deals and are never pooled: open one at a time, or use one "
                        "--deck and --seed."
                    )
                check_alike(other, store, series)
            holders[series].append(store)
    if not holders:
        raise InputError(f"There are no results in {stores[0]}. Use `golfsim run` first.")
    for series, held in holders.items():
        held.sort(key=lambda store: -total(store.completed(series)))
    return holders


def _told_apart(stores: Sequence[Store]) -> list[Game]:
    """Their games. Those that share a name, as drafts of one file do, add that of their folder."""
    folders = [store.folder.name if store.folder else "" for store in stores]
    first = {store.game: (store.game, at) for at, store in reversed([*enumerate(stores)])}
    names, games = [game.name for game, _ in first.values()], []
    for game, at in (first[store.game] for store in stores):
        where = folders[at] if folders[at] and folders.count(folders[at]) == 1 else f"run {at + 1}"
        games.append(
            replace(game, name=f"{game} ({where})") if names.count(game.name) > 1 else game
        )
    return games


def chosen(
    series: Sequence[Series], player: Names, rules: Rules, draw: Draws, game: Games = None
) -> list[Series]:
    """The series with any of the given names. Players come in the order in which they are named."""
    games = [each for spec in each_of(game) if spec for each in _games_named(spec, series)]
    kept = series = [each for each in series if not games or each.game in games]
    texts = [str(getattr(each, "name", each)) for each in each_of(player)]
    names = [name for text in texts for name in _players_named(text, series)]
    if names:
        kept = [each for name in dict.fromkeys(names) for each in series if each.player == name]
    kept = _narrowed(_narrowed(kept, "rules", rules), "draw", draw)
    for name in names:
        if all(each.player != name for each in kept):
            played = "; ".join(str(s.variant) for s in series if s.player == name)
            raise InputError(f"{name!r} did not play under those rules. It played: {played}.")
    return kept


def the_one(
    series: Sequence[Series], player: Selector, rules: Rules, draw: Draws, game: Games = None
) -> Series:
    """The series that is meant: the only one that fits, or else the one with default rules."""
    if isinstance(player, Series):
        if player in series:
            return series[series.index(player)]
        series = chosen(series, None, None, None, player.game)
        player = (player.player, player.rules, player.draw)
    if isinstance(player, tuple):
        if len(player) not in (2, 3):
            raise InputError(f"Write (player, rules) or (player, rules, draw), not {player!r}.")
        return the_one(series, player[0], player[1], player[2] if player[2:] else draw, game)
    kept = chosen(series, player, rules, draw, game)
    for field in ("rules", "draw"):
        for game in {each.game for each in kept}:
            usual = getattr(Variant(game=game), field)
            if any(each.game == game and getattr(each, field) == usual for each in kept):
                kept = [each for each in kept if each.game != game or getattr(each, field) == usual]
    only_game(kept)
    for field in ("player", "rules", "draw"):
        options = dict.fromkeys(getattr(each, field) for each in kept)
        if len(options) > 1:
            raise InputError(f"Say which {field} you mean, with --{field}: {', '.join(options)}.")
    return kept[0]


def only_name(series: Iterable[Series], field: str, role: str) -> str:
    """The player or rule that some series share. A list, or a sweep's name, may pick several."""
    first, *others = dict.fromkeys(str(getattr(each, field)) for each in series)
    if others:
        raise InputError(f"That {role} could be any of {listed([first, *others])}. Name one.")
    return first


def only_game(series: Iterable[Series]) -> Game:
    """The game of some series, where it makes no sense to mix them."""
    first, *others = dict.fromkeys(each.game for each in series)
    if others:
        raise InputError(
            f"These results are of different games: {', '.join(map(str, [first, *others]))}. Say "
            f"which you mean, with --game, or in Python with game={first.name!r}."
        )
    return first


def _games_named(spec: Any, series: Sequence[Series]) -> list[Game]:
    held = {each.game.name: each.game for each in series}
    found = []
    for name in split_list(spec) if isinstance(spec, str) and spec not in held else [spec]:
        with suppress(InputError):
            if (game := held.get(name) or load_game(name)) in held.values():
                found.append(game)
                continue
        raise InputError(f"These results do not hold that game. {unknown_name('game', name, held)}")
    return found


def each_of(names: object) -> Iterable[Any]:
    if isinstance(names, Iterable) and not isinstance(names, str):
        return names
    return [] if names is None else [names]


def _players_named(text: str, series: Sequence[Series]) -> list[str]:
    """The players in a list with commas. A label may have commas too, so the longest is taken."""
    identities = {each.player: each.identity for each in series}
    if text in identities:
        return [text]
    items, names = split_list(text), list[str]()
    while items:
        for count in range(len(items), 0, -1):
            if found := _meant(", ".join(items[:count]), identities, series, is_one=count == 1):
                break
        else:
            error = unknown_name("player", items[0], identities)
            raise InputError(f"These results do not hold that player. {error}")
        items, names = items[count:], names + found
    return names


def _meant(
    text: str, identities: dict[str, str], series: Sequence[Series], is_one: bool
) -> list[str]:
    """A stored name; or else a member of a sweep as tables label it, or the whole sweep."""
    if not is_one:
        identities = {name: each for name, each in identities.items() if split_list(name)[1:]}
    if found := stored_name(text, identities):
        return [found]
    return [
        name
        for sweep in sweeps_in(series if is_one else [])
        for name in sweep.members
        if text.replace(" ", "") in (x.replace(" ", "") for x in (sweep.label(name), stem(name)))
    ]


def _narrowed(series: list[Series], field: str, asked: Rules) -> list[Series]:
    """Those with any of some rules. A `Variant` stands for its game and both of its own."""
    standard, found = end_rule_name if field == "rules" else draw_rule_name, set()
    for rule in items_of(asked):
        if isinstance(rule, Variant):
            what, held = str(rule), {each: each.variant for each in series}
        else:
            rule = standard(rule)
            what, held = f"--{field} {rule}", {each: getattr(each, field) for each in series}
        if rule not in held.values():
            choices = "; ".join if isinstance(rule, Variant) else ", ".join
            options = choices(dict.fromkeys(map(str, held.values())))
            raise InputError(f"There are no results for {what} here. Choose from: {options}.")
        found |= {each for each in series if held[each] == rule}
    return [each for each in series if not found or each in found]
