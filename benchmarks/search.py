"""The scalar path: what run search, evaluators and recording moves cost, and compiling them."""

import tempfile

from earlier import ROOT, program_figures, python
from evaluators import nine_terms
from measure import best_seconds, is_quick, print_table, scalar_rate

from golfsim import Variant, load_player
from golfsim.deals.decks import Deck

WEIGHED = nine_terms(squares=-0.1, variety=0.3, openers=2.0, tight=-0.7, stranded=-3.0, pairs=0.3)

LONGEST_RUN = """
import time, golfsim
try:
    from golfsim.deals.decks import Deck
except ImportError:
    from golfsim.game.decks import Deck
block = Deck().block(1, {deals})
for rules in ("strict", "wrap"):
    play = golfsim.load_player("longest-run").engine(golfsim.Variant(rules)).play
    play(block)
    start = time.process_time()
    play(block)
    print(time.process_time() - start)
"""

READY = """
import time, golfsim, evaluators
start = time.process_time()
evaluators.nine_terms(squares={value}).engine(golfsim.Variant("wrap"))
print(time.process_time() - start)
"""


def evaluator_row(rules: str, deals: int) -> tuple[str, str, str]:
    play, block = WEIGHED.engine(Variant(rules)).play, Deck().block(1, deals)
    cost = best_seconds(lambda: play(block)) / deals * scalar_rate(rules)
    return f"Nine-term evaluator, {rules}", f"{cost:.0f} scalar-loop games", "at most 100; aim 30"


def recording_row(deals: int) -> tuple[str, str, str]:
    tallest, block = load_player("tallest"), Deck().block(1, deals)
    rate = deals / best_seconds(lambda: tallest.recorded_moves(Variant(), block))
    return "Recording the moves of `tallest`", f"{rate / scalar_rate():.2f}x the scalar loop", ""


def longest_run_rows(deals: int) -> list[tuple[str, str, str]]:
    then, now = program_figures(LONGEST_RUN.format(deals=deals), turns=3)
    return [
        (f"`longest-run`, {rules}", f"{before / after:.1f}x the release", "1.5x")
        for rules, before, after in zip(("strict", "wrap"), then, now, strict=True)
    ]


def compiling_row() -> tuple[str, str, str]:
    with tempfile.TemporaryDirectory() as cache:
        first, second = (
            float(python(ROOT, ["-c", READY.format(value=each)], GOLFSIM_CACHE_DIR=cache)[1])
            for each in (-0.1, -0.2)
        )
    work = "Making that evaluator ready; then with other values, in a new process"
    return work, f"{first:.1f} s; {second:.1f} s", "no second compile"


def main() -> None:
    deals = 1_000 if is_quick(__doc__) else 50_000
    print_table(
        ("Work", "Measured", "Target"),
        [
            *(evaluator_row(rules, deals // 2) for rules in ("strict", "wrap")),
            compiling_row(),
            *longest_run_rows(deals),
            recording_row(4 * deals),
        ],
    )


if __name__ == "__main__":
    main()
