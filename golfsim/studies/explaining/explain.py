"""Playing the games that an explanation is made from."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from golfsim.common.errors import InputError
from golfsim.common.notices import Notify, showing_progress, warn
from golfsim.common.statistics.intervals import mean_interval
from golfsim.common.text import Count, counted, parse_count
from golfsim.game.rules import Variant
from golfsim.game.scoring import STROKES, WIN, Objective, as_objective, sole_measure
from golfsim.players.built_in.perfect import unsolved_notice, winnable
from golfsim.players.loading import ready_player
from golfsim.players.player import Player
from golfsim.results.store.reloading import speed_of
from golfsim.results.store.series import by_value
from golfsim.runner.request import Asked, Deals, Request, Selection, map_deals, takes_request
from golfsim.studies.explaining.explanation import Explanation
from golfsim.studies.explaining.tallies import (
    ChoiceTally,
    Counts,
    Habit,
    Numbers,
    Rows,
    counts_of,
    differences,
    fatal_moves,
    habits_of,
    mean_of,
    scores_of,
)

_SIZES = (20, 50, 100, 200, 400, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000)
_RECORDING_SPEED = 3e5  # Games a second, at most, when their moves are kept and studied.
_SECONDS = 4  # Roughly what a default sample takes to play, on one core.
_MOST_HINDSIGHT, _SEARCHED_FOR_EACH = 400, 50
_GAMES_A_DEAL = 10  # Roughly how often a deal is played again, or solved, from some move.
_LARGEST_BATCH, _HINDSIGHT_BATCH = 4096, 16

Report = Callable[[float, str], None]


class _Played(NamedTuple):
    """One batch, with an entry in each list for the player and then for any baseline."""

    deals: Numbers
    strokes: list[Numbers]
    habits: list[dict[Habit, Counts]]
    differences: list[pd.DataFrame]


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

    with showing_progress(progress) as report:
        size = min(manageable // 10, _LARGEST_BATCH)
        tables = _play(players, variant, aim, chosen, size, workers, report)
    with showing_progress(progress) as report:
        thrown_away, unsolved = _follow(players, variant, chosen, followed, workers, report)
    if unsolved:
        notify(unsolved_notice(unsolved, "the hindsight leaves"))
    return Explanation(variant, request.deck, objective=aim, thrown_away=thrown_away, **tables)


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


def _memory(players: Sequence[Player], variant: Variant) -> int:
    return max(player.memory_in(variant) for player in players)


def _play_batch(
    players: Sequence[Player], variant: Variant, aim: Objective, batch: Selection
) -> _Played:
    block = batch.block()
    games = [player.recorded_moves(variant, block) for player in players]
    return _Played(
        batch.numbers(),
        [scores_of(variant.game, recorded, aim.scoring) for recorded in games],
        [habits_of(block, recorded) for recorded in games],
        list(differences(players[0], variant, aim, block, games[0], games[-1])),
    )


def _play(
    players: Sequence[Player],
    variant: Variant,
    aim: Objective,
    chosen: Selection,
    size: int,
    workers: Count | None,
    report: Report,
) -> dict[str, Any]:
    """The parts of an explanation that need no solver."""
    cards, deals = variant.game.most_strokes, len(chosen)
    strokes: dict[str, Counts] = {player.name: Counter() for player in players}
    habits: dict[tuple[str, Habit], Counts] = {}
    gains: Counts = Counter()
    choices = ChoiceTally()
    study, memory = partial(_play_batch, players, variant, aim), _memory(players, variant)
    with closing(map_deals(chosen, study, size, workers, memory)) as batches:
        for done, played in batches:
            for name, scores, found in zip(strokes, played.strokes, played.habits, strict=True):
                strokes[name] += counts_of(scores)
                for habit, counts in found.items():
                    habits.setdefault((name, habit), Counter()).update(counts)
            gains += counts_of(aim.worth(played.strokes[-1]) - aim.worth(played.strokes[0]))
            choices.add(played.differences, played.deals)
            report(done / deals, f"Played {done:,} of {counted(deals, 'deal')}")
    lowest = 0 if aim.scoring == "strokes" else -variant.game.stock
    widest, possible = aim.worth(lowest) - aim.worth(cards), np.arange(lowest, cards + 1)
    return {
        "summary": pd.DataFrame(
            {"player": player.name, "clairvoyant": player.clairvoyant}
            | {"deals": deals, "wins": sum(counts[score] for score in range(lowest, 1))}
            | _means(counts, (WIN, STROKES, aim), possible)
            for player, counts in zip(players, strokes.values(), strict=True)
        ),
        "habits": pd.DataFrame(
            {"player": name, "games": habit.games, "measure": habit.measure, "at": habit.at}
            | {"deals": counts.total(), "most": habit.most}
            | mean_of(counts, 0, habit.most).columns("mean")
            for (name, habit), counts in habits.items()
        ),
        "gap": mean_of(gains, -widest, widest) if len(players) > 1 else None,
        "choices": choices.table(aim, cards, cards - lowest),
        "first_differences": pd.DataFrame(
            sorted(choices.first_numbers.items()), columns=["number", "deals"]
        ),
        "examples": choices.examples(),
    }


def _means(seen: Counts, objectives: Sequence[Objective], scores: Numbers) -> dict[str, float]:
    columns, counts = dict[str, float](), np.array([seen[score] for score in scores])
    for each in objectives:
        values = each.value(scores.clip(0) if each.scoring == "strokes" else scores)
        columns |= mean_interval(*by_value(values, counts)).columns(each.mean_column)
    return columns


def _follow(
    players: Sequence[Player],
    variant: Variant,
    chosen: Selection,
    count: int,
    workers: Count | None,
    report: Report,
) -> tuple[pd.DataFrame, list[int]]:
    """The fatal moves of the first `count` winnable deals, and any deals too hard to solve."""
    found: list[Rows] = []
    unsolved: list[int] = []
    searched = chosen.first(_SEARCHED_FOR_EACH * count)
    study, memory = partial(fatal_moves, players, variant), _memory([*players, winnable], variant)
    size = min(count, _HINDSIGHT_BATCH) or 1
    with closing(map_deals(searched, study, size, workers, memory)) as batches:
        for _, (solved, too_hard) in batches:
            found += solved
            unsolved += too_hard
            if len(found) >= count:
                break
            report(len(found) / count, f"Solved {len(found):,} of {count:,} winnable deals")
    rows = [row for deal in found[:count] for row in deal]
    table = pd.DataFrame(rows, columns=["player", "deal", "number", "draws"])
    return table.astype({"deal": "int64", "number": "Int64", "draws": "Int64"}), unsolved
