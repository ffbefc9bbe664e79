"""How hard each deal is: whether it can be won, and how often a casual player wins it."""

from collections.abc import Iterable
from contextlib import closing
from functools import cache, partial
from math import fsum
from typing import Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from golfsim.common.display import Display
from golfsim.common.errors import InputError, standard_name
from golfsim.common.notices import Notify, showing_progress, showing_status, warn
from golfsim.common.numbers import estimate_in, estimate_parts
from golfsim.common.statistics.intervals import NO_ESTIMATE, Estimate, rate_interval
from golfsim.common.text import Count, counted, listed, parse_count
from golfsim.common.threads import check_interrupt
from golfsim.compiler.cache import code_digest, read_note, write_note
from golfsim.compiler.vector import LANES
from golfsim.game.deals.block import Block
from golfsim.game.deals.decks import Deck
from golfsim.game.deals.lists import source_columns
from golfsim.game.definitions import playing_keys
from golfsim.game.rules import Variant, items_of
from golfsim.players.built_in.perfect import unsolved_notice, verdicts_of, winnable
from golfsim.players.loading import ready_player
from golfsim.players.player import Player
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
    if count is not None and not want:
        raise InputError("A count needs a grade to search for, as in --want easy --count 365.")
    wanted = [standard_name("grade", name, GRADES) for name in items_of(want or GRADES)]
    goal = None if count is None else parse_count(count)
    most = DEFAULT_DEALS if goal is None else _SEARCH_AT_LEAST + _SEARCH_FOR_EACH * goal
    request = Request.of(deals, default=most, notify=notify, **asked)
    chosen, variant = request.deals, request.variant
    chosen.first(goal or len(chosen)).check_memory(_ROW_BYTES, "Ask for fewer.")
    judge = ready_player(player, variant)
    if not judge.kind.has_scores:
        raise InputError(f"{judge.name!r} keeps no score to grade by. Try person(skill=0.8).")
    affordable = int(min(max(judge.speed_in(variant) / _DEALS_A_SECOND, _FEWEST_TRIES), TRIES))
    tries = affordable if judge.uses_luck else 1
    with showing_status("Setting the limits of the grades", progress):
        limits = _limits(variant, judge, tries)

    parts, found, unsolved = [], 0, []
    study = partial(_graded, variant, judge, tries, limits)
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
    stated = {"rules": variant.rules, "draw": variant.draw, "player": judge.name, "tries": tries}
    return table.assign(**stated, **source_columns(request.deck, table["deal"].tolist()))


def _limits(variant: Variant, player: Player, tries: int) -> tuple[float, float]:
    """The least ease of an easy deal and of a medium one.

    They are the thirds of a fixed sample of winnable deals, so that no grade depends on who asks.
    """
    key = repr((playing_keys(variant.game), variant, player.identity, tries, code_digest(_limits)))
    if not player.is_plugin and len(kept := read_note(key).split()) == 3:
        return float(kept[0]), float(kept[1])
    deck, sample = Deck(seed=_REFERENCE_SEED, game=variant.game), list[float]()
    for first in range(1, _REFERENCE_MOST, _DEALS_AT_ONCE):
        block = deck.block(first, _DEALS_AT_ONCE)
        sample += _eases(variant, player, tries, block.ranks[verdicts_of(variant, block).won])
        if len(sample) >= _REFERENCE_WINNABLE:
            break
    ordered = sorted(sample[:_REFERENCE_WINNABLE]) or [1.0]
    easy, medium = ordered[2 * len(ordered) // 3], ordered[len(ordered) // 3]
    write_note(key, f"{easy!r} {medium!r} whole")
    return easy, medium


def _eases(variant: Variant, player: Player, tries: int, deals: NDArray[np.int8]) -> list[float]:
    """Each deal's wins; or if it has none, a fraction for its near misses.

    Near misses keep the grades apart in a game so hard that over a third of deals are never won.
    Each card left halves a game's weight.
    """
    eases, engine = [], player.engine(variant)
    for deal in deals:
        check_interrupt()
        # Every deal gets the luck of the first games of seed 0, so only its cards matter.
        copies = np.tile(deal[:, None].repeat(LANES, axis=1), (-(-tries // LANES), 1, 1))
        games = np.bincount(engine.play(Block(0, 1, tries, copies, variant.game)).strokes).tolist()
        eases.append(games[0] or fsum(n / 2**left for left, n in enumerate(games)) / tries)
    return eases


def _graded(
    variant: Variant, player: Player, tries: int, limits: tuple[float, float], batch: Selection
) -> tuple[pd.DataFrame, list[int]]:
    """The table of a batch, and the deals that it lacks because they are too hard to solve."""
    block, (easy, medium) = batch.block(), limits
    can_win, unknown = verdicts_of(variant, block)
    eases, chances = np.full(len(batch), np.nan), np.zeros((len(batch), 3))
    eases[can_win] = _eases(variant, player, tries, block.ranks[can_win])
    for index in np.flatnonzero(can_win):
        chances[index] = _chance(int(eases[index]), tries)
    codes = np.select([eases >= easy, eases >= medium, can_win], [0, 1, 2], 3)
    grades = pd.Categorical.from_codes(codes, GRADES, ordered=True)
    known = {"deal": batch.numbers(), "grade": grades, "winnable": can_win}
    table = pd.DataFrame(known | Estimate(*chances.T).columns("win_chance"))
    return table[~unknown], table["deal"][unknown].tolist()


@cache
def _chance(wins: int, tries: int) -> Estimate:
    return rate_interval(wins, tries) if tries > 1 else Estimate(wins, wins, wins)


def grades_display(table: pd.DataFrame) -> Display:
    if table.empty:
        return Display("None of those deals has that grade.", [])
    records, counts = table.to_dict("records"), table["grade"].value_counts(sort=False)
    first = records[0]
    title = (
        f"{counted(len(table), 'deal')} of {first['game']}, {first['rules']} rules, draw "
        f"{first['draw']}: {listed(f'{n:,} {grade}' for grade, n in counts.items() if n)}."
    )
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
    rows = []
    for row in records:
        chance = estimate_in(row, "win_chance") if row["winnable"] else NO_ESTIMATE
        value, span = estimate_parts(chance, percent=True)
        names = {"deal": str(row["deal"]), "grade": row["grade"]}
        rows.append(names | {"win chance": value, "95% interval": span})
    return Display(title, rows, [note])
