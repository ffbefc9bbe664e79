"""The stock-hidden solver against a dense expectimax; its threads and memory."""

import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from math import factorial, prod
from statistics import mean

import numba
import numpy as np
import psutil
from measure import ROOT, is_quick, print_table, python

from golfsim.common.machine import usable_cores
from golfsim.common.threads import Interrupted
from golfsim.game.cards import RANKS
from golfsim.game.deals.decks import deal
from golfsim.game.position import Position
from golfsim.game.rules import Variant
from golfsim.players.odds.odds import odds
from golfsim.solver.golf_odds.states import COLUMN_HEIGHT, COLUMNS

BASELINE_DEAL = 1  # Of PySolFC's. Its stock has few multisets, which is kind to the baseline.
WORST_DEAL = 88572  # The hungriest that we found among the first 200,000.
DEALS, QUICK_DEALS = {"strict": 12, "wrap": 3}, {"strict": 3, "wrap": 1}

TIMING = """
import time, golfsim, psutil
options = {{"workers": {workers}}}
golfsim.odds(golfsim.deal(1), "dead-ends", "stuck", **options)
process, resident = psutil.Process(), {{}}

def watch(share):
    if (moment := time.perf_counter() // 0.02) not in resident:
        resident[moment] = process.memory_info().rss

options["progress"] = watch
cpu, wall = time.process_time(), time.perf_counter()
chances = [golfsim.odds(golfsim.deal(n + 1), {rules!r}, **options).value for n in range({count})]
print(time.process_time() - cpu, time.perf_counter() - wall, max(resident.values()) / 1e9, *chances)
"""


@numba.njit
def dense_sweep(cards, heights, fitting, kinds, strides, holds, foundation):
    """Winning orders under `--draw any`, from every heights and multiset, one at a time."""
    hands = len(holds)
    starts = np.zeros(COLUMNS + 1, np.int64)
    spans = np.ones(COLUMNS + 1, np.int64)
    for column in range(COLUMNS):
        spans[column + 1] = spans[column] * (heights[column] + 1)
        starts[column + 1] = starts[column] + spans[column]
    rings = np.zeros((starts[COLUMNS], hands), np.float32)
    after_draw = np.zeros((hands, len(kinds)), np.float32)
    plays = np.zeros(RANKS + 1, np.float32)
    slots, exposed, played = np.zeros((3, COLUMNS), np.uint64)
    draw = np.float32(0)
    for row in range(spans[COLUMNS]):
        for column in range(COLUMNS):
            height = row // spans[column] % (heights[column] + 1)
            slots[column] = starts[column] + row % spans[column]
            exposed[column], played[column] = cards[column, height], cards[column, height + 1]
        plays[:] = 0
        for hand in range(np.uint64(hands)):
            for column in range(COLUMNS):
                plays[exposed[column]] = 0
            for column in range(COLUMNS):
                plays[exposed[column]] = max(plays[exposed[column]], rings[slots[column], hand])
            plays[0] = 0
            draw = np.float32(row == 0 and hand == 0)
            for kind in range(np.uint64(len(kinds))):
                if holds[hand, kind]:
                    draw += after_draw[hand - strides[kind], kind]
            for kind in range(np.uint64(len(kinds))):
                top = kinds[kind]
                after_draw[hand, kind] = max(draw, plays[fitting[top, 0]], plays[fitting[top, 1]])
            for column in range(COLUMNS):
                top = played[column]
                best = max(draw, plays[fitting[top, 0]], plays[fitting[top, 1]])
                rings[slots[column], hand] = best
    return max(draw, plays[fitting[foundation, 0]], plays[fitting[foundation, 1]])


def dense_odds(position: Position, variant: Variant) -> float:
    cards = np.zeros((COLUMNS, COLUMN_HEIGHT + 2), np.uint8)
    for ranks, column in zip(cards, position.columns, strict=True):
        ranks[1 : len(column) + 1] = [card.rank for card in column]
    ranks = range(RANKS + 1)
    fitting = [[rank for rank in ranks if accepted >> rank & 1] for accepted in variant.accepts]
    kinds, counts = np.unique([card.rank for card in position.stock], return_counts=True)
    strides = np.cumprod([1, *(counts[:-1] + 1)])
    wins = dense_sweep(
        cards,
        np.array([len(column) for column in position.columns]),
        np.array([[*each, 0, 0][:2] for each in fitting], np.uint8),
        kinds.astype(np.uint8),
        strides.astype(np.uint64),
        np.arange(multisets(position))[:, None] // strides % (counts + 1) > 0,
        position.foundation.rank,
    )
    return wins * prod(map(factorial, counts)) / factorial(len(position.stock))


def multisets(position: Position) -> int:
    return prod(count + 1 for count in Counter(card.rank for card in position.stock).values())


def timed(solver, *arguments, **options):
    start = time.process_time()
    return solver(*arguments, **options), time.process_time() - start


def baseline_seconds_a_multiset(quick: bool) -> float:
    position, variant = deal(BASELINE_DEAL, deck="pysol"), Variant("wrap")
    if quick:
        position = replace(position, stock=position.stock[:8])
    dense_odds(replace(position, stock=position.stock[:1]), variant)
    chance, seconds = timed(dense_odds, position, variant)
    assert abs(chance - odds(position, variant.rules).win_probability) < 1e-5
    return seconds / multisets(position)


def peak_gigabytes(objective: str) -> float:
    """Nothing is allocated after the marking sweeps, and the queues are all touched by halfway."""
    resident = []

    def watch(share: float) -> None:
        resident.append(psutil.Process().memory_info().rss)
        if share > 0.5:
            raise Interrupted

    with suppress(Interrupted):
        odds(deal(WORST_DEAL), "wrap", objective=objective, progress=watch)
    return max(resident) / 1e9


def figures(rules: str, count: int, workers: int) -> list[float]:
    """CPU seconds, wall seconds, peak gigabytes and the chances, from a process of its own."""
    program = TIMING.format(rules=rules, count=count, workers=workers)
    return list(map(float, python(ROOT, ["-c", program])[1].split()))


def speed_rows(rules: str, count: int, dense_unit: float) -> list[tuple[str, ...]]:
    (cpu, wall, peak, *chances), cores = figures(rules, count, 1), usable_cores()
    _, shared_wall, _, *again = figures(rules, count, cores)
    assert chances == again
    dense = dense_unit * mean(multisets(deal(number + 1)) for number in range(count))
    seconds, name = cpu / count, f"{rules}, deals 1 to {count}"
    return [
        (f"Against the dense expectimax, {name}", f"{seconds:.2f} s", f"{dense / seconds:.0f}x"),
        (
            f"{cores} cores against one",
            f"{shared_wall / count:.2f} s",
            f"{wall / shared_wall:.2f}x",
        ),
        ("Peak memory on one core", f"{peak:.2f} GB", ""),
    ]


def fair_replay_row(rules: str, count: int) -> tuple[str, ...]:
    """A whole game of `tallest`, hindsight and all, against one `odds` of its deal, as commands."""

    def seconds(*command: object) -> float:
        return python(ROOT, ["-m", "golfsim", *command, "--rules", rules])[0]

    seconds("replay", 1, "--fair", "--draw", "stuck"), seconds("solve", 1)  # To compile.
    deals = range(1, count + 1)
    ratios = [seconds("replay", number, "--fair") / seconds("odds", number) for number in deals]
    name = f"`replay --fair` against one `odds`, {rules}, deals 1 to {count}"
    return name, f"{max(ratios):.2f}x at worst", f"{mean(ratios):.2f}x"


def main() -> None:
    quick = is_quick(__doc__)
    # Compiling takes memory too, so it gets a process of its own.
    figures("dead-ends", 1, 1)
    rows, unit = [], baseline_seconds_a_multiset(quick)
    for rules, count in (QUICK_DEALS if quick else DEALS).items():
        rows += [*speed_rows(rules, count, unit), fair_replay_row(rules, min(count, 6))]
    for objective in () if quick else ("win", "strokes"):
        name = f"Peak memory, {objective}, wrap, deal {WORST_DEAL}"
        rows.append((name, f"{peak_gigabytes(objective):.1f} GB", ""))
    print_table(("Stock hidden", "Figure", "Ratio"), rows)
    print(
        "\nThe dense expectimax does the same work for every multiset of unseen cards. It was "
        "timed on one deal,\nand scaled by the number of multisets in the others."
    )


if __name__ == "__main__":
    main()
