"""One table for a set of levels: each played by several players, with each size of stock."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from golfsim.common.errors import InputError, located, quoted
from golfsim.common.files import PathName, user_path
from golfsim.common.notices import Notify, showing_progress, warn
from golfsim.common.statistics.intervals import NO_ESTIMATE, mean_interval, rate_interval
from golfsim.common.text import Count, listed, parse_count
from golfsim.common.threads import Pool
from golfsim.game.definitions import GameSpec, load_game
from golfsim.game.rules import Draws, Rules, items_of
from golfsim.players.loading import load_player
from golfsim.players.player import Player
from golfsim.runner.request import Request, as_workers
from golfsim.studies.balancing.counting import (
    LevelCounts,
    counts_at,
    kept_file,
    read_counts,
    write_counts,
)
from golfsim.studies.balancing.levels import Levels, Target, level_specs, targets_of
from golfsim.studies.balancing.result import Balance

PLAYERS = ("person(skill=0.2)", "person(skill=0.5)", "person(skill=0.9)")
DEALS, STOCKS = 10_000, range(8, 25)
_LONGEST_STOCK = 107


class _Level(NamedTuple):
    request: Request
    stocks: list[int]
    target: float


def balance(
    levels: Levels,
    *,
    stock: int | str | Iterable[int] | None = None,
    player: str | Player | Iterable[str | Player] | None = None,
    target: Target = "50%",
    deals: Count = DEALS,
    extra: int | str = 5,
    out: PathName | None = None,
    rules: Rules = None,
    draw: Draws = None,
    deck: str | None = None,
    seed: int | None = None,
    workers: Count | None = None,
    progress: bool = False,
    notify: Notify = warn,
) -> Balance:
    """For each level, the size of stock that comes nearest a `target` win rate, and how it plays.

    `levels` are games, game files or folders of them. `stock` is the sizes to try: by default 8 to
    24, or the longest that the pack allows. The target is for the middle `player`; by default they
    are `person` at three skills. It may be a dict or a file with one for each level. A loss is
    rescued if `extra` more cards win it. With `out`, only what that folder lacks is played. A level
    that cannot be played gives a warning, and is named in `problems`.

    >>> found = balance({"name": "twins", "peaks": 2, "height": 3}, stock="8-10", deals=500)
    >>> len(found.table), len(found.nearest)
    (9, 3)
    """
    specs, targets = level_specs(levels, target), targets_of(target)
    players = _players(player)
    sizes, (added, *others) = None if stock is None else _sizes(stock), _sizes(extra)
    if others:
        raise InputError(f"Give one number of extra cards, like 5, not {quoted(extra)}.")
    count = parse_count(deals, "number of deals")
    request_of = partial(Request.of, count, draw=draw, deck=deck, seed=seed)
    request_of()  # What is wrong with these is no fault of a level.

    ready: dict[str, _Level] = {}
    problems: dict[str, str] = {}
    for spec in specs:
        try:
            level = _level(spec, request_of(game=load_game(spec), rules=rules), sizes, targets)
            game = level.request.variant.game
            if game.name in ready:
                raise InputError(f"Another level is named {game.name!r}. Rename one.")
            for size, each in ((size, each) for size in level.stocks for each in players):
                with located(f"With a stock of {size}"):
                    each.check(level.request.variant.in_game(game.with_stock(size)))
            ready[game.name] = level
        except InputError as error:
            problems[_name(spec)] = str(error)
    if not ready:
        raise InputError("\n".join(dict.fromkeys(problems.values())))
    for name, problem in problems.items():
        notify(f"Left out: {problem if name in problem else f'{name}: {problem}'}")
    if short := [name for name, level in ready.items() if sizes and level.stocks != sizes]:
        notify(f"The pack has too few cards for the longest stocks in {listed(short)}.")

    def play(level: _Level) -> list[dict[str, Any]]:
        return list(_rows(level, players, added, user_path(out) if out else None, notify))

    rows = []
    memory = max(each.memory_in(x.request.variant) for x in ready.values() for each in players)
    with Pool(as_workers(workers), memory) as pool, showing_progress(progress) as report:
        for done, found in enumerate(pool.map(play, ready.values()), start=1):
            rows += found
            report(done / len(ready), f"Played {done:,} of {len(ready):,} levels")
    return Balance(pd.DataFrame(rows), problems)


def _name(spec: GameSpec) -> str:
    return str(spec.get("name", "mine") if isinstance(spec, dict) else spec)


def _players(asked: Any) -> list[Player]:
    players = [load_player(each).pin() for each in items_of(asked) or PLAYERS]
    for player in players:
        player.refresh()
        if not player.kind.has_scores:
            raise InputError(f"{player.name!r} plays no moves to count. Try perfect, or person.")
    if len({player.name for player in players}) < len(players):
        raise InputError("Two of the players have one name. Leave one out, or give it a label.")
    return players


def _sizes(asked: Any) -> list[int]:
    """
    >>> _sizes("8-10, 14"), _sizes(range(2)), _sizes(5)
    ([8, 9, 10, 14], [0, 1], [5])
    """
    sizes: set[int] = set()
    for item in items_of(asked) or [asked]:
        found = re.fullmatch(r"(\d{1,3})(?:\s*(?:-|–|\.\.)\s*(\d{1,3}))?", str(item).strip())
        if not found or not int(found[1]) <= int(found[2] or found[1]) <= _LONGEST_STOCK:
            raise InputError(
                f"Give numbers of cards up to {_LONGEST_STOCK}, like 14, 8-24 or 10,15,20; not "
                f"{quoted(item)}."
            )
        sizes.update(range(int(found[1]), int(found[2] or found[1]) + 1))
    return sorted(sizes)


def _level(
    spec: GameSpec, request: Request, sizes: Sequence[int] | None, targets: float | dict[str, float]
) -> _Level:
    game = request.variant.game
    if game.pairs:
        raise InputError(
            f"{game} is played in pairs, where a longer stock is no plain help. Try `golfsim run`."
        )
    most = len(game.pack) - game.stock_start
    usual = range(STOCKS.start if most >= STOCKS.start else 0, STOCKS.stop)
    if not (stocks := [size for size in sizes or usual if size <= most]):
        raise InputError(f"{game}'s pack leaves only {most} cards for a stock. Add `decks = 2`.")
    if isinstance(targets, float):
        return _Level(request, stocks, targets)
    names = [name for name in (game.name, Path(_name(spec)).stem) if name in targets]
    if not names:
        raise InputError(f"The targets have none for {game}. Add a line like: {game}, 40%")
    return _Level(request, stocks, targets[names[0]])


def _rows(
    level: _Level, players: list[Player], extra: int, out: Path | None, notify: Notify
) -> Iterator[dict[str, Any]]:
    variant, deals = level.request.variant, level.request.deals
    for player in players:
        file = out and kept_file(out, player, variant, deals, extra)
        counts = read_counts(file, notify) if file and not player.is_plugin else {}
        missing = [size for size in level.stocks if size not in counts]
        counts |= {size: counts_at(player, variant, deals, size, extra) for size in missing}
        if file and missing:
            write_counts(file, counts.items())
        for size in level.stocks:
            yield {
                "level": variant.game.name,
                "player": player.name,
                "stock": size,
                "deals": len(deals),
                **_figures(counts[size], len(deals)),
                "target": level.target,
                "extra": extra,
                **{"rules": variant.rules, "draw": variant.draw},
                **{"deck": deals.deck.name, "seed": deals.deck.seed},
            }


def _figures(counts: LevelCounts, deals: int) -> dict[str, float]:
    losses = deals - counts.wins
    estimates = {
        "win_rate": rate_interval(counts.wins, deals),
        "close_wins": rate_interval(counts.close_wins, counts.wins),
        "near_misses": rate_interval(counts.near_misses, losses),
        "rescued": NO_ESTIMATE if counts.rescued is None else rate_interval(counts.rescued, losses),
        "mean_longest_streak": mean_interval(range(len(counts.streaks)), counts.streaks),
    }
    columns = (each.columns(name) for name, each in estimates.items())
    return {"wins": counts.wins} | {key: x for each in columns for key, x in each.items()}
