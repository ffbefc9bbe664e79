"""Perfect play in bulk against a plain search and other solvers; its memory.

black-hole-solver (`multi-bhs-solver`) and KPat (`kpat`) are timed if they are on PATH. Each row
compares the same PySolFC deals on one core, and checks that the answers agree. A few hard deals
take most of the time, so each ratio comes with its range over the quarters of its sample.
"""

import os
import re
import shutil
import subprocess
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
from exhaustive import exhaustive_family_scores, exhaustive_scores
from measure import best_seconds, is_quick, print_table

from golfsim.game.boards.formats import format_board
from golfsim.game.deals.block import Block
from golfsim.game.deals.decks import Deck
from golfsim.game.games import GAMES, GOLF
from golfsim.game.rules import Variant
from golfsim.players.built_in.perfect import perfect, winnable
from golfsim.solver.solve import solve

DECK, FIRST_DEAL = Deck("pysol"), 7001
STRICT, WRAP, KPAT_RULE = Variant("strict"), Variant("wrap"), Variant("no-wrap", "stuck")
BLACK_HOLE, ALL_IN_A_ROW, TRIPEAKS = (
    Variant(game=GAMES[name]) for name in ("black-hole", "all-in-a-row", "tripeaks")
)
Row = tuple[str, ...]


def plain_search(variant: Variant, block: Block) -> tuple[float, list[int]]:
    search = exhaustive_scores if variant.game == GOLF else exhaustive_family_scores
    search(block.ranks[:1], variant)
    start = time.process_time()
    scores = search(block.ranks, variant)
    return time.process_time() - start, scores


def black_hole_solver(variant: Variant, block: Block) -> tuple[float, list[bool]]:
    # --game resets the rule flags, so it comes first.
    flags = ["--game", variant.game.name.replace("-", "_")]
    flags += ["--wrap-ranks", "--queens-on-kings"] * (variant == WRAP)
    flags += ["--rank-reach-prune"] * (variant.game != GOLF)  # Its best option; not for Golf.
    with tempfile.TemporaryDirectory() as folder:
        boards = [Path(folder, f"{number}.txt") for number in range(block.count)]
        for number, board in enumerate(boards, block.first):
            board.write_text(format_board(Deck("pysol", game=variant.game).position(number)))
        seconds, text = run_peer(["multi-bhs-solver", *flags, "--quiet", *boards])
    return seconds, [word == "Solved" for word in re.findall("(Solved|Unsolved)!", text)]


def kpat(variant: Variant, block: Block) -> tuple[float, list[bool | None]]:
    """KPat numbers deals as PySolFC does, and gives up on a few. Start-up time is taken off."""
    last = block.first + block.count - 1
    start_up, _ = run_peer(["kpat", "--solve", 12, "--start", 2, "--end", 2])
    seconds, text = run_peer(["kpat", "--solve", 12, "--start", block.first, "--end", last])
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


def quarter(rival: Callable, variant: Variant, block: Block) -> tuple[float, float]:
    """Our seconds and a rival's. The plain search finds scores, and the peers only a verdict."""
    play = (perfect if rival is plain_search else winnable).engine(variant).play
    found = play(block)
    ours, (theirs, answers) = best_seconds(lambda: play(block), 3), rival(variant, block)
    expected = found.strokes - found.stock_left if rival is plain_search else found.won
    if any(answer not in (None, own) for answer, own in zip(answers, expected, strict=True)):
        raise SystemExit(f"{rival.__name__} and golfsim disagree under {variant}.")
    return ours, theirs


def against(name: str, rival: Callable, variant: Variant, deals: int) -> Row:
    deck, size = Deck("pysol", game=variant.game), deals // 4
    blocks = (deck.block(FIRST_DEAL + part * size, size) for part in range(4))
    ours, theirs = np.transpose([quarter(rival, variant, block) for block in blocks])
    figure = f"{deals / ours.sum():,.0f} against {deals / theirs.sum():,.1f} deals/s"
    ratios = theirs / ours
    ratio = f"{theirs.sum() / ours.sum():,.0f}x ({ratios.min():,.0f} to {ratios.max():,.0f})"
    return f"{name}: {variant}, {deals} deals", figure, ratio


def comparisons(deals: int) -> Iterator[Row]:
    for variant in (STRICT, TRIPEAKS):
        yield against("Plain exhaustive search", plain_search, variant, deals)
    peers = [
        ("multi-bhs-solver", black_hole_solver, variant)
        for variant in (STRICT, WRAP, BLACK_HOLE, ALL_IN_A_ROW)
    ]
    for program, rival, variant in [*peers, ("kpat", kpat, KPAT_RULE)]:
        if shutil.which(program):
            yield against(program, rival, variant, deals)
        else:
            yield f"{program}: {variant}", "skipped: it is not on PATH", ""


def rates(deals: int) -> Iterator[Row]:
    """A few deals take most of the time, so a rate needs a larger sample than the peers allow."""
    for variant in (STRICT, WRAP, *(Variant(game=game) for game in GAMES.values() if game != GOLF)):
        for player in (perfect, winnable):
            count = max(int(deals * min(player.speed_in(variant) / 2000, 1)), 1)
            deck, play = Deck("pysol", game=variant.game), player.engine(variant).play
            play(deck.block(2, 1))
            seconds = best_seconds(partial(play, deck.block(FIRST_DEAL, count)), repeats=1)
            yield (
                f"`{player.name}`: {variant}, {count:,} deals",
                f"{count / seconds:,.0f} deals/s",
                "",
            )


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
            yield f"{name}: {variant}, the slowest of {deals:,} deals", figure, ""


if __name__ == "__main__":
    compared, swept = (20, 100) if is_quick(__doc__) else (400, 5000)
    rows = chain(comparisons(compared), rates(swept), worst_deal(swept))
    print_table(("Measure", "Figure", "Ratio"), rows)
