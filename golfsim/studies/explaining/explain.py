"""Playing the games that an explanation is made from."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cache, partial
from itertools import accumulate
from numbers import Integral
from typing import Unpack

import pandas as pd

from golfsim.common.errors import InputError
from golfsim.common.notices import Notify, showing_progress, warn
from golfsim.common.text import Count, counted, parse_count
from golfsim.engines.python_engine import NO_MOVE, Moves
from golfsim.game.position import Position
from golfsim.game.rules import DRAW, Variant
from golfsim.game.scoring import Objective, as_objective, sole_measure
from golfsim.players.built_in.perfect import unsolved_notice, verdicts_of, winnable
from golfsim.players.loading import ready_player
from golfsim.players.player import Player
from golfsim.results.store.reloading import speed_of
from golfsim.runner.request import Asked, Deals, Request, Selection, map_deals, takes_request
from golfsim.solver.memory import TooHard
from golfsim.solver.solve import is_winnable
from golfsim.studies.explaining.explanation import Explanation
from golfsim.studies.explaining.tallies import Tally

_SIZES = (20, 50, 100, 200, 400, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000)
_RECORDING_SPEED = 3e5  # Games a second, at most, when their moves are kept and studied.
_SECONDS = 4  # Roughly what a default sample takes to play, on one core.
_MOST_HINDSIGHT, _SEARCHED_FOR_EACH = 400, 50
_GAMES_A_DEAL = 10  # Roughly how often a deal is played again, or solved, from some move.
_LARGEST_BATCH, _HINDSIGHT_BATCH = 4096, 16

Fatal = tuple[str, int, int | None, int | None]
"""A player, a winnable deal, and if it is lost, the fatal move's number and the draws before it."""


@takes_request
def explain(
    player: str | Player,
    baseline: str | Player | None = None,
    *,
    objective: str | Objective = "win",
    scoring: str = "strokes",
    deals: Deals = None,
    hindsight: Count | None = None,
    workers: Count | None = None,
    progress: bool = False,
    notify: Notify = warn,
    **asked: Unpack[Asked],
) -> Explanation:
    """How a player wins and loses, and what it would gain by each kind of a baseline's choices.

    Gains are in wins; or with `objective="strokes"`, in strokes as `scoring` counts them.
    `deals` is a count or a list of deal numbers: by default 100,000, or fewer for slow players.
    The solver follows the first `hindsight` winnable deals, to find where each is thrown away:
    by default 400, or fewer in a game that is slow to solve. With 0 it is not used.

    >>> found = explain("first", "tallest", rules="wrap", deals=2000, hindsight=10)
    >>> found.gap.low > 0, bool(abs(found.choices["worth"].sum() - found.gap.value) < 1e-9)
    (True, True)
    """
    request = Request.of(deals, default=_SIZES[-1], notify=notify, **asked)
    chosen, variant, aim = request.deals, request.variant, sole_measure(objective, scoring)
    named = [player] if baseline is None else [player, baseline]
    players = _players(named, variant, as_objective(objective))
    followed = _hindsight_size(hindsight, variant)
    own, *others = (1 / min(speed_of(each, variant), _RECORDING_SPEED) for each in players)
    manageable = _manageable(sum(others) + own * (_GAMES_A_DEAL if others else 1))
    if deals is None and not request.deck.listed:
        chosen = chosen.first(manageable)

    tally, size = Tally(players, variant, aim), min(manageable // 10, _LARGEST_BATCH)
    memory = max(each.memory_in(variant) for each in players)
    batches = map_deals(chosen, tally.count, size, workers, memory)
    with showing_progress(progress) as report, closing(batches):
        for done, (counts, examples) in batches:
            tally.add(counts, examples)
            report(done / len(chosen), f"Played {done:,} of {counted(len(chosen), 'deal')}")

    fatal = _thrown_away(players, variant, chosen, followed, workers, progress, notify)
    return Explanation(variant, request.deck, aim, thrown_away=fatal, **tally.tables())


def _players(specs: Sequence[str | Player], variant: Variant, aim: Objective) -> list[Player]:
    players = [ready_player(spec, variant, aim) for spec in specs]
    for player in players:
        if not player.kind.has_scores:
            raise InputError(
                f"{player.name!r} has no scores to explain. Choose a player such as expert or "
                "perfect."
            )
    if len({player.name for player in players}) < len(players):
        raise InputError(
            f"The player and the baseline are both named {players[0].name!r}. Choose another "
            "baseline, or give one a label, as in 'old = mine.py:name'."
        )
    return players


def _manageable(seconds_a_deal: float) -> int:
    return max((size for size in _SIZES if size * seconds_a_deal <= _SECONDS), default=_SIZES[0])


def _hindsight_size(asked: Count | None, variant: Variant) -> int:
    if asked is None:
        return min(_manageable(_GAMES_A_DEAL / winnable.speed_in(variant)), _MOST_HINDSIGHT)
    is_zero = asked == "0" or (isinstance(asked, Integral) and asked == 0)
    return 0 if is_zero else parse_count(asked, "number of deals for hindsight")


def _thrown_away(
    players: Sequence[Player],
    variant: Variant,
    chosen: Selection,
    count: int,
    workers: Count | None,
    progress: bool,
    notify: Notify,
) -> pd.DataFrame:
    """The fatal moves of the first `count` winnable deals."""
    found, unsolved = list[list[Fatal]](), list[int]()
    searched, size = chosen.first(_SEARCHED_FOR_EACH * count), min(count, _HINDSIGHT_BATCH) or 1
    memory = max(each.memory_in(variant) for each in (*players, winnable))
    batches = map_deals(searched, partial(_follow, players, variant), size, workers, memory)
    with showing_progress(progress) as report, closing(batches):
        for _, (solved, too_hard) in batches:
            found += solved
            unsolved += too_hard
            if len(found) >= count:
                break
            report(len(found) / count, f"Solved {len(found):,} of {count:,} winnable deals")
    if unsolved:
        notify(unsolved_notice(unsolved, "the hindsight leaves"))
    rows = [row for deal in found[:count] for row in deal]
    table = pd.DataFrame(rows, columns=["player", "deal", "number", "draws"])
    return table.astype({"deal": "int64", "number": "Int64", "draws": "Int64"})


def _follow(
    players: Sequence[Player], variant: Variant, batch: Selection
) -> tuple[list[list[Fatal]], list[int]]:
    """The rows of each winnable deal, one for each player; and the deals too hard to solve."""
    verdicts, numbers = verdicts_of(variant, batch.block()), batch.numbers()
    found, unsolved = [], numbers[verdicts.unknown].tolist()
    if deals := numbers[verdicts.won].tolist():
        block = batch.deck.only(deals).block(1, len(deals))
        games = {player.name: player.recorded_moves(variant, block) for player in players}
        for index, deal in enumerate(deals):
            rows = {name: recorded[index] for name, recorded in games.items()}
            try:
                found.append(list(_fatal_moves(deal, block.position(index), rows, variant)))
            except TooHard:
                unsolved.append(deal)
    return found, unsolved


def _fatal_moves(
    deal: int, start: Position, rows: dict[str, Moves], variant: Variant
) -> Iterator[Fatal]:
    """No move makes a lost position winnable, so a few calls of the solver find each."""
    is_lost = cache(lambda position: not is_winnable(position, variant))  # Games may start alike.
    for player, row in rows.items():
        moves = row[row != NO_MOVE].tolist()
        line = list(accumulate(moves, Position.after_legal, initial=start))
        if line[-1].cards_left:
            number = bisect_left(line, True, 1, len(moves), key=is_lost)
            yield player, deal, number, moves[: number - 1].count(DRAW)
        else:
            yield player, deal, None, None
