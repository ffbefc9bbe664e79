"""Whether the win rate with the luck taken out is unbiased, and whether its interval holds.

Built-in players sit in the person's seat. The quitter gives up after a bad start.
"""

import numpy as np
from measure import is_quick, print_table

import golfsim
from golfsim.common.statistics.intervals import rate_interval
from golfsim.engines.python_engine import NO_MOVE
from golfsim.game.deals.decks import Deck
from golfsim.studies.explaining.habits import strokes_of
from golfsim.table.luck import luck_of, without_luck

SEATS = [
    ("golf", "strict", "tallest"),
    ("golf", "wrap", "casual"),
    ("golf", "wrap", "quitter"),
    ("golf", "wrap", "expert"),
    ("tripeaks", "wrap", "casual"),
    ("tripeaks", "wrap", "caddie"),
]
SIZES = (10, 30, 100)


def games(game: str, rules: str, name: str, count: int) -> tuple[np.ndarray, np.ndarray]:
    variant = golfsim.Variant(rules, game=golfsim.load_game(game))
    block = Deck(seed=1, game=variant.game).block(1, count)
    player = golfsim.load_player("caddie" if name == "quitter" else name)
    recorded = player.recorded_moves(variant, block)
    if name == "quitter":
        recorded[(recorded[:, :12] == golfsim.DRAW).sum(axis=1) > 3, 12:] = NO_MOVE
    return strokes_of(variant.game, recorded) == 0, luck_of(variant, block.ranks, recorded)


def row(seat: tuple[str, str, str], count: int, trials: int) -> list[str]:
    won, luck = games(*seat, count)
    truth, chance = won.mean(), np.random.default_rng(0)
    error = 196 * luck.std() / count**0.5
    cells = [" ".join(seat), f"{truth:.1%}", f"{100 * luck.mean():+.2f} ±{error:.2f}"]
    for size in SIZES:
        picks = chance.integers(count, size=(trials, size))
        found = [without_luck(won[each], luck[each]) for each in picks]
        plain = [rate_interval(int(won[each].sum()), size) for each in picks]
        held = np.mean([each.covers(truth) for each in found])
        widths = (100 * np.mean([each.half_width for each in x]) for x in (found, plain))
        cells.append("{:.0%}: ±{:.0f} for ±{:.0f}".format(held, *widths))
    spreads = (np.var([each.value for each in x]) for x in (plain, found))
    return [*cells, f"{np.divide(*spreads):.1f}"]


if __name__ == "__main__":
    sample = (300, 20) if is_quick(__doc__) else (10_000, 400)
    sizes = (f"{size} games" for size in SIZES)
    heading = ("Seat", "Wins", "Mean luck, points", *sizes, "Games saved, times")
    print_table(heading, (row(seat, *sample) for seat in SEATS))
