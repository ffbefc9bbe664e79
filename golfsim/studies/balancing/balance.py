"""Finding, for each of a set of levels, the size of stock that comes nearest its target."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd

from golfsim.common.errors import InputError, quoted
from golfsim.common.files import PathName, user_path
from golfsim.common.notices import Notify, showing_progress, warn
from golfsim.common.text import Count, counted, listed, parse_count
from golfsim.common.threads import Pool
from golfsim.game.rules import Draws, Rules, Variant, items_of
from golfsim.players.loading import load_player
from golfsim.players.player import Player
from golfsim.runner.request import Request, as_workers
from golfsim.studies.balancing.counting import Points, Trials
from golfsim.studies.balancing.folder import Folder
from golfsim.studies.balancing.levels import Level, Levels, Target, level_specs, targets_of
from golfsim.studies.balancing.result import Balance, Row, aimed_at, left_out, longest_stock

PLAYERS = ("person(skill=0.2)", "person(skill=0.5)", "person(skill=0.9)")
DEALS = 10_000
OWN = -1  # Among sizes, whatever a level has.
_LONGEST_STOCK, _MOST_EXTRA, _MOST_POINTS, _MOST_SEEDS = 107, 52, 1_000_000, 10_000
_DEALS_A_SEED = 200


@dataclass
class _Job:
    """A level to play, and then what was found."""

    level: Level
    trials: list[Trials]  # One for each player.
    stocks: list[int]  # None are given if they are to be searched.
    target: float
    rows: list[Row] = field(default_factory=list)
    seeds: list[Row] = field(default_factory=list)
    search: dict[int, float] = field(default_factory=dict)  # The rough rate of each size tried.

    def play(self, folder: Folder | None, seeds: int, among: int) -> None:
        """Play the level, and look for so many `seeds` `among` its first deals."""
        for each in self.trials:
            each.kept = folder.kept(each.key) if folder else {}
        aimed, game = aimed_at(self.trials), self.level.game
        variant, deals, own = aimed.variant, aimed.deals, game.stock
        if not (stocks := self.stocks):  # The last size that falls short, and the next.
            most = longest_stock(game)
            first = bisect_left(range(most + 1), True, key=self._reaches_target)
            stocks = sorted({own, max(first - 1, 0), min(first, most)})
        misses = {size: abs(aimed.figures(size)["win_rate"] - self.target) for size in stocks}
        chosen = min(stocks, key=lambda size: (misses[size], size != own))
        self.rows = [
            {"level": game.name, "player": each.player.name, "stock": size, "deals": len(deals)}
            | each.figures(size)
            | {"target": self.target, "extra": each.extra, "rules": variant.rules}
            | {"draw": variant.draw, "deck": deals.deck.name, "seed": deals.deck.seed}
            | {"own": size == own, "chosen": size == chosen}
            for each in self.trials
            for size in stocks
        ]
        self.seeds = aimed.seeds(chosen, self.target, seeds, among) if seeds else []
        if folder:
            for each in self.trials:
                folder.keep(each.key, each.kept | each.found)

    @property
    def purpose(self) -> list[object]:
        """What its seeds are chosen for, beside the level itself."""
        aimed = aimed_at(self.trials)
        rules, deck = (aimed.variant.rules, aimed.variant.draw), aimed.deals.deck
        return [self.target, aimed.player.identity, rules, deck.identity, deck.seed]

    def _reaches_target(self, size: int) -> bool:
        """A few deals are enough to tell, for most sizes."""
        aimed = aimed_at(self.trials)
        rough = aimed.rough_rate(size)
        self.search[size] = rough.value
        rate: float = aimed.figures(size)["win_rate"] if rough.covers(self.target) else rough.value
        return rate >= self.target


def balance(
    levels: Levels,
    *,
    stock: int | str | Iterable[int | str] | None = None,
    player: str | Player | Iterable[str | Player] | None = None,
    target: Target = "50%",
    deals: Count = DEALS,
    extra: int | str = 5,
    points: str | Sequence[int] | None = None,
    seeds: Count | None = None,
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

    `levels` are games, game files or folders of them. `stock` is the sizes to try, or "own"; by
    default it is each level's own, and a search of all that the pack allows. The target is for the
    middle `player`; by default they are `person` at three skills. It may be a dict or a file with
    one for each level. A loss is rescued if `extra` more cards win it. `points` are for the first
    card of a streak, each step, and each stock card left. `seeds` is how many deals near its target
    to find for each level. The folder `out` gets the table, figures, report, levels and seeds, and
    only what it lacks is played. A level that cannot be played gives a warning, and is named in
    `problems`.

    >>> found = balance({"name": "twins", "peaks": 2, "height": 3}, stock="8-10", deals=500)
    >>> len(found.table), len(found.nearest)
    (9, 3)
    """
    specs, targets = level_specs(levels, target), targets_of(target)
    players, sizes = _players(player), [] if stock is None else _sizes(stock)
    wanted = 0 if seeds is None else parse_count(seeds, "number of seeds", _MOST_SEEDS)
    if not re.fullmatch(r"\d{1,2}", str(extra).strip()) or int(extra) > _MOST_EXTRA:
        raise InputError(f"Give one number of extra cards, 0 to 52, like 5; not {quoted(extra)}.")
    more, scoring, count = int(extra), _points(points), parse_count(deals, "number of deals")
    request_of = partial(Request.of, count, draw=draw, deck=deck, seed=seed)
    request_of()  # What is wrong with these is no fault of a level.

    jobs: dict[str, _Job] = {}
    problems: dict[str, str] = {}
    for spec in specs:
        try:
            level = Level.of(spec)
            if level.game.name in jobs:
                raise InputError(f"Another level is named {level.game.name!r}. Rename one.")
            request = request_of(game=level.game, rules=rules)
            level = level._replace(rules=request.variant.rules) if rules else level
            trials = [Trials(x, request.variant, request.deals, more, scoring) for x in players]
            stocks = _stocks(request.variant, sizes, players)
            jobs[level.game.name] = _Job(level, trials, stocks, level.target_in(targets))
        except InputError as error:
            problems[str(spec.get("name", "mine") if isinstance(spec, dict) else spec)] = str(error)
    if not jobs:
        raise InputError("\n".join(dict.fromkeys(problems.values())))
    for name, problem in problems.items():
        notify(left_out(name, problem))
    games = {name: job.level.game for name, job in jobs.items()}
    if short := [name for name in jobs if max(sizes, default=0) > longest_stock(games[name])]:
        notify(f"The pack has too few cards for the longest stocks in {listed(short)}.")
    if bound := [name for name, job in jobs.items() if job.stocks and not sizes]:
        notify(f"Weights serve one size of stock, so only its own is played in {listed(bound)}.")

    folder = Folder(user_path(out), [job.level for job in jobs.values()], notify) if out else None
    if folder:
        folder.check(has_seeds=wanted > 0, read=[*specs, target])
    among = max(count, DEALS, _DEALS_A_SEED * wanted)
    memory = max(x.player.memory_in(x.variant) for job in jobs.values() for x in job.trials)
    with Pool(as_workers(workers), memory) as pool, showing_progress(progress) as report:
        played = pool.map(lambda job: job.play(folder, wanted, among), jobs.values())
        for done, _ in enumerate(played, start=1):
            report(done / len(jobs), f"Played {done:,} of {len(jobs):,} levels")
    if few := [f"{len(x.seeds):,} in {name}" for name, x in jobs.items() if len(x.seeds) < wanted]:
        notify(_too_few(few, aimed_at(players), wanted, among))
    table = pd.DataFrame([row for job in jobs.values() for row in job.rows])
    found = {name: job.seeds for name, job in jobs.items() if wanted}
    result = Balance(table, problems, games, found, {x: jobs[x].search for x in jobs}, scoring)
    for game, stock in ((each.game, each.aimed["stock"]) for each in result.verdicts):
        if cut := [str(card) for at, card in game.fixed if at >= game.stock_start + stock]:
            notify(f"With a stock of {stock}, {game} loses its fixed {listed(cut)} from the end.")
    if folder:
        folder.write(result, {name: job.purpose for name, job in jobs.items()})
    return result


def _too_few(counts: list[str], player: Player, wanted: int, among: int) -> str:
    why = (
        f"Only those are winnable and near the target, of the first {counted(among, 'deal')}. "
        "Bring the level nearer its target, fix fewer cards, or raise --deals to look further."
        if player.uses_luck
        else f"{player.name} plays a deal the same way each time, so its chance is 0% or 100%. "
        "Try --player person."
    )
    return f"There are too few seeds: of the {wanted:,} wanted, {listed(counts)}. {why}"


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
    >>> _sizes("8-10, 14"), _sizes(range(2)), _sizes("own, 5") == [OWN, 5]
    ([8, 9, 10, 14], [0, 1], True)
    """
    sizes: set[int] = set()
    for item in items_of(asked) or [asked]:
        found = re.fullmatch(r"(\d{1,3})(?:\s*(?:-|–|\.\.)\s*(\d{1,3}))?", str(item).strip())
        if str(item).strip().lower() == "own":
            sizes.add(OWN)
        elif found and int(found[1]) <= int(found[2] or found[1]) <= _LONGEST_STOCK:
            sizes.update(range(int(found[1]), int(found[2] or found[1]) + 1))
        else:
            raise InputError(
                f"Give numbers of cards up to {_LONGEST_STOCK}, like 14, 8-24 or 10,15,20, or "
                f"`own`; not {quoted(item)}."
            )
    return sorted(sizes)


def _points(asked: Any) -> Points | None:
    if asked is None:
        return None
    items = [str(item).strip() for item in items_of(asked)]
    are_whole = all(re.fullmatch(r"0|[1-9]\d{0,6}", item) for item in items)
    if len(items) not in (2, 3) or not are_whole or max(map(int, items)) > _MOST_POINTS:
        raise InputError(
            "Give points as FIRST,STEP,STOCK: three whole numbers from 0 to a million, like "
            f"100,200,1000; not {quoted(asked)}."
        )
    return Points(*map(int, items))


def _stocks(variant: Variant, sizes: list[int], players: list[Player]) -> list[int]:
    """The sizes to play, or none if they are to be searched."""
    game, most = variant.game, longest_stock(variant.game)
    if game.pairs:
        raise InputError(
            f"{game} is played in pairs, where a longer stock is no plain help. Try `golfsim run`."
        )
    stocks = sorted({game.stock if size == OWN else size for size in sizes if size <= most})
    if sizes and not stocks:
        remedy = "Add `decks = 2`." if game.decks == 1 else "Try a shorter one."
        raise InputError(f"{game}'s pack leaves only {most} cards for a stock. {remedy}")
    for size in stocks or [game.stock]:
        for player in players:
            try:
                player.check(variant.in_game(game.with_stock(size)))
            except InputError as error:
                remedy = "\nTo keep each level's own stock, give --stock own."
                raise InputError(f"{error}{remedy * player.plays(variant)}") from None
    other = variant.in_game(game.with_stock(game.stock - 1 if game.stock else min(most, 1)))
    return stocks or ([] if all(each.plays(other) for each in players) else [game.stock])
