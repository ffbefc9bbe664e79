"""How often `expert` and `master` win on deals they never trained on, and what a game costs."""

import time

from measure import is_quick, print_table, scalar_rate

from golfsim.deals.decks import Deck
from golfsim.game.rules import VARIANTS, Variant
from golfsim.players.built_in.expert import expert
from golfsim.players.built_in.master import master
from golfsim.players.player import Player
from golfsim.statistics.intervals import rate_interval

SEED = 1
STRICT, WRAP = Variant("strict"), Variant("wrap")
TARGETS = {  # The least win rate, and the greatest cost.
    ("expert", STRICT): "6.5%, 400x",
    ("expert", WRAP): "45%, 400x",
    ("master", STRICT): "9%, 100,000x",
    ("master", WRAP): "55%, 100,000x",
}
CASES = (
    *((expert, variant, 40_000) for variant in VARIANTS),
    *((master(effort=1), variant, 10_000) for variant in (STRICT, WRAP)),
    *((each, variant, 4_000) for each in (master, master(effort=3)) for variant in (STRICT, WRAP)),
)


def measure(player: Player, variant: Variant, deals: int, baseline: float) -> list[str]:
    engine, block = player.engine(variant), Deck(seed=SEED).block(1, deals)
    engine.play(Deck(seed=SEED).block(1, 1))
    start = time.process_time()
    strokes = engine.play(block).strokes
    cost = (time.process_time() - start) / deals * baseline
    rate = rate_interval(int((strokes == 0).sum()), deals)
    return [
        player.name,
        variant.rules,
        variant.draw,
        f"{deals:,}",
        f"{rate.value:.1%} ({rate.low:.1%} to {rate.high:.1%})",
        f"{strokes.mean():.2f}",
        f"{cost:,.0f}x",
        TARGETS.get((player.name, variant), ""),
    ]


def main() -> None:
    shrink = 50 if is_quick(__doc__) else 1
    baselines = {variant.rules: scalar_rate(variant.rules) for variant in VARIANTS[:4]}
    header = ("Fair player", "Rules", "Draw", "Deals", "Wins (95% interval)", "Mean strokes")
    print_table(
        (*header, "Cost against the scalar loop", "Target"),
        [
            measure(player, variant, deals // shrink, baselines[variant.rules])
            for player, variant, deals in CASES
        ],
    )


if __name__ == "__main__":
    main()
