"""A person's own win rate, beside the built-in players' on the very same deals."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import isnan
from typing import Any

import numpy as np
import pandas as pd

from golfsim.common.display import Display, Shown
from golfsim.common.files import PathName
from golfsim.common.notices import Notify, showing_progress, warn
from golfsim.common.numbers import estimate_in
from golfsim.common.statistics.intervals import NO_ESTIMATE, Estimate, rate_interval
from golfsim.common.text import counted, listed
from golfsim.engines.python_engine import NO_MOVE
from golfsim.game.deals.decks import Deck
from golfsim.game.position import move_name
from golfsim.game.rules import Variant
from golfsim.players.loading import load_player
from golfsim.results.played import History, Played
from golfsim.studies.claims.stated import claimed_rate
from golfsim.table.luck import has_luck, luck_of, without_luck

RIVALS = ("random", "tallest", "caddie", "expert")
ALONE, HELPED, PICKED = "on your own", "with help", "picked deals"


@dataclass(frozen=True, eq=False, repr=False)
class Standing(Shown):
    """Your win rates. Games with help, and deals that you picked, are counted apart."""

    table: pd.DataFrame
    """A row for each game, rules, group of games and player, with 95% intervals."""

    def display(self) -> Display:
        return standing_display(self)


def rivals_in(variant: Variant) -> list[str]:
    return [name for name in RIVALS if load_player(name).plays(variant)]


def is_unmeasured(played: Played) -> bool:
    return played.is_over and played.kind != "beside" and played.measured is None


def measure(kept: History, played: Played) -> None:
    """Find a game's luck and how its rivals do on that deal, and keep them with it."""
    variant, start, luck, key = played.variant, played.start, 0.0, 0
    if played.deal is not None:
        key = Deck(played.deck, game=variant.game).player_key(played.deal)
    if played.kind == "dealt":
        ranks = np.array([[card.rank for card in (*start.cards, *start.set_aside)]], np.int8)
        luck = luck_of(variant, ranks, np.array([[*played.line.moves, NO_MOVE]], np.int8))[0]
    rivals = {}
    for name in rivals_in(variant):
        position = start
        for move in load_player(name).moves(start, variant, key):
            position = position.after(move, variant)
        rivals[name] = position.cards_left
    with kept.locked():
        measured = {"luck": float(luck), "rivals": rivals}
        kept.write(replace(kept.read(played.number), measured=measured))


def group_of(played: Played) -> str:
    return PICKED if played.kind != "dealt" else HELPED if played.is_helped else ALONE


def is_won(played: Played) -> bool:
    return played.is_finished and not played.line.now.cards_left


def standing_of(games: Sequence[Played]) -> Standing:
    """A game that was left counts as lost. Figures that wait for `measure` are left out."""
    groups: dict[tuple[Variant, str], list[Played]] = {}
    for played in (each for each in games if each.is_over and each.kind != "beside"):
        groups.setdefault((played.variant, group_of(played)), []).append(played)
    variants = list(dict.fromkeys(variant for variant, _ in groups))
    order = sorted(groups, key=lambda key: (variants.index(key[0]), key[1] != ALONE, key[1]))
    return Standing(pd.DataFrame(row for key in order for row in _rows(*key, groups[key])))


def _rows(variant: Variant, group: str, games: list[Played]) -> Iterator[dict[str, Any]]:
    def row(player: str, wins: int, adjusted: Estimate = NO_ESTIMATE) -> dict[str, Any]:
        low, high = claimed_rate(variant) or (None, None)
        return {
            **{"game": variant.game.name, "rules": variant.rules, "draw": variant.draw},
            **{"group": group, "player": player, "games": len(games), "wins": wins},
            **rate_interval(wins, len(games)).columns("win_rate"),
            **adjusted.columns("without_luck"),
            **{"claimed_low": low, "claimed_high": high},
        }

    won, measures = list(map(is_won, games)), [each.measured for each in games if each.measured]
    is_measured = len(measures) == len(games)
    if is_measured and group != PICKED and has_luck(variant) and not any(x.undos for x in games):
        yield row("you", sum(won), without_luck(won, [each["luck"] for each in measures]))
    else:  # After an undo, the next card was known: it was not luck.
        yield row("you", sum(won))
    for name in RIVALS if is_measured else ():
        if all(name in each["rivals"] for each in measures):
            yield row(name, sum(each["rivals"][name] == 0 for each in measures))


def _measured_games(kept: History, progress: bool, notify: Notify) -> list[Played]:
    waiting = list(filter(is_unmeasured, kept.games()))
    with showing_progress(progress) as report:
        for done, played in enumerate(waiting, start=1):
            measure(kept, played)
            report(done / len(waiting), f"Measured {done:,} of {len(waiting):,} games")
    for problem in kept.problems:
        notify(problem)
    return kept.games()


def standing(
    out: PathName | None = None, *, progress: bool = False, notify: Notify = warn
) -> Standing:
    """Your win rate at the table: plain, with the luck taken out, and beside the built-in players'.

    `out` is the folder of games, if it is not the usual one.

    >>> print(standing("no-games"))
    You have finished no games yet. Start with `golfsim play`.
    """
    return standing_of(_measured_games(History(out), progress, notify))


def _moves(played: Played) -> str:
    return " ".join(map(str, map(move_name, played.line.moves, played.line.before)))


_COLUMNS: dict[str, Callable[[Played], object]] = {
    "number": lambda played: played.number,
    "started": lambda played: played.started,
    "game": lambda played: played.variant.game.name,
    "rules": lambda played: played.rules,
    "draw": lambda played: played.draw,
    "deck": lambda played: played.deal and played.deck,
    "deal": lambda played: played.deal,
    "group": lambda played: "beside a table" if played.kind == "beside" else group_of(played),
    "finished": lambda played: played.is_finished,
    "abandoned": lambda played: played.is_abandoned,
    "won": is_won,
    "strokes": lambda played: played.line.now.cards_left,
    "hints": lambda played: played.hints,
    "undos": lambda played: played.undos,
    "luck": lambda played: played.measured and played.measured["luck"],
    "moves": _moves,
}


def history(out: PathName | None = None, *, notify: Notify = warn) -> pd.DataFrame:
    """A row for each game that you played at the table. `replay` opens its `file`.

    >>> list(history("no-games").columns[:3])
    ['number', 'started', 'game']
    """
    kept = History(out)
    rows = [
        [*(cell(x) for cell in _COLUMNS.values()), str(kept.path(x.number))] for x in kept.games()
    ]
    for problem in kept.problems:
        notify(problem)
    return pd.DataFrame(rows, columns=[*_COLUMNS, "file"], dtype=object).convert_dtypes()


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
