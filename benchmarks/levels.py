"""`golfsim balance` on many levels, against an earlier golfsim: `python benchmarks/levels.py OLD`.

OLD is a checkout or a commit. Times are CPU seconds of the whole command, with one worker.
"""

import argparse
import json
import random
import tempfile
from pathlib import Path

from earlier import unpacked
from measure import ROOT, print_table, python


def level(number: int) -> dict[str, object]:
    """Rows of 20 to 45 cards in all, each row half over the one before."""
    chance, cards, slots = random.Random(number), 20 + number % 26, []
    for row in range(cards):
        places = chance.sample(range(9), min(chance.randint(4, 9), cards - len(slots)))
        slots += [{"x": 110 * x + 55 * (row % 2), "y": 80 * row, "layer": row} for x in places]
    slots[0] |= {"card": "KS"} if number % 3 == 0 else {"face_up": True}
    keys = {"decks": 1 + (cards > 23), "face_down": number % 4 > 0, "rules": "wrap"}
    return {"card_size": [100, 150], "slots": slots, **keys}


def seconds(package: Path, levels: Path, flags: list[str], is_cold: bool) -> tuple[float, float]:
    """The time of a command, and of the same one again."""
    with tempfile.TemporaryDirectory() as scratch:
        command = ["-m", "golfsim", "balance", levels, "--workers", 1]
        cache = {"GOLFSIM_CACHE_DIR": str(Path(scratch, "cache"))} if is_cold else {}
        if not is_cold:  # To compile.
            python(package, [*command, *flags, "--deals", 2000])
        command += [*flags, "--out", Path(scratch, "out")]
        return python(package, command, **cache)[0], python(package, command, **cache)[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", nargs="?", default="HEAD")
    parser.add_argument("--levels", type=int, default=50)
    parser.add_argument("--quick", action="store_const", const=3, dest="levels", help="3 levels")
    parser.add_argument("--stock", help="give both these sizes, in place of their defaults")
    parser.add_argument("--cold", action="store_true", help="start with no compiled code")
    asked = parser.parse_args()
    old = Path(asked.old).resolve() if Path(asked.old).is_dir() else unpacked(asked.old)
    flags = ["--stock", asked.stock] if asked.stock else []
    with tempfile.TemporaryDirectory() as folder:
        for number in range(asked.levels):
            Path(folder, f"level-{number}.json").write_text(json.dumps(level(number)))
        times = [seconds(package, Path(folder), flags, asked.cold) for package in (old, ROOT)]
    rows = zip((f"{asked.levels} levels", "The same again"), *times, strict=True)
    print_table(
        ("CPU seconds", "Then", "Now", "Ratio"),
        ([name, f"{then:.1f}", f"{now:.1f}", f"{then / now:.1f}"] for name, then, now in rows),
    )
