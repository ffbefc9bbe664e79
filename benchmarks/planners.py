"""What a game costs for players that look ahead, in games of the scalar loop, under wrap."""

from evaluators import WEIGHED
from measure import best_seconds, is_quick, print_table, scalar_rate

from golfsim import Player, Variant, load_game, load_player
from golfsim.game.deals.decks import Deck

GAMES = ("golf", "tripeaks")
DEALS = {
    "longest-run": 30_000,
    "caddie": 30_000,
    WEIGHED.named("an evaluator of nine terms"): 30_000,
    "expert": 10_000,
    "master(effort=1)": 1000,
    "master": 200,
}


def cost(player: Player, game: str, deals: int) -> str:
    variant = Variant("wrap", game=load_game(game))
    play, block = player.engine(variant).play, Deck(seed=1, game=variant.game).block(1, deals)
    seconds = best_seconds(lambda: play(block), 2)
    return f"{seconds / deals * scalar_rate('wrap'):,.0f}"


if __name__ == "__main__":
    shrink = 50 if is_quick(__doc__) else 1
    rows = (
        [player.name, *(cost(player, game, deals // shrink) for game in GAMES)]
        for player, deals in zip(map(load_player, DEALS), DEALS.values(), strict=True)
    )
    print_table(("Player", *GAMES), rows)
