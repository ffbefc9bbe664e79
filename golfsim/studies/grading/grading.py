"""How hard each deal is: whether it can be won, and how often a casual player wins it."""

from collections.abc import Iterable
from contextlib import closing
from functools import cache, partial
from math import fsum
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from golfsim.common.display import Display
from golfsim.common.errors import InputError, standard_name
from golfsim.common.notices import Notify, showing_progress, showing_status, warn
from golfsim.common.numbers import estimate_in, interval_text, value_text
from golfsim.common.statistics.intervals import NO_ESTIMATE, Estimate, rate_interval
from golfsim.common.text import Count, counted, listed, parse_count
from golfsim.common.threads import check_interrupt
from golfsim.compiler.cache import code_digest, read_note, write_note
from golfsim.game.deals.block import Block
from golfsim.game.deals.decks import Deck
from golfsim.game.deals.lists import source_columns
from golfsim.game.definitions import playing_keys
from golfsim.game.rules import Variant, items_of
from golfsim.players.built_in.basic import casual
from golfsim.players.built_in.perfect import unsolved_notice, verdicts_of, winnable
from golfsim.players.loading import ready_player
from golfsim.players.player import Player
from golfsim.results.naming import Cells, Row
from golfsim.runner.request import Asked, Deals, Request, Selection, map_deals, takes_request

GRADES = ("easy", "medium", "hard", "unwinnable")
TRIES = 20_000
DEFAULT_DEALS = 20
_SEARCH_AT_LEAST, _SEARCH_FOR_EACH = 10_000, 200
_DEALS_A_SECOND, _FEWEST_TRIES = 15, 200  # For a slow player.
_DEALS_AT_ONCE = 64
_ROW_BYTES = 400

# Grades are cut at the thirds of these deals. Changing them would change deals' grades.
_REFERENCE_SEED, _REFERENCE_WINNABLE, _REFERENCE_MOST = 2**62, 600, 30_000


class Thresholds(NamedTuple):
    """The least ease of an easy and of a medium deal."""

    easy: float
    medium: float


@takes_request
def grade(
    deals: Deals = None,
    *,
    player: str | Player = "casual",
    want: str | Iterable[str] | None = None,
    count: Count | None = None,
    workers: Count | None = None,
    progress: bool = False,
    notify: Notify = warn,
    **asked: Unpack[Asked],
) -> pd.DataFrame:
    """A row for each deal: whether it is `winnable`, its `win_chance` and interval, and `grade`.

    `win_chance` is how often the `player` wins that deal in 20,000 tries: fewer if it is slow, and
    one if it uses no luck. Easy, medium and hard each hold about a third of all winnable deals.
    `deals` is a count (20 by default) or a list of deal numbers. `want` keeps only some grades, and
    with `count` the search goes on until it has that many; `deals` is then the most to search, and
    a shortfall gives a warning.

    >>> grade(rules="wrap", want="easy", count=2)["grade"].tolist()
    ['easy', 'easy']
    """
    wanted = _wanted(want, count)
    goal = None if count is None else parse_count(count)
    most = DEFAULT_DEALS if goal is None else _SEARCH_AT_LEAST + _SEARCH_FOR_EACH * goal
    request = Request.of(deals, default=most, notify=notify, **asked)
    chosen, variant = request.deals, request.variant
    chosen.first(goal or len(chosen)).check_memory(_ROW_BYTES, "Ask for fewer.")
    judge = ready_player(player, variant)
    if not judge.kind.has_scores:
        raise InputError(f"{judge.name!r} keeps no score to grade by. Try person(skill=0.8).")
    with showing_status("Setting the limits of the grades", progress):
        limits = grade_limits(variant, judge)

    parts, found, unsolved = [], 0, []
    study = partial(_graded, variant, judge, limits)
    graded = map_deals(chosen, study, _DEALS_AT_ONCE, workers, winnable.memory_in(variant))
    with showing_progress(progress) as report, closing(graded):
        for done, (part, too_hard) in graded:
            unsolved += too_hard
            parts.append(part[part["grade"].isin(wanted)])
            found += len(parts[-1])
            if goal is None:
                report(done / len(chosen), f"Graded {done:,} of {counted(len(chosen), 'deal')}")
            elif found < goal:
                report(found / goal, f"Found {found:,} of {goal:,} in {counted(done, 'deal')}")
            else:
                break
    if unsolved:
        notify(unsolved_notice(unsolved, "the table leaves"))
    if goal and found < goal:
        notify(
            f"Found only {found:,} of the {goal:,} wanted, in {counted(len(chosen), 'deal')}. "
            "Search more with --deals, or ask for fewer."
        )
    table = pd.concat(parts, ignore_index=True).iloc[:goal]
    stated: dict[str, object] = {"rules": variant.rules, "draw": variant.draw, "player": judge.name}
    stated["tries"] = _tries(variant, judge)
    return table.assign(**stated, **source_columns(request.deck, table["deal"].tolist()))


def grade_limits(variant: Variant, player: Player = casual) -> Thresholds:
    """The thirds of a fixed sample of winnable deals, so that no grade depends on who asks."""
    key = repr((playing_keys(variant.game), variant, player.identity, code_digest(grade_limits)))
    if not player.is_plugin and len(kept := read_note(key).split()) == 3:
        return Thresholds(float(kept[0]), float(kept[1]))
    deck = Deck(seed=_REFERENCE_SEED, game=variant.game)
    sample: list[float] = []
    for first in range(1, _REFERENCE_MOST, _DEALS_AT_ONCE):
        block = deck.block(first, _DEALS_AT_ONCE)
        eases = _eases(variant, player, block, verdicts_of(variant, block).won)
        sample += eases[~np.isnan(eases)].tolist()
        if len(sample) >= _REFERENCE_WINNABLE:
            break
    ordered = sorted(sample[:_REFERENCE_WINNABLE]) or [1.0]
    limits = Thresholds(ordered[2 * len(ordered) // 3], ordered[len(ordered) // 3])
    write_note(key, f"{limits.easy!r} {limits.medium!r} whole")
    return limits


def _tries(variant: Variant, player: Player) -> int:
    if not player.uses_luck:
        return 1
    return int(min(max(player.speed_in(variant) / _DEALS_A_SECOND, _FEWEST_TRIES), TRIES))


def _eases(
    variant: Variant, player: Player, block: Block, can_win: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """Each deal's wins; if it has none, a fraction for its near misses; if unwinnable, NaN.

    Near misses keep the grades apart in a game so hard that over a third of deals are never won.
    Each card left halves a game's weight.
    """
    eases, engine = np.full(block.count, np.nan), player.engine(variant)
    tries = _tries(variant, player)
    for index in np.flatnonzero(can_win):
        check_interrupt()
        # Every deal gets the luck of the first games of seed 0, so only its cards matter.
        lanes = Block.from_ranks(block.ranks[index : index + 1], game=variant.game).lanes
        copies = lanes.repeat(-(-tries // lanes.shape[2]), axis=0)
        strokes = engine.play(Block(0, 1, tries, copies, variant.game)).strokes
        games = np.bincount(strokes).tolist()
        eases[index] = games[0] or fsum(n / 2**left for left, n in enumerate(games)) / tries
    return eases


def _graded(
    variant: Variant, player: Player, limits: Thresholds, batch: Selection
) -> tuple[pd.DataFrame, list[int]]:
    """The table of a batch, and the deals that it lacks because they are too hard to solve."""
    block = batch.block()
    can_win, unknown = verdicts_of(variant, block)
    eases = _eases(variant, player, block, can_win)
    chances = np.zeros((len(batch), 3))
    for index in np.flatnonzero(can_win):
        chances[index] = _chance(int(eases[index]), _tries(variant, player))
    codes = np.select([eases >= limits.easy, eases >= limits.medium, can_win], [0, 1, 2], 3)
    table = pd.DataFrame(
        {
            "deal": batch.numbers(),
            "grade": pd.Categorical.from_codes(codes, GRADES, ordered=True),
            "winnable": can_win,
            **Estimate(*chances.T).columns("win_chance"),
        }
    )
    return table[~unknown], table["deal"][unknown].tolist()


@cache
def _chance(wins: int, tries: int) -> Estimate:
    return rate_interval(wins, tries) if tries > 1 else Estimate(wins, wins, wins)


def _wanted(want: str | Iterable[str] | None, count: Count | None) -> Iterable[str]:
    if not want:
        if count is not None:
            raise InputError("A count needs a grade to search for, as in --want easy --count 365.")
        return GRADES
    return [standard_name("grade", name, GRADES) for name in items_of(want)]


def grades_display(table: pd.DataFrame) -> Display:
    if table.empty:
        return Display("None of those deals has that grade.", [])
    records, counts = table.to_dict("records"), table["grade"].value_counts(sort=False)
    first = records[0]
    title = (
        f"{counted(len(table), 'deal')} of {first['game']}, {first['rules']} rules, draw "
        f"{first['draw']}: {listed(f'{n:,} {grade}' for grade, n in counts.items() if n)}."
    )
    rows = list(map(_cells, records))
    basis = (
        f"The win chance is how often the player {first['player']} wins the deal in "
        f"{first['tries']:,} tries. Easy, medium and hard each hold about a third of all the deals "
        "that can be won."
    )
    if first["tries"] == 1:
        basis = (
            f"The player {first['player']} uses no luck, so it wins a deal always or never. The "
            "deals that it loses are graded by the cards that it leaves."
        )
    note = f"{basis} Deals from deck {first['deck']}, seed {first['seed']}."
    return Display(title, rows, [note])


def _cells(row: Row) -> Cells:
    chance = NO_ESTIMATE if row["grade"] == "unwinnable" else estimate_in(row, "win_chance")
    return {
        "deal": str(row["deal"]),
        "grade": row["grade"],
        "win chance": value_text(chance, percent=True),
        "95% interval": interval_text(chance, percent=True),
    }
