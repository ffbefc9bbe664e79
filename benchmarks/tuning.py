"""What `tune` reaches under wrap with its default budget, and its whole time on one core."""

import time

from evaluators import nine_terms
from measure import is_quick, print_table, scalar_rate
from players import twelve_terms

import golfsim
from golfsim.common.numbers import brief_text
from golfsim.common.text import count_text, short_count

PLAYERS = {"A heuristic of twelve terms": twelve_terms, "An evaluator of nine": nine_terms}


def main() -> None:
    budget, rows = "20k" if is_quick(__doc__) else None, []
    for name, player in PLAYERS.items():
        rate, start = scalar_rate("wrap"), time.process_time()
        found = golfsim.tune(player, "wrap", budget=budget, workers=1)
        seconds = time.process_time() - start
        wins = (
            brief_text(each, percent=True) for each in (found.starting_win_rate, found.win_rate)
        )
        cost = f"{seconds:.0f} s, or {short_count(seconds * rate)} scalar-loop games"
        rows.append([name, *wins, count_text(found.deals), cost])
    print_table(["Player", "Start", "Tuned", "Fresh deals", "Time"], rows)


if __name__ == "__main__":
    main()
