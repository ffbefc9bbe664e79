"""The vector path on one core: beside scalar loops and plain Python."""

import time
from collections.abc import Callable
from statistics import median

import numpy as np
from measure import is_quick, print_table, scalar_tallest
from players import five_floats, twelve_terms
from scalar_loops import scalar_loop

from golfsim import Play, Player, Variant, heuristic, load_player
from golfsim.game.deals.decks import Deck
from golfsim.game.games import FAMILY

VARIANT = Variant("strict")
BLOCK_DEALS, PYTHON_DEALS = 8192, 100
WEIGHTS = {"fits": 1.5, "follows": 1.2, "king": 0.8, "takers": -0.3, "last": -1.2}


@heuristic
def arithmetic(play: Play) -> int:
    return 2 * play.height + 3 * play.fits(play.beneath(), on=play.rank) + (play.rank == 13)


@heuristic
def counting(play: Play) -> int:
    return 4 * play.height - play.unseen(play.rank)


@heuristic
def wide(play: Play) -> int:
    return 100 * play.height + play.rank * play.stock_left - play.beneath()


def python_tallest(cards: list[int], accepts: tuple[int, ...]) -> int:
    """Plain Python on bare lists, which is far quicker than the readable game."""
    columns, top = [cards[start : start + 5] for start in range(0, 35, 5)], cards[35]
    stock = cards[:35:-1]
    while any(columns):
        plays = [column for column in columns if column and accepts[top] >> column[-1] & 1]
        if not plays and not stock:
            break
        top = (max(plays, key=len) if plays else stock).pop()
    return sum(map(len, columns))


def print_players(rounds: int) -> None:
    deck, accepts = Deck(), np.array(VARIANT.accepts)
    players: dict[str, Player] = {
        "`tallest`": load_player("tallest"),
        "a user's arithmetic": arithmetic,
        "a user's, counting unseen cards": counting,
        "a user's, needing 16 bits": wide,
        "`random`": load_player("random"),
        "five float weights": five_floats,
        "twelve terms, with loops": twelve_terms(**WEIGHTS),
    }
    engines = {name: player.engine(VARIANT) for name, player in players.items()}
    rates: dict[str, list[float]] = {}

    def timed(name: str, games: int, work: Callable[..., object], *arguments: object) -> object:
        start = time.thread_time()
        result = work(*arguments)
        rates.setdefault(name, []).append(games / (time.thread_time() - start))
        return result

    # The contenders take turns on fresh deals, so that noise falls on all of them alike.
    for index in range(rounds):
        block = deck.block(1 + index * BLOCK_DEALS, BLOCK_DEALS)
        rows, _ = block.ranks[:PYTHON_DEALS].tolist(), block.keys
        slow = timed(
            "plain Python",
            len(rows),
            list,
            map(python_tallest, rows, [VARIANT.accepts] * len(rows)),
        )
        scalar = timed("scalar numba loop", block.count, scalar_tallest, block.ranks, accepts)
        for name, engine in engines.items():
            timed(name, block.count, engine.play, block)
        timed("dealing alone", block.count, deck.block, block.first, block.count)
        strokes = engines["`tallest`"].play(block).strokes
        assert np.array_equal(scalar, strokes) and slow == strokes[:PYTHON_DEALS].tolist()

    def ratio(name: str, baseline: str) -> float:
        return median(a / b for a, b in zip(rates[name], rates[baseline], strict=True))

    print_table(
        ["Strict rules", "Million a second", "x scalar loop", "x plain Python", "x `tallest`"],
        [
            [
                name,
                f"{median(rates[name]) / 1e6:.3g}",
                f"{ratio(name, 'scalar numba loop'):.3g}",
                f"{ratio(name, 'plain Python'):,.0f}",
                f"{ratio(name, '`tallest`'):.2f}",
            ]
            for name in rates
        ],
    )


def print_games(rounds: int) -> None:
    rows = []
    for name, game in FAMILY.items():
        variant, block = Variant(game=game), Deck(game=game).block(1, BLOCK_DEALS)
        play, loop = load_player("tallest").engine(variant).play, scalar_loop(variant)
        assert np.array_equal(play(block).strokes, loop(block.ranks))
        turns = [(seconds(play, block), seconds(loop, block.ranks)) for _ in range(rounds)]
        lanes, scalar = (BLOCK_DEALS / median(each) / 1e6 for each in zip(*turns, strict=True))
        ratio = median(b / a for a, b in turns)
        rows.append([f"`{name}`", f"{lanes:.3g}", f"{scalar:.3g}", f"{ratio:.3g}"])
    print_table(["`tallest` in", "Million a second", "Its scalar loop", "Ratio"], rows)


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.thread_time()
    work(*arguments)
    return time.thread_time() - start


def main() -> None:
    quick = is_quick(__doc__)
    print_players(5 if quick else 200)
    print()
    print_games(3 if quick else 30)


if __name__ == "__main__":
    main()
