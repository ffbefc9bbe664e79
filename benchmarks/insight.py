"""Tables of moves and deals, explanations and grades, on one core."""

from collections.abc import Callable
from functools import partial
from statistics import median
from unittest.mock import patch

import numpy as np
from measure import best_seconds, is_quick, print_table, scalar_tallest

import golfsim
from golfsim.game.deals.decks import Deck

BLOCK_DEALS = 8192
GRADED = (("golf", "strict"), ("golf", "wrap"), ("tripeaks", "wrap"), ("black-hole", "wrap"))


def deal_rows(deals: int) -> None:
    """The dealer, as the scalar engine takes its deals: a row of ranks for each, and none kept."""
    for first in range(1, deals + 1, BLOCK_DEALS):
        _ = Deck().block(first, min(BLOCK_DEALS, deals + 1 - first)).ranks


def beside(work: Callable[[], object], baseline: Callable[[], object]) -> tuple[float, float]:
    """The seconds of some work, and its speed as a multiple of a baseline's, taken in turns."""
    work(), baseline()
    times = [(best_seconds(work, 1), best_seconds(baseline, 1)) for _ in range(5)]
    return median(own for own, _ in times), median(other / own for own, other in times)


def main() -> None:
    scale = 10 if is_quick(__doc__) else 1
    deals, graded, explained = 200_000 // scale, 1000 // scale, 20_000 // scale
    accepts = np.array(golfsim.Variant("strict").accepts)
    scalar = partial(scalar_tallest, Deck().block(1, deals).ranks, accepts)
    dealer = partial(deal_rows, deals)
    rows = []
    for name, work, baseline, unit in (
        ("`moves` of `tallest`", partial(golfsim.moves, "tallest"), scalar, "scalar loop"),
        ("`deal_ranks`", golfsim.deal_ranks, dealer, "dealer"),
        ("`deal_features`", golfsim.deal_features, scalar, "scalar loop"),
    ):
        seconds, ratio = beside(partial(work, deals), baseline)
        rows.append([name, f"{deals / seconds:,.0f}", f"{ratio:.2f}x the {unit}"])

    for game, rules in GRADED:
        grade = partial(golfsim.grade, game=game, rules=rules, workers=1)
        grade(1)
        with patch(
            "golfsim.studies.grading.grading.read_note", return_value=""
        ):  # As if never graded.
            limits = f"after {best_seconds(partial(grade, 1), 1):.1f} s to set the limits"
        rate = graded / best_seconds(partial(grade, graded), 1)
        rows.append([f"`grade`, {game}, {rules}", f"{rate:,.0f}", limits])

    explain = partial(golfsim.explain, "tallest", "expert", rules="wrap", workers=1)
    play = partial(golfsim.run, players=["tallest", "expert"], rules="wrap", workers=1)
    explain(deals=10), play(deals=10)
    seconds, played = (best_seconds(partial(each, deals=explained), 1) for each in (explain, play))
    ratio_text = f"{played / seconds:.2f}x their `run`"
    rows.append(["`explain tallest` by `expert`", f"{explained / seconds:,.0f}", ratio_text])
    print_table(["Work", "Deals a second", "Speed"], rows)


if __name__ == "__main__":
    main()
