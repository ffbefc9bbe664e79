"""Perfect play in bulk against a plain exhaustive search and other solvers, and its memory.

black-hole-solver (`multi-bhs-solver`) and KPat (`kpat`) are timed if they are on PATH. Each row
compares the same PySolFC deals on one core, and checks that the answers agree.
"""

import os
import re
import shutil
import subprocess
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from exhaustive import exhaustive_scores
from measure import best_seconds, is_quick, print_table

from golfsim.boards.formats import format_board
from golfsim.deals.block import Block
from golfsim.deals.decks import Deck
from golfsim.game.rules import VARIANTS, Variant
from golfsim.players.built_in.perfect import perfect
from golfsim.solver.solve import solve

DECK = Deck("pysol")
STRICT, WRAP, KPAT_RULE = Variant("strict"), Variant("wrap"), Variant("no-wrap", "stuck")
Row = tuple[str, ...]


def plain_search(variant: Variant, block: Block) -> tuple[float, list[int]]:
    exhaustive_scores(block.ranks[:1], variant)
    start = time.process_time()
    scores = exhaustive_scores(block.ranks, variant)
    return time.process_time() - start, scores


def black_hole_solver(variant: Variant, block: Block) -> tuple[float, list[bool]]:
    # --game resets the rule flags, so it comes first.
    flags = ["--wrap-ranks", "--queens-on-kings"] if variant == WRAP else []
    with tempfile.TemporaryDirectory() as folder:
        boards = [Path(folder, f"{number}.txt") for number in range(1, block.count + 1)]
        for number, board in enumerate(boards, 1):
            board.write_text(format_board(DECK.position(number)))
        seconds, text = run_peer(["multi-bhs-solver", "--game", "golf", *flags, "--quiet", *boards])
    return seconds, [word == "Solved" for word in re.findall("(Solved|Unsolved)!", text)]


def kpat(variant: Variant, block: Block) -> tuple[float, list[bool | None]]:
    """KPat numbers deals as PySolFC does, and gives up on a few. Start-up time is taken off."""
    start_up, _ = run_peer(["kpat", "--solve", 12, "--start", 2, "--end", 2])
    seconds, text = run_peer(["kpat", "--solve", 12, "--start", 1, "--end", block.count])
    verdicts = {"won": True, "lost": False, "unknown": None}
    return seconds - start_up, [verdicts[word] for word in re.findall(r"\d+ (\w+) \(", text)]


def run_peer(command: list[object]) -> tuple[float, str]:
    """A command's CPU seconds (wall seconds where those are not counted) and its output."""
    settings = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    before, start = os.times(), time.perf_counter()
    done = subprocess.run(list(map(str, command)), env=settings, capture_output=True, check=True)
    after, wall = os.times(), time.perf_counter() - start
    used = after.children_user + after.children_system
    return used - before.children_user - before.children_system or wall, done.stdout.decode()


def against(name: str, rival: Callable, variant: Variant, deals: int, target: int) -> Row:
    block, play = DECK.block(1, deals), perfect.engine(variant).play
    strokes, stock_left = play(block)
    ours = best_seconds(lambda: play(block))
    theirs, answers = rival(variant, block)
    expected = strokes - stock_left if rival is plain_search else strokes == 0
    if any(answer not in (None, own) for answer, own in zip(answers, expected, strict=True)):
        raise SystemExit(f"{name} and golfsim disagree under {variant}.")
    figure = f"{deals / ours:,.0f} against {deals / theirs:,.1f} deals/s"
    if None in answers:
        figure += f" (it gave up on {answers.count(None)})"
    return f"{name}: {variant}, {deals} deals", figure, f"{theirs / ours:,.0f}x", f"{target}x"


def comparisons(deals: int) -> Iterator[Row]:
    yield against("Plain exhaustive search", plain_search, STRICT, deals, 40)
    for name, program, rival, variant, target in (
        ("black-hole-solver", "multi-bhs-solver", black_hole_solver, STRICT, 400),
        ("black-hole-solver", "multi-bhs-solver", black_hole_solver, WRAP, 200),
        ("KPat", "kpat", kpat, KPAT_RULE, 50),
    ):
        if shutil.which(program):
            yield against(name, rival, variant, deals, target)
        else:
            yield f"{name}: {variant}", f"skipped: no `{program}` on PATH", "", f"{target}x"


def rates(deals: int) -> Iterator[Row]:
    block = DECK.block(1, deals)
    for variant in VARIANTS:
        play = perfect.engine(variant).play
        play(DECK.block(1, 1))
        seconds = best_seconds(lambda play=play: play(block), repeats=2)
        yield f"`perfect`: {variant}, {deals:,} deals", f"{deals / seconds:,.0f} deals/s", "", ""


def peak_megabytes(work: Callable[[], object]) -> float:
    """The most that some work allocates, in Python and in kernels, once it has been compiled."""
    work()
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def worst_deal(deals: int) -> Iterator[Row]:
    """Tables are sized for the widest layer of any deal, so none needs more than this one."""
    for variant in (WRAP, Variant("wrap", "stuck")):
        play = perfect.engine(variant).play
        blocks = [DECK.block(number, 1) for number in range(1, deals + 1)]
        seconds = [best_seconds(lambda play=play, one=one: play(one), 1) for one in blocks]
        worst = blocks[int(np.argmax(seconds))]
        for name, work in (
            ("`perfect`", lambda play=play, worst=worst: play(worst)),
            ("`solve`", lambda worst=worst, v=variant: solve(worst.position(0), v.rules, v.draw)),
        ):
            figure = f"{peak_megabytes(work):.1f} MB, {best_seconds(work, 1) * 1e3:.1f} ms"
            yield f"{name}: {variant}, the slowest of {deals:,} deals", figure, "", "under 100 MB"


if __name__ == "__main__":
    compared, swept = (20, 100) if is_quick(__doc__) else (300, 3000)
    rows = [*comparisons(compared), *rates(swept), *worst_deal(swept)]
    print_table(("Measure", "Figure", "Ratio", "Target"), rows)
