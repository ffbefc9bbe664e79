"""Whether a win rate and a handicap without the luck are unbiased, and their intervals hold.

Built-in players sit in the person's seat. The quitter gives up after a bad start, and the
leaver leaves one deal in twenty unplayed.
"""

import numpy as np
from measure import is_quick, print_table

import golfsim
from golfsim.common.statistics.intervals import rate_interval
from golfsim.engines.python_engine import NO_MOVE
from golfsim.game.deals.decks import Deck
from golfsim.game.scoring import STROKES, WIN, Objective
from golfsim.studies.explaining.tallies import strokes_of
from golfsim.table.luck import HOLES_A_ROUND, handicap, luck_of, without_luck, without_strokes_luck
from golfsim.table.standing import SCORER, best_mean

SEATS = [
    ("golf", "strict", "tallest"),
    ("golf", "strict", "leaver"),
    ("golf", "strict", SCORER),
    ("golf", "wrap", "casual"),
    ("golf", "wrap", "quitter"),
    ("golf", "wrap", "expert"),
    ("tripeaks", "wrap", "casual"),
    ("tripeaks", "wrap", "caddie"),
]
SIZES = (10, 30, 100)


def games(variant: golfsim.Variant, name: str, count: int, aim: Objective) -> np.ndarray:
    """The strokes and the luck of each."""
    block = Deck(seed=1, game=variant.game).block(1, count)
    player = golfsim.load_player("caddie" if name in ("quitter", "leaver") else name)
    recorded = player.recorded_moves(variant, block)
    if name == "quitter":
        recorded[(recorded[:, :12] == golfsim.DRAW).sum(axis=1) > 3, 12:] = NO_MOVE
    if name == "leaver":
        recorded[::20] = NO_MOVE
    luck = luck_of(variant, block.ranks, recorded, aim)
    return np.array([strokes_of(variant.game, recorded), luck])


def row(seat: tuple[str, str, str], aim: Objective, count: int, trials: int) -> list[str]:
    variant = golfsim.Variant(seat[1], game=golfsim.load_game(seat[0]))
    (strokes, luck), most = games(variant, seat[2], count, aim), variant.game.most_strokes
    if aim is WIN:
        scale, truth = 100, np.mean(strokes == 0)

        def estimates(picks):
            won = strokes[picks] == 0
            return without_luck(won, luck[picks]), rate_interval(int(won.sum()), len(picks))
    else:
        best = best_mean(variant)
        theirs = (
            np.full((2, count), [[best.value], [0]]) if best else games(variant, SCORER, count, aim)
        )
        scale, truth = 1, HOLES_A_ROUND * np.mean(strokes - theirs[0])

        def estimates(picks):
            own, par = strokes[picks], theirs[:, picks]
            sharper = without_strokes_luck(own, luck[picks]), without_strokes_luck(*par)
            return handicap(*sharper, most), handicap(own, par[0], most)

    error, chance = 1.96 * luck.std() / count**0.5, np.random.default_rng(0)
    cells = [
        " ".join(seat),
        f"{scale * truth:.1f}",
        f"{scale * luck.mean():+.2f} ±{scale * error:.2f}",
    ]
    for size in SIZES:
        found, plain = zip(
            *map(estimates, chance.integers(count, size=(trials, size))), strict=True
        )
        held = np.mean([each.covers(truth) for each in found])
        widths = (scale * np.mean([each.half_width for each in x]) for x in (found, plain))
        cells.append("{:.0%}: ±{:.0f} for ±{:.0f}".format(held, *widths))
    spreads = (np.var([each.value for each in x]) for x in (plain, found))
    return [*cells, f"{np.divide(*spreads):.1f}"]


if __name__ == "__main__":
    sample = (300, 20) if is_quick(__doc__) else (10_000, 400)
    sizes = [f"{size} games" for size in SIZES]
    for aim, figure in [(WIN, "Wins, %"), (STROKES, "Handicap")]:
        heading = ("Seat", figure, "Mean luck", *sizes, "Games saved, times")
        print_table(heading, (row(seat, aim, *sample) for seat in SEATS))
        print()
