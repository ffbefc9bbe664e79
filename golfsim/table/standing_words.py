"""A person's own win rate, in words."""

from math import isnan
from typing import Any

import pandas as pd

from golfsim.common.display import Display
from golfsim.common.numbers import estimate_in
from golfsim.common.statistics.intervals import Estimate
from golfsim.common.text import counted, listed


def standing_display(standing: Any) -> Display:
    table = standing.table
    if table.empty:
        return Display("You have finished no games yet. Start with `golfsim play`.", [])
    rows, notes = [], []
    for row in table.to_dict("records"):
        heading = {"game": f"{row['game']}, {row['group']}", "rules": row["rules"]}
        heading |= {"draw": row["draw"], "sight": ""}
        won = f"{row['wins']:,} of {row['games']:,}"
        rows.append(heading | _cells(row["player"], won, estimate_in(row, "win_rate")))
        if not isnan(row["without_luck"]):
            sharper = estimate_in(row, "without_luck")
            rows.append(heading | _cells("you, without the luck", "", sharper))
    yours = table[table["player"] == "you"]
    for (game, rules), own in yours.groupby(["game", "rules"], sort=False):
        notes += _claim(game, rules, own.iloc[0]) + _floor(own)
    notes.append(
        "The others played the very same deals. A game that you left counts as lost. Games with a "
        "hint, an undo or the tutor count apart, and so do deals that you picked or had seen."
    )
    return Display(_headline(yours), rows, notes)


def _cells(player: str, won: str, rate: Estimate) -> dict[str, str]:
    return {"player": player, "won": won, "win rate": _rate(rate), "95% interval": _span(rate)}


def _headline(yours: pd.DataFrame) -> str:
    first = max(yours.to_dict("records"), key=lambda x: (x["group"] == "on your own", x["games"]))
    title = (
        f"You won {first['wins']:,} of {counted(int(first['games']), 'game')} of {first['game']} "
        f"({first['rules']} rules), {first['group']}."
    )
    if isnan(first["without_luck"]):
        return title
    sharper = estimate_in(first, "without_luck")
    rate = f"about {_rate(sharper)} ({_span(sharper)})"
    return f"{title} With the luck taken out, your win rate is {rate}."


def _claim(game: str, rules: str, row: Any) -> list[str]:
    if pd.isna(row["claimed_low"]):
        return []
    band = f"{100 * row['claimed_low']:g} to {100 * row['claimed_high']:g}%"
    return [f"For {game} under {rules} rules, the guides claim {band}."]


def _floor(own: pd.DataFrame) -> list[str]:
    """Asking for help only in bad games would flatter the rest."""
    alone, helped = (own[own["group"] == group] for group in ("on your own", "with help"))
    if alone.empty or helped.empty:
        return []
    wins, games = alone["wins"].sum(), alone["games"].sum() + helped["games"].sum()
    game = listed(alone["game"].unique())
    return [f"If games of {game} with help were lost, you would have won {wins:,} of {games:,}."]


def _rate(rate: Estimate) -> str:
    return f"{min(max(rate.value, 0), 1):.0%}" if rate.half_width > 0.03 else f"{rate.value:.1%}"


def _span(rate: Estimate) -> str:
    digits = int(rate.half_width <= 0.03)
    return f"{100 * rate.low:.{digits}f} to {rate.high:.{digits}%}"


def history_display(latest: pd.DataFrame, count: int) -> Display:
    if latest.empty:
        return Display("You have played no games yet. Start with `golfsim play`.", [])
    rows = [
        {
            "number": str(row["number"]),
            "day": row["started"][:10],
            "of": f"{row['game']}, {row['rules']}",
            "result": _result(row),
            "group": row["group"],
        }
        for row in latest.to_dict("records")
    ]
    title = f"You have played {counted(count, 'game')}. The latest are:"
    return Display(title, rows)


def _result(row: Any) -> str:
    if row["finished"]:
        return "won" if row["won"] else f"lost by {row['strokes']}"
    return "left" if row["abandoned"] else "open"
