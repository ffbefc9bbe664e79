"""Graded deals in words."""

import pandas as pd

from golfsim.common.display import Display
from golfsim.common.numbers import estimate_in, interval_text, value_text
from golfsim.common.statistics.intervals import NO_ESTIMATE
from golfsim.common.text import counted, listed
from golfsim.results.naming import Cells, Row


def grades_display(table: pd.DataFrame) -> Display:
    if table.empty:
        return Display("None of those deals has that grade.", [])
    records, counts = table.to_dict("records"), table["grade"].value_counts(sort=False)
    first = records[0]
    title = (
        f"{counted(len(table), 'deal')} of {first['game']}, {first['rules']} rules, draw "
        f"{first['draw']}: {listed(f'{n:,} {grade}' for grade, n in counts.items() if n)}."
    )
    rows = list(map(_cells, records))
    basis = (
        f"The win chance is how often the player {first['player']} wins the deal in "
        f"{first['tries']:,} tries. Easy, medium and hard each hold about a third of all the deals "
        "that can be won."
    )
    if first["tries"] == 1:
        basis = (
            f"The player {first['player']} uses no luck, so it wins a deal always or never. The "
            "deals that it loses are graded by the cards that it leaves."
        )
    note = f"{basis} Deals from deck {first['deck']}, seed {first['seed']}."
    return Display(title, rows, [note])


def _cells(row: Row) -> Cells:
    chance = NO_ESTIMATE if row["grade"] == "unwinnable" else estimate_in(row, "win_chance")
    return {
        "deal": str(row["deal"]),
        "grade": row["grade"],
        "win chance": value_text(chance, percent=True),
        "95% interval": interval_text(chance, percent=True),
    }
