"""A person's own win rate, beside the built-in players' on the very same deals."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from golfsim.common.files import PathName
from golfsim.common.notices import Notify, warn
from golfsim.common.progress import showing_progress
from golfsim.common.shown import Shown
from golfsim.common.statistics.intervals import NO_ESTIMATE, Estimate, rate_interval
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
class Standing(Shown, by="table.standing_words:standing_display"):
    """Your win rates. Games with help, and deals that you picked, are counted apart."""

    table: pd.DataFrame
    """A row for each game, rules, group of games and player, with 95% intervals."""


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
